"""The numbers of the gene tests, each against a calculation of its own."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats

from calls_support import cohort_of, everything, reference
from mutsift.background.fit import fit_background
from mutsift.drivers.genes import rates
from mutsift.drivers.genes.clustering import _within, clustering_of
from mutsift.drivers.genes.overall import ratio_with_bounds
from mutsift.drivers.genes.tally import Tally, site_dispersion
from mutsift.reference.codons import MISSENSE, Impact
from mutsift.simulation.cohort import AGEING, CancerType, CohortSimulator
from mutsift.stats.evidence import log_factor_of, mixture_share, pvalue_of

EXPECTED = np.array([1.0, 2.5, 0.2, 0.15, 0.03])
DISPERSION = np.array([0.02, 0.02, 0.1, 0.3, 0.5])
GENE_DISPERSION = 0.3


def rate_evidence(events):
    events = np.atleast_2d(events).astype(float)
    expected, dispersion = (np.broadcast_to(a, events.shape) for a in (EXPECTED, DISPERSION))
    tally = Tally(None, None, None, events, expected, dispersion, None)
    test = rates.RateTest.of(tally, GENE_DISPERSION)
    return test.evidence(test.genes, events)[0]


def chance(count, each, rate):
    mean = EXPECTED[each] * rate
    return stats.nbinom.pmf(count, 1 / DISPERSION[each], 1 / (1 + mean * DISPERSION[each]))


@pytest.mark.parametrize(
    "events", [(1, 3, 0, 0, 0), (0, 12, 0, 0, 0), (1, 2, 3, 2, 0), (5, 14, 1, 0, 3)]
)
def test_the_evidence_of_rate_is_that_of_a_plain_integration(events):
    variance = np.log1p(GENE_DISPERSION)
    log_factor = np.linspace(-4, 5, 300)
    usual = stats.norm.pdf(log_factor, -variance / 2, variance**0.5)
    stray = stats.norm.pdf(log_factor, 0, rates.STRAY_LOG_DEVIATION)
    factor = np.exp(log_factor)
    neutral = either = (usual + rates.USUAL_STRAY_SHARE * stray) * chance(events[0], 0, factor)
    for classes, share, (shape, scale) in zip(
        rates.CLASSES_OF_KIND, rates.KIND_SHARES, rates.STRENGTHS, strict=True
    ):
        beyond = stats.gamma.ppf((np.arange(400) + 0.5) / 400, shape, scale=scale)
        selected = np.outer(factor, rates.WEAKEST_SELECTION * np.exp(beyond - 0.1))
        plain, raised = (
            np.prod([chance(events[c], c, rate) for c in classes], axis=0)
            for rate in (factor, selected)
        )
        neutral = neutral * plain
        either = either * ((1 - share) * plain + share * raised.mean(axis=1))
    assert rate_evidence(events)[0] == pytest.approx(np.log(either.sum() / neutral.sum()), abs=0.1)


def test_neutral_genes_seldom_reach_a_high_bayes_factor():
    random, genes = np.random.default_rng(0), 20_000
    variance = np.log1p(GENE_DISPERSION)
    factor = random.lognormal(-variance / 2, variance**0.5, (genes, 1))
    means = EXPECTED * factor * random.gamma(1 / DISPERSION, DISPERSION, (genes, 5))
    pvalues = pvalue_of(rate_evidence(random.poisson(means)))
    for level in (0.05, 0.01, 0.001):
        assert level / 20 < (pvalues < level).mean() < level


@cache
def with_a_hotspot():
    spot = everything().take(np.flatnonzero(everything().consequence == MISSENSE)[9000:9001])
    drivers = pd.DataFrame({"substitution": spot.ids, "patients": 6})
    drawn = CohortSimulator(reference()).draw(60, [CancerType("", AGEING, 30)], drivers)
    return spot, fit_background(cohort_of(drawn))


def test_the_evidence_of_repeats_is_that_of_a_plain_integration():
    spot, background = with_a_hotspot()
    seen, (gene,) = background.counts.seen["nucleotide"], spot.gene
    size = int(background.counted[(seen.gene == gene) & (seen.impact == Impact.ALTERING)].sum())
    share = background.before_gene_factor(spot)[0] / background.unadjusted[gene, Impact.ALTERING]
    spread = np.log1p(site_dispersion(background))

    def at(shift):
        near = stats.binom.pmf(5, size - 1, special.expit(special.logit(share) + shift))
        return near * stats.norm.pdf(shift, spread / 2, spread**0.5)

    neutral = integrate.quad(at, -5, 15, epsabs=0)[0]
    found = clustering_of(background, background.counted, Impact.ALTERING)
    assert found.repeats[gene] == pytest.approx(np.log(6 / size / size / neutral), abs=0.01)
    assert found.repeats.argmax() == gene and found.most_carriers[gene] == 6


def test_more_variance_between_sites_makes_a_repeat_less_striking():
    spot, background = with_a_hotspot()
    calm, noisy = (
        clustering_of(replace(background, dispersion=each), background.counted, Impact.ALTERING)
        for each in (0.2, 1.5)
    )
    assert calm.repeats[spot.gene] > noisy.repeats[spot.gene] + 3


@given(st.sets(st.integers(0, 60), min_size=1), st.integers(0, 12))
def test_windows_hold_what_a_search_finds(places, reach):
    places = np.array(sorted(places))
    weight = places % 5 + 1.0
    near = np.abs(places[:, None] - places) <= reach
    np.testing.assert_allclose(_within(places, weight, reach), near @ weight)


@pytest.mark.parametrize("count", [0, 1, 40])
def test_bounds_are_the_exact_ones_of_two_counts(count):
    # The gene's rate is known from 12 mutations; its upper bound leaves that count as it is.
    interval = stats.binomtest(count, count + 12).proportion_ci()
    bounds = [12 * end / (1 - end) / 4 for end in interval]
    found = ratio_with_bounds(np.array([count]), np.array([4.0]), np.array([12]))[:, 0]
    np.testing.assert_allclose(found, [count / 4, *bounds])


@given(st.floats(1e-200, 0.3))
def test_a_pvalue_and_its_largest_bayes_factor_are_inverses(pvalue):
    log_factor = -np.log(-np.e * pvalue * np.log(pvalue))
    assert pvalue_of(np.array([log_factor]))[0] == pytest.approx(pvalue, rel=1e-6)


def test_pvalues_fall_as_the_evidence_grows():
    pvalues = pvalue_of(np.linspace(-10, 690, 5000))
    assert (np.diff(pvalues) < 0).all() and pvalues[0] <= 1 and pvalues[-1] > 0


@pytest.mark.parametrize("pvalue", [1, 0.2, 1e-7])
def test_the_bayes_factor_of_a_pvalue_is_a_mean_over_beta_densities(pvalue):
    mean = integrate.quad(lambda a: a * pvalue ** (a - 1), 0, 1)[0]
    assert np.exp(log_factor_of(np.log([pvalue]))[0]) == pytest.approx(mean, rel=1e-3)


def test_the_share_of_a_mixture_is_recovered():
    random = np.random.default_rng(0)
    values = random.normal(3 * (random.random(20_000) < 0.04))
    assert mixture_share(3 * values - 4.5, usual=0.003) == pytest.approx(0.04, rel=0.12)
