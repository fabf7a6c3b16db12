"""Which files make up a cohort."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePath

import pandas as pd

from mutsift.cohort.readers.detect import holds_mutations
from mutsift.cohort.storage import is_cohort_file
from mutsift.cohort.studies import is_study
from mutsift.errors import InputError, counted, some_of, warn_of
from mutsift.io.cells import MISSING
from mutsift.io.layouts import Layout
from mutsift.io.outputs import STANDARD_STREAM
from mutsift.io.sources import FRAME_NAME, TableLike, open_source
from mutsift.io.tables import read_table

log = logging.getLogger(__name__)

INPUT_LIST = Layout(
    "a list of inputs",
    {
        "path": ("path", "file", "file_path", "vcf", "maf", "filename"),
        "sample": ("sample", "sample_id", "sample_name", "Tumor_Sample_Barcode"),
        "cancer_type": ("cancer_type", "tumor_type", "tumour_type"),
        "name": ("name",),
    },
    ("path",),
    positional=("path",),
    row_pattern=r"[^\t,;]+\.(vcf|bcf|maf)(\.b?gz)?$",
)

_NAMELESS = re.compile(r"-|/dev/stdin|/(dev|proc/self)/fd/\d+")
_INDEX = re.compile(r"\.(tbi|csi|idx|gzi|md5|stats)$", re.I)
# A file with such a name is never passed over: if it cannot be read, that is an error.
_CLAIMS_MUTATIONS = re.compile(r"\.(vcf|bcf|maf)(\.(b?gz|bz2|xz|zst))?$", re.I)
_RESULT_TABLES = ("bscore.tsv", "patients.tsv", "unscored.tsv", "entropy.tsv")


@dataclass(frozen=True, order=True)
class Input:
    """A mutation file or study. `sample` and `cancer_type`, where set, overrule what it says.

    `name` is its real name, where a workflow system has stored it under another.
    `names_type` is --by-file, and `is_found` says that only a folder above it was named.
    """

    path: Path
    sample: str = ""
    cancer_type: str = ""
    name: str = ""
    names_type: bool = False
    is_found: bool = field(default=False, compare=False)
    frame: pd.DataFrame | None = field(default=None, compare=False, repr=False)

    @property
    def content(self) -> TableLike:
        return self.path if self.frame is None else self.frame

    @property
    def label(self) -> str:
        """What messages call it."""
        is_piped = str(self.path) == STANDARD_STREAM
        return str(self.known_as if self.name or is_piped else self.path)

    @cached_property
    def known_as(self) -> PurePath:
        """The path that names are taken from; the same from every working directory."""
        if self.name or str(self.path) == STANDARD_STREAM:
            return PurePath(self.name or "standard input")
        return PurePath(os.path.abspath(self.path))  # noqa: PTH100 (a link's own name counts)

    @property
    def stem(self) -> str:
        return self.known_as.name.partition(".")[0]


def gather_inputs(
    tables: Iterable[TableLike],
    listed: TableLike | None,
    by_file: bool,
    columns: Mapping[str, str] | None = None,
) -> list[Input]:
    """Each file once, in an order that does not depend on the one given."""
    by_identity = {} if listed is None else _listed_inputs(listed, columns)
    named = []
    for number, table in enumerate(tables, start=1):
        if not isinstance(table, pd.DataFrame):
            files = _files_at(Path(table), columns)
            named += [Input(file, is_found=file != Path(table)) for file in files]
        elif by_file:
            cause = "a data frame has no name that by_file could take for the cancer type"
            raise InputError(cause, "Give it a cancer_type column")
        else:
            name = f"{FRAME_NAME} {number}"
            by_identity[name] = Input(Path(name), name=name, frame=table)
    for given in sorted(named, key=lambda each: each.known_as):
        by_identity.setdefault(os.path.realpath(given.path), given)
    inputs = sorted(by_identity.values(), key=lambda each: (each.known_as, each))
    if not inputs:
        raise InputError("no mutation files were given", "Name them, or use --inputs")
    if not by_file:
        return inputs
    for each in inputs:
        if not (each.name or each.cancer_type) and _NAMELESS.fullmatch(str(each.path)):
            cause = "a pipe has no name that --by-file could take for the cancer type"
            raise InputError(cause, "Give its cancer_type in --inputs", path=each.known_as)
    return [replace(each, names_type=True) for each in inputs]


def _listed_inputs(listed: TableLike, columns: Mapping[str, str] | None) -> dict[str, Input]:
    table = read_table(listed, INPUT_LIST)
    if not table.arrow.num_rows:
        raise InputError("it lists no file", "Add a row for each", path=table.name)
    # A table that comes through a pipe has no folder of its own.
    is_file = not isinstance(listed, pd.DataFrame) and Path(listed).is_file()
    folder = Path(table.name).parent if is_file else Path()
    inputs: dict[str, Input] = {}
    for row in table.frame.to_dict("records"):
        line, written = row.pop("line"), row.pop("path")
        path = folder / os.path.expanduser(written)  # noqa: PTH111 (Path fails on "~x.vcf")
        if not written or not os.path.exists(path):  # noqa: PTH110 (Path fails on a long name)
            cause = f"there is no file {path}" if written else "this row has no path"
            remedy = "Write each path in full, or from the folder that this table is in"
            raise InputError(cause, remedy, path=table.name, line=line)
        facts = {name: text for name, text in row.items() if text not in MISSING}
        for file in _files_at(path, columns):
            given = Input(file, **facts, is_found=file != path)
            if given.name and file != path:  # it is the folder's name
                given = replace(given, name=str(given.name / file.relative_to(path)))
            if replace(inputs.setdefault(os.path.realpath(file), given), path=file) != given:
                cause = f"{written} is listed before, with another sample, name or cancer type"
                raise InputError(cause, "List each file once", path=table.name, line=line)
    return inputs


def _files_at(path: Path, columns: Mapping[str, str] | None) -> list[Path]:
    if not path.is_dir() or is_study(path):
        return [path]
    kinds = {file: _kind_of(file, columns) for file in _walk(path, set())}
    # A run into the input folder leaves tables that look like mutations beside its cohort file.
    stored = [file for file, kind in kinds.items() if kind == "cohort"]
    results = {file.parent for file in stored if file.with_name("report.html") in kinds}
    for file, kind in kinds.items():
        if kind == "table" and file.parent in results and file.name in _RESULT_TABLES:
            kinds[file] = "other"
    is_raw = {"mutations", "table"} & set(kinds.values())
    files = [file for file, kind in kinds.items() if kind in is_raw] or stored

    def passed_over(kind: str) -> list[Path]:
        return [file.relative_to(path) for file in kinds if kinds[file] == kind]

    routine, others = passed_over("routine"), passed_over("other")
    if not files:
        cause = "this folder holds no mutation file"
        cause += f" (only {some_of(others)})" if others else ""
        raise InputError(cause, "Name a file itself to learn why it is not read", path=path)
    if routine:
        passed = counted(len(routine), "hidden or index file")
        log.info(f"{path}: passed over {passed}: {some_of(routine)}.")
    if others:
        gist = f"{path}: passed over {counted(len(others), 'file')} in no mutation format"
        warn_of(log, gist, others)
    if stored and is_raw:
        gist = f"{path}: passed over {counted(len(stored), 'cohort file')} among the mutation files"
        warn_of(log, gist, passed_over("cohort"), "To merge one, name it.")
    elif stored:
        names = some_of(passed_over("cohort"))
        log.info(f"{path}: read {names}, with the options that each was built with.")
    return files


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Files, studies and hidden folders. Links are followed, each folder once."""
    seen.add(folder.resolve())
    for name in sorted(entry.name for entry in folder.iterdir()):
        if name.startswith(".") or not (folder / name).is_dir() or is_study(folder / name):
            yield folder / name
        elif (folder / name).resolve() not in seen:
            yield from _walk(folder / name, seen)


def _kind_of(file: Path, columns: Mapping[str, str] | None) -> str:
    if file.name.startswith(".") or _INDEX.search(file.name):
        return "routine"
    if file.is_dir() or _CLAIMS_MUTATIONS.search(file.name):
        return "mutations"
    if not file.is_file() or not file.stat().st_size:
        return "other"
    with open_source(file) as source:
        if is_cohort_file(source):
            return "cohort"
        return "table" if holds_mutations(source, columns) else "other"
