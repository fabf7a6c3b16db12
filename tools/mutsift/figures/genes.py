"""The figure of driver genes, drawn from one group's rows of the gene table."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from mutsift.figures.canvas import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    VERMILION,
    heading,
    house_style,
    short,
)

MOST_GENES, LEAST_GENES = 25, 10
COUNT_COLOURS = {
    "missense": BLUE,
    "multi_base": PURPLE,
    "inframe": GREEN,
    "nonsense": VERMILION,
    "splice": ORANGE,
    "frameshift": INK,
    "silent": GREY,
}
LOWEST_DNDS = 0.1
# In inches: the height of a gene's row, and the margins above and below the rows.
_ROW, _TOP, _BOTTOM = 0.22, 0.4, 1.05


@house_style()
def draw_genes(genes: pd.DataFrame) -> Figure:
    """The called genes, and the next few if they are few: mutations by kind, dN/dS and verdict."""
    called = int((genes["call"] != "not_significant").sum())
    rows = genes.head(min(max(called, LEAST_GENES), MOST_GENES))
    places = max(len(rows), LEAST_GENES // 2)
    height = _TOP + places * _ROW + _BOTTOM
    figure = Figure((10, height))
    counts, ratios = (
        figure.add_axes((left, _BOTTOM / height, 0.31, places * _ROW / height))
        for left in (0.13, 0.48)
    )
    for axes in (counts, ratios):
        axes.set(ylim=(places - 0.4, -0.6), yticks=[])
    _draw_counts(counts, rows)
    _draw_ratios(ratios, rows)
    heading(counts, f"The leading {len(rows)} of {len(genes):,} genes" if len(rows) else "No gene")
    for axes, columns in ((counts, 4), (ratios, 2)):
        axes.legend(
            loc="upper left",
            bbox_to_anchor=(0, -0.45 / (places * _ROW)),
            ncols=columns,
            fontsize=8,
            columnspacing=1,
            handlelength=1,
        )
    return figure


def _draw_counts(axes: Axes, rows: pd.DataFrame) -> None:
    places, left = np.arange(len(rows)), np.zeros(len(rows))
    for name, colour in COUNT_COLOURS.items():
        axes.barh(places, rows[name], 0.7, left, color=colour, label=name.replace("_", "-"))
        left = left + rows[name].to_numpy()
    axes.set_yticks(places, map(short, rows["gene"]), size=8)
    axes.set(xlabel="Mutations", xlim=(0, 1.03 * left.max(initial=1)))
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))


def _draw_ratios(axes: Axes, rows: pd.DataFrame) -> None:
    places, highest = np.arange(len(rows)), 10.0
    for kind, colour, mark, shift in (
        ("missense", BLUE, "o", -0.17),
        ("truncating", VERMILION, "s", 0.17),
    ):
        values = rows[[f"dnds_{kind}{end}" for end in ("", "_low", "_high")]].to_numpy(float).T
        ratio, low, high = np.where(values[0] > 0, values, np.nan)
        axes.hlines(places + shift, low.clip(LOWEST_DNDS), high, color=colour, linewidth=0.8)
        axes.plot(ratio, places + shift, mark, color=colour, markersize=3.5, label=kind)
        highest = np.fmax.reduce(high, initial=highest)
    axes.axvline(1, color=GREY, linewidth=0.8)
    axes.set(xlim=(LOWEST_DNDS, 1.2 * highest), xlabel="dN/dS, with its 95% interval")
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    heading(axes, "Selection (1 is neutral)")
    for place, row in enumerate(rows.itertuples()):
        verdict = f"q = {row.qvalue:.2g}" + f", {row.role}" * (row.role != "unclear")
        colour = INK if row.call == "driver" else GREY
        at = axes.get_yaxis_transform()
        axes.text(1.03, place, verdict, transform=at, va="center", size=8, color=colour)
