"""One pass over a genome: translate each contig's transcripts, and keep each gene's best."""

import logging
import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mutsift.arrays import Array, expand_ranges
from mutsift.errors import InputError, some_of, warn_of
from mutsift.io.sources import COPY_AGAIN, PathLike
from mutsift.reference.annotation import Annotation, columns, first_bases
from mutsift.reference.assembly import FLANK
from mutsift.reference.choice import LeftOut, ranked
from mutsift.reference.codons import ATG, CTG, STOP, TGA, TRANSLATION
from mutsift.reference.contexts import BASE_OF_BYTE, COMPLEMENT, N
from mutsift.reference.contigs import Contigs, is_chromosome, plain_name
from mutsift.reference.counting import batches
from mutsift.reference.genome import Record, read_records
from mutsift.runtime import track

BASES_PER_BATCH = 200_000
# SELENOP has the most in humans and mice.
MOST_SELENOCYSTEINES = 10
UNREADABLE = 64

_IS_STOP = np.append(TRANSLATION == STOP, False)
_BASE_ON_STRAND = np.concatenate([BASE_OF_BYTE, COMPLEMENT[BASE_OF_BYTE]])

log = logging.getLogger(__name__)

# With the right genome, well under 1% of transcripts have stops; with another build, most do.
MOST_FAILING = 0.1
FEWEST_FAILING = 3
_SAME_BUILD = "Use a genome and an annotation of the same build"


def read_frames(
    transcripts: pd.DataFrame, segments: pd.DataFrame, letters: Array, marks_selenocysteine: bool
) -> pd.DataFrame:
    """The transcripts of one contig, with what translation shows.

    Adds `has_sequence`, `is_complete`, `has_stops` and `selenocysteines`, and takes into `length`
    a stop codon that the annotation left out. `segments` numbers the transcripts from 0.
    """
    phase, length = (transcripts[name].to_numpy(np.int64) for name in ("phase", "length"))
    owner, strand, start, end = columns(segments)
    available = np.bincount(owner, end - start + 1).astype(np.int64)
    tallies = []
    for batch in batches(available, BASES_PER_BATCH):
        rows = slice(*np.searchsorted(owner, [batch[0], batch[-1] + 1]))
        bases = _bases(letters, strand[rows], start[rows], end[rows])
        tallies.append(_tally(bases, available[batch], phase[batch], length[batch]))
    first, last, following, unreadable, stops, opals = np.concatenate(tallies, axis=1)

    is_whole = (length - phase) % 3 == 0
    is_partial = transcripts["is_partial"].to_numpy()
    is_marked = transcripts["has_selenocysteine"].to_numpy()
    # A selenoprotein's last residue can be the selenocysteine itself.
    is_open = ~_IS_STOP[last] | (is_marked & (last == TGA))
    gains_stop = is_whole & is_open & _IS_STOP[following] & (available == length + 3)
    ends_in_stop = _IS_STOP[last] & ~gains_stop
    stops -= ends_in_stop
    opals -= ends_in_stop & (last == TGA)
    is_complete = is_whole & (phase == 0) & np.isin(first, (ATG, CTG)) & (ends_in_stop | gains_stop)
    is_complete &= ~is_partial
    # Where the annotation marks no selenocysteine at all, a frame that is otherwise perfect is
    # the only evidence to be had.
    is_credible = is_complete & (opals <= MOST_SELENOCYSTEINES) & (not marks_selenocysteine)
    selenocysteines = opals * (is_marked | is_credible)
    return transcripts.assign(
        length=length + 3 * gains_stop,
        has_sequence=2 * unreadable <= (length - phase) // 3,
        is_complete=is_complete,
        has_stops=stops > selenocysteines,
        selenocysteines=selenocysteines,
    )


def letters_at(letters: Array, positions: Array) -> Array:
    """The letters at 1-based positions, and N beyond the contig's ends."""
    found = letters.take(positions - 1, mode="clip")
    found[(positions < 1) | (positions > len(letters))] = ord("N")
    return found


def _bases(letters: Array, strand: Array, start: Array, end: Array) -> Array:
    length = end - start + 1
    # Counting up from the negated end walks a minus-strand segment backwards.
    signed, _ = expand_ranges(np.where(strand > 0, start, -end), length)
    return _BASE_ON_STRAND[letters_at(letters, np.abs(signed)) + (signed < 0) * np.int16(256)]


def _tally(bases: Array, available: Array, phase: Array, length: Array) -> Array:
    """The first, last and following codon, and the counts of unreadable, stop and TGA codons."""
    padded = np.append(bases, np.full(5, N, np.uint8))
    one, two, three = padded[:-2], padded[1:-1], padded[2:]
    codon_at = np.where((one | two | three) >= N, np.uint8(UNREADABLE), one << 4 | two << 2 | three)
    start, count = np.cumsum(available) - available + phase, (length - phase) // 3
    number, owner = expand_ranges(np.zeros_like(count), count)
    codons = codon_at[start[owner] + 3 * number]
    ends = [codon_at[start + 3 * at] for at in (0, count - 1, count)]
    kinds = (codons == UNREADABLE, _IS_STOP[codons], codons == TGA)
    return np.stack(ends + [np.bincount(owner[kind], minlength=len(count)) for kind in kinds])


@dataclass(frozen=True, eq=False)
class Survey:
    """`transcripts` are those on the genome's contigs, with `left_out`, `chosen_by` and `is_best`.

    `exons` are the segments of the best, and `text` is their sequence as `assemble` takes it.
    """

    contigs: Contigs
    transcripts: pd.DataFrame
    exons: pd.DataFrame
    text: Array


