"""Do groups of patients differ in their drivers, beyond what their passengers explain?"""

import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mutsift.arrays import Array, in_steps, run_starts
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.read import sample_column
from mutsift.drivers.model import Model, fit_model
from mutsift.drivers.passengers import Tumours, called_drivers, features_of, incidence
from mutsift.errors import InputError, counted, some_of, warn_of
from mutsift.io.lists import gene_names
from mutsift.io.sources import TableLike
from mutsift.stats.adjustment import benjamini_hochberg
from mutsift.stats.odds import Side, odds_ratios

log = logging.getLogger(__name__)

FEWEST_PATIENTS = 5
MOST_GROUPS = 500
SIGNIFICANT = 0.05
CELLS_AT_ONCE = 2_000_000
# Relative variances of the passengers expected in a gene: in the whole cohort, and in one group.
SHARED_DOUBT, OWN_DOUBT = 0.25, 0.05
COLUMNS = (
    *("group", "gene", "mutation", "carriers", "patients", "other_carriers", "other_patients"),
    *("expected_passengers", "other_expected_passengers"),
    *("odds_ratio", "odds_ratio_low", "odds_ratio_high", "pvalue", "qvalue", "call"),
)
# "None" and "-" are answers, as for a treatment or a receptor.
_UNKNOWN = r"|\.|#?n/?a|nan|null|unknown|\[?not[ _](available|reported|evaluated)\]?|\[unknown\]"


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """A row for each group and driver gene or change, each group's clearest difference first."""

    table: pd.DataFrame
    summary: dict[str, Any]

    @property
    def differences(self) -> pd.DataFrame:
        return self.table[self.table["call"] != "not_significant"]

    def __repr__(self) -> str:
        groups = counted(len(self.summary["groups"]), "group")
        found = counted(len(self.differences), "significant row")
        return f"<Comparison by {self.summary['by']}: {groups}, {found}>"


@dataclass(frozen=True, eq=False)
class Grouping:
    """Each sample's group and stratum, or -1 for both if a column leaves it out."""

    by: str
    adjusted_for: list[str]
    names: list[str]  # of the groups that are tested; the others have higher numbers
    too_small: list[str]
    group: Array
    stratum: Array
    left_out: dict[str, int]


def find_grouping(cohort: Cohort, by: str, adjust: str | Iterable[str] = ()) -> Grouping:
    """Read the columns. Call it before a fit, so that a wrong one costs no time."""
    headers = [by, *([adjust] if isinstance(adjust, str) else dict.fromkeys(adjust))]
    columns = [_one_spelling(sample_column(cohort, header)) for header in headers]
    by, *held = (str(column.name) for column in columns)
    if by in held:
        raise InputError(
            f"{by} cannot be both compared and held fixed", "Adjust for another column"
        )
    patient, is_kept, left_out = cohort.patient_of_sample, np.ones(len(columns[0]), bool), {}
    for column in columns:
        before = len(np.unique(patient[is_kept]))
        is_kept &= (column != "").to_numpy()
        if lost := before - len(np.unique(patient[is_kept])):
            left_out[f"no_{column.name}"] = lost
            log.info(f"The comparison leaves out {counted(lost, 'patient')} without {column.name}.")

    labels = columns[0].where(is_kept)
    sizes = pd.Series(patient).groupby(labels.to_numpy()).nunique()
    is_tested = sizes >= FEWEST_PATIENTS
    if by == "cancer_type":
        is_tested &= sizes.index.isin(cohort.fitted_types)
    _check_sizes(by, sizes, is_tested.sum())
    names, too_small = sizes.index[is_tested].tolist(), sizes.index[~is_tested].tolist()
    if too_small:
        log.info(f"Too small to be tested, and counted only among the rest: {some_of(too_small)}.")
    stratum = np.zeros(len(patient), np.int64)
    for column in columns[1:]:
        stratum = pd.factorize(stratum * len(patient) + pd.factorize(column)[0])[0]
    group, stratum = pd.Index(names + too_small).get_indexer(labels), np.where(is_kept, stratum, -1)
    if pd.Series(group).groupby(stratum).nunique().max() < 2:
        cause = f"patients with the same {' and '.join(held)} never differ in {by}"
        raise InputError(cause, "Leave out --adjust, or name a column with fewer values")
    return Grouping(by, held, names, too_small, group, stratum, left_out)


def _one_spelling(cells: pd.Series) -> pd.Series:
    """`primary` is `Primary`, whichever is commoner; an unknown value is ""."""
    commonest = cells.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    spelling = {value.casefold(): value for value in reversed(commonest)}
    return cells.str.casefold().map(spelling).mask(cells.str.fullmatch(_UNKNOWN, case=False), "")


