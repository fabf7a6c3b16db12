"""The non-parametric bootstrap, with thousands of resamples as one array, and its intervals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from mutsift.arrays import Array
from mutsift.extremes.distribution import PARAMETERS
from mutsift.extremes.fitting import (
    FREE_PARAMETERS,
    Fit,
    Refits,
    batches_of,
    refit,
    refit_resamples,
)
from mutsift.extremes.frequencies import Sample
from mutsift.runtime import generator_for, in_threads, track

LEVELS = np.array([0.025, 0.975])
NORMAL_BOUNDS = ndtri(LEVELS)
INTERVALS = ("normal", "basic", "studentised", "percentile", "bca")
# With fewer, no replicate lies beyond the bounds.
MIN_REPLICATES = 40


def five_intervals(
    estimate: float,
    standard_error: float,
    replicates: Array,
    replicate_errors: Array,
    left_out: Array,
) -> dict[str, Array]:
    """Each interval's 95% bounds; `left_out` holds the jackknife's estimates."""
    if len(replicates) < MIN_REPLICATES:
        return dict.fromkeys(INTERVALS, np.full(2, np.nan))
    pivots = (replicates - estimate) / replicate_errors
    percentiles = _quantiles(replicates, LEVELS)
    bounds = (
        2 * estimate - replicates.mean() + NORMAL_BOUNDS * replicates.std(ddof=1),
        2 * estimate - percentiles[::-1],
        estimate - standard_error * _quantiles(pivots, LEVELS)[::-1],
        percentiles,
        _bca(estimate, replicates, left_out),
    )
    return dict(zip(INTERVALS, bounds, strict=True))


def _bca(estimate: float, replicates: Array, left_out: Array) -> Array:
    bias = ndtri(np.mean(replicates < estimate))
    if not np.isfinite(bias) or len(np.unique(left_out)) < 2:
        return np.full(2, np.nan)
    influence = estimate - left_out
    acceleration = (influence**3).sum() / (6 * (influence**2).sum() ** 1.5)
    shifted = bias + NORMAL_BOUNDS
    return _quantiles(replicates, ndtr(bias + shifted / (1 - acceleration * shifted)))


def _quantiles(values: Array, levels: Array) -> Array:
    """Order statistics, interpolated on the normal scale."""
    count = len(values)
    ranks = np.clip(np.floor((count + 1) * levels).astype(int), 1, count - 1)
    ordered = np.sort(values)
    below, above = ndtri(ranks / (count + 1)), ndtri((ranks + 1) / (count + 1))
    share = np.clip((ndtri(levels) - below) / (above - below), 0, 1)
    return ordered[ranks - 1] + share * (ordered[ranks] - ordered[ranks - 1])


@dataclass(frozen=True)
class Bootstrap:
    """A fit, its refits on resamples, and its refits with each value left out in turn."""

    fit: Fit
    resampled: Refits
    left_out: Refits

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of those that were fitted."""
        return PARAMETERS[: FREE_PARAMETERS[self.fit.distribution.model]]

    @property
    def resamples(self) -> int:
        return len(self.resampled.log_likelihoods)

    @property
    def failed(self) -> int:
        return int(np.isnan(self.resampled.log_likelihoods).sum())

    def replicates(self, parameter: int) -> Array:
        return _regular(self.resampled.parameters[parameter])

    def intervals(self, parameter: int) -> dict[str, Array]:
        return five_intervals(
            self.fit.parameters[parameter],
            self.fit.standard_errors[parameter],
            self.replicates(parameter),
            _regular(self.resampled.standard_errors[parameter]),
            _regular(self.left_out.parameters[parameter]),
        )


def bootstrap(
    sample: Sample, fits: Sequence[Fit], resamples: int, seed: int, group: str
) -> list[Bootstrap]:
    """Bootstrap fits of one method, all on the same resamples."""
    size, method = len(sample), fits[0].method
    whole = sample.repeated(method)
    distinct = len(whole.weights)
    kind = np.repeat(np.arange(distinct), whole.weights[:, 0].astype(int))

    def resample(sets: slice) -> list[Refits]:
        generator = generator_for(seed, group, "bootstrap", str(sets.start))
        lines = sets.stop - sets.start
        cells = kind.take(generator.integers(size, size=(lines, size), dtype=np.int32))
        cells += np.arange(lines)[:, None] * distinct
        counts = np.bincount(cells.ravel(), minlength=lines * distinct).reshape(lines, -1) * 1.0
        return refit_resamples(whole, counts, [found.distribution for found in fits])

    def leave_out(sets: slice) -> list[Refits]:
        batch = whole.reweighted(whole.weights.T - (kind[sets, None] == np.arange(distinct)))
        return [refit(batch, found.distribution) for found in fits]

    resampled = _refit_all(resample, batches_of(resamples, size))
    left_out = _refit_all(leave_out, batches_of(size, size))
    return [Bootstrap(*parts) for parts in zip(fits, resampled, left_out, strict=True)]


def _refit_all(refit_batch: Callable[[slice], list[Refits]], batches: list[slice]) -> list[Refits]:
    done = track(in_threads(refit_batch, batches), "bootstrap", len(batches))
    return [
        Refits(*(np.concatenate(field, axis=-1) for field in zip(*parts, strict=True)))
        for parts in zip(*done, strict=True)
    ]


def _regular(values: Array) -> Array:
    return values[~np.isnan(values)]
