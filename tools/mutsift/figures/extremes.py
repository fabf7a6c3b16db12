"""The figures of an extreme-value analysis, drawn from its tables alone."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mutsift.arrays import Array
from mutsift.cohort.samples import POOLED
from mutsift.extremes.distribution import PARAMETERS
from mutsift.figures.canvas import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    as_powers_of_ten,
    heading,
    house_style,
    short,
)

MODEL_NAMES = {
    "gev": "GEV",
    "gev_bayes": "GEV, posterior mean",
    "gpd": "Generalised Pareto",
    "pareto": "Pareto",
}
LINES = {
    "gev": (BLUE, "-"),
    "gev_bayes": (BLUE, "-"),
    "gpd": (VERMILION, "--"),
    "pareto": (GREEN, ":"),
}
WHOLE, SMALL = (4.2, 3.0), (1.7, 1.25)
SMALL_GAPS = (0.2, 0.35)
COLUMNS = 5
MOST_PANELS = 40
BELOW_ALL = -20  # a log density under every panel's lower limit
MOST_GENES = 20
DENSITY_LABELS = ("MFaT", "Density")
FRECHET_LABELS = ("ln MFaT", "-ln(-ln F)")

INTERVAL_NAMES = {"bca": "BCa"}
MUTATION_COLOURS = (BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE)
MOST_GROUPS = 60
MOST_VIOLIN_GENES = 8
VIOLINS_PER_GENE = 16


def _panels(
    title: str,
    count: int,
    most_columns: int,
    size: tuple[float, float],
    labels: tuple[str, str],
    gaps: tuple[float, float] = (0.55, 0.6),
    left: float = 0.8,
) -> tuple[Figure, list[Axes]]:
    """A figure of `count` panels. Lengths are inches: a layout engine would draw it twice."""
    columns = min(count, most_columns)
    rows = math.ceil(count / columns)
    top, bottom = 0.65, max(gaps[1], 0.6)
    width = max(left + columns * (size[0] + gaps[0]) - gaps[0] + 0.3, 5.0)
    height = top + rows * (size[1] + gaps[1]) - gaps[1] + bottom
    figure = Figure(figsize=(width, height))
    figure.text(0.15 / width, 1 - 0.12 / height, title, va="top", size=11.5)
    figure.text(0.5, 0.1 / height, labels[0], ha="center")
    figure.text(0.12 / width, 0.5, labels[1], va="center", rotation=90)
    axes = []
    for at in range(count):
        row, column = divmod(at, columns)
        x = left + column * (size[0] + gaps[0])
        y = height - top - size[1] - row * (size[1] + gaps[1])
        panel = figure.add_axes((x / width, y / height, size[0] / width, size[1] / height))
        for axis in panel.xaxis, panel.yaxis:
            axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
            # A given place spares matplotlib a measurement of the ticks.
            axis.set_label_coords(0, 0)
        axes.append(panel)
    return figure, axes


def _log10(values: Array) -> Array:
    """NaN, which is not drawn, for what is not positive."""
    values = np.asarray(values, dtype=float)
    return np.log10(np.where(values > 0, values, np.nan))


def _violin(place: float, values: Array, density: Array) -> Array:
    """The corners of an upright violin."""
    half = 0.42 * density / density.max()
    return np.column_stack([np.r_[place - half, place + half[::-1]], np.r_[values, values[::-1]]])


def _on_one_scale(axes: list[Axes]) -> list[Axis]:
    """Give small panels the same limits, so that only the outer ones need ticks, which are slow."""
    limits = np.array([(panel.get_xlim(), panel.get_ylim()) for panel in axes])
    xlim, ylim = zip(limits.min(axis=(0, 2)), limits.max(axis=(0, 2)), strict=True)
    for at, panel in enumerate(axes):
        panel.set(xlim=xlim, ylim=ylim)
        panel.xaxis.set_visible(at + COLUMNS >= len(axes))
        panel.yaxis.set_visible(at % COLUMNS == 0)
    return [axis for panel in axes for axis in (panel.xaxis, panel.yaxis) if axis.get_visible()]


def _largest(table: pd.DataFrame, by: str, most: int) -> tuple[list[tuple[str, pd.DataFrame]], str]:
    """The parts with most rows, in the table's order, and a remark if some are left out."""
    sizes = table.groupby(by, sort=False).size()
    shown = table[table[by].isin(sizes.nlargest(most).index)]
    remark = f" ({most} of {len(sizes)})" if len(sizes) > most else ""
    return list(shown.groupby(by, sort=False)), remark


