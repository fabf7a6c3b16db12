"""The report's numbers and sentences, against the tables that they come from."""

import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mutsift
from handmade import snv
from mutsift.figures.quantiles import qq_points
from mutsift.report import codon_maps, page_tables
from mutsift.report.findings import find_genes, find_groups
from mutsift.report.packing import packed
from mutsift.report.results import Results
from mutsift.report.worries import worries
from report_pages import CANCER_TYPE, UNLISTED, drivers, sections_of, table_of, text_of, unpacked

KEYS = ["group", "gene", "mutation"]


def pooled_worries(results):
    return worries(results, find_groups(results, find_genes(results))[0])


@given(
    st.lists(
        st.tuples(st.integers(-(2**40), 2**40), st.integers(0, 70_000), st.floats(), st.text()),
        min_size=1,
    )
)
def test_packing_loses_nothing(rows):
    table = pd.DataFrame(rows, columns=["wide", "narrow", "real", "text"])
    found = unpacked(json.loads(json.dumps(packed(table))))
    pd.testing.assert_frame_equal(found, table, check_exact=True, check_dtype=False)


def test_the_first_screen_needs_no_script(analysed):
    text = text_of(analysed.page)
    for group in ("all", "lung"):
        genes = (analysed.table("genes", group)["call"] == "driver").sum()
        changes = len(drivers(analysed.table("bscore", group)))
        assert f"{genes} driver genes and {changes} driver mutations" in text
    summary = json.loads((analysed.results / "summary.json").read_text())
    assert f"{summary['rows_used']:,} of {summary['rows_read']:,} rows were scored" in text


def test_a_large_cohort_keeps_every_count_and_the_scores_of_every_call(analysed, monkeypatch):
    monkeypatch.setattr(page_tables, "SCORED_CHANGES", 1500)
    shown = table_of(analysed.report("bscore.tsv"), "changes").set_index(KEYS)
    scores = analysed.table("bscore", None)
    scores = scores.assign(rank=scores.groupby("group").cumcount() + 1).set_index(KEYS)
    assert sorted(shown.index) == sorted(scores.index)
    shown = shown.reindex(scores.index)
    for name in ("observed", "patients", "call", "consequence"):
        assert shown[name].tolist() == scores[name].tolist()
    is_scored = shown["rank"].notna()
    assert 1490 < is_scored.sum() <= 1500 and is_scored[scores["call"] != "not_significant"].all()
    for name in ("rank", "qvalue", "expected", "driver_probability", "log10_bscore"):
        assert shown[name][is_scored].tolist() == scores[name][is_scored].tolist()


def test_the_codon_maps_of_each_group_equal_its_table(analysed):
    maps = table_of(analysed.page, "maps")
    maps["gene"] = analysed.reference.genes["gene"].to_numpy()[maps["gene_row"]]
    outcome = maps["new"].where(maps["new"] != maps["old"], "=")
    maps["mutation"] = "p." + maps["old"] + maps["codon"].astype(str) + outcome
    scores = analysed.table("bscore", None).query("consequence in ('missense', 'silent')")
    both = maps.merge(scores, on=KEYS, suffixes=("_shown", ""))
    assert both["group"].nunique() == 4 and len(both) > 1000
    for measure in ("mutability", "selection"):
        shown = 10 ** (both[f"{measure}_shown"] / codon_maps.LOG_STEPS)
        np.testing.assert_allclose(shown, both[measure], rtol=0.012)


def test_maps_keep_to_their_budget(analysed, monkeypatch):
    monkeypatch.setattr(codon_maps, "MOST_CODONS", 2000)
    maps = table_of(analysed.report("bscore.tsv", "profile.tsv"), "maps")
    assert 1000 < len(maps[["group", "gene_row", "codon"]].drop_duplicates()) <= 2000


