"""The figures of driver calls, drawn from one group's rows of the ranked table."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from mutsift.figures.canvas import BLUE, GREY, INK, ORANGE, VERMILION, heading, house_style, short
from mutsift.figures.quantiles import Possible, qq_points
from mutsift.reference.codons import CONSEQUENCES

if TYPE_CHECKING:
    from mutsift.cohort.cohort import Cohort
    from mutsift.drivers.table import Scores
    from mutsift.reference.changes import Level

# Driver and potential driver differ in lightness too, for readers who confuse their hues.
_COLOURS = {
    "driver": "#B2182B",
    "potential_driver": ORANGE,
    "not_significant": GREY,
    "passenger": GREY,
}
MOST_MUTATIONS = 20


@house_style()
def calls_figure(rows: pd.DataFrame, possible: Possible | None) -> Figure:
    """The leading mutations, and the Q-Q plot if the rows are all that the cohort shows."""
    figure = Figure((5.5 if possible is None else 10, 4.4), layout="constrained")
    panels = figure.subplots(1, 1 if possible is None else 2, squeeze=False)[0]
    _draw_leaders(panels[0], _leaders(rows[rows["consequence"] != "silent"]))
    if possible is not None:
        _draw_qq(panels[1], rows, possible)
    return figure


def _leaders(rows: pd.DataFrame) -> pd.DataFrame:
    """The commonest drivers, and then the head of the table."""
    is_driver = rows["call"] == "driver"
    drivers = rows[is_driver].nlargest(MOST_MUTATIONS, "observed")
    return pd.concat([drivers, rows[~is_driver].head(MOST_MUTATIONS - len(drivers))])


def _draw_leaders(axes: Axes, rows: pd.DataFrame) -> None:
    places, calls = np.arange(len(rows)), rows["call"].tolist()
    axes.barh(places, rows["observed"], 0.7, color=[_COLOURS[call] for call in calls])
    names = [f"{short(row.gene)} {row.mutation}" for row in rows.itertuples()]
    axes.set_yticks(places, names, size=8)
    axes.set(xlabel="Patients", ylim=(max(len(rows), MOST_MUTATIONS / 2) - 0.4, -0.6))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    heading(axes, "The leading non-silent changes" if calls else "No such change")
    keys = [Patch(color=c, label=n.replace("_", " ")) for n, c in _COLOURS.items() if n in calls]
    axes.legend(handles=keys, loc="lower right")


def _draw_qq(axes: Axes, rows: pd.DataFrame, possible: Possible) -> None:
    # Only substitutions can be counted among all that are possible.
    rows = rows[rows["consequence"].isin(CONSEQUENCES)]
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
