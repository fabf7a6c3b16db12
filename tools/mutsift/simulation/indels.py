"""Indels and doublets for a simulated cohort: slippage in repeats, ultraviolet light, and drivers.

cohort = CohortSimulator(reference).draw(500, seed=1)
calls = IndelSimulator(reference, site_shape=2).draw(cohort.patients, seed=1)
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from mutsift.arrays import Array, expand_ranges, merge_intervals, run_starts
from mutsift.reference.alleles import Alleles, genome_bases
from mutsift.reference.changes import Changes, labelled
from mutsift.reference.codons import MISSENSE, Impact
from mutsift.reference.contexts import BASES, N
from mutsift.reference.contigs import split_locus
from mutsift.reference.events import Events
from mutsift.reference.index import Reference
from mutsift.reference.sequences import Sequences
from mutsift.runtime import generator_for
from mutsift.simulation.cohort import CANCER_TYPES, CancerType, gamma_factors, log_normal_factors

# Each further base of a run multiplies its rate, up to this length: 10,000-fold without repair.
LONGEST_RUN, SLIPPAGE, UNREPAIRED_SLIPPAGE = 7, 2.5, 4.65
UNREPAIRED_BURDEN = 25
SLIPS, INSERTIONS = 0.65, 0.25  # shares of the indels
LONGEST_INDEL = 18
SITE = ["chrom", "pos", "ref", "alt"]

_C, _G, _T = map(BASES.index, "CGT")


class IndelSimulator:
    """A fixed landscape of rates, as in `CohortSimulator`. Each run of one base is a site."""

    def __init__(
        self,
        reference: Reference,
        site_shape: float | None = None,
        seed: int = 0,
        log_normal: bool = False,
    ) -> None:
        random, runs = generator_for(seed, "indel landscape"), reference.intervals
        factors = log_normal_factors if log_normal else gamma_factors
        starts, ends = merge_intervals(runs.start, runs.start + runs.length)
        loci, stretch = expand_ranges(starts, ends - starts)
        bases = genome_bases(reference, loci)
        first = np.flatnonzero(run_starts(stretch, bases))
        self.reference = reference
        self.runs, self.run_lengths = loci[first], np.diff(first, append=len(loci))
        self.run_factors = factors(random, site_shape, len(first)) * (bases[first] != N)
        self._roomy = loci[loci + LONGEST_INDEL <= ends[stretch]]
        is_pair = (bases[:-1] == bases[1:]) & np.isin(bases[1:], [_C, _G]) & (np.diff(loci) == 1)
        self._pairs = loci[:-1][is_pair]
        self._pair_factors = factors(random, site_shape, len(self._pairs))

    def draw(
        self,
        patients: pd.DataFrame,
        cancer_types: Sequence[CancerType] = CANCER_TYPES,
        drivers: pd.DataFrame | None = None,
        seed: int = 0,
    ) -> pd.DataFrame:
        """The calls of a `SimulatedCohort`'s patients; `drivers` is like `choose_indel_drivers`'s.

        It has `sample`, `cancer_type`, `chrom`, `pos`, `ref`, `alt`, `vaf` and `is_driver`.
        """
        random = generator_for(seed, "indels")
        kind = pd.DataFrame(cancer_types).set_index("name").loc[patients["cancer_type"]]
        burden = patients["burden"].to_numpy()
        indels = burden * kind["indels"].to_numpy()
        is_deficient = random.random(len(patients)) < kind["repair_deficient"].to_numpy()
        processes = (
            (indels * SLIPS, lambda n: self._slips(random, n, SLIPPAGE)),
            (
                indels * is_deficient * UNREPAIRED_BURDEN,
                lambda n: self._slips(random, n, UNREPAIRED_SLIPPAGE),
            ),
            (indels * (1 - SLIPS), lambda n: self._longer(random, n)),
            (burden * kind["doublets"].to_numpy(), lambda n: self._doublets(random, n)),
        )
        parts = []
        if drivers is not None:
            carriers = [random.permutation(len(patients))[:n] for n in drivers["patients"]]
            rows = drivers[SITE].take(np.repeat(np.arange(len(drivers)), drivers["patients"]))
            parts.append(rows.assign(patient=np.concatenate(carriers), is_driver=True))
        for rates, make in processes:
            owner = np.repeat(np.arange(len(patients)), random.poisson(rates))
            rows = _calls(self.reference, make(len(owner)))
            parts.append(rows.assign(patient=owner, is_driver=False))
        calls = pd.concat(parts).drop_duplicates(["patient", *SITE])
        calls = calls.sort_values(["patient", "chrom", "pos"], kind="stable", ignore_index=True)
        owners = patients[["sample", "cancer_type"]].take(calls["patient"]).reset_index(drop=True)
        is_clonal = random.random(len(calls)) < np.where(calls["is_driver"], 0.92, 0.6)
        vaf = random.uniform(0.25, 0.45, len(calls)) * np.where(is_clonal, 1, 0.45)
        return owners.join(calls[SITE]).assign(vaf=vaf, is_driver=calls["is_driver"])

    def _slips(self, random: np.random.Generator, count: int, growth: float) -> Alleles:
        weights = self.run_factors * growth ** np.minimum(self.run_lengths, LONGEST_RUN)
        start = random.choice(self.runs, count, p=weights / weights.sum())
        return _plain(self.reference, start, np.ones(count, int), random.random(count) < INSERTIONS)

    def _longer(self, random: np.random.Generator, count: int) -> Alleles:
        length = np.minimum(1 + random.geometric(0.25, count), LONGEST_INDEL)
        start = random.choice(self._roomy, count)
        return _plain(self.reference, start, length, random.random(count) < INSERTIONS)

    def _doublets(self, random: np.random.Generator, count: int) -> Alleles:
        """CC>TT, on either strand."""
        weights = self._pair_factors.astype(float)
        start = random.choice(self._pairs, count, p=weights / weights.sum())
        ref = _bases_at(self.reference, start, np.full(count, 2))
        new = np.where(ref.codes == _C, _T, 3 - _T).astype(np.uint8)
        return Alleles.of(start, ref, Sequences(new, ref.lengths))


def _bases_at(reference: Reference, start: Array, length: Array) -> Sequences:
    return Sequences.read(lambda rows, k: genome_bases(reference, start[rows] + k), length)


def _plain(reference: Reference, start: Array, length: Array, is_copy: Array) -> Alleles:
    """The bases from each locus on, lost or doubled."""
    lost, copied = (_bases_at(reference, start, length * each) for each in (~is_copy, is_copy))
    return Alleles.of(start, lost, copied)


def _calls(reference: Reference, alleles: Alleles) -> pd.DataFrame:
    chrom = labelled(split_locus(alleles.start)[0], reference.contigs.names)
    table = pa.table({"chrom": chrom, **alleles.columns()}).to_pandas()
    return table.astype(dict.fromkeys(["chrom", "ref", "alt"], "str"))


def choose_indel_drivers(
    reference: Reference, substitutions: pd.DataFrame, patients: int, seed: int = 0
) -> pd.DataFrame:
    """Drivers in the genes of `choose_drivers`: their names, calls, `patients` and `role`.

    Each suppressor gets scattered frameshifts. The oncogenes take turns: one recurrent in-frame
    deletion; many different duplications in one region; a doublet at the commonest hotspot.
    """
    random = generator_for(seed, "indel drivers")
    changes = Changes(reference, substitutions["substitution"].to_numpy())
    leading = substitutions.assign(gene=changes.gene, site=changes.site)
    leading = leading[changes.consequence == MISSENSE].drop_duplicates("gene")
    exons, parts, oncogenes = reference.intervals, [], 0
    for gene, role, hotspot in leading[["gene", "role", "site"]].itertuples(index=False):
        own = np.flatnonzero(reference.gene_of(exons.site) == gene)
        exon = own[exons.length[own].argmax()]
        first, room = exons.start[exon] + 3, exons.length[exon] - LONGEST_INDEL - 6
        oncogenes += role == "oncogene"
        if role == "suppressor":
            start, length = first + random.integers(0, room, 8), random.choice([1, 1, 2, 4], 8)
            alleles, share = _plain(reference, start, length, random.random(8) < 0.3), 0.004
        elif oncogenes % 3 == 1:
            start = first + random.integers(0, room, 1)
            alleles, share = _plain(reference, start, np.array([15]), np.array([False])), 0.06
        elif oncogenes % 3 == 2:
            start = first + random.integers(0, room - 15) + random.integers(0, 15, 10)
            length = 3 * random.integers(2, 7, 10)
            alleles, share = _plain(reference, start, length, np.ones(10, bool)), 0.001
        else:
            alleles, share = _doublets_beyond_snvs(reference, hotspot).take(slice(1)), 0.03
        events, _ = Events.of_alleles(reference, alleles.aligned(reference))
        suits = (events.impact == Impact.TRUNCATING) == (role == "suppressor")
        events = events.take(suits & (events.gene == gene))
        parts.append(
            pa.table(events.columns())
            .to_pandas()
            .assign(patients=1 + random.binomial(patients - 1, share, len(events)), role=role)
        )
    text = dict.fromkeys(["gene", "transcript", "consequence", "chrom", "ref", "alt"], "str")
    return pd.concat([part.astype(text) for part in parts], ignore_index=True)


def _doublets_beyond_snvs(reference: Reference, site: int) -> Alleles:
    """The missense doublets at a site that no single substitution could match."""
    start = np.repeat(reference.intervals.loci(np.array([site])) - np.array([1, 0]), 16)
    ref = _bases_at(reference, start, np.full(len(start), 2))
    pairs = np.tile(np.indices((4, 4), np.uint8).reshape(2, -1).T.ravel(), 2)
    alleles = Alleles.of(start, ref, Sequences(pairs, ref.lengths))
    events, allele = Events.of_alleles(reference, alleles)
    return alleles.take(allele[(events.consequence == MISSENSE) & (events.twin < 0)])
