"""Simulated mutations as a caller reports them: MAF columns and Mutect2-style VCFs."""

from typing import BinaryIO

import numpy as np
import pandas as pd

from mutsift.arrays import run_starts
from mutsift.reference.alleles import LETTERS, Alleles
from mutsift.reference.changes import Changes
from mutsift.reference.codons import SPLICE
from mutsift.reference.contexts import BASES
from mutsift.reference.contigs import Contigs, locus
from mutsift.reference.events import Events
from mutsift.reference.index import Reference
from mutsift.reference.sequences import Sequences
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
            **_reads(mutations["vaf"], random),
        }
    )


def annotate_events(
    reference: Reference, calls: pd.DataFrame, random: np.random.Generator
) -> pd.DataFrame:
    """The same for an `IndelSimulator`'s calls, of those that change a gene."""
    ref, alt = (
        Sequences.of_text(calls[c].str.strip("-").tolist(), LETTERS) for c in ("ref", "alt")
    )
    start = locus(reference.contigs.find(calls["chrom"]), calls["pos"].to_numpy())
    alleles = Alleles.of(start + (ref.lengths == 0), ref, alt).aligned(reference)
    events, row = Events.of_alleles(reference, alleles)
    events, calls = events.take(run_starts(row)), calls.take(row[run_starts(row)])
    growth, size = events.alleles.growth, events.alleles.ref.lengths
    kind = np.where(growth > 0, "Ins", "Del")
    classification = np.where(
        events.is_splice | (growth == 0),
        np.take(CLASSIFICATIONS, np.where(events.consequence > SPLICE, 0, events.consequence)),
        np.char.add(np.where(growth % 3, "Frame_Shift_", "In_Frame_"), kind),
    )
    return pd.DataFrame(
        {
            "Hugo_Symbol": reference.genes["gene"].array[events.gene],
            "Chromosome": calls["chrom"],
            "Start_Position": calls["pos"],
            "End_Position": calls["pos"] + np.abs(size - 1),
            "Variant_Classification": classification,
            "Variant_Type": np.where(growth == 0, "DNP", np.char.upper(kind)),
            "Reference_Allele": calls["ref"],
            "Tumor_Seq_Allele2": calls["alt"],
            "Tumor_Sample_Barcode": calls["sample"].astype(str),
            "HGVSp_Short": np.where(events.is_splice, "", events.names().to_pylist()),
            **_reads(calls["vaf"], random),
        }
    )


def _reads(vaf: pd.Series, random: np.random.Generator) -> dict[str, object]:
    depth = 30 + random.negative_binomial(4, 0.05, len(vaf))
    alt_count = np.maximum(random.binomial(depth, vaf), 3)
    return {"t_ref_count": depth - alt_count, "t_alt_count": alt_count, "FILTER": "PASS"}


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
