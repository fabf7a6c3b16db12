"""One page that shows whichever results there are, and its headline figures for MultiQC."""

import os
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from html import escape
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from mutsift import __version__
from mutsift.analysis.recurrence import recurrence_boxes
from mutsift.background.profile_tables import build_profiles
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.read import cohort_summary, read_cohort
from mutsift.cohort.tables import unscored_changes
from mutsift.drivers.model import fit_model
from mutsift.drivers.patients import carrier_table
from mutsift.figures.calls import CALL_COLOURS
from mutsift.io.sources import PathLike
from mutsift.reference.index import Reference
from mutsift.report import page_tables
from mutsift.report.findings import (
    Group,
    find_groups,
    gist_and_detail,
    non_silent_drivers,
    row_account,
    worries,
)
from mutsift.report.gallery import pictures
from mutsift.report.gene_views import LOG_STEPS, gene_views, leading_genes
from mutsift.report.methods import methods
from mutsift.report.result_files import read_result_files
from mutsift.report.results import Results

_HEADERS = {
    "patients": ("Patients", "Patients in the group"),
    "rows_read": ("Rows read", "Rows in the mutation files"),
    "rows_used": ("Rows scored", "Rows that are coding SNVs and pass every filter"),
    "drivers": ("Drivers", "Non-silent changes called driver"),
    "driver_genes": ("Driver genes", "Genes with such a change"),
    "potential_drivers": ("Potential drivers", "Non-silent changes called potential driver"),
    "silent_drivers": ("Silent calls", "Silent changes that pass as drivers; should be near 0"),
    "carriers": ("With a driver", "Patients who carry a called driver"),
    "tail_index": ("Tail index", "Generalised Pareto shape of the driver frequencies"),
}

SCRIPTS = ("dom.js", "table.js", "oncoplot.js", "codon_map.js", "gene.js", "main.js")


def multiqc_section(results: Results, groups: list[Group]) -> dict[str, Any]:
    """A row for each group. MultiQC finds the file if its name ends in `_mqc.json`."""
    rows = {}
    for group in groups:
        counts = dict(group.counts)
        if group.is_pooled:
            counts |= {name: results.fact(name) for name in ("rows_read", "rows_used")}
        # MultiQC writes the names of rows into its page as they are.
        rows[escape(group.name)] = {n: counts[n] for n in _HEADERS if counts.get(n) is not None}
    return {
        "id": "mutsift",
        "section_name": "mutsift",
        "description": "Driver point mutations, in the pooled cohort (all) and each cancer type.",
        "plot_type": "table",
        "pconfig": {"id": "mutsift_table", "title": "mutsift: drivers", "col1_header": "Group"},
        "headers": {
            name: {
                "title": title,
                "description": description,
                "format": "{:,.2f}" if name == "tail_index" else "{:,.0f}",
            }
            for name, (title, description) in _HEADERS.items()
            if any(name in row for row in rows.values())
        },
        "data": rows,
    }


def render_page(results: Results, groups: list[Group]) -> str:
    pooled, genes = groups[0], leading_genes(results, groups)
    data = {
        "groups": [{"name": group.name, "patients": group.counts["patients"]} for group in groups],
        "table": page_tables.main_table(results, groups, genes),
        "carriers": page_tables.carriers(results, groups),
        "unscored": page_tables.unscored_table(results),
        "genes": gene_views(results, genes),
        "logSteps": LOG_STEPS,
    }
    assets = files(__package__) / "assets"
    script = "\n".join((assets / name).read_text("utf-8") for name in SCRIPTS)
    template = _environment().get_template("report.html")
    return template.render(
        results=results,
        groups=groups,
        data=data,
        worries=worries(results, pooled),
        skipped=row_account(results),
        pictures=pictures(results, pooled),
        methods=methods(results, pooled),
        version=__version__,
        call_colours=CALL_COLOURS,
        style=(assets / "report.css").read_text("utf-8"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters["count"] = "{:,}".format
    environment.filters["gist_and_detail"] = gist_and_detail
    return environment


@dataclass(frozen=True)
class Report:
    html: str
    multiqc: dict[str, Any]


def read_results(paths: PathLike | Iterable[PathLike], reference: Reference) -> Results:
    """Read folders or files of results, under any names."""
    several = [paths] if isinstance(paths, str | os.PathLike) else paths
    results, cohort_file = read_result_files(several, reference)
    if cohort_file is not None:
        results.cohort = read_cohort(cohort_file, reference)
    return results


def build_report(results: Results) -> Report:
    """What `results` lack and their cohort can give is added to them first."""
    if results.cohort is not None:
        _complete(results, results.cohort)
    groups = find_groups(results)
    return Report(render_page(results, groups), multiqc_section(results, groups))


def _complete(results: Results, cohort: Cohort) -> None:
    tables = results.tables
    results.cohort_facts = cohort_summary(cohort)
    if "profile" not in tables:
        results.add_tables(profile=build_profiles(cohort).arrow)
    if "unscored" not in tables:
        results.add_tables(unscored=unscored_changes(cohort))
    if "recurrence" not in tables:
        results.add_tables(recurrence=recurrence_boxes(cohort, level=results.level))
    if len(tables.get("bscore", ())):
        results.model = results.model or fit_model(cohort, per_type=False)
        if "patients" not in tables:
            results.add_tables(patients=_carriers(results, cohort))


def _carriers(results: Results, cohort: Cohort) -> pd.DataFrame:
    """The table of --patients, from the calls and the cohort."""
    drivers = non_silent_drivers(results.tables["bscore"])
    changes = cohort.carriers(results.level).changes
    genes = cohort.reference.gene_rows(drivers["gene"].unique())
    everyone = carrier_table(cohort, changes.take(np.isin(changes.gene, genes)), {}).to_pandas()
    keys = ["gene", "mutation", *(["pos", "alt"] if "pos" in drivers else [])]
    rows = drivers[["group", "call", *keys]].merge(everyone.drop(columns="group"), on=keys)
    return rows[(rows["group"] == cohort.name) | (rows["group"] == rows["cancer_type"].astype(str))]
