"""The background that calls are tested against: rates by context and gene, and their spread."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mutsift.arrays import Array, look_up
from mutsift.background.profile import LEAST_TOTAL, PAN_CANCER, bundled_profiles
from mutsift.background.sources import Sources, weigh_sources
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.counts import Counts
from mutsift.cohort.panels import Territory
from mutsift.reference.changes import Changes
from mutsift.reference.codons import Impact
from mutsift.reference.contexts import CHANNELS, OUTER_PAIRS
from mutsift.stats.gamma_poisson import (
    Belief,
    combined,
    shrunken_ratios,
    variance_at_sites,
    variance_between,
)

WIDE_CHANNELS = len(CHANNELS) * OUTER_PAIRS
_CHANGE, _BEFORE, _AFTER, _FAR_BEFORE, _FAR_AFTER = np.indices((6, 4, 4, 4, 4)).reshape(5, -1)
_CHANNEL = np.arange(WIDE_CHANNELS) // OUTER_PAIRS
_CHANNELS_DIFFER = Belief(median=0.3, log_deviation=1)
_DETAILS_DIFFER = Belief(median=0.03, log_deviation=1.5)
# Ever finer classes of context. Each corrects the ones before, as far as its counts support it.
_REFINEMENTS = (
    (_CHANGE, _CHANNELS_DIFFER),
    (_CHANNEL, _CHANNELS_DIFFER),
    ((_CHANGE * 4 + _BEFORE) * 4 + _FAR_BEFORE, _DETAILS_DIFFER),
    ((_CHANGE * 4 + _AFTER) * 4 + _FAR_AFTER, _DETAILS_DIFFER),
    (np.arange(WIDE_CHANNELS), _DETAILS_DIFFER),
)

# Upper quantiles: the fewer silent changes a cohort has, the more variation is allowed for.
GENES_DIFFER = Belief(median=0.2, log_deviation=1, quantile=0.8)
SITES_DIFFER = Belief(median=0.7, log_deviation=1.2, quantile=0.8)
# With no silent change at all: the top of the range in TCGA's cohorts.
CAUTIOUS_GENE_DISPERSION = 0.75
# Mixed into a given prior: in a signature's empty channels, any mutation would stand out.
PAN_CANCER_SHARE = 0.2
# A gene is not typical if its excess of missense changes is worth this much log likelihood.
CLEAR_EXCESS = 4
# The rate of all changes weighs as much as this many missense changes of typical genes.
OVERALL_RATE_WEIGHT = 30


@dataclass(frozen=True, eq=False)
class Part:
    """Patients who were sequenced alike. `rates` is their summed rate in each wide channel."""

    territory: Territory
    has_silent: bool
    rates: Array

    def by_gene(self) -> Array:
        """The expected counts before gene factors: gene x impact."""
        sites = self.territory.counts.by_wide_channel.sum(axis=0).reshape(-1, OUTER_PAIRS)
        expected = sites * self.rates.reshape(-1, OUTER_PAIRS)
        rates = expected.sum(axis=1) / np.maximum(sites.sum(axis=1), 1)
        return summed_by_gene(self.territory, rates)


def summed_by_gene(territory: Territory, by_channel: Array) -> Array:
    """Gene x impact: the sum of a value for each channel over the possible substitutions."""
    counts = territory.counts
    sums, genes = np.zeros(counts.codon_changes.shape), counts.codon_changes.any(axis=1)
    sums[genes] = np.einsum("gic,c->gi", counts.by_gene[genes], by_channel)
    return sums


def _fit_rates(cohort: Cohort, prior: Array, shares: Array) -> list[Part]:
    """`shares` is what each carrier of each substitution counts for."""
    carriers = cohort.carriers("nucleotide")
    territories, has_silent, part_of_patient, sites = _parts(cohort)
    wide_channel = np.repeat(carriers.changes.wide_channel, carriers.observed)
    cells = part_of_patient[carriers.patient] * WIDE_CHANNELS + wide_channel
    counts = np.bincount(cells, shares, sites.size).reshape(sites.shape)
    rates = _smoothed(counts, sites, prior[_CHANNEL] / prior.sum())
    return list(map(Part, territories, has_silent.tolist(), rates))


def _parts(cohort: Cohort) -> tuple[list[Territory], Array, Array, Array]:
    """Each part's territory and whether it has silent changes; each patient's part; the sites."""
    patients = cohort.patients
    kinds, part_of_patient = np.unique(
        patients["territory"].to_numpy() * 2 + patients["lacks_silent"].to_numpy(),
        return_inverse=True,
    )
    territories, has_silent = [cohort.territories[kind // 2] for kind in kinds], kinds % 2 == 0
    sites = np.stack([territory.counts.by_wide_channel for territory in territories])
    sites[~has_silent, Impact.SILENT] = 0
    return territories, has_silent, part_of_patient, sites.sum(axis=1)


def _caps(cohort: Cohort) -> Array:
    """For each wide channel, a count that its passengers seldom exceed."""
    possible = _parts(cohort)[3].max(axis=0)
    hit = np.bincount(cohort.carriers("nucleotide").changes.wide_channel, minlength=WIDE_CHANNELS)
    # The mean of a geometric count with this share of zeros.
    mean = hit / (np.maximum(possible - hit, 0) + 1)
    return (2 + 4 * np.sqrt(mean) + 4 * mean).astype(np.int64)


def _limits(caps: Array, substitutions: Changes) -> Array:
    """The most that each substitution adds to the fit, so that a hotspot does not explain itself.

    A silent change of an exon's last base breaks splicing, and is often selected: it adds nothing.
    """
    reference = substitutions.reference
    limits = np.append(caps, 0)[substitutions.wide_channel]
    silent = np.flatnonzero(substitutions.impact == Impact.SILENT)
    starts = np.repeat(reference.coding_bounds[:-1], reference.genes["introns"].to_numpy())
    last_bases = starts + reference.intron_offsets - 1
    limits[silent] *= ~look_up(
        last_bases, np.ones(len(starts), bool), substitutions.site[silent], False
    )
    return limits


def _smoothed(counts: Array, sites: Array, shape: Array) -> Array:
    """Rates (part x wide channel) that keep each part's total."""
    totals = np.maximum(counts.sum(axis=1, keepdims=True), LEAST_TOTAL)

    def scaled(rates: Array) -> Array:
        exposure = (rates * sites).sum(axis=1, keepdims=True)
        return rates * totals / np.where(exposure > 0, exposure, 1)

    rates = scaled(shape)
    for classes, belief in _REFINEMENTS:
        observed, expected = (np.bincount(classes, a.sum(axis=0)) for a in (counts, rates * sites))
        rates = scaled(rates * shrunken_ratios(observed, expected, belief)[classes])
    if len(rates) > 1:
        observed, expected = (
            a.reshape(len(rates), -1, OUTER_PAIRS).sum(axis=2) for a in (counts, rates * sites)
        )
        rates = scaled(rates * shrunken_ratios(observed, expected, _DETAILS_DIFFER)[:, _CHANNEL])
    return rates


