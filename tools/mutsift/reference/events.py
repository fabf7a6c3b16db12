"""Indels and multi-base changes in genes: where they lie, and how they are written."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mutsift.arrays import Array, run_starts
from mutsift.reference import codons
from mutsift.reference.alleles import LETTERS, Alleles
from mutsift.reference.changes import Changes, Level, labelled
from mutsift.reference.codons import AMINO_ACIDS, SPLICE, UNKNOWN, Impact
from mutsift.reference.contigs import POSITION_BITS, split_locus
from mutsift.reference.edits import (
    CONSEQUENCES,
    FRAMESHIFT,
    INFRAME_INSERTION,
    ProteinChanges,
    edit_bases,
    edit_residues,
    residues,
    site_ids,
)
from mutsift.reference.index import Reference
from mutsift.reference.intervals import Intervals
from mutsift.reference.sequences import Sequences, leading_run

_IMPACT = np.full(len(CONSEQUENCES), Impact.ALTERING, np.int8)
_IMPACT[: len(codons.CONSEQUENCES)] = codons.IMPACT_OF_CONSEQUENCE
_IMPACT[FRAMESHIFT] = Impact.TRUNCATING
_INHERITED = {"protein_ids", "_allele_ids", "gene", "has_context", "twin", "_is_duplication"}


@dataclass(frozen=True, eq=False, repr=False)
class Events:
    """An array of indels and multi-base changes, each in one gene, at one level.

    At codon level, all that give one protein are one event, and `alleles` holds any of them, or
    none. An event at a splice site is its own at both levels, and has no protein change.
    `site` stands for the event in a panel: the middle of the first changed codon, or a splice site.
    """

    reference: Reference
    site: Array
    protein: ProteinChanges
    alleles: Alleles
    level: Level = "nucleotide"

    @classmethod
    def of_alleles(cls, reference: Reference, alleles: Alleles) -> tuple[Self, Array]:
        """An event for each aligned allele and gene that it changes, and its allele's index."""
        owner, site, shift, inside = _in_genes(reference, alleles)
        alleles = alleles.take(owner)
        strand = reference.genes["strand"].to_numpy()[reference.gene_of(site)]
        inserted = alleles.shifted(shift).alt_on(strand)
        # A change over either end of the coding sequence counts from there.
        outside = alleles.ref.lengths - inside
        is_substituted = alleles.growth == 0
        begins_outside = np.isin(site, reference.coding_bounds) & (outside > 0)
        inserted = inserted.part(
            outside * (is_substituted & begins_outside),
            np.where(is_substituted, inside, inserted.lengths * ~begins_outside),
        )
        is_splice = site >= reference.coding_bounds[-1]
        edited = edit_bases(
            reference,
            site * ~is_splice,
            np.where(is_splice, 1, inside),
            inserted.part(np.zeros_like(site), inserted.lengths * ~is_splice),
        )
        protein = ProteinChanges(
            edited.codon,
            np.where(is_splice, SPLICE, edited.consequence).astype(np.int8),
            edited.removed * ~is_splice,
            edited.peptide.part(np.zeros_like(site), edited.peptide.lengths * ~is_splice),
        )
        site = np.where(is_splice, site, protein.codon * 3 + 1)
        return cls(reference, site, protein, alleles), owner

    @classmethod
    def from_protein(
        cls,
        reference: Reference,
        genes: Sequence[int] | Array,
        kinds: Sequence[str] | Array,
        first: Sequence[int] | Array,
        last: Sequence[int] | Array,
        inserted: Sequence[str],
    ) -> Self:
        """Codon-level events from the parts of their names, which need not follow the 3' rule.

        The parts are the fields of `NamedChange`, from `kind` to `new`. `first` and `last` must be
        the numbers of residues in the protein.
        """
        genes, first, last = (np.asarray(each, np.int64) for each in (genes, first, last))
        kinds = np.asarray(kinds, str)
        codon, count = first - _numbering(reference)[genes], last + 1 - first
        copied = Sequences.read(
            lambda rows, k: residues(reference, codon[rows] + k), count * (kinds == "duplication")
        )
        protein = edit_residues(
            reference,
            codon + (kinds == "insertion"),
            count * np.isin(kinds, ["deletion", "delins", "substitution"]),
            copied.followed_by(Sequences.of_text(list(inserted), AMINO_ACIDS)),
            kinds == "frameshift",
        )
        nothing = Sequences.empty(len(genes))
        alleles = Alleles.of(np.zeros_like(genes), nothing, nothing)
        return cls(reference, protein.codon * 3 + 1, protein, alleles, "codon")

    def __len__(self) -> int:
        return len(self.site)

    def __repr__(self) -> str:
        return f"<Events: {len(self):,} at {self.level} level>"

    def take(self, chosen: Array | slice) -> Self:
        protein, alleles = self.protein.take(chosen), self.alleles.take(chosen)
        taken = replace(self, site=self.site[chosen], protein=protein, alleles=alleles)
        # Every group takes its events from the cohort's, and so inherits what is known of them.
        vars(taken).update(
            {name: vars(self)[name][chosen] for name in _INHERITED & set(vars(self))}
        )
        return taken

    def followed_by(self, other: Self) -> Self:
        ours, theirs = self.protein, other.protein
        protein = ProteinChanges(
            np.append(ours.codon, theirs.codon),
            np.append(ours.consequence, theirs.consequence),
            np.append(ours.removed, theirs.removed),
            Sequences.stacked([ours.peptide, theirs.peptide]),
        )
        alleles = Alleles.stacked([self.alleles, other.alleles])
        site = np.append(self.site, other.site)
        return replace(self, site=site, protein=protein, alleles=alleles)

    @property
    def ids(self) -> Array:
        """Equal for equal events, and in the order of their sites."""
        return self.protein_ids if self.level == "codon" else self._allele_ids

    @cached_property
    def protein_ids(self) -> Array:
        """The ids at codon level."""
        return np.where(self.is_splice, self._allele_ids, self.protein.ids)

    @cached_property
    def _allele_ids(self) -> Array:
        return site_ids(self.site, self.alleles.hashes())

    def as_proteins(self) -> Self:
        """The same rows at codon level."""
        proteins = replace(self, level="codon")
        vars(proteins).update({name: vars(self)[name] for name in _INHERITED & set(vars(self))})
        return proteins

    def distinct(self) -> tuple[Self, Array]:
        """Each event once, in the order of the ids, and where each of these went."""
        _, first, row = np.unique(self.ids, return_index=True, return_inverse=True)
        return self.take(first), row

    @cached_property
    def at_codon_level(self) -> tuple[Self, Array]:
        """The distinct protein changes, and which of them each event makes."""
        _, first, row = np.unique(self.protein_ids, return_index=True, return_inverse=True)
        return self.take(first).as_proteins(), row

    @cached_property
    def gene(self) -> Array:
        return self.reference.gene_of(self.site)

    @property
    def consequence(self) -> Array:
        """Indices into CONSEQUENCES."""
        return self.protein.consequence

    @property
    def impact(self) -> Array:
        return _IMPACT[self.consequence]

    @property
    def is_splice(self) -> Array:
        return self.consequence == SPLICE

    @property
    def makes_stop(self) -> Array:
        return self.consequence == codons.NONSENSE

    @cached_property
    def has_context(self) -> Array:
        """False where an N in the genome hides the protein change."""
        peptide, first, last = self.protein.peptide, *self._span
        is_known = leading_run(lambda rows, k: peptide.at(rows, k) != UNKNOWN, peptide.lengths)
        ends = np.maximum(residues(self.reference, first), residues(self.reference, last))
        return self.is_splice | ((is_known == peptide.lengths) & (ends != UNKNOWN))

    @cached_property
    def twin(self) -> Array:
        """The id of the codon-level change of the same name that one SNV makes, or -1."""
        reference, protein = self.reference, self.protein
        rows = np.flatnonzero(protein.is_substitution)
        sites = (protein.codon[rows, None] * 3 + np.arange(3)).ravel()
        snvs = Changes.possible_at(reference, sites, "nucleotide")
        makes_it = snvs.new_amino_acid.reshape(-1, 9) == protein.peptide.at(rows, 0 * rows)[:, None]
        first_route = snvs.ids.reshape(-1, 9)[np.arange(len(rows)), makes_it.argmax(axis=1)]
        exists = makes_it.any(axis=1) & Changes(reference, first_route, "codon").has_context
        twin = np.full(len(self), -1)
        twin[rows[exists]] = first_route[exists]
        return twin

    @cached_property
    def _is_duplication(self) -> Array:
        protein, reference = self.protein, self.reference
        size = protein.peptide.lengths
        source = protein.codon - size
        may_be = (self.consequence == INFRAME_INSERTION) & (
            source * 3 >= reference.coding_bounds[self.gene]
        )

        def is_copy(rows: Array, k: Array) -> Array:
            return protein.peptide.at(rows, k) == residues(reference, source[rows] + k)

        return may_be & (leading_run(is_copy, size * may_be) == size)

    @cached_property
    def _span(self) -> tuple[Array, Array]:
        """The first and last codons in the name."""
        protein, is_copy = self.protein, self._is_duplication
        before = np.where(is_copy, protein.peptide.lengths, self.consequence == INFRAME_INSERTION)
        return protein.codon - before, protein.codon + np.maximum(protein.removed - 1, 0) - is_copy

    @property
    def codon_number(self) -> Array:
        """The first residue in the name; meaningless at splice sites."""
        return self._span[0] + _numbering(self.reference)[self.gene]

    @property
    def last_codon_number(self) -> Array:
        return self._span[1] + _numbering(self.reference)[self.gene]

    def names(self) -> pa.Array:
        """`p.E746_A750del`, `p.W288fs`, `p.V600K`, or `c.375+1_375+4del` at a splice site."""
        protein, is_silent = self.protein, self.consequence == codons.SILENT
        first, last = (
            _joined(
                pa.array(list(AMINO_ACIDS)).take(
                    Changes(self.reference, codon * codons.SLOTS).old_amino_acid
                ),
                _digits(number),
            )
            for codon, number in zip(
                self._span, (self.codon_number, self.last_codon_number), strict=True
            )
        )
        size = protein.peptide.lengths
        verbs = {
            "=": is_silent,
            "": protein.is_substitution,
            "?": self.consequence == codons.START_LOST,
            "fs": protein.removed + size == 0,
            "del": size == 0,
            "dup": self._is_duplication,
            "ins": protein.removed == 0,
        }
        peptide = pc.if_else(
            is_silent | self._is_duplication, "", protein.peptide.text(AMINO_ACIDS)
        )
        names = _joined("p.", _stretch(first, last), _first_true(verbs, "delins"), peptide)
        is_splice = self.is_splice
        if not is_splice.any():
            return names
        splice = _coding_names(self.reference, self.gene[is_splice], self.alleles.take(is_splice))
        return pc.replace_with_mask(names, pa.array(is_splice), splice)

    def genomic_columns(self) -> dict[str, pa.Array]:
        contig = split_locus(self.alleles.start)[0]
        return {"chrom": labelled(contig, self.reference.contigs.names), **self.alleles.columns()}

    def columns(self) -> dict[str, pa.Array]:
        """The columns that name these events in a table, as `Changes.columns` gives them."""
        genes = self.reference.genes
        return {
            **{name: labelled(self.gene, genes[name]) for name in ("gene", "transcript")},
            "mutation": self.names(),
            "consequence": labelled(self.consequence, CONSEQUENCES),
            **(self.genomic_columns() if self.level == "nucleotide" else {}),
        }


