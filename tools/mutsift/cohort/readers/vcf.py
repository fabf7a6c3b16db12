"""Mutations in VCF and BCF files: a row for each ALT and each tumour that carries it."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from tempfile import NamedTemporaryFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mutsift.arrays import Array
from mutsift.cohort.ledger import Reason
from mutsift.cohort.readers.evidence import reads_show_normal_has
from mutsift.cohort.readers.fields import texts_between
from mutsift.cohort.readers.rows import ROW_SCHEMA, GermlineFile, Rows, flaw_column
from mutsift.cohort.readers.vcf_columns import Carriers, Roles, assign_roles
from mutsift.cohort.readers.vcf_header import FIXED_COLUMNS, VcfHeader, interpret_header
from mutsift.cohort.readers.vcf_records import (
    HAS_ALT,
    NO_VERDICT,
    ONLY_REF,
    SOMATIC,
    UNCALLED,
    RecordPool,
    Records,
)
from mutsift.cohort.rules import MAX_POPULATION_AF
from mutsift.io.ragged import BadRow
from mutsift.io.sources import BLOCK_BYTES, COPY_AGAIN, Source
from mutsift.io.tables import MAX_ROWS, constant

UNFILTERED = (
    "hold Mutect2 calls that were never filtered, so many are artefacts; run FilterMutectCalls"
)
TUMOUR_ONLY = (
    "have neither a matched normal nor population frequencies, so germline variants remain"
)
GERMLINE_CALLER = "come from a germline caller; their calls are taken as somatic"
SWAPPED_COLUMNS = "have tumour and normal swapped in some records; the column with SS=2 was used"
STRUCTURAL = "hold only structural variants, and were passed over"

MAX_HEADER_BYTES = 64 << 20
# A file with no more records than this waits for others, to be parsed with them.
MAX_WAITING_BYTES = 512 << 10
# The columns' roles are judged on the blocks that hold the first so many sound calls.
CALLS_TO_JUDGE_COLUMNS = 500
MAX_BLOCKS_TO_JUDGE_COLUMNS = 16
# A third of a person's inherited variants are homozygous, and the others have half of the reads.
MIN_CALLS_TO_TELL_GERMLINE = 50
MIN_HOMOZYGOUS_SHARE = 0.2
_ROWS_AT_ONCE = 100_000

_BCF = b"BCF\x02"
_VCF_START = re.compile(
    rb"\s*##fileformat=VCF|(?:##[^\r\n]*[\r\n]+)*+(?:"
    rb"#?CHROM\tPOS\tID\tREF\tALT(\tQUAL\tFILTER(\tINFO(\tFORMAT.*)?)?)?\t*(\r|$)"
    # Without a header, an ID that is neither a number nor bases tells it from a plain table.
    rb"|[\w.]+\t\d+\t(?!\d[\d.e+]*\t|(?i:[ACGTN-]+)\t)[^\t\r\n]+\t(?i:[ACGTN]+\t[ACGTN,*<.]))",
    re.M,
)
_HEADER_END = re.compile(rb'\n(?=#CHROM|[ \t]*[^#"\s]|"[^#])')
_NO_ROWS = ROW_SCHEMA.empty_table()

Batch = tuple[int, bytes]  # whole lines that end in LF, after the number of the first


def is_vcf(source: Source) -> bool:
    return source.head.startswith(_BCF) or bool(_VCF_START.match(source.head))


def begin_vcf(
    source: Source, tumor_samples: tuple[str, ...], pool: RecordPool
) -> Callable[[], Rows]:
    """What it returns gives the rows, and may be called after the source is closed."""
    batches = _bcf_batches(source) if source.head.startswith(_BCF) else _text_batches(source)
    text, names, batches = _split_header(source, batches)
    header = interpret_header(source, text, names, tumor_samples)
    records = (_record_lines(source, *batch) for batch in batches)
    waiting = (pool.add(lines, numbers, header) for lines, numbers in records if len(lines))
    if source.is_whole and len(source.head) - len(text) <= MAX_WAITING_BYTES:
        return partial(rows_of_records, source, header, list(waiting))
    rows = rows_of_records(source, header, waiting)
    return lambda: rows


def rows_of_records(
    source: Source, header: VcfHeader, waiting: Iterable[Callable[[], Records]]
) -> Rows:
    """`waiting` are the file's blocks in a `RecordPool`."""
    try:
        blocks = (records() for records in waiting)
        first = _first_blocks(blocks)
        if first and all(block.is_structural.all() for block in first):
            blocks = (block for block in blocks if not block.is_structural.all())
            if not (first := _first_blocks(blocks)):
                return Rows(_NO_ROWS, warnings=(STRUCTURAL,))
        roles, carriers = assign_roles(source, header, first), Carriers()
        parts, size, is_swapped = [], 0, False
        for block in chain(first, blocks):
            is_swapped |= _put_tumour_in_its_column(block, roles)
            parts.append(_tumours_rows(block, header, roles, carriers))
            if (size := size + parts[-1].num_rows) > MAX_ROWS:
                raise source.error(f"there are over {MAX_ROWS:,} rows", "Split the file")
    except BadRow as bad:
        raise source.error(bad.cause, bad.remedy, bad.row) from None
    carriers.require_tumour(source, header, roles)
    table = pa.concat_tables(parts or [_NO_ROWS])
    is_unmatched = not roles.normals and "##normal_sample=" not in header.text
    is_germline = is_unmatched and header.is_germline_callers
    if is_germline and not header.is_picked and _look_inherited(table):
        cause = "these are a germline caller's calls, and their fractions are of inherited variants"
        remedy = "Give a somatic caller's file, or insist on this one with --tumor-sample"
        raise GermlineFile(cause, remedy, path=source.name)
    signs = {
        UNFILTERED: header.is_unfiltered,
        TUMOUR_ONLY: is_unmatched
        and header.is_mutect2
        and np.isnan(table["population_af"].to_numpy()).all(),
        GERMLINE_CALLER: is_germline,
        SWAPPED_COLUMNS: is_swapped,
    }
    return Rows(
        table,
        list(roles.tumours.values()),
        warnings=tuple(warning for warning, applies in signs.items() if applies),
        vcf_columns=tuple(dict.fromkeys([*header.columns, *header.aliases])),
        normals=tuple(header.aliases[at] for at in roles.normals),
    )


