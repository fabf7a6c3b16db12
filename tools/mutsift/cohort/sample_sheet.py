"""The sample sheet: who is in the cohort, and all else that it says of each sample."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pandas as pd

from mutsift.cohort.ledger import Reason
from mutsift.cohort.readers.dialects import PATIENT_HEADERS, SAMPLE_HEADERS
from mutsift.cohort.readers.rows import MODEL_SAMPLE, Sample
from mutsift.cohort.samples import BARCODE, overlaid, unite
from mutsift.errors import InputError, some_of
from mutsift.io.cells import MISSING
from mutsift.io.layouts import Layout, find_header, header_key
from mutsift.io.sources import TableLike, open_source
from mutsift.io.tables import Table, parse_rows

log = logging.getLogger(__name__)

SAMPLE_SHEET = Layout(
    "a sample sheet",
    {
        "sample": ("sample", "SAMPLE_ID", *SAMPLE_HEADERS),
        "patient": PATIENT_HEADERS,
        "cancer_type": ("cancer_type", "ONCOTREE_CODE", "tumor_type", "tumour_type"),
        "panel": ("panel", "gene_panel", "SEQ_ASSAY_ID"),
        "sample_type": ("SAMPLE_TYPE",),
        "sample_class": ("SAMPLE_CLASS",),
        "matched": ("MATCHED_STATUS", "SOMATIC_STATUS"),
    },
    ("sample",),
)
_FACTS = ("patient", "cancer_type", "panel")
_NEAR_MISSES = {
    "patient": r"(bcr|icgc|submitter|study)?(pat|patient|pt|donor|subject|participant|individual"
    r"|person|case(?=.))s?(submitter)?(id|identifier|name|no|nr|number|code|barcode|uuid)?",
    "cancer_type": r"cancer|(cancer|tumou?r|disease)(types?|name|entity|typedetailed)|oncotree",
    "panel": r"(gene|seq)?(panel|assay)(s|id|name|version)?",
}
_BARCODE_LENGTHS = (16, 15, 12)
# Among tumours that were all sequenced, few mutations are about as common as none.
FEW_ROWS, TIMES_AS_MANY_WITHOUT_ROWS = 5, 5
MIN_SAMPLES_WITHOUT_ROWS = 10


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    samples: list[Sample]
    attributes: pd.DataFrame  # the cells by sample and header, "" where missing
    named_columns: tuple[str, ...]  # the roles of --column whose header it has
    folder: Path  # which its panels' paths start from
    # cBioPortal's table lists every sample of a study, sequenced or not; a case list says which.
    is_clinical: bool
    sequenced: frozenset[str] | None = None


def read_with_attributes(
    path: TableLike, layout: Layout, name: str = ""
) -> tuple[Table, pd.DataFrame]:
    """A table, and its cells by header. Their index is the layout's first required column."""
    with open_source(path, name) as source:
        header = find_header(source, [layout])
        column_at = {at: column for column, at in header.positions.items()}
        # Under their numbers, no header can be taken for one of our names.
        others = {f"#{at}": at for at, cell in enumerate(header.cells) if cell}
        others = {column: at for column, at in others.items() if at not in column_at}
        table = parse_rows(source, replace(header, positions=header.positions | others))
    column_at |= {at: column for column, at in others.items()}
    cells = table.frame[[column_at[at] for at in sorted(column_at)]]
    cells = cells.set_axis([header.cells[at] for at in sorted(column_at)], axis="columns")
    cells = cells.set_axis(table.frame[layout.required[0]].array)
    cells = cells.loc[~cells.index.duplicated(), ~cells.columns.duplicated()]
    return table, cells.mask(cells.isin(MISSING), "")


def read_sample_sheet(path: TableLike, columns: Mapping[str, str], name: str = "") -> Sheet:
    table, attributes = read_with_attributes(path, SAMPLE_SHEET.with_headers(columns), name)
    rows = table.frame[[column for column in SAMPLE_SHEET.columns if column in table.frame]]
    table.refuse(rows["sample"] == "", "this row names no sample", "Fill it in or remove it")
    if rows.empty:
        raise InputError("the sample sheet lists no sample", "Add a row for each", path=table.name)
    _check_near_misses(table, attributes, columns)
    samples = unite(map(_sample_of, rows.to_dict("records")), table.name)
    # The sheet of nf-core/sarek lists the normals too, with status 0.
    if {"status", "patient"} <= set(attributes) and {"fastq_1", "bam", "cram"} & set(attributes):
        normals = set(attributes.index[attributes["status"] == "0"])
        flaw = Reason.normal_sample.name
        samples = [replace(s, flaw=flaw) if s.sample in normals else s for s in samples]
    folder = Path() if isinstance(path, pd.DataFrame) else Path(path).parent
    is_clinical = {"SAMPLE_ID", "PATIENT_ID"} <= set(attributes)
    return Sheet(table.name, samples, attributes, table.header.has(columns), folder, is_clinical)


