"""Running the pipeline in the real Nextflow, and comparing it with `mutsift run`."""

import csv
import filecmp
import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from mutation_files import vcf_text, write
from support import BIN, ROOT, TEST_DATA, read_tsv, run

AWKWARD = """it's "a" $(touch pwned) `touch pwned`; b"""
LINTING_VERSION = "25.04.0"


def nextflow(folder, *arguments, check=True, installed=True, **variables):
    """What Nextflow printed. Without `installed`, tasks find mutsift only in their containers."""
    path = [entry for entry in os.environ["PATH"].split(os.pathsep) if Path(entry) != BIN]
    variables |= {"PATH": os.pathsep.join([str(BIN)] * installed + path), "NXF_ANSI_LOG": "false"}
    result = subprocess.run(
        ["nextflow", *map(str, arguments)],
        cwd=folder,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    assert (result.returncode == 0) == check, result.stdout
    return result.stdout


def pipeline(folder, *arguments, settings="", **options):
    """Run it in `folder`, with one core for each task and any further configuration."""
    limits = "process.resourceLimits = [cpus: 1, memory: 2.GB]\n"
    config = write(folder / "local.config", limits + settings)
    return nextflow(folder, "run", ROOT, "-c", config, *arguments, **options)


def tasks(log, state="Submitted"):
    return sorted(re.findall(rf"{state} process > MUTSIFT:(\w+)", log))


def assert_same_results(published, expected):
    """Every file of `mutsift run` is there with the same bytes, but for how it was made."""
    files = [path.relative_to(expected) for path in expected.rglob("*") if path.is_file()]
    assert {"genes.tsv", "model.mutsift", "gev/fit.tsv", "report.html"} <= set(map(str, files))
    exact = [file for file in files if file.name not in ("report.html", "summary.json")]
    _, different, missing = filecmp.cmpfiles(published, expected, exact, shallow=False)
    assert not different + missing, f"different: {different}; missing: {missing}"
    ours, theirs = findings(published), findings(expected)
    assert ours == theirs, [key for key in ours | theirs if ours.get(key) != theirs.get(key)]
    assert read_tsv(expected / "bscore.tsv")["gene"][0] in (published / "report.html").read_text()


def findings(folder):
    summary = json.loads((folder / "summary.json").read_text())
    return summary | {"command": None, "options": None, "warnings": sorted(summary["warnings"])}


@dataclass(frozen=True)
class Study:
    parameters: list
    expected: Path

    def check(self, folder):
        assert_same_results(folder / "results", self.expected)
        summary = findings(folder / "results")
        assert summary["cancer_types"][AWKWARD] == 2
        assert AWKWARD in summary["samples_left_out"]["sample_not_in_sheet"]
        assert not [*folder.rglob("pwned"), *self.expected.parent.rglob("pwned")]


def awkward_study(folder, reference):
    """Shell syntax in every name, files that no task could judge alone, and many options."""
    home = folder / f"study {AWKWARD}"
    calls = "2 6513 . T G . PASS ."
    write(home / "first/S1.vcf", vcf_text("", calls))
    write(home / "second/S1.vcf", vcf_text("", calls))
    write(home / "failed.vcf", vcf_text("", calls.replace("PASS", "weak_evidence")))
    write(home / "folder/somatic.vcf", vcf_text("", calls))
    shutil.copy(TEST_DATA / "cohort.maf", home / f"{AWKWARD}.maf")
    shutil.copy(TEST_DATA / "vcf/V1.vcf", home / f"{AWKWARD}.vcf")
    drivers = shutil.copy(TEST_DATA / "drivers.txt", home / f"{AWKWARD}.txt")
    rows = [
        ("A title", "", "", ""),
        ("File", "Sample ID", "Tumour type", "Remarks"),
        (f"{AWKWARD}.maf", "", ""),
        ("first/S1.vcf", "", AWKWARD),
        ("failed.vcf", "", ""),
        ("", "", ""),
        (f"{AWKWARD}.vcf", AWKWARD, ""),
        (TEST_DATA / "vcf/V2.vcf", "$HOME, 007", ""),
        ("second/S1.vcf", "", AWKWARD),
        ("folder", "", ""),
        ("folder/../failed.vcf", "", ""),
    ]
    with (home / "sheet.csv").open("w", encoding="utf-8-sig", newline="") as sheet:
        csv.writer(sheet).writerows(rows)
    added = "".join(f"{name}\t\t\n" for name in ("first/S1", "second/S1", "$HOME, 007", "folder"))
    samples = write(home / f"{AWKWARD}.tsv", (TEST_DATA / "samples.tsv").read_text() + added)
    options = {
        "reference": reference,
        "samples": samples,
        "drivers": drivers,
        "allow_filter": AWKWARD,
        "min_vaf": 0.05,
        "keep": "duplicates",
        "level": "nucleotide",
        "thresholds": "published",
        "gene_weight": "sites",
        "effects": TEST_DATA / "effects.tsv",
        "compare": "cancer_type",
        "min_type_size": 2,
        "background": "markov0",
        "resamples": 0,
        "draws": 400,
        "seed": 7,
    }
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    dashed = [word.replace("_", "-") if at % 2 == 0 else word for at, word in enumerate(flags)]
    switches = ["--profile", "pan-cancer", "--prior-shape", 1, 0.4, "--one-sample", "--no-figures"]
    run("mutsift", "run", "--inputs", home / "sheet.csv", *dashed, *switches, "-o", folder / "run")
    flags += ["--rate_profile", "pan-cancer", "--prior_shape", "1,0.4", "--clonal", "false"]
    flags += ["--one_sample", "--no_figures", "--batch_size", 3]
    return Study(["--input", home / "sheet.csv", *flags], folder / "run")
