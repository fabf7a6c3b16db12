"""Which columns of a VCF are tumours and whose they are, by the header and by the reads."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mutsift.arrays import Array
from mutsift.cohort.readers.rows import UNNAMED, Sample
from mutsift.cohort.readers.vcf_header import VcfHeader, is_role
from mutsift.cohort.readers.vcf_records import Records
from mutsift.errors import InputError, counted, some_of
from mutsift.io.sources import Source

# A normal shows at most this share of the somatic calls.
MAX_NORMAL_SHARE = 0.1
# Each tumour of one patient has at least this share of its calls in the one with the most.
MIN_TRUNK_SHARE = 0.2
# Beside tumours that all have this many calls, a column with none is no tumour.
MANY_CALLS = 10
MIN_CALLS_TO_DOUBT_A_COLUMN = 20
# An assay's hotspots lie this close together, where one tumour's mutations do not.
HOTSPOT_SPACING = 1_000

_HINTS_AT_NORMAL = re.compile(r"(?<![A-Z])N\d?$|(?i:blood|pbmc|wbc|buffy|c(on)?tro?l|[._-]ref$)")
_NAME_THE_TUMOURS = "Name each tumour's column with --tumor-sample"


class UnclearColumns(InputError):
    pass


@dataclass(frozen=True)
class Roles:
    """Columns count from the first sample's. A file without samples has the one tumour 0."""

    tumours: dict[int, Sample]
    normals: list[int]


class Support:
    """How the columns of a file share the calls that its caller stands by."""

    def __init__(self, blocks: Sequence[Records]) -> None:
        is_any_sound = any(block.is_sound.any() for block in blocks)
        chosen = [(each, each.is_sound if is_any_sound else each.flaw == 0) for each in blocks]
        self.shows = np.concatenate([block.shows[rows] for block, rows in chosen])
        self.is_covered = np.concatenate([block.is_covered[rows] for block, rows in chosen])
        self.fraction = np.concatenate([block.fraction[rows] for block, rows in chosen])
        self.calls = self.shows.sum(axis=0)

    def blank_columns(self, by_reads: bool) -> list[int]:
        """Those that were looked at, have no call of their own, and lack nearly all others."""
        carriers = self.shows.sum(axis=1)
        shows, is_called = self.shows[carriers > 0], carriers > 0
        is_seen = ~np.isnan(self.fraction) if by_reads else self.is_covered
        is_blank = (
            (is_seen[is_called].sum(axis=0) > len(shows) / 2)
            & (self.calls <= MAX_NORMAL_SHARE * len(shows))
            & ~self.shows[carriers == 1].any(axis=0)
        )
        return np.flatnonzero(is_blank).tolist()

    def are_one_patients(self, tumours: list[int]) -> bool:
        """Whether these were read at each other's calls, and have a trunk in common."""
        shows, calls = self.shows[:, tumours], self.calls[tumours]
        is_called = shows.any(axis=1)
        if not is_called.any() or np.isnan(self.fraction[is_called][:, tumours]).mean() > 0.2:
            return False
        shared = shows[shows[:, calls.argmax()]].sum(axis=0)
        return bool((shared >= MIN_TRUNK_SHARE * calls).all())


