"""Finding a table's header, separator and columns, however it was saved."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from typing import Literal, Self

from mutsift.errors import InputError, some_of
from mutsift.io.sources import Source

# "optional_number" reads what is not a number as missing; the other numeric kinds refuse it.
Kind = Literal["text", "integer", "number", "optional_number"]

SEPARATORS = ("\t", ",", ";", "|", " ")
# Code fences come along when a table is copied from a chat or a wiki.
COMMENT_MARKS = ("#", "```")
# How far below the top, comments aside, a header may stand.
MAX_TITLE_LINES = 30

_DIGIT_SPACE = re.compile(r"(?<=\d)[^\S\t](?=\d{3})")


@dataclass(frozen=True)
class Layout:
    """The columns that one kind of table has.

    `columns` gives each of our names the headers that may stand for it, best first; case, spaces
    and punctuation do not matter. A table without a known header is read by position, as
    `positional`, if a row, joined by tabs, matches `row_pattern`. With `others`, all remaining
    columns are read too, under their own headers; with `matching`, those whose `header_key`
    matches one of its patterns. A last header that matches `spanning` stands for all further cells.
    """

    name: str
    columns: Mapping[str, tuple[str, ...]]
    required: tuple[str, ...]
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    positional: tuple[str, ...] = ()
    row_pattern: str = ""
    others: Kind | None = None
    matching: Mapping[str, Kind] = field(default_factory=dict)
    spanning: str = ""

    def with_headers(self, headers: Mapping[str, str]) -> Self:
        """The layout with the user's header for some of its columns ahead of the usual ones."""
        taken = {header_key(headers[column]) for column in headers if column in self.columns}
        columns = {}
        for column, usual in self.columns.items():
            # A header that was given one role must not fill another by its name.
            free = tuple(name for name in usual if header_key(name) not in taken)
            columns[column] = (headers[column], *free) if column in headers else free
        return replace(self, columns=columns)


@dataclass(frozen=True)
class Header:
    """Where a file's rows start and how they are laid out. `preamble` is the lines above."""

    layout: Layout
    separator: str
    cells: list[str]
    positions: dict[str, int]
    preamble: list[str]
    first_line: int
    first_byte: int
    is_positional: bool = False
    decimal_mark: str = ""  # of a workbook or data frame
    has_decimal_points: bool = False  # somewhere in the first rows

    def has(self, headers: Mapping[str, str]) -> tuple[str, ...]:
        """The columns that were found under the header given for them."""
        found = {} if self.is_positional else self.positions
        return tuple(
            column
            for column, name in headers.items()
            if column in found and header_key(self.cells[found[column]]) == header_key(name)
        )

    def kind(self, column: str) -> Kind:
        if column in self.layout.columns:
            return self.layout.kinds.get(column, "text")
        return _matched_kind(self.layout, column) or self.layout.others or "text"


def _matched_kind(layout: Layout, cell: str) -> Kind | None:
    key = header_key(cell)
    return next((kind for each, kind in layout.matching.items() if re.fullmatch(each, key)), None)


@dataclass(frozen=True)
class _Line:
    number: int
    start: int
    end: int
    text: str

    @property
    def is_comment(self) -> bool:
        return self.text.lstrip('"').startswith(COMMENT_MARKS)


def clean_cell(cell: str) -> str:
    """A cell without its padding, its quotes, or the mark that keeps it text in a spreadsheet."""
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] == '"':
        cell = cell[1:-1].replace('""', '"').strip()
    return cell[1:] if cell[:2] in ("'=", "'+", "'-", "'@", "'\"") else cell


def split_line(text: str, separator: str, quoted: bool = False) -> list[str]:
    # Tab-separated files hold stray quotes in free text, so as a rule quotes mean nothing there.
    if separator == "\t" and not quoted:
        return text.split("\t")
    if separator == " ":
        text = text.replace("\t", " ").strip()
    try:
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return [text]


@lru_cache(maxsize=4096)
def header_key(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell).lower()


