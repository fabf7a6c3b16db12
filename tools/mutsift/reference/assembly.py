"""From coding exons and their sequence to the coding index."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mutsift.arrays import Array, expand_ranges, run_starts
from mutsift.reference.codons import ATG, CTG, STOP, TGA, TRANSLATION
from mutsift.reference.contexts import BASE_OF_BYTE, BASE_OF_CODE, COMPLEMENT, CONTEXTS, N, Role
from mutsift.reference.contigs import Contigs, locus
from mutsift.reference.counting import batches, count_sites
from mutsift.reference.index import GENE_COLUMNS, Reference, SiteCounts
from mutsift.reference.integrity import checksum_of
from mutsift.reference.intervals import Intervals

# Two splice bases, and two more for their context.
FLANK = 4
# Annotations bridge frameshifts in the genome with "introns" of a few bases, which are not spliced.
SHORTEST_INTRON = 10


def assemble(genes: pd.DataFrame, exons: pd.DataFrame, contigs: Contigs, text: bytes) -> Reference:
    """Build the index.

    `genes` has GENE_COLUMNS and `phase`, the bases before its first whole codon; it may have
    `is_complete`. `exons` has `gene`
    (a row of `genes`), and `start` and `end` (1-based, inclusive), in any order, stop codons
    included. `text` is the forward-strand sequence of each exon in that order, with FLANK bases on
    either side. Every gene must have at least one whole codon.
    """
    strand, phase = genes["strand"].to_numpy(np.int8), genes["phase"].to_numpy(np.int64)
    gene, start, end = (exons[name].to_numpy(np.int64) for name in ("gene", "start", "end"))
    text_start = np.cumsum(end - start + 1 + 2 * FLANK) - (end - start + 1 + FLANK)
    order = np.lexsort((start * strand[gene], gene))
    gene, start, end, text_start = gene[order], start[order], end[order], text_start[order]
    step, length = strand[gene], end - start + 1

    # Positions from here on are those of an exon's first base in reading order.
    position = np.where(step > 0, start, end)
    in_text = np.where(step > 0, text_start, text_start + length - 1)
    before = np.cumsum(length) - length
    before -= before[run_starts(gene)][gene]
    codons = (np.bincount(gene, length).astype(np.int64) - phase) // 3
    skipped = np.clip(phase[gene] - before, 0, length)
    kept = np.clip((phase + 3 * codons)[gene] - before, 0, length) - skipped

    gap = (position[1:] - position[:-1]) * step[1:] - length[:-1]
    donor = np.flatnonzero((gene[1:] == gene[:-1]) & (gap >= SHORTEST_INTRON))
    # A run is an exon's whole codons, or the two bases at either end of an intron.
    exon = np.concatenate([np.arange(len(gene)), np.stack([donor, donor + 1], axis=1).ravel()])
    splice_shift = np.stack([length[donor], np.full(len(donor), -2)], axis=1).ravel()
    shift = np.concatenate([skipped, splice_shift]) * step[exon]
    run_length = np.concatenate([kept, np.full(2 * len(donor), 2)])

    codes = _contexts(text, in_text[exon] + shift, run_length, step[exon])
    first_codon = 1 + (phase > 0)
    _assign_roles(codes, codons, phase == 0, np.asarray(genes.get("is_complete", True)))
    contig = contigs.find(genes["chrom"])[gene[exon]]
    reference = Reference(
        genes[GENE_COLUMNS]
        .reset_index(drop=True)
        .assign(
            strand=strand,
            start=np.minimum.reduceat(start, np.flatnonzero(run_starts(gene))),
            end=np.maximum.reduceat(end, np.flatnonzero(run_starts(gene))),
            codons=codons,
            introns=np.bincount(gene[donor], minlength=len(genes)),
            first_codon=first_codon,
        ),
        contigs,
        codes,
        _intervals(locus(contig, position[exon] + shift), run_length, step[exon]),
        (before + length + -phase[gene] % 3)[donor].astype(np.int32),
        SiteCounts(*[np.empty(0)] * 4),
        "",
    )
    counts = count_sites(reference, reference.intervals)
    return replace(reference, counts=counts, checksum=checksum_of(reference))


def _contexts(text: bytes, first: Array, length: Array, step: Array) -> Array:
    bases = BASE_OF_BYTE[np.frombuffer(text, np.uint8)]
    parts = []
    for batch in batches(length):
        offset, run = expand_ranges(np.zeros(len(batch), np.int64), length[batch])
        direction = step[batch][run].astype(np.int64)
        centre = first[batch][run] + offset * direction
        context = np.zeros(len(centre), dtype=np.uint16)
        for distance in range(-2, 3):
            base = bases[centre + distance * direction]
            context = context * 5 + np.where(direction > 0, base, COMPLEMENT[base])
        parts.append(context)
    # The last splice sites are padded to a group of three with unknown contexts.
    parts.append(np.full(-length.sum() % 3, CONTEXTS - 1, dtype=np.uint16))
    return np.concatenate(parts)


def _assign_roles(codes: Array, codons: Array, starts_whole: Array, is_complete: Array) -> None:
    ends = np.cumsum(codons)
    bases = BASE_OF_CODE[codes[: ends[-1] * 3]].reshape(-1, 3)
    codon = (bases[:, 0] << 4 | bases[:, 1] << 2 | bases[:, 2]) & 63
    role = np.full(len(codes) // 3, Role.SPLICE, dtype=np.uint16)
    coding = role[: ends[-1]]
    coding[:] = Role.ORDINARY
    # A TGA that translation runs through codes for selenocysteine.
    coding[codon == TGA] = Role.SELENOCYSTEINE
    last = ends - 1
    coding[last[TRANSLATION[codon[last]] == STOP]] = Role.ORDINARY
    first = ends - codons
    # MYC and WT1 start at a CTG. At the head of a fragment, it is far more likely a leucine.
    is_start = (codon[first] == ATG) | ((codon[first] == CTG) & is_complete)
    coding[first[is_start & starts_whole]] = Role.START
    coding[(bases == N).any(axis=1)] = Role.UNREADABLE
    codes += np.repeat(role * CONTEXTS, 3)


def _intervals(first_locus: Array, length: Array, step: Array) -> Intervals:
    backwards = (step < 0) * (length - 1)
    site = np.cumsum(length) - length + backwards
    runs = Intervals(first_locus - backwards, length.astype(np.int32), site.astype(np.int32), step)
    order = np.argsort(runs.start, kind="stable")
    return runs.take(order[length[order] > 0])
