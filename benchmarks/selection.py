"""Choose the priors of `selection` and `driver_probability` by held-out counts; report on labels.

python benchmarks/selection.py PART ... --reference GRCh37.ref --data FOLDER [--effects FILE]
python benchmarks/selection.py --tiny

models     candidates for the prior of `selection`
strengths  candidates for the prior of `driver_probability`, in the selected genes
effects    candidates for the terms of --effects, in the genes that have them
weights    the cohorts' fitted weights, from which the usual ones of the source come
labels     AUROCs; to report, never to choose a model by

A candidate is fitted to half of the patients and predicts every count in the other half, both ways
round. That reads no labels, and with simulations is the only ground for changing a model.
"""

import argparse
import logging
import sys
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special, stats

import mutsift
from driver_cohorts import (
    halves_of,
    real_cohorts,
    simulated_reference,
    simulator_for,
    with_selection,
)
from mutsift.background.fit import fit_background
from mutsift.drivers import strengths as spiked
from mutsift.drivers.backgrounds import fit_backgrounds
from mutsift.drivers.genes.fit import fit_genes
from mutsift.drivers.selection.fit import fit_selection
from mutsift.drivers.selection.posterior import Lattice, logistic
from mutsift.drivers.selection.sampling import SEEN_ROWS, sample_changes
from mutsift.drivers.selection.tallies import Tallies
from mutsift.drivers.selection.terms import EFFECT_TERMS, TERMS

# The held-out sum runs over a weighted sample of all changes, much larger than a fit's.
JUDGED_ROWS = 40_000
# The standard deviation of a logistic variable of scale 1.
LOGISTIC_DEVIATION = np.pi / np.sqrt(3)
SCORES = ("selection", "bscore", "frequency")
FIGURES = [
    ("MSK-IMPACT", "observed", "auroc"),
    ("TCGA", "observed", "auroc"),
    ("TCGA", "unobserved", "auroc"),
    ("TCGA", "all", "within_gene_auroc"),
]


class Split:
    """Half of a cohort's patients, and the other half's counts of a sample of the changes."""

    def __init__(self, known, hidden, whole, is_wanted):
        self.cohort, self.background = known, fit_background(known)
        self.tallies = Tallies(self.background)
        self.changes, _, self.stands_for = sample_changes(Tallies(whole, is_wanted), JUDGED_ROWS)
        self.count = self.tallies.count_of(self.changes)
        self.expected, self.dispersion = self.background.predict(self.changes)
        other = fit_background(hidden)
        self.both = self.count + Tallies(other).count_of(self.changes)
        self.in_both = self.expected + other.expected(self.changes)

    @cached_property
    def selection(self):
        return fit_selection(self.background)

    @cached_property
    def gene_probability(self):
        return fit_genes(self.cohort, fit_backgrounds(self.cohort)).probability

    def by_gene(self, rows, joint, alone):
        """P(hidden | known) = P(their sum) P(the sum splits so) / P(known), in logs."""
        split = self.count[rows], self.both[rows], self.expected[rows] / self.in_both[rows]
        logs = (joint + stats.binom.logpmf(*split) - alone) * self.stands_for[rows]
        return np.bincount(self.changes.gene[rows], logs, len(self.changes.reference.genes))

    def priors(self, selection):
        return selection.priors(self.changes, self.count, self.expected, self.tallies)

    def held_out(self, selection, prior=logistic):
        total = 0
        for rows, location, scale in self.priors(selection):
            joint, alone = (
                Lattice(k[rows], prior).likelihood(np.log(e[rows]) + location, scale)[0]
                for k, e in ((self.both, self.in_both), (self.count, self.expected))
            )
            total += self.by_gene(rows, joint, alone)
        return total

    def held_out_with_spike(self, deviation):
        model, total = spiked.fit_strengths(self.selection, self.gene_probability, deviation), 0
        for rows, location, scale in self.priors(self.selection):
            design = spiked.design_of(location, scale, self.changes.impact[rows])
            prior = special.log_softmax(model.log_prior(design), axis=1)
            joint, alone = (
                special.logsumexp(prior + spiked.log_likelihoods(k, e, self.dispersion[rows]), 1)
                - special.gammaln(k + 1)
                for k, e in (
                    (self.both[rows], self.in_both[rows]),
                    (self.count[rows], self.expected[rows]),
                )
            )
            total += self.by_gene(rows, joint, alone)
        return total


def lognormal(log_ratio, scale):
    deviation = scale * LOGISTIC_DEVIATION
    return -np.square(log_ratio / deviation) / 2 - np.log(deviation * np.sqrt(2 * np.pi))


def gamma(log_ratio, scale):
    shape = (scale * LOGISTIC_DEVIATION) ** -2
    return shape * (log_ratio - np.exp(log_ratio) + np.log(shape)) - special.gammaln(shape)


def changed(change):
    return {"terms": {impact: change(terms) for impact, terms in TERMS.items()}}


def lacking(terms, *words):
    location, log_scale = (
        {name: weight for name, weight in part.items() if not any(x in name for x in words)}
        for part in (terms.location, terms.log_scale)
    )
    return replace(terms, location=location, log_scale=log_scale)


def without(*words):
    return changed(lambda terms: lacking(terms, *words))


