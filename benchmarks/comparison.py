"""group-compare: its false alarms and power beside Fisher's exact test, and known differences.

python benchmarks/comparison.py simulated [--cohorts N]
python benchmarks/comparison.py real DATA_FOLDER GRCH37_REFERENCE [--cohorts N]
python benchmarks/comparison.py --tiny
"""

import argparse
import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import mutsift
from driver_cohorts import simulated_reference, simulator_for
from mutsift.drivers.comparison import find_grouping
from mutsift.reference.changes import Changes
from mutsift.reference.codons import Impact
from mutsift.runtime import generator_for
from mutsift.simulation.cohort import AGEING, CancerType, choose_drivers

# Mutations for each patient and million coding bases, in the quiet group; the other has 8 times.
BURDEN = 10
PLANTED_RATIO = 3
KNOWN = [
    ("MSK-IMPACT", "Metastasis", "ESR1", ""),
    ("MSK-IMPACT", "Metastasis", "AR", ""),
    ("TCGA", "THCA", "BRAF", "p.V600E"),
    ("TCGA", "SKCM", "BRAF", "p.V600E"),
    ("TCGA", "LGG", "IDH1", "p.R132H"),
]


def fisher_genes(cohort, is_first, genes):
    """Those of the genes whose share of mutated samples differs, at q < 0.05."""
    snvs = Changes(cohort.reference, cohort.hits["substitution"].to_numpy())
    events = cohort.events.take(cohort.event_hits["event"].to_numpy())
    mutated = pd.concat(
        pd.DataFrame({"gene": each.gene, "sample": hits["sample"]})[each.impact != Impact.SILENT]
        for each, hits in ((snvs, cohort.hits), (events, cohort.event_hits))
    ).drop_duplicates()
    sizes, pvalues = np.bincount(is_first), []
    for row in cohort.reference.gene_rows(genes):
        counts = np.bincount(is_first[mutated["sample"][mutated["gene"] == row]], minlength=2)
        pvalues.append(stats.fisher_exact([counts, sizes - counts]).pvalue)
    return set(np.array(genes)[stats.false_discovery_control(pvalues) < 0.05]) if genes else set()


def both_tests(cohort, grouping, model):
    """The genes that differ by our test and by Fisher's, and our table."""
    found = mutsift.compare_groups(cohort, grouping, model=model)
    genes = found.table["gene"].unique().tolist()
    return set(found.differences["gene"]), fisher_genes(cohort, grouping.group == 0, genes), found


def two_groups(simulator, patients, seed, planted_in=None):
    """A cohort, and the gene whose odds of a driver are `PLANTED_RATIO` times higher in a group."""
    reference, random = simulator.reference, generator_for(seed, "groups")
    drivers = choose_drivers(reference, patients, seed=seed)
    gene = Changes(reference, drivers["substitution"].to_numpy()).gene
    shares = drivers.groupby(gene)["frequency"].sum()
    chosen = (shares - 0.1).abs().idxmin()
    factor = PLANTED_RATIO / (1 + (PLANTED_RATIO - 1) * shares[chosen])
    parts = []
    for name, burden in (("quiet", BURDEN), ("busy", 8 * BURDEN)):
        frequency = drivers["frequency"] * np.where(
            (gene == chosen) & (name == planted_in), factor, 1
        )
        # One draw for each gene, since its drivers avoid each other.
        carriers = frequency.groupby(gene).transform(
            lambda own: random.multinomial(patients, [*own, 0])[:-1]
        )
        kinds = [CancerType(name, AGEING, burden * reference.coding_bounds[-1] / 1e6)]
        parts.append(simulator.draw(patients, kinds, drivers.assign(patients=carriers), seed, name))
    calls = pd.concat(part.mutations for part in parts)[["sample", "chrom", "pos", "ref", "alt"]]
    sheet = pd.concat(part.patients for part in parts)
    sheet = sheet[["sample"]].assign(arm=sheet["cancer_type"])
    cohort = mutsift.read_cohort(calls, reference, samples=sheet, exome=True)
    return cohort, reference.genes["gene"].iloc[chosen]


