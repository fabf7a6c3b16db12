import json
import subprocess
import sys
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mutsift
from mutsift import InputError
from mutsift.drivers.thresholds import read_thresholds
from support import REAL_DATA, ROOT, TEST_DATA, read_tsv, refusal, run

TRUTH = TEST_DATA / "truth.tsv"
TWO_LABELS = "gene mutation label\nA p.A1C driver\nA p.A2C neutral"
TWO_SCORES = "gene mutation score\nA p.A1C 2\nA p.A2C 1"


@pytest.fixture
def evaluate(tmp_path):
    """Evaluate two tables that are written with spaces for tabs, and `~` for an empty cell."""

    def evaluated(scores, truth, **options):
        for name, text in (("scores", scores), ("truth", truth)):
            (tmp_path / name).write_text(text.replace(" ", "\t").replace("~", "") + "\n")
        result = mutsift.evaluate_scores(
            tmp_path / "scores", tmp_path / "truth", resamples=20, **options
        )
        for counts in (result.summary, result.summary["scores_table"]):
            assert counts["rows_read"] == counts["rows_used"] + sum(counts["skipped"].values())
        assert result.summary["rows_read"] == truth.count("\n")
        assert result.summary["scores_table"]["rows_read"] == scores.count("\n")
        return result

    return evaluated


def line(result, score, subset="all"):
    return result.tables["metrics"].set_index(["subset", "score"]).loc[subset, score]


def area(scores, is_driver):
    pairs = is_driver.sum() * (~is_driver).sum()
    return stats.mannwhitneyu(scores[is_driver], scores[~is_driver]).statistic / pairs


@pytest.fixture(scope="module")
def cohort(toy_reference):
    reference = mutsift.open_reference(toy_reference)
    return mutsift.read_cohort(
        TEST_DATA / "cohort.maf", reference, samples=TEST_DATA / "samples.tsv"
    )


@pytest.fixture(scope="module")
def query(cohort):
    return mutsift.read_query(TEST_DATA / "query.tsv", cohort)


@pytest.fixture(scope="module")
def scores(cohort, query):
    return mutsift.score_mutations(cohort, query=query, per_type=True).table


@pytest.fixture(scope="module")
def scores_file(scores, tmp_path_factory):
    path = tmp_path_factory.mktemp("scores") / "bscore.tsv"
    scores.to_csv(path, sep="\t", index=False)
    return path


@pytest.fixture(scope="module")
def folder(scores_file):
    output = scores_file.parent / "evaluation"
    run("score-eval", scores_file, "--truth", TRUTH, "--min-per-gene", 2, "-o", output)
    return output


def test_the_command_agrees_with_a_plain_join_and_scipy(folder, scores):
    rows = read_tsv(TRUTH).drop_duplicates(["gene", "mutation"])
    rows = rows.merge(scores[scores["group"] == "all"], on=["gene", "mutation"])
    order = sorted(set(zip(rows["log10_bscore"], rows["mutability"], strict=True)))
    rows["bscore"] = [
        -order.index(k) for k in zip(rows["log10_bscore"], rows["mutability"], strict=True)
    ]
    rows = rows.assign(frequency=rows["observed"], mutability=-rows["mutability"])
    rows["is_driver"] = rows["label"] == "driver"
    metrics = read_tsv(folder / "metrics.tsv").set_index(["subset", "score"])
    for subset, condition in {
        "all": ">= 0",
        "observed": "> 0",
        "seen_once": "== 1",
        "unobserved": "== 0",
    }.items():
        part = rows.query(f"observed {condition}")
        is_driver, genes = part["is_driver"], part.groupby("gene")
        assert metrics.loc[(subset, "gene_only"), "auroc"] == pytest.approx(
            area(genes["is_driver"].transform("mean"), is_driver)
        )
        for score in ("bscore", "frequency", "mutability"):
            found = metrics.loc[subset, score]
            assert found["auroc"] == pytest.approx(area(part[score], is_driver))
            assert found["auroc_low"] <= found["auroc"] <= found["auroc_high"]
            flat = part[score].rank().groupby(part["gene"]).transform("mean")
            assert found["between_gene_auroc"] == pytest.approx(area(flat, is_driver))
            within = [
                area(own[score], own["is_driver"])
                for _, own in genes
                if 2 <= own["is_driver"].sum() <= len(own) - 2
            ]
            assert found["genes_in_mean"] == len(within)
            assert not within or found["within_gene_auroc"] == pytest.approx(np.mean(within))
    assert metrics.loc[("all", "bscore"), "genes_in_mean"] > 1

    boxes = read_tsv(folder / "mutability.tsv").set_index(["bin", "label"])
    drivers, passengers = (-rows["mutability"][rows["is_driver"] == k] for k in (True, False))
    assert boxes.loc[("all", "driver"), "median"] == pytest.approx(drivers.median())
    expected = stats.mannwhitneyu(drivers, passengers).pvalue
    assert boxes.loc[("all", "driver"), "mann_whitney_p"] == pytest.approx(expected)
    figures = {path.stem for path in folder.glob("*.png")}
    assert figures == {"roc", "precision_recall", "genes", "mutability"}
    summary = json.loads((folder / "summary.json").read_text())
    assert summary["scores_table"]["skipped"]["other_group"] == (scores["group"] != "all").sum()


