"""The jobs of the speed benchmark: what each runs, and what it is compared with."""

import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from importlib.metadata import distribution
from pathlib import Path

from pyarrow import parquet

from measure import BIN, JobFailed, Measurement, measure, require_rows
from mutsift.reference.storage import open_reference
from workloads import HERE, Cohort, Exome, mutagene

HEAVY_MODULES = {"Bio", "jinja2", "matplotlib", "numpy", "pandas", "pyarrow", "pysam", "scipy"}
# MutaGene is not run on more rows, as it would need some 50 GB.
LARGE = 2_000_000
API_SCRIPT = """
import sys, mutsift
reference, output, *paths = sys.argv[1:]
scores = mutsift.score_mutations(mutsift.read_cohort(paths, mutsift.open_reference(reference)))
scores.table.head().to_csv(output)
"""


@dataclass(frozen=True)
class Result:
    """A job's figures. `comparison` has the ratio to a peer or floor."""

    ours: Measurement
    comparison: str = ""


@dataclass(frozen=True)
class Bench:
    """How to run a job, with an empty folder for its outputs."""

    scratch: Path
    repeats: int
    peer_environment: Path | None

    def time(self, command: list[object], output: str, inside: str = "") -> Measurement:
        measured = measure([*command, "-o", self.scratch / output], self.repeats)
        require_rows(self.scratch / output / inside)
        return measured

    def peer(self, subcommand: str, cohort: Cohort) -> Measurement | None:
        """MutaGene reads only plain MAFs."""
        if not self.peer_environment or cohort.format != "maf" or (cohort.rows or 0) > LARGE:
            return None
        (maf,) = cohort.files
        inputs = ["-i", maf, "-g", maf.with_name("genome.2bit"), "-f", "MAF"]
        # At this size a run takes minutes, and varies by only a few percent.
        bench = replace(self, repeats=1) if cohort.rows == LARGE else self
        return bench.time([*mutagene(self.peer_environment), subcommand, *inputs], "peer.tsv")

    def floor(self, *arguments: object) -> Measurement:
        return measure([sys.executable, HERE / "floors.py", *arguments], self.repeats)


def _against_peer(name: str, peer: Measurement, ours: Measurement) -> str:
    return (
        f"`mutagene {name}` {peer.seconds:.1f} s, {peer.megabytes:,.0f} MB: "
        f"{peer.seconds / ours.seconds:.1f} times faster, "
        f"in {ours.megabytes / peer.megabytes:.2f} of the memory"
    )


def _against_floor(name: str, seconds: float, ours: Measurement) -> str:
    return f"{name} {seconds:.2f} s: {ours.seconds / seconds:.1f} times that"


