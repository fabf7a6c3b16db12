import json

import pyarrow.parquet as pq
import pytest
from Bio.Seq import Seq

import mutsift
from handmade import bases, coding_positions, other, sites, skipped, snv
from mutsift.cohort.tables import unscored_changes
from support import TEST_DATA, read_tsv, refusal, run

MAF, SHEET = TEST_DATA / "cohort.maf", TEST_DATA / "samples.tsv"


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
    path = build(shop, "cohort", MAF)
    if change:
        stored = json.loads(pq.read_metadata(path).metadata[b"mutsift.cohort"]) | change
        table = pq.read_table(path).replace_schema_metadata({"mutsift.cohort": json.dumps(stored)})
        pq.write_table(table, path)
    else:
        path.write_bytes(path.read_bytes()[:-100])
    arguments = [path, "--reference", shop.reference_path]
    assert message in refusal("bscore", *arguments, output=shop.folder / "out")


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
    assert len(annotated.drop_duplicates(["sample", "chrom", "pos", "alt"])) == summary["rows_used"]


@pytest.mark.parametrize("strand", [1, -1])
def test_recurrent_unscored_changes_are_listed_and_translated(shop, strand):
    genes = shop.reference.genes
    gene = genes[(genes["strand"] == strand) & (genes["gene"] > "GENE20")].iloc[0]
    # The gene's second codon, as it lies on the forward strand.
    site = (gene["chrom"], gene["start"] + 3 if strand == 1 else gene["end"] - 5)
    codon = bases(site, 3)
    mutant = other(codon[:2]) + codon[2]
    old, new = (Seq(c) if strand == 1 else Seq(c).reverse_complement() for c in (codon, mutant))
    far = coding_positions()[gene["gene"]][3]
    rows = [("A", *site, codon[:2], mutant[:2]), snv("B", site), snv("B", (site[0], site[1] + 1))]
    rows += [(name, *far, bases(far), "-") for name in "ABC"]
    rows += [("D", far[0], far[1] - 1, bases((far[0], far[1] - 1), 2), bases((far[0], far[1] - 1)))]
    rows += [("E", *sites()[0], "-", "ACG")]
    table = unscored_changes(shop.read(rows))
    outcome = "=" if old.translate() == new.translate() else new.translate()
    assert table[["mutation", "class", "observed", "patients"]].to_numpy().tolist() == [
        [f"g.{far[1]}del", "frameshift", 4, 5],
        [f"p.{old.translate()}2{outcome}", "multi_base", 2, 5],
    ]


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
