"""Whether a cohort shows anything at the place of a change.

One stop codon does what another does, so the gene may vouch for it. Missense and in-frame changes
are not interchangeable, and one that is asked about may be no somatic mutation at all.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from mutsift.arrays import Array
from mutsift.cohort.cohort import Carriers, Cohort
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

    @classmethod
    def of(cls, cohort: Cohort, reads: Reads, is_wanted: Array) -> Self:
        """`is_wanted` is a mask of the genes."""

        def placed(carriers: Carriers[Any], rows: Array) -> tuple[Array, Array]:
            changes = carriers.changes.take(rows)
            vouches = (changes.impact == Impact.ALTERING) & ~reads.is_suspect(changes)
            times = np.minimum(carriers.observed[rows], LEAST_CARRIERS) * vouches
            return _codons(changes).repeat(times), changes.ids[times == LEAST_CARRIERS]

        snvs, events = cohort.carriers("codon"), cohort.event_carriers("codon")
        of_snvs, recurrent = placed(snvs, rows_in_genes(snvs.changes, is_wanted))
        of_events, recurrent_events = placed(events, is_wanted[events.changes.gene])
        return cls(np.sort(np.append(of_snvs, of_events)), recurrent, recurrent_events)

    def is_isolated(self, changes: Changes | Events) -> Array:
        """Unless it recurs, a change needs carriers around it: two, and its gene's average."""
        if isinstance(changes, Events):
            recurs = np.isin(replace(changes, level="codon").ids, self.recurrent_events)
        else:
            recurs = np.isin(protein_changes(changes).ids, self.recurrent)
        codon, gene, bounds = _codons(changes), changes.gene, changes.reference.coding_bounds // 3
        first, end = bounds[gene] + gene * GENE_GAP, bounds[gene + 1] + gene * GENE_GAP
        average = self._between(first, end) * (2 * REACH + 1) / (end - first)
        near = self._between(codon - REACH, codon + REACH + 1)
        is_backed = recurs | (near >= np.maximum(average, LEAST_CARRIERS))
        return (changes.impact == Impact.ALTERING) & ~is_backed

    def _between(self, first: Array, end: Array) -> Array:
        return np.searchsorted(self.codons, end) - np.searchsorted(self.codons, first)


def _codons(changes: Changes | Events) -> Array:
    return changes.site // 3 + changes.gene * GENE_GAP
