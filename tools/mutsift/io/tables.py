"""The one reader for every table that users supply."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from mutsift.arrays import Array
from mutsift.errors import InputError
from mutsift.io.cells import (
    MISSING,
    decimal_mark,
    parse_integer,
    parse_number,
    per_value,
    values_of,
)
from mutsift.io.layouts import Header, Kind, Layout, clean_cell, find_header
from mutsift.io.ragged import BadRow, squared
from mutsift.io.sources import BLOCK_BYTES, SAVE_AS_TEXT, Source, TableLike, open_source
from mutsift.runtime import in_threads, track

MAX_ROWS = 200_000_000
TEXT = pa.dictionary(pa.int32(), pa.string())

_PARSER_ROOM = 32  # bytes for each byte of a block, with room for the other threads
_PLAIN_DIGITS = "Write the number out in plain digits, as in 1200 or 1.2000"
_SHOWS_NO_DECIMALS = r"^[+-]?(0|[1-9]\d*|[1-9]\d{0,2}\.\d{3})$"
_MISSING = pa.array([word.encode() for word in MISSING], pa.binary())


@dataclass(frozen=True)
class Table:
    """The columns that were found, under our names, and `line`. Text is dictionary-encoded."""

    name: str
    header: Header
    arrow: pa.Table

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The same as a data frame with plain text; an empty text cell is ""."""
        columns = [c.cast(pa.string()) if c.type == TEXT else c for c in self.arrow.columns]
        return pa.table(columns, names=self.arrow.column_names).to_pandas()

    def refuse(self, is_bad: Any, cause: str, remedy: str) -> None:
        """Raise for the first bad row, if any. `cause` may name its cells, as in "{sample}"."""
        if len(bad := np.flatnonzero(is_bad)):
            row = self.arrow.slice(bad[0], 1).to_pylist()[0]
            raise InputError(cause.format_map(row), remedy, path=self.name, line=row["line"])

    def numbers(self, column: str) -> Array:
        """A text column's numbers. One that is mostly words is a note, and gives only NaN."""
        cells = self.arrow[column].combine_chunks()
        values, problems = _parsed(self.header, values_of(cells), "number")
        if sum(not text[0].isdigit() for text in problems) > len(values):
            return np.full(len(cells), np.nan)
        if problems:
            row = per_value(cells, problems.__contains__).argmax()
            text, line = cells[row].as_py(), self.arrow["line"][row].as_py()
            cause = f"{column} {text[:40]!r} {problems[text]}"
            raise InputError(
                cause, f"{_PLAIN_DIGITS}, or remove the column", path=self.name, line=line
            )
        return per_value(cells, lambda text: values.get(text, np.nan), float)


def read_table(path: TableLike, *layouts: Layout) -> Table:
    with open_source(path) as source:
        return parse_table(source, *layouts)


def parse_table(source: Source, *layouts: Layout) -> Table:
    """Read a table in the first of the layouts that fits it."""
    return parse_rows(source, find_header(source, layouts))


def table_blocks(source: Source, header: Header) -> Iterator[pa.Table]:
    """The rows a few megabytes at a time, without a limit. Text is left as raw bytes."""
    parse, blocks = partial(_parse_block, header), source.blocks(header.first_byte)
    is_small = len(source.head) < BLOCK_BYTES // 2
    parsed = map(parse, blocks) if is_small else in_threads(parse, track(blocks, source.path.name))
    line = header.first_line
    try:
        for part, lines in parsed:
            if line + lines >= 2**31:
                raise source.error(f"there are over {line:,} lines", "Split the file")
            yield part.set_column(0, "line", pc.add(part["line"], np.int32(line)))
            line += lines
    except BadRow as bad:
        raise source.error(bad.cause, bad.remedy, line + bad.row) from None


