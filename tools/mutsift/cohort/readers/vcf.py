"""Mutations in VCF and BCF files, parsed by htslib through pysam."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from tempfile import NamedTemporaryFile
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from mutsift.cohort.ledger import Reason
from mutsift.cohort.readers.rows import ROW_SCHEMA, UNNAMED, Rows, Sample
from mutsift.cohort.readers.vcf_header import FIXED_COLUMNS, VcfHeader, interpret_header
from mutsift.cohort.readers.vcf_records import FORMAT_KEYS, INFO_KEYS, ROW_COLUMNS, RecordReader
from mutsift.errors import InputError, some_of
from mutsift.io.sources import BLOCK_BYTES, COPY_AGAIN, SAVE_AS_TEXT, Source
from mutsift.io.tables import MAX_ROWS, constant

# A column that carries none of this many variants is not the sample that they were called in.
MIN_ROWS_TO_DOUBT_A_COLUMN = 20
SWAPPED_COLUMNS = "have tumour and normal swapped in some records; the column with SS=2 was used"
MAX_HEADER_BYTES = 64 << 20
_ROWS_AT_ONCE = 100_000
_INFO_COLUMNS = FIXED_COLUMNS.index("FORMAT")

_BCF = b"BCF\x02"
_VCF_START = re.compile(
    rb"\s*##fileformat=VCF|(?:##[^\r\n]*[\r\n]+)*+(?:"
    rb"#?CHROM\tPOS\tID\tREF\tALT(\tQUAL\tFILTER(\tINFO(\tFORMAT.*)?)?)?\t*(\r|$)"
    # Without a header, an ID that is neither a number nor bases tells it from a plain table.
    rb"|[\w.]+\t\d+\t(?!\d[\d.e+]*\t|(?i:[ACGTN-]+)\t)[^\t\r\n]+\t(?i:[ACGTN]+\t[ACGTN,*<.]))",
    re.M,
)
# Files declare types that their records break, so htslib gets a header that takes all as text.
_LENIENT_HEADER = "".join(
    [
        "##fileformat=VCFv4.2\n",
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="">\n',
        *(f'##FORMAT=<ID={key},Number=.,Type=String,Description="">\n' for key in FORMAT_KEYS),
        *(f'##INFO=<ID={key},Number=.,Type=String,Description="">\n' for key in INFO_KEYS),
    ]
)

Batch = tuple[Sequence[int], list[bytes]]  # lines, after their numbers


def is_vcf(source: Source) -> bool:
    return source.head.startswith(_BCF) or bool(_VCF_START.match(source.head))


def read_vcf(source: Source, tumor_samples: tuple[str, ...]) -> Rows:
    batches = _bcf_batches(source) if source.head.startswith(_BCF) else _text_batches(source)
    text, names, batches = _split_header(source, batches)
    header = interpret_header(source, text, names[len(FIXED_COLUMNS) :], tumor_samples)
    reader = RecordReader(header)
    parts, size = [], 0
    for batch in batches:
        parts.append(_parse(source, reader, len(names), batch))
        if (size := size + max(parts[-1].num_rows, len(batch[1]))) > MAX_ROWS:
            raise source.error(f"there are over {MAX_ROWS:,} rows", "Split the file")
    table = pa.concat_tables(parts or [_as_table([])])
    _require_carrier(source, header, table)
    return Rows(
        table.append_column("build", constant(header.build, table.num_rows)),
        list(header.tumours.values()) or [Sample(UNNAMED)],
        warnings=header.warnings + (SWAPPED_COLUMNS,) * reader.saw_swapped_columns,
        vcf_columns=tuple(dict.fromkeys([*header.columns, *header.aliases])),
    )


@contextmanager
def _opened(pieces: Iterable[bytes]) -> Iterator[Any]:
    """htslib reads only whole files, and would print its own complaints."""
    import pysam

    verbosity = pysam.set_verbosity(0)
    try:
        with NamedTemporaryFile(prefix="mutsift-") as spool:
            spool.writelines(pieces)
            spool.flush()
            with pysam.VariantFile(spool.name) as file:
                yield file
    finally:
        pysam.set_verbosity(verbosity)


def _text_batches(source: Source) -> Iterator[Batch]:
    number = 1
    for block in source.blocks():
        data = bytes(block)
        lines = data.splitlines()
        if b"\0" in data:
            line = number + next(at for at, each in enumerate(lines) if b"\0" in each)
            raise source.error("this line holds zero bytes, so it is damaged", COPY_AGAIN, line)
        if block[-1] not in b"\r\n" and _is_cut(lines):
            raise source.error(
                "the file ends in mid-record (truncated)", COPY_AGAIN, number + len(lines) - 1
            )
        yield range(number, number + len(lines)), lines
        number += len(lines)


def _is_cut(lines: list[bytes]) -> bool:
    """Whether a last line without a line end lacks cells or fields that belong there."""
    last = lines[-1].split(b"\t")
    if len(lines) > 1 and lines[-1].strip() and len(last) <= lines[-2].rstrip().count(b"\t"):
        return True
    return len(last) > 9 and last[-1].count(b":") < min(c.count(b":") for c in last[8:-1])


def _bcf_batches(source: Source) -> Iterator[Batch]:
    """The lines that `bcftools view` would show."""
    content = chain([source.head], iter(lambda: source.read(BLOCK_BYTES), b""))
    try:
        with _opened(content) as file:
            lines, number = str(file.header).encode().splitlines(), 1
            records_at_once = _ROWS_AT_ONCE // (len(file.header.samples) + 1) + 1
            while lines:
                yield range(number, number + len(lines)), lines
                number += len(lines)
                lines = [str(record).encode()[:-1] for record in islice(file, records_at_once)]
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise source.error("the BCF is truncated or damaged", COPY_AGAIN) from error


def _split_header(
    source: Source, batches: Iterator[Batch]
) -> tuple[str, list[str], Iterator[Batch]]:
    """The ## lines, the columns' names, and the lines after them."""
    meta = bytearray()
    for numbers, lines in batches:
        if len(meta) > MAX_HEADER_BYTES:
            cause = f"the header is over {MAX_HEADER_BYTES >> 20} MB long"
            raise source.error(cause, "Remove its ##contig lines")
        for at, line in enumerate(lines):
            if line.startswith((b"#CHROM", b"CHROM\t")):
                names = line.decode(errors="replace").rstrip().split("\t")
                if len(names) < 5 or names[1:9] != list(FIXED_COLUMNS[1 : len(names)]):
                    cause = "the #CHROM line does not have the columns of a VCF, between tabs"
                    raise source.error(cause, f"Write {' '.join(FIXED_COLUMNS)}", numbers[at])
                at += 1
            elif line.startswith((b"#", b'"#')) or not line.strip():
                meta += b"\n" + (line.rstrip().strip(b'"') if line[:1] == b'"' else line.rstrip())
                continue
            else:
                names = _unnamed_columns(source, lines[at:], numbers[at])
            text = meta.decode(errors="replace")
            return text, names, chain([(numbers[at:], lines[at:])], batches)
    raise source.error("the file ends before its #CHROM line (truncated)", COPY_AGAIN)


