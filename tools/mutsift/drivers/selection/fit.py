"""Fitting the prior of `selection` to a cohort, and the posterior of any change.

selection, low, high = fit_selection(fit_background(cohort)).estimate(changes)
"""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np

from mutsift.arrays import Array
from mutsift.background.fit import Background
from mutsift.drivers.selection.climb import climb
from mutsift.drivers.selection.features import Features
from mutsift.drivers.selection.posterior import Lattice, Prior, logistic
from mutsift.drivers.selection.sampling import SEEN_ROWS, sample_changes
from mutsift.drivers.selection.tallies import Tallies
from mutsift.drivers.selection.terms import EFFECT_TERMS, TERMS, Terms
from mutsift.effects.effects import Effects
from mutsift.reference.changes import Changes
from mutsift.reference.codons import Impact

COLUMNS = ("selection", "selection_low", "selection_high")
# Fewer distinct changes would leave the usual weights about as they are.
LEAST_CHANGES = 500
# Few enough for the features of a block to stay in the processor's cache.
BLOCK = 1 << 15
# The expected count of a change that the data could not have shown: its posterior is its prior.
BLIND = 1e-9


def protein_changes(changes: Changes) -> Changes:
    if changes.level == "codon":
        return changes
    return Changes.of_substitutions(changes.reference, changes.ids, "codon")


def fit_weights(
    lattice: Lattice,
    designs: tuple[Array, Array],
    offset: Array,
    stands_for: Array,
    usual: Array,
    precision: Array,
    scale_offset: Array | float = 0,
) -> Array:
    """The posterior mode of the weights of the location, followed by those of the log scale.

    The designs are term x row. Each weight has a normal prior.
    """
    for_location, for_scale = designs
    split = len(for_location)

    def evaluate(weights: Array) -> tuple[Array, list[Array]]:
        single = weights.astype(np.float32)
        logs, *scores = lattice.likelihood(
            offset + single[:split] @ for_location, scale_offset + single[split:] @ for_scale
        )
        return logs, scores

    return climb(evaluate, designs, stands_for, usual, precision)


@dataclass(frozen=True, eq=False)
class Selection:
    background: Background
    weights: dict[Impact, Terms]
    effects: Effects | None = None
    effect_weights: Terms = EFFECT_TERMS

    def tallies_for(self, changes: Changes) -> Tallies:
        """No feature looks beyond a change's own gene, so the other genes need no tallying."""
        genes = len(changes.reference.genes)
        return Tallies(self.background, np.bincount(changes.gene, minlength=genes) > 0)

    def estimate(self, changes: Changes) -> Array:
        """The `COLUMNS` (3 x changes); NaN where nothing was sequenced or the context is unknown.

        A substitution has the value of its protein change.
        """
        changes = protein_changes(changes)
        tallies, expected = self.tallies_for(changes), self.background.expected(changes)
        expected = np.where(tallies.is_blind_to(changes), np.minimum(expected, BLIND), expected)
        counts = tallies.count_of(changes)
        lattice = Lattice(counts)
        values = np.full((len(COLUMNS), len(changes)), np.nan, dtype=np.float32)
        for rows, location, log_scale in self.priors(changes, counts, expected, tallies):
            offset = np.log(expected[rows].astype(np.float32))
            values[:, rows] = np.exp(location + lattice.ratios(offset + location, log_scale, rows))
        return values

    def priors(
        self, changes: Changes, counts: Array, expected: Array, tallies: Tallies
    ) -> Iterator[tuple[Array, Array, Array]]:
        """Block by block: rows of the changes, and the location and log scale of their priors."""
        for impact, terms in self.weights.items():
            members = np.flatnonzero((changes.impact == impact) & (expected > 0))
            for start in range(0, len(members), BLOCK):
                rows = members[start : start + BLOCK]
                chosen = changes.take(rows), counts[rows], expected[rows]
                features = Features(tallies, impact, *chosen, self.effects)
                prior = _sums(features, terms)
                if self.effects is not None and impact == Impact.ALTERING:
                    prior += _sums(features, self.effect_weights) * features.has_effect
                yield rows, prior[0], prior[1]

    def lent_to(self, background: Background) -> "Selection":
        """A cancer type takes its pool's weights. Its features and counts are its own."""
        weights, effect_weights = deepcopy((self.weights, self.effect_weights))
        return Selection(background, weights, self.effects, effect_weights)

    def with_effects(self, effects: Effects | None, terms: Terms = EFFECT_TERMS) -> "Selection":
        """Effects add terms of their own, so that a change without one keeps its prior."""
        if effects is None:
            return self
        tallies = Tallies(self.background, effects.has_gene)
        changes, expected, stands_for = sample_changes(tallies)
        counts, rows = tallies.count_of(changes), np.flatnonzero(np.isfinite(effects.of(changes)))
        if counts[rows].any():
            chosen = changes.take(rows), counts[rows], expected[rows]
            features = Features(tallies, Impact.ALTERING, *chosen, effects)
            offsets = _sums(features, self.weights[Impact.ALTERING])
            terms = _fitted(terms, features, Lattice(counts[rows]), stands_for[rows], offsets)
        return replace(self, effects=effects, effect_weights=terms)

    def summary(self) -> dict[str, dict[str, dict[str, float]]]:
        named = {impact.name.lower(): terms for impact, terms in self.weights.items()}
        if self.effects is not None:
            named["effect"] = self.effect_weights
        return {
            kind: {
                part: {name: round(weight, 3) for name, weight in getattr(terms, part).items()}
                for part in ("location", "log_scale")
            }
            for kind, terms in named.items()
        }


