"""A block of VCF records as arrays: a row for each ALT, and a column for each sample."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mutsift.arrays import Array, expand_ranges, look_up
from mutsift.cohort.ledger import Reason, reason_named
from mutsift.cohort.readers.evidence import passes, population_frequency
from mutsift.cohort.readers.fields import Pairs, Split, coded, numbers, picked
from mutsift.cohort.readers.rows import status_flaw
from mutsift.cohort.readers.vcf_depths import Cells, read_support
from mutsift.cohort.readers.vcf_header import FIXED_COLUMNS, VcfHeader
from mutsift.io.cells import codes_of, per_value, values_of
from mutsift.io.ragged import BadRow

CHROM, POS, _, REF, ALT, _, FILTER, INFO, FORMAT = range(len(FIXED_COLUMNS))
# A verdict is a `Reason`'s number, or one of these.
NO_VERDICT, SOMATIC = -1, 0
# What a sample's GT says of one ALT.
UNCALLED, ONLY_REF, OTHER_ALT, HAS_ALT = range(4)
# A column with less than this share of the best column's fraction holds only stray reads.
STRAY_SHARE = 0.25

_STATUS_OF_CODE = {"0": "wildtype", "1": "germline", "2": "somatic", "3": "loh", "5": "none"}
_STATUS_KEY = re.compile(r"ss|(germline|somatic|mutation|variant)?_?status", re.I)
_GERMLINE_FLAG = re.compile(r"(likely|putative)?_?germline", re.I)
_SYMBOLIC = re.compile(r"[<\[\]*.]")
_STRUCTURAL = re.compile(r"<(?!\*|NON_REF|X>)|.*[\[\]]")
_GENOTYPE = re.compile(r"([|/]?(\d{1,9}|\.)([|/](\d{1,9}|\.))*)?", re.A)
_INVALID = "this is not a valid VCF record"


@dataclass(frozen=True, eq=False)
class Records:
    alleles: dict[str, pa.Array]  # the columns of ROW_SCHEMA that hold for every sample
    # For each ALT:
    record: Array
    is_structural: Array
    flaw: Array  # a `Reason` that lies in the allele itself
    site_verdict: Array
    is_flagged_somatic: Array
    has_siblings: Array  # the record has other ALTs
    passes: Array  # FILTER
    # For each ALT and sample; a file without samples has one column, from INFO:
    genotype: Array
    reads: Array
    fraction: Array
    verdict: Array
    phase: Array

    def part(self, start: int, stop: int) -> "Records":
        """The ALTs from `start` up to `stop`."""
        alleles = {name: column.slice(start, stop - start) for name, column in self.alleles.items()}
        return Records(
            alleles, *(getattr(self, each.name)[start:stop] for each in fields(self)[1:])
        )

    @cached_property
    def is_covered(self) -> Array:
        """Whether the sample was looked at, which in a merged file it mostly was not."""
        return (self.genotype != UNCALLED) | ~np.isnan(self.fraction)

    @cached_property
    def shows(self) -> Array:
        """Whether the sample has the allele, by its reads or else by its genotype."""
        has, fraction = self.genotype == HAS_ALT, self.fraction
        best = np.fmax.reduce(fraction, axis=1, keepdims=True)
        is_seen = (fraction > 0) & (has | (fraction > STRAY_SHARE * best))
        return np.where(np.isnan(fraction), has, is_seen) & (self.reads != 0)

    @cached_property
    def is_sound(self) -> Array:
        """The ALTs that the caller stands by as somatic."""
        return self.passes & (self.flaw == 0) & (self.site_verdict <= SOMATIC)


class RecordPool:
    """Parses the blocks that wait in it together: on a small one, calls cost more than the work."""

    def __init__(self) -> None:
        self._waiting: dict[Hashable, list[_Block]] = defaultdict(list)

    def add(self, lines: pa.Array, line_numbers: Array, header: VcfHeader) -> Callable[[], Records]:
        """What it returns gives the records, or raises BadRow with the number of the line."""
        block = _Block(lines, line_numbers)
        kind = header.width, tuple(header.vep_fields), header.fraction_keys
        self._waiting[kind].append(block)

        def records() -> Records:
            if block.records is None:
                # A bad line must be blamed on its own file, when that file's turn comes.
                with suppress(BadRow):
                    _parse_together(self._waiting.pop(kind, [block]), header)
            return block.records or _parse(lines, line_numbers, header)

        return records


@dataclass(eq=False)
class _Block:
    lines: pa.Array
    line_numbers: Array
    records: Records | None = None


def _parse_together(blocks: list[_Block], header: VcfHeader) -> None:
    lines = pa.concat_arrays([block.lines for block in blocks])
    records = _parse(lines, np.concatenate([block.line_numbers for block in blocks]), header)
    ends = np.searchsorted(records.record, np.cumsum([len(block.lines) for block in blocks]))
    for block, (start, stop) in zip(blocks, pairwise([0, *ends.tolist()]), strict=True):
        block.records = records.part(start, stop)


@np.errstate(all="ignore")
def _parse(lines: pa.Array, line_numbers: Array, header: VcfHeader) -> Records:
    fixed, samples = _columns(lines, line_numbers, header.width)
    alts = Split(fixed[ALT], ",")
    record = alts.owners
    index = np.arange(1, len(record) + 1) - alts.starts[record]
    siblings = alts.sizes[record]
    chrom, pos, ref, flags = (
        fixed[column] if len(record) == len(lines) else fixed[column].take(record)
        for column in (CHROM, POS, REF, FILTER)
    )
    chrom, ref, flags, alt = map(coded, (chrom, ref, flags, alts.items))
    info = Pairs(fixed[INFO])
    flags = _with_allele_flags(flags, info, record, index, siblings)

    def stated(key: str) -> Array:
        return Split(info.value(key), ",").of_allele(index, siblings, record)

    frequency = population_frequency(info.keys, stated, len(record))
    if header.vep_fields and "CSQ" in info.keys:
        annotated = _vep_frequency(info, header.vep_fields, alts)
        frequency = np.where(np.isnan(annotated), frequency, annotated)
    alleles = {
        "line": pa.array(line_numbers[record], pa.int32()),
        "chrom": chrom,
        "pos": _positions(pos, line_numbers[record]),
        "ref": ref,
        "alt": alt,
        "filter": flags,
        "population_af": pa.array(frequency),
    }

    shape = (len(record), len(header.columns) or 1)
    genotype, phase = np.zeros(shape, np.int8), np.zeros(shape, np.int32)
    verdict = np.full(shape, NO_VERDICT, np.int8)
    reads, fraction = np.full((2, *shape), np.nan)
    if header.columns:
        keys, field = _sample_fields(fixed[FORMAT], samples, line_numbers)
        cell = record[:, None] * shape[1] + np.arange(shape[1])
        cells = Cells(keys, field, cell, index[:, None], siblings[:, None], ref, alt)
        reads, fraction = read_support(cells)
        if "GT" in cells.keys:
            genotype = _genotypes(cells, line_numbers)
        if "SS" in cells.keys:
            verdict = _verdicts(cells.field("SS"))[cells.cell]
        for pair in (("PGT", "PID"), ("GT", "PS")):
            if keys.issuperset(pair):
                _add_phase(phase, cells, *pair)
    else:
        for values in (stated(key)[:, None] for key in reversed(header.fraction_keys)):
            fraction = np.where((values >= 0) & (values <= 1), values, fraction)

    flaw, is_structural = per_value(alt, _allele_flaw, np.int8), info.has("SVTYPE")[record]
    if flaw.any():
        is_structural |= per_value(alt, lambda allele: bool(_STRUCTURAL.match(allele)))
    return Records(
        alleles,
        record,
        is_structural,
        flaw,
        _site_verdicts(info, len(lines))[record],
        info.has("SOMATIC")[record],
        siblings > 1,
        per_value(flags, passes),
        *(genotype, reads, fraction, verdict, phase),
    )


def _columns(lines: pa.Array, line_numbers: Array, width: int) -> tuple[list[pa.Array], pa.Array]:
    """The fixed columns, empty where the file leaves them off; and each record's sample cells."""
    table, rows = Split(lines, "\t"), len(lines)
    if len(odd := (table.sizes != width).nonzero()[0]):
        cause = f"this record has {table.sizes[odd[0]]} cells and the header {width}"
        remedy = "Check that the file is complete, and mend the line"
        raise BadRow(line_numbers[odd[0]], cause, remedy)
    places, count = np.arange(rows * width).reshape(rows, width), min(width, len(FIXED_COLUMNS))
    order = np.concatenate([places[:, :count].T, places[:, count:]], axis=None)
    cells = table.items.take(pa.array(order))
    fixed = [cells.slice(column * rows, rows) for column in range(count)]
    fixed += [pa.repeat("", rows) for _ in FIXED_COLUMNS[count:]]
    return fixed, cells.slice(count * rows)