def _check_sizes(by: str, sizes: pd.Series, tested: int) -> None:
    if len(sizes) < 2:
        cause = (
            f"every patient has the {by} {sizes.index[0]}" if len(sizes) else f"nobody has a {by}"
        )
        raise InputError(cause, "Compare by a column with two or more values")
    if not tested:
        cause = f"no value of {by} has enough patients (the commonest has {sizes.max()})"
        remedy = "Join its values into a few classes, such as young and old"
        raise InputError(cause, "Lower --min-type-size" if by == "cancer_type" else remedy)
    if tested > MOST_GROUPS:
        cause = f"{by} makes {tested:,} groups, and at most {MOST_GROUPS} can be compared"
        raise InputError(cause, "Join its values into fewer classes")


class _Sides:
    """Adds up each group and its rest in every stratum, with a patient once on a side.

    `members` gives the samples of each tumour. The `distinct` first are a patient's samples in
    one group. One with several groups gets further ones: all samples, and all but a group's.
    """

    def __init__(self, grouping: Grouping, patient: Array) -> None:
        rows = pd.DataFrame({"group": grouping.group, "stratum": grouping.stratum})
        rows["case"] = rows.groupby([patient, "stratum"]).ngroup()
        rows["own"] = rows.groupby(["case", "group"]).ngroup()
        own = rows.drop_duplicates("own").sort_values("own")
        own_group, count = own["group"].to_numpy(), len(own)
        is_split = own["case"].duplicated(keep=False).to_numpy()
        but_own = count + np.cumsum(is_split) - 1
        whole = np.arange(count)
        whole[is_split] = count + is_split.sum() + pd.factorize(own["case"][is_split])[0]
        kin = own[is_split].merge(rows[["case", "own"]].reset_index(), on="case")
        kin = kin[kin["own_x"] != kin["own_y"]]
        tumour = np.concatenate([rows["own"], whole[rows["own"]], but_own[kin["own_x"]]])
        sample = np.concatenate([rows.index, rows.index, kin["index"]])
        tumours = int(tumour.max()) + 1
        self.members, self.distinct = incidence(tumour, sample, (tumours, len(rows))), count

        stratum, strata = own["stratum"].to_numpy(), int(grouping.stratum.max()) + 1
        is_tested = (own_group >= 0) & (own_group < len(grouping.names))
        pairs, pair = np.unique((own_group * strata + stratum)[is_tested], return_inverse=True)
        group, self._stratum = np.divmod(pairs, strata)
        self.starts, shape = np.flatnonzero(run_starts(group)), (len(pairs), tumours)
        self._inside = incidence(pair, np.flatnonzero(is_tested), shape)
        self._everyone = incidence(stratum[stratum >= 0], whole[stratum >= 0], (strata, tumours))
        self._not_rest = incidence(pair, whole[is_tested], shape) - incidence(
            pair[is_split[is_tested]], but_own[is_tested & is_split], shape
        )

    def of(self, values: Array | sparse.csr_array) -> tuple[Array, Array]:
        """From tumour x feature: the group and the rest in each stratum, and over all strata."""
        inside, everyone, not_rest = (
            sums.toarray() if sparse.issparse(sums := each @ values) else sums
            for each in (self._inside, self._everyone, self._not_rest)
        )
        rest = everyone.sum(axis=0) - np.add.reduceat(not_rest, self.starts)
        totals = np.stack([np.add.reduceat(inside, self.starts), rest])
        return np.stack([inside, everyone[self._stratum] - not_rest]).clip(0), totals.clip(0)


