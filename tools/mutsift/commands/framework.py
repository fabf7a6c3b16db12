"""What every executable shares: threads, logs, outputs, and errors as one message."""

import atexit
import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click

from mutsift import __version__
from mutsift.errors import InputError
from mutsift.io.outputs import Outputs
from mutsift.runtime import default_threads, settings
from mutsift.summary import Warnings, summary_of

INPUT_FILE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
INPUT_FILE_OR_FOLDER = click.Path(exists=True, allow_dash=True, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, allow_dash=True, path_type=Path)
OUTPUT_FOLDER = click.Path(file_okay=False, path_type=Path)

_HOW_TO_RUN = ("threads", "quiet")
# From a scheduler, a closed terminal and a limit on CPU time.
_STOP_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGXCPU)
HELP_SETTINGS = {"help_option_names": ["-h", "--help"], "show_default": True}
version_option = click.version_option(__version__, message="%(version)s")

log = logging.getLogger("mutsift")


@dataclass(frozen=True)
class Job:
    """One run of a command: where it writes, and what it has to say about itself."""

    name: str
    options: dict[str, Any]
    outputs: Outputs
    warnings: Warnings

    def summary(self, *sections: dict[str, Any]) -> dict[str, Any]:
        """The content of `--summary`: the sections' findings, and how they were made."""
        return summary_of(self.name, self.options, self.warnings, *sections)

    def write_summary(self, path: Path | None, *sections: dict[str, Any]) -> None:
        if path is not None:
            self.outputs.write_json(path, self.summary(*sections))


class _Messages(Warnings):
    """Prints the library's log to stderr."""

    def __init__(self, quiet: bool) -> None:
        super().__init__()
        self.quiet = quiet

    def show(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            click.echo(f"Warning: {record.getMessage()}", err=True)
        elif not self.quiet:
            click.echo(record.getMessage(), err=True)


class _OutOfMemory(click.ClickException):
    exit_code = 128 + signal.SIGKILL  # the status that workflow managers retry on


class Executable(click.Command):
    """A command whose callback takes a `Job`, then its options."""

    def invoke(self, ctx: click.Context) -> None:
        messages = _Messages(ctx.params["quiet"])
        _prepare_process(ctx.params["threads"] or default_threads())
        settings.show_progress = sys.stderr.isatty() and not messages.quiet
        log.setLevel(logging.INFO)
        with messages, _plain_failures(), Outputs(_input_paths(self._choices(ctx))) as outputs:
            self._call(Job(str(self.name), {}, outputs, messages), ctx)

    def run_within(self, job: Job, arguments: list[object]) -> None:
        """Run as a step of another command's job."""
        with self.make_context(self.name, [str(word) for word in arguments]) as ctx:
            self._call(job, ctx)

    def _call(self, job: Job, ctx: click.Context) -> None:
        assert self.callback is not None
        given = {name: value for name, value in ctx.params.items() if name not in _HOW_TO_RUN}
        self.callback(replace(job, options=self._choices(ctx)), **given)

    def _choices(self, ctx: click.Context) -> dict[str, Any]:
        """The options that decide the results, in the order of the help."""
        names = [str(p.name) for p in self.params if p.type not in (OUTPUT_FILE, OUTPUT_FOLDER)]
        return {n: ctx.params[n] for n in names if n in ctx.params and n not in _HOW_TO_RUN}


def _input_paths(given: Any) -> Iterator[Path]:
    if isinstance(given, dict | tuple):
        for value in given.values() if isinstance(given, dict) else given:
            yield from _input_paths(value)
    elif isinstance(given, Path) or (isinstance(given, str) and os.access(given, os.F_OK)):
        yield Path(given)


def _prepare_process(threads: int) -> None:
    # Loading the libraries makes a great many objects, and next to no garbage to look for.
    gc.set_threshold(100_000)
    atexit.register(_skip_last_collection)
    settings.threads = threads
    # Read when the libraries load. A threaded BLAS would make sums depend on the thread count.
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
    os.environ["OMP_NUM_THREADS"] = str(threads)


def _unwind(number: int, _: object) -> None:
    """Leave by an exception, which removes the unfinished files."""
    signal.signal(number, signal.SIG_IGN)  # a closing terminal and its shell each send one
    sys.exit(128 + number)


def _skip_last_collection() -> None:
    if "torch" not in sys.modules:  # whose extensions would report their objects as leaked
        gc.freeze()


@contextmanager
def _plain_failures() -> Iterator[None]:
    if threading.current_thread() is threading.main_thread():
        for number in _STOP_SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                signal.signal(number, _unwind)
    try:
        yield
    except InputError as error:
        raise click.ClickException(str(error)) from error
    except BrokenPipeError:
        # The reader has what it wanted (`| head`); keep Python from complaining at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        raise click.ClickException(f"{cause}. Nothing was written.") from error
    except MemoryError as error:
        raise _OutOfMemory("out of memory. Give the job more, or fewer --threads.") from error
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def executable(name: str) -> Callable[[Callable[..., None]], Executable]:
    """Turn a function into a command; its docstring is the help."""

    def build(function: Callable[..., None]) -> Executable:
        command = click.command(
            name, cls=Executable, context_settings=HELP_SETTINGS, no_args_is_help=True
        )(function)
        click.option(
            "--threads",
            type=click.IntRange(min=1),
            metavar="N",
            help="Threads to use; results do not depend on it.  [default: the cores, up to 8]",
        )(command)
        click.option("--quiet", is_flag=True, help="Print only warnings and errors.")(command)
        return version_option(command)

    return build
