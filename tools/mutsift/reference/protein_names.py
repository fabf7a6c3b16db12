"""Reading the name of a protein change, however it is spelled."""

import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Literal

from Bio.Data.IUPACData import protein_letters_3to1

Kind = Literal[
    "residue",  # a place without a change: V600, 600, p.M1?
    "substitution",  # also silent, nonsense and a lost stop
    "frameshift",
    "deletion",
    "duplication",
    "insertion",
    "delins",
    "splice",  # X125_splice: some splice change beside this residue
    "nucleotide",  # c.375+1G>A, c.1799T>A
]
CHANGE_HEADERS = ("mutation", "HGVSp_Short", "protein_change", "aa_change", "amino_acid_change")

_LONGEST = 1000
_LETTER_OF = {three.upper(): one for three, one in protein_letters_3to1.items()}
_LETTER_OF |= {"SEC": "U", "STOP": "*", "TER": "*", "X": "*"}
_AMINO_ACID = "|".join(_LETTER_OF) + "|[ACDEFGHIKLMNPQRSTUVWY*]"
_STOP = r"(?:\*|X|TER|STOP)"
_NUMBER = "[1-9][0-9]{0,5}"
_PLACE = re.compile(
    rf"(?P<prefix>P\.?)??(?P<old>{_AMINO_ACID})?(?P<first>{_NUMBER})(?:[.,]0+)?"
    rf"(?:[_-](?P<last_old>{_AMINO_ACID})?(?P<last>{_NUMBER}))?(?P<event>(?![0-9]).*)"
)
_EVENTS: dict[Kind, str] = {
    "residue": r"\??",
    "substitution": rf"(?P<new>{_AMINO_ACID}|=)(?:EXT{_STOP}?[-0-9?]*)?",
    "frameshift": rf"(?P<new>{_AMINO_ACID})?FS{_STOP}?(?P<length>>?[0-9]*\??)",
    "splice": r"[_-]?SPLICE",
    "delins": r"(?:DEL[A-Z*0-9]*?INS|>)(?P<new>[A-Z*]+)",
    "deletion": r"DEL(?!.*INS)[A-Z*]*[0-9]*",
    "duplication": r"DUP[A-Z*]*[0-9]*",
    "insertion": r"INS(?P<new>[A-Z*]+)",
}
_NUCLEOTIDE = re.compile(rf"(?:C\.?)?({_NUMBER})([+-]{_NUMBER})?([ACGT])>([ACGT])")
_SEPARATOR = re.compile(r"[\s:(_-]+|(?=p\.)")
_NO_GENE = re.compile(r"([NX][MP]_|ENS[TP][0-9]|LRG_).*|EXON[0-9]*|C\..*", re.IGNORECASE)
_ENDS_INSIDE_A_RANGE = re.compile(rf"(^|[\s:(.])({_AMINO_ACID})?[0-9]+[_-]$", re.IGNORECASE)
_SUFFIXES = {"frameshift": "fs", "deletion": "del", "duplication": "dup", "insertion": "ins"}
_SUFFIXES |= {"delins": "delins", "splice": "_splice"}


@dataclass(frozen=True)
class NamedChange:
    """What a name says. Nothing in it has been checked against a transcript.

    Amino acids are single letters, with `*` for a stop, and "" where the name leaves them out.
    For the kind `nucleotide`, `first` counts coding bases, and `old` and `new` are bases.
    """

    kind: Kind
    first: int
    last: int  # equal to `first` unless the name gives a range
    old: str = ""  # at `first`
    last_old: str = ""
    new: str = ""  # what is put in; "=" for a silent change
    intron_offset: int = 0
    gene: str = ""  # as written in front of the change

    @property
    def name(self) -> str:
        """The spelling of our tables."""
        if self.kind == "nucleotide":
            offset = f"{self.intron_offset:+}" if self.intron_offset else ""
            return f"c.{self.first}{offset}{self.old}>{self.new}"
        start = f"{'X' if self.kind == 'splice' else self.old}{self.first}"
        end = f"_{self.last_old}{self.last}" if self.last > self.first else ""
        return f"p.{start}{end}{_SUFFIXES.get(self.kind, '')}{self.new}"


