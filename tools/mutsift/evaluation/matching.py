"""Pairing labels with scores, so that every row is used or counted under a reason."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from mutsift.arrays import Array, run_starts
from mutsift.cohort.placement import MAX_MISMATCH_RATE
from mutsift.errors import InputError
from mutsift.evaluation.inputs import COORDINATES, PROTEIN, Labels, ScoreTable, with_plain_names
from mutsift.io.cells import per_value, relabelled
from mutsift.reference.changes import Changes
from mutsift.reference.contexts import BASES
from mutsift.reference.contigs import locus
from mutsift.reference.index import Reference

Missing = Literal["skip", "last", "common"]

USED = "used"
_CARRIED = ("observed", "patients", "mutability")

_SEX_CHROMOSOMES = {"23": "x", "24": "y"}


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