def survey_genome(path: PathLike, annotation: Annotation, candidates: pd.DataFrame) -> Survey:
    """Refuses a genome that the annotation was not made for."""
    by_contig = dict(list(candidates.groupby("chrom")))
    usual_name = {chrom: annotation.chromosomes.get(chrom, chrom) for chrom in by_contig}
    known_as = defaultdict(list)
    for chrom, name in usual_name.items():
        for spelling in {plain_name(chrom), plain_name(name)}:
            known_as[spelling].append(chrom)

    aliases: dict[str, str] = {}
    lengths, found, ends_mid_line = {}, {}, False
    for record in track(read_records(path), "Contigs"):
        lengths[record.name], ends_mid_line = len(record.letters), record.ends_mid_line
        names = [record.name, *_described_chromosome(record)]
        for chrom in dict.fromkeys(c for name in names for c in known_as.get(plain_name(name), [])):
            if len(record.letters) and (chrom not in found or chrom == record.name):
                names += [chrom, usual_name[chrom]]
                chromosome = next(filter(is_chromosome, names), record.name)
                here = by_contig[chrom].assign(chrom=record.name, chromosome=chromosome)
                found[chrom] = _survey_contig(here, annotation, record.letters)
        aliases |= {n: record.name for n in names if plain_name(n) != plain_name(record.name)}

    contigs = Contigs(list(lengths), lengths.values(), aliases)
    if not found:
        cause = (
            f"none of its sequences ({some_of(lengths)}) is a contig of the annotation's genes "
            f"({some_of(by_contig)})"
        )
        raise InputError(cause, "Give the genome that the annotation was made for", path=path)
    transcripts, exons, text = zip(*found.values(), strict=True)
    survey = Survey(contigs, pd.concat(transcripts), pd.concat(exons), np.concatenate(text))
    _require_same_build(survey, path)
    absent = [c for c, name in usual_name.items() if c not in found and is_chromosome(name)]
    if absent and ends_mid_line:
        cause = f"the file stops in the middle of a line (truncated), without {some_of(absent)}"
        raise InputError(cause, COPY_AGAIN, path=path)
    if absent:
        warn_of(log, f"{path}: genes on chromosomes that it lacks are left out", absent)
    return survey


def _described_chromosome(record: Record) -> list[str]:
    """NCBI's headers read `NC_051336.1 Rattus norvegicus chromosome 1, mRatBN7.2`."""
    if is_chromosome(record.name):
        return []
    return re.findall(r"\bchromosome:? (\w+)(?:,|$)", record.description)[:1]


def _survey_contig(
    transcripts: pd.DataFrame, annotation: Annotation, letters: Array
) -> tuple[pd.DataFrame, pd.DataFrame, Array]:
    rows, owners = transcripts.index.to_numpy(), annotation.segments["transcript"].to_numpy()
    first, stop = np.searchsorted(owners, rows), np.searchsorted(owners, rows, side="right")
    at, number = expand_ranges(first, stop - first)
    segments = annotation.segments.take(at).assign(transcript=number)

    transcripts = read_frames(transcripts, segments, letters, annotation.marks_selenocysteine)
    segments = first_bases(segments, transcripts["length"].to_numpy())
    segments["transcript"] = rows[segments["transcript"]]
    faults = [~transcripts["has_sequence"], transcripts["has_stops"]]
    transcripts = ranked(
        transcripts.assign(
            start=segments.groupby("transcript")["start"].min(),
            end=segments.groupby("transcript")["end"].max(),
            left_out=np.select(
                faults, [LeftOut.NO_SEQUENCE.value, LeftOut.INTERNAL_STOP.value], ""
            ),
        )
    )
    best = transcripts[transcripts["left_out"] == ""].drop_duplicates("locus").index
    exons = segments[segments["transcript"].isin(best)]
    _, _, start, end = columns(exons)
    positions, _ = expand_ranges(start - FLANK, end - start + 1 + 2 * FLANK)
    transcripts["is_best"] = transcripts.index.isin(best)
    return transcripts, exons, letters_at(letters, positions)


def _require_same_build(survey: Survey, path: PathLike) -> None:
    transcripts, contigs = survey.transcripts, survey.contigs
    genome = f"this genome ({contigs.build})" if contigs.build else "this genome"
    readable = transcripts[transcripts["has_sequence"]]
    failing = readable["has_stops"].sum()
    is_many = failing >= FEWEST_FAILING and failing > MOST_FAILING * len(readable)
    if is_many or 0 < failing == len(readable):
        cause = (
            f"{failing:,} of {len(readable):,} transcripts have internal stop codons in {genome}, "
            "so it and the annotation are of different builds"
        )
        raise InputError(cause, _SAME_BUILD, path=path)
    room = transcripts["chrom"].map(dict(zip(contigs.names, contigs.lengths, strict=True)))
    if (is_beyond := transcripts["end"] > room).any():
        example = transcripts.assign(room=room)[is_beyond].iloc[0]
        cause = (
            f"{example['gene']} reaches {example['end']:,} on {example['chrom']}, which has "
            f"{example['room']:,} bases: {genome} is truncated, or of another build"
        )
        raise InputError(cause, f"{_SAME_BUILD}, and check that the file is whole", path=path)
    if readable.empty:
        cause = f"{genome} has no known bases (only N) where the annotation has genes"
        raise InputError(cause, _SAME_BUILD, path=path)
