"""The sources of a pool, each weighed by its own noise. A source is a cancer type.

Silent changes show where a source's calls are false: in genes where it has far more of them than
the other sources lead one to expect, and at sites where they recur far more than in the others.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mutsift.arrays import Array, count_runs, run_starts
from mutsift.cohort.cohort import Cohort
from mutsift.reference.codons import Impact
from mutsift.reference.contexts import CHANNELS
from mutsift.stats.gamma_poisson import Belief, variance_at_sites, variance_between

# Types with fewer silent mutations cannot show their noise, and make up one source together.
LEAST_SILENT = 100
MOST_SOURCES = 50
OTHER_TYPES = ""
# Tissues differ by this much without any fault, so only what exceeds it is discounted.
GENE_TOLERANCE = 1.5
REPEAT_TOLERANCE = 2
NOTABLE_LOSS = 0.05
_GENES_DIFFER = Belief(median=0.2, log_deviation=1)
_SITES_DIFFER = Belief(median=0.7, log_deviation=1.2)


@dataclass(frozen=True, eq=False)
class Sources:
    """`elsewhere` is source x gene: the gene's rate factor by the other sources' silent changes."""

    names: list[str]
    elsewhere: Array
    kept: Array  # per source: the share of its mutations that counts in the pool

    def noisy(self) -> dict[str, float]:
        """The sources that lose much, each with the share that it loses."""
        lost = zip(self.names, (1 - self.kept).tolist(), strict=True)
        return {name or "the small types": share for name, share in lost if share > NOTABLE_LOSS}

    def factors_for(self, cancer_type: str) -> Array:
        return self.elsewhere[self.names.index(cancer_type) if cancer_type in self.names else 0]


def weigh_sources(cohort: Cohort, caps: Array) -> tuple[Sources | None, Array]:
    """The sources, if there are several, and a weight for each carrier of each substitution.

    `caps` is what each substitution may add to its gene's count within one source.
    """
    patients, carriers = cohort.patients, cohort.carriers("nucleotide")
    if patients["cancer_type"].nunique() < 2:
        return None, np.ones(len(carriers.patient))
    seen = carriers.changes
    change = np.repeat(np.arange(len(seen)), carriers.observed)
    is_silent = (seen.impact == Impact.SILENT)[change]
    is_silent &= ~patients["lacks_silent"].to_numpy()[carriers.patient]
    names, source_of_patient = _sources(patients["cancer_type"], carriers.patient[is_silent])
    source = source_of_patient[carriers.patient]
    if len(np.unique(source[is_silent])) < 2:
        return None, np.ones(len(change))

    pairs, repeats = count_runs(np.sort(change[is_silent] * len(names) + source[is_silent]))
    silent, silent_source = np.divmod(pairs, len(names))
    genes = len(cohort.reference.genes)
    cells = silent_source * genes + seen.gene[silent]
    observed = np.bincount(cells, np.minimum(repeats, caps[silent]), len(names) * genes)
    observed = observed.reshape(len(names), genes)
    expected, rates = _expected_silent(cohort, source_of_patient, change, is_silent, len(names))
    scale = observed.sum(axis=1) / np.maximum(expected.sum(axis=1), 1e-9)
    elsewhere, own, gene_weight = _gene_weights(observed, expected * scale[:, None])

    mean = (rates * scale[:, None])[silent_source, seen.channel[silent]]
    mean *= (elsewhere * own).ravel()[cells]
    repeat_weight = _repeat_weights(silent_source, repeats, mean, len(names))
    weight = gene_weight[source, seen.gene[change]]
    noisy = np.flatnonzero(repeat_weight[source] < 1)
    _, pair, sharing = np.unique(
        change[noisy] * len(names) + source[noisy], return_inverse=True, return_counts=True
    )
    weight[noisy] *= (1 + (sharing[pair] - 1) * repeat_weight[source[noisy]]) / sharing[pair]

    lost, total = (np.bincount(source, each, len(names)) for each in (1 - weight, None))
    return Sources(names, elsewhere.astype(np.float32), 1 - lost / np.maximum(total, 1)), weight


def _sources(cancer_type: pd.Series, silent_carriers: Array) -> tuple[list[str], Array]:
    kind, types = pd.factorize(cancer_type, sort=True)
    silent = np.bincount(kind[silent_carriers], minlength=len(types)) * (types != OTHER_TYPES)
    largest = np.argsort(-silent, kind="stable")[:MOST_SOURCES]
    apart = np.sort(largest[silent[largest] >= LEAST_SILENT])
    source = np.zeros(len(types), np.intp)
    source[apart] = np.arange(len(apart)) + 1
    return [OTHER_TYPES, *types[apart]], source[kind]


def _expected_silent(
    cohort: Cohort, source_of_patient: Array, change: Array, is_silent: Array, sources: int
) -> tuple[Array, Array]:
    """By each source's own spectrum and panels: source x gene, and the rates, source x channel."""
    carriers, territories = cohort.carriers("nucleotide"), cohort.territories
    stratum = cohort.patients["territory"].to_numpy() * sources + source_of_patient
    channel = carriers.changes.channel[change[is_silent]]
    cells = stratum[carriers.patient[is_silent]] * len(CHANNELS) + channel
    counts = np.bincount(cells, minlength=len(territories) * sources * len(CHANNELS))
    counts = counts.reshape(len(territories), sources, -1)
    expected = np.zeros((sources, len(cohort.reference.genes)))
    rates = np.zeros((sources, len(CHANNELS)))
    for territory, found in zip(territories, counts, strict=True):
        present = np.flatnonzero(found.any(axis=1))
        sites = territory.counts.by_gene[:, Impact.SILENT].astype(np.float32)
        here = found[present] / np.maximum(sites.sum(axis=0), 1)
        expected[present] += np.einsum("sc,gc->sg", here.astype(np.float32), sites)
        rates[present] += here
    return expected, rates


