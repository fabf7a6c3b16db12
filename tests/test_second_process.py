"""Work in the second process gives what it gives in the first, and never outlives it."""

import os
import signal
import time

import pytest

from mutsift.runtime import settings
from mutsift.second_process import aside, second_process


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.setattr(settings, "threads", 2)


def test_each_job_gets_its_own_result_from_one_other_process():
    with second_process("json"), second_process():
        jobs = [aside(pow, 2, 10), aside(print, "no answer"), aside(os.getpid), aside(os.getppid)]
        parent, other, printed, power = (job() for job in reversed(jobs))
    assert (power, printed, parent) == (1024, None, os.getpid())
    assert other != os.getpid()
    assert aside(os.getpid)() == os.getpid()


def test_one_thread_means_one_process(monkeypatch):
    monkeypatch.setattr(settings, "threads", 1)
    with second_process():
        assert aside(os.getpid)() == os.getpid()


def test_an_error_comes_back_as_itself():
    with second_process():
        with pytest.raises(ValueError, match="invalid literal"):
            aside(int, "x")()
        assert aside(int, "7")() == 7


def test_a_killed_process_is_taken_to_have_run_out_of_memory():
    with second_process(), pytest.raises(MemoryError):
        aside(signal.raise_signal, signal.SIGKILL)()
    with second_process(), pytest.raises(ChildProcessError, match="status 3"):
        aside(os._exit, 3)()


def test_leaving_ends_work_that_nobody_waits_for():
    with second_process():
        other = aside(os.getpid)()
        aside(time.sleep, 3600)
        aside(len, bytes(10_000_000))
    with pytest.raises(ProcessLookupError):
        os.kill(other, 0)
