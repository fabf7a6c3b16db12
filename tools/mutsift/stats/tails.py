"""Upper tails of counts, in logs: a hotspot's lies far below the smallest double."""

import numpy as np
from scipy import special

from mutsift.arrays import Array

# Below this, `betainc` nears the end of the doubles and loses digits.
SMALLEST_DIRECT = 1e-250


def log_negative_binomial_tail(observed: Array, mean: Array, dispersion: Array) -> Array:
    """ln P(X >= observed), where X has the variance `mean + dispersion * mean ** 2`."""
    odds = mean * dispersion
    return log_beta_tail(observed, 1 / dispersion, odds / (1 + odds))


def log_beta_tail(count: Array, other: Array, probability: Array) -> Array:
    """The log chance of `count` successes before `other` failures: ln I_p(count, other)."""
    count, other, probability = np.broadcast_arrays(count, other, probability)
    # Most counts are 1, for which the tail has a closed form.
    tail = np.where(count > 0, -np.expm1(other * np.log1p(-probability)), 1.0)
    more = np.flatnonzero(count > 1)
    tail[more] = special.betainc(count[more], other[more], probability[more])
    logs = np.log(np.maximum(tail, SMALLEST_DIRECT))

    far = np.flatnonzero(tail < SMALLEST_DIRECT)
    k, b, p = count[far], other[far], probability[far]
    first_term = special.xlogy(k, p) + b * np.log1p(-p) - np.log(k) - special.betaln(k, b)
    # So far out, each term is a fraction of the one before, and the sum settles quickly.
    term, total, step = np.ones(len(k)), np.ones(len(k)), 0
    while (term > 1e-17 * total).any():
        term *= (k + b + step) / (k + 1 + step) * p
        total += term
        step += 1
    logs[far] = first_term + np.log(total)
    return logs


def log_binomial_tail(observed: Array, patients: Array, probability: Array) -> Array:
    """ln P(X >= observed) for X ~ Binomial(patients, probability)."""
    return log_beta_tail(observed, patients - observed + 1, probability)