def test_row_order_and_threads_change_no_byte(folder, scores, tmp_path):
    for name, table in (("scores", scores), ("truth", read_tsv(TRUTH))):
        table.sample(frac=1, random_state=1).to_csv(tmp_path / name, index=False)
    options = ("--min-per-gene", 2, "--threads", 1, "--no-figures", "-o", tmp_path / "out")
    run("score-eval", tmp_path / "scores", "--truth", tmp_path / "truth", *options)
    for name in ("metrics", "curves", "genes", "mutability", "thresholds", "mutations"):
        assert (tmp_path / f"out/{name}.tsv").read_bytes() == (folder / f"{name}.tsv").read_bytes()


def test_bscore_calls_by_calibrated_or_published_thresholds(folder, cohort, query):
    calibrated = read_tsv(folder / "thresholds.tsv")["log10_bscore"]
    for source, (first, second) in [
        (folder / "thresholds.tsv", 10**calibrated),
        ("published", (8.03e-5, 3.44e-3)),
    ]:
        table = mutsift.score_mutations(cohort, query=query, thresholds=source).table
        limits = [table["bscore"] <= first, table["bscore"] <= second]
        expected = np.select(limits, ["driver", "potential_driver"], "passenger")
        assert table["call"].tolist() == expected.tolist()
        assert table["log10_bscore"].is_monotonic_increasing


@pytest.mark.parametrize("level", ["codon", "nucleotide"])
def test_gene_qvalue_is_the_same_whatever_is_listed(cohort, level):
    every = mutsift.score_mutations(
        cohort, level=level, genes="GENE13", all_substitutions=True
    ).table
    assert every["within_gene_qvalue"].to_numpy() == pytest.approx(
        stats.false_discovery_control(every["bscore"]), rel=1e-9, abs=0
    )
    seen = mutsift.score_mutations(cohort, level=level, genes="GENE13").table
    keys = ["mutation", *(["pos", "ref", "alt"] if level == "nucleotide" else [])]
    seen = seen.merge(every[keys])  # without the indels
    assert sorted(seen["within_gene_qvalue"]) == sorted(
        every["within_gene_qvalue"][every["observed"] > 0]
    )


def test_the_reference_overrules_a_wrong_protein_change(cohort, scores):
    truth = read_tsv(TRUTH)
    expected = mutsift.evaluate_scores(scores, truth, resamples=0).tables["metrics"]
    truth.loc[:20, "mutation"] = "p.W9999C"
    assert (
        mutsift.evaluate_scores(scores, truth, resamples=0).summary["skipped"]["not_in_scores"]
        == 21
    )
    for labels in (truth, truth.drop(columns=["gene", "mutation"])):
        found = mutsift.evaluate_scores(scores, labels, reference=cohort.reference, resamples=0)
        assert found.tables["metrics"]["auroc"].tolist() == pytest.approx(
            expected["auroc"].tolist(), abs=0.01
        )
        assert "not_in_scores" not in found.summary["skipped"]
    shifted = truth.assign(pos=truth["pos"] + 1)
    with pytest.raises(InputError, match="reference alleles differ"):
        mutsift.evaluate_scores(scores, shifted, reference=cohort.reference)


