"""What gene-score finds, how often it is wrong, and what it costs.

python benchmarks/genes.py null power [--rounds N] [--genes N] [--tiny]
python benchmarks/genes.py tcga dnds clones speed --reference GRCh37.ref --data FOLDER

null    cohorts without selection that get a driver gene, and the share of small p-values
power   planted genes that are found, and false ones beside them
tcga    calls that are in Bailey's list, beside dNdScv's; to report, never to choose a model by
dnds    dN/dS against dNdScv's, where counts are large
clones  the genes that are called in normal skin
speed   CPU time of the whole command, for some TCGA types
"""

import argparse
import logging
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import mutsift
from calls import null_cohorts
from driver_cohorts import simulated_reference, simulator_for, with_selection
from mutsift.drivers.calls import DRIVER
from mutsift.drivers.genes.table import score_genes
from mutsift.reference.changes import Changes

LEVELS = (0.01, 0.001)
LARGE_COUNTS = {"missense": 20, "truncating": 10}
TIMED = ("UVM", "LAML", "BRCA", "SKCM")
# Bailey's list has one entry for these two types.
IN_BAILEY = {"COAD": "COADREAD", "READ": "COADREAD"}


def null(options):
    reference, rows = simulated_reference(options.genes), []
    for seed in range(options.rounds):
        for name, cohort in null_cohorts(reference, seed, options.rounds, options.most):
            table = score_genes(cohort).table
            shares = ((table["pvalue"] < level).sum() / options.genes for level in LEVELS)
            rows.append((name, (table["call"] == "driver").any(), *shares))
    shares = {f"p_below_{level}": (level, "mean") for level in LEVELS}
    by_rates = pd.DataFrame(rows, columns=["rates", "called", *LEVELS]).groupby("rates", sort=False)
    return by_rates.agg(cohorts=("called", "size"), with_a_call=("called", "sum"), **shares)


def planted_and_called(reference, landscape, patients, share, seed):
    """Sets of genes. In those planted, a share of the changes occurs 10 to 100 times as often."""
    simulator = simulator_for(reference, landscape, seed)
    cohort, selected = with_selection(simulator, patients, share, seed)
    planted = reference.genes["gene"].to_numpy()[Changes(reference, selected).gene]
    return set(planted), set(score_genes(cohort).drivers["gene"])


def power(options):
    reference, rows = simulated_reference(options.genes), []
    for patients in (100, 1_000):
        for share in (0.02, 0.1, 0.5):
            for seed in range(max(options.rounds // 20, 1)):
                size = min(patients, options.most)
                planted, called = planted_and_called(reference, "steep", size, share, seed)
                rows.append((size, share, *map(len, (planted, called & planted, called - planted))))
    columns = ["patients", "share", "planted", "found", "false"]
    return pd.DataFrame(rows, columns=columns).groupby(columns[:2]).sum()


@cache
def tcga_tables(reference, data):
    """Each type as part of one pool, as a cohort of its own, and by dNdScv."""
    files = sorted((data / "cohorts" / "tcga").iterdir())
    pool = mutsift.read_cohort(files, mutsift.open_reference(reference), by_file=True)
    together = score_genes(pool, per_type=True).table
    alone = [score_genes(part).table for part in pool.groups() if part is not pool]
    peer = pd.read_csv(data / "peers" / "dndscv_genes.tsv.gz", sep="\t")
    return {
        "gene-score --per-type": together[together["group"] != pool.name],
        "gene-score, each type alone": pd.concat(alone),
        "dNdScv": peer.rename(columns={"cohort": "group", "qglobal_cv": "qvalue"}),
    }


def tcga(options):
    bailey = pd.read_csv(options.data / "truth" / "bailey2018_tableS1.tsv", sep="\t")
    pairs, rows = set(zip(bailey["Cancer"], bailey["Gene"], strict=True)), {}
    for method, table in tcga_tables(options.reference, options.data).items():
        calls = table[table["qvalue"] < DRIVER]
        listed = [(IN_BAILEY.get(c.group, c.group), c.gene) in pairs for c in calls.itertuples()]
        known = calls["gene"].isin(bailey["Gene"])
        rows[method] = len(calls), known.sum(), known.mean(), sum(listed)
    columns = ["called", "in_baileys_genes", "share", "in_list_for_type"]
    return pd.DataFrame(rows.values(), pd.Index(rows, name="method"), columns)


def dnds(options):
    _, alone, peer = tcga_tables(options.reference, options.data).values()
    both = alone.astype({"group": str, "gene": str}).merge(peer, on=["group", "gene"])
    counts = {"missense": both["n_mis"], "truncating": both["n_non"] + both["n_spl"]}
    rows = {}
    for kind, theirs in (("missense", "wmis_cv"), ("truncating", "wnon_cv")):
        large = both[(counts[kind] >= LARGE_COUNTS[kind]) & (both[f"dnds_{kind}"] > 0)]
        ours, theirs = large[f"dnds_{kind}"], large[theirs]
        inside = theirs.between(large[f"dnds_{kind}_low"], large[f"dnds_{kind}_high"]).mean()
        correlation = np.log(ours).corr(np.log(theirs))
        rows[kind] = len(large), correlation, (ours / theirs).median(), inside
    columns = ["genes", "correlation_of_logs", "median_ratio", "theirs_in_our_interval"]
    return pd.DataFrame(rows.values(), pd.Index(rows, name="kind"), columns)


def clones(options):
    folder = options.data / "cohorts" / "dndscv"
    skin = mutsift.read_cohort(
        folder / "normalskin.tsv.gz",
        mutsift.open_reference(options.reference),
        panel=folder / "normalskin_genes.txt",
    )
    columns = ["mutated_patients", "dnds_missense", "dnds_truncating", "qvalue", "role"]
    return score_genes(skin).drivers.set_index("gene")[columns]


def speed(options):
    rows = {}
    for name in TIMED:
        (path,) = (options.data / "cohorts" / "tcga").glob(f"{name}.*")
        arguments = [path, "--reference", options.reference, "-o", "-", "--threads", "1"]
        with subprocess.Popen(["gene-score", *arguments], stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"gene-score failed on {path}")
        rows[name] = usage.ru_utime + usage.ru_stime
    return pd.DataFrame(rows.values(), pd.Index(rows, name="cohort"), ["cpu_seconds"])


PARTS = {part.__name__: part for part in (null, power, tcga, dnds, clones, speed)}


def parse():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", default=["null", "power"])
    parser.add_argument("--reference", type=Path)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--genes", type=int, default=300, help="of the simulated genome")
    parser.add_argument("--most", type=int, default=10_000, help="patients in a simulated cohort")
    parser.add_argument("--tiny", action="store_true", help="one round of small cohorts")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    if set(options.parts) - {"null", "power"} and not (options.reference and options.data):
        parser.error("real cohorts need --reference and --data")
    if options.tiny:
        options.rounds, options.genes, options.most = 1, 300, 20
    return options


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    options = parse()
    for part in options.parts:
        PARTS[part](options).to_csv(sys.stdout, sep="\t", float_format="%.4g")