def _sample_of(row: dict[str, str]) -> Sample:
    said = {name: text for name, text in row.items() if text not in MISSING}
    sample_type = said.get("sample_type", "").lower()
    flaw = ""
    if MODEL_SAMPLE.search(sample_type + said.get("sample_class", "")):
        flaw = Reason.cell_line_or_xenograft.name
    elif re.match("unmatched|tumou?r.?only", said.get("matched", ""), re.I):
        flaw = Reason.no_matched_normal.name
    elif re.search(r"\bnormal\b", sample_type):
        flaw = Reason.not_sequenced.name
    stage = "primary" if sample_type.startswith("primary") else ""
    stage = "later" if re.search("metasta|recurr|relaps", sample_type) else stage
    patient, cancer_type, panel = (said.get(name, "") for name in _FACTS)
    return Sample(row["sample"], patient, cancer_type, panel, stage, flaw, is_listed=True)


def _check_near_misses(table: Table, attributes: pd.DataFrame, columns: Mapping[str, str]) -> None:
    """A header that was meant to have a role must not pass for one more attribute."""
    header = table.header
    taken = {header.cells[at] for role, at in header.positions.items() if role[0] != "#"}
    for role, pattern in _NEAR_MISSES.items():
        if role in header.positions or role in columns:
            continue
        usual = [header_key(name) for name in SAMPLE_SHEET.columns[role]]
        for cell in attributes.columns.difference(list(taken)):
            key = header_key(cell)
            if not (re.fullmatch(pattern, key) or get_close_matches(key, usual, cutoff=0.85)):
                continue
            option, values = f"--column {role}={cell}", attributes[cell][attributes[cell] != ""]
            if role == "patient" and values.duplicated().any():
                cause = f"column {cell} seems to name patients, and some have several samples"
                remedy = f"Give {option}, or else rename the column"
                raise InputError(cause, remedy, path=table.name, line=header.first_line - 1)
            if role != "patient" and len(values):
                log.warning(f"{table.name}: column {cell} is not read as {role}; {option} does so.")


def apply_sheet(
    found: list[Sample], rows: Mapping[str, int], sheet: Sheet
) -> tuple[list[Sample], pd.DataFrame]:
    """The sheet defines the cohort: its samples join it, and all others leave.

    `rows` counts the samples' rows. Also returns the attributes under the cohort's sample names.
    """
    # Some pipelines write the patient's name before the sample's.
    entries = {f"{entry.patient}_{entry.sample}".casefold(): entry for entry in sheet.samples}
    entries |= {entry.sample.casefold(): entry for entry in sheet.samples}
    entries |= {entry.sample: entry for entry in sheet.samples}
    samples, entry_of = [], {}
    for sample in found:
        names = [sample.sample, sample.sample.casefold(), sample.sample.partition("_vs_")[0]]
        if BARCODE.fullmatch(sample.sample):
            names += [sample.sample[:length].casefold() for length in _BARCODE_LENGTHS]
        if entry := next((entries[name] for name in names if name in entries), None):
            entry_of[sample.sample] = entry.sample
            samples.append(overlaid(sample, entry))
        else:
            samples.append(replace(sample, flaw=Reason.sample_not_in_sheet.name, is_listed=False))
    if found and not entry_of:
        cause = (
            f"it lists none of the samples in the mutation files (it has "
            f"{some_of((entry.sample for entry in sheet.samples), 2)}; they have "
            f"{some_of((sample.sample for sample in found), 2)})"
        )
        raise InputError(cause, "Use the same sample names in both", path=sheet.name)
    matched = set(entry_of.values())
    absent = [entry for entry in sheet.samples if entry.sample not in matched]
    sequenced = _sequenced(sheet, [entry.sample for entry in absent], found, rows)
    samples += [
        entry if entry.sample in sequenced else replace(entry, flaw=Reason.not_sequenced.name)
        for entry in absent
    ]
    entry_of |= {entry.sample: entry.sample for entry in absent}
    attributes = sheet.attributes.loc[list(entry_of.values())].set_axis(list(entry_of))
    return unite(samples), attributes


def _sequenced(
    sheet: Sheet, absent: list[str], found: list[Sample], rows: Mapping[str, int]
) -> frozenset[str]:
    """Which of the sheet's samples that no mutation file names were sequenced all the same."""
    if sheet.sequenced is not None:
        return sheet.sequenced
    if not sheet.is_clinical:
        return frozenset(absent)
    counts = np.array([rows.get(sample.sample, 0) for sample in found])
    # Files that name their samples without a mutation have named all that were sequenced.
    if any(not (count or sample.is_listed) for count, sample in zip(counts, found, strict=True)):
        return frozenset()
    plausible = TIMES_AS_MANY_WITHOUT_ROWS * (counts <= FEW_ROWS).sum()
    return frozenset(() if len(absent) >= MIN_SAMPLES_WITHOUT_ROWS + plausible else absent)


def united_attributes(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """One row for each sample. Where two tables speak of a sample, the later holds."""
    tables = [table for table in tables if table.size]
    if not tables:
        return pd.DataFrame()
    joined = pd.concat(tables)
    joined = joined.sort_index() if joined.index.is_unique else joined.groupby(level=0).last()
    return joined.fillna("")[sorted(joined.columns)]


def header_among(attributes: pd.DataFrame, header: str) -> str | None:
    """The column that a user means by this header: case and punctuation are free."""
    loose = {header_key(column): column for column in attributes}
    return header if header in attributes else loose.get(header_key(header))
