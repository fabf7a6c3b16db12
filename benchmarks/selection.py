"""Choose the model behind `selection` by held-out counts, and report on it with labels.

python benchmarks/selection.py models DATA_FOLDER GRCH37_REFERENCE
python benchmarks/selection.py labels DATA_FOLDER GRCH37_REFERENCE

`models` fits each candidate to half of the patients and predicts every count in the other half,
both ways round. It reads no labels, and is the only ground on which the model may be changed.
`labels` fails if a figure is below its target.
"""

import argparse
import logging
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

import mutsift
from mutsift.arrays import Array
from mutsift.background.fit import fit_background
from mutsift.cohort.cohort import Cohort
from mutsift.drivers.selection.fit import fit_selection
from mutsift.drivers.selection.posterior import Lattice
from mutsift.drivers.selection.sampling import SEEN_ROWS, sample_changes
from mutsift.drivers.selection.tallies import Tallies
from mutsift.drivers.selection.terms import TERMS, Terms
from mutsift.runtime import generator_for

# The held-out sum runs over a weighted sample of all changes, much larger than a fit's.
JUDGED_ROWS, JUDGED_CANDIDATES = 100_000, 30
# The standard deviation of a logistic variable of scale 1.
LOGISTIC_DEVIATION = np.pi / np.sqrt(3)
SCORES = ("selection", "bscore", "frequency")
TARGETS = {
    ("MSK-IMPACT", "observed", "auroc"): 0.93,
    ("TCGA", "observed", "auroc"): 0.90,
    ("TCGA", "unobserved", "auroc"): 0.83,
    ("TCGA", "all", "within_gene_auroc"): 0.70,
}


def read_cohorts(data: Path, reference_file: Path) -> dict[str, Cohort]:
    reference, folder = mutsift.open_reference(reference_file), data / "cohorts" / "msk-impact"
    return {
        "MSK-IMPACT": mutsift.read_cohort(
            folder / "MSK-IMPACT-2017.maf.gz",
            reference,
            samples=folder / "MSK-IMPACT-2017.clinical_sample.txt.gz",
            panel=folder / "MSK-IMPACT.gene_panel_impact410.txt",
        ),
        "TCGA": mutsift.read_cohort(
            sorted((data / "cohorts" / "tcga").iterdir()), reference, by_file=True
        ),
    }


def half(cohort: Cohort, is_member: Array) -> Cohort:
    """The cohort of the patients in a mask."""
    is_kept, sample = is_member[cohort.patient_of_sample], cohort.hits["sample"].to_numpy()
    hits = cohort.hits.assign(sample=(np.cumsum(is_kept) - 1)[sample])[is_kept[sample]]
    samples = cohort.samples[is_kept].reset_index(drop=True)
    return replace(cohort, samples=samples, hits=hits.reset_index(drop=True))


@dataclass(frozen=True, eq=False)
class Half:
    tallies: Tallies
    counts: Array
    expected: Array


class Split:
    """A cohort in two random halves, and the changes on which they judge each other."""

    def __init__(self, cohort: Cohort, seed: int) -> None:
        whole = Tallies(fit_background(cohort))
        self.changes, _, self.stands_for = sample_changes(whole, JUDGED_ROWS, JUDGED_CANDIDATES)
        is_first = generator_for(seed, cohort.name).permutation(len(cohort.patients)) % 2 == 0
        self.halves = []
        for is_member in (is_first, ~is_first):
            tallies = Tallies(fit_background(half(cohort, is_member)))
            expected = tallies.background.expected(self.changes)
            self.halves.append(Half(tallies, tallies.count_of(self.changes), expected))

    def held_out(self, **options: Any) -> Array:
        """For each gene, the log probability of one half's counts given the other's."""
        logs = np.zeros(len(self.changes))
        for known, hidden in (self.halves, self.halves[::-1]):
            model = fit_selection(known.tallies.background, **options)
            for rows, location, scale in model.priors(self.changes, known.counts, known.expected):
                count, expected = known.counts[rows], known.expected[rows]
                both, in_both = count + hidden.counts[rows], expected + hidden.expected[rows]
                # P(hidden | known) = P(their sum) P(the sum splits so) / P(known).
                joint, alone = (
                    Lattice(k, model.prior).likelihood(np.log(e) + location, scale)[0]
                    for k, e in ((both, in_both), (count, expected))
                )
                logs[rows] += joint + stats.binom.logpmf(count, both, expected / in_both) - alone
        genes = len(self.changes.reference.genes)
        return np.bincount(self.changes.gene, logs * self.stands_for, genes)


def lognormal(log_ratio: Array, scale: Array) -> Array:
    deviation = scale * LOGISTIC_DEVIATION
    return -np.square(log_ratio / deviation) / 2 - np.log(deviation * np.sqrt(2 * np.pi))


