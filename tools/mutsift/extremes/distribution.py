"""The GEV and the generalised Pareto, and their log-likelihoods with exact derivatives.

All models are written around an anchor x0 at the low end of the data:

    reduced(x) = offset + log(1 + shape * (x - x0) / width) / shape

A point is (shape, log width, offset). These have no unit, and no step in them can push the lower
end of a heavy-tailed GEV past the data, which is what stops searches in scale and location. The
generalised Pareto has its threshold as the anchor, and offset 0.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from mutsift.arrays import Array, in_steps

Model = Literal["gev", "gpd", "pareto", "exponential"]
PARAMETERS = ("shape", "scale", "location")

# The formulas divide by the shape. This near to 0 they equal their limit and keep their digits.
SMALLEST_SHAPE = 1e-6

# Stand-ins for the logarithms of 0 and infinity, outside a distribution's range.
LOG_ZERO, LOG_INFINITY = -700.0, 300.0
# Few enough for the processor's cache, and enough that threads seldom wait for the interpreter.
VALUES_PER_BLOCK = 60_000


def off_zero(shape: Array | float) -> Array:
    return np.where(np.abs(shape) < SMALLEST_SHAPE, SMALLEST_SHAPE, shape)


@dataclass(frozen=True)
class Distribution:
    """A fitted law. Except in the GEV, `location` is the threshold at which it starts."""

    model: Model
    shape: float
    scale: float
    location: float

    def reduce(self, values: Array | float) -> Array:
        """The values on the standard Gumbel (GEV) or exponential scale; infinite out of range."""
        shape = off_zero(self.shape)
        stretched = np.maximum(shape * (values - self.location) / self.scale, -1)
        with np.errstate(divide="ignore"):
            return np.log1p(stretched) / shape

    def expand(self, reduced: Array) -> Array:
        shape = off_zero(self.shape)
        return self.location + self.scale * np.expm1(shape * reduced) / shape

    def cdf(self, values: Array) -> Array:
        with np.errstate(over="ignore"):
            exceeding = np.exp(-self.reduce(values))
        return np.exp(-exceeding) if self.model == "gev" else 1 - np.minimum(exceeding, 1)

    def density(self, values: Array) -> Array:
        reduced = self.reduce(values)
        is_gev = self.model == "gev"
        with np.errstate(over="ignore", invalid="ignore"):
            log_density = -(1 + self.shape) * reduced - (np.exp(-reduced) if is_gev else 0)
            is_possible = np.isfinite(reduced) & (is_gev | (reduced >= 0))
            return np.where(is_possible, np.exp(log_density) / self.scale, 0)

    def quantile(self, levels: Array) -> Array:
        return self.expand(-np.log(-np.log(levels) if self.model == "gev" else 1 - levels))


class Surface(NamedTuple):
    """A function at one point for each set; the set is the last index."""

    value: Array
    gradient: Array
    hessian: Array


def to_point(distribution: Distribution, anchors: Array) -> Array:
    """The same distribution, written around each anchor."""
    width = distribution.scale + distribution.shape * (anchors - distribution.location)
    shape = np.full_like(anchors, distribution.shape)
    return np.stack([shape, np.log(width), distribution.reduce(anchors)])


def to_parameters(points: Array, anchors: Array | float) -> Array:
    """Shape, scale and location."""
    shape, width, offset = off_zero(points[0]), np.exp(points[1]), points[2]
    growth = np.expm1(-shape * offset)
    return np.stack([points[0], width * np.exp(-shape * offset), anchors + width * growth / shape])


def parameter_slopes(points: Array) -> Array:
    """The derivatives of shape, scale and location (first index) by a point's coordinates."""
    shape, offset = off_zero(points[0]), points[2]
    _, scale, shift = to_parameters(points, 0.0)
    zero = np.zeros_like(shape)
    return np.array(
        [
            [zero + 1, zero, zero],
            [-offset * scale, scale, -shape * scale],
            [-(offset * scale + shift) / shape, shift, -scale],
        ]
    )


