"""CPU seconds of the B-score's side analyses, on a cohort that is already read and scored.

python benchmarks/recurrence_speed.py MUTATIONS REFERENCE
"""

import sys
import time

import numpy as np

import mutsift
from mutsift.analysis.recurrence import recurrence_boxes
from mutsift.drivers.bscore import gene_qvalues
from mutsift.stats.tails import log_binomial_tail


def main(mutations: str, reference: str) -> None:
    cohort = mutsift.read_cohort(mutations, mutsift.open_reference(reference))
    model = mutsift.score_mutations(cohort).mutabilities[cohort.name]
    carriers = cohort.carriers("codon")
    seen = carriers.changes
    bscore = np.exp(log_binomial_tail(carriers.observed, cohort.patients_for(seen), model.of(seen)))
    steps = {
        "gene_qvalue": lambda: gene_qvalues(cohort, seen, bscore, model),
        "recurrence_boxes": lambda: recurrence_boxes(cohort, rates=model.rates),
        "analyse_recurrence": lambda: mutsift.analyse_recurrence(cohort),
    }
    print("step\tobserved_changes\tcpu_seconds")
    for name, step in steps.items():
        start = time.process_time()
        step()
        print(f"{name}\t{len(seen)}\t{time.process_time() - start:.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
