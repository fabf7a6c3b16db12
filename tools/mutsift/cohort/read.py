"""Reading mutation files into an annotated cohort."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa

from mutsift.cohort import sites
from mutsift.cohort.build import build_cohort
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.inputs import gather_inputs
from mutsift.cohort.merge import GROUPING_ROLES, merge_files, require_columns, require_headers
from mutsift.cohort.raw import RawCohort
from mutsift.cohort.rules import Rules
from mutsift.cohort.sample_sheet import header_among
from mutsift.errors import InputError, counted, some_of
from mutsift.io.sources import TableLike
from mutsift.reference.index import Reference

log = logging.getLogger(__name__)

Tables: TypeAlias = TableLike | Iterable[TableLike]


def several(tables: Tables | None) -> list[TableLike]:
    if isinstance(tables, str | os.PathLike | pd.DataFrame):
        return [tables]
    return [] if tables is None else list(tables)


def _names(given: str | Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def read_cohort(
    mutations: Tables,
    reference: Reference,
    *,
    samples: TableLike | None = None,
    inputs: TableLike | None = None,
    columns: Mapping[str, str] | None = None,
    by_file: bool = False,
    panel: Tables | None = None,
    exome: bool = False,
    tumor_sample: str | Sequence[str] = (),
    allow_filter: str | Sequence[str] = (),
    min_vaf: float | None = None,
    max_population_af: float | None = None,
    exclude_sites: TableLike | None = None,
    one_sample: bool = False,
    max_mutations: int | None = None,
    min_type_size: int | None = None,
    keep: str | Sequence[str] = (),
    awaits_query: bool = False,
) -> Cohort:
    """Read any mix of mutation files, data frames, studies and cohort files.

    The arguments are the commands' options of the same names, and `columns` is --column, as in
    {"sample": "Tumour_ID"}. With `awaits_query`, `tumor_sample` and `columns` may name what only
    the query has.
    """
    rules = Rules(
        allow_filter=_names(allow_filter),
        keep=_names(keep),
        min_vaf=min_vaf,
        max_population_af=max_population_af,
        max_mutations=max_mutations,
        one_sample=one_sample,
        exome=exome,
        min_type_size=min_type_size,
    )
    excluded = None if exclude_sites is None else sites.read_sites(exclude_sites, reference.contigs)
    raw, _ = merge_files(
        gather_inputs(several(mutations), inputs, by_file, columns),
        reference,
        Rules.of(vars(rules)),
        sheet=samples,
        panel_files=several(panel),
        tumor_samples=_names(tumor_sample),
        columns=columns,
        excluded=excluded,
    )
    # Arrow keeps what the readers freed, though from here on numpy does the work.
    pa.default_memory_pool().release_unused()
    if not awaits_query:
        require_columns(_names(tumor_sample), raw.vcf_columns)
    require_headers(columns or {}, raw, GROUPING_ROLES if awaits_query else None)
    cohort = build_cohort(raw, reference)
    log.info(f"{_account(cohort)} N is {counted(len(cohort.patients), 'patient')}.")
    if small := _types_in_pool_only(cohort):
        log.info(
            f"{counted(len(small), 'cancer type has', 'cancer types have')} under "
            f"{raw.rules.least_type_size} patients, too few for a fit apart from the pool: "
            f"{some_of(small, 10)}."
        )
    if cohort.hits.empty and cohort.event_hits.empty:
        where = "the reference's genes" if cohort.territory.is_whole else "the panel"
        log.warning(f"No usable mutation lies in {where}, so there is nothing to score.")
    return cohort


def read_batch(
    mutations: Tables,
    reference: Reference,
    *,
    inputs: TableLike | None = None,
    columns: Mapping[str, str] | None = None,
    by_file: bool = False,
    tumor_sample: Sequence[str] = (),
) -> RawCohort:
    """Read some of a cohort's files, and leave every judgement to the merge."""
    files = gather_inputs(several(mutations), inputs, by_file, columns)
    batch, _ = merge_files(
        files, reference, Rules(), tumor_samples=tuple(tumor_sample), columns=columns, is_batch=True
    )
    log.info(f"Read {counted(len(batch.variants), 'row')} from {counted(len(files), 'file')}.")
    return batch


def _account(cohort: Cohort) -> str:
    counts = cohort.account.row_counts()
    by_size = sorted(counts["skipped"].items(), key=lambda item: -item[1])
    skipped = ", ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in by_size)
    used = f"Used {counts['rows_used']:,} of {counted(counts['rows_read'], 'row')}"
    return f"{used}; skipped {skipped}." if skipped else f"{used}."


def sample_column(cohort: Cohort, header: str) -> pd.Series:
    """A column of the sample sheet, or `cancer_type`, for each row of `cohort.samples`.

    The cells are text, and "" where the sheet has none.
    """
    attributes = cohort.account.raw.attributes
    if header == "cancer_type":
        return cohort.samples[header]
    if (found := header_among(attributes, header)) is None:
        remedy = f"The columns are {some_of(['cancer_type', *attributes], 40)}"
        if attributes.empty:
            remedy = "Give a sample sheet that has it, with --samples"
        raise InputError(f"the samples have no column {header}", remedy)
    return cohort.samples["sample"].map(attributes[found]).fillna("").rename(found)


def _patients_by_type(cohort: Cohort) -> pd.Series:
    return cohort.samples.groupby("cancer_type")["patient"].nunique().drop("", errors="ignore")


def _types_in_pool_only(cohort: Cohort) -> list[str]:
    sizes = _patients_by_type(cohort)
    is_small = sizes < cohort.account.raw.rules.least_type_size
    return sizes.index[is_small].tolist() if cohort.has_several_types else []


def cohort_summary(cohort: Cohort) -> dict[str, Any]:
    """What was read, used and skipped, as `--summary` reports it."""
    samples, reference = cohort.samples, cohort.reference
    by_panel = samples["panel"].value_counts().drop("", errors="ignore").sort_index()
    is_listed = any(sample.is_listed for sample in cohort.account.raw.samples)
    return {
        **cohort.account.row_counts(),
        "patients": len(cohort.patients),
        "patients_from": "sample sheet" if is_listed else "mutation files",
        "samples": len(samples),
        "cancer_types": _patients_by_type(cohort).to_dict(),
        "types_in_pool_only": _types_in_pool_only(cohort),
        "panels": by_panel.to_dict(),
        "samples_without_silent_changes": int(samples["lacks_silent"].sum()),
        **cohort.account.findings,
        "rules": vars(cohort.account.raw.rules),
        "reference": {
            "build": reference.contigs.build,
            "genes": len(reference.genes),
            "checksum": reference.checksum,
        },
    }
