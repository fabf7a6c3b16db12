"""Boxes and tests of mutability against recurrence, by consequence, gene and the gene's role."""

import re
from itertools import combinations

import numpy as np
import pandas as pd

from mutsift.arrays import Array
from mutsift.errors import InputError
from mutsift.io.cells import MISSING
from mutsift.io.layouts import Layout
from mutsift.io.lists import GENE_HEADERS
from mutsift.io.sources import TableLike
from mutsift.io.tables import read_table
from mutsift.recurrence.tally import Tally
from mutsift.reference.codons import CONSEQUENCES, MISSENSE, NONSENSE, SILENT
from mutsift.reference.index import Reference
from mutsift.runtime import in_threads
from mutsift.stats.ranks import BINS, RankSums, bin_of, box_statistics, centred_ranks, correlation

ALL = "all"
# As in the paper, a gene is tested for a consequence if it shows this many distinct changes of it.
MIN_OBSERVED_IN_A_GENE = 10
COMPARED_CONSEQUENCES = tuple(CONSEQUENCES[each] for each in (MISSENSE, NONSENSE, SILENT))

_CONSEQUENCES = (ALL, *CONSEQUENCES)

ONCOGENE, SUPPRESSOR, SEVERAL, NO_ROLE = "oncogene", "tumor_suppressor", "several", "none"
MAX_ROLES = 30

_ROLE_HEADERS = (
    "role",
    "gene_role",
    "Role in Cancer",
    "Gene Type",
    "Tumor suppressor or oncogene prediction (by 20/20+)",
)
_LAYOUT = Layout(
    "a table of gene roles",
    {"gene": GENE_HEADERS, "role": _ROLE_HEADERS},
    ("gene", "role"),
    positional=("gene", "role"),
    row_pattern=r"[^\t]+\t(oncogene|og|tsg|tumou?r.suppressor)\b",
)
_MENTIONS = {ONCOGENE: r"oncogene|\bog\b", SUPPRESSOR: r"tsg|suppressor"}


def pooled_rows(tally: Tally, genes: Array, roles: pd.Categorical | None) -> pd.DataFrame:
    """The tally for each role and consequence, and again for all of either."""
    owner = np.zeros(len(tally.cohort.reference.genes), np.intp) if roles is None else roles.codes
    keys = ["owner", "consequence", "mutability", "observed"]
    parts = [rows.groupby(keys)["changes"].sum() for rows in tally.tally(genes, owner.astype(int))]
    rows = pd.concat(parts).groupby(keys).sum().reset_index()
    every_role = rows.assign(owner=-1)
    rows = every_role if roles is None else pd.concat([every_role, rows])
    rows = pd.concat([rows.assign(consequence=-1), rows], ignore_index=True)
    names = [ALL, *(() if roles is None else roles.categories)]
    return _named(rows).assign(role=pd.Categorical.from_codes(rows["owner"] + 1, names))


def _named(rows: pd.DataFrame) -> pd.DataFrame:
    consequence = pd.Categorical.from_codes(rows["consequence"] + 1, _CONSEQUENCES)
    return rows.assign(consequence=consequence, bin=bin_of(rows["observed"]))


def gene_tables(tally: Tally, genes: Array) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Boxes and tests for each gene and consequence that shows enough; `owner` is the gene."""
    seen, count = tally.cohort.carriers(tally.level).changes, len(tally.cohort.reference.genes)
    shown = np.zeros((count, len(CONSEQUENCES)), dtype=np.int64)
    np.add.at(shown, (seen.gene, seen.consequence), seen.has_context)
    is_tested = shown >= MIN_OBSERVED_IN_A_GENE
    by = ["owner", "consequence"]

    def tables_of(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        rows = _named(rows[is_tested[rows["owner"], rows["consequence"]]])
        return box_statistics(rows, [*by, "bin"]), association_tests(rows, by)

    tallies = tally.tally(genes[is_tested[genes].any(axis=1)], np.arange(count))
    boxes, tests = zip(*in_threads(tables_of, tallies), strict=True)
    return pd.concat(boxes, ignore_index=True), pd.concat(tests, ignore_index=True)


def _strata(rows: pd.DataFrame, by: list[str]) -> tuple[pd.DataFrame, Array]:
    """A line for each stratum, with its number of changes, and each row's line."""
    groups = rows.groupby(by, observed=True)
    return groups["changes"].sum().reset_index(), groups.ngroup().to_numpy(np.intp)


