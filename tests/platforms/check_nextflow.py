"""The pipeline in the real Nextflow. `.ci/nextflow` installs that, and runs this file."""

import gzip
import os

import pytest

from mutation_files import vcf_text, write
from nextflow_runs import (
    LINTING_VERSION,
    assert_same_results,
    awkward_study,
    nextflow,
    pipeline,
    tasks,
)
from support import ROOT, TEST_DATA, read_tsv, run


def test_lint_has_nothing_to_say(tmp_path):
    sources = [
        ROOT / name for name in ("main.nf", "nextflow.config", "conf", "modules", "workflows")
    ]
    log = nextflow(tmp_path, "lint", "-o", "concise", *sources, NXF_VER=LINTING_VERSION)
    assert "had no errors" in log
    assert not [line for line in log.splitlines() if ".nf:" in line or ".config:" in line]


def test_the_test_profile_equals_mutsift_run_and_resumes(tmp_path, toy_reference):
    command = ("run", ROOT, "-profile", "test")
    ran = tasks(nextflow(tmp_path, *command))
    run(
        *("mutsift", "run", "--inputs", ROOT / "assets/samplesheet.csv"),
        *("--reference", toy_reference, "--drivers", TEST_DATA / "drivers.txt"),
        *(
            "--resamples",
            1000,
            "--draws",
            2000,
            "--effects",
            TEST_DATA / "effects.tsv",
            "-o",
            tmp_path / "run",
        ),
    )
    results = tmp_path / "results"
    assert_same_results(results, tmp_path / "run")
    assert (results / "reference.ref").read_bytes() == toy_reference.read_bytes()
    assert set(read_tsv(results / "mutability.tsv.gz")["gene"]) == {"GENE01", "GENE02"}
    assert "driver" in set(read_tsv(results / "patient/patient.tsv")["call"])
    assert "selection" in (results / "evaluation/metrics.tsv").read_text()
    assert "MUTSIFT_BSCORE:\n  mutsift: " in (results / "pipeline_info/versions.yml").read_text()

    again = nextflow(tmp_path, *command, "-resume")
    assert (tasks(again), tasks(again, "Cached")) == ([], ran)
    changed = nextflow(tmp_path, *command, "-resume", "--background", "markov0")
    assert tasks(changed) == ["MUTSIFT_DRIVERREPORT", "MUTSIFT_ENTROPYSCORE"]


def test_the_strict_parser_passes_options_and_keeps_names_text(tmp_path, toy_reference):
    study = awkward_study(tmp_path, toy_reference)
    log = pipeline(tmp_path, *study.parameters, NXF_SYNTAX_PARSER="v2")
    study.check(tmp_path)
    assert tasks(log).count("READ_BATCH") == 4  # the MAF, the folder, and five VCFs in threes


def test_panels_and_lists_of_words_reach_their_tasks(tmp_path, toy_reference):
    genes = [f"GENE{number:02}" for number in range(1, 61)]
    panels = [write(tmp_path / f"{size}.txt", "\n".join(genes[:size])) for size in (30, 50)]
    header, *rows = (TEST_DATA / "samples.tsv").read_text().splitlines()
    rows = [f"{row}\t{panels['skin' in row].name}" for row in rows]
    samples = write(tmp_path / "samples.tsv", "\n".join([f"{header}\tpanel", *rows, "B\t\t\t"]))
    write(tmp_path / "pair.vcf", vcf_text("A B", "2 6513 . T G . PASS . GT 0/0 0/1"))
    inputs = ("path", TEST_DATA / "cohort.maf", "pair.vcf", TEST_DATA / "vcf/V1.vcf")
    sheet = write(tmp_path / "sheet.tsv", "\n".join(map(str, inputs)))
    options = ("--reference", toy_reference, "--samples", samples, "--resamples", 0)
    options += ("--drivers", "GENE04,GENE13,GENE22,GENE26", "--draws", 400)
    pipeline(
        *(tmp_path, "--input", sheet, *options, "--panel", "30.txt,50.txt"),
        *("--tumor_sample", "B", "--batch_size", 1, "--no_figures", "--outdir", 2027),
    )
    run(
        *("mutsift", "run", "--inputs", sheet, *options, "--panel", panels[0], "--panel"),
        *(panels[1], "--tumor-sample", "B", "--no-figures", "-o", tmp_path / "run"),
    )
    assert_same_results(tmp_path / "2027", tmp_path / "run")


