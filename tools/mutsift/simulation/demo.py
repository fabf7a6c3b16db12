"""The small data set of `mutsift demo` and the tests: `python -m mutsift.simulation.demo DIR`."""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from mutsift.io.outputs import Outputs
from mutsift.reference.changes import Changes
from mutsift.reference.codons import MISSENSE
from mutsift.reference.index import Reference
from mutsift.runtime import generator_for
from mutsift.simulation.annotation import write_gtf
from mutsift.simulation.cohort import (
    AGEING,
    SMOKING,
    ULTRAVIOLET,
    CancerType,
    CohortSimulator,
    SimulatedCohort,
    choose_drivers,
)
from mutsift.simulation.genome import Genome, GenomePlan, simulate_genome
from mutsift.simulation.indels import SITE, IndelSimulator, choose_indel_drivers
from mutsift.simulation.mutation_files import (
    annotate,
    annotate_events,
    as_deletions,
    as_insertions,
    write_vcf,
)

SEED = 1
MUTATED_PATIENTS, UNMUTATED_PATIENTS, VCF_PATIENTS = 294, 6, 3
CODONS_WITH_EFFECTS = 60
CANCER_TYPES = (
    CancerType("colon", AGEING, burden=7, spread=0.6, indels=0.03, repair_deficient=0.15),
    CancerType("lung", SMOKING, burden=9, spread=0.6, indels=0.02),
    CancerType("skin", ULTRAVIOLET, burden=12, spread=0.6, indels=0.01, doublets=0.03),
)

_SAMPLE, _POSITION = "Tumor_Sample_Barcode", "Start_Position"
_ORDER = [_SAMPLE, "Chromosome", _POSITION]
_APART = 40
_NEXT_BASE = str.maketrans("ACGT", "CGTA")


@dataclass(frozen=True)
class DemoInputs:
    """Where each file of the data set is."""

    genome: Path
    annotation: Path
    cohort: Path
    samples: Path
    planted: Path
    drivers: Path
    truth: Path
    query: Path
    effects: Path
    vcfs: tuple[Path, ...]


def write_demo_inputs(folder: Path) -> DemoInputs:
    """Write a genome of 60 genes, a cohort of 300 patients, and the truth about its drivers."""
    folder = Path(folder)
    paths = DemoInputs(
        genome=folder / "genome.fa",
        annotation=folder / "annotation.gtf",
        cohort=folder / "cohort.maf",
        samples=folder / "samples.tsv",
        planted=folder / "planted.tsv",
        drivers=folder / "drivers.txt",
        truth=folder / "truth.tsv",
        query=folder / "query.tsv",
        effects=folder / "effects.tsv",
        vcfs=tuple(folder / "vcf" / f"V{number + 1}.vcf" for number in range(VCF_PATIENTS)),
    )
    random = generator_for(SEED, "demo")
    genome = simulate_genome(GenomePlan(), SEED)
    reference = genome.reference()
    simulator = CohortSimulator(reference, gene_shape=20, seed=SEED)
    drivers = choose_drivers(reference, MUTATED_PATIENTS, seed=SEED)
    cohort = simulator.draw(MUTATED_PATIENTS, CANCER_TYPES, drivers, SEED)
    mutations = _without_coincidences(reference, cohort)
    maf = _maf(genome, reference, mutations, cohort.planted["gene"][0], random)
    maf, samples = _with_second_samples(maf, cohort, random)
    maf, planted = _with_events(reference, maf, cohort)
    truth = _truth(simulator, cohort, mutations, random)
    further = simulator.draw(
        VCF_PATIENTS, CANCER_TYPES, drivers[:3].assign(patients=[2, 1, 1]), SEED, prefix="V"
    )

    with Outputs() as outputs:
        with outputs.open(paths.genome) as stream:
            genome.write_fasta(stream)
        with outputs.open(paths.annotation) as stream:
            write_gtf(genome, stream)
        outputs.write_table(paths.cohort, maf)
        outputs.write_table(paths.samples, samples)
        outputs.write_table(paths.planted, planted[["gene", "mutation", "patients", "role"]])
        outputs.write_text(paths.drivers, "\n".join(sorted(set(planted["gene"]))) + "\n")
        outputs.write_table(paths.truth, truth)
        outputs.write_table(paths.query, truth[SITE])
        outputs.write_table(paths.effects, _effects(reference, cohort.planted["gene"][0]))
        calls = annotate(reference, further.mutations, random).groupby(_SAMPLE)
        for path, (_, rows) in zip(paths.vcfs, calls, strict=True):
            rows.loc[rows["t_alt_count"].idxmin(), "FILTER"] = "weak_evidence"
            with outputs.open(path) as stream:
                write_vcf(rows, genome.contigs, stream)
    return paths


