"""The tables that go into the page.

Every gene and change is listed with its counts and its call, at about three bytes a row. Unrounded
scores take fifteen times as much, so in a large cohort only the stronger rows have them.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mutsift.arrays import Array
from mutsift.cohort.samples import POOLED
from mutsift.cohort.tables import sample_counts
from mutsift.figures.quantiles import Possible, qq_points
from mutsift.reference.codons import CONSEQUENCES
from mutsift.report.codon_maps import codon_maps
from mutsift.report.findings import Group
from mutsift.report.packing import Columns
from mutsift.report.results import Results

MOST_CHANGES, SCORED_CHANGES, SCORED_GENES = 5_000_000, 65_000, 10_000
# A row of the pool, or of a driver gene, competes for room as if it ranked so many times higher.
HEAD_START = 20
UNSCORED_OF_A_TYPE, QQ_POINTS = 200, 80
# In `name`, this stands for `number`: the few patterns pack far smaller than the names.
NUMBER_MARK = "#"

CALLED = ("driver", "potential_driver")
_EXPORTED = ("patients", "entropy", "comparison", "groups", "fit", "intervals", "selection")
_ONLY_DRAWN = ("profile", "recurrence", "density", "qq", "frechet", "curves", "metrics")
_COUNTS_OF_A_GENE = ("listed", "driver_changes", "driver_patients")


def page_tables(
    results: Results, groups: list[Group], genes: pd.DataFrame | None
) -> Iterator[tuple[str, Columns | None]]:
    """By the names that the scripts use."""
    tables = results.tables
    yield "reference", results.reference.genes[["gene", "transcript", "first_codon", "codons"]]
    yield "sequenced", _sequenced(results, groups)
    yield from ((name, tables.get(name)) for name in _EXPORTED)
    yield from ((name, _single_precision(tables[name])) for name in _ONLY_DRAWN if name in tables)
    if (unscored := tables.get("unscored")) is not None:
        yield "unscored", _commonest(unscored)
    if results.cohort is not None:
        yield "samples", sample_counts(results.cohort).drop(columns=["panel", "rows"])
    if genes is not None:
        yield "genes", _gene_columns(genes)
        if (ranked := tables.get("bscore")) is not None:
            yield "changes", _change_columns(ranked, genes)
            yield "maps", codon_maps(results, genes)
            yield "quantiles", None if results.is_partial else _quantiles(results, ranked)


def _single_precision(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(dict.fromkeys(table.select_dtypes("float64"), "float32"))


def _commonest(table: pd.DataFrame) -> pd.DataFrame:
    most = np.where(table["group"] == POOLED, HEAD_START, 1) * UNSCORED_OF_A_TYPE
    return table[table.groupby("group").cumcount() < most]


def _gene_columns(genes: pd.DataFrame) -> Columns:
    by_group = pd.factorize(genes["group"])[0]
    drives_anywhere = genes["gene"].isin(genes.loc[genes["call"] == "driver", "gene"])
    standing = _ranks(by_group) / np.where(drives_anywhere, HEAD_START, 1)
    scored, plain = _by_strength(genes, standing, SCORED_GENES)
    plain = plain[np.argsort(by_group[plain], kind="stable")]
    counted = [name for name in _COUNTS_OF_A_GENE if name in genes]
    genes = genes.astype(dict.fromkeys(counted, "float32")).drop(
        columns="transcript", errors="ignore"
    )
    return _columns(genes, scored, plain, counted)


def _change_columns(ranked: pd.DataFrame, genes: pd.DataFrame) -> Columns:
    (group, groups), (gene, names) = pd.factorize(ranked["group"]), pd.factorize(ranked["gene"])
    drivers = genes[genes["call"] == "driver"]
    is_driver = np.zeros((len(groups) + 1, len(names) + 1), bool)  # -1, for none, is the last
    is_driver[groups.get_indexer(drivers["group"]), names.get_indexer(drivers["gene"])] = True
    rank = _ranks(group)
    # A gene that drives only in another group is of half the interest.
    interest = is_driver[group, gene].astype(int) + is_driver.max(axis=0)[gene]
    standing = _ranks(3 * group + interest) / HEAD_START ** (interest / 2)
    scored, plain = _by_strength(ranked, standing, SCORED_CHANGES)
    scored = _commonest_calls_first(ranked, scored)
    if len(ranked) > MOST_CHANGES:
        plain = plain[np.argsort(standing[plain])[: max(MOST_CHANGES - len(scored), 0)]]
    name, number = _split_names(ranked["mutation"])
    plain = plain[np.argsort((group[plain] * len(names) + gene[plain] << 32) + number[plain])]
    rows = ranked.drop(columns=["transcript", "mutation"]).assign(name=name, number=number)
    return _columns(rows, scored, plain, []) | {"rank": pd.Series(rank[scored])}


def _commonest_calls_first(ranked: pd.DataFrame, rows: Array) -> Array:
    """Among sure drivers the q-value hardly follows the count, which readers look for."""
    call = pd.Index(CALLED).get_indexer(ranked["call"].take(rows))
    count = np.where(call < 0, 0, ranked["observed"].to_numpy()[rows])
    return rows[np.lexsort((-count, call % (len(CALLED) + 1)))]


def _ranks(group: Array) -> Array:
    return pd.Series(group).groupby(group).cumcount().to_numpy() + 1


def _by_strength(table: pd.DataFrame, standing: Array, most: int) -> tuple[Array, Array]:
    """The rows that keep their scores, with every called one among them, and the rest."""
    standing = np.where(table["group"] == POOLED, standing / HEAD_START, standing)
    standing[table["call"].isin(CALLED)] = 0
    is_scored = standing < (np.partition(standing, most)[most] if len(table) > most else np.inf)
    is_scored |= standing == 0
    return np.flatnonzero(is_scored), np.flatnonzero(~is_scored)


def _columns(
    table: pd.DataFrame, scored: Array, plain: Array, counts: list[str]
) -> dict[str, pd.Series]:
    """The scored rows come first, and the columns of scores end with them."""
    every = np.concatenate([scored, plain])
    return {
        name: cells.take(scored if cells.dtype.kind == "f" and name not in counts else every)
        for name, cells in table.items()
    }


def _split_names(names: pd.Series) -> tuple[pd.Categorical, Array]:
    codes, distinct = pd.factorize(names)
    text, digits = pa.array(distinct, pa.string()), r"[1-9]\d{0,8}"
    numbers = pc.struct_field(pc.extract_regex(text, f"(?P<number>{digits})"), "number")
    patterns = pc.replace_substring_regex(text, digits, NUMBER_MARK, max_replacements=1)
    number = numbers.cast(pa.int64()).fill_null(0).to_numpy()
    return pd.Categorical(patterns.to_pandas()).take(codes), number[codes]


def _sequenced(results: Results, groups: list[Group]) -> pd.DataFrame | None:
    """The genes of each group that was sequenced on panels."""
    parts = [
        pd.DataFrame({"group": group.name, "gene_row": rows})
        for group in groups
        if (rows := results.sequenced_genes(group.name)) is not None
        and len(rows) < len(results.reference.genes)
    ]
    return pd.concat(parts) if parts else None


def _quantiles(results: Results, ranked: pd.DataFrame) -> pd.DataFrame | None:
    """Of substitutions alone, since nobody can count the possible indels."""
    is_silent = (ranked["consequence"] == "silent").to_numpy()
    pvalue = ranked["pvalue"].where(ranked["consequence"].isin(CONSEQUENCES)).to_numpy()
    parts = []
    for name, rows in ranked.groupby("group", sort=False).indices.items():
        for series, possible in _possible(results, name)._asdict().items():
            own = rows[is_silent[rows] == (series == "silent")]
            points = np.array(qq_points(pvalue[own], possible, QQ_POINTS), np.float32).T
            parts += [(name, series, *point) for point in points]
    columns = ["group", "series", "expected", "observed"]
    return pd.DataFrame(parts, columns=columns) if parts else None


def _possible(results: Results, group: str) -> Possible:
    """In what was sequenced. If unknown, the summary's total is split as the reference's is."""
    if (territory := results.territory(group)) is not None:
        return Possible.of(territory.counts, results.level)
    whole = Possible.of(results.reference.counts, results.level)
    share = results.call_facts(group).get("tests", sum(whole)) / sum(whole)
    return Possible(*(share * count for count in whole))
