"""The four gene weights of Brown et al. 2019: how much more than others a gene mutates."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from mutsift.arrays import Array, count_runs, run_starts
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.panels import Territory
from mutsift.cohort.regions import BED
from mutsift.cohort.samples import POOLED
from mutsift.errors import InputError, some_of
from mutsift.io.cells import (
    codes_of,
    per_value,
    values_of,
)
from mutsift.io.layouts import Layout
from mutsift.io.lists import GENE_HEADERS
from mutsift.io.sources import TableLike
from mutsift.io.tables import read_table
from mutsift.reference.changes import Changes
from mutsift.reference.codons import SILENT, SLOTS, SPLICE
from mutsift.reference.contigs import locus, split_locus
from mutsift.reference.index import Reference

log = logging.getLogger(__name__)

WeightKind = Literal["snp", "sites", "silent", "no-outlier"]

# The 99th percentile: at most one codon in this many is an outlier.
CODONS_PER_OUTLIER = 100
# The median and log deviation of a prior that leaves the spread of the weights to the counts.
SPREAD = (0.1, 3.0)

# Positions past a contig's end are few in any file of the right build.
MAX_SHARE_PAST_END = 0.001

_VCF = Layout(
    "a VCF",
    {"chrom": ("CHROM", "chr", "chromosome"), "pos": ("POS", "position")}
    | {"ref": ("REF",), "alt": ("ALT",)},
    ("chrom", "pos"),
    {"pos": "integer"},
)
_COVARIATES = Layout("a table of covariates", {"gene": GENE_HEADERS}, ("gene",), others="text")

CORRELATION_COLUMNS = [
    *("group", "covariate", "genes"),
    *("pearson", "pearson_pvalue", "spearman", "spearman_pvalue"),
]


@dataclass(frozen=True, eq=False)
class GeneWeights:
    """Arrays over the reference's genes. A gene without evidence has the weight of the average."""

    length: Array  # coding bases sequenced
    count: Array
    expected: Array  # if all genes were alike
    weight: Array
    prior_strength: float


def mutation_weights(cohort: Cohort, kind: WeightKind) -> GeneWeights:
    """The `sites`, `silent` or `no-outlier` weights, from the cohort's coding substitutions."""
    reference, patients = cohort.reference, cohort.patients
    if kind == "silent" and (stripped := patients["lacks_silent"].sum()):
        cause = f"silent changes were stripped from the data of {stripped:,} patients"
        raise InputError(f"{cause}, so there is no silent weight", "Choose another --gene-weight")
    snvs = Changes(reference, cohort.snvs["substitution"].to_numpy())
    snvs = snvs.take(snvs.consequence != SPLICE)
    genes = len(reference.genes)
    if kind == "no-outlier":
        count = _without_outliers(snvs)
    else:
        counts_here = snvs.consequence == SILENT if kind == "silent" else run_starts(snvs.site)
        count = np.bincount(snvs.gene[counts_here], minlength=genes)
    sizes = np.bincount(patients["territory"])
    exposure = sizes @ np.array([coding_length(territory) for territory in cohort.territories])
    return _shrunken(count, exposure, coding_length(cohort.territory))


def snp_weights(snps: Array, window: int, territory: Territory) -> GeneWeights:
    """Weights by the density of SNPs, sorted loci, in each gene and `window` bases either side."""
    reference = territory.reference
    contig = reference.contigs.find(reference.genes["chrom"])
    first = np.maximum(reference.genes["start"].to_numpy(np.int64) - window, 1)
    last = reference.genes["end"].to_numpy(np.int64) + window
    last = np.minimum(last, reference.contigs.lengths[contig])
    count = np.searchsorted(snps, locus(contig, last), side="right")
    count -= np.searchsorted(snps, locus(contig, first))
    length = coding_length(territory)
    # A contig that the file leaves out is unknown, not free of SNPs.
    is_known = np.isin(contig, count_runs(split_locus(snps)[0])[0]) & (length > 0)
    return _shrunken(count * is_known, (last - first + 1) * is_known, length)


