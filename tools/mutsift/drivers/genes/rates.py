"""The evidence that a gene has more changes of some kind than its own mutation rate explains.

The gene's rate is unknown, and shared by all its classes of change. Selection multiplies the rate
of one kind. Both are summed over on one lattice of logs, which needs no optimiser.
"""

from enum import IntEnum

import numpy as np

from mutsift.arrays import Array
from mutsift.drivers.genes.tally import Class, Tally
from mutsift.stats.evidence import mixture_share


class Kind(IntEnum):
    """The kinds of change on which selection may act."""

    MISSENSE = 0
    TRUNCATING = 1  # with frameshifts
    INFRAME = 2


CLASSES_OF_KIND = ([Class.MISSENSE], [Class.TRUNCATING, Class.FRAMESHIFT], [Class.INFRAME])
# The share of selected genes in which each kind is selected.
KIND_SHARES = np.array([0.5, 0.6, 0.15])
# Selection multiplies a rate by at least this, and the factor has a Pareto tail of this index.
WEAKEST_SELECTION = np.array([1.8, 5.0, 5.0])
SELECTION_TAIL = 0.8
# A few genes' rates may lie far from all others, as where calls were forced in known genes.
STRAY_LOG_DEVIATION = 2
USUAL_STRAY_SHARE = 1e-4

_STEP = 0.2
_LOG_RATES = np.arange(-13, 52) * _STEP
_LOG_FACTORS = _LOG_RATES[_LOG_RATES < 5]
# Likelihoods are scaled to a peak of 1, and a product of four must not underflow.
_FLOOR = 1e-75
_GENES_PER_BLOCK = 1024


def rate_evidence(tally: Tally, gene_dispersion: float) -> tuple[Array, Array]:
    """Two log Bayes factors against no selection, with `KIND_SHARES` as the prior.

    The first is of each gene. The second, gene x kind, is of the gene with that kind unselected.
    """
    genes = len(tally.events)
    blocks = [slice(at, at + _GENES_PER_BLOCK) for at in range(0, genes, _GENES_PER_BLOCK)]
    silent = np.vstack([_likelihood(tally, rows, [Class.SILENT], _LOG_FACTORS) for rows in blocks])
    variance = np.log1p(gene_dispersion)
    usual, stray = _normal(-variance / 2, variance), _normal(0, STRAY_LOG_DEVIATION**2)
    share = mixture_share(np.log((silent @ stray) / (silent @ usual)), USUAL_STRAY_SHARE)
    factor = silent * ((1 - share) * usual + share * stray)
    logs = np.vstack([_block(tally, rows, factor[rows]) for rows in blocks])
    return logs[:, 0], logs[:, 1:]


def _block(tally: Tally, rows: slice, factor: Array) -> Array:
    neutral, either = [], []
    for kind, classes in zip(Kind, CLASSES_OF_KIND, strict=True):
        likelihood = _likelihood(tally, rows, classes, _LOG_RATES)
        neutral.append(likelihood[:, : len(_LOG_FACTORS)])
        selected = _under_selection(likelihood, WEAKEST_SELECTION[kind])
        either.append((1 - KIND_SHARES[kind]) * neutral[-1] + KIND_SHARES[kind] * selected)
    cases = [neutral, either, *([*either[:k], neutral[k], *either[k + 1 :]] for k in Kind)]
    logs = np.log([np.einsum("gf,gf,gf,gf->g", factor, *case) for case in cases])
    return (logs[1:] - logs[0]).T


def _likelihood(tally: Tally, rows: slice, classes: list[Class], log_rates: Array) -> Array:
    """Gene x rate: the negative binomial chance of these classes' counts, up to a constant."""
    logs = 0
    for each in classes:
        count, dispersion = tally.events[rows, each, None], tally.dispersion[rows, each, None]
        odds = tally.expected[rows, each, None] * dispersion * np.exp(log_rates)
        count = count * (odds[:, :1] > 0)
        logs = logs + count * log_rates - (count + 1 / dispersion) * np.log1p(odds)
    return np.exp(np.maximum(logs - np.max(logs, axis=1, keepdims=True), np.log(_FLOOR)))


def _under_selection(likelihood: Array, weakest: float) -> Array:
    """For each gene factor, the mean of the likelihood over the rates that selection may give."""
    decay = np.exp(-SELECTION_TAIL * _LOG_RATES)
    from_here = np.cumsum((likelihood * decay)[:, ::-1], axis=1)[:, ::-1]
    from_here /= np.cumsum(decay[::-1])[::-1]
    first = round(np.log(weakest) / _STEP)
    return from_here[:, first : first + len(_LOG_FACTORS)]


def _normal(mean: float, variance: float) -> Array:
    density = np.exp(-((_LOG_FACTORS - mean) ** 2) / (2 * variance))
    return density / density.sum()
