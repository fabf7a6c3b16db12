"""Reading mutation files into an annotated cohort."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from mutsift.cohort import filters
from mutsift.cohort.build import build_cohort
from mutsift.cohort.cohort import Cohort
from mutsift.cohort.inputs import gather_inputs
from mutsift.cohort.merge import merge_files, require_columns
from mutsift.cohort.raw import RawCohort
from mutsift.cohort.rules import Rules
from mutsift.errors import counted
from mutsift.io.sources import PathLike
from mutsift.reference.index import Reference

log = logging.getLogger(__name__)


def _several(paths: PathLike | Iterable[PathLike] | None) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths or ())


def read_cohort(
    mutations: PathLike | Iterable[PathLike],
    reference: Reference,
    *,
    samples: PathLike | None = None,
    inputs: PathLike | None = None,
    by_file: bool = False,
    panel: PathLike | Iterable[PathLike] | None = None,
    tumor_sample: Sequence[str] = (),
    exclude_sites: PathLike | None = None,
    awaits_query: bool = False,
    **rules: Any,
) -> Cohort:
    """Read any mix of mutation files and cohort files.

    The arguments are the commands' options of the same names; `rules` are the fields of `Rules`.
    With `awaits_query`, `tumor_sample` may name a column that only the query has.
    """
    raw, _ = merge_files(
        gather_inputs(_several(mutations), inputs, by_file),
        reference,
        Rules.of(rules),
        sheet=samples,
        panel_files=_several(panel),
        tumor_samples=tuple(tumor_sample),
    )
    # Arrow keeps what the readers freed, though from here on numpy does the work.
    pa.default_memory_pool().release_unused()
    if not awaits_query:
        require_columns(tumor_sample, raw.vcf_columns)
    if exclude_sites is not None:
        raw = filters.exclude_sites(raw, exclude_sites, reference.contigs)
    cohort = build_cohort(raw, reference)
    log.info(f"{_account(cohort)} N is {counted(len(cohort.patients), 'patient')}.")
    if cohort.hits.empty:
        where = "the reference's genes" if cohort.territory.is_whole else "the panel"
        log.warning(f"No usable SNV lies in {where}, so there is nothing to score.")
    return cohort


def read_batch(
    mutations: PathLike | Iterable[PathLike],
    reference: Reference,
    *,
    inputs: PathLike | None = None,
    by_file: bool = False,
    tumor_sample: Sequence[str] = (),
) -> RawCohort:
    """Read some of a cohort's files, and leave every judgement to the merge."""
    files = gather_inputs(_several(mutations), inputs, by_file)
    batch, _ = merge_files(
        files, reference, Rules(), tumor_samples=tuple(tumor_sample), is_batch=True
    )
    log.info(f"Read {counted(len(batch.variants), 'row')} from {counted(len(files), 'file')}.")
    return batch


@dataclass(frozen=True, eq=False)
class Query:
    """Mutations to score against a cohort; `has_patients` is False for a bare list of changes."""

    mutations: Cohort
    has_patients: bool


def read_query(path: PathLike, cohort: Cohort, tumor_sample: Sequence[str] = ()) -> Query:
    """Read a query under the cohort's --allow-filter and --keep."""
    rules = cohort.account.raw.rules
    rules = Rules.of({"allow_filter": rules.allow_filter, "keep": (*rules.keep, "duplicates")})
    raw, has_patients = merge_files(
        gather_inputs([path], None, by_file=False),
        cohort.reference,
        rules,
        tumor_samples=tuple(tumor_sample),
        may_lack_samples=True,
    )
    # A cohort file keeps no columns, so a name that the query lacks may have served there.
    if of_cohort := cohort.account.raw.vcf_columns:
        require_columns(tumor_sample, of_cohort + raw.vcf_columns)
    mutations = build_cohort(raw, cohort.reference, is_query=True, joins_neighbours=has_patients)
    if mutations.hits.empty:
        log.warning(f"The query holds no SNV that can be scored. {_account(mutations)}")
    else:
        log.info(f"Query: {_account(mutations)}")
    return Query(mutations, has_patients)


def _account(cohort: Cohort) -> str:
    counts = cohort.account.row_counts()
    by_size = sorted(counts["skipped"].items(), key=lambda item: -item[1])
    skipped = ", ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in by_size)
    used = f"Used {counts['rows_used']:,} of {counted(counts['rows_read'], 'row')}"
    return f"{used}; skipped {skipped}." if skipped else f"{used}."


def cohort_summary(cohort: Cohort) -> dict[str, Any]:
    """What was read, used and skipped, as `--summary` reports it."""
    samples, reference = cohort.samples, cohort.reference
    by_type = samples.groupby("cancer_type")["patient"].nunique().drop("", errors="ignore")
    by_panel = samples["panel"].value_counts().drop("", errors="ignore").sort_index()
    is_listed = any(sample.is_listed for sample in cohort.account.raw.samples)
    return {
        **cohort.account.row_counts(),
        "patients": len(cohort.patients),
        "patients_from": "sample sheet" if is_listed else "mutation files",
        "samples": len(samples),
        "cancer_types": by_type.to_dict(),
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
