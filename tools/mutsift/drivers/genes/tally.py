"""Each gene's mutations: as the table reports them, and as the tests may count them."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from mutsift.arrays import Array, run_starts, stable_order
from mutsift.background.fit import Background, summed_by_gene
from mutsift.cohort.cohort import Carriers, Cohort
from mutsift.drivers.backgrounds import Backgrounds
from mutsift.reference.codons import SPLICE, Impact
from mutsift.reference.contexts import OUTER_PAIRS

# Even with a gene's rate known, each class of change departs from it by this variance.
LEAST_DISPERSION = 0.01
# A gene's rate of indels goes with this power of its rate of substitutions.
INDEL_POWER = 0.5
# More variance between sites than this comes from artefacts, which caps and decoys take care of.
MOST_SITE_DISPERSION = 2


class Class(IntEnum):
    """The classes of change that have an expected count. The first three are `Impact`'s."""

    SILENT = 0
    MISSENSE = 1
    TRUNCATING = 2
    FRAMESHIFT = 3
    INFRAME = 4


INDELS = [Class.FRAMESHIFT, Class.INFRAME]


@dataclass(frozen=True, eq=False)
class GeneCounts:
    """Every patient's every change. Arrays are per gene."""

    by_class: Array  # gene x `Class`
    splice: Array  # those of the truncating substitutions
    multi_base: Array  # substitutions of several bases, which are in no class
    mutated_patients: Array  # with a non-silent change


@dataclass(frozen=True, eq=False)
class Tally:
    """Arrays are gene x `Class` unless noted. Expectations lack the gene's own factor."""

    counts: GeneCounts
    trusted: Array  # the counts without suspect changes, and with noisy sources discounted
    expected_trusted: Array
    events: Array  # what the tests of rate count: neither a hotspot nor a patient counts for much
    expected: Array  # of `events`
    dispersion: Array  # of `events`, given the gene's factor
    weights: Array  # per substitution of the cohort: its carriers, as the tests count them


def site_dispersion(background: Background) -> float:
    return min(background.dispersion, MOST_SITE_DISPERSION)


def tally_genes(cohort: Cohort, backgrounds: Backgrounds) -> Tally:
    background, indels, reads = backgrounds.substitutions, backgrounds.indels, backgrounds.reads
    snvs, others = cohort.carriers("nucleotide"), cohort.event_carriers("nucleotide")
    seen, larger, genes = snvs.changes, others.changes, len(cohort.reference.genes)
    (kept, kept_larger), mutated = _carriers_kept((snvs, others), background.by_gene[:, 1:].sum(1))
    trusted = background.counted * ~reads.is_suspect(seen)
    weights = trusted * kept / snvs.observed

    is_indel = larger.alleles.growth != 0
    is_inframe = (larger.alleles.growth % 3 == 0) & ~larger.is_splice

    def by_class(of_snvs: Array, of_larger: Array) -> Array:
        sums = np.bincount(seen.gene * len(Class) + seen.impact, of_snvs, genes * len(Class))
        cells = larger.gene * len(Class) + Class.FRAMESHIFT + is_inframe
        return (sums + np.bincount(cells, of_larger * is_indel, len(sums))).reshape(genes, -1) * 1.0

    events = by_class(np.minimum(weights, background.capped), np.minimum(kept_larger, 1))
    # The indels' own count is of those that have an expectation and may speak for their gene.
    events[:, INDELS] = np.minimum(events[:, INDELS], indels.observed)
    unadjusted = background.unadjusted.copy()
    unadjusted[:, Impact.SILENT] *= background.silent_scale
    at_sites = LEAST_DISPERSION + site_dispersion(background) * _concentration(background)
    counts = (
        by_class(snvs.observed, others.observed),
        np.bincount(seen.gene, snvs.observed * (seen.consequence == SPLICE), genes),
        np.bincount(larger.gene, others.observed * ~is_indel, genes),
        mutated,
    )
    # Indels follow a gene's factor only in part; the tests multiply by all of it.
    follows = background.gene_factor**INDEL_POWER
    follows /= np.average(follows, weights=indels.expected.sum(axis=1) + 1e-12)
    factors = np.tile(background.borrowed[:, None], len(Class))
    factors[:, INDELS] *= (follows / background.gene_factor)[:, None]
    return Tally(
        counts=GeneCounts(*(each.astype(np.int32) for each in counts)),
        trusted=by_class(trusted, others.observed * ~reads.is_suspect(larger)),
        expected_trusted=np.hstack([unadjusted, indels.expected_carriers]) * factors,
        events=events,
        expected=np.hstack([unadjusted, indels.expected]) * factors,
        dispersion=np.hstack([at_sites, np.tile(indels.gene_dispersion, (genes, 1))]),
        weights=weights,
    )


def _carriers_kept(
    kinds: tuple[Carriers[Any], Carriers[Any]], expected: Array
) -> tuple[list[Array], Array]:
    """For each change of each kind, its carriers' summed shares; and each gene's patients."""
    columns = [(k.changes.gene, k.changes.impact, k.observed, k.patient) for k in kinds]
    gene, impact, observed, patient = map(np.concatenate, zip(*columns, strict=True))
    change = np.repeat(np.arange(len(gene)), observed)
    rows = np.flatnonzero((impact != Impact.SILENT)[change])
    share, mutated = _patient_shares(gene[change[rows]], patient[rows], expected)
    kept = observed - np.bincount(change[rows], 1 - share, len(gene))
    return np.split(kept, [len(kinds[0].observed)]), mutated


def _patient_shares(gene: Array, patient: Array, expected: Array) -> tuple[Array, Array]:
    """What each of these mutations counts for, and the patients with any in each gene.

    Several in one gene of one tumour are mostly one event. A patient counts for more only as far
    as their burden makes likely, which keeps the many clones of a donor of normal tissue apart.
    """
    burden = np.bincount(patient)
    order = stable_order(gene * len(burden) + patient)
    first = np.flatnonzero(run_starts(gene[order], patient[order]))
    own = np.diff(first, append=len(order))
    gene, patient = gene[order[first]], patient[order[first]]
    by_others = (np.bincount(gene, own)[gene] - own) / np.maximum(len(order) - burden[patient], 1)
    mean = burden[patient] * np.maximum(by_others, expected[gene] / (expected.sum() or 1))
    share = np.empty(len(order))
    share[order] = np.repeat(np.minimum((1 + 2 * np.sqrt(mean) + 2 * mean) / own, 1), own)
    return share, np.bincount(gene, minlength=len(expected))


def _concentration(background: Background) -> Array:
    """Gene x impact: the chance that two passengers are one substitution, by context alone."""
    rates = sum(part.rates for part in background.parts)
    rates = np.reshape(rates, (-1, OUTER_PAIRS)).mean(axis=1)
    total, squares = (summed_by_gene(background.counts.territory, rates**power) for power in (1, 2))
    return squares / np.where(total > 0, total, 1) ** 2
