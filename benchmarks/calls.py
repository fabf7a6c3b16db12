"""Whether `driver_probability` means what it says, and what the calls find.

python benchmarks/calls.py null calibration [--rounds N] [--genes N] [--tiny]
python benchmarks/calls.py halves labels sense --reference GRCh37.ref --data FOLDER [--plot FILE]

null         cohorts without selection that get a driver change or gene
calibration  the probability against the share that is truly selected, in simulations
halves       one half of a real cohort's patients against the other
labels       the labelled drivers that are called; to report, never to choose a model by
sense        checks that a biologist would make
"""

import argparse
import logging
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import mutsift
from driver_cohorts import (
    LANDSCAPES,
    as_cohort,
    cancer_types,
    halves_of,
    part_of,
    real_cohorts,
    simulated_reference,
    simulator_for,
    with_germline,
    with_selection,
)
from mutsift.drivers.backgrounds import fit_backgrounds
from mutsift.drivers.calls import DRIVER
from mutsift.drivers.genes.fit import fit_genes
from mutsift.drivers.scores import score_changes
from mutsift.drivers.strengths import evidence_for
from mutsift.reference.changes import Changes
from mutsift.reference.codons import Impact
from mutsift.simulation.cohort import CANCER_TYPES

# The patients, and whether the silent changes are removed.
NULL_COHORTS = [(n, False) for n in (1, 10, 100, 1_000, 10_000)] + [(100, True), (1_000, True)]
# The share of a gene's changes that is selected, and whether whole codons are.
SELECTIONS = {
    "2%": (0.02, False),
    "10%": (0.1, False),
    "50%": (0.5, False),
    "10% of codons": (0.1, True),
    "1% to 60%": (None, False),
}
BINS = (0.05, 0.3, 0.5, 0.7, 0.85, 0.95, 1)
SUPPRESSORS = "TP53 PTEN RB1 APC VHL CDKN2A NF1 BAP1 STK11 CDH1 SMAD4"
NAMED = [
    ("SKCM", "IDH1", "p.R132C"),
    ("LUAD", "CTNNB1", "p.S37F"),
    ("COAD", "TP53", "p.R175H"),
    ("LUAD", "FAM47C", "p.N648D"),
    ("MSK-IMPACT", "EGFR", "p.T790M"),
    ("MSK-IMPACT", "ESR1", "p.D538G"),
    ("MSK-IMPACT", "RB1", "p.R455*"),
]


def fitted(cohort):
    return mutsift.fit_model(cohort, per_type=False).pooled


def has_a_call(cohort):
    """A driver gene or change, silent ones included."""
    genes = fit_genes(cohort, fit_backgrounds(cohort))
    # No change is likelier than its gene, and a driver is likelier than not.
    if genes.is_driver.any() or genes.probability.max() < 0.5:
        return bool(genes.is_driver.any())
    facts = fitted(cohort).verdicts.summary("codon")
    return bool(facts["calls"]["driver"] + facts["silent_calls"]["driver"])


def null_cohorts(reference, seed, rounds, most):
    """Each round draws new rates, since cohorts on the same rates share their hottest sites."""

    def plain(simulator, patients, without_silent=False, kinds=CANCER_TYPES):
        drawn = simulator.draw(min(patients, most), cancer_types(reference, kinds), seed=seed)
        return as_cohort(reference, drawn.mutations, without_silent)

    gamma, log_normal, steep = simulators = [simulator_for(reference, n, seed) for n in LANDSCAPES]
    if seed * len(NULL_COHORTS) < rounds:
        for name, simulator in zip(LANDSCAPES, simulators, strict=True):
            yield from ((f"{name}, all sizes", plain(simulator, *kind)) for kind in NULL_COHORTS)
    yield "log-normal, 10,000 on one spectrum", plain(log_normal, 10_000, kinds=CANCER_TYPES[1:2])
    yield "steep, 1,000 without silent", plain(steep, 1_000, without_silent=True)
    germline = with_germline(gamma, min(500, most), seed)
    yield "5% germline", as_cohort(reference, germline)
    yield "5% germline, no fractions", as_cohort(reference, germline.drop(columns="vaf"))


def null(options):
    reference = simulated_reference(options.genes)
    rows = [
        (name, has_a_call(cohort))
        for seed in range(options.rounds)
        for name, cohort in null_cohorts(reference, seed, options.rounds, options.most)
    ]
    called = pd.DataFrame(rows, columns=["rates", "called"]).groupby("rates", sort=False)["called"]
    return called.agg(cohorts="size", with_a_call="sum").reset_index()


