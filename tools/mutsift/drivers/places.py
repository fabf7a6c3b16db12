"""Whether a cohort shows anything at the place of a change.

One stop codon does what another does, so the gene may vouch for it. Missense and in-frame changes
are not interchangeable, and one that is asked about may be no somatic mutation at all.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mutsift.arrays import Array
from mutsift.cohort.cohort import Carriers, Cohort
from mutsift.drivers.flags import Reads
from mutsift.drivers.selection.tallies import GENE_GAP, rows_in_genes
from mutsift.reference.changes import Changes
from mutsift.reference.codons import Impact
from mutsift.reference.events import Events

# Codons on either side: about a turn of a helix.
REACH = 4
LEAST_CARRIERS = 2


@dataclass(frozen=True, eq=False)
class Places:
    """Where the cohort's missense and in-frame changes lie, once for each carrier that matters."""

    codons: Array

    @classmethod
    def of(cls, cohort: Cohort, reads: Reads, is_wanted: Array) -> Self:
        """`is_wanted` is a mask of the genes."""

        def codons(carriers: Carriers[Any], rows: Array) -> Array:
            changes = carriers.changes.take(rows)
            vouches = (changes.impact == Impact.ALTERING) & ~reads.is_suspect(changes)
            times = np.minimum(carriers.observed[rows], LEAST_CARRIERS) * vouches
            return _codons(changes).repeat(times)

        snvs, events = cohort.carriers("codon"), cohort.event_carriers("codon")
        of_snvs = codons(snvs, rows_in_genes(snvs.changes, is_wanted))
        return cls(np.sort(np.append(of_snvs, codons(events, is_wanted[events.changes.gene]))))

    def is_isolated(self, changes: Changes | Events) -> Array:
        """A lone carrier vouches neither for that change nor for those around it."""
        codon = _codons(changes)
        first, end = np.searchsorted(self.codons, [codon - REACH, codon + REACH + 1])
        return (changes.impact == Impact.ALTERING) & (end - first < LEAST_CARRIERS)


def _codons(changes: Changes | Events) -> Array:
    return changes.site // 3 + changes.gene * GENE_GAP
