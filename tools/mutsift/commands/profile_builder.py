"""`profile-builder`: a cohort's mutation rate in each sequence context."""

from pathlib import Path

import click

from mutsift.commands import options
from mutsift.commands.framework import INPUT_FILE, OUTPUT_FILE, Job, executable
from mutsift.commands.options import FigureFile, figure_options


@executable("profile-builder")
@options.reference_option()
@options.output_file("The profiles (TSV; gzipped if it ends in .gz; - for standard output).")
@click.option(
    "--genome", type=INPUT_FILE, help="The genome (FASTA or 2bit), to count SNVs outside genes too."
)
@click.option(
    "--sbs96",
    type=OUTPUT_FILE,
    help="Also write SigProfiler's matrix of all SNVs, with a column for each group. The bases "
    "of multi-base changes are not in it.",
)
@click.option("--sbs96-samples", type=OUTPUT_FILE, help="The same, with a column for each sample.")
@click.option(
    "--id83", type=OUTPUT_FILE, help="Also write SigProfiler's matrix of indels in genes."
)
@click.option("--id83-samples", type=OUTPUT_FILE, help="The same, with a column for each sample.")
@click.option("--dbs78", type=OUTPUT_FILE, help="Also write its matrix of doublets in genes.")
@click.option("--dbs78-samples", type=OUTPUT_FILE, help="The same, with a column for each sample.")
@click.option(
    "--indel-rates",
    type=OUTPUT_FILE,
    help="Also write the fitted background rates of indels and multi-base changes.",
)
@click.option("--mutagene", type=OUTPUT_FILE, help="Also write the pooled profile for MutaGene.")
@figure_options("the profiles")
@options.summary_option
@options.cohort_options
def command(
    job: Job,
    mutations: options.CohortInput,
    reference: Path,
    output: Path,
    genome: Path | None,
    sbs96: Path | None,
    sbs96_samples: Path | None,
    id83: Path | None,
    id83_samples: Path | None,
    dbs78: Path | None,
    dbs78_samples: Path | None,
    indel_rates: Path | None,
    mutagene: Path | None,
    figure: FigureFile | None,
    summary: Path | None,
) -> None:
    """Measure the spectra of SNVs, indels and doublets, pooled and for each cancer type."""
    from mutsift.background.profile_tables import build_profiles
    from mutsift.cohort.read import cohort_summary

    cohort = mutations.read(reference)
    profiles = build_profiles(cohort, genome=genome)
    tables = (
        (output, lambda: profiles.arrow),
        (sbs96, profiles.group_matrix),
        (sbs96_samples, profiles.sample_matrix),
        (id83, lambda: profiles.event_matrix("ID83")),
        (id83_samples, lambda: profiles.event_matrix("ID83", by_sample=True)),
        (dbs78, lambda: profiles.event_matrix("DBS78")),
        (dbs78_samples, lambda: profiles.event_matrix("DBS78", by_sample=True)),
        (indel_rates, profiles.indel_rates),
    )
    for path, make in tables:
        if path is not None:
            job.outputs.write_table(path, make())
    if mutagene is not None:
        job.outputs.write_text(mutagene, profiles.mutagene_text())
    if figure is not None:
        from mutsift.figures.profiles import profile_figure

        pooled = (profiles.event_matrix(kind).column(1).to_numpy() for kind in ("ID83", "DBS78"))
        figure.write(profile_figure(profiles.table, *pooled))
    job.write_summary(summary, cohort_summary(cohort), {"profile": profiles.summary})
