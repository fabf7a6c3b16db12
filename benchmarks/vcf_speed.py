"""cohort-builder on many small VCFs, against another installation such as the last release.

python benchmarks/vcf_speed.py REFERENCE OTHER_BIN_FOLDER [--files 2000] [--records 300] [--runs 3]

Both must be able to open the reference, so build it with the older one.
"""

import argparse
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from measure import BIN, markdown_table, measure
from mutsift.reference.storage import open_reference
from mutsift.simulation.cohort import AGEING, CancerType, CohortSimulator
from mutsift.simulation.mutation_files import annotate, write_vcf


def write_vcfs(folder: Path, reference_path: Path, files: int, records: int) -> None:
    reference = open_reference(reference_path)
    kinds = [CancerType("one", AGEING, burden=records, spread=0.01)]
    mutations = CohortSimulator(reference).draw(files, kinds, seed=1).mutations
    calls = annotate(reference, mutations, np.random.default_rng(1))
    for sample, of_sample in calls.groupby("Tumor_Sample_Barcode"):
        with (folder / f"{sample}.vcf").open("wb") as stream:
            write_vcf(of_sample, reference.contigs, stream)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", type=Path)
    parser.add_argument("other", type=Path, nargs="?", help="its folder of executables")
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--records", type=int, default=300)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--tiny", action="store_true", help="only see that it works")
    options = parser.parse_args()
    if options.tiny:
        options.files, options.records, options.runs = 3, 10, 1
    with TemporaryDirectory() as scratch:
        (folder := Path(scratch, "vcfs")).mkdir()
        write_vcfs(folder, options.reference, options.files, options.records)
        arguments = [folder, "--reference", options.reference, "-o", Path(scratch, "c.parquet")]
        programs = [each / "cohort-builder" for each in (BIN, options.other) if each]
        # In turn, so that a busy spell slows both. A PYTHONPATH would give both the same code.
        runs = [
            [measure([program, *arguments], env={"PYTHONPATH": ""}) for program in programs]
            for _ in range(options.runs)
        ]
    rows = [
        [program, *(f"{median(run[at][figure] for run in runs):.1f}" for figure in range(3))]
        for at, program in enumerate(programs)
    ]
    print(markdown_table(["Program", "Seconds", "CPU seconds", "MB"], rows))


if __name__ == "__main__":
    main()
