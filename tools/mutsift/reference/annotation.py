"""An annotation's coding transcripts and their segments, in any dialect of GTF or GFF3.

Segments are a data frame of `transcript`, `strand`, `start` and `end` (1-based, inclusive), sorted
by transcript and then in reading order.
"""

import logging
from dataclasses import dataclass
from urllib.parse import unquote

import numpy as np
import pandas as pd

from mutsift.arrays import Array, merge_intervals, run_starts
from mutsift.errors import InputError, counted, some_of
from mutsift.io.sources import PathLike
from mutsift.reference.contigs import MITOCHONDRION, locus, plain_name, split_locus
from mutsift.reference.features import FLAGS, Kind, read_features

log = logging.getLogger(__name__)

# Titin, the longest known, has about 108,000.
LONGEST_CDS = 1_000_000
_ID_PREFIX = r"^(gene|transcript|rna)[:-]"
_COPY_SUFFIX = r"_dup\d+$"


def united(transcript: Array, start: Array, end: Array, strands: Array) -> pd.DataFrame:
    """Segments from rows that may touch or overlap, given each transcript's strand."""
    starts, stops = merge_intervals(locus(transcript, start), locus(transcript, end) + 1)
    transcript, start = split_locus(starts)
    strand = strands[transcript]
    end = start + stops - starts - 1
    segments = pd.DataFrame(
        {"transcript": transcript, "strand": strand, "start": start, "end": end}
    )
    return segments.take(np.lexsort((start * strand, transcript))).reset_index(drop=True)


def columns(segments: pd.DataFrame) -> list[Array]:
    return [segments[name].to_numpy() for name in ("transcript", "strand", "start", "end")]


def first_bases(segments: pd.DataFrame, limits: Array) -> pd.DataFrame:
    """The segments that hold the first `limits[t]` bases of each transcript t."""
    transcript, strand, start, end = columns(segments)
    length = end - start + 1
    before = np.cumsum(length) - length
    before -= np.maximum.accumulate(before * run_starts(transcript))
    excess = np.maximum(before + length - limits[transcript], 0)
    cut = segments.assign(start=start + excess * (strand < 0), end=end - excess * (strand > 0))
    return cut[excess < length]


def with_next_codon(coding: pd.DataFrame, exons: pd.DataFrame) -> pd.DataFrame:
    """Every transcript's coding segments, followed by the next three bases of its exons.

    That is where the stop codon is if the annotation left it out. A transcript without exon rows
    is followed along the genome.
    """
    transcript, strand, start, end = columns(coding)
    is_last = np.roll(run_starts(transcript), -1)
    strands, last_base = strand[is_last], np.where(strand > 0, end, start)[is_last]
    bare = np.setdiff1d(transcript[is_last], exons["transcript"].unique())
    around = {"start": np.maximum(last_base[bare] - 3, 1), "end": last_base[bare] + 3}
    exons = pd.concat([exons, pd.DataFrame({"transcript": bare, **around})])

    owner, low, high = (exons[name].to_numpy() for name in ("transcript", "start", "end"))
    low = np.where(strands[owner] > 0, np.maximum(low, last_base[owner] + 1), low)
    high = np.where(strands[owner] < 0, np.minimum(high, last_base[owner] - 1), high)
    after = low <= high
    trailing = united(owner[after], low[after], high[after], strands)
    transcript, _, start, end = columns(
        pd.concat([coding, first_bases(trailing, np.full(len(strands), 3))])
    )
    return united(transcript, start, end, strands)


@dataclass(frozen=True, eq=False)
class Annotation:
    """`transcripts` has `transcript`, `gene`, `gene_id`, `locus` (a number for each gene on each
    contig), `chrom`, `strand`, `phase`, `length`, `gene_biotype`, `is_decaying`, and FLAGS.
    """

    transcripts: pd.DataFrame
    segments: pd.DataFrame  # each transcript's `length` coding bases, and up to three more
    chromosomes: dict[str, str]  # the usual names of contigs that go by an accession
    genes_without_cds: list[str]
    marks_selenocysteine: bool


def read_annotation(path: PathLike) -> Annotation:
    parts, records = read_features(path)
    firsts = records[records["kind"] == Kind.CDS].drop_duplicates("owner").sort_values("owner")
    owners = parts.pop("owner").cat
    parts["transcript"] = _find(firsts["owner"], owners.categories)[owners.codes]
    parts = parts[parts["transcript"] >= 0]
    transcripts, genes_without_cds = _transcripts(firsts.reset_index(drop=True), records)

    strands = transcripts["strand"].to_numpy()
    rows = parts[parts["kind"] <= Kind.STOP]
    owner, start, end = (rows[name].to_numpy() for name in ("transcript", "start", "end"))
    coding = united(owner, start, end, strands)
    transcripts["length"] = (
        (coding["end"] - coding["start"] + 1).groupby(coding["transcript"]).sum()
    )
    if len(huge := transcripts["transcript"][transcripts["length"] > LONGEST_CDS]):
        cause = f"over {LONGEST_CDS:,} coding bases in {some_of(huge)}"
        raise InputError(cause, "Check the positions of the CDS rows", path=path)
    transcripts["phase"] = _first_phases(rows[rows["kind"] == Kind.CDS], strands)
    marked = parts.loc[parts["kind"] == Kind.SELENOCYSTEINE, "transcript"].unique()
    transcripts.loc[marked, "has_selenocysteine"] = True
    transcripts["locus"] = _loci(transcripts, coding, path)

    contigs = records[records["kind"] == Kind.CONTIG]
    named = contigs[contigs["is_chromosome"]].dropna(subset="name")
    organelles = [c for c in transcripts["chrom"].unique() if plain_name(c) == MITOCHONDRION]
    organelles += contigs.loc[contigs["is_mitochondrial"], "chrom"].tolist()
    transcripts["is_mitochondrial"] |= transcripts["chrom"].isin(organelles)
    exons = parts.loc[parts["kind"] == Kind.EXON, ["transcript", "start", "end"]]
    return Annotation(
        transcripts,
        with_next_codon(coding, exons),
        dict(zip(named["chrom"], named["name"], strict=True)),
        genes_without_cds,
        bool(transcripts["has_selenocysteine"].any()),
    )


