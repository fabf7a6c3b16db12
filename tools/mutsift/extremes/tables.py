"""The tables of an extreme-value analysis. No two have the same columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from mutsift.arrays import Array
from mutsift.extremes.bootstrap import LEVELS
from mutsift.extremes.distribution import PARAMETERS, Distribution
from mutsift.extremes.fitting import FREE_PARAMETERS, Fit
from mutsift.extremes.frequencies import Sample
from mutsift.extremes.group import MIN_DISTINCT_VALUES, MODELS, GroupFit

SITE = "group site gene mutation chrom pos ref alt observed patients mfat"

COLUMNS = {
    name: tuple(columns.split())
    for name, columns in {
        "groups": "group patients recurrent_sites sites genes smallest_mfat method"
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

HISTOGRAM_BINS = 14
CURVE_POINTS = 80
DRAW_BINS = 40
SHOWN_DRAWS = (0.001, 0.999)


def from_rows(name: str, rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """A table from one mapping per row; what a row leaves out is missing."""
    return pd.DataFrame(list(rows), columns=COLUMNS[name])


def from_parts(name: str, parts: Iterable[Mapping[str, Any] | pd.DataFrame]) -> pd.DataFrame:
    """A table from blocks of rows, each a mapping of columns and constants."""
    blocks = []
    for part in parts:
        block = np.broadcast_arrays(*(part.get(column, np.nan) for column in COLUMNS[name]))
        if len(block[0]):
            blocks.append(block)
    if not blocks:
        return from_rows(name, [])
    columns = map(np.concatenate, zip(*blocks, strict=True))
    return pd.DataFrame(dict(zip(COLUMNS[name], columns, strict=True)))


def groups_table(groups: Sequence[GroupFit], sizes: pd.DataFrame) -> pd.DataFrame:
    """`sizes` is indexed by group, with `patients`, `recurrent_sites`, `genes` and a `note`."""
    rows = (_group_row(group, sizes.loc[group.name].to_dict()) for group in groups)
    return from_rows("groups", rows).astype({"genes": "Int64"})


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


def curve_tables(groups: Sequence[GroupFit], sites: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The numbers behind the figures."""
    fitted = [group for group in groups if not group.reason]
    tables = {
        name: from_parts(name, (part for group in fitted for part in parts_of(group)))
        for name, parts_of in {
            "density": _densities,
            "qq": _quantiles,
            "bootstrap": _bootstrap_histograms,
            "posterior": _posterior_densities,
        }.items()
    }
    lines = ({"group": group.name, **frechet_line(group.sample.values)} for group in fitted)
    return tables | {
        "frechet": from_parts("frechet", lines),
        "frechet_genes": from_parts("frechet_genes", _gene_lines(sites)),
    }


def frechet_line(values: Array) -> Row:
    """The points of a Fréchet plot and their regression line, whose slope is 1 / shape.

    A further value of 1 keeps the empirical distribution below 1, as in the paper.
    """
    ordered = np.sort(values)
    below = np.searchsorted(ordered, ordered, side="right") / (len(ordered) + 1)
    log_mfat, reduced = np.log(ordered), -np.log(-np.log(below))
    x, y = log_mfat - log_mfat.mean(), reduced - reduced.mean()
    slope = x @ y / (x @ x)
    return {
        **{"mfat": ordered, "log_mfat": log_mfat, "reduced": reduced},
        **{"slope": slope, "intercept": reduced.mean() - slope * log_mfat.mean()},
        "r_squared": slope * (x @ y) / (y @ y),
    }


def _gene_lines(sites: pd.DataFrame) -> Iterator[Row]:
    named = sites[sites["gene"].notna()]
    distinct = named.groupby(["group", "gene"])["mfat"].transform("nunique")
    for (group, gene), own in named[distinct >= MIN_DISTINCT_VALUES].groupby(
        ["group", "gene"], sort=False
    ):
        yield {"group": group, "gene": gene, **frechet_line(own["mfat"].to_numpy())}


def _distributions(group: GroupFit) -> dict[str, Distribution]:
    found: dict[str, Distribution] = {
        model: fit.distribution for model in MODELS if (fit := group.main_fit(model))
    }
    if posterior := group.converged_posterior:
        found["gev_bayes"] = posterior.mean
    return found


def _histogram_edges(sample: Sample) -> Array:
    """Even on a log scale, but between counts, so that no bar holds part of one."""
    if sample.method == "mle" or sample.floor <= 0:
        return np.geomspace(sample.values[0], sample.values[-1], HISTOGRAM_BINS + 1)
    patients = sample.patients.max()
    low, high = np.round(sample.values[[0, -1]] * patients)
    counts = np.geomspace(low - 0.5, high + 0.5, HISTOGRAM_BINS + 1)
    return (np.unique(np.floor(counts)) + 0.5) / patients


def _densities(group: GroupFit) -> Iterator[Row]:
    edges = _histogram_edges(group.sample)
    heights = np.histogram(group.sample.values, edges, density=True)[0]
    bars = {"mfat": edges[:-1], "mfat_end": edges[1:], "density": heights}
    yield {"group": group.name, "series": "observed", **bars}
    grid = np.geomspace(edges[0], edges[-1], CURVE_POINTS)
    for series, distribution in _distributions(group).items():
        density = distribution.density(grid)
        yield {"group": group.name, "series": series, "mfat": grid, "density": density}


def _quantiles(group: GroupFit) -> Iterator[Row]:
    values = group.sample.values
    levels = np.arange(1, len(values) + 1) / (len(values) + 1)
    for model, distribution in _distributions(group).items():
        expected = distribution.quantile(levels)
        yield {"group": group.name, "model": model, "mfat": values, "expected_mfat": expected}


def _bin_draws(draws: Array) -> tuple[Array, Array]:
    return np.histogram(draws, DRAW_BINS, tuple(np.quantile(draws, SHOWN_DRAWS)))


def _bootstrap_histograms(group: GroupFit) -> Iterator[Row]:
    for one in group.bootstraps:
        for at, parameter in enumerate(one.parameters if one.failed < one.resamples else ()):
            counts, edges = _bin_draws(one.replicates(at))
            yield {
                **{"group": group.name, "model": one.fit.distribution.model},
                **{"parameter": parameter, "resamples": counts},
                **{"bin_start": edges[:-1], "bin_end": edges[1:]},
            }


def _posterior_densities(group: GroupFit) -> Iterator[Row]:
    if posterior := group.converged_posterior:
        for parameter, draws in zip(PARAMETERS, posterior.draws, strict=True):
            counts, edges = _bin_draws(draws)
            middles, density = (edges[:-1] + edges[1:]) / 2, counts / draws.size / np.diff(edges)
            yield {
                "group": group.name,
                "parameter": parameter,
                "value": middles,
                "density": density,
            }
