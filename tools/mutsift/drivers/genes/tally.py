"""Each gene's mutations: as the table reports them, and as the tests may count them."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from mutsift.arrays import Array, run_starts, stable_order
from mutsift.background.fit import Background
from mutsift.cohort.cohort import Cohort
from mutsift.reference.codons import SPLICE, Impact
from mutsift.reference.contexts import OUTER_PAIRS

# Even with a gene's rate known, each class of change departs from it by this variance.
LEAST_DISPERSION = 0.01


class Class(IntEnum):
    """The classes of change that have an expected count. The first three are `Impact`'s."""

    SILENT = 0
    MISSENSE = 1
    TRUNCATING = 2
    FRAMESHIFT = 3
    INFRAME = 4


@dataclass(frozen=True, eq=False)
class Tally:
    """Arrays are gene x `Class` unless noted."""

    carriers: Array  # every patient's every change
    splice: Array  # per gene: those of the truncating substitutions
    mutated_patients: Array  # per gene: with a non-silent change
    trusted: Array  # without suspect changes, and with noisy sources discounted
    events: Array  # what the tests of rate count: neither a hotspot nor a patient counts for much
    expected: Array  # of `events`, before the gene's own factor
    dispersion: Array  # of `events`, given that factor
    weights: Array  # per substitution of the cohort: its carriers, as the tests count them


def tally_genes(cohort: Cohort, background: Background, suspect: Array) -> Tally:
    """`suspect` marks the substitutions that may not speak for their gene."""
    carriers = cohort.carriers("nucleotide")
    seen, genes = carriers.changes, len(cohort.reference.genes)
    is_altering = seen.impact != Impact.SILENT
    trusted = background.counted * ~(suspect & is_altering)
    change = np.repeat(np.arange(len(seen)), carriers.observed)
    rows = np.flatnonzero(is_altering[change])
    share, mutated_patients = _patient_shares(
        seen.gene[change[rows]], carriers.patient[rows], background.by_gene[:, 1:].sum(axis=1)
    )
    lost = np.bincount(change[rows], 1 - share, len(seen))
    weights = trusted * (1 - lost / carriers.observed)

    def by_class(counts: Array) -> Array:
        cells = seen.gene * len(Class) + seen.impact
        return np.bincount(cells, counts, genes * len(Class)).reshape(genes, -1).astype(float)

    events = by_class(np.minimum(weights, background.capped))
    expected, dispersion = np.zeros(events.shape), np.full(events.shape, LEAST_DISPERSION)
    expected[:, : len(Impact)] = background.unadjusted * background.borrowed[:, None]
    expected[:, Class.SILENT] = background.silent_expected
    dispersion[:, : len(Impact)] += background.dispersion * _concentration(background)
    is_splice = seen.consequence == SPLICE
    return Tally(
        carriers=by_class(carriers.observed),
        splice=np.bincount(seen.gene[is_splice], carriers.observed[is_splice], genes),
        mutated_patients=mutated_patients,
        trusted=by_class(trusted),
        events=events,
        expected=expected,
        dispersion=dispersion,
        weights=weights,
    )


def _patient_shares(gene: Array, patient: Array, expected: Array) -> tuple[Array, Array]:
    """What each of these mutations counts for, and the patients with any in each gene.

    Several in one gene of one tumour are mostly one event. A patient counts for more only as far
    as their burden makes likely, which keeps the many clones of a donor of normal tissue apart.
    """
    burden = np.bincount(patient)
    order = stable_order(gene * len(burden) + patient)
    first = np.flatnonzero(run_starts(gene[order], patient[order]))
    own, gene, patient = (
        np.diff(first, append=len(order)),
        gene[order[first]],
        patient[order[first]],
    )
    by_others = (np.bincount(gene, own)[gene] - own) / np.maximum(len(order) - burden[patient], 1)
    mean = burden[patient] * np.maximum(by_others, expected[gene] / (expected.sum() or 1))
    share = np.empty(len(order))
    share[order] = np.repeat(np.minimum((1 + 2 * np.sqrt(mean) + 2 * mean) / own, 1), own)
    return share, np.bincount(gene, minlength=len(expected))


def _concentration(background: Background) -> Array:
    """Gene x impact: the chance that two passengers are one substitution, by context alone."""
    rates = sum(part.rates for part in background.parts)
    rates = np.reshape(rates, (-1, OUTER_PAIRS)).mean(axis=1)
    sites = background.counts.territory.counts.by_gene
    total, squares = (np.einsum("gic,c->gi", sites, rates**power) for power in (1, 2))
    return squares / np.where(total > 0, total, 1) ** 2