def parse_rows(source: Source, header: Header) -> Table:
    parts = []
    for part in table_blocks(source, header):
        parts.append(part)
        if part.num_rows and part["line"][-1].as_py() > MAX_ROWS:
            raise source.error(f"there are over {MAX_ROWS:,} rows", "Split the file")
    table = pa.concat_tables(parts or [_parse_block(header, memoryview(b"\n"))[0]])
    columns = dict(zip(table.column_names, table.columns, strict=True))
    # Joined one column at a time, the table is never held twice.
    del table, parts
    for name, column in columns.items():
        try:
            is_text = pa.types.is_dictionary(column.type)
            columns[name] = recode(column, _decode) if is_text else column.combine_chunks()
        except UnicodeDecodeError as error:
            row = pc.index(column.cast(pa.binary()), error.object).as_py()
            raise source.error("this is not UTF-8", SAVE_AS_TEXT, columns["line"][row]) from None
    result = Table(source.name, header, pa.table(columns))
    _refuse_total(result)
    return result


def _refuse_total(table: Table) -> None:
    """A spreadsheet's last row of sums would pass for one more sample or gene."""
    for row in table.arrow.slice(max(table.arrow.num_rows - 1, 0)).to_pylist():
        texts = [row[name] for name in _own_columns(table.header) if isinstance(row[name], str)]
        # Numbered chromosomes get summed too.
        texts = [text for text in texts if not text.isdigit()]
        if "" in texts and re.fullmatch(r"(grand )?(totals?|sum):?", "".join(texts), re.I):
            raise InputError("this row is a total", "Remove it", path=table.name, line=row["line"])


def _own_columns(header: Header) -> list[str]:
    """The columns that tell what a row is, the required ones first."""
    layout = header.layout
    names = [name for name in header.positions if layout.others or name in layout.columns]
    return sorted(names, key=lambda name: name not in layout.required)


def recode(column: pa.ChunkedArray | pa.Array, rewrite: Callable[[Any], str]) -> pa.Array:
    """Rewrite a dictionary-encoded column, one call for each distinct value."""
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    values = pa.array([rewrite(value) for value in column.dictionary.to_pylist()], pa.string())
    distinct = values.dictionary_encode()
    if len(distinct.dictionary) < len(values):
        return distinct.take(column.indices)
    return pa.DictionaryArray.from_arrays(column.indices.cast(pa.int32()), values, safe=False)


def constant(text: str, rows: int) -> pa.Array:
    """A text column with one value."""
    return pa.DictionaryArray.from_arrays(
        pa.array(np.zeros(rows, np.int32)), pa.array([text], pa.string()), safe=False
    )


def _decode(cell: bytes) -> str:
    return unicodedata.normalize("NFC", clean_cell(cell.decode()))


def _parse_block(header: Header, block: memoryview) -> tuple[pa.Table, int]:
    """The block's rows, with `line` counted from 0, and its number of lines."""
    try:
        if header.separator == " ":
            raise pa.ArrowInvalid("runs of spaces are one separator")
        cells = _split_block(header, block, header.separator)
    except pa.ArrowInvalid:
        cells = _split_block(header, squared(header, bytes(block)), "\t")
    lines = cells.num_rows
    cells = cells.add_column(0, "line", pa.array(np.arange(lines, dtype=np.int32)))
    cells = _without_filler(header, cells)
    for at, name in enumerate(header.positions, start=1):
        if header.kind(name) != "text":
            cells = cells.set_column(at, name, _numbers(header, name, cells[name], cells["line"]))
    return cells, lines


