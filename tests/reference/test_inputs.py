"""Genomes, annotations and reference files, in every form and with every fault."""

import gzip
import io
import json
import random
from dataclasses import replace

import pysam
import pytest

from gene_models import annotation_text, ensembl_gff3, fasta, lay_out, two_bit
from mutsift.errors import InputError
from mutsift.io import sources
from mutsift.reference import genome as genome_reader
from mutsift.reference import storage
from mutsift.reference.bare_cds import reference_from_cds
from mutsift.reference.build import build_reference
from mutsift.reference.changes import Changes
from mutsift.reference.genome import read_genome
from support import TEST_DATA, read_tsv, refusal, run

SKETCH = "ncgtATGCGAgtaagccttcagTGGCTGTAAgctaacgtacgt"
(FIRST, A), (SECOND, B) = lay_out(SKETCH), lay_out(SKETCH, "-", "B", "2")
CONTIGS = {"1": FIRST, "2": SECOND}
FASTA, GTF = fasta(CONTIGS, 20).encode(), annotation_text([A, B]).encode()


@pytest.fixture
def build(tmp_path):
    def run(genome=FASTA, annotation=GTF):
        (tmp_path / "genome.dat").write_bytes(genome)
        (tmp_path / "annotation.dat").write_bytes(annotation)
        return build_reference(tmp_path / "genome.dat", tmp_path / "annotation.dat")

    return run


def stored(reference):
    stream = io.BytesIO()
    storage.write_reference(reference, stream)
    return stream.getvalue()


def bgzip(data, folder):
    with pysam.BGZFile(str(folder / "packed"), "wb") as stream:
        stream.write(data)
    return (folder / "packed").read_bytes()


def test_every_form_of_a_genome_gives_the_same_bytes(build, tmp_path):
    expected = stored(build())
    for form in (
        gzip.compress(FASTA),
        bgzip(FASTA, tmp_path),
        two_bit(CONTIGS),
        FASTA.replace(b"\n", b"\r\n"),
        b"\n" + FASTA.upper().replace(b">2", b"\n>2 A>G fixed").rstrip(),
    ):
        assert stored(build(form)) == expected
    assert {path.name for path in tmp_path.iterdir()} == {"genome.dat", "annotation.dat", "packed"}


def test_every_form_of_an_annotation_gives_the_same_bytes(build):
    expected = stored(build())
    lines = GTF.splitlines(keepends=True)
    gff3 = annotation_text([A, B], ensembl_gff3).encode()
    for form in (
        gzip.compress(GTF),
        GTF.replace(b"\n", b"\r"),
        b"track name=genes\n\n" + GTF.replace(b"\n", b"\r\n"),
        b"".join(random.Random(1).sample(lines * 2, 2 * len(lines))).rstrip(),
        gff3.replace(b"Name=A;", b"Name=%41;") + b"##FASTA\n" + FASTA,
        gff3.replace(b"Parent=transcript:A-1", b"Parent=transcript:A-1,transcript:A-1"),
    ):
        assert stored(build(annotation=form)) == expected


@pytest.mark.parametrize("size", [1, 7, 200])
def test_block_edges_change_nothing(build, tmp_path, monkeypatch, size):
    expected = stored(build())
    monkeypatch.setattr(genome_reader, "BLOCK_BYTES", size)
    monkeypatch.setattr(sources, "BLOCK_BYTES", size + 4)
    assert stored(build()) == expected
    contigs = {name: dna.tobytes().decode() for name, dna in read_genome(tmp_path / "genome.dat")}
    assert contigs == CONTIGS
    with pytest.raises(InputError, match="line 15: GTF and GFF3 have 9"):
        build(annotation=GTF + b"2\tx\tCDS\t5")


