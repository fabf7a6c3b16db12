"""Published annotations on real sequence. Protein lengths are those of the curated proteins."""

import numpy as np
import pyarrow as pa
import pysam
import pytest

from mutsift.errors import InputError
from mutsift.reference import build, survey
from mutsift.reference.changes import Changes
from mutsift.reference.genome import Record
from mutsift.reference.storage import open_reference
from support import REAL_DATA, needs_real_data

pytestmark = needs_real_data
REFERENCES, EXCERPTS = REAL_DATA / "reference", REAL_DATA / "formats" / "annotation"


def position_of(reference, gene, mutation):
    sites = reference.sites_of(reference.find_genes([gene]))
    table = pa.table(Changes.possible_at(reference, sites, "nucleotide").columns()).to_pandas()
    return table[table["mutation"] == mutation][["chrom", "pos", "ref", "alt"]].to_numpy().tolist()


def test_known_hotspots_on_grch37(grch37_reference):
    reference = open_reference(grch37_reference)
    assert (reference.contigs.build, len(reference.genes)) == ("GRCh37", 3247)
    assert position_of(reference, "BRAF", "p.V600E") == [["7", 140453136, "A", "T"]]
    assert position_of(reference, "TP53", "p.R175H") == [["17", 7578406, "C", "T"]]
    assert position_of(reference, "TP53", "c.375+1G>A") == [["17", 7579311, "C", "T"]]


def test_known_hotspots_on_grch38():
    names = ("GRCh38.partial.fa.gz", "GRCh38.gtf.gz", "GRCh38.transcripts.txt")
    reference = build.build_reference(*(REFERENCES / name for name in names))
    assert (reference.contigs.build, len(reference.genes)) == ("GRCh38", 3251)
    assert position_of(reference, "BRAF", "p.V600E") == [["7", 140753336, "A", "T"]]


def test_the_usual_names_without_a_list(build_on):
    reference = build_on("GRCh37", ["9", "20"], REFERENCES / "GRCh37.gtf.gz")
    assert position_of(reference, "GNAS", "p.R201H") == [["20", 57484421, "G", "A"]]
    assert position_of(reference, "CDKN2A", "p.R80*") == [["9", 21971120, "G", "A"]]


@pytest.fixture
def build_on(monkeypatch):
    """Builds on some chromosomes only, since reading a whole genome takes seconds."""

    def run(name, chromosomes, annotation):
        path = REFERENCES / f"{name}.partial.fa.gz"
        with pysam.FastaFile(str(path)) as genome:
            records = [
                Record(chrom, "", np.frombuffer(genome.fetch(chrom).encode(), np.uint8))
                for chrom in chromosomes
            ]
        monkeypatch.setattr(survey, "read_records", lambda _: records)
        return build.build_reference(path, annotation)

    return run


@pytest.mark.parametrize(
    ("excerpt", "name", "chrom", "gene", "transcript", "residues"),
    [
        ("ensembl104_grch38.gtf", "GRCh38", "17", "BRCA1", "ENST00000357654", 1863),
        ("ensembl75_grch37.head.gtf.gz", "GRCh37", "1", "NOC2L", "ENST00000327044", 749),
        ("gencode.gff3", "GRCh38", "1", "OR4F5", "ENST00000335137.4", 305),
        ("gencode.v19.PIK3CA.gtf", "GRCh37", "3", "PIK3CA", "ENST00000263967.3", 1068),
        ("refseq_grch37_BRAF.gff3.gz", "GRCh37", "7", "BRAF", "NM_004333.4", 766),
        ("refseq_grch38.p14.gff3", "GRCh38", "17", "BRCA1", "NM_007294.4", 1863),
    ],
)
def test_each_dialect(build_on, excerpt, name, chrom, gene, transcript, residues):
    genes = build_on(name, [chrom], EXCERPTS / excerpt).genes.set_index("gene")
    assert genes.loc[gene, ["transcript", "codons"]].tolist() == [transcript, residues + 1]


def test_a_gene_that_the_partial_genome_lacks(build_on):
    with pytest.raises(InputError, match="only N"):
        build_on("GRCh37", ["3"], EXCERPTS / "gencode.v19.CNTN4.gtf.gz")


def test_the_other_build_is_refused(build_on):
    with pytest.raises(InputError, match="different builds"):
        build_on("GRCh37", ["20"], REFERENCES / "GRCh38.gtf.gz")
