"""How often gev-fit's tests and intervals are wrong, on data whose truth is known.

python benchmarks/extremes_calibration.py [tail] [test] [coverage]
"""

import sys
from collections import Counter

import numpy as np
from scipy import stats

from mutsift.extremes.bootstrap import INTERVALS, bootstrap
from mutsift.extremes.fitting import check_fit, fit, tail_pvalue
from mutsift.extremes.frequencies import Sample, larger_ranks
from mutsift.extremes.group import tail_type
from mutsift.runtime import settings

PATIENTS = 10_000
SETS = 1_000
COVERAGE_RESAMPLES = 1_999


def gev_sample(generator, size, shape, scale, location, tied):
    counts = stats.genextreme.rvs(-shape, location, scale, size=size, random_state=generator)
    return Sample.of((counts.round() if tied else counts) / PATIENTS, PATIENTS)


def tail(generator):
    """Counts of a known shape through the rank rule: how often is the tail called heavy?"""
    print("true_shape\tsites\ttop\tscale\theavy\tmean_tail_index\tmean_gev_shape")
    for shape, sites, top, scale in [
        (0, 2_000, 200, 3),
        (0, 20_000, 200, 3),
        (0, 2_000, 200, 10),
        (0, 2_000, 50, 1.5),
        (0.5, 2_000, 200, 3),
    ]:
        verdicts, indexes, shapes = [], [], []
        for _ in range(SETS):
            counts = stats.genextreme.rvs(-shape, 5, scale, sites, random_state=generator).round()
            sample = Sample.of(counts[larger_ranks(counts) <= top] / PATIENTS, PATIENTS)
            if found := fit(sample, "gpd", "censored"):
                verdicts.append(tail_type(found, tail_pvalue(sample, found)))
                indexes.append(found.distribution.shape)
            if found := fit(sample, "gev", "censored"):
                shapes.append(found.distribution.shape)
        heavy, means = verdicts.count("heavy") / SETS, (np.mean(indexes), np.mean(shapes))
        print(shape, sites, top, scale, f"{heavy:.1%}", *(f"{m:.2f}" for m in means), sep="\t")


def test(generator):
    """How often does the fit test reject a true GEV at the 5% level?"""
    print("sites\tshape\tmethod\tsets_fitted\trejected")
    for size, shape, scale, location, tied in [
        (200, 1.2, 2.5, 7, True),
        (200, 0.0, 3, 12, True),
        (50, 1.0, 1, 3, True),
        (20, 1.0, 1.5, 3.5, True),
        (100, 1.2, 2.5, 7, False),
    ]:
        pvalues = []
        for _ in range(SETS):
            sample = gev_sample(generator, size, shape, scale, location, tied)
            if found := fit(sample, "gev", sample.method):
                pvalues.append(check_fit(sample, found, generator).pvalue)
        rejected = np.mean(np.array(pvalues) <= 0.05)
        print(size, shape, sample.method, len(pvalues), f"{rejected:.1%}", sep="\t")


def coverage(generator):
    """How often does each 95% interval hold the truth?"""
    print("model", "sites", "parameter", *INTERVALS, "failed_refits", sep="\t")
    for model, size, truth in [
        ("gev", 200, (1.2, 2.5, 7)),
        ("gev", 50, (1.0, 1, 3)),
        ("gpd", 200, (0.8, 6, 8.5)),
    ]:
        shape, scale, location = truth
        law = stats.genextreme(-shape) if model == "gev" else stats.genpareto(shape)
        covered, fitted, failed = Counter(), 0, 0
        true_values = np.array(truth) / [1, PATIENTS, PATIENTS]
        for seed in range(SETS):
            counts = (location + scale * law.rvs(size, random_state=generator)).round()
            sample = Sample.of(counts / PATIENTS, PATIENTS)
            if not (found := fit(sample, model, "censored")):
                continue
            (one,) = bootstrap(sample, [found], COVERAGE_RESAMPLES, seed, "all")
            fitted, failed = fitted + 1, failed + one.failed / one.resamples
            for at, parameter in enumerate(one.parameters):
                for interval, (lower, upper) in one.intervals(at).items():
                    covered[parameter, interval] += lower <= true_values[at] <= upper
        for parameter in one.parameters:
            shares = (f"{covered[parameter, interval] / fitted:.1%}" for interval in INTERVALS)
            print(model, size, parameter, *shares, f"{failed / fitted:.2%}", sep="\t")


if __name__ == "__main__":
    settings.threads = 1
    measurements = {one.__name__: one for one in (tail, test, coverage)}
    for name in sys.argv[1:] or measurements:
        measurements[name](np.random.default_rng(1))
