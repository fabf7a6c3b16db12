"""`vaf` and `flags`: what the carriers' read fractions say against a change."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mutsift
from calls_support import benchmark, everything, reference
from mutsift.drivers.flags import quantiles
from mutsift.reference.codons import MISSENSE

CARRIERS = 50
# Each planted change's fraction, from that of a clonal mutation in the same tumour.
FRACTIONS = {
    "clonal": lambda clonal, random: clonal,
    "other allele lost": lambda clonal, random: clonal / (1 - clonal),
    "resistance": lambda clonal, random: clonal * random.uniform(0.1, 0.9, len(clonal)),
    "artefact": lambda clonal, random: np.full(len(clonal), 0.04),
    "germline": lambda clonal, random: np.full(len(clonal), 0.5),
}


@cache
def drawn():
    """Mutations in tumours of 30% to 90% purity, and each planted change in a gene of its own."""
    missense = everything("codon").take(everything("codon").consequence == MISSENSE)
    ids = [missense.ids[missense.gene == 10 + n][100] for n in range(len(FRACTIONS))]
    drivers = pd.DataFrame({"substitution": ids, "patients": CARRIERS})
    simulator = benchmark.simulator_for(reference(), "gamma")
    cohort = simulator.draw(200, benchmark.cancer_types(reference()), drivers)
    mutations, random = cohort.mutations, np.random.default_rng(0)
    clonal = random.uniform(0.15, 0.45, 200)[mutations["sample"].cat.codes]
    vaf = clonal * np.minimum(random.uniform(0.2, 2, len(clonal)), 1)
    for substitution, fraction in zip(ids, FRACTIONS.values(), strict=True):
        rows = (mutations["substitution"] == substitution).to_numpy()
        vaf[rows] = fraction(clonal[rows], random)
    return mutations.assign(vaf=vaf), cohort.planted.set_index(pd.Index(list(FRACTIONS)))


def planted_rows(scores):
    names = drawn()[1][["gene", "mutation"]].astype(str)
    return names.merge(scores.table, how="left").set_index(names.index)


@given(st.lists(st.tuples(st.integers(0, 5), st.one_of(st.none(), st.integers(0, 1000)))))
def test_quantiles_agree_with_pandas(rows):
    table = pd.DataFrame(rows, columns=["owner", "vaf"], dtype=float)
    owner, vaf = table["owner"].to_numpy(int), table["vaf"] / 1000
    _, found = quantiles(owner, vaf.to_numpy(), 6, 0.5, 0.75)
    for share, values in zip((0.5, 0.75), found, strict=True):
        wanted = vaf.groupby(owner).quantile(share).reindex(range(6))
        np.testing.assert_allclose(values, wanted, atol=1e-6)


@pytest.mark.parametrize("level", ["codon", "nucleotide"])
def test_artefacts_and_germline_variants_lose_their_call_and_real_changes_keep_it(level):
    cohort = benchmark.as_cohort(reference(), drawn()[0])
    scores = mutsift.score_mutations(cohort, level=level)
    rows = planted_rows(scores)
    assert rows["flags"].tolist() == ["", "", "", "artefact", "germline"]
    assert rows["call"].tolist() == ["driver"] * 3 + ["not_significant"] * 2
    assert rows["in_selected_gene"].tolist() == [True] * 3 + [False] * 2
    assert rows["driver_probability"].tolist()[3:] == [0, 0]
    assert scores.summary["all"]["flags"]["artefact"] == 1
    clonal = cohort.hits["vaf"][cohort.hits["substitution"] == drawn()[1]["substitution"]["clonal"]]
    assert rows["vaf"]["clonal"] == pytest.approx(clonal.median(), abs=0.001)


def test_without_read_counts_nothing_is_flagged():
    cohort = benchmark.as_cohort(reference(), drawn()[0].drop(columns="vaf"))
    scores = mutsift.score_mutations(cohort)
    assert scores.table["vaf"].isna().all() and (scores.table["flags"] == "").all()
    assert (planted_rows(scores)["call"] == "driver").all()


def test_a_founding_driver_of_pure_tumours_is_not_taken_for_germline():
    mutations = drawn()[0]
    cohort = benchmark.as_cohort(reference(), mutations.assign(vaf=0.48))
    assert (planted_rows(mutsift.score_mutations(cohort))["flags"] == "").all()
