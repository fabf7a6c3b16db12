"""Selection in a whole group: dN/dS over all genes, and the drivers per tumour that it implies."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from mutsift.arrays import Array
from mutsift.background.fit import Background
from mutsift.cohort.cohort import Cohort
from mutsift.reference.codons import Impact

CONFIDENCE = 0.95


def ratio_with_bounds(count: Array, expected: Array, shape: Array) -> Array:
    """`count / expected` and its exact bounds, where `expected` rests on `shape` mutations."""
    tail = (1 - CONFIDENCE) / 2
    low = np.where(count > 0, special.betaincinv(np.maximum(count, 1e-9), shape + 1, tail), 0)
    high = special.betaincinv(count + 1, shape, 1 - tail)
    counts = np.array([count, shape * low / (1 - low), shape * high / (1 - high)])
    return counts / np.where(expected > 0, expected, np.nan)


@dataclass(frozen=True, eq=False)
class Overall:
    """Substitutions by impact, in the patients whose silent changes were kept."""

    patients: int
    observed: Array
    expected: Array

    def summary(self) -> dict[str, Any]:
        silent, missense, truncating = self.observed
        if silent < 1:
            return {"dnds": None, "drivers_per_tumour": None}
        observed = np.array([missense, truncating, missense + truncating])
        neutral = silent * self.expected[1:] / self.expected[Impact.SILENT]
        neutral = np.append(neutral, neutral.sum())
        dnds = ratio_with_bounds(observed, neutral, silent).T
        drivers = observed[-1] * (1 - 1 / np.maximum(dnds[-1], 1)) / self.patients
        names = "missense", "truncating", "all"
        return {
            "dnds": dict(zip(names, map(_bounded, dnds), strict=True)),
            "drivers_per_tumour": _bounded(drivers),
        }


def _bounded(values: Array) -> dict[str, float]:
    return dict(zip(("estimate", "low", "high"), values.tolist(), strict=True))


def fit_overall(cohort: Cohort, background: Background) -> Overall:
    carriers, has_silent = (
        cohort.carriers("nucleotide"),
        ~cohort.patients["lacks_silent"].to_numpy(),
    )
    change = np.repeat(np.arange(len(carriers.observed)), carriers.observed)
    counts = np.bincount(change, has_silent[carriers.patient], len(carriers.observed))
    observed = np.bincount(
        carriers.changes.impact, np.minimum(counts, background.counted), len(Impact)
    )
    expected = np.zeros(len(Impact))
    for part in background.parts:
        expected += part.has_silent * (part.territory.counts.by_wide_channel * part.rates).sum(
            axis=1
        )
    return Overall(int(has_silent.sum()), observed, expected)
