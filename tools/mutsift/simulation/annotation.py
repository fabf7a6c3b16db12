"""A simulated genome's genes as an Ensembl-style GTF, with isoforms that a builder must skip."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mutsift.arrays import Array, expand_ranges, run_starts
from mutsift.runtime import generator_for
from mutsift.simulation.genome import Genome

GENES_PER_BLOCK = 1_000
# Transcripts that are not the main one lack their first exon, their last, or one between.
_MAIN, _NO_START, _NO_END, _SKIPPING = range(4)


def joined(*parts: object, separator: str = "") -> pa.Array:
    """Join columns of any type, and single strings, row by row."""
    columns = (part if isinstance(part, str) else _as_text(part) for part in parts)
    return pc.binary_join_element_wise(*columns, separator)


def write_lines(cells: Iterable[object], stream: BinaryIO) -> None:
    """Write columns, and strings that are the same in every row, as tab-separated lines."""
    lines = joined(joined(*cells, separator="\t"), "\n")
    stream.write(
        pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_buffer()
    )


def _as_text(column: object) -> pa.Array:
    text = (column if isinstance(column, pa.Array) else pa.array(column)).cast(pa.string())
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def write_gtf(genome: Genome, stream: BinaryIO) -> None:
    """Most main transcripts are tagged; an untagged one is its gene's longest complete CDS."""
    stream.write(b"#!genome-build simulated\n")
    random = generator_for(genome.seed, "annotation")
    for _, exons in genome.exons.groupby(genome.exons["gene"] // GENES_PER_BLOCK):
        rows = pd.concat(_features(genome, exons, random), ignore_index=True)
        rows = rows.sort_values(["gene", "isoform", "rank"], kind="stable")
        gene = genome.genes.take(rows["gene"])
        strand = np.where(gene["strand"] > 0, "+", "-")
        attributes = joined(
            *('gene_id "', gene["gene_id"], '"; gene_name "', gene["gene"]),
            *('"; gene_biotype "protein_coding";', rows["attributes"]),
        )
        cells = [gene["chrom"], "simulated", rows["feature"], rows["start"], rows["end"], "."]
        write_lines([*cells, strand, rows["frame"], attributes], stream)


def _features(
    genome: Genome, exons: pd.DataFrame, random: np.random.Generator
) -> Iterator[pd.DataFrame]:
    genes, first_exon, exon_count = np.unique(exons["gene"], return_index=True, return_counts=True)
    isoforms = 1 + random.poisson(genome.plan.isoforms, len(genes)).clip(max=98) * (exon_count > 2)
    number, of_gene = expand_ranges(np.zeros(len(genes), np.int64), isoforms)
    kind = np.where(number == 0, _MAIN, random.integers(_NO_START, _SKIPPING + 1, len(number)))
    count, first = exon_count[of_gene], first_exon[of_gene]
    inner = random.integers(1, np.maximum(count - 1, 2))
    lacking = first + np.choose(kind, [-1, 0, count - 1, inner])

    size = (exons["end"] - exons["start"] + 1).to_numpy()
    frame = -(np.cumsum(size) - size) % 3
    is_coding = (kind != _SKIPPING) | (frame[lacking] == 0) & (size[lacking] % 3 == 0)
    transcripts = pd.DataFrame(
        {
            "gene": genes[of_gene],
            # The main transcript is listed anywhere among the others.
            "isoform": random.random(len(number)),
            "attributes": _attributes(genome, genes[of_gene], number, kind, is_coding, random),
        }
    )

    exon, owner = expand_ranges(first, count)
    exon, owner = exon[exon != lacking[owner]], owner[exon != lacking[owner]]
    step = genome.genes["strand"].to_numpy()[genes[of_gene]][owner]
    # Multiplied by the strand, positions rise in reading order on both strands.
    head = np.where(step > 0, exons["start"].to_numpy()[exon], -exons["end"].to_numpy()[exon])
    tail = head + size[exon] - 1
    opens, closes = run_starts(owner), np.roll(run_starts(owner), -1)
    starts, stops = opens & (kind != _NO_START)[owner], closes & (kind != _NO_END)[owner]
    outer_head = head - starts * random.integers(20, 60, len(genes))[of_gene][owner]
    outer_tail = tail + stops * random.integers(40, 100, len(genes))[of_gene][owner]

    def rows(
        feature: str, chosen: Array, low: Array, high: Array, at: Array | None
    ) -> pd.DataFrame:
        return transcripts.take(owner[chosen]).assign(
            feature=feature,
            rank=exon[chosen],
            start=np.minimum(abs(low), abs(high))[chosen],
            end=np.maximum(abs(low), abs(high))[chosen],
            frame="." if at is None else at[chosen].astype(str),
        )

    span = (outer_head, outer_tail[closes][owner], None)
    coding, whole = is_coding[owner], np.zeros_like(exon)
    yield rows("gene", opens & (kind == _MAIN)[owner], *span).assign(isoform=-1.0, attributes="")
    yield rows("transcript", opens, *span)
    yield rows("exon", np.ones_like(opens), outer_head, outer_tail, None)
    yield rows("CDS", coding, head, tail - 3 * stops, frame[exon])
    yield rows("start_codon", coding & starts, head, head + 2, whole)
    yield rows("stop_codon", coding & stops, tail - 2, tail, whole)
    yield rows("five_prime_utr", coding & starts, outer_head, head - 1, None)
    yield rows("three_prime_utr", coding & stops, tail + 1, outer_tail, None)


def _attributes(
    genome: Genome,
    gene: Array,
    number: Array,
    kind: Array,
    is_coding: Array,
    random: np.random.Generator,
) -> pd.Series:
    canonical = ' tag "Ensembl_canonical";'
    main_tags = random.choice([canonical + ' tag "MANE_Select";', canonical, ""], len(gene))
    tags = np.array(["", ' tag "cds_start_NF";', ' tag "cds_end_NF";', ""])[kind]
    text = joined(
        ' transcript_id "',
        genome.genes["transcript"].str[:-2].take(gene),
        np.strings.zfill(number.astype(str), 2),
        '"; transcript_biotype "',
        np.where(is_coding, "protein_coding", "processed_transcript"),
        '";',
        np.where(kind == _MAIN, main_tags, tags),
    )
    return text.to_pandas()
