"""`bscore`'s table, its options and its other outputs."""

import json

import numpy as np
import pandas as pd
import pytest

import mutsift
from handmade import coding_positions, snv
from mutsift.reference.contexts import CONTEXTS
from support import TEST_DATA, read_tsv, refusal, run

MAF, SHEET = TEST_DATA / "cohort.maf", TEST_DATA / "samples.tsv"
KEY = ["gene", "mutation"]
VERDICT = ["observed", "expected", "pvalue", "driver_probability", "qvalue", "call"]


@pytest.fixture(scope="module")
def cohort(toy_reference):
    return mutsift.read_cohort(MAF, mutsift.open_reference(toy_reference), samples=SHEET)


@pytest.fixture(scope="module")
def scores(cohort):
    return mutsift.score_mutations(cohort)


def verdicts(table):
    return table.astype(dict.fromkeys(KEY, str)).set_index(KEY)[VERDICT].sort_index()


def test_calls_find_what_was_planted(scores):
    planted = read_tsv(TEST_DATA / "planted.tsv").set_index(KEY)["patients"]
    called = verdicts(scores.table).query("call == 'driver'").index
    assert planted[planted >= 12].index.isin(called).all()
    # A lone passenger stop in a planted suppressor is like its drivers in every way.
    drivers = scores.drivers.astype(dict.fromkeys(KEY, str)).set_index(KEY)
    is_planted = drivers.index.isin(planted.index)
    assert is_planted[drivers["consequence"] == "missense"].mean() >= 0.95
    assert is_planted[drivers["observed"] > 1].mean() >= 0.95
    assert set(called.get_level_values("gene")) <= set(planted.index.get_level_values("gene"))


def test_command_writes_the_table_the_carriers_and_a_summary(toy_reference, tmp_path):
    paths = [tmp_path / name for name in ("b.tsv", "p.tsv", "s.json")]
    options = ("-o", paths[0], "--patients", paths[1], "--summary", paths[2], "--per-type")
    run("bscore", MAF, "--samples", SHEET, "--reference", toy_reference, *options)
    table, carriers = map(read_tsv, paths[:2])
    summary = json.loads(paths[2].read_text())["bscore"]

    assert list(summary) == list(table["group"].unique()) and len(summary) == 4
    assert ((table["qvalue"] < 0.05) == (table["call"] == "driver")).all()
    assert ((table["qvalue"] >= 0.25) == (table["call"] == "not_significant")).all()
    drivers = table.query("call == 'driver' and consequence != 'silent'")
    for name, rows in table.groupby("group"):
        keys = list(zip(rows["qvalue"], rows["pvalue"], rows["mutability"], strict=True))
        assert keys == sorted(keys)
        assert summary[name]["calls"]["driver"] == (drivers["group"] == name).sum()
    counted = carriers.groupby(["group", *KEY])["patient"].agg(["size", "nunique"])
    wanted = drivers.set_index(["group", *KEY])["observed"].to_dict()
    assert counted["size"].to_dict() == counted["nunique"].to_dict() == wanted

    maf = pd.read_csv(MAF, sep="\t", comment="#").query("FILTER == 'PASS'")
    maf = maf.merge(read_tsv(SHEET), left_on="Tumor_Sample_Barcode", right_on="sample")
    gene, mutation = drivers.iloc[0][KEY]
    rows = maf[(maf["Hugo_Symbol"] == gene) & (maf["HGVSp_Short"] == mutation)]
    listed = carriers[(carriers["gene"] == gene) & (carriers["mutation"] == mutation)]
    assert set(listed["patient"]) == set(rows["patient"])


def test_genes_only_limits_the_output(cohort, scores):
    genes = list(scores.table["gene"].unique()[:2])
    limited = mutsift.score_mutations(cohort, genes=",".join(genes))
    wanted = scores.table[scores.table["gene"].isin(genes)].reset_index(drop=True)
    pd.testing.assert_frame_equal(limited.table, wanted)
    assert set(limited.patients["gene"].to_pylist()) == set(genes)


