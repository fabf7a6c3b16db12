"""What identifies a reference, and whether its parts agree with each other."""

import hashlib

import numpy as np

from mutsift.arrays import Array
from mutsift.reference import codons
from mutsift.reference.changes import Changes
from mutsift.reference.contexts import BASE_OF_CODE, CONTEXTS, NO_CHANNEL, OUTER_PAIRS, WIDE_CHANNEL
from mutsift.reference.contigs import split_locus
from mutsift.reference.counting import SITES_PER_BATCH, count_distinct
from mutsift.reference.index import GENE_COLUMNS, SITES_PER_INTRON, Reference


def checksum_of(reference: Reference) -> str:
    """Cohort files record this, so its recipe cannot change."""
    names = reference.genes[["gene", "transcript", "first_codon"]].to_csv(lineterminator="\n")
    digest = hashlib.sha256("\n".join([names, *reference.contigs.names]).encode())
    for array in (reference.codes, reference.intervals.start, reference.intervals.site):
        digest.update(array.data)
    return digest.hexdigest()


def is_consistent(reference: Reference) -> bool:
    """Verify a reference without a CRC: the checksum covers the sequence, and the rest follows."""
    checks = (_genes_agree, _introns_agree, _counts_agree)
    return checksum_of(reference) == reference.checksum and all(c(reference) for c in checks)


def _genes_agree(reference: Reference) -> bool:
    genes, runs = reference.genes, reference.intervals.transposed
    bounds, strand = reference.coding_bounds, genes["strand"].to_numpy()
    contig, first = split_locus(reference.intervals.loci(bounds[:-1]))
    _, last = split_locus(reference.intervals.loci(bounds[1:] - 1))
    sites = reference.splice_bounds[-1]
    # The bases of a partial codon at either end are no sites.
    is_exact = np.where(strand > 0, genes["start"], genes["end"]) == first
    return bool(
        set(GENE_COLUMNS) <= set(genes)
        and np.array_equal(runs.start + runs.length, np.append(runs.start[1:], sites))
        and np.array_equal(runs.step, strand[reference.gene_of(runs.start)])
        and [reference.contigs.names[at] for at in contig] == genes["chrom"].tolist()
        and (is_exact | (genes["first_codon"] > 1)).all()
        and (genes["start"] <= np.minimum(first, last)).all()
        and (genes["end"] >= np.maximum(first, last)).all()
    )


def _introns_agree(reference: Reference) -> bool:
    """The coding base that each intron is said to follow lies beside its donor site."""
    genes, bounds, loci = reference.genes, reference.coding_bounds, reference.intervals.loci
    donor = np.arange(bounds[-1], reference.splice_bounds[-1], SITES_PER_INTRON)
    gene = reference.gene_of(donor)
    place = reference.intron_offsets - 1 - 3 * (genes["first_codon"].to_numpy()[gene] - 1)
    inside = np.clip(place, 0, np.diff(bounds)[gene] - 1)
    is_beside = loci(bounds[gene] + inside) + genes["strand"].to_numpy()[gene] == loci(donor)
    is_right = np.where(place == inside, is_beside, abs(place - inside) < 3)
    return bool(is_right.all() and genes["introns"].sum() == len(donor))


def _counts_agree(reference: Reference) -> bool:
    counts = reference.counts
    by_channel = counts.by_wide_channel.reshape(*counts.distinct.shape, OUTER_PAIRS).sum(axis=2)
    distinct = count_distinct(reference, reference.intervals, counts.by_wide_channel)
    return (
        np.array_equal(counts.by_gene.sum(axis=0, dtype=np.int64), by_channel)
        and np.array_equal(counts.distinct, distinct)
        and np.array_equal(counts.codon_changes.sum(axis=0), _codon_changes(reference))
    )


def _codon_changes(reference: Reference) -> Array:
    """The distinct changes of each impact, from how often each codon occurs."""
    is_change = codons.IS_CHANGE & (codons.TO_FIRST_ROUTE == 0)
    impact = codons.IMPACT_OF_CONSEQUENCE[codons.CONSEQUENCE]
    # Each site's share of its codon's state; an unknown context lifts the sum above every state.
    beyond = len(is_change) // codons.SLOTS
    base, role = BASE_OF_CODE.astype(np.int16), np.arange(len(BASE_OF_CODE)) // CONTEXTS
    is_hidden = (WIDE_CHANNEL.reshape(-1, 4) == NO_CHANNEL).all(axis=1)
    shares = np.where(is_hidden, beyond, [role * 64 + base * 16, base * 4, base]).astype(np.int16)
    states, hidden = np.zeros(beyond, np.int64), []
    for start in range(0, len(reference.codes) // 3, SITES_PER_BATCH):
        codes = reference.codes.reshape(-1, 3)[start : start + SITES_PER_BATCH]
        state = (
            shares[0].take(codes[:, 0]) + shares[1].take(codes[:, 1]) + shares[2].take(codes[:, 2])
        )
        states += np.bincount(state, minlength=beyond)[:beyond]
        hidden.append(start + np.flatnonzero(state >= beyond))
    totals = np.bincount(impact, is_change * np.repeat(states, codons.SLOTS))
    sites = (3 * np.concatenate(hidden)[:, None] + np.arange(3)).ravel()
    rest = Changes.possible_at(reference, sites[sites < reference.splice_bounds[-1]], "codon")
    return totals + np.bincount(rest.impact[rest.has_context], minlength=len(totals))
