"""How much rates vary beyond what a model expects, as the variance of a gamma factor of mean 1."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mutsift.arrays import Array, count_runs

# Every variance is estimated on this grid, which needs no optimiser and cannot fail to converge.
VARIANCES = np.geomspace(1e-3, 100, 81)
_SHAPES = 1 / VARIANCES[:, None]
# Expected counts within about 6% of each other share a term of the likelihood.
_BINS_PER_E = 16
_LOWEST_LOG = -40
_LEAST_SITES_PER_STRAY = 1000


@dataclass(frozen=True)
class Belief:
    """A log-normal prior for a variance, and the posterior quantile that is taken as its value."""

    median: float
    log_deviation: float
    quantile: float = 0.5

    def settle(self, log_likelihood: Array) -> float:
        steps = np.log(VARIANCES / self.median)
        logs = log_likelihood - (steps / self.log_deviation) ** 2 / 2
        mass = np.exp(logs - logs.max())
        below = (np.cumsum(mass) - mass / 2) / mass.sum()
        return float(self.median * np.exp(np.interp(self.quantile, below, steps)))


def variance_between(observed: Array, expected: Array, belief: Belief) -> float:
    """The variance of the factors by which counts depart from their expectations."""
    is_exposed = expected > 0
    observed, expected = np.rint(observed[is_exposed]), expected[is_exposed]
    bins = _bin_of(expected)
    members = np.bincount(bins)
    filled = np.flatnonzero(members)
    mean = np.bincount(bins, expected)[filled] / members[filled]
    total = np.bincount(bins, observed)[filled]
    logs = _rising(observed) + total.sum() * np.log(VARIANCES)
    logs -= ((members[filled] * _SHAPES + total) * np.log1p(mean / _SHAPES)).sum(axis=1)
    return belief.settle(logs)


def shrunken_ratios(observed: Array, expected: Array, belief: Belief) -> Array:
    """`observed / expected`, moved toward 1 as far as the counts are consistent with chance."""
    shape = 1 / variance_between(observed.ravel(), expected.ravel(), belief)
    return (shape + observed) / (shape + expected)


def variance_at_sites(observed: Array, expected: Array, known: Array, belief: Belief) -> float:
    """The variance between sites, from the mutated ones alone (a zero-truncated likelihood).

    `known` is the variance that each site's expectation has already. About one site in a cohort
    may recur for a reason of its own, such as selection, without widening the rest.
    """
    coarse = np.rint(np.log1p(known) * _BINS_PER_E).astype(np.int64)
    cells, members = count_runs(np.sort(observed << 20 | _bin_of(expected) // 2 << 10 | coarse))
    count = cells >> 20
    mean = np.exp(((cells >> 10 & 1023) * 2 + 1) / _BINS_PER_E + _LOWEST_LOG)
    shape = 1 / combined(VARIANCES[:, None], np.expm1((cells & 1023) / _BINS_PER_E))
    growth = np.log1p(mean / shape)
    logs = -count * (np.log(shape) + growth) - np.log(np.expm1(np.minimum(shape * growth, 700)))
    logs += special.gammaln(shape + count) - special.gammaln(shape)
    logs += count * np.log(mean) - special.gammaln(count + 1)
    stray = -np.log(count * (count + 1.0) * (len(observed) + _LEAST_SITES_PER_STRAY))
    return belief.settle(np.logaddexp(logs, stray) @ members)


def combined(first: Array | float, second: Array) -> Array:
    """The variance of the product of two independent factors of mean 1."""
    return first + second + first * second


def _bin_of(expected: Array) -> Array:
    return ((np.log(expected) - _LOWEST_LOG) * _BINS_PER_E).astype(np.int64).clip(0)


def _rising(counts: Array) -> Array:
    """For each shape s, the sum over counts k of ln(s (s + 1) ... (s + k - 1))."""
    values, members = count_runs(np.sort(counts))
    return (special.gammaln(_SHAPES + values) - special.gammaln(_SHAPES)) @ members
