"""The effects of the missense changes that one substitution can make, a byte for each."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd

from mutsift.arrays import Array
from mutsift.errors import counted
from mutsift.reference import codons
from mutsift.reference.changes import Changes
from mutsift.reference.contexts import Role
from mutsift.reference.index import Reference

# A score is kept as one of the levels 1 to 255, from its gene's lowest to its highest.
NO_LEVEL, LEVELS = 0, 255


def _columns() -> tuple[Array, Array]:
    """Each codon's missense changes have a column each, in the order of their amino acids."""
    state = np.arange(len(codons.CONSEQUENCE)) // codons.SLOTS
    is_missense = codons.CONSEQUENCE == codons.MISSENSE
    is_reached = np.zeros((state[-1] + 1, len(codons.AMINO_ACIDS)), bool)
    is_reached[state[is_missense], codons.NEW_AMINO_ACID[is_missense]] = True
    role, codon = np.divmod(np.arange(len(is_reached)), 64)
    is_reached[(role == Role.SELENOCYSTEINE) & (codon != codons.TGA)] = False  # never occurs
    column = np.where(is_reached, np.cumsum(is_reached, axis=1) - 1, -1).astype(np.int8)
    return column, np.where(is_missense, column[state, codons.NEW_AMINO_ACID], -1)


# By a codon's state and the new amino acid, and by the index of the tables of `codons`; or -1.
COLUMN_OF_AMINO_ACID, COLUMN_OF_ENTRY = _columns()
COLUMNS = int(COLUMN_OF_AMINO_ACID.max()) + 1
_MISSENSE_CHANGES = (COLUMN_OF_AMINO_ACID >= 0).sum(axis=1)


def gene_states(reference: Reference, gene: int) -> Array:
    """The state of each of a gene's codons."""
    return reference.codon_state(np.arange(*reference.coding_bounds[gene : gene + 2] // 3))


@dataclass(frozen=True, eq=False, repr=False)
class Effects:
    """Scores of damage, standardised within each gene. Higher is more damaging."""

    reference: Reference
    source: str
    genes: Array  # the rows of `reference.genes` that have effects
    levels: Array  # the codons of those genes in turn x COLUMNS
    offset: Array  # for each of those genes, effect = offset + step * level
    step: Array

    @classmethod
    def from_genes(
        cls, reference: Reference, scores: Iterable[tuple[int, Array]], source: str
    ) -> Self:
        """From each gene's row and its scores, codons x COLUMNS, with NaN where there is none.

        A gene whose scores are all alike has nothing to rank, and is left out.
        """
        genes, offsets, steps = [], [], []
        levels: list[Array] = [np.empty((0, COLUMNS), np.uint8)]
        for gene, table in scores:
            is_scored = ~np.isnan(table)
            known = table[is_scored].astype(np.float64)
            if not len(known) or not (spread := np.ptp(known)):
                continue
            rounded = 1 + np.rint((known - known.min()) / spread * (LEVELS - 1))
            levels.append(np.full(table.shape, NO_LEVEL, np.uint8))
            levels[-1][is_scored] = rounded
            genes.append(gene)
            steps.append(1 / rounded.std())
            offsets.append(-rounded.mean() * steps[-1])
        scales = np.array([offsets, steps], np.float32)
        return cls(reference, source, np.array(genes, np.int32), np.concatenate(levels), *scales)

    @classmethod
    def from_changes(cls, changes: Changes, scores: Array, source: str = "") -> Self:
        """From a score for each change. Only those of missense changes are kept."""
        reference, bounds = changes.reference, changes.reference.coding_bounds // 3
        column = COLUMN_OF_ENTRY[changes.entry]
        is_missense = column >= 0
        table = np.full((bounds[-1], COLUMNS), np.nan, np.float32)
        table[changes.ids[is_missense] // codons.SLOTS, column[is_missense]] = scores[is_missense]
        tables = ((g, table[bounds[g] : bounds[g + 1]]) for g in np.unique(changes.gene))
        return cls.from_genes(reference, tables, source)

    def __repr__(self) -> str:
        return f"<Effects in {counted(len(self.genes), 'gene')}, from {self.source or 'scores'}>"

    @cached_property
    def _place(self) -> Array:
        """Each gene's index in `genes`, or -1."""
        place = np.full(len(self.reference.genes), -1, np.int32)
        place[self.genes] = np.arange(len(self.genes))
        return place

    @cached_property
    def bounds(self) -> Array:
        """The i-th of `genes` has the rows of `levels` from `bounds[i]` up to `bounds[i + 1]`."""
        sizes = self.reference.genes["codons"].to_numpy(np.int64)[self.genes]
        return np.concatenate([[0], np.cumsum(sizes)])

    @property
    def has_gene(self) -> Array:
        return self._place >= 0

    def of(self, changes: Changes) -> Array:
        """Each change's effect, at either level; NaN unless it is missense and has a score."""
        effect = np.full(len(changes), np.nan, np.float32)
        place, column = self._place[changes.gene], COLUMN_OF_ENTRY[changes.entry]
        at = np.flatnonzero((place >= 0) & (column >= 0))
        place = place[at]
        shift = self.bounds[:-1] - self.reference.coding_bounds[self.genes] // 3
        level = self.levels[changes.ids[at] // codons.SLOTS + shift[place], column[at]]
        standardised = self.offset[place] + self.step[place] * level
        effect[at] = np.where(level == NO_LEVEL, np.nan, standardised)
        return effect

    def coverage(self, genes: Array | None = None) -> pd.DataFrame:
        """For these genes or all, the `missense_changes` that are possible, and those `scored`."""
        genes = np.arange(len(self.reference.genes)) if genes is None else genes
        scored = np.zeros(len(self.reference.genes), np.int64)
        scored[self.genes] = [np.count_nonzero(self.levels[a:b]) for a, b in pairwise(self.bounds)]
        possible = [
            _MISSENSE_CHANGES[gene_states(self.reference, gene)].sum() for gene in genes.tolist()
        ]
        names = self.reference.genes[["gene", "transcript"]].take(genes).reset_index(drop=True)
        return names.assign(missense_changes=possible, scored=scored[genes])

    def summary(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "genes": len(self.genes),
            "changes": int(np.count_nonzero(self.levels)),
        }