def model_candidates(split, _):
    windows, residue = ("near", "middle", "far", "region"), ("volume", "proline", "disorder")
    candidates = {
        "chosen": {},
        "gamma prior (negative binomial counts)": {"prior": gamma},
        "log-normal prior": {"prior": lognormal},
        "one scale for all changes": changed(lambda t: replace(t, log_scale={"constant": -1})),
        "the gene alone": without(*windows, *residue, "codon", "severity", "tail", "splice"),
        "without the windows": without(*windows),
        "without the codon": without("codon"),
        "without severity": without("severity"),
        "without volume, proline and disorder": without(*residue),
        "without the gene's role": without("disabled", "focused", "recurrence"),
        "usual weights, not fitted": changed(lambda t: replace(t, deviation=1e-4)),
        "fitted to 5 times the rows": {"rows": 5 * SEEN_ROWS},
    }
    return {
        name: split.held_out(fit_selection(split.background, **each), each.get("prior", logistic))
        for name, each in candidates.items()
    }


def strength_candidates(split, _):
    logs = {
        "chosen": split.held_out_with_spike(spiked.DEVIATION),
        "usual weights, not fitted": split.held_out_with_spike(1e-4),
        "weights held 4 times as loosely": split.held_out_with_spike(4 * spiked.DEVIATION),
        "the logistic prior of selection": split.held_out(split.selection),
    }
    return {name: each * (split.gene_probability >= spiked.LIKELY) for name, each in logs.items()}


def effect_candidates(split, effects):
    every_gene = replace(EFFECT_TERMS, location=EFFECT_TERMS.location | {"effect": 0.0})
    candidates = {
        "chosen": EFFECT_TERMS,
        "the other terms alone": lacking(EFFECT_TERMS, "effect"),
        "no more in suppressors": lacking(EFFECT_TERMS, "disabled"),
        "also in unselected genes": every_gene,
        "usual weights, not fitted": replace(EFFECT_TERMS, deviation=1e-4),
    }
    models = {
        name: split.selection.with_effects(effects, each) for name, each in candidates.items()
    }
    models["without effects"] = split.selection
    return {name: split.held_out(model) for name, model in models.items()}


def compare(candidates, cohorts, effects=None, seed=0):
    """Each candidate's held-out log likelihood less the chosen one's, with its error over genes."""
    table = {}
    for name, cohort in cohorts.items():
        halves, whole = halves_of(cohort, seed), fit_background(cohort)
        splits = (Split(*h, whole, effects and effects.has_gene) for h in (halves, halves[::-1]))
        logs = sum(pd.DataFrame(candidates(split, effects)) for split in splits)
        gains = logs.drop(columns="chosen").sub(logs["chosen"], axis=0)
        table[name] = gains.apply(lambda gain: f"{gain.sum():+,.0f} ({np.hypot.reduce(gain):,.0f})")
    return pd.DataFrame(table).rename_axis("candidate").reset_index()


def fitted_weights(cohorts, effects):
    columns = {}
    for name, cohort in cohorts.items():
        fit = mutsift.fit_model(cohort, per_type=False, effects=effects).pooled
        strengths = np.ndenumerate(fit.verdicts.strengths.weights)
        columns[name] = pd.json_normalize(fit.selection.summary()).iloc[0].to_dict()
        columns[name] |= {f"strengths.{term}.{shape}": value for (term, shape), value in strengths}
    table = pd.DataFrame(columns)
    return table.assign(mean=table.mean(axis=1)).rename_axis("weight").reset_index()


def label_report(cohorts, truth):
    """Each score's AUROC in each of the `FIGURES`, with all labelled genes and without TP53."""
    labels, lines = pd.read_csv(truth, sep="\t", dtype={"chrom": str}), []
    for name, cohort in cohorts.items():
        scores = mutsift.score_mutations(cohort, query=mutsift.read_query(truth, cohort)).table
        for genes, chosen in (("all", labels), ("not TP53", labels[labels["gene"] != "TP53"])):
            result = mutsift.evaluate_scores(
                scores, chosen, score=SCORES, reference=cohort.reference
            )
            metrics = result.tables["metrics"].set_index(["subset", "score"]).sort_index()
            for where, subset, metric in FIGURES:
                if where == name:
                    found = metrics.loc[subset]
                    ours = found.loc["selection"]
                    line = {"cohort": name, "subset": subset, "metric": metric, "genes": genes}
                    line |= ours[["drivers", "passengers"]].astype(int).to_dict()
                    line |= {"selection": ours[metric]}
                    line |= {end: ours[f"{metric}_{end}"] for end in ("low", "high")}
                    lines.append(line | found[metric].to_dict())
    return pd.DataFrame(lines)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", default=["models", "strengths"])
    parser.add_argument("--reference", type=Path)
    parser.add_argument("--data", type=Path, help="holds cohorts/ and truth/brown2019.tsv")
    parser.add_argument("--effects", type=Path)
    parser.add_argument("--tiny", action="store_true", help="a small simulated cohort instead")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    if options.tiny:
        reference = simulated_reference(60)
        cohorts = {"simulated": with_selection(simulator_for(reference, "gamma"), 200, 0.1, 0)[0]}
    else:
        reference = mutsift.open_reference(options.reference)
        cohorts = real_cohorts(options.data, reference)
    effects = options.effects and mutsift.read_effects(options.effects, reference)
    parts = {
        "models": lambda: compare(model_candidates, cohorts),
        "strengths": lambda: compare(strength_candidates, cohorts),
        "effects": lambda: compare(effect_candidates, cohorts, effects),
        "weights": lambda: fitted_weights(cohorts, effects),
        "labels": lambda: label_report(cohorts, options.data / "truth" / "brown2019.tsv"),
    }
    for part in options.parts:
        parts[part]().to_csv(sys.stdout, sep="\t", index=False, float_format="%.3f")


if __name__ == "__main__":
    main()
