"""The forest plot of a comparison of groups."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mutsift.figures import canvas
from mutsift.figures.canvas import as_powers_of_ten, house_style, short

MOST_ROWS = 30
# In powers of ten. What lies beyond is drawn at the edge, with an arrow.
WIDEST = 3
_COLOURS = {"enriched": canvas.VERMILION, "depleted": canvas.BLUE, "not_significant": canvas.GREY}
_ROW_INCHES, _TOP, _BOTTOM, _LEFT, _AXIS, _RIGHT = 0.22, 0.75, 0.6, 3.0, 3.0, 2.5


def _is_pair(summary: Mapping[str, Any]) -> bool:
    return len(summary["groups"]) == 2 and not summary["groups_in_rest_only"]


def _shown(table: pd.DataFrame, summary: Mapping[str, Any]) -> tuple[pd.DataFrame, str]:
    """The clearest rows, and what they compare."""
    rows, groups = table[table["odds_ratio"].notna()], summary["groups"]
    if _is_pair(summary):
        # The other group's rows are their mirror images.
        smaller, larger = sorted(groups, key=lambda name: groups[name]["patients"])
        rows, what = rows[rows["group"] == smaller], f"{short(smaller)} against {short(larger)}"
    else:
        what = f"Each {short(summary['by'])} against the rest"
    rows = rows.sort_values(["pvalue", "carriers"], ascending=[True, False]).head(MOST_ROWS)
    held = " and ".join(map(short, summary["adjusted_for"]))
    return rows.sort_values("odds_ratio", kind="stable"), what + f", adjusted for {held}" * bool(
        held
    )


@house_style()
def draw_forest(table: pd.DataFrame, summary: Mapping[str, Any]) -> Figure:
    rows, what = _shown(table, summary)
    width, height = _LEFT + _AXIS + _RIGHT, _TOP + _BOTTOM + _ROW_INCHES * max(len(rows), 1)
    figure = Figure((width, height))
    figure.text(0.15 / width, 1 - 0.12 / height, what, va="top", size=11.5)
    if rows.empty:
        figure.text(0.5, 0.4, "There is no driver to compare.", ha="center")
        return figure
    bounds = (_LEFT / width, _BOTTOM / height, _AXIS / width, 1 - (_TOP + _BOTTOM) / height)
    axes = figure.add_axes(bounds)
    ratios = rows[["odds_ratio_low", "odds_ratio", "odds_ratio_high"]].to_numpy(float)
    logs = np.log10(ratios.clip(1e-300, 1e300))
    reach = min(np.abs(logs[np.abs(logs) < 300]).max(initial=0.5) + 0.2, WIDEST)
    (low, middle, high), y = logs.clip(-reach, reach).T, np.arange(len(rows))
    colours = rows["call"].map(_COLOURS).to_numpy()
    axes.axvline(0, color=canvas.INK, linewidth=0.6)
    axes.hlines(y, low, high, colors=list(colours), linewidth=1.3)
    for x, is_drawn, marker in (
        (middle, np.abs(middle) < reach, "s"),
        (low, low == -reach, "<"),
        (high, high == reach, ">"),
    ):
        axes.scatter(
            x[is_drawn], y[is_drawn], s=18, c=list(colours[is_drawn]), marker=marker, clip_on=False
        )
    axes.set(xlim=(-reach, reach), ylim=(-0.6, len(rows) - 0.4))
    axes.set_xlabel("Odds ratio of carrying a driver, with its 95% interval")
    as_powers_of_ten(axes.xaxis, 7)
    names = rows["gene"] + " " + rows["mutation"].fillna("").map(short)
    if not _is_pair(summary):
        names = names.str.strip() + " in " + rows["group"].map(short)
    axes.set_yticks(y, names.str.strip().tolist(), size=8)
    axes.tick_params(axis="y", length=0, pad=8)
    axes.spines["left"].set_visible(False)

    by_row = axes.get_yaxis_transform()
    beside = {
        "Group": (rows["carriers"] / rows["patients"]).map("{:.2%}".format),
        "Rest": (rows["other_carriers"] / rows["other_patients"]).map("{:.2%}".format),
        "q": rows["qvalue"].map(lambda q: f"{q:.2g}" if q else "<1e-300"),
    }
    for column, (header, cells) in enumerate(beside.items(), start=1):
        for place, cell in enumerate([*cells, header]):
            axes.text(
                1 + 0.25 * column, place, cell, transform=by_row, ha="right", va="center", size=8
            )
    return figure