def test_all_substitutions_adds_the_unobserved_changes(cohort, scores):
    gene = scores.table["gene"].iloc[0]
    table = mutsift.score_mutations(cohort, genes=[gene], all_substitutions=True).table
    seen, unseen = table[table["observed"] > 0], table[table["observed"] == 0]
    own = scores.table[scores.table["gene"] == gene]
    own = own[own["mutation"].isin(table["mutation"]) | own["consequence"].eq("missense")]
    assert len(own) > 50
    pd.testing.assert_frame_equal(verdicts(seen), verdicts(own))
    assert (unseen[["bscore", "pvalue"]] == 1).all(axis=None) and (unseen["expected"] > 0).all()
    assert unseen["driver_probability"].max() < seen["driver_probability"].max()
    assert unseen.query("qvalue == 1")["mutability"].is_monotonic_increasing

    options = {"genes": [gene], "all_substitutions": True, "level": "nucleotide"}
    codons, introns = cohort.reference.genes.set_index("gene").loc[gene, ["codons", "introns"]]
    assert len(mutsift.score_mutations(cohort, **options).arrow) == 9 * codons + 12 * introns


def test_all_substitutions_needs_genes(toy_reference, tmp_path):
    arguments = (MAF, "--reference", toy_reference, "--all-substitutions")
    assert "needs --genes" in refusal("bscore", *arguments, output=tmp_path / "b.tsv")


def test_a_query_gets_the_cohorts_own_verdicts(cohort, scores):
    query = mutsift.read_query(TEST_DATA / "query.tsv", cohort)
    asked = verdicts(mutsift.score_mutations(cohort, query=query).table)
    seen = asked[asked["observed"] > 0]
    assert 0 < len(seen) < len(asked)
    pd.testing.assert_frame_equal(seen, verdicts(scores.table).loc[seen.index])


def test_a_query_outside_the_panel_has_no_patients_and_no_call(shop):
    (inside, sites), (_, elsewhere) = list(coding_positions().items())[:2]
    panel = shop.table("panel.txt", "gene", [[inside]])
    cohort = shop.read([snv(f"S{n}", sites[n]) for n in range(9)], panel=panel)
    asked = shop.table("query.tsv", "chrom pos ref alt", [snv("", elsewhere[3])[1:]])
    scores = mutsift.score_mutations(cohort, query=mutsift.read_query(asked, cohort))
    (row,) = scores.table.itertuples()
    assert (row.patients, row.expected, row.qvalue, row.call) == (0, 0, 1, "not_significant")
    assert scores.summary["all"]["rows_not_sequenced"] == 1


def test_changes_without_a_context_are_counted_and_left_out(shop):
    reference = shop.reference
    codes = reference.codes.copy()
    role, context = divmod(int(codes[31]), CONTEXTS)
    codes[31] = role * CONTEXTS + context + (4 - context // 5 % 5) * 5  # an N after the site
    object.__setattr__(reference, "codes", codes)
    options = {"genes": reference.genes["gene"][:1], "all_substitutions": True}
    scores = mutsift.score_mutations(shop.read([snv("A", 5)]), level="nucleotide", **options)
    assert scores.summary["all"]["left_out_without_context"] == 3
    assert (scores.table[["mutability", "expected"]] > 0).all(axis=None)


def test_one_patient_gets_no_call_and_a_pointer_to_patient_score(shop):
    scores = mutsift.score_mutations(shop.read([snv("A", n) for n in range(40)]))
    assert set(scores.table["call"]) == {"not_significant"}
    assert scores.summary["all"]["smallest_callable_count"] is None
    assert "patient-score" in scores.summary["all"]["notes"][0]


def test_a_cohort_without_coding_mutations_gives_empty_tables(shop, scores):
    empty = mutsift.score_mutations(shop.read([snv("A", ("1", 20))]))
    assert len(empty.arrow) == len(empty.patients) == 0
    assert empty.arrow.column_names == scores.arrow.column_names
    json.dumps(empty.summary, allow_nan=False)


def test_the_smallest_callable_count_is_where_calls_begin(shop):
    passengers = [snv(f"S{n % 100}", n) for n in range(1, 400)]
    least = mutsift.score_mutations(shop.read(passengers)).summary["all"]["smallest_callable_count"]
    called = []
    for count in (least - 2, least + 2):
        table = mutsift.score_mutations(
            shop.read(passengers + [snv(f"S{n}", 0) for n in range(count)])
        ).table
        called.append(np.any(table["call"] == "driver"))
    assert called == [False, True]
