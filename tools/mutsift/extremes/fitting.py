"""Maximum-likelihood fits by Newton's method, of one sample or many at once, and their tests."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from mutsift.arrays import Array, in_steps
from mutsift.extremes.distribution import (
    Distribution,
    Likelihood,
    Model,
    Surface,
    blocks_of,
    parameter_slopes,
    to_parameters,
    to_point,
)
from mutsift.extremes.frequencies import Batch, Method, Sample

MAX_EVALUATIONS = 80
LONGEST_STEP = 1.0
SHORTEST_STEP = 1e-7
# A summit promises no more gain, and is near: on a slope that only levels off, steps stay long.
GAIN_TOLERANCE = 1e-6
STEP_TOLERANCE = 5e-3
# Leaves a resample's estimate within a thousandth of a standard error, after its last step.
RESAMPLE_TOLERANCE = 1e-3
# Along a level ridge, rounding alone decides the sign of the curvature.
MAX_VARIANCE = 1e4

# Below -1 the density has a pole at its upper end. Far above, it has a spike at the lower end,
# and the likelihood of any sample grows without bound.
SHAPE_RANGE = (-1.0, 10.0)
START_SHAPES = np.array([-0.7, -0.4, -0.15, 0.1, 0.5, 1.0, 1.5, 2.5, 4.0])
FREE_PARAMETERS: dict[Model, int] = {"gev": 3, "gpd": 2, "pareto": 1, "exponential": 1}

SIMULATIONS = 999
SITES_PER_BIN = 5
BIN_RANGE = (5, 10)
# Far beyond any cohort; past it, rounding cannot tell a count's two bounds apart.
LARGEST_SIMULATED_COUNT = 1e9

# Fixed, so that no result depends on the number of threads.
DRAWS_PER_BATCH = 600_000
MOST_SETS_PER_BATCH = 12_500


class Summits(NamedTuple):
    """Local maxima, with the inverse of the negative Hessian; NaN where none was reached."""

    points: Array
    values: Array
    covariances: Array


def climb(
    evaluate: Callable[[Array, Array], Surface],
    starts: Array,
    is_sane: Callable[[Array], Array],
    steps: Array,
    tolerance: float,
) -> Summits:
    """Maximise each column's function. `evaluate` takes points, and the columns they are for.

    `steps` are tried first. A climb is given up once it has risen to a point that is not sane.
    """
    size, count = starts.shape
    shapes = (size, count), (count,), (size, size, count)
    summits = Summits(*(np.full(shape, np.nan) for shape in shapes))
    active = np.arange(count)
    points, values = starts, np.full(count, -np.inf)
    for _ in range(MAX_EVALUATIONS):
        trial = points + steps
        surface = evaluate(trial, active)
        inverse, is_concave = _uphill_inverse(-surface.hessian)
        onward = np.einsum("ijb,jb->ib", inverse, surface.gradient)
        gain = np.einsum("ib,ib->b", onward, surface.gradient)
        length = np.abs(onward).max(axis=0)
        has_risen = (surface.value > values) & np.isfinite(gain)
        is_summit = has_risen & is_concave & (gain < tolerance) & (length < STEP_TOLERANCE)
        is_summit &= is_sane(trial) & (np.trace(inverse) < MAX_VARIANCE)

        done = active[is_summit]
        summits.points[:, done] = (trial + onward)[:, is_summit]
        summits.values[done] = (surface.value + gain / 2)[is_summit]
        summits.covariances[..., done] = inverse[..., is_summit]

        points = np.where(has_risen, trial, points)
        values = np.where(has_risen, surface.value, values)
        steps = np.where(has_risen, onward / np.maximum(length / LONGEST_STEP, 1), steps / 3)
        goes_on = ~is_summit & is_sane(points) & (np.abs(steps).max(axis=0) > SHORTEST_STEP)
        if not goes_on.any():
            break
        active, values = active[goes_on], values[goes_on]
        points, steps = points[:, goes_on], steps[:, goes_on]
    return summits


def _uphill_inverse(matrices: Array) -> tuple[Array, Array]:
    """Invert symmetric matrices (on the last axis), and say which are positive definite.

    The others have their negative pivots turned, so that a step still leads uphill. numpy's
    solvers would give up the whole batch for one singular matrix.
    """
    rest, eliminated = matrices.copy(), np.zeros(matrices.shape)
    np.einsum("iib->ib", eliminated)[...] = 1
    for column in range(len(matrices) - 1):
        factors = (rest[column + 1 :, column] / rest[column, column])[:, None]
        rest[column + 1 :] -= factors * rest[column]
        eliminated[column + 1 :] -= factors * eliminated[column]
    pivots = np.einsum("iib->ib", rest)
    inverse = np.einsum("kib,kjb->ijb", eliminated / np.abs(pivots)[:, None], eliminated)
    return inverse, (pivots > 0).all(axis=0)


@dataclass(frozen=True)
class Fit:
    """A regular optimum: inside the shape's range, with zero slope and negative curvature."""

    distribution: Distribution
    method: Method
    log_likelihood: float
    standard_errors: Array

    @property
    def parameters(self) -> Array:
        found = self.distribution
        return np.array([found.shape, found.scale, found.location])

    @property
    def aic(self) -> float:
        return 2 * FREE_PARAMETERS[self.distribution.model] - 2 * self.log_likelihood


