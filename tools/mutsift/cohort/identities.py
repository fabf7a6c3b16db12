"""Whose each file is: names for unnamed samples, and the files that hold one tumour."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from mutsift.arrays import Array, run_starts
from mutsift.cohort.filters import failed_flags
from mutsift.cohort.inputs import Input
from mutsift.cohort.ledger import Reason
from mutsift.cohort.raw import Remarks
from mutsift.cohort.readers.rows import UNNAMED, Rows, Sample
from mutsift.cohort.readers.vcf import UNFILTERED
from mutsift.cohort.rules import Rules
from mutsift.errors import InputError, counted, some_of
from mutsift.io.cells import MISSING, categorical, codes_of, per_value, values_of
from mutsift.io.tables import recode

log = logging.getLogger(__name__)

# Until all files are known, an unnamed sample goes by this and its path. No real name starts so.
_AWAITS_NAME = "\t"
# A filtered copy repeats the raw records. A few that all pass may be a second caller's instead.
SHARE_OF_A_COPY, MIN_ROWS_OF_A_COPY = 0.95, 10
_VCF_NAME = re.compile(r"\.[vb]cf\b", re.I)
_ENDINGS = re.compile(
    r"(\.(vcf|bcf|maf|tsv|csv|txt|tab|dat|xlsx?|avinput|hg\d\d_multianno"
    r"|gz|bgz|bz2|xz|zst))+$",
    re.I,
)
# These tell one tumour's files apart, not tumours.
_STAGE_WORDS = re.compile(
    r"(^|[._-])(somatic|snvs?|snps?|mnvs?|indels?|subs|muts|hc|pass(ed)?|(un|hard-)?filtered"
    r"|flagged|ann|annot(ated|ation)?|variant_?calling|vep|snpeff|vcfs?)(?![^._-])",
    re.I,
)
_CALLERS = re.compile(
    r"[._-](mutect|strelka|varscan|muse|caveman|pindel|vardict|freebayes|lofreq|sage|purple|manta"
    r"|somaticsniper|deepsomatic|tnscope|octopus|lancet|dragen)\d?(?![^._-])",
    re.I,
)
_EMPTY_WORDS = re.compile(
    r"([._-]?(all|calls?|variants?|mutations?|results?|out(put)?|final|data|tumou?r|sample))*", re.I
)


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
    """What a path says of whose file it is: the same for all files of one tumour."""
    # A file called only after its caller keeps that name: the folder may hold other tumours.
    folders = [f".{folder}" for folder in path.parent.parts[bool(path.anchor) :]]
    parts = [*folders, _ENDINGS.sub("", path.name)]
    cores = (_STAGE_WORDS.sub("", _CALLERS.sub("", part)).strip("._-") for part in parts)
    return tuple(core for core in cores if not _EMPTY_WORDS.fullmatch(core)) or ("sample",)


def as_listed(rows: Rows, given: Input, label: str) -> Rows:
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
        # --by-file must not undo the types of a cohort file, a study or a chosen column.
        is_stored = "file" in rows.table.column_names or "cancer_type" in rows.named_columns
        samples = [
            replace(s, cancer_type=given.cancer_type or (is_stored and s.cancer_type) or given.stem)
            for s in rows.samples
        ]
        rows = replace(rows, samples=samples)
    return rows


def _renamed(rows: Rows, names: dict[str, str], files: dict[str, str] | None = None) -> Rows:
    table = rows.table
    if any(old != new for old, new in names.items()):
        column = recode(table["sample"], lambda name: names.get(name, name))
        table = table.set_column(table.column_names.index("sample"), "sample", column)
    samples = [
        replace(each, sample=name, named_after=(files or {}).get(name, ""))
        if (name := names.get(each.sample))
        else each
        for each in rows.samples
    ]
    return replace(rows, table=table, samples=samples)


def _tumours_by_path(tumours: list[tuple[str, str]]) -> dict[tuple[str, ...], list[str]]:
    """The names that VCFs of one tumour give it, by what their paths have in common."""
    names = defaultdict(set)
    for path, name in tumours:
        names[_telling_parts(PurePath(path))].add(name)
    return {key: sorted(each) for key, each in names.items()}


def with_names(files: dict[Input, Rows], remarks: Remarks) -> dict[Input, Rows]:
    """Name the samples that their files leave unnamed: as another caller did, or by the path."""
    unnamed = [
        (given, stand_in)
        for given, rows in files.items()
        for stand_in in sorted({sample.sample for sample in rows.samples})
        if stand_in.startswith(_AWAITS_NAME)
    ]
    if not unnamed:
        return files
    paths = [PurePath(stand_in.removeprefix(_AWAITS_NAME)) for _, stand_in in unnamed]
    known = {
        key: names[0] for key, names in _tumours_by_path(remarks.tumours).items() if len(names) == 1
    }
    names = [
        known.get(_telling_parts(path), name)
        for path, name in zip(paths, names_from_paths(paths), strict=True)
    ]
    new = {stand_in: name for (_, stand_in), name in zip(unnamed, names, strict=True)}
    first_file = dict(sorted(zip(names, (path.name for path in paths), strict=True), reverse=True))
    renamed = {given: _renamed(files[given], new, first_file) for given in dict(unnamed)}
    if any(files[given].names_samples for given in renamed):
        shown = (f"{name} ({path.name})" for path, name in zip(paths, names, strict=True))
        named = counted(len(set(names)), "sample after its file", "samples after their files")
        log.info(f"Named {named}: {some_of(shown, 3)}.")
    return files | renamed


def with_roles(samples: list[Sample], remarks: Remarks) -> list[Sample]:
    """What one VCF says of another's sample: that it is a normal, or the same tumour."""
    normals = set(remarks.normals).intersection(remarks.unpaired)
    by_caller = [
        (path, name) for path, name in remarks.tumours if _CALLERS.search(PurePath(path).name)
    ]
    groups = _tumours_by_path(by_caller).values()
    patients = {name: names[0] for names in groups if len(names) > 1 for name in names}
    return [
        replace(each, flaw=Reason.normal_sample.name)
        if each.sample in normals
        else replace(each, patient=each.patient or patients[each.sample])
        if each.sample in patients
        else each
        for each in samples
    ]


