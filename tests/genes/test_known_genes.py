"""What a cancer type learns from the genes that its pool calls."""

import numpy as np

import mutsift
from mutsift.drivers.backgrounds import fit_backgrounds
from mutsift.drivers.genes.fit import fit_genes
from support import TEST_DATA


def test_the_pools_genes_gain_probability_but_no_qvalue(toy_reference):
    reference = mutsift.open_reference(toy_reference)
    cohort = mutsift.read_cohort(TEST_DATA / "cohort.maf", reference)
    pooled = fit_genes(cohort, fit_backgrounds(cohort))
    few = cohort.subset(cohort.patient_of_sample < 15, "few")
    backgrounds = fit_backgrounds(few)
    alone, within = (fit_genes(few, backgrounds, pool) for pool in (None, pooled))
    assert np.array_equal(alone.qvalue, within.qvalue)
    in_doubt = pooled.is_driver & (alone.probability < 0.99)
    assert in_doubt.any() and (within.probability > alone.probability)[in_doubt].all()
    assert (within.probability <= alone.probability)[~pooled.is_driver].all()
