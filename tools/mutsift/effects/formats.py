"""The forms in which scores are published, each read as blocks of rows."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mutsift.arrays import Array
from mutsift.errors import InputError
from mutsift.io.layouts import Layout, clean_cell, find_header, header_key
from mutsift.io.lists import GENE_HEADERS
from mutsift.io.sources import COPY_AGAIN, TableLike, open_source
from mutsift.io.tables import table_blocks
from mutsift.reference.codons import AMINO_ACIDS, STOP
from mutsift.reference.contexts import BASES
from mutsift.reference.protein_names import CHANGE_HEADERS, parse_change
from mutsift.runtime import track

NONE = -1
MATRIX_SUFFIX = "_LLR.csv"

# Log-likelihood ratios, which are lower for more damaging changes.
_RATIO_HEADERS = ("esm_score", "LLR", "esm1b_llr", "ESM1b_score", "ESM1b")
_SCORE_HEADERS = ("score", "am_pathogenicity", "effect", "AlphaMissense_score", *_RATIO_HEADERS)
_ISOFORM_HEADERS = ("transcript_id", "transcript", "uniprot_id", "uniprot", "seq_id", "protein")
_COLUMNS = {
    "mutation": (*CHANGE_HEADERS, "protein_variant", "mut_name", "HGVSp", "variant", "change"),
    "score": _SCORE_HEADERS,
}
_PLACE = {
    "chrom": ("chrom", "chr", "chromosome"),
    "pos": ("pos", "position", "Start_Position", "pos(1-based)"),
    "ref": ("ref", "Reference_Allele"),
    "alt": ("alt", "Tumor_Seq_Allele2"),
}
BY_POSITION = Layout(
    "a table of scores by position",
    {**_PLACE, "protein": _ISOFORM_HEADERS, **_COLUMNS},
    (*_PLACE, "score"),
    {"pos": "integer", "score": "number"},
)
BY_PROTEIN = Layout(
    "a table of scores",
    {"protein": (*GENE_HEADERS, *_ISOFORM_HEADERS), **_COLUMNS},
    ("protein", "mutation", "score"),
    {"score": "number"},
)
_LONGEST_NUMBER = 6


@dataclass(frozen=True, eq=False)
class Substitutions:
    """Missense changes by name. `old` and `new` index AMINO_ACIDS; other names give NONE."""

    number: Array
    old: Array
    new: Array


@dataclass(frozen=True, eq=False)
class Places:
    """`chrom` indexes `chroms`. `ref` and `alt` index BASES, or are NONE."""

    chroms: list[str]
    chrom: Array
    pos: Array
    ref: Array
    alt: Array


@dataclass(frozen=True, eq=False)
class Block:
    """Rows with names, places or both. `protein` indexes `proteins`, the names as written."""

    proteins: list[str]
    protein: Array
    score: Array  # higher is more damaging
    names: Substitutions | None
    places: Places | None = None


def read_blocks(path: TableLike, score_column: str | None = None) -> Iterator[Block]:
    if not isinstance(path, pd.DataFrame) and _holds_matrices(Path(path)):
        yield from _matrix_blocks(Path(path))
        return
    layouts = [BY_PROTEIN, BY_POSITION]
    if score_column:
        layouts = [replace(x, columns={**x.columns, "score": (score_column,)}) for x in layouts]
    with open_source(path) as source:
        header = find_header(source, layouts)
        # A position holds in every isoform, so it is the better key where a table has both.
        if all(_any_among(header.cells, names) for names in _PLACE.values()):
            header = find_header(source, layouts[1:])
        sign = -1 if _any_among([header.cells[header.positions["score"]]], _RATIO_HEADERS) else 1
        for rows in table_blocks(source, header):
            if rows.num_rows:
                yield _table_block(rows, sign)


def _any_among(cells: list[str], names: tuple[str, ...]) -> bool:
    return not set(map(header_key, cells)).isdisjoint(map(header_key, names))


def _table_block(rows: pa.Table, sign: int) -> Block:
    column = {name: rows[name].combine_chunks() for name in rows.column_names}
    score = sign * column["score"].to_numpy(zero_copy_only=False)
    names = _substitutions(column["mutation"]) if "mutation" in column else None
    proteins = (
        _texts(column["protein"]) if "protein" in column else ([""], np.zeros(len(score), int))
    )
    if "pos" not in column:
        return Block(*proteins, score, names)
    ref, alt = (
        np.array([BASES.find(base.upper()) if len(base) == 1 else NONE for base in bases])[codes]
        for bases, codes in (_texts(column["ref"]), _texts(column["alt"]))
    )
    position = column["pos"].fill_null(0).to_numpy()
    return Block(*proteins, score, names, Places(*_texts(column["chrom"]), position, ref, alt))


def _texts(column: pa.DictionaryArray) -> tuple[list[str], Array]:
    values = [clean_cell(text.decode(errors="replace")) for text in column.dictionary.to_pylist()]
    return values, column.indices.to_numpy()


def _substitutions(column: pa.DictionaryArray) -> Substitutions:
    """Millions of names differ only in their number, so each is parsed with 1 in its place."""
    head, digits, tail = _around_last_number(column.dictionary)
    one, nothing = pa.scalar(b"1"), pa.scalar(b"")
    patterns = pc.binary_join_element_wise(head, one, tail, nothing).dictionary_encode()
    old, new = np.array(list(map(_residues, patterns.dictionary.to_pylist())), np.int8).T
    size = pc.binary_length(digits).to_numpy()
    has_number = (size > 0) & (size <= _LONGEST_NUMBER)
    number = pc.if_else(has_number, digits, pa.scalar(b"0")).cast(pa.int32()).to_numpy()
    pattern, row = patterns.indices.to_numpy(), column.indices.to_numpy()
    old, new = (np.where(number > 0, letters[pattern], NONE)[row] for letters in (old, new))
    return Substitutions(number[row], old, new)


def _around_last_number(texts: pa.Array) -> list[pa.Array]:
    """Each text before, in and after its last run of digits; far quicker than a pattern."""
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int32)[texts.offset :][: len(texts) + 1]
    letters = np.frombuffer(data or b"", np.uint8)[: bounds[-1]]
    is_digit, ends = (
        letters - np.uint8(ord("0")) < 10,
        np.arange(1, len(letters) + 1, dtype=np.int32),
    )
    after_digit, after_other = (
        np.maximum.accumulate(np.append(np.int32(0), ends * kind)) for kind in (is_digit, ~is_digit)
    )
    stop = np.maximum(after_digit[bounds[1:]], bounds[:-1])
    start = np.maximum(after_other[stop], bounds[:-1])
    cuts = np.append(np.stack([bounds[:-1], start, stop], axis=1), bounds[-1])
    parts = pa.Array.from_buffers(pa.binary(), len(cuts) - 1, [None, pa.py_buffer(cuts), data])
    return [parts.take(np.arange(first, len(parts), 3)) for first in range(3)]


@lru_cache(maxsize=100_000)
def _residues(name: bytes) -> tuple[int, int]:
    change = parse_change(clean_cell(name.decode(errors="replace")))
    if change and change.kind == "substitution" and change.old:
        old, new = AMINO_ACIDS.find(change.old), AMINO_ACIDS.find(change.new)
        if old != STOP and 0 <= new < STOP:
            return old, new
    return NONE, NONE


def _holds_matrices(path: Path) -> bool:
    if path.is_dir() or path.name.endswith(MATRIX_SUFFIX):
        return path.exists()
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return False
    with _plain_damage(path), zipfile.ZipFile(path) as archive:
        return any(name.endswith(MATRIX_SUFFIX) for name in archive.namelist())


@contextmanager
def _plain_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError("this archive is damaged", COPY_AGAIN, path=path) from error


def _matrix_blocks(path: Path) -> Iterator[Block]:
    """ESM1b's catalogue has a file for each isoform, named for it: P04637-2_LLR.csv."""
    with _plain_damage(path), ExitStack() as stack:
        files: list[Path] | list[zipfile.Path]
        if zipfile.is_zipfile(path):
            archive = stack.enter_context(zipfile.ZipFile(path))
            files = [zipfile.Path(archive, name) for name in sorted(archive.namelist())]
        else:
            files = sorted(path.rglob("*")) if path.is_dir() else [path]
        # macOS adds a hidden twin of each file to an archive.
        matrices = [f for f in files if f.name.endswith(MATRIX_SUFFIX) and f.name[0] != "."]
        if not matrices:
            cause = f"this folder has no file of ESM1b's, such as P04637{MATRIX_SUFFIX}"
            raise InputError(cause, "Name the table itself", path=path)
        for file in track(matrices, "Isoforms"):
            yield _matrix_block(file.name.removesuffix(MATRIX_SUFFIX), file.read_bytes(), file)


def _matrix_block(protein: str, content: bytes, path: object) -> Block:
    """A column for each residue, headed as in `M 1`, and a row for each new amino acid."""
    try:
        header, *lines = filter(None, content.decode().replace('"', "").splitlines())
        letters, numbers = np.array([cell.split() for cell in header.split(",")[1:]]).T
        labels, _, values = zip(*(line.partition(",") for line in lines), strict=True)
        ratios = np.loadtxt(values, delimiter=",", ndmin=2).reshape(len(labels), len(letters))
        number = np.tile(numbers.astype(np.int32), len(labels))
    except (ValueError, OverflowError):
        cause = "this is not a whole matrix of residues (such as M 1) and amino acids"
        raise InputError(cause, COPY_AGAIN, path=path) from None
    old, new = (np.array(list(map(AMINO_ACIDS.find, each))) for each in (letters.tolist(), labels))
    old, new = np.tile(old, len(labels)), np.repeat(new, len(letters))
    is_missense = (old != new) & (old != NONE) & (new != NONE) & (new < STOP) & (number > 0)
    names = Substitutions(number, *(np.where(is_missense, each, NONE) for each in (old, new)))
    return Block([protein], np.zeros(len(number), int), -ratios.ravel(), names)