class Refits(NamedTuple):
    """Shape, scale and location of many sets, a column each; NaN without a regular optimum."""

    parameters: Array
    standard_errors: Array
    log_likelihoods: Array


def fit(sample: Sample, model: Model, method: Method) -> Fit | None:
    """The best regular optimum, if there is one."""
    batch = sample.repeated(method, len(START_SHAPES))
    # A Pareto's exact fit starts at the smallest value (the paper's equation 5). So does a
    # generalised Pareto's, unless the values are counts.
    is_exact = method == "mle" and (model == "pareto" or sample.method == "mle")
    anchors = _anchors(batch, model, sample.values[0] if is_exact else sample.floor)
    with np.errstate(all="ignore"):
        starts = quantile_starts(batch, anchors, START_SHAPES, model == "gev")
        found = _optimise(batch, model, anchors, starts)
    if np.isnan(found.log_likelihoods).all():
        return None
    best = np.nanargmax(found.log_likelihoods)
    distribution = Distribution(model, *found.parameters[:, best].tolist())
    return Fit(
        distribution, method, float(found.log_likelihoods[best]), found.standard_errors[:, best]
    )


def refit(batch: Batch, estimate: Distribution) -> Refits:
    """Fit sets that are like the one that gave `estimate`, above the same threshold."""
    anchors = _anchors(batch, estimate.model, estimate.location)
    with np.errstate(all="ignore"):
        return _optimise(batch, estimate.model, anchors, to_point(estimate, anchors))


def refit_resamples(whole: Batch, counts: Array, estimates: list[Distribution]) -> list[Refits]:
    """Fit a GEV or generalised Pareto to each row of `counts`, the new weights of one set."""
    batch, found = whole.reweighted(counts), []
    for estimate in estimates:
        anchors = _anchors(batch, estimate.model, estimate.location)
        with np.errstate(all="ignore"):
            starts = to_point(estimate, anchors)
            steps = to_point(_after_one_step(whole, counts, estimate), anchors) - starts
            steps = np.where(np.abs(steps).max(axis=0) < LONGEST_STEP, steps, 0)
            found.append(
                _optimise(batch, estimate.model, anchors, starts, steps, RESAMPLE_TOLERANCE)
            )
    return found


def _after_one_step(whole: Batch, counts: Array, estimate: Distribution) -> Distribution:
    """Resamples share their values and their start, so each value's derivatives serve them all."""
    is_gev, free = estimate.model == "gev", slice(FREE_PARAMETERS[estimate.model])
    anchor = _anchors(whole, estimate.model, estimate.location)
    start = to_point(estimate, anchor)
    excess = (whole.edges - anchor).clip(-np.inf if is_gev else 0).transpose(0, 2, 1)
    each = Likelihood(start, excess, np.ones_like(whole.weights.T), is_gev).surface()
    inverse, _ = _uphill_inverse(-each.hessian[free, free] @ counts.T)
    points = np.repeat(start, len(counts), axis=1)
    points[free] += np.einsum("ijb,jb->ib", inverse, each.gradient[free] @ counts.T)
    return Distribution(estimate.model, *to_parameters(points, anchor))


