"""`group-compare`: do groups of patients differ in their drivers?"""

from pathlib import Path

import click

from mutsift.commands import options
from mutsift.commands.framework import Job, executable
from mutsift.commands.model_options import fitted_model_option, open_fitted_model
from mutsift.commands.options import FigureFile, figure_options

adjust_option = click.option(
    "--adjust",
    metavar="COLUMN",
    multiple=True,
    help="Compare only patients alike in this column, such as cancer_type. May be repeated.",
)


@executable("group-compare")
@options.reference_option()
@options.output_file("The comparison (TSV; gzipped if it ends in .gz; - for standard output).")
@click.option(
    "--by",
    metavar="COLUMN",
    required=True,
    help="The sample sheet's column that makes the groups, or cancer_type.",
)
@adjust_option
@click.option(
    "--genes",
    metavar="FILE|LIST",
    help="Test only these genes: a file, or names with commas.",
)
@fitted_model_option
@figure_options("a forest plot of the clearest differences")
@options.summary_option
@options.cohort_options
def command(
    job: Job,
    mutations: options.CohortInput,
    reference: Path,
    output: Path,
    by: str,
    adjust: tuple[str, ...],
    genes: str | None,
    model: Path | None,
    figure: FigureFile | None,
    summary: Path | None,
) -> None:
    """Compare each group of patients with the rest, in every driver gene and recurrent driver.

    A group with more passenger mutations is not mistaken for one with more drivers.
    """
    from mutsift.cohort.read import cohort_summary
    from mutsift.drivers.comparison import compare_groups

    cohort = mutations.read(reference)
    fitted = open_fitted_model(model, cohort, per_type=False)
    comparison = compare_groups(cohort, by, adjust=adjust, genes=genes, model=fitted)
    job.outputs.write_table(output, comparison.table)
    if figure is not None:
        from mutsift.figures.comparison import draw_forest

        figure.write(draw_forest(comparison.table, comparison.summary))
    job.write_summary(summary, cohort_summary(cohort), {"comparison": comparison.summary})
