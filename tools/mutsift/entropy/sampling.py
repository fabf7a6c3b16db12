"""Large groups: tail probabilities by importance sampling.

Groups are drawn from a background tilted until results like the observed one are common, and each
is weighted by how much rarer it is under the true background. So the estimate follows the
tail as far out as it goes, where plain draws would never get below 1 / their number.
"""

from collections.abc import Callable, Sequence

import numpy as np

from mutsift.arrays import Array, in_steps
from mutsift.entropy.groups import OUTCOMES, TIE, Draws, entropy_of

BLOCKS, DRAWS_PER_BLOCK = 16, 128
DRAWS = BLOCKS * DRAWS_PER_BLOCK
ENOUGH_HITS, MOST_ROUNDS = 100, 16
# Few enough that a count fits a byte.
MUTATIONS_AT_ONCE = 64
# How often a route toward low entropy is corrected; more helps only far below p = 1e-10.
BENDS = 6
# The range in which the strength of a tilt is sought.
WEAKEST, STRONGEST = 1e-3, 1e5
# exp of this is still a normal double, so no tilted row sums to 0.
LOWEST_TILT = -200.0


def log_likeliness_tail(draws: Draws, randoms: Sequence[np.random.Generator]) -> Array:
    """ln P(likeliness <= observed). The tilt turns each probability p into p^(1 - strength)."""
    strata = draws.strata
    chance, value = draws.probability[strata.row], draws.log_probability[strata.row]
    lowest = value.min(axis=1, keepdims=True)

    def tilted(strength: Array) -> tuple[Array, Array]:
        weight = chance * np.exp(strength[strata.group, None] * (lowest - value))
        norm = weight.sum(axis=1)
        return weight / norm[:, None], norm

    def is_enough(strength: Array) -> Array:
        return strata.total((tilted(strength)[0] * value).sum(axis=1)) <= draws.likeliness + TIE

    strength = _weakest_tilt(is_enough, (len(draws),), steps=14)
    proposal, norm = tilted(strength)
    proposal = np.repeat(proposal, strata.size, axis=0)
    log_norm, least = strata.total(np.log(norm)), strata.total(lowest[:, 0])
    tails = np.empty(len(draws))
    for group, random in enumerate(randoms):
        rows, likeliness = draws.rows(group), np.zeros(DRAWS)
        for part in in_steps(rows.stop, MUTATIONS_AT_ONCE, rows.start):
            outcomes = _draw(random, proposal[part], DRAWS).sum(axis=0, dtype=np.uint8)
            cells = outcomes + np.arange(len(outcomes))[:, None] * OUTCOMES
            likeliness += draws.log_probability[part].take(cells).sum(axis=0)
        hits = likeliness[likeliness <= draws.likeliness[group] + TIE * draws.size[group]]
        tails[group] = _log_mean(log_norm[group] + strength[group] * (hits - least[group]), DRAWS)
    return tails


def log_entropy_tail(draws: Draws, randoms: Sequence[np.random.Generator]) -> Array:
    """ln P(entropy <= observed). Any outcome may take over, so the draws mix several tilts."""
    tilts, log_norms, costs = _entropy_tilts(draws)
    tails = np.empty(len(draws))
    for group, random in enumerate(randoms):
        tilt, cost = tilts[group], costs[group]
        # Cheap routes to a low entropy get most of the draws, and the observed route at least some.
        share = np.cumsum(np.exp((cost.min() - cost) / 2))
        points = (np.arange(BLOCKS - 1) + 0.5) / (BLOCKS - 1) * share[-1]
        route = np.append(np.searchsorted(share, points), OUTCOMES)
        used, blocks = np.unique(route, return_counts=True)
        offset = np.log(blocks / BLOCKS) - log_norms[group, used]
        log_weights, rounds = np.empty(0), 0
        # Where many outcomes are about as likely, no few routes cover the tail: draw more.
        while rounds < MOST_ROUNDS and _effective_number(log_weights) < ENOUGH_HITS:
            counts = _draw_counts(random, draws.probability[draws.rows(group)], tilt[route])
            hits = counts[:, entropy_of(counts.T) <= draws.entropy[group] + TIE]
            gain = tilt[used] @ hits + offset[:, None]
            highest = gain.max(axis=0)
            log_gain = highest + np.log(np.exp(gain - highest).sum(axis=0))
            log_weights, rounds = np.append(log_weights, -log_gain), rounds + 1
        tails[group] = _log_mean(log_weights, rounds * DRAWS)
    return tails


