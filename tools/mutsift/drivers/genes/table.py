"""genes.tsv: a row for each gene that a group has a mutation in, strongest first."""

import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from mutsift.arrays import Array
from mutsift.cohort.cohort import Cohort
from mutsift.drivers.backgrounds import fit_backgrounds
from mutsift.drivers.calls import CALLS, POTENTIAL_DRIVER
from mutsift.drivers.genes.fit import EVIDENCE, ROLES, GeneTests, fit_genes
from mutsift.drivers.genes.overall import ratio_with_bounds
from mutsift.drivers.genes.tally import Class
from mutsift.effects.effects import Effects
from mutsift.errors import counted, some_of
from mutsift.io.lists import gene_names
from mutsift.io.sources import PathLike
from mutsift.reference.changes import Changes, labelled
from mutsift.runtime import track

if TYPE_CHECKING:
    from mutsift.drivers.model import Model

log = logging.getLogger(__name__)

# A line of evidence is named if it is this probable, or else the most probable.
CLEAR_EVIDENCE = 0.9


@dataclass(frozen=True, eq=False, repr=False)
class GeneScores:
    """The table of every group's genes, and a summary for each. The pool comes first."""

    arrow: pa.Table
    summary: dict[str, Any]

    @classmethod
    def of(
        cls,
        tests: Mapping[str, GeneTests],
        genes: Array | None = None,
        effects: Effects | None = None,
    ) -> Self:
        tables = [gene_table(group, each, genes, effects) for group, each in tests.items()]
        return cls(
            pa.concat_tables(tables), {group: each.summary() for group, each in tests.items()}
        )

    @property
    def table(self) -> pd.DataFrame:
        return self.arrow.to_pandas()

    @property
    def drivers(self) -> pd.DataFrame:
        """The pooled cohort's `driver` rows."""
        table = self.table
        return table[(table["group"] == next(iter(self.summary))) & (table["call"] == "driver")]

    def __repr__(self) -> str:
        found = counted(len(self.drivers), "driver gene")
        return f"<GeneScores of {some_of(self.summary)}: {found} in the pool>"


def score_genes(
    cohort: Cohort,
    *,
    per_type: bool = False,
    genes: PathLike | Iterable[str] | None = None,
    effects: Effects | None = None,
    model: "Model | None" = None,
) -> GeneScores:
    """The arguments are the options of `gene-score`; `genes` may also be a list of names.

    `model` is the cohort's `fit_model`, whose groups are all listed.
    """
    if isinstance(genes, str | os.PathLike):
        genes = gene_names(genes)
    rows = None if genes is None else cohort.reference.find_genes(genes)
    if model is None:
        tests = _fit_groups(cohort, per_type)
    else:
        tests = {name: fit.genes for name, fit in model.groups.items()}
        effects = effects or model.pooled.selection.effects
    scores = GeneScores.of(tests, rows, effects)
    for message in scores.summary[cohort.name]["notes"]:
        log.warning(message)
    return scores


def _fit_groups(cohort: Cohort, per_type: bool) -> dict[str, GeneTests]:
    tests: dict[str, GeneTests] = {}
    for group in track(cohort.groups(per_type), "Fitting", 1 + per_type * len(cohort.fitted_types)):
        pooled = tests.get(cohort.name)
        backgrounds = fit_backgrounds(group, pooled=None if pooled is None else pooled.background)
        tests[group.name] = fit_genes(group, backgrounds, pooled)
    return tests


def gene_table(
    group: str, tests: GeneTests, genes: Array | None = None, effects: Effects | None = None
) -> pa.Table:
    """`genes` are rows of the reference to list instead, with or without a mutation."""
    counts, coverage = tests.counts, tests.background.counts.coverage
    is_mutated = counts.by_class.any(axis=1) | (counts.multi_base > 0)
    rows = np.flatnonzero(is_mutated) if genes is None else genes
    rows = rows[np.lexsort((-tests.log_evidence[rows], tests.pvalue[rows]))]
    names = coverage.territory.reference.genes
    patients = np.zeros(len(rows), np.int64)
    for territory, size in zip(coverage.territories, coverage.sizes, strict=True):
        patients += size * territory.counts.codon_changes[rows].any(axis=1)
    silent, missense, truncating, frameshift, inframe = counts.by_class[rows].T
    expected = tests.expected[rows].astype(float)
    columns = {
        "group": labelled(np.zeros(len(rows), np.int8), [group]),
        **{name: labelled(rows, names[name]) for name in ("gene", "transcript")},
        "patients": patients,
        "mutated_patients": counts.mutated_patients[rows],
        "silent": silent,
        "missense": missense,
        "nonsense": truncating - counts.splice[rows],
        "splice": counts.splice[rows],
        "frameshift": frameshift,
        "inframe": inframe,
        "multi_base": counts.multi_base[rows],
        **{f"expected_{each.name.lower()}": expected[:, each] for each in list(Class)[1:]},
    }
    for each in (Class.MISSENSE, Class.TRUNCATING):
        count, shape = tests.trusted[rows, each].astype(float), tests.background.gene_shape[rows]
        labels = (f"dnds_{each.name.lower()}{bound}" for bound in ("", "_low", "_high"))
        columns |= zip(labels, ratio_with_bounds(count, expected[:, each], shape), strict=True)
    return pa.table(
        columns
        | {
            "expected_drivers": tests.drivers[rows].sum(axis=1),
            "evidence": _evidence(tests, rows),
            "probability": tests.probability[rows],
            "pvalue": tests.pvalue[rows],
            "qvalue": tests.qvalue[rows],
            "call": labelled(tests.call[rows], CALLS),
            "role": labelled(tests.role[rows], ROLES),
        }
        | ({} if effects is None else _effect_columns(tests, rows, effects))
    )


def _evidence(tests: GeneTests, rows: Array) -> pa.Array:
    shows = tests.shows[rows]
    is_named = shows >= np.minimum(shows.max(axis=1, keepdims=True), CLEAR_EVIDENCE)
    is_named &= tests.qvalue[rows, None] < POTENTIAL_DRIVER
    texts = [
        ",".join(name for bit, name in enumerate(EVIDENCE) if code >> bit & 1)
        for code in range(1 << len(EVIDENCE))
    ]
    return labelled((is_named << np.arange(len(EVIDENCE))).sum(axis=1), texts)


def _effect_columns(tests: GeneTests, rows: Array, effects: Effects) -> dict[str, Array]:
    """The mean effect of each gene's missense mutations, and of a called gene's passengers."""
    background, reference = tests.background, effects.reference

    def mean(changes: Changes, weights: Array) -> Array:
        effect = effects.of(changes)
        known = np.flatnonzero(np.isfinite(effect * weights))
        sums, total = (
            np.bincount(changes.gene[known], each[known], len(reference.genes))[rows]
            for each in (effect * weights, weights)
        )
        return sums / np.where(total > 0, total, np.nan)

    called = rows[(tests.qvalue < POTENTIAL_DRIVER)[rows] & effects.has_gene[rows]]
    possible = Changes.possible_at(reference, reference.sites_of(called), "nucleotide")
    return {
        "effect": mean(background.counts.seen["nucleotide"], background.counted),
        "expected_effect": mean(possible, background.before_gene_factor(possible)),
    }
