"""Mutations in tables: MAF, ICGC, COSMIC and plain lists."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mutsift.arrays import Array
from mutsift.cohort.ledger import REASON_NAMES, Ledger, Reason, reason_named
from mutsift.cohort.readers.dialects import CHANGE_LIST, COSMIC, ICGC, WITH_SAMPLES
from mutsift.cohort.readers.rows import (
    MODEL_SAMPLE,
    ROW_SCHEMA,
    UNNAMED,
    Rows,
    Sample,
    is_generic,
    status_flaw,
)
from mutsift.errors import InputError
from mutsift.io.cells import MISSING, per_value, values_of
from mutsift.io.layouts import clean_cell, find_header, split_line
from mutsift.io.sources import Source
from mutsift.io.tables import Table, constant, parse_table, recode

NO_ROWS = "have a header, but no row and no sample's name, so they add nothing to N"
BY_POSITION = "have unknown headers, and were read as sample, chromosome, position, ref and alt"
TARGETED = "hold targeted screens, whose samples differ in the genes tested; N is too high for most"
OUTDATED_LIST = "list far more samples in the header than have rows, so the list was ignored"

MIN_ROWS_TO_TELL_ROW_NAMES = 20
_NO_SAMPLE_HEADER = re.compile(r"$|.*(gene|symbol|hugo|mutation|variant|rsid|build)", re.I)

Columns = dict[str, pa.Array]


def is_tabular(source: Source, headers: Mapping[str, str]) -> bool:
    try:
        find_header(source, [layout.with_headers(headers) for layout in WITH_SAMPLES])
    except InputError:
        return False
    return True


def read_tabular(source: Source, may_lack_samples: bool, headers: Mapping[str, str]) -> Rows:
    layouts = [*WITH_SAMPLES, *[CHANGE_LIST] * may_lack_samples]
    table = parse_table(source, *(layout.with_headers(headers) for layout in layouts))
    columns = {name: table.arrow[name].combine_chunks() for name in table.arrow.column_names}
    names_samples = "sample" in columns
    columns["sample"] = _sample_column(table, columns)
    is_guessed = names_samples and _guessed_sample_column(table, columns["sample"])
    ledger = Ledger(np.zeros(table.arrow.num_rows))
    for name, judge in (("status", status_flaw), ("validation", _validation_flaw)):
        if name in columns:
            flaws = per_value(recode(columns[name], judge), reason_named, np.int8)
            ledger.skip(flaws > 0, flaws[flaws > 0])
    samples = _described_samples(columns)
    if table.header.layout.name == ICGC.name:
        # ICGC puts an insertion on the base after it, a MAF on the base before.
        is_insertion = per_value(columns["ref"], lambda allele: allele == "-", np.int64)
        columns["pos"] = pc.subtract(columns["pos"], is_insertion)
    elif table.header.layout.name == COSMIC.name:
        columns |= _cosmic_alleles(columns)
        samples += _judge_cosmic(columns, ledger)
    elif "filter" in columns and _is_open_gdc_file(table):
        columns["filter"] = recode(
            columns["filter"], lambda flags: flags.replace("panel_of_normals", "PASS")
        )
    columns["flaw"] = pa.DictionaryArray.from_arrays(ledger.reasons, ["", *REASON_NAMES[1:]])
    if "vaf" in columns or "alt_count" in columns:
        columns["vaf"] = _allele_fraction(columns)

    listed, is_outdated = _listed_samples(table, len(columns["sample"].dictionary))
    signs = {
        NO_ROWS: names_samples and not samples and not listed,
        BY_POSITION: is_guessed,
        TARGETED: "screen" in columns,
        OUTDATED_LIST: is_outdated,
    }
    kept = {f.name: columns[f.name].cast(f.type) for f in ROW_SCHEMA if f.name in columns}
    warnings = tuple(warning for warning, applies in signs.items() if applies)
    return Rows(
        pa.table(kept),
        samples + listed,
        names_samples,
        warnings=warnings,
        named_columns=table.header.has(headers),
    )


def _sample_column(table: Table, columns: Columns) -> pa.Array:
    """The sample; where all rows have one stand-in such as TUMOR, the patient or UNNAMED."""
    for name in ("sample", "patient"):
        names = values_of(columns[name]) if name in columns else [UNNAMED]
        if len(names) != 1 or not (is_generic(names[0]) or names[0] in MISSING):
            if not set(names).isdisjoint(MISSING):
                is_unnamed = per_value(columns[name], MISSING.__contains__)
                cause = f"this row names no sample ({{{name}!r}} stands for a missing value)"
                table.refuse(is_unnamed, cause, "Give every row a name, other than NA or None")
            return columns[name]
    return constant(UNNAMED, table.arrow.num_rows)


def _guessed_sample_column(table: Table, sample: pa.Array) -> bool:
    """Whether the samples come from a first column whose header we do not know."""
    header = table.header
    if not (header.is_positional and header.preamble):
        return False
    above = [clean_cell(cell) for cell in split_line(header.preamble[-1], header.separator)]
    if len(above) != len(header.cells) or not all(above[1:5]):
        return False
    is_one_for_each_row = len(sample.dictionary) == len(sample) >= MIN_ROWS_TO_TELL_ROW_NAMES
    if is_one_for_each_row or _NO_SAMPLE_HEADER.match(above[0]):
        cause = "the header has no column Tumor_Sample_Barcode or sample"
        remedy = "Add one, or give the file's sample in --inputs"
        raise InputError(cause, remedy, path=table.name, line=header.first_line - 1)
    return True


def _validation_flaw(status: str) -> str:
    """Here "None" says that nothing was tested, not that nothing was found."""
    return "" if status in MISSING else status_flaw(status)


def _is_open_gdc_file(table: Table) -> bool:
    """The GDC has filtered these, and has kept the panel_of_normals rows that it trusts."""
    header = table.header
    is_protected = "vcf_region" in header.cells or any("protected" in t for t in header.preamble)
    return "GDC_FILTER" in header.cells and not is_protected


def _cosmic_alleles(columns: Columns) -> Columns:
    """An empty cell is the missing side of an indel."""
    return {name: recode(columns[name], lambda allele: allele or "-") for name in ("ref", "alt")}


def _judge_cosmic(columns: Columns, ledger: Ledger) -> list[Sample]:
    """Skip SNPs and unconfirmed calls. Returns the samples that are to be left out."""
    names, sample = columns["sample"].dictionary, columns["sample"].indices.to_numpy()
    flawed = {}
    if "confirmation" in columns:
        status = columns["confirmation"]
        is_confirmed = per_value(status, lambda text: text.lower().startswith("confirmed somatic"))
        is_doubtful = per_value(status, lambda text: text not in MISSING) & ~is_confirmed
        # Without one confirmed call a sample had no normal, and must not swell N.
        is_unmatched = is_doubtful & (np.bincount(sample, is_confirmed) == 0)[sample]
        flawed[Reason.no_matched_normal] = is_unmatched
        ledger.skip(is_doubtful & ~is_unmatched, Reason.not_somatic)
    if "snp" in columns:
        is_snp = per_value(columns["snp"], lambda text: text.lower() in ("y", "yes", "true"))
        ledger.skip(is_snp, Reason.known_snp)
    if "sample_type" in columns:
        is_model = per_value(columns["sample_type"], lambda text: bool(MODEL_SAMPLE.search(text)))
        flawed[Reason.cell_line_or_xenograft] = is_model
    return [
        Sample(name, flaw=reason.name)
        for reason, rows in flawed.items()
        for name in names.take(np.unique(sample[rows])).to_pylist()
    ]


def _allele_fraction(columns: Columns) -> pa.Array:
    def numbers(name: str) -> Array:
        if name not in columns:
            return np.full(1, np.nan, np.float32)
        values = columns[name].cast(pa.float32(), safe=False).to_numpy(zero_copy_only=False)
        # cBioPortal writes -1 for a count that it lacks.
        return np.where((values >= 0) & np.isfinite(values), values, np.nan)

    stated, alt_count = numbers("vaf"), numbers("alt_count")
    # One stray value above 1 does not turn a column of fractions into percentages.
    if (stated > 1).sum() > 0.1 * (stated > 0).sum():
        stated = stated / 100
    reads = alt_count + numbers("ref_count")
    reads = np.where(np.isnan(reads), numbers("depth"), reads)
    counted = alt_count / np.where(reads > 0, reads, np.nan)
    vaf = np.where(counted <= 1, counted, np.where(stated <= 1, stated, np.nan))
    return pa.array(vaf)


def _described_samples(columns: Columns) -> list[Sample]:
    facts = {n: columns[n] for n in ("sample", "patient", "cancer_type") if n in columns}
    if len(facts) == 1:
        return list(map(Sample, values_of(columns["sample"])))
    distinct = pa.table(facts).group_by(list(facts), use_threads=False).aggregate([]).to_pylist()
    return [
        replace(
            Sample(row["sample"]), **{n: text for n, text in row.items() if text not in MISSING}
        )
        for row in distinct
    ]


def _listed_samples(table: Table, with_rows: int) -> tuple[list[Sample], bool]:
    """The samples that comments name, mutated or not; and whether a list had to be ignored."""

    def listed(key: str) -> list[str]:
        lines = (re.match(rf'"?#\s*{key}(.*)', line, re.I) for line in table.header.preamble)
        return [name for line in lines if line for name in re.findall(r'[^\s,;"]+', line[1])]

    aliquots = listed(r"tumor\.aliquots\.submitter_id\s")
    # Few exomes have no mutation at all, so such a file was cut down after its header was written.
    is_outdated = with_rows < len(aliquots) / 2
    names = listed("sequenced_samples:") + ([] if is_outdated else aliquots)
    if not with_rows:
        names += listed(r"tumor\.aliquot\s")
    return list(map(Sample, names)), is_outdated
