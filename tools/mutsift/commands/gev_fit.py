"""`gev-fit`: extreme-value fits of driver frequencies."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mutsift.commands import options
from mutsift.commands.framework import INPUT_FILE, Job, executable
from mutsift.commands.model_options import fitted_model_option, open_fitted_model
from mutsift.commands.options import SVG_SETTINGS

if TYPE_CHECKING:
    from mutsift.cohort.cohort import Cohort
    from mutsift.extremes.group import FitSettings

_RANK = {"type": click.IntRange(1, 10_000), "metavar": "RANK"}
_PARAMETERS = ("shape", "scale", "location")


def _check_prior(_: click.Context, __: click.Parameter, prior: tuple[float, float] | None) -> Any:
    if prior and not (math.isfinite(prior[0]) and 0 < prior[1] < math.inf):
        raise click.BadParameter("give a mean, and a standard deviation above 0.")
    return prior


_GEV_OPTIONS: dict[str, dict[str, Any]] = {
    "--clonal": {"is_flag": True, "help": "Count only calls with VAF >= 0.25 toward MFaT."},
    "--top": {**_RANK, "default": 200, "help": "Last rank of MFaT in the pooled fit."},
    "--top-per-type": {**_RANK, "default": 50, "help": "Last rank in a cancer type's fit."},
    "--min-sites": {
        "type": click.IntRange(min=5),
        "metavar": "N",
        "default": 10,
        "help": "A group with fewer sites gets no fit of its own.",
    },
    "--resamples": {
        "type": click.IntRange(0, 1_000_000),
        "metavar": "N",
        "default": 100_000,
        "help": "Bootstrap resamples; 0 for no bootstrap.",
    },
    "--bootstrap-types": {
        "is_flag": True,
        "help": "Bootstrap each cancer type too.",
    },
    "--priors": {
        "type": click.Choice(["default", "published"], case_sensitive=False),
        "default": "default",
        "help": "GEV priors that follow the cohort's size, or the paper's.",
    },
    **{
        f"--prior-{parameter}": {
            "type": (float, float),
            "metavar": "MEAN SD",
            "callback": _check_prior,
            "help": f"A normal prior on the GEV's {parameter}, in place of that of --priors.",
        }
        for parameter in _PARAMETERS
    },
    "--draws": {
        "type": click.IntRange(40, 1_000_000),
        "metavar": "N",
        "default": 20_000,
        "help": "Posterior draws for each group, over four chains.",
    },
    "--replicates": {"is_flag": True, "help": "Also write every resample's estimates."},
    "--svg": SVG_SETTINGS,
    "--no-figures": {"is_flag": True, "help": "Write no PNG and PDF of the extreme-value fits."},
}

drivers_option = click.option(
    "--drivers",
    metavar="FILE|LIST",
    help="Known drivers: genes, positions (chrom, pos) or protein changes (gene, mutation).  "
    "[default: each group's own driver genes]",
)


class GevOptions:
    """The extreme-value options of a command line."""

    def __init__(self, chosen: dict[str, Any]) -> None:
        self.chosen = chosen

    def settings(self, seed: int) -> "FitSettings":
        from dataclasses import fields, replace

        from mutsift.extremes.bayes import PUBLISHED_PRIORS, Normal, Priors
        from mutsift.extremes.group import FitSettings

        own = {name: Normal(*p) for name in _PARAMETERS if (p := self.chosen[f"prior_{name}"])}
        base = PUBLISHED_PRIORS if self.chosen["priors"] == "published" else Priors()
        values: dict[str, Any] = self.chosen | {"priors": replace(base, **own), "seed": seed}
        return FitSettings(**{field.name: values[field.name] for field in fields(FitSettings)})

    @property
    def files(self) -> dict[str, bool]:
        """Keyword arguments for `write_extremes`."""
        wanted = {name: self.chosen[name] for name in ("replicates", "svg")}
        return wanted | {"figures": not self.chosen["no_figures"]}


gev_options = options.bundle("gev", _GEV_OPTIONS, GevOptions)


@executable("gev-fit")
@options.reference_option(required=False)
@options.output_folder()
@drivers_option
@fitted_model_option
@click.option("--values", type=INPUT_FILE, help="Fit these frequencies, one a line, instead.")
@click.option(
    "--patients", type=click.IntRange(1, 10**9), metavar="N", help="The patients behind --values."
)
@gev_options
@options.seed_option
@options.summary_option
@options.cohort_options
def command(
    job: Job,
    mutations: options.CohortInput,
    reference: Path | None,
    output: Path,
    drivers: str | None,
    model: Path | None,
    values: Path | None,
    patients: int | None,
    gev: GevOptions,
    seed: int,
    summary: Path | None,
) -> None:
    """Fit the tail of driver frequencies (MFaT), and estimate selection coefficients.

    Give MUTATIONS and --reference, or --values and --patients.
    """
    from mutsift.extremes import results
    from mutsift.figures.folders import write_extremes

    if values is not None:
        from mutsift.extremes.frequencies import read_values

        if patients is None:
            raise click.UsageError("--values needs --patients, the number of patients behind them.")
        _refuse_cohort_options(mutations)
        frequencies = read_values(values)
        result = results.fit_values(frequencies, patients, gev.settings(seed))
        rows = len(frequencies)
        read = {"rows_read": rows, "rows_used": rows, "skipped": {}, "patients": patients}
    else:
        from mutsift.cohort.known_drivers import read_drivers
        from mutsift.cohort.read import cohort_summary
        from mutsift.reference.storage import open_reference

        if reference is None or not mutations.is_given:
            raise click.UsageError("Give MUTATIONS and --reference, or --values and --patients.")
        if patients is not None:
            raise click.UsageError("--patients goes with --values; --samples sets a cohort's N.")
        opened = open_reference(reference)
        known = read_drivers(drivers, opened) if drivers is not None else None
        cohort = mutations.read(opened)
        chosen = known or _driver_genes(cohort, model)
        result = results.fit_extremes(cohort, chosen, gev.settings(seed))
        read = cohort_summary(cohort)
    write_extremes(job.outputs, output, result, **gev.files)
    job.write_summary(summary, read, {"gev": result.summary})


def _driver_genes(cohort: "Cohort", model: Path | None) -> dict[str, list[str]]:
    from mutsift.drivers.genes.table import score_genes

    if fitted := open_fitted_model(model, cohort):
        return fitted.driver_genes
    found = score_genes(cohort, per_type=cohort.has_several_types).summary
    return {group: each["driver_genes"] for group, each in found.items()}


def _refuse_cohort_options(mutations: options.CohortInput) -> None:
    context = click.get_current_context()
    unusable = ["MUTATIONS"] * bool(mutations.mutations) + [
        f"--{name.replace('_', '-')}"
        for name in (
            "drivers",
            "model",
            "clonal",
            "top",
            "top_per_type",
            "column",
            *mutations.options,
        )
        if context.params.get(name) not in (None, False, ())
        and context.get_parameter_source(name) is not click.core.ParameterSource.DEFAULT
    ]
    if unusable:
        raise click.UsageError(f"--values are fitted as given, without {', '.join(unusable)}.")
