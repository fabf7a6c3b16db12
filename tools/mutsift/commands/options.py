"""Options that several executables share, defined once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mutsift.commands.framework import (
    INPUT_FILE,
    INPUT_FILE_OR_FOLDER,
    OUTPUT_FILE,
    OUTPUT_FOLDER,
    Job,
)

if TYPE_CHECKING:
    from mutsift.cohort.cohort import Cohort
    from mutsift.reference.index import Reference

Callback = Callable[..., None]
Decorator = Callable[[Callback], Callback]

FRACTION = click.FloatRange(0, 1)

summary_option = click.option(
    "--summary", type=OUTPUT_FILE, help="Also write what was read, skipped and found, as JSON."
)
level_option = click.option(
    "--level",
    type=click.Choice(["codon", "nucleotide"], case_sensitive=False),
    default="codon",
    help="Score protein changes, or single substitutions.",
)
genes_option = click.option(
    "--genes", metavar="FILE|LIST", help="Write only these genes: a file, or names with commas."
)
seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=0, help="Seed of the random numbers."
)

_COHORT_OPTIONS: dict[str, dict[str, Any]] = {
    "mutations": {"nargs": -1, "type": INPUT_FILE_OR_FOLDER},
    "--samples": {
        "type": INPUT_FILE,
        "help": "Sample sheet that defines the cohort: sample, and optionally patient, "
        "cancer_type and panel. A cBioPortal clinical table works too.",
    },
    "--inputs": {
        "type": INPUT_FILE,
        "help": "Table of mutation files: path, and optionally sample and cancer_type.",
    },
    "--column": {
        "metavar": "ROLE=HEADER",
        "multiple": True,
        "help": "Read this header as sample, patient, chrom, pos, ref, alt, vaf or another role. "
        "cancer_type=HEADER chooses the groups, from the sample sheet or the mutations.",
    },
    "--min-type-size": {
        "type": click.IntRange(min=1),
        "metavar": "N",
        "help": "Cancer types with fewer patients count in the pool only.  [default: 20]",
    },
    "--by-file": {
        "is_flag": True,
        "help": "Each file is a cancer type, named by the file name up to its first dot.",
    },
    "--panel": {
        "type": INPUT_FILE,
        "multiple": True,
        "help": "What was sequenced: BED, gene list, cBioPortal panel file or GENIE's "
        "genomic_information.txt. Repeat it for the panels that the sample sheet names.",
    },
    "--exome": {"is_flag": True, "help": "Score as exomes even if the data look like a panel."},
    "--tumor-sample": {
        "metavar": "NAME",
        "multiple": True,
        "help": "The VCF column that is the tumour, where the header does not say.",
    },
    "--allow-filter": {
        "metavar": "FLAG",
        "multiple": True,
        "help": "Keep rows with these FILTER flags (commas, or repeat it); 'any' keeps all.",
    },
    "--min-vaf": {"type": FRACTION, "help": "Skip variants with a lower variant allele fraction."},
    "--max-population-af": {
        "type": FRACTION,
        "help": "Skip variants more common than this in a population such as gnomAD, where the "
        "file says so.  [default: 0.01; 1 keeps all]",
    },
    "--exclude-sites": {
        "type": INPUT_FILE,
        "help": "Skip variants in these regions (BED) or at these sites (VCF, or chrom and pos).",
    },
    "--one-sample": {"is_flag": True, "help": "Use only each patient's primary sample."},
    "--max-mutations": {
        "type": click.IntRange(min=1),
        "metavar": "N",
        "help": "Leave out samples with more coding SNVs than this.",
    },
    "--keep": {
        "type": click.Choice(["duplicates", "models", "unmatched", "snps"], case_sensitive=False),
        "multiple": True,
        "help": "Keep what is dropped by default: duplicate samples (and keep related ones apart), "
        "cell lines and xenografts, tumours without a matched normal, or "
        "variants flagged as SNPs.",
    },
}

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ("png", "pdf", "svg")

SVG_SETTINGS: dict[str, Any] = {
    "is_flag": True,
    "help": "Write the folder's figures as SVG too, beside PNG and PDF.",
}
svg_option = click.option("--svg", **SVG_SETTINGS)


def together(*decorators: Decorator) -> Decorator:
    """Several options as one decorator, shown in the order given."""
    return lambda function: reduce(lambda f, decorate: decorate(f), reversed(decorators), function)


def bundle(name: str, declared: dict[str, dict[str, Any]], make: Callable[..., Any]) -> Decorator:
    """Options, by flag, that reach the callback as one argument: `make` of their values."""

    def decorate(function: Callback) -> Callback:
        @wraps(function)
        def bundled(job: Job, **given: Any) -> None:
            keys = (flag.lstrip("-").replace("-", "_") for flag in declared)
            value = make({key: given.pop(key) for key in keys})
            function(job, **given, **{name: value})

        parameters = (
            (click.option if flag.startswith("-") else click.argument)(flag, **settings)
            for flag, settings in declared.items()
        )
        return together(*parameters)(bundled)

    return decorate


def output_file(what: str) -> Decorator:
    return click.option("-o", "--output", type=OUTPUT_FILE, required=True, help=what)


def output_folder(what: str = "Folder for the results.") -> Decorator:
    return click.option("-o", "--output", type=OUTPUT_FOLDER, required=True, help=what)


def reference_option(required: bool = True) -> Decorator:
    text = "The file that reference-builder wrote."
    return click.option("--reference", type=INPUT_FILE, required=required, help=text)


per_type_option = together(
    click.option(
        "--per-type", is_flag=True, help="Add results for each cancer type to the pooled ones."
    ),
    click.option(
        "--per-type-if-several",
        is_flag=True,
        help="The same, unless the cohort has only one type, as mutsift run does.",
    ),
)


def _as_keywords(options: dict[str, Any]) -> dict[str, Any]:
    """The options as `read_cohort` takes them."""
    headers: dict[str, str] = {}
    for pair in options.pop("column"):
        role, _, header = (part.strip() for part in pair.partition("="))
        if not header:
            raise click.UsageError(f"--column {pair} is not ROLE=HEADER, as in sample=Tumour_ID.")
        if headers.setdefault(role.lower(), header) != header:
            raise click.UsageError(f"--column gives {role} two headers.")
    return options | {"columns": headers}


class CohortInput:
    """The mutation files and cohort options of a command line."""

    def __init__(self, options: dict[str, Any]) -> None:
        self.mutations: tuple[Path, ...] = options.pop("mutations")
        self.options = _as_keywords(options)

    @property
    def is_given(self) -> bool:
        return bool(self.mutations or self.options["inputs"])

    def read(self, reference: "Path | Reference", awaits_query: bool = False) -> "Cohort":
        from mutsift.cohort.read import read_cohort
        from mutsift.reference.storage import open_reference

        opened = open_reference(reference) if isinstance(reference, Path) else reference
        return read_cohort(self.mutations, opened, awaits_query=awaits_query, **self.options)


cohort_options = bundle("mutations", _COHORT_OPTIONS, CohortInput)
_ROW_FLAGS = (
    *("--tumor-sample", "--column", "--allow-filter"),
    *("--min-vaf", "--max-population-af", "--exclude-sites"),
)
row_options = bundle("rows", {flag: _COHORT_OPTIONS[flag] for flag in _ROW_FLAGS}, _as_keywords)


@dataclass(frozen=True)
class FigureFile:
    job: Job
    path: Path
    image_format: str

    def write(self, figure: "Figure") -> None:
        from mutsift.figures.canvas import render

        with self.job.outputs.open(self.path) as stream:
            stream.write(render(figure, self.image_format))


def figure_options(what: str) -> Callable[[Callback], Callback]:
    """--figure and --figure-format. They reach the callback as `figure`, None if not asked for."""

    def decorate(function: Callback) -> Callback:
        @wraps(function)
        def bundled(job: Job, figure: Path | None, figure_format: str | None, **given: Any) -> None:
            function(job, figure=_chosen(job, figure, figure_format), **given)

        return together(
            click.option(
                "--figure", type=OUTPUT_FILE, help=f"Also draw {what} (.png, .pdf or .svg)."
            ),
            click.option(
                "--figure-format",
                type=click.Choice(FORMATS, case_sensitive=False),
                help="The format of --figure, whatever its name ends in.",
            ),
        )(bundled)

    return decorate


def _chosen(job: Job, path: Path | None, image_format: str | None) -> FigureFile | None:
    if path is None:
        if image_format is not None:
            raise click.UsageError("--figure-format needs --figure, the file to draw into.")
        return None
    image_format = image_format or path.suffix.removeprefix(".").lower()
    if image_format not in FORMATS:
        raise click.UsageError("End --figure in .png, .pdf or .svg, or give --figure-format.")
    return FigureFile(job, path, image_format)