def _split_block(header: Header, block: memoryview | bytes, separator: str) -> pa.Table:
    text = pa.dictionary(pa.int32(), pa.binary())
    types = {
        str(at): text if header.kind(name) == "text" else pa.binary()
        for name, at in header.positions.items()
    }
    # Arrow's parser aborts the process if memory runs out. Asking first, for pages that are never
    # touched, turns that into a MemoryError.
    np.empty(_PARSER_ROOM * min(len(block), BLOCK_BYTES), np.uint8)
    table = csv.read_csv(
        pa.BufferReader(block),
        csv.ReadOptions(
            use_threads=False,
            block_size=len(block) + 1,
            column_names=[str(at) for at in range(len(header.cells))],
        ),
        csv.ParseOptions(
            delimiter=separator, quote_char=separator != "\t" and '"', ignore_empty_lines=False
        ),
        csv.ConvertOptions(include_columns=list(types), column_types=types),
    )
    columns = [table[str(at)] for at in header.positions.values()]
    return pa.table(columns, names=list(header.positions)).combine_chunks()


def _without_filler(header: Header, cells: pa.Table) -> pa.Table:
    """Drop empty rows, and the repeated headers of files that were joined with `cat`."""
    is_blank = is_header = np.ones(cells.num_rows, dtype=bool)
    for name in _own_columns(header):
        column = cells[name].combine_chunks()
        is_coded = pa.types.is_dictionary(column.type)
        values = column.dictionary if is_coded else column
        label = header.cells[header.positions[name]].encode()
        rows = column.indices.to_numpy() if is_coded else slice(None)
        is_empty = pc.match_substring_regex(values, r'^([\s"]*$|```)')
        is_blank = is_blank & is_empty.to_numpy(zero_copy_only=False)[rows]
        is_header = is_header & _is_one_of(values, label, b'"%b"' % label)[rows]
        if not (is_blank.any() or is_header.any()):
            return cells
    cells = cells.filter(~(is_blank | is_header))
    # Filtering leaves the dropped values in the dictionaries.
    columns = [
        column.cast(pa.binary()).dictionary_encode()
        if pa.types.is_dictionary(column.type)
        else column
        for column in cells.columns
    ]
    return pa.table(columns, names=cells.column_names)


def _is_one_of(values: pa.Array, *words: bytes) -> Any:
    return pc.is_in(values, pa.array(words, pa.binary())).to_numpy(zero_copy_only=False)


def _numbers(header: Header, name: str, cells: pa.ChunkedArray, rows: pa.ChunkedArray) -> pa.Array:
    kind = header.kind(name)
    wanted = pa.int64() if kind == "integer" else pa.float64()
    cells = pc.if_else(pc.is_in(cells, _MISSING), None, cells).combine_chunks()
    is_in_doubt = kind == "number" and (
        pc.all(pc.match_substring_regex(cells[:64], _SHOWS_NO_DECIMALS), min_count=0).as_py()
    )
    if not is_in_doubt:
        with suppress(pa.ArrowInvalid):
            return cells.cast(wanted)
    distinct = cells.dictionary_encode()
    decoded = (cell.decode(errors="replace") for cell in distinct.dictionary.to_pylist())
    texts = [clean_cell(unicodedata.normalize("NFKC", cell)) for cell in decoded]
    values, problems = _parsed(header, texts, kind)
    if problems and kind != "optional_number":
        text, problem = next(iter(problems.items()))
        row = rows[pc.index(distinct.indices, texts.index(text)).as_py()].as_py()
        label = header.cells[header.positions[name]]
        raise BadRow(row, f"{label} {text[:40]!r} {problem}", _PLAIN_DIGITS)
    return pa.array(map(values.get, texts), wanted).take(distinct.indices)


def _parsed(
    header: Header, texts: list[str], kind: Kind
) -> tuple[dict[str, float], dict[str, str]]:
    """The value of each of a column's texts that is a number, and what is wrong with the others."""
    texts = [text for text in texts if text not in MISSING]
    mark = decimal_mark(texts) or header.decimal_mark
    # Another column's decimal points do not explain 1.200 beside 950.
    if not mark and header.has_decimal_points and all("." in text for text in texts):
        mark = "."
    values: dict[str, float] = {}
    problems = {}
    for text in texts:
        try:
            values[text] = parse_integer(text) if kind == "integer" else parse_number(text, mark)
        except ValueError as problem:
            problems[text] = str(problem)
    return values, problems