def _first_blocks(blocks: Iterator[Records]) -> list[Records]:
    first, calls = [], 0
    for block in islice(blocks, MAX_BLOCKS_TO_JUDGE_COLUMNS):
        first.append(block)
        if (calls := calls + block.is_sound.sum()) >= CALLS_TO_JUDGE_COLUMNS:
            break
    return first


def _put_tumour_in_its_column(block: Records, roles: Roles) -> bool:
    """MuTect 1 orders its columns anew in each run, and runs get joined under one header."""
    if block.verdict.shape[1] != 2 or not roles.normals:
        return False
    normal, tumour = (block.verdict[:, at] for at in (*roles.normals, *roles.tumours))
    is_swapped = (normal == SOMATIC) & (tumour > SOMATIC)
    if is_swapped.any():
        cells = (block.shows, block.genotype, block.reads, block.fraction, block.verdict)
        for values in (*cells, block.phase):
            values[is_swapped] = values[is_swapped, ::-1]
    return bool(is_swapped.any())


def _is_carried(block: Records, roles: Roles) -> Array:
    """For each ALT and tumour."""
    tumours, columns = list(roles.tumours), block.genotype.shape[1]
    genotype, reads, fraction = (
        v[:, tumours] for v in (block.genotype, block.reads, block.fraction)
    )
    has = genotype == HAS_ALT
    if len(tumours) > 1:
        # Mutect2 writes every allele into every tumour's genotype, with reads or without.
        return block.shows[:, tumours] & (has | (genotype == UNCALLED))
    # A stated fraction may be rounded to 0, and counts of 0 and 0 may stand for no counts.
    is_excused = has & ~block.has_siblings[:, None] & ((reads != 0) | (fraction != 0))
    is_unread = ((reads == 0) | (fraction == 0)) & ~is_excused
    # Among more columns, a record may be there for another's sake.
    is_carried = has | (genotype == UNCALLED) & (columns <= 2 or block.shows[:, tumours])
    if roles.normals:
        # A paired caller may write 0/0 for a subclonal mutation that it does call.
        in_normals = np.fmax.reduce(block.fraction[:, roles.normals], axis=1, initial=0)
        is_carried |= (genotype == ONLY_REF) & (fraction > in_normals[:, None])
    return is_carried & ~is_unread


