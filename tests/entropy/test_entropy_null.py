"""Moments and tails against brute force, closed forms and plain simulation."""

import math
from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from mutsift.entropy.groups import OUTCOMES, Draws
from mutsift.entropy.null import standings


def draws_of(*groups):
    """Each group is its rows of probabilities and its observed outcomes."""
    rows = [np.pad(p, (0, OUTCOMES - len(p))) for chances, _ in groups for p in chances]
    sizes = np.array([len(seen) for _, seen in groups])
    return Draws(sizes, np.array(rows), np.concatenate([seen for _, seen in groups]))


def scored(*groups):
    return standings(draws_of(*groups), lambda _: np.random.default_rng(0))


def shannon(outcomes):
    return stats.entropy(list(Counter(outcomes).values()), base=2)


def assert_matches(score, values, chances, observed, digits=1e-9, tail=1e-9):
    values, chances = np.array(values), np.array(chances)
    mean = chances @ values
    assert score.value[0] == pytest.approx(observed, abs=1e-9)
    assert score.mean[0] == pytest.approx(mean, abs=digits)
    assert score.deviation[0] ** 2 == pytest.approx(chances @ (values - mean) ** 2, digits, 1e-12)
    expected = math.log(chances[values <= observed + 1e-9].sum())
    assert score.log_tail[0] == pytest.approx(expected, abs=tail)


def test_the_worked_example_of_the_manual():
    scores = scored(([[0.6, 0.3, 0.1]] * 3, [2, 2, 2]))
    likeliness, entropy = scores["likeliness"], scores["entropy"]
    figures = [(s.value, s.mean, s.deviation, s.z, np.exp(s.log_tail)) for s in scores.values()]
    assert np.round(figures, 3)[..., 0].tolist() == [
        [-6.908, -2.694, 0.973, -4.333, 0.001],
        [0, 0.766, 0.48, -1.596, 0.244],
    ]
    assert likeliness.value[0] == pytest.approx(3 * math.log(0.1))
    assert np.exp(entropy.log_tail[0]) == pytest.approx(0.6**3 + 0.3**3 + 0.1**3)


@st.composite
def small_groups(draw):
    size, outcomes = draw(
        st.sampled_from([(3, 7), (3, 2), (4, 4), (5, 3), (6, 3), (9, 2), (10, 2)])
    )
    weights = st.lists(st.sampled_from([0, 1, 2, 3, 50]), min_size=outcomes, max_size=outcomes)
    rows = [np.array(draw(weights.filter(any))) for _ in range(size)]
    seen = [draw(st.sampled_from(np.flatnonzero(row).tolist())) for row in rows]
    return [row / row.sum() for row in rows], seen


@given(small_groups())
def test_small_groups_equal_brute_force(group):
    chances, seen = group
    results = list(product(*(np.flatnonzero(row) for row in chances)))
    weight = [math.prod(row[k] for row, k in zip(chances, r, strict=True)) for r in results]
    scores, logs = scored(group), np.log(weight)
    assert_matches(scores["likeliness"], logs, weight, logs[results.index(tuple(seen))])
    counts = (np.array(results)[:, :, None] == np.arange(OUTCOMES)).sum(axis=1)
    assert_matches(scores["entropy"], stats.entropy(counts, base=2, axis=1), weight, shannon(seen))


@pytest.mark.parametrize("seen", [(5, 5, 4, 0), (13, 1, 0, 0), (0, 0, 0, 14), (0, 7, 0, 7)])
def test_large_mixed_groups_equal_a_convolution(seen):
    types = np.array([[0.6, 0.25, 0.1, 0.05], [0.1, 0.2, 0.4, 0.3]])
    chances, outcomes = types.repeat(7, axis=0), np.repeat(range(4), seen)
    vectors = [c for c in product(range(8), repeat=4) if sum(c) == 7]
    halves = [(stats.multinomial.pmf(vectors, 7, p), np.array(vectors) @ np.log(p)) for p in types]
    weight = np.outer(halves[0][0], halves[1][0]).ravel()
    likeliness = np.add.outer(halves[0][1], halves[1][1]).ravel()
    counts = (np.array(vectors)[:, None] + np.array(vectors)).reshape(-1, 4)
    scores, observed = scored((chances, outcomes)), np.log(chances[range(14), outcomes]).sum()
    assert_matches(scores["likeliness"], likeliness, weight, observed, tail=0.2)
    entropy = stats.entropy(counts, base=2, axis=1)
    assert_matches(scores["entropy"], entropy, weight, shannon(outcomes), digits=2e-4, tail=0.2)


@pytest.mark.parametrize(("size", "types"), [(3, 1), (3, 3), (30, 5), (400, 1), (400, 4)])
def test_moments_agree_with_200_000_simulated_groups(size, types):
    random = np.random.default_rng(size + types)
    models, each = random.dirichlet([0.7] * OUTCOMES, types), size // types
    counts = [random.multinomial(each, model, 200_000) for model in models]
    likeliness = sum(c @ np.log(model) for c, model in zip(counts, models, strict=True))
    simulated = {"likeliness": likeliness, "entropy": stats.entropy(sum(counts), base=2, axis=1)}
    chances = models.repeat(each, axis=0)
    for name, score in scored((chances, chances.argmax(axis=1))).items():
        drawn = simulated[name]
        squares = (drawn - drawn.mean()) ** 2
        assert abs(drawn.mean() - score.mean[0]) < 4 * stats.sem(drawn)
        assert abs(squares.mean() - score.deviation[0] ** 2) < 4 * stats.sem(squares)


def test_tails_do_not_bottom_out_at_a_hotspot():
    chances = np.array([0.5, 0.3, 0.15, 0.05])
    scores = scored(([chances] * 900, [3] * 900))
    assert scores["likeliness"].log_tail[0] == pytest.approx(900 * math.log(0.05), abs=0.1)
    assert scores["entropy"].log_tail[0] == pytest.approx(900 * math.log(0.5), abs=0.1)


def test_a_far_tail_of_two_outcomes_is_binomial():
    scores = scored(([[0.9, 0.1]] * 500, [0] * 200 + [1] * 300))
    expected = stats.binom.logsf(299, 500, 0.1)
    assert scores["likeliness"].log_tail[0] == pytest.approx(expected, abs=0.3)


@pytest.mark.parametrize("size", [3, 10, 11, 200])
def test_zero_variance_gives_no_z(size):
    even = scored(([[1 / 3] * 3] * size, [0] * size))
    assert np.isnan(even["likeliness"].z[0]) and even["likeliness"].log_tail[0] == 0
    assert even["entropy"].z[0] < 0
    for score in scored(([[0.0, 1.0]] * size, [1] * size)).values():
        assert np.isnan(score.z[0]) and score.log_tail[0] == 0


def test_a_group_scores_the_same_in_any_company():
    random, groups = np.random.default_rng(5), []
    for size in (3, 3, 4, 10, 10, 11, 25, 70):
        chances = random.dirichlet([1] * 6, 3)[np.sort(random.integers(3, size=size))]
        groups.append((chances, random.integers(3, size=size)))
    together, alone = scored(*groups), defaultdict(list)
    for group in groups:
        for name, score in scored(group).items():
            alone[name].append([score.z[0], score.log_tail[0]])
    for name, score in together.items():
        assert np.column_stack([score.z, score.log_tail]).tolist() == alone[name]
