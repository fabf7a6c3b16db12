"""A cohort's protein changes, summed by gene and along each protein."""

from functools import cached_property

import numpy as np

from mutsift.arrays import Array, expand_ranges, look_up, run_starts
from mutsift.background.fit import Background
from mutsift.reference import codons
from mutsift.reference.changes import Changes
from mutsift.reference.codons import Impact

# Genes lie this many codons apart on one line, so that no window reaches into the next.
GENE_GAP = 200
# Damped counts are whole eighths: sums of them are exact, so a count can be taken out again.
EIGHTHS = 8


def damped(counts: Array) -> Array:
    """`1 + ln(count)` in eighths, or 0. One hotspot says little about the rest of its gene."""
    levels = np.arange(counts.max(initial=0) + 1)
    return np.round(EIGHTHS * (1 + np.log(np.maximum(levels, 1))) * (levels > 0)).take(counts)


def place_of(changes: Changes) -> Array:
    return changes.ids // codons.SLOTS + changes.gene * GENE_GAP


def rows_in_genes(changes: Changes, is_wanted: Array) -> Array:
    """Of changes in the order of their ids, without a pass over those of the other genes."""
    reference, genes = changes.reference, np.flatnonzero(is_wanted)
    bounds = 4 * np.stack([reference.coding_bounds, reference.splice_bounds])
    first, end = (np.searchsorted(changes.ids, bounds[:, g].ravel()) for g in (genes, genes + 1))
    return expand_ranges(first, end - first)[0]


class Track:
    """The observed changes of one impact, codon by codon."""

    def __init__(self, place: Array, counts: Array) -> None:
        # Empty codons before and after all others spare every look-up a check of its bounds.
        ends = np.append(np.flatnonzero(run_starts(place)), len(place))
        self.place = np.concatenate([[-GENE_GAP], place[ends[:-1]], [2.0**30]])
        self.changes = np.pad(np.diff(ends), 1)
        self.patients = np.pad(np.diff(np.append(0, np.cumsum(counts))[ends]), 1)
        running = np.append(0, np.cumsum(damped(counts)))[ends]
        self.damped = np.pad(np.diff(running), 1)
        self._ramp = np.append(0, np.cumsum(running * np.diff(self.place)))

    def around(self, place: Array, widths: tuple[int, ...]) -> tuple[Array, list[Array]]:
        """Each place's row here (0 if it has none), and the damped counts at other codons near it.

        Their weights fall in a straight line from 1 at the place to 0 at each of the widths: the
        second difference of a twice-summed count, which needs no pass over the codons between.
        """
        first, last = np.searchsorted(self.place, [place.min() - GENE_GAP, place.max() + GENE_GAP])
        span = slice(max(first - 1, 0), last + 1)
        known, ramp, place = self.place[span], self._ramp[span], place.astype(float)
        row = np.searchsorted(known, place) + span.start
        row *= self.place.take(row) == place
        twice, own = 2 * np.interp(place, known, ramp), self.damped.take(row)
        sides = (
            np.interp(place + w, known, ramp) + np.interp(place - w, known, ramp) for w in widths
        )
        return row, [((s - twice) / w - own) / EIGHTHS for s, w in zip(sides, widths, strict=True)]


class Tallies:
    """A cohort's protein changes, in all genes or those of a mask. Tables are gene x impact."""

    def __init__(self, background: Background, is_wanted: Array | None = None) -> None:
        self.background, self.expected = background, background.by_gene
        self.seen, observed = background.counts.seen["codon"], background.counts.observed["codon"]
        if is_wanted is not None:
            self.expected = self.expected * is_wanted[:, None]
            rows = rows_in_genes(self.seen, is_wanted)
            if len(rows) < len(observed):
                self.seen, observed = self.seen.take(rows), observed[rows]
        self.counts = background.comparable(self.seen, observed) * ~self.is_blind_to(self.seen)

        cell, size = self.seen.gene * len(Impact) + self.seen.impact, self.expected.size
        self.changes, self.patients, self.damped = (
            np.bincount(cell, each, size).reshape(self.expected.shape)
            for each in (self.counts > 0, self.counts, damped(self.counts))
        )
        self._tracks: dict[int, Track] = {}

    @cached_property
    def length(self) -> Array:
        return self.seen.reference.genes["codons"].to_numpy()

    @cached_property
    def covered(self) -> Array:
        """How many of each gene's codons were sequenced, and at least 1."""
        counts = self.background.counts.territory.counts, self.seen.reference.counts
        sequenced, whole = (each.codon_changes[:, Impact.ALTERING] for each in counts)
        return np.maximum(self.length * (sequenced / np.maximum(whole, 1)), 1)

    def track(self, impact: int) -> Track:
        if impact not in self._tracks:
            seen = self.seen
            is_coding = (seen.impact == impact) & (seen.consequence != codons.SPLICE)
            # A noisy source's lone carrier may count for nothing.
            rows = np.flatnonzero(is_coding & (self.counts > 0))
            self._tracks[impact] = Track(place_of(seen)[rows], self.counts[rows])
        return self._tracks[impact]

    def count_of(self, changes: Changes) -> Array:
        if changes is self.seen:
            return self.counts
        return look_up(self.seen.ids, self.counts, changes.ids)

    def is_blind_to(self, changes: Changes) -> Array:
        """True for the silent changes that nobody's data could have shown."""
        is_blind = np.zeros(len(changes), dtype=bool)
        coverage = self.background.counts.coverage
        if not coverage.all_have_silent:
            silent = np.flatnonzero(changes.impact == Impact.SILENT)
            is_blind[silent] = coverage.patients_at(changes.site[silent], with_silent=True) == 0
        return is_blind
