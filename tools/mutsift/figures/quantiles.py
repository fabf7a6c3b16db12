"""The points of a Q-Q plot of p-values, for the figure files and the report alike."""

from typing import NamedTuple

import numpy as np

from mutsift.arrays import Array
from mutsift.reference.changes import Level
from mutsift.reference.codons import Impact
from mutsift.reference.index import SiteCounts


class Possible(NamedTuple):
    """How many substitutions were tested, whether or not a patient has them."""

    silent: float
    non_silent: float

    @classmethod
    def of(cls, counts: SiteCounts, level: Level) -> "Possible":
        by_gene = counts.changes(level)
        silent = int(by_gene[:, Impact.SILENT].sum())
        return cls(silent, int(by_gene.sum()) - silent)


def qq_points(pvalues: Array, possible: float, most: int = 400) -> tuple[Array, Array]:
    """Expected and observed -log10 p at ranks thinned on a log scale.

    The changes that nobody has take the last ranks, with p = 1, and are not drawn.
    """
    ordered = np.sort(pvalues[~np.isnan(pvalues)])
    if not len(ordered):
        return ordered, ordered
    ranks = np.unique(np.geomspace(1, len(ordered), most).round().astype(np.intp))
    observed = -np.log10(np.maximum(ordered[ranks - 1], np.finfo(float).tiny))
    return -np.log10(ranks / (max(possible, len(ordered)) + 1)), observed
