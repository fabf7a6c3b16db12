"""The jobs of the speed benchmark: what each runs, and what it is compared with."""

import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from statistics import median
from tempfile import mkdtemp

from pyarrow import parquet

from effects import random_effects
from measure import JobFailed, Measurement, in_turn, measure, require_rows
from mutsift.effects.storage import write_effects
from mutsift.io.outputs import Outputs
from mutsift.reference.storage import open_reference
from workloads import HERE, Cohort, Exome, Installation, mutagene

HEAVY_MODULES = {"Bio", "jinja2", "matplotlib", "numpy", "pandas", "pyarrow", "pysam", "scipy"}
# MutaGene is not run on more rows, as it would need some 50 GB.
LARGE = 2_000_000
API_SCRIPT = """
import sys, mutsift
reference, output, *paths = sys.argv[1:]
scores = mutsift.score_mutations(mutsift.read_cohort(paths, mutsift.open_reference(reference)))
scores.table.head().to_csv(output)
"""


Command = list[object]


@dataclass(frozen=True)
class Result:
    """A job's figures, and its ratios to rivals and floors."""

    ours: Measurement
    comparisons: tuple[str, ...] = ()

    def and_that(self, comparison: str) -> "Result":
        return Result(self.ours, (*self.comparisons, comparison))


@dataclass(frozen=True)
class Bench:
    """How to run a job, with an empty folder for its outputs."""

    scratch: Path
    repeats: int
    ours: Installation
    earlier: Installation | None
    peer_environment: Path | None

    def time(
        self,
        command: Command,
        rivals: dict[str, Command] | None = None,
        floors: dict[str, Command] | None = None,
    ) -> Result:
        """Run all of them equally often, in turn."""
        others = (rivals or {}) | (floors or {})
        ours, *theirs = in_turn([command, *others.values()], self.repeats)
        comparisons = (
            _against_floor(name, each.seconds, ours)
            if name in (floors or {})
            else _against_rival(name, each, ours)
            for name, each in zip(others, theirs, strict=True)
        )
        return Result(ours, tuple(comparisons))

    def job(
        self,
        words: str,
        arguments: Callable[[Installation], Command],
        output: str,
        peer: Command | None = None,
        floors: dict[str, Command] | None = None,
    ) -> Result:
        """Time an executable beside its earlier version, if it had one.

        `output` is a file, or a folder and a file in it, that every run must leave with rows.
        """
        executable, *options = words.split()
        commands = {
            name: by.command(executable, *options, *arguments(by))
            for name, by in (("ours", self.ours), ("Earlier version", self.earlier))
            if by and (by.bin / executable).exists()
        } | ({"MutaGene": peer} if peer else {})
        for name, command in commands.items():
            (self.scratch / name).mkdir(exist_ok=True)
            command.extend(["-o", self.scratch / name / Path(output).parts[0]])
        names = list(commands)
        result = self.time(commands.pop("ours"), commands, floors)
        for name in names:
            _require_content(self.scratch / name / output)
        return result

    def peer(self, subcommand: str, cohort: Cohort) -> Command | None:
        """MutaGene reads only plain MAFs."""
        if not self.peer_environment or cohort.format != "maf" or (cohort.rows or 0) > LARGE:
            return None
        (maf,) = cohort.files
        inputs = ["-i", maf, "-g", maf.with_name("genome.2bit"), "-f", "MAF"]
        return [*mutagene(self.peer_environment), subcommand, *inputs]

    def model(self, cohort: Cohort) -> Path:
        """The stored model of the cohort and each of its types."""
        if not (path := self.ours.stored / f"{cohort.rows}.mutsift").exists():
            outputs = ["--save-model", path, "-o", self.scratch / "fitted.tsv"]
            measure(self.ours.command("bscore", *cohort.arguments(self.ours), *outputs))
        return path


def _require_content(path: Path) -> None:
    if path.suffix == ".parquet":
        if not parquet.read_metadata(path).num_rows:
            raise JobFailed("the cohort has no rows")
    elif path.suffix == ".ref":
        if open_reference(path).genes.empty:
            raise JobFailed("the reference has no genes")
    else:
        require_rows(path)


def _floor(*arguments: object) -> Command:
    return [sys.executable, HERE / "floors.py", *arguments]


def _against_rival(name: str, rival: Measurement, ours: Measurement) -> str:
    return (
        f"{name} {rival.seconds:.2f} s, {rival.megabytes:,.0f} MB: "
        f"{rival.seconds / ours.seconds:.2f} times faster, "
        f"in {ours.megabytes / rival.megabytes:.2f} of the memory"
    )


def _against_floor(name: str, seconds: float, ours: Measurement) -> str:
    return f"{name} {seconds:.2f} s: {ours.seconds / seconds:.2f} times that"


