"""Simulated calls widened to the 110 columns of an annotated MAF, about 850 bytes a row."""

from typing import BinaryIO

import numpy as np
import pandas as pd

from mutsift.simulation.annotation import joined, write_lines

COLUMNS = """
    Hugo_Symbol Entrez_Gene_Id Center NCBI_Build Chromosome Start_Position End_Position Strand
    Variant_Classification Variant_Type Reference_Allele Tumor_Seq_Allele1 Tumor_Seq_Allele2
    dbSNP_RS dbSNP_Val_Status Tumor_Sample_Barcode Matched_Norm_Sample_Barcode
    Match_Norm_Seq_Allele1 Match_Norm_Seq_Allele2 Tumor_Validation_Allele1 Tumor_Validation_Allele2
    Match_Norm_Validation_Allele1 Match_Norm_Validation_Allele2 Verification_Status
    Validation_Status Mutation_Status Sequencing_Phase Sequence_Source Validation_Method Score
    BAM_File Sequencer Tumor_Sample_UUID Matched_Norm_Sample_UUID HGVSc HGVSp HGVSp_Short
    Transcript_ID Exon_Number t_depth t_ref_count t_alt_count n_depth n_ref_count n_alt_count
    all_effects Allele Gene Feature Feature_type Consequence cDNA_position CDS_position
    Protein_position Amino_acids Codons Existing_variation ALLELE_NUM DISTANCE SYMBOL SYMBOL_SOURCE
    HGNC_ID BIOTYPE CANONICAL CCDS ENSP SWISSPROT TREMBL UNIPARC RefSeq SIFT PolyPhen EXON INTRON
    DOMAINS GMAF AFR_MAF AMR_MAF ASN_MAF EAS_MAF EUR_MAF SAS_MAF AA_MAF EA_MAF CLIN_SIG SOMATIC
    PUBMED MOTIF_NAME MOTIF_POS HIGH_INF_POS MOTIF_SCORE_CHANGE IMPACT PICK VARIANT_CLASS TSL
    HGVS_OFFSET PHENO MINIMISED ExAC_AF ExAC_AF_AFR ExAC_AF_AMR ExAC_AF_EAS ExAC_AF_FIN ExAC_AF_NFE
    GENE_PHENO FILTER COSMIC CENTERS CONTEXT NCALLERS
""".split()  # noqa: SIM905
HEADER = ("\t".join(COLUMNS) + "\n").encode()

_POSITIONS = ("cDNA_position", "CDS_position", "Protein_position")
_CONSTANTS = {
    "NCBI_Build": "simulated",
    "Strand": "+",
    "Mutation_Status": "Somatic",
    "Sequence_Source": "WXS",
    "Feature_type": "Transcript",
    "BIOTYPE": "protein_coding",
    "CANONICAL": "YES",
    "CENTERS": "CALLER1|CALLER2|CALLER3|CALLER4",
    "NCALLERS": "4",
}


def write_wide_rows(rows: pd.DataFrame, random: np.random.Generator, stream: BinaryIO) -> None:
    """`rows` come from `annotate`. The filler varies, so that it costs gzip some work."""

    def number(digits: int) -> np.ndarray:
        return random.integers(10 ** (digits - 1), 10**digits, len(rows))

    gene, transcript, ref = rows["Hugo_Symbol"], rows["Transcript_ID"], rows["Reference_Allele"]
    # Annotated MAFs write a silent change as p.L159L, and MutaGene reads no other spelling.
    protein = rows["HGVSp_Short"].str.replace(r"^p\.(.)(\d+)=$", r"p.\1\2\1", regex=True)
    consequence = rows["Variant_Classification"].str.lower() + "_variant"
    effect = joined(gene, consequence, protein, transcript, "", separator=",")
    normal_depth = number(2)
    cells = {
        **_CONSTANTS,
        **dict(rows.items()),
        **dict.fromkeys(
            ["Tumor_Seq_Allele1", "Match_Norm_Seq_Allele1", "Match_Norm_Seq_Allele2"], ref
        ),
        **dict.fromkeys(["HGVSp", "HGVSp_Short"], protein),
        **dict.fromkeys(["n_depth", "n_ref_count"], normal_depth),
        **dict.fromkeys(["Gene", "Feature", "ENSP", "CCDS", "UNIPARC"], transcript),
        **{name: joined(number(3), "/", number(4)) for name in _POSITIONS},
        "Matched_Norm_Sample_Barcode": rows["Tumor_Sample_Barcode"] + "-N",
        "Tumor_Sample_UUID": rows["Tumor_Sample_Barcode"] + "-T-ALIQUOT",
        "Matched_Norm_Sample_UUID": rows["Tumor_Sample_Barcode"] + "-N-ALIQUOT",
        "t_depth": rows["t_ref_count"] + rows["t_alt_count"],
        "n_alt_count": "0",
        "all_effects": joined(effect, ";", effect, number(6), ";", effect, number(6), ";"),
        "Allele": rows["Tumor_Seq_Allele2"],
        "Consequence": consequence,
        "SYMBOL": gene,
        "SIFT": joined("tolerated(0.", number(2), ")"),
        "PolyPhen": joined("possibly_damaging(0.", number(3), ")"),
        "DOMAINS": joined("Domain_family:DF", number(5), ",Superfamily_domains:SF", number(5)),
    }
    write_lines([cells.get(name, ".") for name in COLUMNS], stream)
