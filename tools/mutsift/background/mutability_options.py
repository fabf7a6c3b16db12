"""Choosing a mutability model, and describing its gene weights."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mutsift.background.gene_weights import GeneWeights, WeightKind, read_snps
from mutsift.background.mutability import DEFAULT_SNP_WINDOW, MutabilityModel
from mutsift.background.supplied_profile import read_profile
from mutsift.cohort.samples import POOLED
from mutsift.errors import InputError
from mutsift.io.sources import PathLike
from mutsift.reference.index import Reference

log = logging.getLogger(__name__)

CORRELATION_COLUMNS = [
    *("group", "covariate", "genes"),
    *("pearson", "pearson_pvalue", "spearman", "spearman_pvalue"),
]


def mutability_model(
    reference: Reference,
    *,
    profile: PathLike | None = None,
    signature: str | Mapping[str, float] | None = None,
    profile_territory: str | None = None,
    burden: float | None = None,
    gene_weight: WeightKind | None = None,
    snps: PathLike | None = None,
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


def weight_table(reference: Reference, by_group: Mapping[str, GeneWeights]) -> pd.DataFrame:
    """A row for each group and sequenced gene."""
    parts = [
        reference.genes[["gene", "transcript"]].assign(
            group=group,
            length=weights.length,
            count=weights.count,
            expected=weights.expected,
            raw_weight=weights.count / np.where(weights.expected > 0, weights.expected, np.nan),
            weight=weights.weight,
        )[weights.length > 0]
        for group, weights in by_group.items()
    ]
    table = pd.concat(parts, ignore_index=True)
    return table[["group", *table.columns.drop("group")]]


def weight_correlations(
    by_group: Mapping[str, GeneWeights], covariates: pd.DataFrame
) -> pd.DataFrame:
    """Each covariate against the weights of the genes that have both; NaN if either is constant."""
    from mutsift.stats.rank_tests import centred_ranks, correlation

    rows: list[list[Any]] = []
    for group, weights in by_group.items():
        for name, column in covariates.items():
            has_both = column.notna().to_numpy() & (weights.expected > 0)
            pair = weights.weight[has_both], column.to_numpy()[has_both]
            ones, stratum = np.ones(len(pair[0])), np.zeros(len(pair[0]), np.intp)
            ranks = [centred_ranks(values, ones, stratum) for values in pair]
            tests = [correlation(x, y, ones, stratum, 1) for x, y in (pair, ranks)]
            rows.append([group, name, len(ones), *(each[0] for test in tests for each in test)])
            if group == POOLED:
                log.info(
                    f"Gene weight and {name}: Spearman {rows[-1][-2]:.2f}, {len(ones):,} genes."
                )
    return pd.DataFrame(rows, columns=CORRELATION_COLUMNS)
