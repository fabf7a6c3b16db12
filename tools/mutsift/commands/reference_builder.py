"""reference-builder: a genome and its annotation to the coding index."""

from pathlib import Path

import click

from mutsift.commands.framework import INPUT_FILE, OUTPUT_FILE, OUTPUT_FOLDER, Job, executable


@executable("reference-builder")
@click.option("--genome", type=INPUT_FILE, help="FASTA (plain, gzip or bgzip) or 2bit.")
@click.option("--annotation", type=INPUT_FILE, help="GTF or GFF3 of the same build.")
@click.option(
    "--transcripts",
    type=INPUT_FILE,
    help="Transcript IDs to prefer; versions are ignored. Genes with none in the list are kept.",
)
@click.option(
    "--download",
    type=click.Choice(["GRCh37", "GRCh38", "GRCm39"]),
    help="Fetch the genome and the annotation from Ensembl (about 1 GB).",
)
@click.option(
    "--cache",
    type=OUTPUT_FOLDER,
    help="Where downloads are kept.  [default: mutsift in your cache folder]",
)
@click.option("--mirror", metavar="URL", help="A copy of Ensembl's pub folder to download from.")
@click.option("-o", "--output", type=OUTPUT_FILE, required=True, help="The reference to write.")
@click.option("--genes-out", type=OUTPUT_FILE, help="A table of the genes and their transcripts.")
@click.option("--summary", type=OUTPUT_FILE, help="JSON that accounts for every coding gene.")
def command(
    job: Job,
    genome: Path | None,
    annotation: Path | None,
    transcripts: Path | None,
    download: str | None,
    cache: Path | None,
    mirror: str | None,
    output: Path,
    genes_out: Path | None,
    summary: Path | None,
) -> None:
    """Build the reference that the other commands read, once for each genome.

    Give --genome and --annotation, or --download. Each gene gets one transcript: from your list,
    else MANE Select or another canonical one, else the one that cancer studies use, else by APPRIS,
    CCDS and length.
    """
    if download and (genome or annotation):
        raise click.UsageError("--download takes the place of --genome and --annotation.")
    if not download and (cache or mirror):
        raise click.UsageError("--cache and --mirror go with --download.")
    if output.suffix == ".gz":
        raise click.UsageError("A reference cannot be compressed. Name it without .gz.")
    if download:
        from mutsift.reference.download import download_build

        genome, annotation = download_build(download, cache, mirror)
    if genome is None or annotation is None:
        raise click.UsageError("Give both --genome and --annotation, or --download.")

    from mutsift.reference.build import build_with_summary
    from mutsift.reference.storage import write_reference

    with job.outputs.open(output) as stream:
        build = build_with_summary(genome, annotation, transcripts)
        write_reference(build.reference, stream)
    if genes_out is not None:
        job.outputs.write_table(genes_out, build.reference.genes)
    job.write_summary(summary, build.summary)
