"""Many short sequences of bases or residues, held and compared as whole arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa

from mutsift.arrays import Array, expand_ranges, run_starts

# Takes rows and an offset into each, and gives one value for each pair.
Reader = Callable[[Array, Array], Array]

UNLIMITED = 1 << 40


@dataclass(frozen=True, eq=False)
class Sequences:
    """`codes` holds them end to end, as indices into an alphabet whose last letter is unknown."""

    codes: Array
    lengths: Array

    @classmethod
    def of_text(cls, texts: Sequence[str], alphabet: str) -> Self:
        code_of_byte = np.full(256, len(alphabet) - 1, np.uint8)
        code_of_byte[list(alphabet.encode())] = np.arange(len(alphabet))
        letters = np.frombuffer("".join(texts).encode("ascii", "replace"), np.uint8)
        return cls(code_of_byte[letters], np.fromiter(map(len, texts), np.int64, len(texts)))

    @classmethod
    def read(cls, reader: Reader, lengths: Array) -> Self:
        offset, row = expand_ranges(np.zeros(len(lengths), np.int64), lengths)
        return cls(reader(row, offset).astype(np.uint8), lengths.astype(np.int64))

    @classmethod
    def empty(cls, count: int) -> Self:
        return cls(np.zeros(0, np.uint8), np.zeros(count, np.int64))

    @classmethod
    def stacked(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*((p.codes, p.lengths) for p in parts), strict=True)))

    @cached_property
    def starts(self) -> Array:
        return np.cumsum(self.lengths) - self.lengths

    def at(self, rows: Array, offsets: Array) -> Array:
        """Meaningless, but no error, at an offset outside its sequence."""
        if not len(self.codes):
            return np.zeros(len(rows), np.uint8)
        return self.codes.take(self.starts[rows] + offsets, mode="clip")

    def take(self, chosen: Array | slice) -> Self:
        lengths = self.lengths[chosen]
        return type(self)(self.codes[expand_ranges(self.starts[chosen], lengths)[0]], lengths)

    def part(self, first: Array, lengths: Array) -> Self:
        return type(self)(self.codes[expand_ranges(self.starts + first, lengths)[0]], lengths)

    def followed_by(self, other: Self) -> Self:
        count = len(self.lengths)
        both = self.stacked([self, other]).take(np.arange(2 * count).reshape(2, count).T.ravel())
        return type(self)(both.codes, self.lengths + other.lengths)

    def hashes(self) -> Array:
        offset, _ = expand_ranges(np.zeros(len(self.lengths), np.int64), self.lengths)
        sums = np.cumsum(np.append(np.uint64(0), hashed(offset * 32 + self.codes)))
        return sums[self.starts + self.lengths] - sums[self.starts]

    def text(self, alphabet: str) -> pa.Array:
        letters = np.frombuffer(alphabet.encode(), np.uint8)[self.codes]
        bounds = np.append(self.starts, len(letters)).astype(np.int32)
        return pa.StringArray.from_buffers(len(self.lengths), *map(pa.py_buffer, (bounds, letters)))


def hashed(*columns: Array) -> Array:
    """64 well-mixed bits for each row (SplitMix64). Stored ids depend on them."""
    state = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        state = state + column.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
        state = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
        state = (state ^ state >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
        state ^= state >> np.uint64(31)
    return state


def leading_run(holds: Reader, limits: Array) -> Array:
    """For each row, at how many offsets from 0 on something holds, up to the row's limit."""
    run = np.zeros(len(limits), np.int64)
    rows, width = np.flatnonzero(limits > 0), 1
    # Most runs end at once, and doubling the width finishes the long ones in a few rounds.
    while len(rows):
        steps = np.minimum(limits[rows] - run[rows], width)
        offset, owner = expand_ranges(run[rows], steps)
        fails = np.flatnonzero(~holds(rows[owner], offset))
        fails = fails[run_starts(owner[fails])]
        run[rows] += steps
        run[rows[owner[fails]]] = offset[fails]
        goes_on = run[rows] < limits[rows]
        goes_on[owner[fails]] = False
        rows, width = rows[goes_on], 2 * width
    return run
