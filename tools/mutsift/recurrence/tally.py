"""Every possible change of a territory, tallied by consequence, mutability and recurrence.

An exome has some 85 million changes but few kinds of codon: those with the same bases and
neighbours have the same changes. So one codon of each kind is worked out, and the rest counted.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from mutsift.arrays import Array, expand_ranges
from mutsift.background.mutability import mutability
from mutsift.cohort.cohort import Cohort
from mutsift.reference.changes import Changes, Level
from mutsift.reference.codons import CONSEQUENCES, SILENT
from mutsift.reference.contexts import CONTEXTS, Role
from mutsift.reference.counting import batches

CODONS_PER_BATCH = 1_000_000
# What could be seen in a smaller share of the patients had fewer chances to recur, and is left out.
SEQUENCED_SHARE = 0.9

# A site's role and its middle three bases, from 1: all that decides its changes and their rates.
_codes = np.arange(len(Role) * CONTEXTS)
_SITE_KIND = (_codes // CONTEXTS * 125 + _codes // 5 % 125 + 1).astype(np.int32)
_SITE_KINDS = int(_SITE_KIND.max()) + 1
_WHOLE_CODON = 0b111


@dataclass(frozen=True, eq=False)
class Tally:
    """A cohort's changes at one level, under the 96 `rates`."""

    cohort: Cohort
    rates: Array
    level: Level

    @property
    def consequences(self) -> Array:
        """Those that count. Where silent changes were stripped, they would all look unobserved."""
        every = np.arange(len(CONSEQUENCES))
        shows_silent = 1 - self.cohort.patients["lacks_silent"].mean() >= SEQUENCED_SHARE
        return every if shows_silent else every[every != SILENT]

    def tally(self, genes: Array, owner: Array) -> Iterator[pd.DataFrame]:
        """Batches of whole genes: `owner`, `consequence`, `mutability`, `observed`, `changes`.

        `genes` are sorted rows of the reference, and those with one `owner[gene]` are pooled.
        """
        carriers = self.cohort.carriers(self.level)
        # A multi-base change can give a protein change none of whose SNVs was sequenced.
        is_possible = self.cohort.coverage.patients_for(carriers.changes) > 0
        for batch in batches(
            self.cohort.reference.genes["codons"].to_numpy()[genes], CODONS_PER_BATCH
        ):
            is_here = np.isin(carriers.changes.gene, genes[batch]) & is_possible
            seen, observed = carriers.changes.take(is_here), carriers.observed[is_here]
            rows = self._tally(genes[batch], owner, seen, observed)
            yield rows[np.isin(rows["consequence"], self.consequences) & rows["mutability"].notna()]

    def _tally(self, genes: Array, owner: Array, seen: Changes, observed: Array) -> pd.DataFrame:
        codon, held, gene = self._codons(genes)
        kind, kinds = pd.factorize(self._kind_keys(codon, held))
        example = np.empty(len(kinds), dtype=np.intp)
        example[kind] = np.arange(len(kind))
        changes, kind_of_change = self._changes_of(codon[example], held[example])

        chances = np.concatenate([mutability(each, self.rates) for each in (changes, seen)])
        value, values = pd.factorize(chances, sort=True, use_na_sentinel=False)
        consequence = np.concatenate([changes.consequence, seen.consequence]).astype(np.intp)
        cell, seen_cell = np.split(consequence * len(values) + value, [len(changes)])
        owners, cells = owner.max() + 1, len(CONSEQUENCES) * len(values)
        possible = _counts(owner[gene], kind, (owners, len(kinds))) @ _counts(
            kind_of_change, cell, (len(kinds), cells)
        )
        unseen = (possible - _counts(owner[seen.gene], seen_cell, (owners, cells))).tocoo()

        cell = np.concatenate([unseen.col, seen_cell])
        columns = {
            "owner": np.concatenate([unseen.row, owner[seen.gene]]),
            "consequence": cell // max(len(values), 1),
            "mutability": values[cell % max(len(values), 1)],
            "observed": np.concatenate([np.zeros(unseen.nnz, np.int64), observed]),
            "changes": np.concatenate([unseen.data, np.ones(len(seen), np.int64)]),
        }
        return pd.DataFrame(columns, copy=False)

    def _codons(self, genes: Array) -> tuple[Array, Array, Array]:
        """The genes' codons, a bit for each sequenced site, and the gene of each.

        Splice sites are stored in threes across genes, so each stands here as a codon of its own.
        """
        reference, territory = self.cohort.reference, self.cohort.territory
        (codon, gene), (splice, splice_gene) = (
            expand_ranges(bounds[genes], np.diff(bounds)[genes])
            for bounds in (reference.coding_bounds // 3, reference.splice_bounds)
        )
        held = np.full(len(codon), _WHOLE_CODON, dtype=np.uint8)
        if not territory.is_whole:
            is_held = territory.holds((codon[:, None] * 3 + np.arange(3)).ravel())
            held = is_held.reshape(-1, 3) @ np.array([1, 2, 4], dtype=np.uint8)
        splice_held = (territory.holds(splice) << splice % 3).astype(np.uint8)
        return (
            np.concatenate([codon, splice // 3]),
            np.concatenate([held, splice_held]),
            genes[np.concatenate([gene, splice_gene])],
        )

    def _kind_keys(self, codon: Array, held: Array) -> Array:
        reference = self.cohort.reference
        sites = _SITE_KIND.take(reference.codes.reshape(-1, 3).take(codon, axis=0))
        splice = np.flatnonzero(codon >= reference.coding_bounds[-1] // 3)
        sites[splice] *= held[splice, None] >> np.arange(3, dtype=np.uint8) & 1
        return ((sites[:, 0] * _SITE_KINDS + sites[:, 1]) * _SITE_KINDS + sites[:, 2]) << 3 | held

    def _changes_of(self, codon: Array, held: Array) -> tuple[Changes, Array]:
        """The changes that have a route through a held site, and each one's index in `codon`."""
        reference = self.cohort.reference
        index, position = np.nonzero(held[:, None] >> np.arange(3) & 1)
        routes = Changes.possible_at(reference, codon[index] * 3 + position, "nucleotide")
        ids = Changes.of_substitutions(reference, routes.ids, self.level).ids
        first = np.unique(ids, return_index=True)[1]
        return Changes(reference, ids[first], self.level), np.repeat(index, 3)[first]


def _counts(rows: Array, columns: Array, shape: tuple[int, int]) -> sparse.csr_array:
    """How often each cell occurs. The product sums repeats without the sort that scipy would do."""
    size = len(rows)
    ones, steps = np.ones(size, dtype=np.int64), np.arange(size + 1)
    by_row = sparse.csc_array((ones, rows, steps), shape=(shape[0], size)).tocsr()
    return by_row @ sparse.csr_array((ones, columns, steps), shape=(size, shape[1]))
