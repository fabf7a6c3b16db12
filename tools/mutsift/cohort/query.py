"""Mutations to be scored against a cohort: files of any format, or the names of changes."""

import logging
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from mutsift.arrays import Array
from mutsift.cohort import sites
from mutsift.cohort.build import build_cohort
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.inputs import gather_inputs
from mutsift.cohort.ledger import REASON_NAMES, Reason
from mutsift.cohort.merge import merge_files, require_columns, require_headers
from mutsift.cohort.raw import RawCohort
from mutsift.cohort.read import Tables, several
from mutsift.cohort.readers.dialects import MAF
from mutsift.cohort.rules import Rules
from mutsift.cohort.tables import surroundings
from mutsift.cohort.variants import contig_rows
from mutsift.errors import InputError, counted, warn_of
from mutsift.io.cells import codes_of, values_of
from mutsift.io.layouts import Layout, clean_cell, find_header
from mutsift.io.lists import GENE_HEADERS, names_a_file
from mutsift.io.outputs import STANDARD_STREAM
from mutsift.io.sources import SAVE_AS_TEXT, Source, TableLike, name_of, open_source
from mutsift.io.tables import parse_table
from mutsift.reference.changes import Changes
from mutsift.reference.contigs import locus
from mutsift.reference.index import Reference
from mutsift.reference.lookup import OUTSIDE_CODING, Found, find_names
from mutsift.reference.protein_names import CHANGE_HEADERS, parse_change

log = logging.getLogger(__name__)

MOST_NAMES = 1_000_000
COLUMNS = ["sample", "patient", "chrom", "pos", "ref", "alt", "vaf", "gene", "mutation", "note"]

_NAMES = Layout(
    "a list of changes",
    {
        "mutation": (*CHANGE_HEADERS, "HGVSp", "change", "variant", "alteration"),
        "gene": GENE_HEADERS,
        **{role: MAF.columns[role] for role in ("sample", "vaf", "pos", "ref")},
    },
    ("mutation",),
    {"vaf": "optional_number"},
)
_WORDING = {
    Reason.outside_genes: OUTSIDE_CODING,
    Reason.failed_filter: "failed the caller's filter",
    Reason.low_vaf: "below --min-vaf",
    Reason.excluded_site: "among the excluded sites",
    Reason.not_somatic: "marked as germline, or in the matched normal too",
    Reason.not_in_tumour: "not in the tumour's reads",
    Reason.common_in_population: "a common variant in the population",
    Reason.reference_mismatch: "the reference allele does not match the genome",
    Reason.unknown_contig: "on a contig that the genome lacks",
    Reason.unknown_context: "the genome has an N here",
}


@dataclass(frozen=True, eq=False, repr=False)
class Query:
    """`rows` has COLUMNS, in input order. `note` says why a row is not among those `found`.

    `gene` and `mutation` are for such rows only. A bare list of changes has no `sample`.
    """

    rows: pd.DataFrame
    found: Found
    is_joined: Array  # per row: part of one event with others
    is_named: bool

    @property
    def is_found(self) -> Array:
        rows = np.append(self.found.substitution_row, self.found.event_row)
        return np.bincount(rows, minlength=len(self.rows)) > 0

    def reasons(self, rows: Array) -> dict[str, int]:
        """How many of these rows have each note, the commonest first."""
        counts = self.rows["note"][rows].value_counts()
        return counts[counts > 0].to_dict()

    def __repr__(self) -> str:
        return f"<Query of {counted(len(self.rows), 'variant')}>"


def read_query(
    path: Tables,
    cohort: Cohort,
    tumor_sample: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
) -> Query:
    """Read a query under the rules by which the cohort's rows were skipped."""
    raw, reference = cohort.account.raw, cohort.reference
    excluded = sites.query_sites(raw, reference.contigs)
    query = read_variants(path, reference, raw.rules, tumor_sample, columns, excluded, raw)
    if left_out := query.reasons(~query.is_found):
        gist = f"{sum(left_out.values()):,} of the query's {len(query.rows):,} rows are not scored"
        reasons = (f"{reason} ({count:,})" for reason, count in left_out.items())
        warn_of(log, gist, reasons, "patient-score gives each a row.")
    return query


def read_variants(
    variants: Tables,
    reference: Reference,
    rules: Rules,
    tumor_sample: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    excluded: pd.DataFrame | None = None,
    cohort: RawCohort | None = None,
) -> Query:
    """Each of `variants` is a mutation file, a list of names, or a name such as `BRAF V600E`.

    `tumor_sample` and `columns` may be meant for the files of a `cohort` that was read with them.
    """
    given = several(variants)
    lists = [_names_in(each, reference, columns or {}) for each in given]
    named = [each for each in lists if each is not None]
    if named and len(named) < len(given):
        raise InputError("names and mutation files are mixed", "Score them in two runs")
    if named:
        return _of_names(pd.concat(named, ignore_index=True), reference)

    # A patient who is asked about gets an answer, even if a cohort would leave the sample out.
    rules = replace(rules, keep=tuple(sorted({*rules.keep, "models", "unmatched"})))
    inputs = gather_inputs(given, None, False, columns)
    raw, has_patients = merge_files(
        inputs,
        reference,
        rules,
        tumor_samples=tuple(tumor_sample),
        columns=columns,
        excluded=excluded,
        may_lack_samples=True,
    )
    if cohort is None:
        require_columns(tumor_sample, raw.vcf_columns)
        require_headers(columns or {}, raw)
    # A cohort file keeps no columns, so a name that the query lacks may have served there.
    elif cohort.vcf_columns:
        require_columns(tumor_sample, cohort.vcf_columns + raw.vcf_columns)
    mutations = build_cohort(raw, reference, is_query=True, joins_neighbours=has_patients)
    place = {name_of(each): at for at, each in enumerate(given)}
    inputs.sort(key=lambda each: place.get(str(each.path), len(given)))
    return _of_mutations(mutations, [each.known_as.name for each in inputs], has_patients)


