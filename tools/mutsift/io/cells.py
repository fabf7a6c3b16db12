"""A table's cells: numbers as people write them, and text worked on once for each value."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from mutsift.arrays import Array

Column: TypeAlias = pd.Series | pd.Categorical | pa.DictionaryArray

_MISSING_MARKS = ("", ".", "-", "---", "#N/A", "__UNKNOWN__")
MISSING = (*_MISSING_MARKS, "NA", "N/A", "n/a", "na", "NaN", "nan", "NULL", "null", "None")

_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,.'\s])\d{3}(\1\d{3})*")
_GROUPED_WITH_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2}([,.'\s])\d{3}(?:\1\d{3})*(?!\1)[,.]\d+")


def codes_of(column: Column) -> Array:
    if isinstance(column, pa.DictionaryArray):
        return column.indices.to_numpy()
    return _categorical(column).codes


def values_of(column: Column) -> list[str]:
    if isinstance(column, pa.DictionaryArray):
        return column.dictionary.to_pylist()
    return _categorical(column).categories.tolist()


def per_value(column: Column, judge: Callable[[str], Any], dtype: Any = bool) -> Array:
    """`judge` of each row's value."""
    return np.array([judge(value) for value in values_of(column)], dtype)[codes_of(column)]


def categorical(codes: Array, labels: Sequence[str]) -> pd.Categorical:
    """A column from labels that may repeat. Its categories are sorted, and so its codes sort it."""
    distinct = sorted(set(labels))
    rank = {label: code for code, label in enumerate(distinct)}
    new_codes = np.array([rank[label] for label in labels], np.min_scalar_type(-len(distinct) - 2))
    dtype = pd.CategoricalDtype(pd.Index(distinct, dtype="str"))
    return pd.Categorical.from_codes(new_codes[codes], dtype=dtype, validate=False)


def relabelled(column: Column, rename: Callable[[str], str]) -> pd.Categorical:
    return categorical(codes_of(column), [rename(value) for value in values_of(column)])


def _categorical(column: pd.Series | pd.Categorical) -> pd.Categorical:
    return column.array if isinstance(column, pd.Series) else column


def parse_integer(text: str) -> int:
    """Raises ValueError, with the rest of a sentence about `text`."""
    if re.fullmatch(r"[1-9]\d{0,2}\.000", text):
        raise ValueError("may hold a decimal point or a thousands separator")
    if _GROUPED.fullmatch(text):
        text = re.sub(r"[,.'\s]", "", text)
    # R writes 100000 as 1e+05 and loses nothing; a spreadsheet's 1.40453E+08 has lost digits.
    scientific = re.fullmatch(r"\d+[.,]?(\d*)E\+?(\d{1,3})", text)
    if scientific and len(scientific[1]) < int(scientific[2]):
        raise ValueError("was rounded by a spreadsheet")
    value = _to_float(text)
    if not value.is_integer() or abs(value) > 2**53:
        raise ValueError("is not a whole number")
    return int(value)


def parse_number(text: str, mark: str) -> float:
    """`mark` is the decimal mark, if known. Raises ValueError, with the rest of a sentence."""
    if text.endswith("%"):
        return parse_number(text[:-1].strip(), mark) / 100
    if mixed := _GROUPED_WITH_DECIMALS.fullmatch(text):
        return _to_float(text.replace(mixed[1], ""))
    if grouped := _GROUPED.fullmatch(text):
        may_be_decimal = grouped[1] in ",." and not grouped[2]
        if may_be_decimal and not mark:
            name = "point" if grouped[1] == "." else "comma"
            raise ValueError(f"may hold a decimal {name} or a thousands separator")
        if not may_be_decimal or grouped[1] != mark:
            return float(re.sub(r"[,.'\s]", "", text))
    return _to_float(text)


def decimal_mark(texts: Iterable[str]) -> str:
    """The decimal mark that these numbers show, or "" if none does or they disagree."""
    marks = set()
    for text in texts:
        number = text.removesuffix("%").strip()
        if grouped := _GROUPED.fullmatch(number):
            marks.add({",": ".", ".": ","}.get(grouped[1], "") if grouped[2] else "")
        elif found := re.fullmatch(r"[+-]?(?:\d[\d,.'\s]*)?([,.])\d+([eE][+-]?\d+)?", number):
            marks.add(found[1])
    return "".join(marks) if len(marks - {""}) == 1 else ""


def _to_float(text: str) -> float:
    try:
        value = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        value = math.nan
    if math.isnan(value) or "_" in text:
        raise ValueError("is not a number")
    return value
