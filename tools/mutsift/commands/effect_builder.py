"""effect-builder: a table of scores, or a protein language model, to a file of protein effects."""

from pathlib import Path
from typing import Any

import click

from mutsift.commands.framework import INPUT_FILE_OR_FOLDER, OUTPUT_FILE, Job, executable, log
from mutsift.commands.options import output_file, reference_option, summary_option
from mutsift.errors import InputError, counted, warn_of
from mutsift.io.outputs import STANDARD_STREAM

DEFAULT_MODEL = "facebook/esm2_t33_650M_UR50D"
CHECKPOINT_SUFFIX = ".unfinished"


@executable("effect-builder")
@click.option(
    "--table",
    type=INPUT_FILE_OR_FOLDER,
    help="AlphaMissense's or ESM1b's scores, or a table of gene, mutation and score.",
)
@click.option(
    "--score-column",
    metavar="HEADER",
    help="The table's column of scores, if it has another name. Higher must be more damaging.",
)
@click.option(
    "--esm",
    metavar="[MODEL]",
    is_flag=False,
    flag_value=DEFAULT_MODEL,
    help=f"Compute the scores with this model: a hub name or a folder.  [default: {DEFAULT_MODEL}]",
)
@click.option(
    "--genes",
    metavar="FILE|LIST",
    help="Only these genes: a file, names with commas, or the called genes of a genes.tsv.",
)
@reference_option()
@output_file("The effects to write, for --effects.")
@click.option("--genes-out", type=OUTPUT_FILE, help="A table of how much of each gene is scored.")
@summary_option
def command(
    job: Job,
    table: Path | None,
    score_column: str | None,
    esm: str | None,
    genes: str | None,
    reference: Path,
    output: Path,
    genes_out: Path | None,
    summary: Path | None,
) -> None:
    """Score how damaging each missense change is, to rank those that no patient has shown.

    Give --table or --esm. The latter needs mutsift[esm], and a GPU for more than a few hundred
    genes. If it is stopped, the same command goes on where it left off.
    """
    if (table is None) == (esm is None):
        raise click.UsageError("Give either --table or --esm.")
    if esm is not None and score_column:
        raise click.UsageError("--score-column goes with --table.")
    if output.suffix == ".gz" or str(output) == STANDARD_STREAM:
        raise click.UsageError("Effects cannot be compressed or piped. Name a file without .gz.")

    from mutsift.effects.esm import effects_from_esm
    from mutsift.effects.storage import write_effects
    from mutsift.effects.tables import effects_from_table
    from mutsift.reference.storage import open_reference

    index = open_reference(reference)
    rows = None if genes is None else index.find_genes(_chosen_genes(genes))
    account: dict[str, Any] = {}
    with job.outputs.open(output) as stream:
        if table is not None:
            effects, account = effects_from_table(
                table, index, genes=rows, score_column=score_column
            )
        else:
            checkpoint = output.with_name(output.name + CHECKPOINT_SUFFIX)
            effects = effects_from_esm(str(esm), index, rows, checkpoint)
            job.outputs.supersede([checkpoint])
        write_effects(effects, stream)

    coverage = effects.coverage(rows)
    scored, possible = (int(coverage[name].sum()) for name in ("scored", "missense_changes"))
    log.info(
        f"{len(effects.genes):,} of {counted(len(coverage), 'gene')} have effects, for "
        f"{scored:,} of {possible:,} missense changes ({scored / max(possible, 1):.1%})."
    )
    if rows is not None and len(bare := coverage["gene"][coverage["scored"] == 0]):
        warn_of(log, "These of the genes have no effects", bare)
    if genes_out is not None:
        job.outputs.write_table(genes_out, coverage)
    found = {**effects.summary(), "genes_asked": len(coverage), "missense_changes": possible}
    job.write_summary(summary, account, {"effects": found})


def _chosen_genes(file_or_list: str) -> list[str]:
    """Of a table with calls, such as genes.tsv, the genes that are called in any group."""
    from mutsift.drivers.calls import CALLS
    from mutsift.io.layouts import Layout, find_header
    from mutsift.io.lists import GENE_HEADERS, gene_names, names_a_file, parse_names
    from mutsift.io.sources import open_source
    from mutsift.io.tables import parse_rows

    if not names_a_file(file_or_list):
        return gene_names(file_or_list)
    layout = Layout("a table of calls", {"gene": GENE_HEADERS, "call": ("call",)}, ("gene", "call"))
    with open_source(file_or_list) as source:
        try:
            header = find_header(source, [layout])
        except InputError:
            return parse_names(source, GENE_HEADERS)
        rows = parse_rows(source, header).frame
    if not len(called := rows["gene"][rows["call"].isin(CALLS[:2])].unique()):
        cause = f"no gene's call is {' or '.join(CALLS[:2])}"
        raise InputError(cause, "List the genes to score", path=file_or_list)
    return list(called)
