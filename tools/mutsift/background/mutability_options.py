"""Choosing a mutability model."""

from collections.abc import Mapping

from mutsift.background.gene_weights import WeightKind, read_snps
from mutsift.background.mutability import DEFAULT_SNP_WINDOW, MutabilityModel
from mutsift.background.supplied_profile import read_profile
from mutsift.errors import InputError
from mutsift.io.sources import TableLike
from mutsift.reference.index import Reference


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
