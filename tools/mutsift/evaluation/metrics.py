"""How well a ranking separates drivers from passengers."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from mutsift.arrays import Array, run_starts
from mutsift.stats.rank_tests import ratio

METRICS = ("auroc", "aupr", "mcc", "sensitivity_at_10_fpr")
MAX_FPR = 0.1
CELLS_PER_BATCH = 1_000_000


@dataclass(frozen=True, eq=False)
class Curve:
    """The drivers and passengers called at each cut, from none to all, on the last axis."""

    drivers: Array
    passengers: Array

    @property
    def sensitivity(self) -> Array:
        return ratio(self.drivers, self.drivers[..., -1:])

    @property
    def fpr(self) -> Array:
        return ratio(self.passengers, self.passengers[..., -1:])

    @property
    def precision(self) -> Array:
        return ratio(self.drivers, self.drivers + self.passengers)

    @property
    def mcc(self) -> Array:
        """Matthews' correlation; 0 where nothing, or everything, is called."""
        drivers, passengers = self.drivers[..., -1:], self.passengers[..., -1:]
        called = self.drivers + self.passengers
        spread = np.sqrt(drivers * passengers * called * (drivers + passengers - called))
        return (self.drivers * passengers - self.passengers * drivers) / np.maximum(spread, 1)

    def metrics(self) -> Array:
        """METRICS on the last axis; NaN without both labels."""
        sensitivity, fpr = self.sensitivity, self.fpr
        found = [
            np.trapezoid(sensitivity, fpr),
            np.nansum(np.diff(sensitivity) * self.precision[..., 1:], axis=-1),
            self.mcc.max(axis=-1),
            (sensitivity * (fpr <= MAX_FPR)).max(axis=-1),
        ]
        has_both = self.drivers[..., -1:] * self.passengers[..., -1:] > 0
        return np.where(has_both, np.stack(found, axis=-1), np.nan)


@dataclass(frozen=True, eq=False)
class Ranking:
    """The rows that have a score, strongest first. A cut never parts tied rows."""

    rows: Array
    is_driver: Array  # per entry of `rows`
    cuts: Array  # how many rows each cut calls, from 0

    @classmethod
    def of(cls, strength: Array, is_driver: Array) -> Self:
        """A higher strength says driver, and NaN means that there is no score."""
        rows = np.argsort(-strength, kind="stable")[: np.count_nonzero(~np.isnan(strength))]
        cuts = np.append(np.flatnonzero(run_starts(strength[rows])), len(rows))
        return cls(rows, is_driver[rows], cuts)

    @cached_property
    def _drivers_called(self) -> Array:
        return _running_total(self.is_driver)[self.cuts]

    @property
    def corners(self) -> Self:
        """Without the cuts between two runs of passengers, which change no metric."""
        is_flat = np.diff(self._drivers_called) == 0
        is_kept = np.ones(len(self.cuts), dtype=bool)
        is_kept[1:-1] = ~(is_flat[1:] & is_flat[:-1])
        return type(self)(self.rows, self.is_driver, self.cuts[is_kept])

    def curve(self, weights: Array | None = None) -> Curve:
        """`weights` say how often each row was drawn, with a line for each resample."""
        called = self._drivers_called, self.cuts - self._drivers_called
        if weights is None:
            return Curve(*(count.astype(float) for count in called))
        kinds = self.rows[self.is_driver], self.rows[~self.is_driver]
        totals = (_running_total(weights.take(rows, axis=-1)) for rows in kinds)
        return Curve(*(t.take(at, axis=-1) * 1.0 for t, at in zip(totals, called, strict=True)))


def _running_total(values: Array) -> Array:
    return np.cumulative_sum(values, axis=-1, include_initial=True)


def resampled_weights(
    is_driver: Array, resamples: int, generator: np.random.Generator
) -> Iterator[Array]:
    """Batches of bootstrap weights that keep the number of each label."""
    kinds = np.flatnonzero(is_driver), np.flatnonzero(~is_driver)
    size = len(is_driver)
    step = max(CELLS_PER_BATCH // max(size, 1), 1)
    for done in range(0, resamples, step):
        lines = min(step, resamples - done)
        drawn = np.hstack([generator.choice(rows, (lines, len(rows))) for rows in kinds])
        drawn += np.arange(lines)[:, None] * size
        yield np.bincount(drawn.ravel(), minlength=lines * size).reshape(lines, size)


def measure(
    strengths: list[Array], is_driver: Array, resamples: int, generator: np.random.Generator
) -> Array:
    """Draw x score x METRICS. Draw 0 is the data; all scores share the resamples that follow."""
    rankings = [Ranking.of(strength, is_driver).corners for strength in strengths]
    draws = [np.stack([ranking.curve().metrics() for ranking in rankings])[None]]
    for weights in resampled_weights(is_driver, resamples, generator):
        draws.append(np.stack([each.curve(weights).metrics() for each in rankings], axis=1))
    return np.concatenate(draws)
