"""Time mutsift's jobs beside MutaGene, an earlier version or a floor, as a Markdown table.

Every figure is a median, of commands that run equally often and in turn. Inputs are simulated into
the work folder on first use, and kept: about 8 GB for the default sizes. The exit status is 1 if a
job fails.
"""

import argparse
import os
import platform
import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import workloads
from measure import BIN, JobFailed, Measurement, markdown_row, markdown_table
from speed_jobs import COHORT_JOBS, EXOME_JOBS, LARGE, Bench, Result, start_up
from workloads import Installation

JOBS = ["start-up", *EXOME_JOBS, *COHORT_JOBS]
HEADER = ["Job", "Input", "Wall s", "CPU s", "Peak MB", "Compared with"]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--work", type=Path, default=Path("speed-inputs"), help="folder for the simulated inputs")
    add("--jobs", nargs="+", choices=JOBS, default=JOBS)
    add("--rows", nargs="*", type=int, default=[20_000, 200_000, LARGE], help="cohort sizes")
    add("--formats", nargs="+", choices=workloads.FORMATS, default=list(workloads.FORMATS))
    add("--vcfs", type=int, default=0, help="also a cohort of this many VCFs of 300 records")
    add("--repeats", type=int, default=3, help="runs of each command")
    add("--real", type=Path, help="a folder of real data: also time GRCh37 and --cohorts")
    add("--cohorts", nargs="+", default=["BRCA", "TCGA", "MSK-IMPACT"], help="or any TCGA type")
    add("--against", type=Path, metavar="BIN", help="the executables of an earlier version")
    add("--mutagene", type=Path, help="its virtual environment; made in the work folder if absent")
    add("--no-peer", action="store_true", help="do not run MutaGene")
    add("--rebuild", action="store_true", help="make references, cohort files and models anew")
    add("--genes", type=int, default=20_000, help="fewer, in a new folder, make a quick trial")
    add("--tiny", action="store_true", help="two jobs on 1,000 rows, without MutaGene")
    return parser.parse_args()


class Table:
    """Prints each row as it is measured, so that a long run can be watched or cut short."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.is_all_well = True
        self.ours = Installation(BIN, options.work / "built")
        self.earlier = options.against and Installation(options.against, options.work / "earlier")
        print(
            f"{os.cpu_count()} cores, {platform.platform()}, Python {platform.python_version()}\n"
        )
        print(markdown_table(HEADER, []), flush=True)

    def run(
        self, job: Callable[[Bench], Iterator[tuple[str, Result]]], name: str, data: str
    ) -> None:
        options = self.options
        peer = None if options.no_peer else options.mutagene or options.work / "mutagene"
        with TemporaryDirectory(dir=options.work) as scratch:
            try:
                bench = Bench(Path(scratch), options.repeats, self.ours, self.earlier, peer)
                for label, result in job(bench):
                    self._add(label, data, result)
            except JobFailed as failure:
                self.is_all_well = False
                print(markdown_row([name, data, "", "", "", f"**FAILED**: {failure}"]), flush=True)

    def _add(self, name: str, data: str, result: Result) -> None:
        ours = result.ours
        figures = f"{ours.seconds:.2f}", f"{ours.cpu_seconds:.2f}", f"{ours.megabytes:,.0f}"
        print(markdown_row([name, data, *figures, "; ".join(result.comparisons)]), flush=True)


def with_growth(result: Result, tenth: Measurement) -> Result:
    """Add how the job grew from a tenth of the rows."""
    time, memory = result.ours.seconds / tenth.seconds, result.ours.megabytes / tenth.megabytes
    growth = f"{LARGE:,} rows: {time:.1f} times the time, {memory:.1f} times the memory"
    return result.and_that(growth)


def time_jobs(options: argparse.Namespace) -> int:
    options.work.mkdir(parents=True, exist_ok=True)
    sets = []
    if options.rows or options.vcfs:
        sizes = sorted(options.rows), options.formats, options.genes, options.vcfs
        sets.append(workloads.simulated(options.work, *sizes))
    if options.real:
        sets.append(workloads.real(options.real, options.cohorts, options.formats))
    at_large: dict[tuple[str, str], Measurement] = {}

    def on_exome(name: str, exome: workloads.Exome, bench: Bench) -> Iterator[tuple[str, Result]]:
        yield name, EXOME_JOBS[name](bench, exome)

    def on_cohort(
        name: str, cohort: workloads.Cohort, bench: Bench
    ) -> Iterator[tuple[str, Result]]:
        if result := COHORT_JOBS[name](bench, cohort):
            if cohort.rows == LARGE:
                at_large[name, cohort.format] = result.ours
            if cohort.rows == 10 * LARGE and (name, cohort.format) in at_large:
                result = with_growth(result, at_large[name, cohort.format])
            yield name, result

    table = Table(options)
    if options.rebuild:
        for installation in filter(None, [table.ours, table.earlier]):
            shutil.rmtree(installation.stored, ignore_errors=True)
    if "start-up" in options.jobs:
        table.run(start_up, "start-up", "")
    for exome, cohorts in sets:
        for name in filter(EXOME_JOBS.__contains__, options.jobs):
            table.run(partial(on_exome, name, exome), name, exome.name)
        for name in filter(COHORT_JOBS.__contains__, options.jobs):
            for cohort in cohorts:
                table.run(partial(on_cohort, name, cohort), name, f"{cohort.name}, {cohort.format}")
    return 0 if table.is_all_well else 1


def main() -> int:
    options = parse_options()
    if not options.tiny:
        return time_jobs(options)
    print("Skipped MutaGene: it needs an environment of its own.")
    with TemporaryDirectory() as work:
        tiny = {"work": Path(work), "genes": 48, "rows": [1_000], "formats": ["maf"]}
        vars(options).update(tiny, no_peer=True, repeats=1, jobs=["reference-builder", "bscore"])
        return time_jobs(options)


if __name__ == "__main__":
    sys.exit(main())
