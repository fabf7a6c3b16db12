"""Compute the bundled average markov0 model from one mutation file for each cancer type.

python scripts/bundle_markov0.py GRCh37.ref tcga/*.maf.gz > tools/mutsift/entropy/markov0.tsv

The bundled figures come from the open-access somatic calls of 33 cohorts of the TCGA Research
Network (MC3, Broad GDAC Firehose and TCGA's 2013 melanoma calls), within 3,247 genes of GRCh37.
"""

import sys

import numpy as np

import mutsift
from mutsift.entropy import backgrounds


def main(reference: str, *files: str) -> None:
    cohort = mutsift.read_cohort(files, mutsift.open_reference(reference), by_file=True)
    by_type = backgrounds.markov0_rates(*backgrounds.silent_counts(cohort))[1:]
    print(f"Averaged {np.isfinite(by_type[:, 0]).sum()} of {len(by_type)} types.", file=sys.stderr)
    print("channel\trate")
    for change, rate in zip(backgrounds.BASE_CHANGES, np.nanmean(by_type, axis=0), strict=True):
        print(f"{change}\t{rate:.6g}")


if __name__ == "__main__":
    main(*sys.argv[1:])
