"""Writing an analysis into a folder of tables and figures with fixed names."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import pandas as pd

from mutsift.io.outputs import Outputs

if TYPE_CHECKING:
    from mutsift.extremes.results import ExtremeValues

# Each is a module here, with a `draw_figure(name, tables)`.
Analysis = Literal["extremes", "evaluation", "recurrence"]
FIGURES: dict[Analysis, tuple[str, ...]] = {
    "extremes": (
        *("density", "density_types", "qq", "frechet", "frechet_types", "frechet_genes"),
        *("bootstrap", "posterior", "selection"),
    ),
    "evaluation": ("roc", "precision_recall", "genes", "mutability"),
    "recurrence": ("recurrence", "roles", "types", "genes"),
}
IMAGE_FORMATS = ("png", "pdf", "svg")


def write_analysis(
    outputs: Outputs,
    folder: Path,
    analysis: Analysis,
    tables: Mapping[str, pd.DataFrame],
    *,
    figures: bool = True,
    svg: bool = False,
) -> None:
    """Write the tables and their figures, and retire an earlier run's."""
    for name, table in tables.items():
        outputs.write_table(folder / f"{name}.tsv", table)
    outputs.supersede(folder / f"{n}.{end}" for n in FIGURES[analysis] for end in IMAGE_FORMATS)
    if not figures:
        return
    # Imported here: a run without figures need not wait for matplotlib.
    from mutsift.figures.canvas import render

    draw = import_module(f"mutsift.figures.{analysis}").draw_figure
    for name in FIGURES[analysis]:
        if figure := draw(name, tables):
            for ending in IMAGE_FORMATS[: 2 + svg]:
                with outputs.open(folder / f"{name}.{ending}") as stream:
                    stream.write(render(figure, ending))


def write_extremes(
    outputs: Outputs,
    folder: Path,
    result: "ExtremeValues",
    *,
    figures: bool = True,
    replicates: bool = False,
    svg: bool = False,
) -> None:
    outputs.supersede([folder / "replicates.tsv"])
    tables = result.tables | ({"replicates": result.replicates} if replicates else {})
    write_analysis(outputs, folder, "extremes", tables, figures=figures, svg=svg)
