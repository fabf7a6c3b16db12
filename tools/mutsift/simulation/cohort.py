"""Cohorts with known rates, made-up spectra and planted drivers, on any reference.

simulator = CohortSimulator(reference, gene_shape=4, site_shape=8)
cohort = simulator.draw(500, drivers=choose_drivers(reference, 500), seed=1)
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from mutsift.arrays import Array, expand_ranges, run_starts, stable_order
from mutsift.reference.changes import Changes
from mutsift.reference.codons import MISSENSE, SLOTS, SPLICE, Impact
from mutsift.reference.contexts import CHANNELS, NO_CHANNEL, OUTER_PAIRS, WIDE_CHANNEL
from mutsift.reference.index import Reference
from mutsift.runtime import generator_for

# Sites fall into one class for each five-base context with a pyrimidine at its centre.
_FLANKS = 16 * OUTER_PAIRS
_CLASSES = 2 * _FLANKS
_WIDE = np.arange(len(CHANNELS) * OUTER_PAIRS)
_CLASS_OF_WIDE = _WIDE // (3 * _FLANKS) * _FLANKS + _WIDE % _FLANKS
_WIDE_BY_ALT = WIDE_CHANNEL.reshape(-1, 4)
# Sites without a context fall into one last class, which is never drawn.
_CLASS_OF_CODE = np.append(_CLASS_OF_WIDE, _CLASSES).astype(np.int16)[_WIDE_BY_ALT.max(axis=1)]

SHORTEST_DRIVER_GENE = 150  # codons


def spectrum(rates: dict[str, float]) -> Array:
    """Rate 1 for every channel, but for those that match a pattern; the last match holds."""
    result = np.ones(len(CHANNELS))
    for pattern, rate in rates.items():
        result[[bool(re.search(pattern, channel)) for channel in CHANNELS]] = rate
    return result


AGEING = spectrum({"T>[AG]": 0.5, "T>C": 1.5, "C>T": 3, r"C>T\]G": 35})
ULTRAVIOLET = spectrum({"C>T": 2, r"C>T\]G": 12, r"C\[C>T": 22, r"T\[C>T": 40, r"T\[C>T\]G": 90})
APOBEC = spectrum({"C>T": 3, r"C>T\]G": 18, r"T\[C>[GT]": 14, r"T\[C>[GT]\][AT]": 32})
SMOKING = spectrum({"T>G": 0.4, "C>[GT]": 2, "C>A": 7, r"C\[C>A": 12, r"C>[AT]\]G": 16})
PROOFREADING = spectrum({r"C>T\]G": 15, r"T\[T>G\]T": 25, r"T\[C>A\]T": 90, r"T\[C>T\]G": 150})


@dataclass(frozen=True, eq=False)
class CancerType:
    """`spectrum` is a relative rate for each of the 96 channels, or the 1,536 wide channels.

    A patient's burden, the expected number of passengers, is log-normal with mean `burden` and
    log-scale deviation `spread`. In a share `hypermutators` of patients it is `hypermutation` times
    that, with the spectrum of failed proofreading.

    The rest is for `IndelSimulator`: the indels and the CC>TT doublets for each SNV, and the share
    of patients who lack mismatch repair.
    """

    name: str
    spectrum: Array
    burden: float = 100
    spread: float = 0.8
    hypermutators: float = 0
    hypermutation: float = 30
    indels: float = 0.05
    doublets: float = 0
    repair_deficient: float = 0


CANCER_TYPES = (
    CancerType("bladder", APOBEC, burden=160),
    CancerType("colon", AGEING, burden=90, repair_deficient=0.15),
    CancerType("lung", SMOKING, burden=220),
    CancerType("skin", ULTRAVIOLET, burden=330, indels=0.01, doublets=0.03),
)


@dataclass(frozen=True, eq=False)
class SimulatedCohort:
    """A cohort and the truth about it.

    `patients` has `sample`, `cancer_type`, `burden` and `is_hypermutator`, and includes those
    without mutations. `mutations` has `sample`, `cancer_type`, `chrom`, `pos`, `ref`, `alt`, `vaf`,
    `substitution` and `is_driver`. `planted` is the given drivers, with their names and positions.
    """

    patients: pd.DataFrame
    mutations: pd.DataFrame
    planted: pd.DataFrame


class CohortSimulator:
    """A reference with a fixed landscape of rates: slow to prepare, quick to draw from.

    Each gene's and each site's rate is multiplied by a gamma variable of mean 1 and the given
    shape; the smaller the shape, the more rates vary. A locus in two genes mutates as one site.
    `log_normal` keeps the variances, with a longer tail than the calls' model assumes.
    """

    def __init__(
        self,
        reference: Reference,
        gene_shape: float | None = None,
        site_shape: float | None = None,
        seed: int = 0,
        log_normal: bool = False,
    ) -> None:
        random = generator_for(seed, "landscape")
        self.reference = reference
        factors = log_normal_factors if log_normal else gamma_factors
        self.gene_factor = factors(random, gene_shape, len(reference.genes))
        self.site_factor = factors(random, site_shape, len(reference.codes))
        sizes = np.concatenate([np.diff(reference.coding_bounds), np.diff(reference.splice_bounds)])
        self.site_factor[: sizes.sum()] *= np.repeat(np.tile(self.gene_factor, 2), sizes)
        repeats = reference.intervals.repeats()
        self.site_factor[expand_ranges(repeats.lowest_site, repeats.length)[0]] = 0

        site_class = _CLASS_OF_CODE[reference.codes]
        self._sites = np.argsort(site_class, kind="stable").astype(np.int32)
        self._cumulative = np.cumsum(self.site_factor[self._sites], dtype=np.float64)
        ends = np.cumsum(np.bincount(site_class, minlength=_CLASSES + 1))[:_CLASSES]
        bounds = np.append(0, np.where(ends > 0, self._cumulative[ends - 1], 0))
        self._floor, self._weight = bounds[_CLASS_OF_WIDE], np.diff(bounds)[_CLASS_OF_WIDE]

    def rates(self, substitutions: Array, spectrum: Array) -> Array:
        """Per unit of burden: a patient has a passenger with chance `1 - exp(-burden * rate)`."""
        intervals = self.reference.intervals
        query, site = intervals.locate(intervals.loci(substitutions >> 2))
        factor = np.bincount(query, self.site_factor[site], len(substitutions))
        wide = self.reference.wide_channel(substitutions)
        return np.where(wide == NO_CHANNEL, 0, factor * self._unit_rates(spectrum)[wide])

    def draw(
        self,
        patients: int,
        cancer_types: Sequence[CancerType] = CANCER_TYPES,
        drivers: pd.DataFrame | None = None,
        seed: int = 0,
        prefix: str = "P",
    ) -> SimulatedCohort:
        """`drivers` has `substitution` and `patients`; one gene's drivers avoid each other."""
        random = generator_for(seed, "cohort", prefix)
        people = _patients(random, patients, cancer_types, prefix)
        if drivers is None:
            drivers = pd.DataFrame({"substitution": [], "patients": []}, dtype=np.int64)
        planted = Changes(self.reference, drivers["substitution"].to_numpy(np.int64))

        parts = [_plant(random, planted, drivers["patients"].to_numpy(np.int64), patients)]
        for kind in cancer_types:
            for is_hyper, spectrum in enumerate([kind.spectrum, PROOFREADING]):
                is_like = people["cancer_type"] == kind.name
                group = people["burden"][is_like & (people["is_hypermutator"] == is_hyper)]
                owner = np.repeat(group.index.to_numpy(), random.poisson(group))
                parts.append((owner, self._passengers(random, len(owner), spectrum)))
        patient, substitution = map(np.concatenate, zip(*parts, strict=True))

        key = patient * (4 * len(self.reference.codes)) + substitution
        order = stable_order(key)
        order = order[run_starts(key[order])]
        is_driver = order < len(parts[0][0])
        # Drivers arise early, so nearly all are clonal.
        is_clonal = random.random(len(order)) < np.where(is_driver, 0.92, 0.6)
        cell_share = np.where(is_clonal, 1, random.uniform(0.15, 0.7, len(order)))
        purity = random.uniform(0.55, 0.95, patients)[patient[order]]
        mutations = pd.concat(
            [
                people[["sample", "cancer_type"]].take(patient[order]).reset_index(drop=True),
                pa.table(
                    Changes(self.reference, substitution[order]).genomic_columns()
                ).to_pandas(),
            ],
            axis=1,
        ).assign(vaf=purity * cell_share / 2, substitution=substitution[order], is_driver=is_driver)
        names = pa.table(planted.columns()).to_pandas()
        return SimulatedCohort(people, mutations, names.join(drivers.reset_index(drop=True)))

    def _unit_rates(self, spectrum: Array) -> Array:
        wide = np.repeat(spectrum, len(_WIDE) // len(spectrum))
        return wide / (wide * self._weight).sum()

    def _passengers(self, random: np.random.Generator, count: int, spectrum: Array) -> Array:
        counts = random.multinomial(count, self._unit_rates(spectrum) * self._weight)
        wide = np.repeat(_WIDE, counts)
        point = self._floor[wide] + random.random(count) * self._weight[wide]
        site = self._sites[np.searchsorted(self._cumulative, point, side="right")].astype(np.int64)
        alt = (_WIDE_BY_ALT[self.reference.codes[site]] == wide[:, None]).argmax(axis=1)
        return random.permutation(site * 4 + alt)


def gamma_factors(random: np.random.Generator, shape: float | None, count: int) -> Array:
    if shape is None:
        return np.ones(count, dtype=np.float32)
    return random.standard_gamma(shape, count, dtype=np.float32) / np.float32(shape)


def log_normal_factors(random: np.random.Generator, shape: float | None, count: int) -> Array:
    variance = np.float32(0 if shape is None else np.log1p(1 / shape))
    return np.exp(random.standard_normal(count, np.float32) * np.sqrt(variance) - variance / 2)


def _patients(
    random: np.random.Generator, count: int, cancer_types: Sequence[CancerType], prefix: str
) -> pd.DataFrame:
    types = pd.DataFrame(cancer_types)
    limits = np.arange(1, len(types) + 1) / len(types)
    index = np.searchsorted(limits, (np.arange(count) + 0.5) / count)
    kind = types.take(index).reset_index(drop=True)
    is_hypermutator = random.random(count) < kind["hypermutators"]
    burden = kind["burden"] * random.lognormal(-(kind["spread"] ** 2) / 2, kind["spread"])
    numbers = pd.Series(np.arange(1, count + 1)).astype(str).str.zfill(len(str(count)))
    return pd.DataFrame(
        {
            "sample": pd.Categorical(prefix + numbers),
            "cancer_type": pd.Categorical.from_codes(index, types["name"]),
            "burden": burden * np.where(is_hypermutator, kind["hypermutation"], 1),
            "is_hypermutator": is_hypermutator,
        }
    )


def _plant(
    random: np.random.Generator, drivers: Changes, carriers: Array, patients: int
) -> tuple[Array, Array]:
    if carriers.max(initial=0) > patients:
        raise ValueError(f"a driver is to be planted in more than all {patients} patients")
    by_gene = np.argsort(drivers.gene, kind="stable")
    driver = np.repeat(by_gene, carriers[by_gene])
    # Each gene deals its drivers round its own shuffle of the patients.
    _, totals = np.unique(drivers.gene[driver], return_counts=True)
    dealt = [np.resize(random.permutation(patients), total) for total in totals]
    return np.concatenate([np.empty(0, np.int64), *dealt]), drivers.ids[driver]


def choose_drivers(
    reference: Reference,
    patients: int,
    oncogenes: int = 6,
    suppressors: int = 6,
    top_frequency: float = 0.3,
    tail: float = 0.75,
    seed: int = 0,
) -> pd.DataFrame:
    """Drivers for `CohortSimulator.draw`: `substitution`, `patients`, `role` and `frequency`.

    An oncogene has a few missense changes at a few codons. A suppressor has truncating changes
    anywhere, and varied missense changes at some codons. The driver of rank r has the frequency
    `top_frequency / r ** tail`, and a binomial number of patients, which may be 0.
    """
    random = generator_for(seed, "drivers")
    intervals = reference.intervals
    overlapping = reference.gene_of(intervals.locate(intervals.repeats().start)[1])
    long_enough = np.flatnonzero(reference.genes["codons"] >= SHORTEST_DRIVER_GENE)
    genes = random.choice(np.setdiff1d(long_enough, overlapping), oncogenes + suppressors, False)

    chosen = []
    for index, gene in enumerate(genes):
        possible = Changes.possible_at(reference, reference.sites_of(np.array([gene])), "codon")
        possible = possible.take(possible.has_context)
        missense = possible.ids[possible.consequence == MISSENSE]
        if index < oncogenes:
            chosen.append(_at_few_codons(random, missense, codons=5, changes=6))
        else:
            truncating = random.permutation(possible.ids[possible.impact == Impact.TRUNCATING])
            varied = _at_few_codons(random, missense, codons=4, changes=14)
            chosen.append(np.concatenate([truncating[:12], varied]))

    is_oncogene = np.repeat(np.arange(len(genes)) < oncogenes, list(map(len, chosen)))
    # The commonest drivers are mostly, but not only, hotspots of oncogenes.
    ids = np.concatenate(chosen)
    is_splice = Changes(reference, ids).consequence == SPLICE
    order = np.argsort(random.random(len(ids)) * np.where(is_oncogene, 1, 8) + 2 * is_splice)
    frequency = top_frequency / np.arange(1, len(order) + 1) ** tail
    return pd.DataFrame(
        {
            "substitution": ids[order],
            "patients": random.binomial(patients, frequency),
            "role": np.where(is_oncogene[order], "oncogene", "suppressor"),
            "frequency": frequency,
        }
    )


def _at_few_codons(random: np.random.Generator, ids: Array, codons: int, changes: int) -> Array:
    hotspots = random.choice(np.unique(ids // SLOTS), codons, replace=False)
    return random.permutation(ids[np.isin(ids // SLOTS, hotspots)])[:changes]
