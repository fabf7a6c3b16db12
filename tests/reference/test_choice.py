"""Which transcript each gene gets, and the account of the genes that get none."""

from dataclasses import replace

import numpy as np
import pytest

import gene_models
from gene_models import lay_out, write_inputs
from mutsift.errors import InputError
from mutsift.reference import choice
from mutsift.reference.build import build_with_summary
from mutsift.reference.changes import Changes

SKETCH = "ccgtATGCGAgtaagccttcagTGGCTGgtaagccttcagAAACCCTAAgcta"
DNA, FULL = lay_out(SKETCH, transcript="ENST01.4")
SHORT = replace(FULL, transcript="ENST02.1", coding=FULL.coding[:6] + FULL.coding[12:])
# Reads into the first intron, to its TAA.
STOPPED = replace(FULL, transcript="ENST03.1", coding=[5, 6, 7, 12, 13, 14, *FULL.coding[6:]])


@pytest.fixture
def build(tmp_path):
    def run(models, contigs=None, listed=None, dialect=gene_models.ensembl_gtf):
        inputs = write_inputs(tmp_path, contigs or {"1": DNA}, models, dialect)
        (tmp_path / "list").write_text(listed or "")
        result = build_with_summary(*inputs, listed and tmp_path / "list")
        summary = result.summary
        assert summary["genes_read"] == summary["genes_used"] + sum(summary["left_out"].values())
        assert result.reference.genes["gene"].is_unique
        return result

    return run


def chosen(result):
    return result.reference.genes[["transcript", "chosen_by"]].to_numpy().tolist()


@pytest.mark.parametrize("dialect", ["ensembl_gtf", "ensembl_gff3", "refseq_gff3"])
@pytest.mark.parametrize(
    ("short_tags", "full_tags", "expected"),
    [
        (["MANE_Select"], ["Ensembl_canonical"], ["ENST02.1", "mane_select"]),
        (["RefSeq_Select"], ["MANE_Plus_Clinical"], ["ENST02.1", "refseq_select"]),
        (["appris_principal_1"], ["CCDS"], ["ENST02.1", "appris_principal"]),
        (["CCDS"], ["appris_alternative_2"], ["ENST02.1", "ccds"]),
        ([], [], ["ENST01.4", "longest_complete"]),
    ],
)
def test_tags_outrank_length(build, dialect, short_tags, full_tags, expected):
    models = [replace(SHORT, tags=short_tags), replace(FULL, tags=full_tags)]
    assert chosen(build(models, dialect=getattr(gene_models, dialect))) == [expected]


@pytest.mark.parametrize(
    "flaw",
    [
        {"biotype": "nonsense_mediated_decay"},
        {"tags": ["cds_start_NF"]},
        {"coding": FULL.coding[3:]},
    ],
)
def test_a_longer_transcript_loses_if_it_is_incomplete_or_decays(build, flaw):
    assert chosen(build([replace(FULL, **flaw), SHORT])) == [["ENST02.1", "longest_complete"]]


@pytest.mark.parametrize(
    ("row", "full_tags", "expected"),
    [
        ("OLD\tENST02\t15", ["appris_principal_1"], ["ENST02.1", "customary"]),
        ("A\tNM_5\t15", ["CCDS"], ["ENST02.1", "customary_length"]),
        ("A\tENST02\t18", [], ["ENST01.4", "longest_complete"]),
        ("A\tENST02\t15", ["MANE_Select"], ["ENST01.4", "mane_select"]),
    ],
)
def test_the_customary_transcript_at_its_known_length(
    build, tmp_path, monkeypatch, row, full_tags, expected
):
    monkeypatch.setattr(choice, "CUSTOMARY", tmp_path / "usual")
    choice.CUSTOMARY.write_text(f"gene\ttranscript\tlength\n{row}\n")
    models = [SHORT, replace(FULL, tags=full_tags)]
    assert chosen(build(models, dialect=gene_models.gtf_without_stops)) == [expected]


@pytest.mark.parametrize(
    ("tags", "rule", "names"),
    [
        ([], "longest_complete", {"p.M1=": "silent", "p.M1L": "start_lost", "p.M1P": "start_lost"}),
        (["cds_start_NF"], "longest", {"p.L1=": "silent", "p.L1M": "missense"}),
    ],
)
def test_a_cug_starts_a_complete_transcript_but_no_fragment(build, tags, rule, names):
    dna, model = lay_out(SKETCH.replace("ATG", "CTG"), transcript="T1", tags=tags)
    result = build([model], {"1": dna})
    first = Changes.possible_at(result.reference, np.arange(3), "codon").columns()
    found = dict(zip(first["mutation"].to_pylist(), first["consequence"].to_pylist(), strict=True))
    assert chosen(result) == [["T1", rule]]
    assert names.items() <= found.items()


def test_renamed_genes_are_found_under_either_symbol(build):
    genes = {"WHSC1": "", "MRE11": "", "RP11-1": "ENSG00000167548.10", "Mll3": ""}
    models = [replace(FULL, gene=g, gene_id=id_, transcript=f"{g}-1") for g, id_ in genes.items()]
    reference = build(models).reference
    asked = ["NSD2", "mre11a", "MLL2", "KMT2D", "ENSG00000109685", "KMT2C", "NSD3"]
    names = [*reference.genes["gene"], None]
    found = [names[row] for row in reference.gene_rows(asked)]
    assert found == ["WHSC1", "MRE11", "RP11-1", "RP11-1", "WHSC1", None, None]


