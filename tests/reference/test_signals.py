"""A command that is told to stop leaves no unfinished file."""

import signal
import subprocess
import time

import pytest

from support import BIN, TEST_DATA


@pytest.mark.parametrize("is_ignored", [False, True], ids=["terminal", "nohup"])
def test_a_closed_terminal(tmp_path, is_ignored):
    command = [BIN / "reference-builder", "--genome", "-", "--quiet", "-o", tmp_path / "ref"]
    command += ["--annotation", TEST_DATA / "annotation.gtf"]
    handling = signal.SIG_IGN if is_ignored else signal.SIG_DFL
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGHUP, handling)
    ) as process:
        while not list(tmp_path.iterdir()) and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGHUP)
        process.communicate((TEST_DATA / "genome.fa").read_bytes())
    assert process.returncode == (0 if is_ignored else 128 + signal.SIGHUP)
    assert [path.name for path in tmp_path.iterdir()] == ["ref"] * is_ignored
