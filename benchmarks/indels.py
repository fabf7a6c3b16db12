"""Whether indels and multi-base changes are named and called rightly.

python benchmarks/indels.py null planted [--rounds N] [--genes N] [--tiny]
python benchmarks/indels.py names real --reference GRCh37.ref --data FOLDER

null     cohorts with slippage and no selection in which an indel, or a gene, is called
planted  the planted indels and doublets that are called, and the other calls
names    our names against those of MSK-IMPACT
real     the calls in MSK-IMPACT and in some TCGA types
"""

import argparse
import logging
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import mutsift
from driver_cohorts import as_cohort, cancer_types, simulated_reference
from mutsift.cohort.tables import annotated_mutations
from mutsift.drivers.scores import score_changes
from mutsift.reference.protein_names import canonical_name
from mutsift.simulation.cohort import CohortSimulator, choose_drivers
from mutsift.simulation.indels import IndelSimulator, choose_indel_drivers

# How the rates of like sites vary. A shape is 1 over their variance.
LANDSCAPES = {
    "gamma": {"site_shape": 1},
    "log-normal": {"site_shape": 0.5, "log_normal": True},
}
# The patients, and the share of them that lacks mismatch repair.
NULL_COHORTS = [(30, 1), (300, 0.2), (3_000, 0.2)]
TYPES = ["STAD", "UCEC", "COAD", "SKCM", "LUAD", "LAML"]
KEY = ["gene", "mutation"]
NAMED = [
    ("EGFR", "p.E746_A750del"),
    ("ERBB2", "p.Y772_A775dup"),
    ("KIT", "p.W557_K558del"),
    ("APC", "p.E1309fs"),
    ("BRAF", "p.V600K"),
]


def simulated(simulators, patients, deficient, seed, drivers=(None, None)):
    snvs, indels = simulators
    kinds = [replace(kind, repair_deficient=deficient) for kind in cancer_types(snvs.reference)]
    drawn = snvs.draw(patients, kinds, drivers[0], seed)
    calls = pd.concat([drawn.mutations, indels.draw(drawn.patients, kinds, drivers[1], seed)])
    return as_cohort(snvs.reference, calls.astype({"chrom": "str", "ref": "str", "alt": "str"}))


def simulators_for(reference, landscape, seed):
    snvs = CohortSimulator(reference, gene_shape=5, site_shape=2, seed=seed)
    return snvs, IndelSimulator(reference, **LANDSCAPES[landscape], seed=seed)


def event_table(cohort):
    """The fit, and the rows of the indels and multi-base changes."""
    fit = mutsift.fit_model(cohort, per_type=False).pooled
    columns = score_changes(fit, fit.indels.seen["codon"])
    table = pd.DataFrame({name: np.asarray(columns[name]) for name in (*KEY, "observed", "call")})
    return fit, table.assign(is_called=table["call"] == "driver")


def null(options):
    reference, rows = simulated_reference(options.genes), []
    for landscape in LANDSCAPES:
        for seed in range(options.rounds):
            simulators = simulators_for(reference, landscape, seed)
            for patients, deficient in NULL_COHORTS:
                if patients <= options.most:
                    fit, table = event_table(simulated(simulators, patients, deficient, seed))
                    found = table["is_called"].any(), fit.genes.is_driver.any()
                    rows.append((landscape, patients, table["observed"].max(), *found))
    table = pd.DataFrame(rows, columns=["sites", "patients", "top_count", "indel", "gene"])
    summary = {"top_count": "median", "indel": "sum", "gene": "sum"}
    table = table.groupby(["sites", "patients"]).agg(summary).reset_index()
    return table.assign(cohorts=options.rounds)


def planted(options):
    reference, rows = simulated_reference(options.genes), []
    patients = min(500, options.most)
    for seed in range(min(options.rounds, 5)):
        snvs = choose_drivers(reference, patients, seed=seed)
        drivers = choose_indel_drivers(reference, snvs, patients, seed)
        simulators = simulators_for(reference, "gamma", seed)
        _, table = event_table(simulated(simulators, patients, 0.1, seed, (snvs, drivers)))
        truth = drivers.drop_duplicates(KEY)[[*KEY, "consequence"]]
        table = table.merge(truth, how="left")
        is_suppressor = table["gene"].isin(drivers.query("role == 'suppressor'")["gene"])
        others = np.where(is_suppressor, "passenger in a suppressor", "passenger elsewhere")
        rows.append(table.assign(kind=table["consequence"].fillna(pd.Series(others))))
    counts = pd.concat(rows).groupby("kind")["is_called"].agg(changes="size", called="sum")
    return counts.reset_index()