def _numbering(reference: Reference) -> Array:
    """For each gene, what turns a codon into its residue's number."""
    return reference.genes["first_codon"].to_numpy() - reference.coding_bounds[:-1] // 3


def _in_genes(reference: Reference, alleles: Alleles) -> tuple[Array, Array, Array, Array]:
    """For each allele and gene that it changes: the allele, its first site, the shift that spells
    it there, and how many of its bases are sites.

    A spelling within an exon wins. A splice site is hit only if no spelling spares it.
    """
    runs = reference.intervals
    owner, at = runs.overlaps(alleles.start - 1, alleles.end + alleles.slack + 1)
    low, size = alleles.start[owner], alleles.ref.lengths[owner]
    high = low + alleles.slack[owner]
    start, end, is_forward = runs.start[at], runs.start[at] + runs.length[at], runs.step[at] > 0
    gene, is_exon = reference.gene_of(runs.site[at]), runs.site[at] < reference.coding_bounds[-1]

    leftmost, rightmost = np.maximum(low, start), np.minimum(high, end - size)
    fits = is_exon & (leftmost <= rightmost)
    is_hit = fits | ((high < end) & (low + size > start))
    is_hit &= split_locus(low)[1] + size > reference.genes["start"].to_numpy()[gene]
    is_hit &= split_locus(high)[1] <= reference.genes["end"].to_numpy()[gene]

    spelled = np.where(
        fits, np.where(is_forward, rightmost, leftmost), np.where(is_forward, high, low)
    )
    first, stop = np.maximum(spelled, start), np.minimum(spelled + size, end)
    site = runs.site[at] + np.where(is_forward, first - start, start + 1 - stop)
    rows = np.flatnonzero(is_hit)
    rows = rows[np.lexsort([key[rows] for key in (site, is_exon, ~fits, gene, owner)])]
    rows = rows[run_starts(owner[rows], gene[rows])]
    return owner[rows], site[rows], (spelled - low)[rows], (stop - first)[rows]


