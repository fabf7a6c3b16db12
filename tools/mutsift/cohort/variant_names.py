"""One spelling for the mutations that tables name, by coordinates or by protein change."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from mutsift.arrays import Array
from mutsift.cohort.placement import MAX_MISMATCH_RATE
from mutsift.cohort.readers.dialects import MAF
from mutsift.errors import InputError, some_of
from mutsift.io.cells import MISSING, per_value, relabelled
from mutsift.io.layouts import Kind, Layout
from mutsift.io.lists import GENE_HEADERS
from mutsift.reference.changes import Changes
from mutsift.reference.contexts import BASES
from mutsift.reference.contigs import locus, plain_name
from mutsift.reference.index import Reference
from mutsift.reference.protein_names import CHANGE_HEADERS, canonical_name

COORDINATES = ("chrom", "pos", "ref", "alt")
PROTEIN = ("gene", "mutation")

NAME_HEADERS = {
    **{name: (name, *MAF.columns[name]) for name in COORDINATES},
    "pos": ("pos", *MAF.columns["pos"], "pos(1-based)"),  # the last is dbNSFP's
    "gene": (*GENE_HEADERS, "hugo"),
    "mutation": (*CHANGE_HEADERS, "HGVSp", "protein_variant", "alteration"),
}
_SEX_CHROMOSOMES = {"23": "x", "24": "y"}


def layouts(
    name: str,
    columns: Mapping[str, tuple[str, ...]],
    required: tuple[str, ...],
    kinds: Mapping[str, Kind],
) -> list[Layout]:
    """A table with these columns that names its mutations in either way, or both."""
    return [
        Layout(
            f"{name} by {way}",
            {**NAME_HEADERS, **columns},
            (*key, *required),
            {"pos": "integer", **kinds},
        )
        for way, key in (("coordinates", COORDINATES), ("protein change", PROTEIN))
    ]


def require_columns(rows: pd.DataFrame, name: str, *further: str) -> None:
    """For a data frame, what `layouts` asks of a file."""
    ways = [(*key, *further) for key in (COORDINATES, PROTEIN)]
    if not any(set(way) <= set(rows) for way in ways):
        remedy = "Give " + "; or ".join(map(some_of, ways))
        raise InputError("columns are missing", remedy, path=name)


_SPELLINGS: dict[str, Callable[[str], str]] = {
    "chrom": plain_name,
    "mutation": canonical_name,
    **dict.fromkeys(("ref", "alt", "gene"), str.upper),
}


def with_plain_names(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with each name spelled one way; a missing one is "", and a missing position 0.

    The table's own spelling stays in `written_gene` and so on.
    """
    plain = {"pos": rows["pos"].fillna(0).astype(np.int64)} if "pos" in rows else {}
    for name in _SPELLINGS.keys() & set(rows):
        # In a table of alleles, "-" is the empty allele and no missing value.
        blanks = ("",) if name in ("ref", "alt") else MISSING
        plain[name] = respelled(rows[name], _SPELLINGS[name], blanks)
        plain[f"written_{name}"] = rows[name]
    return rows.assign(**plain)


def as_written(names: pd.Series, *tables: pd.DataFrame) -> pd.Series:
    """A column of plain names, as the first of the tables that has each name spells it."""
    plain, written = names.name, f"written_{names.name}"
    spelling: dict[str, str] = {}
    for rows in reversed(tables):
        if plain in rows:
            pairs = rows[[plain, written]].drop_duplicates().dropna().astype(str)
            spelling.update(pairs.groupby(plain)[written].min())
    return names.map(lambda name: spelling.get(name, name))


def respelled(
    column: pd.Series, spell: Callable[[str], str], blanks: tuple[str, ...] = MISSING
) -> pd.Categorical:
    coded = column.astype("category")
    if coded.hasnans:
        coded = coded.astype(object).fillna("").astype("category")
    return relabelled(coded, lambda text: "" if text in blanks else spell(str(text)))


def join_keys(rows: pd.DataFrame, key: tuple[str, ...]) -> pd.DataFrame:
    keys = rows[list(key)]
    if "chrom" not in key:
        return keys
    return keys.assign(chrom=relabelled(rows["chrom"], lambda n: _SEX_CHROMOSOMES.get(n, n)))


def translated(rows: pd.DataFrame, reference: Reference, name: str) -> tuple[pd.DataFrame, Array]:
    """The protein changes that coordinates give, and which rows contradict the genome.

    The first table has `gene`, `mutation` and `row`, once for each gene that holds the row.
    """
    contig = per_value(rows["chrom"], lambda chrom: reference.contigs.find([chrom])[0], np.int32)
    base_of = {base: index for index, base in enumerate(BASES)}
    ref, alt = (per_value(rows[n], lambda b: base_of.get(b, -1), np.int64) for n in ("ref", "alt"))
    snvs = np.flatnonzero((contig >= 0) & (ref >= 0) & (alt >= 0) & (ref != alt))
    at, site = reference.intervals.locate(locus(contig, rows["pos"].to_numpy())[snvs])
    row = snvs[at]
    flip = (reference.genes["strand"].to_numpy()[reference.gene_of(site)] < 0) * 3
    agrees = reference.base_at(site) == ref[row] ^ flip
    is_wrong = np.isin(np.arange(len(rows)), row[~agrees])
    if is_wrong.sum() > MAX_MISMATCH_RATE * (checked := len(np.unique(row))):
        cause = f"{is_wrong.sum():,} of {checked:,} reference alleles differ from the genome"
        raise InputError(cause, "Use a --reference of this table's genome build", path=name)
    changes = Changes(reference, (site * 4 + (alt[row] ^ flip))[agrees])
    columns = {
        "gene": changes.gene_columns()["gene"].to_pandas(),
        "mutation": changes.names().to_pandas(),
        "row": row[agrees],
    }
    return with_plain_names(pd.DataFrame(columns)), is_wrong
