"""BED files as ranges of loci."""

import logging
import re

import numpy as np

from mutsift.arrays import Array, merge_intervals
from mutsift.errors import InputError, counted, some_of, warn_of
from mutsift.io.cells import codes_of, values_of
from mutsift.io.layouts import Layout, find_header
from mutsift.io.sources import Source
from mutsift.io.tables import Table, parse_table
from mutsift.reference.contigs import POSITION_BITS, Contigs, locus

log = logging.getLogger(__name__)

BED = Layout(
    "a BED file",
    {
        "chrom": ("chrom", "chr", "chromosome"),
        "start": ("chromStart", "start"),
        "end": ("chromEnd", "end", "stop"),
    },
    ("chrom", "start", "end"),
    {"start": "integer", "end": "integer"},
    positional=("chrom", "start", "end"),
    row_pattern=r"[^\t]+\t\d[\d.,e+]*\t\d[\d.,e+]*(\t|$)",
)


def is_bed(source: Source) -> bool:
    try:
        find_header(source, [BED])
    except InputError:
        return False
    return True


def require_known_contigs(names: list[str], contigs: Contigs, path: object) -> None:
    if not (contigs.find(names) >= 0).any():
        cause = f"none of its contigs ({some_of(names, 3)}) is in the reference"
        remedy = f"Use the genome that it was made for; this one has {some_of(contigs.names, 3)}"
        raise InputError(cause, remedy, path=path)


def known_contigs(table: Table, contigs: Contigs) -> Array:
    """Each row's contig, or -1 where the genome lacks it, which is reported."""
    if not table.arrow.num_rows:
        raise InputError("it has a header and no rows", "Add a row for each", path=table.name)
    chrom = table.arrow["chrom"].to_pandas()
    require_known_contigs(values_of(chrom), contigs, table.name)
    contig = contigs.find(values_of(chrom))[codes_of(chrom)]
    if len(unknown := np.flatnonzero(contig < 0)):
        gist = (
            f"{table.name}: skipped {counted(len(unknown), 'row')}, the first on line "
            f"{table.arrow['line'][unknown[0]]}, on contigs that the genome lacks"
        )
        warn_of(log, gist, chrom.take(unknown).unique())
    return contig


def parse_bed(source: Source, contigs: Contigs) -> tuple[Array, Array]:
    return bed_regions(parse_table(source, BED), contigs)


def bed_regions(table: Table, contigs: Contigs) -> tuple[Array, Array]:
    """Disjoint, sorted, half-open ranges of loci."""
    starts, ends, is_known = region_rows(table, contigs)
    return merge_intervals(starts[is_known], ends[is_known])


def region_rows(table: Table, contigs: Contigs) -> tuple[Array, Array, Array]:
    """Each row's half-open range of loci, and whether the genome has its contig."""
    # Picard's interval lists look like BED below their "@" header, but count from 1.
    is_interval_list = any(re.match(r"@(HD|SQ)\t", line) for line in table.header.preamble)
    start, end = table.frame["start"] - is_interval_list, table.frame["end"]
    is_sound = (start >= 0) & (start <= end) & (end < (1 << POSITION_BITS) - 1)
    table.refuse(~is_sound, "{start} to {end} is no region", "Give a start and then an end")
    contig = known_contigs(table, contigs)
    starts, ends = (locus(contig, at.to_numpy("int64") + 1) for at in (start, end))
    return starts, ends, contig >= 0