def _gene_weights(observed: Array, expected: Array) -> tuple[Array, Array, Array]:
    """Source x gene: the factor that the others give, the source's own on top, and its weight."""
    weight = np.ones(observed.shape)
    # The second round judges each source by the others as weighed, so two cannot hide each other.
    for _ in range(2):
        trusted = observed * weight
        totals = trusted.sum(axis=0), expected.sum(axis=0)
        prior = 1 / variance_between(*totals, _GENES_DIFFER)
        shape = prior + totals[0] - trusted
        elsewhere = shape / (prior + totals[1] - expected)
        mean = expected * elsewhere
        noise = [
            variance_between(*each, _GENES_DIFFER) for each in zip(observed, mean, strict=True)
        ]
        own = (1 + observed * np.c_[noise]) / (1 + mean * np.c_[noise])
        # Where the others say little about a gene, a high rate may well be the gene's own.
        weight = np.minimum(GENE_TOLERANCE * (1 + 2 / np.sqrt(shape)) / own, 1)
    return elsewhere, own, weight


def _repeat_weights(source: Array, repeats: Array, mean: Array, sources: int) -> Array:
    """For each source, the share of its repeats at one site that a clean source would show too."""
    order = np.argsort(source, kind="stable")
    pairs_by_chance, sizes = np.ones(sources), np.bincount(source, minlength=sources)
    for rows in np.split(order, np.flatnonzero(run_starts(source[order]))[1:]):
        variance = variance_at_sites(repeats[rows], mean[rows], np.zeros(len(rows)), _SITES_DIFFER)
        pairs_by_chance[source[rows[0]]] += variance
    ranked = np.argsort(pairs_by_chance)
    lower_quartile = ranked[np.searchsorted(np.cumsum(sizes[ranked]), sizes.sum() / 4)]
    return np.minimum(REPEAT_TOLERANCE * pairs_by_chance[lower_quartile] / pairs_by_chance, 1)
