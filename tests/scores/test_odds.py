"""The odds ratios of `group-compare`, against exact tests and against simulation."""

import numpy as np
import pytest
from scipy import stats

from mutsift.stats.odds import Side, odds_ratios

ONE = np.array([0])


def side(patients, carriers, passengers=0):
    columns = np.broadcast_arrays(np.reshape(carriers, (np.size(patients), -1)), 0.0)[0]
    counts = (np.reshape(each, (-1, 1)) + columns * 0.0 for each in (patients, passengers))
    return Side(next(counts), columns * 1.0, next(counts))


@pytest.mark.parametrize(
    "table",
    [(30, 200, 10, 200), (12, 500, 0, 500), (4, 20, 15, 3000), (2, 300, 40, 900), (7, 50, 6, 60)],
)
def test_without_passengers_it_is_close_to_fishers_exact_test(table):
    k1, n1, k0, n0 = table
    found = [each.item() for each in odds_ratios(side(n1, k1), side(n0, k0), ONE)]
    cells = [[k1, n1 - k1], [k0, n0 - k0]]
    assert found[0] == pytest.approx(stats.contingency.odds_ratio(cells, kind="sample").statistic)
    exact = stats.contingency.odds_ratio(cells).confidence_interval()
    assert found[1:3] == pytest.approx(tuple(exact), rel=0.5)
    tail = min(stats.fisher_exact(cells, way).pvalue for way in ("less", "greater"))
    # The number of carriers is not taken as fixed, which is cautious where one side has none.
    assert 0.9 < np.exp(found[3]) / min(2 * tail, 1) < (2.5 if k0 else 5)


def test_strata_are_joined_as_mantel_and_haenszel_do():
    # The first side has more carriers overall only because it is mostly in the first stratum.
    found = odds_ratios(side([90, 10], [45, 1]), side([10, 90], [5, 9]), ONE)
    assert (found.estimate.item(), found.log_pvalue.item()) == pytest.approx((1, 0))
    found = odds_ratios(side([40, 25, 7], [10, 3, 7]), side([60, 75, 0], [6, 4, 0]), ONE)
    assert found.estimate.item() == pytest.approx((10 * 54 + 3 * 71) / (6 * 30 + 4 * 22))
    assert np.isnan(odds_ratios(side([9, 0], [3, 0]), side([0, 9], [0, 1]), ONE)).all()


@pytest.mark.parametrize(
    "sizes", [[(150, 150)], [(15, 2000)], [(1, 1)] * 150, [(3, 8)] * 40], ids=len
)
def test_the_level_and_the_intervals_hold_with_unequal_passengers(sizes):
    random, chances = np.random.default_rng(1), (0.24, 0.03)
    patients = np.array(sizes).T

    def simulated(ratio):
        sides = []
        for n, chance, odds in zip(patients, chances, (0.2 * ratio, 0.2), strict=True):
            carriers = random.binomial(n[:, None], 1 - (1 - chance) / (1 + odds), (len(n), 1500))
            sides.append(side(n, carriers, n * chance))
        return odds_ratios(*sides, ONE)

    pvalue = np.exp(simulated(1).log_pvalue)
    assert 0.005 < (pvalue < 0.05).mean() < 0.06 and (pvalue < 0.002).mean() < 0.005
    found = simulated(3)
    assert np.median(found.estimate) == pytest.approx(3, rel=0.15)
    assert 0.93 < ((found.low < 3) & (found.high > 3)).mean() < 0.995


def test_doubt_about_passengers_matters_only_where_burdens_differ():
    def log_pvalue(passengers, doubt):
        sides = side(1000, 200, passengers), side(1000, 80, 20)
        return odds_ratios(*sides, ONE, doubt).log_pvalue.item()

    assert log_pvalue(80, 0) < np.log(0.001) and log_pvalue(80, 0.25) > np.log(0.02)
    assert log_pvalue(20, 0.25) == pytest.approx(log_pvalue(20, 0), rel=0.02)