def fit_selection(
    background: Background,
    terms: Mapping[Impact, Terms] = TERMS,
    prior: Prior = logistic,
    rows: int = SEEN_ROWS,
) -> Selection:
    """The other arguments are for comparing models; `rows` is the size of the fitted sample."""
    if len(background.counts.seen["codon"]) < LEAST_CHANGES:
        return Selection(background, dict(terms))
    tallies = Tallies(background)
    changes, expected, stands_for = sample_changes(tallies, rows)
    counts, weights = tallies.count_of(changes), dict(terms)
    for impact, usual in terms.items():
        members = np.flatnonzero(changes.impact == impact)
        if counts[members].any():
            chosen = changes.take(members), counts[members], expected[members]
            lattice = Lattice(counts[members], prior)
            features, offsets = Features(tallies, impact, *chosen), np.zeros(2, np.float32)
            weights[impact] = _fitted(usual, features, lattice, stands_for[members], offsets)
    return Selection(background, weights)


def _fitted(
    usual: Terms, features: Features, lattice: Lattice, stands_for: Array, offsets: Array
) -> Terms:
    """`offsets` are the location and the log scale that the terms add to."""
    centre = np.array([*usual.location.values(), *usual.log_scale.values()])
    fitted = fit_weights(
        lattice,
        (_design(features, usual.location), _design(features, usual.log_scale)),
        np.log(features.expected) + offsets[0],
        stands_for,
        centre,
        np.full(len(centre), usual.deviation**-2),
        offsets[1],
    ).tolist()
    split = len(usual.location)
    return Terms(
        dict(zip(usual.location, fitted[:split], strict=True)),
        dict(zip(usual.log_scale, fitted[split:], strict=True)),
    )


def _design(features: Features, names: Mapping[str, float]) -> Array:
    return np.stack([features.term(name) for name in names])


def _sums(features: Features, terms: Terms) -> Array:
    """The location and the log scale."""
    # Not a matrix product, whose rounding would depend on which other rows are asked for.
    totals = np.zeros((2, len(features.constant)), np.float32)
    for total, weights in zip(totals, (terms.location, terms.log_scale), strict=True):
        for name, weight in weights.items():
            total += weight * features.term(name)
    return totals
