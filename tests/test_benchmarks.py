"""Every script in benchmarks/ runs at a tiny size."""

import subprocess
import sys

import pytest

from support import ROOT

# These two are started only by other scripts, to be measured or to measure.
HELPERS = {"measure.py", "floors.py"}
SCRIPTS = [
    path
    for path in sorted((ROOT / "benchmarks").glob("*.py"))
    if '__name__ == "__main__"' in path.read_text() and path.name not in HELPERS
]


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.name)
def test_it_runs_and_leaves_nothing(script, tmp_path):
    command = [sys.executable, script, "--tiny"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr
    assert not list(tmp_path.iterdir())
