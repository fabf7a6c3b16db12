"""`mutsift run` and `mutsift demo`, and what every executable promises."""

import gzip
import json
import resource
import signal
import subprocess
import sys
import time
from importlib.metadata import distribution
from pathlib import Path

import pytest

from mutsift import __version__
from support import BIN, TEST_DATA, read_tsv, refusal, run

MAF, SHEET = TEST_DATA / "cohort.maf", TEST_DATA / "samples.tsv"
EXECUTABLES = sorted(distribution("mutsift").entry_points.names)
QUICK = ["--resamples", 200, "--no-figures"]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def test_the_demo_finds_the_planted_drivers(tmp_path):
    run("mutsift", "demo", "-o", tmp_path)
    promised = "cohort.parquet profile.tsv bscore.tsv patients.tsv unscored.tsv entropy.tsv"
    promised += " gev/fit.tsv gev/selection.tsv summary.json report.html inputs/reference.ref"
    assert set(promised.split()) <= set(contents(tmp_path))
    scores = read_tsv(tmp_path / "bscore.tsv").query("group == 'all'")
    planted = read_tsv(tmp_path / "inputs" / "planted.tsv")
    both = scores.merge(planted, on=["gene", "mutation"], how="left", suffixes=("", "_planted"))
    called = both[both["call"] == "driver"]
    # Nothing tells a passenger stop in a planted suppressor from a planted one.
    assert set(called["gene"]) <= set(planted["gene"])
    assert called.query("consequence == 'missense'")["patients_planted"].notna().mean() > 0.95
    assert called.query("driver_probability > 0.95")["patients_planted"].notna().all()
    assert (called["patients_planted"] >= 6).sum() == (planted["patients"] >= 6).sum() > 10
    assert both.nsmallest(1, "pvalue")["patients_planted"].item() == planted["patients"].max()


def test_run_equals_the_single_tools_whatever_the_threads(shop):
    common = ["--reference", shop.reference_path]
    whole, parts = shop.folder / "whole", shop.folder / "parts"
    run("mutsift", "run", MAF, "--samples", SHEET, *common, *QUICK, "--threads", 3, "-o", whole)
    common += ["--threads", 1]
    cohort = parts / "cohort.parquet"
    unscored = ["--unscored", parts / "unscored.tsv"]
    run("cohort-builder", MAF, "--samples", SHEET, *common, *unscored, "-o", cohort)
    run("profile-builder", cohort, *common, "-o", parts / "profile.tsv")
    patients = ["--patients", parts / "patients.tsv"]
    run("bscore", cohort, *common, "--per-type", *patients, "-o", parts / "bscore.tsv")
    run("gene-score", cohort, *common, "--per-type", "-o", parts / "genes.tsv")
    run("entropy-score", cohort, *common, "--per-type", "-o", parts / "entropy.tsv")
    run("gev-fit", cohort, *common, *QUICK, "-o", parts / "gev")
    expected, made = contents(parts), contents(whole)
    assert len(expected) > 10
    assert [name for name in expected if made[name] != expected[name]] == []
    summary = json.loads(made["summary.json"])
    assert summary["rows_read"] == summary["rows_used"] + sum(summary["skipped"].values())
    assert (summary["version"], summary["patients"]) == (__version__, 300)
    assert str(shop.folder) not in made["summary.json"].decode()


@pytest.mark.parametrize("rows", [1, 12])
def test_one_patient_runs_through(shop, rows):
    maf = shop.folder / "one.maf"
    header, *lines = MAF.read_text().splitlines(keepends=True)
    maf.write_text(header + "".join([line for line in lines if "P001-T1" in line][:rows]))
    run("mutsift", "run", maf, "--reference", shop.reference_path, "-o", shop.folder / "out")
    scores = read_tsv(shop.folder / "out" / "bscore.tsv")
    assert set(scores["call"]) == {"not_significant"}
    assert set(scores["patients"]) == {1}


def wrong_build(text):
    header, *rows = (line.split("\t") for line in text.splitlines())
    for row in rows:
        row[2] = str(int(row[2]) + 7)
    return "".join("\t".join(row) + "\n" for row in [header, *rows]).encode()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text.replace("Reference_Allele", "Other").encode(), "no column Reference_"),
        (lambda text: gzip.compress(text.encode())[:-2000], "truncated"),
        (lambda text: b"", "empty"),
        (wrong_build, "another genome build"),
    ],
)
def test_bad_input_gets_one_message_and_no_output(shop, spoil, cause):
    (shop.folder / "bad.maf").write_bytes(spoil(MAF.read_text()))
    arguments = [shop.folder / "bad.maf", "--reference", shop.reference_path]
    message = refusal("mutsift", "run", *arguments, output=shop.folder / "out")
    assert "bad.maf" in message
    assert cause in message


def test_a_gzipped_pipe_equals_the_file(toy_reference):
    arguments = ["--reference", toy_reference, "-o", "-"]
    piped = run("bscore", "-", *arguments, stdin=gzip.compress(MAF.read_bytes()))
    assert piped.stdout == run("bscore", MAF, *arguments).stdout


def test_help_and_version_import_nothing_heavy():
    script = """
import sys
from mutsift.commands.suite import command, COMMANDS
for words in [["--help"], *([name, flag] for name in COMMANDS for flag in ("--help", "--version"))]:
    command(words, standalone_mode=False)
heavy = {"numpy", "pandas", "pyarrow", "scipy", "matplotlib", "Bio"}
sys.exit(", ".join(heavy & set(sys.modules)) or 0)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("name", EXECUTABLES)
def test_the_version_is_a_bare_number(name):
    assert run(name, "--version").stdout == f"{__version__}\n"


def every_change(reference, output):
    options = ["--profile", "pan-cancer", "--level", "nucleotide", "--quiet", "-o", output]
    return [BIN / "mutability-calc", "--reference", reference, *options]


def test_a_closed_pipe_ends_quietly(toy_reference):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(every_change(toy_reference, "-"), **pipes) as process:
        assert process.stdout.readline().startswith(b"gene\t")
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_full_disk_leaves_nothing(toy_reference, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    command = every_change(toy_reference, tmp_path / "out.tsv")
    result = subprocess.run(command, preexec_fn=limit_file_size, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr == f"Error: {tmp_path}/out.tsv: File too large. Nothing was written.\n"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_run_leaves_nothing_that_looks_finished(toy_reference, tmp_path, stop):
    command = [BIN / "mutsift", "run", MAF, "--reference", toy_reference, "--quiet", "-o", tmp_path]
    with subprocess.Popen(command) as process:
        while not list(tmp_path.iterdir()) and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(stop)
    assert process.returncode in (-stop, 128 + stop)
    left = list(contents(tmp_path))
    assert all(Path(name).name.startswith(".") and name.endswith(".partial") for name in left)
    assert bool(left) == (stop == signal.SIGKILL)


def test_a_missing_gene_file_is_not_taken_for_a_gene(toy_reference, tmp_path):
    arguments = [MAF, "--reference", toy_reference, "--genes", "typo.txt"]
    assert "typo.txt: there is no such file" in refusal("bscore", *arguments, output=tmp_path / "o")
