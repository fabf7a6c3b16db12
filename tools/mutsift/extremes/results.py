"""Extreme-value fits of a cohort's driver frequencies, or of a plain column of frequencies."""

import json
import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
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
from mutsift.extremes.tables import Row, from_parts
from mutsift.runtime import track
from mutsift.second_process import aside

log = logging.getLogger(__name__)

DEFAULTS = FitSettings()
WORRYING_FAILURES = 0.05

# A group's patients, its recurrent sites, and a note.
Size = tuple[int, int, str]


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
    by_group = drivers if isinstance(drivers, Mapping) else {POOLED: drivers}
    fits = ExtremeFits(cohort, settings)
    for group in cohort.groups():
        if group.name in by_group:
            fits.begin(group, by_group[group.name])
    return fits.finish()


class ExtremeFits:
    """`fit_extremes` group by group, so that the second process can fit each when it is known."""

    def __init__(self, cohort: Cohort, settings: FitSettings) -> None:
        if settings.clonal:
            _check_vafs(cohort)
        self._cohort, self._settings = cohort, settings
        self._drivers: dict[str, Drivers] = {}
        self._begun: dict[str, tuple[Row, Size, Callable[[], GroupFit]]] = {}

    def begin(self, group: Cohort, drivers: Drivers | Iterable[str]) -> None:
        settings = self._settings
        if not isinstance(drivers, Drivers):
            drivers = Drivers.of_genes(group.reference, drivers)
        note = "" if len(drivers.genes) else "no driver genes; name known ones with --drivers"
        sites = recurrent_sites(group, drivers, settings.clonal)
        last_rank = settings.top if group is self._cohort else settings.top_per_type
        kept = top_sites(sites, group.name, last_rank)
        fitted = aside(fit_group, group.name, Sample.of(kept["mfat"], kept["patients"]), settings)
        self._drivers[group.name] = drivers
        self._begun[group.name] = kept, (len(group.patients), len(sites), note), fitted

    def finish(self) -> ExtremeValues:
        """A type that was not begun takes the pool's drivers."""
        for group in self._cohort.groups():
            if group.name not in self._begun:
                self.begin(group, self._drivers[POOLED])
        begun = (self._begun[group.name] for group in self._cohort.groups())
        parts, sizes, fits = zip(*begun, strict=True)
        groups = [fitted() for fitted in track(fits, "extreme values", len(fits))]
        return _tabulated(groups, from_parts("sites", parts), sizes)


def fit_values(values: Array, patients: int, settings: FitSettings = DEFAULTS) -> ExtremeValues:
    """Fit frequencies as they are given, without the rank rule, as the group `all`."""
    mfat = np.sort(values)[::-1]
    observed = (mfat * patients).round().astype(int)
    sites = pd.DataFrame({"observed": observed, "patients": patients, "mfat": mfat})
    sites = from_parts("sites", [top_sites(sites, POOLED, len(sites))])
    fitted = fit_group(POOLED, sample_of(mfat, patients), settings)
    return _tabulated([fitted], sites, [(patients, len(sites), "")])


def _check_vafs(cohort: Cohort) -> None:
    is_unknown = cohort.snvs["vaf"].isna()
    if len(is_unknown) and is_unknown.all():
        cause = "--clonal needs variant allele fractions, and no mutation has one"
        raise InputError(cause, "Give files with read counts or a VAF column, or leave it out")
    if is_unknown.any():
        log.warning(f"{is_unknown.mean():.1%} of the SNVs have no VAF, and count as clonal.")


def _tabulated(groups: list[GroupFit], sites: pd.DataFrame, sizes: Sequence[Size]) -> ExtremeValues:
    names = [group.name for group in groups]
    size_table = pd.DataFrame(sizes, names, ["patients", "recurrent_sites", "note"])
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
    _log_findings(groups, found["groups"].iloc[0])
    return ExtremeValues(found, groups)


def _log_findings(groups: list[GroupFit], pooled: pd.Series) -> None:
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
