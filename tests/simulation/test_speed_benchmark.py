"""The benchmark's own parts, on a genome of 48 genes. No test depends on a timing."""

import runpy
import sys

import pytest
from Bio import SeqIO

from support import ROOT, read_tsv, run

BENCHMARKS = ROOT / "benchmarks"
measuring = runpy.run_path(str(BENCHMARKS / "measure.py"))


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    work = tmp_path_factory.mktemp("speed")
    options = ["--work", work, "--genes", 48, "--rows", 1000, "--no-peer", "--repeats", 1]
    options += ["--vcfs", 3, "--against", measuring["BIN"]]
    result = run("python", BENCHMARKS / "speed.py", *options, "--jobs", "reference-builder")
    return work, result.stdout


def test_peak_memory_is_the_commands_own():
    def peak(megabytes):
        command = [sys.executable, "-S", "-c", f"b'x' * {megabytes}_000_000"]
        return measuring["measure"](command).megabytes

    assert peak(1) < 40
    assert 200 < peak(200) < 240


def test_a_failure_or_an_empty_result_is_not_timed(tmp_path):
    with pytest.raises(measuring["JobFailed"], match="status 1: no good"):
        measuring["measure"]([sys.executable, "-c", "raise SystemExit('no good')"])
    (tmp_path / "out.tsv").write_text("only\ta header\n")
    with pytest.raises(measuring["JobFailed"], match="has no rows"):
        measuring["require_rows"](tmp_path / "out.tsv")


def test_commands_take_turns_and_give_medians(tmp_path):
    def command(name):
        """Its first run takes 300 MB, its second 1 and its third 100."""
        code = f"""
log = open({str(tmp_path / "log")!r}, "a+")
log.write({name!r})
log.seek(0)
b"x" * [300, 1, 100][log.read().count({name!r}) - 1] * 1_000_000
"""
        return [sys.executable, "-S", "-c", code]

    results = measuring["in_turn"]([command("a"), command("b")], 3)
    assert (tmp_path / "log").read_text() == "ababab"
    assert all(100 < result.megabytes < 130 for result in results)


def test_the_table_has_a_row_for_the_job(trial):
    row = trial[1].splitlines()[-1]
    assert row.startswith("| reference-builder | simulated |")
    assert "Earlier version" in row


def test_the_peer_gets_the_same_genome(trial):
    with (trial[0] / "genome.2bit").open("rb") as packed, (trial[0] / "genome.fa").open() as text:
        theirs = {record.id: str(record.seq) for record in SeqIO.parse(packed, "twobit")}
        ours = {f"chr{record.id}": str(record.seq) for record in SeqIO.parse(text, "fasta")}
    assert theirs == ours


def test_each_format_has_the_stated_rows(trial):
    maf = read_tsv(trial[0] / "1000.maf")
    assert maf.shape == (1000, 110)
    assert maf.equals(read_tsv(trial[0] / "1000.maf.gz"))
    narrow = read_tsv(trial[0] / "1000.narrow.maf")
    calls = ["Tumor_Sample_Barcode", "Start_Position", "Tumor_Seq_Allele2"]
    assert narrow[calls].equals(maf[calls])
    assert len(list(trial[0].glob("3-files.vcfs/*.vcf"))) == 3
    listing = read_tsv(trial[0] / "1000.vcfs.tsv")
    assert set(listing["sample"]) == set(maf["Tumor_Sample_Barcode"])
    lines = [
        line for path in trial[0].glob("1000.vcfs/*") for line in path.read_text().splitlines()
    ]
    assert sum(not line.startswith("#") for line in lines) == 1000