def blocks_of(sets: int, values_per_set: int) -> list[slice]:
    return in_steps(sets, max(VALUES_PER_BLOCK // values_per_set, 16))


class Likelihood:
    """The log-likelihood at `points` of the values that lie `excess` above their anchors.

    `excess` and `weights` are laid out as in a `Batch`. Impossible points give -inf or NaN, so
    call this with numpy's warnings off.
    """

    def __init__(self, points: Array, excess: Array, weights: Array, is_gev: bool) -> None:
        self.weights, self.is_gev, self.is_exact = weights, is_gev, len(excess) == 1
        self.shape = shape = off_zero(points[0])
        self.scaled = excess * np.exp(-points[1])
        self.stretched = self.scaled * shape
        log_base = np.fmax(np.log1p(self.stretched), LOG_ZERO)
        self.rise = log_base * (1 / shape)
        log_exceeding = np.minimum(-points[2] - self.rise, LOG_INFINITY)
        # The survival function of the generalised Pareto, and -log F of the GEV.
        self.exceeding = exceeding = np.exp(log_exceeding)
        if self.is_exact:
            terms = (log_exceeding - log_base - points[1] - is_gev * exceeding)[0]
            terms[log_base[0] == LOG_ZERO] = -np.inf
        elif is_gev:
            self.mass = -np.expm1(exceeding[1] - exceeding[0])
            terms = np.log(self.mass) - exceeding[1]
        else:
            self.mass = exceeding[0] - exceeding[1]
            terms = np.log(self.mass)
        self.value = np.einsum("db,db->b", np.broadcast_to(weights, terms.shape), terms)

    def surface(self) -> Surface:
        shape, weights, exceeding = self.shape, self.weights, self.exceeding
        base = self.stretched + 1
        # The reduced value's derivatives: by shape, and by log width with its sign turned.
        damped = self.scaled * (base > 0) / np.maximum(base, 1e-300)
        by_shape = (damped - self.rise) * (1 / shape)
        # The log-likelihood's first and second derivatives by each edge's reduced value.
        if self.is_exact:
            second = -(self.is_gev * weights) * exceeding
            first = -second - weights
        else:
            slope = exceeding / self.mass
            slope[0] *= self.mass - 1 if self.is_gev else -1
            first = slope * weights
            second = first * (exceeding - 1) if self.is_gev else -first
        hessian = _outer_sums(second, by_shape, damped)
        along, across = _total(first, by_shape), _total(first, damped)
        squared = _total(first * damped, damped)
        gradient = np.stack([along, -across, first.sum(axis=(0, 1))])
        curvature = [-(squared + 2 * along) / shape, squared, across - shape * squared]
        if self.is_exact:
            # A density also holds the derivative of the reduced value by x.
            weighted = weights * damped
            once, twice = weighted.sum(axis=(0, 1)), _total(weighted, damped)
            gradient[0] -= once
            gradient[1] += shape * once - weights.sum(axis=0)
            mixed = once - shape * twice
            curvature = [curvature[0] + twice, curvature[1] + mixed, curvature[2] - shape * mixed]
        else:
            one, two = (np.einsum("edb,edb->db", slope, part)[None] for part in (by_shape, damped))
            hessian -= _outer_sums(weights[None], one, two, slope.sum(axis=0))
        hessian[0, 0] += curvature[0]
        hessian[0, 1] += curvature[1]
        hessian[1, 0] += curvature[1]
        hessian[1, 1] += curvature[2]
        return Surface(self.value, gradient, hessian)


def _total(left: Array, right: Array) -> Array:
    return np.einsum("edb,edb->b", left, right)


def _outer_sums(weights: Array, first: Array, turned: Array, third: Array | None = None) -> Array:
    """The weighted sum of v v' over each set, for v = (first, -turned, third or 1)."""
    with_first, with_turned = weights * first, weights * turned
    if third is None:
        last = [part.sum(axis=(0, 1)) for part in (with_first, with_turned, weights)]
    else:
        last = [_total(part, third[None]) for part in (with_first, with_turned, weights * third)]
    mixed = -_total(with_first, turned)
    return np.array(
        [
            [_total(with_first, first), mixed, last[0]],
            [mixed, _total(with_turned, turned), -last[1]],
            [last[0], -last[1], last[2]],
        ]
    )
