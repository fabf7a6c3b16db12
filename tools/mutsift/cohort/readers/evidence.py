"""What speaks against a somatic call, judged alike in every format."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

import numpy as np

from mutsift.arrays import Array
from mutsift.io.cells import MISSING
from mutsift.io.layouts import header_key

# MC3 marks amplified DNA, which is no fault of a call; MuSE advises four tiers for exomes.
_HARMLESS = ("pass", "wga", "native_wga_mix", "tier1", "tier2", "tier3", "tier4")
ALLOWED_FLAGS = frozenset([*_HARMLESS, *(word.lower() for word in MISSING)])

# Below these, a normal's reads are errors, or tumour cells in the normal tissue.
MIN_NORMAL_READS = 3
MIN_NORMAL_FRACTION = 0.1
INHERITED_FRACTION = 0.35
MIN_RATIO_TO_TUMOUR = 2 / 3

# Best first: whole populations, then the one with the highest frequency, then a caller's prior.
# Plain AF is no population's: callers use it for the file's own samples.
_POPULATIONS = (
    r"population(af|freq|frequency)",
    r"gnomad(v?\d+)?(e|g|exomes?|genomes?|joint)?(v?\d+)?(af|all|freq)|afgnomad|gndfreq",
    r"(exac(nontcga)?|1000g(p3|\d{4}[a-z]{3})?|1kg)(af|all)|af(exac|tgp)",
    r"(gnomad\w*)?(afpopmax|afgrpmax|popmaxaf)|maxaf|popfreqmax",
    r"popaf",
)
POPULATION_KEY = "|".join(_POPULATIONS)


def flags_of(text: str) -> list[str]:
    return [flag.strip() for flag in re.split("[;,]", text)]


@lru_cache(maxsize=4096)
def passes(text: str) -> bool:
    """Whether a FILTER lets the call through by default."""
    return all(flag.lower() in ALLOWED_FLAGS for flag in flags_of(text))


def reads_show_normal_has(
    reads: Array, fraction: Array, in_tumour: Array, is_called_somatic: Array
) -> Array:
    """Whether the normal has an inherited allele's share of reads, or nearly the tumour's.

    A caller that says "somatic" has weighed the two, so only the former overrules it.
    """
    like_tumour = np.where(is_called_somatic, 1, MIN_RATIO_TO_TUMOUR * in_tumour)
    least = np.fmin(INHERITED_FRACTION, like_tumour)
    return ~(reads < MIN_NORMAL_READS) & (fraction >= np.maximum(least, MIN_NORMAL_FRACTION))


@lru_cache(maxsize=4096)
def _population_rank(name: str) -> int:
    key = header_key(name)
    return next((at for at, each in enumerate(_POPULATIONS) if re.fullmatch(each, key)), -1)


def population_frequency(names: Iterable[str], values: Callable[[str], Array], rows: int) -> Array:
    """Each row's frequency, from the best of the fields `names` that gives it one."""
    frequency = np.full(rows, np.nan, np.float32)
    for rank, name in sorted((_population_rank(name), name) for name in names):
        if rank >= 0:
            stated = values(name)
            if name == "POPAF":  # Mutect2's negative logarithm
                stated = 10 ** -np.abs(stated)
            np.copyto(frequency, stated, where=np.isnan(frequency) & (stated >= 0) & (stated <= 1))
    return frequency