def _coding_names(reference: Reference, gene: Array, alleles: Alleles) -> pa.Array:
    """HGVS names on the coding sequence, shifted to the 3' end as far as the bases are known."""
    strand = reference.genes["strand"].to_numpy()[gene]
    is_forward, growth = strand > 0, alleles.growth
    is_insertion = alleles.ref.lengths == 0
    is_copy = is_insertion & (alleles.slack >= growth)
    moved = alleles.shifted(alleles.slack * is_forward)
    flank = is_insertion & ~is_copy
    low = moved.start - flank - growth * (is_copy & is_forward)
    high = moved.end - 1 + flank + growth * (is_copy & ~is_forward)
    first, last = (
        _coding_positions(reference, gene, np.where(is_forward, one, other))
        for one, other in ((low, high), (high, low))
    )
    verbs = {"dup": is_copy, "ins": is_insertion, "del": alleles.alt.lengths == 0}
    bases = pc.if_else(is_copy, "", moved.alt_on(strand).text(LETTERS))
    return _joined("c.", _stretch(first, last), _first_true(verbs, "delins"), bases)


def _along_gene(reference: Reference, gene: Array, loci: Array) -> Array:
    """A coordinate that grows from gene to gene, and in each along its strand."""
    strand = reference.genes["strand"].to_numpy()[gene]
    return (gene.astype(np.int64) << POSITION_BITS + 2) + split_locus(loci)[1] * strand


