"""Merging mutation files, cohort files, a sample sheet and panels into one raw cohort."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mutsift.cohort.identities import (
    as_listed,
    file_label,
    refuse_namesakes,
    with_names,
    with_roles,
    without_superseded,
)
from mutsift.cohort.inputs import Input
from mutsift.cohort.panels import Panels, adopt_panels, assign_panels
from mutsift.cohort.raw import RawCohort, Remarks
from mutsift.cohort.readers.detect import begin_reading
from mutsift.cohort.readers.dialects import check_roles
from mutsift.cohort.readers.rows import UNNAMED, GermlineFile, Rows, Sample, is_generic
from mutsift.cohort.readers.vcf_records import RecordPool
from mutsift.cohort.rules import Rules
from mutsift.cohort.sample_sheet import (
    Sheet,
    apply_sheet,
    header_among,
    read_sample_sheet,
    united_attributes,
)
from mutsift.cohort.samples import unite
from mutsift.cohort.sites import exclude_sites, united_sites
from mutsift.cohort.storage import is_cohort_file, read_cohort_file
from mutsift.cohort.studies import Study, is_archive, open_study, sequenced_samples
from mutsift.cohort.variants import to_variants
from mutsift.errors import InputError, counted, some_of, warn_of
from mutsift.io.cells import codes_of, values_of
from mutsift.io.sources import Source, TableLike, open_source
from mutsift.io.tables import constant
from mutsift.reference.index import Reference
from mutsift.runtime import track

log = logging.getLogger(__name__)

# The roles of --column that any column of a stored sample sheet can take later.
GROUPING_ROLES = ("patient", "cancer_type")
FILES_AT_ONCE = 128
_PASSED_OVER = "hold germline calls, and were passed over"


@dataclass(eq=False)
class _Reader:
    """Reads one input after another, and keeps what they bring beside their rows."""

    panels: Panels
    tumor_samples: tuple[str, ...]
    columns: Mapping[str, str]
    may_lack_samples: bool
    pool: RecordPool = field(default_factory=RecordPool)
    remarks: Remarks = field(default_factory=Remarks)
    rules: dict[str, Rules] = field(default_factory=dict)
    attributes: list[pd.DataFrame] = field(default_factory=list)
    excluded: list[pd.DataFrame | None] = field(default_factory=list)

    def read_all(self, inputs: Sequence[Input]) -> dict[Input, Rows]:
        """A pipeline's folder holds the normals' germline calls too, which are passed over."""
        files, germline, begun = {}, [], {}

        @contextmanager
        def unless_germline(given: Input) -> Iterator[None]:
            try:
                yield
            except GermlineFile:
                germline.append(given.known_as.name)
                if not given.is_found or len(germline) == len(inputs):
                    raise

        for count, given in enumerate(track(inputs, "Reading files"), start=1):
            with unless_germline(given):
                begun[given] = self._begin(given)
            if count % FILES_AT_ONCE == 0 or count == len(inputs):
                for each, finish in begun.items():
                    with unless_germline(each):
                        files[each] = as_listed(finish(), each, each.label)
                begun.clear()
        self.remarks.warnings.extend((_PASSED_OVER, name) for name in sorted(germline))
        return files

    def _begin(self, given: Input) -> Callable[[], Rows]:
        """What it returns gives the rows. Small VCFs wait until then, to be parsed together."""
        if given.frame is not None or not given.path.is_dir():
            with open_source(given.content, given.name) as source:
                if is_cohort_file(source):
                    stored = self._cohort_file(source)
                    return lambda: stored
                if not is_archive(source):
                    return partial(self._noted, self._mutation_file(source, given), given)
        with open_study(given.path, given.label) as study:
            rows = self._study(study, given)
        return lambda: rows

    def _cohort_file(self, source: Source) -> Rows:
        stored = read_cohort_file(source, self.panels.reference)
        # A batch of raw files has no rules to disagree with those of a cohort file.
        if stored.remarks is None or stored.rules != Rules():
            self.rules[source.name] = stored.rules
        self.remarks.extend(stored.remarks or Remarks())
        self.excluded.append(stored.excluded)
        if stored.attributes is not None:
            self.attributes.append(stored.attributes)
        samples = adopt_panels(stored.samples, stored.panels, self.panels)
        return Rows(stored.table, samples, is_settled=stored.remarks is None)

    def _mutation_file(self, source: Source, given: Input) -> Callable[[], Rows]:
        return begin_reading(
            source,
            self.pool,
            self.tumor_samples,
            self.may_lack_samples or bool(given.sample),
            columns=self.columns,
            reference=self.panels.reference,
        )

    def _noted(self, finish: Callable[[], Rows], given: Input) -> Rows:
        rows = finish()
        named = [given.sample or sample.sample for sample in rows.samples if rows.vcf_columns]
        named = [name for name in named if name != UNNAMED]
        noticed = Remarks(
            list(rows.vcf_columns),
            [(warning, file_label(rows, given)) for warning in rows.warnings],
            tumours=[(str(given.known_as), name) for name in named if len(rows.samples) == 1],
            normals=[name for name in rows.normals if not is_generic(name)],
            unpaired=[] if rows.normals else named,
            named_columns=list(rows.named_columns),
        )
        self.remarks.extend(noticed)
        return rows

    def _study(self, study: Study, given: Input) -> Rows:
        with open_source(study.mutations, study.label(study.mutations)) as source:
            rows = self._noted(self._mutation_file(source, given), given)
        samples, entry_of = unite(rows.samples), {}
        if sheet := study.sheet(self.columns):
            samples = self.apply(sheet, samples, [rows])
            entry_of = self.attributes[-1].get("SAMPLE_ID", pd.Series()).to_dict()
        samples = study.with_panels(samples, entry_of)
        panels = study.panels({sample.panel for sample in samples}, self.panels.reference)
        parts = {
            study.mutations.name: True,
            "its sample sheet": sheet,
            "its case list": sheet and sheet.sequenced is not None,
            counted(len(panels), "panel"): panels,
        }
        log.info(f"{study.name} is a study. Read {', '.join(filter(parts.get, parts))}.")
        file = constant(study.mutations.name, rows.table.num_rows)
        table = rows.table.append_column("file", file)
        return replace(rows, table=table, samples=adopt_panels(samples, panels, self.panels))

    def apply(self, sheet: Sheet, samples: list[Sample], files: Iterable[Rows]) -> list[Sample]:
        # Where the mutations have the header that the user chose, the sheet's usual one yields.
        chosen = set(self.remarks.named_columns).intersection(GROUPING_ROLES)
        for role in chosen.difference(sheet.named_columns):
            sheet = replace(sheet, samples=[_with(each, role, "") for each in sheet.samples])
        self.remarks.named_columns.extend(sheet.named_columns)
        samples, attributes = apply_sheet(samples, _rows_by_sample(files), sheet)
        self.attributes.append(attributes)
        return samples


def merge_files(
    inputs: Sequence[Input],
    reference: Reference,
    rules: Rules,
    *,
    sheet: TableLike | None = None,
    panel_files: Sequence[TableLike] = (),
    tumor_samples: tuple[str, ...] = (),
    columns: Mapping[str, str] | None = None,
    excluded: pd.DataFrame | None = None,
    may_lack_samples: bool = False,
    is_batch: bool = False,
) -> tuple[RawCohort, bool]:
    """The raw cohort, and whether every file says whose mutations it holds.

    A batch is a part of the files: what depends on the others is left to the merge.
    """
    columns = columns or {}
    check_roles({role: header for role, header in columns.items() if role != "panel"})
    listed = None if sheet is None else read_sample_sheet(sheet, columns)
    if (
        listed is not None
        and listed.is_clinical
        and listed.name.rpartition("/")[2].startswith("data_")
    ):
        listed = replace(listed, sequenced=sequenced_samples(listed.folder))
    reader = _Reader(Panels(reference), tumor_samples, columns, may_lack_samples)
    files = reader.read_all(inputs)
    remarks, panels = reader.remarks, reader.panels
    if not is_batch:
        files = with_names(files, remarks)
        refuse_namesakes(files)

    samples = unite(sample for rows in files.values() for sample in rows.samples)
    if not is_batch:
        samples = with_roles(samples, remarks)
    if listed is not None:
        samples = reader.apply(listed, samples, files.values())
    attributes = united_attributes(reader.attributes)
    for role in GROUPING_ROLES:
        if role in columns and (header := header_among(attributes, columns[role])):
            said = attributes[header].to_dict()
            samples = [_with(s, role, said.get(s.sample, getattr(s, role))) for s in samples]
            remarks.named_columns.append(role)
    samples = assign_panels(samples, panel_files, listed, panels)
    used = sorted({sample.panel for sample in samples} & panels.named.keys())
    tables = [_with_file(rows, given) for given, rows in files.items()]
    variants = to_variants(tables, reference.contigs)
    if not is_batch:
        variants, warnings = without_superseded(variants, remarks.warnings)
        _warn(warnings)
    raw = RawCohort(
        variants,
        samples,
        {name: panels.named[name] for name in used},
        rules.over(reader.rules),
        remarks if is_batch else None,
        vcf_columns=tuple(dict.fromkeys(remarks.vcf_columns)),
        named_columns=tuple(dict.fromkeys(remarks.named_columns)),
        attributes=attributes,
        excluded=united_sites(reader.excluded),
    )
    if excluded is not None:
        raw = exclude_sites(raw, excluded, reference.contigs)
    return raw, all(rows.names_samples for rows in files.values())


def _with(sample: Sample, role: str, value: str) -> Sample:
    facts: dict[str, Any] = vars(sample) | {role: value}
    return Sample(**facts)


def _rows_by_sample(files: Iterable[Rows]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for rows in files:
        for chunk in rows.table["sample"].chunks:
            counts.update(dict(zip(values_of(chunk), np.bincount(codes_of(chunk)), strict=False)))
    return counts


def _with_file(rows: Rows, given: Input) -> pa.Table:
    if "file" in rows.table.column_names:
        return rows.table
    return rows.table.append_column("file", constant(file_label(rows, given), rows.table.num_rows))


def require_columns(tumor_samples: Iterable[str], vcf_columns: Iterable[str]) -> None:
    """A misspelt --tumor-sample must not leave the choice to the header unnoticed."""
    columns = dict.fromkeys(vcf_columns)
    if columns and (unmatched := [name for name in tumor_samples if name not in columns]):
        cause = f"--tumor-sample {some_of(unmatched)} is no column of any VCF"
        raise InputError(cause, f"The columns are {some_of(columns, 10)}")


def require_headers(
    columns: Mapping[str, str], raw: RawCohort, roles: Collection[str] | None = None
) -> None:
    """A misspelt --column must not leave the role, or these `roles`, to the usual headers."""
    for role, header in columns.items():
        if role not in raw.named_columns and (roles is None or role in roles):
            cause = f"--column {role}={header}: no input has a column {header}"
            known = f"; the samples have {some_of(raw.attributes, 40)}" * bool(raw.attributes.size)
            raise InputError(cause, f"Check its spelling{known}")


def _warn(warnings: list[tuple[str, str]]) -> None:
    """Each warning once, however many files deserve it."""
    names = defaultdict(list)
    for warning, name in warnings:
        names[warning].append(name)
    for warning, concerned in names.items():
        warn_of(log, f"These files {warning}", concerned, most=3)
