"""`bscore`: rank a cohort's mutations, and call its drivers."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mutsift.commands import options
from mutsift.commands.framework import INPUT_FILE, OUTPUT_FILE, OUTPUT_FOLDER, Job, executable
from mutsift.commands.model_options import (
    ModelInput,
    model_options,
    open_fitted_model,
    weight_outputs,
)
from mutsift.commands.options import FigureFile, figure_options, svg_option

if TYPE_CHECKING:
    from mutsift.effects.effects import Effects
    from mutsift.reference.index import Reference

thresholds_option = click.option(
    "--thresholds",
    metavar="published|FILE",
    help="Call by B-score, with the paper's two thresholds or score-eval's thresholds.tsv.",
)
effects_option = click.option(
    "--effects",
    type=INPUT_FILE,
    help="Protein effects: effect-builder's file, or a table of gene, mutation and score.",
)


def read_effects_option(path: Path | None, reference: "Reference") -> "Effects | None":
    if path is None:
        return None
    from mutsift.effects.storage import read_effects

    return read_effects(path, reference)


@executable("bscore")
@options.reference_option()
@options.output_file("The ranked table (TSV; gzipped if it ends in .gz; - for standard output).")
@click.option("--patients", type=OUTPUT_FILE, help="Also write who carries each called driver.")
@click.option(
    "--save-model", type=OUTPUT_FILE, help="Also write the fitted model, for patient-score."
)
@click.option(
    "--recurrence", type=OUTPUT_FOLDER, help="Also compare mutability with recurrence, in here."
)
@click.option(
    "--recurrence-table",
    type=OUTPUT_FILE,
    help="Also write just the pooled recurrence.tsv, over all genes, as mutsift run does.",
)
@click.option("--gene-roles", type=INPUT_FILE, help="For --recurrence: a table of gene and role.")
@svg_option
@figure_options("the leading mutations and a Q-Q plot")
@options.summary_option
@click.option(
    "--query", type=INPUT_FILE, help="List these mutations, or names of changes, instead."
)
@options.per_type_option
@options.level_option
@options.genes_option
@click.option(
    "--all-substitutions",
    is_flag=True,
    help="With --genes: list every possible change, observed or not.",
)
@thresholds_option
@effects_option
@click.option(
    "--model",
    "stored",
    type=INPUT_FILE,
    help="This cohort's stored model, so as not to fit it again.",
)
@model_options
@weight_outputs
@options.cohort_options
def command(
    job: Job,
    mutations: options.CohortInput,
    reference: Path,
    output: Path,
    patients: Path | None,
    save_model: Path | None,
    stored: Path | None,
    effects: Path | None,
    recurrence: Path | None,
    recurrence_table: Path | None,
    gene_roles: Path | None,
    svg: bool,
    figure: FigureFile | None,
    summary: Path | None,
    query: Path | None,
    per_type: bool,
    per_type_if_several: bool,
    model: ModelInput,
    weights_out: Path | None,
    correlations_out: Path | None,
    **scoring: Any,
) -> None:
    """Rank mutations by how much more they recur than the background explains, and call drivers."""
    from mutsift.cohort.query import read_query
    from mutsift.cohort.read import cohort_summary
    from mutsift.drivers.model import fit_model
    from mutsift.drivers.table import score_mutations

    if gene_roles is not None and recurrence is None:
        raise click.UsageError("--gene-roles needs --recurrence, the folder for that analysis.")
    if svg and recurrence is None:
        raise click.UsageError("--svg is for the figures of --recurrence; --figure takes FILE.svg.")
    if stored is not None and (model.options or effects or save_model):
        raise click.UsageError("--model is fitted already: leave out the options of the fit.")
    cohort = mutations.read(reference, awaits_query=query is not None)
    per_type |= per_type_if_several and cohort.has_several_types
    reading = (mutations.options[name] for name in ("tumor_sample", "columns"))
    asked = None if query is None else read_query(query, cohort, *reading)
    fitted = open_fitted_model(stored, cohort, per_type) or fit_model(
        cohort,
        # A stored model has the cancer types, so that patients can be scored by theirs.
        per_type=per_type or (save_model is not None and cohort.has_several_types),
        level=scoring["level"],
        mutability=model.read(cohort.reference),
        effects=read_effects_option(effects, cohort.reference),
    )
    if save_model is not None:
        from mutsift.drivers.model_file import write_model

        with job.outputs.open(save_model) as stream:
            write_model(fitted, stream)
    listed = fitted if per_type else replace(fitted, groups={cohort.name: fitted.pooled})
    scores = score_mutations(cohort, query=asked, model=listed, **scoring)
    weights = model.report_weights(
        job, cohort.reference, scores.model.mutabilities, weights_out, correlations_out
    )
    job.outputs.write_table(output, scores.arrow)
    if patients is not None:
        job.outputs.write_table(patients, scores.patients)
    if figure is not None:
        from mutsift.figures.calls import draw_calls

        is_whole = query is None and scoring["genes"] is None
        figure.write(draw_calls(scores, cohort, scoring["level"], is_whole))
    if recurrence_table is not None:
        from mutsift.analysis.recurrence import recurrence_boxes

        rates = scores.model.mutabilities[cohort.name].rates
        boxes = recurrence_boxes(cohort, level=scoring["level"], rates=rates)
        job.outputs.write_table(recurrence_table, boxes)
    findings = scores.findings
    if recurrence is not None:
        from mutsift.analysis.recurrence import analyse_recurrence
        from mutsift.figures.folders import write_analysis

        limits = {name: scoring[name] for name in ("level", "genes")}
        result = analyse_recurrence(
            cohort,
            mutabilities=scores.model.mutabilities,
            gene_roles=gene_roles,
            per_type=per_type,
            **limits,
        )
        write_analysis(job.outputs, recurrence, "recurrence", result.tables, svg=svg)
        findings["recurrence"] = result.summary
    job.write_summary(summary, cohort_summary(cohort), findings, weights)
