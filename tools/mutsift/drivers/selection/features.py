"""What the rest of a cohort says about a change. No feature depends on the change's own count."""

from functools import cached_property

import numpy as np
from Bio.Align import substitution_matrices

from mutsift.arrays import Array
from mutsift.drivers.selection.tallies import EIGHTHS, Tallies, damped, place_of
from mutsift.effects.effects import Effects
from mutsift.reference import codons
from mutsift.reference.changes import Changes
from mutsift.reference.codons import AMINO_ACIDS, Impact
from mutsift.reference.contexts import BASE_OF_CODE
from mutsift.reference.index import Reference

STANDARD = AMINO_ACIDS[:20]
FLANK = 10
# Side-chain volumes in cubic angstroms (Zamyatnin 1972), in the order of AMINO_ACIDS.
_VOLUMES = np.array(
    [
        *(88.6, 108.5, 111.1, 138.4, 189.9, 60.1, 153.2, 166.7, 168.6, 166.7),
        *(162.9, 114.1, 112.7, 143.8, 173.4, 89.0, 116.1, 140.0, 227.8, 193.6),
    ]
)
# Residues that abound where a protein does not fold; they make up about half of all residues.
_IS_DISORDERED = np.array([letter in "AEGKPQS" for letter in AMINO_ACIDS])[codons.TRANSLATION]

_UNLIKENESS = -np.array(substitution_matrices.load("BLOSUM62").select(STANDARD))

WIDTHS = (5, 20, 160)
# Counts added to both sides of a ratio, so that thin evidence stays near no evidence.
GENE_PRIOR, WINDOW_PRIOR, CODON_PRIOR, REPEAT_PRIOR = 3.0, 1.0, 0.3, 2.0
MISSENSE_PER_CODON = 6
# In standard deviations. A skewed table of effects reaches 10.
MOST_EFFECT = 3


def _standardised(values: Array, among: Array) -> Array:
    """In standard deviations, with 0 for stops and unusual residues."""
    scores = (values - among.mean()) / among.std()
    return np.pad(scores, (0, len(AMINO_ACIDS) - len(STANDARD))).astype(np.float32)


# Old x new amino acid.
SEVERITY = _standardised(_UNLIKENESS, _UNLIKENESS[~np.eye(len(STANDARD), dtype=bool)])
VOLUME = _standardised(_VOLUMES, _VOLUMES)


