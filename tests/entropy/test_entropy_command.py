"""The command, its labelled sets and its figures."""

import json

import numpy as np
import pandas as pd
import pytest
from Bio.SeqUtils import seq3
from scipy import stats

import mutsift
from mutsift.cohort.known_drivers import Drivers, read_drivers
from mutsift.entropy import backgrounds
from mutsift.entropy.labels import read_labels
from mutsift.entropy.scores import score_entropy
from mutsift.errors import InputError
from mutsift.figures.canvas import render
from mutsift.figures.entropy import likeliness_against_entropy, z_distributions
from mutsift.simulation.cohort import CohortSimulator, choose_drivers
from support import REAL_DATA, TEST_DATA, needs_real_data, read_tsv, refusal, run

Z_SCORES = ["likeliness_z", "entropy_z"]


@pytest.fixture(scope="module")
def inputs(toy_reference):
    sheet = TEST_DATA / "samples.tsv"
    return TEST_DATA / "cohort.maf", "--samples", sheet, "--reference", toy_reference


@pytest.fixture(scope="module")
def results(inputs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("entropy")
    extras = ("write-models", "candidates", "comparisons", "distributions", "summary")
    files = [word for name in extras for word in (f"--{name}", folder / name)]
    options = "--per-type", "--drivers", TEST_DATA / "drivers.txt", "--threads", 2
    run("entropy-score", *inputs, *options, *files, "-o", folder / "entropy")
    return folder


def test_the_table_describes_its_changes(results):
    table = read_tsv(results / "entropy")
    assert table["group"].iloc[0] == "all" and table["group"].nunique() == 4
    for row in table.itertuples():
        counts = [int(change.split(":")[1]) for change in row.changes.split(",")]
        assert row.changes.startswith(f"p.{row.amino_acid}{row.codon}")
        assert counts == sorted(counts, reverse=True) and sum(counts) >= row.observed >= 3
        assert row.entropy == pytest.approx(stats.entropy(counts, base=2))
    for score in ("likeliness", "entropy"):
        z = (table[score] - table[f"{score}_mean"]) / table[f"{score}_sd"]
        assert table[f"{score}_z"].to_numpy() == pytest.approx(z.to_numpy(), abs=1e-9)
        expected = table.groupby("group")[f"{score}_pvalue"].transform(
            stats.false_discovery_control
        )
        assert table[f"{score}_qvalue"].to_numpy() == pytest.approx(
            expected.to_numpy(), abs=0, rel=1e-9
        )
    summary = json.loads((results / "summary").read_text())["entropy"]
    sizes = {name: group["codons"] for name, group in summary["groups"].items()}
    assert sizes == table["group"].value_counts().to_dict()


def test_written_models_give_the_same_bytes_on_one_thread(inputs, results):
    options = "--per-type", "--drivers", TEST_DATA / "drivers.txt", "--threads", 1
    again = run("entropy-score", *inputs, *options, "--models", results / "write-models", "-o", "-")
    assert again.stdout == (results / "entropy").read_text()


def test_the_seed_moves_only_the_tails_of_large_groups(toy_cohort):
    first, second = (
        score_entropy(toy_cohort, seed=seed).table.set_index(["gene", "codon"]).sort_index()
        for seed in (0, 1)
    )
    assert first[Z_SCORES].equals(second[Z_SCORES])
    has_moved = first["entropy_pvalue"] != second["entropy_pvalue"]
    assert first.loc[has_moved, "observed"].min() > 10


def test_comparisons_equal_scipy(toy_cohort):
    genes = toy_cohort.reference.genes["gene"]
    sets = [(n, Drivers.of_genes(toy_cohort.reference, genes[i::3])) for i, n in enumerate("ab")]
    scores = score_entropy(toy_cohort, labels=sets)
    table = scores.table
    assert len(scores.comparisons) == len(scores.distributions) == 6
    for row in scores.comparisons.itertuples():
        a, b = (table.loc[table["labels"] == n, f"{row.score}_z"] for n in (row.first, row.second))
        expected = stats.mannwhitneyu(a, b, method="asymptotic")
        assert (row.u, row.pvalue) == pytest.approx(tuple(expected))
        assert row.bonferroni == pytest.approx(min(1, 3 * expected.pvalue))
        assert (row.first_median, row.second_q75) == pytest.approx((a.median(), b.quantile(0.75)))
    for row in scores.distributions.itertuples():
        z = table.loc[table["labels"] == row.set, f"{row.score}_z"]
        assert (row.codons, row.mean, row.sd) == pytest.approx((len(z), z.mean(), z.std()))


def test_candidates_lie_below_both_percentiles_of_the_drivers(reference, read_calls):
    planted = choose_drivers(reference, 200, oncogenes=12, top_frequency=0.2, tail=0.4)
    drawn = CohortSimulator(reference).draw(200, drivers=planted)
    cohort = read_calls(drawn.mutations, drawn.patients[["sample", "cancer_type"]])
    # With the planted drivers' genes left out of the list, they are what there is to find.
    known = set(reference.genes["gene"][::2]) - set(drawn.planted["gene"])
    scores = score_entropy(cohort, drivers=Drivers.of_genes(reference, known))
    table = scores.table
    is_known = table["gene"].isin(known)
    for rank in (1, 5):
        limits = table.loc[is_known, Z_SCORES].quantile(rank / 100)
        expected = (table[Z_SCORES] < limits).all(axis=1) & ~is_known
        assert expected.any() and (expected == (table["candidate"] <= rank)).all()
    assert len(scores.candidates) == scores.summary["groups"]["all"]["candidates"]["5"]


def test_too_few_drivers_give_no_candidates(toy_cohort):
    scores = score_entropy(toy_cohort, drivers=Drivers(np.array([0])))
    assert scores.candidates.empty and "too few for percentiles" in scores.summary["note"]


def test_labels_name_genes_codons_or_changes(toy_cohort, tmp_path, caplog):
    table = score_entropy(toy_cohort).table
    top = table[table["changes"].str.fullmatch(r"p\.\w+:\d+,p\.\w+:\d+")].iloc[0]
    first, second = (change.split(":")[0] for change in top["changes"].split(","))
    old, number = top["amino_acid"], top["codon"]
    rows = {
        "gene": "",
        "codon": f"{old}{number}",
        "number": number,
        "GAIN": first,
        "loss": f"p.({seq3(old)}{number}{seq3(second[-1])})",
        "unseen": f"{old}{number}{old}",
        "mismatch": f"{'A' if old != 'A' else 'C'}{number}",
        "frameshift": f"p.{old}{number}fs",
    }
    labels = pd.DataFrame({"gene": top["gene"], "mutation": rows.values(), "label": rows.keys()})
    labels.to_csv(tmp_path / "labels.csv", index=False)
    sets = read_labels(tmp_path / "labels.csv", toy_cohort.reference)
    labelled = score_entropy(toy_cohort, labels=sets).table["labels"].astype(str)
    expected = table["gene"].eq(top["gene"]).map({True: "gene", False: "other"})
    expected[top.name] = "codon;gain;gene;loss;number"
    assert labelled.tolist() == expected.tolist()
    assert "2 of 8 rows name no codon" in caplog.text


def test_labels_that_are_no_sets_are_refused(toy_cohort):
    sets = [(str(n), Drivers(np.array([n]))) for n in range(31)]
    with pytest.raises(InputError, match="over 30 different labels"):
        score_entropy(toy_cohort, labels=sets)


@pytest.mark.parametrize("background", ["trinucleotide", "markov0"])
def test_no_group_of_three_gives_a_header_and_a_reason(
    toy_reference, results, tmp_path, background
):
    options = "--reference", toy_reference, "--background", background, "--quiet"
    labelled = "--drivers", TEST_DATA / "drivers.txt", "--comparisons", tmp_path / "tests"
    result = run("entropy-score", TEST_DATA / "vcf/V1.vcf", *options, *labelled, "-o", "-")
    assert result.stdout.splitlines() == (results / "entropy").read_text().splitlines()[:1]
    assert "No codon has non-silent SNVs in 3 or more patients" in result.stderr
    assert len((tmp_path / "tests").read_text().splitlines()) == 1


def test_options_that_cannot_be_met_are_refused(inputs, results, tmp_path):
    for options, message in [
        (("--candidates", tmp_path / "c"), "--candidates needs --drivers"),
        (("--comparisons", tmp_path / "c"), "need --drivers or labels"),
        (("--models", results / "write-models", "--background", "markov0"), "not markov0"),
    ]:
        assert message in refusal("entropy-score", *inputs, *options, output=tmp_path / "out")


def draw_figures(table):
    drawn = {
        "entropy_scatter": likeliness_against_entropy(table),
        "entropy_sets": z_distributions(table),
    }
    return {name: figure for name, figure in drawn.items() if figure}


def test_figures_are_drawn_from_the_table_alone(results):
    table = read_tsv(results / "entropy")
    table.loc[::3, "labels"] = "other"
    figures, pooled = draw_figures(table), table.query("group == 'all'")
    points = figures["entropy_scatter"].axes[0].collections
    assert sum(len(each.get_offsets()) for each in points) == len(pooled)
    names = [label.get_text() for label in figures["entropy_sets"].axes[0].get_yticklabels()]
    assert names == [f"{n} ({(pooled['labels'] == n).sum()})" for n in ("driver", "other")]
    assert render(figures["entropy_scatter"], "png", 40).startswith(b"\x89PNG")
    assert len(draw_figures(table.assign(labels=np.nan, candidate=np.nan))) == 2
    assert not draw_figures(table.iloc[:0])


@needs_real_data
def test_the_papers_findings_hold_in_tcga(grch37_reference):
    reference, truth = mutsift.open_reference(grch37_reference), REAL_DATA / "truth"
    files = sorted((REAL_DATA / "cohorts/tcga").iterdir())
    cohort = mutsift.read_cohort(
        [f for f in files if "COAD" not in f.name], reference, by_file=True
    )
    drivers = read_drivers(truth / "bailey2018_tableS1.tsv", reference)
    roles = [
        (r, read_drivers(truth / f"2020plus_{r}s.txt", reference)) for r in ("oncogene", "tsg")
    ]
    for background in ("trinucleotide", "markov0"):
        scores = score_entropy(cohort, background=background, drivers=drivers, labels=roles)
        tests = scores.comparisons.set_index(["score", "first", "second"])
        for finding in ("likeliness", "driver", "other"), ("entropy", "oncogene", "tsg"):
            assert tests.loc[finding, "first_is_lower"] > 0.5
            assert tests.loc[finding, "pvalue"] < 0.01
    # One type of 25 is missing here, which moves an average only a little.
    average = scores.models.rate[scores.models.sources.index("average")]
    assert average == pytest.approx(backgrounds.bundled_markov0(), rel=0.1)
