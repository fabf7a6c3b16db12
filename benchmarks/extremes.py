"""How often gev-fit is wrong where the truth is known, and what it finds in TCGA.

python benchmarks/extremes.py [tail] [fit_test] [coverage] [optimum] [quadrature] [against_r]
python benchmarks/extremes.py tcga --data DATA --reference GRCh37.ref
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import integrate, optimize, stats

import mutsift
from mutsift.extremes.bootstrap import INTERVALS, bootstrap
from mutsift.extremes.distribution import Distribution
from mutsift.extremes.fitting import SHAPE_RANGE, check_fit, fit, tail_pvalue
from mutsift.extremes.frequencies import Sample, larger_ranks
from mutsift.extremes.group import tail_type
from mutsift.extremes.selection import posterior_coefficients
from mutsift.runtime import settings

PATIENTS = 10_000
COVERAGE_RESAMPLES = 1_999

START_SHAPES = (-0.5, -0.2, 0.1, 0.4, 0.8, 1.3, 2.0, 3.0)
TOLERANCE = 1e-6

# In units of counts and from our optimum, which is the quickest and safest way to call fgev.
LOOP_IN_R = """
given <- commandArgs(TRUE)
counts <- scan(given[1], quiet = TRUE); numbers <- as.numeric(given[-1])
start <- list(shape = numbers[2], scale = numbers[3], loc = numbers[4])
fgev <- evd::fgev; set.seed(1)
spent <- system.time(for (i in seq_len(numbers[1])) try(suppressWarnings(
    fgev(sample(counts, replace = TRUE), start = start)), silent = TRUE))
cat(spent[["user.self"]] + spent[["sys.self"]])
"""


def gev_sample(generator, size, shape, scale, location, tied):
    counts = stats.genextreme.rvs(-shape, location, scale, size=size, random_state=generator)
    return Sample.of((counts.round() if tied else counts) / PATIENTS, PATIENTS)


def tail(generator, sets=1_000):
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
        for _ in range(sets):
            counts = stats.genextreme.rvs(-shape, 5, scale, sites, random_state=generator).round()
            sample = Sample.of(counts[larger_ranks(counts) <= top] / PATIENTS, PATIENTS)
            if found := fit(sample, "gpd", "censored"):
                verdicts.append(tail_type(found, tail_pvalue(sample, found)))
                indexes.append(found.distribution.shape)
            if found := fit(sample, "gev", "censored"):
                shapes.append(found.distribution.shape)
        heavy, means = verdicts.count("heavy") / sets, (np.mean(indexes), np.mean(shapes))
        print(shape, sites, top, scale, f"{heavy:.1%}", *(f"{m:.2f}" for m in means), sep="\t")


def fit_test(generator, sets=1_000):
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
        for _ in range(sets):
            sample = gev_sample(generator, size, shape, scale, location, tied)
            if found := fit(sample, "gev", sample.method):
                pvalues.append(check_fit(sample, found, generator).pvalue)
        rejected = np.mean(np.array(pvalues) <= 0.05)
        print(size, shape, sample.method, len(pvalues), f"{rejected:.1%}", sep="\t")


def coverage(generator, sets=1_000):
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
        for seed in range(sets):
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


def random_counts(generator, tied):
    shape, scale = generator.uniform(-0.3, 2), generator.uniform(1, 8)
    size = generator.choice([20, 50, 100, 200])
    counts = stats.genextreme.rvs(-shape, 6 * scale, scale, size=size, random_state=generator)
    return counts.round() if tied else counts


def negative_log_likelihood(counts, tied):
    """A function of shape, log scale and location, in units of counts."""
    values, repeats = np.unique(counts, return_counts=True)
    bounds = np.stack([values - 0.5, values + 0.5])

    def censored(point):
        stretched = np.maximum(point[0] * (bounds - point[2]) / np.exp(point[1]), -1)
        lower, upper = np.exp(-np.log1p(stretched) / point[0])
        # For counts in the millions, `lower - upper` would keep too few digits.
        step = np.maximum(-point[0] / np.exp(point[1]) / (1 + stretched[1]), -1)
        gap = np.where(upper > 0, upper * np.expm1(-np.log1p(step) / point[0]), lower)
        return repeats @ (upper - np.log(-np.expm1(-gap)))

    def exact(point):
        log_base = np.log1p(point[0] * (values - point[2]) / np.exp(point[1]))
        return repeats @ (point[1] + (1 + 1 / point[0]) * log_base + np.exp(-log_base / point[0]))

    def finite(point):
        value = censored(point) if tied else exact(point)
        return value if value < np.inf else np.inf

    return finite


def starts(counts):
    """For each shape, the GEV through the smallest value and the upper quartile."""
    levels = [0.5 / len(counts), 0.75]
    low, high = counts.min(), np.quantile(counts, 0.75) + 0.5
    for shape in START_SHAPES:
        standard = stats.genextreme.ppf(levels, -shape)
        scale = (high - low) / (standard[1] - standard[0])
        if shape < 0:
            scale = max(scale, 1.1 * (counts.max() - low) / (-1 / shape - standard[0]))
        yield np.array([shape, np.log(scale), low - scale * standard[0]])


def best_regular(objective, counts):
    """The lowest point at which Nelder-Mead comes to rest inside the shape's range."""
    options = {"xatol": 1e-6, "fatol": 1e-8, "maxfev": 1500}
    results = [
        optimize.minimize(objective, start, method="Nelder-Mead", options=options)
        for start in starts(counts)
    ]
    regular = [r.fun for r in results if r.success and SHAPE_RANGE[0] < r.x[0] < SHAPE_RANGE[1]]
    return min(regular, default=np.inf)


