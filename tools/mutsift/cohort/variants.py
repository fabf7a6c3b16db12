"""Every row of every file as one sorted table of calls, whatever format it came from."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from mutsift.arrays import Array, stable_order
from mutsift.cohort.ledger import REASON_NAMES, Ledger, Reason, reason_named
from mutsift.cohort.readers.rows import BUILD_SEPARATOR, ROW_SCHEMA
from mutsift.io.cells import MISSING, categorical, codes_of, per_value, relabelled, values_of
from mutsift.io.tables import TEXT
from mutsift.reference.contigs import POSITION_BITS, Contigs, build_named
from mutsift.runtime import in_threads

NO_BASES = "-"
VARIANT_COLUMNS = [
    *("sample", "chrom", "pos", "ref", "alt", "vaf", "population_af", "phase"),
    *("filter", "build", "flaw", "file", "line"),
]


def to_variants(tables: Sequence[pa.Table], contigs: Contigs) -> pd.DataFrame:
    """Normalise readers' tables, each with a `file` column. Calls pass through unchanged.

    Alleles are trimmed and have no anchor base; an insertion's `pos` is the base before it.
    """
    rows = pa.concat_tables(tables, promote_options="permissive")
    fields = [*ROW_SCHEMA, pa.field("file", TEXT)]
    columns = in_threads(partial(_column, rows), fields)
    variants = {field.name: column for field, column in zip(fields, columns, strict=True)}

    ledger = Ledger(per_value(variants["flaw"], reason_named, np.int8))
    is_placed = (variants["pos"] > 0) & (variants["pos"] < 1 << POSITION_BITS)
    is_placed &= per_value(variants["chrom"], lambda name: name not in MISSING, bool)
    ledger.skip(~is_placed, Reason.no_position)
    variants["ref"], variants["alt"], shift, problem = _alleles(
        variants["ref"], variants["alt"], variants.pop("other_alt")
    )
    ledger.skip(problem > 0, problem[problem > 0])
    variants["pos"] = (variants["pos"] + shift) * is_placed
    variants["flaw"] = categorical(ledger.reasons, ["", *REASON_NAMES[1:]])

    names = values_of(variants["chrom"])
    known = [
        contigs.names[at] if at >= 0 else n
        for n, at in zip(names, contigs.find(names), strict=True)
    ]
    variants["chrom"] = categorical(codes_of(variants["chrom"]), known)
    variants["build"] = relabelled(variants["build"], _plain_builds)
    order = _sorted_order(variants, contigs)
    ordered = in_threads(lambda name: variants[name][order], VARIANT_COLUMNS)
    return pd.DataFrame(dict(zip(VARIANT_COLUMNS, ordered, strict=True)), copy=False)


def _plain_builds(label: str) -> str:
    builds = {build_named(each) for each in label.split(BUILD_SEPARATOR)}
    return BUILD_SEPARATOR.join(sorted(filter(None, builds)))


def contig_rows(chrom: pd.Series | pd.Categorical, contigs: Contigs) -> Array:
    """Each call's contig in the reference, or -1."""
    return contigs.find(values_of(chrom))[codes_of(chrom)]


def _column(rows: pa.Table, field: pa.Field) -> Array | pd.Categorical:
    is_there = field.name in rows.column_names
    if field.type == TEXT:
        if not is_there:
            return categorical(np.zeros(rows.num_rows, np.int8), [""])
        column = rows[field.name].combine_chunks()
        labels = [*column.dictionary.to_pylist(), *[""] * bool(column.null_count)]
        return categorical(column.indices.fill_null(len(labels) - 1).to_numpy(), labels)
    if pa.types.is_integer(field.type):
        if not is_there:
            return np.zeros(rows.num_rows, field.type.to_pandas_dtype())
        return rows[field.name].fill_null(0).to_numpy()
    return rows[field.name].to_numpy() if is_there else np.full(rows.num_rows, np.nan, np.float32)


