"""Substitutions and protein changes: what they are, and how they are written."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mutsift.arrays import Array, expand_ranges
from mutsift.errors import counted
from mutsift.reference import codons
from mutsift.reference.contexts import BASES, NO_CHANNEL, OUTER_PAIRS
from mutsift.reference.contigs import split_locus
from mutsift.reference.index import SITES_PER_INTRON, Reference

Level = Literal["codon", "nucleotide"]

_SPLICE_OFFSETS = ("+1", "+2", "-2", "-1")


@dataclass(frozen=True, eq=False, repr=False)
class Changes:
    """An array of changes at one level.

    At nucleotide level, an id is a substitution. At codon level, it is the first of the change's
    routes: the substitutions in that codon that give the same amino acid. A splice-site
    substitution is a change of its own at both levels.
    """

    reference: Reference
    ids: Array
    level: Level = "nucleotide"

    @classmethod
    def of_substitutions(cls, reference: Reference, substitutions: Array, level: Level) -> Self:
        """The change that each substitution makes."""
        if level == "codon":
            shift = codons.TO_FIRST_ROUTE[reference.codon_entry(substitutions)]
            return cls(reference, substitutions + shift, level)
        return cls(reference, substitutions, level)

    @classmethod
    def possible_at(cls, reference: Reference, sites: Array, level: Level) -> Self:
        """Every change at these sites, with or without a known context."""
        other_bases = (np.arange(3) >= reference.base_at(sites)[:, None]) + np.arange(3)
        ids = (sites[:, None] * 4 + other_bases).ravel()
        if level == "codon":
            ids = ids[codons.TO_FIRST_ROUTE[reference.codon_entry(ids)] == 0]
        return cls(reference, ids, level)

    def __repr__(self) -> str:
        return f"<{counted(len(self), 'change')} at {self.level} level>"

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, chosen: Array | slice) -> Self:
        return type(self)(self.reference, self.ids[chosen], self.level)

    @property
    def site(self) -> Array:
        return self.ids >> 2

    @cached_property
    def gene(self) -> Array:
        """Rows of `reference.genes`."""
        return self.reference.gene_of(self.site)

    @cached_property
    def entry(self) -> Array:
        """Indices into the tables of `codons`."""
        return self.reference.codon_entry(self.ids).astype(np.int16)

    @cached_property
    def consequence(self) -> Array:
        """Indices into `codons.CONSEQUENCES`."""
        return codons.CONSEQUENCE[self.entry]

    @cached_property
    def impact(self) -> Array:
        return codons.IMPACT_OF_CONSEQUENCE[self.consequence]

    @property
    def old_amino_acid(self) -> Array:
        """Indices into `codons.AMINO_ACIDS`."""
        return codons.OLD_AMINO_ACID[self.entry]

    @property
    def new_amino_acid(self) -> Array:
        return codons.NEW_AMINO_ACID[self.entry]

    @cached_property
    def wide_channel(self) -> Array:
        """Of the id's own substitution; at codon level, ask `routes`."""
        return self.reference.wide_channel(self.ids)

    @property
    def channel(self) -> Array:
        return self.wide_channel // OUTER_PAIRS

    @cached_property
    def routes(self) -> tuple[Self, Array]:
        """The substitutions that make the changes, and the index of the change that each makes."""
        if self.level == "nucleotide":
            return self, np.arange(len(self))
        at, owner = expand_ranges(codons.ROUTE_START[self.entry], codons.ROUTE_COUNT[self.entry])
        codon_start = self.ids // codons.SLOTS * codons.SLOTS
        return type(self)(self.reference, codon_start[owner] + codons.ROUTE_SLOTS[at]), owner

    @property
    def has_context(self) -> Array:
        """False where an N in the genome hides the context of any route."""
        routes, owner = self.routes
        return np.bincount(owner[routes.wide_channel == NO_CHANNEL], minlength=len(self)) == 0

    @property
    def codon_number(self) -> Array:
        """The residue's number in its protein; meaningless at splice sites."""
        reference = self.reference
        shift = reference.genes["first_codon"].to_numpy() - reference.coding_bounds[:-1] // 3
        return self.ids // codons.SLOTS + shift[self.gene]

    def names(self) -> pa.Array:
        """`p.V600E`, `p.R213*`, `p.L355=`, or `c.375+1G>A` at a splice site."""
        new = np.where(self.consequence == codons.SILENT, -1, self.new_amino_acid) + 1
        heads = [f"p.{letter}" for letter in codons.AMINO_ACIDS] + ["c."]
        tails = ["=", *codons.AMINO_ACIDS]
        head, number, tail = self.old_amino_acid, self.codon_number, new.astype(np.int16)

        splice = np.flatnonzero(self.consequence == codons.SPLICE)
        site = self.ids[splice] >> 2
        intron, place = np.divmod(site - self.reference.coding_bounds[-1], SITES_PER_INTRON)
        head[splice] = len(heads) - 1
        number[splice] = self.reference.intron_offsets[intron] + (place >= 2)
        ref = self.reference.base_at(site) & 3
        tail[splice] = len(tails) + place * 16 + ref * 4 + (self.ids[splice] & 3)
        tails += [f"{at}{old}>{alt}" for at in _SPLICE_OFFSETS for old in BASES for alt in BASES]

        digits = pa.array(number).cast(pa.string())
        return pc.binary_join_element_wise(
            pa.array(heads).take(head), digits, pa.array(tails).take(tail), ""
        )

    def gene_columns(self) -> dict[str, pa.Array]:
        genes = self.reference.genes
        return {name: labelled(self.gene, genes[name]) for name in ("gene", "transcript")}

    def genomic_columns(self) -> dict[str, pa.Array]:
        """`chrom`, `pos`, `ref` and `alt` of each id's substitution, on the forward strand."""
        reference = self.reference
        contig, position = split_locus(reference.intervals.loci(self.site))
        flip = (reference.genes["strand"].to_numpy() < 0)[self.gene] * np.uint8(3)
        return {
            "chrom": labelled(contig, reference.contigs.names),
            "pos": pa.array(position),
            "ref": labelled(reference.base_at(self.site) & 3 ^ flip, list(BASES)),
            "alt": labelled(self.ids & 3 ^ flip, list(BASES)),
        }

    def columns(self) -> dict[str, pa.Array]:
        """The columns that name these changes in a table."""
        return {
            **self.gene_columns(),
            "mutation": self.names(),
            "consequence": labelled(self.consequence, codons.CONSEQUENCES),
            **(self.genomic_columns() if self.level == "nucleotide" else {}),
        }


def labelled(indices: Array, labels: object) -> pa.Array:
    """A text column, without a copy of the text for each row."""
    text = pa.array(labels, pa.string())
    if isinstance(text, pa.ChunkedArray):
        text = text.combine_chunks()
    distinct = text.dictionary_encode()
    if len(distinct.dictionary) < len(text):
        indices = distinct.indices.to_numpy()[indices]
    return pa.DictionaryArray.from_arrays(indices.astype(np.int32), distinct.dictionary, safe=False)