def _codon_changes(reference: Reference, rows: pd.DataFrame) -> Changes:
    return Changes.of_substitutions(reference, rows["substitution"].to_numpy(), "codon")


def _without_coincidences(reference: Reference, cohort: SimulatedCohort) -> pd.DataFrame:
    """Drop passengers that repeat a driver or touch a neighbour, so planted counts are exact."""
    rows = cohort.mutations.sort_values(["sample", "chrom", "pos"], kind="stable")
    position = rows.groupby(["sample", "chrom"])["pos"]
    is_crowded = (position.diff() <= 3) | (position.diff(-1) >= -3)
    repeats_driver = np.isin(_codon_changes(reference, rows).ids, cohort.planted["substitution"])
    return rows[rows["is_driver"] | ~(is_crowded | repeats_driver)].reset_index(drop=True)


def _maf(
    genome: Genome,
    reference: Reference,
    mutations: pd.DataFrame,
    promoted: str,
    random: np.random.Generator,
) -> pd.DataFrame:
    """The cohort's rows, with the non-coding rows and failed calls of a real file.

    The gene `promoted` gets two hotspots in its promoter.
    """
    maf = annotate(reference, mutations, random)
    is_missense = maf["Variant_Classification"] == "Missense_Mutation"
    spare = random.permutation(np.flatnonzero(~mutations["is_driver"] & is_missense))
    deleted, inserted, failed, moved, (hotter, hot), _ = np.split(spare, [25, 37, 67, 147, 149])
    maf.loc[deleted], maf.loc[inserted] = (
        as_deletions(maf.loc[deleted]),
        as_insertions(maf.loc[inserted]),
    )
    maf.loc[failed, "FILTER"] = "weak_evidence"

    text = {name: genome.sequence(name).tobytes().decode() for name in genome.contigs.names}
    exons = genome.exons.assign(chrom=genome.genes["chrom"].to_numpy()[genome.exons["gene"]])
    introns = exons[exons["end"] < exons.groupby("gene")["end"].transform("max")]
    introns = introns.take(random.choice(len(introns), len(moved)))
    position = introns["end"].to_numpy() + random.integers(8, 50, len(moved))
    bases = pd.Series([text[c][at - 1] for c, at in zip(introns["chrom"], position, strict=True)])
    maf.loc[moved] = maf.loc[moved].assign(
        Hugo_Symbol=genome.genes["gene"].array[introns["gene"]],
        Chromosome=introns["chrom"].array,
        Start_Position=position,
        End_Position=position,
        Variant_Classification="Intron",
        Reference_Allele=bases.array,
        Tumor_Seq_Allele2=bases.str.translate(_NEXT_BASE).array,
        HGVSp_Short="",
    )

    def in_patients(row: int, count: int) -> pd.DataFrame:
        is_near = abs(maf[_POSITION] - maf.at[row, _POSITION]) < 10
        free = np.setdiff1d(maf[_SAMPLE], maf[_SAMPLE][is_near])
        return maf.loc[[row] * count].assign(**{_SAMPLE: random.choice(free, count, False)})

    gene = reference.genes.set_index("gene").loc[promoted]

    def in_promoter(row: int, distance: int, count: int) -> pd.DataFrame:
        at = gene["start"] - distance if gene["strand"] > 0 else gene["end"] + distance
        base = text[gene["chrom"]][at - 1]
        return in_patients(row, count).assign(
            Hugo_Symbol=promoted,
            Chromosome=gene["chrom"],
            Start_Position=at,
            End_Position=at,
            Variant_Classification="5'Flank",
            Reference_Allele=base,
            Tumor_Seq_Allele2=base.translate(_NEXT_BASE),
            HGVSp_Short="",
        )

    hotspots = in_promoter(hot, 62, 7), in_promoter(hotter, 40, 9)
    maf = pd.concat([maf, *hotspots[::-1]], ignore_index=True)
    return maf.drop(columns=["HGVSc", "Transcript_ID"])