def start_up(bench: Bench) -> Iterator[tuple[str, Result]]:
    for script in sorted(distribution("mutsift").entry_points.names):
        for option in ("--help", "--version"):
            command = bench.ours.command(script, option)
            trace = measure(command, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
            heavy = HEAVY_MODULES.intersection(re.findall(r"\| +(\w+)", trace))
            yield f"{script} {option}", bench.time(command).and_that(", ".join(sorted(heavy)))


def build_reference(bench: Bench, exome: Exome) -> Result:
    return bench.job("reference-builder", lambda _: exome.sources, "genome.ref")


def whole_exome_mutability(bench: Bench, exome: Exome) -> Result:
    words = "mutability-calc --profile pancancer"
    result = bench.job(words, lambda by: ["--reference", exome.built(by)], "table.tsv")
    copy = _floor("write", bench.scratch / "ours/table.tsv", bench.scratch / "copy")
    floor = median(float(measure(copy).stdout) for _ in range(bench.repeats))
    return result.and_that(_against_floor("pyarrow writing", floor, result.ours))


def bscore(bench: Bench, cohort: Cohort) -> Result:
    # MutaGene reads no sample sheet, and only a panel makes one needed.
    arguments = partial(cohort.arguments, with_types="--panel" in cohort.types)
    return bench.job("bscore", arguments, "bscore.tsv", bench.peer("rank", cohort))


def bscore_with_effects(bench: Bench, cohort: Cohort) -> Result:
    """With a score for every missense change of every gene."""
    if not (effects := bench.ours.stored / f"{cohort.exome.name}.effects").exists():
        with Outputs() as outputs, outputs.open(effects) as stream:
            write_effects(random_effects(open_reference(cohort.exome.built(bench.ours))), stream)
    plain = bench.ours.command("bscore", *cohort.arguments(bench.ours))
    plain += ["-o", bench.scratch / "bscore.tsv"]
    return bench.time([*plain, "--effects", effects], floors={"Without effects": plain})


def profile(bench: Bench, cohort: Cohort) -> Result:
    peer = bench.peer("profile", cohort)
    # pyarrow on its own holds the whole file, and runs out of memory on the largest.
    is_readable = cohort.format == "maf" and (cohort.rows or 0) <= LARGE
    floors = {"pyarrow reading": _floor("read", *cohort.files)} if is_readable else None
    return bench.job("profile-builder", cohort.arguments, "profile.tsv", peer, floors)


def query(bench: Bench, cohort: Cohort) -> Result | None:
    if cohort.format != "parquet" or not cohort.patient:
        return None
    return bench.job(
        "bscore", lambda by: [*cohort.arguments(by), "--query", cohort.patient], "query.tsv"
    )


def one_patient(bench: Bench, cohort: Cohort) -> Result | None:
    if cohort.format != "parquet" or not cohort.patient:
        return None
    model, floors = bench.model(cohort), {"Importing the libraries": _floor("import")}
    arguments: Command = [cohort.patient, "--model", model]
    result = bench.job("patient-score", lambda _: arguments, "patient.tsv", floors=floors)
    return result.and_that(f"The model is {model.stat().st_size / 1e6:.0f} MB")


def every_patient(bench: Bench, cohort: Cohort) -> Result | None:
    if cohort.format != "maf":
        return None
    arguments = [*cohort.files, "--model", bench.model(cohort)]
    return bench.job("patient-score", lambda _: arguments, "patients.tsv")


def compare_types(bench: Bench, cohort: Cohort) -> Result | None:
    if not cohort.types:
        return None
    return bench.job("group-compare --by cancer_type", cohort.arguments, "comparison.tsv")


def python_api(bench: Bench, cohort: Cohort) -> Result:
    top = bench.scratch / "top.csv"
    arguments = [cohort.exome.built(bench.ours), top, *cohort.paths(bench.ours)]
    result = bench.time([sys.executable, "-c", API_SCRIPT, *arguments])
    require_rows(top)
    return result


def evaluate(bench: Bench, cohort: Cohort) -> Result | None:
    if cohort.format != "parquet":
        return None
    scores = bench.scratch / "scores.tsv"
    options = ["--query", cohort.truth, "--level", "nucleotide", "-o", scores]
    measure(bench.ours.command("bscore", *cohort.arguments(bench.ours), *options))
    arguments = [scores, "--truth", cohort.truth]
    return bench.job("score-eval", lambda _: arguments, "evaluation/metrics.tsv")


def report(bench: Bench, cohort: Cohort) -> Result | None:
    if cohort.format != "parquet":
        return None

    def own_results(by: Installation) -> Command:
        results = mkdtemp(dir=bench.scratch)
        measure(by.command("mutsift", "run", *cohort.arguments(by), "-o", results))
        return [results, "--reference", cohort.exome.built(by)]

    return bench.job("driver-report", own_results, "report.html")


def _plain(words: str, output: str) -> Callable[[Bench, Cohort], Result]:
    return lambda bench, cohort: bench.job(words, cohort.arguments, output)


EXOME_JOBS = {"reference-builder": build_reference, "mutability-calc": whole_exome_mutability}
# A job that does not apply to a cohort's format gives None.
COHORT_JOBS: dict[str, Callable[[Bench, Cohort], Result | None]] = {
    "cohort-builder": _plain("cohort-builder", "cohort.parquet"),
    "profile-builder": profile,
    "bscore": bscore,
    "bscore-per-type": _plain("bscore --per-type", "bscore.tsv"),
    "bscore-effects": bscore_with_effects,
    "bscore-query": query,
    "gene-score": _plain("gene-score", "genes.tsv"),
    "patient-score": one_patient,
    "patient-score-all": every_patient,
    "group-compare": compare_types,
    "entropy-score": _plain("entropy-score", "entropy.tsv"),
    "gev-fit": _plain("gev-fit", "gev/fit.tsv"),
    "score-eval": evaluate,
    "driver-report": report,
    "run": _plain("mutsift run", "results/bscore.tsv"),
    "api": python_api,
}
