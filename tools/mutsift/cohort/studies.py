"""A cBioPortal or GENIE study, as a folder or an archive: which of its files say what."""

import logging
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO

from mutsift.cohort.panels import Territory, listed_names, parse_facts, read_panels
from mutsift.cohort.readers.rows import Sample
from mutsift.cohort.sample_sheet import Sheet, read_sample_sheet, read_with_attributes
from mutsift.errors import InputError, some_of
from mutsift.io.layouts import Layout
from mutsift.io.sources import BLOCK_BYTES, COPY_AGAIN, Source, open_source
from mutsift.reference.index import Reference

log = logging.getLogger(__name__)

MAX_UNPACKED_BYTES = 20 << 30
MAX_UNPACKED_FILES = 10_000
# For each datatype of a meta file, the usual name. GENIE's releases may come without meta files.
_USUAL_NAMES = {
    "MAF": r"data_mutations(_extended)?",
    "SAMPLE_ATTRIBUTES": r"data_clinical(_sample)?",
    "PATIENT_ATTRIBUTES": r"data_clinical_patient",
    "GENE_PANEL_MATRIX": r"data_gene_(panel_)?matrix",
    "regions": r"genomic_information",
}
_ENDING = r"(_\d[\w.-]*)?\.(txt|tsv|maf)(\.gz)?"
_META = re.compile(r"(.*[_.])?meta([_.].*)?\.txt")
_PANEL = re.compile(r".*gene_panel.*\.txt(\.gz)?")
_CASE_LIST = re.compile(r"cases?_.*")
_BY_SAMPLE = Layout("a gene panel matrix", {"sample": ("SAMPLE_ID",)}, ("sample",))
_BY_PATIENT = Layout("a table of patients", {"patient": ("PATIENT_ID",)}, ("patient",))


def _usual(names: list[str], datatype: str) -> list[str]:
    return [name for name in names if re.fullmatch(_USUAL_NAMES[datatype] + _ENDING, name)]


def _names_in(folder: Path) -> list[str]:
    return sorted(file.name for file in folder.glob("[!.]*") if file.is_file())


def _facts_in(file: Path) -> dict[str, str]:
    if not file.stat().st_size:
        return {}
    with open_source(file) as source:
        return parse_facts(source.head + source.read(16 * BLOCK_BYTES))


def is_study(folder: Path) -> bool:
    if (folder / "meta_study.txt").is_file():
        return True
    names = [file.name for file in folder.glob("data_*")]
    return bool(_usual(names, "MAF") and _usual(names, "SAMPLE_ATTRIBUTES"))


def is_archive(source: Source) -> bool:
    return source.head.startswith(b"PK\x03\x04") or source.head[257:262] == b"ustar"


def sequenced_samples(folder: Path) -> frozenset[str] | None:
    """The samples of a study's case list of sequenced ones, if it has that list."""
    lists = [folder / "case_lists" / name for name in _names_in(folder / "case_lists")]
    for file in [*lists, *folder.glob("cases_sequenced.txt")]:
        facts = _facts_in(file)
        is_meant = facts.get("stable_id", file.stem).endswith("_sequenced")
        if is_meant or facts.get("case_list_category") == "all_cases_with_mutation_data":
            return frozenset(listed_names(facts.get("case_list_ids", "")))
    return None


@dataclass(frozen=True)
class Study:
    folder: Path
    name: str  # for messages, since an archive is unpacked elsewhere

    @cached_property
    def names(self) -> list[str]:
        return _names_in(self.folder)

    @cached_property
    def metas(self) -> dict[str, dict[str, str]]:
        """The meta files' facts, by datatype."""
        metas = (_facts_in(self.folder / name) for name in self.names if _META.fullmatch(name))
        # MUTATION_UNCALLED is a MAF too, of the reads at sites that another sample has.
        return {
            facts["datatype"]: facts
            for facts in metas
            if facts.get("datatype") in _USUAL_NAMES
            and facts.get("genetic_alteration_type") != "MUTATION_UNCALLED"
        }

    def declared(self, datatype: str) -> str:
        return self.metas.get(datatype, {}).get("data_filename", "")

    def file(self, datatype: str) -> Path | None:
        declared = self.declared(datatype)
        # Only the folder's own files count, so that a meta file cannot reach other people's.
        found = [name for name in (declared, f"{declared}.gz") if name in self.names]
        found = found or _usual(self.names, datatype)
        if declared and not found:
            cause = f"a meta file names {declared}, which the study lacks"
            raise InputError(cause, COPY_AGAIN, path=self.name)
        return self.folder / found[-1] if found else None

    def label(self, file: Path) -> str:
        return f"{self.name}/{file.name}"

    @cached_property
    def mutations(self) -> Path:
        if (file := self.file("MAF")) is None:
            raise InputError("this study has no mutation data", "Choose another", path=self.name)
        return file

    def sheet(self, columns: Mapping[str, str]) -> Sheet | None:
        """The table of samples, with their patients' columns and the case list."""
        if (file := self.file("SAMPLE_ATTRIBUTES")) is None:
            return None
        sheet = read_sample_sheet(file, columns, self.label(file))
        attributes = sheet.attributes
        if (file := self.file("PATIENT_ATTRIBUTES")) and "PATIENT_ID" in attributes:
            by_patient = read_with_attributes(file, _BY_PATIENT, self.label(file))[1]
            further = by_patient[by_patient.columns.difference(attributes.columns)]
            attributes = attributes.join(further, on="PATIENT_ID").fillna("")
        return replace(sheet, attributes=attributes, sequenced=sequenced_samples(self.folder))

    def with_panels(self, samples: list[Sample], entry_of: Mapping[str, str]) -> list[Sample]:
        """Add the panels of the matrix or the meta file. `entry_of` gives each SAMPLE_ID."""
        meta, by_sample = self.metas.get("MAF", {}), {}
        if file := self.file("GENE_PANEL_MATRIX"):
            matrix = read_with_attributes(file, _BY_SAMPLE, self.label(file))[1]
            by_sample = matrix.to_dict().get(meta.get("stable_id", "mutations"), {})
        labels = (by_sample.get(entry_of.get(s.sample, s.sample)) or s.panel for s in samples)
        return [
            replace(sample, panel=label or meta.get("gene_panel", ""))
            for sample, label in zip(samples, labels, strict=True)
        ]

    def panels(self, wanted: set[str], reference: Reference) -> dict[str, Territory]:
        """Those of the wanted panels that the study defines. Regions go before lists of genes."""
        wanted, panels = {name.casefold() for name in wanted}, {}
        if file := self.file("regions"):
            panels = read_panels(file, reference, self.label(file))
        missing = wanted - {name.casefold() for name in panels}
        for name in filter(_PANEL.fullmatch, self.names):
            facts = _facts_in(self.folder / name)
            if "gene_list" in facts and facts.get("stable_id", "").casefold() in missing:
                panels |= read_panels(self.folder / name, reference, self.label(Path(name)))
        return {name: panel for name, panel in panels.items() if name.casefold() in wanted}


