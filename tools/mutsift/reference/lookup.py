"""Finding changes in a reference: those that users name, and those of another reference."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from mutsift.arrays import Array, expand_ranges, look_up, stable_order
from mutsift.reference.changes import Changes, Level
from mutsift.reference.codons import AMINO_ACIDS, SLOTS
from mutsift.reference.contexts import BASES
from mutsift.reference.edits import residues
from mutsift.reference.events import Events
from mutsift.reference.index import SITES_PER_INTRON, Reference
from mutsift.reference.protein_names import NamedChange, parse_change

OUTSIDE_CODING = "outside coding sequence"
# Two transcripts agree at a change if this many residues on each side do, bar polymorphisms.
FLANK, MOST_DIFFERENCES = 10, 2

_NOT_CODING = re.compile(r"(?i)promot[eo]r|UTR|intron|stream|flank|c\.[-*]|^-\d")
_INTRON_PLACES = {1: 0, 2: 1, -2: 2, -1: 3}
_TOO_VAGUE = {
    "residue": "names a residue, not a change",
    "splice": "could be several splice-site changes; give its c. name or its coordinates",
}


@dataclass(frozen=True, eq=False)
class Found:
    """The changes that some rows make. A row has one for each gene, or none."""

    substitutions: Changes
    substitution_row: Array
    events: Events
    event_row: Array

    def for_each(self, rows: Array) -> "Found":
        """The changes of new rows, each of which stands for the one that `rows` gives it."""

        def pairs(owner: Array) -> tuple[Array, Array]:
            counts = np.bincount(owner, minlength=rows.max(initial=0) + 1)
            at, new = expand_ranges((np.cumsum(counts) - counts)[rows], counts[rows])
            return stable_order(owner)[at], new

        (snv, snv_row), (event, event_row) = map(pairs, (self.substitution_row, self.event_row))
        return Found(self.substitutions.take(snv), snv_row, self.events.take(event), event_row)

    def at(self, level: Level) -> "Found":
        """At codon level, an event with the protein change of an SNV becomes that change."""
        if level == "nucleotide":
            return self
        reference, events = self.events.reference, replace(self.events, level="codon")
        is_twin = events.twin >= 0
        ids = np.append(self.substitutions.ids, events.twin[is_twin])
        return Found(
            Changes.of_substitutions(reference, ids, level),
            np.append(self.substitution_row, self.event_row[is_twin]),
            events.take(~is_twin),
            self.event_row[~is_twin],
        )


def find_names(
    reference: Reference, genes: Sequence[str], texts: Sequence[str]
) -> tuple[Found, pd.DataFrame]:
    """The changes, and for each name its `gene`, `mutation`, and in `note` why it was not found.

    Where `genes` has no name, the gene must stand in front of the change.
    """
    changes = [parse_change(text) for text in texts]
    written = [_split(*each) for each in zip(genes, texts, changes, strict=True)]
    table = pd.DataFrame(written, columns=["gene", "mutation"], dtype=str)
    gene_rows = reference.gene_rows(table["gene"].tolist())
    table.loc[gene_rows >= 0, "gene"] = reference.genes["gene"].to_numpy()[
        gene_rows[gene_rows >= 0]
    ]
    proteins = {row: _Protein(reference, row) for row in set(gene_rows.tolist()) - {-1}}

    notes, substitutions, named = [], {}, {}
    for row, ((gene, text), change, gene_row) in enumerate(
        zip(written, changes, gene_rows, strict=True)
    ):
        found: int | NamedChange | str
        if gene_row < 0:
            found = f"the reference has no gene {gene}" if gene else "no gene is named"
        elif change is None:
            found = "not the name of a change in a protein or at a splice site; give coordinates"
        else:
            found = proteins[gene_row].find(change)
        if isinstance(found, NamedChange):
            named[row] = found
        elif isinstance(found, int):
            substitutions[row] = found
        elif _NOT_CODING.search(text):
            found = OUTSIDE_CODING
        notes.append(found if isinstance(found, str) else "")

    rows = np.array(list(named), np.intp)
    kinds, first, last, new = (
        [getattr(c, part) for c in named.values()] for part in ("kind", "first", "last", "new")
    )
    events = Events.from_protein(reference, gene_rows[rows], kinds, first, last, new)
    snvs = Changes(reference, np.array(list(substitutions.values()), np.int64))
    found_names = Found(snvs, np.array(list(substitutions), np.intp), events, rows)
    return found_names.at("codon"), table.assign(note=pd.array(notes, "str"))


def _split(gene: str, text: str, change: NamedChange | None) -> tuple[str, str]:
    if change is not None:
        return gene or change.gene, change.name
    first, rest = [*re.split(r"[\s:]+", text.strip(), maxsplit=1), ""][:2]
    return (gene, text) if gene else (first, rest)


class _Protein:
    """One gene's sequence, against which names are checked."""

    def __init__(self, reference: Reference, gene: int) -> None:
        self._reference, self._gene = reference, gene
        start, end = reference.coding_bounds[gene : gene + 2] // 3
        self._first = int(reference.genes["first_codon"].iat[gene])
        self._first_site = int(start) * 3
        self._transcript = reference.genes["transcript"].iat[gene]
        old = Changes(reference, np.arange(start, end) * SLOTS).old_amino_acid
        self._letters = "".join(np.array(list(AMINO_ACIDS))[old])

    def find(self, change: NamedChange) -> int | NamedChange | str:
        """A substitution, a protein change that fits the sequence, or why there is neither."""
        if change.kind in _TOO_VAGUE:
            return _TOO_VAGUE[change.kind]
        if change.kind == "nucleotide":
            return self._substitution(change)
        for number, written in ((change.first, change.old), (change.last, change.last_old)):
            if not 0 <= number - self._first < len(self._letters):
                return f"{self._transcript} has no residue {number}; is it another transcript's?"
            if written and written != (actual := self._letters[number - self._first]):
                # Clinics name some promoter changes like protein changes, but by their bases.
                may_be_bases = change.kind == "substitution" and {written, change.new} <= set(BASES)
                doubt = f", or a base {OUTSIDE_CODING}" * may_be_bases
                return (
                    f"residue {number} of {self._transcript} is {actual}, not {written}; "
                    f"is it another transcript's{doubt}?"
                )
        old = self._letters[change.first - self._first]
        if change.kind == "substitution":
            slots = (self._first_site // 3 + change.first - self._first) * 3 + np.arange(3)
            routes = Changes.possible_at(self._reference, slots, "codon")
            new = AMINO_ACIDS.index(old if change.new == "=" else change.new)
            if len(ids := routes.ids[routes.new_amino_acid == new]):
                return int(ids[0])
            if AMINO_ACIDS[new] == old:
                return f"no single substitution leaves {old}{change.first} as it is"
        return change

    def _substitution(self, change: NamedChange) -> int | str:
        reference = self._reference
        if change.intron_offset:
            if change.intron_offset not in _INTRON_PLACES:
                return OUTSIDE_CODING
            before = np.array([change.first - (change.intron_offset < 0)])
            site = int(_intron_after(reference, np.array([self._gene]), before)[0])
            if site < 0:
                return f"{self._transcript} has no intron there; is it another transcript's?"
            site += _INTRON_PLACES[change.intron_offset]
        else:
            offset = change.first - 1 - 3 * (self._first - 1)
            if not 0 <= offset < 3 * len(self._letters):
                return f"{self._transcript} has no coding base {change.first}"
            site = self._first_site + offset
        if (actual := BASES[reference.base_at(np.array([site]))[0]]) != change.old:
            return f"that base of {self._transcript} is {actual}; is it another transcript's?"
        return site * 4 + BASES.index(change.new)


def _intron_after(reference: Reference, gene: Array, coding_position: Array) -> Array:
    """The first splice site of the intron that follows each coding position, or -1."""
    owner = np.repeat(np.arange(len(reference.genes)), reference.genes["introns"])
    sites = reference.coding_bounds[-1] + np.arange(len(owner)) * SITES_PER_INTRON
    keys = owner << 32 | reference.intron_offsets
    return look_up(keys, sites, gene.astype(np.int64) << 32 | coding_position, missing=-1)


def lift(found: Found, target: Reference) -> Found:
    """The same changes in another reference, of those where the two transcripts agree."""
    snvs, events = found.substitutions, found.events
    site = _lifted_sites(snvs.reference, snvs.site, target)
    kept = np.flatnonzero(site >= 0)
    theirs = Changes(target, site[kept] * 4 + (snvs.ids[kept] & 3))
    same = _have_one_name(snvs.take(kept), theirs)
    snvs, snv_row = theirs.take(same), found.substitution_row[kept[same]]

    site = _lifted_sites(events.reference, events.site, target)
    kept = np.flatnonzero(site >= 0)
    ours, site = events.take(kept), site[kept]
    moved = target.intervals.loci(site) - ours.reference.intervals.loci(ours.site)
    alleles = replace(ours.alleles, start=ours.alleles.start + moved)
    events = Events(target, site, replace(ours.protein, codon=site // 3), alleles)
    same = _have_one_name(ours, events)
    return Found(snvs, snv_row, events.take(same), found.event_row[kept[same]])


def _have_one_name(ours: Changes | Events, theirs: Changes | Events) -> Array:
    return pc.equal(ours.names(), theirs.names()).to_numpy(zero_copy_only=False)


def same_genes(source: Reference, target: Reference) -> Array:
    """For each gene of `source`, its row in `target`, or -1."""
    by_id, by_name = (target.gene_rows(source.genes[key].tolist()) for key in ("gene_id", "gene"))
    return np.where(by_id >= 0, by_id, by_name)


def _lifted_sites(source: Reference, site: Array, target: Reference) -> Array:
    """The site with the same number in the same gene, or -1 if the residues around it differ."""
    gene = source.gene_of(site)
    theirs = same_genes(source, target)[gene]
    is_splice = site >= source.coding_bounds[-1]
    intron, place = np.divmod(site[is_splice] - source.coding_bounds[-1], SITES_PER_INTRON)
    offset = (
        site - source.coding_bounds[gene] + 3 * (source.genes["first_codon"].to_numpy()[gene] - 1)
    )
    offset[is_splice] = source.intron_offsets[intron] - 1

    def around(reference: Reference, gene: Array, step: int) -> tuple[Array, Array]:
        """A site near each, and its residue: -1 beyond the protein's ends."""
        start, end = reference.coding_bounds[gene], reference.coding_bounds[gene + 1]
        at = start + offset - 3 * (reference.genes["first_codon"].to_numpy()[gene] - 1 - step)
        is_inside = (at >= start) & (at < end)
        return at, np.where(is_inside, residues(reference, at // 3).astype(np.int8), -1)

    steps = range(-FLANK, FLANK + 1)
    differences = sum(around(source, gene, s)[1] != around(target, theirs, s)[1] for s in steps)
    lifted, residue = around(target, theirs, 0)
    after = _intron_after(target, theirs[is_splice], offset[is_splice] + 1)
    lifted[is_splice] = np.where(after >= 0, after + place, -1)
    return np.where((theirs >= 0) & (residue >= 0) & (differences <= MOST_DIFFERENCES), lifted, -1)
