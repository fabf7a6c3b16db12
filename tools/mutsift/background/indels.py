"""The background of indels and multi-base changes: a rate for each class, and their spread."""

from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

import numpy as np

from mutsift.arrays import Array
from mutsift.background.indel_classes import (
    CLASSES,
    GROUPINGS,
    IS_SLIPPERY,
    IS_SUBSTITUTION,
    IS_TRACT,
    OTHER_INFRAME,
    OTHER_SUBSTITUTION,
    OUTCOMES,
    SHIFTS_FRAME,
    Tracts,
    classify,
    events_per_site,
    tracts_in,
)
from mutsift.background.indel_routes import Routes, routes_to
from mutsift.background.mutability import MAX_SITE_PROBABILITY
from mutsift.background.profile import LEAST_TOTAL
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.counts import Coverage
from mutsift.cohort.panels import Territory
from mutsift.reference.codons import Impact
from mutsift.reference.events import Events
from mutsift.stats.gamma_poisson import Belief, combined, variance_at_sites, variance_between
from mutsift.stats.tails import SMALLEST_DIRECT, log_negative_binomial_tail

# The columns of the counts by gene.
TRUNCATING, INFRAME = range(2)
IS_ORDINARY = ~IS_SLIPPERY & ~IS_SUBSTITUTION

SITES_DIFFER = Belief(median=1.5, log_deviation=1, quantile=0.8)
GENES_DIFFER = Belief(median=0.3, log_deviation=1, quantile=0.8)
# A gene with this unlikely an excess may be selected, and is left out of the rates.
EXCESS_PVALUE = 0.003
MOST_ROUNDS = 3
# Passengers that are expected this often recur, and so show how much sites differ.
TELLING_COUNT = 0.01
# Misaligned reads and germline variants recur anywhere. Until a cohort says otherwise, one event in
# so many is such a stray. Its patients beyond the second are geometric, with a mean that is fixed
# in part, and in part a share of the cohort.
EVENTS_PER_STRAY, STRAY_PATIENTS, STRAY_SHARE = 1000, 0.25, 3e-4
FEW_PATIENTS = 4
# The share of frameshifts that begin with a stop.
STOPS_AT_ONCE = 0.08


@cache
def bundled_rates() -> Array:
    lines = (files("mutsift.background") / "indel_rates.tsv").read_text().splitlines()[1:]
    rates = dict(line.split("\t") for line in lines)
    return np.array([rates[name] for name in CLASSES], float)


@dataclass(frozen=True, eq=False, repr=False)
class IndelBackground:
    """Without selection, an event's count is negative binomial, around `mutability * exposure`.

    The counts by gene (gene x `TRUNCATING`, `INFRAME`) are of distinct indels, each once however
    many patients have it. So a slippery repeat adds at most 1 to `observed`, and to `expected`.
    """

    coverage: Coverage
    rates: Array  # per class: the chance of one of its events in one patient
    per_site: Array  # per class: `events_per_site`
    burdens: Array  # per territory: its patients' rate, over the group's
    dispersion: float  # between sites
    observed: Array
    expected: Array
    expected_carriers: Array  # `expected`, with each event counted for all its carriers
    gene_dispersion: Array  # per column
    log_recurrence: Array  # per gene: ln p that an event, once seen, recurs as much as one does

    @cached_property
    def ordinary_rates(self) -> Array:
        """Per site and patient, of all indels outside repeats: `TRUNCATING` and `INFRAME`."""
        rates = self.rates * self.per_site * IS_ORDINARY
        return np.bincount(~SHIFTS_FRAME, rates)

    def exposure(self, sites: Array) -> Array:
        """N, with each patient weighed by the indel burden of those sequenced alike."""
        weights = zip(self.coverage.territories, self.coverage.sizes * self.burdens, strict=True)
        return np.sum([territory.holds(sites) * weight for territory, weight in weights], axis=0)

    def mutability(self, events: Events, routes: Routes | None = None) -> Array:
        """The chance in one patient; at codon level, that of all routes to the protein change."""
        rates = np.zeros(len(events))
        if events.level == "codon":
            rates = self._of_proteins(events, routes or routes_to(events))
        own = np.flatnonzero(events.is_splice | (events.level == "nucleotide"))
        classes, share = classify(events.alleles.take(own))
        rates[own] = self.rates[classes] * share
        return np.minimum(rates, MAX_SITE_PROBABILITY)

    def _of_proteins(self, events: Events, routes: Routes) -> Array:
        removed, size = events.protein.removed, events.protein.peptide.lengths
        shifting = self.ordinary_rates[TRUNCATING]
        unlisted = np.select(
            [removed + size == 0, events.makes_stop & (size == 1), removed == size],
            [
                shifting * (1 - STOPS_AT_ONCE),
                shifting * STOPS_AT_ONCE,
                self.rates[OTHER_SUBSTITUTION] / OUTCOMES,
            ],
            self.rates[OTHER_INFRAME] / OUTCOMES,
        )
        listed = np.bincount(routes.owner, self.rates[routes.classes] * routes.share, len(events))
        return listed + 3 * unlisted

    @property
    def total_dispersion(self) -> Array:
        """Of an event's rate: its gene's share of it is not known."""
        return combined(self.dispersion, self.gene_dispersion[TRUNCATING])

    def summary(self) -> dict[str, object]:
        return {
            "distinct_indels": int(self.observed.sum()),
            "dispersion": self.dispersion,
            "gene_dispersion": dict(
                zip(("truncating", "inframe"), self.gene_dispersion.tolist(), strict=True)
            ),
        }