@lru_cache(maxsize=1)
def _exons(reference: Reference) -> tuple[Intervals, Array]:
    """The exons in the order of their sites, and where each begins along its gene."""
    runs = reference.intervals.transposed
    exons = runs.take(runs.start < reference.coding_bounds[-1])
    return exons, _along_gene(reference, reference.gene_of(exons.start), exons.site)


def _coding_positions(reference: Reference, gene: Array, loci: Array) -> pa.Array:
    """`375` in an exon, and `375+4` or `376-2` from the nearest one."""
    exons, begins = _exons(reference)
    wanted = _along_gene(reference, gene, loci)
    after = np.searchsorted(begins, wanted, side="right")
    both = np.clip([after - 1, after], 0, len(begins) - 1)
    inside = np.clip(wanted - begins[both], 0, exons.length[both] - 1)
    beyond = wanted - begins[both] - inside
    nearer = np.abs(beyond).argmin(axis=0), np.arange(len(gene))
    number = exons.start[both[nearer]] + inside[nearer] + 3 * _numbering(reference)[gene] - 2
    beyond = beyond[nearer]
    offset = _joined(pc.if_else(beyond > 0, "+", ""), _digits(beyond))
    return _joined(_digits(number), pc.if_else(beyond == 0, "", offset))


def _joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _digits(numbers: Array) -> pa.Array:
    return pa.array(numbers).cast(pa.string())


def _stretch(first: pa.Array, last: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(first, last), first, _joined(first, "_", last))


def _first_true(words: dict[str, Array], otherwise: str) -> pa.Array:
    chosen = np.select(list(words.values()), list(range(len(words))), len(words))
    return pa.array([*words, otherwise]).take(chosen)
