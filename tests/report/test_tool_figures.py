"""--figure and --svg."""

from xml.etree import ElementTree

import pytest

from support import refusal, run

STARTS = {"png": b"\x89PNG", "pdf": b"%PDF", "svg": b"<?xml"}


@pytest.fixture
def given(analysed):
    return [analysed.results / "cohort.parquet", "--reference", analysed.reference_path]


@pytest.mark.parametrize(
    ("tool", "name", "image_format", "options"),
    [
        ("cohort-builder", "f.svg", "svg", []),
        ("profile-builder", "f.PDF", "pdf", []),
        ("mutability-calc", "f.png", "png", ["--genes", "GENE02"]),
        ("bscore", "f.dat", "svg", ["--figure-format", "svg"]),
        ("entropy-score", "f.svg", "png", ["--figure-format", "png"]),
    ],
)
def test_each_tool_draws_its_figure(given, tmp_path, tool, name, image_format, options):
    run(tool, *given, *options, "-o", tmp_path / "table", "--figure", tmp_path / name)
    image = (tmp_path / name).read_bytes()
    assert image.startswith(STARTS[image_format]) and len(image) > 10_000
    if image_format == "svg":
        assert not ElementTree.fromstring(image).findall(".//{*}img")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--figure", "f.dat"], "give --figure-format"),
        (["--figure-format", "png"], "needs --figure"),
        (["--svg"], "--recurrence"),
    ],
)
def test_figure_options_that_do_not_fit_are_refused(given, tmp_path, options, cause):
    assert cause in refusal("bscore", *given, *options, output=tmp_path / "t.tsv", cwd=tmp_path)


def test_svg_joins_png_and_pdf_in_a_folder(analysed, tmp_path):
    values = tmp_path / "values.txt"
    values.write_text("".join(f"{(2 + 200 // rank) / 1000}\n" for rank in range(1, 60)))
    options = ["--values", values, "--patients", 1000, "--resamples", 0, "--svg"]
    run("gev-fit", *options, "-o", tmp_path)
    png, svg = ({path.stem for path in tmp_path.glob(f"*.{end}")} for end in ("png", "svg"))
    assert "density" in svg and png == svg
    assert not list(analysed.results.rglob("*.svg"))
