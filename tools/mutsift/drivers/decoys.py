"""Silent changes as decoys: how many passengers pass a cut-off, whatever the model says."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mutsift.arrays import Array

# Decoys count as extreme beyond the p-value that the model lets at most this many reach.
MOST_EXTREME_BY_CHANCE = 3
# The model's own tail weighs as much as this many extreme decoys.
MODEL_WEIGHT = 3


@dataclass(frozen=True, eq=False)
class Decoys:
    """The sorted log p-values of the silent changes, how many are possible, and expected."""

    log_pvalues: Array
    tests: int
    expected: float

    def passing(self, log_cutoffs: Array) -> Array:
        """The decoys at or below each cut-off, for each mutation that is expected of them all.

        A count of 0 beyond the last decoy would let through whichever passenger happens to lead
        the list. So the extreme decoys' tail is continued: -ln p is taken to be exponential
        there, with a scale that is as uncertain as the decoys are few.
        """
        counted = _up_to(self.log_pvalues, log_cutoffs)
        start, extreme, spread = self._tail
        depth = np.maximum(start - log_cutoffs, 0)
        continued = extreme * (1 + depth / spread) ** -(extreme + MODEL_WEIGHT)
        return np.where(depth > 0, np.maximum(counted, continued), counted) / (
            self.expected or np.inf
        )

    @cached_property
    def _tail(self) -> tuple[float, int, float]:
        """Where the tail starts, the decoys in it, and their summed depths."""
        start = np.log(MOST_EXTREME_BY_CHANCE / max(self.tests, MOST_EXTREME_BY_CHANCE))
        depths = start - self.log_pvalues[self.log_pvalues < start]
        return start, len(depths), depths.sum() + MODEL_WEIGHT


class DecoyCheck:
    """Raises q-values to `ratio x silent calls / non-silent calls` wherever that is larger."""

    def __init__(self, qvalues: Array, is_silent: Array, ratio: float) -> None:
        is_near = qvalues < 1
        self._cutoffs, self._ratio = np.sort(qvalues[is_near]), ratio
        self._silent = np.sort(qvalues[is_near & is_silent])
        self._least = least_from_here(np.append(self._rate(self._cutoffs), 1))

    def checked(self, qvalues: Array) -> Array:
        rows = np.flatnonzero(qvalues < 1)
        near, result = qvalues[rows], np.ones(len(qvalues))
        result[rows] = np.minimum(
            self._least[np.searchsorted(self._cutoffs, near)], self._rate(near)
        )
        return result

    def _rate(self, cutoffs: Array) -> Array:
        silent = _up_to(self._silent, cutoffs)
        others = np.maximum(_up_to(self._cutoffs, cutoffs) - silent, 1)
        return np.maximum(cutoffs, self._ratio * silent / others)


def least_from_here(values: Array) -> Array:
    return np.minimum.accumulate(values[::-1])[::-1]


def _up_to(ordered: Array, cutoffs: Array) -> Array:
    return np.searchsorted(ordered, cutoffs, side="right")
