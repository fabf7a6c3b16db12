"""Extreme-value fits of a cohort's driver frequencies, or of a plain column of frequencies."""

import json
import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mutsift.arrays import Array
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.known_drivers import Drivers
from mutsift.cohort.samples import POOLED
from mutsift.errors import InputError, counted, some_of
from mutsift.extremes import tables
from mutsift.extremes.frequencies import Sample, recurrent_sites, sample_of, top_sites
from mutsift.extremes.group import FitSettings, GroupFit, fit_group
from mutsift.extremes.selection import selection_tables
from mutsift.extremes.tables import from_parts
from mutsift.runtime import track
from mutsift.second_process import aside

log = logging.getLogger(__name__)

DEFAULTS = FitSettings()
WORRYING_FAILURES = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class ExtremeValues:
    """`tables` go by their file names without `.tsv`; `groups` hold the fits and all draws."""

    tables: dict[str, pd.DataFrame]
    groups: list[GroupFit]

    def __repr__(self) -> str:
        pooled = self.tables["groups"].iloc[0]
        found = f"tail index {pooled['tail_index']:.2f} from {counted(pooled['sites'], 'site')}"
        return f"<ExtremeValues of {some_of(group.name for group in self.groups)}: {found}>"

    @property
    def replicates(self) -> pd.DataFrame:
        return tables.replicates_table(self.groups)

    @property
    def summary(self) -> dict[str, Any]:
        groups = self.tables["groups"].set_index("group")
        return {"groups": json.loads(groups.to_json(orient="index", double_precision=15))}


def fit_extremes(
    cohort: Cohort,
    drivers: Drivers | Iterable[str] | Mapping[str, Iterable[str]],
    settings: FitSettings = DEFAULTS,
) -> ExtremeValues:
    """Fit the pooled cohort and each cancer type.

    `drivers` may be names of genes, or such names by group; a type that is absent takes the pool's.
    """
    return begin_extremes(cohort, drivers, settings)()


def begin_extremes(
    cohort: Cohort,
    drivers: Drivers | Iterable[str] | Mapping[str, Iterable[str]],
    settings: FitSettings,
) -> Callable[[], ExtremeValues]:
    """Start `fit_extremes` in the second process, and return the call that waits for it."""
    by_group = drivers if isinstance(drivers, Mapping) else {POOLED: drivers}
    chosen = {
        name: each if isinstance(each, Drivers) else Drivers.of_genes(cohort.reference, each)
        for name, each in by_group.items()
    }
    if settings.clonal:
        _check_vafs(cohort)
    parts, samples, sizes = [], {}, {}
    for group in cohort.groups():
        own = chosen.get(group.name, chosen[POOLED])
        note = "" if len(own.genes) else "no driver genes; name known ones with --drivers"
        sites = recurrent_sites(group, own, settings.clonal)
        last_rank = settings.top if group is cohort else settings.top_per_type
        parts.append(kept := top_sites(sites, group.name, last_rank))
        samples[group.name] = Sample.of(kept["mfat"], kept["patients"])
        sizes[group.name] = (len(group.patients), len(sites), note)
    fitted = aside(_fit_sites, from_parts("sites", parts), samples, sizes, settings)
    return lambda: _announced(fitted())


def fit_values(values: Array, patients: int, settings: FitSettings = DEFAULTS) -> ExtremeValues:
    """Fit frequencies as they are given, without the rank rule, as the group `all`."""
    mfat = np.sort(values)[::-1]
    observed = (mfat * patients).round().astype(int)
    sites = pd.DataFrame({"observed": observed, "patients": patients, "mfat": mfat})
    sites = from_parts("sites", [top_sites(sites, POOLED, len(sites))])
    sizes = {POOLED: (patients, len(sites), "")}
    return _announced(_fit_sites(sites, {POOLED: sample_of(mfat, patients)}, sizes, settings))


def _check_vafs(cohort: Cohort) -> None:
    is_unknown = cohort.snvs["vaf"].isna()
    if len(is_unknown) and is_unknown.all():
        cause = "--clonal needs variant allele fractions, and no mutation has one"
        raise InputError(cause, "Give files with read counts or a VAF column, or leave it out")
    if is_unknown.any():
        log.warning(f"{is_unknown.mean():.1%} of the SNVs have no VAF, and count as clonal.")


def _fit_sites(
    sites: pd.DataFrame,
    samples: dict[str, Sample],
    sizes: dict[str, tuple[int, int, str]],
    settings: FitSettings,
) -> ExtremeValues:
    names = track(samples, "extreme values", len(samples))
    groups = [fit_group(name, samples[name], settings) for name in names]
    size_table = pd.DataFrame(sizes.values(), list(sizes), ["patients", "recurrent_sites", "note"])
    size_table["genes"] = sites.groupby("group")["gene"].nunique().replace(0, None).astype("Int64")
    selection, selection_density = selection_tables(groups, sites)
    found = {
        "groups": tables.groups_table(groups, size_table),
        "sites": sites,
        "fit": tables.fit_table(groups),
        "models": tables.models_table(groups),
        "intervals": tables.intervals_table(groups),
        "selection": selection,
        "selection_density": selection_density,
        **tables.curve_tables(groups, sites),
    }
    return ExtremeValues(found, groups)


def _announced(result: ExtremeValues) -> ExtremeValues:
    groups, pooled = result.groups, result.tables["groups"].iloc[0]
    if pd.isna(pooled["tail_index"]):
        log.warning(f"There is no pooled tail index: {pooled['note']}.")
    else:
        log.info(
            f"Tail index {pooled['tail_index']:.2f} (standard error "
            f"{pooled['tail_index_error']:.2f}, {pooled['tail']}) from {pooled['sites']:,} sites."
        )
    if thin := [group.name for group in groups[1:] if group.reason]:
        log.info(f"Too few recurrent sites for a fit of their own: {some_of(thin)}.")
    if stuck := [g.name for g in groups if g.posterior and not g.posterior.has_converged]:
        log.warning(
            f"No Bayesian fit for {some_of(stuck)}: the chains did not converge. "
            "Raise --draws, or widen the priors."
        )
    for group in groups:
        for one in group.bootstraps:
            if one.failed > WORRYING_FAILURES * one.resamples:
                log.warning(
                    f"{group.name}: {one.failed / one.resamples:.0%} of the resamples have no "
                    f"regular {one.fit.distribution.model.upper()} fit, so its bootstrap "
                    "intervals, which leave them out, are too narrow."
                )
    return result
