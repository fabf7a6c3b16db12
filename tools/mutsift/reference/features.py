"""The rows of a GTF or GFF3 file that bear on coding sequence, read block by block."""

import logging
import re
from collections.abc import Iterator
from enum import IntEnum
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mutsift.arrays import Array
from mutsift.io.sources import COPY_AGAIN, SAVE_AS_TEXT, PathLike, Source, open_source
from mutsift.runtime import in_threads, track

log = logging.getLogger(__name__)

_COLUMNS = ("chrom", "source", "kind", "start", "end", "score", "strand", "phase", "attributes")
_GIVE_ANNOTATION = "Give a whole GTF or GFF3 file, as Ensembl, GENCODE or RefSeq publish it"


class Kind(IntEnum):
    CDS = 0
    STOP = 1
    EXON = 2
    SELENOCYSTEINE = 3
    GENE = 4
    TRANSCRIPT = 5
    CONTIG = 6
    OTHER = 7


_KIND_PATTERNS = {
    Kind.CDS: "cds",
    Kind.STOP: "stop_codon",
    Kind.EXON: "exon",
    Kind.SELENOCYSTEINE: ".*selenocysteine",
    Kind.GENE: ".*gene",
    Kind.TRANSCRIPT: ".*(transcript|rna|segment).*",
    Kind.CONTIG: "region",
}


def _attribute(keys: str) -> str:
    """Matches `key "value"`, `key value` and `key=value`."""
    return rf'(?:^|;)\s*(?:{keys})(?:=| +)"?(?P<value>[^";\t\r\n]*)'


_OWNER = r'\b(?:transcript_id +"?|Parent=)(?P<value>[^";\t\r\n]+)'
_VALUES = {
    "id": _attribute("ID"),
    "parent": _attribute("Parent"),
    "name": _attribute("Name"),
    "gene_id": _attribute("gene_id"),
    "entrez_id": r"GeneID:(?P<value>\d+)",
    "transcript_id": _attribute("transcript_id"),
    "symbol": _attribute("gene_name|gene|gene_symbol"),
    "gene_biotype": _attribute("gene_biotype|gene_type"),
    "biotype": _attribute("transcript_biotype|transcript_type|biotype"),
}
_FLAGS = {
    "mane_select": r'[=",]MANE[_ ]Select',
    "ensembl_canonical": r'[=",]Ensembl_canonical',
    "refseq_select": r'[=",]RefSeq[_ ]Select',
    "appris_principal": r'[=",]appris[_ ]principal',
    "ccds": r'[=",]CCDS[",;:\d\s]|[=,]CCDS$',
    "is_partial": r"cds_(start|end)_NF",
    "has_selenocysteine": r'[=",]seleno([",;\s]|$)|aa:Sec',
    "is_mitochondrial": r'transl_table[= ]"?[2-5]\b|genome=mitochondrion',
}
FLAGS = tuple(_FLAGS)


class Features(NamedTuple):
    """`parts` are the rows within transcripts: `owner` (contig, strand and transcript, joined by
    tabs), `kind`, `start`, `end` and `phase`. `records` hold the attributes of contigs, genes,
    transcripts, and each transcript's first CDS row, which also has an `owner`.
    """

    parts: pd.DataFrame
    records: pd.DataFrame


def read_features(path: PathLike) -> Features:
    with open_source(path) as source:
        source.require_text()
        if source.head.lstrip().startswith(b">"):
            raise source.error("this is FASTA, not an annotation", _GIVE_ANNOTATION)
        blocks = track(_numbered_lines(source), "Annotation blocks")
        tables = list(in_threads(partial(_parse, source), blocks))
    parts, records = (pa.concat_tables(column) for column in zip(*tables, strict=True))
    if not pc.any(pc.equal(parts["kind"], Kind.CDS.value)).as_py():
        raise source.error("there are no CDS rows, so no coding genes", _GIVE_ANNOTATION)
    return Features(parts.to_pandas(), records.to_pandas())


def _numbered_lines(source: Source) -> Iterator[tuple[int, pa.Array]]:
    first, line_end = 1, ord("\n" if b"\n" in source.head or b"\r" not in source.head else "\r")
    for block in source.blocks():
        ends = np.flatnonzero(np.frombuffer(block, np.uint8)[:-1] == line_end) + 1
        offsets = np.concatenate([[0], ends, [len(block)]]).astype(np.int32)
        lines = pa.StringArray.from_buffers(len(ends) + 1, *map(pa.py_buffer, (offsets, block)))
        sequences_start = pc.index(pc.starts_with(lines, "##FASTA"), True).as_py()
        yield first, lines[:sequences_start] if sequences_start >= 0 else lines
        if sequences_start >= 0:
            return
        first += len(lines)
    _check_last_line(source, lines[-1].as_buffer().to_pybytes().decode(errors="replace"), first - 1)


def _check_last_line(source: Source, text: str, line: int) -> None:
    if text.endswith(("\n", "\r")) or text.count("\t") < len(_COLUMNS) - 1:
        return
    if text.count('"') % 2 or ('_id "' in text and not text.rstrip().endswith((";", '"'))):
        cause = "the file stops in the middle of a row (truncated)"
        raise source.error(cause, COPY_AGAIN, line)
    log.warning(f"{source.name}: the last line has no line end; check that the file is whole.")


