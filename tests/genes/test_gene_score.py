"""`gene-score`'s table, its options and its other outputs."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mutsift
from mutsift.drivers.genes.table import score_genes
from mutsift.effects.effects import Effects
from mutsift.figures.canvas import render
from mutsift.figures.genes import draw_genes
from mutsift.reference.changes import Changes
from support import TEST_DATA, read_tsv, refusal, run

MAF, SHEET = TEST_DATA / "cohort.maf", TEST_DATA / "samples.tsv"


@pytest.fixture(scope="module")
def cohort(toy_reference):
    return mutsift.read_cohort(MAF, mutsift.open_reference(toy_reference), samples=SHEET)


@pytest.fixture(scope="module")
def scores(cohort):
    return score_genes(cohort)


def test_the_planted_genes_are_called_in_their_roles(scores):
    planted = read_tsv(TEST_DATA / "planted.tsv").groupby("gene")
    roles = scores.drivers.astype({"gene": str, "role": str}).set_index("gene")["role"]
    common = planted["patients"].sum().loc[lambda patients: patients >= 20].index
    assert len(common) >= 5 and set(common) <= set(roles.index) <= set(planted.groups)
    assert roles[common].to_dict() == planted["role"].first()[common].to_dict()


def test_counts_are_those_of_the_table_of_changes(cohort, scores):
    changes = mutsift.score_mutations(cohort, level="nucleotide").table.astype({"gene": str})
    table = scores.table.astype({"gene": str}).set_index("gene").sort_index()
    kinds = ["silent", "missense", "nonsense", "splice", "frameshift", "inframe", "multi_base"]
    totals = changes.groupby("gene")["observed"].sum()
    assert table[kinds].sum(axis=1).to_dict() == totals.to_dict()
    snvs = changes[changes["ref"].isin([*"ACGT"]) & changes["alt"].isin([*"ACGT"])]
    for kind in ("silent", "nonsense", "splice"):
        counts = snvs[snvs["consequence"] == kind].groupby("gene")["observed"].sum()
        assert table.loc[table[kind] > 0, kind].to_dict() == counts.to_dict()


def test_qvalues_correct_for_every_gene(cohort):
    table = score_genes(cohort, genes=list(cohort.reference.genes["gene"])).table
    assert table["pvalue"].is_monotonic_increasing
    np.testing.assert_allclose(table["qvalue"], stats.false_discovery_control(table["pvalue"]))


def test_the_whole_model_has_the_same_genes(cohort):
    model = mutsift.fit_model(cohort, per_type=True)
    of_model, fitted = score_genes(cohort, model=model), score_genes(cohort, per_type=True)
    pd.testing.assert_frame_equal(of_model.table, fitted.table)
    assert of_model.summary == fitted.summary


def test_effects_describe_a_gene_and_change_no_call(cohort, scores):
    reference = cohort.reference
    gene = reference.gene_rows(scores.drivers.query("role == 'oncogene'")["gene"][:1])
    possible = Changes.possible_at(reference, reference.sites_of(gene), "codon")
    carriers = cohort.carriers("codon")
    is_hotspot = np.isin(possible.ids, carriers.changes.ids[carriers.observed > 4])
    table = score_genes(cohort, effects=Effects.from_changes(possible, 1.0 * is_hotspot)).table
    pd.testing.assert_frame_equal(table[scores.table.columns], scores.table)
    (row,) = table.dropna(subset="effect").itertuples()
    assert row.effect > 3 and abs(row.expected_effect) < 0.5


def test_command_writes_the_table_a_figure_and_a_summary(toy_reference, scores, tmp_path):
    leader, last = scores.table["gene"].iloc[[0, -1]]
    table, figure, summary = (tmp_path / each for each in ("genes.tsv", "genes.svg", "run.json"))
    run(
        *("gene-score", MAF, "--reference", toy_reference, "--samples", SHEET, "--per-type"),
        *("--genes", f"{last},{leader}", "-o", table, "--figure", figure, "--summary", summary),
    )
    rows, facts = read_tsv(table), json.loads(summary.read_text())["genes"]
    assert rows["group"].unique().tolist() == list(facts) and len(facts) > 1
    pooled = rows[rows["group"] == "all"]
    assert pooled["gene"].tolist() == [leader, last]
    np.testing.assert_allclose(pooled["qvalue"], scores.table["qvalue"].iloc[[0, -1]])
    assert facts["all"]["driver_genes"] == scores.drivers["gene"].tolist()
    assert leader in figure.read_text()


def test_unknown_genes_are_refused(toy_reference, tmp_path):
    arguments = MAF, "--reference", toy_reference, "--genes", "NONE1,NONE2"
    assert "NONE1" in refusal("gene-score", *arguments, output=tmp_path / "genes.tsv")


@pytest.mark.parametrize("rows", [0, 1])
def test_the_figure_takes_a_short_table(scores, rows):
    assert render(draw_genes(scores.table.tail(rows)), "png").startswith(b"\x89PNG")
