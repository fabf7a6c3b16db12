"""Small genomes and annotations, written out in each dialect, for the tests of the reference."""

import struct
from dataclasses import dataclass

from Bio.Seq import reverse_complement


@dataclass
class Model:
    gene: str
    transcript: str
    chrom: str
    strand: str
    coding: list  # positions in reading order, stop codon included
    phase: int = 0
    tags: tuple = ()
    gene_id: str = ""
    gene_biotype: str = "protein_coding"
    biotype: str = "protein_coding"


def lay_out(sketch, strand="+", gene="A", chrom="1", offset=0, **details):
    """A contig and its gene, from a sketch in which the coding bases are the capitals."""
    coding = [at + 1 for at, letter in enumerate(sketch) if letter.isupper()]
    if strand == "-":
        sketch, coding = reverse_complement(sketch), [len(sketch) + 1 - at for at in coding]
    details.setdefault("transcript", f"{gene}-1")
    coding = [at + offset for at in coding]
    return sketch, Model(gene=gene, chrom=chrom, strand=strand, coding=coding, **details)


def runs(positions):
    """Runs of neighbouring positions, as (low, high, positions before the run)."""
    found = []
    for index, at in enumerate(positions):
        if index and abs(at - positions[index - 1]) == 1:
            found[-1] = (min(found[-1][0], at), max(found[-1][1], at), found[-1][2])
        else:
            found.append((at, at, index))
    return found


def _rows(model, kind, positions, attributes):
    for low, high, before in runs(positions):
        phase = (model.phase - before) % 3 if kind == "CDS" else "."
        yield f"{model.chrom}\tx\t{kind}\t{low}\t{high}\t.\t{model.strand}\t{phase}\t{attributes}\n"


def _span(model):
    return range(min(model.coding), max(model.coding) + 1)


def _gtf(model, attributes, stop_rows=True):
    yield from _rows(model, "exon", model.coding, attributes)
    yield from _rows(model, "CDS", model.coding[:-3], attributes)
    if stop_rows:
        yield from _rows(model, "stop_codon", model.coding[-3:], attributes)


def ensembl_gtf(model, stop_rows=True):
    gene = f'gene_id "{model.gene_id or model.gene + "-id"}"; gene_name "{model.gene}"; '
    gene += f'gene_biotype "{model.gene_biotype}";'
    own = f'{gene} transcript_id "{model.transcript}"; transcript_biotype "{model.biotype}";'
    own += "".join(f' tag "{tag}";' for tag in ("basic", *model.tags))
    yield from _rows(model, "gene", _span(model), gene)
    yield from _rows(model, "transcript", _span(model), own)
    yield from _gtf(model, own, stop_rows)


def gtf_without_stops(model):
    return ensembl_gtf(model, stop_rows=False)


def ucsc_gtf(model):
    return _gtf(model, f'gene_id "{model.transcript}"; transcript_id "{model.transcript}"; ')


def ensembl_gff3(model):
    gene, name = model.gene_id or model.gene + "-id", model.transcript
    head = f"ID=gene:{gene};Name={model.gene};biotype={model.gene_biotype};gene_id={gene}"
    own = f"ID=transcript:{name};Parent=gene:{gene};Name={model.gene}-201;biotype={model.biotype}"
    own += f";tag={','.join(('basic', *model.tags))};transcript_id={name}"
    yield from _rows(model, "gene", _span(model), head)
    yield from _rows(model, "mRNA", _span(model), own)
    yield from _rows(model, "CDS", model.coding, f"ID=CDS:p{name};Parent=transcript:{name}")
    yield "###\n"


def refseq_gff3(model):
    gene, name = model.gene, model.transcript
    shared = f"gene={gene};gene_synonym=X,Y;product=a protein%2C putative%3B gene=not"
    tags = ",".join(tag.replace("_", " ") for tag in model.tags)
    head = f"ID=gene-{gene};{shared};gene_biotype={model.gene_biotype}"
    own = f"ID=rna-{name};Parent=gene-{gene};{shared};tag={tags};transcript_id={name}"
    yield from _rows(model, "gene", _span(model), head)
    yield from _rows(model, "mRNA", _span(model), own)
    yield from _rows(model, "CDS", model.coding, f"ID=cds-p{name};Parent=rna-{name};{shared}")


def annotation_text(models, dialect=ensembl_gtf):
    return "".join(line for model in models for line in dialect(model))


def fasta(contigs, width=60):
    return "".join(
        f">{name}\n" + "".join(f"{dna[at : at + width]}\n" for at in range(0, len(dna), width))
        for name, dna in contigs.items()
    )


def two_bit(contigs):
    index, body = b"", b""
    offset = 16 + sum(len(name) + 5 for name in contigs)
    for name, dna in contigs.items():
        index += bytes([len(name)]) + name.encode() + struct.pack("<I", offset + len(body))
        unknown = [at for at, letter in enumerate(dna.upper()) if letter == "N"]
        numbers = [len(dna), len(unknown), *unknown, *[1] * len(unknown), 0, 0]
        digits = dna.upper().translate(str.maketrans("TCAGN", "01230")) + "0" * (-len(dna) % 4)
        body += struct.pack(f"<{len(numbers)}I", *numbers)
        body += int(digits, 4).to_bytes(len(digits) // 4)
    return struct.pack("<4I", 0x1A412743, 0, len(contigs), 0) + index + body


def write_inputs(folder, contigs, models, dialect=ensembl_gtf):
    """The paths of a genome and an annotation, under names that say nothing."""
    (folder / "genome.dat").write_text(fasta(contigs))
    (folder / "annotation.dat").write_text(annotation_text(models, dialect))
    return folder / "genome.dat", folder / "annotation.dat"
