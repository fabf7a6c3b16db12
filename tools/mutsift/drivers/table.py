"""The ranked table: every score of each group's changes, strongest first."""

import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mutsift.arrays import Array, look_up, stable_order
from mutsift.background.fit import Background, fit_background
from mutsift.background.mutability import Mutabilities, MutabilityModel
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.query import including
from mutsift.cohort.read import Query
from mutsift.cohort.samples import POOLED
from mutsift.drivers.bscore import gene_qvalues
from mutsift.drivers.calls import CALLS, Caller, Verdicts, advice
from mutsift.drivers.patients import carrier_table
from mutsift.drivers.selection.fit import COLUMNS, Selection, fit_selection
from mutsift.drivers.thresholds import Thresholds, read_thresholds
from mutsift.errors import InputError
from mutsift.io.lists import gene_names
from mutsift.io.sources import PathLike
from mutsift.reference.changes import Changes, Level, labelled
from mutsift.reference.codons import Impact
from mutsift.reference.index import Reference
from mutsift.runtime import in_threads, side_by_side, track
from mutsift.stats.tails import log_binomial_tail

MOST_ROWS = 20_000_000

log = logging.getLogger(__name__)


def strongest_first(qvalue: Array, log_pvalue: Array, mutability: Array) -> Array:
    """By q-value, then p-value, then lower mutability; what is still tied keeps its order."""
    # Sorting ranks the p-values fastest, which mostly differ; hashing the few mutabilities.
    first = np.unique(log_pvalue, return_inverse=True)[1]
    second, distinct = pd.factorize(mutability, sort=True, use_na_sentinel=False)
    order = stable_order(first * len(distinct) + second)
    is_ahead = qvalue[order] < 1
    ahead = order[is_ahead]
    return np.concatenate([ahead[np.argsort(qvalue[ahead], kind="stable")], order[~is_ahead]])


def every_change(reference: Reference, genes: Array | None, level: Level, groups: int) -> Changes:
    """All that is possible in these genes, in the order of the ids."""
    if genes is None:
        raise InputError("--all-substitutions needs --genes", "Name the genes to be listed")
    rows = int(reference.genes["codons"].to_numpy()[genes].sum()) * 9 * groups
    if rows > MOST_ROWS:
        cause = f"these genes have about {rows:,} substitutions to list; the limit is {MOST_ROWS:,}"
        raise InputError(cause, "Name fewer genes, or leave out --per-type")
    return Changes.possible_at(reference, np.sort(reference.sites_of(genes)), level)


def listed(changes: Changes, genes: Array | None) -> tuple[Array, int]:
    """Which changes lie in these genes and can be scored, and the number that lack a context."""
    is_wanted = np.ones(len(changes), bool) if genes is None else np.isin(changes.gene, genes)
    has_context = changes.has_context
    return is_wanted & has_context, int((is_wanted & ~has_context).sum())


@dataclass(frozen=True, eq=False)
class Request:
    """What is asked of every group. Without `changes`, each lists those that it shows."""

    level: Level
    changes: Changes | None
    genes: Array | None
    model: MutabilityModel
    thresholds: Thresholds | None


@dataclass(frozen=True, eq=False)
class GroupScores:
    """`columns` have an entry for each of `changes`; `rows` are those to list, in their order."""

    changes: Changes
    columns: dict[str, Any]
    rows: Array
    summary: dict[str, Any]
    mutabilities: Mutabilities
    selection: Selection


def score_group(cohort: Cohort, request: Request) -> GroupScores:
    # Both jobs start from this, which is counted once and kept.
    cohort.carriers("nucleotide")
    (mutabilities, background), (changes, observed, names) = side_by_side(
        lambda: _fit(cohort, request.model), lambda: _describe(cohort, request)
    )
    patients = cohort.patients_for(changes)

    (selection, estimates), (findings, verdicts), bscores = side_by_side(
        lambda: _estimate(background, changes),
        lambda: _call(background, changes, observed),
        lambda: _bscores(cohort, changes, observed, patients, mutabilities),
    )
    chance, log10_bscore = bscores["mutability"], bscores["log10_bscore"]
    call = labelled(verdicts.call, CALLS)
    order_by = verdicts.qvalue, verdicts.log_pvalue, chance
    if request.thresholds is not None:
        call = request.thresholds.calls(log10_bscore, patients)
        order_by = np.ones(len(changes)), log10_bscore, chance
    (is_listed, without_context), order = side_by_side(
        lambda: listed(changes, request.genes), lambda: strongest_first(*order_by)
    )
    rows = order[is_listed[order]]

    gene_qvalue = bscores.pop("gene_qvalue")
    columns = {
        "group": labelled(np.zeros(len(changes), np.int8), [cohort.name]),
        **names,
        **bscores,
        "expected": verdicts.expected,
        "pvalue": np.exp(verdicts.log_pvalue),
        "qvalue": verdicts.qvalue,
        **dict(zip(COLUMNS, estimates, strict=True)),
        "call": call,
        "in_selected_gene": verdicts.in_selected_gene,
        "gene_qvalue": gene_qvalue,
    }
    summary = {
        "patients": len(cohort.patients),
        "rows": len(rows),
        "left_out_without_context": without_context,
        "rows_not_sequenced": int(np.count_nonzero(patients[rows] == 0)),
        **findings,
        "selection_weights": selection.summary(),
    }
    if request.thresholds is not None:
        summary["thresholds"] = request.thresholds.summary(call.take(rows))
    return GroupScores(changes, columns, rows, summary, mutabilities, selection)


