"""The tables of `mutsift run` on the test data change only on purpose.

After a change that is meant to alter them, `python tests/test_golden.py` writes them anew.
"""

import gzip
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pytest

from support import TEST_DATA, read_tsv, run

GOLDEN = Path(__file__).parent / "golden"
TABLES = [
    "genes",
    "bscore",
    "patients",
    "unscored",
    "profile",
    "recurrence",
    "entropy",
    "gev/fit",
    "gev/selection",
]
KEYS = ["group", "patient", "gene", "mutation", "codon", "pos", "alt"]
# An optimiser stops at a slightly different point on each kind of processor.
FITTED = "^(selection.*|driver_probability|qvalue)$"
CASES = {
    "default": [],
    "options": ["--level", "nucleotide", "--profile", "LUAD", "--gene-weight", "silent"],
}


def run_case(case, folder):
    genome, annotation = TEST_DATA / "genome.fa", TEST_DATA / "annotation.gtf"
    run("reference-builder", "--genome", genome, "--annotation", annotation, "-o", folder / "ref")
    inputs = [TEST_DATA / "cohort.maf", "--samples", TEST_DATA / "samples.tsv"]
    quick = ["--resamples", 200, "--no-figures"]
    run(
        "mutsift", "run", *inputs, "--reference", folder / "ref", *CASES[case], *quick, "-o", folder
    )


def golden_path(case, table):
    return GOLDEN / case / f"{table.replace('/', '_')}.tsv.gz"


@pytest.mark.parametrize("case", CASES)
def test_the_tables_are_the_golden_ones(case, tmp_path):
    run_case(case, tmp_path)
    for table in TABLES:
        ours, golden = read_tsv(tmp_path / f"{table}.tsv"), read_tsv(golden_path(case, table))
        assert list(ours) == list(golden), table
        keys = [name for name in KEYS if name in golden]
        ours, golden = (
            rows.sort_values(keys, kind="stable", ignore_index=True) for rows in (ours, golden)
        )
        fitted = golden.filter(regex=FITTED).columns
        for names, rtol in ((fitted, 0.05), (golden.columns.drop(fitted), 1e-4)):
            pd.testing.assert_frame_equal(
                ours[names], golden[names], rtol=rtol, atol=1e-9, obj=table
            )


if __name__ == "__main__":
    for case in CASES:
        (GOLDEN / case).mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory() as scratch:
            run_case(case, Path(scratch))
            for table in TABLES:
                text = Path(scratch, f"{table}.tsv").read_bytes()
                golden_path(case, table).write_bytes(gzip.compress(text, mtime=0))
