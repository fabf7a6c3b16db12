"""The numbers behind the figures."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mutsift.arrays import Array
from mutsift.extremes.distribution import PARAMETERS, Distribution
from mutsift.extremes.frequencies import Sample
from mutsift.extremes.group import MIN_DISTINCT_VALUES, MODELS, GroupFit
from mutsift.extremes.tables import from_parts
from mutsift.matrices import dot

Part = dict[str, Any]

HISTOGRAM_BINS = 14
CURVE_POINTS = 80
DRAW_BINS = 40
SHOWN_DRAWS = (0.001, 0.999)


def curve_tables(groups: Sequence[GroupFit], sites: pd.DataFrame) -> dict[str, pd.DataFrame]:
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


def frechet_line(values: Array) -> Part:
    """The points of a Fréchet plot and their regression line, whose slope is 1 / shape.

    A further value of 1 keeps the empirical distribution below 1, as in the paper.
    """
    ordered = np.sort(values)
    below = np.searchsorted(ordered, ordered, side="right") / (len(ordered) + 1)
    log_mfat, reduced = np.log(ordered), -np.log(-np.log(below))
    x, y = log_mfat - log_mfat.mean(), reduced - reduced.mean()
    slope = dot(x, y) / dot(x, x)
    return {
        **{"mfat": ordered, "log_mfat": log_mfat, "reduced": reduced},
        **{"slope": slope, "intercept": reduced.mean() - slope * log_mfat.mean()},
        "r_squared": slope * dot(x, y) / dot(y, y),
    }


def _gene_lines(sites: pd.DataFrame) -> Iterator[Part]:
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


def _densities(group: GroupFit) -> Iterator[Part]:
    edges = _histogram_edges(group.sample)
    heights = np.histogram(group.sample.values, edges, density=True)[0]
    bars = {"mfat": edges[:-1], "mfat_end": edges[1:], "density": heights}
    yield {"group": group.name, "series": "observed", **bars}
    grid = np.geomspace(edges[0], edges[-1], CURVE_POINTS)
    for series, distribution in _distributions(group).items():
        density = distribution.density(grid)
        yield {"group": group.name, "series": series, "mfat": grid, "density": density}


def _quantiles(group: GroupFit) -> Iterator[Part]:
    values = group.sample.values
    levels = np.arange(1, len(values) + 1) / (len(values) + 1)
    for model, distribution in _distributions(group).items():
        expected = distribution.quantile(levels)
        yield {"group": group.name, "model": model, "mfat": values, "expected_mfat": expected}


def _bin_draws(draws: Array) -> tuple[Array, Array]:
    return np.histogram(draws, DRAW_BINS, tuple(np.quantile(draws, SHOWN_DRAWS)))


def _bootstrap_histograms(group: GroupFit) -> Iterator[Part]:
    for one in group.bootstraps:
        for at, parameter in enumerate(one.parameters if one.failed < one.resamples else ()):
            counts, edges = _bin_draws(one.replicates(at))
            yield {
                **{"group": group.name, "model": one.fit.distribution.model},
                **{"parameter": parameter, "resamples": counts},
                **{"bin_start": edges[:-1], "bin_end": edges[1:]},
            }


def _posterior_densities(group: GroupFit) -> Iterator[Part]:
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