def find_header(source: Source, layouts: Sequence[Layout], advice: str = "") -> Header:
    """The first layout whose columns the file has. A workbook is turned to the sheet with them."""
    if len(source.sheets) > 1:
        fitting = {}
        for sheet in source.sheets:
            source.turn_to(sheet)
            with suppress(InputError):
                fitting[sheet] = _header_of_text(source, layouts, advice)
        named = [sheet for sheet, header in fitting.items() if not header.is_positional]
        if len(meant := named or list(fitting)) > 1:
            raise source.several_sheets(meant)
        source.turn_to(
            meant[0] if meant else max(source.sheets, key=lambda s: len(source.sheets[s]))
        )
    return _with_first_rows(source, _header_of_text(source, layouts, advice))


def _with_first_rows(source: Source, header: Header) -> Header:
    """The header, with what only the rows below it tell."""
    rows = source.head[header.first_byte : header.first_byte + 65536].lstrip(b"\r\n")
    text = re.split(rb"[\r\n]", rows, maxsplit=1)[0].decode(errors="replace")
    first, layout = split_line(text, header.separator), header.layout
    cells, positions = list(header.cells), dict(header.positions)
    surplus = len(first) - len(cells)
    if layout.spanning and re.fullmatch(layout.spanning, header_key(cells[-1])):
        cells += [f"{cells[-1]} {at + 2}" for at in range(surplus)]
    elif surplus == 1 and first[-1].strip() and clean_cell(first[0]).isdigit():
        # R writes row numbers as a first column, and gives that column no header.
        cells, positions = ["", *cells], {name: at + 1 for name, at in positions.items()}
    for at, cell in enumerate(cells if layout.matching else ()):
        if cell not in layout.columns and _matched_kind(layout, cell):
            positions.setdefault(cell, at)
    return replace(
        header,
        cells=cells,
        positions=positions,
        decimal_mark=source.decimal_mark,
        has_decimal_points=bool(re.search(rb"0\.(?<![\w.]..)\d", rows)),
    )


def _header_of_text(source: Source, layouts: Sequence[Layout], advice: str) -> Header:
    source.require_text()
    lines: list[_Line] = []
    for line in _top_lines(source.head):
        lines.append(line)
        if not line.is_comment and (header := _by_name(source, layouts, lines)):
            return header
    rows = [at for at, line in enumerate(lines) if not line.is_comment]
    # A header may be written as the last comment above the rows, like "#CHROM".
    for at in [*rows, len(lines)]:
        follows_comment = at and lines[at - 1].is_comment
        if follows_comment and (header := _by_name(source, layouts, lines[:at])):
            return header
    nearest = _nearest_miss(layouts, lines)
    for at in rows:
        if header := _by_position(layouts, lines[: at + 1]):
            # Columns that are named, but not all, must not be guessed from their order.
            named = nearest.positions.items() if nearest.first_line - 1 < header.first_line else ()
            if all(header.positions.get(column) == place for column, place in named):
                return header
            break
    raise _missing_columns(source, nearest, advice)


def _top_lines(head: bytes) -> Iterator[_Line]:
    seen = 0
    for number, match in enumerate(re.finditer(rb"([^\r\n]*)(?:\r\n?|\n|$)", head), start=1):
        line = _Line(number, *match.span(), match[1].decode(errors="replace"))
        if line.text.strip(' \t,;|"'):
            yield line
            seen += not line.is_comment
            if seen > MAX_TITLE_LINES:
                return


def _readings(line: _Line) -> Iterator[tuple[str, list[str]]]:
    """The line split by each separator that it holds; last, as a table of one column."""
    held = [separator for separator in SEPARATORS if separator in line.text]
    for separator in held if "\t" in held else [*held, "\t"]:
        yield separator, [clean_cell(cell) for cell in split_line(line.text, separator)]


def _named_headers(layouts: Sequence[Layout], lines: list[_Line]) -> Iterator[Header]:
    """Each way to read the last line as a header, complete or not."""
    line, preamble = lines[-1], [above.text for above in lines[:-1]]
    for separator, cells in _readings(line):
        keys = [header_key(cell) for cell in cells]
        for layout in layouts:
            positions = {}
            for column, names in layout.columns.items():
                if name := next((name for name in names if header_key(name) in keys), None):
                    is_exact = name in cells
                    positions[column] = (
                        cells.index(name) if is_exact else keys.index(header_key(name))
                    )
            yield Header(layout, separator, cells, positions, preamble, line.number + 1, line.end)