@pytest.mark.parametrize(
    ("genome", "message"),
    [
        (b"", "empty"),
        (GTF, "neither FASTA nor 2bit"),
        (gzip.compress(FASTA)[:-12], "truncated"),
        (FASTA[:-8], "B reaches 39 on 2, which has 37 bases"),
        (FASTA[:40], r"middle of a line \(truncated\), without 2"),
        (two_bit(CONTIGS)[:-4], "truncated or damaged"),
        (two_bit(CONTIGS)[:20], "truncated or damaged"),
        (gzip.compress(two_bit(CONTIGS)), "compressed or piped"),
        (FASTA + FASTA, "two sequences are named 1"),
        (FASTA.replace(b">", b">scaffold"), r"\(scaffold1, scaffold2\).*\(1, 2\)"),
        (fasta({"1": "N" * 50}).encode(), "only N"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faulty_genomes_are_refused(build, genome, message):
    with pytest.raises(InputError, match=message):
        build(genome)


def test_bgzip_cut_between_blocks_is_refused(build, tmp_path):
    with pytest.raises(InputError, match="truncated"):
        build(bgzip(FASTA, tmp_path)[:-28])


@pytest.mark.parametrize(
    ("annotation", "message"),
    [
        (FASTA, "this is FASTA"),
        (b"##gff-version 3\n", "no CDS rows"),
        (GTF.replace(b"\t", b" "), "line 1: .* this line has 1"),
        (GTF[:-30], "line 14: .*truncated"),
        (GTF.replace(b"CDS\t5\t", b"CDS\t5.0\t"), "line 5: the start, '5.0'"),
        (GTF.replace(b"CDS\t5\t", b"CDS\t50\t"), "line 5: the start, 50, is after"),
        (GTF.replace(b"CDS\t5\t10", b"CDS\t5\t9999999"), "over 1,000,000 coding bases in A-1"),
        (GTF.replace(b"+\t0", b".\t0"), "line 5: the strand"),
        (GTF.replace(b"+\t0", b"+\t3"), "line 5: the phase"),
        (GTF.replace(b"transcript_id", b"name"), "line 5: this row has no transcript_id"),
        (GTF.replace(b"protein_coding", b"pseudogene"), "every gene with a CDS is left out"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faulty_annotations_are_refused(build, annotation, message):
    with pytest.raises(InputError, match=message):
        build(annotation=annotation)


def test_a_stored_reference_comes_back_whole_or_is_refused(build, tmp_path, monkeypatch):
    reference, path = build(FASTA.replace(b">1", b">CM01.1 chromosome 1")), tmp_path / "ref"
    whole = stored(reference)
    path.write_bytes(whole)
    assert stored(storage.open_reference(path)) == whole
    assert storage.open_reference(path).contigs.find(["chr1"]).tolist() == [0]
    for broken in (b"", FASTA, whole[:6], whole[: len(whole) // 2], whole[:-1]):
        path.write_bytes(broken)
        with pytest.raises(InputError, match="not a mutsift reference file, or not the whole"):
            storage.open_reference(path)
    with monkeypatch.context() as later:
        later.setattr(storage, "FILE", replace(storage.FILE, version=2))
        path.write_bytes(stored(reference))
    with pytest.raises(InputError, match="from a later mutsift"):
        storage.open_reference(path)


def test_the_command_gives_the_same_bytes_from_a_pipe_and_one_thread(tmp_path, toy_reference):
    run(
        "reference-builder",
        *("--genome", "-", "--annotation", TEST_DATA / "annotation.gtf", "--threads", 1),
        *("-o", tmp_path / "ref", "--genes-out", tmp_path / "genes"),
        *("--summary", tmp_path / "summary"),
        stdin=(TEST_DATA / "genome.fa").read_bytes(),
    )
    assert (tmp_path / "ref").read_bytes() == toy_reference.read_bytes()
    genes, summary = read_tsv(tmp_path / "genes"), json.loads((tmp_path / "summary").read_text())
    assert (
        summary["genes_read"]
        == len(genes)
        == (TEST_DATA / "annotation.gtf").read_text().count("\tgene\t")
    )
    assert summary["chosen_by"] == genes["chosen_by"].value_counts().to_dict()


def test_the_command_refuses_in_one_message(tmp_path):
    genome = ("--genome", TEST_DATA / "genome.fa")
    assert "Give both" in refusal("reference-builder", *genome, output=tmp_path / "ref")
    swapped = (*genome, "--annotation", genome[1])
    assert "this is FASTA" in refusal("reference-builder", *swapped, output=tmp_path / "ref")


def test_bare_coding_sequences_are_genes(tmp_path):
    (tmp_path / "cds").write_text(">one of two\naugcga\nugguaa\n>two\nATGAAA\n")
    reference = reference_from_cds(tmp_path / "cds")
    assert reference.genes[["gene", "codons"]].to_numpy().tolist() == [["one", 4], ["two", 2]]
    changes = Changes.possible_at(
        reference, reference.sites_of(reference.find_genes(["one"])), "nucleotide"
    )
    assert changes.names().to_pylist()[9:12] == ["p.R2=", "p.R2G", "p.R2*"]
    assert set(changes.site[~changes.has_context]) == {0, 11}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (">a\n>b\nATG\n", "a has no sequence"),
        (">a\nMEEPQS\n", "'E' at position 2"),
        (">a\nATGAA\n", "5 bases"),
        (">a\nATGTAGAAATAA\n", r"stop \(TAG\) at codon 2"),
    ],
)
def test_what_is_no_coding_sequence_is_refused(tmp_path, text, message):
    (tmp_path / "cds").write_text(text)
    with pytest.raises(InputError, match=message):
        reference_from_cds(tmp_path / "cds")
