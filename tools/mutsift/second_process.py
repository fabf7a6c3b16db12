"""A second interpreter, for work that is mostly Python and so gains nothing from a thread.

multiprocessing would run a user's script again, or fork a process that has threads.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from importlib import import_module
from typing import Any

from mutsift.runtime import Result, settings

_submit: ContextVar[Callable[..., Any] | None] = ContextVar("submit", default=None)


def aside(work: Callable[..., Result], *arguments: Any) -> Callable[[], Result]:
    """Start work in the second process, and return the call that waits for its result.

    If there is none, that call does the work. The work must not log.
    """
    job, submit = partial(work, *arguments), _submit.get()
    return job if submit is None else submit(job).result


@contextmanager
def second_process(*modules: str) -> Iterator[None]:
    """Have one inside this block, unless one thread is all that may be used.

    It imports `modules` while it waits for work.
    """
    if settings.threads == 1 or _submit.get() is not None:
        yield
        return
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(settings.threads), *modules],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        # Ctrl-C is for this process, which then ends the other.
        process_group=0,
    )
    queue = ThreadPoolExecutor(1)
    token = _submit.set(lambda job: queue.submit(_ask, process, job))
    try:
        yield
    finally:
        _submit.reset(token)
        process.kill()
        queue.shutdown(cancel_futures=True)
        with suppress(BrokenPipeError):  # of a job that was being sent
            process.communicate()


def _ask(process: subprocess.Popen[bytes], job: Callable[[], Result]) -> Result:
    assert process.stdin is not None
    assert process.stdout is not None
    try:
        pickle.dump(job, process.stdin)
        process.stdin.flush()
        result, error = pickle.load(process.stdout)
    except (BrokenPipeError, EOFError, pickle.UnpicklingError):
        if process.wait() == -signal.SIGKILL:
            raise MemoryError from None
        raise ChildProcessError(f"a second process ended with status {process.wait()}") from None
    if error is not None:
        raise error
    return result


def _serve(threads: str, *modules: str) -> None:
    # If the first process is killed, this one ends quietly with its next answer.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    gc.set_threshold(100_000)
    settings.threads = int(threads)
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    for name in modules:
        import_module(name)
    with suppress(EOFError):
        while True:
            pickle.dump(_outcome(pickle.load(sys.stdin.buffer)), answers)
            answers.flush()


def _outcome(job: Callable[[], Any]) -> tuple[Any, Exception | None]:
    try:
        return job(), None
    except Exception as error:
        error.add_note(traceback.format_exc())  # which pickle would drop
        return None, error


if __name__ == "__main__":
    _serve(*sys.argv[1:])
