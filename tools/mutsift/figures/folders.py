"""Writing an analysis into a folder of tables and figures with fixed names."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from mutsift.io.outputs import Outputs

if TYPE_CHECKING:
    from matplotlib.figure import Figure

IMAGE_FORMATS = ("png", "pdf", "svg")


def write_folder(
    outputs: Outputs,
    folder: Path,
    tables: Mapping[str, pd.DataFrame],
    figure_names: Iterable[str],
    draw: "Callable[[str, Mapping[str, pd.DataFrame]], Figure | None] | None",
    svg: bool = False,
) -> dict[str, bytes]:
    """Write the tables and what `draw` makes of them, and retire an earlier run's figures.

    Returns each figure's PNG, so that a report need not draw it again.
    """
    drawn = {}
    for name, table in tables.items():
        outputs.write_table(folder / f"{name}.tsv", table)
    for name in figure_names:
        paths = {ending: folder / f"{name}.{ending}" for ending in IMAGE_FORMATS}
        outputs.supersede(paths.values())
        if draw and (figure := draw(name, tables)):
            from mutsift.figures.canvas import render

            images = {ending: render(figure, ending) for ending in paths if svg or ending != "svg"}
            for ending, image in images.items():
                with outputs.open(paths[ending]) as stream:
                    stream.write(image)
            drawn[name] = images["png"]
    return drawn