def judged(cohort, selected):
    """The non-silent changes of a simulated cohort, with the truth about each."""
    fit = fitted(cohort)
    seen = fit.counts.seen["codon"]
    columns = fit.verdicts.columns(seen)
    rows = pd.DataFrame({name: columns[name] for name in ("driver_probability", "qvalue")})
    return rows.assign(is_selected=np.isin(seen.ids, selected))[seen.impact != Impact.SILENT]


def binned(rows):
    return rows.groupby(pd.cut(rows["driver_probability"], BINS), observed=True)


def calibration(options):
    """For each bin, the mean probability / the share that is selected (the number of changes)."""
    reference, lines = simulated_reference(options.genes), []
    for patients in sorted({min(n, options.most) for n in (300, 2_000, 10_000)}):
        for name, (share, by_codon) in SELECTIONS.items():
            simulators = (simulator_for(reference, kind, len(lines)) for kind in LANDSCAPES)
            rows = pd.concat(
                judged(*with_selection(simulator, patients, share, 3 * len(lines) + n, by_codon))
                for n, simulator in zip(range(options.rounds), simulators, strict=False)
            )
            calls = rows["is_selected"][rows["qvalue"] < DRIVER]
            line = {"patients": patients, "selected": name, "calls": len(calls)}
            line["false"] = 1 - calls.mean()
            for edges, part in binned(rows):
                means = part[["driver_probability", "is_selected"]].mean()
                line[f"{edges.right:.2f}"] = "{:.2f}/{:.2f} ({})".format(*means, len(part))
            lines.append(line)
    first = ["patients", "selected", "calls", "false"]
    return pd.DataFrame(lines, columns=first + [f"{edge:.2f}" for edge in BINS[1:]])


def confirmation(cohort, seed=0):
    """What one half of the patients says of a further carrier, and what the other half shows.

    A further carrier of a change seen k times has the probability of one seen k + 1 times. Of the
    other half's carriers, those beyond the expected are drivers. Each half takes each role.
    """
    fits, parts = [fitted(half) for half in halves_of(cohort, seed)], []
    for known, hidden in (fits, fits[::-1]):
        reference, verdicts = cohort.reference, known.verdicts
        sites = np.sort(reference.sites_of(np.flatnonzero(verdicts.gene_probability > 0.5)))
        changes = Changes.possible_at(reference, sites, "codon")
        changes = changes.take(changes.impact != Impact.SILENT)
        rows, (count, *evidence) = evidence_for(known.selection, changes)
        changes, share = changes.take(rows), verdicts.strengths.share(count + 1, *evidence)
        columns = {
            "seen": np.minimum(count, 2),
            "driver_probability": verdicts.probability(changes, share),
            "carriers": hidden.background.comparable(changes, hidden.counts.observed_for(changes)),
            "expected": hidden.background.expected(changes),
        }
        parts.append(pd.DataFrame(columns))
    rows = pd.concat(parts)
    lines = [
        {
            "seen": ("never", "once", "more often")[seen],
            "probability": np.average(part["driver_probability"], weights=part["carriers"]),
            "confirmed": 1 - part["expected"].sum() / part["carriers"].sum(),
            "changes": len(part),
            "carriers": part["carriers"].sum(),
        }
        for seen, alike in rows.groupby("seen")
        for _, part in binned(alike)
        if part["carriers"].sum() >= 20
    ]
    return pd.DataFrame(lines)


def halves(options):
    tables = {name: confirmation(cohort) for name, cohort in cohorts(options).items()}
    if options.plot:
        plot_halves(tables, options.plot)
    return pd.concat(tables, names=["cohort"]).reset_index(0)


def plot_halves(tables, path):
    from matplotlib.figure import Figure

    figure = Figure((4 * len(tables), 4), layout="constrained")
    for axes, (name, table) in zip(figure.subplots(1, len(tables)), tables.items(), strict=True):
        axes.plot([0, 1], [0, 1], color="grey", linewidth=0.8)
        for (seen, rows), marker in zip(table.groupby("seen", sort=False), "os^", strict=False):
            error = (1 - rows["confirmed"]) / np.sqrt(rows["carriers"]) * 1.96
            axes.errorbar(rows["probability"], rows["confirmed"], error, marker=marker, label=seen)
        axes.set(title=name, xlabel="A further carrier's probability, by one half")
        axes.set_ylabel("The other half's carriers beyond those expected")
        axes.legend(title="Seen in the first half")
    figure.savefig(path, dpi=110)


@cache
def _cohorts(data, reference):
    return real_cohorts(data, mutsift.open_reference(reference))


