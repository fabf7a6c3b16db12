"""The whole analysis: one fit, and every table that is read from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from mutsift.analysis.recurrence import recurrence_boxes
from mutsift.background.gene_weights import describe_weights
from mutsift.background.mutability import MutabilityModel
from mutsift.background.profile_tables import build_profiles
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.known_drivers import Drivers, read_drivers
from mutsift.cohort.read import cohort_summary, read_cohort
from mutsift.cohort.storage import write_cohort
from mutsift.cohort.tables import unscored_changes
from mutsift.drivers.comparison import compare_groups, find_grouping
from mutsift.drivers.genes.table import score_genes
from mutsift.drivers.model import Model, fit_model
from mutsift.drivers.model_file import write_model
from mutsift.drivers.table import Scores, score_mutations
from mutsift.effects.effects import Effects
from mutsift.entropy.backgrounds import BackgroundKind, Models
from mutsift.entropy.labels import Labelled
from mutsift.entropy.scores import score_entropy
from mutsift.errors import InputError, counted
from mutsift.extremes.group import FitSettings
from mutsift.extremes.results import ExtremeFits, ExtremeValues
from mutsift.figures.folders import write_extremes
from mutsift.io.outputs import Outputs
from mutsift.io.sources import PathLike, TableLike
from mutsift.io.tsv import Frame
from mutsift.reference.changes import Level
from mutsift.reference.index import Reference
from mutsift.reference.storage import open_reference
from mutsift.report.build import Report, build_report
from mutsift.report.results import Results
from mutsift.second_process import second_process
from mutsift.summary import Warnings, summary_of

# Made only under some options, so a rerun without those must not leave them behind.
_OPTIONAL_TABLES = ("gene_weights", "entropy_comparisons", "entropy_distributions", "comparison")


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """`frames` go by the names of their files; `findings` is the summary without its frame."""

    cohort: Cohort
    scores: Scores
    extremes: ExtremeValues
    frames: dict[str, Frame]
    findings: dict[str, Any]
    summary: dict[str, Any]

    @property
    def model(self) -> Model:
        return self.scores.model

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        frames = self.frames.items()
        return {name: f.to_pandas() if isinstance(f, pa.Table) else f for name, f in frames}

    def report(self) -> Report:
        results = Results(self.cohort.reference, cohort=self.cohort, model=self.model)
        results.add_summary(self.summary)
        results.add_tables(**self.frames, **self.extremes.tables)
        return build_report(results)

    def write(
        self,
        outputs: Outputs,
        folder: Path,
        *,
        figures: bool = True,
        replicates: bool = False,
        svg: bool = False,
    ) -> None:
        options = {"figures": figures, "replicates": replicates, "svg": svg}
        rest = partial(self._write_beside_extremes, outputs, folder)
        write_extremes(outputs, folder / "gev", self.extremes, **options, meanwhile=rest)

    def _write_beside_extremes(self, outputs: Outputs, folder: Path) -> None:
        outputs.supersede(folder / f"{name}.tsv" for name in _OPTIONAL_TABLES)
        with outputs.open(folder / "cohort.parquet") as stream:
            write_cohort(self.cohort, stream)
        with outputs.open(folder / "model.mutsift") as stream:
            write_model(self.model, stream)
        for name, table in self.frames.items():
            outputs.write_table(folder / f"{name}.tsv", table)
        outputs.write_json(folder / "summary.json", self.summary)
        report = self.report()
        outputs.write_text(folder / "report.html", report.html)
        outputs.write_json(folder / "mutsift_mqc.json", report.multiqc)

    def __repr__(self) -> str:
        patients = counted(len(self.cohort.patients), "patient")
        return f"<Analysis of {patients}: {', '.join(self.frames)}>"


def run(
    mutations: Cohort | TableLike | Iterable[TableLike],
    reference: Reference | PathLike | None = None,
    output: PathLike | None = None,
    *,
    samples: TableLike | None = None,
    panel: TableLike | Iterable[TableLike] | None = None,
    by_file: bool = False,
    compare: str | None = None,
    adjust: str | Iterable[str] = (),
    drivers: Drivers | TableLike | None = None,
    level: Level = "codon",
    thresholds: TableLike | None = None,
    mutability: MutabilityModel | None = None,
    effects: Effects | None = None,
    covariates: TableLike | None = None,
    background: BackgroundKind | None = None,
    models: Models | None = None,
    labels: Iterable[Labelled] = (),
    settings: FitSettings | None = None,
    seed: int = 0,
) -> Analysis:
    """What `mutsift run` does. With `output`, its files are written into that folder.

    For the other options of reading, give `read_cohort`'s cohort as `mutations`. `compare` and
    `adjust` are for `compare_groups`; `mutability` and `effects` for `fit_model`; `background`,
    `models` and `labels` for `score_entropy`; and `settings` for `fit_extremes`.
    """
    with second_process("mutsift.extremes.group"), Warnings() as warnings:
        cohort = _cohort(mutations, reference, samples, panel, by_file)
        known = (
            drivers
            if isinstance(drivers, Drivers | None)
            else read_drivers(drivers, cohort.reference)
        )
        grouping = None if compare is None else find_grouping(cohort, compare, adjust)
        extreme_fits = ExtremeFits(cohort, settings or FitSettings(seed=seed))
        model = fit_model(
            cohort,
            level=level,
            mutability=mutability,
            effects=effects,
            after_each=lambda group, fit: extreme_fits.begin(group, known or fit.driver_genes),
        )
        scores = score_mutations(cohort, level=level, thresholds=thresholds, model=model)
        profiles = build_profiles(cohort, fitted=model.profiles)
        rates, labels = model.pooled.mutabilities.rates, list(labels)
        weights = {name: each.weights for name, each in model.mutabilities.items()}
        weight_tables, weight_findings = describe_weights(cohort.reference, weights, covariates)
        codons = score_entropy(
            cohort,
            background=background,
            models=models,
            profiles=model.profiles,
            per_type=cohort.has_several_types,
            drivers=known,
            labels=labels,
            seed=seed,
        )
        genes = score_genes(cohort, model=model)

        frames = {
            "genes": genes.arrow,
            "bscore": scores.arrow,
            "patients": scores.patients,
            "unscored": unscored_changes(cohort, per_type=True),
            "profile": profiles.arrow,
            "recurrence": recurrence_boxes(cohort, level=level, rates=rates),
            "entropy": codons.arrow,
        }
        if weight_tables:
            frames["gene_weights"] = weight_tables["weights"]
        if drivers is not None or labels:
            frames["entropy_comparisons"] = codons.comparisons
            frames["entropy_distributions"] = codons.distributions
        extremes = extreme_fits.finish()
        findings = cohort_summary(cohort) | {
            "genes": genes.summary,
            "profile": profiles.summary,
            "entropy": codons.summary,
            "gev": extremes.summary,
        }
        findings |= scores.findings | weight_findings
        if grouping is not None:
            comparison = compare_groups(cohort, grouping, model=model)
            frames["comparison"], findings["comparison"] = comparison.table, comparison.summary
        summary = summary_of("run", {"level": level, "seed": seed}, warnings, findings)
        analysis = Analysis(cohort, scores, extremes, frames, findings, summary)
        if output is not None:
            given = [mutations, reference, samples, panel]
            with Outputs(Path(each) for each in given if isinstance(each, str | Path)) as outputs:
                analysis.write(outputs, Path(output))
    return analysis


def _cohort(
    mutations: Cohort | TableLike | Iterable[TableLike],
    reference: Reference | PathLike | None,
    samples: TableLike | None,
    panel: TableLike | Iterable[TableLike] | None,
    by_file: bool,
) -> Cohort:
    if isinstance(mutations, Cohort):
        if samples is not None or panel is not None or by_file:
            raise InputError("this cohort has been read already", "Give read_cohort its options")
        return mutations
    if reference is None:
        raise InputError("mutation files need a reference", "Make one with build_reference")
    if not isinstance(reference, Reference):
        reference = open_reference(reference)
    return read_cohort(mutations, reference, samples=samples, panel=panel, by_file=by_file)
