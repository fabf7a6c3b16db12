import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mutsift
from mutsift.analysis.recurrence import recurrence_boxes
from mutsift.background.mutability import mutability
from mutsift.background.profile import build_profile
from mutsift.figures.recurrence import draw_figure
from mutsift.recurrence import tally
from mutsift.recurrence.tables import read_roles
from mutsift.reference.changes import Changes
from mutsift.reference.codons import CONSEQUENCES
from support import TEST_DATA, read_tsv, refusal, run

MAF = TEST_DATA / "cohort.maf"
ROLES = {"GENE04": "oncogene", "GENE13": "oncogene", "GENE17": "tumor_suppressor"}


@pytest.fixture(scope="module")
def reference(toy_reference):
    return mutsift.open_reference(toy_reference)


@pytest.fixture(scope="module")
def cohort(reference):
    return mutsift.read_cohort(MAF, reference)


@pytest.fixture
def roles_file(tmp_path):
    (tmp_path / "roles").write_text("gene,role\nGENE04,Oncogene\ngene13,OG\nGENE17,TSG\n")
    return tmp_path / "roles"


def expanded(cohort, level):
    """A row for every possible change, worked out one by one."""
    reference, carriers = cohort.reference, cohort.carriers(level)
    sites = np.arange(reference.splice_bounds[-1])
    routes = Changes.possible_at(reference, sites[cohort.territory.holds(sites)], "nucleotide")
    ids = np.unique(Changes.of_substitutions(reference, routes.ids, level).ids)
    changes = Changes(reference, ids, level)
    observed = pd.Series(carriers.observed, carriers.changes.ids).reindex(ids, fill_value=0)
    columns = {
        "gene": reference.genes["gene"].to_numpy()[changes.gene],
        "consequence": np.array(CONSEQUENCES)[changes.consequence],
        "x": mutability(changes, build_profile(cohort).rate),
        "y": observed.to_numpy(),
        "bin": np.array(["0", "1", "2", "3+"])[np.minimum(observed, 3)],
    }
    return pd.DataFrame(columns).dropna()


def assert_boxes(table, rows, by):
    groups = rows.groupby([*by, "bin"])["x"]
    table = table.set_index([*by, "bin"]).sort_index()
    assert table["changes"].to_dict() == groups.size().to_dict()
    assert table["mean"].to_numpy() == pytest.approx(groups.mean().to_numpy(), rel=1e-9, abs=0)
    for name, share in {"min": 0, "p5": 0.05, "q1": 0.25, "median": 0.5, "max": 1}.items():
        expected = groups.quantile(share).to_numpy()
        assert table[name].to_numpy() == pytest.approx(expected, rel=1e-9, abs=0)


def assert_tests(line, rows):
    x, y, seen = rows["x"], rows["y"], rows[rows["y"] > 0]
    u, pvalue = stats.mannwhitneyu(x[y > 0], x[y == 0])
    for columns, expected in [
        (["spearman", "spearman_p"], stats.spearmanr(x, y)),
        (["pearson", "pearson_p"], stats.pearsonr(x, y)),
        (["spearman_observed", "spearman_observed_p"], stats.spearmanr(seen["x"], seen["y"])),
        (["auroc", "mann_whitney_p"], (u / len(seen) / (y == 0).sum(), pvalue)),
        (
            ["kruskal_wallis_h", "kruskal_wallis_p"],
            stats.kruskal(*(g for _, g in x.groupby(rows["bin"]))),
        ),
    ]:
        assert line[columns].tolist() == pytest.approx(list(expected), rel=1e-6, abs=1e-300)


@pytest.mark.parametrize("level", ["codon", "nucleotide"])
def test_the_tally_equals_scipy_on_every_change(cohort, level, roles_file, monkeypatch):
    monkeypatch.setattr(tally, "CODONS_PER_BATCH", 4_000)
    tables = mutsift.analyse_recurrence(cohort, level=level, gene_roles=roles_file).tables
    rows = expanded(cohort, level)
    rows["role"] = rows["gene"].map(ROLES).fillna("none")
    boxes = tables["recurrence"].query("role != 'all' and consequence != 'all'")
    assert_boxes(boxes, rows, ["role", "consequence"])

    tests = tables["tests"].set_index(["role", "consequence"])
    assert_tests(tests.loc["all", "all"], rows)
    assert_tests(
        tests.loc["oncogene", "missense"],
        rows.query("role == 'oncogene' and consequence == 'missense'"),
    )

    shown = (rows["y"] > 0).groupby([rows["gene"], rows["consequence"]]).transform("sum")
    assert_boxes(tables["gene_bins"], rows[shown >= 10], ["gene", "consequence"])
    genes = tables["gene_tests"].set_index(["gene", "consequence"])
    assert_tests(
        genes.loc["GENE13", "missense"],
        rows.query("gene == 'GENE13' and consequence == 'missense'"),
    )

    kinds = [rows["x"][rows["consequence"] == name] for name in ("missense", "nonsense", "silent")]
    found = tables["consequence_tests"].set_index(["role", "among"]).loc["all", "possible"]
    assert found["kruskal_wallis_h"] == pytest.approx(stats.kruskal(*kinds).statistic)


