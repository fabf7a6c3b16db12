"""Choosing the reader by a file's content."""

from collections.abc import Callable, Mapping

from mutsift.cohort.readers.rows import Rows
from mutsift.cohort.readers.tabular import is_tabular, read_tabular
from mutsift.cohort.readers.vcf import begin_vcf, is_vcf
from mutsift.cohort.readers.vcf_records import RecordPool
from mutsift.io.sources import Source
from mutsift.reference.index import Reference


def holds_mutations(source: Source, columns: Mapping[str, str] | None = None) -> bool:
    return is_vcf(source) or is_tabular(source, columns or {})


def begin_reading(
    source: Source,
    pool: RecordPool,
    tumor_samples: tuple[str, ...] = (),
    may_lack_samples: bool = False,
    *,
    columns: Mapping[str, str] | None = None,
    reference: Reference | None = None,
) -> Callable[[], Rows]:
    """What it returns gives the rows. Small VCFs that were begun by then are parsed together.

    `columns` gives roles their headers; `reference` the bases that a file leaves out.
    """
    if is_vcf(source):
        return begin_vcf(source, tumor_samples, pool)
    rows = read_tabular(source, may_lack_samples, columns or {}, reference)
    return lambda: rows
