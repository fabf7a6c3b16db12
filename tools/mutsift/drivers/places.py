"""Whether a cohort shows anything at the place of a change.

One stop codon does what another does, so the gene may vouch for it. Missense and in-frame changes
are not interchangeable, and one that is asked about may be no somatic mutation at all.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mutsift.arrays import Array
from mutsift.background.fit import Background
from mutsift.cohort.cohort import Cohort
from mutsift.drivers.flags import Reads
from mutsift.drivers.selection.fit import protein_changes
from mutsift.drivers.selection.tallies import GENE_GAP, rows_in_genes
from mutsift.reference.changes import Changes
from mutsift.reference.codons import Impact
from mutsift.reference.events import Events

# Codons on either side: about a turn of a helix.
REACH = 4
LEAST_CARRIERS = 2


@dataclass(frozen=True, eq=False)
class Places:
    """The cohort's missense and in-frame changes in some genes."""

    codons: Array  # sorted; each change's, once for each carrier up to `LEAST_CARRIERS`
    recurrent: Array  # the ids of the substitutions that have so many
    recurrent_events: Array
    distrusted: Array  # the ids of those whose carriers, from a noisy source, count for nothing

    @classmethod
    def of(cls, cohort: Cohort, background: Background, reads: Reads, is_wanted: Array) -> Self:
        """`is_wanted` is a mask of the genes."""

        def placed(changes: Changes | Events, count: Array) -> tuple[Array, Array]:
            vouches = (changes.impact == Impact.ALTERING) & ~reads.is_suspect(changes)
            times = np.minimum(count, LEAST_CARRIERS) * vouches
            return _codons(changes).repeat(times), changes.ids[times == LEAST_CARRIERS]

        seen, events = background.counts.seen["codon"], cohort.event_carriers("codon")
        snvs, rows = seen.take(rows_in_genes(seen, is_wanted)), is_wanted[events.changes.gene]
        count = background.comparable(snvs, background.counts.observed_for(snvs))
        of_snvs, recurrent = placed(snvs, count)
        of_events, recurrent_events = placed(events.changes.take(rows), events.observed[rows])
        codons = np.sort(np.append(of_snvs, of_events))
        return cls(codons, recurrent, recurrent_events, snvs.ids[count == 0])

    def is_isolated(self, changes: Changes | Events) -> Array:
        """Unless it recurs, a change needs carriers around it: two, and its gene's average."""
        if isinstance(changes, Events):
            recurs = np.isin(replace(changes, level="codon").ids, self.recurrent_events)
            is_distrusted = np.zeros(len(changes), bool)
        else:
            ids = protein_changes(changes).ids
            recurs, is_distrusted = np.isin(ids, self.recurrent), np.isin(ids, self.distrusted)
        codon, gene, bounds = _codons(changes), changes.gene, changes.reference.coding_bounds // 3
        first, end = bounds[gene] + gene * GENE_GAP, bounds[gene + 1] + gene * GENE_GAP
        average = self._between(first, end) * (2 * REACH + 1) / (end - first)
        near = self._between(codon - REACH, codon + REACH + 1)
        is_backed = recurs | (near >= np.maximum(average, LEAST_CARRIERS))
        return (changes.impact == Impact.ALTERING) & (is_distrusted | ~is_backed)

    def _between(self, first: Array, end: Array) -> Array:
        return np.searchsorted(self.codons, end) - np.searchsorted(self.codons, first)


def _codons(changes: Changes | Events) -> Array:
    return changes.site // 3 + changes.gene * GENE_GAP
