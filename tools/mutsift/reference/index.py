"""The coding index: every site that can be scored, and its place in genes and in the genome.

Sites are numbered gene after gene in reading order, stop codons included, so that `site // 3` is a
codon. The splice sites of all genes follow, four to an intron. A substitution is `site * 4 + new
base`, with the base read on the gene's strand.
"""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd

from mutsift.arrays import Array, expand_ranges
from mutsift.errors import InputError, counted, some_of, warn_of
from mutsift.reference.codons import SLOTS
from mutsift.reference.contexts import BASE_OF_CODE, CONTEXTS, WIDE_CHANNEL
from mutsift.reference.contigs import Contigs
from mutsift.reference.gene_names import loose, other_names
from mutsift.reference.intervals import Intervals

log = logging.getLogger(__name__)

SITES_PER_INTRON = 4
GENE_COLUMNS = ["gene", "gene_id", "transcript", "chosen_by", "chrom", "strand"]


@dataclass(frozen=True, eq=False, repr=False)
class SiteCounts:
    """How many substitutions are possible in a territory."""

    by_gene: Array  # gene x impact x channel
    by_wide_channel: Array  # impact x wide channel
    distinct: Array  # impact x channel; a locus in two genes counts once
    codon_changes: Array  # gene x impact: the distinct changes at codon level

    def changes(self, level: str) -> Array:
        """Gene x impact, at either level."""
        return self.codon_changes if level == "codon" else self.by_gene.sum(axis=2, dtype=np.int64)

    def __repr__(self) -> str:
        return f"<SiteCounts of {counted(self.distinct.sum(), 'substitution')}>"


@dataclass(frozen=True, eq=False, repr=False)
class Reference:
    """One transcript for each gene of a genome.

    `genes` has `gene`, `gene_id`, `transcript`, `chosen_by`, `chrom`, `strand` (1 or -1), `start`
    and `end` (of the coding sequence), `codons`, `introns` and `first_codon` (its number).
    """

    genes: pd.DataFrame
    contigs: Contigs
    codes: Array  # per site: see `contexts`
    intervals: Intervals
    intron_offsets: Array  # per intron: the coding position of the base before it
    counts: SiteCounts
    checksum: str

    def __repr__(self) -> str:
        name = " ".join(filter(None, ["Reference", self.contigs.build, self.checksum[:8]]))
        return f"<{name}: {counted(len(self.genes), 'gene')}>"

    @cached_property
    def coding_bounds(self) -> Array:
        """Gene g has the coding sites from `coding_bounds[g]` up to `coding_bounds[g + 1]`."""
        return np.concatenate([[0], np.cumsum(self.genes["codons"].to_numpy(np.int64) * 3)])

    @cached_property
    def splice_bounds(self) -> Array:
        sites = self.genes["introns"].to_numpy(np.int64) * SITES_PER_INTRON
        return self.coding_bounds[-1] + np.concatenate([[0], np.cumsum(sites)])

    def gene_of(self, sites: Array) -> Array:
        """Each site's row in `genes`."""
        starts = np.concatenate([self.coding_bounds[:-1], self.splice_bounds[:-1]])
        rows = np.tile(np.arange(len(self.genes)), 2)
        return rows[np.searchsorted(starts, sites, side="right") - 1]

    def sites_of(self, genes: Array) -> Array:
        """All sites of these genes: each gene's coding sites, then its splice sites."""
        bounds = np.stack([self.coding_bounds, self.splice_bounds], axis=1)
        starts = bounds[genes].ravel()
        return expand_ranges(starts, bounds[genes + 1].ravel() - starts)[0]

    def base_at(self, sites: Array) -> Array:
        """The reference base on the gene's strand."""
        return BASE_OF_CODE[self.codes[sites]]

    def wide_channel(self, substitutions: Array) -> Array:
        return WIDE_CHANNEL[
            self.codes[substitutions >> 2].astype(np.intp) * 4 + (substitutions & 3)
        ]

    def codon_state(self, codons: Array) -> Array:
        """Each codon's role and bases, as `codons` numbers them."""
        codes = self.codes.reshape(-1, 3).take(codons, axis=0)
        bases = BASE_OF_CODE[codes] & 3
        return codes[:, 0] // CONTEXTS * 64 + (bases[:, 0] << 4 | bases[:, 1] << 2 | bases[:, 2])

    def codon_entry(self, substitutions: Array) -> Array:
        """Each substitution's index into the tables of `codons`."""
        codon = substitutions // SLOTS
        return substitutions + (self.codon_state(codon) - codon) * SLOTS

    @cached_property
    def _rows_by_name(self) -> dict[str, int]:
        columns = [self.genes[name].tolist() for name in ("transcript", "gene_id", "gene")]
        return {name: row for column in columns for row, name in enumerate(column)}

    @cached_property
    def _rows_by_loose_name(self) -> dict[str, int]:
        return {loose(name): row for name, row in self._rows_by_name.items()}

    def _gene_row(self, name: str) -> int:
        if name in self._rows_by_name:
            return self._rows_by_name[name]
        rows = self._rows_by_loose_name
        if loose(name) in rows:
            return rows[loose(name)]
        # Symbols must match in case here, or a mouse's genes would be renamed as a human's.
        known = (n for n in other_names(name) if n in self._rows_by_name or n.startswith("ENSG"))
        return next((rows[n.upper()] for n in known if n.upper() in rows), -1)

    def gene_rows(self, names: Iterable[str]) -> Array:
        """Each name's row in `genes`, or -1.

        It may be a gene ID, a transcript ID or a symbol; for a human gene, an earlier or a later
        symbol too.
        """
        return np.fromiter(map(cache(self._gene_row), names), np.intp)

    def find_genes(self, names: Iterable[str], origin: object = "--genes") -> Array:
        """The sorted rows of the genes in a user's list. Names that match nothing are reported."""
        names = list(names)
        rows = self.gene_rows(names)
        report_unknown(names, rows >= 0, "genes", "the reference", self.genes["gene"], origin)
        return np.unique(rows[rows >= 0])


def report_unknown(
    names: Sequence[str], is_known: Array, kind: str, holder: str, known: pd.Series, origin: object
) -> list[str]:
    """Warn of the names in a user's list that match nothing, and refuse it if none matches."""
    unknown = [name for name, is_found in zip(names, is_known, strict=True) if not is_found]
    if len(unknown) == len(names):
        cause = f"{holder} has none of these {kind} ({some_of(unknown)})"
        raise InputError(cause, f"Use its names or IDs, such as {some_of(known[:2])}", path=origin)
    if unknown:
        gist = f"{origin}: {len(unknown):,} of {len(names):,} {kind} are not in {holder}"
        warn_of(log, gist, unknown, most=12)
    return unknown
