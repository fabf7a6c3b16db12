"""The evidence that a gene has more changes of some kind than its own mutation rate explains.

The gene's rate is unknown, and shared by all its classes of change. Selection multiplies the rate
of one kind. Both are summed over on one lattice of logs, which needs no optimiser.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import Self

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
# Selection multiplies a rate by at least this. The log of the rest is a gamma variable, with a
# shape and a scale for each kind.
WEAKEST_SELECTION = 1.5
STRENGTHS = ((2, 0.7), (3, 0.7), (3, 0.8))
# A few genes' rates may lie far from all others, as where calls were forced in known genes.
STRAY_LOG_DEVIATION = 2
USUAL_STRAY_SHARE = 1e-4

_STEP = 0.2
_LOG_RATES = np.arange(-13, 52) * _STEP
_LOG_FACTORS = _LOG_RATES[_LOG_RATES < 5]
# Likelihoods are scaled to a peak of 1, and a product of four must not underflow.
_FLOOR = 1e-75
_GENES_PER_BLOCK = 512


@dataclass(frozen=True, eq=False)
class RateTest:
    """`factor` is `genes` x rate: how likely each rate is for the gene, by its silent changes."""

    tally: Tally
    genes: Array  # those that were sequenced
    factor: Array

    @classmethod
    def of(cls, tally: Tally, gene_dispersion: float) -> Self:
        genes = np.flatnonzero(tally.expected[:, Class.MISSENSE])
        silent = _likelihood(tally, tally.events, genes, [Class.SILENT], _LOG_FACTORS)
        variance = np.log1p(gene_dispersion)
        usual, stray = _normal(-variance / 2, variance), _normal(0, STRAY_LOG_DEVIATION**2)
        share = mixture_share(np.log((silent @ stray) / (silent @ usual)), USUAL_STRAY_SHARE)
        return cls(tally, genes, silent * ((1 - share) * usual + share * stray))

    def evidence(self, genes: Array, events: Array) -> tuple[Array, Array]:
        """Log Bayes factors for these counts, against no selection, with `KIND_SHARES` as prior.

        The first is of each gene. The second, gene x kind, holds that kind unselected.
        Both are 0 outside `genes`.
        """
        blocks = np.split(genes, range(_GENES_PER_BLOCK, len(genes), _GENES_PER_BLOCK))
        logs = np.zeros((len(events), 1 + len(Kind)))
        for rows in blocks:
            logs[rows] = self._block(rows, events)
        return logs[:, 0], logs[:, 1:]

    def _block(self, rows: Array, events: Array) -> Array:
        neutral, either = [], []
        for kind, classes in zip(Kind, CLASSES_OF_KIND, strict=True):
            likelihood = _likelihood(self.tally, events, rows, classes, _LOG_RATES)
            neutral.append(likelihood[:, : len(_LOG_FACTORS)])
            selected = likelihood @ _selection(kind)
            either.append((1 - KIND_SHARES[kind]) * neutral[-1] + KIND_SHARES[kind] * selected)
        cases = [neutral, either, *([*either[:k], neutral[k], *either[k + 1 :]] for k in Kind)]
        factor = self.factor[np.searchsorted(self.genes, rows)]
        logs = np.log([np.einsum("gf,gf,gf,gf->g", factor, *case) for case in cases])
        return (logs[1:] - logs[0]).T


def _likelihood(
    tally: Tally, events: Array, rows: Array, classes: list[Class], log_rates: Array
) -> Array:
    """Gene x rate: the negative binomial chance of these classes' counts, up to a constant."""
    logs = np.zeros(1)
    for each in classes:
        expected, dispersion = tally.expected[rows, each, None], tally.dispersion[rows, each, None]
        count = events[rows, each, None] * (expected > 0)
        growth = np.log(1 + expected * dispersion * np.exp(log_rates))
        logs = logs + count * log_rates - (count + 1 / dispersion) * growth
    return np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), np.log(_FLOOR)))


@cache
def _selection(kind: Kind) -> Array:
    """Rate x gene factor: the chance that selection turns the factor into the rate."""
    shape, scale = STRENGTHS[kind]
    beyond = (_LOG_RATES[:, None] - _LOG_FACTORS - np.log(WEAKEST_SELECTION) + _STEP / 2).clip(0)
    density = beyond ** (shape - 1) * np.exp(-beyond / scale)
    return density / density.sum(axis=0)


def _normal(mean: float, variance: float) -> Array:
    density = np.exp(-((_LOG_FACTORS - mean) ** 2) / (2 * variance))
    return density / density.sum()
