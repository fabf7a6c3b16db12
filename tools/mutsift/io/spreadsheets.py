"""Workbooks and data frames as tab-separated text, so that one parser reads every table."""

import io
import re
import zipfile
from typing import Any

import pandas as pd

from mutsift.io.tsv import write_tsv

MAX_UNPACKED_BYTES = 1 << 30
# Excel's old container, or a zip archive whose first member belongs to a workbook.
_WORKBOOK = re.compile(
    rb"\xd0\xcf\x11\xe0|PK\x03\x04.{26}(\[Content_Types\]|_rels/|docProps/|xl/|mimetype)", re.S
)
_LINE_BREAKERS = str.maketrans("\t\r\n", "   ")


def is_workbook(head: bytes) -> bool:
    return bool(_WORKBOOK.match(head))


def sheet_texts(content: bytes) -> dict[str, bytes]:
    """Each visible sheet that holds anything. Raises ValueError, with the cause."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if content.startswith(b"PK"):
            members = zipfile.ZipFile(io.BytesIO(content)).infolist()
            if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
                raise ValueError(f"the workbook unpacks to over {MAX_UNPACKED_BYTES >> 30} GB")
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        can_merge = b"mimetype" not in content[:64]  # calamine cannot tell for OpenDocument
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        texts = {name: _sheet_text(book, name, can_merge) for name in shown}
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, OSError):
        raise ValueError("this is no workbook, or it is damaged or has a password") from None
    return {name: text for name, text in texts.items() if text.strip()}


def _sheet_text(book: Any, name: str, can_merge: bool) -> bytes:
    sheet = book.get_sheet_by_name(name, load_merged_cells=can_merge)
    # Empty rows stay, so that a message's line is the sheet's row.
    rows = sheet.to_python(skip_empty_area=False)
    # A cell that is merged downwards, such as a sample's name, holds for each of its rows.
    for (top, column), (bottom, _) in sheet.merged_cell_ranges if can_merge else ():
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return "".join("\t".join(map(_cell_text, row)) + "\n" for row in rows).encode()


def _cell_text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(cell).translate(_LINE_BREAKERS)


def frame_text(frame: pd.DataFrame) -> bytes:
    """An index counts as a column if it has a name or holds text."""
    if frame.index.names != [None] or pd.api.types.is_string_dtype(frame.index):
        is_column_too = set(frame.index.names) <= set(frame.columns)
        frame = frame.reset_index(drop=is_column_too, allow_duplicates=True)
    if frame.columns.empty:
        return b""
    # Arrow refuses a column of mixed objects, such as the chromosomes 1 and "X".
    columns = [
        column if pd.api.types.is_numeric_dtype(column) else column.astype("string")
        for _, column in frame.items()
    ]
    write_tsv(pd.concat(columns, axis="columns", ignore_index=True), text := io.BytesIO())
    header = "\t".join(map(_cell_text, frame.columns)).encode()
    return header + b"\n" + text.getvalue().partition(b"\n")[2]
