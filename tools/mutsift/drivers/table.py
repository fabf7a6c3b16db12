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

from mutsift.arrays import Array, count_runs, look_up, stable_order
from mutsift.background.mutability import Mutabilities, MutabilityModel
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.query import Query
from mutsift.cohort.samples import POOLED
from mutsift.drivers.model import GroupModel, Model, fit_model
from mutsift.drivers.patients import carrier_table
from mutsift.drivers.scores import counted_in, own_columns, stacked
from mutsift.drivers.thresholds import Thresholds, read_thresholds
from mutsift.drivers.verdicts import advice
from mutsift.errors import InputError, counted, some_of
from mutsift.io.lists import gene_names
from mutsift.io.sources import TableLike
from mutsift.reference.changes import Changes, Level
from mutsift.reference.codons import Impact
from mutsift.reference.events import Events
from mutsift.reference.index import Reference
from mutsift.reference.lookup import Found
from mutsift.runtime import in_threads, side_by_side

MOST_ROWS = 20_000_000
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
    def findings(self) -> dict[str, Any]:
        """Its sections of a summary."""
        effects = self.model.pooled.selection.effects
        return {"bscore": self.summary} | (
            {} if effects is None else {"effects": effects.summary()}
        )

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
class Newcomers:
    """A query's patients whom the cohort lacks: `patient` numbers them by row, or is -1."""

    found: Found
    patient: Array

    @classmethod
    def of(cls, query: Query, cohort: Cohort, level: Level) -> "Newcomers":
        if query.is_named and level == "nucleotide":
            raise InputError("names of changes are scored as protein changes", "Leave out --level")
        rows, known = query.rows, cohort.account.samples
        is_known = rows["sample"].isin(["", *known["sample"]]) | rows["patient"].isin(
            known["patient"]
        )
        return cls(query.found.at(level), pd.factorize(rows["patient"].mask(is_known))[0])

    def counted_in(
        self, columns: dict[str, Any], changes: Changes, events: Events
    ) -> dict[str, Any]:
        found, size = self.found, int(self.patient.max(initial=-1)) + 1

        def carriers(ids: Array, rows: Array, wanted: Array) -> Array:
            pairs = np.unique([ids, self.patient[rows]], axis=1)
            return look_up(*count_runs(pairs[0, pairs[1] >= 0]), wanted)

        snvs = found.substitutions.ids, found.substitution_row
        of_events = carriers(found.events.ids, found.event_row, events.ids)
        if events.level == "codon":
            of_events += carriers(*snvs, events.twin)
        return counted_in(columns, np.append(carriers(*snvs, changes.ids), of_events), size)


@dataclass(frozen=True, eq=False)
class Request:
    """What is asked of every group. Without `changes`, each lists those that it shows."""

    level: Level
    changes: Changes | None
    events: Events | None
    newcomers: Newcomers | None
    genes: Array | None
    thresholds: Thresholds | None


def score_mutations(
    cohort: Cohort,
    *,
    level: Level = "codon",
    per_type: bool = False,
    query: Query | None = None,
    genes: TableLike | Iterable[str] | None = None,
    all_substitutions: bool = False,
    thresholds: TableLike | None = None,
    model: Model | MutabilityModel | None = None,
) -> Scores:
    """A row for each change that the cohort shows, or that is asked about, strongest first.

    The arguments are the options of `bscore`; `genes` may also be a list of names. `model` is the
    cohort's `fit_model`, whose groups are all listed, or a `mutability_model` to fit it under.
    """
    if isinstance(genes, str | os.PathLike | pd.DataFrame):
        genes = gene_names(genes)
    gene_rows = None if genes is None else cohort.reference.find_genes(genes)
    asked, asked_events, newcomers = None, None, None
    if query is not None:
        newcomers = Newcomers.of(query, cohort, level)
        snvs, asked_events = newcomers.found.substitutions, newcomers.found.events
        asked = replace(snvs, ids=np.unique(snvs.ids))
    if all_substitutions:
        if query is not None:
            raise InputError("--query and --all-substitutions both choose the rows", "Give one")
        groups = (
            len(model.groups)
            if isinstance(model, Model)
            else 1 + per_type * len(cohort.fitted_types)
        )
        asked = every_change(cohort.reference, gene_rows, level, groups)
    limits = None if thresholds is None else read_thresholds(thresholds)
    if limits is not None:
        limits.check_size(len(cohort.patients))
    if not isinstance(model, Model):
        model = fit_model(cohort, per_type=per_type, level=level, mutability=model)
    if level not in model.pooled.verdicts.callers:
        raise InputError("the model was fitted at codon level", f"Fit it with --level {level}")

    request = Request(level, asked, asked_events, newcomers, gene_rows, limits)
    groups_of = (g for g in cohort.groups(len(model.groups) > 1) if g.name in model.groups)
    tables, patients, summaries = zip(
        *(_rank(model.groups[group.name], group, request) for group in groups_of), strict=True
    )
    for message in summaries[0]["notes"]:
        log.warning(message)
    summary = dict(zip(model.groups, summaries, strict=True))
    return Scores(pa.concat_tables(tables), pa.concat_tables(patients), summary, model)


def _asked(fit: GroupModel, request: Request) -> tuple[Changes, Events]:
    seen = fit.indels.seen[request.level]
    if request.changes is None:
        return fit.counts.seen[request.level], seen
    changes, events = request.changes, request.events or seen.take(slice(0))
    return changes, events.followed_by(fit.indels.twins_of(changes)[1]).distinct()[0]


def _rank(
    fit: GroupModel, cohort: Cohort, request: Request
) -> tuple[pa.Table, pa.Table, dict[str, Any]]:
    changes, events = _asked(fit, request)
    columns = stacked(
        *side_by_side(lambda: own_columns(fit, changes), lambda: own_columns(fit, events))
    )
    if request.newcomers is not None:
        columns |= request.newcomers.counted_in(columns, changes, events)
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