def _positions(texts: pa.Array, line_numbers: Array) -> pa.Array:
    try:
        return texts.cast(pa.int64())
    except pa.ArrowInvalid:
        at = pc.index(pc.match_substring_regex(texts, r"^\d{1,18}$"), False).as_py()
        cause = f"{_INVALID}: its position is {texts[at].as_py()[:40]!r}"
        raise BadRow(line_numbers[at], cause, "Write it in plain digits") from None


@lru_cache(maxsize=1024)
def _allele_flaw(allele: str) -> Reason:
    if allele in (".", ""):
        return Reason.same_as_reference
    return Reason.symbolic_allele if _SYMBOLIC.search(allele) else Reason.used


def _with_allele_flags(
    flags: pa.DictionaryArray, info: Pairs, record: Array, index: Array, siblings: Array
) -> pa.DictionaryArray:
    """Mutect2 passes a site if one allele is good, and lists the others' faults apart."""
    if "AS_FilterStatus" not in info.keys or siblings.max() == 1:
        return flags
    by_allele = Split(info.value("AS_FilterStatus"), "|")
    own = coded(by_allele.text(index - 1, record))
    is_own = (siblings > 1) & (by_allele.sizes[record] == siblings)
    is_own &= per_value(flags, "PASS".__eq__) & per_value(own, lambda f: f not in ("SITE", "."))
    return coded(pc.if_else(is_own, own.cast(pa.string()), flags.cast(pa.string())))