def start_up(bench: Bench) -> Iterator[tuple[str, Result]]:
    for script in sorted(distribution("mutsift").entry_points.names):
        for option in ("--help", "--version"):
            trace = measure([BIN / script, option], env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
            heavy = HEAVY_MODULES.intersection(re.findall(r"\| +(\w+)", trace))
            ours = measure([BIN / script, option], bench.repeats)
            yield f"{script} {option}", Result(ours, ", ".join(sorted(heavy)))


def build_reference(bench: Bench, exome: Exome) -> Result:
    ours = measure([BIN / "reference-builder", *exome.sources, "-o", exome.path], bench.repeats)
    if open_reference(exome.path).genes.empty:
        raise JobFailed("the reference has no genes")
    return Result(ours)


def build_cohort(bench: Bench, cohort: Cohort) -> Result:
    output = bench.scratch / "cohort.parquet"
    ours = measure([BIN / "cohort-builder", *cohort.arguments(), "-o", output], bench.repeats)
    if not parquet.read_metadata(output).num_rows:
        raise JobFailed("the cohort has no rows")
    return Result(ours)


def whole_exome_mutability(bench: Bench, exome: Exome) -> Result:
    options = ["--profile", "pancancer", "--reference", exome.built()]
    ours = bench.time([BIN / "mutability-calc", *options], "table.tsv")
    floor = float(bench.floor("write", bench.scratch / "table.tsv", bench.scratch / "copy").stdout)
    return Result(ours, _against_floor("pyarrow writing", floor, ours))


def bscore(bench: Bench, cohort: Cohort) -> Result:
    ours = bench.time([BIN / "bscore", *cohort.arguments(with_types=False)], "bscore.tsv")
    if not (peer := bench.peer("rank", cohort)):
        return Result(ours)
    return Result(ours, _against_peer("rank", peer, ours))


def profile(bench: Bench, cohort: Cohort) -> Result:
    ours = bench.time([BIN / "profile-builder", *cohort.arguments()], "profile.tsv")
    # pyarrow on its own holds the whole file, and runs out of memory on the largest.
    if cohort.format != "maf" or (cohort.rows or 0) > LARGE:
        return Result(ours)
    floor = bench.floor("read", *cohort.files).seconds
    comparisons = [_against_floor("pyarrow reading", floor, ours)]
    if peer := bench.peer("profile", cohort):
        comparisons.append(_against_peer("profile", peer, ours))
    return Result(ours, "; ".join(comparisons))


def query(bench: Bench, cohort: Cohort) -> Result | None:
    if cohort.format != "parquet" or not cohort.patient:
        return None
    ours = bench.time([BIN / "bscore", *cohort.arguments(), "--query", cohort.patient], "query.tsv")
    floor = bench.floor("import").seconds
    return Result(ours, _against_floor("importing the libraries", floor, ours))


def python_api(bench: Bench, cohort: Cohort) -> Result:
    arguments = [cohort.exome.built(), bench.scratch / "top.csv", *cohort.paths()]
    ours = measure([sys.executable, "-c", API_SCRIPT, *arguments], bench.repeats)
    require_rows(bench.scratch / "top.csv")
    return Result(ours)


def evaluate(bench: Bench, cohort: Cohort) -> Result | None:
    if cohort.format != "parquet":
        return None
    scores = bench.scratch / "scores.tsv"
    options = ["--query", cohort.truth, "--level", "nucleotide", "-o", scores]
    measure([BIN / "bscore", *cohort.arguments(), *options])
    command = [BIN / "score-eval", scores, "--truth", cohort.truth]
    return Result(bench.time(command, "evaluation", "metrics.tsv"))


def report(bench: Bench, cohort: Cohort) -> Result | None:
    if cohort.format != "parquet":
        return None
    results = bench.scratch / "results"
    measure([BIN / "mutsift", "run", *cohort.arguments(), "-o", results])
    command = [BIN / "driver-report", results, "--reference", cohort.exome.built()]
    return Result(bench.time(command, "report.html"))


def _plain(words: str, output: str, inside: str = "") -> Callable[[Bench, Cohort], Result]:
    def job(bench: Bench, cohort: Cohort) -> Result:
        executable, *options = words.split()
        return Result(bench.time([BIN / executable, *options, *cohort.arguments()], output, inside))

    return job


EXOME_JOBS = {"reference-builder": build_reference, "mutability-calc": whole_exome_mutability}
# A job that does not apply to a cohort's format gives None.
COHORT_JOBS: dict[str, Callable[[Bench, Cohort], Result | None]] = {
    "cohort-builder": build_cohort,
    "profile-builder": profile,
    "bscore": bscore,
    "bscore-per-type": _plain("bscore --per-type", "bscore.tsv"),
    "bscore-query": query,
    "entropy-score": _plain("entropy-score", "entropy.tsv"),
    "gev-fit": _plain("gev-fit", "gev", "fit.tsv"),
    "score-eval": evaluate,
    "driver-report": report,
    "run": _plain("mutsift run", "results", "bscore.tsv"),
    "api": python_api,
}