@dataclass(frozen=True, eq=False)
class _Tally:
    """A group's distinct events, and what could have happened in its genes."""

    gene: Array
    classes: Array
    count: Array
    sites: Array  # gene x (coding, splice), in anyone's territory
    patients: Array  # per gene: the mean `exposure` of those sites
    per_site: Array
    tracts: Tracts

    def rates(self, prior: Array, is_fitted: Array) -> Array:
        """From these genes. Outside repeats, passengers seldom recur, so an event counts once."""
        counted = np.where(IS_SLIPPERY[self.classes], self.count, 1) * is_fitted[self.gene]
        counts = np.bincount(self.classes, counted, len(CLASSES))
        patients, tracts = self.patients * is_fitted, self.tracts
        exposure = self.per_site * (patients @ self.sites.sum(axis=1))
        exposure += np.bincount(tracts.classes, tracts.count * patients[tracts.gene], len(CLASSES))
        rates = prior * max(counts.sum(), LEAST_TOTAL) / (prior @ exposure or 1)
        for groups in GROUPINGS:
            observed, expected = (np.bincount(groups, each) for each in (counts, rates * exposure))
            rates = rates * ((1 + observed) / (1 + expected))[groups]
        return rates

    def expected(self, rates: Array, dispersion: float | None) -> Array:
        """Gene x column: distinct indels if slippery sites vary so much; with None, carriers."""
        tracts, (coding, splice) = self.tracts, self.sites.T
        shifting, inframe = np.bincount(~SHIFTS_FRAME, rates * self.per_site * IS_ORDINARY)
        ordinary = [shifting * coding + (shifting + inframe) * splice, inframe * coding]
        mean = rates[tracts.classes] * self.patients[tracts.gene]
        if dispersion is not None:
            mean = -np.expm1(-np.log1p(mean * dispersion) / dispersion)
        cells = tracts.gene * 2 + ~SHIFTS_FRAME[tracts.classes]
        slips = np.bincount(cells, mean * tracts.count, self.sites.size).reshape(-1, 2)
        return np.stack(ordinary, axis=1) * self.patients[:, None] + slips


def _sites_by_gene(territory: Territory) -> Array:
    reference = territory.reference
    edges = np.append(0, np.stack([territory.starts, territory.ends], axis=1))
    before = np.append(0, np.cumsum(np.diff(edges) * (np.arange(len(edges) - 1) % 2)))
    bounds = np.stack([reference.coding_bounds, reference.splice_bounds], axis=1)
    return np.diff(np.interp(bounds, edges, before), axis=0)


def _burdens(cohort: Cohort) -> tuple[Array, Array]:
    """Each territory's indel rate over the group's, and each gene's sum of `exposure`.

    Studies differ in how well they call indels, and some call none.
    """
    carriers, coverage = cohort.event_carriers("nucleotide"), cohort.coverage
    covered = np.stack([_sites_by_gene(each).sum(axis=1) for each in coverage.territories])
    territory = cohort.patients["territory"].to_numpy()[carriers.patient]
    shares = 1 / np.repeat(carriers.observed, carriers.observed)
    found, read = np.bincount(territory, shares, len(covered)), coverage.sizes * covered.sum(axis=1)
    burdens = (1 + found) / (1 + found.sum() * read / max(read.sum(), 1))
    return burdens, coverage.sizes * burdens @ covered


