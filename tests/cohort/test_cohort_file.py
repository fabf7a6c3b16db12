import io
import json
from collections import Counter

import numpy as np
import pyarrow.parquet as pq
import pytest

import mutsift
from handmade import skipped, snv
from mutsift.cohort.storage import read_cohort_file, write_cohort
from mutsift.io.sources import Source
from support import ROOT, TEST_DATA, read_tsv, run

MAF, SHEET = TEST_DATA / "cohort.maf", TEST_DATA / "samples.tsv"
FORMAT_1 = ROOT / "tests" / "stored" / "1" / "cohort.parquet"


def build(shop, name, *arguments):
    run("cohort-builder", *arguments, "--reference", shop.reference_path, "-o", shop.folder / name)
    return shop.folder / name


def scores(shop, *arguments):
    options = ["--reference", shop.reference_path, "--per-type", "-o", "-"]
    return run("bscore", *arguments, *options).stdout


def test_a_cohort_file_remembers_its_sheet_panel_and_rules(shop):
    panel = shop.table("panel", "gene", [[f"GENE{n}"] for n in range(10, 60)])
    options = ["--samples", SHEET, "--panel", panel, "--min-vaf", 0.2, "--one-sample"]
    built = build(shop, "cohort.dat", MAF, *options)
    assert scores(shop, built) == scores(shop, MAF, *options) != scores(shop, MAF)
    assert build(shop, "again.dat", built).read_bytes() == built.read_bytes()


def test_merging_equals_reading_together_even_across_a_sample(shop):
    header, *rows = MAF.read_text().splitlines(keepends=True)
    halves = [shop.folder / "even.maf", shop.folder / "odd.maf"]
    for start, half in enumerate(halves):
        half.write_text(header + "".join(rows[start::2]))
    parts = [build(shop, f"{half.stem}.parquet", half) for half in halves]
    merged = build(shop, "merged", *reversed(parts), "--samples", SHEET)
    assert merged.read_bytes() == build(shop, "direct", *halves, "--samples", SHEET).read_bytes()
    assert scores(shop, merged) == scores(shop, MAF, "--samples", SHEET)


def test_cohorts_built_under_different_rules_need_a_choice(shop):
    strict, lax = build(shop, "strict", MAF, "--min-vaf", 0.3), build(shop, "lax", MAF)
    with pytest.raises(mutsift.InputError, match="different --min-vaf"):
        mutsift.read_cohort([strict, lax], shop.reference)
    assert "low_vaf" in skipped(mutsift.read_cohort([strict, lax], shop.reference, min_vaf=0.1))


@pytest.mark.parametrize(
    ("change", "message"),
    [({"reference": "0"}, "another reference"), ({"format": 99}, "later mutsift"), ({}, "damaged")],
)
def test_foreign_future_and_damaged_files_are_refused(shop, change, message):
    path = shop.folder / "cohort"
    if change:
        stored = json.loads(pq.read_metadata(FORMAT_1).metadata[b"mutsift.cohort"]) | change
        metadata = {"mutsift.cohort": json.dumps(stored)}
        pq.write_table(pq.read_table(FORMAT_1).replace_schema_metadata(metadata), path)
    else:
        path.write_bytes(FORMAT_1.read_bytes()[:-100])
    with pytest.raises(mutsift.InputError, match=message):
        mutsift.read_cohort(path, shop.reference)


def outcomes_of_flips(content, reference, count):
    """For single flipped bits: "refused", or whether the variants that were read are the same."""

    def variants(data):
        return read_cohort_file(Source("cohort", io.BytesIO(data)), reference).table

    sound, outcomes = variants(content), Counter()
    for bit in np.random.default_rng(1).integers(8 * len(content), size=count):
        flipped = bytearray(content)
        flipped[bit // 8] ^= 1 << bit % 8
        try:
            outcomes[variants(bytes(flipped)).equals(sound)] += 1
        except mutsift.InputError:
            outcomes["refused"] += 1
    return outcomes


def test_no_flipped_bit_passes(shop):
    write_cohort(mutsift.read_cohort(MAF, shop.reference, samples=SHEET), stream := io.BytesIO())
    assert outcomes_of_flips(stream.getvalue(), shop.reference, 300) == {"refused": 300}


def test_format_1_is_checked_against_itself():
    reference = mutsift.open_reference(FORMAT_1.with_name("reference.ref"))
    assert outcomes_of_flips(FORMAT_1.read_bytes(), reference, 100)["refused"] > 30


def test_the_tables_account_for_every_row(shop):
    names = ("annotated", "skipped", "sample-counts", "unscored", "summary")
    build(shop, "cohort", MAF, *(f"--{name}={shop.folder / name}" for name in names))
    summary = json.loads((shop.folder / "summary").read_text())
    given, skips = read_tsv(MAF), read_tsv(shop.folder / "skipped")
    assert (
        summary["rows_read"] == len(given) == read_tsv(shop.folder / "sample-counts")["rows"].sum()
    )
    assert skips["reason"].value_counts().to_dict() == summary["skipped"]
    failed = skips.loc[skips["reason"] == "failed_filter", "line"]
    assert failed.tolist() == (given.index[given["FILTER"] != "PASS"] + 2).tolist()
    annotated = read_tsv(shop.folder / "annotated")
    changes = annotated.drop_duplicates(["patient", "chrom", "pos", "alt"])
    assert 0 <= summary["rows_used"] - len(changes) <= summary["rows_joined"]


def test_a_cohort_with_nothing_in_genes_is_written_with_a_warning(shop):
    maf = shop.maf([("A", "1", 3, "A", "C")])
    arguments = ["--reference", shop.reference_path, "--unscored", shop.folder / "unscored"]
    result = run("cohort-builder", maf, *arguments, "-o", shop.folder / "cohort")
    assert "nothing to score" in result.stderr
    assert read_tsv(shop.folder / "unscored").empty
    assert len(scores(shop, shop.folder / "cohort").splitlines()) == 1


def test_namesakes_from_two_batches_are_never_merged_into_one_sample(shop):
    parts = []
    for batch in (0, 1):
        (shop.folder / f"batch{batch}").mkdir()
        maf = shop.maf([snv("TUMOR", batch)], name=f"batch{batch}/S1.maf")
        parts.append(build(shop, f"{batch}.parquet", maf))
    with pytest.raises(mutsift.InputError, match="may be different tumours"):
        mutsift.read_cohort(parts, shop.reference)
