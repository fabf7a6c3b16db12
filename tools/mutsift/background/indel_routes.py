"""All the ways in which indels and multi-base changes can make a given protein change."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mutsift.arrays import Array, expand_ranges, look_up
from mutsift.background.indel_classes import (
    FIRST_DOUBLET,
    LONGEST_UNIT,
    MOST_SLACK,
    TO_DUPLICATION,
    coding_bases,
    deletions_at,
    find_tracts,
    length_shares,
)
from mutsift.reference.contexts import NO_CHANNEL
from mutsift.reference.edits import edit_bases, residues, translated
from mutsift.reference.event_classes import DOUBLET_CLASS
from mutsift.reference.events import Events
from mutsift.reference.sequences import Sequences, leading_run

# A shifted frame reads the old residues for this many bases only once in many thousand times.
_SILENT_REACH = 15


@dataclass(frozen=True, eq=False)
class Routes:
    """Each has an event that it makes, a class, and its share of that class's rate."""

    owner: Array
    classes: Array
    share: Array

    def of_events(self, rows: Array) -> "Routes":
        """Those of some of the events, whose rows are in order."""
        owner = look_up(rows, np.arange(len(rows)), self.owner, missing=-1)
        return Routes(*(each[owner >= 0] for each in (owner, self.classes, self.share)))


def routes_to(events: Events) -> Routes:
    """The slips, in-frame deletions and duplications, and doublets that make codon-level events.

    They follow from the gene and the protein change alone. Other frameshifts are too many and too
    much alike to be worth listing.
    """
    protein = events.protein
    is_open = (protein.removed + protein.peptide.lengths == 0) & ~events.is_splice
    growth = protein.peptide.lengths - protein.removed
    shifted = np.flatnonzero(is_open | (events.makes_stop & (growth == 0)))
    parts = [_slips(events, shifted), *_inframe(events, growth), *_doublets(events, growth)]
    return Routes(*map(np.concatenate, zip(*parts, strict=True)))


@lru_cache(maxsize=1)
def _routes_of_cohort(events: Events) -> Routes:
    return routes_to(events)


def routes_among(events: Events, of_cohort: Events) -> Routes:
    """`routes_to` for a group's events, which are among its cohort's, found once for all groups."""
    return _routes_of_cohort(of_cohort).of_events(np.searchsorted(of_cohort.ids, events.ids))


def _slips(events: Events, rows: Array) -> tuple[Array, Array, Array]:
    behind = _SILENT_REACH + MOST_SLACK
    width = behind + 3 + LONGEST_UNIT
    first = events.protein.codon[rows] * 3 - behind
    bases = coding_bases(events.reference, (first[:, None] + np.arange(width)).ravel())
    found = []
    for unit in (1, 2, 4, 5):
        at, classes = find_tracts(bases, unit)
        window, offset = np.divmod(at, width)
        is_near = (offset >= MOST_SLACK) & (offset < behind + 3)
        site = (first[window] + offset)[is_near]
        found.append((rows[window[is_near]], site, np.full(len(site), unit), classes[is_near]))
    owner, site, length, classes = (np.tile(np.concatenate(a), 2) for a in zip(*found, strict=True))
    return _those_that_match(
        events, owner, site, length, classes, np.arange(len(site)) * 2 >= len(site)
    )


def _inframe(events: Events, growth: Array) -> list[tuple[Array, Array, Array]]:
    reference, protein = events.reference, events.protein
    # Beyond the new residues of a duplication, a plain event leaves at most one at its junction.
    rows = np.flatnonzero(
        (growth != 0) & (np.minimum(protein.removed, protein.peptide.lengths) < 2)
    )
    codon, size = protein.codon[rows], np.abs(growth[rows])
    last = codon - size * (growth[rows] > 0)

    def repeats(among: Array, k: Array) -> Array:
        before = last[among] - 1 - k
        return residues(reference, before) == residues(reference, before + size[among])

    first = last - 1 - leading_run(repeats, np.maximum(last, 0))
    site, at = expand_ranges(first * 3, (last + 1 - first) * 3)
    is_last, classes = deletions_at(reference, site, size[at] * 3)
    site, at = site[is_last], at[is_last]
    owner = rows[at]
    return [
        _those_that_match(events, owner, site, size[at] * 3, classes[is_last], growth[owner] > 0)
    ]


def _those_that_match(
    events: Events, owner: Array, site: Array, length: Array, classes: Array, is_copy: Array
) -> tuple[Array, Array, Array]:
    """Of these deletions and duplications, those that make their owner's protein change."""
    reference, gene = events.reference, events.gene[owner]
    bounds = reference.coding_bounds
    rows = np.flatnonzero((site >= bounds[gene]) & (site + length < bounds[gene + 1]))
    start, size, copies = site[rows], length[rows], is_copy[rows]
    inserted = Sequences.read(lambda r, k: coding_bases(reference, start[r] + k), size * copies)
    made = edit_bases(reference, start + size * copies, size * ~copies, inserted)
    rows = rows[made.ids == events.ids[owner[rows]]]
    return owner[rows], classes[rows] + is_copy[rows] * TO_DUPLICATION, length_shares(length[rows])


def _doublets(events: Events, growth: Array) -> list[tuple[Array, Array, Array]]:
    """Within the one codon that changes, or across the boundary of the two."""
    protein, parts = events.protein, []
    new = np.indices((4, 4)).reshape(2, 1, -1)
    for codons, offset in ((1, 0), (1, 1), (2, 2)):
        rows = np.flatnonzero((growth == 0) & (protein.removed == codons))
        bases = [
            coding_bases(events.reference, protein.codon[rows, None] * 3 + place)
            for place in range(3 * codons)
        ]
        classes = DOUBLET_CLASS[bases[offset], bases[offset + 1], *new].astype(int)
        bases[offset : offset + 2] = new
        makes_it = classes != NO_CHANNEL
        for k in range(codons):
            wanted = protein.peptide.at(rows, np.full(len(rows), k))[:, None]
            makes_it &= translated(*bases[3 * k : 3 * k + 3]) == wanted
        owner = rows[np.nonzero(makes_it)[0]]
        parts.append((owner, FIRST_DOUBLET + classes[makes_it], np.ones(len(owner))))
    return parts
