"""The numbers behind box plots, for many sets of weighted values at once."""

import numpy as np
import pandas as pd

from mutsift.arrays import run_starts

QUANTILES = {"min": 0, "p5": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "p95": 0.95, "max": 1}
BINS = ("0", "1", "2", "3+")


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