def _unnamed_columns(source: Source, lines: list[bytes], number: int) -> list[str]:
    rows = [line.rstrip().split(b"\t") for line in lines[:1000] if line.strip()]
    if not 5 <= len(rows[0]) <= len(FIXED_COLUMNS) + 1:
        cause = "no #CHROM line above this one names the columns"
        raise source.error(cause, "Put the VCF's header back", number)
    ids = [row[2] for row in rows if len(row) > 2 and not re.match(rb"\.$|rs\d|COS[MV]", row[2])]
    if 1 < len(set(ids)) < len(ids):
        cause = "the file has no header, and its third column seems to name several samples"
        raise source.error(cause, "Add the header: chrom, pos, sample, ref, alt", number)
    return [*FIXED_COLUMNS, "TUMOR"][: len(rows[0])]


def _parse(source: Source, reader: RecordReader, width: int, batch: Batch) -> pa.Table:
    numbers, lines = [], []
    for number, line in zip(*batch, strict=True):
        line = line.rstrip()
        if line.startswith(b"#CHROM"):
            cause = "a second header starts here, so several VCFs were joined end to end"
            raise source.error(cause, "Give them as separate files", number)
        if not line or line.startswith(b"#"):
            continue
        if (cells := line.count(b"\t") + 1) != width:
            cause = f"this record has {cells} cells and the header {width}"
            raise source.error(cause, "Check that the file is complete, and mend the line", number)
        numbers.append(number)
        lines.append(line)
    if width == len(FIXED_COLUMNS):
        lines, width = [line.rpartition(b"\t")[0] for line in lines], _INFO_COLUMNS
    end = b"\t." * (_INFO_COLUMNS - width) + b"\n"
    names = [*FIXED_COLUMNS, *map(str, range(width))][: max(width, _INFO_COLUMNS)]
    header = _LENIENT_HEADER + "\t".join(names) + "\n"
    rows: list[tuple[Any, ...]] = []
    done = 0
    with _opened([header.encode(), end.join([*lines, b""])]) as file:
        try:
            with suppress(StopIteration):
                for number in numbers:
                    rows += reader.rows(next(file), number)
                    done += 1
        except UnicodeDecodeError:
            raise source.error("this is not UTF-8", SAVE_AS_TEXT, numbers[done]) from None
        except (OSError, ValueError):
            pass
    if done < len(numbers):
        remedy = "Check its position and genotypes, and that no sample has more fields than FORMAT"
        raise source.error("this is not a valid VCF record", remedy, numbers[done])
    return _as_table(rows)


def _as_table(rows: list[tuple[Any, ...]]) -> pa.Table:
    columns = zip(*rows, strict=True) if rows else [()] * len(ROW_COLUMNS)
    schema = pa.schema([ROW_SCHEMA.field(name) for name in ROW_COLUMNS])
    arrays = [pa.array(column, field.type) for column, field in zip(columns, schema, strict=True)]
    return pa.Table.from_arrays(arrays, schema=schema)


def _require_carrier(source: Source, header: VcfHeader, table: pa.Table) -> None:
    if table.num_rows < MIN_ROWS_TO_DOUBT_A_COLUMN:
        return
    if pc.unique(table["flaw"]).to_pylist() == [Reason.not_in_tumour.name]:
        columns = some_of(header.columns[at] for at in header.tumours)
        cause = f"by its genotypes, {columns} carries none of the {table.num_rows:,} variants"
        remedy = (
            "Name the right column with --tumor-sample; or, if the records are one tumour's "
            "mutations whatever the genotypes say, keep only the first eight columns"
        )
        raise source.error(cause, remedy)
