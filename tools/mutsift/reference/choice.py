"""Which transcript stands for each gene, and why a gene may have none."""

from enum import StrEnum
from pathlib import Path

import numpy as np
import pandas as pd

from mutsift.io.lists import read_names
from mutsift.io.sources import TableLike, name_of
from mutsift.reference.contigs import is_chromosome, plain_name
from mutsift.reference.gene_names import VERSIONED_ACCESSION
from mutsift.reference.index import report_unknown

TRANSCRIPT_HEADERS = ("transcript", "transcript_id", "transcripts", "enst_id", "isoform_override")
UNLISTED = np.iinfo(np.int32).max
CUSTOMARY = Path(__file__).with_name("customary_transcripts.tsv.gz")
_PREFERENCES = (
    "mane_select",
    "ensembl_canonical",
    "refseq_select",
    "customary",
    "customary_length",
    "appris_principal",
    "ccds",
)
_IMMUNE = r"^(?:IG|TR)_|^[VDJC]_(?:segment|region)"
_NOT_CODING = r"pseudo|ncRNA|misc_RNA|antisense|processed_transcript|artifact"


class LeftOut(StrEnum):
    """Why a gene of the annotation is not in the reference."""

    MITOCHONDRIAL = "mitochondrial"
    IMMUNE_SEGMENT = "immune_receptor_segment"
    NOT_CODING = "not_protein_coding"
    NO_CDS = "no_cds"
    NO_CONTIG = "contig_not_in_genome"
    NO_SEQUENCE = "sequence_unknown"
    INTERNAL_STOP = "internal_stop"
    REPEAT = "repeats_another_gene"


def _unversioned(ids: pd.Series) -> pd.Series:
    """Only known accessions are cut: in AT1G01010.2, the number names an isoform."""
    return ids.str.upper().str.replace(VERSIONED_ACCESSION.pattern, r"\1", regex=True)


def list_places(transcripts: pd.DataFrame, path: TableLike | None) -> tuple[pd.Series, list[str]]:
    """Each transcript's place in the user's list, and the listed IDs that match nothing."""
    if path is None:
        return pd.Series(UNLISTED, transcripts.index), []
    names, ids = read_names(path, TRANSCRIPT_HEADERS), transcripts["transcript"]
    wanted, known = _unversioned(pd.Series(names)), _unversioned(ids)
    places = {name: place for place, name in reversed(list(enumerate(wanted)))}
    is_known = wanted.isin(known).to_numpy()
    unmatched = report_unknown(
        names, is_known, "coding transcripts", "the annotation", ids, name_of(path)
    )
    return known.map(places).fillna(UNLISTED).astype(np.int64), unmatched


def with_customary_lengths(transcripts: pd.DataFrame) -> pd.DataFrame:
    """Adds the coding length of the human transcript by which cancer cohorts name mutations."""
    usual = pd.read_csv(CUSTOMARY, sep="\t", keep_default_na=False)
    ids = _unversioned(transcripts["transcript"])
    by_id, by_gene = (usual.groupby(key)["length"].first() for key in ("transcript", "gene"))

    return transcripts.assign(
        length_by_id=ids.map(by_id), length_by_gene=transcripts["gene"].map(by_gene)
    )


def excluded_by_annotation(transcripts: pd.DataFrame) -> pd.Series:
    """Each transcript's LeftOut, or "". Listing a transcript overrides its gene's biotype."""
    biotype = transcripts["gene_biotype"].where(transcripts["place"] == UNLISTED).fillna("")
    reasons = {
        LeftOut.MITOCHONDRIAL: transcripts["is_mitochondrial"],
        LeftOut.IMMUNE_SEGMENT: biotype.str.contains(_IMMUNE),
        LeftOut.NOT_CODING: biotype.str.contains(_NOT_CODING),
        LeftOut.NO_CDS: transcripts["length"] - transcripts["phase"] < 3,
    }
    return pd.Series(np.select(list(reasons.values()), list(map(str, reasons)), ""), dtype=str)


def ranked(transcripts: pd.DataFrame) -> pd.DataFrame:
    """Translated transcripts from the most preferred down, with `chosen_by`."""
    # An ID counts only at its known length, since later releases changed some (BRAF's). The
    # length alone finds the same protein under another ID, such as RefSeq's.
    transcripts = transcripts.assign(
        customary=transcripts["length"] == transcripts["length_by_id"],
        customary_length=(transcripts["length"] == transcripts["length_by_gene"])
        & transcripts["is_complete"],
    )
    rules = {
        "list": transcripts["place"] != UNLISTED,
        **{name: transcripts[name] for name in _PREFERENCES},
        "longest_complete": transcripts["is_complete"],
    }
    ascending = {
        "place": True,
        **dict.fromkeys(_PREFERENCES, False),
        "is_decaying": True,
        "is_complete": False,
        "length": False,
        "transcript": True,
    }
    labelled = transcripts.assign(chosen_by=np.select(list(rules.values()), list(rules), "longest"))
    return labelled.sort_values(list(ascending), ascending=list(ascending.values()), kind="stable")


def without_repeats(genes: pd.DataFrame) -> pd.DataFrame:
    """One gene for each name. `genes` is ranked, with `start`, `end` and `chromosome`.

    Copies on scaffolds, patches and the Y chromosome go. A namesake elsewhere on the chromosomes is
    another gene, and stays under a longer name.
    """
    plain = genes["chromosome"].map(plain_name)
    genes = genes.assign(
        on_scaffold=~plain.map(is_chromosome),
        on_y=plain == "y",
        on_x=plain == "x",
        accession=genes["gene_id"].str.replace(VERSIONED_ACCESSION.pattern, r"\1", regex=True),
    )
    genes = genes.sort_values(["on_scaffold", "on_y"], kind="stable").drop_duplicates("accession")
    first = genes.drop_duplicates("gene").set_index("gene").loc[genes["gene"]].set_axis(genes.index)
    overlaps = (genes["start"] <= first["end"]) & (first["start"] <= genes["end"])
    is_copy = genes["on_scaffold"] | (genes["on_y"] & first["on_x"])
    is_copy |= overlaps & (genes["chrom"] == first["chrom"])
    is_namesake = genes["gene"].duplicated()
    names = genes["gene"].mask(is_namesake, genes["gene"] + "_" + genes["gene_id"])
    return genes.assign(gene=names)[~(is_namesake & is_copy)].drop_duplicates("gene")
