"""Strata for the correction: a change is judged among those whose genes show like evidence.

A selected gene has two strata of its own, for its truncating changes and its others, so that it
lends no credit to a weaker gene. Genes with a hotspot share one. The change under test is never
part of the evidence for its gene.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mutsift.arrays import Array
from mutsift.drivers.decoys import Decoys, least_from_here
from mutsift.drivers.genes import SelectedGenes
from mutsift.reference.changes import Changes
from mutsift.reference.codons import Impact

ORDINARY, BESIDE_HOTSPOT, FIRST_OF_GENES = range(3)

# The rate of R ordinary calls is multiplied by 1 + this / R. The first few rest on the model's far
# tail alone, and one fast-mutating site can supply up to three.
FEW_CALLS_PENALTY = 2


@dataclass(frozen=True, eq=False)
class Strata:
    genes: SelectedGenes
    hotspots: Changes

    @cached_property
    def _hotspots_in(self) -> Array:
        return np.bincount(self.hotspots.gene, minlength=len(self.genes.is_selected))

    @cached_property
    def _own(self) -> Array:
        """Gene x impact: the strata of the selected genes."""
        first = FIRST_OF_GENES + 2 * (np.cumsum(self.genes.is_selected) - 1)
        return first[:, None] + (np.arange(len(Impact)) == Impact.TRUNCATING)

    def of(self, changes: Changes, in_selected_gene: Array) -> Array:
        """`in_selected_gene` is `genes.holds(changes)`."""
        stratum = self._hotspots_in[changes.gene]
        rows = np.flatnonzero(stratum)
        stratum[rows] = stratum[rows] > np.isin(changes.ids[rows], self.hotspots.ids)
        rows = np.flatnonzero(in_selected_gene)
        stratum[rows] = self._own[changes.gene[rows], changes.impact[rows]]
        return stratum

    def totals(self, by_gene: Array) -> Array:
        """Each stratum's sum of a gene x impact table, over the genes that may add to it."""
        is_selected = self.genes.is_selected
        own = self._own[is_selected].ravel()
        totals = np.bincount(own, by_gene[is_selected].ravel(), FIRST_OF_GENES).astype(float)
        totals[ORDINARY] = by_gene.sum()
        totals[BESIDE_HOTSPOT] = by_gene[self._hotspots_in > 0].sum()
        return totals


def families(stratum: Array) -> tuple[Array, Array]:
    """The rows beside a hotspot, and those in selected genes: artefacts gather in the first."""
    return np.flatnonzero(stratum == BESIDE_HOTSPOT), np.flatnonzero(stratum >= FIRST_OF_GENES)


class Correction:
    """Benjamini and Hochberg's correction, with the decoys' count of passengers where it is larger.

    Each stratum has a number of `tests`, and of mutations `expected` without selection.
    A stratum and a value are paired in one complex number, which numpy orders by stratum first.
    """

    def __init__(
        self, stratum: Array, log_pvalues: Array, tests: Array, expected: Array, decoys: Decoys
    ) -> None:
        self._tests, self._expected, self._decoys = np.maximum(tests, 1), expected, decoys
        # Most p-values are of no use even at the last rank, and so need no sorting.
        before = np.inf
        while len(stratum) < 0.9 * before:
            before = len(stratum)
            ranks = np.maximum(np.bincount(stratum, minlength=len(tests)), 1)
            self._reach = np.log(np.minimum(ranks / self._tests, 1))
            near = np.flatnonzero(log_pvalues < self._reach[stratum])
            stratum, log_pvalues = stratum[near], log_pvalues[near]
        self._cutoffs = np.sort(stratum + 1j * log_pvalues)
        self._first = np.searchsorted(self._cutoffs.real, np.arange(len(tests)))
        rates = self._cutoffs.real + 1j * self._rate(self._cutoffs)
        self._least = least_from_here(np.append(rates, len(tests)))

    def qvalues(self, stratum: Array, log_pvalues: Array) -> Array:
        """The least rate of any cut-off that takes in each p-value, be it the cohort's or not."""
        rows = np.flatnonzero(log_pvalues < self._reach[stratum])
        near = stratum[rows] + 1j * log_pvalues[rows]
        later = self._least[np.searchsorted(self._cutoffs, near)]
        qvalues = np.ones(len(stratum))
        qvalues[rows] = np.minimum(
            self._rate(near), np.where(later.real == near.real, later.imag, 1)
        )
        return qvalues

    def _rate(self, cutoffs: Array) -> Array:
        stratum = cutoffs.real.astype(np.intp)
        found = np.searchsorted(self._cutoffs, cutoffs, side="right") - self._first[stratum]
        by_model = np.exp(cutoffs.imag) * self._tests[stratum]
        by_decoys = self._decoys.passing(cutoffs.imag) * self._expected[stratum]
        found = np.maximum(found, 1)
        penalty = 1 + FEW_CALLS_PENALTY * (stratum == ORDINARY) / found
        return np.minimum(np.maximum(by_model, by_decoys) / found * penalty, 1)