def _by_name(source: Source, layouts: Sequence[Layout], lines: list[_Line]) -> Header | None:
    for header in _named_headers(layouts, lines):
        layout, cells, positions = header.layout, header.cells, header.positions
        if not all(column in positions for column in layout.required):
            continue
        # Titles are prose, so spaces separate a header only if it is mostly known names.
        if header.separator == " " and len(positions) < 2 and not layout.others:
            continue
        needed = [cells[positions[column]] for column in layout.required]
        if layout.others:
            taken = set(positions.values())
            others = {at: cell for at, cell in enumerate(cells) if cell and at not in taken}
            positions.update({cell: at for at, cell in others.items() if cell not in positions})
            needed.extend(others.values())
        if len(set(cells)) < len(cells):
            for name in needed:
                if cells.count(name) > 1:
                    cause = f"two columns are named {name}"
                    raise source.error(cause, "Remove or rename one", lines[-1].number)
        return header
    return None


def _by_position(layouts: Sequence[Layout], lines: list[_Line]) -> Header | None:
    for separator, cells in _readings(lines[-1]):
        for layout in layouts:
            if layout.positional and len(cells) >= len(layout.required) and _is_row(layout, cells):
                first = len(lines) - 1
                while first and _is_damaged_row(layout, lines[first - 1], separator, cells):
                    first -= 1
                line, preamble = lines[first], [above.text for above in lines[:first]]
                positions = {name: at for at, name in enumerate(layout.positional[: len(cells)])}
                names = [*positions, *[""] * (len(cells) - len(positions))]
                return Header(
                    layout, separator, names, positions, preamble, line.number, line.start, True
                )
    return None


def _is_row(layout: Layout, cells: list[str]) -> bool:
    return bool(re.match(layout.row_pattern, _DIGIT_SPACE.sub("", "\t".join(cells)), re.I))


def _is_damaged_row(layout: Layout, line: _Line, separator: str, sound: list[str]) -> bool:
    """Whether mending one cell makes the line a row, so that it must not pass for a title."""
    cells = [clean_cell(cell) for cell in split_line(line.text, separator)]
    if line.is_comment or len(cells) != len(sound) or len(cells) < 3:
        return False
    mended = ([*cells[:at], sound[at], *cells[at + 1 :]] for at in range(len(layout.positional)))
    return any(_is_row(layout, row) for row in islice(mended, len(cells)))


def _nearest_miss(layouts: Sequence[Layout], lines: list[_Line]) -> Header:
    def closeness(header: Header) -> tuple[int, int, int]:
        found = sum(column in header.positions for column in header.layout.required)
        return found, found and found - len(header.layout.required), len(header.positions)

    tried = [at for at, line in enumerate(lines) if not line.is_comment]
    headers = (header for at in tried for header in _named_headers(layouts, lines[: at + 1]))
    # One that lacks nothing was turned down as a title.
    misses = (each for each in headers if not set(each.layout.required) <= set(each.positions))
    return max(misses, key=closeness, default=Header(layouts[0], "\t", [], {}, [], 2, 0))


def _missing_columns(source: Source, nearest: Header, advice: str) -> InputError:
    layout = nearest.layout
    usual = {column: (*layout.columns[column], column)[0] for column in layout.required}
    needed = ", ".join(usual.values())
    missing = [name for column, name in usual.items() if column not in nearest.positions]
    if len(missing) == len(layout.required):
        seen = some_of(cell[:40] for cell in nearest.cells)
        cause = f"found no header of {layout.name}" + (
            f" (the file starts: {seen})" if seen else ""
        )
    else:
        cause = f"the header has no column {' or '.join(missing)}"
    remedy = f"{layout.name[0].upper()}{layout.name[1:]} needs a header with {needed}"
    return source.error(cause, f"{remedy}. {advice}" if advice else remedy, nearest.first_line - 1)