@dataclass(frozen=True, eq=False)
class Background:
    """Without selection, a change's count is negative binomial: `predict` gives its parameters.

    A dispersion is the variance of a rate over its squared mean; 0 would be a Poisson count.
    """

    counts: Counts
    parts: list[Part]
    sources: Sources | None
    discounted: Array  # the ids of the substitutions of which some carriers count for less
    discounts: Array  # how much less
    caps: Array  # per wide channel: see `_limits`
    unadjusted: Array  # gene x impact: expected counts before gene factors
    borrowed: Array  # per gene: the factor that the other cancer types suggest, or 1
    silent_observed: Array  # per gene, capped
    silent_expected: Array  # per gene, with the borrowed factor, scaled to the same total
    gene_dispersion: float  # between genes
    dispersion: float  # between the sites of a gene

    @cached_property
    def gene_shape(self) -> Array:
        """The shape of each gene factor's gamma posterior: the larger, the better it is known."""
        return 1 / self.gene_dispersion + self.silent_observed

    @cached_property
    def gene_factor(self) -> Array:
        return self.borrowed * self.gene_shape / (1 / self.gene_dispersion + self.silent_expected)

    @cached_property
    def silent_scale(self) -> float:
        """Silent changes found, for each that the rates of all changes lead one to expect."""
        expected = (self.unadjusted[:, Impact.SILENT] * self.borrowed).sum()
        return float(self.silent_expected.sum() / (expected or 1))

    @cached_property
    def counted(self) -> Array:
        """What `comparable` gives for each substitution of the cohort, before rounding."""
        seen = self.counts.seen["nucleotide"]
        return self.counts.observed["nucleotide"] - self._discount(seen)

    @cached_property
    def capped(self) -> Array:
        return np.minimum(self.counted, _limits(self.caps, self.counts.seen["nucleotide"]))

    @cached_property
    def by_gene(self) -> Array:
        """Expected counts, gene x impact. Silent ones are of the patients who have them."""
        return self.unadjusted * self.gene_factor[:, None]

    @property
    def has_silent(self) -> bool:
        return bool(self.silent_observed.any())

    def expected(self, changes: Changes) -> Array:
        """The mean count of each change: 0 if nobody was sequenced there, NaN without a context."""
        return self.predict(changes)[0]

    def predict(self, changes: Changes) -> tuple[Array, Array]:
        """Each change's expected count and its dispersion."""
        plain = self.before_gene_factor(changes)
        factor, shape = self.gene_posterior(changes, plain)
        return plain * factor, combined(self.dispersion, 1 / shape)

    def before_gene_factor(self, changes: Changes) -> Array:
        routes, owner = changes.routes
        sums = np.zeros((2, len(routes)))
        for part in self.parts:
            rates = np.append(part.rates, np.nan)[routes.wide_channel]
            sums[int(part.has_silent)] += rates * part.territory.holds(routes.site)
        stripped, whole = (np.bincount(owner, each, len(changes)) for each in sums)
        return whole + stripped * ~((changes.impact == Impact.SILENT) & self._is_mixed)

    @property
    def _is_mixed(self) -> bool:
        return len({part.has_silent for part in self.parts}) > 1

    def comparable(self, changes: Changes, observed: Array) -> Array:
        """Observed counts as `expected` covers them, in whole numbers.

        A noisy source counts for less. Where only some patients lack silent changes, a silent
        change is judged without them.
        """
        if not (len(self.discounted) and any(part.has_silent for part in self.parts)):
            return observed
        routes, owner = changes.routes
        discount = np.bincount(owner, self._discount(routes), len(changes))
        return np.rint(observed - discount).clip(0).astype(observed.dtype)

    def gene_posterior(self, changes: Changes, plain: Array) -> tuple[Array, Array]:
        """The mean and shape of each change's gene factor, without the change's own count.

        A silent change would otherwise explain itself, and be no fair stand-in for the rest.
        """
        factor, shape = self.gene_factor[changes.gene], self.gene_shape[changes.gene]
        silent = np.flatnonzero(changes.impact == Impact.SILENT)
        gene = changes.gene[silent]
        own = self.silent_scale * self.borrowed[gene] * plain[silent]
        elsewhere = np.maximum(self.silent_expected[gene] - own, 0)
        shape[silent] -= self.capped_count(changes.take(silent))
        factor[silent] = (
            self.borrowed[gene] * shape[silent] / (1 / self.gene_dispersion + elsewhere)
        )
        return factor, shape

    def capped_count(self, changes: Changes) -> Array:
        """What each change contributed to the fit."""
        routes, owner = changes.routes
        counted = self.counts.observed_for(routes) - self._discount(routes)
        return np.bincount(owner, np.minimum(counted, _limits(self.caps, routes)), len(changes))

    def _discount(self, substitutions: Changes) -> Array:
        return look_up(self.discounted, self.discounts, substitutions.ids)