@np.errstate(all="ignore")
def optimum(generator, sets=1_000):
    """Is our optimum ever worse than the best regular one of a many-start scipy search?

    Both are scored by the likelihood above, which shares no code with mutsift.
    """
    print("method\tsets\tworse\tbetter\tneither_has_optimum\tlargest_shortfall")
    for method in ("censored", "mle"):
        scores = []
        for _ in range(sets // 2):
            counts = random_counts(generator, method == "censored")
            objective = negative_log_likelihood(counts, method == "censored")
            ours = np.inf
            if found := fit(Sample.of(counts / PATIENTS, PATIENTS), "gev", method):
                shape, scale, location = found.parameters * [1, PATIENTS, PATIENTS]
                ours = objective([shape, np.log(scale), location])
            scores.append((ours, best_regular(objective, counts)))
        ours, theirs = np.transpose(scores)
        worse, better = (ours > theirs + TOLERANCE).sum(), (ours < theirs - TOLERANCE).sum()
        neither = (np.isinf(ours) & np.isinf(theirs)).sum()
        print(
            method, len(ours), worse, better, neither, f"{np.nanmax(ours - theirs):.1e}", sep="\t"
        )
        for at in np.flatnonzero(ours > theirs + TOLERANCE):
            print(f"set {at}: ours {-ours[at]:.6f}, scipy {-theirs[at]:.6f}", file=sys.stderr)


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


def quadrature(generator, cases=500):
    """EAP and APSD against adaptive quadrature with scipy's own distributions."""
    errors = []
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


# R gets the replicates and the jackknife's estimates, and does the rest itself.
INTERVALS_IN_R = """
library(boot)
files <- commandArgs(TRUE)
table <- as.matrix(read.table(files[1])); left_out <- scan(files[2], quiet = TRUE)
run <- boot(left_out, function(x, i) c(0, 0), R = 1)
run$t0 <- table[1, ]; run$t <- table[-1, ]; run$R <- nrow(run$t)
found <- boot.ci(run, L = (length(left_out) - 1) * (run$t0[1] - left_out))
for (kind in c("normal", "basic", "student", "percent", "bca"))
    cat(sprintf("%.17g", tail(c(found[[kind]]), 2)), "\\n")
"""


def in_r(program, arrays, *numbers):
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "program.R")
        script.write_text(program)
        paths = [Path(folder, f"{at}.txt") for at in range(len(arrays))]
        for path, array in zip(paths, arrays, strict=True):
            np.savetxt(path, array)
        command = ["Rscript", script, *paths, *map(str, numbers)]
        printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return np.array(printed.split(), dtype=float)


