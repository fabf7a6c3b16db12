"""The codons that several patients have changed, each as a group of draws from the background."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mutsift.arrays import Array, count_runs, expand_ranges, run_starts, stable_order
from mutsift.cohort.cohort import Cohort
from mutsift.entropy.backgrounds import Models
from mutsift.reference import codons
from mutsift.reference.changes import Changes, labelled
from mutsift.reference.codons import SLOTS
from mutsift.reference.contexts import NO_CHANNEL

# No codon reaches more than seven other amino acids, the stop included, by one substitution.
OUTCOMES = 7
# Scores that are equal on paper differ in their last digits; a tail must hold them all.
TIE = 1e-9

FEWEST_PATIENTS = 3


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


@dataclass(frozen=True, eq=False)
class CodonGroups:
    """A row for each group of patients (the pool, or a cancer type) and recurrent codon."""

    names: list[str]  # of the groups of patients
    group: Array  # per row: an index into `names`
    observed: Array  # per row: its patients
    draws: Draws
    changes: Changes  # each row's distinct protein changes, the most frequent first
    change_row: Array
    change_count: Array

    @property
    def commonest(self) -> Changes:
        return self.changes.take(run_starts(self.change_row))

    def columns(self) -> dict[str, pa.Array]:
        """The columns that say what was observed."""
        codon = self.commonest
        counts = pa.array(self.change_count).cast(pa.string())
        counted = pc.binary_join_element_wise(self.changes.names(), counts, ":")
        bounds = np.searchsorted(self.change_row, np.arange(len(codon) + 1)).astype(np.int32)
        return {
            "group": labelled(self.group, self.names),
            **codon.gene_columns(),
            "codon": pa.array(codon.codon_number),
            "amino_acid": labelled(codon.old_amino_acid, list(codons.AMINO_ACIDS)),
            "observed": pa.array(self.observed),
            "changes": pc.binary_join(pa.ListArray.from_arrays(bounds, counted), ","),
        }


def find_groups(cohort: Cohort, models: Models, per_type: bool = False) -> CodonGroups:
    """A patient counts once toward a codon's three, but each of their changes there is scored."""
    reference, patients = cohort.reference, cohort.patients
    kind = pd.Index(cohort.fitted_types).get_indexer(patients["cancer_type"]) + 1
    change, patient = _at_busy_codons(cohort)
    group = np.zeros(len(change), dtype=np.int64)
    if per_type:
        is_typed = kind[patient] > 0
        group = np.append(group, kind[patient[is_typed]])
        change, patient = (np.append(each, each[is_typed]) for each in (change, patient))

    # Within a codon, patients of one type stand together: they share their probabilities.
    codon_count = len(reference.codes) // 3
    key = group * codon_count + change // SLOTS
    order = np.lexsort((patient, kind[patient], key))
    key, change, patient = key[order], change[order], patient[order]
    keys, size = count_runs(key)
    observed = count_runs(key[run_starts(key, patient)])[1]
    is_kept = observed >= FEWEST_PATIENTS
    change, patient = change[np.repeat(is_kept, size)], patient[np.repeat(is_kept, size)]
    group, codon = np.divmod(keys[is_kept], codon_count)
    draws = _draws(cohort, models, codon, size[is_kept], change % SLOTS, patient)

    cells, count = count_runs(np.sort(draws.group * SLOTS + change % SLOTS))
    row, slot = np.divmod(cells, SLOTS)
    order = stable_order(row * (count.max(initial=0) + 1) + count.max(initial=0) - count)
    changes = Changes(reference, (codon[row] * SLOTS + slot)[order], "codon")
    names = [cohort.name, *(cohort.fitted_types if per_type else ())]
    return CodonGroups(names, group, observed[is_kept], draws, changes, row, count[order])


def _at_busy_codons(cohort: Cohort) -> tuple[Array, Array]:
    """The non-silent protein changes, and their patients, where a codon has enough SNVs."""
    substitution, patient = (cohort.snvs[name].to_numpy() for name in ("substitution", "patient"))
    size = count_runs(substitution // SLOTS)[1]
    is_busy = np.repeat(size >= FEWEST_PATIENTS, size)
    changes = Changes.of_substitutions(cohort.reference, substitution[is_busy], "codon")
    is_scored = ~np.isin(changes.consequence, (codons.SILENT, codons.SPLICE))
    pairs = np.sort((changes.ids * len(cohort.patients) + patient[is_busy])[is_scored])
    return np.divmod(pairs[run_starts(pairs)], len(cohort.patients))


def _draws(
    cohort: Cohort, models: Models, codon: Array, size: Array, slot: Array, patient: Array
) -> Draws:
    reference, row = cohort.reference, np.repeat(np.arange(len(codon)), size)
    routes = Changes(reference, (codon[:, None] * SLOTS + np.arange(SLOTS)).ravel())
    first_route = Changes.of_substitutions(reference, routes.ids, "codon").ids
    is_outcome = (first_route == routes.ids) & (routes.consequence != codons.SILENT)
    is_outcome &= (routes.ids & 3) != reference.base_at(routes.site)
    rank = np.maximum(np.cumsum(is_outcome.reshape(-1, SLOTS), axis=1) - 1, 0)
    outcome = np.take_along_axis(rank, first_route.reshape(-1, SLOTS) % SLOTS, axis=1)

    # A cohort holds no change at a base without a context, or outside its patient's panel; so
    # the background must not expect any there.
    is_possible = (routes.channel != NO_CHANNEL) & (routes.consequence != codons.SILENT)
    is_possible = is_possible.reshape(-1, SLOTS)[row]
    territory = cohort.patients["territory"].to_numpy()[patient]
    for index, covered in enumerate(cohort.territories):
        if not covered.is_whole:
            members = np.flatnonzero(territory == index)
            sites = (codon[row[members], None] * 3 + np.arange(3)).ravel()
            is_possible[members] &= covered.holds(sites).reshape(-1, 3).repeat(4, axis=1)

    model = models.rows_for(cohort)[patient]
    rate = models.rate[model[:, None], models.channel_of(routes).reshape(-1, SLOTS)[row]]
    cells = np.arange(len(row))[:, None] * OUTCOMES + outcome[row]
    weight = np.bincount(cells.ravel(), (rate * is_possible).ravel(), len(row) * OUTCOMES)
    weight = weight.reshape(-1, OUTCOMES)
    return Draws(size, weight / weight.sum(axis=1, keepdims=True), outcome[row, slot])
