"""The tables of an extreme-value analysis. No two have the same columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from mutsift.extremes.bootstrap import LEVELS
from mutsift.extremes.distribution import PARAMETERS
from mutsift.extremes.fitting import FREE_PARAMETERS, Fit
from mutsift.extremes.group import GroupFit

SITE = "group site gene mutation chrom pos ref alt observed patients mfat"

COLUMNS = {
    name: tuple(columns.split())
    for name, columns in {
        "groups": "group patients recurrent_sites sites smallest_mfat method"
        " tail_index tail_index_error tail_pvalue tail gev_shape note",
        "sites": f"{SITE} rank",
        "fit": "group model method parameter estimate standard_error lower upper rhat ess",
        "models": "group model method status log_likelihood aic delta_aic"
        " chi_squared bins simulations pvalue",
        "intervals": "group model method parameter interval estimate lower upper resamples failed",
        "replicates": "group model resample shape scale location"
        " shape_error scale_error location_error",
        "selection": f"{SITE} eap apsd paper_lower paper_upper credible_lower credible_upper"
        " prior_group prior_method",
        "density": "group series mfat mfat_end density",
        "qq": "group model mfat expected_mfat",
        "frechet": "group mfat log_mfat reduced slope intercept r_squared",
        "frechet_genes": "group gene mfat log_mfat reduced slope intercept r_squared",
        "bootstrap": "group model parameter bin_start bin_end resamples",
        "posterior": "group parameter value density",
        "selection_density": "group site coefficient density",
    }.items()
}

Row = dict[str, Any]


def from_rows(name: str, rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """A table from one mapping per row; what a row leaves out is missing."""
    return pd.DataFrame(list(rows), columns=COLUMNS[name])


def from_parts(name: str, parts: Iterable[Mapping[str, Any] | pd.DataFrame]) -> pd.DataFrame:
    """A table from blocks of rows, each a mapping of columns and constants."""
    frames = [frame for part in parts if len(frame := pd.DataFrame(part))]
    joined = pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()
    return joined.reindex(columns=COLUMNS[name])


def groups_table(groups: Sequence[GroupFit], sizes: pd.DataFrame) -> pd.DataFrame:
    """`sizes` is indexed by group, with `patients`, `recurrent_sites` and maybe a `note`."""
    return from_rows(
        "groups", (_group_row(group, sizes.loc[group.name].to_dict()) for group in groups)
    )


def _group_row(group: GroupFit, size: Row) -> Row:
    note = size.get("note") or group.reason or "; ".join(_shortcomings(group))
    row = {**size, "group": group.name, "sites": len(group.sample), "note": note}
    if len(group.sample):
        row["smallest_mfat"] = group.sample.values[0]
    if not group.reason:
        row["method"] = group.sample.method
    if found := group.main_fit("gpd"):
        row["tail_index"], row["tail_index_error"] = found.parameters[0], found.standard_errors[0]
        row["tail_pvalue"], row["tail"] = group.tail_pvalue, group.tail
    if found := group.main_fit("gev"):
        row["gev_shape"] = found.parameters[0]
    return row


def _shortcomings(group: GroupFit) -> Iterator[str]:
    missing = [f"{model} {method}" for (model, method), found in group.fits.items() if not found]
    if missing:
        yield f"no regular optimum for {', '.join(missing)}"
    if group.posterior and not group.posterior.has_converged:
        rhat, ess = group.posterior.rhat.max(), group.posterior.ess.min()
        yield f"the chains did not converge (R-hat {rhat:.3f}, effective size {ess:.0f})"


def fit_table(groups: Sequence[GroupFit]) -> pd.DataFrame:
    return from_rows("fit", (row for group in groups for row in _fit_rows(group)))


def _fit_rows(group: GroupFit) -> Iterator[Row]:
    for (model, method), found in group.fits.items():
        for parameter, estimate, error in _estimates(found) if found else ():
            yield {
                **{"group": group.name, "model": model, "method": method, "parameter": parameter},
                **{"estimate": estimate, "standard_error": error},
            }
    if posterior := group.converged_posterior:
        for at, draws in enumerate(posterior.draws):
            lower, upper = np.quantile(draws, LEVELS)
            yield {
                **{"group": group.name, "model": "gev", "method": "bayes"},
                **{"parameter": PARAMETERS[at], "estimate": draws.mean()},
                **{"standard_error": draws.std(ddof=1), "lower": lower, "upper": upper},
                **{"rhat": posterior.rhat[at], "ess": posterior.ess[at]},
            }


def _estimates(found: Fit) -> list[tuple[str, float, float]]:
    """A threshold is set, not fitted, so it has no standard error."""
    (shape, _, location), errors = found.parameters, found.standard_errors
    if found.distribution.model == "pareto":
        # The paper's alpha and x_m.
        return [("shape", 1 / shape, errors[0] / shape**2), ("scale", location, np.nan)]
    errors = np.where(np.arange(3) < FREE_PARAMETERS[found.distribution.model], errors, np.nan)
    return list(zip(PARAMETERS, found.parameters, errors, strict=True))


def models_table(groups: Sequence[GroupFit]) -> pd.DataFrame:
    table = from_rows("models", (row for group in groups for row in _model_rows(group)))
    return table.astype({"bins": "Int64", "simulations": "Int64"})


def _model_rows(group: GroupFit) -> Iterator[Row]:
    compared = [found.aic for model in group.tests if (found := group.main_fit(model))]
    for (model, method), found in group.fits.items():
        row: Row = {"group": group.name, "model": model, "method": method}
        row["status"] = "fitted" if found else "no_regular_optimum"
        if found:
            row |= {"log_likelihood": found.log_likelihood, "aic": found.aic}
            if method == group.sample.method:
                row |= {"delta_aic": found.aic - min(compared), **asdict(group.tests[model])}
        yield row
    if group.posterior:
        status = "fitted" if group.posterior.has_converged else "not_converged"
        yield {"group": group.name, "model": "gev", "method": "bayes", "status": status}


def intervals_table(groups: Sequence[GroupFit]) -> pd.DataFrame:
    rows = (
        {
            **{"group": group.name, "model": one.fit.distribution.model, "method": one.fit.method},
            **{"parameter": parameter, "interval": interval, "estimate": one.fit.parameters[at]},
            **{"lower": lower, "upper": upper, "resamples": one.resamples, "failed": one.failed},
        }
        for group in groups
        for one in group.bootstraps
        for at, parameter in enumerate(one.parameters)
        for interval, (lower, upper) in one.intervals(at).items()
    )
    return from_rows("intervals", rows)


def replicates_table(groups: Sequence[GroupFit]) -> pd.DataFrame:
    """Every resample's estimates; a failed refit keeps its row, with empty cells."""
    parts = []
    for group in groups:
        for one in group.bootstraps:
            part: Row = {"group": group.name, "model": one.fit.distribution.model}
            part["resample"] = np.arange(1, one.resamples + 1)
            for at, parameter in enumerate(one.parameters):
                part[parameter] = one.resampled.parameters[at]
                part[f"{parameter}_error"] = one.resampled.standard_errors[at]
            parts.append(part)
    return from_parts("replicates", parts)