@pytest.mark.parametrize("level", ["codon", "nucleotide"])
def test_a_panel_that_cuts_through_codons(reference, level, tmp_path):
    contigs = zip(reference.contigs.names, reference.contigs.lengths, strict=True)
    regions = [
        f"{name}\t{at}\t{at + 4}\n" for name, size in contigs for at in range(0, size - 5, 11)
    ]
    (tmp_path / "panel.bed").write_text("".join(regions))
    cohort = mutsift.read_cohort(MAF, reference, panel=tmp_path / "panel.bed")
    boxes = recurrence_boxes(cohort, level=level).query("consequence != 'all'")
    assert_boxes(boxes, expanded(cohort, level), ["consequence"])


def test_stripped_silent_changes_do_not_count_as_unobserved(cohort, tmp_path):
    table = mutsift.score_mutations(cohort, level="nucleotide").table
    silent = table[table["consequence"] == "silent"]
    rows = pd.read_csv(MAF, sep="\t", comment="#", dtype={"Chromosome": str})
    rows[~rows["Start_Position"].isin(silent["pos"])].to_csv(tmp_path / "maf", index=False)
    boxes = recurrence_boxes(mutsift.read_cohort(tmp_path / "maf", cohort.reference))
    assert "silent" not in set(boxes["consequence"])
    assert "missense" in set(boxes["consequence"])


def test_genes_that_few_patients_had_sequenced_are_left_out_unless_named(reference, tmp_path):
    genes = reference.genes["gene"].tolist()
    (tmp_path / "panel.txt").write_text("\n".join(genes[:20]))
    sheet = pd.read_csv(TEST_DATA / "samples.tsv", sep="\t")
    sheet["panel"] = np.where(sheet.index % 3, str(tmp_path / "panel.txt"), "exome")
    cohort = mutsift.read_cohort(TEST_DATA / "cohort.maf", reference, samples=sheet)
    default, shared, every = (
        mutsift.analyse_recurrence(cohort, genes=named).summary["changes"]
        for named in (None, genes[:20], genes)
    )
    assert default == shared < every


def test_genes_outside_the_panel_give_empty_tables(reference, tmp_path):
    (tmp_path / "panel").write_text("GENE04\nGENE13\n")
    cohort = mutsift.read_cohort(MAF, reference, panel=tmp_path / "panel")
    tables = mutsift.analyse_recurrence(cohort, genes="GENE17").tables
    assert all(table.empty for table in tables.values())
    assert draw_figure("recurrence", tables) is None


def test_roles_as_catalogues_write_them(reference, tmp_path):
    lines = [
        "Gene Symbol\tRole in Cancer",
        "GENE01\toncogene, fusion",
        "GENE02\tpossible tsg",
        "GENE02\t",
        "GENE03\toncogene",
        "GENE03\tTSG",
        "GENE04\tFusion",
        "GENE05\tNA",
    ]
    (tmp_path / "roles").write_text("\n".join(lines) + "\n")
    roles = read_roles(tmp_path / "roles", reference)
    rows = reference.gene_rows(f"GENE0{number}" for number in range(1, 6))
    assert list(roles[rows]) == ["oncogene", "tumor_suppressor", "several", "fusion", "none"]


def test_bscore_writes_the_analysis(toy_reference, roles_file, tmp_path):
    folder, table = tmp_path / "recurrence", tmp_path / "bscore.tsv"
    common = (MAF, "--reference", toy_reference, "--gene-roles", roles_file)
    assert "needs --recurrence" in refusal("bscore", *common, output=table)
    run(
        *("bscore", *common, "--samples", TEST_DATA / "samples.tsv", "--per-type", "-o", table),
        *("--genes", ",".join(ROLES), "--recurrence", folder, "--summary", tmp_path / "summary"),
    )
    ranked, boxes = read_tsv(table), read_tsv(folder / "recurrence.tsv")
    reference = mutsift.open_reference(toy_reference)
    possible = mutsift.possible_changes(
        reference, mutsift.mutability_model(reference, profile="BRCA")
    )
    ranked = ranked.merge(possible.table()[["gene", "mutation"]].astype(str))
    seen = boxes.query("role == 'all' and consequence == 'all' and bin != '0'")
    assert seen.groupby("group")["changes"].sum().equals(ranked.groupby("group").size())
    once = ranked.query("observed == 1").groupby("group")["mutability"].median()
    assert seen.query("bin == '1'").set_index("group")["median"].to_dict() == pytest.approx(
        once.to_dict()
    )
    assert {path.stem for path in folder.glob("*.png")} == {"recurrence", "roles", "types", "genes"}
    summary = json.loads((tmp_path / "summary").read_text())["recurrence"]
    assert summary["observed_changes"] == (ranked["group"] == "all").sum()
