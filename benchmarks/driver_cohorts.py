"""The cohorts on which driver calls are judged: simulated ones with a known truth, and real ones.

A simulated cohort goes through a file and `read_cohort`, as a user's does.
"""

import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

import mutsift
from mutsift.reference.changes import Changes
from mutsift.reference.codons import SLOTS, Impact
from mutsift.runtime import generator_for
from mutsift.simulation.cohort import CANCER_TYPES, CohortSimulator
from mutsift.simulation.genome import GenomePlan, simulate_genome

# A shape is 1 over the variance of the rates. The background assumes gamma tails.
LANDSCAPES = {
    "gamma": {"gene_shape": 3, "site_shape": 1},
    "log-normal": {"gene_shape": 3, "site_shape": 3, "log_normal": True},
    "steep": {"gene_shape": 1.5, "site_shape": 1, "log_normal": True},
}
# Mutations for each patient and million coding bases: about three times the mean of TCGA.
BURDEN = 26
DEPTH = 80


@cache
def simulated_reference(genes):
    return simulate_genome(replace(GenomePlan(), genes=genes, isoforms=0), seed=5).reference()


def simulator_for(reference, landscape, seed=0):
    return CohortSimulator(reference, **LANDSCAPES[landscape], seed=seed)


def cancer_types(reference, kinds=CANCER_TYPES, hypermutators=0.02):
    """The types with a mean of `BURDEN`. A hypermutator has 30 times the mutations."""
    kinds = [replace(kind, hypermutators=hypermutators) for kind in kinds]
    now = np.mean([k.burden * (1 + k.hypermutators * (k.hypermutation - 1)) for k in kinds])
    wanted = BURDEN * reference.coding_bounds[-1] / 1e6
    return [replace(kind, burden=kind.burden * wanted / now) for kind in kinds]


def as_cohort(reference, mutations, without_silent=False):
    """`vaf`, where the mutations have it, gets the noise of `DEPTH` reads."""
    if without_silent:
        impact = Changes(reference, mutations["substitution"].to_numpy()).impact
        mutations = mutations[impact != Impact.SILENT]
    table = mutations[["sample", "chrom", "pos", "ref", "alt"]]
    if "vaf" in mutations:
        reads = np.random.default_rng(0).binomial(DEPTH, mutations["vaf"])
        table = table.assign(vaf=np.maximum(reads, 1) / DEPTH)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "mutations.csv")
        csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), path)
        return mutsift.read_cohort(path, reference)


def with_germline(simulator, patients, seed, share=0.05):
    """Mutations without selection, of which a share are inherited variants that patients share."""
    reference, random = simulator.reference, generator_for(seed, "germline")
    kinds = cancer_types(reference)
    rows = share * patients * BURDEN * reference.coding_bounds[-1] / 1e6
    # Variants arise as mutations do, and the rarer they are, the more of them there are.
    pool = simulator.draw(patients, kinds, seed=seed, prefix="G").mutations["substitution"].unique()
    frequency = np.exp(random.uniform(np.log(1e-3), np.log(0.05), len(pool)))
    variants = pd.DataFrame(
        {"substitution": random.permutation(pool), "patients": random.binomial(patients, frequency)}
    )
    variants = variants[variants["patients"].cumsum() <= rows]
    mutations = simulator.draw(patients, kinds, variants, seed).mutations
    return mutations.assign(vaf=mutations["vaf"].mask(mutations["is_driver"], 0.5))


def with_selection(simulator, patients, share, seed, by_codon=False, genes=20):
    """A cohort in which a share of some genes' non-silent changes occur 10 to 100 times as often.

    Also the ids of those protein changes. A `share` of None differs by gene, from 0.01 to 0.6.
    """
    reference, random = simulator.reference, generator_for(seed, "selection")
    # A change in two genes is rightly called in both, but would be listed as selected in one.
    shared = reference.gene_of(reference.intervals.locate(reference.intervals.repeats().start)[1])
    chosen = random.choice(np.setdiff1d(np.arange(len(reference.genes)), shared), genes, False)
    routes = Changes.possible_at(reference, np.sort(reference.sites_of(chosen)), "nucleotide")
    routes = routes.take(routes.has_context & (routes.impact != Impact.SILENT))
    ids = Changes.of_substitutions(reference, routes.ids, "codon").ids
    change, unit = (pd.factorize(each)[0] for each in (ids, ids // SLOTS if by_codon else ids))

    shares = np.exp(random.uniform(np.log(0.01), np.log(0.6), len(reference.genes)))
    is_selected = random.random(len(ids))[unit] < (share or shares[routes.gene])
    strength = np.exp(random.uniform(np.log(10), np.log(100), len(ids)))[change]
    kinds = cancer_types(reference, hypermutators=0)
    rate = np.mean([simulator.rates(routes.ids, k.spectrum) * k.burden for k in kinds], axis=0)
    carriers = random.binomial(patients, -np.expm1(-rate * (strength - 1) * is_selected))
    drivers = pd.DataFrame({"substitution": routes.ids, "patients": carriers})[carriers > 0]
    mutations = simulator.draw(patients, kinds, drivers, seed).mutations
    return as_cohort(reference, mutations), np.unique(ids[is_selected])


def real_cohorts(data, reference):
    folder = data / "cohorts" / "msk-impact"
    return {
        "MSK-IMPACT": mutsift.read_cohort(
            folder / "MSK-IMPACT-2017.maf.gz",
            reference,
            samples=folder / "MSK-IMPACT-2017.clinical_sample.txt.gz",
            panel=folder / "MSK-IMPACT.gene_panel_impact410.txt",
        ),
        "TCGA": mutsift.read_cohort(
            sorted((data / "cohorts" / "tcga").iterdir()), reference, by_file=True
        ),
    }


def part_of(cohort, is_member):
    """The cohort of the patients in a mask."""
    return cohort.subset(is_member[cohort.patient_of_sample], cohort.name)


def halves_of(cohort, seed):
    is_first = generator_for(seed, cohort.name).permutation(len(cohort.patients)) % 2 == 0
    return part_of(cohort, is_first), part_of(cohort, ~is_first)
