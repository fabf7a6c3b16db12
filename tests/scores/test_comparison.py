"""`group-compare`, on simulated cohorts whose groups are known to differ or not."""

import json
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mutsift
from mutsift.drivers.comparison import COLUMNS
from mutsift.figures.comparison import draw_forest
from mutsift.simulation.cohort import AGEING, CancerType, CohortSimulator, choose_drivers
from support import TEST_DATA, read_tsv, refusal, run

CALL = ["sample", "chrom", "pos", "ref", "alt"]
EACH = 200


@pytest.fixture(scope="module")
def reference(toy_reference):
    return mutsift.open_reference(toy_reference)


@pytest.fixture(scope="module")
def drawn(reference):
    """Two arms with an eight-fold difference in burden; only the top driver differs."""
    simulator, parts = CohortSimulator(reference, gene_shape=8), []
    drivers = choose_drivers(reference, EACH, oncogenes=3, suppressors=3)
    top = drivers["patients"].idxmax()
    for arm, burden in (("low", 4), ("high", 32)):
        planted = drivers.copy()
        planted.loc[top, "patients"] //= 5 if arm == "high" else 1
        kinds = [CancerType(arm, AGEING, burden, spread=0.3)]
        parts.append(simulator.draw(EACH, kinds, planted, prefix=arm))
    sheet = pd.concat([part.patients for part in parts], ignore_index=True)
    sheet = sheet[["sample"]].assign(arm=sheet["cancer_type"])
    calls = pd.concat([part.mutations for part in parts])[CALL].astype(str)
    return calls, sheet, parts[0].planted.loc[top]


@pytest.fixture(scope="module")
def cohort(reference, drawn):
    return mutsift.read_cohort(drawn[0], reference, samples=drawn[1])


@pytest.fixture(scope="module")
def model(cohort):
    return mutsift.fit_model(cohort)


def test_a_planted_difference_is_found_and_a_higher_burden_is_not(cohort, model, drawn):
    found, top = mutsift.compare_groups(cohort, "ARM", model=model), drawn[2]
    assert set(found.differences["gene"]) == {top["gene"]}
    rows = found.table.set_index(["group", "gene", "mutation"])
    low, high = (rows.loc[arm, top["gene"], top["mutation"]] for arm in ("low", "high"))
    assert (low["call"], high["call"]) == ("enriched", "depleted")
    assert low["odds_ratio"] * high["odds_ratio"] == pytest.approx(1)
    assert low["odds_ratio_low"] * high["odds_ratio_high"] == pytest.approx(1)
    passengers = rows.loc["high", ["expected_passengers", "other_expected_passengers"]].sum()
    assert 6 < passengers.iloc[0] / passengers.iloc[1] < 10
    assert (rows["qvalue"] >= rows["pvalue"]).all() and len(repr(found)) < 100

    # Counting every mutation, as is usual, would have seen differences in other genes too.
    mutated = mutsift.annotated_mutations(cohort).query("consequence != 'silent'")
    mutated = mutated[mutated["gene"].isin(set(found.table["gene"]) - {top["gene"]})]
    counts = mutated.groupby(["gene", mutated["sample"].str[:3]], observed=True)["sample"].nunique()
    tables = ([pair, EACH - pair] for pair in counts.unstack().to_numpy())
    assert min(stats.fisher_exact(table).pvalue for table in tables) < 1e-4