def pooled_density(density: pd.DataFrame, sites: pd.DataFrame) -> Figure | None:
    own, ranked = density[density["group"] == POOLED], sites[sites["group"] == POOLED]
    if own.empty:
        return None
    figure, (panel,) = _panels("Frequencies and fitted densities", 1, 1, WHOLE, DENSITY_LABELS)
    _draw_density(panel, own, ("gev", "gpd", "pareto"))
    as_powers_of_ten(panel.xaxis, 6)
    as_powers_of_ten(panel.yaxis, 6)
    top = ranked.iloc[0]
    highest = f"; highest {top['gene']} {top['mutation']}" if pd.notna(top["gene"]) else ""
    heading(panel, f"{len(ranked):,} sites from MFaT {ranked['mfat'].min():.3g}{highest}")
    panel.legend(loc="upper right")
    return figure


def type_densities(density: pd.DataFrame) -> Figure | None:
    types, remark = _largest(density[density["group"] != POOLED], "group", MOST_PANELS)
    if not types:
        return None
    title = f"Frequencies per cancer type{remark}"
    figure, axes = _panels(title, len(types), COLUMNS, SMALL, DENSITY_LABELS, SMALL_GAPS)
    for panel, (name, own) in zip(axes, types, strict=True):
        _draw_density(panel, own, ("gev_bayes", "gpd"))
        heading(panel, short(name))
    for axis in _on_one_scale(axes):
        as_powers_of_ten(axis, 4)
    lines = {str(line.get_label()): line for panel in axes for line in panel.lines}
    figure.legend(lines.values(), lines, loc="upper right", fontsize=8, borderaxespad=0.2)
    return figure


def _draw_density(panel: Axes, table: pd.DataFrame, series: tuple[str, ...]) -> None:
    bars = table[table["series"] == "observed"]
    edges, heights = _log10(np.r_[bars["mfat"], bars["mfat_end"].iloc[-1]]), _log10(bars["density"])
    low, high = np.nanmin(heights) - 0.7, np.nanmax(heights) + 0.6
    _draw_bars(
        panel, edges, np.nan_to_num(heights, nan=BELOW_ALL), BELOW_ALL, "#D4D4D4", "Observed"
    )
    for name in series:
        if len(curve := table[table["series"] == name]):
            colour, style = LINES[name]
            x, y = _log10(curve["mfat"]), _log10(curve["density"])
            panel.plot(x, y, style, color=colour, linewidth=1.3, label=MODEL_NAMES[name])
    panel.set_ylim(low, high)


def _draw_bars(
    panel: Axes, edges: Array, tops: Array, base: float, colour: str, label: str = ""
) -> None:
    """Like `stairs`, which is slow to find its limits."""
    x, y = np.repeat(edges, 2), np.r_[base, np.repeat(tops, 2), base]
    panel.add_collection(PolyCollection([np.column_stack([x, y])], color=colour, lw=0, label=label))
    panel.autoscale_view()


def quantile_plot(qq: pd.DataFrame) -> Figure | None:
    own = qq[(qq["group"] == POOLED) & qq["model"].isin(["gev", "gpd"])]
    if own.empty:
        return None
    figure, (panel,) = _panels("Q-Q plot", 1, 1, WHOLE, ("Expected MFaT", "Observed MFaT"))
    for (model, points), marker in zip(own.groupby("model"), "o+", strict=False):
        x, y = _log10(points["expected_mfat"]), _log10(points["mfat"])
        colour, label = LINES[model][0], MODEL_NAMES[model]
        panel.plot(x, y, marker, color=colour, markersize=4, fillstyle="none", label=label)
    panel.axline((y[0], y[0]), slope=1, color=GREY, linewidth=0.8, zorder=0)
    heading(panel, f"{len(points):,} sites, at the levels k / {len(points) + 1:,}")
    as_powers_of_ten(panel.xaxis, 6)
    as_powers_of_ten(panel.yaxis, 6)
    panel.legend(loc="upper left")
    return figure


def pooled_frechet(frechet: pd.DataFrame) -> Figure | None:
    own = frechet[frechet["group"] == POOLED]
    return _frechet_panels("Fréchet plot", [("Pooled", own)], WHOLE) if len(own) else None