def coding_length(territory: Territory) -> Array:
    """How many coding bases of each gene the territory holds."""
    bounds = territory.reference.coding_bounds
    sizes = territory.ends - territory.starts
    last = np.maximum(np.searchsorted(territory.starts, bounds) - 1, 0)
    within_last = np.clip(bounds - territory.starts[last], 0, sizes[last])
    return np.diff((np.cumsum(sizes) - sizes)[last] + within_last)


def _without_outliers(snvs: Changes) -> Array:
    """Each gene's mutations, less those in codons that have more than its 99th percentile."""
    reference: Reference = snvs.reference
    codon, observed = count_runs(snvs.ids // SLOTS)
    gene = reference.gene_of(codon * 3)
    observed = observed[np.lexsort((-observed, gene))]
    rank = np.arange(len(gene)) - np.searchsorted(gene, gene)
    is_percentile = rank == reference.genes["codons"].to_numpy()[gene] // CODONS_PER_OUTLIER
    # In a thinly mutated gene the percentile is 0, and a single mutation is no outlier.
    most = np.ones(len(reference.genes), np.int64)
    most[gene[is_percentile]] = observed[is_percentile]
    return np.bincount(gene, observed * (observed <= most[gene]), len(most)).astype(np.int64)


def _shrunken(count: Array, exposure: Array, length: Array) -> GeneWeights:
    """Posterior means under a gamma prior of mean 1, whose spread is fitted to the counts."""
    # Imported here: `mutability-calc` without weights need not wait for scipy.
    from mutsift.stats.gamma_poisson import Belief, variance_between

    expected = exposure * (count.sum() / max(exposure.sum(), 1))
    # The prior is worth at least one event, which keeps every weight well above 0.
    strength = max(1 / variance_between(count, expected, Belief(*SPREAD)), 1.0)
    weight = (count + strength) / (expected + strength)
    if length.any():
        weight /= np.average(weight, weights=length)
    return GeneWeights(length, count, expected, weight, strength)


def read_snps(source: TableLike, reference: Reference) -> Array:
    """The sorted, distinct loci of the single-base variants in a VCF or a BED file."""
    table = read_table(source, _VCF, BED)
    rows, contigs = table.arrow, reference.contigs
    position = rows["end" if table.header.layout is BED else "pos"].fill_null(0).to_numpy()
    table.refuse(position < 1, "the position is missing or below 1", "Mend or remove the row")
    is_snp = np.ones(len(position), dtype=bool)
    if table.header.layout is BED:
        is_snp = position - rows["start"].to_numpy() == 1
    for column in {"ref", "alt"}.intersection(rows.column_names):
        is_snp &= per_value(rows[column].to_pandas(), _has_single_base, bool)
    chrom = rows["chrom"].to_pandas()
    contig = contigs.find(values_of(chrom))[codes_of(chrom)]
    if not is_snp.any():
        remedy = "Give one row for each SNP; in BED, its end is its start + 1"
        raise InputError("there is no single-base variant", remedy, path=table.name)
    if not (is_used := is_snp & (contig >= 0)).any():
        cause = f"its contigs ({some_of(values_of(chrom), 3)}) are not the reference's"
        raise InputError(cause, f"Use names like {some_of(contigs.names, 3)}", path=table.name)
    is_past_end = is_used & (position > contigs.lengths[contig])
    if is_past_end.sum() > MAX_SHARE_PAST_END * is_used.sum():
        remedy = "Use SNPs on the reference's genome build"
        table.refuse(is_past_end, "this lies past the end of contig {chrom}", remedy)
    is_used &= ~is_past_end
    loci = np.sort(locus(contig[is_used], position[is_used]))
    loci = loci[run_starts(loci)]
    log.info(
        f"{table.name}: {len(loci):,} SNP positions in {len(position):,} rows; skipped "
        f"{(~is_snp).sum():,} longer variants and {(is_snp & ~is_used).sum():,} outside the genome."
    )
    return loci


def _has_single_base(alleles: str) -> bool:
    return any(len(allele) == 1 and allele.isalpha() for allele in alleles.split(","))


def read_covariates(source: TableLike, reference: Reference) -> pd.DataFrame:
    """The numeric columns of a table of genes, with a row for each gene of the reference."""
    table = read_table(source, _COVARIATES)
    names = table.frame["gene"]
    reference.find_genes(names, table.name)
    gene = reference.gene_rows(names)
    is_repeat = (gene >= 0) & pd.Index(gene).duplicated()
    table.refuse(is_repeat, "gene {gene} came before", "Give each gene one row")
    columns = {name: table.numbers(name) for name in table.frame.columns.drop(["line", "gene"])}
    numbers = pd.DataFrame(columns, index=gene, dtype=float)[gene >= 0]
    numbers = numbers.where(np.isfinite(numbers)).dropna(axis="columns", how="all")
    if numbers.columns.empty:
        remedy = "Add one for each covariate, such as expression"
        raise InputError("there is no column of numbers", remedy, path=table.name)
    return numbers.reindex(range(len(reference.genes)))


def describe_weights(
    reference: Reference,
    by_group: Mapping[str, GeneWeights | None],
    covariates: TableLike | None = None,
) -> tuple[dict[str, pd.DataFrame], dict[str, Any]]:
    """The tables `weights` and `correlations`, where they apply, and a section of the summary."""
    if not (weighted := {group: each for group, each in by_group.items() if each}):
        return {}, {}
    tables = {"weights": _weight_table(reference, weighted)}
    strengths = {group: each.prior_strength for group, each in weighted.items()}
    summary: dict[str, Any] = {"prior_strength": strengths}
    if covariates is not None:
        table = _correlations(weighted, read_covariates(covariates, reference))
        tables["correlations"] = table
        summary["correlations"] = table.astype(object).where(table.notna(), None).to_dict("records")
    return tables, {"gene_weights": summary}


def _weight_table(reference: Reference, by_group: Mapping[str, GeneWeights]) -> pd.DataFrame:
    """A row for each group and sequenced gene."""
    parts = [
        reference.genes[["gene", "transcript"]].assign(
            group=group,
            length=weights.length,
            count=weights.count,
            expected=weights.expected,
            raw_weight=weights.count / np.where(weights.expected > 0, weights.expected, np.nan),
            weight=weights.weight,
        )[weights.length > 0]
        for group, weights in by_group.items()
    ]
    table = pd.concat(parts, ignore_index=True)
    return table[["group", *table.columns.drop("group")]]


def _correlations(by_group: Mapping[str, GeneWeights], covariates: pd.DataFrame) -> pd.DataFrame:
    """Each covariate against the weights of the genes that have both; NaN if either is constant."""
    from mutsift.stats.ranks import centred_ranks, correlation

    rows: list[list[Any]] = []
    for group, weights in by_group.items():
        for name, column in covariates.items():
            has_both = column.notna().to_numpy() & (weights.expected > 0)
            pair = weights.weight[has_both], column.to_numpy()[has_both]
            ones, stratum = np.ones(len(pair[0])), np.zeros(len(pair[0]), np.intp)
            ranks = [centred_ranks(values, ones, stratum) for values in pair]
            tests = [correlation(x, y, ones, stratum, 1) for x, y in (pair, ranks)]
            rows.append([group, name, len(ones), *(each[0] for test in tests for each in test)])
            if group == POOLED:
                log.info(
                    f"Gene weight and {name}: Spearman {rows[-1][-2]:.2f}, {len(ones):,} genes."
                )
    return pd.DataFrame(rows, columns=CORRELATION_COLUMNS)
