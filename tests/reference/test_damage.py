"""A damaged reference is refused, whether or not it was written with a CRC."""

import io
import json

import numpy as np
import pyarrow as pa
import pytest

from mutsift.errors import InputError
from mutsift.reference.storage import open_reference, read_reference, write_reference
from support import ROOT

WITHOUT_CRC = ROOT / "tests" / "stored" / "1" / "reference.ref"
# Nothing else in a file without a CRC says what these should be.
UNCHECKED = {"genes.gene_id", "genes.chosen_by", "genes.start", "genes.end", "contigs.lengths"}


def stored(reference):
    write_reference(reference, stream := io.BytesIO())
    return stream.getvalue()


def spans(content):
    """Where each column's values lie in the file."""
    buffer = pa.py_buffer(content)
    row = pa.ipc.open_file(buffer).get_batch(0)
    for name in row.schema.names:
        values = row[name].values
        is_text = pa.types.is_string(values.type)
        size = sum(map(len, values.to_pylist())) if is_text else values.to_numpy().nbytes
        yield name, values.buffers()[-1].address - buffer.address, size


def flipped(path, content, at, bit):
    path.unlink(missing_ok=True)  # the last copy may still be mapped
    path.write_bytes(content[:at] + bytes([content[at] ^ 1 << bit]) + content[at + 1 :])
    return path


@pytest.mark.parametrize("has_crc", [False, True])
def test_a_flipped_bit_in_any_column_is_refused(tmp_path, has_crc):
    content = stored(open_reference(WITHOUT_CRC)) if has_crc else WITHOUT_CRC.read_bytes()
    metadata = pa.ipc.open_file(content).schema.metadata[b"mutsift.reference"]
    assert ("crc32" in json.loads(metadata)) == has_crc
    random = np.random.default_rng(1)
    for name, start, size in spans(content):
        for at in start + random.integers(size, size=6 * (has_crc or name not in UNCHECKED)):
            with pytest.raises(InputError, match=r"damaged|not the whole"):
                open_reference(flipped(tmp_path / "ref", content, at, int(random.integers(8))))


def test_a_flipped_bit_in_the_framing_is_refused_or_harmless(tmp_path):
    content = stored(open_reference(WITHOUT_CRC))
    random, refused = np.random.default_rng(2), 0
    for at in random.integers(-3000, 5000, 150) % len(content):
        try:
            reference = open_reference(flipped(tmp_path / "ref", content, at, int(at % 8)))
        except InputError:
            refused += 1
        else:
            assert stored(reference) == content
    assert refused


def test_a_reference_is_read_from_a_buffer():
    content = stored(open_reference(WITHOUT_CRC))
    reference = read_reference(pa.py_buffer(content), "model")
    assert stored(reference) == content
    assert repr(reference) == f"<Reference {reference.checksum[:8]}: 60 genes>"