def _parse(source: Source, block: tuple[int, pa.Array]) -> tuple[pa.Table, pa.Table]:
    rows = _split(source, *block)
    kind = rows["kind"].to_numpy()
    parts = _parts(source, rows.filter(kind <= Kind.SELENOCYSTEINE))
    coding = parts.filter(parts["kind"].to_numpy() == Kind.CDS)
    _, first = np.unique(coding["owner"].combine_chunks().indices.to_numpy(), return_index=True)
    coding = coding.take(np.sort(first))
    headings = rows.filter(kind >= Kind.GENE)
    records = [
        _describe(rows.take(coding["row"]), coding["owner"].cast(pa.string())),
        _describe(headings, pa.nulls(len(headings), pa.string())),
    ]
    return parts.drop_columns("row"), pa.concat_tables(records)


def _split(source: Source, first_line: int, lines: pa.Array) -> pa.Table:
    """The nine columns of the rows whose kind matters, with their `line`, and `row` among them."""
    try:
        lines.validate(full=True)
    except pa.ArrowInvalid:
        raise source.error("this is not UTF-8", SAVE_AS_TEXT) from None
    split = pc.split_pattern(lines, "\t", max_splits=len(_COLUMNS) - 1)
    cells, offsets = split.values, split.offsets.to_numpy()
    is_comment = pc.match_substring_regex(lines, r"^(#|track\s|browser\s|\s*$)")
    at = np.flatnonzero(~is_comment.to_numpy(zero_copy_only=False))
    widths = np.diff(offsets)[at]
    if len(short := np.flatnonzero(widths < len(_COLUMNS))):
        cause = f"GTF and GFF3 have 9 tab-separated columns, and this line has {widths[short[0]]}"
        raise source.error(cause, _GIVE_ANNOTATION, first_line + at[short[0]])
    names = cells.take(offsets[at] + _COLUMNS.index("kind")).dictionary_encode()
    kinds = np.array([_kind(name) for name in names.dictionary.to_pylist()], np.int8)
    kind = kinds[names.indices.to_numpy()]
    at, kind = at[kind != Kind.OTHER], kind[kind != Kind.OTHER]
    columns = {name: cells.take(offsets[at] + index) for index, name in enumerate(_COLUMNS)}
    return pa.table(columns | {"kind": kind, "line": first_line + at, "row": np.arange(len(at))})


def _kind(name: str) -> Kind:
    matches = (kind for kind, text in _KIND_PATTERNS.items() if re.fullmatch(text, name.lower()))
    return next(matches, Kind.OTHER)


def _parts(source: Source, rows: pa.Table) -> pa.Table:
    owners = _extract(rows["attributes"], _OWNER)
    is_named = pc.is_valid(owners)
    is_coding = pc.less_equal(rows["kind"], Kind.STOP.value)

    def require(is_right: Array, cause: str) -> None:
        if (wrong := pc.index(is_right, False).as_py()) >= 0:
            cells = rows.slice(wrong, 1).to_pylist()[0]
            raise source.error(cause.format(**cells), _GIVE_ANNOTATION, cells["line"])

    require(pc.or_(is_named, pc.invert(is_coding)), "this row has no transcript_id or Parent")
    rows, owners = rows.filter(is_named), owners.filter(is_named)
    for name in ("start", "end"):
        is_position = pc.match_substring_regex(rows[name], r"^[1-9]\d{0,8}$")
        require(is_position, f"the {name}, {{{name}!r}}, is not a position from 1 to 999999999")
    start, end = rows["start"].cast(pa.int32()), rows["end"].cast(pa.int32())
    require(pc.less_equal(start, end), "the start, {start}, is after the end, {end}")
    is_stranded = pc.is_in(rows["strand"], pa.array(["+", "-"]))
    is_exon = pc.equal(rows["kind"], Kind.EXON.value)
    require(pc.or_(is_stranded, is_exon), "the strand is {strand!r}, not + or -")
    phase = pc.index_in(rows["phase"], pa.array(["0", "1", "2", "."]))
    require(pc.is_valid(phase), "the phase is {phase!r}, not 0, 1 or 2")

    numbers = {"start": start, "end": end, "phase": (phase.to_numpy() % 3).astype(np.int8)}
    # In GFF3, transcripts may share a row.
    owners = pc.split_pattern(owners.combine_chunks(), ",")
    shared = pc.list_parent_indices(owners)
    place = [rows[name].take(shared) for name in ("chrom", "strand")]
    owner = pc.binary_join_element_wise(*place, owners.flatten(), "\t").combine_chunks()
    parts = pa.table({"kind": rows["kind"], "row": rows["row"], **numbers}).take(shared)
    return parts.append_column("owner", owner.dictionary_encode())


def _describe(rows: pa.Table, owner: pa.Array) -> pa.Table:
    text = rows["attributes"]
    return pa.table(
        {
            "owner": owner,
            **{name: rows[name] for name in ("chrom", "source", "kind")},
            **{name: _extract(text, pattern) for name, pattern in _VALUES.items()},
            **{name: pc.match_substring_regex(text, pattern) for name, pattern in _FLAGS.items()},
            "is_chromosome": pc.match_substring(text, "genome=chromosome"),
        }
    )


def _extract(text: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    """The pattern's `value` in each row, or null."""
    value = pc.ascii_trim_whitespace(pc.struct_field(pc.extract_regex(text, pattern), "value"))
    return pc.if_else(pc.equal(value, ""), None, value)
