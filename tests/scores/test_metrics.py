import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from mutsift.drivers.thresholds import Thresholds
from mutsift.evaluation.evaluate import calibrate
from mutsift.evaluation.metrics import Ranking, measure, resampled_weights
from mutsift.stats.adjustment import benjamini_hochberg

labelled_scores = st.lists(st.tuples(st.integers(1, 12), st.booleans()), min_size=2, max_size=60)


def plain_metrics(scores, labels):
    """Threshold by threshold, from the definitions."""
    drivers, passengers = scores[labels], scores[~labels]
    area = np.mean([(d > p) + (d == p) / 2 for d in drivers for p in passengers])
    precision = np.mean([labels[scores >= d].mean() for d in drivers])
    calls = [scores >= cut for cut in np.unique(scores)[1:]]
    mcc = max([0, *(np.corrcoef(call, labels)[0, 1] for call in calls)])
    allowed = [call for call in calls if call[~labels].sum() * 10 <= len(passengers)]
    return [area, precision, mcc, max([0, *(call[labels].mean() for call in allowed)])]


def arrays(rows):
    scores, labels = map(np.array, zip(*rows, strict=True))
    assume(0 < labels.sum() < len(labels))
    return scores.astype(float), labels


@given(labelled_scores)
def test_metrics_follow_their_definitions_on_the_data_and_on_resamples(rows):
    scores, labels = arrays(rows)
    draws = measure([scores], labels, 3, np.random.default_rng(0))[:, 0]
    (weights,) = resampled_weights(labels, 3, np.random.default_rng(0))
    assert (weights[:, labels].sum(axis=1) == labels.sum()).all()
    for found, times in zip(draws, [1, *weights], strict=True):
        expected = plain_metrics(np.repeat(scores, times), np.repeat(labels, times))
        assert found == pytest.approx(expected)


def test_rows_without_a_score_are_left_out_and_one_label_gives_no_metric():
    labels = np.array([True, True, False, False])
    assert Ranking.of(np.array([2, np.nan, 1, 3]), labels).curve().metrics()[0] == 0.5
    assert np.isnan(Ranking.of(np.array([2, 1, np.nan, np.nan]), labels).curve().metrics()).all()


def test_the_bootstrap_spreads_as_delong_says():
    generator = np.random.default_rng(3)
    labels = np.arange(600) < 200
    scores = generator.normal(labels)
    wins = scores[labels, None] > scores[~labels]
    delong = np.sqrt(wins.mean(axis=1).var() / 200 + wins.mean(axis=0).var() / 400)
    assert measure([scores], labels, 2_000, generator)[1:, 0, 0].std() == pytest.approx(
        delong, 0.06
    )


@given(labelled_scores)
def test_calibrated_thresholds_make_the_calls_that_they_promise(rows):
    scores, labels = arrays(rows)
    _, _, mcc, sensitivity = plain_metrics(scores, labels)
    table = calibrate(-scores, labels, 100).set_index("rule")
    assert table.empty == (mcc < 1e-12)
    if not table.empty:
        assert np.corrcoef(-scores <= table["log10_bscore"]["best_mcc"], labels)[
            0, 1
        ] == pytest.approx(mcc)
        called = -scores <= table["log10_bscore"]["10_fpr"]
        assert called[labels].mean() == pytest.approx(sensitivity)
        assert called[~labels].mean() <= 0.1
        assert table["log10_bscore"].is_monotonic_increasing


def test_a_site_that_nobody_sequenced_is_no_passenger():
    calls = Thresholds(-4, -2).calls(np.array([-4, -3, -1, 0, 0]), np.array([9, 9, 9, 9, 0]))
    assert calls.to_pylist() == [
        "driver",
        "potential_driver",
        "passenger",
        "passenger",
        "not_significant",
    ]


@given(
    st.lists(
        st.tuples(st.integers(0, 3), st.sampled_from([0, 1e-9, 1e-3, 0.01, 0.04, 0.3, 1])),
        max_size=30,
    )
)
def test_gene_qvalues_are_benjamini_hochberg_over_all_possible_changes(rows):
    gene, bscore = (
        np.array([row[0] for row in rows], int),
        np.array([row[1] for row in rows], float),
    )
    possible = np.array([30, 45, 200, 31])
    found = benjamini_hochberg(gene, bscore, possible)
    for index, tests in enumerate(possible):
        own = bscore[gene == index]
        expected = stats.false_discovery_control(np.append(own, np.ones(tests - len(own))))
        assert found[gene == index] == pytest.approx(expected[: len(own)], rel=1e-12, abs=0)