def type_frechets(frechet: pd.DataFrame) -> Figure | None:
    types, remark = _largest(frechet[frechet["group"] != POOLED], "group", MOST_PANELS)
    return _frechet_panels(f"Fréchet plots per cancer type{remark}", types, SMALL)


def gene_frechets(frechet_genes: pd.DataFrame) -> Figure | None:
    genes, remark = _largest(frechet_genes[frechet_genes["group"] == POOLED], "gene", MOST_GENES)
    return _frechet_panels(f"Fréchet plots per gene, pooled{remark}", genes, SMALL)


def _frechet_panels(
    title: str, parts: list[tuple[str, pd.DataFrame]], size: tuple[float, float]
) -> Figure | None:
    if not parts:
        return None
    figure, axes = _panels(title, len(parts), COLUMNS, size, FRECHET_LABELS, SMALL_GAPS)
    for panel, (name, points) in zip(axes, parts, strict=True):
        slope, intercept, r_squared = points[["slope", "intercept", "r_squared"]].iloc[0]
        x = points["log_mfat"].to_numpy()
        panel.plot(x, points["reduced"].to_numpy(), "o", color=BLUE, markersize=3)
        panel.plot(x[[0, -1]], intercept + slope * x[[0, -1]], color=INK, linewidth=0.8)
        heading(panel, f"{short(name)}, {len(points):,} sites")
        line = f"R² = {r_squared:.3f}\ny = {slope:.2f}x{intercept:+.2f}"
        panel.text(0.99, 0.03, line, transform=panel.transAxes, ha="right", size=7.5)
    _on_one_scale(axes)
    return figure


def bootstrap_distributions(bootstrap: pd.DataFrame, intervals: pd.DataFrame) -> Figure | None:
    keys = ["model", "parameter"]
    histograms = list(bootstrap[bootstrap["group"] == POOLED].groupby(keys, sort=False))
    if not histograms:
        return None
    bounds = intervals[intervals["group"] == POOLED].groupby(keys)
    title = "Bootstrap distributions and 95% intervals"
    figure, axes = _panels(title, len(histograms), 3, (2.4, 2.0), ("", ""), (0.55, 0.6), left=0.95)
    for at, (panel, (key, bars)) in enumerate(zip(axes, histograms, strict=True)):
        own = bounds.get_group(key)
        edges = np.r_[bars["bin_start"], bars["bin_end"].iloc[-1]]
        heights = bars["resamples"].to_numpy() / bars["resamples"].max()
        _draw_bars(panel, edges, heights, 0, SKY)
        places = -0.13 * np.arange(1, len(own) + 1)
        panel.hlines(places, own["lower"].to_numpy(), own["upper"].to_numpy(), color=BLUE)
        panel.axvline(own["estimate"].iloc[0], color=INK, linewidth=0.8)
        names = [INTERVAL_NAMES.get(name, name.capitalize()) for name in own["interval"]]
        panel.set_yticks(*((places, names) if at % 3 == 0 else ([],)))
        panel.spines["left"].set_visible(False)
        heading(panel, f"{MODEL_NAMES[key[0]]} {key[1]}")
        if key[1] == "shape":
            failed, resamples = own[["failed", "resamples"]].iloc[0]
            remark = f"{failed:,} of {resamples:,}\nrefits failed"
            panel.text(1, 0.98, remark, transform=panel.transAxes, ha="right", va="top", size=7.5)
    return figure


def parameter_violins(posterior: pd.DataFrame, fit: pd.DataFrame) -> Figure | None:
    every = posterior["group"].unique()
    groups = every[:MOST_GROUPS]
    if not len(groups):
        return None
    remark = f" ({len(groups)} of {len(every)} groups)" if len(every) > len(groups) else ""
    names = [short(group) for group in groups]
    size = (max(0.36 * len(groups), 3.8), 1.4)
    title = f"GEV posteriors and their means{remark}"
    figure, axes = _panels(title, len(PARAMETERS), 1, size, ("", ""), (0, _room_for(names)))
    means = fit[fit["method"] == "bayes"].set_index(["parameter", "group"])["estimate"]
    densities = posterior.groupby(["parameter", "group"])
    for panel, parameter in zip(axes, PARAMETERS, strict=True):
        outlines = [densities.get_group((parameter, g))[["value", "density"]] for g in groups]
        _draw_violins(panel, outlines, means[parameter][groups].to_numpy(), names, [SKY])
        heading(panel, parameter.capitalize())
    axes[0].axhline(0, color=GREY, linewidth=0.8, zorder=0)
    return figure