def fit_background(
    cohort: Cohort, prior: Array | None = None, pooled: Background | None = None
) -> Background:
    """`prior` is 96 rates, whose shape stands in where the cohort's own counts are thin.

    A cancer type borrows each gene's silent rate in the other types from its pool's background.
    """
    shape = bundled_profiles()[PAN_CANCER].rate
    if prior is not None:
        shape = (
            1 - PAN_CANCER_SHARE
        ) * prior / prior.sum() + PAN_CANCER_SHARE * shape / shape.sum()
    carriers = cohort.carriers("nucleotide")
    seen, caps = carriers.changes, _caps(cohort)
    limits, is_silent = _limits(caps, seen), seen.impact == Impact.SILENT
    sources, weight = weigh_sources(cohort, limits)
    change = np.repeat(np.arange(len(seen)), carriers.observed)
    weight[is_silent[change] & cohort.patients["lacks_silent"].to_numpy()[carriers.patient]] = 0
    counted = np.bincount(change, weight, len(seen))
    capped = np.minimum(counted, limits)
    parts = _fit_rates(cohort, shape, weight * (capped / np.maximum(counted, 1e-9))[change])

    unadjusted = np.zeros((len(cohort.reference.genes), len(Impact)))
    for part in parts:
        unadjusted += part.by_gene() * (part.has_silent | (np.arange(len(Impact)) != Impact.SILENT))
    borrowed = np.ones(len(unadjusted))
    if pooled is not None and pooled.sources is not None:
        borrowed *= pooled.sources.factors_for(cohort.name)
        borrowed *= unadjusted.sum() / ((unadjusted.sum(axis=1) * borrowed).sum() or 1)

    silent = np.flatnonzero(is_silent & (capped > 0))
    by_gene = np.bincount(seen.gene[silent], capped[silent], len(unadjusted)).astype(float)
    # Selection or filtering may shift all silent changes alike, which says nothing about genes.
    expected = unadjusted[:, Impact.SILENT] * borrowed
    expected *= by_gene.sum() / (expected.sum() or 1)
    between_genes = variance_between(by_gene, expected, GENES_DIFFER)
    discounted = np.flatnonzero(counted < carriers.observed)
    background = Background(
        counts=Counts.of(cohort),
        parts=parts,
        sources=sources,
        discounted=seen.ids[discounted],
        discounts=(carriers.observed - counted)[discounted],
        caps=caps,
        unadjusted=unadjusted,
        borrowed=borrowed,
        silent_observed=by_gene,
        silent_expected=expected,
        gene_dispersion=between_genes if len(silent) else CAUTIOUS_GENE_DISPERSION,
        dispersion=0,
    )

    missense = np.bincount(seen.gene, capped * (seen.impact == Impact.ALTERING), len(unadjusted))
    rate = _typical_rate(missense, background)
    parts = [replace(part, rates=part.rates * rate) for part in parts]
    background = replace(background, parts=parts, unadjusted=unadjusted * rate)

    silent = silent[np.rint(counted[silent]) > 0]
    mean, known = background.predict(seen.take(silent))
    whole = np.rint(counted[silent]).astype(np.int64)
    between_sites = variance_at_sites(whole, mean * background.silent_scale, known, SITES_DIFFER)
    return replace(background, dispersion=between_sites)


def _typical_rate(missense: Array, background: Background) -> float:
    """The rate in genes without a clear excess of missense changes, over the rate in all genes.

    On a panel of cancer genes, many of the mutations that would set the background are drivers.
    """
    expected = background.by_gene[:, Impact.ALTERING]
    missense, shape = missense[expected > 0], background.gene_shape[expected > 0]
    expected, rate = expected[expected > 0], 1.0
    for _ in range(4):
        mean = expected * rate
        high = np.maximum(missense - 1, mean)
        excess = high * np.log(high / mean) - (high + shape) * np.log(
            (high + shape) / (mean + shape)
        )
        is_typical = excess < CLEAR_EXCESS
        found, usual = (
            each[is_typical].sum() + OVERALL_RATE_WEIGHT for each in (missense, expected)
        )
        rate = found / usual
    return rate