@contextmanager
def open_study(path: Path, name: str) -> Iterator[Study]:
    """An archive's expression tables and the like, which are most of it, stay packed."""
    if path.is_dir():
        yield Study(path, name)
        return
    if not path.is_file():
        raise InputError("an archive cannot be piped", "Give its path", path=name)
    with TemporaryDirectory(prefix="mutsift-") as scratch:
        folders = _unpack(path, name, Path(scratch), _is_usual)
        studies = {inside: folder for inside, folder in folders.items() if is_study(folder)}
        if len(studies) != 1:
            held = f"several studies ({some_of(studies)})" if studies else "no cBioPortal study"
            raise InputError(f"this archive holds {held}", "Unpack it", path=name)
        ((inside, folder),) = studies.items()
        study = Study(folder, name)
        if unusual := set(map(study.declared, _USUAL_NAMES)) - {"", *study.names}:
            members = {inside / each for each in unusual}
            _unpack(path, name, Path(scratch), members.__contains__, folders)
        yield Study(folder, name)


def _is_usual(member: PurePosixPath) -> bool:
    name = member.name
    is_data = any(_usual([name], datatype) for datatype in _USUAL_NAMES)
    is_case_list = member.parent.name == "case_lists" or _CASE_LIST.fullmatch(name)
    return bool(is_data or is_case_list or _META.fullmatch(name) or _PANEL.fullmatch(name))


def _members(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """The plain files: no link is followed."""
    if not tarfile.is_tarfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir():
                    yield entry.filename, zipped.open(entry)
        return
    with tarfile.open(archive) as tar:
        for member in tar:
            if member.isfile() and (stream := tar.extractfile(member)):
                yield member.name, stream
        # A gzip stream's checksum is verified only at its end.
        assert tar.fileobj is not None
        while tar.fileobj.read(BLOCK_BYTES):
            pass


def _unpack(
    archive: Path,
    name: str,
    scratch: Path,
    is_wanted: Callable[[PurePosixPath], bool],
    folders: dict[PurePosixPath, Path] | None = None,
) -> dict[PurePosixPath, Path]:
    """Where each of the archive's folders went: numbered, so that no path leaves `scratch`."""
    folders, size, count = folders or {}, 0, 0
    try:
        for written, stream in _members(archive):
            member = PurePosixPath(written)
            if member.name.startswith(".") or not is_wanted(member):
                continue
            below = "case_lists" if member.parent.name == "case_lists" else ""
            inside = member.parents[bool(below)]
            folder = folders.setdefault(inside, scratch / str(len(folders))) / below
            folder.mkdir(parents=True, exist_ok=True)
            count += 1
            with (folder / member.name).open("wb") as copy:
                while size <= MAX_UNPACKED_BYTES and (block := stream.read(BLOCK_BYTES)):
                    size += copy.write(block)
            if size > MAX_UNPACKED_BYTES or count > MAX_UNPACKED_FILES:
                cause = (
                    f"it holds over {MAX_UNPACKED_BYTES >> 30} GB or {MAX_UNPACKED_FILES:,} files"
                )
                raise InputError(cause, "Unpack it yourself", path=name)
    except (
        tarfile.TarError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
    ) as error:
        if getattr(error, "errno", None):
            raise
        cause = "the archive is truncated or damaged, or has a password"
        raise InputError(cause, COPY_AGAIN, path=name) from None
    return folders
