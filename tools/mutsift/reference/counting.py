"""Counting the substitutions that are possible in a territory."""

from collections.abc import Iterator

import numpy as np

from mutsift.arrays import Array, expand_ranges, run_starts
from mutsift.reference.changes import Changes
from mutsift.reference.codons import Impact
from mutsift.reference.contexts import CHANNELS, NO_CHANNEL, OUTER_PAIRS
from mutsift.reference.index import Reference, SiteCounts
from mutsift.reference.intervals import Intervals

SITES_PER_BATCH = 100_000


def batches(sizes: Array, target: int = SITES_PER_BATCH) -> list[Array]:
    """The indices of `sizes`, cut into runs that each sum to about `target`."""
    batch = (np.cumsum(sizes) - sizes) // target
    return np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(batch)) + 1)


def count_sites(reference: Reference, intervals: Intervals) -> SiteCounts:
    genes, impacts, channels = len(reference.genes), len(Impact), len(CHANNELS)
    by_gene = np.zeros(genes * impacts * channels, dtype=np.int32)
    by_wide_channel = np.zeros(impacts * channels * OUTER_PAIRS, dtype=np.int64)
    codon_changes = np.zeros(genes * impacts, dtype=np.int32)
    hidden: list[Array] = []
    for every in _substitutions(reference, intervals):
        possible = every.take(every.wide_channel != NO_CHANNEL)
        hidden.append(every.ids[every.wide_channel == NO_CHANNEL])
        impact = possible.impact.astype(np.intp)
        cell = possible.gene * impacts + impact
        _tally(by_gene, cell * channels + possible.channel)
        _tally(by_wide_channel, impact * channels * OUTER_PAIRS + possible.wide_channel)
        is_first_route = (
            Changes.of_substitutions(reference, possible.ids, "codon").ids == possible.ids
        )
        _tally(codon_changes, cell[is_first_route])

    # A protein change has no mutability if an N hides any of its routes, not just the first.
    blocked = Changes.of_substitutions(reference, np.concatenate(hidden), "codon")
    blocked = Changes(reference, np.unique(blocked.ids))
    blocked = blocked.take(blocked.wide_channel != NO_CHANNEL)
    query, site = intervals.locate(reference.intervals.loci(blocked.site))
    counted = blocked.take(query[site == blocked.site[query]])
    np.subtract.at(codon_changes, counted.gene * impacts + counted.impact, 1)

    return SiteCounts(
        by_gene.astype(np.min_scalar_type(by_gene.max())).reshape(genes, impacts, channels),
        by_wide_channel.reshape(impacts, -1),
        count_distinct(reference, intervals, by_wide_channel),
        codon_changes.reshape(genes, impacts),
    )


def count_distinct(reference: Reference, intervals: Intervals, by_wide_channel: Array) -> Array:
    """Impact x channel, with a locus that two genes share counted once."""
    repeated = np.zeros(len(Impact) * len(CHANNELS), dtype=np.int64)
    again = _repeated_sites(reference, intervals)
    for sites in np.split(again, range(SITES_PER_BATCH, len(again), SITES_PER_BATCH)):
        possible = Changes.possible_at(reference, sites, "nucleotide")
        _tally(repeated, possible.impact.astype(np.intp) * len(CHANNELS) + possible.channel)
    return (by_wide_channel.reshape(-1, OUTER_PAIRS).sum(axis=1) - repeated).reshape(
        len(Impact), -1
    )


def _repeated_sites(reference: Reference, intervals: Intervals) -> Array:
    """The scorable sites whose locus an earlier gene scores too. An N in its codon may stop it."""
    shared = intervals.repeats()
    loci = np.sort(expand_ranges(shared.start, shared.length)[0])
    locus, site = intervals.locate(loci[run_starts(loci)])
    any_change = site * 4 + (reference.base_at(site) + 1) % 4
    is_scorable = reference.wide_channel(any_change) != NO_CHANNEL
    return np.sort(site[is_scorable][~run_starts(locus[is_scorable])])


def _substitutions(reference: Reference, intervals: Intervals) -> Iterator[Changes]:
    ordered = intervals.take(np.argsort(intervals.lowest_site))
    for batch in batches(ordered.length):
        sites, _ = expand_ranges(ordered.lowest_site[batch], ordered.length[batch])
        yield Changes.possible_at(reference, sites, "nucleotide")


def _tally(totals: Array, cells: Array) -> None:
    if len(cells):
        lowest = cells.min()
        counts = np.bincount(cells - lowest)
        totals[lowest : lowest + len(counts)] += counts