def selection_violins(selection: pd.DataFrame, selection_density: pd.DataFrame) -> Figure | None:
    """The genes with the highest coefficients, by cancer type if there are any.

    Sites go by their lower bounds, or types of two patients would fill the figure.
    """
    of_types = selection[selection["group"] != POOLED]
    sites = (of_types if len(of_types) else selection).sort_values(
        "credible_lower", ascending=False, kind="stable"
    )
    if sites.empty:
        return None
    mutation = sites["mutation"].astype(object).fillna("site " + sites["site"].astype(str))
    label = mutation + " " + sites["group"].map(short) if len(of_types) else mutation
    sites = sites.assign(gene=sites["gene"].astype(object).fillna("Values"), label=label)
    genes = list(sites.groupby("gene", sort=False))[:MOST_VIOLIN_GENES]
    places = min(max(len(own) for _, own in genes), VIOLINS_PER_GENE)
    size, gaps = (max(0.25 * places, 1.9), 1.4), (0.7, _room_for(label.tolist()))
    title = "Highest selection coefficients: posterior and EAP"
    columns = 2 if places > VIOLINS_PER_GENE / 2 else 4
    figure, axes = _panels(title, len(genes), columns, size, ("", "Selection coefficient"), gaps)
    densities = selection_density.groupby(["group", "site"])[["coefficient", "density"]]
    for panel, (gene, own) in zip(axes, genes, strict=True):
        shown = own.head(places).sort_values("eap", ascending=False, kind="stable")
        outlines = [densities.get_group(key) for key in shown[["group", "site"]].itertuples(False)]
        kinds = pd.factorize(shown["mutation"], use_na_sentinel=False)[0]
        colours = [MUTATION_COLOURS[k] if k < len(MUTATION_COLOURS) else GREY for k in kinds]
        _draw_violins(panel, outlines, shown["eap"].to_numpy(), shown["label"].tolist(), colours)
        panel.set(xlim=(-0.6, places - 0.4), ylim=(0, None))
        heading(panel, short(gene) + (f" ({places} of {len(own)})" if len(own) > places else ""))
    return figure


def _room_for(upright_labels: list[str]) -> float:
    return 0.45 + 0.065 * max(map(len, upright_labels))


def _draw_violins(
    panel: Axes, outlines: list[pd.DataFrame], means: Array, names: list[str], colours: list[str]
) -> None:
    shapes = [_violin(place, *outline.to_numpy().T) for place, outline in enumerate(outlines)]
    panel.add_collection(PolyCollection(shapes, facecolors=colours))
    places = np.arange(len(names))
    panel.plot(places, means, "o", color="white", mec=INK, mew=0.6, markersize=3.5)
    # Plain text costs a third of what a tick does.
    panel.xaxis.set_visible(False)
    below = panel.get_xaxis_transform()
    for place, name in enumerate(names):
        panel.text(
            place, -0.04, name, rotation=90, transform=below, ha="center", va="top", size=7.5
        )
    panel.set_xlim(-0.6, len(names) - 0.4)


class Recipe(NamedTuple):
    draw: Callable[..., Figure | None]
    tables: tuple[str, ...]


RECIPES = {
    "density": Recipe(pooled_density, ("density", "sites")),
    "density_types": Recipe(type_densities, ("density",)),
    "qq": Recipe(quantile_plot, ("qq",)),
    "frechet": Recipe(pooled_frechet, ("frechet",)),
    "frechet_types": Recipe(type_frechets, ("frechet",)),
    "frechet_genes": Recipe(gene_frechets, ("frechet_genes",)),
    "bootstrap": Recipe(bootstrap_distributions, ("bootstrap", "intervals")),
    "posterior": Recipe(parameter_violins, ("posterior", "fit")),
    "selection": Recipe(selection_violins, ("selection", "selection_density")),
}


@house_style()
def draw_figure(name: str, tables: Mapping[str, pd.DataFrame]) -> Figure | None:
    """One figure, or None if the tables that it needs are absent or have nothing to show.

    `tables` go by their names in `extremes.tables`; empty cells are NaN.
    """
    draw, needed = RECIPES[name]
    if not all(len(tables.get(table, ())) for table in needed):
        return None
    return draw(*(tables[table] for table in needed))
