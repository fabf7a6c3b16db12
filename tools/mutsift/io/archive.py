"""Trees of dataclasses and arrays in a ZIP file, which is read without running any code.

The file names no class: what a value becomes is decided by the annotation of the field that holds
it. ZIP keeps a checksum of every member, and tests it whenever the member is read.
"""

import json
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from types import UnionType
from typing import Any, BinaryIO, Union, get_args, get_origin, get_type_hints
from zipfile import ZipFile, ZipInfo

import numpy as np
import pyarrow as pa

from mutsift.arrays import Array
from mutsift.runtime import in_threads

# Long arrays are packed in pieces of this many bytes, so that threads can share the work.
PIECE = 1 << 22
# The default level leaves a reference half as large again.
ZSTD_LEVEL = 3
_hints = cache(get_type_hints)


def _compressed(content: Array) -> pa.Buffer:
    return pa.Codec("zstd", ZSTD_LEVEL).compress(content)


class ArchiveWriter:
    """Each tree is a member NAME.json, and its arrays are members beside it."""

    def __init__(self, stream: BinaryIO) -> None:
        self._zip = ZipFile(stream, "w")
        self._shared: dict[int, dict[str, Any]] = {}

    def share(self, name: str, value: object) -> None:
        """Later trees only refer to this object; the reader must share it under the same name."""
        self._shared[id(value)] = {"shared": name}

    def close(self) -> None:
        self._zip.close()

    def write(self, name: str, tree: object) -> None:
        # An object that several fields share is stored once.
        places, objects, arrays = dict(self._shared), list[Any](), list[Array]()

        def plain(value: Any) -> Any:
            if isinstance(value, np.ndarray) or is_dataclass(value):
                if id(value) not in places:
                    objects.append(contents(value))
                    places[id(value)] = {"object": len(objects) - 1}
                return places[id(value)]
            if isinstance(value, dict):
                return {"items": [[plain(key), plain(item)] for key, item in value.items()]}
            if isinstance(value, list | tuple):
                return [plain(item) for item in value]
            return value.item() if isinstance(value, np.generic) else value

        def contents(value: Any) -> dict[str, Any]:
            if isinstance(value, np.ndarray):
                arrays.append(value)
                return self._write_array(f"{name}/{len(arrays)}", value)
            return {"fields": {f.name: plain(getattr(value, f.name)) for f in fields(value)}}

        self._add(f"{name}.json", json.dumps({"root": plain(tree), "objects": objects}))

    def _write_array(self, name: str, array: Array) -> dict[str, Any]:
        if array.dtype.hasobject:
            raise TypeError("an array of objects cannot be stored")
        values, is_steps = array.ravel(), False
        if array.dtype.kind == "i" and array.size:
            # Sorted ids are stored as their steps, and all integers as narrow as they can be.
            is_steps = bool(values[0] >= 0 and (values[1:] >= values[:-1]).all())
            values = np.diff(values, prepend=0) if is_steps else values
            if values.min() >= 0:
                values = values.astype(np.min_scalar_type(values.max()))
        content = values.view(np.uint8)
        starts = range(0, len(content), PIECE)
        pieces = in_threads(lambda start: _compressed(content[start:][:PIECE]), starts)
        for index, piece in enumerate(pieces):
            self._add(f"{name}.{index}.zst", memoryview(piece))
        kinds = {"dtype": array.dtype.str, "stored_as": values.dtype.str, "is_steps": is_steps}
        return {"array": name, "shape": array.shape, **kinds}

    def _add(self, name: str, content: str | memoryview) -> None:
        # A bare ZipInfo has no time of day: the same input gives the same bytes.
        self._zip.writestr(ZipInfo(name), content)


class ArchiveReader:
    def __init__(self, archive: ZipFile) -> None:
        self._zip, self._shared = archive, dict[str, object]()

    def share(self, name: str, value: object) -> None:
        self._shared[name] = value

    def read(self, name: str, kind: Any) -> Any:
        stored, made = json.loads(self._zip.read(f"{name}.json")), dict[int, Any]()

        def build(value: Any, kind: Any) -> Any:
            if value is None:
                return None
            if get_origin(kind) in (Union, UnionType):
                kind = get_args(kind)[0]
            parts = get_args(kind) or (Any, Any)
            if isinstance(value, list):
                if get_origin(kind) is tuple and parts[-1] is not ...:
                    return tuple(map(build, value, parts))
                items = [build(item, parts[0]) for item in value]
                return tuple(items) if get_origin(kind) is tuple else items
            if not isinstance(value, dict):
                return kind(value) if isinstance(kind, type) and issubclass(kind, Enum) else value
            if "shared" in value:
                return self._shared[value["shared"]]
            if "items" in value:
                return {build(key, parts[0]): build(item, parts[1]) for key, item in value["items"]}
            if (index := value["object"]) not in made:
                made[index] = restore(stored["objects"][index], kind)
            return made[index]

        def restore(contents: dict[str, Any], kind: Any) -> Any:
            if "array" in contents:
                return self._read_array(contents)
            hints = _hints(kind)
            return kind(
                **{key: build(item, hints[key]) for key, item in contents["fields"].items()}
            )

        return build(stored["root"], kind)

    def _read_array(self, facts: dict[str, Any]) -> Array:
        values = np.empty(int(np.prod(facts["shape"])), facts["stored_as"])
        content = values.view(np.uint8)

        def unpack(start: int) -> None:
            packed, place = (
                self._zip.read(f"{facts['array']}.{start // PIECE}.zst"),
                content[start:],
            )
            size = min(len(place), PIECE)
            place[:size] = np.frombuffer(pa.decompress(packed, size, "zstd"), np.uint8)

        list(in_threads(unpack, range(0, len(content), PIECE)))
        values = values.astype(facts["dtype"], copy=False)
        return (np.cumsum(values, out=values) if facts["is_steps"] else values).reshape(
            facts["shape"]
        )