def _draw_counts(random: np.random.Generator, probability: Array, tilts: Array) -> Array:
    """Outcome x draw, with a block of draws under each tilt."""
    at_least = np.zeros((OUTCOMES + 1, DRAWS), dtype=np.int64)
    at_least[0] = len(probability)
    for part in in_steps(len(probability), MUTATIONS_AT_ONCE):
        passed = _draw(random, probability[part, None, :] * np.exp(tilts), DRAWS_PER_BLOCK)
        at_least[1:-1] += passed.sum(axis=1, dtype=np.uint8).reshape(-1, DRAWS)
    return at_least[:-1] - at_least[1:]


def _entropy_tilts(draws: Draws) -> tuple[Array, Array, Array]:
    """Per group and route: a log factor for each outcome, the log of its norm, and its divergence.

    A route starts toward one outcome, or (the last) toward the observed counts, and is bent a few
    times toward the likeliest way to reach the observed entropy.
    """
    strata, size = draws.strata, draws.size[:, None]
    chance = draws.probability[strata.row]
    target = size * (np.log(size) - draws.entropy[:, None] * np.log(2))

    def tilted(strength: Array) -> tuple[Array, Array, Array]:
        tilt = np.maximum(strength[:, :, None] * direction, LOWEST_TILT)
        weight = chance[:, None, :] * np.exp(tilt)[strata.group]
        norm = np.einsum("srk->sr", weight)
        return tilt, norm, strata.total(weight / norm[:, :, None])

    def is_enough(strength: Array) -> Array:
        count = tilted(strength)[2]
        # Close to the mean of c ln c for a Poisson count c, be it large or small.
        return np.einsum("grk,grk->gr", count, np.log1p(count + count**2)) / 2 >= target

    expected = strata.total(chance)
    toward_observed = np.log((draws.counts + 0.5) / (expected + 0.5))
    direction = np.concatenate(
        [np.tile(np.eye(OUTCOMES), (len(draws), 1, 1)), toward_observed[:, None]], axis=1
    )
    for _ in range(BENDS):
        direction -= direction.max(axis=2, keepdims=True)
        tilt, norm, count = tilted(_weakest_tilt(is_enough, direction.shape[:2], steps=12))
        direction = np.log1p(count)
    log_norm = strata.total(np.log(norm))
    cost = (tilt * count).sum(axis=2) - log_norm
    cost[:, :OUTCOMES][expected == 0] = np.inf
    return tilt, log_norm, cost


def _weakest_tilt(is_enough: Callable[[Array], Array], shape: tuple[int, ...], steps: int) -> Array:
    low, high = np.full(shape, WEAKEST), np.full(shape, STRONGEST)
    for _ in range(steps):
        middle = np.sqrt(low * high)
        enough = is_enough(middle)
        low, high = np.where(enough, low, middle), np.where(enough, middle, high)
    return high


def _draw(random: np.random.Generator, weights: Array, count: int) -> Array:
    """An even `count` of draws for each row of weights; layer k marks the outcomes above k."""
    bounds = np.cumsum(weights, axis=-1)
    bounds = (bounds / bounds[..., -1:] * (2**32 - 1)).astype(np.uint32)
    # Raw bits come several times faster than random floats.
    bits = random.bit_generator.random_raw((*weights.shape[:-1], count // 2))
    inner = np.moveaxis(bounds[..., :-1], -1, 0)[..., None]
    return np.greater_equal(np.asarray(bits).view(np.uint32), inner, order="C").view(np.uint8)


def _effective_number(log_weights: Array) -> float:
    """How many equal weights would give as precise a mean."""
    weights = np.exp(log_weights - log_weights.max(initial=-np.inf))
    return float(weights.sum() ** 2 / max((weights**2).sum(), 1))


def _log_mean(log_weights: Array, draws: int) -> float:
    """Over all the draws: those that missed the tail weigh 0."""
    if not len(log_weights):
        return -np.inf
    highest = log_weights.max()
    return float(highest + np.log(np.exp(log_weights - highest).sum() / draws))
