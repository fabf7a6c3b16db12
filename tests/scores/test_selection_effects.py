"""Protein effects as a term of the prior."""

import numpy as np
import pandas as pd
import pytest

import mutsift
from calls_support import benchmark, cohort_of, everything, reference
from mutsift.drivers.scores import score_changes
from mutsift.effects.effects import Effects
from mutsift.reference.codons import MISSENSE

# Genes 0 to 9 are selected, and genes 5 to 14 have effects.
SELECTED, WITH_EFFECTS = np.arange(10), np.arange(5, 15)


@pytest.fixture(scope="module")
def case():
    """Damaging changes are the selected ones. The tables hold all changes of fifteen genes."""
    changes, random = (
        everything("codon").take(everything("codon").gene < 15),
        np.random.default_rng(0),
    )
    damage = random.normal(size=len(changes))
    is_selected = (
        np.isin(changes.gene, SELECTED) & (changes.consequence == MISSENSE) & (damage > 0.8)
    )
    carriers = random.poisson(0.25 * is_selected)
    drivers = pd.DataFrame({"substitution": changes.ids, "patients": carriers})[carriers > 0]
    simulator = benchmark.simulator_for(reference(), "gamma")
    cohort = cohort_of(simulator.draw(600, benchmark.cancer_types(reference()), drivers))
    has_effect = np.isin(changes.gene, WITH_EFFECTS)
    effects = Effects.from_changes(changes.take(has_effect), damage[has_effect])
    plain, informed = (
        pd.DataFrame(score_changes(mutsift.fit_model(cohort, effects=each).pooled, changes))
        for each in (None, effects)
    )
    return changes, is_selected, plain, informed


def test_changes_without_an_effect_keep_every_score(case):
    _, _, plain, informed = case
    without = informed["effect"].isna()
    assert "effect" not in plain and (plain["call"][without] == "driver").any()
    pd.testing.assert_frame_equal(informed.loc[without, plain.columns], plain[without])


def test_effects_rank_unseen_changes_where_the_gene_is_selected_and_only_there(case):
    changes, is_selected, plain, informed = case
    rows = informed["effect"].notna() & (informed["observed"] == 0)
    in_selected, gain = np.isin(changes.gene, SELECTED), informed["selection"] / plain["selection"]
    assert gain[rows & is_selected].median() > 3 * gain[rows & in_selected & ~is_selected].median()
    assert gain[rows & ~in_selected].median() == pytest.approx(1, abs=0.1)
    assert (informed["call"][~in_selected] != "driver").all()
    errors = [
        (t["driver_probability"] - is_selected)[informed["effect"].notna() & (t["observed"] > 0)]
        .abs()
        .mean()
        for t in (plain, informed)
    ]
    assert errors[1] < errors[0]


def test_priority_is_log_selection_plus_effect(case):
    table = case[3]
    wanted = np.log(table["selection"]) + table["effect"].fillna(0)
    np.testing.assert_allclose(table["priority"], wanted, atol=1e-5)
