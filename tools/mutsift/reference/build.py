"""From a genome and an annotation to a reference, with an account of every coding gene."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mutsift.errors import InputError, some_of, warn_of
from mutsift.io.sources import PathLike, TableLike
from mutsift.reference import choice
from mutsift.reference.annotation import read_annotation
from mutsift.reference.assembly import FLANK, assemble
from mutsift.reference.choice import LeftOut
from mutsift.reference.index import Reference
from mutsift.reference.survey import Survey, survey_genome

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False, repr=False)
class Build:
    reference: Reference
    summary: dict[str, Any]

    def __repr__(self) -> str:
        return f"<Build of {self.reference}>"


def build_reference(
    genome: PathLike, annotation: PathLike, transcripts: TableLike | None = None
) -> Reference:
    """Index one transcript of each coding gene. `transcripts` is a file of IDs to prefer."""
    return build_with_summary(genome, annotation, transcripts).reference


def build_with_summary(
    genome: PathLike, annotation: PathLike, transcripts: TableLike | None = None
) -> Build:
    models = read_annotation(annotation)
    places, unmatched = choice.list_places(models.transcripts, transcripts)
    coding = choice.with_customary_lengths(models.transcripts).assign(place=places)
    coding["left_out"] = choice.excluded_by_annotation(coding)
    candidates = coding[coding["left_out"] == ""]
    if candidates.empty:
        cause = f"every gene with a CDS is left out ({some_of(coding['left_out'].unique())})"
        raise InputError(cause, "Give an annotation of nuclear coding genes", path=annotation)
    log.info(f"Coding transcripts to translate: {len(candidates):,}.")

    survey = survey_genome(genome, models, candidates)
    translated = choice.ranked(survey.transcripts)
    genes = choice.without_repeats(translated[translated["is_best"]])
    reference = _assemble(genes, survey)

    # A gene is left out for what befell its most preferred transcript.
    outcomes = pd.concat(
        [
            translated[translated["is_best"]].assign(left_out=LeftOut.REPEAT.value),
            translated,
            candidates.assign(left_out=LeftOut.NO_CONTIG.value),
            coding,
        ]
    ).drop_duplicates("locus")
    lost = outcomes[~outcomes["locus"].isin(genes["locus"])]
    left_out = {why.value: lost["gene"][lost["left_out"] == why].tolist() for why in LeftOut}
    left_out[LeftOut.NO_CDS] += models.genes_without_cds
    left_out = {why: sorted(names) for why, names in left_out.items() if names}
    preferred = translated.drop_duplicates("locus")
    replaced = preferred[~preferred["is_best"] & preferred["locus"].isin(genes["locus"])]
    passed_over = coding[~coding["place"].isin([choice.UNLISTED, *genes["place"]])]
    summary = {
        "build": reference.contigs.build,
        "checksum": reference.checksum,
        "coding_bases": int(reference.coding_bounds[-1]),
        "genes_read": coding["locus"].nunique() + len(models.genes_without_cds),
        "genes_used": len(genes),
        "left_out": {why: len(names) for why, names in left_out.items()},
        "chosen_by": genes["chosen_by"].value_counts().sort_index().to_dict(),
        "genes_left_out": left_out,
        "selenoproteins": sorted(genes["gene"][genes["selenocysteines"] > 0]),
        "transcripts_replaced": sorted(replaced["transcript"]),
        "listed_not_found": unmatched,
        "listed_not_used": sorted(set(passed_over["transcript"])),
    }
    _report(summary)
    return Build(reference, summary)


def _assemble(genes: pd.DataFrame, survey: Survey) -> Reference:
    genes = genes.assign(contig=survey.contigs.find(genes["chrom"]))
    genes = genes.sort_values(["contig", "start", "end", "gene"])
    exons = survey.exons.assign(gene=genes.index.get_indexer(survey.exons["transcript"]))
    is_used = (exons["gene"] >= 0).to_numpy()
    text = survey.text[np.repeat(is_used, exons["end"] - exons["start"] + 1 + 2 * FLANK)]
    return assemble(genes, exons[is_used], survey.contigs, text.tobytes())


def _report(summary: dict[str, Any]) -> None:
    def tally(counts: dict[str, int]) -> str:
        return ", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in counts.items())

    log.info(
        f"Indexed {summary['genes_used']:,} of {summary['genes_read']:,} coding genes "
        f"({summary['coding_bases']:,} bases). Transcripts: {tally(summary['chosen_by'])}."
    )
    if summary["left_out"]:
        log.info(f"Genes left out: {tally(summary['left_out'])}.")
    for why, gist in (
        (LeftOut.INTERNAL_STOP, "Genes left out for internal stop codons"),
        (LeftOut.NO_SEQUENCE, "Genes left out because the genome has N there"),
    ):
        if names := summary["genes_left_out"].get(why):
            warn_of(log, gist, names)
    if unused := summary["listed_not_used"]:
        gist = (
            "Listed transcripts that do not translate, or whose gene is left out or has an "
            "earlier one in the list"
        )
        warn_of(log, gist, unused)
    if not summary["chosen_by"].keys() - {"longest_complete", "longest"}:
        log.info(
            "The annotation marks no preferred transcripts, so residue numbers may differ from "
            "the usual ones. --transcripts sets them."
        )
