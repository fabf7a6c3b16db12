"""The model as a file: its reference and each group's fit, and nothing of any patient."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO
from zipfile import BadZipFile, ZipFile

import numpy as np
import pyarrow as pa

from mutsift import __version__
from mutsift.arrays import Array
from mutsift.cohort.counts import Origin
from mutsift.cohort.samples import POOLED
from mutsift.drivers.model import GroupModel, Model
from mutsift.effects.effects import Effects
from mutsift.errors import InputError
from mutsift.io.archive import ArchiveReader, ArchiveWriter
from mutsift.io.sources import PathLike
from mutsift.reference.storage import read_reference, write_reference

# The fields of `GroupModel`, and of all that it holds, are the format.
FORMAT_VERSION = 1
_FORMAT = "mutsift.model"
_REMAKE = "Make it with bscore --save-model or mutsift run"


@dataclass(frozen=True)
class _Contents:
    written_by: str
    groups: list[str]
    origin: Origin


def is_model_file(head: bytes) -> bool:
    return head.startswith(b"PK") and _FORMAT.encode() in head[:64]


def write_model(model: Model, stream: BinaryIO) -> None:
    write_reference(model.reference, reference := pa.BufferOutputStream())
    archive = ArchiveWriter(stream)
    archive.write(_FORMAT, FORMAT_VERSION)
    archive.write("contents", _Contents(__version__, list(model.groups), model.origin))
    archive.write("reference", np.frombuffer(reference.getvalue(), np.uint8))
    archive.share("reference", model.reference)
    archive.write("effects", effects := model.pooled.selection.effects)
    archive.share("effects", effects)
    # Groups go by number, since a cancer type may have any name.
    for number, group in enumerate(model.groups.values()):
        archive.write(f"groups/{number}", group)
    archive.close()


def open_model(path: PathLike, cancer_types: Iterable[str] | None = None) -> Model:
    """Open a model file: all of it, or only the pool and those of `cancer_types` that it has."""
    if not Path(path).is_file():
        raise InputError("there is no such file", _REMAKE, path=path)
    with _as_input_error(path), ZipFile(path) as file:
        archive = ArchiveReader(file)
        if (version := archive.read(_FORMAT, int)) > FORMAT_VERSION:
            cause = f"this model has format {version}, from a later mutsift"
            raise InputError(cause, "Upgrade mutsift", path=path)
        contents = archive.read("contents", _Contents)
        reference = read_reference(pa.py_buffer(archive.read("reference", Array)), path)
        archive.share("reference", reference)
        archive.share("effects", archive.read("effects", Effects))
        names = contents.groups if cancer_types is None else [POOLED, *cancer_types]
        wanted = {name.casefold() for name in names}
        groups = {
            name: archive.read(f"groups/{number}", GroupModel)
            for number, name in enumerate(contents.groups)
            if name.casefold() in wanted
        }
    return Model(reference, groups, contents.origin)


@contextmanager
def _as_input_error(path: PathLike) -> Iterator[None]:
    try:
        yield
    except (InputError, PermissionError):
        raise
    except (BadZipFile, EOFError, LookupError, OSError, RuntimeError, TypeError, ValueError):
        cause = "this is not a mutsift model, or it is damaged"
        raise InputError(cause, f"Copy it again. {_REMAKE}", path=path) from None
