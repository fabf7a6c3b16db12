"""The posterior mode of weights that act through a few weighted sums of each row's terms."""

import logging
from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize

from mutsift.arrays import Array

log = logging.getLogger(__name__)

MOST_STEPS = 200
# In units of log likelihood, for rows of weight 1.
TOLERANCE = 0.03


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
    stands_for = stands_for.astype(designs[0].dtype)

    def posterior(weights: Array) -> tuple[float, Array, Sequence[Array]]:
        logs, scores = evaluate(weights)
        pull = precision * (weights - usual)
        value = (logs * stands_for).sum(dtype=float) - pull @ (weights - usual) / 2
        slope = [d @ (score * stands_for) for d, score in zip(designs, scores, strict=True)]
        return value, np.concatenate(slope) - pull, scores

    value, _, scores = posterior(usual)
    # A thinned sample is only so exact; climbing further would fit its noise.
    tolerance = TOLERANCE * np.average(stands_for, weights=np.square(scores[0]) + 1e-12)
    rows = np.vstack([d * score for d, score in zip(designs, scores, strict=True)])
    curvature = rows * stands_for @ rows.T + precision * np.eye(len(usual))
    # In units of the curvature that the rows' scores show, a slope tells what is left to gain.
    unit = np.linalg.inv(np.linalg.cholesky(curvature)).T

    def loss(step: Array) -> tuple[float, Array]:
        height, slope, _ = posterior(usual + unit @ step)
        return value - height, -slope @ unit

    # A lattice's kinks defeat a long line search, when next to nothing is left to gain.
    options = {"gtol": np.sqrt(tolerance / 4), "ftol": 1e-5, "maxls": 10, "maxiter": MOST_STEPS}
    result = minimize(loss, np.zeros(len(usual)), jac=True, method="L-BFGS-B", options=options)
    if result.nit == MOST_STEPS:
        log.warning("A fit of `selection` did not converge, so its values may be off.")
    return usual + unit @ result.x
