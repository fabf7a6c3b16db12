"""The model as a file."""

import io
import json
import shutil
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays

import mutsift
from mutsift.arrays import Array
from mutsift.io import archive
from support import TEST_DATA, refusal, run


def written(model):
    mutsift.write_model(model, stream := io.BytesIO())
    return stream.getvalue()


def test_a_stored_model_gives_the_tables_of_the_fit(cohort, fitted, model):
    ours, stored = (mutsift.score_mutations(cohort, model=each) for each in (fitted, model))
    assert ours.table.equals(stored.table)
    assert ours.summary == stored.summary
    assert written(model) == written(fitted)


def test_only_the_groups_asked_for_are_read(model_path):
    assert list(mutsift.open_model(model_path, ["LUNG"]).groups) == ["all", "lung"]


def test_it_names_no_patient_even_where_a_file_does(toy_reference, tmp_path):
    vcf = shutil.copy(TEST_DATA / "vcf" / "V1.vcf", tmp_path / "Secret-Name.vcf")
    cohort = mutsift.read_cohort(
        [TEST_DATA / "cohort.maf", vcf], mutsift.open_reference(toy_reference)
    )
    model = mutsift.fit_model(cohort)
    assert model.origin.files == ["cohort.maf"]
    with zipfile.ZipFile(io.BytesIO(written(model))) as file:
        trees = [file.read(name).decode() for name in file.namelist() if name.endswith(".json")]
    text = "".join(trees)
    assert not any(name in text for name in ["Secret", *cohort.samples["sample"]])
    assert '"<U' not in text and '"|S' not in text  # no array holds text


def test_a_flipped_bit_is_refused_or_changes_nothing(cohort, toy_reference, tmp_path):
    sound = written(mutsift.fit_model(cohort, per_type=False))
    generator, path, refused = np.random.default_rng(1), tmp_path / "model", 0
    # The ZIP's directory, at the end, has no checksum of its own.
    for at in [*generator.integers(len(sound), size=40), *-generator.integers(1, 3000, size=40)]:
        damaged = bytearray(sound)
        damaged[at] ^= 1 << generator.integers(8)
        path.write_bytes(damaged)
        try:
            model = mutsift.open_model(path)
        except mutsift.InputError:
            refused += 1
        else:
            assert written(model) == sound
    assert refused > 40


def test_another_file_and_a_later_format_are_named(model_path, toy_reference, tmp_path):
    asked = ["GENE58 Y32F", "--model"]
    assert "not a mutsift model" in refusal(
        "patient-score", *asked, toy_reference, output=tmp_path / "o"
    )
    with zipfile.ZipFile(tmp_path / "later", "w") as file:
        file.writestr("mutsift.model.json", json.dumps({"root": 99, "objects": []}))
    with pytest.raises(mutsift.InputError, match="later mutsift"):
        mutsift.open_model(tmp_path / "later")


def test_bscore_stores_the_types_without_listing_them(model_path, toy_reference, tmp_path):
    inputs = [TEST_DATA / "cohort.maf", "--samples", TEST_DATA / "samples.tsv"]
    outputs = ["--save-model", tmp_path / "model", "-o", "-"]
    listed = run("bscore", *inputs, "--reference", toy_reference, *outputs).stdout
    assert {line.partition("\t")[0] for line in listed.splitlines()} == {"group", "all"}
    assert (tmp_path / "model").read_bytes() == model_path.read_bytes()


@given(arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(min_side=0, max_side=12)))
def test_any_array_comes_back_as_it_was(values):
    for array in (values, np.sort(values, axis=None), values.T):
        writer = archive.ArchiveWriter(stream := io.BytesIO())
        writer.write("a", array)
        writer.close()
        back = archive.ArchiveReader(zipfile.ZipFile(stream)).read("a", Array)
        assert (back.dtype, back.shape, back.tobytes()) == (
            array.dtype,
            array.shape,
            array.tobytes(),
        )


def test_a_long_array_is_stored_in_pieces():
    values = np.random.default_rng(0).random(archive.PIECE // 3)
    writer = archive.ArchiveWriter(stream := io.BytesIO())
    writer.write("a", values)
    writer.close()
    assert np.array_equal(archive.ArchiveReader(zipfile.ZipFile(stream)).read("a", Array), values)
