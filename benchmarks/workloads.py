"""The references and cohorts that the speed benchmark runs on, made when first needed."""

import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from measure import BIN, measure

HERE = Path(__file__).parent
FORMATS = ("maf", "gzip", "vcf", "parquet")
MAFS = {"maf": ".maf", "gzip": ".maf.gz", "parquet": ".narrow.maf"}
MUTAGENE_NEEDS = [
    *("numpy==1.26.4", "scipy==1.11.4", "pandas==2.1.4", "statsmodels", "scikit-learn"),
    *("twobitreader", "tqdm", "requests", "setuptools"),
]


@dataclass(frozen=True)
class Installation:
    """One version of mutsift, and the folder of the references and cohort files that it built."""

    bin: Path
    stored: Path

    def command(self, executable: str, *arguments: object) -> list[object]:
        # Under this installation's PYTHONPATH, another would run this one's code.
        alone = [] if self.bin == BIN else ["env", "-u", "PYTHONPATH"]
        return [*alone, self.bin / executable, *arguments]

    def built(self, name: str, executable: str, arguments: Callable[[], list[object]]) -> Path:
        if not (path := self.stored / name).exists():
            measure(self.command(executable, *arguments(), "-o", path))
        return path


@dataclass(frozen=True)
class Exome:
    """A reference, and the options of `reference-builder` that make it."""

    name: str
    sources: list[object]

    def built(self, by: Installation) -> Path:
        return by.built(f"{self.name}.ref", "reference-builder", lambda: self.sources)


@dataclass(frozen=True)
class Cohort:
    """One cohort in one format. `types` holds the options that give its cancer types and panel.

    In the format `parquet`, `files` and `types` are what the cohort file is built from.
    """

    exome: Exome
    name: str
    rows: int | None
    format: str
    files: list[Path]
    types: list[object]
    truth: Path
    patient: Path | None = None
    listing: Path | None = None

    def paths(self, by: Installation) -> list[Path]:
        if self.format != "parquet":
            return self.files
        source = replace(self, format="maf")
        name = f"{self.rows or self.name}.parquet"
        return [by.built(name, "cohort-builder", lambda: source.arguments(by))]

    def arguments(self, by: Installation, with_types: bool = True) -> list[object]:
        mutations = ["--inputs", self.listing] if self.listing else self.paths(by)
        types = self.types if with_types and self.format != "parquet" else []
        return [*mutations, "--reference", self.exome.built(by), *types]


def simulated(
    folder: Path, sizes: list[int], formats: list[str], genes: int, vcfs: int
) -> tuple[Exome, list[Cohort]]:
    options = ["--genes", genes, "--vcfs", vcfs, "--formats", *formats, "--rows", *sizes]
    subprocess.run([sys.executable, HERE / "inputs.py", folder, *map(str, options)], check=True)
    sources = ["--genome", folder / "genome.fa", "--annotation", folder / "annotation.gtf"]
    exome = Exome("simulated", sources)
    labels = folder / "truth.tsv", folder / "patient.vcf"

    def of_vcfs(name: str, rows: int | None, stem: object) -> Cohort:
        files = sorted(folder.glob(f"{stem}.vcfs/*.vcf"))
        return Cohort(exome, name, rows, "vcf", files, [], *labels, folder / f"{stem}.vcfs.tsv")

    cohorts = []
    for rows in sizes:
        name, types = f"{rows:,} rows", ["--samples", folder / f"{rows}.samples.tsv"]
        cohorts += [
            of_vcfs(name, rows, rows)
            if kind == "vcf"
            else Cohort(exome, name, rows, kind, [folder / f"{rows}{MAFS[kind]}"], types, *labels)
            for kind in formats
        ]
    if vcfs:
        cohorts.append(of_vcfs(f"{vcfs:,} files", None, f"{vcfs}-files"))
    return exome, cohorts


def real(data: Path, names: list[str], formats: list[str]) -> tuple[Exome, list[Cohort]]:
    """GRCh37 and real cohorts, from a folder with `reference/`, `cohorts/` and `truth/`.

    A name is MSK-IMPACT, TCGA for all of its cancer types, or one of those.
    """
    sources = [
        *("--genome", data / "reference/GRCh37.partial.fa.gz"),
        *("--annotation", data / "reference/GRCh37.gtf.gz"),
        *("--transcripts", data / "reference/GRCh37.transcripts.txt"),
    ]
    exome, msk = Exome("GRCh37", sources), data / "cohorts/msk-impact"

    def files_and_types(name: str) -> tuple[list[Path], list[object]]:
        if name == "MSK-IMPACT":
            return [msk / "MSK-IMPACT-2017.maf.gz"], [
                *("--samples", msk / "MSK-IMPACT-2017.clinical_sample.txt.gz"),
                *("--panel", msk / "MSK-IMPACT.gene_panel_impact410.txt"),
            ]
        if name == "TCGA":
            return sorted(data.glob("cohorts/tcga/*.gz")), ["--by-file"]
        return sorted(data.glob(f"cohorts/tcga/{name}.*.gz")), []

    return exome, [
        Cohort(exome, name, None, kind, *files_and_types(name), data / "truth/brown2019.tsv")
        for name in names
        for kind in ("gzip", "parquet")
        if kind in formats
    ]


def mutagene(environment: Path) -> list[object]:
    """The command that runs MutaGene, whose pinned requirements need an environment of its own."""
    python = environment / "bin" / "python"
    if not any(environment.glob("lib/*/site-packages/mutagene")):
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        install = [python, "-m", "pip", "install", "--quiet"]
        subprocess.run([*install, *MUTAGENE_NEEDS], check=True)
        subprocess.run([*install, "--no-deps", "mutagene==0.9.2.1"], check=True)
    return [python, "-m", "mutagene"]
