"""All that a group's mutations are judged against: the rates of passengers, and the reads."""

from dataclasses import dataclass

from mutsift.arrays import Array
from mutsift.background.fit import Background, fit_background
from mutsift.background.indels import IndelBackground, fit_indel_background
from mutsift.cohort.cohort import Cohort
from mutsift.drivers.flags import Reads
from mutsift.runtime import side_by_side


@dataclass(frozen=True, eq=False)
class Backgrounds:
    substitutions: Background
    indels: IndelBackground
    reads: Reads


def fit_backgrounds(
    cohort: Cohort, prior: Array | None = None, pooled: Background | None = None
) -> Backgrounds:
    """`prior` and `pooled` are `fit_background`'s."""

    def of_reads_and_indels() -> tuple[Reads, IndelBackground]:
        reads = Reads.of(cohort)
        return reads, fit_indel_background(cohort, ignored=events.ids[reads.is_suspect(events)])

    # Both jobs start from the carriers, which are counted once and kept.
    cohort.carriers("nucleotide")
    events = cohort.event_carriers("codon").changes
    substitutions, (reads, indels) = side_by_side(
        lambda: fit_background(cohort, prior, pooled), of_reads_and_indels
    )
    return Backgrounds(substitutions, indels, reads)
