"""gev-fit's bootstrap against R: the intervals of `boot.ci`, and the speed of `evd::fgev`.

    python benchmarks/extremes_against_r.py [SITES_TSV]

Needs Rscript with evd and boot (Debian: r-cran-evd, r-cran-boot). SITES_TSV is a `sites.tsv` of
gev-fit, whose pooled sites are used; without it, 200 counts are simulated. Times are CPU time on
one thread.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from mutsift.extremes.bootstrap import bootstrap
from mutsift.extremes.fitting import fit
from mutsift.extremes.frequencies import Sample
from mutsift.runtime import settings

RESAMPLES = 100_000
R_RESAMPLES = 2_000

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


def main(sites_path=None):
    settings.threads = 1
    if sites_path:
        sites = pd.read_csv(sites_path, sep="\t").query("group == 'all'")
        sample = Sample.of(sites["mfat"].to_numpy(), sites["patients"].to_numpy())
    else:
        counts = stats.genextreme.rvs(-1.15, 12, 4.4, size=200, random_state=1).round()
        sample = Sample.of(counts / 10_000, 10_000)
    found = fit(sample, "gev", "censored")
    started = time.process_time()
    (one,) = bootstrap(sample, [found], RESAMPLES, 0, "all")
    ours = (time.process_time() - started) / RESAMPLES
    patients = sample.patients.max()
    start = (fit(sample, "gev", "mle") or found).parameters * [1, patients, patients]
    theirs = in_r(LOOP_IN_R, [sample.values * patients], R_RESAMPLES, *start)[0] / R_RESAMPLES
    print(f"{len(sample)} sites; {one.failed} of {RESAMPLES:,} refits failed")
    print(f"per resample: gev-fit {ours * 1e6:.1f} us, evd::fgev {theirs * 1e6:.0f} us")
    print(f"gev-fit is {theirs / ours:.0f} times faster")
    compare_intervals(one)


if __name__ == "__main__":
    main(*sys.argv[1:])
