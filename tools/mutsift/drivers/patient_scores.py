"""An answer for each variant of a patient, from a model that the question does not change."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mutsift.arrays import Array, run_starts
from mutsift.cohort import sites
from mutsift.cohort.query import Query, read_variants
from mutsift.cohort.read import Tables
from mutsift.cohort.rules import Rules
from mutsift.drivers.calls import CALLS
from mutsift.drivers.genes.fit import ROLES
from mutsift.drivers.model import GroupModel, Model
from mutsift.drivers.scores import counted_in, score_changes, stacked
from mutsift.errors import InputError, counted, some_of
from mutsift.io.sources import TableLike
from mutsift.reference.changes import Changes, labelled
from mutsift.reference.codons import Impact
from mutsift.reference.index import Reference
from mutsift.reference.lookup import Found, lift, same_genes

log = logging.getLogger(__name__)

NOT_SCORED = "not_scored"
# A change is described as a hotspot from this many patients on, if chance is this poor a reason.
HOTSPOT_PATIENTS, HOTSPOT_PVALUE = 3, 1e-4

_VARIANT = ("sample", "chrom", "pos", "ref", "alt", "vaf")
_VERDICT = ("observed", "patients", "selection", "driver_probability", "call")
_DETAILS = ("qvalue", "mutability", "bscore", "log10_bscore", "effect", "priority")


@dataclass(frozen=True, eq=False, repr=False)
class PatientScores:
    """A row for each variant, in input order."""

    arrow: pa.Table
    summary: dict[str, Any]

    @property
    def table(self) -> pd.DataFrame:
        return self.arrow.to_pandas()

    def __repr__(self) -> str:
        drivers = counted(self.summary["calls"]["driver"], "driver")
        return f"<PatientScores: {counted(len(self.arrow), 'variant')}, {drivers}>"


def score_patient(
    variants: Tables,
    model: Model,
    *,
    reference: Reference | None = None,
    cancer_type: str | None = None,
    tumor_sample: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    allow_filter: Sequence[str] = (),
    min_vaf: float | None = None,
    max_population_af: float | None = None,
    exclude_sites: TableLike | None = None,
) -> PatientScores:
    """Score mutation files, lists of names or names such as `BRAF V600E`, as `patient-score` does.

    `reference` is the patient's, if that differs from the model's. Rows are skipped by the rules of
    the model's cohort, unless the last four arguments say otherwise.
    """
    fit = _fit_of(model, cancer_type)
    if reference is None or reference.checksum == model.reference.checksum:
        reference = model.reference
    chosen = {
        "allow_filter": allow_filter,
        "min_vaf": min_vaf,
        "max_population_af": max_population_af,
    }
    rules = Rules.of(chosen).over({"the model": model.origin.rules})
    excluded = None if exclude_sites is None else sites.read_sites(exclude_sites, reference.contigs)
    query = read_variants(variants, reference, rules, tumor_sample, columns, excluded)
    found = query.found if reference is model.reference else lift(query.found, model.reference)
    found = found.at("codon")

    scores = _scores(fit, found, query)
    best = _best_of_each_row(scores, len(query.rows))
    table = _described(query, scores, best)
    table |= _taken(scores, best, (*_VERDICT, "role"))
    table["note"] = _notes(query, scores, best, model.reference)
    table["transcript"] = _taken(scores, best, ["transcript"])["transcript"]
    table["group"] = labelled(np.zeros(len(best)), [fit.name])
    table |= _taken(scores, best, [name for name in _DETAILS if name in scores])
    if cancer_type is not None:
        pooled = scores if fit is model.pooled else _scores(model.pooled, found, query)
        table |= {f"pooled_{n}": each for n, each in _taken(pooled, best, _VERDICT).items()}
    arrow = pa.table(table)
    return PatientScores(arrow, _summary(arrow, model, fit))


def _fit_of(model: Model, cancer_type: str | None) -> GroupModel:
    if cancer_type is None:
        return model.pooled
    sizes = model.origin.cancer_types
    names = {name.casefold(): name for name in (*sizes, *model.groups)}
    name = cancer_type if cancer_type in names.values() else names.get(cancer_type.casefold())
    if name is None:
        known = some_of(sorted(sizes, key=lambda each: -sizes[each]), 40)
        remedy = f"Its types are {known}" if sizes else "Leave out --cancer-type"
        raise InputError(f"the model has no cancer type {cancer_type}", remedy)
    if name not in model.groups and len(sizes) > 1:
        size = counted(sizes[name], "patient")
        log.warning(f"{name} ({size}) has no fit of its own, so the pool answers for it.")
    return model.groups.get(name, model.pooled)


def _scores(fit: GroupModel, found: Found, query: Query) -> dict[str, Any]:
    """Columns with an entry for each change of each row. Each distinct change is scored once."""
    ids, snv = np.unique(found.substitutions.ids, return_inverse=True)
    snvs, (events, event) = Changes(found.events.reference, ids, "codon"), found.events.distinct()
    columns = stacked(score_changes(fit, snvs), score_changes(fit, events))
    gene = np.append(snvs.gene, events.gene)
    columns["impact"] = np.append(snvs.impact, events.impact)
    columns["role"] = labelled(fit.genes.role[gene], ROLES)
    columns["has_context"] = np.append(snvs.has_context, events.has_context)
    columns["is_scored"] = columns["has_context"] & (columns["patients"] > 0)
    columns["reason"] = _reasons(columns, fit.genes.is_driver[gene])
    index = np.append(snv, len(snvs) + event)
    columns = {name: values.take(index) for name, values in columns.items()}
    columns["row"] = np.append(found.substitution_row, found.event_row)
    has_patient = (query.rows["sample"] != "").to_numpy(int)[columns["row"]]
    return columns | counted_in(columns, has_patient, has_patient)


def _best_of_each_row(scores: dict[str, Any], rows: int) -> Array:
    """Where genes overlap, the likeliest driver, else the gravest; -1 for a row with none."""
    keys = -scores["impact"], -scores["driver_probability"], ~scores["is_scored"], scores["row"]
    order = np.lexsort(keys)
    leading = order[run_starts(scores["row"][order])]
    best = np.full(rows, -1)
    best[scores["row"][leading]] = leading
    return best


def _at(values: Any, index: Array) -> pa.Array:
    """Empty where the index is -1."""
    values = pa.array(values, from_pandas=True) if isinstance(values, np.ndarray) else values
    return values.take(pa.array(index, mask=index < 0))


def _text(values: Any) -> pa.Array:
    column = values if isinstance(values, pa.Array) else pa.array(values, from_pandas=True)
    return column.cast(pa.string())


def _taken(scores: dict[str, Any], best: Array, names: Sequence[str]) -> dict[str, pa.Array]:
    index = np.where(np.append(scores["is_scored"], False)[best], best, -1)
    columns = {name: _at(scores[name], index) for name in names}
    if "call" in columns:
        columns["call"] = labelled(
            columns["call"].indices.fill_null(len(CALLS)).to_numpy(), [*CALLS, NOT_SCORED]
        )
    return columns


def _described(query: Query, scores: dict[str, Any], best: Array) -> dict[str, Any]:
    """Each variant as given, and its name: the model's, else that in the patient's reference."""
    rows, (own, index) = query.rows, _unlifted(query, best)
    table = {name: pa.array(rows[name], from_pandas=True) for name in _VARIANT}
    for name in ("gene", "mutation", "consequence"):
        given = _text(rows[name]) if name in rows else pa.nulls(len(rows), pa.string())
        table[name] = pc.coalesce(
            _text(_at(scores[name], best)), _text(_at(own[name], index)), given
        )
    return table


def _unlifted(query: Query, best: Array) -> tuple[dict[str, Any], Array]:
    """The names of the changes that the model's reference lacks, and which is each row's."""
    found = query.found.for_each(rows := np.flatnonzero(best < 0)).at("codon")
    own = stacked(found.substitutions.columns(), found.events.columns())
    own["gene_row"] = np.append(found.substitutions.gene, found.events.gene)
    index = np.full(len(best), -1)
    index[rows[np.append(found.substitution_row, found.event_row)]] = np.arange(len(own["gene"]))
    return own, index


def _reasons(columns: dict[str, Any], is_driver_gene: Array) -> pa.Array:
    """Why each change has its call, in plain words. The counts are the cohort's alone."""

    def has(name: str, *values: str) -> Array:
        return pc.is_in(_text(columns[name]), pa.array(values)).to_numpy(zero_copy_only=False)

    observed, patients = columns["observed"], columns["patients"]
    is_called = has("call", *CALLS[:2])
    is_hotspot = (observed >= HOTSPOT_PATIENTS) & (columns["pvalue"] < HOTSPOT_PVALUE)
    is_isolated = columns["isolated"]
    truncates = columns["impact"] == Impact.TRUNCATING
    wording = {
        "the genome has an N here": ~columns["has_context"],
        "not sequenced in this cohort": patients == 0,
        "its reads in the cohort look like an artefact's; {}": has("flags", "artefact"),
        "its reads in the cohort look like a germline variant's; {}": has("flags", "germline"),
        "truncates a tumour suppressor; {}": is_called & truncates & has("role", "suppressor"),
        "hotspot, {}": is_called & is_hotspot,
        "truncates a gene in which such changes are selected; {}": is_called & truncates,
        "likely by its gene alone, as the cohort shows little near it; {}": is_called & is_isolated,
        "in a selected gene, and judged by the changes around it; {}": is_called,
        "silent; {}": columns["impact"] == Impact.SILENT,
        "in a driver gene, but with little evidence of its own; {}": is_driver_gene,
        "recurs, but with too little evidence to call; {}": is_hotspot,
    }
    texts = [*wording, "no evidence that this gene is selected; {}"]
    kind = np.select(list(wording.values()), list(range(len(wording))), len(wording))
    shape = len(texts), observed.max(initial=0) + 1, patients.max(initial=0) + 1
    index, keys = pd.factorize(np.ravel_multi_index((kind, observed, patients), shape))
    notes = [
        texts[at].format(f"{f'{seen:,}' if seen else 'seen in none'} of {counted(size, 'patient')}")
        for at, seen, size in zip(*np.unravel_index(keys, shape), strict=True)
    ]
    return labelled(index, notes)


