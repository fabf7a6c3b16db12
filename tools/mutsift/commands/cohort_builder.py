"""`cohort-builder`: any mix of mutation files to one cohort file."""

from functools import partial
from pathlib import Path

import click

from mutsift.commands import options
from mutsift.commands.framework import OUTPUT_FILE, Job, executable
from mutsift.commands.options import FigureFile, figure_options

_FOR_READING = ("inputs", "by_file", "tumor_sample", "columns")


@executable("cohort-builder")
@options.reference_option()
@options.output_file("The cohort file (Parquet).")
@click.option(
    "--batch",
    is_flag=True,
    help="Only read the files, as one part of a cohort. The merge applies the rules and names "
    "the unnamed samples.",
)
@click.option("--annotated", type=OUTPUT_FILE, help="Also write each sample's annotated changes.")
@click.option("--skipped", type=OUTPUT_FILE, help="Also write each skipped row and the reason.")
@click.option("--sample-counts", type=OUTPUT_FILE, help="Also write each sample's counts.")
@click.option(
    "--unscored",
    type=OUTPUT_FILE,
    help="Also write what recurs but cannot be scored, such as promoter mutations.",
)
@figure_options("the mutations in each sample")
@options.summary_option
@options.cohort_options
def command(
    job: Job,
    mutations: options.CohortInput,
    reference: Path,
    output: Path,
    batch: bool,
    annotated: Path | None,
    skipped: Path | None,
    sample_counts: Path | None,
    unscored: Path | None,
    figure: FigureFile | None,
    summary: Path | None,
) -> None:
    """Read mutation files, or merge cohort files, into one file that every tool takes."""
    from mutsift.cohort import tables
    from mutsift.cohort.read import cohort_summary
    from mutsift.cohort.storage import write_cohort
    from mutsift.cohort.tables import unscored_changes

    if batch:
        if any((annotated, skipped, sample_counts, unscored, figure, summary)):
            raise click.UsageError("--batch writes only --output. Ask the merge for the rest.")
        _write_batch(job, mutations, reference, output)
        return
    cohort = mutations.read(reference)
    with job.outputs.open(output) as stream:
        write_cohort(cohort, stream)
    for path, listing in (
        (annotated, tables.annotated_mutations),
        (skipped, tables.skipped_rows),
        (sample_counts, tables.sample_counts),
        (unscored, partial(unscored_changes, per_type=True)),
    ):
        if path is not None:
            job.outputs.write_table(path, listing(cohort))
    if figure is not None:
        from mutsift.figures.profiles import burden_figure

        figure.write(burden_figure(tables.sample_counts(cohort)))
    job.write_summary(summary, cohort_summary(cohort))


def _write_batch(job: Job, given: options.CohortInput, reference: Path, output: Path) -> None:
    from mutsift.cohort.read import read_batch
    from mutsift.cohort.storage import write_raw_cohort
    from mutsift.reference.storage import open_reference

    for name, value in given.options.items():
        if name not in _FOR_READING and value is not False and value not in (None, ()):
            flag = f"--{name.replace('_', '-')}"
            raise click.UsageError(f"{flag} needs the whole cohort. Give it to the merge.")
    opened = open_reference(reference)
    reading = {name: given.options[name] for name in _FOR_READING}
    with job.outputs.open(output) as stream:
        write_raw_cohort(read_batch(given.mutations, opened, **reading), opened, stream)
