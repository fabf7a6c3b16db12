"""The regions, positions and alleles of --exclude-sites."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mutsift.arrays import Array, merge_intervals, within_ranges
from mutsift.cohort.ledger import Reason
from mutsift.cohort.raw import RawCohort
from mutsift.cohort.regions import BED, bed_regions, known_contigs
from mutsift.cohort.variants import contig_rows, to_variants
from mutsift.io.cells import categorical, codes_of, per_value, values_of
from mutsift.io.layouts import Layout
from mutsift.io.sources import TableLike
from mutsift.io.tables import read_table
from mutsift.reference.contigs import Contigs, locus

# A VCF is such a table too, below its "##" lines.
SITE_LIST = Layout(
    "a list of sites",
    {
        "chrom": ("chrom", "chr", "chromosome"),
        "pos": ("pos", "position", "Start_Position"),
        "ref": ("ref", "Reference_Allele"),
        "alt": ("alt", "Tumor_Seq_Allele2", "mut"),
    },
    ("chrom", "pos"),
    {"pos": "integer"},
    positional=("chrom", "pos", "ref", "alt"),
    row_pattern=r"[^\t]+\t\d+($|\t([acgt]+|-)\t([acgt,]+|-)(\t|$))",
)
ANY_ALLELE = ""


def read_sites(path: TableLike, contigs: Contigs) -> pd.DataFrame:
    """Half-open ranges of loci, `start` and `end`, with the `ref` and `alt` that are meant."""
    table = read_table(path, SITE_LIST, BED)
    if table.header.layout is BED:
        return _regions(*bed_regions(table, contigs))
    rows = table.arrow
    table.refuse(rows["pos"].is_null(), "this row has no position", "Fill it in or remove it")
    contig = known_contigs(table, contigs)
    rows = rows.filter(contig >= 0)
    if not {"ref", "alt"} <= set(rows.column_names):
        loci = locus(contig[contig >= 0], rows["pos"].to_numpy())
        return _regions(loci, loci + 1)
    alts = pc.split_pattern(rows["alt"].combine_chunks().cast(pa.string()), ",")
    rows = rows.drop_columns("alt").take(pc.list_parent_indices(alts))
    listed = to_variants([rows.append_column("alt", alts.flatten().dictionary_encode())], contigs)
    return _alleles(listed, contigs)


def _regions(starts: Array, ends: Array) -> pd.DataFrame:
    return pd.DataFrame({"start": starts, "end": ends, "ref": ANY_ALLELE, "alt": ANY_ALLELE})


def _alleles(variants: pd.DataFrame, contigs: Contigs) -> pd.DataFrame:
    loci = _loci(variants, contigs)
    ref, alt = (variants[name].astype("str").array for name in ("ref", "alt"))
    return pd.DataFrame({"start": loci, "end": loci + 1, "ref": ref, "alt": alt})


def _loci(variants: pd.DataFrame, contigs: Contigs) -> Array:
    return locus(contig_rows(variants["chrom"], contigs), variants["pos"].to_numpy())


def united_sites(lists: Iterable[pd.DataFrame | None]) -> pd.DataFrame | None:
    """Each site once, in one order."""
    given = [sites for sites in lists if sites is not None]
    if not given:
        return None
    sites = pd.concat(given).drop_duplicates()
    return sites.sort_values(list(sites.columns), ignore_index=True)


def query_sites(raw: RawCohort, contigs: Contigs) -> pd.DataFrame | None:
    """What a query of this cohort must skip. Format 1 kept only the rows that its list met."""
    is_excluded = (raw.variants["flaw"] == Reason.excluded_site.name).to_numpy()
    if raw.excluded is None and is_excluded.any():
        return _alleles(raw.variants[is_excluded], contigs)
    return raw.excluded


def exclude_sites(raw: RawCohort, sites: pd.DataFrame, contigs: Contigs) -> RawCohort:
    """Mark the variants that `sites` lists, and keep the list for queries."""
    variants = raw.variants
    loci = _loci(variants, contigs)
    is_region = (sites["alt"] == ANY_ALLELE).to_numpy()
    regions = merge_intervals(*(sites[end].to_numpy()[is_region] for end in ("start", "end")))
    is_listed = within_ranges(*regions, loci)
    if not is_region.all():
        alleles = sites[~is_region & np.isin(sites["start"], loci)]
        near = np.flatnonzero(np.isin(loci, alleles["start"]))
        ours = pd.MultiIndex.from_frame(_alleles(variants.take(near), contigs))
        is_listed[near] |= ours.isin(pd.MultiIndex.from_frame(alleles))
    flaws, codes = values_of(variants["flaw"]), codes_of(variants["flaw"])
    # --keep snps would bring a flagged variant back.
    is_open = per_value(variants["flaw"], lambda flaw: flaw in ("", Reason.known_snp.name))
    codes = np.where(is_listed & is_open, len(flaws), codes)
    flaw = categorical(codes, [*flaws, Reason.excluded_site.name])
    excluded = united_sites([raw.excluded, sites])
    return replace(raw, variants=variants.assign(flaw=flaw), excluded=excluded)