def _alleles(
    ref: pd.Categorical, alt: pd.Categorical, other_alt: pd.Categorical
) -> tuple[pd.Categorical, pd.Categorical, Array, Array]:
    columns = (ref, alt, other_alt)
    shape = [max(len(column.categories), 1) for column in columns]
    kind, distinct = pd.factorize(np.ravel_multi_index([c.codes for c in columns], shape))
    spellings = [
        np.array([_bases(value) for value in values_of(column)], dtype=object)[codes]
        for column, codes in zip(columns, np.unravel_index(distinct, shape), strict=True)
    ]
    changes = [trimmed_change(*alleles) for alleles in zip(*spellings, strict=True)]
    refs, alts, shifts, problems = zip(*changes, strict=True) if changes else ((),) * 4
    return (
        categorical(kind, refs),
        categorical(kind, alts),
        np.array(shifts, np.int32)[kind],
        np.array(problems, np.int8)[kind],
    )


def _bases(allele: str) -> str:
    """Upper case; "-" for an explicit lack of bases, and "" for an empty cell."""
    allele = allele.upper().replace("|", "")
    if allele == "TRUE":  # what R makes of a column that holds only T
        return "T"
    return NO_BASES if set(allele) == {"-"} else "" if allele in MISSING else allele


def is_written_allele(allele: str) -> bool:
    """Whether a cell holds an allele of any kind, even one that cannot be scored."""
    return bool(re.fullmatch(r"[ACGTN]+|-|INS|DEL|[<*].*", _bases(allele)))


def trimmed_change(ref: str, alt: str, other_alt: str) -> tuple[str, str, int, Reason]:
    """The two alleles without shared bases, how far that moves the position, and any flaw."""
    # Some SNV rows write "-" for the allele that did not change.
    hides_snv = alt == NO_BASES and len(ref) == len(other_alt) == 1 and NO_BASES != other_alt != ref
    if other_alt and (alt in ("", ref) or hides_snv):
        alt = other_alt
    # dNdScv's tables may say only what kind of indel it is.
    if alt == "DEL" and ref != NO_BASES:
        alt = NO_BASES
    if {ref, alt} & {"INS", "DEL"}:
        return ref, alt, 0, Reason.symbolic_allele
    if not (re.fullmatch("[ACGT]+|-", ref) and re.fullmatch("[ACGT]+|-", alt)):
        return ref, alt, 0, Reason.unreadable_allele
    if ref == alt:
        return ref, alt, 0, Reason.same_as_reference
    if NO_BASES in (ref, alt):
        return ref, alt, 0, Reason.used
    tail = _shared_start(ref[::-1], alt[::-1])
    # A VCF's anchor base goes first, so that the indel stays where a MAF would put it.
    if len(ref) != len(alt) and ref[0] == alt[0]:
        tail = min(tail, len(ref) - 1, len(alt) - 1)
    ref, alt = ref[: len(ref) - tail], alt[: len(alt) - tail]
    head = _shared_start(ref, alt)
    ref, alt = ref[head:], alt[head:]
    return ref or NO_BASES, alt or NO_BASES, head - (not ref), Reason.used


def _shared_start(first: str, second: str) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(first), len(second)))


def _sorted_order(variants: dict[str, Array | pd.Categorical], contigs: Contigs) -> Array:
    """By locus, alleles and sample, then file name and line: the same for any order of files."""
    index = contigs.find(values_of(variants["chrom"]))
    rank = np.argsort(np.argsort(index, kind="stable")).astype(np.int32)[
        codes_of(variants["chrom"])
    ]
    keys = [
        rank,
        variants["pos"],
        *(codes_of(variants[n]) for n in ("ref", "alt", "sample", "file")),
    ]
    # Pack as many keys into one integer as fit. A file's rows are already in the order of lines.
    order, packed, bits = np.arange(len(rank)), np.zeros(len(rank), np.int64), 0
    for key in reversed(keys):
        width = int(key.max(initial=0)).bit_length()
        if bits + width > 62:
            order = order[stable_order(packed[order])]
            packed, bits = np.zeros(len(rank), np.int64), 0
        packed |= key.astype(np.int64) << bits
        bits += width
    return order[stable_order(packed[order])]