def test_each_patient_counts_once_on_a_side_and_only_where_sequenced(reference, drawn, tmp_path):
    calls, sheet, top = drawn
    random, genes = np.random.default_rng(0), reference.genes["gene"]
    (tmp_path / "panel.txt").write_text("\n".join(genes[genes != top["gene"]]))
    sheet = sheet.assign(
        patient=[f"P{at}" for at in random.integers(250, size=len(sheet))],
        site=random.choice(["liver", "Liver", "lung", "bone", "NA"], len(sheet)),
        panel=random.choice(["exome", str(tmp_path / "panel.txt")], len(sheet)),
    )
    cohort = mutsift.read_cohort(calls, reference, samples=sheet)
    model = mutsift.fit_model(cohort)
    found = mutsift.compare_groups(cohort, "site", model=model)
    called = mutsift.score_mutations(cohort, model=model).drivers[["gene", "mutation"]].astype(str)
    carried = defaultdict(set)
    seen = mutsift.annotated_mutations(cohort)[["sample", "gene", "mutation"]]
    for row in seen.astype(str).merge(called).itertuples():
        carried[row.gene, ""].add(row.sample)
        carried[row.gene, row.mutation].add(row.sample)
    known = sheet[sheet["site"] != "NA"]
    for row in found.table.itertuples():
        is_inside, expected = known["site"].str.lower() == row.group.lower(), []
        for part in known[is_inside], known[~is_inside]:
            sequenced = part[(part["panel"] == "exome") | (row.gene != top["gene"])]
            carriers = sequenced[sequenced["sample"].isin(carried[row.gene, row.mutation])]
            expected += [carriers["patient"].nunique(), sequenced["patient"].nunique()]
        assert [row.carriers, row.patients, row.other_carriers, row.other_patients] == expected
    assert len(found.summary["groups"]) == 3 and top["gene"] in set(found.table["gene"])
    lost = sheet["patient"].nunique() - known["patient"].nunique()
    assert found.summary["patients_left_out"] == {"no_site": lost}


def test_adjusting_removes_what_another_column_explains(reference, drawn, model):
    calls, sheet, top = drawn
    is_usual = np.random.default_rng(0).random(len(sheet)) < 0.9
    sheet = sheet.assign(age=np.where((sheet["arm"] == "low") == is_usual, "young", "old"))
    cohort = mutsift.read_cohort(calls, reference, samples=sheet)
    plain, adjusted = (
        mutsift.compare_groups(cohort, "age", adjust=held, genes=[top["gene"]], model=model)
        for held in ((), "arm")
    )
    assert set(plain.differences["gene"]) == set(adjusted.table["gene"]) == {top["gene"]}
    assert adjusted.differences.empty and adjusted.summary["adjusted_for"] == ["arm"]


@pytest.mark.parametrize(
    ("by", "adjust", "cause"),
    [
        ("stage", (), "no column stage.*arm"),
        ("cancer_type", (), "nobody has a cancer_type"),
        ("sample", (), "no value of sample has enough patients"),
        ("arm", "Arm", "both compared and held fixed"),
        ("arm", "sample", "the same sample never differ in arm"),
    ],
)
def test_columns_that_make_no_comparison_are_refused(cohort, by, adjust, cause):
    with pytest.raises(mutsift.InputError, match=cause):
        mutsift.compare_groups(cohort, by, adjust=adjust)


def test_without_a_driver_the_table_and_the_figure_are_empty(reference):
    drawn = CohortSimulator(reference).draw(30, [CancerType("a", AGEING, 20)])
    sheet = drawn.patients[["sample"]].assign(arm=["x", "y"] * 15)
    cohort = mutsift.read_cohort(drawn.mutations[CALL], reference, samples=sheet)
    found = mutsift.compare_groups(cohort, "arm")
    assert found.table.empty and tuple(found.table) == COLUMNS
    assert not draw_forest(found.table, found.summary).axes


def test_the_command_agrees_with_run_and_takes_its_model(toy_reference, tmp_path):
    given = [TEST_DATA / "cohort.maf", "--samples", TEST_DATA / "samples.tsv"]
    given += ["--reference", toy_reference]
    quick = ["--resamples", 0, "--no-figures"]
    run("mutsift", "run", *given, *quick, "--compare", "cancer_type", "-o", tmp_path)
    given += ["--by", "cancer_type", "--model", tmp_path / "model.mutsift"]
    outputs = ["-o", tmp_path / "own", "--figure", tmp_path / "f.svg", "--summary", tmp_path / "s"]
    run("group-compare", *given, *outputs)
    assert (tmp_path / "own").read_bytes() == (tmp_path / "comparison.tsv").read_bytes()
    assert tuple(table := read_tsv(tmp_path / "own")) == COLUMNS and len(table)
    summaries = (json.loads((tmp_path / name).read_text()) for name in ("s", "summary.json"))
    assert next(summaries)["comparison"] == next(summaries)["comparison"]
    assert b"<svg" in (tmp_path / "f.svg").read_bytes()
    message = refusal("group-compare", *given, "--min-vaf", 0.2, output=tmp_path / "other")
    assert "fitted to other patients or mutations" in message
