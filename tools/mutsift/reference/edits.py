"""What replacing a stretch of a coding sequence does to its protein, in the terms of HGVS."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mutsift.arrays import Array
from mutsift.reference import codons
from mutsift.reference.alleles import base_beside
from mutsift.reference.codons import STOP, UNKNOWN
from mutsift.reference.contexts import BASE_OF_CODE, CONTEXTS, Role
from mutsift.reference.index import Reference
from mutsift.reference.sequences import Reader, Sequences, hashed, leading_run

CONSEQUENCES = (
    *codons.CONSEQUENCES,
    *("frameshift", "inframe_deletion", "inframe_insertion", "delins"),
)
FRAMESHIFT, INFRAME_DELETION, INFRAME_INSERTION, DELINS = range(
    len(codons.CONSEQUENCES), len(CONSEQUENCES)
)

_RESIDUE_OF_BASES = np.full((5, 5, 5), UNKNOWN, np.uint8)
_RESIDUE_OF_BASES[:4, :4, :4] = codons.TRANSLATION.reshape(4, 4, 4)


def translated(first: Array, second: Array, third: Array) -> Array:
    return _RESIDUE_OF_BASES[first, second, third]


def residues(reference: Reference, codon: Array) -> Array:
    """The translation of each codon, which is a site divided by 3."""
    return translated(*BASE_OF_CODE[reference.codes.reshape(-1, 3).take(codon, 0, mode="clip")].T)


def last_codons(reference: Reference, codon: Array) -> Array:
    """The last codon of the gene that holds each."""
    ends = reference.coding_bounds[1:] // 3
    return ends[np.searchsorted(ends, codon, side="right")] - 1


def site_ids(site: Array, hashes: Array) -> Array:
    """Ids that sort by site. Two events at one site share an id once in four billion pairs."""
    return site.astype(np.int64) << 32 | (hashes >> np.uint64(32)).astype(np.int64)


@dataclass(frozen=True, eq=False)
class ProteinChanges:
    """From `codon`, the first that differs, `removed` residues give way to `peptide`.

    Equal proteins give equal rows. Both are empty where the outcome is open: after a frameshift,
    a lost start or a lost stop. A peptide that holds a stop ends there.
    """

    codon: Array
    consequence: Array  # indices into CONSEQUENCES
    removed: Array
    peptide: Sequences

    def take(self, chosen: Array | slice) -> Self:
        codon, consequence, removed = (
            a[chosen] for a in (self.codon, self.consequence, self.removed)
        )
        return type(self)(codon, consequence, removed, self.peptide.take(chosen))

    @property
    def is_substitution(self) -> Array:
        return (self.removed == 1) & (self.peptide.lengths == 1)

    @property
    def ids(self) -> Array:
        hashes = hashed(self.consequence, self.removed, self.peptide.hashes())
        return site_ids(self.codon * 3 + 1, hashes)


def edit_bases(
    reference: Reference, site: Array, deleted: Array, inserted: Sequences
) -> ProteinChanges:
    """From each coding site on, `deleted` bases give way to `inserted`, on the gene's strand."""
    codon, lead = np.divmod(site, 3)
    last_site, growth = last_codons(reference, codon) * 3 + 2, inserted.lengths - deleted

    def new_base(rows: Array, offset: Array) -> Array:
        within = offset - lead[rows]
        is_after = within >= inserted.lengths[rows]
        source = site[rows] + within - is_after * growth[rows]
        nearest = np.minimum(source, last_site[rows])
        kept = base_beside(reference.codes[nearest], source - nearest)
        return np.where((within < 0) | is_after, kept, inserted.at(rows, within))

    def new_residue(rows: Array, k: Array) -> Array:
        return translated(*(new_base(rows, 3 * k + place) for place in range(3)))

    span = (lead + deleted + 2) // 3
    return _compared(reference, codon, span, growth // 3, growth % 3 != 0, new_residue)


def edit_residues(
    reference: Reference, codon: Array, removed: Array, peptide: Sequences, is_shifted: Array
) -> ProteinChanges:
    """From each codon on, `removed` residues give way to `peptide`, or the frame shifts."""
    growth = peptide.lengths - removed

    def new_residue(rows: Array, k: Array) -> Array:
        kept = residues(reference, codon[rows] + k - growth[rows])
        residue = np.where(k < peptide.lengths[rows], peptide.at(rows, k), kept)
        return np.where(is_shifted[rows], UNKNOWN, residue)

    return _compared(reference, codon, removed, growth, is_shifted, new_residue)


def _compared(
    reference: Reference, first: Array, span: Array, growth: Array, is_shifted: Array, new: Reader
) -> ProteinChanges:
    """`new` reads the altered protein from the codon `first` on; the edit touches `span` codons."""
    every, last = np.arange(len(first)), last_codons(reference, first)

    def is_unchanged(rows: Array, k: Array) -> Array:
        old = residues(reference, first[rows] + k)
        return (new(rows, k) == old) & (old != UNKNOWN)

    # Reading on to the first residue that differs is the 3' rule.
    limit = np.where(~is_shifted & (growth == 0), span, last + 1 - first)
    same = leading_run(is_unchanged, limit)
    is_silent = same == limit
    same[is_silent] = 0
    codon = first + same
    is_single = is_silent | (new(every, same) == STOP)
    is_open = is_shifted & ~is_single

    removed = np.maximum(span - same, np.maximum(-growth, 0))
    added = np.where(is_single | is_open, 0, removed + growth)

    def ends_alike(rows: Array, k: Array) -> Array:
        old = residues(reference, codon[rows] + removed[rows] - 1 - k)
        return new(rows, same[rows] + added[rows] - 1 - k) == old

    tail = leading_run(ends_alike, np.minimum(removed, added))
    removed, added = np.where(is_single, 1, removed - tail), np.where(is_single, 1, added - tail)
    before_stop = leading_run(lambda rows, k: new(rows, same[rows] + k) != STOP, added)
    stops = before_stop < added
    added = np.minimum(added, before_stop + 1)
    removed = np.where(stops, np.minimum(added, last + 1 - codon), removed)

    is_substitution = (removed == 1) & (added == 1)
    is_open |= (codon + removed > last) & ~stops & ~is_substitution
    is_first = (codon == 0) | (last_codons(reference, np.maximum(codon - 1, 0)) != last)
    loses_start = np.where(
        is_substitution, reference.codes[codon * 3] // CONTEXTS == Role.START, is_first
    )
    is_open |= loses_start & ~is_substitution
    removed[is_open] = added[is_open] = 0
    at_stop = (codon == last) & (residues(reference, codon) == STOP) & (removed + is_open > 0)
    outcomes = {
        codons.SILENT: is_silent,
        codons.START_LOST: loses_start,
        codons.STOP_LOST: at_stop,
        FRAMESHIFT: is_open,
        codons.NONSENSE: stops,
        codons.MISSENSE: is_substitution,
        INFRAME_DELETION: added == 0,
        INFRAME_INSERTION: removed == 0,
    }
    consequence = np.select(list(outcomes.values()), list(outcomes), DELINS).astype(np.int8)
    peptide = Sequences.read(lambda rows, k: new(rows, same[rows] + k), added)
    return ProteinChanges(codon, consequence, removed, peptide)