def _notes(query: Query, scores: dict[str, Any], best: Array, target: Reference) -> pa.Array:
    own, index = _unlifted(query, best)
    source = query.found.events.reference
    why_not = ["the model's reference lacks this gene", "the model's transcript differs here"]
    has_gene = same_genes(source, target)[own["gene_row"]] >= 0 if len(own["gene"]) else index[:0]
    unlifted = _at(labelled(has_gene, why_not), index)
    notes = pc.coalesce(*map(_text, (_at(scores["reason"], best), unlifted, query.rows["note"])))
    joined = pc.binary_join_element_wise(notes, "one change with a neighbouring variant", "; ")
    return pc.if_else(query.is_joined, joined, notes)


def _summary(table: pa.Table, model: Model, fit: GroupModel) -> dict[str, Any]:
    call = table["call"].combine_chunks()
    counts = np.bincount(call.indices, minlength=len(CALLS) + 1).tolist()
    notes = table["note"].filter(pc.equal(call, NOT_SCORED)).value_counts().to_pylist()
    origin, is_sequenced = asdict(model.origin), model.pooled.counts.territory.counts.codon_changes
    return {
        "rows_read": len(table),
        "rows_used": len(table) - counts[-1],
        "skipped": {each["values"]: each["counts"] for each in notes},
        "calls": dict(zip([*CALLS, NOT_SCORED], counts, strict=True)),
        "model": {
            **origin,
            "patients": model.pooled.patients,
            "genes": int(is_sequenced.any(axis=1).sum()),
            "build": model.reference.contigs.build,
            "cancer_type": None if fit is model.pooled else fit.name,
        },
    }