def compare_intervals(one):
    print("parameter\tlargest_relative_difference_from_boot.ci")
    for at, parameter in enumerate(one.parameters):
        estimates = np.r_[one.fit.parameters[at], one.replicates(at)]
        errors = np.r_[one.fit.standard_errors[at], one.resampled.standard_errors[at]]
        table = np.column_stack([estimates, errors[~np.isnan(errors)] ** 2])
        theirs = in_r(INTERVALS_IN_R, [table, one.left_out.parameters[at]])
        ours = np.concatenate(list(one.intervals(at).values()))
        print(parameter, f"{np.abs(ours / theirs - 1).max():.1e}", sep="\t")


def against_r(_, thousands=100):
    """The intervals of R's `boot.ci`, and the CPU time of `evd::fgev`, on 200 simulated counts."""
    loading = ["Rscript", "-e", "library(boot); library(evd)"]
    if not shutil.which("Rscript") or subprocess.run(loading, capture_output=True).returncode:
        print("Skipped: this needs Rscript with evd and boot (Debian: r-cran-evd, r-cran-boot).")
        return
    resamples, theirs_timed = 1_000 * thousands, 20 * thousands
    counts = stats.genextreme.rvs(-1.15, 12, 4.4, size=200, random_state=1).round()
    sample = Sample.of(counts / PATIENTS, PATIENTS)
    found = fit(sample, "gev", "censored")
    started = time.process_time()
    (one,) = bootstrap(sample, [found], resamples, 0, "all")
    ours = (time.process_time() - started) / resamples
    patients = sample.patients.max()
    start = (fit(sample, "gev", "mle") or found).parameters * [1, patients, patients]
    theirs = in_r(LOOP_IN_R, [sample.values * patients], theirs_timed, *start)[0] / theirs_timed
    print(f"{len(sample)} sites; {one.failed} of {resamples:,} refits failed")
    print(f"per resample: gev-fit {ours * 1e6:.1f} us, evd::fgev {theirs * 1e6:.0f} us")
    print(f"gev-fit is {theirs / ours:.0f} times faster")
    compare_intervals(one)


def tcga(data, reference_file):
    """The paper's findings in TCGA, with the driver genes of Bailey et al. (2018)."""
    reference = mutsift.open_reference(reference_file)
    files = sorted((data / "cohorts" / "tcga").iterdir())
    drivers = mutsift.read_drivers(data / "truth" / "bailey2018_tableS1.tsv", reference)
    findings(mutsift.fit_extremes(mutsift.read_cohort(files, reference, by_file=True), drivers))


def findings(result):
    tables = {name: table.set_index("group") for name, table in result.tables.items()}
    groups = tables["groups"]
    print(f"{groups['method'].count() - 1} of {len(groups) - 1} types have a fit of their own")
    print(groups.loc["all"].to_string())
    print(tables["fit"].loc["all"].query("parameter == 'shape'").iloc[:, :5].to_string())
    print(tables["models"].loc["all"].dropna(subset="pvalue").to_string())
    braf = tables["selection"].query("gene == 'BRAF' and mutation == 'p.V600E'")
    print(braf.sort_values("eap", ascending=False)[["observed", "patients", "eap"]].to_string())


def main():
    simulated = {f.__name__: f for f in (tail, fit_test, coverage, optimum, quadrature, against_r)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(simulated)} and tcga")
    parser.add_argument("--data", type=Path, help="holds cohorts/tcga/ and truth/")
    parser.add_argument("--reference", type=Path)
    parser.add_argument("--tiny", action="store_true", help="two sets of each simulation")
    options = parser.parse_args()
    settings.threads = 1
    for name in options.parts or simulated:
        if name == "tcga":
            tcga(options.data, options.reference)
        else:
            simulated[name](np.random.default_rng(1), *[2] * options.tiny)
    if options.tiny:
        counts = 2 + 200 // np.arange(1, 60)
        findings(mutsift.fit_values(counts / 1_000, 1_000, mutsift.FitSettings(resamples=0)))


if __name__ == "__main__":
    main()
