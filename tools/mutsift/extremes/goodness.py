"""Does a model fit, and is the tail heavier than an exponential's?"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

from mutsift.arrays import Array
from mutsift.extremes.bootstrap import batches_of
from mutsift.extremes.distribution import Distribution
from mutsift.extremes.fitting import Fit, fit, refit
from mutsift.extremes.frequencies import Batch, Method, Sample

SIMULATIONS = 999
SITES_PER_BIN = 5
BIN_RANGE = (5, 10)
# Far beyond any cohort; past it, rounding cannot tell a count's two bounds apart.
LARGEST_SIMULATED_COUNT = 1e9


@dataclass(frozen=True)
class FitTest:
    chi_squared: float
    bins: int
    simulations: int
    pvalue: float


def check_fit(sample: Sample, found: Fit, generator: np.random.Generator) -> FitTest:
    """Pearson's statistic, judged against sets that are drawn from the fit and fitted anew.

    Like the sample, a simulated set counts only if it has a regular optimum.
    """
    method, distribution = found.method, found.distribution
    edges, counts = _bin(method, sample.values[None], sample.patients[None])
    observed = _pearson(distribution, found.parameters[:, None], edges, counts)[0]
    statistics = []
    for sets in batches_of(SIMULATIONS, len(sample)):
        values, patients = _simulate(sample, found, len(sets), generator)
        parameters = refit(Batch.tally(method, values, patients), distribution).parameters
        is_regular = ~np.isnan(parameters[0])
        binned = _bin(method, values[is_regular], patients[is_regular])
        statistics.append(_pearson(distribution, parameters[:, is_regular], *binned))
    simulated = np.concatenate(statistics)
    # A simulated set that equals the sample must count, whatever the last digits of its fit.
    as_large = np.count_nonzero(simulated >= observed * (1 - 1e-5))
    bins = int(np.count_nonzero(counts))
    return FitTest(float(observed), bins, len(simulated), (1 + as_large) / (1 + len(simulated)))


def tail_pvalue(sample: Sample, generalised_pareto: Fit) -> float:
    """The two-sided likelihood-ratio test of shape 0, the exponential tail of the Gumbel type."""
    exponential = fit(sample, "exponential", generalised_pareto.method)
    if exponential is None:
        return np.nan
    ratio = max(generalised_pareto.log_likelihood - exponential.log_likelihood, 0)
    return float(2 * ndtr(-np.sqrt(2 * ratio)))


def _simulate(
    sample: Sample, found: Fit, sets: int, generator: np.random.Generator
) -> tuple[Array, Array]:
    """Sets like the sample, a sorted row each, and the patients behind each value."""
    values = found.distribution.quantile(generator.random((sets, len(sample))))
    if found.method == "censored":
        counts = np.minimum(values * sample.patients, LARGEST_SIMULATED_COUNT).round()
        values = counts / sample.patients
    order = np.argsort(values, axis=1)
    return np.take_along_axis(values, order, axis=1), sample.patients[order]


def _bin(method: Method, sorted_values: Array, patients: Array) -> tuple[Array, Array]:
    """Each set's inner bin edges and counts. Bins are as even as ties allow, whatever the model."""
    size = sorted_values.shape[1]
    bins = int(np.clip(size // SITES_PER_BIN, *BIN_RANGE))
    last = np.clip(np.arange(1, bins) * size // bins - 1, 0, size - 2)
    if method == "censored":
        edges = np.sort(sorted_values[:, last] + 0.5 / patients[:, last], axis=1)
    else:
        edges = (sorted_values[:, last] + sorted_values[:, last + 1]) / 2
    below = np.count_nonzero(sorted_values[:, None, :] <= edges[:, :, None], axis=2)
    return edges, np.diff(below, axis=1, prepend=0, append=size)


def _pearson(like: Distribution, parameters: Array, edges: Array, counts: Array) -> Array:
    shape, scale, location = parameters[..., None]
    below = replace(like, shape=shape, scale=scale, location=location).cdf(edges)
    expected = np.diff(below, axis=1, prepend=0, append=1) * counts.sum(axis=1, keepdims=True)
    return ((counts - expected) ** 2 / np.maximum(expected, 1e-12)).sum(axis=1)
