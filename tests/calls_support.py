"""A simulated genome for the tests of driver calls, and the benchmark that they shorten."""

import runpy
import sys
from functools import cache
from types import SimpleNamespace
from unittest import mock

import numpy as np

from mutsift.reference.changes import Changes
from support import ROOT

with mock.patch.object(sys, "path", [str(ROOT / "benchmarks"), *sys.path]):
    benchmark = SimpleNamespace(**runpy.run_path(str(ROOT / "benchmarks" / "calls.py")))


def reference():
    return benchmark.simulated_reference(300)


@cache
def everything(level="nucleotide"):
    possible = Changes.possible_at(reference(), np.arange(reference().splice_bounds[-1]), level)
    return possible.take(possible.has_context)


def cohort_of(simulated, without_silent=False):
    return benchmark.as_cohort(reference(), simulated.mutations, without_silent)
