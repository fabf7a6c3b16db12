import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from mutsift.stats.tails import log_binomial_tail


@given(st.integers(1, 300), st.floats(0, 1), st.integers(2, 10**9))
@example(492, 287 / 492, 15_000_000)
@example(300, 1.0, 10**9)
def test_the_tail_equals_exact_arithmetic(patients, share, one_in):
    observed, p = round(share * patients), Fraction(1, one_in)
    tail = sum(
        math.comb(patients, k) * p**k * (1 - p) ** (patients - k)
        for k in range(observed, patients + 1)
    )
    (ours,) = log_binomial_tail(np.array([observed]), np.array([patients]), np.array([1 / one_in]))
    exact = math.log(tail.numerator) - math.log(tail.denominator)
    assert ours == pytest.approx(exact, rel=1e-9, abs=1e-9)
