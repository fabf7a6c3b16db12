"""The evidence that a gene's missense changes gather, whatever their number.

Repeats are patients who share one substitution. Regions are stretches of codons with many distinct
substitutions.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mutsift.arrays import Array, expand_ranges, run_starts
from mutsift.background.fit import Background
from mutsift.drivers.genes.tally import site_dispersion
from mutsift.reference.changes import Changes
from mutsift.reference.codons import SLOTS, Impact

# A region reaches this many codons to either side of a change.
REACHES = (0, 3, 12)
# Coverage and repair vary along a gene: the variance of a region's rate beyond its sites' own.
REGION_DISPERSION = 0.1
# Beside a region's own silent changes, its gene's rate weighs as much as this many.
LOCAL_WEIGHT = 5

_DEVIATES = np.arange(-3, 14, 0.5)
_LOG_DENSITY = -(_DEVIATES**2) / 2 - special.logsumexp(-(_DEVIATES**2) / 2)


@dataclass(frozen=True, eq=False)
class Clustering:
    """Per gene: two log Bayes factors, and the counts of its commonest substitution."""

    repeats: Array
    regions: Array
    most_carriers: Array
    most_events: Array  # in the tests of rate

    @property
    def evidence(self) -> Array:
        return np.stack([self.repeats, self.regions], axis=1)


def clustering_of(background: Background, weights: Array, impact: Impact) -> Clustering:
    """`weights` is the number of patients that each of the cohort's substitutions counts for."""
    seen = background.counts.seen["nucleotide"]
    rows = np.flatnonzero((seen.impact == impact) & (weights > 0) & (background.capped > 0))
    ids, gene, weights = seen.ids[rows], seen.gene[rows], weights[rows]
    total = background.unadjusted[:, impact]
    repeats = _repeats(background, ids, _Centres.of(gene, weights, len(total)), total)

    events = np.minimum(weights, background.capped[rows])
    level = np.bincount(gene, events, len(total)) / np.where(total > 0, total, 1)
    first = np.flatnonzero(run_starts(ids // SLOTS))
    distinct = np.add.reduceat(np.minimum(weights, 1), first)
    codon, centres = ids[first] // SLOTS, _Centres.of(gene[first], distinct, len(total))
    regions = [_regions(background, codon, centres, level, impact, each) for each in REACHES]
    most_carriers, most_events = np.ones(len(total)), np.zeros(len(total))
    np.maximum.at(most_carriers, gene, np.rint(weights))
    np.maximum.at(most_events, gene, events)
    by_region = special.logsumexp(regions, axis=0) - np.log(len(REACHES))
    return Clustering(repeats, by_region, most_carriers, most_events)


@dataclass(frozen=True, eq=False)
class _Centres:
    """Changes, each in turn the centre of a cluster.

    In a cluster, any number of the gene's other changes is equally likely to lie by the centre. The
    Bayes factor is the mean, over the centres, of that chance over the neutral one.
    """

    gene: Array
    weight: Array
    in_gene: Array  # per gene: the sum of the weights

    @classmethod
    def of(cls, gene: Array, weight: Array, genes: int) -> "_Centres":
        return cls(gene, weight, np.bincount(gene, weight, genes))

    @property
    def without_cluster(self) -> Array:
        """With nothing near it, a centre has a neutral chance of at most 1."""
        return -np.log(np.maximum(self.in_gene, 1))

    def promising(self, rows: Array, near: Array, share: Array) -> Array:
        """Those that may matter, by a rough chance. Leaving out the rest only lowers evidence."""
        size = self.in_gene[self.gene[rows]]
        mean = np.maximum(size - 1, near) * share
        high = np.flatnonzero(near > mean + 2 * np.sqrt(mean))
        near, mean = near[high], mean[high]
        log_chance = near * np.log(mean) - mean - special.gammaln(near + 1)
        return high[log_chance < np.log(self.weight[rows[high]] / size[high] ** 2)]

    def evidence(self, rows: Array, near: Array, share: Array, variance: Array) -> Array:
        """Per gene. `near` others lie by each of these centres, where `share` of them belong."""
        gene, size = self.gene[rows], np.maximum(self.in_gene, 1)
        others = np.maximum(size[gene] - 1, near)
        terms = np.log(self.weight[rows] / size[gene] ** 2)
        terms -= _log_chance(near, others, share, variance)
        logs = self.without_cluster
        np.logaddexp.at(logs, gene, terms)
        return logs


def _log_chance(near: Array, others: Array, share: Array, variance: Array) -> Array:
    """A binomial chance, at a place that has a log-normal factor and was hit once already."""
    spread = np.log1p(variance)[:, None]
    log_odds = special.logit(share.clip(1e-9, 0.99))[:, None] + spread / 2
    log_odds = log_odds + np.sqrt(spread) * _DEVIATES
    logs = near[:, None] * log_odds - others[:, None] * np.logaddexp(0, log_odds) + _LOG_DENSITY
    ways = -np.log1p(others) - special.betaln(near + 1, others - near + 1)
    return ways + np.logaddexp.reduce(logs, axis=1)


def _repeats(background: Background, ids: Array, centres: _Centres, total: Array) -> Array:
    rows = np.flatnonzero(centres.weight > 1)
    rate = background.before_gene_factor(Changes(background.counts.reference, ids[rows]))
    near, share = centres.weight[rows] - 1, rate / total[centres.gene[rows]]
    kept = centres.promising(rows, near, share)
    variance = np.full(len(kept), site_dispersion(background))
    return centres.evidence(rows[kept], near[kept], share[kept], variance)


def _regions(
    background: Background,
    codon: Array,
    centres: _Centres,
    level: Array,
    impact: Impact,
    reach: int,
) -> Array:
    """`level` is each gene's count over its expected one."""
    reference = background.counts.reference
    bounds = reference.coding_bounds // 3
    near = _within(codon + reach * centres.gene, centres.weight, reach)
    near -= np.minimum(centres.weight, 1)
    rows = np.flatnonzero(near > 0.5)
    by_length = (2 * reach + 1) / np.diff(bounds)
    rows = rows[centres.promising(rows, near[rows], by_length[centres.gene[rows]])]
    if not len(rows):
        return centres.without_cluster

    gene = centres.gene[rows]
    start = np.maximum(codon[rows] - reach, bounds[gene])
    end = np.minimum(codon[rows] + reach + 1, bounds[gene + 1])
    sites, region = expand_ranges(start * 3, (end - start) * 3)
    possible = Changes.possible_at(reference, sites, "nucleotide")
    rates = np.nan_to_num(background.before_gene_factor(possible)).reshape(-1, 3)
    impacts = possible.impact.reshape(-1, 3)
    level = level[gene]
    if impact != Impact.SILENT:
        silent_rate = np.bincount(region, (rates * (impacts == Impact.SILENT)).sum(axis=1))
        level = level * _local_factor(background, gene, start, end, silent_rate)
    is_hit = -np.expm1(-rates * (impacts == impact) * level[region, None]).sum(axis=1)
    hits, squares = (np.bincount(region, is_hit**power, len(rows)) for power in (1, 2))
    variance = REGION_DISPERSION + site_dispersion(background) * squares / hits**2
    return centres.evidence(rows, near[rows], hits / centres.in_gene[gene], variance)


def _local_factor(
    background: Background, gene: Array, start: Array, end: Array, silent_rate: Array
) -> Array:
    """How much more than their gene these stretches of codons mutate, by their silent changes.

    A well-covered exon, or one that a more mutable gene shares, gathers every kind of change.
    """
    seen = background.counts.seen["nucleotide"]
    first, last = np.searchsorted(seen.ids, [start * SLOTS, end * SLOTS])
    entry, stretch = expand_ranges(first, last - first)
    is_silent = seen.impact[entry] == Impact.SILENT
    found = np.bincount(stretch, background.capped[entry] * is_silent, len(gene))
    expected = silent_rate * background.silent_scale * background.gene_factor[gene]
    return np.maximum((LOCAL_WEIGHT + found) / (LOCAL_WEIGHT + expected), 1)


def _within(places: Array, weight: Array, reach: int) -> Array:
    """The weight within reach of each of these ascending places, its own included."""
    after = np.searchsorted(places, places + reach, side="right")
    before = np.cumsum(np.bincount(after))[:-1]
    running = np.append(0, np.cumsum(weight))
    return running[after] - running[before]
