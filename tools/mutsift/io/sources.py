"""Input files, plain, compressed or piped, read once from start to end."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa
from xopen import xopen

from mutsift.errors import InputError, some_of
from mutsift.io.outputs import STANDARD_STREAM
from mutsift.io.spreadsheets import frame_text, is_workbook, sheet_texts

PathLike = str | os.PathLike[str]
TableLike: TypeAlias = PathLike | pd.DataFrame

FRAME_NAME = "data frame"
SHEET_MARK = "#"  # as in book.xlsx#Sheet2
BLOCK_BYTES = 4 << 20
MAX_LINE_BYTES = 64 << 20
_USUAL_LINE_BYTES = 16 << 10
# More line ends in a row than the empty rows of a whole spreadsheet would give.
MAX_BLANK_BYTES = 3 << 20
COPY_AGAIN = "Download or copy it again"
SAVE_AS_TEXT = "Save it as tab-separated text in UTF-8"
_BGZIP_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")


class _BgzipWatch(io.RawIOBase):
    """A bgzip file cut between two blocks is valid gzip: only the missing end block tells."""

    def __init__(self, file: io.BufferedReader) -> None:
        self._file, self._start, self._end = file, b"", b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size, kept = self._file.readinto(buffer), len(_BGZIP_END)
        self._start = self._start or bytes(buffer[: min(size, kept)])
        self._end = (self._end + bytes(buffer[max(size - kept, 0) : size]))[-kept:]
        is_bgzip = self._start[:4] == _BGZIP_END[:4] and self._start[12:14] == b"BC"
        if is_bgzip and not size and self._end != _BGZIP_END:
            raise EOFError
        return size


class Source:
    """A decompressed stream whose first bytes, `head`, can be looked at before it is read.

    Of a workbook it gives one of the `sheets`, as text.
    """

    def __init__(self, path: PathLike, stream: Any, name: str = "", sheet: str = "") -> None:
        self.path = Path(path)
        self.name = name or ("standard input" if str(path) == STANDARD_STREAM else str(path))
        self.sheets: dict[str, bytes] = {}
        self.decimal_mark = ""  # known only where we wrote the numbers ourselves
        self._start(stream)
        if is_workbook(self.head):
            self._open_workbook(sheet)

    def _start(self, stream: Any) -> None:
        self._stream = stream
        self.head = self.read(BLOCK_BYTES)
        self.is_whole = len(self.head) < BLOCK_BYTES  # nothing follows `head`
        self.head = self.head.removeprefix(codecs.BOM_UTF8)
        if not self.head or self.head.isspace():
            raise self.error("the file is empty", "Check the step that wrote it")

    def _open_workbook(self, sheet: str) -> None:
        try:
            sheets = sheet_texts(self.head + self.read())
        except ValueError as problem:
            raise self.error(str(problem), SAVE_AS_TEXT) from None
        if sheet and sheet not in sheets:
            raise self.error(f"there is no sheet {sheet}", f"The sheets are {some_of(sheets, 20)}")
        self.sheets = {sheet: sheets[sheet]} if sheet else sheets or {"": b""}
        self.decimal_mark = "."
        self.turn_to(next(iter(self.sheets)))

    def turn_to(self, sheet: str) -> None:
        self._start(io.BytesIO(self.sheets[sheet]))

    def several_sheets(self, names: Iterable[str]) -> InputError:
        first, *others = names
        cause = f"several sheets could be meant ({some_of([first, *others], 20)})"
        return self.error(
            cause, f"Name each one to read, as in {self.path.name}{SHEET_MARK}{first}"
        )

    def error(self, cause: str, remedy: str, line: int | None = None) -> InputError:
        return InputError(cause, remedy, path=self.name, line=line)

    def read(self, size: int = -1) -> bytes:
        """The next bytes after `head`."""
        with self._plain_damage():
            data = self._stream.read(size)
        self._refuse_blank_end(data)
        return data

    def _refuse_blank_end(self, data: bytes | memoryview) -> None:
        ends = (bytes(data[-size:]) for size in (64, MAX_BLANK_BYTES))
        if len(data) >= MAX_BLANK_BYTES and not any(end.strip(b" \r\n") for end in ends):
            raise self.error(
                f"it holds over {MAX_BLANK_BYTES >> 20} MB of empty lines", "Remove them"
            )

    @contextmanager
    def _plain_damage(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # Each decompressor has exceptions of its own; the system's carry a number.
            if isinstance(error, MemoryError) or getattr(error, "errno", None):
                raise
            is_cut = isinstance(error, EOFError)
            state = "ends early (truncated)" if is_cut else "is damaged"
            raise self.error(f"the compressed data {state}", COPY_AGAIN) from error

    def require_text(self) -> None:
        if self.head.startswith(b"PK\x03\x04"):
            raise self.error("this is a zip archive", "Unpack it")
        if b"\0" in self.head[:4096]:
            raise self.error("this is UTF-16 or binary, not UTF-8 text", SAVE_AS_TEXT)

    def blocks(self, skip: int = 0) -> Iterator[memoryview]:
        """The content from byte `skip` of `head` on, in pieces that end where a line does."""
        data = memoryview(self.head)[skip:]
        while not self.is_whole:
            cut = _after_last_line_end(data)
            if len(data) - cut > MAX_LINE_BYTES:
                raise self.error(f"a line is over {MAX_LINE_BYTES >> 20} MB long", SAVE_AS_TEXT)
            # Arrow's pool reuses its memory, where fresh pages would cost as much as the reading.
            rest = len(data) - cut
            following = memoryview(pa.allocate_buffer(rest + BLOCK_BYTES)).cast("B")
            following[:rest] = data[cut:]
            with self._plain_damage():
                size = self._stream.readinto(following[rest:])
            if not size:
                break
            if cut:
                yield data[:cut]
            data = following[: rest + size]
            self._refuse_blank_end(data)
        if data:
            yield data


def _after_last_line_end(data: memoryview) -> int:
    for start in (max(len(data) - _USUAL_LINE_BYTES, 0), 0):
        tail = bytes(data[start:])
        # A final CR may be half of a CRLF.
        if cut := (tail.rfind(b"\n") + 1) or (tail.rfind(b"\r", 0, -1) + 1):
            return start + cut
    return 0


def name_of(table: TableLike) -> str:
    """What to call a table in a message."""
    return FRAME_NAME if isinstance(table, pd.DataFrame) else os.fspath(table)


@contextmanager
def open_source(path: TableLike, name: str = "") -> Iterator[Source]:
    """Open a file, a data frame, or standard input for `-`. Compression is told from the content.

    Messages call the file `name`, if one is given.
    """
    if isinstance(path, pd.DataFrame):
        source = Source(FRAME_NAME, io.BytesIO(frame_text(path)), name)
        source.decimal_mark = "."
        yield source
        return
    sheet = ""
    if book := re.fullmatch(rf"(.+\.(?:xls[xmb]?|ods)){SHEET_MARK}(.+)", os.fspath(path), re.I):
        name, (path, sheet) = name or os.fspath(path), book.groups()
    is_piped = str(path) == STANDARD_STREAM
    if not is_piped and (not (file := Path(path)).exists() or file.is_dir()):
        raise InputError("there is no such file", "Check the path", path=path)
    descriptor = os.dup(sys.stdin.fileno()) if is_piped else os.open(path, os.O_RDONLY)
    # Opened by descriptor so that xopen sees no name: Galaxy keeps ".gz" on files it unpacked.
    with (
        os.fdopen(descriptor, "rb") as raw,
        xopen(io.BufferedReader(_BgzipWatch(raw)), "rb", threads=0) as stream,
    ):
        yield Source(path, stream, name, sheet)
