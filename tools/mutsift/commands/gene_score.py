"""`gene-score`: find a cohort's driver genes."""

from pathlib import Path

from mutsift.commands import options
from mutsift.commands.bscore import effects_option, read_effects_option
from mutsift.commands.framework import Job, executable
from mutsift.commands.model_options import fitted_model_option, open_fitted_model
from mutsift.commands.options import FigureFile, figure_options


@executable("gene-score")
@options.reference_option()
@options.output_file("The ranked genes (TSV; gzipped if it ends in .gz; - for standard output).")
@figure_options("the pooled cohort's leading genes")
@options.summary_option
@options.per_type_option
@options.genes_option
@effects_option
@fitted_model_option
@options.cohort_options
def command(
    job: Job,
    mutations: options.CohortInput,
    reference: Path,
    output: Path,
    figure: FigureFile | None,
    summary: Path | None,
    per_type: bool,
    per_type_if_several: bool,
    genes: str | None,
    effects: Path | None,
    model: Path | None,
) -> None:
    """Find the genes under selection, with their dN/dS, expected drivers and role."""
    from mutsift.cohort.read import cohort_summary
    from mutsift.drivers.genes.table import score_genes

    cohort = mutations.read(reference)
    per_type |= per_type_if_several and cohort.has_several_types
    known = read_effects_option(effects, cohort.reference)
    fitted = open_fitted_model(model, cohort, per_type)
    scores = score_genes(cohort, per_type=per_type, genes=genes, effects=known, model=fitted)
    job.outputs.write_table(output, scores.arrow)
    if figure is not None:
        from mutsift.figures.genes import draw_genes

        table = scores.table
        figure.write(draw_genes(table[table["group"] == cohort.name]))
    job.write_summary(summary, cohort_summary(cohort), {"genes": scores.summary})
