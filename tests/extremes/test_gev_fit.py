"""`gev-fit` as users run it."""

import json
import shutil

import numpy as np
import pytest
from scipy import stats

import mutsift
from mutsift.errors import InputError
from mutsift.extremes.frequencies import read_values, sample_of
from mutsift.extremes.group import FitSettings
from mutsift.extremes.results import fit_values
from mutsift.extremes.tables import COLUMNS, frechet_line
from mutsift.figures.canvas import render
from mutsift.figures.extremes import RECIPES, draw_figure
from support import REAL_DATA, TEST_DATA, needs_real_data, read_tsv, refusal, run

COUNTS = np.repeat([2, 3, 4, 5, 8, 20, 60], [8, 5, 3, 1, 1, 1, 1])
QUICK = FitSettings(resamples=0, draws=40)
COHORT = (TEST_DATA / "cohort.maf", "--samples", TEST_DATA / "samples.tsv", "--resamples", 20_000)


@pytest.fixture(scope="module")
def results(tmp_path_factory, toy_reference):
    folder = tmp_path_factory.mktemp("gev")
    run("gev-fit", *COHORT, "--reference", toy_reference, "-o", folder, "--threads", 1)
    return folder


@pytest.fixture
def values(tmp_path):
    np.savetxt(tmp_path / "values.txt", COUNTS / 500)
    return tmp_path / "values.txt"


def test_every_table_is_known_by_its_columns_and_every_figure_is_written(results):
    for name in set(COLUMNS) - {"replicates"}:
        table = read_tsv(results / f"{name}.tsv")
        assert len(table)
        assert [n for n, known in COLUMNS.items() if known == tuple(table.columns)] == [name]
    for name in RECIPES:
        assert (results / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert (results / f"{name}.pdf").read_bytes().startswith(b"%PDF")


def test_figures_can_be_redrawn_from_the_tables(results):
    tables = {path.stem: read_tsv(path) for path in results.glob("*.tsv")}
    for name in RECIPES:
        assert render(draw_figure(name, tables), "png") == (results / f"{name}.png").read_bytes()
    assert draw_figure("selection", {"selection": tables["selection"]}) is None


def test_threads_change_no_byte_and_a_rerun_leaves_no_stale_figure(
    results, tmp_path, toy_reference
):
    again = shutil.copytree(results, tmp_path / "again")
    run(
        "gev-fit",
        *COHORT,
        "--reference",
        toy_reference,
        "-o",
        again,
        "--threads",
        3,
        "--no-figures",
    )
    written = {path.name: path.read_bytes() for path in again.iterdir()}
    assert written == {path.name: path.read_bytes() for path in results.glob("*.tsv")}


def test_histograms_hold_every_site(results):
    bars = read_tsv(results / "density.tsv").query("series == 'observed' and group == 'all'")
    mfat = read_tsv(results / "sites.tsv").query("group == 'all'")["mfat"]
    sites = bars["density"] * (bars["mfat_end"] - bars["mfat"]) * len(mfat)
    expected = [mfat.between(*bar).sum() for bar in bars[["mfat", "mfat_end"]].to_numpy()]
    assert sites.tolist() == pytest.approx(expected)


def test_values_with_own_priors_replicates_and_summary(values, tmp_path):
    folder = tmp_path / "out"
    run(
        "gev-fit",
        *("--values", values, "--patients", 500, "-o", folder, "--summary", tmp_path / "s.json"),
        *("--resamples", 999, "--replicates", "--prior-shape", -0.1, 0.001, "--no-figures"),
    )
    shapes = read_tsv(folder / "fit.tsv").query("parameter == 'shape'")
    shapes = shapes.set_index(["model", "method"])["estimate"]
    assert shapes["gev", "bayes"] == pytest.approx(-0.1, abs=0.005)
    assert shapes["pareto", "mle"] == pytest.approx(1 / np.log(COUNTS / 2).mean())
    assert ("gev", "mle") not in shapes
    assert "no regular optimum for gev mle" in read_tsv(folder / "groups.tsv")["note"][0]
    replicates = read_tsv(folder / "replicates.tsv").query("model == 'gev'")["shape"]
    interval = read_tsv(folder / "intervals.tsv").query("interval == 'percentile'").iloc[0]
    assert (interval["resamples"], interval["failed"]) == (999, replicates.isna().sum())
    bounds = np.quantile(replicates.dropna(), [0.025, 0.975], method="weibull")
    assert interval[["lower", "upper"]].tolist() == pytest.approx(bounds, rel=1e-3)
    summary = json.loads((tmp_path / "s.json").read_text())
    assert summary["rows_used"] == len(COUNTS)
    assert summary["gev"]["groups"]["all"]["tail_index"] == pytest.approx(shapes["gpd", "censored"])


def test_chains_that_have_not_converged_give_no_result(caplog):
    tables = fit_values(COUNTS / 500, 500, QUICK).tables
    assert "bayes" not in {*tables["fit"]["method"], *tables["selection"]["prior_method"]}
    assert tables["posterior"].empty
    assert tables["models"].query("method == 'bayes'")["status"].tolist() == ["not_converged"]
    assert "did not converge" in caplog.text


def test_a_spike_of_a_gev_is_not_taken_as_the_sites_prior():
    counts = np.r_[np.full(12, 2), 3, 3000]
    selection = fit_values(counts / 4000, 4000, FitSettings(resamples=0)).tables["selection"]
    assert set(selection["prior_method"]) == {"bayes"}


@pytest.mark.parametrize("patients", [250, 5000, 9324])
def test_values_on_another_step_than_one_patient_keep_their_tail_index(patients, caplog):
    def tail_index(patients):
        return fit_values(COUNTS / 500, patients, QUICK).tables["groups"]["tail_index"][0]

    expected = tail_index(500)
    assert "multiples" not in caplog.text
    assert tail_index(patients) == pytest.approx(expected, rel=1e-5)
    assert "multiples of 0.002" in caplog.text


@pytest.mark.parametrize("patients", [350, 700, 977, 9324])
def test_counts_rounded_more_finely_than_a_patient_stay_counts(patients):
    values = (COUNTS / patients).round(len(str(patients)) + 1)
    assert set(sample_of(values, patients).patients) == {patients}


def test_exact_frechet_quantiles_lie_on_a_line_of_slope_one_over_the_shape():
    line = frechet_line(stats.invweibull.ppf(np.arange(1, 31) / 31, 1 / 0.8, scale=0.002))
    assert (line["slope"], line["r_squared"]) == pytest.approx((1 / 0.8, 1))


@pytest.mark.parametrize(
    "text",
    [
        "0.25\n   \n1e-3\n",
        "gene\tMFaT\nA\t0.25\nB\t0.001\n",
        "0,25\r\n\r\n0,001\r\n",
        "0.25\t\t\n0.001\t\t\n",
        "\tnote\tnote\tmfat\t\n1\ttotal\ta\t0.25\t\n2\ttotal\tb\t0.001\t\n",
        "25%\n0.1%\n",
        "our values\n0.25\n0.001\n",
    ],
)
def test_values_as_people_save_them(tmp_path, text):
    (tmp_path / "values").write_bytes(text.encode())
    assert read_values(tmp_path / "values").tolist() == pytest.approx([0.25, 0.001])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0.1\n12\n", "line 2: 12 is not a frequency"),
        ("0.1\n0\n", "line 2: 0 is not a frequency"),
        ("0.1\nmany\n", "line 2: .*'many' is not a number"),
        ("0.1\nNA\n", "line 2: the value is missing"),
        ("site\tmfat\nA\t0.1\nB\t0.2\nTotal\t0.3\n", "line 4: this row (sums up|is a total)"),
        ("n,site,mfat\n9,Mean,0.2\n1,A,0.1\n2,B,0.3\n", "line 2: this row sums up the others"),
        ("0.1\n0.2\n0.4\n0.4\n1.1\n", "line 5: this row sums up the others"),
        ("mfat\n", "there are no values"),
        pytest.param("0.1\n" * 10_001, "at most 10,000", id="too many"),
    ],
)
def test_bad_values_are_refused(tmp_path, text, message):
    (tmp_path / "values").write_text(text)
    with pytest.raises(InputError, match=message):
        read_values(tmp_path / "values")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "--values needs --patients"),
        (("--patients", 50), "0.004 is less than one of 50 patients"),
        (("--patients", 500, "--top", 10), "as given, without --top"),
        (("--patients", 500, "--prior-scale", 1, 0), "standard deviation above 0"),
    ],
)
def test_options_that_do_not_go_with_values(values, tmp_path, options, message):
    assert message in refusal("gev-fit", "--values", values, *options, output=tmp_path / "out")


