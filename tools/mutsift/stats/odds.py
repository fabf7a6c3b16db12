"""Odds ratios of carrying a driver, from counts of carriers that include passengers.

Taking the expected passengers out of each 2 x 2 table leaves one of drivers, and Mantel and
Haenszel's sums join the strata. Without passengers, the odds ratio is exactly theirs.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from mutsift.arrays import Array

NORMAL_BOUND = special.ndtri(0.975)
# The range in which the saddlepoint is sought, by halving on a log scale.
TILTS, HALVINGS = (1e-4, 100.0), 18
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Side:
    """Counts, with a row for each stratum of each comparison and a column for each feature."""

    patients: Array
    carriers: Array
    passengers: Array  # the patients expected to carry a passenger, with or without a driver
    doubt: Array | float = 0.0  # per comparison: the relative variance of this side's passengers

    @cached_property
    def chance(self) -> Array:
        return np.clip(self.passengers / np.maximum(self.patients, 1), 0, 1 - 1e-6)

    @cached_property
    def excess(self) -> Array:
        return self.carriers - self.patients * self.chance

    @cached_property
    def spared(self) -> Array:
        return self.patients - self.carriers

    @cached_property
    def size(self) -> Array:
        """The patients without a passenger, in whom alone a driver shows."""
        return self.patients * (1 - self.chance)


class OddsRatios(NamedTuple):
    """Comparison x feature; NaN where no stratum has patients on both sides."""

    estimate: Array
    low: Array
    high: Array
    log_pvalue: Array


@dataclass(frozen=True, eq=False)
class _Tables:
    first: Side
    second: Side
    starts: Array
    shared_doubt: Array | float

    def total(self, cells: Array) -> Array:
        return np.add.reduceat(cells, self.starts)

    @cached_property
    def weight(self) -> Array:
        has_both = self.first.patients * self.second.patients > 0
        return has_both / np.maximum(self.first.size + self.second.size, _TINY)

    @cached_property
    def sums(self) -> tuple[Array, Array]:
        """The numerator and the denominator of the odds ratio."""
        pairs = (self.first, self.second), (self.second, self.first)
        top, bottom = (self.total(a.excess * b.spared * self.weight).clip(0) for a, b in pairs)
        return top, bottom

    @cached_property
    def if_alike(self) -> list[tuple[Array, Array, Array]]:
        """For each side, if both have the same drivers: N, a carrier's chance and its weight."""
        one, two = self.first, self.second
        drivers = np.clip((one.excess + two.excess) * self.weight, 0, 1)
        return [
            (side.patients, np.clip(side.chance + (1 - side.chance) * drivers, _TINY, 1 - _TINY), w)
            for side, w in ((one, two.size * self.weight), (two, -one.size * self.weight))
        ]

    @cached_property
    def variances(self) -> Array:
        return np.add(*(n * chance * (1 - chance) * w**2 for n, chance, w in self.if_alike))

    def passenger_variances(self, ratio: float) -> tuple[Array, Array]:
        """Of `top - ratio * bottom`: by chance, and because the passengers' rate is not known."""
        one, two = self.first, self.second
        effects = (
            (one, (two.spared + ratio * two.excess) * self.weight),
            (two, (one.excess + ratio * one.spared) * self.weight),
        )
        by_chance = np.add(*(self.total(s.spared * s.chance * effect**2) for s, effect in effects))
        a, b = (self.total(-np.log1p(-s.chance) * s.spared * effect) for s, effect in effects)
        return by_chance, self.shared_doubt * (a - b) ** 2 + one.doubt * a**2 + two.doubt * b**2

    def per_cell(self, values: Array) -> Array:
        return np.repeat(values, np.diff(self.starts, append=len(self.weight)), axis=0)

    def lower_bound(self) -> Array:
        """The least ratio at which `top - ratio * bottom` is within chance (after Sato 1990)."""
        one, two, weight = self.first, self.second, self.weight
        ours, theirs = one.excess, two.excess
        agreeing, opposed = (ours + two.spared) * weight, (theirs + one.spared) * weight
        by_drivers = (opposed + weight) * ours * two.spared
        by_drivers += (agreeing + weight) * theirs * one.spared
        # The continuity correction: half a carrier changes sides.
        half = self.variances / self.per_cell(2 * self.total(self.variances) + _TINY)
        top = (self.sums[0] - self.total(half * agreeing)).clip(0)
        bottom = self.sums[1] + self.total(half * opposed)

        # The variance is a parabola in the ratio, so three points give its coefficients.
        left, middle, right = (np.add(*self.passenger_variances(at)) for at in (-1, 0, 1))
        slope = self.total(by_drivers * weight).clip(0) + (right - left) / 2
        a = bottom**2 - NORMAL_BOUND**2 * ((left + right) / 2 - middle)
        b = top * bottom + NORMAL_BOUND**2 * slope.clip(0) / 2
        c = (top**2 - NORMAL_BOUND**2 * middle).clip(0)
        return c / (b + np.sqrt((b**2 - a * c).clip(0)) + _TINY)

    def log_pvalue(self) -> Array:
        """Two-sided, by a saddlepoint: the normal law is far too bold with a few carriers."""
        difference = np.subtract(*self.sums)
        distance, sign = (np.abs(difference) - 0.5).clip(0), self.per_cell(np.sign(difference))
        # Fitting each stratum's own share of drivers hides this much of its variance.
        hidden = self.variances / np.maximum(self.first.patients + self.second.patients - 1, 1)
        further = self.total(hidden) + self.passenger_variances(1)[1]
        sides = [(n, chance, special.logit(chance), w * sign) for n, chance, w in self.if_alike]

        low, high = (np.full(distance.shape, end) for end in TILTS)
        for _ in range(HALVINGS):
            tilt = np.sqrt(low * high)
            t = self.per_cell(tilt)
            shifts = (n * w * (special.expit(logit + t * w) - p) for n, p, logit, w in sides)
            is_past = self.total(np.add(*shifts)) + tilt * further > distance
            low, high = np.where(is_past, low, tilt), np.where(is_past, tilt, high)

        cumulant, curvature = further * tilt**2 / 2, further
        for n, p, logit, w in sides:
            tilted = special.expit(logit + t * w)
            cumulant = cumulant + self.total(n * (np.log1p(p * np.expm1(t * w)) - t * w * p))
            curvature = curvature + self.total(n * w**2 * tilted * (1 - tilted))
        root = np.sqrt(2 * (tilt * distance - cumulant).clip(_TINY))
        z = root + np.log(tilt * np.sqrt(curvature + _TINY) / root) / root
        return np.where(root > 0.01, np.minimum(special.log_ndtr(-z) + np.log(2), 0), 0)


def odds_ratios(
    first: Side, second: Side, starts: Array, shared_doubt: Array | float = 0.0
) -> OddsRatios:
    """The first side against the second, with 95% bounds.

    `starts` has the first row of each comparison. `shared_doubt` is the relative variance of a
    feature's passenger rate, as far as an error in it is the same on both sides.
    """
    tables = _Tables(first, second, starts, shared_doubt)
    turned = _Tables(second, first, starts, shared_doubt)
    with np.errstate(divide="ignore", invalid="ignore"):
        estimate, high = np.divide(*tables.sums), 1 / turned.lower_bound()
    found = estimate, tables.lower_bound(), high, tables.log_pvalue()
    return OddsRatios(*np.where(tables.total(tables.weight) > 0, found, np.nan))
