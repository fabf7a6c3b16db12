"""How often bscore's calls are false, and how many drivers they find.

python benchmarks/calls.py GRCh37.ref [--data FOLDER] [--rounds N] [--rates NAME] [PART ...]

The parts are null, planted, real and held-out. The last two read `cohorts/tcga` and `truth` in the
data folder. Every cohort goes through a file and `read_cohort`, as a user's does.
"""

import argparse
import logging
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from mutsift import open_reference, read_cohort, score_mutations
from mutsift.background.fit import fit_background
from mutsift.cohort.panels import Panels, Territory
from mutsift.drivers.calls import DRIVER, Caller
from mutsift.reference.changes import Changes
from mutsift.reference.codons import MISSENSE, SLOTS, Impact
from mutsift.simulation.cohort import CANCER_TYPES, CohortSimulator

# A shape is 1 over the variance of the rates. The calls' model assumes gamma tails.
LANDSCAPES = {
    "gamma": {"gene_shape": 3, "site_shape": 1},
    "log-normal": {"gene_shape": 3, "site_shape": 3, "log_normal": True},
    "steep": {"gene_shape": 1.5, "site_shape": 1, "log_normal": True},
}
# The patients, and whether the silent changes are removed.
NULL_COHORTS = [(n, False) for n in (1, 10, 100, 1_000, 10_000)] + [(100, True), (1_000, True)]


def cancer_types(mean_burden):
    """Four types, in which 2% of the patients have 30 times the mutations."""
    kinds = [replace(kind, hypermutators=0.02) for kind in CANCER_TYPES]
    now = np.mean([k.burden * (1 + k.hypermutators * (k.hypermutation - 1)) for k in kinds])
    return [replace(kind, burden=kind.burden * mean_burden / now) for kind in kinds]


def as_cohort(reference, simulated, without_silent=False):
    mutations = simulated.mutations
    if without_silent:
        impact = Changes(reference, mutations["substitution"].to_numpy()).impact
        mutations = mutations[impact != Impact.SILENT]
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "mutations.csv"), Path(folder, "samples.csv")
        tables = (
            mutations[["sample", "chrom", "pos", "ref", "alt"]],
            simulated.patients[["sample", "cancer_type"]],
        )
        for table, path in zip(tables, paths, strict=True):
            csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), path)
        return read_cohort(paths[0], reference, samples=paths[1])


def driver_calls(cohort):
    table = score_mutations(cohort).arrow
    return table.slice(0, int((table["qvalue"].to_numpy() < DRIVER).sum())).to_pandas()


def has_a_call(simulator, patients, seed, burden=150, without_silent=False):
    """Silent calls count too."""
    simulated = simulator.draw(patients, cancer_types(burden), seed=seed)
    return len(driver_calls(as_cohort(simulator.reference, simulated, without_silent))) > 0


