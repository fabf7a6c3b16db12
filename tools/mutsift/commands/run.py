"""`mutsift run`: the whole analysis in one process."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mutsift.commands import options
from mutsift.commands.bscore import thresholds_option
from mutsift.commands.entropy_score import EntropyOptions, entropy_options
from mutsift.commands.framework import Job, executable, log
from mutsift.commands.gev_fit import GevOptions, drivers_option, gev_options
from mutsift.commands.model_options import ModelInput, model_options

if TYPE_CHECKING:
    import pandas as pd

    from mutsift.reference.changes import Level

DRIVERS_SHOWN = 5
# Written only under some options, so a rerun without those must not leave them behind.
_OPTIONAL_FILES = ("gene_weights.tsv", "entropy_comparisons.tsv", "entropy_distributions.tsv")


@executable("run")
@options.reference_option()
@options.output_folder()
@drivers_option
@options.level_option
@options.seed_option
@options.cohort_options
@thresholds_option
@model_options
@entropy_options
@gev_options
def command(
    job: Job,
    mutations: options.CohortInput,
    reference: Path,
    output: Path,
    drivers: str | None,
    level: "Level",
    seed: int,
    thresholds: str | None,
    model: ModelInput,
    entropy: EntropyOptions,
    gev: GevOptions,
) -> None:
    """Do everything: cohort, profile, driver calls, entropy, extreme values and the report."""
    from mutsift.analysis.recurrence import recurrence_boxes
    from mutsift.background.profile_tables import build_profiles
    from mutsift.cohort.known_drivers import read_drivers
    from mutsift.cohort.read import cohort_summary
    from mutsift.cohort.storage import write_cohort
    from mutsift.cohort.tables import unscored_changes
    from mutsift.drivers.table import score_mutations
    from mutsift.entropy.scores import score_entropy
    from mutsift.extremes.results import fit_extremes
    from mutsift.reference.storage import open_reference
    from mutsift.report.build import build_report
    from mutsift.report.results import Results

    # The small files come first, so that a mistake in one costs no time.
    opened = open_reference(reference)
    known = None if drivers is None else read_drivers(drivers, opened)
    chosen_model, entropy_settings = model.read(opened), entropy.read(opened)
    outputs = job.outputs
    outputs.supersede(output / name for name in _OPTIONAL_FILES)

    cohort = mutations.read(opened)
    per_type = cohort.has_several_types
    with outputs.open(output / "cohort.parquet") as stream:
        write_cohort(cohort, stream)
    unscored = unscored_changes(cohort)
    outputs.write_table(output / "unscored.tsv", unscored)
    profiles = build_profiles(cohort)
    outputs.write_table(output / "profile.tsv", profiles.arrow)

    scores = score_mutations(
        cohort, level=level, per_type=per_type, thresholds=thresholds, model=chosen_model
    )
    outputs.write_table(output / "bscore.tsv", scores.arrow)
    outputs.write_table(output / "patients.tsv", scores.patients)
    rates = scores.model.mutabilities[cohort.name].rates
    boxes = recurrence_boxes(cohort, level=level, rates=rates)
    outputs.write_table(output / "recurrence.tsv", boxes)
    weights = model.report_weights(
        job, opened, scores.model.mutabilities, output / "gene_weights.tsv", None
    )

    codons = score_entropy(cohort, per_type=per_type, drivers=known, seed=seed, **entropy_settings)
    outputs.write_table(output / "entropy.tsv", codons.arrow)
    if known is not None or entropy_settings["labels"]:
        outputs.write_table(output / "entropy_comparisons.tsv", codons.comparisons)
        outputs.write_table(output / "entropy_distributions.tsv", codons.distributions)

    # Like gev-fit on its own, take the genes of the default calls.
    is_default = level == "codon" and thresholds is None and chosen_model.profile is None
    fitted = known or (scores if is_default else score_mutations(cohort)).drivers["gene"].unique()
    extremes = fit_extremes(cohort, fitted, gev.settings(seed))
    images = gev.write(job, extremes, output / "gev")

    findings = {"profile": profiles.summary, "bscore": scores.summary}
    findings |= {"entropy": codons.summary, "gev": extremes.summary}
    summary = job.summary(cohort_summary(cohort), findings, weights)
    outputs.write_json(output / "summary.json", summary)

    # The report's maps rest on the cohort's own profile, as they must in driver-report.
    selection = scores.model.pooled.selection if chosen_model.profile is None else None
    results = Results(opened, cohort=cohort, selection=selection, extreme_images=images)
    results.add_summary(summary)
    results.add_tables(bscore=scores.arrow, patients=scores.patients, entropy=codons.arrow)
    results.add_tables(profile=profiles.arrow, recurrence=boxes, unscored=unscored)
    results.add_tables(**extremes.tables)
    report = build_report(results)
    outputs.write_text(output / "report.html", report.html)
    outputs.write_json(output / "mutsift_mqc.json", report.multiqc)
    _announce(scores.drivers, output)


def _announce(called: "pd.DataFrame", output: Path) -> None:
    top = (f"{row.gene} {row.mutation}" for row in called.head(DRIVERS_SHOWN).itertuples())
    leaders = f", led by {', '.join(top)}" if len(called) else ""
    log.info(f"Driver mutations called: {len(called):,}{leaders}.")
    log.info(f"The results are in {click.format_filename(output)}; start with report.html.")
