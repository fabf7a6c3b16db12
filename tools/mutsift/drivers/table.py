"""The ranked table: every score of each group's changes, strongest first."""

import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mutsift.arrays import Array, stable_order
from mutsift.background.mutability import Mutabilities, MutabilityModel
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.query import including
from mutsift.cohort.read import Query
from mutsift.cohort.samples import POOLED
from mutsift.drivers.bscore import bscore_columns
from mutsift.drivers.model import GroupModel, Model, fit_model
from mutsift.drivers.patients import carrier_table
from mutsift.drivers.selection.fit import COLUMNS
from mutsift.drivers.thresholds import Thresholds, read_thresholds
from mutsift.drivers.verdicts import advice
from mutsift.errors import InputError, counted, some_of
from mutsift.io.lists import gene_names
from mutsift.io.sources import PathLike
from mutsift.reference.changes import Changes, Level, labelled
from mutsift.reference.codons import Impact
from mutsift.reference.events import Events
from mutsift.reference.index import Reference
from mutsift.runtime import in_threads, side_by_side

MOST_ROWS = 20_000_000
# In the order of the table, which uses `log_pvalue` only for sorting.
SCORES = (
    *("mutability", "observed", "patients", "bscore", "log10_bscore", "expected", "pvalue"),
    *("qvalue", *COLUMNS, "call", "in_selected_gene", "within_gene_qvalue"),
    *("driver_probability", "vaf", "flags", "log_pvalue"),
)
CARRIED = ("call", "qvalue", "driver_probability")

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


def listed(changes: Changes | Events, genes: Array | None) -> tuple[Array, int]:
    """Which changes lie in these genes and can be scored, and the number that lack a context."""
    is_wanted = np.ones(len(changes), bool) if genes is None else np.isin(changes.gene, genes)
    has_context = changes.has_context
    return is_wanted & has_context, int((is_wanted & ~has_context).sum())


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """The ranked table, who carries each called driver, and a summary for each group."""

    arrow: pa.Table
    patients: pa.Table
    summary: dict[str, Any]
    model: Model

    @property
    def mutabilities(self) -> dict[str, Mutabilities]:
        return self.model.mutabilities

    @property
    def table(self) -> pd.DataFrame:
        return self.arrow.to_pandas()

    @property
    def drivers(self) -> pd.DataFrame:
        """The pooled cohort's non-silent `driver` rows."""
        called = self.arrow.filter(pc.equal(self.arrow["call"], "driver")).to_pandas()
        return called[(called["group"] == POOLED) & (called["consequence"] != "silent")]

    def __repr__(self) -> str:
        return f"<Scores: {counted(len(self.arrow), 'row')} in {some_of(self.summary)}>"


@dataclass(frozen=True, eq=False)
class Request:
    """What is asked of every group. Without `changes`, each lists those that it shows."""

    level: Level
    changes: Changes | None
    events: Events | None
    genes: Array | None
    thresholds: Thresholds | None


def score_mutations(
    cohort: Cohort,
    *,
    level: Level = "codon",
    per_type: bool = False,
    query: Query | None = None,
    genes: PathLike | Iterable[str] | None = None,
    all_substitutions: bool = False,
    thresholds: PathLike | None = None,
    model: Model | MutabilityModel | None = None,
) -> Scores:
    """A row for each change that the cohort shows, or that is asked about, strongest first.

    The arguments are the options of `bscore`; `genes` may also be a list of names. `model` is the
    cohort's `fit_model`, whose groups are all listed, or a `mutability_model` to fit it under.
    """
    if isinstance(genes, str | os.PathLike):
        genes = gene_names(genes)
    gene_rows = None if genes is None else cohort.reference.find_genes(genes)
    asked = None if query is None else query.mutations.carriers(level).changes
    asked_events = None if query is None else query.mutations.event_carriers(level).changes
    if query is not None and query.has_patients:
        cohort = including(cohort, query.mutations)
    if all_substitutions:
        if query is not None:
            raise InputError("--query and --all-substitutions both choose the rows", "Give one")
        groups = 1 + per_type * len(cohort.fitted_types)
        asked = every_change(cohort.reference, gene_rows, level, groups)
    limits = None if thresholds is None else read_thresholds(thresholds)
    if limits is not None:
        limits.check_size(len(cohort.patients))
    if not isinstance(model, Model):
        model = fit_model(cohort, per_type=per_type, level=level, mutability=model)

    request = Request(level, asked, asked_events, gene_rows, limits)
    groups_of = (g for g in cohort.groups(len(model.groups) > 1) if g.name in model.groups)
    tables, patients, summaries = zip(
        *(_rank(model.groups[group.name], group, request) for group in groups_of), strict=True
    )
    for message in summaries[0]["notes"]:
        log.warning(message)
    summary = dict(zip(model.groups, summaries, strict=True))
    return Scores(pa.concat_tables(tables), pa.concat_tables(patients), summary, model)


