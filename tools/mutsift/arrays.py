"""Whole-array idioms that numpy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def expand_ranges(starts: Array, lengths: Array) -> tuple[Array, Array]:
    """Every value of the ranges `start, start + 1, ...`, and the range that each came from."""
    owner = np.repeat(np.arange(len(lengths)), lengths)
    offsets = starts - (np.cumsum(lengths) - lengths)
    return np.arange(len(owner)) + offsets[owner], owner


def in_steps(stop: int, step: int, start: int = 0) -> list[slice]:
    """A range, cut into slices of `step`, or of 1 if that is less."""
    step = max(step, 1)
    return [slice(at, min(at + step, stop)) for at in range(start, stop, step)]


def run_starts(*sorted_keys: Array) -> Array:
    """True at the first row of each run of equal keys."""
    first = np.zeros(len(sorted_keys[0]), dtype=bool)
    first[:1] = True
    for key in sorted_keys:
        first[1:] |= key[1:] != key[:-1]
    return first


def count_runs(sorted_keys: Array) -> tuple[Array, Array]:
    """The distinct values of a sorted array and how often each occurs."""
    starts = np.flatnonzero(run_starts(sorted_keys))
    return sorted_keys[starts], np.diff(starts, append=len(sorted_keys))


def look_up(sorted_keys: Array, values: Array, wanted: Array, missing: float = 0) -> Array:
    """The value stored under each wanted key."""
    if not len(sorted_keys):
        return np.full(len(wanted), missing, dtype=values.dtype)
    at = np.minimum(np.searchsorted(sorted_keys, wanted), len(sorted_keys) - 1)
    return np.where(sorted_keys[at] == wanted, values[at], missing)


def stable_order(keys: Array) -> Array:
    """A stable argsort of non-negative integers, several times quicker than numpy's."""
    index_bits = len(keys).bit_length()
    room = 63 - index_bits
    order = None
    # Sorting values is vectorised where sorting indices is not, so carry the index in the low bits.
    for shift in range(0, max(int(keys.max(initial=0)).bit_length(), 1), room):
        packed = keys.astype(np.int64) if order is None else keys[order] >> shift
        packed &= (1 << room) - 1
        packed <<= index_bits
        packed |= np.arange(len(keys))
        packed.sort()
        packed &= (1 << index_bits) - 1
        order = packed if order is None else order[packed]
    assert order is not None
    return order


def within_ranges(starts: Array, ends: Array, values: Array) -> Array:
    """Whether each value lies in one of these sorted, disjoint, half-open ranges."""
    bounds = np.stack([starts, ends], axis=1).ravel()
    return np.searchsorted(bounds, values, side="right") % 2 == 1


def merge_intervals(starts: Array, ends: Array) -> tuple[Array, Array]:
    """The union of half-open intervals, sorted and disjoint."""
    order = np.argsort(starts, kind="stable")
    starts, reach = starts[order], np.maximum.accumulate(ends[order])
    opens = np.ones(len(starts), dtype=bool)
    opens[1:] = starts[1:] > reach[:-1]
    return starts[opens], reach[np.roll(opens, -1)]
