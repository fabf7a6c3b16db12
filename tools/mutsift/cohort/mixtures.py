"""Samples of two kinds in one cohort, told apart where each alone says little."""

import numpy as np

from mutsift.arrays import Array

# A log likelihood ratio that chance does not reach, even among tens of thousands of samples.
DECISIVE = 14.0
_ROUNDS = 40


def second_kind(log_ratio: Array, part: Array) -> tuple[Array, Array]:
    """Each sample's probability of being of the second kind, and each part's evidence for any.

    `log_ratio` is a sample's likelihood under the second kind over the first. Each part has its
    own share of the kinds, found by expectation-maximisation.
    """
    ratio, size = np.exp(np.clip(log_ratio, -200, 200)), np.maximum(np.bincount(part), 1)
    share = np.full(len(part), 0.5)
    for _ in range(_ROUNDS):
        likelihood = 1 - share + share * ratio
        probability = share * ratio / likelihood
        share = (np.bincount(part, probability) / size)[part]
    return probability, np.bincount(part, np.log(likelihood))
