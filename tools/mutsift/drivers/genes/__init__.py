"""Genes with more non-silent changes than the background explains."""

from dataclasses import dataclass

import numpy as np

from mutsift.arrays import Array, run_starts
from mutsift.background.fit import Background
from mutsift.cohort.cohort import Cohort
from mutsift.reference.changes import Changes
from mutsift.reference.codons import Impact
from mutsift.stats.gamma_poisson import combined
from mutsift.stats.tails import log_negative_binomial_tail

GENE_FALSE_DISCOVERY_RATE = 0.05
# Even a well-known gene factor leaves some doubt: rates vary along a gene, and between its sites.
LEAST_GENE_DISPERSION = 0.02
# A gamma of variance v (1 + 3 v) reaches as far, at 1 in 100,000, as a log-normal of variance v.
LOG_NORMAL_REACH = 3
# Only a gene this many standard deviations above its expectation can have evidence enough.
CANDIDATE_EXCESS = 2.5


@dataclass(frozen=True, eq=False)
class SelectedGenes:
    background: Background
    counts: Array  # gene x impact, capped
    mutated: Array  # per candidate gene: the patients with a non-silent change
    is_selected: Array  # per gene
    log_threshold: float

    def holds(self, changes: Changes) -> Array:
        """Whether each change's gene is selected even without the change's own count."""
        held = self.is_selected[changes.gene]
        rows = np.flatnonzero(held)
        near = changes.take(rows)
        own = self.background.capped_count(near) * (near.impact != Impact.SILENT)
        counts = self.counts[near.gene]
        counts[np.arange(len(near)), near.impact] -= own
        tests = _tests(self.background, near.gene, counts, self.mutated[near.gene] - own)
        held[rows] = _least_log_pvalue(*tests) <= self.log_threshold
        return held


def select_genes(background: Background, cohort: Cohort) -> SelectedGenes:
    carriers = cohort.carriers("nucleotide")
    seen, size = carriers.changes, len(background.by_gene)
    cells = seen.gene * len(Impact) + seen.impact
    counts = np.bincount(cells, background.capped, size * len(Impact)).reshape(size, -1)
    genes = np.flatnonzero(counts.sum(axis=1) > 1)
    observed, mean, dispersion = _tests(background, genes, counts[genes], np.inf)
    excess = observed - mean - CANDIDATE_EXCESS * np.sqrt(mean + mean**2 * dispersion)
    genes = genes[(excess > 0).any(axis=0)]

    # A cluster of mutations in one patient is one event.
    is_candidate = np.bincount(genes, minlength=size) > 0
    rows = np.repeat(is_candidate[seen.gene] & (seen.impact != Impact.SILENT), carriers.observed)
    patients = len(cohort.patients)
    pairs = np.repeat(seen.gene, carriers.observed)[rows] * patients + carriers.patient[rows]
    pairs.sort()
    mutated = np.bincount(pairs[run_starts(pairs)] // patients, minlength=size)

    genes = genes[mutated[genes] > 1]
    evidence = _least_log_pvalue(*_tests(background, genes, counts[genes], mutated[genes]))
    step = GENE_FALSE_DISCOVERY_RATE / max(int(np.count_nonzero(background.by_gene[:, 1:])), 1)
    limits = np.log(step * np.arange(1, len(genes) + 1))
    threshold = limits[np.sort(evidence) <= limits].max(initial=-np.inf)
    is_selected = np.bincount(genes[evidence <= threshold], minlength=size) > 0
    return SelectedGenes(background, counts, mutated, is_selected, threshold)


def _tests(
    background: Background, genes: Array, counts: Array, mutated: Array | float
) -> tuple[Array, Array, Array]:
    """The count, mean and dispersion of two tests for each gene.

    The first is of all non-silent changes. The second is of the truncating ones, with the gene's
    rate judged by its missense changes too, so that it works without silent changes.
    """
    _, altering, truncating = counts.T
    _, of_altering, of_truncating = background.by_gene[genes].T
    variance = 1 / background.gene_shape[genes]
    shape = 1 / (variance * (1 + LOG_NORMAL_REACH * variance))
    observed = np.minimum([altering + truncating, truncating], mutated)
    mean = [of_altering + of_truncating, of_truncating * (shape + altering) / (shape + of_altering)]
    return (
        observed,
        np.array(mean),
        combined(LEAST_GENE_DISPERSION, 1 / np.array([shape, shape + altering])),
    )


def _least_log_pvalue(observed: Array, mean: Array, dispersion: Array) -> Array:
    return np.minimum(*map(log_negative_binomial_tail, observed, mean, dispersion))
