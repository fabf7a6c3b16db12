"""Tables that label mutations, and pairing them with scores so that every row is counted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from mutsift.arrays import Array, run_starts
from mutsift.cohort.variant_names import (
    COORDINATES,
    PROTEIN,
    join_keys,
    layouts,
    require_columns,
    respelled,
    translated,
    with_plain_names,
)
from mutsift.errors import InputError, some_of
from mutsift.evaluation.score_table import ScoreTable
from mutsift.io.cells import per_value
from mutsift.io.sources import PathLike
from mutsift.io.tables import read_table
from mutsift.reference.index import Reference

LABEL_HEADERS = ("label", "truth", "class", "is_driver", "driver", "oncogenic", "classification")

_DRIVER = r"1|true|t|yes|y|positive|driver|non ?neutral|oncogenic|pathogenic|damaging|deleterious"
_PASSENGER = r"0|false|f|no|n|negative|passenger|non ?driver|neutral|benign|tolerated"
_UNDECIDED = r"|unknown|inconclusive|vus|(uncertain|conflicting).*"

Missing = Literal["skip", "last", "common"]

USED = "used"
_CARRIED = ("observed", "patients", "mutability")


@dataclass(frozen=True, eq=False)
class Labels:
    """`rows` names the mutations; its `is_driver` is 1, 0, or NaN for a row without a verdict."""

    name: str
    rows: pd.DataFrame


def read_labels(
    source: PathLike | pd.DataFrame,
    column: str | None = None,
    drivers: Sequence[str] = (),
    passengers: Sequence[str] = (),
) -> Labels:
    """`drivers` and `passengers` replace the usual spellings; any other label is then left out."""
    if isinstance(source, pd.DataFrame):
        require_columns(source, "the labels", column or "label")
        name, rows = "the labels", source.assign(label=source[column or "label"])
    else:
        headers = {"label": (column,) if column else LABEL_HEADERS}
        table = read_table(source, *layouts("a table of labels", headers, ("label",), {}))
        name, rows = table.name, table.arrow.to_pandas()
    if both := set(map(_plain_label, drivers)) & set(map(_plain_label, passengers)):
        raise InputError(f"{some_of(sorted(both))} cannot mean driver and passenger alike")

    words = respelled(rows["label"], _plain_label)
    is_driver, is_passenger = _means(words, drivers, _DRIVER), _means(words, passengers, _PASSENGER)
    is_driver &= ~(is_passenger & bool(passengers))
    is_unknown = ~(is_driver | is_passenger | _means(words, (), _UNDECIDED))
    if is_unknown.any() and not (drivers and passengers):
        first = rows[is_unknown].iloc[0]
        raise InputError(
            f"the label {str(first['label'])[:40]!r} is neither driver nor passenger",
            "Name the labels with --driver-label and --passenger-label; others are then left out",
            path=name,
            line=first.get("line"),
        )
    verdict = np.select([is_driver, is_passenger], [1.0, 0.0], np.nan)
    return Labels(name, with_plain_names(rows.reset_index(drop=True)).assign(is_driver=verdict))


def _plain_label(text: str) -> str:
    return re.sub(r"(?<=[a-z])[-_\s]+", " ", re.sub(r"[.,]0+$", "", text.strip().lower()))


def _means(words: pd.Categorical, given: Sequence[str], usual: str) -> np.ndarray:
    if given:
        return words.isin([_plain_label(label) for label in given])
    # ClinVar writes "Pathogenic/Likely pathogenic".
    one = f"(likely )?({usual})"
    return per_value(words, lambda word: bool(re.fullmatch(f"{one}(/{one})*", word)), bool)


@dataclass(frozen=True, eq=False)
class Matched:
    """The distinct labelled mutations that have a score, sorted by name.

    `mutations` has `gene` ("" if unknown), `is_driver`, the key's columns, and `observed`,
    `patients` and `mutability` if the scores do. `values` and `strengths` have a column a score.
    """

    key: tuple[str, ...]
    mutations: pd.DataFrame
    values: pd.DataFrame
    strengths: pd.DataFrame
    label_fates: Array  # per row of the labels: USED, or why not
    score_account: dict[str, Any]


def account(fates: Array, **more: int) -> dict[str, Any]:
    counts = pd.Series(fates).value_counts().to_dict() | more
    skipped = {reason: count for reason, count in sorted(counts.items()) if count}
    read = sum(skipped.values())
    return {"rows_read": read, "rows_used": skipped.pop(USED, 0), "skipped": skipped}


def match(
    table: ScoreTable, labels: Labels, reference: Reference | None, missing: Missing
) -> Matched:
    key, fates = _shared_key(table, labels, reference), np.full(len(labels.rows), USED, object)

    def skip(is_skipped: Array, reason: str) -> None:
        fates[is_skipped & (fates == USED)] = reason

    def among(rows: pd.Series) -> Array:
        return np.isin(np.arange(len(fates)), rows)

    skip(labels.rows["is_driver"].isna().to_numpy(), "no_label")
    asked = join_keys(labels.rows, key).assign(row=labels.rows.index) if _has(labels, key) else None
    if key == PROTEIN and reference is not None and _has(labels, COORDINATES):
        found, is_wrong = translated(labels.rows, reference, labels.name)
        skip(is_wrong, "reference_mismatch")
        is_placed = labels.rows["pos"].to_numpy() > 0
        skip(is_placed & ~among(found["row"]), "outside_reference")
        asked = found if asked is None else pd.concat([found, asked[~is_placed]])
    assert asked is not None
    asked = asked[~asked[list(key)].isin(["", 0]).any(axis=1)]
    skip(~among(asked["row"]), "mutation_not_named")

    pairs = _pairs(asked[fates[asked["row"]] == USED], table, key, labels, reference)
    skip(~among(pairs["row"]), "not_in_scores")
    matching = pairs["scored"].unique()
    pairs = _in_the_labelled_gene(pairs, table, labels)

    # Two substitutions that make one protein change are one mutation to a codon-level table.
    pairs["mutation_id"] = pairs.groupby(list(key)).ngroup().groupby(pairs["row"]).transform("min")
    pairs["is_driver"] = labels.rows["is_driver"].to_numpy()[pairs["row"]] == 1
    same = pairs.groupby("mutation_id")
    skip(among(pairs["row"][same["is_driver"].transform("nunique") > 1]), "conflicting_labels")
    skip(among(pairs["row"][same["row"].transform("min") < pairs["row"]]), "duplicate_label")
    pairs = pairs[fates[pairs["row"]] == USED].sort_values("mutation_id").reset_index(drop=True)

    scored = table.rows.take(pairs["scored"]).reset_index(drop=True)
    values, strengths = _strongest(table, scored, pairs["mutation_id"].to_numpy())
    mutations = _described(pairs, scored, labels, key)
    has_score = strengths.notna()
    if missing == "last":
        strengths = strengths.fillna(-np.inf)
    is_kept = (
        strengths.notna().all(axis=1) if missing == "common" else strengths.notna().any(axis=1)
    )
    skip(among(mutations["row"][~is_kept]), "no_score")

    used = pairs["scored"][fates[pairs["row"]] == USED].nunique()
    score_account = account(
        np.array([]),
        used=used,
        other_group=table.rows_of_other_groups,
        not_labelled=len(table.rows) - len(matching),
        other_gene_or_label_left_out=len(matching) - used,
    ) | {"missing_values": (~has_score).sum().to_dict()}
    kept = (frame[is_kept].reset_index(drop=True) for frame in (mutations, values, strengths))
    return Matched(key, next(kept), next(kept), next(kept), fates, score_account)


def _has(table: ScoreTable | Labels, key: tuple[str, ...]) -> bool:
    return all(name in table.rows for name in key)


def _shared_key(table: ScoreTable, labels: Labels, reference: Reference | None) -> tuple[str, ...]:
    for key in (COORDINATES, PROTEIN):
        if _has(table, key) and _has(labels, key):
            return key
    if reference is None:
        placed, named = (table, labels) if _has(table, COORDINATES) else (labels, table)
        cause = f"{placed.name} has only coordinates, and {named.name} only protein changes"
        raise InputError(cause, "Give --reference to translate the coordinates")
    return PROTEIN


def _pairs(
    asked: pd.DataFrame,
    table: ScoreTable,
    key: tuple[str, ...],
    labels: Labels,
    reference: Reference | None,
) -> pd.DataFrame:
    """The key, with `row` of the labels and `scored`, a row of the scores."""
    if _has(table, key):
        offered = join_keys(table.rows, key).assign(scored=table.rows.index)
    else:
        assert reference is not None
        offered = translated(table.rows, reference, table.name)[0].rename(columns={"row": "scored"})
    # Thinning first spares a table of every possible change from being spelled out as text.
    for name in key:
        offered = offered[offered[name].isin(asked[name].unique())]
    text = {name: str for name in key if name != "pos"}
    pairs = asked.astype(text).merge(offered.astype(text), on=list(key))
    if pairs.empty:
        cause = f"no labelled mutation of {labels.name} is here (joined on {', '.join(key)})"
        remedy = "Score the labelled list with --query, on the same genome build"
        raise InputError(cause, remedy, path=table.name)
    return pairs


def _in_the_labelled_gene(pairs: pd.DataFrame, table: ScoreTable, labels: Labels) -> pd.DataFrame:
    """Where genes overlap, keep the one that the label names, if it is among them."""
    if "gene" not in pairs:
        gene = table.rows["gene"].take(pairs["scored"]) if "gene" in table.rows else ""
        pairs["gene"] = np.asarray(gene, dtype=str) if len(gene) else ""
    if "gene" not in labels.rows:
        return pairs
    agrees = pairs["gene"] == np.asarray(labels.rows["gene"].take(pairs["row"]), dtype=str)
    return pairs[agrees | ~agrees.groupby(pairs["row"]).transform("any")].reset_index(drop=True)


def _strongest(
    table: ScoreTable, scored: pd.DataFrame, mutation: Array
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each score's value and strength in the strongest of a mutation's rows."""
    values, strengths = {}, {}
    for score in table.scores:
        strength = score.strength(scored)
        best = np.lexsort((-strength, mutation))[run_starts(mutation)]
        values[score.name], strengths[score.name] = score.values(scored)[best], strength[best]
    return pd.DataFrame(values), pd.DataFrame(strengths)


def _described(
    pairs: pd.DataFrame, scored: pd.DataFrame, labels: Labels, key: tuple[str, ...]
) -> pd.DataFrame:
    """A line for each mutation, from its most often observed row."""
    carried = [name for name in _CARRIED if name in scored]
    both = pd.concat([pairs, scored[carried]], axis=1)
    if "gene" in labels.rows and key == COORDINATES:
        named = np.asarray(labels.rows["gene"].take(pairs["row"]), dtype=str)
        both["gene"] = both["gene"].where(both["gene"] != "", named)
    order = ["mutation_id", *carried, "gene"]
    both = both.sort_values(order, ascending=[name not in carried for name in order])
    columns = list(dict.fromkeys(["gene", *key, "is_driver", "row", *carried]))
    return both.drop_duplicates("mutation_id")[columns].reset_index(drop=True)