def found_and_false(simulator, seed, genes, patients=1_000, carriers=8, changes=100, burden=150):
    """Plant missense changes, spread evenly over some genes, and count the non-silent calls."""
    reference, random = simulator.reference, np.random.default_rng(seed)
    planted = []
    # A change in two genes is rightly called in both, but would be listed as planted in one.
    shared = reference.gene_of(reference.intervals.locate(reference.intervals.repeats().start)[1])
    apart = np.setdiff1d(np.arange(len(reference.genes)), shared)
    for gene in random.choice(apart, genes, replace=False):
        possible = Changes.possible_at(reference, reference.sites_of(np.array([gene])), "codon")
        ids = possible.ids[possible.has_context & (possible.consequence == MISSENSE)]
        planted += list(random.choice(ids, changes // genes, replace=False))
    drivers = pd.DataFrame({"substitution": planted, "patients": carriers})
    simulated = simulator.draw(patients, cancer_types(burden), drivers, seed)
    calls = driver_calls(as_cohort(reference, simulated))
    calls = calls[calls["consequence"] != "silent"]
    called = set(zip(calls["gene"], calls["mutation"], strict=True))
    found = called & set(zip(simulated.planted["gene"], simulated.planted["mutation"], strict=True))
    return len(found), len(called - found)


def without_silent_sites(reference, is_held):
    """The reference as if the codons in the mask `is_held` allowed no silent change."""
    first = np.flatnonzero(is_held) * 3
    held = Territory.of_ranges(reference, first, first + 3).counts
    kept = {name: values.copy() for name, values in vars(reference.counts).items()}
    for name in ("by_gene", "codon_changes"):
        kept[name][:, Impact.SILENT] -= getattr(held, name)[:, Impact.SILENT]
    kept["by_wide_channel"][Impact.SILENT] -= held.by_wide_channel[Impact.SILENT]
    return replace(reference, counts=replace(reference.counts, **kept))


def held_out_calls(cohort, reduced, is_held):
    """Non-silent calls, held-out silent calls, and the false non-silent calls that those imply.

    The rates, gene factors, dispersion, strata and decoys see neither the held-out mutations nor
    their sites. The held-out changes are then judged by the rule that came out.
    """

    def held(changes):
        return (changes.impact == Impact.SILENT) & is_held[changes.ids // SLOTS]

    hits = cohort.hits[~held(Changes(reduced, cohort.hits["substitution"].to_numpy()))]
    rest = replace(cohort, reference=reduced, hits=hits, panels=Panels(reduced))
    background = fit_background(rest)
    caller = Caller(background, "codon")
    carriers = cohort.carriers("codon")
    rows = held(carriers.changes)
    silent = caller.evidence(carriers.changes.take(rows), carriers.observed[rows]).qvalue < DRIVER

    (part,) = background.parts
    everywhere, fitted = (
        each.counts.by_wide_channel @ part.rates for each in (cohort.reference, reduced)
    )
    ratio = (fitted.sum() - fitted[Impact.SILENT]) / (everywhere - fitted)[Impact.SILENT]
    return caller.summary()["calls"]["driver"], silent.sum(), ratio * silent.sum()


def null(reference, options):
    """Each round draws new rates, since cohorts on the same rates share their hottest sites."""
    print("rates", *(f"{n}{' without silent' * bare}" for n, bare in NULL_COHORTS), sep="\t")
    for name in options.rates or LANDSCAPES:
        called = {kind: [] for kind in NULL_COHORTS}
        for seed in range(options.rounds):
            simulator = CohortSimulator(reference, **LANDSCAPES[name], seed=seed)
            for (patients, bare), results in called.items():
                results.append(has_a_call(simulator, patients, seed, without_silent=bare))
        print(name, *(f"{sum(each)}/{len(each)}" for each in called.values()), sep="\t", flush=True)


def planted(reference, options):
    print("rates\tgenes\tcohorts\tmean_found\tleast_found\tfalse_share\tworst_false_share")
    for name in options.rates or LANDSCAPES:
        simulator = CohortSimulator(reference, **LANDSCAPES[name])
        for genes in (100, 10):
            seeds = range(max(options.rounds // 4, 1))
            found, false = np.array([found_and_false(simulator, s, genes) for s in seeds]).T
            shares = false.sum() / (found + false).sum(), (false / (found + false)).max()
            figures = f"{found.mean():.1f}", found.min(), *(f"{each:.3f}" for each in shares)
            print(name, genes, len(seeds), *figures, sep="\t", flush=True)


def tcga_cohorts(reference, folder):
    for path in sorted((folder / "cohorts" / "tcga").iterdir()):
        yield path.name.partition(".")[0], read_cohort(path, reference)


def real(reference, options):
    known = pd.read_csv(options.data / "truth" / "bailey2018_tableS1.tsv", sep="\t")["Gene"]
    print("cohort\tpatients\tdispersion\tdrivers\tseen_once\tin_known_genes\tsilent_calls")
    for name, cohort in tcga_cohorts(reference, options.data):
        calls = driver_calls(cohort)
        drivers = calls[calls["consequence"] != "silent"]
        figures = len(drivers), (drivers["observed"] == 1).sum(), drivers["gene"].isin(known).sum()
        dispersion = f"{fit_background(cohort).dispersion:.2f}"
        print(name, len(cohort.patients), dispersion, *figures, len(calls) - len(drivers), sep="\t")


def held_out(reference, options):
    cohorts = [cohort for _, cohort in tcga_cohorts(reference, options.data)]
    print("split\thalf\tdrivers\theld_out_silent_calls\timplied_fdr")
    for seed in range(3):
        half = np.random.default_rng(seed).integers(2, size=len(reference.codes) // 3)
        for side in (0, 1):
            reduced = without_silent_sites(reference, half == side)
            counts = [held_out_calls(cohort, reduced, half == side) for cohort in cohorts]
            drivers, silent, false = np.sum(counts, axis=0)
            print(seed, side, int(drivers), int(silent), f"{false / drivers:.3f}", sep="\t")


PARTS = {"null": null, "planted": planted, "real": real, "held-out": held_out}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", type=Path)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared" / "data")
    parser.add_argument("--rounds", type=int, default=20, help="of the null simulation")
    parser.add_argument("--rates", choices=LANDSCAPES, action="append", help="simulate only these")
    options = parser.parse_intermixed_args()
    logging.disable(logging.WARNING)
    for part in options.parts:
        PARTS[part](open_reference(options.reference), options)
