"""The B-score on MSK-IMPACT, beside Table 1 of Brown et al. (2019). Fails if it falls short.

python benchmarks/bscore_accuracy.py DATA_FOLDER GRCH37_REFERENCE
"""

import argparse
import sys
from pathlib import Path

import pandas as pd

import mutsift
from mutsift.evaluation.metrics import METRICS

PUBLISHED = {"bscore": (0.89, 0.94, 0.65, 0.69), "frequency": (0.80, 0.90, 0.51, 0.62)}
HELD_TO_THE_PAPER = ("auroc", "aupr", "mcc")
TOLERANCE = 0.02


def table_1(data: Path, reference_file: Path) -> pd.DataFrame:
    """Each score's metrics on the labelled mutations that the cohort shows."""
    folder, truth = data / "cohorts" / "msk-impact", data / "truth" / "brown2019.tsv"
    reference = mutsift.open_reference(reference_file)
    cohort = mutsift.read_cohort(
        folder / "MSK-IMPACT-2017.maf.gz",
        reference,
        samples=folder / "MSK-IMPACT-2017.clinical_sample.txt.gz",
        panel=folder / "MSK-IMPACT.gene_panel_impact410.txt",
    )
    scores = mutsift.score_mutations(cohort, query=mutsift.read_query(truth, cohort)).table
    result = mutsift.evaluate_scores(scores, truth, score=list(PUBLISHED), reference=reference)
    observed = result.tables["metrics"].query("subset == 'observed'").set_index("score")
    lines = [
        (
            score,
            *observed.loc[score, ["drivers", "passengers"]],
            metric,
            *observed.loc[score, [metric, f"{metric}_low", f"{metric}_high"]],
            paper,
        )
        for score, figures in PUBLISHED.items()
        for metric, paper in zip(METRICS, figures, strict=True)
    ]
    columns = ["score", "drivers", "passengers", "metric", "ours", "low", "high", "paper"]
    return pd.DataFrame(lines, columns=columns)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds cohorts/msk-impact and truth/brown2019.tsv")
    parser.add_argument("reference", type=Path)
    arguments = parser.parse_args()
    table = table_1(arguments.data, arguments.reference)
    table.to_csv(sys.stdout, sep="\t", index=False, float_format="%.3f")
    held = table[(table["score"] == "bscore") & table["metric"].isin(HELD_TO_THE_PAPER)]
    return 0 if (held["ours"] >= held["paper"] - TOLERANCE).all() else 1


if __name__ == "__main__":
    sys.exit(main())
