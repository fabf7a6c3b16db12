"""Which files make up a cohort, and what their names say about them."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from mutsift.cohort.readers.detect import holds_mutations
from mutsift.cohort.storage import is_cohort_file
from mutsift.errors import InputError, counted, some_of
from mutsift.io.cells import MISSING
from mutsift.io.layouts import Layout
from mutsift.io.outputs import STANDARD_STREAM
from mutsift.io.sources import PathLike, open_source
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

_ENDINGS = re.compile(r"(\.(vcf|bcf|maf|tsv|csv|txt|tab|dat|gz|bgz|bz2|xz|zst))+$", re.I)
# These tell one tumour's files apart, not tumours.
_STAGE_WORDS = re.compile(
    r"(^|[._-])(somatic|snvs?|snps?|mnvs?|indels?|subs|muts|hc|pass(ed)?|(un)?filtered|flagged"
    r"|annot(ated)?|vep|snpeff|vcfs?)(?![^._-])",
    re.I,
)
_CALLERS = re.compile(
    r"[._-](mutect|strelka|varscan|muse|caveman|pindel|vardict)\d?(?![^._-])", re.I
)
_EMPTY_WORDS = re.compile(
    r"([._-]?(all|calls?|variants?|mutations?|results?|out(put)?|final|data|tumou?r|sample))*", re.I
)


@dataclass(frozen=True, order=True)
class Input:
    """A mutation file. `sample` and `cancer_type`, where set, overrule what it says.

    `name` is its real name, where a workflow system has stored it under another.
    `names_type` is --by-file.
    """

    path: Path
    sample: str = ""
    cancer_type: str = ""
    name: str = ""
    names_type: bool = False

    @property
    def known_as(self) -> PurePath:
        """The path that names are taken from; the same from every working directory."""
        if self.name or str(self.path) == STANDARD_STREAM:
            return PurePath(self.name or "standard input")
        return PurePath(os.path.abspath(self.path))  # noqa: PTH100 (a link's own name counts)

    @property
    def stem(self) -> str:
        return self.known_as.name.partition(".")[0]


def gather_inputs(paths: Iterable[PathLike], listed: PathLike | None, by_file: bool) -> list[Input]:
    """Each file once, in an order that does not depend on the one given."""
    by_identity = {} if listed is None else _listed_inputs(listed)
    named = [Input(file) for path in paths for file in _files_at(Path(path))]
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


def _listed_inputs(listed: PathLike) -> dict[str, Input]:
    table = read_table(listed, INPUT_LIST)
    if not table.arrow.num_rows:
        raise InputError("it lists no file", "Add a row for each", path=table.name)
    # A table that comes through a pipe has no folder of its own.
    folder = Path(listed).parent if Path(listed).is_file() else Path()
    inputs: dict[str, Input] = {}
    for row in table.frame.to_dict("records"):
        line, written = row.pop("line"), row.pop("path")
        path = folder / os.path.expanduser(written)  # noqa: PTH111 (Path fails on "~x.vcf")
        if not written or not os.path.exists(path):  # noqa: PTH110 (Path fails on a long name)
            cause = f"there is no file {path}" if written else "this row has no path"
            remedy = "Write each path in full, or from the folder that this table is in"
            raise InputError(cause, remedy, path=table.name, line=line)
        facts = {name: text for name, text in row.items() if text not in MISSING}
        for file in _files_at(path):
            given = Input(file, **facts)
            if given.name and file != path:  # it is the folder's name
                given = replace(given, name=str(given.name / file.relative_to(path)))
            if replace(inputs.setdefault(os.path.realpath(file), given), path=file) != given:
                cause = f"{written} is listed before, with another sample, name or cancer type"
                raise InputError(cause, "List each file once", path=table.name, line=line)
    return inputs


def _files_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files, routine, others = [], [], []
    for file in _walk(path, set()):
        if file.name.startswith(".") or _INDEX.search(file.name):
            routine.append(file.relative_to(path))
        elif _CLAIMS_MUTATIONS.search(file.name) or _is_readable(file):
            files.append(file)
        else:
            others.append(file.relative_to(path))
    if not files:
        cause = "this folder holds no mutation file"
        cause += f" (only {some_of(others)})" if others else ""
        raise InputError(cause, "Name a file itself to learn why it is not read", path=path)
    if routine:
        passed = counted(len(routine), "hidden or index file")
        log.info(f"{path}: passed over {passed}: {some_of(routine)}.")
    if others:
        passed = counted(len(others), "file")
        log.warning(f"{path}: passed over {passed} in no mutation format: {some_of(others)}.")
    return files


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Files and hidden folders. Links are followed, each folder once."""
    seen.add(folder.resolve())
    for name in sorted(entry.name for entry in folder.iterdir()):
        if name.startswith(".") or not (folder / name).is_dir():
            yield folder / name
        elif (folder / name).resolve() not in seen:
            yield from _walk(folder / name, seen)


def _is_readable(file: Path) -> bool:
    if not file.is_file() or not file.stat().st_size:
        return False
    with open_source(file) as source:
        return is_cohort_file(source) or holds_mutations(source)


def names_from_paths(paths: Sequence[PurePath]) -> list[str]:
    """A sample's name for each path. Only one tumour's files, such as SNVs and indels, share one.

    The name is the nearest part of the path that says anything. Where that is the same for
    different tumours, it takes in the folders above it until they differ.
    """
    if len(set(paths)) < len(paths):
        twice = min(path for path in paths if paths.count(path) > 1)
        cause = f"several files are called {twice}, and none names its sample"
        raise InputError(cause, "Give each a sample in --inputs")
    keys = [_telling_parts(path) for path in paths]
    names: dict[tuple[str, ...], str] = {}
    unsettled, depth = set(keys), 1
    while unsettled:
        by_ending = defaultdict(list)
        for key in unsettled:
            by_ending[key[-depth:]].append(key)
        names |= {same[0]: "/".join(end) for end, same in by_ending.items() if len(same) == 1}
        unsettled, depth = unsettled - names.keys(), depth + 1
    return [names[key] for key in keys]


def _telling_parts(path: PurePath) -> tuple[str, ...]:
    # A file called only after its caller keeps that name: the folder may hold other tumours.
    folders = [f".{folder}" for folder in path.parent.parts[bool(path.anchor) :]]
    parts = [*folders, _ENDINGS.sub("", path.name)]
    cores = (_STAGE_WORDS.sub("", _CALLERS.sub("", part)).strip("._-") for part in parts)
    return tuple(core for core in cores if not _EMPTY_WORDS.fullmatch(core)) or ("sample",)
