"""The tails, the correction and the order, each against a plain calculation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from mutsift.drivers.decoys import DecoyCheck, Decoys
from mutsift.drivers.strata import Correction
from mutsift.drivers.table import strongest_first
from mutsift.stats.tails import log_negative_binomial_tail

NO_DECOYS = Decoys(np.empty(0), 0, 0)
# Few distinct values, so that ties are common.
TIED_LOGS = st.integers(-60, 0).map(lambda step: step / 4)


@given(st.integers(0, 3000), st.floats(1e-7, 20), st.floats(1e-2, 10))
def test_tail_is_the_sum_of_the_probabilities(count, mean, dispersion):
    terms = stats.nbinom.logpmf(
        count + np.arange(9000), 1 / dispersion, 1 / (1 + mean * dispersion)
    )
    (found,) = log_negative_binomial_tail(*(np.array([x]) for x in (count, mean, dispersion)))
    assert found == pytest.approx(special.logsumexp(terms), rel=1e-6, abs=1e-6)


@given(st.lists(st.tuples(st.integers(0, 2), TIED_LOGS), min_size=1, max_size=40))
def test_correction_is_a_penalised_step_up_over_all_tests_of_each_stratum(rows):
    stratum, logs = map(np.array, zip(*rows, strict=True))
    tests = np.array([5000, 300, 40])
    found = Correction(stratum, logs, tests, np.ones(3), NO_DECOYS).qvalues(stratum, logs)
    for index, size in enumerate(tests):
        own = np.exp(logs[stratum == index])
        extra = 2 * (index == 0)
        rates = {p: p * size / (rank := (own <= p).sum()) * (1 + extra / rank) for p in own}
        plain = [min(1, *(rate for cut, rate in rates.items() if cut >= p)) for p in own]
        np.testing.assert_allclose(found[stratum == index], plain, rtol=1e-12)
        unpenalised = stats.false_discovery_control(np.append(own, np.ones(size - len(own))))
        assert (found[stratum == index] >= unpenalised[: len(own)] * (1 - 1e-12)).all()


def test_qvalues_follow_decoys_that_outrun_the_model():
    silent = np.full(10, -30.0)
    logs = np.concatenate([np.full(40, -30.0), silent, [-300.0]])
    stratum, tests = np.zeros(len(logs), int), np.array([10**6])
    decoys = Decoys(silent, tests=250_000, expected=100)
    qvalues = Correction(stratum, logs, tests, np.array([360]), decoys).qvalues(stratum, logs)
    assert qvalues[:-1] == pytest.approx(10 * 3.6 / 51 * (1 + 2 / 51))
    assert qvalues[-1] < 1e-3


def test_a_change_just_ahead_of_many_decoys_is_not_called_for_leading_them():
    silent = np.linspace(-30, -15, 20)
    logs = np.append(silent, -31)
    stratum, decoys = np.zeros(len(logs), int), Decoys(silent, 250_000, 100)
    correction = Correction(stratum, logs, np.array([10**6]), np.array([360]), decoys)
    assert correction.qvalues(stratum, logs)[-1] > 0.25


@given(st.lists(st.tuples(TIED_LOGS, st.booleans()), min_size=1, max_size=60))
def test_checked_calls_keep_their_promise_at_every_cutoff(rows):
    logs, is_silent = map(np.array, zip(*rows, strict=True))
    checked = DecoyCheck(np.exp(logs), is_silent, 0.3).checked(np.exp(logs))
    assert (checked >= np.exp(logs)).all()
    for cutoff in checked[checked < 1]:
        called = is_silent[checked <= cutoff]
        assert 0.3 * called.sum() / max((~called).sum(), 1) <= cutoff


@given(st.lists(st.tuples(st.sampled_from([0, 0.1, 1]), TIED_LOGS, st.integers(1, 3)), min_size=1))
def test_order_is_by_qvalue_pvalue_mutability_and_position(rows):
    order = strongest_first(*np.array(rows, dtype=float).T)
    assert order.tolist() == sorted(range(len(rows)), key=rows.__getitem__)
