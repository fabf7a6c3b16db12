"""`mutability-calc`: the background probability of every possible change."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mutsift.commands import options
from mutsift.commands.framework import INPUT_FILE, OUTPUT_FILE, Job, executable
from mutsift.commands.model_options import ModelInput, model_options, weight_outputs
from mutsift.commands.options import FigureFile, figure_options

if TYPE_CHECKING:
    from mutsift.reference.changes import Level


@executable("mutability-calc")
@options.reference_option(required=False)
@click.option("--cds", type=INPUT_FILE, help="Coding sequences in FASTA, instead of --reference.")
@options.output_file("The table (TSV; gzipped if it ends in .gz; - for standard output).")
@options.genes_option
@options.level_option
@click.option("--site-totals", type=OUTPUT_FILE, help="Also write the total of each base.")
@click.option("--codon-totals", type=OUTPUT_FILE, help="Also write the total of each codon.")
@figure_options("the rates, and the codons of up to 8 --genes")
@options.summary_option
@model_options
@weight_outputs
@options.cohort_options
def command(
    job: Job,
    mutations: options.CohortInput,
    model: ModelInput,
    reference: Path | None,
    cds: Path | None,
    output: Path,
    genes: str | None,
    level: "Level",
    site_totals: Path | None,
    codon_totals: Path | None,
    weights_out: Path | None,
    correlations_out: Path | None,
    figure: FigureFile | None,
    summary: Path | None,
) -> None:
    """List every possible change, with the chance that it arises in one patient unselected.

    The rates come from --profile, or else from MUTATIONS, which also give a signature its burden
    and most gene weights their counts.
    """
    if (reference is None) == (cds is None):
        raise click.UsageError("Give either --reference or --cds.")
    unused = [name for name, value in mutations.options.items() if value and name != "panel"]
    if unused and not mutations.is_given:
        raise click.UsageError(f"--{unused[0].replace('_', '-')} needs mutation files.")
    # Arrow's own allocator holds on to about 40 MB for each thread; this is read when it loads.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")

    from mutsift.background.possible_changes import possible_changes
    from mutsift.cohort.read import cohort_summary
    from mutsift.cohort.samples import POOLED
    from mutsift.io.lists import gene_names
    from mutsift.reference.bare_cds import reference_from_cds
    from mutsift.reference.storage import open_reference

    opened = open_reference(reference) if reference else reference_from_cds(str(cds))
    chosen = model.read(opened)
    cohort = mutations.read(opened) if mutations.is_given else None
    names = None if genes is None else gene_names(genes)
    possible = possible_changes(
        cohort or opened, chosen, genes=names, panel=mutations.options["panel"]
    )
    by_group = {POOLED: possible.mutabilities}
    about_weights = model.report_weights(job, opened, by_group, weights_out, correlations_out)
    if site_totals is not None:
        job.outputs.write_table(site_totals, possible.site_totals())
    if codon_totals is not None:
        job.outputs.write_table(codon_totals, possible.codon_totals())
    job.outputs.write_table(output, possible.changes(level))
    if figure is not None:
        from mutsift.figures.profiles import draw_mutability

        figure.write(draw_mutability(possible))
    about_cohort = {} if cohort is None else cohort_summary(cohort)
    job.write_summary(summary, about_cohort, {"mutability": possible.summary}, about_weights)