def simulated(cohorts, patients, genes):
    simulator, rows = simulator_for(simulated_reference(genes), "gamma"), []
    for planted_in, count in ((None, cohorts), ("quiet", cohorts // 4), ("busy", cohorts // 4)):
        for seed in range(max(count, 1)):
            cohort, gene = two_groups(simulator, patients, seed, planted_in)
            ours, fishers, found = both_tests(cohort, find_grouping(cohort, "arm"), None)
            row = {"planted in": planted_in or "neither"}
            if planted_in:
                own = found.table.query("group == @planted_in and gene == @gene and mutation == ''")
                covers = own.eval("odds_ratio_low <= @PLANTED_RATIO <= odds_ratio_high").any()
                row |= {"power": gene in ours, "Fisher's power": gene in fishers}
                row |= {"mean odds ratio": own["odds_ratio"].median(), "interval holds 3": covers}
                ours, fishers = ours - {gene}, fishers - {gene}
            rows.append(row | {"false alarm": bool(ours), "Fisher's": bool(fishers)})
    by_design = pd.DataFrame(rows).groupby("planted in", sort=False)
    print(f"Two groups of {patients}, one with 8 times the burden; shares of cohorts:")
    print(by_design.mean().astype(float).round(3).assign(cohorts=by_design.size()).to_string())


def shuffled(cohort, model, grouping, times):
    """The shares of shuffles with a difference. Samples of one patient stay together."""
    random, patient = generator_for(0, "shuffle"), cohort.patient_of_sample
    lead = np.flatnonzero(np.diff(patient, prepend=-1))
    lead = lead[grouping.stratum[lead] >= 0]
    alarms = []
    for _ in range(times):
        labels = pd.Series(grouping.group[lead], patient[lead])
        labels = labels.groupby(grouping.stratum[lead]).transform(random.permutation)
        group = labels.reindex(patient, fill_value=-1).to_numpy()
        group = np.where(grouping.stratum >= 0, group, -1)
        fake = replace(grouping, group=group, stratum=np.where(group >= 0, grouping.stratum, -1))
        alarms.append([bool(each) for each in both_tests(cohort, fake, model)[:2]])
    return np.mean(alarms, axis=0)


def real(data, reference_file, times):
    reference, folder = mutsift.open_reference(reference_file), data / "cohorts" / "msk-impact"
    sheet = pd.read_csv(folder / "MSK-IMPACT-2017.clinical_sample.txt.gz", sep="\t", comment="#")
    panel = np.where(sheet["SAMPLE_ID"].str.endswith("IM3"), 341, 410)
    sheet["panel"] = [str(folder / f"MSK-IMPACT.gene_panel_impact{size}.txt") for size in panel]
    tcga = sorted((data / "cohorts" / "tcga").iterdir())
    designs = {
        "MSK-IMPACT": ([folder / "MSK-IMPACT-2017.maf.gz"], sheet, "SAMPLE_TYPE", "cancer_type"),
        "TCGA": (tcga, None, "cancer_type", ()),
    }
    for name, (files, samples, by, adjust) in designs.items():
        cohort = mutsift.read_cohort(files, reference, samples=samples, by_file=samples is None)
        model, grouping = (
            mutsift.fit_model(cohort, per_type=False),
            find_grouping(cohort, by, adjust),
        )
        found = mutsift.compare_groups(cohort, grouping, model=model)
        rows = found.table.set_index(["group", "gene", "mutation"])
        print(found, rows.loc[[key[1:] for key in KNOWN if key[0] == name]].to_string(), sep="\n")
        ours, fishers = shuffled(cohort, model, grouping, times)
        print(f"{times} shuffles: {ours:.1%} with a difference; by Fisher's test", end=" ")
        print(f"of {grouping.names[0]} against the rest, {fishers:.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", nargs="?", choices=["simulated", "real"], default="simulated")
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("reference", nargs="?", type=Path)
    parser.add_argument("--cohorts", type=int, default=100, help="simulated cohorts, or shuffles")
    parser.add_argument("--tiny", action="store_true")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    if arguments.tiny:
        simulated(1, 60, 60)
        cohort, _ = two_groups(simulator_for(simulated_reference(60), "gamma"), 60, 0)
        print(shuffled(cohort, mutsift.fit_model(cohort), find_grouping(cohort, "arm"), 2))
    elif arguments.check == "simulated":
        simulated(arguments.cohorts, 200, 200)
    else:
        real(arguments.data, arguments.reference, arguments.cohorts)


if __name__ == "__main__":
    main()
