"""Named arrays in a versioned, checksummed file: one row of Arrow IPC, mapped rather than read."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa

from mutsift.errors import InputError
from mutsift.io.outputs import STANDARD_STREAM
from mutsift.io.sources import PathLike

SIGNATURE = b"ARROW1"
CRC = "crc32"


@dataclass(frozen=True)
class ArrayFile:
    """A kind of file, at the latest version of its format."""

    kind: str
    version: int
    maker: str

    def write(self, arrays: dict[str, Any], metadata: dict[str, Any], stream: BinaryIO) -> None:
        columns = {
            name: pa.LargeListArray.from_arrays([0, len(a)], a) for name, a in arrays.items()
        }
        metadata = {"format": self.version, **metadata}
        metadata[CRC] = _crc({name: column.values for name, column in columns.items()}, metadata)
        row = pa.record_batch(columns, metadata={f"mutsift.{self.kind}": json.dumps(metadata)})
        with pa.ipc.new_file(stream, row.schema) as writer:
            writer.write_batch(row)

    def map(self, path: PathLike) -> pa.Buffer:
        if not Path(path).is_file():
            if str(path) == STANDARD_STREAM or Path(path).is_fifo():
                cause = f"a {self.kind} file cannot be piped"
                raise InputError(cause, "Give the file itself", path=path)
            raise InputError("there is no such file", f"Make it with {self.maker}", path=path)
        return pa.memory_map(str(path)).read_buffer()

    def read(self, buffer: pa.Buffer, path: object) -> tuple[dict[str, pa.Array], dict[str, Any]]:
        """The arrays and the metadata, whose content is not yet verified."""
        try:
            reader = pa.ipc.open_file(buffer)
            metadata = json.loads((reader.schema.metadata or {})[f"mutsift.{self.kind}".encode()])
            is_later = metadata["format"] > self.version
            row = reader.get_batch(0)
            row.validate(full=True)
            arrays = {name: row[name].values for name in row.schema.names}
        except MemoryError:
            raise self.damaged(path) from None  # nothing here is copied, so a length is absurd
        except (pa.ArrowException, OSError, ValueError, LookupError, TypeError, AttributeError):
            cause = f"this is not a mutsift {self.kind} file, or not the whole of one"
            raise InputError(cause, f"Make it with {self.maker}", path=path) from None
        if is_later:
            cause = f"this file has format {metadata['format']}, from a later mutsift"
            raise InputError(cause, "Upgrade mutsift, or make the file again", path=path)
        return arrays, metadata

    def verify(self, arrays: dict[str, pa.Array], metadata: dict[str, Any], path: object) -> None:
        if metadata.get(CRC) != _crc(arrays, metadata):
            raise self.damaged(path)

    def damaged(self, path: object) -> InputError:
        cause = f"this {self.kind} file is damaged: its content is not what was written"
        return InputError(cause, f"Copy it again, or make it with {self.maker}", path=path)


def _crc(arrays: dict[str, pa.Array], metadata: dict[str, Any]) -> int:
    facts = {key: value for key, value in metadata.items() if key != CRC}
    crc = zlib.crc32(json.dumps(facts).encode())
    for name, array in arrays.items():
        crc = zlib.crc32(f"{name} {array.type} {array.null_count}".encode(), crc)
        is_numbers = pa.types.is_primitive(array.type)
        content = array.to_numpy(zero_copy_only=False) if is_numbers else array.to_pylist()
        crc = zlib.crc32(content if is_numbers else ascii(content).encode(), crc)
    return crc