def cohorts(options):
    return _cohorts(options.data, options.reference)


@cache
def scores_of(cohort):
    return mutsift.score_mutations(cohort, per_type=False)


def table_of(cohort):
    return scores_of(cohort).table


def without_coad(cohort):
    return part_of(cohort, (cohort.patients["cancer_type"] != "COAD").to_numpy())


def labels(options):
    lines, truth = [], options.data / "truth" / "brown2019.tsv"
    known = pd.read_csv(truth, sep="\t").drop_duplicates(["gene", "mutation"])
    for name, cohort in cohorts(options).items():
        table = table_of(cohort).assign(called=lambda rows: rows["call"] == "driver")
        rows = table[table["consequence"] == "missense"].merge(known, on=["gene", "mutation"])
        is_driver = rows["label"] == "driver"
        is_lost = table["consequence"].isin(["nonsense", "splice"])
        lost = table[is_lost & table["gene"].isin(SUPPRESSORS.split())]
        line = {"cohort": name, "drivers": is_driver.sum(), "passengers": (~is_driver).sum()}
        line["recall"], line["precision"] = (
            rows["called"][is_driver].mean(),
            is_driver[rows["called"]].mean(),
        )
        lines.append(line | {"suppressors_lost": len(lost), "called": lost["called"].mean()})
    return pd.DataFrame(lines)


def inversions(table):
    """Missense calls beside an uncalled change with twice the patients and a smaller p-value."""
    rows = table[(table["consequence"] == "missense") & table["in_selected_gene"]]
    rows = rows.assign(codon=rows["mutation"].astype(str).str[:-1])
    is_called = rows["call"] == "driver"
    pairs = rows[is_called].merge(
        rows[~is_called], on=["group", "gene", "codon"], suffixes=("", "_other")
    )
    is_ahead = pairs["pvalue_other"] < pairs["pvalue"]
    return pairs[is_ahead & (pairs["observed_other"] >= 2 * pairs["observed"])]


def asked(fit, gene, mutation):
    reference = fit.counts.reference
    sites = np.sort(reference.sites_of(reference.gene_rows([gene])))
    changes = Changes.possible_at(reference, sites, "codon")
    change = changes.take(np.array(changes.names()) == mutation)
    return pd.DataFrame(score_changes(fit, change)).iloc[0]


def sense(options):
    msk, tcga = cohorts(options).values()
    panels, by_type = (mutsift.score_mutations(each, per_type=True) for each in (msk, tcga))
    fits, lines = {"MSK-IMPACT": panels.model.pooled} | by_type.model.groups, []
    for name, gene, mutation in NAMED:
        row = asked(fits[name], gene, mutation)
        found = f"{row.call} ({row.observed} seen, {row.driver_probability:.3f}) {row['flags']}"
        lines.append((f"{gene} {mutation} in {name}", found))
    for name, scores in {"MSK-IMPACT": panels, "TCGA": by_type}.items():
        groups = scores.model.groups
        wrong = [g for g, fit in groups.items() if asked(fit, "TP53", "p.P72R").call == "driver"]
        lines.append((f"TP53 p.P72R a driver, of {len(groups)} groups of {name}", wrong))
        lines.append((f"inversions at a codon in {name}", len(inversions(scores.table))))
    for name, scores in {"TCGA": by_type, "without COAD": scores_of(without_coad(tcga))}.items():
        lines.append((f"calls in {name}", len(scores.drivers)))
    return pd.DataFrame(lines, columns=["check", "found"])


PARTS = {part.__name__: part for part in (null, calibration, halves, labels, sense)}


def parse(arguments=None):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", default=["null", "calibration"])
    parser.add_argument("--reference", type=Path, help="GRCh37, for the real cohorts")
    parser.add_argument("--data", type=Path, help="holds cohorts/ and truth/")
    parser.add_argument("--plot", type=Path, help="of the halves")
    parser.add_argument("--genes", type=int, default=600, help="of the simulated genome")
    parser.add_argument(
        "--rounds", type=int, default=100, help="cohorts of each kind (at most 3 in calibration)"
    )
    parser.add_argument("--most", type=int, default=10_000, help="patients in a simulated cohort")
    parser.add_argument("--tiny", action="store_true", help="a few seconds of the simulations")
    options = parser.parse_args(arguments)
    if options.tiny:
        options.genes, options.rounds, options.most = 200, 1, 100
    return options


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    options = parse()
    for part in options.parts:
        PARTS[part](options).to_csv(sys.stdout, sep="\t", index=False, float_format="%.3f")