def fit_indel_background(
    cohort: Cohort, ignored: Array | None = None, prior: Array | None = None
) -> IndelBackground:
    """`ignored` are the ids of codon-level events that may not speak for their gene.

    `prior` has a rate for each class, whose shape stands in where the cohort's counts are thin.
    """
    carriers, coverage = cohort.event_carriers("nucleotide"), cohort.coverage
    events, prior = carriers.changes, bundled_rates() if prior is None else prior
    classes, share = classify(events.alleles)
    sites = _sites_by_gene(coverage.territory)
    burdens, exposures = _burdens(cohort)
    patients = exposures / np.maximum(sites.sum(axis=1), 1)
    per_site, tracts = events_per_site(cohort.reference), tracts_in(coverage.territory)
    tally = _Tally(events.gene, classes, carriers.observed, sites, patients, per_site, tracts)

    speaks = ~np.isin(events.protein_ids, [] if ignored is None else ignored)
    is_counted = speaks & (IS_ORDINARY | IS_TRACT)[classes]
    cells = events.gene * 2 + ~(SHIFTS_FRAME[classes] | events.is_splice)
    observed = np.bincount(cells[is_counted], minlength=sites.size).reshape(-1, 2)

    is_fitted: Array = np.ones(len(sites), bool)
    rates = tally.rates(prior, is_fitted)
    for _ in range(MOST_ROUNDS):
        excesses = _has_excess(observed, tally.expected(rates, SITES_DIFFER.median)).sum(axis=1)
        if (is_fitted == (excesses == 0)).all():
            break
        is_fitted = excesses == 0
        rates = tally.rates(prior, is_fitted)

    mean = rates[classes] * share * patients[events.gene]
    tells = is_fitted[events.gene] & (mean >= TELLING_COUNT)
    dispersion = variance_at_sites(tally.count[tells], mean[tells], 0 * mean[tells], SITES_DIFFER)
    expected = tally.expected(rates, dispersion)
    between_genes = [
        variance_between(*counts, GENES_DIFFER)
        for counts in zip(observed[is_fitted].T, expected[is_fitted].T, strict=True)
    ]
    # A repeat's own rate may be far from its class's, unless it is a run that hardly slips here.
    is_steady = ~IS_SLIPPERY[classes] | (
        (np.abs(events.alleles.growth) == 1) & (mean < TELLING_COUNT)
    )
    rows = speaks & is_steady & (events.impact != Impact.SILENT)
    log_recurrence = _recurrence(
        events.gene[rows], tally.count[rows], mean[rows], dispersion, is_fitted, coverage.patients
    )
    return IndelBackground(
        coverage,
        rates,
        per_site,
        burdens,
        dispersion,
        observed.astype(np.int32),
        expected.astype(np.float32),
        tally.expected(rates, None).astype(np.float32),
        np.array(between_genes),
        log_recurrence.astype(np.float32),
    )


def _has_excess(observed: Array, expected: Array) -> Array:
    rows = np.flatnonzero(observed > 1)
    counts, means = observed.ravel()[rows], expected.ravel()[rows]
    logs = np.zeros(observed.size)
    logs[rows] = log_negative_binomial_tail(counts, means, np.array(GENES_DIFFER.median))
    return logs.reshape(observed.shape) < np.log(EXCESS_PVALUE)


def _recurrence(
    gene: Array, count: Array, mean: Array, dispersion: float, is_fitted: Array, patients: int
) -> Array:
    """For each gene, ln p that one of its events has as many patients as its most striking one.

    No indel is silent, so the decoys are the events that recur a little in unremarkable genes.
    """
    rows = np.flatnonzero(count > 1)
    often, once = (
        log_negative_binomial_tail(k, mean[rows], np.array(dispersion))
        for k in (count[rows], 1 + 0 * rows)
    )
    by_chance = np.exp(often - once)
    is_stray = is_fitted[gene[rows]] & (count[rows] <= FEW_PATIENTS) & (by_chance < TELLING_COUNT)
    strays = 1 / EVENTS_PER_STRAY + is_stray.sum() / (is_fitted[gene].sum() + 100)
    least, more = np.ones(len(is_fitted)), STRAY_PATIENTS + STRAY_SHARE * patients
    np.minimum.at(least, gene[rows], by_chance + strays * (more / (1 + more)) ** (count[rows] - 2))
    tests = np.bincount(gene, minlength=len(least)).clip(1)
    return np.log(np.clip(least * tests, SMALLEST_DIRECT, 1))