def gamma(log_ratio: Array, scale: Array) -> Array:
    shape = (scale * LOGISTIC_DEVIATION) ** -2
    return shape * (log_ratio - np.exp(log_ratio) + np.log(shape)) - special.gammaln(shape)


def changed(change: Callable[[Terms], Terms]) -> dict[str, Any]:
    return {"terms": {impact: change(terms) for impact, terms in TERMS.items()}}


def without(*words: str) -> dict[str, Any]:
    def kept(weights: Any) -> dict[str, float]:
        return {name: w for name, w in weights.items() if not any(x in name for x in words)}

    return changed(lambda t: replace(t, location=kept(t.location), log_scale=kept(t.log_scale)))


def candidates() -> Iterator[tuple[str, dict[str, Any]]]:
    windows, residue = ("near", "middle", "far", "region"), ("volume", "proline", "disorder")
    yield "gamma prior (negative binomial counts)", {"prior": gamma}
    yield "log-normal prior", {"prior": lognormal}
    yield "one scale for all changes", changed(lambda t: replace(t, log_scale={"constant": -1}))
    yield (
        "the gene alone",
        without(*windows, *residue, "codon", "severity", "tail", "splice"),
    )
    yield "without the windows", without(*windows)
    yield "without the codon", without("codon")
    yield "without severity", without("severity")
    yield "without volume, proline and disorder", without(*residue)
    yield "without the gene's role", without("disabled", "focused", "recurrence")
    yield "usual weights, not fitted", changed(lambda t: replace(t, deviation=1e-4))
    yield (
        "weights held 4 times as loosely",
        changed(lambda t: replace(t, deviation=4 * t.deviation)),
    )
    yield "fitted to 5 times the rows", {"rows": 5 * SEEN_ROWS}


def compare_models(cohorts: dict[str, Cohort], seed: int) -> pd.DataFrame:
    """Each candidate's held-out log likelihood less that of the chosen model, and its error.

    The standard error treats genes as independent.
    """
    splits = {name: [Split(cohort, seed)] for name, cohort in cohorts.items()}
    splits["TCGA by type"] = [Split(each, seed) for each in list(cohorts["TCGA"].groups())[1:]]
    table: dict[str, dict[str, str]] = {}
    for name, parts in splits.items():
        chosen = sum(part.held_out() for part in parts)
        for candidate, options in candidates():
            gain = sum(part.held_out(**options) for part in parts) - chosen
            error = np.sqrt(np.square(gain).sum())
            table.setdefault(candidate, {})[name] = f"{np.sum(gain):+,.0f} ({error:,.0f})"
    return pd.DataFrame.from_dict(table, orient="index").rename_axis("model")


def label_report(cohorts: dict[str, Cohort], truth: Path) -> pd.DataFrame:
    """Each score's AUROC in each of the `TARGETS`, with all labelled genes and without TP53."""
    labels, lines = pd.read_csv(truth, sep="\t", dtype={"chrom": str}), []
    for name, cohort in cohorts.items():
        scores = mutsift.score_mutations(cohort, query=mutsift.read_query(truth, cohort)).table
        for genes, chosen in (("all", labels), ("not TP53", labels[labels["gene"] != "TP53"])):
            result = mutsift.evaluate_scores(
                scores, chosen, score=SCORES, reference=cohort.reference
            )
            metrics = result.tables["metrics"].set_index(["subset", "score"]).sort_index()
            for (where, subset, metric), target in TARGETS.items():
                if where == name:
                    found = metrics.loc[subset]
                    ours = found.loc["selection"]
                    line: dict[str, Any] = {"cohort": name, "subset": subset}
                    line |= {"metric": metric, "genes": genes}
                    line |= ours[["drivers", "passengers"]].astype(int).to_dict()
                    line |= {"target": target if genes == "all" else np.nan}
                    line |= {"selection": ours[metric]}
                    line |= {end: ours[f"{metric}_{end}"] for end in ("low", "high")}
                    lines.append(line | found[metric].to_dict())
    return pd.DataFrame(lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", choices=["models", "labels"])
    parser.add_argument("data", type=Path, help="holds cohorts/ and truth/brown2019.tsv")
    parser.add_argument("reference", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="for the split of the patients")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    cohorts = read_cohorts(arguments.data, arguments.reference)
    if arguments.report == "models":
        compare_models(cohorts, arguments.seed).to_csv(sys.stdout, sep="\t")
        return 0
    table = label_report(cohorts, arguments.data / "truth" / "brown2019.tsv")
    table.to_csv(sys.stdout, sep="\t", index=False, float_format="%.3f")
    return int((table["selection"] < table["target"]).any())


if __name__ == "__main__":
    sys.exit(main())
