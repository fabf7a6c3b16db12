"""From driver probabilities to q-values and calls, with silent changes as a check."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from mutsift.arrays import Array

CALLS = ("driver", "potential_driver", "not_significant")
DRIVER, POTENTIAL_DRIVER = 0.05, 0.25
# A list of sure drivers has room for anything at its end. So no q-value is below `DRIVER` times the
# change's own odds of being a passenger, and a `driver` is always likelier a driver than not.
LEAST_PROBABILITY = DRIVER / (1 + DRIVER)


def calls_of(qvalue: Array) -> Array:
    """Indices into CALLS."""
    return (qvalue >= DRIVER).astype(np.int8) + (qvalue >= POTENTIAL_DRIVER)


@dataclass(frozen=True, eq=False)
class Caller:
    """The list that a cohort's own changes make. Any other change is placed into it.

    The arrays are chances of being a passenger, in rising order, as far as they can give q < 1.
    """

    altering: Array
    silent: Array
    decoys: Array  # the silent changes that stand for passengers
    ratio: float  # non-silent passengers for each silent one; 0 without silent changes
    seen: tuple[int, int]  # all non-silent and silent changes

    @classmethod
    def fit(
        cls,
        probability: Array,
        is_silent: Array,
        is_decoy: Array,
        ratio: float,
        seen: tuple[int, int],
    ) -> Self:
        is_listed = probability > LEAST_PROBABILITY
        altering, silent, decoys = (
            np.sort(1 - probability[is_listed & kind]) for kind in (~is_silent, is_silent, is_decoy)
        )
        return cls(altering, silent, decoys, ratio, seen)

    def qvalues(self, probability: Array) -> Array:
        qvalue, rows = np.ones(len(probability)), np.flatnonzero(probability > LEAST_PROBABILITY)
        qvalue[rows] = self._qvalues(1 - probability[rows], self._checked)
        return qvalue

    def _qvalues(self, doubt: Array, rates: Array) -> Array:
        """Between the cohort's changes, and beyond them, the rate runs in a straight line."""
        in_list = np.interp(doubt, np.r_[0, self._cutoffs, 1], np.r_[0, rates, 1])
        return np.clip(DRIVER * doubt / (1 - doubt), in_list, 1)

    @cached_property
    def _cutoffs(self) -> Array:
        return np.unique(self.altering)

    @cached_property
    def _passing(self) -> Array:
        return np.searchsorted(self.altering, self._cutoffs, side="right")

    @cached_property
    def _by_model(self) -> Array:
        """At each cut-off, the expected share of passengers among the changes that pass it."""
        return np.cumsum(self.altering)[self._passing - 1] / self._passing

    @cached_property
    def _checked(self) -> Array:
        """That share, or the decoys' where it is larger, at the best cut-off from each one on."""
        false = self.ratio * np.searchsorted(self.decoys, self._cutoffs, side="right")
        rates = np.clip(false / self._passing, self._by_model, 1)
        return np.minimum.accumulate(rates[::-1])[::-1]

    def _calls(self, doubt: Array, rates: Array, total: int) -> dict[str, int]:
        counts = np.bincount(calls_of(self._qvalues(doubt, rates)), minlength=len(CALLS)).tolist()
        return dict(zip(CALLS, [*counts[:-1], total - sum(counts[:-1])], strict=True))

    def summary(self) -> dict[str, Any]:
        calls = self._calls(self.altering, self._checked, self.seen[0])
        silent = self._calls(self.silent, self._checked, self.seen[1])
        drivers, by_model = calls["driver"], self._calls(self.altering, self._by_model, 0)["driver"]
        false = self.ratio * silent["driver"]
        return {
            "calls": calls,
            "silent_calls": silent,
            "non_silent_per_silent": self.ratio or None,
            "silent_fdr": false / drivers if self.ratio and drivers else None,
            "qvalue_follows_decoys": by_model > drivers,
            "drivers_without_decoys": by_model,
        }