def file_label(rows: Rows, given: Input) -> str:
    """Without its folder, the name is the same on every machine and in every work folder.

    Raw calls are marked, since their filtered copy may have the same name in another folder.
    """
    return given.known_as.name + " (unfiltered)" * (UNFILTERED in rows.warnings)


def without_superseded(
    variants: pd.DataFrame, warnings: list[tuple[str, str]]
) -> tuple[pd.DataFrame, list[tuple[str, str]]]:
    """Skip a caller's raw output where the sample's filtered calls are there too."""
    if len(values_of(variants["file"])) < 2:
        return variants, warnings
    is_superseded = _judged_elsewhere(variants)
    if raw_files := {name for warning, name in warnings if warning == UNFILTERED}:
        is_raw = per_value(variants["file"], raw_files.__contains__)
        sample, samples = codes_of(variants["sample"]), len(values_of(variants["sample"]))
        is_superseded |= is_raw & (np.bincount(sample[~is_raw], minlength=samples) > 0)[sample]
        gone = raw_files.difference(variants["file"][is_raw & ~is_superseded].unique())
        warnings = [(warning, name) for warning, name in warnings if name not in gone]
    if not is_superseded.any():
        return variants, warnings
    flaws = [*values_of(variants["flaw"]), Reason.superseded.name]
    codes = np.where(is_superseded, len(flaws) - 1, codes_of(variants["flaw"]))
    return variants.assign(flaw=categorical(codes, flaws)), warnings


def _judged_elsewhere(variants: pd.DataFrame) -> Array:
    """The rows of a VCF without FILTER verdicts, whose records another file repeats with them."""
    file, names = codes_of(variants["file"]), values_of(variants["file"])
    is_raw = np.array([bool(_VCF_NAME.search(name)) for name in names])
    if is_raw.any():
        has_verdict = per_value(variants["filter"], lambda flags: flags not in MISSING)
        is_judged = np.bincount(file[has_verdict], minlength=len(names)) > 0
        is_raw &= ~is_judged
    if not (is_raw.any() and is_judged.any()):
        return np.zeros(len(file), dtype=bool)
    sample, is_raw, is_judged = codes_of(variants["sample"]), is_raw[file], is_judged[file]
    keys = (codes_of(variants[name]) for name in ("chrom", "ref", "alt"))
    change = np.cumsum(run_starts(variants["pos"].to_numpy(), sample, *keys)) - 1
    part = sample.astype(np.int64) * len(names) + file
    origin = np.full(change[-1] + 1, -1)
    origin[change[is_raw]] = part[is_raw]
    fails = per_value(variants["filter"], lambda flags: bool(failed_flags(flags, Rules())))
    judged = pd.DataFrame({"part": part, "origin": origin[change], "fails": fails})[is_judged]
    pairs = judged.groupby(["part", "origin"])["fails"].agg(["size", "any"]).reset_index()
    is_copy = pairs["size"] >= SHARE_OF_A_COPY * pairs.groupby("part")["size"].transform("sum")
    is_copy &= pairs["any"] | (pairs["size"] >= MIN_ROWS_OF_A_COPY)
    return np.isin(part, pairs["origin"][is_copy])


def refuse_namesakes(files: dict[Input, Rows]) -> None:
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
