import numpy as np
import pysam
import pytest
from Bio import SeqIO

from mutsift.reference.storage import open_reference
from mutsift.simulation.demo import SEED, write_demo_inputs
from mutsift.simulation.genome import GenomePlan, simulate_genome
from support import TEST_DATA, read_tsv


@pytest.fixture(scope="module")
def maf():
    rows = read_tsv(TEST_DATA / "cohort.maf")
    patient = read_tsv(TEST_DATA / "samples.tsv").set_index("sample")["patient"]
    return rows.assign(patient=patient[rows["Tumor_Sample_Barcode"]].to_numpy())


def test_the_committed_files_are_what_the_code_makes(tmp_path):
    write_demo_inputs(tmp_path)
    made = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(made) == 12
    for path in made:
        committed = TEST_DATA / path.relative_to(tmp_path)
        assert path.read_bytes() == committed.read_bytes(), (
            f"{path.name} is out of date: run `python -m mutsift.simulation.demo test-data`"
        )


def test_the_builder_finds_the_simulated_transcripts(toy_reference):
    simulated = simulate_genome(GenomePlan(), SEED).reference()
    built, sites = open_reference(toy_reference), np.arange(simulated.splice_bounds[-1])
    assert built.genes["transcript"].tolist() == simulated.genes["transcript"].tolist()
    assert np.array_equal(built.codes, simulated.codes)
    assert np.array_equal(built.intervals.loci(sites), simulated.intervals.loci(sites))


def test_reference_alleles_are_in_the_genome(maf):
    with (TEST_DATA / "genome.fa").open() as stream:
        genome = SeqIO.to_dict(SeqIO.parse(stream, "fasta"))
    rows = maf[maf["Variant_Type"] != "INS"]
    alleles = rows[["Chromosome", "Start_Position", "Reference_Allele"]].to_numpy().tolist()
    for path in TEST_DATA.glob("vcf/*.vcf"):
        alleles += [(call.chrom, call.pos, call.ref) for call in pysam.VariantFile(str(path))]
    assert len(alleles) > len(rows)
    for chrom, start, ref in alleles:
        assert genome[str(chrom)].seq[start - 1 : start - 1 + len(ref)] == ref


def test_planted_counts_are_exact(maf):
    truth = read_tsv(TEST_DATA / "truth.tsv")
    drivers = truth[truth["label"] == "driver"].merge(
        maf[maf["FILTER"] == "PASS"].astype({"Chromosome": str}),
        left_on=["chrom", "pos", "ref", "alt"],
        right_on=["Chromosome", "Start_Position", "Reference_Allele", "Tumor_Seq_Allele2"],
    )
    seen = drivers.groupby(["gene", "mutation"])["patient"].nunique()
    planted = read_tsv(TEST_DATA / "planted.tsv").set_index(["gene", "mutation"])["patients"]
    others = maf[maf["Variant_Type"] != "SNP"].groupby(["Hugo_Symbol", "HGVSp_Short"])["patient"]
    others = others.nunique().loc[lambda counts: counts.index.isin(planted.index)]
    assert seen.to_dict() | others.to_dict() == planted.to_dict()
    assert len(others) > 30
    assert (planted >= 2).sum() >= 60
