"""`patient-score`: each variant of a patient against a stored model."""

from pathlib import Path
from typing import Any

import click

from mutsift import __version__
from mutsift.commands import options
from mutsift.commands.framework import INPUT_FILE, OUTPUT_FILE, Job, executable, log
from mutsift.errors import counted


@executable("patient-score")
@click.argument("variants", nargs=-1, required=True)
@click.option(
    "--model", type=INPUT_FILE, required=True, help="From mutsift run, or bscore --save-model."
)
@click.option(
    "--reference", type=INPUT_FILE, help="The patient's, if it is on another build than the model."
)
@click.option("--cancer-type", metavar="NAME", help="Answer by this type's fit, beside the pool's.")
@options.output_file(
    "A row for each variant (TSV; gzipped if it ends in .gz; - for standard output)."
)
@click.option("--html", type=OUTPUT_FILE, help="Also write a one-page summary for each sample.")
@options.summary_option
@options.row_options
def command(
    job: Job,
    variants: tuple[str, ...],
    model: Path,
    reference: Path | None,
    cancer_type: str | None,
    output: Path,
    html: Path | None,
    summary: Path | None,
    rows: dict[str, Any],
) -> None:
    """Say which variants of one patient, or of thousands, are drivers.

    VARIANTS are mutation files, lists of names, or names such as 'BRAF V600E'.
    """
    from mutsift.drivers.model_file import open_model
    from mutsift.drivers.patient_scores import NOT_SCORED, score_patient
    from mutsift.reference.storage import open_reference

    scores = score_patient(
        variants,
        open_model(model, [cancer_type] if cancer_type else []),
        reference=None if reference is None else open_reference(reference),
        cancer_type=cancer_type or None,
        **rows,
    )
    job.outputs.write_table(output, scores.arrow)
    if html is not None:
        from mutsift.report.patient_page import patient_page

        facts = scores.summary["model"] | {"version": __version__, "model_file": model.name}
        job.outputs.write_text(html, patient_page(scores.table, facts))
    job.write_summary(summary, scores.summary)
    calls = scores.summary["calls"]
    log.info(
        f"{counted(len(scores.arrow), 'variant')}: {counted(calls['driver'], 'driver')}, "
        f"{calls['potential_driver']:,} potential, {calls[NOT_SCORED]:,} not scored."
    )
