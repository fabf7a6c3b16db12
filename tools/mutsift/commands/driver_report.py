"""`driver-report`: results as one HTML page."""

from pathlib import Path

import click

from mutsift.commands import options
from mutsift.commands.framework import OUTPUT_FILE, Job, executable


@executable("driver-report")
@click.argument("results", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@options.reference_option()
@options.output_file("The report (HTML).")
@click.option(
    "--multiqc",
    type=OUTPUT_FILE,
    help="Also write the headline figures for MultiQC, which looks for names ending in _mqc.json.",
)
@click.option(
    "--summary", type=OUTPUT_FILE, help="Also join the summaries into one, like mutsift run's."
)
def command(
    job: Job,
    results: tuple[Path, ...],
    reference: Path,
    output: Path,
    multiqc: Path | None,
    summary: Path | None,
) -> None:
    """Show results as one HTML page that works offline.

    RESULTS are folders, or any of the tools' tables, summaries, model and cohort file under any
    names. The model gives the maps of the leading genes, and the cohort file every patient.
    """
    from mutsift.reference.storage import open_reference
    from mutsift.report.build import build_report, read_results

    found = read_results(results, open_reference(reference))
    job.outputs.protect(found.files)
    report = build_report(found)
    job.outputs.write_text(output, report.html)
    if multiqc is not None:
        job.outputs.write_json(multiqc, report.multiqc)
    if summary is not None:
        job.outputs.write_json(summary, found.joined_summary(job.summary(found.cohort_facts)))