def _vep_frequency(info: Pairs, names: Sequence[str], alts: Split) -> Array:
    """From the first of VEP's annotations that belongs to each ALT."""
    entries, record = Split(info.value("CSQ"), ","), alts.owners
    parts = Split(entries.items, "|")
    entry, allele = expand_ranges(entries.starts[record], entries.sizes[record])
    is_named = pc.equal(parts.text(0, entry), alts.items.take(allele))
    is_its = is_named.to_numpy(zero_copy_only=False) | (alts.sizes[record[allele]] == 1)
    first = look_up(allele[is_its], entry[is_its], np.arange(len(record)), missing=-1)

    def stated(name: str) -> Array:
        return numbers(picked(parts.text(names.index(name)), first))

    return population_frequency(names, stated, len(record))


def _verdict(status: str) -> int:
    """From a code of VarScan or MuSE, or from words such as VarDict's and DRAGEN's."""
    word = re.sub(r"^(likely|strong)_?", "", _STATUS_OF_CODE.get(status, status).lower())
    if word in ("afdiff", "deletion"):
        return Reason.not_somatic
    if word.startswith("somatic"):
        return SOMATIC
    return reason_named(status_flaw(word)) or NO_VERDICT


def _verdicts(statuses: pa.Array) -> Array:
    return per_value(coded(statuses), _verdict, np.int8)


def _site_verdicts(info: Pairs, records: int) -> Array:
    verdict = np.full(records, NO_VERDICT, np.int8)
    for key in info.keys:
        if _STATUS_KEY.fullmatch(key):
            verdict = np.maximum(verdict, _verdicts(info.value(key)))
        elif _GERMLINE_FLAG.fullmatch(key):
            is_set = per_value(coded(info.value(key)), lambda v: v.lower() in ("", "1", "true"))
            verdict[is_set & info.has(key)] = Reason.not_somatic
    return verdict


def _sample_fields(
    formats: pa.Array, cells: pa.Array, line_numbers: Array
) -> tuple[set[str], Callable[[str], pa.Array]]:
    """Every key of FORMAT, and what gives a key's text in each cell."""
    columns, values, formats = len(cells) // len(formats), Split(cells, ":"), coded(formats)
    keys, format_of = [text.split(":") for text in values_of(formats)], codes_of(formats)
    format_of = format_of.repeat(columns)
    if (is_long := values.sizes > np.array([len(each) for each in keys])[format_of]).any():
        cause = f"{_INVALID}: a sample has more fields than FORMAT"
        raise BadRow(line_numbers[is_long.argmax() // columns], cause, "Mend the line")

    def field(key: str) -> pa.Array:
        places = np.array([each.index(key) if key in each else -1 for each in keys])
        return values.text(places[format_of])

    return {key for each in keys for key in each}, field


@lru_cache(maxsize=1024)
def _called_alleles(genotype: str) -> list[int]:
    return sorted({int(allele) for allele in re.findall(r"\d+", genotype)})


def _genotypes(cells: Cells, line_numbers: Array) -> Array:
    written = coded(cells.field("GT"))
    texts, code = values_of(written), codes_of(written)
    for at, text in enumerate(texts):
        if not _GENOTYPE.fullmatch(text):
            line = line_numbers[(code == at).argmax() // cells.cell.shape[1]]
            raise BadRow(line, f"{_INVALID}: a genotype is {text[:40]!r}", "Write it as in 0/1")
    called = [_called_alleles(text) for text in texts]
    without = [OTHER_ALT if any(each) else ONLY_REF if each else UNCALLED for each in called]
    pairs = np.array([at << 32 | allele for at, each in enumerate(called) for allele in each], int)
    code = code[cells.cell].astype(np.int64)
    wanted = (code << 32 | cells.index).ravel()
    has = look_up(pairs, np.ones(len(pairs), bool), wanted, missing=False).reshape(code.shape)
    return np.where(has, HAS_ALT, np.array(without, np.int8)[code])


def _haplotypes(genotype: str) -> tuple[int, int]:
    phased = re.fullmatch(r"\|?(\d{1,9})\|(\d{1,9})", genotype)
    return (int(phased[1]), int(phased[2])) if phased else (0, 0)


def _add_phase(phase: Array, cells: Cells, genotype: str, phase_set: str) -> None:
    """The phase set, which starts with a position, and the haplotype for a sign."""
    sides = per_value(coded(cells.field(genotype)), _haplotypes, np.int32)[cells.cell]
    sign = (sides[..., 1] == cells.index).astype(np.int32) - (sides[..., 0] == cells.index)
    start = numbers(Split(cells.field(phase_set), "_").text(0))[cells.cell]
    is_phased = (sign != 0) & (start > 0) & (start < 2**31)
    phase[is_phased] = (sign * start)[is_phased]