def test_one_cancer_type_on_defaults_with_a_query_and_an_extra(tmp_path, toy_reference):
    sheet = write(tmp_path / "sheet.tsv", f"path\tcancer_type\n{TEST_DATA}/cohort.maf\tskin\n")
    options = ("--reference", toy_reference, "--resamples", 0)
    extra = "process { withName: MUTSIFT_PROFILEBUILDER { ext.args = '--sbs96 extras/sbs.tsv' } }"
    query = ("--query", TEST_DATA / "query.tsv")
    pipeline(tmp_path, "--input", sheet, *options, *query, "--no_figures", settings=extra)
    run("mutsift", "run", "--inputs", sheet, *options, "--no-figures", "-o", tmp_path / "run")
    results = tmp_path / "results"
    assert_same_results(results, tmp_path / "run")
    assert len(read_tsv(results / "extras/sbs.tsv")) == 96
    alone = run("bscore", TEST_DATA / "cohort.maf", *options[:2], *query, "-o", "-")
    assert (results / "query/bscore.tsv").read_text() == alone.stdout


def test_stubs_run_and_a_killed_task_gets_more_memory(tmp_path):
    settings = """
        process { withName: MUTSIFT_BSCORE {
            resourceLimits = [cpus: 1]
            beforeScript = { task.attempt == 1 ? 'exit 137' : 'true' }
        } }
        executor.memory = 64.GB
        params.config_profile_name = 'an institute'
        trace { enabled = true; file = 'trace.tsv'; fields = 'process,exit,memory' }
    """
    log = pipeline(tmp_path, "-profile", "test", "-stub", settings=settings)
    assert "no parameter config_profile_name" in log
    attempts = read_tsv(tmp_path / "trace.tsv").query("process == 'MUTSIFT:MUTSIFT_BSCORE'")
    assert attempts[["exit", "memory"]].to_numpy().tolist() == [[137, "6 GB"], [0, "12 GB"]]
    assert (tmp_path / "results/report.html").read_bytes() == b""
    assert gzip.decompress((tmp_path / "results/mutability.tsv.gz").read_bytes()) == b""


@pytest.mark.parametrize(
    ("profiles", "settings"),
    [
        ("awsbatch", ["process.executor = 'awsbatch'", "docker.registry = 'localhost'"]),
        ("k8s,docker", ["process.executor = 'k8s'", f"k8s.runAsUser = {os.getuid()}"]),
        ("slurm,conda", ["process.executor = 'slurm'", "conda.enabled = true"]),
    ],
)
def test_profiles_that_need_other_machines_are_parsed(tmp_path, profiles, settings):
    printed = nextflow(tmp_path, "config", ROOT, "-flat", "-profile", profiles)
    assert set(settings) <= set(printed.splitlines())


@pytest.mark.parametrize(
    ("sheet", "words", "message"),
    [
        ("path\na.vcf", ["--min-vaf", "0.1"], "There is no parameter --min-vaf"),
        ("path\na.vcf", ["--min_vaf", "5"], "--min_vaf must be at most 1"),
        ("path\na.vcf", ["--samples", "gone.tsv"], "--samples must be a file that exists"),
        ("path\na.vcf\n\ngone.vcf", [], "line 4: there is no file"),
        ("Title\npath,VCF\na.vcf,x", [], "line 2: two columns give the path"),
        ("path;sample\na.vcf;A\na.vcf;B", [], "line 3: a.vcf is listed before"),
        ("path\n[a].vcf", [], "because of the '[' in its path"),
    ],
)
def test_mistakes_are_named_before_any_task(tmp_path, toy_reference, sheet, words, message):
    for name in ("a.vcf", "[a].vcf"):
        write(tmp_path / name, "")
    given = ("--input", write(tmp_path / "sheet.csv", sheet), "--reference", toy_reference)
    log = pipeline(tmp_path, *given, *words, check=False)
    assert message in log
    assert tasks(log) == []
