"""The cohort file: every call in Parquet, with the samples, panels and rules in its metadata.

It stores what was read, not what was concluded. So merging cohort files equals reading their raw
files together, even for rules that look across files.
"""

import json
from dataclasses import asdict, fields
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from mutsift.cohort.cohort import Cohort
from mutsift.cohort.ledger import REASON_NAMES
from mutsift.cohort.panels import Territory
from mutsift.cohort.raw import RawCohort, Remarks
from mutsift.cohort.readers.rows import ROW_SCHEMA, Sample
from mutsift.cohort.rules import Rules
from mutsift.cohort.variants import VARIANT_COLUMNS
from mutsift.io.cells import codes_of, values_of
from mutsift.io.sources import Source
from mutsift.io.tables import TEXT
from mutsift.reference.changes import labelled
from mutsift.reference.index import Reference

FORMAT_VERSION = 1
_METADATA_KEY = b"mutsift.cohort"
_REBUILD = "Build it again with cohort-builder"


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
            # Unused labels would make the bytes depend on the route that the calls took.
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
    if raw.remarks is not None:
        metadata["batch"] = asdict(raw.remarks)
    table = pa.table(columns | further_columns)
    coded = [field.name for field in table.schema if field.type == TEXT]
    with parquet.ParquetWriter(
        stream, table.schema, use_dictionary=coded, write_statistics=False
    ) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({_METADATA_KEY: json.dumps(metadata)})


def read_cohort_file(
    source: Source, reference: Reference
) -> tuple[pa.Table, list[Sample], dict[str, Territory], Rules, Remarks | None]:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(source.head + source.read()))
        stored = (file.metadata.metadata or {}).get(_METADATA_KEY)
        if stored is None:
            raise source.error("this Parquet file is not a mutsift cohort", _REBUILD)
        metadata = json.loads(stored)
        if metadata["format"] > FORMAT_VERSION:
            cause = f"this cohort has format {metadata['format']}, from a later mutsift"
            raise source.error(cause, "Upgrade mutsift")
        if metadata["reference"] != reference.checksum:
            cause = "this cohort was built on another reference"
            raise source.error(cause, "Use that reference, or build the cohort again on this one")
        variants = file.read(VARIANT_COLUMNS)
    except (pa.ArrowInvalid, OSError):
        raise source.error("the cohort file is truncated or damaged", _REBUILD) from None
    names, columns = metadata["samples"].keys(), metadata["samples"].values()
    samples = [Sample(**dict(zip(names, row, strict=True))) for row in zip(*columns, strict=True)]
    panels = {
        name: Territory(reference, np.array(starts), np.array(ends))
        for name, (starts, ends) in metadata["panels"].items()
    }
    remarks = Remarks(**metadata["batch"]) if "batch" in metadata else None
    return variants, samples, panels, Rules.of(metadata["rules"]), remarks
