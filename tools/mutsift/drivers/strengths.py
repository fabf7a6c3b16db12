"""Which changes of a selected gene are the selected ones, and how strongly.

A change is neutral, or occurs s times as often as expected, with s on a grid. The prior over the
grid is log-linear (Efron's g-modelling), and moves with what `selection` expects of the change from
its neighbours. It has a spike at 1, which the smooth prior of `selection` lacks, and without which
the passengers beside a gene's drivers would all look somewhat selected.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from mutsift.arrays import Array
from mutsift.drivers.selection.climb import climb
from mutsift.drivers.selection.fit import Selection
from mutsift.drivers.selection.sampling import sample_changes
from mutsift.drivers.selection.tallies import Tallies
from mutsift.reference.changes import Changes
from mutsift.reference.codons import Impact

STRENGTHS = 2.5 ** np.arange(16)
# Spreads each selected node of the grid as far as the next.
NODE_DISPERSION = 0.15
_HEIGHT = (np.log(STRENGTHS) - 3) / 2
# The log prior is a sum of these three: being selected at all, ln s, and its square.
SHAPES = np.stack([_HEIGHT**0, _HEIGHT, _HEIGHT**2]) * (STRENGTHS > 1)
# Term x shape, until a cohort says otherwise: the weights fitted to pooled TCGA.
USUAL_WEIGHTS = np.array(
    [
        [-1.8, -2.3, -0.15],  # constant
        [3.9, 1.2, -0.3],  # location
        [1.4, 0.05, 0.05],  # scale
        [1.7, -0.3, -0.45],  # truncating
        [-2.2, 1.25, -0.6],  # silent
    ]
)
DEVIATION = 0.5
SEEN_ROWS = 2000
# The genes that the weights are fitted to are at least this likely to be selected.
LIKELY = 0.5


def design_of(location: Array, log_scale: Array, impact: Array) -> Array:
    """Change x term, from the logistic prior of ln s. Terms are near 0 for a middling driver."""
    is_silent = impact == Impact.SILENT
    scale = (log_scale + 0.6) * 3 * ~is_silent
    terms = np.ones(len(impact)), location - 1, scale, impact == Impact.TRUNCATING, is_silent
    return np.stack(terms, axis=1)


def log_likelihoods(count: Array, expected: Array, dispersion: Array) -> Array:
    """Change x strength, but for terms that depend on the count alone."""

    def negative_binomial(count: Array, mean: Array, shape: Array | float) -> Array:
        odds, rising = mean / shape, gammaln(count + shape) - gammaln(shape)
        return rising + count * np.log(odds) - (count + shape) * np.log1p(odds)

    neutral = negative_binomial(count, expected, 1 / dispersion)
    mean = expected[:, None] * STRENGTHS[1:]
    return np.column_stack([neutral, negative_binomial(count[:, None], mean, 1 / NODE_DISPERSION)])


def _normalised(logs: Array) -> Array:
    mass = np.exp(logs - logs.max(axis=1, keepdims=True))
    return mass / mass.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Strengths:
    weights: Array

    def log_prior(self, design: Array) -> Array:
        """Change x strength, up to a constant for each change."""
        # Not a matrix product, whose rounding would depend on which other rows are asked for.
        return np.einsum("ct,ts->cs", design, self.weights @ SHAPES)

    def share(self, count: Array, expected: Array, dispersion: Array, design: Array) -> Array:
        """The chance that a carrier's change is a driver, if its gene is selected: E[1 - 1/s].

        To ask about a carrier is to suppose one, so a change that nobody has counts as seen once.
        """
        logs = log_likelihoods(np.maximum(count, 1), expected, dispersion)
        return (_normalised(logs + self.log_prior(design)) * (1 - 1 / STRENGTHS)).sum(axis=1)


def evidence_for(selection: Selection, changes: Changes) -> tuple[Array, tuple[Array, ...]]:
    """The rows of the protein changes that could have been seen, and the arguments of `share`."""
    expected, dispersion = selection.background.predict(changes)
    tallies = selection.tallies_for(changes)
    count = tallies.count_of(changes)
    expected = np.where(tallies.is_blind_to(changes), 0, expected)
    location, log_scale = np.zeros((2, len(changes)))
    for rows, *prior in selection.priors(changes, count, expected, tallies):
        location[rows], log_scale[rows] = prior
    rows = np.flatnonzero(expected > 0)
    design = design_of(location, log_scale, changes.impact)
    return rows, (count[rows], expected[rows], dispersion[rows], design[rows])


def fit_strengths(
    selection: Selection, gene_probability: Array, deviation: float = DEVIATION
) -> Strengths:
    is_selected = gene_probability >= LIKELY
    if not is_selected.any():
        return Strengths(USUAL_WEIGHTS)
    changes, _, stands_for = sample_changes(Tallies(selection.background, is_selected), SEEN_ROWS)
    rows, (*counts, design) = evidence_for(selection, changes)
    return Strengths(fit_weights(log_likelihoods(*counts), design, stands_for[rows], deviation))


def fit_weights(logs: Array, design: Array, stands_for: Array, deviation: float) -> Array:
    """The posterior mode, given each change's `log_likelihoods`."""
    likelihood = _normalised(logs)

    def evaluate(weights: Array) -> tuple[Array, list[Array]]:
        prior = _normalised(design @ (weights.reshape(-1, design.shape[1]).T @ SHAPES))
        joint = prior * likelihood
        total = joint.sum(axis=1, keepdims=True) + np.finfo(float).tiny
        return np.log(total[:, 0]), list(SHAPES @ (joint / total - prior).T)

    usual = USUAL_WEIGHTS.T.ravel()
    found = climb(evaluate, [design.T] * len(SHAPES), stands_for, usual, deviation**-2)
    return found.reshape(len(SHAPES), -1).T
