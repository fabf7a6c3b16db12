"""Bayes factors, in logs: the share of cases that they favour, and their link to p-values."""

import numpy as np
from scipy import special

from mutsift.arrays import Array, count_runs

_LOG_ODDS = np.linspace(-14, 1, 61)
_SHARE_LOG_DEVIATION = 2
_BINS_PER_E = 16
# A Bayes factor this large already counts as one sure case.
_DECISIVE = 30


def mixture_share(log_factors: Array, usual: float) -> float:
    """The posterior median of the share of cases that follow the alternative."""
    bins = np.rint(log_factors.clip(-_DECISIVE, _DECISIVE) * _BINS_PER_E)
    bins, members = count_runs(np.sort(bins))
    odds = _LOG_ODDS[:, None]
    logs = (np.logaddexp(0, odds + bins / _BINS_PER_E) - np.logaddexp(0, odds)) @ members
    logs -= ((_LOG_ODDS - special.logit(usual)) / _SHARE_LOG_DEVIATION) ** 2 / 2
    mass = np.exp(logs - logs.max())
    return float(special.expit(np.interp(mass.sum() / 2, np.cumsum(mass) - mass / 2, _LOG_ODDS)))


def pvalue_of(log_factors: Array) -> Array:
    """The p that solves `factor = 1 / (-e p ln p)`, and a straight line to 1 below a factor of 1.

    No Beta(a, 1) alternative makes more of a p-value than that (Vovk and Sellke's bound).
    """
    depth = -special.lambertw(-np.exp(-1 - log_factors.clip(1e-9, 700)), -1).real
    weak = 1 - np.exp(np.minimum(log_factors, 0)) * (1 - 1 / np.e)
    return np.where(log_factors > 0, np.exp(-depth), weak)


def log_factor_of(log_pvalues: Array) -> Array:
    """The Bayes factor of a p-value, for a Beta(a, 1) alternative with any a from 0 to 1."""
    depth = np.maximum(-log_pvalues, 1e-3)
    return depth + np.log(special.gammainc(2, depth) / depth**2)
