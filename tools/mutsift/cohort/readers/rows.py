"""What a reader hands to the one path."""

import re
from dataclasses import KW_ONLY, dataclass, field
from functools import lru_cache

import numpy as np
import pyarrow as pa

from mutsift.arrays import Array
from mutsift.cohort.ledger import REASON_NAMES, Reason
from mutsift.errors import InputError
from mutsift.io.tables import TEXT

# The sample of a file that does not name it. It is later named after the file.
UNNAMED = ""
BUILD_SEPARATOR = " or "
_GENERIC_SAMPLE = re.compile(
    r"|\.|_*unknown_*|none|default|primary|(tumou?r|sample)([_. ]?(sample|dna|id|name))?(\.bam)?",
    re.I,
)
MODEL_SAMPLE = re.compile(r"cell.?line|xenograft|pdx|organoid", re.I)
_NOT_SOMATIC = re.compile(
    r"((likely|putative|probable|possible).?)?germline|wild.?type|none$|invalid|post.transcription",
    re.I,
)
_FLAWS = pa.array(["", *REASON_NAMES[1:]])

Columns = dict[str, pa.Array]

ROW_SCHEMA = pa.schema(
    {
        "line": pa.int32(),
        "sample": TEXT,
        "chrom": TEXT,
        "pos": pa.int64(),
        "ref": TEXT,
        "alt": TEXT,
        "other_alt": TEXT,  # the genotype's other allele, used where `alt` is the reference
        "filter": TEXT,
        "build": TEXT,
        "flaw": TEXT,  # the name of a `Reason` to skip the row, or ""
        "vaf": pa.float32(),
        "population_af": pa.float32(),
        # Within a sample and contig: equal on one molecule, opposite on the two; 0 if unknown.
        "phase": pa.int32(),
    }
)


class GermlineFile(InputError):
    """A file of inherited variants, which may well lie in a folder beside the somatic ones."""


@dataclass(frozen=True)
class Sample:
    """What is known of a sample; "" where nothing is."""

    sample: str
    patient: str = ""
    cancer_type: str = ""
    panel: str = ""
    stage: str = ""  # "primary" or "later"
    flaw: str = ""  # the name of a `Reason` to leave the sample out
    is_listed: bool = False  # in a sample sheet
    named_after: str = ""  # the file whose path gave the name, if one did


@dataclass(frozen=True)
class Rows:
    """One file's calls as written: alleles untrimmed, contigs under the file's names.

    `table` has `line`, `sample`, `chrom`, `pos`, `ref` and `alt`, and any other columns of
    ROW_SCHEMA. `samples` has every sample, also those without a row, and what is known of it.
    """

    table: pa.Table
    samples: list[Sample] = field(default_factory=list)
    names_samples: bool = True  # False for a bare list of changes
    _: KW_ONLY
    is_settled: bool = False  # from a finished cohort file, whose samples have their names
    warnings: tuple[str, ...] = ()  # each completes "These files ..."
    vcf_columns: tuple[str, ...] = ()  # what --tumor-sample could name
    normals: tuple[str, ...] = ()  # the samples of a VCF's normal columns
    named_columns: tuple[str, ...] = ()  # the roles of --column whose header the file has


def flaw_column(reasons: Array) -> pa.DictionaryArray:
    return pa.DictionaryArray.from_arrays(reasons.astype(np.int32), _FLAWS, safe=False)


def is_generic(sample: str) -> bool:
    """Whether a program wrote this name, such as TUMOR, for want of the real one."""
    return bool(_GENERIC_SAMPLE.fullmatch(sample))


@lru_cache(maxsize=256)
def status_flaw(status: str) -> str:
    """The flaw of a call with this somatic or validation status, or ""."""
    if status.lower() == "loh":
        return Reason.loss_of_heterozygosity.name
    return Reason.not_somatic.name if _NOT_SOMATIC.match(status) else ""