def disorder(reference: Reference, codon: Array, gene: Array) -> Array:
    """How much the residues around each codon look unfolded: from -2.5 to 2.5, and usually 0."""
    first, end = (reference.coding_bounds[gene + side, None] // 3 for side in (0, 1))
    around = codon[:, None] + np.delete(np.arange(-FLANK, FLANK + 1), FLANK)
    codes = reference.codes.reshape(-1, 3).take(np.clip(around, first, end - 1), axis=0)
    bases = BASE_OF_CODE.take(codes) & 3
    is_disordered = _IS_DISORDERED.take(bases[..., 0] << 4 | bases[..., 1] << 2 | bases[..., 2])
    return (is_disordered.sum(axis=1) / (2 * FLANK) - 0.5) * 5


class Features:
    """The features of some changes of one impact, each worked out when it is first asked for."""

    def __init__(
        self,
        tallies: Tallies,
        impact: int,
        changes: Changes,
        counts: Array,
        expected: Array,
        effects: Effects | None = None,
    ) -> None:
        self._tallies, self._impact, self._changes = tallies, impact, changes
        self._counts, self.expected = counts, expected.astype(np.float32)
        self._effects = effects
        self.constant = np.ones(len(changes), dtype=np.float32)

    def term(self, name: str) -> Array:
        """A feature, or the product of two: "gene*severity"."""
        first, _, second = name.partition("*")
        return getattr(self, first) * getattr(self, second) if second else getattr(self, first)

    def _of_gene(self, values: Array) -> Array:
        return values.take(self._changes.gene).astype(np.float32)

    def _others(self, table: Array, impact: int, own: Array) -> Array:
        """The gene's total, less the change's own part in it."""
        total = table[:, impact].take(self._changes.gene)
        return np.maximum(total - own if impact == self._impact else total, 0).astype(np.float32)

    @cached_property
    def _own(self) -> Array:
        return damped(self._counts)

    def _enrichment(self, impact: int) -> Array:
        observed = self._others(self._tallies.damped, impact, self._own) / EIGHTHS
        expected = self._others(self._tallies.expected, impact, self.expected)
        return np.log((observed + GENE_PRIOR) / (expected + GENE_PRIOR))

    @cached_property
    def missense(self) -> Array:
        return self._enrichment(Impact.ALTERING)

    @cached_property
    def truncating(self) -> Array:
        return self._enrichment(Impact.TRUNCATING)

    @cached_property
    def _patients(self) -> Array:
        return self._others(self._tallies.patients, Impact.ALTERING, self._counts)

    @cached_property
    def recurrence(self) -> Array:
        """How much more often the gene's missense changes repeat than chance would have them."""
        tallies = self._tallies
        changes = self._others(tallies.changes, Impact.ALTERING, self._counts > 0)
        # A change that was seen is about 2.5 times as mutable as most, and repeats in half as many.
        repeats = 1.25 * changes * self._density(Impact.ALTERING) / MISSENSE_PER_CODON
        return np.log((self._patients - changes + REPEAT_PRIOR) / (repeats + REPEAT_PRIOR))

    @cached_property
    def selected(self) -> Array:
        """From 0 to 1, as the gene's missense changes outnumber those expected."""
        expected = self._of_gene(self._tallies.expected[:, Impact.ALTERING])
        ratio = np.square((self._patients + GENE_PRIOR) / (expected + GENE_PRIOR))
        return np.tanh(np.log1p(np.square(ratio / np.float32(np.e))) / 4)

    @cached_property
    def disabled(self) -> Array:
        """From 0 to 1, as truncating changes do: the mark of a tumour suppressor."""
        return np.tanh(np.maximum(self.truncating - 0.4, 0))

    @cached_property
    def focused(self) -> Array:
        """From 0 to 1, as missense changes gather in hotspots: the mark of an oncogene."""
        return np.tanh(np.maximum(self.recurrence, 0))

    def _density(self, impact: int) -> Array:
        """The count at a codon, if the gene's changes were spread evenly."""
        tallies = self._tallies
        enrichment = self.missense if impact == Impact.ALTERING else self.truncating
        expected = self._of_gene(tallies.expected[:, impact]) / self._of_gene(tallies.covered)
        return expected * np.exp(enrichment)

    @cached_property
    def _per_codon(self) -> Array:
        return self._density(self._impact)

    @cached_property
    def splice(self) -> Array:
        return (self._changes.consequence == codons.SPLICE).astype(np.float32)

    @cached_property
    def _offset(self) -> Array:
        """The number of codons before the change's own; 0 at a splice site."""
        changes = self._changes
        offset = changes.ids // codons.SLOTS - changes.reference.coding_bounds[changes.gene] // 3
        return offset * (self.splice == 0)

    @cached_property
    def _around(self) -> tuple[Array, list[Array]]:
        changes = self._changes
        place = place_of(changes) * (self.splice == 0)
        return self._tallies.track(self._impact).around(place, WIDTHS)

    def _window(self, index: int) -> Array:
        """The log ratio of the changes near the codon to an even share of the gene's."""
        width, before = WIDTHS[index], self._offset
        after = self._tallies.length.take(self._changes.gene) - 1 - before
        reach = np.cumsum(np.append(0, 1 - np.arange(1, width) / width), dtype=np.float32)
        span = reach.take(before, mode="clip") + reach.take(after, mode="clip")
        even = np.minimum(span, self._of_gene(self._tallies.covered)) * self._per_codon
        observed = self._around[1][index].astype(np.float32)
        return np.log((observed + WINDOW_PRIOR) / (even + WINDOW_PRIOR)) * (1 - self.splice)

    @cached_property
    def near(self) -> Array:
        return self._window(0)

    @cached_property
    def middle(self) -> Array:
        return self._window(1)

    @cached_property
    def far(self) -> Array:
        return self._window(2)

    @cached_property
    def region(self) -> Array:
        return (self.near + self.middle + self.far) / 2

    @cached_property
    def _codon(self) -> tuple[Array, Array, Array]:
        """The codon's other changes: their number, their patients, and an even share of these."""
        track, row = self._tallies.track(self._impact), self._around[0]
        changes = (track.changes.take(row) - (self._counts > 0)).astype(np.float32)
        patients = (track.patients.take(row) - self._counts).astype(np.float32)
        return changes, patients, self._per_codon * (1 - 1 / MISSENSE_PER_CODON)

    @cached_property
    def codon_variety(self) -> Array:
        changes, _, even = self._codon
        distinct = even / (1 + even / (MISSENSE_PER_CODON - 1))
        return np.log((changes + CODON_PRIOR) / (distinct + CODON_PRIOR))

    @cached_property
    def codon_repeats(self) -> Array:
        changes, patients, even = self._codon
        return np.log1p((patients - changes) / (1 + np.square(even)))

    @cached_property
    def _old(self) -> Array:
        return self._changes.old_amino_acid.astype(np.intp)

    @cached_property
    def _new(self) -> Array:
        return self._changes.new_amino_acid

    @cached_property
    def severity(self) -> Array:
        return SEVERITY.take(self._old * len(codons.AMINO_ACIDS) + self._new)

    @cached_property
    def _effect(self) -> Array:
        assert self._effects is not None
        return self._effects.of(self._changes)

    @cached_property
    def has_effect(self) -> Array:
        return np.isfinite(self._effect)

    @cached_property
    def effect(self) -> Array:
        return np.nan_to_num(self._effect).clip(-MOST_EFFECT, MOST_EFFECT)

    @cached_property
    def volume(self) -> Array:
        return VOLUME.take(self._old)

    @cached_property
    def proline(self) -> Array:
        return (self._new == codons.AMINO_ACIDS.index("P")).astype(np.float32)

    @cached_property
    def disabled_disorder(self) -> Array:
        """A product that is 0 in most genes, whose sequence therefore need not be read."""
        changes, product = self._changes, self.disabled.copy()
        rows = np.flatnonzero(product)
        codon = changes.ids[rows] // codons.SLOTS
        product[rows] *= disorder(changes.reference, codon, changes.gene[rows])
        return product

    @cached_property
    def tail(self) -> Array:
        """From 0 to 1 over the last fifth of the protein, where a stop removes little."""
        share = self._offset.astype(np.float32) / self._of_gene(self._tallies.length)
        return np.maximum(share * 5 - 4, 0)