def msk_impact(options):
    folder = options.data / "cohorts" / "msk-impact"
    maf = folder / "MSK-IMPACT-2017.maf.gz"
    return maf, mutsift.read_cohort(
        maf,
        mutsift.open_reference(options.reference),
        samples=folder / "MSK-IMPACT-2017.clinical_sample.txt.gz",
        panel=folder / "MSK-IMPACT.gene_panel_impact410.txt",
    )


def names(options):
    maf, cohort = msk_impact(options)
    theirs = pd.read_csv(maf, sep="\t", comment="#", dtype=str)
    theirs = theirs[theirs["Variant_Type"].isin(["INS", "DEL"])]
    theirs = theirs.rename(columns={"Tumor_Sample_Barcode": "sample", "Hugo_Symbol": "gene"})
    ours = annotated_mutations(cohort).astype({"sample": "str", "gene": "str"})
    ours = ours[
        ours["ref"].astype(str).str.strip("-").str.len()
        != ours["alt"].astype(str).str.strip("-").str.len()
    ]
    pairs = theirs.reset_index().merge(ours, on=["sample", "gene"])
    # A sample may have two indels in a gene, and alignment moves them.
    pairs["distance"] = (pairs["Start_Position"].astype(int) - pairs["pos"]).abs()
    pairs = pairs.sort_values("distance", kind="stable").drop_duplicates("index")
    name = pairs["HGVSp_Short"].fillna("")
    is_splice, theirs_is_splice = pairs["consequence"] == "splice", name.str.contains("splice")
    outcomes = {
        "same": (name.map(canonical_name) == pairs["mutation"]) | (is_splice & theirs_is_splice),
        "other isoform": pairs["Transcript_ID"].str[:15]
        != pairs["transcript"].astype(str).str[:15],
        "at an exon's edge": is_splice | pairs["HGVSc"].str.contains(r"\d[+-]\d", na=False),
        "a stop, spelled otherwise": (pairs["consequence"] == "nonsense")
        & name.str.contains(r"\*"),
        "they give no name": name == "",
    }
    counts = pd.Series(np.select(list(outcomes.values()), list(outcomes), "other")).value_counts()
    return counts.rename_axis("name").reset_index().assign(share=counts.to_numpy() / counts.sum())


def real(options):
    bailey = pd.read_csv(options.data / "truth" / "bailey2018_tableS1.tsv", sep="\t")["Gene"]
    cohorts = {"MSK-IMPACT": msk_impact(options)[1]}
    for name in TYPES:
        files = sorted((options.data / "cohorts" / "tcga").glob(f"{name}.*"))
        cohorts[name] = mutsift.read_cohort(files, cohorts["MSK-IMPACT"].reference)
    rows = []
    for name, cohort in cohorts.items():
        table, carriers = event_table(cohort)[1], cohort.event_carriers("codon")
        called = table[table["is_called"]]
        carried = table.loc[table.index.repeat(carriers.observed)].assign(patient=carriers.patient)
        patients = carried[carried["is_called"]].groupby("gene")["patient"].nunique()
        rows.append(
            {
                "cohort": name,
                "changes": len(table),
                "called": len(called),
                "outside_bailey": (~called["gene"].isin(bailey)).sum(),
                "patients_with_a_call": carried["patient"][carried["is_called"]].nunique(),
                "leading_genes": ", ".join(f"{g} {n}" for g, n in patients.nlargest(4).items()),
                "named_and_called": called.set_index(KEY).index.isin(NAMED).sum(),
            }
        )
    return pd.DataFrame(rows)


PARTS = {part.__name__: part for part in (null, planted, names, real)}


def parse(arguments=None):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", default=["null", "planted"])
    parser.add_argument("--reference", type=Path, help="GRCh37, for the real cohorts")
    parser.add_argument("--data", type=Path, help="holds cohorts/ and truth/")
    parser.add_argument("--genes", type=int, default=600, help="of the simulated genome")
    parser.add_argument("--rounds", type=int, default=20, help="null cohorts of each kind")
    parser.add_argument("--most", type=int, default=3_000, help="patients in a simulated cohort")
    parser.add_argument("--tiny", action="store_true", help="a few seconds of the simulations")
    options = parser.parse_args(arguments)
    if options.tiny:
        options.genes, options.rounds, options.most = 100, 1, 100
    return options


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    options = parse()
    for part in options.parts:
        PARTS[part](options).to_csv(sys.stdout, sep="\t", index=False, float_format="%.3f")