def test_the_reference_translates_another_tools_coordinates(cohort):
    truth = read_tsv(TRUTH)
    theirs = truth[["chrom", "pos", "ref", "alt"]].assign(score=(truth["label"] == "driver") * 1.0)
    labels = truth[["gene", "mutation", "label"]]
    result = mutsift.evaluate_scores(theirs, labels, reference=cohort.reference, resamples=0)
    assert line(result, "score")["auroc"] == 1
    assert "not_in_scores" not in result.summary["skipped"]


def test_every_label_is_used_or_counted(evaluate):
    result = evaluate(
        "gene mutation score\n" + "\n".join(f"A p.A{n}C {n}" for n in range(1, 7)) + "\nA p.A7C NA",
        "Hugo_Symbol HGVSp_Short Class\n"
        "A p.A1C Neutral\na A1C 0\nA p.Ala2Cys Non-neutral\nA p.A3C driver\nA p.A3C benign\n"
        "A p.A4C VUS\nA ~ driver\nA p.A7C driver\nB p.A1C TRUE\nA p.A5C Likely_pathogenic",
    )
    assert result.summary["skipped"] == {
        "conflicting_labels": 2,
        "duplicate_label": 1,
        "mutation_not_named": 1,
        "no_label": 1,
        "no_score": 1,
        "not_in_scores": 1,
    }
    assert result.tables["skipped"]["line"].tolist() == [3, 5, 6, 7, 8, 9, 10]
    assert result.tables["mutations"]["label"].tolist() == ["passenger", "driver", "driver"]


def test_overlapping_genes_take_the_labelled_gene_or_else_the_strongest(evaluate):
    scores = "chrom pos ref alt gene score\n" + "\n".join(
        ["chr23 5 a c A 1", "chr23 5 a c B 9", "chr1 7 A C A 2", "chr1 7 A C B 4"]
    )
    result = evaluate(scores, "chrom pos ref alt gene label\nX 5 A C A 1\n1 7 A C ALIAS 0")
    assert result.tables["mutations"]["score"].tolist() == [4, 1]
    assert result.summary["joined_on"] == ["chrom", "pos", "ref", "alt"]


def test_results_keep_the_spelling_of_genes(evaluate):
    result = evaluate(TWO_SCORES.replace("A p", "Trp53 p"), TWO_LABELS.replace("A p", "TRP53 p"))
    assert {*result.tables["genes"]["gene"], *result.tables["mutations"]["gene"]} == {"Trp53"}


def test_direction_is_taken_from_the_option_and_never_from_the_labels(evaluate, caplog):
    scores = "gene mutation SIFT\nA p.A1C 0.01\nA p.A2C 0.9"
    assert line(evaluate(scores, TWO_LABELS, score=["sift:low"]), "sift")["auroc"] == 1
    assert "Worse than chance" not in caplog.text
    assert line(evaluate(scores, TWO_LABELS, score=["SIFT"]), "SIFT")["auroc"] == 0
    assert "Worse than chance" in caplog.text


@pytest.mark.parametrize(
    ("missing", "drivers", "auroc"),
    [("skip", [2, 1], 1), ("last", [2, 2], 0.5), ("common", [1, 1], 1)],
)
def test_missing_scores(evaluate, missing, drivers, auroc):
    scores = "gene mutation a b\nA p.A1C 3 3\nA p.A2C 1 1\nA p.A3C 2 ."
    result = evaluate(scores, TWO_LABELS + "\nA p.A3C driver", score=["a", "b"], missing=missing)
    assert [line(result, score)["drivers"] for score in "ab"] == drivers
    assert line(result, "b")["auroc"] == auroc


def test_two_scores_are_compared_on_the_mutations_that_have_both(evaluate):
    scores = "gene mutation a b\nA p.A1C 3 3\nA p.A2C 1 1\nA p.A3C 0 ."
    result = evaluate(scores, TWO_LABELS + "\nA p.A3C driver", score=["a", "b"])
    assert [line(result, score)["auroc"] for score in "ab"] == [0.5, 1]
    assert line(result, "b")["auroc_less_first"] == 0