def assign_roles(source: Source, header: VcfHeader, blocks: Sequence[Records]) -> Roles:
    """`blocks` are the file's first records, if it has any."""
    columns, tumours, normals = header.columns, set(header.tumours), set(header.normals)
    if not columns:
        return Roles({0: Sample(UNNAMED)}, [])
    unknown = set(range(len(columns))) - tumours - normals
    if not unknown and not tumours:
        raise source.error(f"it holds only normal samples ({some_of(columns)})", _NAME_THE_TUMOURS)
    support = Support(blocks) if blocks and (len(columns) > 2 or not tumours) else None
    if not tumours and len(unknown) == len(columns) == 2:
        if support is None:
            return Roles({0: Sample(UNNAMED)}, [])
        normals = set(support.blank_columns(by_reads=False))
        if len(normals) != 1:
            cause = "neither the header nor the reads show which column is the tumour"
            raise UnclearColumns(
                f"{cause} ({some_of(columns)})", _NAME_THE_TUMOURS, path=source.name
            )
        tumours = unknown - normals
    elif unknown and not header.is_picked:
        if support and not normals:
            normals = _normals_among(sorted(unknown), columns, support)
        others = unknown - normals
        is_joint = support and support.are_one_patients(sorted(tumours | others))
        if tumours and others and (header.is_merged or not is_joint):
            cause = f"the header gives no role to {some_of(columns[at] for at in sorted(others))}"
            remedy = "Give the unmerged files, or name each tumour with --tumor-sample"
            raise source.error(f"{cause}, as after merging VCFs", remedy)
        tumours |= others
    elif unknown and support and not normals:
        normals = _normals_among(list(range(len(columns))), columns, support) - tumours

    patient = ""
    if len(tumours) > 1 and (
        header.says_one_patient
        or (normals and support and support.are_one_patients(sorted(tumours)))
    ):
        names = [name for some in (normals, tumours) for name in sorted(columns[c] for c in some)]
        patient = next((name for name in names if not is_role(name)), "")
    samples = {at: Sample(header.sample_name(at), patient) for at in sorted(tumours)}
    return Roles(samples, sorted(normals))


def _normals_among(candidates: list[int], columns: list[str], support: Support) -> set[int]:
    """In a cohort's file, a column without a call may as well be a tumour without a mutation."""
    blank = set(support.blank_columns(by_reads=True)).intersection(candidates)
    hinted = {at for at in blank if _HINTS_AT_NORMAL.search(columns[at])}
    # A region of low purity has few calls too.
    fewest = min(support.calls[list(blank)], default=0)
    blank = {at for at in blank if support.calls[at] == fewest}
    others = [at for at in range(len(columns)) if at not in blank]
    if hinted or not blank or not others:
        return hinted
    has_many = support.calls[others].min() >= MANY_CALLS
    if (has_many and not fewest) or (len(blank) == 1 and support.are_one_patients(others)):
        return blank
    return set()


class Carriers:
    """A count, over a whole file, of the sound calls that the tumours and the normals show."""

    def __init__(self) -> None:
        self._calls = self._in_tumour = self._in_normal_alone = self._close = 0

    def add(self, block: Records, is_in_tumour: Array, normals: list[int]) -> None:
        is_sound = block.is_sound
        is_missed = is_sound & ~is_in_tumour
        calls, missed = np.count_nonzero(is_sound), np.count_nonzero(is_missed)
        self._calls += int(calls)
        self._in_tumour += int(calls - missed)
        if missed:
            self._in_normal_alone += int(block.shows[is_missed][:, normals].any(axis=1).sum())
        if not self._in_tumour:
            steps = np.diff(block.alleles["pos"].to_numpy()[is_sound])
            self._close += int(((steps > 0) & (steps < HOTSPOT_SPACING)).sum())

    def require_tumour(self, source: Source, header: VcfHeader, roles: Roles) -> None:
        """Refuse a column that is not the sample in which the variants were called."""
        is_swapped = self._in_normal_alone >= max(2, self._in_tumour / MAX_NORMAL_SHARE)
        is_foreign = not self._in_tumour and self._calls >= MIN_CALLS_TO_DOUBT_A_COLUMN
        is_hotspot_list = len(header.columns) == 1 and self._close >= self._calls / 2
        if not (is_swapped or (is_foreign and not is_hotspot_list)):
            return
        named = some_of(header.columns[at] for at in roles.tumours)
        cause = (
            f"{named} carries {self._in_tumour or 'none'} of the {counted(self._calls, 'variant')}"
        )
        remedy = "Name the right column with --tumor-sample"
        if is_swapped:
            normals = some_of(header.columns[at] for at in roles.normals)
            cause += f", and {normals}, which was taken for the normal, {self._in_normal_alone:,}"
        else:
            remedy += (
                "; or, if the records are one tumour's mutations whatever the genotypes say, "
                "keep only the first eight columns"
            )
        raise source.error(cause, remedy)
