"""`score-eval`: judge scores against labelled mutations."""

from pathlib import Path
from typing import Any

import click

from mutsift.commands import options
from mutsift.commands.framework import INPUT_FILE, Job, executable
from mutsift.commands.options import svg_option


@executable("score-eval")
@click.argument("scores", type=INPUT_FILE)
@click.option(
    "--truth",
    type=INPUT_FILE,
    required=True,
    help="Labelled mutations: label, with chrom, pos, ref, alt or with gene, mutation.",
)
@options.output_folder()
@click.option(
    "--score",
    metavar="COLUMN[:low|:high]",
    multiple=True,
    help="A column to judge, and which end means driver (high, unless the column is one of "
    "ours). Repeat it to compare.  [default: bscore, selection, driver_probability, priority, "
    "frequency, mutability, score]",
)
@click.option("--group", metavar="NAME", help="The group of SCORES to judge.  [default: all]")
@click.option(
    "--reference",
    type=INPUT_FILE,
    help="Translate coordinates with this reference, where the other table has none.",
)
@click.option("--label-column", metavar="NAME", help="The column of --truth with the labels.")
@click.option("--driver-label", metavar="WORD", multiple=True, help="A label that means driver.")
@click.option("--passenger-label", metavar="WORD", multiple=True, help="One that means passenger.")
@click.option(
    "--missing",
    type=click.Choice(["skip", "last", "common"], case_sensitive=False),
    default="skip",
    help="A mutation with an empty score: skip it for that score, rank it last, or skip it for "
    "every score.",
)
@click.option(
    "--min-per-gene",
    type=click.IntRange(min=1),
    metavar="N",
    default=10,
    help="Labels of each kind that a gene needs to enter the within-gene mean.",
)
@click.option(
    "--resamples",
    type=click.IntRange(0, 100_000),
    metavar="N",
    default=1_000,
    help="Bootstrap resamples; 0 for no intervals.",
)
@options.seed_option
@svg_option
@click.option("--no-figures", is_flag=True, help="Write no PNG and PDF.")
@options.summary_option
def command(
    job: Job,
    scores: Path,
    truth: Path,
    output: Path,
    reference: Path | None,
    svg: bool,
    no_figures: bool,
    summary: Path | None,
    **choices: Any,
) -> None:
    """Measure how well scores, ours or another tool's, tell drivers from passengers.

    SCORES names its mutations as --truth does. To score unobserved mutations too, run bscore with
    the labelled table as --query.
    """
    from mutsift.evaluation.evaluate import evaluate_scores
    from mutsift.figures.folders import write_analysis
    from mutsift.reference.storage import open_reference

    opened = None if reference is None else open_reference(reference)
    result = evaluate_scores(scores, truth, reference=opened, **choices)
    figures = not no_figures
    write_analysis(job.outputs, output, "evaluation", result.tables, figures=figures, svg=svg)
    job.write_summary(output / "summary.json", result.summary)
    if summary and summary.resolve() != (output / "summary.json").resolve():
        job.write_summary(summary, result.summary)
