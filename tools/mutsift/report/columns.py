"""The columns of the page's tables: what each is called, what it means and how it is written."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import pandas as pd

from mutsift.drivers.calls import DRIVER, POTENTIAL_DRIVER


class Column(NamedTuple):
    """`kind` names a way of writing cells in table.js; `band` is the heading above."""

    key: str
    title: str
    kind: str
    meaning: str
    band: str = ""


_CALLS, _BSCORE, _ENTROPY = "Against the fitted background", "B-score", "Codon"
_GENE = Column("gene", "Gene", "gene", "The gene. A link leads to its view below.")
_OBSERVED = Column("observed", "Patients", "count", "The number of patients who have the change.")
_SHARE = Column("share", "Share", "percent", "Their share of the patients sequenced at that site.")
_PLACE = Column("place", "Position", "text", "Chromosome, position and bases, forward strand.")
_CHANGE = Column(
    "mutation", "Change", "text", "* is a stop, = is silent, and c. marks a splice site."
)
_Z_SCORES = (
    Column(
        "likeliness_z",
        "Likeliness Z",
        "signed",
        "Below 0, the codon's changes are ones that the background seldom makes: a sign of "
        "selection. Given for codons changed in 3 or more patients.",
        _ENTROPY,
    ),
    Column(
        "entropy_z",
        "Entropy Z",
        "signed",
        "Below 0, the codon shows fewer different amino acids than expected: a hint of gain of "
        "function.",
        _ENTROPY,
    ),
)
_TAIL = Column(
    "eap",
    "Coefficient",
    "percent",
    "The extreme-value selection coefficient: the share of patients with the site's commonest "
    "substitution, estimated under the fitted tail. Given for the sites in that fit.",
    "Tail",
)
CALL_BY_QVALUE = (
    f"Driver is q < {DRIVER}, and potential driver q < {POTENTIAL_DRIVER}. Not significant does "
    "not mean passenger: a rare driver needs a large cohort."
)
CALL_BY_THRESHOLDS = "By fixed thresholds on the B-score, which take no account of the q-value."

MUTATIONS = (
    Column("rank", "#", "count", "The rank by strength of evidence."),
    _GENE,
    _CHANGE,
    _PLACE,
    Column("consequence", "Effect", "words", "What the change does to the protein."),
    Column("call", "Call", "call", CALL_BY_QVALUE),
    _OBSERVED,
    _SHARE,
    Column("expected", "Expected", "number", "Patients expected without selection.", _CALLS),
    Column(
        "qvalue",
        "q-value",
        "qvalue",
        "The false discovery rate of a list that ends here, over all possible changes.",
        _CALLS,
    ),
    Column(
        "selection",
        "Selection",
        "fold",
        "How many times faster than the background the change arises, judged with the help of "
        "its codon, its neighbours and its gene. 1 is neutral.",
        _CALLS,
    ),
    Column(
        "mutability",
        "Mutability",
        "number",
        "The chance of the change in one patient, from its sequence context.",
        _BSCORE,
    ),
    Column(
        "log10_bscore",
        "B-score",
        "power",
        "The chance of this many patients or more, given that mutability. Lower is stronger.",
        _BSCORE,
    ),
    *_Z_SCORES,
    _TAIL,
)
CODONS = (
    _GENE,
    Column("residue", "Codon", "text", "The amino acid and its number."),
    _OBSERVED._replace(meaning="The non-silent mutations at the codon."),
    Column("changes", "Changes", "text", "Each change, with its count."),
    *_Z_SCORES,
)
SITES = (_GENE, _CHANGE, _PLACE, _OBSERVED, _SHARE, _TAIL)
UNSCORED = (
    _GENE,
    Column("chrom", "Chromosome", "text", "The chromosome."),
    _CHANGE._replace(meaning="On the genome, or on the protein if it lies within one codon."),
    Column("class", "Kind", "words", "The kind of change."),
    Column("codon", "Codon", "plain", "The first codon that it touches."),
    _OBSERVED,
    _SHARE,
    Column("call", "Call", "call", "No background model covers these changes, so none is scored."),
)

# Numbers that are read to a fixed decimal place, however large.
_DECIMALS = {"log10_bscore": 3, "likeliness_z": 1, "entropy_z": 1}
_REPETITIVE = ("gene", "consequence", "call", "patients")


def described(columns: Iterable[Column], rows: pd.DataFrame) -> list[dict[str, str]]:
    """Those that the rows have. The page works out the share itself."""
    return [column._asdict() for column in columns if column.key in rows or column is _SHARE]


def packed(cells: pd.Series) -> list[Any] | dict[str, list[Any]]:
    """A column to the digits that the page shows, with None for a missing cell."""
    if cells.name in _REPETITIVE:
        codes, labels = pd.factorize(cells)
        return {"labels": labels.tolist(), "codes": codes.tolist()}
    if cells.dtype.kind == "f":
        cells = cells.astype(float).where(cells.abs() < float("inf"))
        if cells.name in _DECIMALS:
            cells = cells.round(_DECIMALS[cells.name])
        else:
            cells = cells.map("{:.2g}".format).astype(float)
    return cells.astype(object).where(cells.notna(), None).tolist()
