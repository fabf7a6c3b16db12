"""EAP and APSD against adaptive quadrature with scipy's own distributions.

python benchmarks/extremes_quadrature.py [CASES]
"""

import sys
from itertools import pairwise

import numpy as np
from scipy import integrate, stats

from mutsift.extremes.distribution import Distribution
from mutsift.extremes.selection import posterior_coefficients


def by_quadrature(prior, observed, patients):
    law = stats.genextreme(-prior.shape, prior.location, prior.scale)
    likely = stats.beta(observed + 1, patients - observed + 1)
    levels = stats.norm.cdf(np.linspace(-7, 7, 15))
    breaks = np.unique(np.clip([0, 1, *law.ppf(levels), *likely.ppf(levels)], 0, 1))
    rough = (observed + 1) / patients

    def log_density(frequency):
        return law.logpdf(frequency) + stats.binom.logpmf(observed, patients, frequency)

    peak = log_density(np.geomspace(1e-7, 1, 20_000)).max()

    def moments(frequency):
        return np.exp(log_density(frequency) - peak) * (frequency / rough) ** np.arange(3)

    mass, first, second = sum(
        integrate.cubature(moments, [low], [high], rtol=1e-7, atol=1e-14).estimate
        for low, high in pairwise(breaks)
    )
    return rough * first / mass, rough * np.sqrt(second / mass - (first / mass) ** 2)


def main(cases):
    generator, errors = np.random.default_rng(1), []
    for _ in range(cases):
        patients = int(10 ** generator.uniform(1.5, 5))
        # The prior is the group's own, or that of a pool of up to 30 times the patients.
        unit = 1 / patients / generator.choice([1, generator.uniform(1, 30)])
        scale = generator.uniform(0.3, 6) * unit
        prior = Distribution("gev", generator.uniform(0, 2.5), scale, 2 * unit + 2 * scale)
        observed = round(2 * (patients / 2) ** generator.random())
        ours = posterior_coefficients(prior, np.array([observed]), np.array([patients]))
        theirs = by_quadrature(prior, observed, patients)
        errors.append(np.abs(np.r_[ours.eap, ours.apsd] / theirs - 1))
    eap, apsd = np.max(errors, axis=0)
    print(f"largest relative error in {cases} cases: EAP {eap:.1e}, APSD {apsd:.1e}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