def _with_events(
    reference: Reference, maf: pd.DataFrame, cohort: SimulatedCohort
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows with indels and doublets added, and all planted drivers with their counts."""
    drivers = choose_indel_drivers(reference, cohort.planted, MUTATED_PATIENTS, SEED)
    calls = IndelSimulator(reference, 4, SEED).draw(cohort.patients, CANCER_TYPES, drivers, SEED)
    calls["sample"] = calls["sample"].astype(str) + "-T1"
    rows = annotate_events(reference, calls, generator_for(SEED, "demo indels"))

    # As with the SNVs, what repeats a driver or could be joined to a neighbour would blur counts.
    names = ["Hugo_Symbol", "HGVSp_Short"]
    taken = pd.concat([cohort.planted, drivers]).set_index(["gene", "mutation"])
    is_taken = rows.set_index(names).index.isin(taken.index)
    # Any frameshift disables a suppressor, so there it could be no passenger.
    is_taken |= rows["Hugo_Symbol"].isin(drivers.query("role == 'suppressor'")["gene"])
    rows = rows[calls["is_driver"][rows.index] | ~is_taken]
    both = pd.concat([maf, rows], keys=[False, True]).sort_values(_ORDER, kind="stable")
    position = both.groupby(_ORDER[:2])[_POSITION]
    is_crowded = (position.diff() <= _APART) | (position.diff(-1) >= -_APART)
    both = both[~(is_crowded & both.index.get_level_values(0))]

    counts = both.loc[True].value_counts(names)
    drivers = drivers.drop_duplicates(["gene", "mutation"])
    found = counts.reindex(pd.MultiIndex.from_frame(drivers[["gene", "mutation"]]), fill_value=0)
    planted = pd.concat([cohort.planted, drivers.assign(patients=found.to_numpy())])
    return both, planted.query("patients > 0").sort_values(
        "patients", ascending=False, kind="stable"
    )


def _with_second_samples(
    maf: pd.DataFrame, cohort: SimulatedCohort, random: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Five patients get a second sample, which shares about half its rows with the first."""
    patients = cohort.patients[["sample", "cancer_type"]].astype(str)
    numbers = len(patients) + 1 + np.arange(UNMUTATED_PATIENTS)
    unmutated = pd.DataFrame(
        {
            "sample": [f"P{number}" for number in numbers],
            "cancer_type": np.resize(patients["cancer_type"].unique(), len(numbers)),
        }
    )
    sheet = pd.concat([patients, unmutated]).assign(patient=lambda rows: rows["sample"])
    sizes = maf[_SAMPLE].value_counts().sort_index()
    twice = random.choice(sizes.index[sizes >= 15], 5, replace=False)
    # 0: only in the first sample; 1: only in the second; 2 and 3: in both.
    place = np.where(maf[_SAMPLE].isin(twice), np.arange(len(maf)) % 4, 0)

    def named(rows: pd.DataFrame, column: str, suffix: str) -> pd.DataFrame:
        return rows.assign(**{column: rows[column] + suffix})

    maf = pd.concat([named(maf[place != 1], _SAMPLE, "-T1"), named(maf[place > 0], _SAMPLE, "-T2")])
    second = sheet[sheet["patient"].isin(twice)]
    sheet = pd.concat([named(sheet, "sample", "-T1"), named(second, "sample", "-T2")])
    return (
        maf.sort_values(_ORDER, kind="stable"),
        sheet[["sample", "patient", "cancer_type"]].sort_values("sample"),
    )


def _truth(
    simulator: CohortSimulator,
    cohort: SimulatedCohort,
    mutations: pd.DataFrame,
    random: np.random.Generator,
) -> pd.DataFrame:
    """Every driver, and missense passengers, both seen in the cohort and not."""
    reference, drivers = simulator.reference, cohort.planted["substitution"].to_numpy()
    unseen = simulator.draw(30, CANCER_TYPES, seed=SEED, prefix="U").mutations
    passengers = pd.concat(
        [mutations.take(random.choice(len(mutations), 500, False)), unseen[:150]]
    )
    changes = _codon_changes(reference, passengers)
    is_usable = (changes.consequence == MISSENSE) & ~np.isin(changes.ids, drivers)
    _, first = np.unique(changes.ids[is_usable], return_index=True)
    ids = np.union1d(drivers, passengers["substitution"].to_numpy()[is_usable][first])
    table = pa.table(Changes(reference, ids).columns()).to_pandas()[["gene", "mutation", *SITE]]
    return table.assign(label=np.where(np.isin(ids, drivers), "driver", "passenger"))


def _effects(reference: Reference, gene: str) -> pd.DataFrame:
    """Random scores for the missense changes at the start of a gene."""
    sites = reference.sites_of(reference.gene_rows([gene]))[: 3 * CODONS_WITH_EFFECTS]
    changes = Changes.possible_at(reference, sites, "codon")
    changes = changes.take(changes.consequence == MISSENSE)
    scores = generator_for(SEED, "effects").normal(size=len(changes)).round(2)
    return pd.DataFrame({"gene": gene, "mutation": changes.names().to_pylist(), "score": scores})


if __name__ == "__main__":
    write_demo_inputs(Path(sys.argv[1]))
