"""Small files on which a wrong answer is easy to give, each with the right one."""

import csv
import shlex

import pytest
from click.testing import CliRunner

from mutsift.commands.bscore import command
from support import REAL_DATA, read_tsv

CASES = REAL_DATA.parent / "cases"

pytestmark = pytest.mark.skipif(
    not (CASES.is_dir() and REAL_DATA.is_dir()),
    reason="the cases and the real data (../shared) are not beside this checkout",
)


def listed_cases():
    if not CASES.is_dir():
        return []
    return list(csv.DictReader((CASES / "cases.tsv").read_text().splitlines(), delimiter="\t"))


@pytest.mark.parametrize("case", listed_cases(), ids=lambda case: case["case"])
def test_the_patients_and_the_scored_changes(case, grch37_reference, tmp_path, monkeypatch):
    monkeypatch.chdir(CASES / case["case"])
    output = tmp_path / "scores.tsv"
    options = ["--reference", str(grch37_reference), "-o", str(output)]
    result = CliRunner().invoke(command, [*shlex.split(case["arguments"]), *options])
    if case["patients"] == "refused":
        assert (result.exit_code, output.exists()) == (1, False)
        assert "Error: " in result.output
        return
    assert result.exit_code == 0, result.output
    assert f"N is {case['patients']} patient" in result.output
    assert "germline caller" not in result.output
    expected = {}
    for entry in case["scored"].split("; "):
        gene, mutation, counts = entry.split()
        observed, _, patients = counts.partition("/")
        expected[gene, mutation] = int(observed), int(patients or case["patients"])
    scored = read_tsv(output).itertuples()
    assert {(row.gene, row.mutation): (row.observed, row.patients) for row in scored} == expected
