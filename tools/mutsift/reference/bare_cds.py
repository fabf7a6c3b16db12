"""A reference from coding sequences alone, for genes that have no genome behind them."""

import logging
import re

import numpy as np
import pandas as pd

from mutsift.errors import InputError, warn_of
from mutsift.io.sources import PathLike
from mutsift.reference.assembly import FLANK, assemble
from mutsift.reference.contigs import Contigs
from mutsift.reference.genome import read_genome
from mutsift.reference.index import Reference

log = logging.getLogger(__name__)

_STARTS = (b"ATG", b"CTG")
_TO_FIRST_STOP = re.compile(rb"(?:...)*?(TAA|TAG|TGA)")
_REMEDY = "Give each gene's coding DNA from its start codon to its stop codon, without UTRs"


def reference_from_cds(path: PathLike) -> Reference:
    """One gene for each FASTA record, which is also its contig.

    Nothing is known beyond a record's ends, so its first and last base have no mutability.
    """
    sequences = {
        name: _coding_dna(name, letters.tobytes(), path) for name, letters in read_genome(path)
    }
    if no_start := [name for name, dna in sequences.items() if not dna.startswith(_STARTS)]:
        warn_of(log, f"{path}: read from the first base, which starts no ATG", no_start)
    names, lengths = list(sequences), [len(dna) for dna in sequences.values()]
    genes = pd.DataFrame(dict.fromkeys(["gene", "gene_id", "transcript", "chrom"], names))
    exons = pd.DataFrame({"gene": np.arange(len(names)), "start": 1, "end": lengths})
    text = b"".join(b"N" * FLANK + dna + b"N" * FLANK for dna in sequences.values())
    genes = genes.assign(chosen_by="given", strand=1, phase=0)
    return assemble(genes, exons, Contigs(names, lengths), text)


def _coding_dna(name: str, letters: bytes, path: PathLike) -> bytes:
    dna = letters.upper().replace(b"U", b"T")
    stop = _TO_FIRST_STOP.match(dna)
    if not dna:
        cause = "has no sequence"
    elif stray := re.search(rb"[^ACGTNRYSWKMBDHV]", dna):
        cause = f"is not plain DNA: it has {chr(stray[0][0])!r} at position {stray.end():,}"
    elif len(dna) % 3:
        cause = f"has {len(dna):,} bases, which is not a whole number of codons"
    elif stop and stop.end() < len(dna):
        cause = f"has a stop ({stop[1].decode()}) at codon {stop.end() // 3:,}, before its end"
    else:
        return dna
    raise InputError(f"{name} {cause}", _REMEDY, path=path)
