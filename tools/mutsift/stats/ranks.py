"""Rank tests, correlations and the numbers behind box plots, on weighted values.

A weight says how often a value occurs, so millions of tied values cost one row. Many strata are
tested at once. P-values are asymptotic and allow for ties; a test that is undefined gives NaN.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from mutsift.arrays import Array, run_starts, stable_order

QUANTILES = {"min": 0, "p5": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "p95": 0.95, "max": 1}
BINS = ("0", "1", "2", "3+")


class Outcome(NamedTuple):
    statistic: Array
    pvalue: Array


def ratio(top: ArrayLike, bottom: ArrayLike) -> Array:
    """`top / bottom`, and NaN where the bottom is not positive."""
    return np.asarray(top) / np.where(np.asarray(bottom) > 0, bottom, np.nan)


def centred_ranks(values: Array, weights: Array, stratum: Array) -> Array:
    """Each value's mid-rank in its stratum, less the stratum's mean rank."""
    order = np.argsort(values)
    order = order[stable_order(stratum[order])]
    is_first = run_starts(stratum[order], values[order])
    run = np.cumsum(is_first) - 1
    tied, owner = np.bincount(run, weights[order]), stratum[order[is_first]]
    sizes = np.bincount(owner, tied)
    ranks = np.empty(len(values))
    ranks[order] = (np.cumsum(tied) - tied / 2 - (np.cumsum(sizes) - sizes / 2)[owner])[run]
    return ranks


@dataclass(frozen=True, eq=False)
class RankSums:
    """All that the rank tests need. Groups lie on the last axis, and strata on the one before."""

    sizes: Array
    sums: Array  # of centred ranks
    squares: Array  # of centred ranks, over all groups

    @classmethod
    def of_ranks(
        cls, ranks: Array, weights: Array, stratum: Array, group: Array, shape: tuple[int, int]
    ) -> Self:
        strata, groups = shape
        cell = stratum * groups + group
        sizes, sums = (
            np.bincount(cell, each, strata * groups).reshape(shape)
            for each in (weights, weights * ranks)
        )
        return cls(sizes, sums, np.bincount(stratum, weights * ranks**2, strata))

    @classmethod
    def of_samples(cls, *samples: ArrayLike) -> Self:
        """One stratum with a group for each sample: `RankSums.of_samples(a, b).mann_whitney()`."""
        arrays = [np.asarray(sample, dtype=float) for sample in samples]
        group = np.repeat(np.arange(len(arrays)), [len(array) for array in arrays])
        weights, stratum = np.ones(len(group)), np.zeros_like(group)
        ranks = centred_ranks(np.concatenate(arrays), weights, stratum)
        one = cls.of_ranks(ranks, weights, stratum, group, (1, len(arrays)))
        return cls(one.sizes[0], one.sums[0], one.squares[0])

    @property
    def _variance(self) -> Array:
        return ratio(self.squares, self.sizes.sum(axis=-1) - 1)

    @property
    def _pairs(self) -> Array:
        return self.sizes[..., 0] * self.sizes[..., 1:].sum(axis=-1)

    @property
    def auroc(self) -> Array:
        """The chance that a value of the first group exceeds one of the rest; ties count half."""
        return 0.5 + ratio(self.sums[..., 0], self._pairs)

    def mann_whitney(self) -> Outcome:
        """U of the first group against the rest: two-sided, with a continuity correction."""
        excess = self.sums[..., 0]
        spread = np.sqrt(ratio(self._pairs * self._variance, self.sizes.sum(axis=-1)))
        tail = special.ndtr(-ratio(np.abs(excess) - 0.5, spread))
        return Outcome(self._pairs / 2 + excess, np.minimum(2 * tail, 1))

    def kruskal_wallis(self) -> Outcome:
        """H over the groups that are not empty."""
        freedom = (self.sizes > 0).sum(axis=-1) - 1
        between = np.nansum(ratio(self.sums**2, self.sizes), axis=-1)
        statistic = ratio(between, self._variance * (freedom > 0))
        return Outcome(statistic, special.chdtrc(np.maximum(freedom, 1), statistic))

    def dunn(self) -> Outcome:
        """Z (first less second) and Bonferroni's two-sided p, for pairs in `combinations` order."""
        first, second = np.triu_indices(self.sizes.shape[-1], 1)
        means, inverse = ratio(self.sums, self.sizes), ratio(1, self.sizes)
        spread = np.sqrt(self._variance[..., None] * (inverse[..., first] + inverse[..., second]))
        z = ratio(means[..., first] - means[..., second], spread)
        compared = np.isfinite(z).sum(axis=-1, keepdims=True)
        return Outcome(z, np.minimum(2 * special.ndtr(-np.abs(z)) * compared, 1))


def correlation(x: Array, y: Array, weights: Array, stratum: Array, strata: int) -> Outcome:
    """Pearson's r and its two-sided p in each stratum; given ranks, Spearman's."""

    def total(terms: Array | float) -> Array:
        return np.bincount(stratum, weights * terms, strata)

    def centred(values: Array) -> Array:
        # Shifting by one of its own values first leaves a constant stratum exactly 0.
        own = np.zeros(strata)
        own[stratum] = values
        shifted = values - own[stratum]
        return shifted - ratio(total(shifted), sizes)[stratum]

    sizes = total(1.0)
    x, y = centred(x), centred(y)
    r = np.clip(ratio(total(x * y), np.sqrt(total(x * x) * total(y * y))), -1, 1)
    freedom = np.where(sizes > 2, sizes - 2, np.nan)
    return Outcome(r, special.betaincc(0.5, freedom / 2, r * r))


def bin_of(observed: pd.Series) -> pd.Categorical:
    """The paper's bins of recurrence."""
    codes = observed.fillna(-1).clip(-1, len(BINS) - 1).to_numpy().astype(np.int8)
    return pd.Categorical.from_codes(codes, BINS)


def box_statistics(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The count, mean and quantiles of `mutability`, each row standing for `changes` changes.

    Quantiles interpolate linearly, as numpy's would on the expanded values.
    """
    tally = rows.groupby([*by, "mutability"], observed=True)["changes"].sum()
    tally = tally[tally > 0]
    values, weights = tally.index.get_level_values(-1).to_numpy(), tally.to_numpy()
    first = np.flatnonzero(run_starts(*tally.index.codes[:-1]))
    sizes, ends = np.add.reduceat(weights, first), np.cumsum(weights)
    boxes = tally.index[first].to_frame(index=False)[by].assign(changes=sizes)
    boxes["mean"] = np.add.reduceat(weights * values, first) / sizes
    before = np.cumsum(sizes) - sizes
    for name, share in QUANTILES.items():
        place = (sizes - 1) * share
        low, high = (
            values[np.searchsorted(ends, before + whole(place).astype(np.int64), side="right")]
            for whole in (np.floor, np.ceil)
        )
        boxes[name] = low + (high - low) * (place % 1)
    return boxes
