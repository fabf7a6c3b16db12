"""Tables as compressed columns, which assets/data.js unpacks. No digit is lost."""

import json
import zlib
from base64 import b64encode
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from mutsift.runtime import in_threads

# Higher levels take three times as long to save a twentieth.
COMPRESSION_LEVEL = 3

Columns: TypeAlias = Mapping[str, pd.Series] | pd.DataFrame


def packed(table: Columns) -> dict[str, Any]:
    """A column may end early; the rows past its end have no value in it."""
    names = list(table)
    columns = in_threads(lambda name: _column(table[name]), names)
    length = max(len(table[name]) for name in names)
    return {"length": length, "columns": dict(zip(names, columns, strict=True))}


def _column(cells: pd.Series) -> dict[str, str]:
    column = {}
    if cells.dtype.kind in "iub":
        values = cells.to_numpy()
    elif cells.dtype.kind == "f":
        # NaN has many bit patterns, and the page's bytes should not depend on which.
        values = np.where(cells.isna(), np.nan, cells)
    else:
        values, labels = pd.factorize(cells)
        column["labels"] = _squeezed(json.dumps(labels.tolist(), separators=(",", ":")).encode())
    if values.dtype.kind != "f":
        values = values.astype(_narrowest(int(values.min(initial=0)), int(values.max(initial=0))))
    content = values.astype(values.dtype.newbyteorder("<"), copy=False).view(np.uint8)
    if values.dtype.kind != "f":
        # All the low bytes come first, and then the high ones, which seldom change.
        content = content.reshape(-1, values.itemsize).T.ravel()
    return column | {"type": values.dtype.name.capitalize(), "cells": _squeezed(content)}


def _narrowest(low: int, high: int) -> Any:
    kinds = (np.uint8, np.int8, np.uint16, np.int16, np.int32)
    fitting = (kind for kind in kinds if np.iinfo(kind).min <= low and high <= np.iinfo(kind).max)
    return next(fitting, np.float64)


def _squeezed(content: Any) -> str:
    return b64encode(zlib.compress(content, COMPRESSION_LEVEL)).decode()
