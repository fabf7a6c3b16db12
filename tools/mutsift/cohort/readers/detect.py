"""Choosing the reader by a file's content."""

from collections.abc import Mapping

from mutsift.cohort.readers.rows import Rows
from mutsift.cohort.readers.tabular import is_tabular, read_tabular
from mutsift.cohort.readers.vcf import is_vcf, read_vcf
from mutsift.io.sources import Source
from mutsift.reference.index import Reference


def holds_mutations(source: Source, columns: Mapping[str, str] | None = None) -> bool:
    return is_vcf(source) or is_tabular(source, columns or {})


def read_rows(
    source: Source,
    tumor_samples: tuple[str, ...] = (),
    may_lack_samples: bool = False,
    *,
    columns: Mapping[str, str] | None = None,
    reference: Reference | None = None,
) -> Rows:
    """`columns` gives roles their headers; `reference` the bases that a file leaves out."""
    if is_vcf(source):
        return read_vcf(source, tumor_samples)
    return read_tabular(source, may_lack_samples, columns or {}, reference)
