"""The reference file."""

from contextlib import suppress
from dataclasses import fields
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa

from mutsift.io.array_files import CRC, ArrayFile
from mutsift.io.sources import PathLike
from mutsift.reference.contigs import Contigs
from mutsift.reference.index import Reference, SiteCounts
from mutsift.reference.integrity import is_consistent
from mutsift.reference.intervals import Intervals

FILE = ArrayFile("reference", 1, "reference-builder")


def write_reference(reference: Reference, stream: BinaryIO) -> None:
    arrays: dict[str, Any] = {
        "codes": reference.codes,
        "intron_offsets": reference.intron_offsets,
        "contigs.names": pa.array(reference.contigs.names, pa.string()),
        "contigs.lengths": reference.contigs.lengths,
    }
    for name, column in reference.genes.items():
        is_number = pd.api.types.is_numeric_dtype(column)
        arrays[f"genes.{name}"] = column.to_numpy() if is_number else column.tolist()
    shapes = {}
    for name, part in (("intervals", reference.intervals), ("counts", reference.counts)):
        for field in fields(part):
            array = getattr(part, field.name)
            arrays[f"{name}.{field.name}"] = array.ravel()
            shapes[f"{name}.{field.name}"] = array.shape
    aliases = reference.contigs.aliases
    FILE.write(
        arrays, {"checksum": reference.checksum, "shapes": shapes, "aliases": aliases}, stream
    )


def open_reference(path: PathLike) -> Reference:
    """Open a file that `reference-builder` wrote, and verify its content."""
    arrays, metadata = FILE.read(FILE.map(path), path)
    if CRC in metadata:
        FILE.verify(arrays, metadata, path)
        return _reference(arrays, metadata)
    # mutsift 0.1 wrote no CRC. Damage can make any step of the check fail.
    with suppress(pa.ArrowException, ValueError, LookupError, TypeError, AttributeError):
        if is_consistent(reference := _reference(arrays, metadata)):
            return reference
    raise FILE.damaged(path)


def read_reference(buffer: pa.Buffer, path: object) -> Reference:
    """The reference in bytes that the caller has verified. `path` is for messages."""
    return _reference(*FILE.read(buffer, path))


def _reference(arrays: dict[str, pa.Array], metadata: dict[str, Any]) -> Reference:
    def shaped(part: str) -> dict[str, Any]:
        return {
            name.removeprefix(part): arrays[name].to_numpy().reshape(shape)
            for name, shape in metadata["shapes"].items()
            if name.startswith(part)
        }

    genes = {name[len("genes.") :]: a for name, a in arrays.items() if name.startswith("genes.")}
    return Reference(
        pa.table(genes).to_pandas(use_threads=False),
        Contigs(
            arrays["contigs.names"].to_pylist(),
            arrays["contigs.lengths"].to_numpy(),
            metadata["aliases"],
        ),
        arrays["codes"].to_numpy(),
        Intervals(**shaped("intervals.")),
        arrays["intron_offsets"].to_numpy(),
        SiteCounts(**shaped("counts.")),
        metadata["checksum"],
    )