def _fit(cohort: Cohort, model: MutabilityModel) -> tuple[Mutabilities, Background]:
    mutabilities = model.for_cohort(cohort)
    prior = None if model.profile is None else mutabilities.rates
    return mutabilities, fit_background(cohort, prior)


def _describe(cohort: Cohort, request: Request) -> tuple[Changes, Array, dict[str, Any]]:
    """The changes to score, their patient counts, and the columns that name them."""
    carriers = cohort.carriers(request.level)
    changes, observed = carriers.changes, carriers.observed
    if request.changes is not None:
        changes = request.changes
        observed = look_up(carriers.changes.ids, observed, changes.ids)
    return changes, observed, changes.columns()


def _estimate(background: Background, changes: Changes) -> tuple[Selection, Array]:
    selection = fit_selection(background)
    return selection, selection.estimate(changes)


def _call(background: Background, changes: Changes, observed: Array) -> tuple[Any, Verdicts]:
    caller = Caller(background, changes.level)
    is_own = changes is background.cohort.carriers(changes.level).changes
    return caller.summary(), caller.own if is_own else caller.verdicts(changes, observed)


def _bscores(
    cohort: Cohort, changes: Changes, observed: Array, patients: Array, mutabilities: Mutabilities
) -> dict[str, Array]:
    chance = mutabilities.of(changes)
    log_bscore = log_binomial_tail(observed, patients, chance)
    bscore = np.exp(log_bscore)
    return {
        "mutability": chance,
        "observed": observed,
        "patients": patients,
        "bscore": bscore,
        "log10_bscore": log_bscore / np.log(10),
        "gene_qvalue": gene_qvalues(cohort, changes, bscore, mutabilities),
    }


@dataclass(frozen=True, eq=False)
class Scores:
    """The ranked table, who carries each called driver, and a summary for each group.

    `mutabilities` holds each group's rates and gene weights, and `selection` the pool's model.
    """

    arrow: pa.Table
    patients: pa.Table
    summary: dict[str, Any]
    mutabilities: dict[str, Mutabilities]
    selection: Selection | None = None

    @property
    def table(self) -> pd.DataFrame:
        return self.arrow.to_pandas()

    @property
    def drivers(self) -> pd.DataFrame:
        """The pooled cohort's non-silent `driver` rows."""
        called = self.arrow.filter(pc.equal(self.arrow["call"], "driver")).to_pandas()
        return called[(called["group"] == POOLED) & (called["consequence"] != "silent")]


def score_mutations(
    cohort: Cohort,
    *,
    level: Level = "codon",
    per_type: bool = False,
    query: Query | None = None,
    genes: PathLike | Iterable[str] | None = None,
    all_substitutions: bool = False,
    thresholds: PathLike | None = None,
    model: MutabilityModel | None = None,
) -> Scores:
    """A row for each change that the cohort shows, or that is asked about, strongest first.

    The arguments are the options of `bscore`; `genes` may also be a list of names.
    `model`, from `mutability_model`, sets `mutability` and `bscore`. The calls stay fitted to the
    cohort, with the model's profile as the shape that the fit starts from.
    """
    if isinstance(genes, str | os.PathLike):
        genes = gene_names(genes)
    gene_rows = None if genes is None else cohort.reference.find_genes(genes)
    asked = None if query is None else query.mutations.carriers(level).changes
    if query is not None and query.has_patients:
        cohort = including(cohort, query.mutations)
    groups = 1 + per_type * len(cohort.cancer_types)
    if all_substitutions:
        if query is not None:
            raise InputError("--query and --all-substitutions both choose the rows", "Give one")
        asked = every_change(cohort.reference, gene_rows, level, groups)

    limits = None if thresholds is None else read_thresholds(thresholds)
    if limits is not None:
        limits.check_size(len(cohort.patients))
    request = Request(level, asked, gene_rows, model or MutabilityModel(), limits)
    parts = [
        _score_group(each, request) for each in track(cohort.groups(per_type), "Scoring", groups)
    ]
    summary = {name: facts for part in parts for name, facts in part.summary.items()}
    for message in summary[cohort.name]["notes"]:
        log.warning(message)
    return Scores(
        pa.concat_tables(part.arrow for part in parts),
        pa.concat_tables(part.patients for part in parts),
        summary,
        {name: each for part in parts for name, each in part.mutabilities.items()},
        parts[0].selection,
    )


def _score_group(cohort: Cohort, request: Request) -> Scores:
    group = score_group(cohort, request)
    columns, rows = group.columns, group.rows
    call = columns["call"]
    is_driver = call.indices.to_numpy() == call.dictionary.to_pylist().index("driver")
    drivers = rows[(is_driver & (group.changes.impact != Impact.SILENT))[rows]]
    details = {name: columns[name].take(drivers) for name in ("call", "qvalue")}
    # Each column goes as soon as it is sorted, so that the table is never held twice.
    names = list(columns)
    ranked = in_threads(lambda name: columns.pop(name).take(rows), names, ahead=2)
    notes = advice(group.summary, request.changes is not None)
    return Scores(
        pa.table(list(ranked), names),
        carrier_table(cohort, group.changes.take(drivers), details),
        {cohort.name: group.summary | {"notes": notes}},
        {cohort.name: group.mutabilities},
        group.selection if cohort.name == POOLED else None,
    )