def _tumours_rows(block: Records, header: VcfHeader, roles: Roles, carriers: Carriers) -> pa.Table:
    is_carried, normals = _is_carried(block, roles), roles.normals
    is_in_any = np.asarray(is_carried.any(axis=1))
    carriers.add(block, is_in_any, normals)
    # An ALT that no tumour has, or that is no change of bases, is counted once.
    is_row = is_carried & (block.flaw == 0)[:, None]
    is_row[:, 0] |= ~is_row.any(axis=1)
    allele, tumour = is_row.nonzero()
    cell = allele, np.array(list(roles.tumours))[tumour]

    verdict, fraction = block.site_verdict[allele], block.fraction[cell]
    verdict = np.where(verdict == NO_VERDICT, block.verdict[cell], verdict)
    is_vouched = (verdict == SOMATIC) | block.is_flagged_somatic[allele]
    in_normals = allele[:, None], np.array(normals, int)
    by_reads = reads_show_normal_has(
        block.reads[in_normals], block.fraction[in_normals], fraction[:, None], is_vouched[:, None]
    )
    by_genotype = block.genotype[in_normals] == HAS_ALT
    is_inherited = (by_reads & block.passes[allele, None]) | (by_genotype & ~is_vouched[:, None])
    flaw = np.where(is_inherited.any(axis=1), Reason.not_somatic.value, 0)
    flaw = np.where(is_in_any[allele], flaw, Reason.not_in_tumour.value)
    flaw = np.where(verdict > SOMATIC, verdict, flaw)
    flaw = np.where(block.flaw[allele] > 0, block.flaw[allele], flaw)

    names = pa.array([sample.sample for sample in roles.tumours.values()], pa.string())
    of_tumours = {
        "sample": pa.DictionaryArray.from_arrays(tumour.astype(np.int32), names, safe=False),
        "vaf": pa.array(fraction.astype(np.float32)),
        "phase": pa.array(block.phase[cell]),
        "flaw": flaw_column(flaw),
        "build": constant(header.build, len(allele)),
    }
    is_each_once = len(allele) == len(is_row)
    of_alleles = {n: c if is_each_once else c.take(allele) for n, c in block.alleles.items()}
    return pa.table(of_alleles | of_tumours)


def _look_inherited(table: pa.Table) -> bool:
    """Whether the calls that no population filter would remove have germline fractions."""
    is_kept = pc.equal(table["flaw"].cast(pa.string()), "").to_numpy()
    is_kept &= ~(table["population_af"].to_numpy() > MAX_POPULATION_AF)
    fraction = table["vaf"].to_numpy()[is_kept]
    return len(fraction) >= MIN_CALLS_TO_TELL_GERMLINE and bool(
        (fraction > 0.9).mean() >= MIN_HOMOZYGOUS_SHARE and (fraction > 0.3).mean() >= 0.8
    )


def _text_batches(source: Source) -> Iterator[Batch]:
    number, data = 1, b""
    for block in source.blocks():
        number += data.count(b"\n")
        data = bytes(block)
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if (zero := data.find(b"\0")) >= 0:
            line = number + data.count(b"\n", 0, zero)
            raise source.error("this line holds zero bytes, so it is damaged", COPY_AGAIN, line)
        if not data.endswith(b"\n"):
            if _is_cut(data.rsplit(b"\n", 2)):
                line = number + data.count(b"\n")
                raise source.error("the file ends in mid-record (truncated)", COPY_AGAIN, line)
            data += b"\n"
        yield number, data


def _is_cut(lines: list[bytes]) -> bool:
    """Whether a last line without a line end lacks cells or fields that belong there."""
    last = lines[-1].split(b"\t")
    if len(lines) > 1 and lines[-1].strip() and len(last) <= lines[-2].rstrip().count(b"\t"):
        return True
    return len(last) > 9 and last[-1].count(b":") < min(c.count(b":") for c in last[8:-1])


