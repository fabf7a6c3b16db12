"""The report's numbers, against the tables that they come from."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import mutsift
from handmade import snv
from mutsift.figures.calls import qq_points
from mutsift.report import findings, gene_views, page_tables
from mutsift.report.results import Results
from report_pages import CANCER_TYPE, GENE, data_of, rows_of, sections_of, text_of
from support import read_tsv

KEYS = ["group", "gene", "mutation"]


def drivers_of(analysed, group):
    table = read_tsv(analysed.results / "bscore.tsv")
    return table[(table["group"] == group) & (table["call"] == "driver")].query(
        "consequence != 'silent'"
    )


def test_the_first_screen_counts_non_silent_drivers(analysed):
    text = text_of(analysed.page)
    for group in ("all", "lung"):
        drivers = drivers_of(analysed, group)
        assert f"{len(drivers)} driver mutations in {drivers['gene'].nunique()} genes" in text
    assert "No driver mutation was called quiet · 1 patient" in text
    assert "3,420 of 3,636 rows were scored" in text


def test_each_row_has_the_scores_of_its_own_codon_and_site(analysed):
    scores, codons, sites = (
        read_tsv(analysed.results / f"{name}.tsv")
        for name in ("bscore", "entropy", "gev/selection")
    )
    entropy = {
        (row.group, row.gene, change.split(":")[0]): row.entropy_z
        for row in codons.itertuples()
        for change in row.changes.split(",")
    }
    coefficient = sites.groupby(KEYS)["eap"].max().to_dict()
    shown, scores = rows_of(analysed.page).set_index(KEYS), scores.set_index(KEYS)
    assert len(shown) > 4000
    for column, expected, tolerance in (
        ("observed", scores["observed"], {}),
        ("qvalue", scores["qvalue"], {"rtol": 0.05}),
        ("log10_bscore", scores["log10_bscore"], {"atol": 0.001}),
        ("entropy_z", entropy, {"atol": 0.051}),
        ("eap", coefficient, {"rtol": 0.05}),
    ):
        wanted = pd.Series(expected).reindex(shown.index)
        assert wanted.notna().sum() > 100
        np.testing.assert_allclose(shown[column].astype(float), wanted, **tolerance)


def test_the_codon_map_equals_bscore_on_every_substitution(analysed):
    cohort = mutsift.read_cohort(analysed.results / "cohort.parquet", analysed.reference)
    every = mutsift.score_mutations(cohort, genes=[GENE], all_substitutions=True).table
    every = every[every["consequence"] != "splice"].set_index("mutation")
    (view,) = (gene for gene in data_of(analysed.page)["genes"] if gene["name"] == GENE)
    residues = zip(view["map"]["protein"], view["map"]["outcomes"].split(), strict=True)
    names = [
        f"p.{old}{number}{'=' if new == old else new}"
        for number, (old, word) in enumerate(residues, start=view["first"])
        for new in word
    ]
    assert sorted(names) == sorted(every.index)
    for measure in ("mutability", "selection"):
        shown = 10 ** (np.array(view["map"][measure]) / 100)
        np.testing.assert_allclose(shown, every.loc[names, measure], rtol=0.012)


def test_large_results_are_cut_to_their_budgets(analysed, monkeypatch):
    monkeypatch.setattr(page_tables, "POOLED_ROWS", 50)
    monkeypatch.setattr(gene_views, "MOST_ROWS", 400)
    monkeypatch.setattr(gene_views, "MOST_CODONS", 500)
    page = analysed.report("bscore.tsv", "profile.tsv")
    data, shown = data_of(page), rows_of(page).query("group == 'all'")
    pooled = read_tsv(analysed.results / "bscore.tsv").query("group == 'all'")
    genes = [gene["name"] for gene in data["genes"]]
    kept = pooled[(pooled.index < 50) | pooled["gene"].isin(genes)]
    assert shown["rank"].tolist() == (kept.index + 1).tolist()
    assert 50 < len(shown) <= 450 and data["table"]["totals"][0] == len(pooled)
    assert 0 < sum(gene["codons"] for gene in data["genes"] if "map" in gene) <= 500
    assert any(gene["isTooLong"] for gene in data["genes"])


def test_worries(analysed):
    results = mutsift.read_results(analysed.results / "bscore.tsv", analysed.reference)
    assert not findings.worries(results, findings.find_groups(results)[0])
    table = results.tables["bscore"]
    table.loc[table.index[table["consequence"] == "silent"][:26], "call"] = "driver"
    facts = {"rows_read": 1000, "skipped": {"low_vaf": 300, "indel": 90}, "hypermutated": {"A": 5}}
    results.cohort_facts = facts
    silent, hypermutated, skipped = findings.worries(results, findings.find_groups(results)[0])
    share = 2.6 * 26 / len(drivers_of(analysed, "all"))
    assert silent.startswith("26 silent changes") and f"about {share:.0%}" in silent
    assert hypermutated == "Hypermutated samples: 1."
    assert skipped == "30% of the rows were set aside (300 low vaf)."


def test_one_sample_gets_a_report_that_claims_no_fit(shop):
    cohort = shop.read([snv("S1", site) for site in range(5)])
    scores = mutsift.score_mutations(cohort)
    results = Results(cohort.reference, cohort=cohort)
    results.add_tables(bscore=scores.arrow, entropy=mutsift.score_entropy(cohort).arrow)
    page = mutsift.build_report(results).html
    assert "No driver mutation was called 1 patient" in text_of(page)
    assert not {"patients", "entropy", "tails"} & set(sections_of(page))
    assert re.findall(r"doi:(\S+)", text_of(page)) == ["10.1371/journal.pcbi.1006981"]


def test_methods_name_the_version_options_and_papers(analysed):
    text = text_of(analysed.page)
    assert f"of 301 patients were analysed with mutsift {mutsift.__version__}" in text
    assert "200 bootstrap resamples (seed 0)" in text and "--samples samples.tsv" in text
    assert len(re.findall(r"doi:10\.", text)) == 3


def test_multiqc_gets_a_row_for_each_group(analysed):
    section = json.loads((analysed.results / "mutsift_mqc.json").read_text())
    assert section["plot_type"] == "table"
    assert list(section["data"]) == [
        "all",
        "&lt;img src=x onerror=alert(1)&gt;",
        "lung",
        "quiet",
        "skin",
    ]
    assert set(section["data"]["all"]) == set(section["headers"])
    counts = [row["drivers"] for row in section["data"].values()]
    assert counts[:2] == [len(drivers_of(analysed, group)) for group in ("all", CANCER_TYPE)]


def test_uniform_pvalues_follow_the_diagonal_though_only_the_smallest_were_seen():
    possible = 1_000_000
    every = np.random.default_rng(0).uniform(size=possible)
    expected, observed = qq_points(every[every < 0.01], possible)
    assert expected[0] == pytest.approx(6) and expected[-1] == pytest.approx(2, abs=0.02)
    assert np.abs(expected - observed)[expected < 4].max() < 0.1
