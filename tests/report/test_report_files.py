"""driver-report: which files it takes, and which it refuses."""

import gzip
import json
import random
import shutil

import pytest

import mutsift
from report_pages import data_of, sections_of, table_of, text_of
from support import TEST_DATA, read_tsv, refusal, run


def test_renamed_shuffled_and_gzipped_files_give_the_report_of_run(analysed, tmp_path):
    files = [p for p in sorted(analysed.results.rglob("*.*")) if p.suffix not in (".png", ".pdf")]
    random.Random(1).shuffle(files)
    for at, path in enumerate(files):
        pack = gzip.compress if path.suffix == ".tsv" and at % 2 else bytes
        (tmp_path / f"dataset_{at}.dat").write_bytes(pack(path.read_bytes()))
    named = list(tmp_path.iterdir())
    outputs = ["-o", tmp_path / "page.html", "--multiqc", tmp_path / "mqc.json", "--threads", 1]
    run("driver-report", *named, "--reference", analysed.reference_path, *outputs)
    assert (tmp_path / "page.html").read_text() == analysed.page
    assert (tmp_path / "mqc.json").read_text() == (
        analysed.results / "mutsift_mqc.json"
    ).read_text()
    assert str(analysed.results.parent) not in analysed.page


def test_other_files_of_a_folder_are_passed_over(analysed, tmp_path):
    shutil.copytree(TEST_DATA, tmp_path / "inputs")
    for name in ("bscore.tsv", "report.html"):
        shutil.copy(analysed.results / name, tmp_path)
    shutil.copy(analysed.results / "bscore.tsv", tmp_path / "copy.tsv")
    shutil.copy(analysed.results / "profile.tsv", tmp_path / ".profile.tsv.partial")
    read_tsv(TEST_DATA / "truth.tsv").to_parquet(tmp_path / "other.parquet")
    (tmp_path / "empty.txt").write_text("\n")
    (tmp_path / "other.json").write_text('{"patients": 3}')
    found = mutsift.read_results(tmp_path, analysed.reference)
    assert (list(found.tables), found.summaries, found.cohort) == (["bscore"], [], None)


def test_a_named_file_that_is_not_ours_is_refused(analysed, tmp_path):
    files = analysed.results / "bscore.tsv", TEST_DATA / "cohort.maf"
    message = refusal(
        "driver-report", *files, "--reference", analysed.reference_path, output=tmp_path / "r.html"
    )
    assert "cohort.maf: this is not a table, summary or cohort file of mutsift" in message


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("bscore.tsv", lambda data: data.replace(b"\tqvalue", b"\tq"), "qvalue"),
        ("bscore.tsv", lambda data: data.replace(b"group\t", b"set\t"), "group"),
        ("bscore.tsv", lambda data: data.replace(b"\tdriver\t", b"\tyes\t"), "line 2.*no call"),
        ("bscore.tsv", lambda data: data.replace(b"SIMT", b"ENST"), "has no transcript"),
        ("profile.tsv", lambda data: data[: data.index(b"\nlung")], "two different versions"),
        ("summary.json", lambda data: data[:900], "truncated"),
        ("summary.json", lambda data: data.replace(b'sum": "', b'sum": "0'), "another reference"),
        ("summary.json", lambda data: data.replace(b'format": 1', b'format": 9'), "later mutsift"),
        ("genes.tsv", lambda data: data.replace(b"\tdriver\t", b"\tyes\t"), "line 2.*no call"),
        ("model.mutsift", lambda data: data[:5000], "damaged"),
        ("cohort.parquet", lambda data: data[:5000], "truncated"),
    ],
)
def test_damaged_and_mismatched_files_are_refused(analysed, tmp_path, name, change, cause):
    (tmp_path / "file.dat").write_bytes(change((analysed.results / name).read_bytes()))
    with pytest.raises(mutsift.InputError, match=cause):
        mutsift.read_results([tmp_path, analysed.results / "profile.tsv"], analysed.reference)


def test_a_folder_without_results_is_refused(analysed):
    with pytest.raises(mutsift.InputError, match="no result"):
        mutsift.read_results(TEST_DATA, analysed.reference)


@pytest.mark.parametrize(
    ("file", "sections"),
    [
        ("genes.tsv", "genes types"),
        ("bscore.tsv", "genes gene mutations types background"),
        ("entropy.tsv", "types entropy"),
        ("gev/qq.tsv", "tails"),
        ("patients.tsv", "patients"),
        ("unscored.tsv", "mutations"),
        ("summary.json", "types"),
    ],
)
def test_any_one_file_makes_a_report(analysed, visit, file, sections):
    page = analysed.report(file)
    assert sections_of(page) == ["overview", *sections.split(), "methods"]
    assert visit(page).locator("h1:visible").count() == 1


def test_the_cohort_file_gives_what_is_lacking_and_the_model_is_not_fitted_again(
    analysed, monkeypatch
):
    monkeypatch.setattr("mutsift.report.build.fit_model", None)
    page = analysed.report("bscore.tsv", "genes.tsv", "cohort.parquet", "model.mutsift")
    for name in ("genes", "maps", "unscored", "profile", "samples"):
        assert data_of(page)["tables"][name] == data_of(analysed.page)["tables"][name]
    carried = (
        set(table_of(each, "patients")[["group", "patient", "gene", "mutation"]].itertuples(False))
        for each in (page, analysed.page)
    )
    assert next(carried) == next(carried)


def test_separate_tools_summaries_are_merged(analysed, tmp_path, visit):
    given = [analysed.results / "cohort.parquet", "--reference", analysed.reference_path]
    query = ["--query", TEST_DATA / "query.tsv", "--level", "nucleotide"]
    written = ["-o", tmp_path / "a", "--summary", tmp_path / "b"]
    run("bscore", *given, *query, "--thresholds", "published", *written)
    other = json.loads((analysed.results / "summary.json").read_text())
    del other["bscore"], other["gev"]
    other |= {"command": "entropy-score", "patients": 77, "options": {"background": "markov0"}}
    other["warnings"] = ["/data/private/drivers.txt: 3 genes are not in the reference."]
    (tmp_path / "c").write_text(json.dumps(other))

    page = analysed.report(tmp_path)
    text, table = text_of(page), read_tsv(tmp_path / "a")
    drivers = table.query("call == 'driver' and consequence != 'silent'")
    assert f"{len(drivers)} drivers among {len(table)} queried changes" in text
    assert "called by B-score thresholds of 8.03e-05 and 0.00344" in text
    assert "(q < 0.05)" not in text
    assert "--level nucleotide" in text and "entropy-score --background markov0" in text
    assert "different cohorts, of 77 and 293 patients" in text
    assert " drivers.txt: 3 genes" in text and "private" not in page
    assert "quantiles" not in data_of(page)["tables"]
    assert sorted(table_of(page, "changes")["pos"]) == sorted(table["pos"])
    first = table.iloc[0]
    listed = visit(page, f"gene={first.gene}").inner_text("#gene-table")
    assert f"{first.chrom}:{first.pos} {first.ref}>{first.alt}" in listed


def test_a_result_inside_an_input_folder_is_never_written_over(analysed, tmp_path):
    shutil.copy(analysed.results / "profile.tsv", tmp_path)
    arguments = [tmp_path, "--reference", analysed.reference_path]
    assert "also an input" in refusal("driver-report", *arguments, output=tmp_path / "profile.tsv")
