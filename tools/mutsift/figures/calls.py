"""The figures of driver calls, drawn from one group's rows of the ranked table."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from mutsift.arrays import Array
from mutsift.figures.canvas import BLUE, GREY, INK, ORANGE, VERMILION, heading, house_style, short
from mutsift.reference.changes import Level
from mutsift.reference.codons import Impact
from mutsift.reference.index import SiteCounts

if TYPE_CHECKING:
    from mutsift.cohort.cohort import Cohort
    from mutsift.drivers.table import Scores
    from mutsift.reference.changes import Level

# Driver and potential driver differ in lightness too, for readers who confuse their hues.
CALL_COLOURS = {
    "driver": "#B2182B",
    "potential_driver": ORANGE,
    "not_significant": GREY,
    "passenger": GREY,
}
MOST_MUTATIONS = 20
POINTS = 400


class Possible(NamedTuple):
    """How many changes were tested, whether or not a patient has them."""

    silent: float
    non_silent: float

    @classmethod
    def of(cls, counts: SiteCounts, level: Level) -> "Possible":
        by_gene = counts.changes(level)
        silent = int(by_gene[:, Impact.SILENT].sum())
        return cls(silent, int(by_gene.sum()) - silent)


def qq_points(pvalues: Array, possible: float) -> tuple[Array, Array]:
    """Expected and observed -log10 p at ranks thinned on a log scale.

    The changes that nobody has take the last ranks, with p = 1, and are not drawn.
    """
    ordered = np.sort(pvalues[~np.isnan(pvalues)])
    if not len(ordered):
        return ordered, ordered
    ranks = np.unique(np.geomspace(1, len(ordered), POINTS).round().astype(np.intp))
    observed = -np.log10(np.maximum(ordered[ranks - 1], np.finfo(float).tiny))
    return -np.log10(ranks / (max(possible, len(ordered)) + 1)), observed


@house_style()
def qq_figure(rows: pd.DataFrame, possible: Possible) -> Figure | None:
    if rows.empty:
        return None
    figure = Figure((5.2, 4.0))
    _draw_qq(figure.add_axes((0.13, 0.13, 0.84, 0.78)), rows, possible)
    return figure


@house_style()
def calls_figure(rows: pd.DataFrame, possible: Possible | None) -> Figure:
    """The leading mutations, and the Q-Q plot if the rows are all that the cohort shows."""
    figure = Figure((5.5 if possible is None else 10, 4.4), layout="constrained")
    panels = figure.subplots(1, 1 if possible is None else 2, squeeze=False)[0]
    _draw_leaders(panels[0], rows[rows["consequence"] != "silent"].head(MOST_MUTATIONS))
    if possible is not None:
        _draw_qq(panels[1], rows, possible)
    return figure


def _draw_leaders(axes: Axes, rows: pd.DataFrame) -> None:
    places, calls = np.arange(len(rows)), rows["call"].tolist()
    axes.barh(places, rows["observed"], 0.7, color=[CALL_COLOURS[call] for call in calls])
    names = [f"{short(row.gene)} {row.mutation}" for row in rows.itertuples()]
    axes.set_yticks(places, names, size=8)
    axes.set(xlabel="Patients", ylim=(max(len(rows), MOST_MUTATIONS / 2) - 0.4, -0.6))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    heading(axes, "Non-silent changes with the strongest evidence" if calls else "No such change")
    keys = [
        Patch(color=c, label=n.replace("_", " ")) for n, c in CALL_COLOURS.items() if n in calls
    ]
    axes.legend(handles=keys, loc="lower right")


def _draw_qq(axes: Axes, rows: pd.DataFrame, possible: Possible) -> None:
    is_silent, pvalues = (
        (rows["consequence"] == "silent").to_numpy(),
        rows["pvalue"].to_numpy(float),
    )
    reach = np.log10(max(*possible, 10)) + 0.3
    ceiling, is_clipped = 3 * reach, False
    for name, chosen, count, colour, marker in (
        ("Non-silent", ~is_silent, possible.non_silent, VERMILION, "o"),
        ("Silent", is_silent, possible.silent, BLUE, "s"),
    ):
        x, y = qq_points(pvalues[chosen], count)
        above = y > ceiling
        is_clipped |= bool(above.any())
        label = f"{name}: {chosen.sum():,} seen of {count:,.0f}"
        axes.plot(x[~above], y[~above], marker, color=colour, markersize=2.8, label=label)
        axes.plot(x[above], np.full(above.sum(), ceiling), "^", color=colour, markersize=4)
    axes.plot([0, reach], [0, reach], color=INK, linewidth=0.8, label="Chance alone")
    axes.set(xlim=(0, reach), ylim=(0, 1.03 * ceiling if is_clipped else None))
    axes.set_xlabel("Expected -log10 p, among all possible changes")
    axes.set_ylabel("Observed -log10 p" + " (▲ off the scale)" * is_clipped)
    heading(axes, "P-values against chance")
    axes.legend(loc="upper left", fontsize=8, handletextpad=0.4, borderaxespad=0.2)


def draw_calls(scores: "Scores", cohort: "Cohort", level: "Level", is_whole: bool) -> Figure:
    """`is_whole`: the table lists every change of the cohort, and no other."""
    pooled = scores.arrow.filter(pc.equal(scores.arrow["group"], cohort.name)).to_pandas()
    return calls_figure(pooled, Possible.of(cohort.territory.counts, level) if is_whole else None)