@needs_real_data
def test_tcga_has_the_papers_heavy_tail_and_braf_order(tmp_path, grch37_reference):
    run(
        "gev-fit",
        *sorted((REAL_DATA / "cohorts" / "tcga").iterdir()),
        *("--by-file", "--reference", grch37_reference, "-o", tmp_path),
        *("--drivers", REAL_DATA / "truth" / "bailey2018_tableS1.tsv"),
        *("--resamples", 0, "--no-figures"),
    )
    groups = read_tsv(tmp_path / "groups.tsv").set_index("group")
    assert len(groups) == 34
    assert groups.loc["all", "tail"] == "heavy"
    assert groups.loc["all", "gev_shape"] == pytest.approx(1.25, abs=0.62)
    braf = read_tsv(tmp_path / "selection.tsv").query("gene == 'BRAF' and mutation == 'p.V600E'")
    eap = braf.set_index("group")["eap"]
    assert eap["THCA"] > eap["SKCM"] > eap["LUAD"]


def test_a_stored_model_gives_what_a_new_fit_does(results, tmp_path, toy_reference):
    reference, path = mutsift.open_reference(toy_reference), tmp_path / "model"
    cohort = mutsift.read_cohort(COHORT[0], reference, samples=COHORT[2])
    with path.open("wb") as stream:
        mutsift.write_model(mutsift.fit_model(cohort), stream)
    given = (*COHORT[:3], "--reference", toy_reference, "--model", path)
    run("gev-fit", *given, "--resamples", 0, "--no-figures", "-o", tmp_path)
    assert (tmp_path / "fit.tsv").read_bytes() == (results / "fit.tsv").read_bytes()
    run("entropy-score", *given, "-o", tmp_path / "entropy")
    expected = mutsift.score_entropy(cohort).table["entropy_z"].tolist()
    assert read_tsv(tmp_path / "entropy")["entropy_z"].tolist() == pytest.approx(
        expected, nan_ok=True
    )
