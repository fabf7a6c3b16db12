"""Simulated mutations as a caller reports them: MAF columns and Mutect2-style VCFs."""

from typing import BinaryIO

import numpy as np
import pandas as pd

from mutsift.reference.changes import Changes
from mutsift.reference.codons import SPLICE
from mutsift.reference.contexts import BASES
from mutsift.reference.contigs import Contigs
from mutsift.reference.index import Reference
from mutsift.simulation.annotation import joined, write_lines

# In the order of `codons.CONSEQUENCES`.
CLASSIFICATIONS = (
    "Missense_Mutation",
    "Nonsense_Mutation",
    "Silent",
    "Nonstop_Mutation",
    "Translation_Start_Site",
    "Splice_Site",
)


def annotate(
    reference: Reference, mutations: pd.DataFrame, random: np.random.Generator
) -> pd.DataFrame:
    """The MAF rows of a `SimulatedCohort`'s mutations, with read counts drawn around each VAF."""
    changes = Changes(reference, mutations["substitution"].to_numpy())
    names, is_splice = changes.names().to_pandas(), changes.consequence == SPLICE
    letters = pd.array(list(BASES), dtype=str)
    in_cdna = joined(
        *("c.", changes.codon_number * 3 - 2 + changes.site % 3),
        *(letters[reference.base_at(changes.site)], ">", letters[changes.ids & 3]),
    ).to_pandas()
    depth = 30 + random.negative_binomial(4, 0.05, len(changes))
    alt_count = np.maximum(random.binomial(depth, mutations["vaf"]), 3)
    return pd.DataFrame(
        {
            "Hugo_Symbol": reference.genes["gene"].array[changes.gene],
            "Chromosome": mutations["chrom"].astype(str).array,
            "Start_Position": mutations["pos"].to_numpy(),
            "End_Position": mutations["pos"].to_numpy(),
            "Variant_Classification": pd.array(CLASSIFICATIONS, dtype=str)[changes.consequence],
            "Variant_Type": "SNP",
            "Reference_Allele": mutations["ref"].astype(str).array,
            "Tumor_Seq_Allele2": mutations["alt"].astype(str).array,
            "Tumor_Sample_Barcode": mutations["sample"].astype(str).array,
            "HGVSc": in_cdna.mask(is_splice, names),
            "HGVSp_Short": names.mask(is_splice, ""),
            "Transcript_ID": reference.genes["transcript"].array[changes.gene],
            "t_ref_count": depth - alt_count,
            "t_alt_count": alt_count,
            "FILTER": "PASS",
        }
    )


def as_deletions(rows: pd.DataFrame) -> pd.DataFrame:
    """The loss of each substituted base."""
    return _as_indels(rows, "Del").assign(Tumor_Seq_Allele2="-")


def as_insertions(rows: pd.DataFrame) -> pd.DataFrame:
    """Each new base put after the old one, not in its place."""
    return _as_indels(rows, "Ins").assign(Reference_Allele="-", End_Position=rows.End_Position + 1)


def _as_indels(rows: pd.DataFrame, kind: str) -> pd.DataFrame:
    return rows.assign(
        Variant_Classification=f"Frame_Shift_{kind}",
        Variant_Type=kind.upper(),
        HGVSc="",
        HGVSp_Short="",
    )


def write_vcf(rows: pd.DataFrame, contigs: Contigs, stream: BinaryIO) -> None:
    """Write one sample's substitutions, given as MAF rows, beside an unmutated normal."""
    sample = rows["Tumor_Sample_Barcode"].iloc[0]
    header = [
        "##fileformat=VCFv4.2",
        '##FILTER=<ID=PASS,Description="All filters passed">',
        '##FILTER=<ID=weak_evidence,Description="Too few reads support the call">',
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
        '##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Reads of each allele">',
        '##FORMAT=<ID=AF,Number=A,Type=Float,Description="Allele fraction">',
        '##FORMAT=<ID=DP,Number=1,Type=Integer,Description="Read depth">',
        '##INFO=<ID=DP,Number=1,Type=Integer,Description="Read depth of all samples">',
        *map("##contig=<ID={},length={}>".format, contigs.names, contigs.lengths),
        f"##normal_sample={sample}-N",
        "##source=Mutect2",
        f"##tumor_sample={sample}",
        f"#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{sample}\t{sample}-N\n",
    ]
    stream.write("\n".join(header).encode())
    rows = rows.take(np.lexsort((rows["Start_Position"], contigs.find(rows["Chromosome"]))))
    old, new = rows["t_ref_count"].to_numpy(), rows["t_alt_count"].to_numpy()
    tumour = joined("0/1:", old, ",", new, ":", (new / (old + new)).round(3), ":", old + new)
    cells = [
        *(rows["Chromosome"], rows["Start_Position"], "."),
        *(rows["Reference_Allele"], rows["Tumor_Seq_Allele2"], ".", rows["FILTER"]),
        *(joined("DP=", old + new + 40), "GT:AD:AF:DP", tumour, "0/0:40,0:0.02:40"),
    ]
    write_lines(cells, stream)
