"""Files that a release wrote open in every later one. Never write `stored/` anew; add a folder.

Format 1 was made from `test-data/`, with its sample sheet, GENE01 to GENE58 as the panel, and
`--min-vaf 0.1`. The second folder, of 0.2.0, has the same sheet and limit, and no panel.
"""

import json

import pandas as pd

from support import ROOT, read_tsv, run

STORED = ROOT / "tests" / "stored" / "1"


def test_format_1_opens_whole(tmp_path):
    profile, scores, summary = STORED / "profile.tsv.gz", tmp_path / "scores", tmp_path / "summary"
    files = [
        STORED / "cohort.parquet",
        "--reference",
        STORED / "reference.ref",
        "--profile",
        profile,
    ]
    run("bscore", *files, "--level", "nucleotide", "--summary", summary, "-o", scores)

    facts = json.loads(summary.read_text())
    assert (facts["rows_read"], facts["rows_used"], facts["patients"]) == (3636, 3036, 300)
    assert (facts["skipped"]["low_vaf"], facts["skipped"]["outside_panel"]) == (282, 171)
    assert (list(facts["cancer_types"]), facts["reference"]["genes"]) == (
        ["colon", "lung", "skin"],
        60,
    )
    top = read_tsv(scores).iloc[0]
    change = top[["gene", "mutation", "chrom", "pos", "alt", "observed"]].tolist()
    assert change == ["GENE58", "p.Y32F", "X", 36172, "T", 86]
    rates = read_tsv(profile).query("group == 'all'").set_index("channel")["rate"]
    assert top["mutability"] == rates["A[T>A]A"]  # the genome has TAT there


def test_the_files_of_0_2_open_whole(tmp_path):
    stored = STORED.with_name("2")
    files = [stored / "cohort.parquet", "--reference", stored / "reference.ref"]
    outputs = ["--summary", tmp_path / "summary", "-o", tmp_path / "scores"]
    run("bscore", *files, "--effects", stored / "effects.arrow", *outputs)
    facts = json.loads((tmp_path / "summary").read_text())
    assert (facts["rows_read"], facts["patients"], facts["rules"]["min_vaf"]) == (3924, 300, 0.1)
    assert read_tsv(tmp_path / "scores").query("gene == 'GENE58'")["effect"].notna().any()

    then = read_tsv(stored / "answers.tsv")
    names = [f"{gene} {name}" for gene, name in then[["gene", "mutation"]].to_numpy()]
    options = ["--model", stored / "model.mutsift", "--cancer-type", "lung", "-o", tmp_path / "now"]
    run("patient-score", *names, *options)
    kept = ["observed", "selection", "driver_probability", "call", "effect", "pooled_call"]
    pd.testing.assert_frame_equal(read_tsv(tmp_path / "now")[kept], then[kept], rtol=1e-4)
