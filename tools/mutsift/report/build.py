"""One page that shows whichever results there are, and its headline figures for MultiQC."""

import os
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from html import escape
from typing import Any

import pandas as pd

from mutsift.analysis.recurrence import recurrence_boxes
from mutsift.background.profile_tables import build_profiles
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.read import cohort_summary, read_cohort
from mutsift.cohort.tables import annotated_mutations, unscored_changes
from mutsift.drivers.calls import DRIVER, POTENTIAL_DRIVER
from mutsift.drivers.model import fit_model
from mutsift.io.sources import PathLike
from mutsift.reference.index import Reference
from mutsift.report.codon_maps import LOG_STEPS, NO_VALUE
from mutsift.report.findings import Group, find_genes, find_groups, non_silent
from mutsift.report.methods import methods
from mutsift.report.packing import packed
from mutsift.report.page_tables import NUMBER_MARK, page_tables
from mutsift.report.result_files import read_result_files
from mutsift.report.results import Results
from mutsift.report.templates import asset, filled
from mutsift.report.worries import row_account, worries

_HEADERS = {
    "patients": ("Patients", "Patients in the group"),
    "rows_read": ("Rows read", "Rows in the mutation files"),
    "rows_used": ("Rows scored", "Rows that lie in genes and pass every filter"),
    "drivers": ("Drivers", "Non-silent changes called driver"),
    "driver_genes": ("Driver genes", "Genes called driver"),
    "potential_drivers": ("Potential drivers", "Non-silent changes called potential driver"),
    "silent_drivers": ("Silent calls", "Silent changes that pass as drivers; should be near 0"),
    "carriers": ("With a driver", "Patients who carry a called driver"),
    "tail_index": ("Tail index", "Generalised Pareto shape of the driver frequencies"),
}

# In the order in which they build on each other.
SCRIPTS = (
    "dom data address export plot search columns table genes codon_map gene_view changes "
    "oncoplot patients comparison background entropy extremes main"
)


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
        "description": "Driver genes and mutations, in the pool (all) and each cancer type.",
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


def render_page(results: Results, groups: list[Group], genes: pd.DataFrame | None) -> str:
    held = page_tables(results, groups, genes)
    tables = {name: packed(table) for name, table in held if table is not None}
    data = {
        "groups": [{"group": group.name, **group.counts} for group in groups],
        "types": results.fact("cancer_types", {}),
        "limits": {"driver": DRIVER, "potential_driver": POTENTIAL_DRIVER},
        "usesThresholds": results.uses_thresholds,
        "isPartial": results.is_partial,
        "isRefitted": results.is_refitted,
        "comparison": results.fact("comparison"),
        "tail": {key: results.option("gev", key) for key in ("drivers", "top", "top_per_type")},
        "coding": {"logSteps": LOG_STEPS, "noValue": NO_VALUE, "numberMark": NUMBER_MARK},
        "tables": tables,
    }
    script = "\n".join(asset(f"{name}.js") for name in SCRIPTS.split())
    return filled(
        "report.html",
        results=results,
        groups=groups,
        data=data,
        has={name for name, table in tables.items() if table["length"]},
        worries={group.name: worries(results, group) for group in groups},
        skipped=row_account(results),
        methods=methods(results, groups),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


@dataclass(frozen=True, repr=False)
class Report:
    html: str
    multiqc: dict[str, Any]

    def __repr__(self) -> str:
        return f"<Report of {len(self.html) / 1e6:.1f} MB>"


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
    genes = find_genes(results)
    groups = find_groups(results, genes)
    return Report(render_page(results, groups, genes), multiqc_section(results, groups))


def _complete(results: Results, cohort: Cohort) -> None:
    tables = results.tables
    results.cohort_facts = cohort_summary(cohort)
    if "profile" not in tables:
        results.add_tables(profile=build_profiles(cohort).arrow)
    if "unscored" not in tables:
        results.add_tables(unscored=unscored_changes(cohort, per_type=True))
    if "recurrence" not in tables:
        results.add_tables(recurrence=recurrence_boxes(cohort, level=results.level))
    if len(tables.get("bscore", ())):
        if results.model is None:
            results.model, results.is_refitted = fit_model(cohort, per_type=False), True
        if "patients" not in tables:
            results.add_tables(patients=_carriers(results, cohort))


def _carriers(results: Results, cohort: Cohort) -> pd.DataFrame:
    """The table of --patients, from the calls and the cohort."""
    drivers = non_silent(results.tables["bscore"])
    keys = ["gene", "mutation", *(["pos", "alt"] if "pos" in drivers else [])]
    everyone = annotated_mutations(cohort)[["patient", "cancer_type", *keys]]
    rows = drivers[["group", "consequence", "call", *keys]].merge(everyone, on=keys)
    is_own = rows["group"] == rows["cancer_type"].astype(str)
    return rows[is_own | (rows["group"] == cohort.name)].drop_duplicates()