def _find(keys: pd.Series, wanted: pd.Series) -> Array:
    return pd.Index(keys).get_indexer(wanted).astype(np.int32)


def _first(*choices: pd.Series) -> pd.Series:
    """In each row, the first value that is not missing."""
    return choices[0].fillna(_first(*choices[1:])) if len(choices) > 1 else choices[0]


def _by_key(records: pd.DataFrame, kind: Kind, gtf_key: str) -> pd.DataFrame:
    rows = records[records["kind"] == kind]
    rows = rows.set_index(rows["chrom"] + "\t" + _bare_id(_first(rows["id"], rows[gtf_key])))
    return rows[rows.index.notna() & ~rows.index.duplicated()]


def _transcripts(cds: pd.DataFrame, records: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Each fact may stand on the CDS rows, on the transcript's row or on the gene's."""
    chrom, strand, key = (
        column for _, column in cds["owner"].str.split("\t", n=2, expand=True).items()
    )
    key = _bare_id(key)
    own = _by_key(records, Kind.TRANSCRIPT, "transcript_id").reindex(chrom + "\t" + key)
    own = own.reset_index(drop=True)
    # A CDS may hang directly from its gene.
    gene_key = _first(_bare_id(own["parent"]), own["gene_id"], cds["gene_id"], key)
    genes = _by_key(records, Kind.GENE, "gene_id")
    gene = genes.reindex(chrom + "\t" + gene_key).reset_index(drop=True)

    transcript = _first(own["transcript_id"], cds["transcript_id"], key)
    gene_id = _first(gene["gene_id"], own["gene_id"], cds["gene_id"], cds["entrez_id"], gene_key)
    symbol = _first(gene["symbol"], gene["name"], own["symbol"], cds["symbol"], gene_id)
    biotype = _first(own["biotype"], cds["biotype"], cds["source"])  # old Ensembl uses `source`
    is_own_gene = symbol.str.replace(_COPY_SUFFIX, "", regex=True) == transcript.str.replace(
        _COPY_SUFFIX, "", regex=True
    )
    # UCSC's knownGene puts each isoform's protein accession in gene_id.
    lacks_gene = is_own_gene | (cds["source"].str.contains("knownGene") & (symbol == gene_id))
    transcripts = pd.DataFrame(
        {
            "transcript": _decoded(transcript),
            "gene": _decoded(symbol),
            "gene_id": _decoded(gene_id),
            "chrom": _decoded(chrom),
            "strand": np.where(strand == "+", 1, -1).astype(np.int8),
            "gene_biotype": _first(
                gene["gene_biotype"], gene["biotype"], own["gene_biotype"], cds["gene_biotype"]
            ),
            "is_decaying": biotype.str.contains("_decay"),
            "lacks_gene": lacks_gene & gene["kind"].isna(),
            **{flag: cds[flag] | own[flag].eq(True) for flag in FLAGS},
        }
    )
    idle = genes[_find((chrom + "\t" + gene_key).unique(), genes.index) < 0]
    idle = idle[_first(idle["gene_biotype"], idle["biotype"]) == "protein_coding"]
    names = _first(idle["symbol"], idle["name"], idle["gene_id"], idle["id"])
    return transcripts, sorted(_decoded(names))


def _bare_id(key: pd.Series) -> pd.Series:
    return key.str.replace(_ID_PREFIX, "", regex=True)


def _decoded(text: pd.Series) -> pd.Series:
    """GFF3's percent escapes undone. Names go into tables, so they get no tabs or line ends."""
    escaped = text[text.str.contains("%", regex=False)].unique()
    return text.replace({name: " ".join(unquote(name).split()) for name in escaped})


def _first_phases(cds: pd.DataFrame, strands: Array) -> Array:
    transcript = cds["transcript"].to_numpy()
    order = np.lexsort((cds["start"].to_numpy() * strands[transcript], transcript))
    return cds["phase"].to_numpy()[order[run_starts(transcript[order])]]


def _loci(transcripts: pd.DataFrame, coding: pd.DataFrame, path: PathLike) -> Array:
    """Where no gene is given, transcripts that share coding bases on one strand are one gene."""
    loci = transcripts.groupby(["chrom", "gene_id"]).ngroup().to_numpy()
    lacks_gene = transcripts["lacks_gene"].to_numpy()
    if not lacks_gene.any():
        return loci
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    log.warning(
        f"{path}: {counted(lacks_gene.sum(), 'transcript names', 'transcripts name')} no gene. "
        "Those that share coding bases count as one gene, under the ID given for the chosen one; "
        "an annotation with gene symbols is better."
    )
    transcript, _, start, end = columns(coding[lacks_gene[coding["transcript"]]])
    side = transcripts.groupby(["chrom", "strand"]).ngroup().to_numpy()[transcript]
    stretches, _ = merge_intervals(locus(side, start), locus(side, end))
    stretch = np.searchsorted(stretches, locus(side, start), side="right") - 1
    nodes = len(loci) + len(stretches)
    links = (np.ones(len(stretch), bool), (loci[transcript], len(loci) + stretch))
    return connected_components(coo_array(links, (nodes, nodes)), directed=False)[1][loci]