def _bcf_batches(source: Source) -> Iterator[Batch]:
    """The lines that `bcftools view` would show."""
    import pysam

    # htslib reads only whole files, and would print its own complaints.
    verbosity = pysam.set_verbosity(0)
    try:
        with NamedTemporaryFile(prefix="mutsift-") as spool:
            spool.writelines(chain([source.head], iter(lambda: source.read(BLOCK_BYTES), b"")))
            spool.flush()
            try:
                with pysam.VariantFile(spool.name) as file:
                    text, number = str(file.header), 1
                    at_once = _ROWS_AT_ONCE // (len(file.header.samples) + 1) + 1
                    while text:
                        yield number, text.encode()
                        number += text.count("\n")
                        text = "".join(map(str, islice(file, at_once)))
            except (OSError, ValueError) as error:
                raise source.error("the BCF is truncated or damaged", COPY_AGAIN) from error
    finally:
        pysam.set_verbosity(verbosity)


def _split_header(
    source: Source, batches: Iterator[Batch]
) -> tuple[str, list[str], Iterator[Batch]]:
    """The ## lines, each after a line end; the columns' names; and the lines after them."""
    meta = bytearray(b"\n")
    for number, data in batches:
        if len(meta) > MAX_HEADER_BYTES:
            cause = f"the header is over {MAX_HEADER_BYTES >> 20} MB long"
            raise source.error(cause, "Remove its ##contig lines")
        end = _HEADER_END.search(b"\n" + data)
        meta += data[: end.start() if end else None]
        if not end:
            continue
        number, data = number + data.count(b"\n", 0, end.start()), data[end.start() :]
        if data.startswith((b"#CHROM", b"CHROM\t")):
            line, _, data = data.partition(b"\n")
            names = _text(line).rstrip().split("\t")
            if len(names) < 5 or names[1:9] != list(FIXED_COLUMNS[1 : len(names)]):
                cause = "the #CHROM line does not have the columns of a VCF, between tabs"
                raise source.error(cause, f"Write {' '.join(FIXED_COLUMNS)}", number)
            number += 1
        else:
            names = _unnamed_columns(source, data.split(b"\n", 1000)[:-1], number)
        # A spreadsheet quotes the lines that hold a comma.
        text = _text(meta).replace('\n"#', "\n#")
        return text, names, chain([(number, data)], batches)
    raise source.error("the file ends before its #CHROM line (truncated)", COPY_AGAIN)


def _text(header: bytes | bytearray) -> str:
    """Accents are composed, as in tables, so that a name is the same in both."""
    return unicodedata.normalize("NFC", header.decode(errors="replace"))


def _unnamed_columns(source: Source, lines: list[bytes], number: int) -> list[str]:
    rows = [line.rstrip().split(b"\t") for line in lines if line.strip()]
    if not 5 <= len(rows[0]) <= len(FIXED_COLUMNS) + 1:
        cause = "no #CHROM line above this one names the columns"
        raise source.error(cause, "Put the VCF's header back", number)
    ids = [row[2] for row in rows if len(row) > 2 and not re.match(rb"\.$|rs\d|COS[MV]", row[2])]
    if 1 < len(set(ids)) < len(ids):
        cause = "the file has no header, and its third column seems to name several samples"
        raise source.error(cause, "Add the header: chrom, pos, sample, ref, alt", number)
    return [*FIXED_COLUMNS, "TUMOR"][: len(rows[0])]


def _record_lines(source: Source, first: int, data: bytes) -> tuple[pa.Array, Array]:
    """The lines that are neither empty nor comments, and their numbers."""
    data = data if data.isascii() else data.decode(errors="replace").encode()
    characters = np.frombuffer(data, np.uint8)
    bounds = np.concatenate([[0], (characters == ord("\n")).nonzero()[0] + 1], dtype=np.int32)
    lines = pc.ascii_rtrim_whitespace(texts_between(bounds, characters))
    is_record = pc.binary_length(lines).to_numpy() > 0
    if (is_comment := characters[bounds[:-1]] == ord("#")).any():
        if (at := pc.index(pc.starts_with(lines, "#CHROM"), True).as_py()) >= 0:
            cause = "a second header starts here, so several VCFs were joined end to end"
            raise source.error(cause, "Give them as separate files", first + at)
        is_record &= ~is_comment
    (kept,) = is_record.nonzero()
    return lines if len(kept) == len(lines) else lines.take(kept), first + kept
