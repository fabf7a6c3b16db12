"""Our tables as TSV: one header line, no quoting, an empty cell for a missing value."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import BinaryIO, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from mutsift.arrays import Array
from mutsift.runtime import in_threads

Frame: TypeAlias = pd.DataFrame | pa.Table

ROWS_PER_BLOCK = 16_384
_GLANCE = 512
# A spreadsheet would run or unquote a cell that starts like this; a lone "-" is an allele.
FORMULA_START = r'[=+@"]|-.'
_SUSPECT_FIRST_BYTE = np.isin(np.arange(256), list(b'=+@"-'))
_BARE_ROWS = csv.WriteOptions(
    include_header=False, delimiter="\t", quoting_style="none", batch_size=ROWS_PER_BLOCK
)
# Arrow's writer refuses a bare quote, so one passes through it as a character that no cell keeps.
_QUOTE_STAND_IN = "\x01"


def write_tsv(tables: Frame | Iterable[Frame], stream: BinaryIO) -> None:
    """Write one table, or a non-empty series of tables with the same columns."""
    parts = map(_as_arrow, [tables] if isinstance(tables, pd.DataFrame | pa.Table) else tables)
    first = next(parts)
    stream.write(
        _format_block(pa.record_batch([[n] for n in first.column_names], first.column_names))
    )
    for lines in in_threads(_format_block, _blocks(chain([first], parts))):
        stream.write(lines)


def _as_arrow(table: Frame) -> pa.Table:
    if isinstance(table, pa.Table):
        return table
    columns = {str(name): pa.array(table[name], from_pandas=True) for name in table}
    # Text that was joined from many small frames is still in as many pieces.
    return pa.table(columns).combine_chunks()


def _blocks(tables: Iterable[pa.Table]) -> Iterator[pa.RecordBatch]:
    for table in tables:
        yield from (block for block in table.to_batches(ROWS_PER_BLOCK) if block.num_rows)


def _format_block(block: pa.RecordBatch) -> memoryview:
    cells = pa.record_batch([_as_text(column) for column in block.columns], block.column_names)
    csv.write_csv(cells, written := pa.BufferOutputStream(), _BARE_ROWS)
    lines = np.frombuffer(written.getvalue(), np.uint8)
    if lines.min() == ord(_QUOTE_STAND_IN):
        lines[lines == ord(_QUOTE_STAND_IN)] = ord('"')
    return lines.data


def _as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        if len(column.dictionary) > len(column):
            return _as_text(column.dictionary.take(column.indices))
        return _as_text(column.dictionary).take(column.indices)
    if pa.types.is_floating(column.type):
        # Formatting is the slow part, and many scores take few values.
        if len(column[:_GLANCE].unique()) < min(len(column), _GLANCE) * 0.9:
            distinct = column.dictionary_encode()
            return _as_text(distinct.dictionary).take(distinct.indices)
        return pc.if_else(pc.is_nan(column), None, column).cast(pa.string())
    text = column.cast(pa.string())
    is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
    return _keep_as_text(text) if is_text and len(text) else text


def _keep_as_text(text: pa.Array) -> pa.Array:
    characters, starts = _characters(text)
    if not len(characters):
        return text
    first_bytes = characters.take(starts, mode="clip")
    if characters.min() <= ord('"') or _SUSPECT_FIRST_BYTE[first_bytes].any():
        text = pc.replace_substring_regex(text, r"[\x00-\x1f]", " ")
        text = pc.replace_substring_regex(text, f"^({FORMULA_START})", r"'\1")
        text = pc.replace_substring(text, '"', _QUOTE_STAND_IN)
    return text


def _characters(text: pa.Array) -> tuple[Array, Array]:
    """The bytes of all strings, and where each string starts in them."""
    _, offsets, data = text.buffers()
    bounds = np.frombuffer(offsets, np.int32)[text.offset : text.offset + len(text) + 1]
    return np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]], bounds[:-1] - bounds[0]
