"""Selection in a whole group: dN/dS over all genes, and the drivers per tumour that it implies."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from mutsift.arrays import Array
from mutsift.background.fit import Background
from mutsift.cohort.cohort import Cohort
from mutsift.reference.codons import Impact
from mutsift.reference.contexts import CHANNELS

CONFIDENCE = 0.95
# In each channel, the background's rate weighs as much as this many silent changes.
USUAL_RATE_WEIGHT = 1


def ratio_with_bounds(count: Array, expected: Array, shape: Array) -> Array:
    """`count / expected` and its exact bounds, where `expected` rests on `shape` mutations."""
    tail = (1 - CONFIDENCE) / 2
    low = np.where(count > 0, special.betaincinv(np.maximum(count, 1e-9), shape + 1, tail), 0)
    high = special.betaincinv(count + 1, shape, 1 - tail)
    counts = np.array([count, shape * low / (1 - low), shape * high / (1 - high)])
    return counts / np.where(expected > 0, expected, np.nan)


@dataclass(frozen=True, eq=False)
class Overall:
    """Missense, truncating and all non-silent substitutions, in patients who have silent ones."""

    patients: int
    observed: Array
    expected: Array
    shape: Array  # the number of silent changes that each expectation is worth

    def summary(self) -> dict[str, Any]:
        if self.shape.min() < 1:
            return {"dnds": None, "drivers_per_tumour": None}
        dnds = ratio_with_bounds(self.observed, self.expected, self.shape).T
        drivers = self.observed[-1] * (1 - 1 / np.maximum(dnds[-1], 1)) / self.patients
        names = "missense", "truncating", "all"
        return {
            "dnds": dict(zip(names, map(_bounded, dnds), strict=True)),
            "drivers_per_tumour": _bounded(drivers),
        }


def _bounded(values: Array) -> dict[str, float]:
    return dict(zip(("estimate", "low", "high"), values.tolist(), strict=True))


def fit_overall(cohort: Cohort, background: Background) -> Overall:
    carriers = cohort.carriers("nucleotide")
    seen, has_silent = carriers.changes, ~cohort.patients["lacks_silent"].to_numpy()
    change = np.repeat(np.arange(len(seen)), carriers.observed)
    counts = np.bincount(change, has_silent[carriers.patient], len(seen))
    cells = seen.impact.astype(np.intp) * len(CHANNELS) + seen.channel
    expected = np.zeros((len(Impact), len(CHANNELS)))
    observed = np.bincount(cells, np.minimum(counts, background.counted), expected.size)
    observed = observed.reshape(expected.shape)
    for part in background.parts:
        by_wide_channel = part.territory.counts.by_wide_channel * part.rates * part.has_silent
        expected += by_wide_channel.reshape(*expected.shape, -1).sum(axis=2)

    expected *= observed[Impact.SILENT].sum() / (expected[Impact.SILENT].sum() or 1)
    silent, usual = observed[Impact.SILENT], expected[Impact.SILENT]
    # Drivers have a spectrum of their own, so each channel's neutral rate is its silent changes'.
    per_silent = np.vstack([expected[1:], expected[1:].sum(axis=0)]) / (usual + USUAL_RATE_WEIGHT)
    neutral = per_silent @ (silent + USUAL_RATE_WEIGHT)
    variance = per_silent**2 @ (usual + USUAL_RATE_WEIGHT)
    found = np.append(observed[1:].sum(axis=1), observed[1:].sum())
    shape = np.minimum(neutral**2 / np.maximum(variance, 1e-9), silent.sum())
    return Overall(int(has_silent.sum()), found, neutral, shape)
