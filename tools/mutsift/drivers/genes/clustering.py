"""The evidence that a gene's missense changes gather, whatever their number.

Repeats are patients who share one substitution. Regions are stretches of codons with many distinct
substitutions. The same scores for silent changes are decoys: they show what gathers unselected.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mutsift.arrays import Array, expand_ranges
from mutsift.background.fit import Background
from mutsift.reference.changes import Changes
from mutsift.reference.codons import SLOTS, Impact

# A region reaches this many codons to either side of a change.
REACHES = (0, 3, 12)
# Coverage and repair vary along a gene: the variance of a region's rate beyond its sites' own.
REGION_DISPERSION = 0.1

# Decoys are extreme beyond the score that the model lets about one of them reach.
LEAST_EXTREME = 3
# The model's own tail weighs as much as this many extreme decoys.
MODEL_WEIGHT = 3
# About this share of neutral genes, divided by x, reaches a Bayes factor of x.
CHANCE_TIMES_EVIDENCE = 0.03

_DEVIATES = np.arange(-3, 14, 0.5)
_LOG_DENSITY = -(_DEVIATES**2) / 2 - special.logsumexp(-(_DEVIATES**2) / 2)


def clustering_evidence(background: Background, weights: Array, impact: Impact) -> Array:
    """Gene x 2: the log Bayes factors of repeats and of regions, among changes of this impact.

    `weights` is the number of patients that each of the cohort's substitutions counts for.
    """
    seen = background.counts.seen["nucleotide"]
    rows = np.flatnonzero((seen.impact == impact) & (weights > 0) & (background.capped > 0))
    changes, gene, weights = seen.ids[rows], seen.gene[rows], weights[rows]
    total = background.unadjusted[:, impact]
    repeats = _repeats(background, changes, _Anchors.of(gene, weights, len(total)), total)
    distinct = _Anchors.of(gene, np.minimum(weights, 1), len(total))
    level = np.bincount(gene, np.minimum(weights, background.capped[rows]), len(total))
    level = level / np.where(total > 0, total, 1)
    regions = [_regions(background, changes, distinct, level, impact, each) for each in REACHES]
    return np.stack([repeats, special.logsumexp(regions, axis=0) - np.log(len(REACHES))], axis=1)


@dataclass(frozen=True, eq=False)
class _Anchors:
    """Changes, each in turn the centre of a cluster.

    In a cluster, any number of the gene's other changes is equally likely to lie by the centre. The
    Bayes factor is the mean, over the centres, of that chance over the neutral one.
    """

    gene: Array
    weight: Array
    in_gene: Array  # per gene: the sum of the weights

    @classmethod
    def of(cls, gene: Array, weight: Array, genes: int) -> "_Anchors":
        return cls(gene, weight, np.bincount(gene, weight, genes))

    def promising(self, rows: Array, near: Array, share: Array) -> Array:
        """Which may matter, by a rough chance. Leaving out the rest can only lower the evidence."""
        size = self.in_gene[self.gene[rows]]
        mean = np.maximum(size - 1, near) * share
        log_chance = near * np.log(mean) - mean - special.gammaln(near + 1)
        return (near > mean) & (log_chance < np.log(self.weight[rows] / size**2))

    def evidence(self, rows: Array, near: Array, share: Array, variance: Array) -> Array:
        """Per gene. `near` others lie by each of these centres, where `share` of them belong."""
        gene, size = self.gene[rows], np.maximum(self.in_gene, 1)
        others = np.maximum(size[gene] - 1, near)
        terms = np.log(self.weight[rows] / size[gene] ** 2)
        terms -= _log_chance(near, others, share, variance)
        # With nothing near it, a centre has a neutral chance of at most 1.
        logs = -np.log(size)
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


def _repeats(background: Background, ids: Array, anchors: _Anchors, total: Array) -> Array:
    rows = np.flatnonzero(anchors.weight > 1)
    rate = background.before_gene_factor(Changes(background.counts.reference, ids[rows]))
    near, share = anchors.weight[rows] - 1, rate / total[anchors.gene[rows]]
    kept = anchors.promising(rows, near, share)
    variance = np.full(kept.sum(), background.dispersion)
    return anchors.evidence(rows[kept], near[kept], share[kept], variance)


def _regions(
    background: Background, ids: Array, anchors: _Anchors, level: Array, impact: Impact, reach: int
) -> Array:
    """`level` is each gene's count over its expected one."""
    reference = background.counts.reference
    codon, bounds = ids // SLOTS, reference.coding_bounds // 3
    start = np.maximum(codon - reach, bounds[anchors.gene])
    end = np.minimum(codon + reach + 1, bounds[anchors.gene + 1])
    running = np.append(0, np.cumsum(anchors.weight))
    near = running[np.searchsorted(codon, end)] - running[np.searchsorted(codon, start)]
    near -= anchors.weight
    rows = np.flatnonzero(near > 0.5)
    by_length = (end - start)[rows] / np.diff(bounds)[anchors.gene[rows]]
    rows = rows[anchors.promising(rows, near[rows], by_length)]

    sites, region = expand_ranges(start[rows] * 3, (end - start)[rows] * 3)
    possible = Changes.possible_at(reference, sites, "nucleotide")
    rates = np.nan_to_num(background.before_gene_factor(possible)) * (possible.impact == impact)
    gene = anchors.gene[rows]
    is_hit = -np.expm1(-rates.reshape(-1, 3) * level[gene[region], None]).sum(axis=1)
    hits, squares = (np.bincount(region, is_hit**power, len(rows)) for power in (1, 2))
    variance = REGION_DISPERSION + background.dispersion * squares / hits**2
    return anchors.evidence(rows, near[rows], hits / anchors.in_gene[gene], variance)


def checked_by_decoys(evidence: Array, decoys: Array, ratio: float) -> Array:
    """Log Bayes factors, lowered to what they are worth if neutral genes score as the decoys do.

    `decoys` has a score for each gene, and `ratio` neutral genes pass a score for each that does.
    Beyond the last decoy, a count of 0 would let through whichever artefact leads the list. So
    their tail is continued as a power law, whose index is as uncertain as they are few.
    """
    start = np.log(max(len(decoys) * CHANCE_TIMES_EVIDENCE, np.exp(LEAST_EXTREME)))
    extreme = np.sort(decoys[decoys > start])
    if not len(extreme):
        return evidence
    spread = np.log(extreme / start).sum() + MODEL_WEIGHT / start
    depth = np.log(np.maximum(evidence, start) / start)
    continued = len(extreme) * (1 + depth / spread) ** -(len(extreme) + MODEL_WEIGHT)
    passing = np.maximum(len(extreme) - np.searchsorted(extreme, evidence), continued)
    worth = np.log(CHANCE_TIMES_EVIDENCE * len(decoys) / (ratio * passing))
    return np.minimum(evidence, np.maximum(worth, 0))
