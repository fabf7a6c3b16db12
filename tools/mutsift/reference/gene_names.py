"""The names that HGNC has given each human coding gene, and its Ensembl and UniProt IDs."""

import gzip
import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

TABLE = Path(__file__).with_name("gene_names.tsv.gz")
VERSIONED_ACCESSION = re.compile(r"(?i)^(ENS[A-Z]*\d+|[NX]M_\d+|UC\d{3}[A-Z]{3})[._].*")


class Gene(NamedTuple):
    symbol: str
    previous: str  # symbols that no other gene has had, separated by spaces
    gene_id: str
    uniprot: str

    @property
    def names(self) -> list[str]:
        """What an annotation may call it, the surest first."""
        return f"{self.gene_id} {self.symbol} {self.previous}".split()


def loose(name: str) -> str:
    """A name without its letter case, and an accession without its version."""
    return VERSIONED_ACCESSION.sub(r"\1", name.upper())


@cache
def _genes() -> list[Gene]:
    _, *rows = gzip.decompress(TABLE.read_bytes()).decode().splitlines()
    return [Gene(*row.split("\t")) for row in rows]


@cache
def _by_name() -> dict[str, Gene]:
    return {name.upper(): gene for gene in _genes() for name in gene.names}


@cache
def _by_protein() -> dict[str, list[str]]:
    symbols = defaultdict(list)
    for gene in _genes():
        for accession in gene.uniprot.split():
            symbols[accession].append(gene.symbol)
    return dict(symbols)


def other_names(name: str) -> list[str]:
    """Every name of the gene that has, or once had, this one."""
    gene = _by_name().get(loose(name))
    return gene.names if gene else []


def genes_of_protein(accession: str) -> list[str]:
    """The symbols of the genes that code for a UniProt entry, or for its isoform, as `P04637-2`."""
    return _by_protein().get(accession.upper().partition("-")[0], [])
