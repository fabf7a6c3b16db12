import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mutsift.arrays import (
    expand_ranges,
    in_steps,
    look_up,
    merge_intervals,
    stable_order,
    within_ranges,
)

RANGES = st.lists(st.tuples(st.integers(0, 40), st.integers(0, 6)))


def columns(ranges):
    return np.array(ranges, dtype=np.int64).reshape(-1, 2).T


@given(st.integers(0, 30), st.integers(0, 9), st.integers(0, 5))
def test_in_steps(stop, step, start):
    parts = [range(40)[part] for part in in_steps(stop, step, start)]
    assert [at for part in parts for at in part] == list(range(start, stop))
    assert all(len(part) == max(step, 1) for part in parts[:-1])


@given(st.lists(st.integers(0, 3) | st.integers(0, 2**63 - 1)))
def test_stable_order(keys):
    expected = sorted(range(len(keys)), key=keys.__getitem__)
    assert stable_order(np.array(keys, dtype=np.int64)).tolist() == expected


@given(RANGES)
def test_expand_ranges(ranges):
    expected = [
        (v, n) for n, (start, size) in enumerate(ranges) for v in range(start, start + size)
    ]
    assert list(zip(*expand_ranges(*columns(ranges)), strict=True)) == expected


@given(RANGES)
def test_merged_intervals_hold_the_same_values(ranges):
    starts, sizes = columns(ranges)
    held = within_ranges(*merge_intervals(starts, starts + sizes), np.arange(50))
    assert set(np.flatnonzero(held)) == {v for s, size in ranges for v in range(s, s + size)}


@given(st.dictionaries(st.integers(0, 20), st.integers(1, 9)))
def test_look_up(stored):
    keys, values = columns(sorted(stored.items()))
    assert look_up(keys, values, np.arange(22)).tolist() == [stored.get(k, 0) for k in range(22)]
