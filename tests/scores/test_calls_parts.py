"""The tails, the q-values, the strengths and the order, each against a plain calculation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from mutsift.drivers import strengths
from mutsift.drivers.calls import Caller
from mutsift.drivers.table import strongest_first
from mutsift.stats.tails import log_negative_binomial_tail

# Few distinct values, so that ties are common.
TIED_LOGS = st.integers(-60, 0).map(lambda step: step / 4)
PROBABILITIES = st.sampled_from([0, 0.03, 0.2, 0.45, 0.6, 0.9, 0.96, 0.99, 0.999, 1])


def caller_of(altering, silent=(), ratio=2.5):
    return Caller.fit(np.array(altering, dtype=float), np.array(silent, dtype=float), ratio)


@given(st.integers(0, 3000), st.floats(1e-7, 20), st.floats(1e-2, 10))
def test_tail_is_the_sum_of_the_probabilities(count, mean, dispersion):
    terms = stats.nbinom.logpmf(
        count + np.arange(9000), 1 / dispersion, 1 / (1 + mean * dispersion)
    )
    (found,) = log_negative_binomial_tail(*(np.array([x]) for x in (count, mean, dispersion)))
    assert found == pytest.approx(special.logsumexp(terms), rel=1e-6, abs=1e-6)


@given(st.lists(PROBABILITIES, min_size=1, max_size=60), st.lists(PROBABILITIES, max_size=4))
def test_qvalue_is_the_share_of_passengers_at_the_best_cutoff(altering, silent):
    def rate(cutoff):
        passing = [p for p in altering if p >= cutoff]
        decoys = sum(p >= cutoff for p in silent)
        return max(len(passing) - sum(passing), 2.5 * decoys) / len(passing)

    def plain(p):
        if p < 0.04:
            return 1
        least = min(rate(cutoff) for cutoff in altering if 0.04 < cutoff <= p)
        return min(max(least, 0.05 * (1 - p) / p), 1)

    caller = caller_of(altering, silent)
    found = caller.qvalues(np.array(altering, dtype=float))
    assert found == pytest.approx([plain(p) for p in altering], abs=1e-12)


@given(st.lists(PROBABILITIES, max_size=60), st.lists(PROBABILITIES, max_size=4))
def test_any_other_change_takes_its_place_in_the_list(altering, silent):
    probability = np.linspace(0, 1, 201)
    qvalues = caller_of(altering, silent).qvalues(probability)
    assert (np.diff(qvalues) <= 1e-12).all()
    assert (qvalues[probability < 0.5] > 0.05).all()


def test_without_a_list_a_change_stands_on_its_own_probability():
    assert caller_of([]).qvalues(np.array([0.99, 0.7])) == pytest.approx([0.01, 0.3])


def test_decoys_withhold_the_calls_that_they_match_and_no_stronger_one():
    caller = caller_of([0.9999] + [0.99] * 40, silent=[0.99] * 10)
    assert caller.qvalues(np.array([0.9999, 0.99])) == pytest.approx([1e-4, 25 / 41])
    facts = caller.summary(np.array([0.9999] + [0.99] * 50), np.arange(51) > 40, np.zeros(51, bool))
    assert facts["calls"]["not_significant"] == 40
    assert (facts["calls"]["driver"], facts["drivers_without_decoys"]) == (1, 41)


@given(st.integers(0, 400), st.floats(1e-5, 5), st.floats(0.05, 4), st.floats(-1, 5))
def test_share_is_the_posterior_mean_by_bayes_rule(count, expected, dispersion, location):
    design = strengths.design_of(np.array([location]), np.array([-0.7]), np.array([1]))
    s = strengths.STRENGTHS
    spread = np.where(s > 1, strengths.NODE_DISPERSION, dispersion)
    logs = stats.nbinom.logpmf(max(count, 1), 1 / spread, 1 / (1 + expected * s * spread))
    posterior = special.softmax(logs + design[0] @ strengths.USUAL_WEIGHTS @ strengths.SHAPES)
    model = strengths.Strengths(strengths.USUAL_WEIGHTS)
    (found,) = model.share(*(np.array([x]) for x in (count, expected, dispersion)), design)
    assert found == pytest.approx(posterior @ (1 - 1 / s), abs=1e-6)


def test_fitted_strengths_tell_the_share_of_carriers_that_selection_added():
    random, size = np.random.default_rng(0), 40_000
    expected, dispersion = random.lognormal(-3, 1, size), np.full(size, 0.5)
    passengers = random.poisson(expected * random.gamma(2, 0.5, size))
    drivers = random.poisson(expected * random.uniform(9, 99, size) * (random.random(size) < 0.05))
    count = passengers + drivers
    design = strengths.design_of(np.ones(size), np.full(size, -0.6), np.ones(size))
    logs = strengths.log_likelihoods(count, expected, dispersion)
    model = strengths.Strengths(strengths.fit_weights(logs, design, np.ones(size), 0.5))
    share = model.share(count, expected, dispersion, design)
    for rows in (count == 1, count == 2, count > 2):
        assert share[rows].mean() == pytest.approx((drivers[rows] / count[rows]).mean(), abs=0.04)


@given(st.lists(st.tuples(st.sampled_from([0, 0.1, 1]), TIED_LOGS, st.integers(1, 3)), min_size=1))
def test_order_is_by_qvalue_pvalue_mutability_and_position(rows):
    order = strongest_first(*np.array(rows, dtype=float).T)
    assert order.tolist() == sorted(range(len(rows)), key=rows.__getitem__)
