"""Wall time, CPU time and peak memory of a command, and Markdown tables, for every benchmark."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

BIN = Path(sys.executable).parent


class Measurement(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak resident set
    stdout: str
    stderr: str


class JobFailed(Exception):
    """A command failed, or left no result: its time would mean nothing."""


def measure(
    command: Sequence[object], repeats: int = 1, env: Mapping[str, str] | None = None
) -> Measurement:
    """The medians of `repeats` runs."""
    return in_turn([command], repeats, env)[0]


def in_turn(
    commands: Sequence[Sequence[object]], repeats: int, env: Mapping[str, str] | None = None
) -> list[Measurement]:
    """Each command's medians. They take turns, so that a busy spell slows them all."""
    rounds = [[_run(list(map(str, each)), env or {}) for each in commands] for _ in range(repeats)]
    return [_medians(runs) for runs in zip(*rounds, strict=True)]


def _medians(runs: Sequence[Measurement]) -> Measurement:
    """With the last run's text."""
    seconds, cpu_seconds, megabytes, stdout, stderr = zip(*runs, strict=True)
    figures = median(seconds), median(cpu_seconds), median(megabytes)
    return Measurement(*figures, stdout[-1], stderr[-1])


def _run(command: list[str], env: Mapping[str, str]) -> Measurement:
    # A child inherits its parent's peak memory, so a small, fresh process starts the command.
    launcher = [sys.executable, "-I", "-S", __file__, *command]
    result = subprocess.run(launcher, capture_output=True, text=True, env=os.environ | env)
    if result.returncode:
        last_line = result.stderr.strip().rpartition("\n")[2]
        raise JobFailed(f"status {result.returncode}: {last_line}")
    stdout, _, figures = result.stdout.rpartition("\n")
    seconds, cpu_seconds, megabytes = json.loads(figures)
    return Measurement(seconds, cpu_seconds, megabytes, stdout, result.stderr)


def _launch(command: list[str]) -> int:
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    seconds = time.perf_counter() - started
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print("\n" + json.dumps([seconds, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6]), end="")
    return os.waitstatus_to_exitcode(status)


def require_rows(path: Path) -> None:
    """Fail unless the file has more than one line. MutaGene exits with 0 when it fails."""
    if path.is_file():
        with path.open("rb") as stream:
            if stream.readline() and stream.readline():
                return
    raise JobFailed(f"{path.name} has no rows")


def markdown_row(cells: Iterable[object]) -> str:
    return "| " + " | ".join(str(cell).replace("|", r"\|") for cell in cells) + " |"


def markdown_table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    return "\n".join(map(markdown_row, [header, ["---"] * len(header), *rows]))


if __name__ == "__main__":
    sys.exit(_launch(sys.argv[1:]))
