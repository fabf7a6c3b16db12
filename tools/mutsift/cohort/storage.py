"""The cohort file: every variant in Parquet, with the samples, panels and rules in its metadata.

It stores what was read, not what was concluded. So merging cohort files equals reading their raw
files together, even for rules that look across files.
"""

import json
import zlib
from base64 import b64decode, b64encode
from dataclasses import asdict, dataclass, fields
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa

from mutsift.arrays import run_starts
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.ledger import REASON_NAMES, Reason
from mutsift.cohort.panels import Territory
from mutsift.cohort.raw import RawCohort, Remarks
from mutsift.cohort.readers.rows import ROW_SCHEMA, Sample
from mutsift.cohort.rules import Rules
from mutsift.cohort.variants import VARIANT_COLUMNS
from mutsift.errors import InputError
from mutsift.io.cells import codes_of, per_value, values_of
from mutsift.io.sources import Source
from mutsift.io.tables import TEXT
from mutsift.reference.changes import labelled
from mutsift.reference.contexts import BASES, COMPLEMENT
from mutsift.reference.contigs import locus
from mutsift.reference.index import Reference

FORMAT_VERSION = 2
_METADATA_KEY = b"mutsift.cohort"
_REBUILD = "Build it again with cohort-builder"
# The metadata's last entry holds the CRC-32 of the whole file, taken with zeros in its place.
_CHECKSUM_MARK, _NO_CHECKSUM = b'"crc32": "', b"00000000"
_MAX_METADATA_BYTES = 2**31 - 1
_FORMAT_1_COLUMNS = {
    *("sample", "chrom", "pos", "ref", "alt", "vaf", "population_af"),
    *("filter", "build", "flaw", "file", "line"),
}


@dataclass(frozen=True, eq=False)
class StoredCohort:
    """The fields of a `RawCohort`, with the variants as the readers give them."""

    table: pa.Table
    samples: list[Sample]
    panels: dict[str, Territory]
    rules: Rules
    remarks: Remarks | None
    attributes: pd.DataFrame | None
    excluded: pd.DataFrame | None


def is_cohort_file(source: Source) -> bool:
    return source.head.startswith(b"PAR1\x15")


def write_cohort(cohort: Cohort, stream: BinaryIO) -> None:
    # For those who open the file themselves; mutsift works it out anew.
    status = labelled(cohort.account.ledger.reasons, REASON_NAMES)
    write_raw_cohort(cohort.account.raw, cohort.reference, stream, status=status)


def write_raw_cohort(
    raw: RawCohort, reference: Reference, stream: BinaryIO, **further_columns: pa.Array
) -> None:
    from pyarrow import parquet

    columns = {}
    for name, column in raw.variants.items():
        if column.dtype == "category":
            # Unused labels would make the bytes depend on the route that the variants took.
            is_used = np.bincount(codes_of(column), minlength=len(values_of(column))) > 0
            labels = np.array(values_of(column), dtype=object)[is_used]
            columns[name] = labelled((np.cumsum(is_used) - 1)[codes_of(column)], labels)
        else:
            columns[name] = pa.array(column, ROW_SCHEMA.field(name).type, from_pandas=True)
    metadata = {
        "format": FORMAT_VERSION,
        "reference": reference.checksum,
        "rules": asdict(raw.rules),
        "samples": {f.name: [getattr(s, f.name) for s in raw.samples] for f in fields(Sample)},
        "panels": {n: [t.starts.tolist(), t.ends.tolist()] for n, t in raw.panels.items()},
    }
    if raw.attributes.size:
        metadata["attributes"] = _packed(raw.attributes.rename_axis("").reset_index())
    if raw.excluded is not None:
        metadata["excluded"] = _packed(raw.excluded)
    if raw.remarks is not None:
        metadata["batch"] = asdict(raw.remarks)
    metadata["crc32"] = _NO_CHECKSUM.decode()
    table, sink = pa.table(columns | further_columns), pa.BufferOutputStream()
    coded = [field.name for field in table.schema if field.type == TEXT]
    with parquet.ParquetWriter(
        sink, table.schema, use_dictionary=coded, write_statistics=False
    ) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({_METADATA_KEY: json.dumps(metadata)})
    content = sink.getvalue().to_pybytes()
    before, _, after = _around_checksum(content)
    stream.writelines([before, _checksum(before, after), after])


def _around_checksum(content: bytes) -> tuple[memoryview, memoryview, memoryview]:
    start = content.rindex(_CHECKSUM_MARK) + len(_CHECKSUM_MARK)
    view, end = memoryview(content), start + len(_NO_CHECKSUM)
    return view[:start], view[start:end], view[end:]


def _checksum(before: memoryview, after: memoryview) -> bytes:
    return b"%08x" % zlib.crc32(after, zlib.crc32(_NO_CHECKSUM, zlib.crc32(before)))


def _packed(frame: pd.DataFrame) -> str:
    """A table as text: a compressed Arrow stream in Base64."""
    table = pa.table({name: pa.array(column.to_numpy()) for name, column in frame.items()})
    sink, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return b64encode(sink.getvalue()).decode()


def _unpacked(text: str | None) -> pd.DataFrame | None:
    return None if text is None else pa.ipc.open_stream(b64decode(text)).read_pandas()


