from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from Bio.Seq import reverse_complement
from hypothesis import given, settings
from hypothesis import strategies as st

from mutsift.reference.changes import Changes
from mutsift.reference.contexts import CHANNELS
from mutsift.simulation.cohort import SMOKING, CancerType, CohortSimulator, choose_drivers
from mutsift.simulation.genome import GenomePlan, simulate_genome

GENOME = simulate_genome(replace(GenomePlan(), genes=20, contigs=("1",), codons=250), seed=3)
REFERENCE = GENOME.reference()
TEXT = GENOME.sequence("1").tobytes().decode()
UNIFORM = CohortSimulator(REFERENCE)
LUNG = CancerType("lung", SMOKING, burden=40, spread=0)


def channel(position, alt):
    context = TEXT[position - 2 : position + 1]
    if context[1] in "AG":
        context, alt = reverse_complement(context), reverse_complement(alt)
    return f"{context[0]}[{context[1]}>{alt}]{context[2]}"


def assert_poisson(observed, expected):
    """Pearson's statistic is within four standard deviations of its mean."""
    statistic = ((observed - expected) ** 2 / expected).sum()
    assert abs(statistic - len(expected)) < 4 * np.sqrt((2 + 1 / expected).sum())


def test_passengers_follow_the_spectrum_at_every_locus():
    exons = GENOME.exons.sort_values("start")
    loci = set()
    for _, rows in exons.groupby("gene"):
        for start, end in zip(rows["start"], rows["end"], strict=True):
            low = start - 2 * (start > rows["start"].min())
            loci.update(range(low, end + 1 + 2 * (end < rows["end"].max())))
    possible = [(at, alt) for at in sorted(loci) for alt in "ACGT" if alt != TEXT[at - 1]]
    rate = dict(zip(CHANNELS, LUNG.spectrum, strict=True))
    weight = np.array([rate[channel(*change)] for change in possible])
    expected = 5000 * -np.expm1(-LUNG.burden * weight / weight.sum())

    drawn = UNIFORM.draw(5000, [LUNG]).mutations
    counts = Counter(zip(drawn["pos"], drawn["alt"], strict=True))
    observed = np.array([counts[change] for change in possible])
    assert observed.sum() == len(drawn)
    assert_poisson(observed, expected)
    assert observed.sum() == pytest.approx(expected.sum(), rel=0.01)


def test_varied_rates_are_those_that_the_simulator_states():
    simulator = CohortSimulator(REFERENCE, gene_shape=2, site_shape=3, seed=5)
    spectrum = np.random.default_rng(0).uniform(0.2, 3, 1536)
    drawn = simulator.draw(5000, [replace(LUNG, spectrum=spectrum)]).mutations
    sites = np.flatnonzero(simulator.site_factor[: REFERENCE.splice_bounds[-1]])
    ids = Changes.possible_at(REFERENCE, sites, "nucleotide").ids
    rates = simulator.rates(ids, spectrum)
    observed = np.bincount(drawn["substitution"], minlength=ids.max() + 1)[ids]
    assert rates.sum() == pytest.approx(1)
    assert_poisson(observed, 5000 * -np.expm1(-LUNG.burden * rates))
    within_gene = simulator.site_factor[sites] / simulator.gene_factor[REFERENCE.gene_of(sites)]
    assert within_gene.var() == pytest.approx(1 / 3, rel=0.1)


def test_burdens_are_log_normal_and_hypermutators_stand_out():
    kind = replace(LUNG, burden=5, spread=0.7, hypermutators=0.05, hypermutation=10)
    cohort = UNIFORM.draw(6000, [kind])
    rows = cohort.mutations["sample"].value_counts(sort=False).to_numpy()
    is_hyper = cohort.patients["is_hypermutator"].to_numpy()
    assert is_hyper.mean() == pytest.approx(0.05, abs=0.01)
    assert np.log(cohort.patients["burden"][~is_hyper]).std() == pytest.approx(0.7, rel=0.05)
    assert rows[~is_hyper].mean() == pytest.approx(5, rel=0.05)
    assert rows[is_hyper].mean() == pytest.approx(50, rel=0.15)


@settings(max_examples=15)
@given(patients=st.integers(1, 60), seed=st.integers(0, 1000))
def test_drivers_are_in_exactly_the_planted_number_of_patients(patients, seed):
    drivers = choose_drivers(REFERENCE, patients, 2, 2, top_frequency=0.9, seed=seed)
    cohort = UNIFORM.draw(patients, drivers=drivers, seed=seed)
    rows = cohort.mutations
    assert not rows.duplicated(["sample", "pos", "alt"]).any()
    assert [TEXT[at - 1] for at in rows["pos"]] == rows["ref"].tolist()
    carriers = Counter(rows["substitution"][rows["is_driver"]])
    assert [carriers[each] for each in drivers["substitution"]] == drivers["patients"].tolist()
    assert "silent" not in set(cohort.planted["consequence"])


def test_the_seed_alone_decides_the_cohort():
    first = UNIFORM.draw(5, seed=1).mutations
    assert not first.equals(UNIFORM.draw(5, seed=2).mutations)
    pd.testing.assert_frame_equal(first, UNIFORM.draw(5, seed=1).mutations)


def test_a_driver_cannot_be_in_more_patients_than_there_are():
    with pytest.raises(ValueError, match="more than all 3 patients"):
        UNIFORM.draw(3, drivers=choose_drivers(REFERENCE, 1000, 1, 1))