def parse_change(text: str) -> NamedChange | None:
    """Read `V600E`, `p.(Val600Glu)`, `EGFR E746_A750del` or `c.375+1G>A`; None if it is no name."""
    if len(text) > _LONGEST:
        return None
    text = unicodedata.normalize("NFKC", text).strip()
    for start in (0, *(separator.end() for separator in _SEPARATOR.finditer(text))):
        lead = text[:start]
        genes = [word for word in re.findall(r"[^\s:()]+", lead) if not _NO_GENE.fullmatch(word)]
        if len(genes) > 1:
            break
        change = None if _ENDS_INSIDE_A_RANGE.search(lead) else _parse_bare(text[start:])
        if change and change.kind == "nucleotide" and lead.endswith(("-", "_")):
            # A promoter's "c.-124C>T" is not the coding "c.124C>T".
            change = change if text[start] in "cC" else None
        # "EGFR exon 19" and "NKX2-1" name no residue.
        if change and (change.old or not lead or text[start:].startswith("p.")):
            return replace(change, gene="".join(genes).rstrip("_-,")) if genes else change
    return None


def canonical_name(text: str) -> str:
    """Our spelling; text that is no name is only given one case, so that it equals itself."""
    if change := parse_change(text):
        return change.name
    return re.sub(r"^[CP]\.", lambda prefix: prefix[0].lower(), text.upper())


def _parse_bare(text: str) -> NamedChange | None:
    text = re.sub(r"[\s()\[\]]", "", text.upper()).replace("%3D", "=")  # VEP escapes the "="
    if (bases := _NUCLEOTIDE.fullmatch(text)) and bases[3] != bases[4]:
        at, offset = int(bases[1]), int(bases[2] or 0)
        return NamedChange("nucleotide", at, at, bases[3], new=bases[4], intron_offset=offset)
    if place := _PLACE.fullmatch(text):
        for kind, pattern in _EVENTS.items():
            if event := re.fullmatch(pattern, place["event"]):
                return _described(kind, place.groupdict(""), event.groupdict(""))
    return None


def _described(kind: Kind, place: dict[str, str], event: dict[str, str]) -> NamedChange | None:
    old, last_old = (_LETTER_OF.get(place[end], place[end]) for end in ("old", "last_old"))
    first, last = int(place["first"]), int(place["last"] or place["first"])
    new = event.get("new", "")
    if kind not in ("insertion", "delins"):
        new = _LETTER_OF.get(new, new)
    elif not (new := _letters(new, in_threes=len(place["old"]) > 1)):
        return None

    if kind == "frameshift":
        stops_at_once = new == "*" or event["length"] == "1"
        kind, new = ("substitution", "*") if stops_at_once else (kind, "")
        last = first
    elif kind == "splice":
        old, last = "", first
    elif kind == "delins" and last == first and len(new) == 1:
        kind = "substitution"
    elif kind == "insertion" and not place["last"]:
        last = first + 1

    is_one_residue = kind in ("residue", "substitution")
    widths = (0,) if is_one_residue else (1,) if kind == "insertion" else range(last)
    # Without a residue or "p.", "19del" is how clinics write a deletion in exon 19.
    if last - first not in widths or not (is_one_residue or place["old"] or place["prefix"]):
        return None
    if kind == "substitution" and new == old:
        new = "="
    return NamedChange(kind, first, last, old, last_old if last > first else "", new)


def _letters(sequence: str, in_threes: bool) -> str:
    """`ALA` is one residue in a name written in threes, and three otherwise; "" if it is none."""
    parts = re.findall(f"{_AMINO_ACID}|." if in_threes else "^TER$|.", sequence)
    if not all(re.fullmatch(_AMINO_ACID, part) for part in parts):
        return ""
    return "".join(_LETTER_OF.get(part, part) for part in parts)
