"""From driver probabilities to q-values and calls, with silent changes as a check."""

from dataclasses import dataclass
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
    """The list that a cohort's own changes make. Any other change is placed into it."""

    cutoffs: Array  # the listed changes' chances of being passengers, rising
    by_model: Array  # the expected share of passengers among those that pass each cut-off
    checked: Array  # that, or the decoys' share where it is larger, at the best cut-off from there
    ratio: float  # non-silent passengers for each silent one; 0 without silent changes

    @classmethod
    def fit(cls, altering: Array, decoys: Array, ratio: float) -> Self:
        """From the probabilities of the non-silent changes, and of the silent decoys."""
        doubts = np.sort(1 - altering[altering > LEAST_PROBABILITY])
        cutoffs = np.unique(doubts)
        passing = np.searchsorted(doubts, cutoffs, side="right")
        by_model = np.cumsum(doubts)[passing - 1] / passing
        false = ratio * np.searchsorted(np.sort(1 - decoys), cutoffs, side="right")
        rates = np.clip(false / passing, by_model, 1)
        return cls(cutoffs, by_model, np.minimum.accumulate(rates[::-1])[::-1], ratio)

    def qvalues(
        self, probability: Array, is_isolated: Array | bool = False, with_decoys: bool = True
    ) -> Array:
        """Between the cohort's changes, and beyond them, the share runs in a straight line.

        An isolated change is at most a potential driver.
        """
        qvalue, rows = np.ones(len(probability)), np.flatnonzero(probability > LEAST_PROBABILITY)
        doubt, rates = 1 - probability[rows], self.checked if with_decoys else self.by_model
        in_list = np.interp(doubt, np.r_[0, self.cutoffs, 1], np.r_[0, rates, 1])
        qvalue[rows] = np.clip(DRIVER * doubt / probability[rows], in_list, 1)
        return np.maximum(qvalue, DRIVER * is_isolated)

    def summary(self, probability: Array, is_silent: Array, is_isolated: Array) -> dict[str, Any]:
        """Of the cohort's changes."""
        call = calls_of(self.qvalues(probability, is_isolated))
        calls, silent_calls = (
            dict(zip(CALLS, np.bincount(call[kind], minlength=len(CALLS)).tolist(), strict=True))
            for kind in (~is_silent, is_silent)
        )
        drivers, false = calls["driver"], self.ratio * silent_calls["driver"]
        unchecked = self.qvalues(probability, is_isolated, with_decoys=False)
        by_model = int((unchecked[~is_silent] < DRIVER).sum())
        return {
            "calls": calls,
            "silent_calls": silent_calls,
            "non_silent_per_silent": self.ratio or None,
            "silent_fdr": false / drivers if self.ratio and drivers else None,
            "qvalue_follows_decoys": by_model > drivers,
            "drivers_without_decoys": by_model,
        }
