"""From a VCF record to a row for each allele and each tumour that carries it."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from mutsift.cohort.ledger import Reason
from mutsift.cohort.readers.rows import UNNAMED, status_flaw
from mutsift.cohort.readers.vcf_depths import (
    DEPTH_KEYS,
    allele_fraction,
    numbers,
    of_allele,
    ways_for,
)
from mutsift.cohort.readers.vcf_header import VcfHeader

Record = Any  # pysam.VariantRecord
ROW_COLUMNS = (
    *("line", "chrom", "pos", "ref", "alt", "filter", "population_af"),
    *("sample", "vaf", "flaw"),
)
FORMAT_KEYS = ("SS", *DEPTH_KEYS)
# Best first. Plain AF is no population's: callers use it for the file's own samples.
_POPULATION_KEYS = (
    *("gnomAD_AF", "gnomADe_AF", "gnomADg_AF", "gnomad_AF", "gnomad_af", "GNOMAD_AF"),
    *("gnomAD_exome_ALL", "gnomAD_genome_ALL", "AF_popmax", "AF_grpmax", "MAX_AF"),
    *("ExAC_AF", "ExAC_ALL", "POPAF", "POP_AF"),
)
_FRACTION_KEYS = ("VAF", "TUMOR_AF")
INFO_KEYS = ("SS", "STATUS", "AS_FilterStatus", "CSQ", "AF", *_FRACTION_KEYS, *_POPULATION_KEYS)
_WANTED_INFO = frozenset(INFO_KEYS)

_STATUS_OF_CODE = {"0": "wildtype", "1": "germline", "2": "somatic", "3": "loh", "5": "none"}
_NOT_IN_TUMOUR, _NOT_SOMATIC = Reason.not_in_tumour.name, Reason.not_somatic.name
_SYMBOLIC = re.compile(r"[<\[\]*.]")
_CARRYING_CELL = re.compile(r"\t[0./|]*[1-9]")


class RecordReader:
    """Gives tuples in the order of ROW_COLUMNS."""

    def __init__(self, header: VcfHeader) -> None:
        self._names = {column: sample.sample for column, sample in header.tumours.items()}
        self._first_name = min(self._names.values(), default=UNNAMED)
        self._normals = header.normals
        self.saw_swapped_columns = False
        self._is_joint = len(self._names) > 1
        # Then a record may be there for another column's sake.
        self._is_shared = self._is_joint or len(header.columns) > 2
        is_lofreq = "\n##source=lofreq" in header.text
        self._fraction_keys = (*_FRACTION_KEYS, "AF") if is_lofreq else _FRACTION_KEYS
        described = re.search(r'\n##INFO=<ID=CSQ,.*Format: ([^"]+)', header.text)
        fields = described[1].split("|") if described else []
        self._vep_field = next((fields.index(k) for k in _POPULATION_KEYS if k in fields), None)

    def rows(self, record: Record, line: int) -> Iterator[tuple[Any, ...]]:
        alleles = record.alleles
        site = (line, record.chrom, record.pos, alleles[0])
        flags = ";".join(record.filter)
        if len(alleles) == 1:
            yield *site, alleles[0], flags, math.nan, self._first_name, math.nan, ""
        written = record.info
        info = {key: written[key] for key in _WANTED_INFO.intersection(written)}
        keys = tuple(record.format)
        columns = self._candidates(record, keys) if self._is_joint else self._names
        for index in range(1, len(alleles)):
            own_flags, frequency = flags, math.nan
            if info:
                own_flags = _allele_flags(info, flags, alleles, index)
                frequency = self._population_frequency(info, alleles, index)
            change = (*site, alleles[index], own_flags, frequency)
            if _SYMBOLIC.search(alleles[index]):
                yield *change, self._first_name, math.nan, Reason.symbolic_allele.name
            elif not self._names:
                stated = next((info[key] for key in self._fraction_keys if key in info), None)
                vaf = of_allele(numbers(stated), alleles, index)
                yield *change, UNNAMED, vaf, status_flaw(_status(info))
            else:
                variants = [self._call(record, alleles, keys, info, at, index) for at in columns]
                if self._is_joint:
                    variants = [variant for variant in variants if variant[2] != _NOT_IN_TUMOUR]
                for variant in variants or [(self._first_name, math.nan, _NOT_IN_TUMOUR)]:
                    yield *change, *variant

    def _candidates(self, record: Record, keys: tuple[str, ...]) -> list[int]:
        """The tumours whose genotype has an ALT, found without a step for each of the others."""
        if keys[:1] != ("GT",):
            return list(self._names)
        cells = "\t" + str(record).split("\t", 9)[9]
        columns, column, start = [], -1, 0
        for match in _CARRYING_CELL.finditer(cells):
            column += cells.count("\t", start, match.end())
            start = match.end()
            if column in self._names:
                columns.append(column)
        return columns

    def _call(
        self,
        record: Record,
        alleles: Sequence[str],
        keys: tuple[str, ...],
        info: dict[str, Any],
        column: int,
        index: int,
    ) -> tuple[str, float, str]:
        cells = record.samples
        cell, normals = cells[column], self._normals
        # MuTect 1 orders its columns anew in each run, and runs get joined under one header.
        is_paired = "SS" in keys and len(cells) == 2 and normals
        if is_paired and (_text(cell["SS"]), _text(cells[normals[0]]["SS"])) == ("0", "2"):
            cell, self.saw_swapped_columns = cells[normals[0]], True
        ways = ways_for(keys)
        vaf = allele_fraction(ways, cell, alleles, index)
        status = _status(info) if info else ""
        if not status and "SS" in keys:
            status = _status({"SS": cell["SS"]})
        flaw = status_flaw(status)
        genotype = cell.allele_indices
        if not flaw and not self._carries(genotype, vaf, index, len(alleles) > 2):
            # A paired caller may write 0/0 for a subclonal mutation that it does call.
            is_subclonal = normals and not self._is_joint and not any(genotype) and vaf > 0
            in_normals = (allele_fraction(ways, cells[at], alleles, index) for at in normals)
            if not is_subclonal or any(share >= vaf for share in in_normals):
                flaw = _NOT_IN_TUMOUR
        # Where the caller gives no verdict, the normal's genotype does.
        if not (flaw or status):
            for normal in normals:
                if index in cells[normal].allele_indices and "SOMATIC" not in record.info:
                    flaw = _NOT_SOMATIC
        return self._names[column], vaf, flaw

    def _carries(self, genotype: Sequence[int | None], vaf: float, index: int, among: bool) -> bool:
        """`among` tells that the record has other ALTs."""
        if index in genotype:
            # Mutect2 writes every allele into every tumour's genotype, with reads or without.
            return not (vaf == 0 and (self._is_joint or among))
        if any(genotype) or 0 in genotype:
            return False
        return vaf > 0 if self._is_shared else not (among and vaf == 0)

    def _population_frequency(
        self, info: dict[str, Any], alleles: Sequence[str], index: int
    ) -> float:
        if self._vep_field is not None and "CSQ" in info and len(alleles) == 2:
            fields = _text(info["CSQ"]).partition(",")[0].split("|")
            if self._vep_field < len(fields):
                info = {_POPULATION_KEYS[0]: fields[self._vep_field], **info}
        for key in _POPULATION_KEYS:
            if key in info and (value := of_allele(numbers(info[key]), alleles, index)) >= 0:
                return 10**-value if key == "POPAF" else value
        return math.nan


def _text(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)


def _status(fields: dict[str, Any]) -> str:
    """The caller's verdict, from VarScan's and MuSE's SS or VarDict's STATUS; or ""."""
    if "SS" in fields:
        code = _text(fields["SS"])
        return _STATUS_OF_CODE.get(code, code if code.lower() in ("somatic", "germline") else "")
    verdict = _text(fields.get("STATUS", "")).lower().removeprefix("likely").removeprefix("strong")
    if verdict in ("afdiff", "deletion"):
        return "germline"
    return verdict if verdict in ("somatic", "germline", "loh") else ""


def _allele_flags(info: dict[str, Any], flags: str, alleles: Sequence[str], index: int) -> str:
    """Mutect2 passes a site if one allele is good, and lists the others' faults apart."""
    if len(alleles) > 2 and flags == "PASS" and "AS_FilterStatus" in info:
        by_allele = _text(info["AS_FilterStatus"]).split("|")
        if len(by_allele) == len(alleles) - 1 and by_allele[index - 1] not in ("SITE", "."):
            return by_allele[index - 1]
    return flags
