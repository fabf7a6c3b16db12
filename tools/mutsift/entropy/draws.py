"""Groups of independent draws, and the two scores that a group has."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from mutsift.arrays import Array, expand_ranges

# No codon reaches more than seven other amino acids, the stop included, by one substitution.
OUTCOMES = 7
# Scores that are equal on paper differ in their last digits; a tail must hold them all.
TIE = 1e-9


@dataclass(frozen=True, eq=False)
class Draws:
    """Mutations, group after group. Each has its own probabilities, from its patient's model."""

    size: Array  # per group
    probability: Array  # mutation x outcome; rows sum to 1, and may hold zeros
    outcome: Array  # per mutation: the one that was observed

    def __len__(self) -> int:
        return len(self.size)

    @cached_property
    def start(self) -> Array:
        return np.cumsum(self.size) - self.size

    @cached_property
    def group(self) -> Array:
        return np.repeat(np.arange(len(self)), self.size)

    def take(self, groups: Array) -> Self:
        rows, _ = expand_ranges(self.start[groups], self.size[groups])
        return type(self)(self.size[groups], self.probability[rows], self.outcome[rows])

    def rows(self, group: int) -> slice:
        return slice(self.start[group], self.start[group] + self.size[group])

    def total(self, per_mutation: Array) -> Array:
        return np.add.reduceat(per_mutation, self.start)

    @cached_property
    def log_probability(self) -> Array:
        """0 for an impossible outcome, so that its weight of 0 can multiply it."""
        return np.log(np.where(self.probability > 0, self.probability, 1))

    @cached_property
    def counts(self) -> Array:
        """Group x outcome."""
        cells = np.bincount(self.group * OUTCOMES + self.outcome, minlength=len(self) * OUTCOMES)
        return cells.reshape(-1, OUTCOMES)

    @cached_property
    def likeliness(self) -> Array:
        return self.total(self.log_probability[np.arange(len(self.outcome)), self.outcome])

    @cached_property
    def entropy(self) -> Array:
        # Sorted, so that the same counts give the same digits whichever outcomes have them.
        return entropy_of(np.sort(self.counts, axis=1))

    @cached_property
    def strata(self) -> "Strata":
        is_first = np.ones(len(self.outcome), dtype=bool)
        is_first[1:] = (self.probability[1:] != self.probability[:-1]).any(axis=1)
        is_first[self.start] = True
        first = np.flatnonzero(is_first)
        size = np.diff(first, append=len(is_first))
        return Strata(size, self.group[first], np.searchsorted(first, self.start), first)


@dataclass(frozen=True, eq=False)
class Strata:
    """Runs of a group's mutations that share their probabilities, as one cancer type's do."""

    size: Array
    group: Array
    start: Array  # per group: its first stratum
    row: Array  # per stratum: its first mutation

    def total(self, per_mutation: Array) -> Array:
        """Each group's sum, given one mutation's value for each stratum."""
        size = self.size.reshape(-1, *[1] * (per_mutation.ndim - 1))
        return np.add.reduceat(per_mutation * size, self.start)


def entropy_of(counts: Array) -> Array:
    """Shannon's entropy in bits, over the last axis."""
    size = counts.sum(axis=-1, keepdims=True)
    return (counts / size * np.log2(size / np.maximum(counts, 1))).sum(axis=-1)
