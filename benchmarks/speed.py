"""Time every mutsift job beside MutaGene or a floor, and print a Markdown table.

Inputs are simulated into the work folder on first use, and kept: about 8 GB for the default sizes,
and 24 GB more for 20 million rows. The exit status is 1 if a job fails.
"""

import argparse
import os
import platform
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import workloads
from measure import JobFailed, Measurement, markdown_row, markdown_table
from speed_jobs import COHORT_JOBS, EXOME_JOBS, LARGE, Bench, Result, start_up

JOBS = ["start-up", *EXOME_JOBS, *COHORT_JOBS]
HEADER = ["Job", "Input", "Wall s", "CPU s", "Peak MB", "Compared with"]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--work", type=Path, default=Path("speed-inputs"), help="folder for the simulated inputs")
    add("--jobs", nargs="+", choices=JOBS, default=JOBS)
    add("--rows", nargs="*", type=int, default=[20_000, 200_000, LARGE], help="cohort sizes")
    add("--formats", nargs="+", choices=workloads.FORMATS, default=list(workloads.FORMATS))
    add("--repeats", type=int, default=1, help="runs of each command; the quickest is reported")
    add("--real", type=Path, help="a folder of real data: also time GRCh37 and the TCGA cohorts")
    add("--mutagene", type=Path, help="its virtual environment; made in the work folder if absent")
    add("--no-peer", action="store_true", help="do not run MutaGene")
    add("--rebuild", action="store_true", help="make the kept references and Parquet files anew")
    add("--genes", type=int, default=20_000, help="fewer, in a new folder, make a quick trial")
    add("--tiny", action="store_true", help="two jobs on 1,000 rows, without MutaGene")
    return parser.parse_args()


class Table:
    """Prints each row as it is measured, so that a long run can be watched or cut short."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.is_all_well = True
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
                for label, result in job(Bench(Path(scratch), options.repeats, peer)):
                    self._add(label, data, result)
            except JobFailed as failure:
                self.is_all_well = False
                print(markdown_row([name, data, "", "", "", f"**FAILED**: {failure}"]), flush=True)

    def _add(self, name: str, data: str, result: Result) -> None:
        ours = result.ours
        figures = f"{ours.seconds:.2f}", f"{ours.cpu_seconds:.2f}", f"{ours.megabytes:,.0f}"
        print(markdown_row([name, data, *figures, result.comparison]), flush=True)


def with_growth(result: Result, tenth: Measurement) -> Result:
    """Add how the job grew from a tenth of the rows."""
    time, memory = result.ours.seconds / tenth.seconds, result.ours.megabytes / tenth.megabytes
    growth = f"{LARGE:,} rows: {time:.1f} times the time, {memory:.1f} times the memory"
    comparison = "; ".join(filter(None, [result.comparison, growth]))
    return Result(result.ours, comparison)


def time_jobs(options: argparse.Namespace) -> int:
    options.work.mkdir(parents=True, exist_ok=True)
    sets = [workloads.simulated(options.work, sorted(options.rows), options.formats, options.genes)]
    if options.real:
        sets.append(workloads.real(options.real, options.work, options.formats))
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
    if "start-up" in options.jobs:
        table.run(start_up, "start-up", "")
    for exome, cohorts in sets:
        if options.rebuild:
            for path in [exome.path, *(cohort.files[0] for cohort in cohorts if cohort.source)]:
                path.unlink(missing_ok=True)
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
        vars(options).update(tiny, no_peer=True, jobs=["reference-builder", "bscore"])
        return time_jobs(options)


if __name__ == "__main__":
    sys.exit(main())
