"""The B-score on MSK-IMPACT, beside Table 1 of Brown et al. (2019).

python benchmarks/bscore_accuracy.py DATA_FOLDER GRCH37_REFERENCE
"""

import argparse
import sys
from pathlib import Path

import pandas as pd

import mutsift
from mutsift.evaluation.metrics import METRICS

PUBLISHED = {"bscore": (0.89, 0.94, 0.65, 0.69), "frequency": (0.80, 0.90, 0.51, 0.62)}
TEST_DATA = Path(__file__).resolve().parents[1] / "test-data"


def msk_impact(data, reference):
    folder = data / "cohorts" / "msk-impact"
    return mutsift.read_cohort(
        folder / "MSK-IMPACT-2017.maf.gz",
        reference,
        samples=folder / "MSK-IMPACT-2017.clinical_sample.txt.gz",
        panel=folder / "MSK-IMPACT.gene_panel_impact410.txt",
    )


def table_1(cohort, truth):
    """Each score's metrics on the labelled mutations that the cohort shows."""
    reference = cohort.reference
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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="holds cohorts/msk-impact and truth/")
    parser.add_argument("reference", nargs="?", type=Path)
    parser.add_argument("--tiny", action="store_true", help="on the test data instead")
    options = parser.parse_args()
    if options.tiny:
        reference = mutsift.build_reference(TEST_DATA / "genome.fa", TEST_DATA / "annotation.gtf")
        cohort = mutsift.read_cohort(TEST_DATA / "cohort.maf", reference)
        truth = TEST_DATA / "truth.tsv"
    else:
        cohort = msk_impact(options.data, mutsift.open_reference(options.reference))
        truth = options.data / "truth" / "brown2019.tsv"
    table_1(cohort, truth).to_csv(sys.stdout, sep="\t", index=False, float_format="%.3f")


if __name__ == "__main__":
    main()