def test_own_label_words_replace_the_usual_ones(evaluate):
    truth = "gene mutation effect\nA p.A1C 0\nA p.A2C 1\nA p.A3C 2"
    options = {"label_column": "effect", "driver_label": ["0"], "passenger_label": ["1"]}
    result = evaluate(TWO_SCORES, truth, **options)
    assert (line(result, "score")["auroc"], result.summary["skipped"]) == (1, {"no_label": 1})


@pytest.mark.parametrize(
    ("scores", "truth", "options", "message"),
    [
        (TWO_SCORES, TWO_LABELS + "\nA p.A3C -1", {}, "line 4: the label '-1'"),
        (TWO_SCORES, TWO_LABELS.replace("neutral", "driver"), {}, "and 0 passengers"),
        (TWO_SCORES, TWO_LABELS.replace("A p", "B p"), {}, "no labelled mutation"),
        (TWO_SCORES, TWO_LABELS + "\nA A1C 0\nA A2C 1", {}, "4 conflicting labels"),
        (TWO_SCORES, "gene mutation label", {}, "no labelled mutation"),
        ("gene mutation score", TWO_LABELS, {}, "no labelled mutation"),
        (TWO_SCORES, "chrom pos ref alt label\n1 5 A C 1", {}, "Give --reference"),
        (TWO_SCORES + "\nA p.A3C high", TWO_LABELS, {}, "line 4: score 'high'"),
        ("gene mutation log10_bscore\nA A1C (4.2)", TWO_LABELS, {}, "line 2: log10_bscore"),
        (TWO_SCORES.replace("score", "x"), TWO_LABELS, {}, "--score: gene, mutation, x"),
        (TWO_SCORES, TWO_LABELS, {"score": ["REVEL"]}, "no column REVEL"),
        (TWO_SCORES, TWO_LABELS, {"score": ["Gene"]}, "cannot be a score"),
        (TWO_SCORES, TWO_LABELS, {"score": ["score", "score:low"]}, "twice"),
        ("group gene mutation score\nx A A1C 1\ny A A1C 1", TWO_LABELS, {}, "--group: x, y"),
    ],
)
def test_bad_input_is_named(evaluate, scores, truth, options, message):
    with pytest.raises(InputError, match=message):
        evaluate(scores, truth, **options)


def test_a_data_frame_without_labels_is_refused(scores):
    with pytest.raises(InputError, match=r"data frame.* no column label"):
        mutsift.evaluate_scores(scores, scores)


def test_a_refusal_leaves_no_folder(scores_file, tmp_path):
    arguments = (scores_file, "--truth", TRUTH, "--group", "nowhere")
    assert "no group nowhere" in refusal("score-eval", *arguments, output=tmp_path / "out")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "one row for driver"),
        ("2,driver,-4\n2,potential_driver,-2", "format 2"),
        ("1,driver,0.0001\n1,potential_driver,0.01", "line 2: log10_bscore is not below 0"),
        ("1,driver,-1\n1,potential_driver,-2", "looser"),
    ],
)
def test_bad_thresholds_are_named(tmp_path, rows, message):
    (tmp_path / "thresholds").write_text(f"format,call,log10_bscore\n{rows}\n")
    with pytest.raises(InputError, match=message):
        read_thresholds(tmp_path / "thresholds")


def test_the_bscore_reaches_table_1_of_its_paper(grch37_reference):
    script = ROOT / "benchmarks" / "bscore_accuracy.py"
    command = [sys.executable, script, REAL_DATA, grch37_reference]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    ours = pd.read_csv(StringIO(printed), sep="\t").set_index(["score", "metric"])["ours"]["bscore"]
    assert ours["auroc"] >= 0.87
    assert ours["aupr"] >= 0.92
    assert ours["mcc"] >= 0.63


def test_dbnsfp_is_read_with_its_own_headers_and_dots(evaluate):
    scores = "#chr pos(1-based) ref alt REVEL\n1 5 A C 0.9\n1 6 A C 0.2\n1 7 A C ."
    truth = "chrom pos ref alt label\n1 5 A C driver\n1 6 A C neutral\n1 7 A C driver"
    result = evaluate(scores, truth, score=["REVEL"])
    assert line(result, "REVEL")["auroc"] == 1
    assert result.summary["skipped"] == {"no_score": 1}
