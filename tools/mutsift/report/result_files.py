"""Finding results among files by their content, whatever they are called."""

import filecmp
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow.compute as pc

from mutsift.cohort.storage import is_cohort_file
from mutsift.drivers.model_file import is_model_file, open_model
from mutsift.drivers.thresholds import CALLS
from mutsift.errors import InputError
from mutsift.io.layouts import find_header
from mutsift.io.outputs import SUMMARY_FORMAT
from mutsift.io.sources import COPY_AGAIN, PathLike, Source, open_source
from mutsift.io.tables import Table, parse_table
from mutsift.reference.index import Reference
from mutsift.report.layouts import KINDS, LAYOUTS, SHOWN
from mutsift.report.results import Results, Summary

MOST_FILES = 20_000
_WHAT_TO_GIVE = (
    "Give the folder of `mutsift run`, or the tools' tables, summaries, model and cohort file"
)
_AS_WRITTEN = "Give the file as the tool wrote it"
_NEVER_EMPTY = {
    "bscore": ("gene", "mutation", "consequence", "observed", "patients"),
    "genes": ("gene", "mutated_patients", "patients"),
}
# A report and its MultiQC file lie in the folder that they were made from.
_REPORT_MARKS = (b'<meta name="generator" content="mutsift', b'"id": "mutsift"')


@dataclass
class _Found:
    tables: dict[str, Table] = field(default_factory=dict)
    summaries: list[Summary] = field(default_factory=list)
    cohort: Path | None = None
    model: Path | None = None
    files: list[Path] = field(default_factory=list)


def read_result_files(
    paths: Iterable[PathLike], reference: Reference
) -> tuple[Results, Path | None]:
    """The tables, summaries and model, and the cohort file if there is one."""
    found = _Found()
    for path in (paths := [Path(path) for path in paths]):
        for file in _files_in(path) if path.is_dir() else [path]:
            if not _take(file, found, reference) and file == path:
                cause = "this is not a table, summary or cohort file of mutsift"
                raise InputError(cause, _WHAT_TO_GIVE, path=path)
    if not (found.tables or found.summaries or found.cohort):
        place = paths[0] if len(paths) == 1 else None
        raise InputError("there is no result that a report shows", _WHAT_TO_GIVE, path=place)
    results = Results(reference, files=found.files)
    if found.model is not None:
        results.model = open_model(found.model)
        if results.model.reference.checksum != reference.checksum:
            cause = "this model was fitted on another reference"
            raise InputError(cause, "Give that reference", path=found.model)
    for name, table in found.tables.items():
        _check_table(name, table, reference)
        results.add_tables(**{name: table.arrow})
    for summary in found.summaries:
        results.add_summary(summary)
    return results, found.cohort


def _files_in(folder: Path) -> Iterator[Path]:
    """Without hidden files, which are unfinished outputs or a workflow's own, or empty ones."""
    files = []
    for path in folder.rglob("*"):
        is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if not is_hidden and path.is_file() and path.stat().st_size > len("\r\n"):
            files.append(path)
        if len(files) > MOST_FILES:
            raise InputError(f"there are over {MOST_FILES:,} files", _WHAT_TO_GIVE, path=folder)
    yield from sorted(files)


def _take(path: Path, found: _Found, reference: Reference) -> bool:
    """Whether the file is ours."""
    with open_source(path) as source:
        if any(mark in source.head[:500] for mark in _REPORT_MARKS):
            return True
        if is_model_file(source.head):
            found.model = _one_file("model", found.model, path)
            found.files.append(path)
            return True
        if is_cohort_file(source):
            content = source.head + source.read()
            # A truncated file has lost its mark, and is left for the cohort reader to refuse.
            if content.endswith(b"PAR1") and b"mutsift.cohort" not in content:
                return False
            found.cohort = _one_file("cohort file", found.cohort, path)
            found.files.append(path)
            return True
        if source.head.lstrip().startswith(b"{") and b'"summary_format"' in source.head:
            found.summaries.append(_summary(source, reference))
            found.files.append(path)
            return True
        try:
            layout = find_header(source, LAYOUTS).layout
        except InputError:
            return False
        found.files.append(path)
        if layout.name in SHOWN:
            table = parse_table(source, SHOWN[layout.name])
            found.tables[layout.name] = _one_of(found.tables.get(layout.name, table), table)
        return True


def _summary(source: Source, reference: Reference) -> Summary:
    try:
        summary = json.loads(source.head + source.read())
    except ValueError:
        raise source.error("the summary is truncated or damaged", COPY_AGAIN) from None
    if summary.get("summary_format") != SUMMARY_FORMAT:
        raise source.error("this summary is from a later mutsift", "Upgrade mutsift")
    if not summary.keys() >= {"command", "version", "options"}:
        raise source.error("the summary is incomplete", _AS_WRITTEN)
    about = summary.get("reference")
    if isinstance(about, dict) and about.get("checksum", reference.checksum) != reference.checksum:
        raise source.error("these results were made on another reference", "Give that reference")
    return summary


def _one_of(first: Table, second: Table) -> Table:
    """The same table may be given twice, and entropy-score's candidates are a part of its own."""
    name = first.header.layout.name
    if first is second or first.frame.equals(second.frame):
        return first
    if name == "entropy":
        part, whole = sorted((first, second), key=lambda table: table.arrow.num_rows)
        is_within = len(part.frame.merge(whole.frame, on=["group", "gene", "codon"])) == len(
            part.frame
        )
        if is_within and (part.frame["candidate"] != "").all():
            return whole
    raise _two_of(f"{name} table", first.name, second.name)


def _one_file(kind: str, first: Path | None, second: Path) -> Path:
    if first is not None and not filecmp.cmp(first, second, shallow=False):
        raise _two_of(kind, first, second)
    return second


def _two_of(kind: str, first: object, second: object) -> InputError:
    cause = f"{first} and {second} are two different versions of the {kind}"
    return InputError(cause, "A report shows one analysis; name only its files")


def _check_table(name: str, table: Table, reference: Reference) -> None:
    if "group" in table.arrow.column_names:
        table.refuse(pc.equal(table.arrow["group"], ""), "the group is missing", _AS_WRITTEN)
    if name not in _NEVER_EMPTY:
        return
    for column in _NEVER_EMPTY[name]:
        cells = table.arrow[column]
        is_empty = pc.equal(cells, "") if KINDS[column] == "text" else cells.is_null()
        table.refuse(is_empty, f"the {column} is missing", _AS_WRITTEN)
    for column, known, cause, remedy in (
        ("call", CALLS, "{call!r} is no call", _AS_WRITTEN),
        (
            "transcript",
            reference.genes["transcript"].tolist(),
            "the reference has no transcript {transcript}",
            "Give the reference that these results were made on",
        ),
    ):
        table.refuse(~table.arrow[column].to_pandas().isin(known), cause, remedy)
