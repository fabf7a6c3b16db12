"""Find the driver genes and mutations of a cancer cohort."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Loaded on first use, so that `--help` and `--version` import nothing heavy.
_EXPORTS = {
    "InputError": "errors",
    "build_reference": "reference.build",
    "write_reference": "reference.storage",
    "open_reference": "reference.storage",
    "read_cohort": "cohort.read",
    "read_query": "cohort.query",
    "cohort_summary": "cohort.read",
    "build_profiles": "background.profile_tables",
    "mutability_model": "background.mutability",
    "possible_changes": "background.possible_changes",
    "run": "pipeline",
    "score_genes": "drivers.genes.table",
    "write_model": "drivers.model_file",
    "open_model": "drivers.model_file",
    "score_patient": "drivers.patient_scores",
    "read_effects": "effects.storage",
    "write_effects": "effects.storage",
    "fit_model": "drivers.model",
    "score_mutations": "drivers.table",
    "compare_groups": "drivers.comparison",
    "sample_column": "cohort.read",
    "evaluate_scores": "evaluation.evaluate",
    "analyse_recurrence": "analysis.recurrence",
    "read_results": "report.build",
    "build_report": "report.build",
    "read_drivers": "cohort.known_drivers",
    "score_entropy": "entropy.scores",
    "FitSettings": "extremes.group",
    "fit_extremes": "extremes.results",
    "fit_values": "extremes.results",
    "annotated_mutations": "cohort.tables",
    "skipped_rows": "cohort.tables",
    "sample_counts": "cohort.tables",
    "unscored_changes": "cohort.tables",
}
__all__ = sorted(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name == "runtime":
        return import_module("mutsift.runtime")
    if name not in _EXPORTS:
        raise AttributeError(f"module 'mutsift' has no attribute {name!r}")
    return getattr(import_module(f"mutsift.{_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return __all__
