"""Bootstrap intervals, tests, posteriors and selection coefficients."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, signal, stats

from mutsift.extremes.bayes import PUBLISHED_PRIORS, Priors, rhat_and_ess, sample_posterior
from mutsift.extremes.bootstrap import bootstrap, five_intervals
from mutsift.extremes.distribution import Distribution
from mutsift.extremes.fitting import check_fit, fit, tail_pvalue
from mutsift.extremes.frequencies import Sample, larger_ranks
from mutsift.extremes.group import tail_type
from mutsift.extremes.selection import posterior_coefficients

N = 1_000


def gev_sample(generator, shape, size, last_rank=None):
    counts = stats.genextreme.rvs(-shape, 8, 3, size=size, random_state=generator).round()
    return Sample.of(counts[larger_ranks(counts) <= (last_rank or size)] / N, N)


def test_intervals_equal_those_that_boot_ci_printed():
    # R 4, boot 1.3: t <- qgamma(ppoints(500), 4) / 4; var.t <- (0.3 + 0.2 * t)^2; t0 = 0.9;
    # var.t0 = 0.25; L = 0.9 - c(0.7, 0.85, 0.92, 0.95, 1).
    replicates = stats.gamma.ppf((np.arange(500) + 0.5) / 500, 4) / 4
    left_out = np.array([0.7, 0.85, 0.92, 0.95, 1])
    found = five_intervals(0.9, 0.5, replicates, 0.3 + 0.2 * replicates, left_out)
    assert {name: bounds.tolist() for name, bounds in found.items()} == {
        "normal": pytest.approx([-0.178429905, 1.778829588]),
        "basic": pytest.approx([-0.405685824, 1.530831042]),
        "studentised": pytest.approx([0.019159387, 1.791436303]),
        "percentile": pytest.approx([0.269168958, 2.205685824]),
        "bca": pytest.approx([0.317829323, 2.497940588]),
    }


def test_failed_refits_are_counted_and_left_out():
    sample = Sample.of(np.repeat([2, 3, 4, 9], [6, 3, 2, 1]) / N, N)
    (one,) = bootstrap(sample, [fit(sample, "gev", "censored")], 2_000, 0, "all")
    assert one.resamples == 2_000
    assert 0 < one.failed == 2_000 - len(one.replicates(0))
    assert np.isfinite(list(one.intervals(0).values())).all()


def test_bootstrap_spread_agrees_with_the_standard_errors_of_a_large_sample():
    sample = gev_sample(np.random.default_rng(0), 0.7, 600)
    (one,) = bootstrap(sample, [found := fit(sample, "gev", "censored")], 3_000, 0, "all")
    assert one.resampled.parameters.std(axis=1) == pytest.approx(found.standard_errors, rel=0.15)
    without_last = fit(Sample.of(sample.values[:-1], N), "gev", "censored")
    assert one.left_out.parameters[:, -1] == pytest.approx(without_last.parameters, rel=1e-4)


def test_fit_test_has_uniform_pvalues_on_a_true_gev_and_rejects_two_humps():
    generator = np.random.default_rng(0)
    samples = [gev_sample(generator, 1.0, 40) for _ in range(100)]
    pvalues = [check_fit(s, fit(s, "gev", "censored"), generator).pvalue for s in samples]
    assert stats.kstest(pvalues, "uniform").pvalue > 0.01
    humps = Sample.of(generator.poisson([8, 40], size=(50, 2)).ravel() / N, N)
    assert check_fit(humps, fit(humps, "gev", "censored"), generator).pvalue == 0.001


@pytest.mark.parametrize(("shape", "low", "high"), [(0, 0, 0.1), (0.6, 0.9, 1)])
def test_only_heavy_tails_are_called_heavy_after_the_rank_rule(shape, low, high):
    generator = np.random.default_rng(0)
    verdicts = []
    for _ in range(100):
        sample = gev_sample(generator, shape, 2_000, last_rank=200)
        found = fit(sample, "gpd", "censored")
        verdicts.append(tail_type(found, tail_pvalue(sample, found)))
    assert low <= verdicts.count("heavy") / 100 <= high


@pytest.mark.parametrize("priors", [Priors(), PUBLISHED_PRIORS])
def test_posterior_matches_a_sum_over_a_grid(priors):
    counts, repeats = np.array([2, 3, 4, 6, 11, 30]), np.array([9, 6, 3, 2, 1, 1])
    shape, log_scale, location = np.meshgrid(
        np.linspace(-0.7, 3.5, 50), np.linspace(-3, 1.8, 50), np.linspace(1, 4, 90), indexing="ij"
    )
    scale = np.exp(log_scale)
    mass = stats.norm.pdf(shape, 1, 0.5)
    if priors is PUBLISHED_PRIORS:
        mass *= stats.norm.pdf(scale, 0.25, 0.32) * scale * stats.norm.pdf(location, 1.5, 0.1)
    else:
        mass *= stats.norm.pdf(log_scale, 0, 1.5) * stats.norm.pdf(location, 2, 2)
    law = stats.genextreme(-shape, location, scale)
    for count, times in zip(counts, repeats, strict=True):
        mass *= (law.cdf(count + 0.5) - law.cdf(count - 0.5)) ** times
    sample = Sample.of(np.repeat(counts, repeats) / N, N)
    posterior = sample_posterior(sample, priors, np.random.default_rng(0))
    assert posterior.has_converged
    for draws, grid in zip(posterior.draws, (shape, scale / N, location / N), strict=True):
        mean = np.average(grid, weights=mass)
        spread = np.sqrt(np.average((grid - mean) ** 2, weights=mass))
        assert draws.mean() == pytest.approx(mean, abs=0.05 * spread)
        assert draws.std() == pytest.approx(spread, rel=0.05)


def test_diagnostics_on_chains_of_known_behaviour():
    noise = np.random.default_rng(0).standard_normal((4, 20_000))
    rhat, ess = rhat_and_ess(signal.lfilter([1], [1, -0.8], noise))
    assert rhat < 1.005
    assert ess == pytest.approx(80_000 * 0.2 / 1.8, rel=0.1)
    odd_one = np.array([[0], [0], [0], [1]])
    for faulty in (noise + odd_one, noise * (1 + 2 * odd_one), noise + np.linspace(0, 2, 20_000)):
        assert rhat_and_ess(faulty)[0] > 1.05
    assert np.isnan(rhat_and_ess(noise * (1 - odd_one))).all()


@pytest.mark.parametrize(
    ("shape", "observed", "patients"), [(1.2, 2, 500), (1.2, 286, 492), (2.5, 5, 5), (-0.2, 9, 900)]
)
def test_eap_apsd_and_interval_match_quadrature(shape, observed, patients):
    law = stats.genextreme(-shape, 0.005, 0.002)
    low, high = np.clip(law.support(), 1e-9, 1)
    grid = low + np.geomspace(1e-9, high - low, 100_001)
    density = law.pdf(grid) * stats.binom.pmf(observed, patients, grid.clip(0, 1))
    density /= integrate.trapezoid(density, grid)
    eap = integrate.trapezoid(density * grid, grid)
    apsd = np.sqrt(integrate.trapezoid(density * (grid - eap) ** 2, grid))
    bounds = np.interp([0.025, 0.975], integrate.cumulative_trapezoid(density, grid), grid[1:])
    prior = Distribution("gev", shape, 0.002, 0.005)
    ours = posterior_coefficients(prior, np.array([observed]), np.array([patients]))
    assert (ours.eap[0], ours.apsd[0]) == pytest.approx((eap, apsd), rel=1e-4)
    assert ours.quantiles(np.array([0.025, 0.975]))[0] == pytest.approx(bounds, rel=1e-3)


@given(st.floats(0, 3), st.floats(1e-5, 0.1), st.integers(5, 100_000))
def test_coefficients_rise_with_the_count_and_stay_inside_0_and_1(shape, scale, patients):
    observed = np.unique(np.geomspace(1, patients, 6).round())
    prior = Distribution("gev", shape, scale, 2 * scale)
    found = posterior_coefficients(prior, observed, np.full(len(observed), patients))
    lower, upper = found.quantiles(np.array([0.025, 0.975])).T
    assert (np.diff(found.eap) > 0).all()
    assert ((lower > 0) & (lower < upper) & (upper < 1)).all()