def compare_groups(
    cohort: Cohort,
    by: str | Grouping,
    *,
    adjust: str | Iterable[str] = (),
    genes: TableLike | Iterable[str] | None = None,
    model: Model | None = None,
) -> Comparison:
    """Each value of the sample sheet's column `by`, or each `cancer_type`, against the rest.

    `adjust` names columns to hold fixed, and `genes` limits the tests. `model` is the
    cohort's `fit_model`. Only its pool is used, which knows nothing of the groups.
    """
    grouping = by if isinstance(by, Grouping) else find_grouping(cohort, by, adjust)
    if isinstance(genes, str | os.PathLike | pd.DataFrame):
        genes = gene_names(genes)
    chosen = None if genes is None else cohort.reference.find_genes(genes, "--genes")
    fit = (model or fit_model(cohort, per_type=False)).pooled
    drivers, sides = called_drivers(cohort, fit), _Sides(grouping, cohort.patient_of_sample)
    features = features_of(drivers, fit)
    if chosen is not None:
        if len(uncalled := np.setdiff1d(chosen, features["gene"])):
            names = cohort.reference.genes["gene"].iloc[uncalled]
            warn_of(log, "These are no driver genes in this cohort, and are not compared", names)
        features = features[features["gene"].isin(chosen)]
    tumours = Tumours(cohort, fit, drivers, sides.members, sides.distinct)
    sizes = sides.of(np.ones((sides.members.shape[0], 1)))[1][0, :, 0].astype(int)
    if not len(features):
        log.warning("There is no driver gene to compare, so the comparison has only a header.")
    parts = [
        _tested(features[batch], tumours, sides, grouping.names)
        for batch in in_steps(len(features), CELLS_AT_ONCE // sides.members.shape[0])
    ]
    table = _judged(pd.concat(parts)) if parts else pd.DataFrame(columns=COLUMNS)

    calls = table.groupby(["group", "call"]).size()
    found = {
        name: {"patients": int(size)}
        | {call: int(calls.get((name, call), 0)) for call in ("enriched", "depleted")}
        for name, size in zip(grouping.names, sizes, strict=True)
    }
    summary = {
        "by": grouping.by,
        "adjusted_for": grouping.adjusted_for,
        "groups": found,
        "groups_in_rest_only": grouping.too_small,
        "genes": int((features["mutation"] == "").sum()),
        "changes": int((features["mutation"] != "").sum()),
        "patients_left_out": grouping.left_out,
    }
    _announce(table, grouping.by)
    return Comparison(table, summary)


def _tested(
    features: pd.DataFrame, tumours: Tumours, sides: _Sides, names: list[str]
) -> pd.DataFrame:
    is_sequenced, carries, chance = tumours.states(features)
    (patients, all_patients), (carriers, all_carriers), (passengers, all_passengers) = map(
        sides.of, (is_sequenced * 1.0, carries, chance)
    )
    # A side's burden is itself only counted.
    counted_from = sides.of(tumours.burdens.sum(axis=1, keepdims=True))[1].clip(1)
    doubt = OWN_DOUBT + 1 / counted_from
    first, second = map(Side, patients, carriers, passengers, doubt)
    found = odds_ratios(first, second, sides.starts, SHARED_DOUBT)
    numbers = {
        **{"carriers": all_carriers[0], "patients": all_patients[0]},
        **{"other_carriers": all_carriers[1], "other_patients": all_patients[1]},
    }
    gene = tumours.cohort.reference.genes["gene"].to_numpy()[features["gene"]]
    return pd.DataFrame(
        {
            "group": np.repeat(names, len(features)),
            "gene": np.tile(gene, len(names)),
            "mutation": np.tile(features["mutation"], len(names)),
            **{name: each.ravel().round().astype(np.int64) for name, each in numbers.items()},
            "expected_passengers": all_passengers[0].ravel(),
            "other_expected_passengers": all_passengers[1].ravel(),
            "odds_ratio": found.estimate.ravel(),
            "odds_ratio_low": found.low.ravel(),
            "odds_ratio_high": found.high.ravel(),
            "log_pvalue": found.log_pvalue.ravel(),
        }
    )


def _judged(table: pd.DataFrame) -> pd.DataFrame:
    """Add q-values over the whole table, and sort it."""
    table = table.sort_values(["group", "log_pvalue", "gene", "mutation"], ignore_index=True)
    table["pvalue"] = np.exp(table["log_pvalue"])
    tested = table[table["pvalue"].notna()]
    # Genes and changes get half of the error rate each, or the many changes would drown the genes.
    kinds = tested.groupby(tested["mutation"] == "")["pvalue"]
    weighted = tested["pvalue"] * kinds.transform("size") * kinds.ngroups / max(len(tested), 1)
    family = np.zeros(len(tested), np.intp)
    qvalue = benjamini_hochberg(family, weighted.to_numpy(), np.array([len(tested)]))
    table["qvalue"] = np.maximum(tested["pvalue"], qvalue)
    direction = np.where(table["odds_ratio"] > 1, "enriched", "depleted")
    table["call"] = np.where(table["qvalue"] < SIGNIFICANT, direction, "not_significant")
    return table[list(COLUMNS)]


def _announce(table: pd.DataFrame, by: str) -> None:
    enriched = table[table["call"] == "enriched"].sort_values("pvalue", kind="stable")
    names = (enriched["gene"] + " " + enriched["mutation"]).str.strip() + " in " + enriched["group"]
    log.info(f"Enriched by {by} (q < {SIGNIFICANT}): {some_of(names) or 'nothing'}.")
