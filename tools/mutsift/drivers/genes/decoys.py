"""Silent changes as decoys: what clustering is worth, given how they cluster without selection."""

import numpy as np

from mutsift.arrays import Array
from mutsift.drivers.genes.clustering import Clustering

# About this share of neutral genes, divided by x, reaches a Bayes factor of x.
CHANCE_TIMES_EVIDENCE = 0.06
# A decoy is extreme if the model lets a gene or two reach its score, and this at least.
LEAST_EXTREME = 3
# A tail is continued from this many decoys, beside which its usual scale weighs as three.
TAIL_DECOYS = 10
USUAL_WEIGHT = 3
USUAL_SCALE_OF_LOG_EVIDENCE, USUAL_SCALE_OF_LOG_COUNT = 1, 0.5


def most_evidence(found: Clustering, silent: Clustering, is_decoy: Array, ratio: float) -> Array:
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
