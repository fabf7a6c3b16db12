"""Silent changes as decoys: what clustering is worth, given how they cluster without selection."""

import numpy as np

from mutsift.arrays import Array
from mutsift.background.fit import Background
from mutsift.drivers.genes.clustering import Clustering, clustering_of
from mutsift.drivers.genes.rates import RateTest
from mutsift.drivers.genes.tally import Class
from mutsift.reference.codons import Impact

# Where the rates alone give this log Bayes factor, a recurrent silent change may be a driver.
SURELY_SELECTED = 10
# About this share of neutral genes, divided by x, reaches a Bayes factor of x.
CHANCE_TIMES_EVIDENCE = 0.06
# A decoy is extreme if the model lets a gene or two reach its score, and this at least.
LEAST_EXTREME = 3
# A tail is continued from this many decoys, beside which its usual scale weighs as three.
TAIL_DECOYS = 10
USUAL_WEIGHT = 3
USUAL_SCALE_OF_LOG_EVIDENCE, USUAL_SCALE_OF_LOG_COUNT = 1, 0.5


def checked_clustering(background: Background, rates: RateTest, by_rate: Array) -> Array:
    """Gene x (repeats, regions): log Bayes factors, checked against the silent changes."""
    tally = rates.tally
    found = clustering_of(background, tally.weights, Impact.ALTERING)
    if not background.has_silent:
        return found.evidence
    silent, missense, _ = background.unadjusted.sum(axis=0)
    is_decoy = (tally.expected[:, Class.SILENT] > 0) & (by_rate < SURELY_SELECTED)
    decoys = clustering_of(background, tally.weights, Impact.SILENT)
    most = _most_evidence(found, decoys, is_decoy, missense / silent)
    # A longer gene has more places for an artefact.
    sites = background.counts.territory.counts.codon_changes[rates.genes, Impact.ALTERING] + 1.0
    most[rates.genes] -= np.log(sites / sites.mean())[:, None]

    # An artefact adds to its gene's rate too, so that gain comes under the same limit.
    rows = np.flatnonzero((found.repeats > 0) & np.isfinite(most[:, 0]))
    events = tally.events.copy()
    events[:, Class.MISSENSE] -= found.most_events
    most[rows, 0] -= np.maximum(by_rate - rates.evidence(rows, events)[0], 0)[rows]
    return np.minimum(found.evidence, np.maximum(most, 0))


def _most_evidence(found: Clustering, silent: Clustering, is_decoy: Array, ratio: float) -> Array:
    """Gene x (repeats, regions): the highest log Bayes factors that the decoys leave.

    `ratio` neutral genes pass a mark by their missense changes for each that does by silent ones.
    """
    by_chance = CHANCE_TIMES_EVIDENCE * max(is_decoy.sum(), 1)
    extreme = max(np.log(by_chance / 2), LEAST_EXTREME)
    repeats, regions = (
        _passing(scores, decoys[is_decoy], extreme, USUAL_SCALE_OF_LOG_EVIDENCE)
        for scores, decoys in ((found.repeats, silent.repeats), (found.regions, silent.regions))
    )
    # An artefact's count owes nothing to its site's rate, so a far higher count stands out too.
    counts = np.log(found.most_carriers), np.log(silent.most_carriers[is_decoy])
    repeats = np.minimum(repeats, 2 * _passing(*counts, 0, USUAL_SCALE_OF_LOG_COUNT))
    with np.errstate(divide="ignore"):
        return np.log(by_chance / (ratio * np.stack([repeats, regions], axis=1)))


def _passing(scores: Array, decoys: Array, extreme: float, usual_scale: float) -> Array:
    """How many of the decoys above `extreme` reach each score.

    Beyond the last, a count of 0 would let through whichever artefact leads the list. So the tail
    of the strongest is continued: exponential, with a scale as uncertain as they are few.
    """
    decoys = np.sort(decoys[decoys > extreme])
    marks = np.append(extreme, decoys)[-TAIL_DECOYS - 1 :]
    start, tail = marks[0], marks[1:]
    spread = (tail - start).sum() + USUAL_WEIGHT * usual_scale
    depth = np.maximum(scores - start, 0)
    continued = len(tail) * (1 + depth / spread) ** -(len(tail) + USUAL_WEIGHT)
    return np.maximum(len(decoys) - np.searchsorted(decoys, scores), continued)
