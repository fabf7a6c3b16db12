"""Changes of any length on the genome's forward strand, and their one spelling."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mutsift.arrays import Array
from mutsift.reference.contexts import BASES, COMPLEMENT, N
from mutsift.reference.contigs import split_locus
from mutsift.reference.index import Reference
from mutsift.reference.sequences import UNLIMITED, Sequences, hashed, leading_run

LETTERS = BASES + "N"
_PLACE_VALUES = 5 ** np.arange(4, -1, -1)


def base_beside(codes: Array, distance: Array) -> Array:
    """The base so far downstream of each site with this code; N beyond its context."""
    bases = codes // _PLACE_VALUES.take(distance + 2, mode="clip") % 5
    return np.where(np.abs(distance) > 2, N, bases)


def genome_bases(reference: Reference, loci: Array) -> Array:
    """Forward-strand bases. The reference knows its sites and two bases around them; else N."""
    runs = reference.intervals
    at = np.minimum(np.searchsorted(runs.reach, loci - 2, side="right"), len(runs.start) - 1)
    start, step = runs.start[at], runs.step[at]
    nearest = np.clip(loci, start, start + runs.length[at] - 1)
    codes = reference.codes[runs.site[at] + step * (nearest - start)]
    bases = base_beside(codes, (loci - nearest) * step)
    return np.where(step > 0, bases, COMPLEMENT[bases])


@dataclass(frozen=True, eq=False)
class Alleles:
    """Each replaces `ref`, which begins at the locus `start`, by `alt`.

    An insertion lies before `start`. Once aligned, a plain insertion or deletion is as far left as
    it goes, and `slack` is the number of bases by which it could move right with the same result.
    """

    start: Array
    ref: Sequences
    alt: Sequences
    slack: Array

    @classmethod
    def of(cls, start: Array, ref: Sequences, alt: Sequences) -> Self:
        return cls(start, ref, alt, np.zeros(len(start), np.int64))

    @classmethod
    def stacked(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([part.start for part in parts]),
            Sequences.stacked([part.ref for part in parts]),
            Sequences.stacked([part.alt for part in parts]),
            np.concatenate([part.slack for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.start)

    def take(self, chosen: Array | slice) -> Self:
        ref, alt = self.ref.take(chosen), self.alt.take(chosen)
        return type(self)(self.start[chosen], ref, alt, self.slack[chosen])

    @property
    def end(self) -> Array:
        return self.start + self.ref.lengths

    @property
    def growth(self) -> Array:
        return self.alt.lengths - self.ref.lengths

    @property
    def is_plain(self) -> Array:
        """An insertion or a deletion, and not both."""
        return (self.ref.lengths == 0) != (self.alt.lengths == 0)

    def hashes(self) -> Array:
        return hashed(self.start, self.ref.lengths, self.alt.hashes())

    def trimmed(self) -> Self:
        """Without the bases that both alleles begin or end with."""
        ref, alt = self.ref, self.alt
        shorter = np.minimum(ref.lengths, alt.lengths)
        head = leading_run(lambda rows, k: ref.at(rows, k) == alt.at(rows, k), shorter)

        def ends_alike(rows: Array, k: Array) -> Array:
            ours, theirs = (each.at(rows, each.lengths[rows] - 1 - k) for each in (ref, alt))
            return ours == theirs

        cut = head + leading_run(ends_alike, shorter - head)
        parts = (each.part(head, each.lengths - cut) for each in (ref, alt))
        return self.of(self.start + head, *parts)

    def aligned(self, reference: Reference) -> Self:
        # Where a repeat runs into an intron, its far end is unknown. Going to the end within the
        # exon first, whichever that is, gives the same answer from every spelling.
        rightmost = self.shifted(self._room(reference, 1))
        leftmost = rightmost.shifted(-rightmost._room(reference, -1))
        return replace(leftmost, slack=leftmost._room(reference, 1))

    def shifted(self, steps: Array) -> Self:
        """The same changes, spelled so many bases further right."""

        def turned(bases: Sequences) -> Sequences:
            lengths = bases.lengths
            return bases.read(lambda r, k: bases.at(r, (k + steps[r]) % lengths[r]), lengths)

        return self.of(self.start + steps, turned(self.ref), turned(self.alt))

    def _room(self, reference: Reference, direction: int) -> Array:
        edge = self.end if direction > 0 else self.start - 1
        size, is_insertion = np.abs(self.growth), self.growth > 0

        def repeats(rows: Array, k: Array) -> Array:
            offset = (k if direction > 0 else -1 - k) % size[rows]
            own = np.where(is_insertion[rows], self.alt.at(rows, offset), self.ref.at(rows, offset))
            return (own == genome_bases(reference, edge[rows] + direction * k)) & (own != N)

        return leading_run(repeats, self.is_plain * UNLIMITED)

    def alt_on(self, strand: Array) -> Sequences:
        """The new bases as a gene on that strand reads them."""
        alt = self.alt

        def base(rows: Array, k: Array) -> Array:
            reverse = COMPLEMENT[alt.at(rows, alt.lengths[rows] - 1 - k)]
            return np.where(strand[rows] > 0, alt.at(rows, k), reverse)

        return Sequences.read(base, alt.lengths)

    def columns(self) -> dict[str, pa.Array]:
        """`pos`, `ref` and `alt` as in a MAF: an insertion's position is the base before it."""
        ref, alt = (
            pc.if_else(each.lengths > 0, each.text(LETTERS), "-").dictionary_encode()
            for each in (self.ref, self.alt)
        )
        position = split_locus(self.start)[1] - (self.ref.lengths == 0)
        return {"pos": pa.array(position), "ref": ref, "alt": alt}
