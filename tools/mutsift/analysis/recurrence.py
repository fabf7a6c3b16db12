"""How far mutability explains which changes recur."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mutsift.arrays import Array
from mutsift.background.mutability import Mutabilities
from mutsift.background.profile import build_profile
from mutsift.cohort.cohort import Cohort
from mutsift.io.lists import gene_names
from mutsift.io.sources import TableLike
from mutsift.recurrence.tables import (
    ALL,
    NO_ROLE,
    association_tests,
    consequence_tests,
    gene_tables,
    pooled_rows,
    read_roles,
)
from mutsift.recurrence.tally import SEQUENCED_SHARE, Tally
from mutsift.reference.changes import Level
from mutsift.reference.index import Reference
from mutsift.stats.ranks import box_statistics

_POOLS = ["role", "consequence"]
_HEADLINE = ["changes", "observed_changes", "spearman", "pearson", "auroc"]


@dataclass(frozen=True, eq=False, repr=False)
class Recurrence:
    """`tables` go by the names of their files, without `.tsv`."""

    tables: dict[str, pd.DataFrame]
    summary: dict[str, Any]

    def __repr__(self) -> str:
        return f"<Recurrence with the tables {', '.join(self.tables)}>"


def recurrence_boxes(
    cohort: Cohort, *, level: Level = "codon", rates: Array | None = None
) -> pd.DataFrame:
    """Only the `recurrence` table: mutability by consequence and bin, over the whole territory."""
    tally = _tally_of(cohort, level, rates)
    rows = pooled_rows(tally, _sequenced_genes(cohort, SEQUENCED_SHARE), None)
    return _headed(box_statistics(rows, [*_POOLS, "bin"]), tally)


def analyse_recurrence(
    cohort: Cohort,
    *,
    level: Level = "codon",
    mutabilities: Mapping[str, Mutabilities] | None = None,
    genes: TableLike | Iterable[str] | None = None,
    gene_roles: TableLike | None = None,
    per_type: bool = False,
) -> Recurrence:
    """Boxes and tests over every possible change of the territory, or of its part in `genes`.

    `mutabilities` are a fitted model's, used without gene weights; else each group's own profile.
    """
    reference = cohort.reference
    roles = None if gene_roles is None else read_roles(gene_roles, reference)
    chosen = _sequenced_genes(cohort, SEQUENCED_SHARE if genes is None else 0)
    if genes is not None:
        names = gene_names(genes) if isinstance(genes, str | os.PathLike | pd.DataFrame) else genes
        chosen = np.intersect1d(chosen, reference.find_genes(names))
    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    for group in cohort.groups(per_type):
        tally = _tally_of(group, level, mutabilities[group.name].rates if mutabilities else None)
        rows = pooled_rows(tally, chosen, roles)
        tables = {
            "recurrence": box_statistics(rows, [*_POOLS, "bin"]),
            "tests": association_tests(rows, _POOLS),
            "consequence_tests": consequence_tests(rows),
        }
        if group is cohort:
            bins, tests = (_by_gene(each, reference, roles) for each in gene_tables(tally, chosen))
            tables |= {"gene_bins": bins, "gene_tests": tests}
        for name, table in tables.items():
            parts[name].append(_headed(table, tally))

    pooled = parts["tests"][0]
    headline = pooled.loc[(pooled[_POOLS] == ALL).all(axis=1), _HEADLINE]
    return Recurrence(
        {name: pd.concat(each, ignore_index=True) for name, each in parts.items()},
        {name: each.item() for name, each in headline.items() if each.notna().any()},
    )


def _by_gene(
    table: pd.DataFrame, reference: Reference, roles: pd.Categorical | None
) -> pd.DataFrame:
    gene = table.pop("owner").to_numpy(np.intp)
    table.insert(0, "gene", reference.genes["gene"].to_numpy()[gene])
    table.insert(1, "role", NO_ROLE if roles is None else roles[gene])
    return table.sort_values("gene", kind="stable", ignore_index=True)


def _tally_of(cohort: Cohort, level: Level, rates: Array | None) -> Tally:
    return Tally(cohort, build_profile(cohort).rate if rates is None else rates, level)


def _sequenced_genes(cohort: Cohort, least_share: float) -> Array:
    """Those sequenced in at least this share of the patients of the most widely sequenced one."""
    coverage = cohort.coverage
    patients = coverage.sizes @ [t.counts.codon_changes.any(axis=1) for t in coverage.territories]
    return np.flatnonzero(patients >= max(least_share * patients.max(), 1))


def _headed(table: pd.DataFrame, tally: Tally) -> pd.DataFrame:
    table = table.astype(dict.fromkeys(table.select_dtypes("category"), str))
    table.insert(0, "group", tally.cohort.name)
    table.insert(1, "level", tally.level)
    return table
