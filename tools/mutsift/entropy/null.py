"""Where each group's two scores stand among those that the background would give it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from mutsift.arrays import Array, run_starts
from mutsift.entropy import sampling
from mutsift.entropy.groups import OUTCOMES, TIE, Draws, entropy_of
from mutsift.reference.counting import batches
from mutsift.runtime import in_threads, track

LARGEST_EXACT = 10
# A vector of counts is held as one number, with a digit for each outcome.
_DIGIT = (LARGEST_EXACT + 1) ** np.arange(OUTCOMES)

NODES = 15
# Times the group's size: below this, the integrand is a parabola to within a few percent.
LOWEST_NODE = 0.2
# Above this, exp(-count * t) only tells a count of 0 from the rest.
HIGHEST_NODE = 12.0

SCORES = ("likeliness", "entropy")
# A batch's arrays should fit the processor's cache.
RESULTS_PER_BATCH = 100_000
STRATA_PER_BATCH = 400

RandomFor = Callable[[int], np.random.Generator]


def likeliness_tail(draws: Draws) -> Array:
    """P(likeliness <= observed), from the sorted sums of each half of the group."""
    size = int(draws.size[0])
    chance = draws.probability.reshape(-1, size, OUTCOMES)
    value = draws.log_probability.reshape(chance.shape)
    first, first_chance = _all_sums(value[:, : size // 2], chance[:, : size // 2])
    second, second_chance = _all_sums(value[:, size // 2 :], chance[:, size // 2 :])
    room = draws.likeliness[:, None] + TIE - first
    order = np.argsort(np.hstack([second, room]), axis=1)
    merged = np.take_along_axis(np.hstack([second_chance, first_chance]), order, axis=1)
    is_second = order < second.shape[1]
    fitting = np.cumsum(merged * is_second, axis=1)
    return (fitting * merged * ~is_second).sum(axis=1)


def _all_sums(value: Array, chance: Array) -> tuple[Array, Array]:
    sums, products = value[:, 0], chance[:, 0]
    for mutation in range(1, value.shape[1]):
        sums = (value[:, mutation, :, None] + sums[:, None]).reshape(len(value), -1)
        products = (chance[:, mutation, :, None] * products[:, None]).reshape(len(value), -1)
    return sums, products


def entropy_distribution(draws: Draws) -> tuple[Array, Array]:
    """The entropies that a group of this size can have, and each group's chances of them."""
    size = int(draws.size[0])
    by_mutation = draws.probability.reshape(-1, size, OUTCOMES).transpose(1, 2, 0).copy()
    chance = np.ones((1, len(draws)))
    for drawn, probabilities in enumerate(by_mutation, start=1):
        vectors, successors = _count_vectors(drawn)
        before, chance = chance, np.zeros((len(vectors), len(draws)))
        for rows, probability in zip(successors, probabilities, strict=True):
            chance[rows] += before * probability
    levels, order, starts = _entropy_levels(size)
    return levels, np.add.reduceat(chance[order].T.copy(), starts, axis=1)


@cache
def _count_vectors(size: int) -> tuple[Array, Array]:
    """All vectors of counts, and which of them each outcome makes of those one smaller."""
    smaller = _count_vectors(size - 1)[0] if size > 1 else np.zeros(1, dtype=np.int64)
    vectors, index = np.unique(_DIGIT[:, None] + smaller, return_inverse=True)
    return vectors, index.reshape(OUTCOMES, -1)


@cache
def _entropy_levels(size: int) -> tuple[Array, Array, Array]:
    counts = _count_vectors(size)[0][:, None] // _DIGIT % (LARGEST_EXACT + 1)
    entropy = entropy_of(np.sort(counts, axis=1))
    order = np.argsort(entropy, kind="stable")
    starts = np.flatnonzero(run_starts(entropy[order]))
    return entropy[order[starts]], order, starts


def likeliness_moments(draws: Draws) -> tuple[Array, Array]:
    """Likeliness is a sum of independent terms, so its moments are sums too."""
    chance, value = draws.probability, draws.log_probability
    mean = (chance * value).sum(axis=1)
    variance = (chance * (value - mean[:, None]) ** 2).sum(axis=1)
    return draws.total(mean), draws.total(variance)