def test_worries(analysed):
    results = mutsift.read_results(analysed.results / "bscore.tsv", analysed.reference)
    assert not pooled_worries(results)
    table = results.tables["bscore"]
    table.loc[table["consequence"] == "silent", "call"] = "not_significant"
    table.loc[table.index[table["consequence"] == "silent"][:26], "call"] = "driver"
    facts = {"rows_read": 1000, "skipped": {"low_vaf": 300, "indel": 90}, "hypermutated": {"A": 5}}
    results.cohort_facts = facts
    silent, hypermutated, skipped = pooled_worries(results)
    share = 2.6 * 26 / len(drivers(analysed.table("bscore")))
    assert silent.text.startswith("26 silent changes") and f"about {share:.0%}" in silent.text
    assert hypermutated == ("Hypermutated: 1 sample.", ["A"])
    assert skipped.text == "30% of the rows were set aside (300 low vaf)."


def test_a_warning_is_known_by_its_record_and_not_by_its_words(analysed):
    results, names = Results(analysed.reference), list("ABCDEFG")
    listing = {"gist": "Sieben Proben", "names": names, "advice": "Bitte ansehen."}
    warned = {"warnings": ["Sieben: A", "Noch: eine"], "warning_lists": {"Sieben: A": listing}}
    results.add_summary({"command": "run", "hypermutated": dict.fromkeys(names, 9), **warned})
    assert pooled_worries(results) == [("Sieben Proben. Bitte ansehen.", names), ("Noch: eine", [])]


def test_one_sample_gets_a_report_that_claims_no_fit(shop):
    cohort = shop.read([snv("S1", site) for site in range(5)])
    results = Results(cohort.reference, cohort=cohort)
    scores, codons = mutsift.score_mutations(cohort), mutsift.score_entropy(cohort)
    results.add_tables(bscore=scores.arrow, entropy=codons.arrow)
    page = mutsift.build_report(results).html
    assert "No driver was called 1 patient" in text_of(page)
    assert not {"types", "entropy", "tails"} & set(sections_of(page))
    assert re.findall(r"doi:(\S+)", text_of(page)) == ["10.1371/journal.pcbi.1006981"]


def test_methods_name_the_cohort_what_was_left_out_and_the_papers(analysed):
    text, summary = text_of(analysed.page), (analysed.results / "summary.json").read_text()
    patients, samples = (json.loads(summary)[key] for key in ("patients", "samples"))
    assert f"of {patients} patients ({samples} samples) were analysed with mutsift" in text
    assert f"left out {len(UNLISTED)} samples that the sample sheet did not list" in text
    assert "within 3 cancer types; 1 smaller type counted only in the whole" in text
    assert "50 bootstrap resamples (seed 0)" in text and "--samples samples.tsv" in text
    assert len(re.findall(r"doi:10\.", text)) == 3


def test_multiqc_gets_a_row_for_each_group(analysed):
    section = json.loads((analysed.results / "mutsift_mqc.json").read_text())
    assert section["plot_type"] == "table"
    assert list(section["data"]) == ["all", "&lt;img src=x onerror=alert(1)&gt;", "lung", "skin"]
    assert set(section["data"]["all"]) == set(section["headers"])
    counts = [row["drivers"] for row in section["data"].values()]
    assert counts[:2] == [len(drivers(analysed.table("bscore", g))) for g in ("all", CANCER_TYPE)]


@pytest.mark.parametrize(("module", "heavy"), [("build", "matplotlib"), ("patient_page", "pandas")])
def test_pages_need_no_heavy_library(module, heavy):
    code = f"import sys, mutsift.report.{module}; sys.exit({heavy!r} in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_uniform_pvalues_follow_the_diagonal_though_only_the_smallest_were_seen():
    possible = 1_000_000
    every = np.random.default_rng(0).uniform(size=possible)
    expected, observed = qq_points(every[every < 0.01], possible)
    assert expected[0] == pytest.approx(6) and expected[-1] == pytest.approx(2, abs=0.02)
    assert np.abs(expected - observed)[expected < 4].max() < 0.1
