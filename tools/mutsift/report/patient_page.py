"""What patient-score found, as an A4 page of HTML for each sample, without scripts."""

from typing import TYPE_CHECKING, Any

from mutsift.report.templates import filled

if TYPE_CHECKING:
    import pandas as pd

CALLED = ("driver", "potential_driver")
# The variants that are not called get a few lines, however many they are.
MOST_UNCALLED, MOST_REASONS = 5, 6

Row = dict[str, Any]


def patient_page(table: "pd.DataFrame", facts: dict[str, Any]) -> str:
    """`table` is patient-score's, and `facts` describe the cohort of its model."""
    samples: dict[str, list[Row]] = {}
    for row in table.astype(object).where(table.notna(), None).to_dict("records"):
        samples.setdefault(row["sample"] or "", []).append(row)
    findings = {name: _findings(rows) for name, rows in samples.items()} or {"": _findings([])}
    return filled("patient.html", samples=findings, facts=facts, has_pool="pooled_call" in table)


def _findings(rows: list[Row]) -> dict[str, Any]:
    scored = sorted((row for row in rows if row["call"] != "not_scored"), key=_strength)
    uncalled = [row for row in scored if _best_call(row) == len(CALLED)]
    altering = [row for row in uncalled if row["consequence"] != "silent"]
    reasons: dict[str, list[Row]] = {}
    for row in rows:
        if row["call"] == "not_scored":
            reasons.setdefault(row["note"] or "no reason given", []).append(row)
    by_size = sorted(reasons.items(), key=lambda reason: -len(reason[1]))
    return {
        "variants": len(rows),
        "counts": {call: sum(row["call"] == call for row in rows) for call in CALLED},
        "called": scored[: len(scored) - len(uncalled)],
        "uncalled": len(uncalled),
        "silent": len(uncalled) - len(altering),
        "closest": altering[:MOST_UNCALLED],
        "unscored": len(rows) - len(scored),
        "reasons": by_size[:MOST_REASONS],
        "other_reasons": sum(len(own) for _, own in by_size[MOST_REASONS:]),
    }


def _best_call(row: Row) -> int:
    """A change that only the pool calls is listed too."""
    calls = (row["call"], row.get("pooled_call"))
    return min(CALLED.index(call) if call in CALLED else len(CALLED) for call in calls)


def _strength(row: Row) -> tuple[int, bool, float]:
    return _best_call(row), row["call"] != CALLED[0], -(row["driver_probability"] or 0)