def entropy_moments(draws: Draws) -> tuple[Array, Array]:
    """For groups of any size, at a cost that grows only with the number of their cancer types.

    Entropy is `(n ln n - sum of c ln c) / (n ln 2)` over the outcomes' counts c, and

        c ln c = integral over t > 0 of (exp(-c t) - 1 + c (1 - exp(-t))) / t^2.

    The counts sum to n, so only `exp(-c t)` varies. Its means and covariances are generating
    functions: products over the mutations, whose probabilities may all differ.
    """
    size, strata = draws.size, draws.strata
    node, weight = _quadrature(size)
    loss = -np.expm1(-node)
    chance = draws.probability[strata.row]
    lost = chance[:, :, None] * loss[strata.group, None, :]
    log_mean = strata.total(np.log1p(-lost))
    integrand = np.expm1(log_mean).sum(axis=1) + size[:, None] * loss
    mean = (weight * integrand).sum(axis=1)

    odds = loss[strata.group, None, :] / (1 - lost)
    weights = weight[:, :, None] * weight[:, None, :]
    variance = np.zeros(len(draws))
    for a, b in zip(*np.triu_indices(OUTCOMES), strict=True):
        one_draw = chance[:, a] * ((a == b) - chance[:, b])
        excess = (one_draw[:, None] * odds[:, a])[:, :, None] * odds[:, b, None, :]
        # ln of E[XY] / (E[X] E[Y]): taken as a ratio, the covariance loses no digits.
        ratio = strata.total(np.log1p(excess))
        apart = log_mean[:, a, :, None] + log_mean[:, b, None, :]
        if a == b:
            covariance = -np.exp(apart + ratio) * np.expm1(-ratio)
        else:
            covariance = 2 * np.exp(apart) * np.expm1(ratio)
        variance += (weights * covariance).sum(axis=(1, 2))
    bits = size * np.log(2)
    return np.log2(size) - mean / bits, variance / bits**2


def _quadrature(size: Array) -> tuple[Array, Array]:
    """The trapezoid rule in ln t. Each end node stands for all the nodes beyond it."""
    lowest = LOWEST_NODE / size[:, None]
    step = np.log(HIGHEST_NODE / lowest) / (NODES - 2)
    factor = np.exp(step)
    node = lowest * factor ** np.arange(-1, NODES - 1)
    weight = step / node
    # Placed and weighted to match the terms in t^2 and t^3 of the nodes that it replaces.
    node[:, :1] = lowest / (factor + 1)
    weight[:, :1] = step * lowest / (factor - 1) / node[:, :1] ** 2
    weight[:, -1:] *= factor / (factor - 1)
    return node, weight


@dataclass(frozen=True, eq=False)
class Standing:
    """One score of each group. `log_tail` is ln P(score <= observed)."""

    value: Array
    mean: Array
    deviation: Array
    log_tail: Array

    @property
    def z(self) -> Array:
        """NaN where the background allows only one value."""
        return (self.value - self.mean) / np.where(self.deviation > 0, self.deviation, np.nan)


def standings(draws: Draws, random_for: RandomFor) -> dict[str, Standing]:
    """Both scores. `random_for` gives a group's own generator; only large groups need one."""

    def assess(groups: Array) -> tuple[Array, ...]:
        part = draws.take(groups)
        if part.size[0] <= LARGEST_EXACT:
            return _enumerated(part)
        randoms = [random_for(group) for group in groups]
        return (
            sampling.log_likeliness_tail(part, randoms),
            sampling.log_entropy_tail(part, randoms),
            *entropy_moments(part),
        )

    figures, work = np.empty((4, len(draws))), list(_batches(draws))
    results = track(in_threads(assess, work), "Scoring codons", len(work))
    for groups, result in zip(work, results, strict=True):
        figures[:, groups] = result
    # Each tail holds the observed result itself, whose log probability is the likeliness.
    tails = np.clip(figures[:2], draws.likeliness, 0)
    is_fixed = ((draws.total(draws.probability) > 0).sum(axis=1)) == 1
    mean, variance = likeliness_moments(draws)
    return {
        "likeliness": _standing(draws.likeliness, mean, variance, tails[0], variance < TIE**2),
        "entropy": _standing(draws.entropy, figures[2], figures[3], tails[1], is_fixed),
    }


def _standing(value: Array, mean: Array, variance: Array, tail: Array, is_fixed: Array) -> Standing:
    deviation = np.sqrt(np.where(is_fixed, 0, np.maximum(variance, 0)))
    return Standing(value, np.where(is_fixed, value, mean), deviation, np.where(is_fixed, 0, tail))


def _enumerated(draws: Draws) -> tuple[Array, ...]:
    levels, chance = entropy_distribution(draws)
    mean = (chance * levels).sum(axis=1)
    variance = (chance * (levels - mean[:, None]) ** 2).sum(axis=1)
    tail = (chance * (levels <= draws.entropy[:, None] + TIE)).sum(axis=1)
    return np.log(likeliness_tail(draws)), np.log(tail), mean, variance


def _batches(draws: Draws) -> Iterator[Array]:
    large = np.flatnonzero(draws.size > LARGEST_EXACT)
    if len(large):
        strata = np.bincount(draws.take(large).strata.group)
        yield from (large[batch] for batch in batches(strata, STRATA_PER_BATCH))
    for size in np.unique(draws.size[draws.size <= LARGEST_EXACT]):
        groups = np.flatnonzero(draws.size == size)
        results = np.full(len(groups), OUTCOMES ** ((size + 1) // 2))
        yield from (groups[batch] for batch in batches(results, RESULTS_PER_BATCH))
