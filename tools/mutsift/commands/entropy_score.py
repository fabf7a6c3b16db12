"""`entropy-score`: likeliness and entropy of recurrently mutated codons."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mutsift.commands import options
from mutsift.commands.framework import INPUT_FILE, OUTPUT_FILE, Job, executable
from mutsift.commands.model_options import fitted_model_option, open_fitted_model
from mutsift.commands.options import FigureFile, figure_options

if TYPE_CHECKING:
    from mutsift.reference.index import Reference

_ENTROPY_OPTIONS: dict[str, dict[str, Any]] = {
    "--background": {
        "type": click.Choice(["trinucleotide", "markov0"], case_sensitive=False),
        "help": "Background of likeliness and entropy: 96 channels, or the paper's 12 rates.  "
        "[default: trinucleotide]",
    },
    "--models": {
        "type": INPUT_FILE,
        "help": "Take that background from a file of --write-models, not from this cohort.",
    },
    "--labels": {
        "type": INPUT_FILE,
        "help": "Sets of codons to compare: a table of gene, label, and optionally mutation "
        "(V600 or p.V600E).",
    },
    "--label": {
        "nargs": 2,
        "multiple": True,
        "metavar": "NAME FILE|LIST",
        "help": "One more set to compare, given like --drivers. May be repeated.",
    },
}


class EntropyOptions:
    """The likeliness and entropy options of a command line."""

    def __init__(self, chosen: dict[str, Any]) -> None:
        self.chosen = chosen

    def read(self, reference: "Reference") -> dict[str, Any]:
        """Keyword arguments for `score_entropy`. Call it early, so that a bad file fails fast."""
        from mutsift.cohort.known_drivers import read_drivers
        from mutsift.entropy.backgrounds import read_models
        from mutsift.entropy.labels import read_labels

        models, table = self.chosen["models"], self.chosen["labels"]
        labels = [(name, read_drivers(given, reference)) for name, given in self.chosen["label"]]
        return {
            "background": self.chosen["background"],
            "models": None if models is None else read_models(models),
            "labels": labels if table is None else labels + read_labels(table, reference),
        }


entropy_options = options.bundle("entropy", _ENTROPY_OPTIONS, EntropyOptions)


@executable("entropy-score")
@options.reference_option()
@options.output_file("The scored codons (TSV; gzipped if it ends in .gz; - for standard output).")
@options.per_type_option
@click.option(
    "--drivers",
    metavar="FILE|LIST",
    help="Known drivers, for candidates and comparisons: genes, positions (chrom, pos) or "
    "protein changes (gene, mutation).",
)
@entropy_options
@fitted_model_option
@click.option("--write-models", type=OUTPUT_FILE, help="Also write the background models.")
@click.option("--candidates", type=OUTPUT_FILE, help="Also write the candidates' rows alone.")
@click.option("--comparisons", type=OUTPUT_FILE, help="Also write a test for each pair of sets.")
@click.option("--distributions", type=OUTPUT_FILE, help="Also write each set's Z-score quartiles.")
@options.seed_option
@figure_options("likeliness against entropy")
@options.summary_option
@options.cohort_options
def command(
    job: Job,
    mutations: options.CohortInput,
    reference: Path,
    output: Path,
    per_type: bool,
    per_type_if_several: bool,
    drivers: str | None,
    entropy: EntropyOptions,
    model: Path | None,
    write_models: Path | None,
    candidates: Path | None,
    comparisons: Path | None,
    distributions: Path | None,
    seed: int,
    figure: FigureFile | None,
    summary: Path | None,
) -> None:
    """Score how unlike the background the changes at each recurrently mutated codon are.

    Low likeliness points to selection, and low entropy to a gain of function.
    """
    from mutsift.cohort.known_drivers import read_drivers
    from mutsift.cohort.read import cohort_summary
    from mutsift.entropy.labels import DRIVER, set_name
    from mutsift.entropy.scores import score_entropy
    from mutsift.reference.storage import open_reference

    opened = open_reference(reference)
    known = None if drivers is None else read_drivers(drivers, opened)
    settings = entropy.read(opened)
    sets = [set_name(name) for name, _ in settings["labels"]] + [DRIVER] * (known is not None)
    if candidates and DRIVER not in sets:
        raise click.UsageError("--candidates needs --drivers, whose Z-scores set the limits.")
    if (comparisons or distributions) and not sets:
        raise click.UsageError("--comparisons and --distributions need --drivers or labels.")

    cohort = mutations.read(opened)
    per_type |= per_type_if_several and cohort.has_several_types
    if fitted := open_fitted_model(model, cohort):
        settings["profiles"] = fitted.profiles
    scores = score_entropy(cohort, per_type=per_type, drivers=known, seed=seed, **settings)
    job.outputs.write_table(output, scores.arrow)
    for path, table in (
        (write_models, scores.models.table),
        (candidates, scores.candidates),
        (comparisons, scores.comparisons),
        (distributions, scores.distributions),
    ):
        if path is not None:
            job.outputs.write_table(path, table)
    if figure is not None:
        from mutsift.figures.entropy import draw_entropy

        figure.write(draw_entropy(scores))
    job.write_summary(summary, cohort_summary(cohort), {"entropy": scores.summary})
