import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from mutsift.drivers.selection.fit import fit_weights
from mutsift.drivers.selection.posterior import Lattice, integrate


def by_brute_force(count, location, scale):
    log_ratio = np.linspace(-45, 35, 160_001)
    height = stats.poisson.logpmf(count, np.exp(location + log_ratio))
    height += stats.logistic.logpdf(log_ratio, scale=scale)
    mass = np.exp(height - height.max())
    below = (np.cumsum(mass) - mass / 2) / mass.sum()
    return [
        np.log(np.trapezoid(mass, log_ratio)) + height.max(),
        np.log(np.average(np.exp(log_ratio), weights=mass)),
        *np.interp([0.025, 0.975], below, log_ratio),
    ]


@given(
    count=st.one_of(st.integers(0, 12), st.integers(13, 5000)),
    location=st.floats(-16, 6),
    log_scale=st.floats(-2.25, 0.25),
)
def test_integration_agrees_with_a_fine_grid(count, location, log_scale):
    scale = np.exp(log_scale)
    (found,) = integrate(np.array([count]), np.array([location]), np.array([scale]))
    exact = by_brute_force(count, location, scale)
    assert found[:2] == pytest.approx(exact[:2], abs=0.005)
    assert found[2:] == pytest.approx(exact[2:], abs=0.04)


def test_interpolation_stays_close_to_integration():
    random = np.random.default_rng(1)
    location, log_scale = random.uniform(-12, 3, 4000), random.uniform(-2.2, 0.2, 4000)
    counts = random.poisson(np.exp(np.minimum(location + random.logistic(0, np.exp(log_scale)), 8)))
    counts = np.maximum(counts, random.integers(0, 2, 4000))
    exact, lattice = integrate(counts, location, np.exp(log_scale)), Lattice(counts)
    error = np.abs(lattice.ratios(location, log_scale) - exact[:, 1:].T)
    assert np.quantile(error, 0.95) < 0.02
    assert error.max() < 0.25
    assert lattice.likelihood(location, log_scale)[0] == pytest.approx(exact[:, 0], abs=0.1)


def test_the_probabilities_of_all_counts_sum_to_one():
    counts = np.arange(3000)
    logs = integrate(counts, np.full(3000, 0.7), np.full(3000, 0.5))[:, 0]
    assert np.exp(logs).sum() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("scale", [0.11, 0.3, 0.6])
def test_a_zero_keeps_its_precision_where_it_is_all_but_certain(scale):
    location = np.array([-22.0, -18.0, -14.0])
    logs = integrate(np.zeros(3, dtype=int), location, np.full(3, scale))[:, 0]
    assert -logs / np.exp(location) == pytest.approx(stats.fisk.mean(1 / scale), rel=1e-3)


def test_intervals_hold_the_true_rate_95_times_in_100():
    random = np.random.default_rng(2)
    location, log_scale = random.uniform(-4, 2, 20_000), random.uniform(-1.5, -0.5, 20_000)
    log_ratio = random.logistic(0, np.exp(log_scale))
    counts = random.poisson(np.exp(location + log_ratio))
    _, low, high = Lattice(counts).ratios(location, log_scale)
    assert np.mean(log_ratio < low) == pytest.approx(0.025, abs=0.005)
    assert np.mean(log_ratio > high) == pytest.approx(0.025, abs=0.005)


@pytest.mark.parametrize(
    ("precision", "wanted"), [(1, [0.5, 0.8, -0.6, 0.2]), (1e9, [0, 0, -1, 0])]
)
def test_the_fit_finds_the_true_weights_unless_it_is_held(precision, wanted):
    random = np.random.default_rng(3)
    design = np.stack([np.ones(30_000), random.uniform(-1, 1, 30_000)]).astype(np.float32)
    offset = random.uniform(-3, 0, 30_000).astype(np.float32)
    log_ratio = random.logistic([0.5, 0.8] @ design, np.exp([-0.6, 0.2] @ design))
    counts = random.poisson(np.exp(offset + log_ratio))
    usual, ones = np.array([0.0, 0, -1, 0]), np.ones(30_000)
    found = fit_weights(
        Lattice(counts), (design, design), offset, ones, usual, np.full(4, precision)
    )
    assert found == pytest.approx(wanted, abs=0.06)
