"""Fitting the prior of `selection` to a cohort, and the posterior of any change.

selection, low, high = fit_selection(fit_background(cohort)).estimate(changes)
"""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from mutsift.arrays import Array
from mutsift.background.fit import Background
from mutsift.drivers.selection.features import Features
from mutsift.drivers.selection.posterior import Lattice, Prior, logistic
from mutsift.drivers.selection.sampling import SEEN_ROWS, sample_changes
from mutsift.drivers.selection.tallies import Tallies
from mutsift.drivers.selection.terms import TERMS, Terms
from mutsift.reference.changes import Changes
from mutsift.reference.codons import Impact

log = logging.getLogger(__name__)

MOST_STEPS = 60
MOST_STARTS = 3
# In units of log likelihood, for rows of weight 1.
TOLERANCE = 0.03

COLUMNS = ("selection", "selection_low", "selection_high")
# Few enough for the features of a block to stay in the processor's cache.
BLOCK = 1 << 15
# The expected count of a change that the data could not have shown: its posterior is its prior.
BLIND = 1e-9


def fit_weights(
    lattice: Lattice,
    designs: tuple[Array, Array],
    offset: Array,
    stands_for: Array,
    usual: Array,
    precision: Array,
) -> Array:
    """The posterior mode of the weights of the location, followed by those of the log scale.

    The designs are term x row. Each weight has a normal prior.
    """
    for_location, for_scale = designs
    split, stands_for = len(for_location), stands_for.astype(np.float32)

    def evaluate(weights: Array) -> tuple[float, Array, tuple[Array, Array]]:
        single = weights.astype(np.float32)
        logs, by_location, by_scale = lattice.likelihood(
            offset + single[:split] @ for_location, single[split:] @ for_scale
        )
        pull = precision * (weights - usual)
        value = (logs * stands_for).sum(dtype=float) - pull @ (weights - usual) / 2
        slope = [for_location @ (by_location * stands_for), for_scale @ (by_scale * stands_for)]
        return value, np.concatenate(slope) - pull, (by_location, by_scale)

    weights = usual
    for _ in range(MOST_STARTS):
        value, _, scores = evaluate(weights)
        # A thinned sample is only so exact; climbing further would fit its noise.
        tolerance = TOLERANCE * np.average(stands_for, weights=np.square(scores[0]) + 1e-12)
        rows = np.vstack([for_location * scores[0], for_scale * scores[1]]) * np.sqrt(stands_for)
        # In units of the curvature that the rows' scores show, a slope tells what is left to gain.
        unit = np.linalg.inv(np.linalg.cholesky(rows @ rows.T + np.diag(precision))).T

        def loss(step: Array, start: Array = weights, unit: Array = unit) -> tuple[float, Array]:
            value, slope, _ = evaluate(start + unit @ step)
            return -value, -slope @ unit

        options = {"gtol": np.sqrt(tolerance), "norm": 2, "maxiter": MOST_STEPS}
        result = minimize(loss, np.zeros(len(usual)), jac=True, method="BFGS", options=options)
        weights = weights + unit @ result.x
        # The lattice's kinks may end a line search early, with next to nothing left to gain.
        if result.success or -result.fun - value < tolerance:
            return weights
    log.warning("The fit of `selection` did not converge, so its values may be off.")
    return weights


@dataclass(frozen=True, eq=False)
class Selection:
    tallies: Tallies
    weights: Mapping[Impact, Terms]
    prior: Prior = logistic

    def estimate(self, changes: Changes) -> Array:
        """The `COLUMNS` (3 x changes); NaN where nothing was sequenced or the context is unknown.

        A substitution has the value of its protein change.
        """
        if changes.level != "codon":
            changes = Changes.of_substitutions(changes.reference, changes.ids, "codon")
        expected = self.tallies.background.expected(changes)
        expected = np.where(
            self.tallies.is_blind_to(changes), np.minimum(expected, BLIND), expected
        )
        counts = self.tallies.count_of(changes)
        lattice = Lattice(counts, self.prior)
        values = np.full((len(COLUMNS), len(changes)), np.nan, dtype=np.float32)
        for rows, location, log_scale in self.priors(changes, counts, expected):
            offset = np.log(expected[rows].astype(np.float32))
            values[:, rows] = np.exp(location + lattice.ratios(offset + location, log_scale, rows))
        return values

    def priors(
        self, changes: Changes, counts: Array, expected: Array
    ) -> Iterator[tuple[Array, Array, Array]]:
        """Block by block: rows of the changes, and the location and log scale of their priors."""
        for impact, terms in self.weights.items():
            members = np.flatnonzero((changes.impact == impact) & (expected > 0))
            for start in range(0, len(members), BLOCK):
                rows = members[start : start + BLOCK]
                features = _features(self.tallies, impact, changes, counts, expected, rows)
                yield rows, _sum(features, terms.location), _sum(features, terms.log_scale)

    def summary(self) -> dict[str, dict[str, dict[str, float]]]:
        return {
            impact.name.lower(): {
                part: {name: round(weight, 3) for name, weight in getattr(terms, part).items()}
                for part in ("location", "log_scale")
            }
            for impact, terms in self.weights.items()
        }


def fit_selection(
    background: Background,
    terms: Mapping[Impact, Terms] = TERMS,
    prior: Prior = logistic,
    rows: int = SEEN_ROWS,
) -> Selection:
    """The other arguments are for comparing models; `rows` is the size of the fitted sample."""
    tallies = Tallies(background)
    changes, expected, stands_for = sample_changes(tallies, rows)
    counts = tallies.count_of(changes)
    weights = dict(terms)
    for impact, usual in terms.items():
        members = np.flatnonzero(changes.impact == impact)
        if not counts[members].any():
            continue
        features = _features(tallies, impact, changes, counts, expected, members)
        centre = np.array([*usual.location.values(), *usual.log_scale.values()])
        fitted = fit_weights(
            Lattice(counts[members], prior),
            (_design(features, usual.location), _design(features, usual.log_scale)),
            np.log(expected[members].astype(np.float32)),
            stands_for[members],
            centre,
            np.full(len(centre), usual.deviation**-2),
        ).tolist()
        split = len(usual.location)
        weights[impact] = Terms(
            dict(zip(usual.location, fitted[:split], strict=True)),
            dict(zip(usual.log_scale, fitted[split:], strict=True)),
        )
    return Selection(tallies, weights, prior)


def _features(
    tallies: Tallies,
    impact: Impact,
    changes: Changes,
    counts: Array,
    expected: Array,
    rows: Array,
) -> Features:
    return Features(tallies, impact, changes.take(rows), counts[rows], expected[rows])


def _design(features: Features, names: Mapping[str, float]) -> Array:
    return np.stack([features.term(name) for name in names])


def _sum(features: Features, weights: Mapping[str, float]) -> Array:
    # Not a matrix product, whose rounding would depend on which other rows are asked for.
    total = np.zeros_like(features.constant)
    for name, weight in weights.items():
        total += weight * features.term(name)
    return total
