"""Merging mutation files, cohort files, a sample sheet and panels into one raw cohort."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PurePath

import pyarrow as pa

from mutsift.cohort.inputs import Input, names_from_paths
from mutsift.cohort.panels import Panels, adopt_panels, assign_panels
from mutsift.cohort.raw import RawCohort, Remarks
from mutsift.cohort.readers.detect import read_rows
from mutsift.cohort.readers.rows import UNNAMED, Rows, Sample
from mutsift.cohort.rules import Rules
from mutsift.cohort.samples import apply_sheet, read_sample_sheet, unite
from mutsift.cohort.storage import is_cohort_file, read_cohort_file
from mutsift.cohort.variants import to_variants
from mutsift.errors import InputError, counted, some_of
from mutsift.io.sources import PathLike, open_source
from mutsift.io.tables import constant, recode
from mutsift.reference.index import Reference
from mutsift.runtime import track

log = logging.getLogger(__name__)

# Until all files are known, an unnamed sample goes by this and its path. No real name starts so.
_AWAITS_NAME = "\t"


def merge_files(
    inputs: Sequence[Input],
    reference: Reference,
    rules: Rules,
    *,
    sheet: PathLike | None = None,
    panel_files: Sequence[PathLike] = (),
    tumor_samples: tuple[str, ...] = (),
    may_lack_samples: bool = False,
    is_batch: bool = False,
) -> tuple[RawCohort, bool]:
    """The evidence, and whether every file says whose mutations it holds.

    A batch is a part of the files: what depends on the others is left to the merge.
    """
    listed = None if sheet is None else read_sample_sheet(sheet)
    stored_rules, panels, remarks = {}, Panels(reference), Remarks()
    files: dict[Input, Rows] = {}
    for given in track(inputs, "Reading files"):
        with open_source(given.path, given.name) as source:
            if is_cohort_file(source):
                table, found, stored, its_rules, pending = read_cohort_file(source, reference)
                # A batch of raw files has no rules to disagree with those of a cohort file.
                if pending is None or its_rules != Rules():
                    stored_rules[source.name] = its_rules
                noticed = pending or Remarks()
                rows = Rows(table, adopt_panels(found, stored, panels), is_settled=pending is None)
            else:
                rows = read_rows(source, tumor_samples, may_lack_samples or bool(given.sample))
                warned = [(warning, given.known_as.name) for warning in rows.warnings]
                noticed = Remarks(list(rows.vcf_columns), warned)
            files[given] = _as_listed(rows, given, source.name)
        remarks.vcf_columns.extend(noticed.vcf_columns)
        remarks.warnings.extend(noticed.warnings)
    if not is_batch:
        _warn(remarks)
        files = _named(files)
        _refuse_namesakes(files)

    samples = unite(sample for rows in files.values() for sample in rows.samples)
    if sheet is not None and listed is not None:
        samples = apply_sheet(samples, listed, sheet)
    samples = assign_panels(samples, panel_files, sheet, panels)
    used = {name: panels.named[name] for name in sorted({s.panel for s in samples} - {""})}
    variants = to_variants(
        [_with_file(rows, given) for given, rows in files.items()], reference.contigs
    )
    names_samples = all(rows.names_samples for rows in files.values())
    pending = remarks if is_batch else None
    columns = tuple(dict.fromkeys(remarks.vcf_columns))
    return RawCohort(
        variants, samples, used, rules.over(stored_rules), pending, columns
    ), names_samples


def _as_listed(rows: Rows, given: Input, label: str) -> Rows:
    if given.sample:
        names = sorted({sample.sample for sample in rows.samples}) or [UNNAMED]
        if len(names) > 1:
            cause = f"it holds several samples ({some_of(names, 3)}), not only {given.sample}"
            raise InputError(cause, "Leave its sample empty in --inputs", path=label)
        rows = replace(rows, samples=rows.samples or [Sample(UNNAMED)], names_samples=True)
        rows = _renamed(rows, {names[0]: given.sample})
    elif any(sample.sample == UNNAMED for sample in rows.samples):
        rows = _renamed(rows, {UNNAMED: f"{_AWAITS_NAME}{given.known_as}"})
    if given.cancer_type or given.names_type:
        # --by-file must not undo the types that a cohort file was built with.
        is_stored = "file" in rows.table.column_names
        samples = [
            replace(s, cancer_type=given.cancer_type or (is_stored and s.cancer_type) or given.stem)
            for s in rows.samples
        ]
        rows = replace(rows, samples=samples)
    return rows


def _renamed(rows: Rows, names: dict[str, str], files: dict[str, str] | None = None) -> Rows:
    column = recode(rows.table["sample"], lambda name: names.get(name, name))
    table = rows.table.set_column(rows.table.column_names.index("sample"), "sample", column)
    samples = [
        replace(each, sample=name, named_after=(files or {}).get(name, ""))
        if (name := names.get(each.sample))
        else each
        for each in rows.samples
    ]
    return replace(rows, table=table, samples=samples)


def _named(files: dict[Input, Rows]) -> dict[Input, Rows]:
    """Name the samples that their files leave unnamed."""
    unnamed = [
        (given, stand_in)
        for given, rows in files.items()
        for stand_in in sorted({sample.sample for sample in rows.samples})
        if stand_in.startswith(_AWAITS_NAME)
    ]
    paths = [PurePath(stand_in.removeprefix(_AWAITS_NAME)) for _, stand_in in unnamed]
    names = names_from_paths(paths)
    new = {stand_in: name for (_, stand_in), name in zip(unnamed, names, strict=True)}
    first_file = dict(sorted(zip(names, (path.name for path in paths), strict=True), reverse=True))
    renamed = {given: _renamed(files[given], new, first_file) for given in dict(unnamed)}
    if any(files[given].names_samples for given in renamed):
        shown = (f"{name} ({path.name})" for path, name in zip(paths, names, strict=True))
        named = counted(len(set(names)), "sample after its file", "samples after their files")
        log.info(f"Named {named}: {some_of(shown, 3)}.")
    return files | renamed


def _refuse_namesakes(files: dict[Input, Rows]) -> None:
    """Two folders' `S1.vcf` are told apart when they are named, but not once they have been."""
    holders: dict[tuple[str, str], dict[Input, Rows]] = defaultdict(dict)
    for given, rows in files.items():
        for sample in rows.samples:
            if sample.named_after:
                holders[sample.sample, sample.named_after][given] = rows
    for (name, file), inputs in holders.items():
        if len(inputs) > 1 and any(rows.is_settled for rows in inputs.values()):
            cause = (
                f"{some_of((given.known_as for given in inputs), 2)} each hold a sample {name} "
                f"that was named after a file {file}, and these may be different tumours"
            )
            raise InputError(cause, "Build them again with --batch, or name them with --inputs")


def _with_file(rows: Rows, given: Input) -> pa.Table:
    if "file" in rows.table.column_names:
        return rows.table
    # Without its folder, the name is the same on every machine and in every work folder.
    return rows.table.append_column("file", constant(given.known_as.name, rows.table.num_rows))


def require_columns(tumor_samples: Iterable[str], vcf_columns: Iterable[str]) -> None:
    """A misspelt --tumor-sample must not leave the choice to the header unnoticed."""
    columns = dict.fromkeys(vcf_columns)
    if columns and (unmatched := [name for name in tumor_samples if name not in columns]):
        cause = f"--tumor-sample {some_of(unmatched)} is no column of any VCF"
        raise InputError(cause, f"The columns are {some_of(columns, 10)}")


def _warn(remarks: Remarks) -> None:
    """Each warning once, however many files deserve it."""
    names = defaultdict(list)
    for warning, name in remarks.warnings:
        names[warning].append(name)
    for warning, concerned in names.items():
        log.warning(f"These files {warning}: {some_of(concerned, 3)}.")
