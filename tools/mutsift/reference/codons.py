"""What each single-base change does to each codon, as look-up tables.

A codon's state is `role * 64 + its three bases`, and a slot is `position * 4 + new base`. The
tables are indexed by `state * SLOTS + slot`. Splice sites are stored in threes as well, so they
pass through the same tables.
"""

from enum import IntEnum
from itertools import product

import numpy as np
from Bio.Data.CodonTable import standard_dna_table

from mutsift.reference.contexts import BASES, Role

SLOTS = 12
AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY*UX"
STOP, SELENOCYSTEINE, UNKNOWN = (AMINO_ACIDS.index(letter) for letter in "*UX")
ATG, CTG, TGA = 0b00_11_10, 0b01_11_10, 0b11_10_00

CONSEQUENCES = ("missense", "nonsense", "silent", "stop_lost", "start_lost", "splice")
MISSENSE, NONSENSE, SILENT, STOP_LOST, START_LOST, SPLICE = range(len(CONSEQUENCES))


class Impact(IntEnum):
    """The coarse classes of consequence for which sites are counted."""

    SILENT = 0
    ALTERING = 1
    TRUNCATING = 2


IMPACT_OF_CONSEQUENCE = np.full(len(CONSEQUENCES), Impact.ALTERING, dtype=np.int8)
IMPACT_OF_CONSEQUENCE[SILENT] = Impact.SILENT
IMPACT_OF_CONSEQUENCE[[NONSENSE, SPLICE]] = Impact.TRUNCATING

TRANSLATION = np.array(
    [
        AMINO_ACIDS.index(standard_dna_table.forward_table.get("".join(codon), "*"))
        for codon in product(BASES, repeat=3)
    ],
    dtype=np.int8,
)

_role, _codon, _slot = np.indices((len(Role), 64, SLOTS)).reshape(3, -1)
_shift = 2 * (2 - _slot // 4)
_mutant = _codon & ~(3 << _shift) | (_slot % 4) << _shift
_is_translated = _role < Role.SPLICE

OLD_AMINO_ACID = np.select(
    [~_is_translated, _role == Role.SELENOCYSTEINE, _role == Role.START],
    [UNKNOWN, SELENOCYSTEINE, TRANSLATION[ATG]],
    TRANSLATION[_codon],
).astype(np.int8)
NEW_AMINO_ACID = np.where(_is_translated, TRANSLATION[_mutant], UNKNOWN).astype(np.int8)
CONSEQUENCE = np.select(
    [
        _role == Role.SPLICE,
        OLD_AMINO_ACID == NEW_AMINO_ACID,
        _role == Role.START,
        OLD_AMINO_ACID == STOP,
        NEW_AMINO_ACID == STOP,
    ],
    [SPLICE, SILENT, START_LOST, STOP_LOST, NONSENSE],
    MISSENSE,
).astype(np.int8)

# The routes of a protein change are the slots of its codon that give the same amino acid.
_outcome = np.where(_is_translated & (_mutant != _codon), NEW_AMINO_ACID, -1 - _slot)
_outcome = _outcome.reshape(-1, SLOTS)
_is_route = (_outcome[:, :, None] == _outcome[:, None, :]).reshape(-1, SLOTS)
IS_CHANGE = _mutant != _codon
ROUTE_SLOTS = np.nonzero(_is_route)[1]
ROUTE_COUNT = _is_route.sum(axis=1)
ROUTE_START = np.cumsum(ROUTE_COUNT) - ROUTE_COUNT
# Add this to a substitution to reach the first route of its protein change.
TO_FIRST_ROUTE = (ROUTE_SLOTS[ROUTE_START] - _slot).astype(np.int8)
