"""The effects file, and the reader behind `--effects`."""

import hashlib
import logging
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa

from mutsift.arrays import Array, expand_ranges
from mutsift.effects.effects import COLUMNS, Effects, gene_states
from mutsift.effects.tables import effects_from_table
from mutsift.errors import InputError, warn_of
from mutsift.io.array_files import SIGNATURE, ArrayFile
from mutsift.io.sources import TableLike
from mutsift.reference.index import Reference

log = logging.getLogger(__name__)

FILE = ArrayFile("effects", 1, "effect-builder")


def sequence_digest(reference: Reference, gene: int) -> str:
    """Names a gene's coding sequence, on whatever genome it lies."""
    return hashlib.sha256(gene_states(reference, gene).astype("<u2").data).hexdigest()[:16]


def write_effects(effects: Effects, stream: BinaryIO) -> None:
    reference = effects.reference
    arrays = {
        "genes": pa.array(reference.genes["gene"].take(effects.genes).tolist(), pa.string()),
        "digests": pa.array([sequence_digest(reference, g) for g in effects.genes], pa.string()),
        "bounds": effects.bounds,
        "offset": effects.offset,
        "step": effects.step,
        "levels": effects.levels.ravel(),
    }
    FILE.write(arrays, {"source": effects.source, "reference": reference.checksum}, stream)


def read_effects(path: TableLike, reference: Reference) -> Effects:
    """Open a file that `effect-builder` wrote, or read a table of scores as it would."""
    if isinstance(path, pd.DataFrame) or not _is_built(Path(path)):
        return effects_from_table(path, reference)[0]
    arrays, metadata = FILE.read(FILE.map(path), path)
    FILE.verify(arrays, metadata, path)
    genes = reference.gene_rows(arrays["genes"].to_pylist())
    bounds, offset, step = (arrays[name].to_numpy() for name in ("bounds", "offset", "step"))
    levels = arrays["levels"].to_numpy().reshape(-1, COLUMNS)
    if metadata["reference"] != reference.checksum:
        kept = _with_the_same_sequence(arrays, genes, reference, path)
        levels = levels[expand_ranges(bounds[kept], np.diff(bounds)[kept])[0]]
        genes, offset, step = genes[kept], offset[kept], step[kept]
    return Effects(reference, metadata["source"], genes.astype(np.int32), levels, offset, step)


def _is_built(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(len(SIGNATURE)) == SIGNATURE


def _with_the_same_sequence(
    arrays: dict[str, Any], genes: Array, reference: Reference, path: object
) -> Array:
    """Of a file made for another reference, the genes that hold in this one."""
    pairs = zip(genes, arrays["digests"].to_pylist(), strict=True)
    is_same = np.array([g >= 0 and sequence_digest(reference, g) == own for g, own in pairs], bool)
    remedy = "Run effect-builder with this --reference"
    if not is_same.any():
        cause = "these effects were made for another reference, and fit none of this one's genes"
        raise InputError(cause, remedy, path=path)
    if others := arrays["genes"].filter(~is_same).to_pylist():
        gist = f"{path} was made for another reference. Left out, as their sequence differs here"
        warn_of(log, gist, others, f"{remedy}.")
    return np.flatnonzero(is_same)
