"""Cells that hold lists, such as `30,10` or `DP=40;SOMATIC`, taken apart a column at a time."""

from functools import cache, cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mutsift.arrays import Array

EVERY = slice(None)
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def numbers(texts: pa.Array) -> Array:
    """NaN for whatever is no number."""
    try:
        values = texts.cast(pa.float64())
    except pa.ArrowInvalid:
        values = pc.if_else(pc.match_substring_regex(texts, _NUMBER), texts, None).cast("float64")
    return values.to_numpy(zero_copy_only=False)


def coded(texts: pa.Array) -> pa.DictionaryArray:
    """Each distinct text once, with "" for a missing one."""
    return (texts.fill_null("") if texts.null_count else texts).dictionary_encode()


def texts_between(bounds: Array, characters: Array) -> pa.Array:
    """The stretches of valid UTF-8 between 32-bit bounds, without a copy."""
    buffers = pa.py_buffer(bounds), pa.py_buffer(characters)
    return pa.StringArray.from_buffers(len(bounds) - 1, *buffers)


def picked(texts: pa.Array, at: Array) -> pa.Array:
    """The texts at these places; none where a place is negative."""
    return texts.take(pa.array(at, mask=at < 0))


@cache
def _cut_at(separator: str, most_cuts: int | None) -> pc.SplitPatternOptions:
    """Made once: on a small file, preparing a call costs as much as its work."""
    return pc.SplitPatternOptions(separator, max_splits=most_cuts)


class Split:
    """Texts cut at a separator. `rows` may choose, repeat and shape them, as a numpy index does."""

    def __init__(self, texts: pa.Array, separator: str, most_cuts: int | None = None) -> None:
        lists = pc.call_function("split_pattern", [texts], _cut_at(separator, most_cuts))
        self._bounds = lists.offsets.to_numpy()
        self.starts = self._bounds[:-1]
        self.sizes = self._bounds[1:] - self.starts
        self.items: pa.Array = lists.values

    @cached_property
    def owners(self) -> Array:
        """The text that each of `items` came from."""
        return np.arange(len(self.sizes)).repeat(self.sizes)

    @cached_property
    def _numbers(self) -> Array:
        return np.concatenate([numbers(self.items), [np.nan]])

    def _places(self, at: Any, rows: Any) -> Array:
        return np.where((at >= 0) & (at < self.sizes[rows]), self.starts[rows] + at, -1)

    def text(self, at: Any, rows: Any = EVERY) -> pa.Array:
        """Item `at` of each text, if it has one."""
        return picked(self.items, self._places(at, rows))

    def number(self, at: Any, rows: Any = EVERY) -> Array:
        return self._numbers[self._places(at, rows)]

    def total(self, rows: Any = EVERY) -> Array:
        sums = np.add.reduceat(self._numbers, self._bounds)[:-1]
        return np.where(self.sizes > 0, sums, np.nan)[rows]

    def of_allele(self, index: Array, alts: Array, rows: Array) -> Array:
        """From lists with a number for each of `alts` ALTs, or with REF's first: ALT `index`'s."""
        extra = self.sizes[rows] - alts
        return self.number(np.where((extra == 0) | (extra == 1), index - 1 + extra, -1), rows)


class Pairs:
    """Texts of the form `key=value;flag`."""

    def __init__(self, texts: pa.Array) -> None:
        self._entries = Split(texts, ";")
        self._sides = Split(self._entries.items, "=", 1)
        keys = self._sides.items.take(pa.array(self._sides.starts)).dictionary_encode()
        self._codes = keys.indices.to_numpy()
        self.keys: dict[str, int] = {key: at for at, key in enumerate(keys.dictionary.to_pylist())}

    def _entry(self, key: str) -> Array:
        entry = np.full(len(self._entries.sizes), -1)
        if key in self.keys:
            (found,) = (self._codes == self.keys[key]).nonzero()
            entry[self._entries.owners[found]] = found
        return entry

    def has(self, key: str) -> Array:
        return self._entry(key) >= 0

    def value(self, key: str) -> pa.Array:
        entry = self._entry(key)
        return self._sides.text(np.where(entry >= 0, 1, -1), entry)
