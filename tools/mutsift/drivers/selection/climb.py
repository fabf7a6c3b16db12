"""The posterior mode of weights that act through a few weighted sums of each row's terms."""

import logging
from collections.abc import Callable, Sequence

import numpy as np

from mutsift.arrays import Array

log = logging.getLogger(__name__)

MOST_STEPS = 200
# In units of log likelihood, for rows of weight 1.
TOLERANCE = 0.3


def climb(
    evaluate: Callable[[Array], tuple[Array, Sequence[Array]]],
    designs: Sequence[Array],
    stands_for: Array,
    usual: Array,
    precision: Array | float,
) -> Array:
    """Each sum has a design (term x row), and the weights follow their order, with normal priors.

    `evaluate(weights)` gives each row's log likelihood, and its slope in each of the sums.
    """
    # Imported here: scoring from a stored model need not wait for it.
    from scipy.optimize import minimize

    stands_for = stands_for.astype(designs[0].dtype)

    logs, start = evaluate(usual)
    rows = np.vstack([d * score for d, score in zip(designs, start, strict=True)])
    # A row that stands for many is still one row. Each weight is held as much more firmly as its
    # evidence is thinned, and the climb stops sooner, or both would fit the sample's noise.
    information = np.square(rows) * stands_for + 1e-12
    precision = precision * (information @ stands_for) / information.sum(axis=1)
    tolerance = TOLERANCE * np.average(stands_for, weights=information[0])
    curvature = rows * stands_for @ rows.T + np.diag(precision)
    # In units of the curvature that the rows' scores show, a slope tells what is left to gain.
    unit = np.linalg.inv(np.linalg.cholesky(curvature)).T

    def loss(step: Array) -> tuple[float, Array]:
        shift = unit @ step
        moved, scores = evaluate(usual + shift) if step.any() else (logs, start)
        gain = ((moved - logs) * stands_for).sum(dtype=float) - precision @ shift**2 / 2
        slope = [d @ (score * stands_for) for d, score in zip(designs, scores, strict=True)]
        return -gain, (precision * shift - np.concatenate(slope)) @ unit

    # A lattice's kinks defeat a long line search, when next to nothing is left to gain.
    options = {"gtol": np.sqrt(tolerance / 4), "ftol": 1e-5, "maxls": 10, "maxiter": MOST_STEPS}
    result = minimize(loss, np.zeros(len(usual)), jac=True, method="L-BFGS-B", options=options)
    if result.nit == MOST_STEPS:
        log.warning("A fit of `selection` did not converge, so its values may be off.")
    return usual + unit @ result.x
