"""Benjamini and Hochberg's q-values, for many families of tests at once."""

import numpy as np

from mutsift.arrays import Array, run_starts, stable_order


def benjamini_hochberg(family: Array, pvalue: Array, tests: Array) -> Array:
    """Each row's q among the `tests[family]` of its family; tests without a row have a p of 1."""
    listed = np.bincount(family, minlength=len(tests))
    tests = np.maximum(tests, listed)
    # A row that stays above 1 even in its family's last place can lower no other row's q.
    rows = np.flatnonzero(pvalue < (listed / np.maximum(tests, 1))[family])
    rows = rows[np.argsort(pvalue[rows])]
    rows = rows[stable_order(family[rows])]
    owner, place = family[rows], np.arange(len(rows))
    rank = place + 1 - np.maximum.accumulate(place * run_starts(owner))
    # Complex numbers compare by their real part first, which restarts the minimum at each family.
    keyed = owner + 1j * (pvalue[rows] * tests[owner] / rank)
    qvalues = np.ones(len(family))
    qvalues[rows] = np.minimum(np.minimum.accumulate(keyed[::-1]).imag[::-1], 1)
    return qvalues
