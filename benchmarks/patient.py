"""Do patients whom a model has not seen get a driver as often as those whom it was fitted to?

python benchmarks/patient.py REFERENCE MUTATIONS [--samples SHEET] [--panel PANEL]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import mutsift

TEST_DATA = Path(__file__).resolve().parents[1] / "test-data"
TYPES_SHOWN = 12


def shares(cohort, seed=0):
    """By cancer type, the share of each half's patients with a driver by the first half's model."""
    is_fitted = np.random.default_rng(seed).random(len(cohort.patients)) < 0.5
    half = cohort.subset(is_fitted[cohort.patient_of_sample], "all")
    model = mutsift.fit_model(half, per_type=False)
    mutations = mutsift.annotated_mutations(cohort)[["patient", "chrom", "pos", "ref", "alt"]]
    answers = mutsift.score_patient(mutations.rename(columns={"patient": "sample"}), model).table
    carriers = answers.query("call == 'driver' and consequence != 'silent'")["sample"]
    patients = cohort.patients.assign(
        half=np.where(is_fitted, "fitted", "held_out"),
        has_driver=cohort.patients["patient"].isin(carriers),
    )
    patients = pd.concat([patients.assign(cancer_type="all"), patients])
    table = patients.pivot_table("has_driver", "cancer_type", "half")
    table.insert(0, "patients", patients["cancer_type"].value_counts())
    return table.nlargest(1 + TYPES_SHOWN, "patients")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", nargs="?")
    parser.add_argument("mutations", nargs="?", default=TEST_DATA / "cohort.maf")
    parser.add_argument("--samples")
    parser.add_argument("--panel")
    parser.add_argument("--tiny", action="store_true", help="run on the test data")
    given = parser.parse_args()
    if given.tiny:
        reference = mutsift.build_reference(TEST_DATA / "genome.fa", TEST_DATA / "annotation.gtf")
        given.samples = TEST_DATA / "samples.tsv"
    else:
        reference = mutsift.open_reference(given.reference)
    cohort = mutsift.read_cohort(
        given.mutations, reference, samples=given.samples, panel=given.panel
    )
    print(shares(cohort).round(3).to_string())


if __name__ == "__main__":
    main()
