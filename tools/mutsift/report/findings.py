"""What each group shows: its genes, its counts and the leaders of its first screen."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mutsift.cohort.samples import POOLED
from mutsift.report.results import Results

LEADERS, CHANGES_OF_A_LEADER = 10, 2
GENE = ["group", "gene"]

Row = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Group:
    """The pooled cohort or a cancer type, with its leading driver genes and changes."""

    name: str
    counts: Row
    genes: list[Row]
    changes: list[Row]

    @property
    def is_pooled(self) -> bool:
        return self.name == POOLED


def non_silent(ranked: pd.DataFrame, call: str = "driver") -> pd.DataFrame:
    called = ranked[ranked["call"] == call]
    return called[called["consequence"] != "silent"]


def find_genes(results: Results) -> pd.DataFrame | None:
    """gene-score's table with each gene's driver changes, the commonest driver genes first.

    Without that table, a gene has the best call among its changes.
    """
    genes, ranked, carried = map(results.tables.get, ("genes", "bscore", "patients"))
    if ranked is not None:
        drivers = non_silent(ranked)
        counts = ranked.groupby(GENE, sort=False)["patients"].agg(listed="size", patients="max")
        counts["driver_changes"] = _spread(drivers.groupby(GENE).size(), counts)
        counts["led_by"] = _commonest(drivers)
        if genes is None or genes.empty or results.is_query:
            potential = _spread(non_silent(ranked, "potential_driver").groupby(GENE).size(), counts)
            has = [counts["driver_changes"] > 0, potential > 0]
            call = np.select(has, ["driver", "potential_driver"], "not_significant")
            genes = counts.assign(call=call).reset_index()
        else:
            genes = genes.join(counts.drop(columns="patients"), on=GENE)
    if genes is None or genes.empty:
        return genes
    if carried is not None and not results.is_query:
        carriers = carried.groupby(GENE)["patient"].nunique().rename("driver_patients")
        genes = genes.join(carriers, on=GENE).fillna({"driver_patients": 0})
    is_driver = genes["call"] == "driver"
    size = next(n for n in ("mutated_patients", "driver_patients", "driver_changes") if n in genes)
    share = (genes[size] / genes["patients"].clip(lower=1)).where(is_driver, -1)
    return genes.take(np.argsort(-share.to_numpy(float), kind="stable"))


def _spread(counts: pd.Series, over: pd.DataFrame) -> pd.Series:
    return counts.reindex(over.index, fill_value=0)


def _commonest(drivers: pd.DataFrame) -> pd.Series:
    by_count = drivers.sort_values("observed", ascending=False, kind="stable")
    leaders = by_count.drop_duplicates([*GENE, "mutation"]).groupby(GENE).head(CHANGES_OF_A_LEADER)
    names = (leaders["mutation"] + ", ").astype(object).groupby([leaders[key] for key in GENE])
    return names.sum().astype("str").str.removesuffix(", ")


def find_groups(results: Results, genes: pd.DataFrame | None) -> list[Group]:
    """The pool, and the cancer types that have results of their own."""
    tables = results.tables
    main = next((tables[n] for n in ("bscore", "genes", "entropy", "groups") if n in tables), None)
    named = {*results.fact("bscore", {}), *([] if main is None else main["group"].unique())}
    counts = pd.DataFrame(_counts(results, genes), index=[POOLED, *sorted(named - {POOLED})])
    counts = counts.fillna(0).astype(int)
    ranked, tails = tables.get("bscore"), _rows_by_group(tables.get("groups"))
    leading_genes = _rows_by_group(None if genes is None else genes[genes["call"] == "driver"])
    changes = _rows_by_group(None if ranked is None else _top(ranked))
    sizes = {**results.fact("cancer_types", {}), POOLED: results.fact("patients")}
    groups = []
    for name in counts.index:
        own: Row = {key: int(counts.at[name, key]) for key in counts}
        known = results.call_facts(name).get("patients", sizes.get(name))
        own["patients"] = known or own.get("patients")
        for tail in tails[name]:
            own |= {"tail_index": tail["tail_index"]} if pd.notna(tail["tail_index"]) else {}
        groups.append(Group(name, own, leading_genes[name], changes[name]))
    return groups


def _counts(results: Results, genes: pd.DataFrame | None) -> dict[str, pd.Series]:
    """Each by group."""
    counts = {}
    if genes is not None:
        counts["patients"] = genes.groupby("group")["patients"].max()
        counts["driver_genes"] = genes.loc[genes["call"] == "driver", "group"].value_counts()
    if (ranked := results.tables.get("bscore")) is not None:
        called = ranked[ranked["call"] == "driver"]
        counts |= {
            "changes": ranked["group"].value_counts(),
            "drivers": non_silent(called)["group"].value_counts(),
            "potential_drivers": non_silent(ranked, "potential_driver")["group"].value_counts(),
            "silent_drivers": called.loc[called["consequence"] == "silent", "group"].value_counts(),
        }
    if (unscored := results.tables.get("unscored")) is not None:
        counts["unscored"] = unscored["group"].value_counts()
    if (carried := results.tables.get("patients")) is not None:
        counts["carriers"] = carried.groupby("group")["patient"].nunique()
    return counts


def _top(ranked: pd.DataFrame) -> pd.DataFrame:
    groups = ranked.loc[ranked["consequence"] != "silent", "group"]
    return ranked.loc[groups.groupby(groups).head(LEADERS).index]


def _rows_by_group(table: pd.DataFrame | None) -> dict[str, list[Row]]:
    rows = defaultdict(list)
    for row in () if table is None else table.groupby("group").head(LEADERS).to_dict("records"):
        rows[row["group"]].append({key: None if pd.isna(v) else v for key, v in row.items()})
    return rows
