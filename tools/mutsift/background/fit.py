"""The background that calls are tested against: rates by context and gene, and their spread."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mutsift.arrays import Array, look_up
from mutsift.background.profile import LEAST_TOTAL, PAN_CANCER, bundled_profiles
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


@dataclass(frozen=True, eq=False)
class Part:
    """Patients who were sequenced alike. `rates` is their summed rate in each wide channel."""

    territory: Territory
    has_silent: bool
    rates: Array

    def by_gene(self) -> Array:
        """The expected counts before gene factors: gene x impact."""
        counts = self.territory.counts
        sites = counts.by_wide_channel.sum(axis=0).reshape(-1, OUTER_PAIRS)
        expected = sites * self.rates.reshape(-1, OUTER_PAIRS)
        rates = expected.sum(axis=1) / np.maximum(sites.sum(axis=1), 1)
        return np.einsum("gic,c->gi", counts.by_gene, rates)


def fit_rates(cohort: Cohort, prior: Array) -> tuple[list[Part], Array, Array]:
    """The parts, and two counts for each of the cohort's substitutions: as it is, and capped.

    Both leave out what is left of the silent changes of patients who lack them. The cap keeps a
    hotspot from raising the rate of its own context.
    """
    patients, carriers = cohort.patients, cohort.carriers("nucleotide")
    seen = carriers.changes
    kinds, part_of_patient = np.unique(
        patients["territory"].to_numpy() * 2 + patients["lacks_silent"].to_numpy(),
        return_inverse=True,
    )
    territories, has_silent = [cohort.territories[kind // 2] for kind in kinds], kinds % 2 == 0
    sites = np.stack([territory.counts.by_wide_channel for territory in territories])
    sites[~has_silent, Impact.SILENT] = 0
    sites = sites.sum(axis=1)

    owner = np.repeat(np.arange(len(seen)), carriers.observed)
    part = part_of_patient[carriers.patient]
    counts_here = has_silent[part] | (seen.impact != Impact.SILENT)[owner]
    owner, part = owner[counts_here], part[counts_here]
    observed = np.bincount(owner, minlength=len(seen))
    capped = np.minimum(observed, _caps(seen.wide_channel[observed > 0], sites)[seen.wide_channel])
    share = capped / np.maximum(observed, 1)
    cells = part * WIDE_CHANNELS + seen.wide_channel[owner]
    counts = np.bincount(cells, share[owner], sites.size).reshape(sites.shape)

    rates = _smoothed(counts, sites, prior[_CHANNEL] / prior.sum())
    return list(map(Part, territories, has_silent.tolist(), rates)), observed, capped


def _caps(mutated: Array, sites: Array) -> Array:
    """For each wide channel, a count that its passengers seldom exceed."""
    possible = sites.max(axis=0)
    hit = np.bincount(mutated, minlength=WIDE_CHANNELS)
    # The mean of a geometric count with this share of zeros.
    mean = hit / (np.maximum(possible - hit, 0) + 1)
    return (2 + 4 * np.sqrt(mean) + 4 * mean).astype(np.int64)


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
    counted: Array  # per substitution of the cohort: see `fit_rates`
    capped: Array  # that count, held to what a passenger may reach
    unadjusted: Array  # gene x impact: expected counts before gene factors
    silent_observed: Array  # per gene, capped
    silent_expected: Array  # per gene, scaled to the same total
    gene_dispersion: float  # between genes
    dispersion: float  # between the sites of a gene

    @cached_property
    def gene_shape(self) -> Array:
        """The shape of each gene factor's gamma posterior: the larger, the better it is known."""
        return 1 / self.gene_dispersion + self.silent_observed

    @cached_property
    def gene_factor(self) -> Array:
        return self.gene_shape / (1 / self.gene_dispersion + self.silent_expected)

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
        """Observed counts of the patients whom `expected` covers.

        Where only some patients lack silent changes, a silent change is judged without them.
        """
        if not self._is_mixed:
            return observed
        counted = np.minimum(observed, self._summed(self.counted, changes).astype(np.int64))
        return np.where(changes.impact == Impact.SILENT, counted, observed)

    def gene_posterior(self, changes: Changes, plain: Array) -> tuple[Array, Array]:
        """The mean and shape of each change's gene factor, without the change's own count.

        A silent change would otherwise explain itself, and be no fair stand-in for the rest.
        """
        factor, shape = self.gene_factor[changes.gene], self.gene_shape[changes.gene]
        silent = np.flatnonzero(changes.impact == Impact.SILENT)
        gene = changes.gene[silent]
        share = self.silent_expected.sum() / (self.unadjusted[:, Impact.SILENT].sum() or 1)
        elsewhere = np.maximum(self.silent_expected[gene] - share * plain[silent], 0)
        shape[silent] -= self.capped_count(changes.take(silent))
        factor[silent] = shape[silent] / (1 / self.gene_dispersion + elsewhere)
        return factor, shape

    def capped_count(self, changes: Changes) -> Array:
        """What each change contributed to the fit."""
        return self._summed(self.capped, changes)

    def _summed(self, counts: Array, changes: Changes) -> Array:
        routes, owner = changes.routes
        seen = self.counts.seen["nucleotide"]
        return np.bincount(owner, look_up(seen.ids, counts, routes.ids), len(changes))


def fit_background(cohort: Cohort, prior: Array | None = None) -> Background:
    """`prior` is 96 rates, whose shape stands in where the cohort's own counts are thin."""
    shape = bundled_profiles()[PAN_CANCER].rate
    if prior is not None:
        shape = (
            1 - PAN_CANCER_SHARE
        ) * prior / prior.sum() + PAN_CANCER_SHARE * shape / shape.sum()
    parts, observed, capped = fit_rates(cohort, shape)
    unadjusted = np.zeros((len(cohort.reference.genes), len(Impact)))
    for part in parts:
        unadjusted += part.by_gene() * (part.has_silent | (np.arange(len(Impact)) != Impact.SILENT))

    seen = cohort.carriers("nucleotide").changes
    silent = np.flatnonzero((seen.impact == Impact.SILENT) & (observed > 0))
    by_gene = np.bincount(seen.gene[silent], capped[silent], len(unadjusted))
    # Selection or filtering may shift all silent changes alike, which says nothing about genes.
    scale = by_gene.sum() / (unadjusted[:, Impact.SILENT].sum() or 1)
    expected = unadjusted[:, Impact.SILENT] * scale
    between_genes = variance_between(by_gene, expected, GENES_DIFFER)
    between_genes = between_genes if len(silent) else CAUTIOUS_GENE_DISPERSION
    background = Background(
        Counts.of(cohort), parts, observed, capped, unadjusted, by_gene, expected, between_genes, 0
    )

    mean, known = background.predict(seen.take(silent))
    between_sites = variance_at_sites(observed[silent], mean * scale, known, SITES_DIFFER)
    return replace(background, dispersion=between_sites)