def _names_in(
    given: TableLike, reference: Reference, columns: Mapping[str, str]
) -> pd.DataFrame | None:
    """The `gene` and `mutation` of each name, or None for what has coordinates."""
    if not isinstance(given, pd.DataFrame):
        text = os.fspath(given)
        if not names_a_file(text) and _is_a_name(text, reference):
            return pd.DataFrame({"mutation": [text]})
        # Pipes, which cannot be looked into and then read, and folders hold mutation files.
        if text == STANDARD_STREAM or (Path(text).exists() and not Path(text).is_file()):
            return None
    with open_source(given) as source:
        try:
            header = find_header(source, [layout := _NAMES.with_headers(columns)])
        except InputError:
            return _lines_of_names(source, reference)
        if {"pos", "ref"} <= header.positions.keys():
            return None
        table = parse_table(source, layout).frame
    return table.drop(columns=["pos", "ref", "line"], errors="ignore")


def _is_a_name(text: str, reference: Reference) -> bool:
    words = re.split(r"[\s:]+", text.strip())
    if parse_change(text):
        return not text.strip().isdigit()
    return 1 < len(words) < 5 and reference.gene_rows(words[:1])[0] >= 0


def _lines_of_names(source: Source, reference: Reference) -> pd.DataFrame | None:
    def names(text: str) -> list[str]:
        lines = (" ".join(map(clean_cell, re.split("[\t,;]", line))) for line in text.splitlines())
        return [name for line in lines if (name := line.strip()) and name[0] != "#"]

    first = names(source.head[:4096].decode(errors="replace"))[:8]
    if not first or 2 * sum(_is_a_name(line, reference) for line in first) < len(first):
        return None
    try:
        lines = names(b"".join(source.blocks()).decode())
    except UnicodeDecodeError:
        raise source.error("this is not UTF-8", SAVE_AS_TEXT) from None
    # "KRAS G12D, TP53 R175H" is two names, where "KRAS,G12D" is one.
    pairs = (re.findall(r"\S+\s+\S+", line) if parse_change(line) is None else [] for line in lines)
    split = (
        p if p and all(map(parse_change, p)) else [n] for p, n in zip(pairs, lines, strict=True)
    )
    return pd.DataFrame({"mutation": [name for names in split for name in names]})


def _of_names(table: pd.DataFrame, reference: Reference) -> Query:
    if len(table) > MOST_NAMES:
        raise InputError(f"there are over {MOST_NAMES:,} names", "Give coordinates, or split them")
    table = table.reindex(columns=COLUMNS).astype(dict.fromkeys(["sample", "gene"], "str"))
    written = table[["gene", "mutation"]].fillna("")
    name, distinct = pd.MultiIndex.from_frame(written).factorize()
    found, described = find_names(reference, *(distinct.get_level_values(at) for at in (0, 1)))
    table[list(described)] = described.take(name).reset_index(drop=True)
    table["sample"] = table["patient"] = table["sample"].fillna("")
    return Query(table, found.for_each(name), np.zeros(len(table), bool), is_named=True)


def _of_mutations(mutations: Cohort, files: list[str], has_patients: bool) -> Query:
    account, fates, reference = mutations.account, mutations.fates, mutations.reference
    variants, reasons = account.raw.variants, account.ledger.reasons
    file = pd.Index(list(dict.fromkeys(files))).get_indexer(values_of(variants["file"]))
    # Files of one name, each in its own folder, are told apart by their samples.
    namesake = codes_of(variants["sample"]) * (len(set(files)) < len(files))
    order = np.lexsort((variants["line"], namesake, file[codes_of(variants["file"])]))
    # Variants are sorted, so the row that a repeated one repeats is the last one before it.
    is_first = np.isin(
        reasons,
        [Reason.used, Reason.repeated_in_patient, Reason.outside_genes, Reason.unknown_context],
    )
    first = np.maximum.accumulate(np.arange(len(reasons)) * is_first)
    original = np.where(reasons == Reason.repeated_row, first, np.arange(len(reasons)))[order]

    table = variants[["chrom", "pos", "ref", "alt", "vaf"]].take(order).reset_index(drop=True)
    for name in ("sample", "patient"):
        code, labels = pd.factorize(
            account.samples[name] if has_patients else account.samples[name].str[:0]
        )
        table[name] = pd.Categorical.from_codes(code[account.sample_of_variant[order]], labels)
    wording = [_WORDING.get(Reason[name], name.replace("_", " ")) for name in REASON_NAMES]
    table["note"] = pd.Categorical.from_codes(reasons[original], wording)
    table["mutation"], table["gene"] = "", ""
    outside = np.flatnonzero(reasons[original] == Reason.outside_genes)
    loci = locus(contig_rows(table["chrom"], reference.contigs), table["pos"].to_numpy())
    table.loc[outside, "gene"] = surroundings(reference, loci[outside])[0]
    table["pos"] = table["pos"].astype("Int64").mask(table["pos"] == 0)

    snvs, events = fates.substitutions, fates.events
    found = Found(
        Changes(reference, snvs["substitution"].to_numpy()),
        snvs["variant"].to_numpy(),
        mutations.events.take(events["event"].to_numpy()),
        events["variant"].to_numpy(),
    )
    is_joined = np.bincount(fates.leader)[fates.leader] > 1
    return Query(table[COLUMNS], found.for_each(fates.leader[original]), is_joined[original], False)
