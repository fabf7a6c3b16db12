"""The probability that background processes make a change in one patient (Brown et al. 2019)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mutsift.arrays import Array, run_starts
from mutsift.background.gene_weights import (
    GeneWeights,
    WeightKind,
    mutation_weights,
    read_snps,
    snp_weights,
)
from mutsift.background.profile import Profile, build_profile
from mutsift.background.supplied_profile import SuppliedProfile, at_burden, read_profile
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.panels import Territory
from mutsift.errors import InputError
from mutsift.io.sources import TableLike
from mutsift.reference.changes import Changes
from mutsift.reference.index import Reference

# Keeps a probability below 1 in a territory so small that it is saturated.
MAX_SITE_PROBABILITY = 1 - 1e-9

DEFAULT_SNP_WINDOW = 100_000
# Every base of the exome would be mutated.
MAX_BURDEN = 1e6


def substitution_rates(substitutions: Changes, rates: Array) -> Array:
    """Each substitution's channel rate; NaN where an N in the genome hides the context."""
    return np.append(rates, np.nan)[substitutions.channel]


def chance_of_any(probabilities: Array, sites: Array, owner: Array) -> Array:
    """For each owner, `1 - prod_i (1 - sum_j p_ij)` over its sites i and their substitutions j.

    The rows are sorted by owner and site. Substitutions at one site exclude each other, and sites
    are independent.
    """
    is_new_site = run_starts(owner, sites)
    at_site = np.bincount(np.cumsum(is_new_site), probabilities)[1:]
    at_site = np.minimum(at_site, MAX_SITE_PROBABILITY)
    is_first = run_starts(owner[is_new_site])
    total = at_site[is_first]
    # The union is built up site by site, so that a change with one route keeps its rate exactly.
    later = np.flatnonzero(~is_first)
    group = later - np.arange(len(later)) - 1
    while len(later):
        is_next = run_starts(group)
        total[group[is_next]] += at_site[later[is_next]] * (1 - total[group[is_next]])
        later, group = later[~is_next], group[~is_next]
    return total


def mutability(changes: Changes, rates: Array) -> Array:
    routes, owner = changes.routes
    return chance_of_any(substitution_rates(routes, rates), routes.site, owner)


@dataclass(frozen=True, eq=False)
class Mutabilities:
    """A rate for each channel, and perhaps a weight for each gene."""

    rates: Array
    weights: GeneWeights | None = None

    def of(self, changes: Changes) -> Array:
        """NaN where an N in the genome hides a context."""
        return self.weighted(mutability(changes, self.rates), changes)

    def weighted(self, chances: Array, changes: Changes) -> Array:
        if self.weights is None:
            return chances
        return np.minimum(chances * self.weights.weight[changes.gene], MAX_SITE_PROBABILITY)


@dataclass(frozen=True, eq=False)
class MutabilityModel:
    """By default, each cohort's own profile and no gene weight."""

    profile: SuppliedProfile | None = None
    burden: float | None = None
    gene_weight: WeightKind | None = None
    snps: Array | None = None  # sorted loci
    snp_window: int = DEFAULT_SNP_WINDOW

    def __post_init__(self) -> None:
        if self.burden is not None and not 0 < self.burden < MAX_BURDEN:
            raise InputError(f"--burden {self.burden} is impossible", "Give substitutions per Mb")

    def for_cohort(self, cohort: Cohort, own: Profile | None = None) -> Mutabilities:
        """`own` is the cohort's profile, if it has been built already."""
        return Mutabilities(self._rates(cohort, own), self.weights(cohort.territory, cohort))

    def for_territory(self, territory: Territory, cohort: Cohort | None = None) -> Mutabilities:
        return Mutabilities(self._rates(cohort), self.weights(territory, cohort))

    def _rates(self, cohort: Cohort | None, own: Profile | None = None) -> Array:
        if self.profile is not None:
            return self.profile.rates(cohort, self.burden)
        if cohort is None:
            remedy = "Give --profile (pan-cancer is bundled), or mutation files"
            raise InputError("there is no profile to take the rates from", remedy)
        rates = (own or build_profile(cohort)).rate
        return rates if self.burden is None else at_burden(rates, self.burden)

    def weights(self, territory: Territory, cohort: Cohort | None) -> GeneWeights | None:
        if self.gene_weight is None:
            return None
        if self.gene_weight == "snp":
            if self.snps is None:
                raise InputError("the snp weight needs SNPs", "Give a VCF or BED file with --snps")
            return snp_weights(self.snps, self.snp_window, territory)
        if cohort is None:
            cause = f"the {self.gene_weight} weight is counted in a cohort"
            raise InputError(cause, "Give its mutation files")
        return mutation_weights(cohort, self.gene_weight)


def mutability_model(
    reference: Reference,
    *,
    profile: TableLike | None = None,
    signature: str | Mapping[str, float] | None = None,
    profile_territory: str | None = None,
    burden: float | None = None,
    gene_weight: WeightKind | None = None,
    snps: TableLike | None = None,
    snp_window: int = DEFAULT_SNP_WINDOW,
) -> MutabilityModel:
    """The arguments are the commands' options of the same names."""
    if profile is None and (signature is not None or profile_territory is not None):
        cause = "--signature and --profile-territory describe a profile, and there is none"
        raise InputError(cause, "Give its file with --profile")
    if snps is not None and gene_weight not in (None, "snp"):
        cause = f"the {gene_weight} weight does not use --snps"
        raise InputError(cause, "Leave it out, or choose --gene-weight snp")
    return MutabilityModel(
        None if profile is None else read_profile(profile, signature, profile_territory),
        burden,
        gene_weight if snps is None else "snp",
        None if snps is None else read_snps(snps, reference),
        snp_window,
    )