def quantile_starts(batch: Batch, anchors: Array, shapes: Array, is_gev: bool) -> Array:
    """For each shape, a point that matches the share at the anchor and the median of the rest.

    Every column of `batch` holds the same set. Quantiles stand in for moments, which a heavy
    tail does not have.
    """
    excess, weights = batch.edges[-1, :, 0] - anchors[0], batch.weights[:, 0]
    levels = np.cumsum(weights) / (weights.sum() + 1)
    middle = min(int(np.searchsorted(levels, (1 + is_gev * levels[0]) / 2)), len(levels) - 1)
    reduced = -np.log(-np.log(levels) if is_gev else 1 - levels)
    offset = reduced[0] * is_gev
    widths = excess[middle] * shapes / np.expm1(shapes * (reduced[middle] - offset))
    # A bounded tail must reach the largest value.
    widths = np.maximum(widths, -1.1 * shapes * excess.max())
    return np.stack([shapes, np.log(widths), np.full_like(shapes, offset)])


def _anchors(batch: Batch, model: Model, threshold: float) -> Array:
    return batch.lowest_top if model == "gev" else np.full(len(batch), threshold)


def _optimise(
    batch: Batch,
    model: Model,
    anchors: Array,
    starts: Array,
    steps: Array | float = 0,
    tolerance: float = GAIN_TOLERANCE,
) -> Refits:
    excess = batch.edges - anchors
    if model != "gev":
        excess = excess.clip(0)  # under mixed panels, an interval may start below the threshold
    # The Pareto and the exponential move along the log width alone.
    free = slice(1, 2) if FREE_PARAMETERS[model] == 1 else slice(FREE_PARAMETERS[model])

    def complete(coordinates: Array) -> Array:
        points = np.zeros((3, coordinates.shape[1]))
        points[free] = coordinates
        if model == "pareto":
            points[0] = np.exp(points[1]) / anchors[0]
        return points

    def evaluate(coordinates: Array, sets: Array) -> Surface:
        points = complete(coordinates)
        parts = [
            Likelihood(
                points[:, block],
                excess.take(sets[block], axis=-1),
                batch.weights.take(sets[block], axis=-1),
                model == "gev",
            ).surface()
            for block in blocks_of(len(sets), excess[..., 0].size)
        ]
        value, gradient, hessian = (np.concatenate(p, axis=-1) for p in zip(*parts, strict=True))
        if model == "pareto":
            shape = points[0]
            hessian[1, 1] += shape * (shape * hessian[0, 0] + 2 * hessian[0, 1] + gradient[0])
            gradient[1] += shape * gradient[0]
        return Surface(value, gradient[free], hessian[free, free])

    def is_sane(coordinates: Array) -> Array:
        shape = complete(coordinates)[0]
        return (shape > (0 if model == "pareto" else SHAPE_RANGE[0])) & (shape < SHAPE_RANGE[1])

    first_steps = np.broadcast_to(steps, starts.shape)[free]
    summits = climb(evaluate, starts[free], is_sane, first_steps, tolerance)
    points = complete(summits.points)
    slopes = parameter_slopes(points)[:, free]
    if model == "pareto":
        slopes[0, 0] = points[0]
    variances = np.einsum("pib,ijb,pjb->pb", slopes, summits.covariances, slopes)
    parameters = np.where(np.isnan(summits.values), np.nan, to_parameters(points, anchors))
    return Refits(parameters, np.sqrt(variances), summits.values)


@dataclass(frozen=True)
class FitTest:
    chi_squared: float
    bins: int
    simulations: int
    pvalue: float


def batches_of(sets: int, size: int) -> list[slice]:
    """Batches in which to make and refit many sets of `size` values."""
    return in_steps(sets, min(DRAWS_PER_BATCH // size, MOST_SETS_PER_BATCH))


def check_fit(sample: Sample, found: Fit, generator: np.random.Generator) -> FitTest:
    """Pearson's statistic, judged against sets that are drawn from the fit and fitted anew.

    Like the sample, a simulated set counts only if it has a regular optimum.
    """
    method, distribution = found.method, found.distribution
    edges, counts = _bin(method, sample.values[None], sample.patients[None])
    observed = _pearson(distribution, found.parameters[:, None], edges, counts)[0]
    statistics = []
    for sets in batches_of(SIMULATIONS, len(sample)):
        values, patients = _simulate(sample, found, sets.stop - sets.start, generator)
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
