"""Maximum-likelihood fits, against scipy's distributions and optimisers."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

from mutsift.extremes.distribution import Distribution
from mutsift.extremes.fitting import fit, refit, refit_resamples
from mutsift.extremes.frequencies import Batch, Sample

N = 10_000


def gev_counts(shape, size, seed, tied=True):
    counts = stats.genextreme.rvs(-shape, 20, 3, size=size, random_state=seed)
    return counts.round() if tied else counts


def scipy_law(model, shape, scale, location):
    if model == "gev":
        return stats.genextreme(-shape, location, scale)
    return stats.genpareto(shape, location, scale)


def log_likelihood(model, method, values, parameters, patients=N):
    law = scipy_law(model, *parameters)
    with np.errstate(all="ignore"):
        if method == "mle":
            return law.logpdf(values).sum()
        return np.log(law.sf(values - 0.5 / patients) - law.sf(values + 0.5 / patients)).sum()


@pytest.mark.parametrize("model", ["gev", "gpd"])
@pytest.mark.parametrize("shape", [-0.4, 0.0, 1.3])
def test_distributions_match_scipy_inside_and_outside_their_range(model, shape):
    ours, theirs = Distribution(model, shape, 2.0, 5.0), scipy_law(model, shape, 2.0, 5.0)
    values, levels = np.linspace(-1.01, 30, 60), np.linspace(0.01, 0.99, 9)
    assert ours.cdf(values) == pytest.approx(theirs.cdf(values), abs=1e-5)
    assert ours.density(values) == pytest.approx(theirs.pdf(values), abs=1e-5)
    assert ours.quantile(levels) == pytest.approx(theirs.ppf(levels), rel=1e-5)


@pytest.mark.parametrize("model", ["gev", "gpd"])
@pytest.mark.parametrize("method", ["mle", "censored"])
@pytest.mark.parametrize("shape", [-0.25, 0.0, 1.0])
def test_optimum_and_standard_errors_match_numerical_derivatives(model, method, shape):
    counts = gev_counts(shape, 240, seed=4, tied=method == "censored")
    values = (counts if model == "gev" else counts[counts > 20]) / N
    found = fit(Sample.of(values, N), model, method)
    steps = np.diag(found.standard_errors * 1e-3)[: 3 if model == "gev" else 2]

    def at(move):
        return log_likelihood(model, method, values, found.parameters + move)

    assert found.log_likelihood == pytest.approx(at(0), abs=1e-6)
    assert [(at(step) - at(-step)) / 2e-3 for step in steps] == pytest.approx(
        np.zeros(len(steps)), abs=1e-3
    )
    hessian = [[at(a + b) - at(a - b) - at(b - a) + at(-a - b) for a in steps] for b in steps]
    in_standard_errors = np.sqrt(np.diag(np.linalg.inv(-np.array(hessian) / 4e-6)))
    assert in_standard_errors == pytest.approx(1, rel=5e-3)


@pytest.mark.parametrize("tied", [True, False])
@pytest.mark.parametrize("shape", [-0.3, 2.0])
def test_scipy_finds_nothing_better_from_the_truth(shape, tied):
    counts, method = gev_counts(shape, 60, seed=2, tied=tied), "censored" if tied else "mle"
    found = fit(Sample.of(counts, 1), "gev", method)
    theirs = optimize.minimize(
        lambda point: -np.nan_to_num(log_likelihood("gev", method, counts, point, 1), nan=-1e9),
        [shape, 3, 20],
        method="Nelder-Mead",
    )
    assert found.log_likelihood >= -theirs.fun - 1e-7
    assert found.parameters == pytest.approx(theirs.x, rel=1e-2)


def test_exact_pareto_is_the_papers_closed_form():
    values = gev_counts(1, 50, seed=1) / N
    found = fit(Sample.of(values, N), "pareto", "mle")
    assert found.distribution.location == values.min()
    assert found.distribution.shape == pytest.approx(np.log(values / values.min()).mean(), rel=1e-6)
    assert found.standard_errors[0] == pytest.approx(found.distribution.shape / 50**0.5, rel=1e-3)


def test_censored_pareto_matches_a_search_over_alpha():
    counts = gev_counts(1, 50, seed=1)

    def objective(alpha):
        law = stats.pareto(alpha, scale=counts.min() - 0.5)
        return -np.log(law.sf(counts - 0.5) - law.sf(counts + 0.5)).sum()

    theirs = optimize.minimize_scalar(objective, bounds=(0.1, 20))
    found = fit(Sample.of(counts / N, N), "pareto", "censored")
    assert (1 / found.distribution.shape, -found.log_likelihood) == pytest.approx(
        (theirs.x, theirs.fun), rel=1e-4
    )


def test_each_site_is_censored_by_its_own_number_of_patients():
    patients = np.where(np.arange(80) % 3, 1000, 400)
    values = (gev_counts(0.8, 80, seed=3, tied=False) / 1000 * patients).round() / patients
    found = fit(Sample.of(values, patients), "gev", "censored")
    theirs = log_likelihood("gev", "censored", values, found.parameters, patients)
    assert found.log_likelihood == pytest.approx(theirs, abs=1e-6)


def test_a_rarely_sequenced_site_does_not_lower_the_threshold():
    counts, patients = np.array([2, 3, 3, 3, 3, 4, 4, 6, 9, 30]), np.array([210, *[300] * 9])
    found = fit(Sample.of(counts / patients, patients), "gpd", "censored")
    assert found.distribution.location == pytest.approx(2.5 / 300)
    theirs = log_likelihood("gpd", "censored", counts / patients, found.parameters, patients)
    assert found.log_likelihood == pytest.approx(theirs, abs=1e-6)


def test_tied_minima_have_no_exact_optimum_but_a_censored_one():
    sample = Sample.of(np.repeat([2, 3, 4, 6, 15, 40], [20, 6, 3, 2, 1, 1]) / 300, 300)
    assert fit(sample, "gev", "mle") is None
    assert fit(sample, "gev", "censored").distribution.shape > 0


def test_a_level_ridge_is_no_optimum():
    assert fit(Sample.of(np.repeat([2.0, 3.0], [7, 5]), 1), "gev", "censored") is None


@settings(max_examples=25)
@given(st.floats(-0.3, 2), st.integers(0, 1000), st.sampled_from([30, 10**7]))
def test_fits_do_not_depend_on_the_unit_or_the_order(shape, seed, patients):
    counts = gev_counts(shape, 80, seed)
    plain = fit(Sample.of(counts, 1), "gev", "censored")
    scaled = fit(Sample.of(counts[::-1] / patients, patients), "gev", "censored")
    assert scaled.parameters * [1, patients, patients] == pytest.approx(plain.parameters, abs=1e-4)


@pytest.mark.parametrize("tied", [True, False])
def test_sets_fitted_as_one_array_equal_sets_fitted_alone(tied):
    sample = Sample.of(gev_counts(1.2, 70, seed=5, tied=tied) / N, N)
    positions = np.sort(np.random.default_rng(0).integers(70, size=(25, 70)), axis=1)
    estimate = fit(sample, "gev", sample.method).distribution
    together = refit(
        Batch.tally(sample.method, sample.values[positions], sample.patients[positions]), estimate
    )
    alone = [fit(Sample.of(sample.values[row], N), "gev", sample.method) for row in positions]
    assert pytest.approx(np.array([a.parameters for a in alone]), rel=1e-4) == together.parameters.T
    kind = np.unique(sample.values, return_inverse=True)[1]
    counts = np.array([np.bincount(kind[row], minlength=kind.max() + 1) for row in positions])
    (resampled,) = refit_resamples(sample.repeated(sample.method), counts * 1.0, [estimate])
    assert (abs(resampled.parameters - together.parameters) < together.standard_errors / 500).all()


def test_counts_are_censored_even_if_rounded_for_print_and_other_values_are_not():
    assert Sample.of((np.arange(5, 40) / 9324).round(6), 9324).method == "censored"
    assert Sample.of(gev_counts(1, 30, seed=0, tied=False) / N, N).method == "mle"
