"""Contig names and their aliases, and the genome build that they reveal."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from mutsift.arrays import Array
from mutsift.errors import some_of

POSITION_BITS = 32
MITOCHONDRION = "mt"

_BUILD_BY_CHR1_LENGTH = {
    247_249_719: "NCBI36",
    249_250_621: "GRCh37",
    248_956_422: "GRCh38",
    248_387_328: "CHM13",
    195_471_971: "GRCm38",
    195_154_279: "GRCm39",
}
_BUILD_PATTERNS = {
    "GRCm38": r"grcm38|mm10",
    "GRCm39": r"grcm39|mm39",
    "NCBI36": r"(ncbi|b)?36|hg18",
    "GRCh37": r"(grch|b|hs)?37|hg19",
    "GRCh38": r"(grch|hg|b|hs)?38",
    "CHM13": r"(t2t-)?chm13|hs1$",
}
_NUMBERED_AFTER_22 = {"23": "x", "24": "y", "25": MITOCHONDRION}
_MITOCHONDRIAL = r"m|mito|mtdna|mitochondrion(_genome)?|nc_0(12920|05089)(\.\d+)?"
# RefSeq numbers the human chromosomes from NC_000001, and the mouse's from NC_000067.
_CHROMOSOME_OF_ACCESSION = {
    f"nc_{first + index:06}": str(name)
    for first, autosomes in ((1, 22), (67, 19))
    for index, name in enumerate([*range(1, autosomes + 1), "x", "y"])
}


def build_named(label: str) -> str | None:
    """Our name for the build that a file declares, such as GRCh37 for `hg19` or `37`."""
    for build, pattern in _BUILD_PATTERNS.items():
        if re.match(rf"({pattern})(?!\d)", label.strip(), re.IGNORECASE):
            return build
    return None


def plain_name(contig: str) -> str:
    """One spelling for `chr1`, `1`, `01` and `NC_000001.11`."""
    name = re.sub(r"^chr(om(osome)?)?[_ ]?", "", contig.strip().lower())
    if chromosome := _CHROMOSOME_OF_ACCESSION.get(name.partition(".")[0]):
        return chromosome
    if number := re.fullmatch(r"0*(\d+)([.,]0+)?", name):
        return number[1]
    if scaffold := re.search(r"((?:gl|ki|jh)\d{6})", name):
        return scaffold[1]
    return MITOCHONDRION if re.fullmatch(_MITOCHONDRIAL, name) else name


def is_chromosome(contig: str) -> bool:
    """Whether the name is that of a whole chromosome rather than a scaffold or a patch."""
    return bool(re.fullmatch(r"\d{1,2}[a-z]?|[a-f]\d|[wyz]|[ivx]+", plain_name(contig)))


def locus(contig: Array, position: Array) -> Array:
    """One sortable integer for a contig's index and a 1-based position."""
    return contig.astype(np.int64) << POSITION_BITS | position


def split_locus(loci: Array) -> tuple[Array, Array]:
    return loci >> POSITION_BITS, loci & ((1 << POSITION_BITS) - 1)


class Contigs:
    """A genome's contigs, found under any of their usual names."""

    def __init__(
        self, names: Sequence[str], lengths: Iterable[int], aliases: Mapping[str, str] | None = None
    ) -> None:
        """`aliases` leads from names that no rule would recognise to those in `names`."""
        self.aliases = dict(aliases or {})
        self.names = list(names)
        self.lengths = np.fromiter(lengths, dtype=np.int64)

    def __repr__(self) -> str:
        return f"<Contigs: {some_of(self.names)}>"

    @cached_property
    def _exact(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def _plain(self) -> dict[str, int]:
        plain = {plain_name(name): index for name, index in reversed(self._exact.items())}
        for alias, name in self.aliases.items():
            plain.setdefault(plain_name(alias), self._exact[name])
        # In a species with more autosomes, 23 and 24 are not X and Y.
        if "23" not in plain:
            plain |= {n: plain[name] for n, name in _NUMBERED_AFTER_22.items() if name in plain}
        return plain

    def find(self, names: Iterable[str]) -> Array:
        """Each name's index, or -1."""
        exact = self._exact
        found = [exact[n] if n in exact else self._plain.get(plain_name(n), -1) for n in names]
        return np.array(found, dtype=np.int32)

    @property
    def build(self) -> str | None:
        first = self._plain.get("1")
        return None if first is None else _BUILD_BY_CHR1_LENGTH.get(int(self.lengths[first]))
