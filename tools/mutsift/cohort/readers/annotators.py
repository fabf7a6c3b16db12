"""The tables of ANNOVAR and VEP, which hold one tumour each unless they name several."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mutsift.arrays import Array, expand_ranges
from mutsift.cohort.ledger import Ledger, Reason
from mutsift.cohort.readers.dialects import OTHER_INFO
from mutsift.cohort.readers.evidence import passes, population_frequency
from mutsift.cohort.readers.fields import Pairs, coded, numbers, texts_between
from mutsift.cohort.readers.rows import Columns
from mutsift.cohort.readers.vcf import rows_of_records
from mutsift.cohort.readers.vcf_columns import UnclearColumns
from mutsift.cohort.readers.vcf_header import FIXED_COLUMNS, interpret_header
from mutsift.cohort.readers.vcf_records import RecordPool
from mutsift.cohort.variants import NO_BASES, trimmed_change
from mutsift.errors import InputError
from mutsift.io.cells import codes_of, per_value, values_of
from mutsift.io.layouts import header_key
from mutsift.io.sources import Source
from mutsift.io.tables import Table, constant
from mutsift.reference.contexts import BASES, COMPLEMENT, N
from mutsift.reference.contigs import build_named, locus
from mutsift.reference.index import Reference

MAX_BASES_LOOKED_UP = 1_000
# On another build, over a quarter of the new bases are the reference's.
MAX_SHARE_UNCHANGED = 0.1
MIN_UNCHANGED = 3

_SITE_COLUMNS = FIXED_COLUMNS.index("FORMAT")
_RECORD = re.compile(
    r"(?:^|\t)([^\t]+\t\d[\d.,E+ ]*\t[^\t]*\t[ACGTN]+\t[^\t]+(\t[^\t]*){3}(\t.*)?)$", re.I
)


def require_one_tumour(table: Table, columns: Columns) -> None:
    """Where nothing names the sample, a repeated change comes from another one."""
    change = pa.table({name: columns[name] for name in ("chrom", "pos", "ref", "alt")})
    is_repeat = change.to_pandas().duplicated().to_numpy()
    cause = "this change came before, so the table seems to hold several samples, but names none"
    table.refuse(is_repeat, cause, "Name the sample's column with --column sample=HEADER")


def embedded_records(
    source: Source, table: Table, columns: Columns, named: bool
) -> pa.Table | None:
    """ANNOVAR's rows as the VCF records that it keeps in its last columns, if it does.

    Their samples have no names, so in a table that is `named` they are left aside.
    """
    named_others = [name for name in columns if re.match(OTHER_INFO, header_key(name))]
    in_order = sorted(named_others, key=lambda name: (len(name), name))
    others = [columns[name].cast(pa.string()) for name in in_order]
    if not others or not table.arrow.num_rows:
        return None
    joined = pc.ascii_rtrim_whitespace(pc.binary_join_element_wise(*others, "\t"))
    if not (found := _RECORD.search(joined[0].as_py())):
        return None
    start, width = found.string.count("\t", 0, found.start(1)), found[1].count("\t") + 1
    width = _SITE_COLUMNS if named else width
    cells = pc.list_slice(pc.split_pattern(joined, "\t"), start, start + width)
    samples = [f"sample {at + 1}" for at in range(width - len(FIXED_COLUMNS))]
    header = interpret_header(source, "", [*FIXED_COLUMNS[:width], *samples], ())
    lines = pc.binary_join(cells, "\t"), columns["line"].to_numpy()
    remedy = "Give the VCF that was annotated, whose header names them"
    unclear = source.error("its Otherinfo columns hold several samples without names", remedy)
    try:
        rows = rows_of_records(source, header, [RecordPool().add(*lines, header)])
    except UnclearColumns:
        raise unclear from None
    if len({sample.patient or sample.sample for sample in rows.samples}) > 1:
        raise unclear
    if not rows.table.num_rows:
        return None
    return rows.table.filter(_is_rows_allele(rows.table, columns))


def with_records(columns: Columns, records: pa.Table) -> Columns:
    """The records' rows, with the table's sample, and with what else only the table says."""
    row = _rows_at(records, columns)
    joined = {name: column.take(row) for name, column in columns.items() if name != "other_alt"}
    for name in set(records.column_names) - {"sample", "build"}:
        theirs = records[name].combine_chunks()
        if name in joined and name in ("vaf", "population_af"):
            theirs = pc.if_else(pc.is_nan(theirs), joined[name].cast(theirs.type), theirs)
        elif name in joined and name in ("flaw", "filter"):
            is_silent = per_value(theirs, passes if name == "filter" else "".__eq__)
            theirs = coded(
                pc.if_else(is_silent, joined[name].cast("string"), theirs.cast("string"))
            )
        joined[name] = theirs
    return joined


def _is_rows_allele(records: pa.Table, columns: Columns) -> Array:
    """A record with several ALTs is repeated in the row of each."""
    row = _rows_at(records, columns)
    is_own = np.ones(len(row), dtype=bool)
    shared = np.flatnonzero(np.bincount(row)[row] > 1)
    written = (records[name].take(shared).to_pylist() for name in ("ref", "alt"))
    meant = (columns[name].take(row[shared]).to_pylist() for name in ("ref", "alt"))
    for at, ref, alt, its_ref, its_alt in zip(shared, *written, *meant, strict=True):
        is_own[at] = trimmed_change(ref, alt, "")[:2] == trimmed_change(its_ref, its_alt, "")[:2]
    return is_own | (np.bincount(row, is_own) == 0)[row]


def _rows_at(records: pa.Table, columns: Columns) -> Array:
    """The table's row for each of the records' rows."""
    return np.searchsorted(columns["line"].to_numpy(), records["line"].to_numpy())


def vep_columns(
    table: Table, columns: Columns, ledger: Ledger, reference: Reference | None
) -> Columns:
    """The usual columns, from VEP's `Location`, its `Extra` and the reference's bases."""
    rows = table.arrow.num_rows
    extra = Pairs(columns.get("extra", constant("", rows)).cast(pa.string()))

    def text(name: str, key: str = "") -> pd.Series:
        return (
            (columns[name] if name in columns else coded(extra.value(key))).to_pandas().astype(str)
        )

    place = text("location").str.extract(r"^(.+):(\d{1,10})(?:-(\d{1,10}))?$")
    table.refuse(place[0].isna(), "{location!r} is no location", "Write it as in 12:25398284")
    first = place[1].astype(np.int64).to_numpy()
    last = place[2].fillna(place[1]).astype(np.int64).to_numpy()
    start, span = np.minimum(first, last), np.abs(last - first) + 1
    alt, chrom = text("alt"), coded(pa.array(place[0], pa.string()))

    # Without an ID, VEP names a variant after its place and alleles.
    ref = text("ref", "REF_ALLELE")
    ref = ref.where(ref != "", text("name").str.extract(r"_\d+_([ACGT]+|-)/")[0].fillna(""))
    ref = ref.where((ref == NO_BASES) | (ref.str.len() == span), "")
    is_between = _is_insertion(text("location"), alt, text("codons"), text("consequence"))
    ref = ref.mask((ref == "") & (span == 2) & is_between, NO_BASES)
    stated = (re.search(r"assembly version (\S+)", line) for line in table.header.preamble)
    build = next((found[1] for found in stated if found), "")
    if (is_lacking := (ref == "").to_numpy()).any():
        if reference is None:
            raise InputError("it has no reference alleles", "Give a reference", path=table.name)
        contig = reference.contigs.find(values_of(chrom))[codes_of(chrom)]
        lengths = np.where(span <= MAX_BASES_LOOKED_UP, span, 1)[is_lacking]
        ref[is_lacking] = _bases_at(reference, locus(contig, start)[is_lacking], lengths)
        is_unknown = is_lacking & ref.str.fullmatch("N+").to_numpy()
        ledger.skip(span > MAX_BASES_LOOKED_UP, Reason.symbolic_allele)
        ledger.skip(is_unknown & (contig >= 0), Reason.outside_genes)
        ledger.skip(is_unknown, Reason.unknown_contig)
        is_unchanged = (ref == alt)[is_lacking & ~is_unknown].groupby(
            start[is_lacking & ~is_unknown]
        )
        _require_build(table, build, is_unchanged.any().to_numpy(), reference)

    ledger.skip((text("zygosity", "ZYG") == "HOMREF").to_numpy(), Reason.not_in_tumour)
    found = {
        "chrom": chrom,
        "pos": pa.array(start),
        "ref": coded(pa.array(ref, pa.string())),
        "build": constant(build, rows),
    }
    if "sample" not in columns and "IND" in extra.keys:
        found["sample"] = coded(extra.value("IND"))
    frequency = population_frequency(extra.keys, lambda key: numbers(extra.value(key)), rows)
    return found | {"population_af": pa.array(frequency)}


def _is_insertion(
    location: pd.Series, alt: pd.Series, codons: pd.Series, consequence: pd.Series
) -> pd.Series:
    """VEP places an insertion on the two bases beside it, just as a change of those two."""
    sides = codons.str.extract(r"^-?([A-Za-z]*)/-?([A-Za-z]*)$")
    growth = sides[1].str.len() - sides[0].str.len()
    # Only some of a variant's transcripts have codons there.
    growth = growth.groupby([location, alt]).transform("max")
    shifts = consequence.str.contains("frameshift|insertion").groupby([location, alt])
    is_likely = (alt.str.len() != 2) | shifts.transform("any")
    return (alt != NO_BASES) & ((growth == alt.str.len()) | growth.isna() & is_likely)


def _bases_at(reference: Reference, starts: Array, lengths: Array) -> list[str]:
    """The plus strand, with N outside the genes."""
    loci, _ = expand_ranges(starts, lengths)
    at, site = reference.intervals.locate(loci)
    is_minus = reference.genes["strand"].to_numpy()[reference.gene_of(site)] < 0
    bases = np.full(len(loci), N)
    bases[at] = np.where(is_minus, COMPLEMENT[reference.base_at(site)], reference.base_at(site))
    letters = np.frombuffer(f"{BASES}N".encode(), np.uint8)[bases]
    bounds = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    return texts_between(bounds, letters).to_pylist()


def _require_build(table: Table, label: str, is_unchanged: Array, reference: Reference) -> None:
    """Bases that were taken from the reference cannot contradict it later."""
    theirs, ours = build_named(label), reference.contigs.build
    if theirs and ours and theirs != ours:
        cause = f"these mutations are on genome build {theirs}, but the reference is {ours}"
    elif is_unchanged.sum() >= max(MIN_UNCHANGED, MAX_SHARE_UNCHANGED * len(is_unchanged)):
        cause = "many alleles are the reference's own, so they are probably on another genome build"
    else:
        return
    remedy = "Use a reference of the mutations' build, or lift them over"
    raise InputError(cause, remedy, path=table.name)