def score_changes(fit: GroupModel, changes: Changes | Events) -> dict[str, Any]:
    """The table's columns for any changes, seen or not.

    A protein change that both an SNV and an indel can make has one score, however it is asked for.
    """
    if isinstance(changes, Events):
        rows = np.flatnonzero(fit.indels.yields_to_twin(changes))
        twins: Changes | Events = Changes(changes.reference, changes.twin[rows], "codon")
    else:
        rows, twins = fit.indels.twins_of(changes)
    columns = _columns(fit, changes)
    if not len(rows):
        return columns
    source = np.arange(len(changes))
    source[rows] = len(changes) + np.arange(len(rows))
    both = _stacked(columns, _columns(fit, twins))
    return {name: values.take(source) for name, values in both.items()}


def _columns(fit: GroupModel, changes: Changes | Events) -> dict[str, Any]:
    if isinstance(changes, Events):
        names, scores = changes.columns(), fit.indels.columns(changes)
        scores |= fit.verdicts.judge(changes, scores["driver_share"])
    else:
        estimates, verdicts, bscores, names = side_by_side(
            lambda: dict(zip(COLUMNS, fit.selection.estimate(changes), strict=True)),
            lambda: fit.verdicts.columns(changes),
            lambda: bscore_columns(fit.counts, fit.mutabilities, changes),
            changes.columns,
        )
        scores = estimates | verdicts | bscores
    scores["within_gene_qvalue"] = scores.pop("gene_qvalue")
    group = labelled(np.zeros(len(changes), np.int8), [fit.name])
    columns = {"group": group, **names, **{name: scores[name] for name in SCORES}}
    if (effects := fit.selection.effects) is not None:
        none = np.full(len(changes), np.nan, np.float32)
        effect = effects.of(changes) if isinstance(changes, Changes) else none
        columns["effect"] = pa.array(effect, from_pandas=True)
        columns["priority"] = np.log(columns["selection"]) + np.nan_to_num(effect)
    return columns


def _stacked(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    """The rows of both. `first` is emptied on the way, so that no long column is held twice."""

    def both(ours: Array | pa.Array, theirs: Any) -> Array | pa.Array:
        if isinstance(ours, np.ndarray):
            return np.concatenate([ours, theirs], dtype=ours.dtype)
        return pa.concat_arrays([ours, theirs.cast(ours.type)])

    return {name: both(first.pop(name), second[name]) for name in list(first)}


def _asked(fit: GroupModel, request: Request) -> tuple[Changes, Events]:
    seen = fit.indels.seen[request.level]
    if request.changes is None:
        return fit.counts.seen[request.level], seen
    changes, events = request.changes, seen.take(slice(0))
    if request.events is not None:
        is_route = fit.indels.yields_to_twin(request.events)
        changes = replace(changes, ids=np.union1d(changes.ids, request.events.twin[is_route]))
        events = request.events.take(~is_route)
    return changes, events.followed_by(fit.indels.twins_of(changes)[1]).distinct()[0]


def _rank(
    fit: GroupModel, cohort: Cohort, request: Request
) -> tuple[pa.Table, pa.Table, dict[str, Any]]:
    changes, events = _asked(fit, request)
    columns = _stacked(*side_by_side(lambda: _columns(fit, changes), lambda: _columns(fit, events)))
    order_by = columns["qvalue"], columns.pop("log_pvalue"), columns["mutability"]
    if request.thresholds is not None:
        columns["call"] = request.thresholds.calls(columns["log10_bscore"], columns["patients"])
        order_by = (
            np.ones(len(changes) + len(events)),
            columns["log10_bscore"],
            columns["mutability"],
        )
    (is_listed, without_context), order = side_by_side(
        lambda: listed(changes, request.genes), lambda: strongest_first(*order_by)
    )
    is_listed[fit.indels.twins_of(changes)[0]] = False
    is_listed = np.append(is_listed, listed(events, request.genes)[0])
    rows, call = order[is_listed[order]], columns["call"]
    summary = {
        "patients": fit.patients,
        "rows": len(rows),
        "left_out_without_context": without_context,
        "rows_not_sequenced": int(np.count_nonzero(columns["patients"][rows] == 0)),
        **fit.verdicts.summary(request.level),
        "indels": fit.indels.background.summary(),
        "selection_weights": fit.selection.summary(),
    }
    if request.thresholds is not None:
        summary["thresholds"] = request.thresholds.summary(call.take(rows))
    summary["notes"] = advice(summary, request.changes is not None)

    is_driver = call.indices.to_numpy() == call.dictionary.to_pylist().index("driver")
    drivers = rows[(is_driver & (np.append(changes.impact, events.impact) != Impact.SILENT))[rows]]
    details = {name: columns[name].take(drivers) for name in CARRIED}
    # Each column goes as soon as it is sorted, so that the table is never held twice.
    names = list(columns)
    ranked = in_threads(lambda name: columns.pop(name).take(rows), names, ahead=2)
    table = pa.table(list(ranked), names)
    return table, carrier_table(cohort, changes, events, drivers, details), summary