def association_tests(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Correlations of mutability with the number of patients, and rank tests between the bins."""
    table, stratum = _strata(rows, by)
    strata = len(table)
    chance, observed, weights = (
        rows[n].to_numpy(float) for n in ("mutability", "observed", "changes")
    )
    ranks = centred_ranks(chance, weights, stratum)
    bins = rows["bin"].cat.codes.to_numpy()
    sums = RankSums.of_ranks(ranks, weights, stratum, bins, (strata, len(BINS)))
    seen = observed > 0
    seen_ranks = centred_ranks(chance[seen], weights[seen], stratum[seen])
    found = {"observed_changes": sums.sizes[:, 1:].sum(axis=1).astype(np.int64)}
    for ending, among, x_ranks in (("", slice(None), ranks), ("_observed", seen, seen_ranks)):
        x, y, weight, owner = chance[among], observed[among], weights[among], stratum[among]
        pairs = {"spearman": (x_ranks, centred_ranks(y, weight, owner)), "pearson": (x, y)}
        for name, pair in pairs.items():
            r, pvalue = correlation(*pair, weight, owner, strata)
            found |= {f"{name}{ending}": r, f"{name}{ending}_p": pvalue}
    found |= {"auroc": 1 - sums.auroc, "mann_whitney_p": sums.mann_whitney().pvalue}
    return table.assign(**found, **_several_groups(sums, BINS))


def consequence_tests(rows: pd.DataFrame) -> pd.DataFrame:
    """Whether missense, nonsense and silent changes differ in mutability: possible or observed."""
    rows = rows[rows["consequence"].isin(COMPARED_CONSEQUENCES)]
    observed = rows[rows["observed"] > 0]
    rows = pd.concat([rows.assign(among="possible"), observed.assign(among="observed")])
    table, stratum = _strata(rows, ["role", "among"])
    group = pd.Index(COMPARED_CONSEQUENCES).get_indexer(rows["consequence"])
    weights = rows["changes"].to_numpy(float)
    ranks = centred_ranks(rows["mutability"].to_numpy(), weights, stratum)
    sums = RankSums.of_ranks(
        ranks, weights, stratum, group, (len(table), len(COMPARED_CONSEQUENCES))
    )
    return table.assign(**_several_groups(sums, COMPARED_CONSEQUENCES))


def _several_groups(sums: RankSums, names: tuple[str, ...]) -> dict[str, Array]:
    kruskal, dunn = sums.kruskal_wallis(), sums.dunn()
    found = {"kruskal_wallis_h": kruskal.statistic, "kruskal_wallis_p": kruskal.pvalue}
    for at, (first, second) in enumerate(combinations(names, 2)):
        name = f"dunn_{first}_{second.rstrip('+')}"
        found |= {f"{name}_z": dunn.statistic[:, at], f"{name}_p": dunn.pvalue[:, at]}
    return found


def read_roles(source: TableLike, reference: Reference) -> pd.Categorical:
    """The role of each of the reference's genes. Any but the usual two keeps its name."""
    table = read_table(source, _LAYOUT)
    rows = table.frame[~table.frame["role"].isin(MISSING)]
    if rows.empty:
        raise InputError("no gene has a role", "Write oncogene or TSG beside each", path=table.name)
    reference.find_genes(rows["gene"].unique(), table.name)
    rows = rows.assign(row=reference.gene_rows(rows["gene"]))
    listed = rows[rows["row"] >= 0].groupby("row")["role"].agg(lambda each: _role(set(each)))
    if listed.nunique() > MAX_ROLES:
        cause = f"there are over {MAX_ROLES} roles"
        raise InputError(cause, "Give each gene one short word, such as TSG", path=table.name)
    roles = np.full(len(reference.genes), NO_ROLE, dtype=object)
    roles[listed.index] = listed
    order = dict.fromkeys([ONCOGENE, SUPPRESSOR, *sorted(set(listed) - {NO_ROLE}), NO_ROLE])
    return pd.Categorical(roles, list(order))


def _role(texts: set[str]) -> str:
    words = {text.lower() for text in texts}
    usual = {role for role, pattern in _MENTIONS.items() if re.search(pattern, " ".join(words))}
    roles = usual or words
    return SEVERAL if len(roles) > 1 or roles <= {"all", "both"} else roles.pop()
