"""`mutsift run`: the whole analysis in one process."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mutsift.commands import options
from mutsift.commands.bscore import effects_option, read_effects_option, thresholds_option
from mutsift.commands.entropy_score import EntropyOptions, entropy_options
from mutsift.commands.framework import Job, executable, log
from mutsift.commands.gev_fit import GevOptions, drivers_option, gev_options
from mutsift.commands.group_compare import adjust_option
from mutsift.commands.model_options import ModelInput, model_options
from mutsift.second_process import second_process

if TYPE_CHECKING:
    import pandas as pd

    from mutsift.reference.changes import Level

DRIVERS_SHOWN = 5


@executable("run")
@options.reference_option()
@options.output_folder()
@click.option(
    "--compare",
    metavar="COLUMN",
    help="Also compare the groups that this column of the sample sheet, or cancer_type, makes.",
)
@adjust_option
@drivers_option
@options.level_option
@options.seed_option
@options.cohort_options
@thresholds_option
@effects_option
@model_options
@entropy_options
@gev_options
# Started here, it loads its libraries while this process loads its own.
@second_process("mutsift.extremes.group", "mutsift.figures.extremes")
def command(
    job: Job,
    mutations: options.CohortInput,
    reference: Path,
    output: Path,
    compare: str | None,
    adjust: tuple[str, ...],
    drivers: str | None,
    level: "Level",
    seed: int,
    thresholds: str | None,
    effects: Path | None,
    model: ModelInput,
    entropy: EntropyOptions,
    gev: GevOptions,
) -> None:
    """Do everything: cohort, profile, driver calls, entropy, extreme values and the report."""
    from mutsift import pipeline
    from mutsift.cohort.known_drivers import read_drivers
    from mutsift.reference.storage import open_reference

    if adjust and compare is None:
        raise click.UsageError("--adjust needs --compare, the column that makes the groups.")
    # The small files come first, so that a mistake in one costs no time.
    opened = open_reference(reference)
    known = None if drivers is None else read_drivers(drivers, opened)
    mutability, entropy_settings = model.read(opened), entropy.read(opened)
    predicted = read_effects_option(effects, opened)
    analysis = pipeline.run(
        mutations.read(opened),
        compare=compare,
        adjust=adjust,
        drivers=known,
        level=level,
        thresholds=thresholds,
        mutability=mutability,
        effects=predicted,
        covariates=model.covariates,
        settings=gev.settings(seed),
        seed=seed,
        **entropy_settings,
    )
    analysis = replace(analysis, summary=job.summary(analysis.findings))
    analysis.write(job.outputs, output, **gev.files)
    _announce(analysis.scores.drivers, output)


def _announce(called: "pd.DataFrame", output: Path) -> None:
    top = (
        f"{row.gene} {row.mutation}"
        for row in called.nlargest(DRIVERS_SHOWN, "observed").itertuples()
    )
    leaders = f", led by {', '.join(top)}" if len(called) else ""
    log.info(f"Driver mutations called: {len(called):,}{leaders}.")
    log.info(f"The results are in {click.format_filename(output)}; start with report.html.")