def test_the_list_is_a_preference_that_ignores_versions(build):
    other = replace(FULL, gene="B", transcript="ENST09.1", tags=["Ensembl_canonical"])
    models = [replace(FULL, tags=["MANE_Select"]), SHORT, other]
    result = build(models, listed="enst02.7\nENST77\nENST01\n")
    assert chosen(result) == [["ENST02.1", "list"], ["ENST09.1", "ensembl_canonical"]]
    assert result.summary["listed_not_found"] == ["ENST77"]
    assert result.summary["listed_not_used"] == ["ENST01.4"]
    with pytest.raises(InputError, match=r"none of these coding transcripts \(NM_1\).*ENST01"):
        build(models, listed="NM_1\n")


def test_a_transcript_with_a_stop_loses_to_the_next(build):
    result = build([replace(STOPPED, tags=["MANE_Select"]), SHORT])
    assert chosen(result) == [["ENST02.1", "longest_complete"]]
    assert result.summary["transcripts_replaced"] == ["ENST03.1"]


def test_many_stops_mean_another_build(build):
    broken = [replace(STOPPED, gene=name, transcript=name) for name in "BCD"]
    with pytest.raises(InputError, match=r"3 of 4 transcripts .* different builds"):
        build([FULL, *broken])


def test_selenocysteine_must_be_marked_where_the_annotation_marks_any(build):
    dna, model = lay_out("ccgtATGTGACGATAAgcta", transcript="T1")
    unmarked = replace(model, gene="B", transcript="T2")
    assert build([model, unmarked], {"1": dna}).summary["selenoproteins"] == ["A", "B"]
    summary = build([replace(model, tags=["seleno"]), unmarked], {"1": dna}).summary
    assert summary["selenoproteins"] == ["A"]
    assert summary["genes_left_out"] == {"internal_stop": ["B"]}


def test_every_gene_is_used_or_counted_under_a_reason(build):
    def gene(name, base=FULL, **changes):
        return replace(base, gene=name, transcript=f"{name}-1", **changes)

    models = [
        gene("A"),
        gene("MT-ND1", chrom="MT"),
        gene("IGHV1", gene_biotype="IG_V_gene"),
        gene("CASP12", gene_biotype="polymorphic_pseudogene"),
        gene("FAR", chrom="KI270728.1"),
        gene("MASKED", chrom="2"),
        gene("STOPPED", STOPPED),
        gene("TINY", coding=[5, 6]),
    ]
    summary = build(models, {"chr1": DNA, "chr2": "N" * 99, "chrM": DNA}).summary
    assert summary["genes_left_out"] == {
        "mitochondrial": ["MT-ND1"],
        "immune_receptor_segment": ["IGHV1"],
        "not_protein_coding": ["CASP12"],
        "contig_not_in_genome": ["FAR"],
        "sequence_unknown": ["MASKED"],
        "internal_stop": ["STOPPED"],
        "no_cds": ["TINY"],
    }


@pytest.mark.parametrize(
    ("chrom", "gene_id"),
    [("Y", "ENSG05.2_PAR_Y"), ("Y", "ENSG05.2"), ("Y", "ENSG99"), ("HG1_PATCH", "ENSG99")],
)
def test_copies_on_y_and_on_patches_give_way(build, chrom, gene_id):
    copy = replace(FULL, chrom=chrom, gene_id=gene_id, tags=["MANE_Select"])
    original = replace(SHORT, chrom="X", gene_id="ENSG05.2")
    result = build([copy, original], {chrom: DNA, "X": DNA})
    assert result.reference.genes["chrom"].tolist() == ["X"]
    assert result.summary["left_out"] == {"repeats_another_gene": 1}


def test_a_namesake_on_another_chromosome_keeps_its_place(build):
    models = [FULL, replace(SHORT, chrom="2", gene_id="ENSG07")]
    genes = build(models, {"1": DNA, "2": DNA}).reference.genes
    assert genes["gene"].tolist() == ["A", "A_ENSG07"]


def test_isoforms_without_a_gene_are_one_gene(build):
    dna, opposite = lay_out(SKETCH, "-", transcript="uc009zzz.1", offset=len(DNA))
    result = build([SHORT, FULL, opposite], {"1": DNA + dna}, dialect=gene_models.ucsc_gtf)
    assert result.reference.genes["gene"].tolist() == ["ENST01.4", "uc009zzz.1"]


@pytest.mark.parametrize(
    ("header", "chrom", "asked"),
    [
        ("chr17", "NC_000017.11", "17"),
        ("NC_000086.8", "chrX", "X"),
        ("NC_051336.1 Rattus norvegicus chromosome 1, mRatBN7.2", "1", "chr1"),
        ("chrUn_KI270742v1", "KI270742.1", "KI270742.1"),
        ("2L", "chr2L", "chr2L"),
    ],
)
def test_contigs_are_matched_under_their_aliases(build, header, chrom, asked):
    reference = build([replace(FULL, chrom=chrom)], {"other": "ACGT", header: DNA}).reference
    assert reference.genes["chrom"].tolist() == header.split()[:1]
    assert reference.contigs.find([asked, chrom, "9"]).tolist() == [1, 1, -1]


def test_refseq_names_its_own_accessions(build):
    def with_region(model):
        yield "NC_006583.3\tRefSeq\tregion\t1\t53\t.\t+\t.\tID=r;Name=1;genome=chromosome\n"
        yield from gene_models.refseq_gff3(model)

    result = build([replace(FULL, chrom="NC_006583.3")], {"chr1": DNA}, dialect=with_region)
    assert result.reference.contigs.find(["NC_006583.3"]).tolist() == [0]
