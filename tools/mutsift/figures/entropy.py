"""The figures of likeliness and entropy, drawn from the table of scored codons alone."""

from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from mutsift.cohort.samples import POOLED
from mutsift.entropy.labels import DRIVER, FEWEST_DRIVERS, OTHER, PERCENTILES, SEPARATOR
from mutsift.figures import canvas
from mutsift.figures.canvas import BLUE, GREY, INK, VERMILION, house_style

if TYPE_CHECKING:
    from mutsift.entropy.scores import EntropyScores

AXIS_NAMES = {"likeliness_z": "Likeliness Z-score", "entropy_z": "Entropy Z-score"}
SET_COLOURS = (canvas.ORANGE, canvas.GREEN, canvas.PURPLE, canvas.SKY)
MOST_NAMES = 12
LONGEST_NAME = 28
# Z-scores reach -50 at a hotspot, so axes are linear only this close to 0.
LINEAR_RANGE = 2
TICKS = np.outer([1, 10, 100, 1000], [1, 2, 5]).ravel()


@house_style()
def likeliness_against_entropy(table: pd.DataFrame, group: str = POOLED) -> Figure | None:
    """Each codon's two Z-scores, with the drivers' percentiles that make a candidate."""
    rows = table[table["group"] == group].dropna(subset=list(AXIS_NAMES))
    if rows.empty:
        return None
    figure = Figure((6.4, 5.0), layout="constrained")
    axes = figure.subplots()
    nobody = np.zeros(len(rows), dtype=bool)
    is_driver, is_candidate = _sets(rows).get(DRIVER, nobody), rows["candidate"].notna().to_numpy()
    for name, chosen, colour, size in (
        ("Other" if is_driver.any() else "Codons", ~is_driver & ~is_candidate, GREY, 7),
        ("Driver", is_driver, BLUE, 9),
        ("Candidate", is_candidate, VERMILION, 22),
    ):
        if count := chosen.sum():
            x, y = rows.loc[chosen, list(AXIS_NAMES)].to_numpy().T
            points = axes.scatter(x, y, size, colour, alpha=0.6, linewidths=0)
            points.set(label=f"{name} ({count:,})", rasterized=bool(count > 1000))
    _z_axis(axes, "x", rows["likeliness_z"])
    _z_axis(axes, "y", rows["entropy_z"])
    if is_driver.sum() >= FEWEST_DRIVERS:
        left, bottom = axes.get_xlim()[0], axes.get_ylim()[0]
        for rank, dashes in zip(PERCENTILES, ("--", ":"), strict=True):
            x, y = np.percentile(rows.loc[is_driver, list(AXIS_NAMES)], rank, axis=0)
            label = f"Drivers' lowest {rank}%"
            axes.plot([left, x, x], [y, y, bottom], dashes, color=INK, linewidth=0.8, label=label)
    _name_extremes(axes, rows)
    axes.set_title(f"Recurrently mutated codons ({group[:LONGEST_NAME]})", loc="left")
    figure.legend(loc="outside lower center", ncols=5, columnspacing=1, handletextpad=0.3)
    return figure


@house_style()
def z_distributions(table: pd.DataFrame, group: str = POOLED) -> Figure | None:
    """For each labelled set: quartiles, with whiskers at 5 and 95%, over the cumulative shares."""
    rows = table[table["group"] == group]
    if rows[list(AXIS_NAMES)].isna().all().any():
        return None
    sets = _sets(rows) or {"codons": np.ones(len(rows), dtype=bool)}
    spare = cycle(SET_COLOURS)
    colours = [{DRIVER: BLUE, OTHER: GREY}.get(name) or next(spare) for name in sets]
    heights = [0.25 + 0.28 * len(sets), 2.4]
    figure = Figure((7.6, sum(heights) + 0.7), layout="constrained")
    panels = figure.subplots(2, 2, sharex="col", sharey="row", height_ratios=heights)
    for column, (boxes, curves) in zip(AXIS_NAMES, panels.T, strict=True):
        _z_axis(curves, "x", rows[column].dropna())
        for place, (held, colour) in enumerate(zip(sets.values(), colours, strict=True)):
            if len(z := rows.loc[held, column].dropna()):
                low, first, median, third, high = np.percentile(z, [5, 25, 50, 75, 95])
                boxes.hlines(-place, low, high, color=colour, linewidth=1)
                boxes.barh(-place, third - first, 0.6, first, color=colour)
                boxes.vlines(median, -place - 0.3, -place + 0.3, color=INK, linewidth=1.2)
                shares = np.linspace(0, 1, min(len(z), 1000) + 1)
                steps = np.quantile(z, shares, method="inverted_cdf")
                curves.step(steps, shares, where="pre", color=colour, linewidth=1.3)
        boxes.tick_params(axis="y", length=0)
    names = [f"{name[:LONGEST_NAME]} ({held.sum():,})" for name, held in sets.items()]
    panels[0, 0].set_yticks(-np.arange(len(sets)), names)
    panels[1, 0].set(ylabel="Share of codons at or below", ylim=(0, 1.02))
    figure.suptitle(f"Z-scores by set ({group[:LONGEST_NAME]})")
    return figure


def _sets(rows: pd.DataFrame) -> dict[str, np.ndarray]:
    held = rows["labels"].astype("string").fillna("").str.get_dummies(SEPARATOR)
    names = sorted(held, key=lambda name: (name != DRIVER, name == OTHER, name))
    return {name: held[name].to_numpy(bool) for name in names}


def _z_axis(axes: Axes, which: str, z: pd.Series) -> None:
    axis = axes.xaxis if which == "x" else axes.yaxis
    getattr(axes, f"set_{which}scale")("symlog", linthresh=LINEAR_RANGE, linscale=0.5)
    axis.set_ticks(np.r_[-TICKS, 0, TICKS])
    axis.set_ticks([], minor=True)
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_label_text(AXIS_NAMES[str(z.name)])
    axes.set(**{f"{which}lim": (1.3 * min(z.min(), -2), 1.3 * max(z.max(), 2))})


def _name_extremes(axes: Axes, rows: pd.DataFrame) -> None:
    """Name the candidates, then the lowest codons, wherever a name has room."""
    ranked = rows.assign(lowest=rows[list(AXIS_NAMES)].min(axis=1))
    ranked = ranked.sort_values(["candidate", "lowest"], kind="stable").head(3 * MOST_NAMES)
    to_share = axes.transData + axes.transAxes.inverted()
    taken: list[np.ndarray] = []
    for row in ranked[ranked["lowest"] < -LINEAR_RANGE].itertuples():
        point = (row.likeliness_z, row.entropy_z)
        place = to_share.transform(point)
        has_room = all((abs(place - other) > (0.17, 0.03)).any() for other in taken)
        if has_room and len(taken) < MOST_NAMES:
            taken.append(place)
            name = f"{str(row.gene)[:LONGEST_NAME]} {row.amino_acid}{row.codon}"
            side = -1 if place[0] > 0.85 else 1
            axes.annotate(
                name,
                point,
                (4 * side, 0),
                textcoords="offset points",
                fontsize=7,
                ha="left" if side > 0 else "right",
                va="center",
            )


@house_style()
def draw_entropy(scores: "EntropyScores") -> Figure:
    figure = likeliness_against_entropy(scores.table)
    if figure is None:
        figure = Figure((5, 1))
        figure.text(0.5, 0.5, "No codon is mutated often enough to be scored.", ha="center")
    return figure