def read_cohort_file(source: Source, reference: Reference) -> StoredCohort:
    content = source.head + source.read()
    try:
        return _parse(content, source, reference)
    except (InputError, MemoryError):
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError, AttributeError):
        raise source.error("the cohort file is truncated or damaged", _REBUILD) from None


def _parse(content: bytes, source: Source, reference: Reference) -> StoredCohort:
    from pyarrow import parquet

    if is_sealed := _CHECKSUM_MARK in content[-4096:]:
        before, written, after = _around_checksum(content)
        _require(written == _checksum(before, after))
    reader = pa.BufferReader(content)
    file = parquet.ParquetFile(reader, thrift_string_size_limit=_MAX_METADATA_BYTES)
    stored = (file.metadata.metadata or {}).get(_METADATA_KEY)
    if stored is None:
        raise source.error("this Parquet file is not a mutsift cohort", _REBUILD)
    metadata = json.loads(stored)
    if metadata["format"] > FORMAT_VERSION:
        cause = f"this cohort has format {metadata['format']}, from a later mutsift"
        raise source.error(cause, "Upgrade mutsift")
    _require(is_sealed or metadata["format"] == 1)
    if metadata["reference"] != reference.checksum:
        cause = "this cohort was built on another reference"
        raise source.error(cause, "Use that reference, or build the cohort again on this one")
    names, columns = metadata["samples"].keys(), metadata["samples"].values()
    samples = [Sample(**dict(zip(names, row, strict=True))) for row in zip(*columns, strict=True)]
    panels = {
        name: Territory(reference, np.array(starts, np.int64), np.array(ends, np.int64))
        for name, (starts, ends) in metadata["panels"].items()
    }
    # Arrow's threads outlive a read that fails on damage, and then abort the process as it ends.
    table = file.read(VARIANT_COLUMNS if is_sealed else None, use_threads=is_sealed)
    if not is_sealed:
        _require(table.num_rows == file.metadata.num_rows)
        _check_format_1(table, metadata, reference)
        table = table.select(sorted(_FORMAT_1_COLUMNS))
    attributes = _unpacked(metadata.get("attributes"))
    return StoredCohort(
        table,
        samples,
        panels,
        Rules.of(metadata["rules"]),
        Remarks(**metadata["batch"]) if "batch" in metadata else None,
        None if attributes is None else attributes.set_index("").rename_axis(None),
        _unpacked(metadata.get("excluded")),
    )


def _require(is_sound: object) -> None:
    if not is_sound:
        raise ValueError("damaged")


def _check_format_1(table: pa.Table, metadata: dict[str, Any], reference: Reference) -> None:
    """Format 1 has no checksum, but much of its content must agree with the rest."""
    _require(set(table.column_names) - {"status"} == _FORMAT_1_COLUMNS)
    table.validate(full=True)
    text = {f.name: table[f.name].combine_chunks() for f in table.schema if f.type == TEXT}
    for name, column in text.items():
        if name != "status":
            labels = values_of(column)
            _require(labels == sorted(labels))
            _require(np.bincount(codes_of(column), minlength=len(labels)).all())

    samples = metadata["samples"]
    _require(samples["sample"] == sorted(set(samples["sample"])) or "batch" in metadata)
    _require(set(values_of(text["sample"])) <= set(samples["sample"]))
    _require({*samples["flaw"], *values_of(text["flaw"])} <= {"", *REASON_NAMES})
    _require(set(samples["panel"]) - {""} == set(metadata["panels"]))
    for starts, ends in metadata["panels"].values():
        _require((np.diff(np.stack([starts, ends], axis=1).ravel()) > 0).all())

    chrom, position = codes_of(text["chrom"]), table["pos"].to_numpy()
    is_first = run_starts(chrom)
    _require(is_first.sum() == len(values_of(text["chrom"])))
    _require((is_first[1:] | (np.diff(position) >= 0)).all() and position.dtype == np.int64)
    if "status" not in text:
        return

    # The rows that were scored then must be sound SNVs with the genome's reference base.
    is_used = per_value(text["status"], lambda status: status == Reason.used.name)
    is_failed = per_value(text["status"], lambda status: status == Reason.failed_filter.name)
    flags = codes_of(text["filter"])
    _require(
        not np.bincount(flags[is_used], minlength=flags.max(initial=0) + 1)[flags[is_failed]].any()
    )
    is_sound = per_value(text["flaw"], lambda flaw: flaw in ("", Reason.known_snp.name))
    ref, alt = (
        per_value(text[name], lambda a: BASES.find(a) if len(a) == 1 else -1, np.int8)[is_used]
        for name in ("ref", "alt")
    )
    _require(is_sound[is_used].all() and ((ref != alt) & (ref >= 0) & (alt >= 0)).all())
    contig = reference.contigs.find(values_of(text["chrom"]))[chrom[is_used]]
    row, site = reference.intervals.locate(locus(contig, position[is_used]))
    is_minus = reference.genes["strand"].to_numpy()[reference.gene_of(site)] < 0
    base = reference.base_at(site)
    is_met = np.zeros(len(ref), dtype=bool)
    is_met[row[np.where(is_minus, COMPLEMENT[base], base) == ref[row]]] = True
    _require(is_met.all())
