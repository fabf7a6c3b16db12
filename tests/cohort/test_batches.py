"""Reading a cohort in batches, as a workflow manager does, equals reading it at once."""

import json
import shutil

import pytest

from mutation_files import vcf_text, write
from support import TEST_DATA, read_tsv, refusal, run

PASSED, FAILED = "2 6513 . T G . PASS .", "2 9001 . C T . weak_evidence ."


def build(output, reference, *arguments):
    run("cohort-builder", *arguments, "--reference", reference, "-o", output)
    return output


def test_batches_that_could_not_stand_alone_merge_to_the_same_bytes(tmp_path, toy_reference):
    files = [
        write(tmp_path / "first/S1.vcf", vcf_text("", PASSED)),
        write(tmp_path / "second/S1.vcf", vcf_text("", PASSED, FAILED)),
        write(tmp_path / "failed.vcf", vcf_text("", FAILED)),
        write(tmp_path / "empty.tsv", "sample\tchrom\tpos\tref\talt\n"),
        write(
            tmp_path / "pair.vcf",
            vcf_text("A B", f"{PASSED} GT 0/0 0/1", meta=["filtering_status=Warning"]),
        ),
        TEST_DATA / "vcf/V1.vcf",
    ]
    tumour = ("--tumor-sample", "B")
    batches = [
        build(tmp_path / f"{at}.parquet", toy_reference, file, "--batch", *tumour)
        for at, file in enumerate(files)
    ]
    results = []
    for name, inputs in (("whole", files), ("merged", batches)):
        summary = tmp_path / f"{name}.json"
        cohort = build(tmp_path / name, toy_reference, *inputs, *tumour, "--summary", summary)
        results.append((cohort.read_bytes(), json.loads(summary.read_text()) | {"options": None}))
    assert results[0] == results[1]
    summary = results[1][1]
    assert summary["patients"] == 4  # both S1, B and V1
    assert summary["samples_left_out"] == {"failed_filter": ["failed"]}
    assert any("pair.vcf" in warning for warning in summary["warnings"])

    arguments = (*batches, "--tumor-sample", "C", "--reference", toy_reference)
    assert "C is no column" in refusal("cohort-builder", *arguments, output=tmp_path / "no")


@pytest.mark.parametrize("option", [("--min-vaf", "0"), ("--summary", "-")])
def test_a_batch_refuses_what_needs_the_whole_cohort(tmp_path, toy_reference, option):
    arguments = (TEST_DATA / "vcf", "--batch", *option, "--reference", toy_reference)
    assert "the merge" in refusal("cohort-builder", *arguments, output=tmp_path / "batch")


def test_the_name_of_a_listed_folder_stands_above_its_files(tmp_path, toy_reference):
    for path in ("A/somatic.vcf", "somatic.vcf"):
        write(tmp_path / "staged" / path, vcf_text("", PASSED))
    listed = write(tmp_path / "inputs.tsv", "path\tname\nstaged\t/study/B\n")
    counts = tmp_path / "counts.tsv"
    build(tmp_path / "cohort", toy_reference, "--inputs", listed, "--sample-counts", counts)
    assert read_tsv(counts)["sample"].tolist() == ["A", "B"]


@pytest.mark.parametrize(("types", "groups"), [("x", {"all"}), ("xy", {"all", "x", "y"})])
def test_groups_are_added_only_for_several_types(tmp_path, toy_reference, types, groups):
    files = [
        shutil.copy(TEST_DATA / f"vcf/V{at}.vcf", tmp_path / f"{name}.vcf")
        for at, name in enumerate(types, start=1)
    ]
    scores, boxes = tmp_path / "bscore.tsv", tmp_path / "recurrence.tsv"
    arguments = (
        "--by-file",
        "--min-type-size",
        1,
        "--per-type-if-several",
        "--recurrence-table",
        boxes,
    )
    run("bscore", *files, *arguments, "--reference", toy_reference, "-o", scores)
    assert set(read_tsv(scores)["group"]) == groups
    assert set(read_tsv(boxes)["group"]) == {"all"}
