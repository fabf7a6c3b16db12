from itertools import combinations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from mutsift.stats.ranks import RankSums, centred_ranks, correlation

samples = st.lists(st.integers(0, 6), min_size=1, max_size=25)


@given(samples, samples)
def test_mann_whitney_agrees_with_scipy(first, second):
    assume(len(set(first + second)) > 1)
    expected = stats.mannwhitneyu(first, second, method="asymptotic")
    found = RankSums.of_samples(first, second).mann_whitney()
    assert found == pytest.approx(tuple(expected))


@given(samples, samples)
def test_auroc_is_the_share_of_pairs_in_the_right_order(positives, negatives):
    wins = [(p > n) + (p == n) / 2 for p in positives for n in negatives]
    assert RankSums.of_samples(positives, negatives).auroc == pytest.approx(np.mean(wins))


@given(st.lists(samples, min_size=2, max_size=4))
def test_kruskal_wallis_and_dunn_follow_the_textbook(groups):
    pooled = np.concatenate(groups)
    assume(len(set(pooled)) > 1)
    assert RankSums.of_samples(*groups, []).kruskal_wallis() == pytest.approx(
        tuple(stats.kruskal(*groups)), abs=1e-6
    )
    n, ties = len(pooled), np.unique(pooled, return_counts=True)[1]
    variance = n * (n + 1) / 12 - (ties**3 - ties).sum() / (12 * (n - 1))
    ranks = np.split(stats.rankdata(pooled), np.cumsum([len(group) for group in groups])[:-1])
    z = [
        (a.mean() - b.mean()) / np.sqrt(variance * (1 / len(a) + 1 / len(b)))
        for a, b in combinations(ranks, 2)
    ]
    found = RankSums.of_samples(*groups).dunn()
    assert found.statistic == pytest.approx(z)
    assert found.pvalue == pytest.approx(np.minimum(2 * stats.norm.sf(np.abs(z)) * len(z), 1))


def test_weighted_strata_equal_their_expanded_data():
    generator = np.random.default_rng(1)
    x, y, stratum = (generator.integers(0, top, 300) for top in (12, 4, 3))
    weights = generator.integers(1, 30, 300)
    x_ranks, y_ranks = (centred_ranks(each, weights, stratum) for each in (x, y))
    pearson = correlation(x, y, weights, stratum, 3)
    spearman = correlation(x_ranks, y_ranks, weights, stratum, 3)
    kruskal = RankSums.of_ranks(x_ranks, weights, stratum, y, (3, 4)).kruskal_wallis()
    for index in range(3):
        a, b = (np.repeat(each, weights * (stratum == index)) for each in (x, y))
        for found, expected in [
            (pearson, stats.pearsonr(a, b)),
            (spearman, stats.spearmanr(a, b)),
            (kruskal, stats.kruskal(*(a[b == group] for group in range(4)))),
        ]:
            assert [part[index] for part in found] == pytest.approx(tuple(expected), rel=1e-8)


@pytest.mark.parametrize("groups", [([1, 1], [1]), ([1, 2], []), ([], [])])
def test_undefined_tests_give_nan(groups):
    sums = RankSums.of_samples(*groups)
    for outcome in (sums.mann_whitney(), sums.kruskal_wallis(), sums.dunn()):
        assert np.isnan(outcome.pvalue).all()


def test_a_constant_has_no_correlation():
    found = correlation(np.full(7, 0.1), np.arange(7.0), np.ones(7), np.zeros(7, int), 1)
    assert np.isnan(found).all()
