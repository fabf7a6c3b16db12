"""One cohort gives one result, whichever format and genome build it comes in."""

import numpy as np
import pandas as pd
import pytest

from mutation_files import as_bcf, vcf_text, write
from mutsift.cohort.read import read_cohort
from mutsift.reference.changes import Changes
from mutsift.reference.storage import open_reference
from mutsift.simulation.cohort import AGEING, CancerType, CohortSimulator
from mutsift.simulation.mutation_files import annotate, write_vcf
from support import run

PLAIN = {
    "Tumor_Sample_Barcode": "sample",
    "Chromosome": "chr",
    "Start_Position": "pos",
    "Reference_Allele": "ref",
    "Tumor_Seq_Allele2": "mut",
}
ICGC = ["icgc_sample_id", "chromosome", "chromosome_start", "mutated_from_allele"]
COSMIC = ["COSMIC_SAMPLE_ID", "CHROMOSOME", "GENOME_START", "GENOMIC_WT_ALLELE"]


def simulated(reference, patients, burden):
    kinds = [CancerType("one", AGEING, burden=burden, spread=0.3)]
    return CohortSimulator(reference).draw(patients, kinds, seed=4).mutations


def saved(frame, path, **options):
    frame.to_csv(path, **{"sep": "\t", "index": False, **options})
    return path


def test_every_format_gives_the_same_bytes(tmp_path, toy_reference):
    reference = open_reference(toy_reference)
    maf = annotate(reference, simulated(reference, 40, 25), np.random.default_rng(1))
    plain = maf[list(PLAIN)].rename(columns=PLAIN)
    icgc = plain.set_axis([*ICGC, "mutated_to_allele"], axis=1).assign(project_code="ONE-UK")
    cosmic = plain.set_axis([*COSMIC, "GENOMIC_MUT_ALLELE"], axis=1)
    (tmp_path / "vcfs").mkdir()
    for number, (sample, rows) in enumerate(maf.groupby("Tumor_Sample_Barcode")):
        with (path := tmp_path / "vcfs" / f"{sample}.vcf").open("wb") as stream:
            write_vcf(rows, reference.contigs, stream)
        if number % 2:
            as_bcf(path, path.with_suffix(".bcf"))
            path.unlink()
    carriers = pd.crosstab([plain[name] for name in ("chr", "pos", "ref", "mut")], plain["sample"])
    records = [
        f"{chrom} {pos} . {ref} {alt} . PASS . GT " + " ".join(f"0/{n}" for n in row)
        for (chrom, pos, ref, alt), *row in carriers.itertuples()
    ]
    others = [
        write(tmp_path / "joint", vcf_text(" ".join(carriers.columns), *records)),
        # Both have a row for each transcript.
        saved(pd.concat([icgc, icgc[::3]]), tmp_path / "icgc.gz"),
        saved(pd.concat([cosmic, cosmic[::2]]), tmp_path / "cosmic"),
        saved(plain[::-1].assign(chr="chr" + plain["chr"]), tmp_path / "t", sep=",", header=False),
    ]
    command = ("bscore", "--reference", toy_reference, "-o", "-")
    # The reads are part of the result, and of these formats only the tumours' own VCFs have them.
    with_reads = run(*command, saved(maf, tmp_path / "maf")).stdout
    assert with_reads.count("\n") > 500
    assert run(*command, tmp_path / "vcfs").stdout == with_reads
    expected = run(*command, saved(maf[list(PLAIN)], tmp_path / "bare")).stdout
    for path in others:
        assert run(*command, path).stdout == expected, path.name


@pytest.fixture(scope="module")
def both_builds(grch37_reference, grch38_reference):
    return open_reference(grch37_reference), open_reference(grch38_reference)


def test_both_builds_give_the_same_protein_changes(tmp_path, both_builds):
    """Mutations move between builds by their place in coding sequences that are identical."""
    old, new = both_builds

    def coding(reference):
        bounds, bases = reference.coding_bounds, reference.base_at
        spans = zip(reference.genes["gene"], bounds, bounds[1:], strict=False)
        return {(gene, bases(np.arange(a, b)).tobytes()): a for gene, a, b in spans}

    in_new = coding(new)
    shift = {key[0]: in_new[key] - start for key, start in coding(old).items() if key in in_new}
    assert len(shift) > 2500
    mutations = simulated(old, 60, 100)
    changes = Changes(old, mutations["substitution"].to_numpy())
    moved = old.genes["gene"].map(shift).to_numpy()[changes.gene]
    is_shared = ~np.isnan(moved) & (changes.site < old.coding_bounds[-1])
    mutations, changes = mutations[is_shared], changes.take(is_shared)
    lifted = Changes(new, changes.ids + 4 * moved[is_shared].astype(np.int64))
    is_scorable = lifted.has_context
    results, positions = [], []
    for reference, each in ((old, changes), (new, lifted)):
        table = pd.DataFrame({n: c.to_pandas() for n, c in each.genomic_columns().items()})
        table = table.assign(sample=mutations["sample"].to_numpy())[is_scorable]
        cohort = read_cohort(saved(table, tmp_path / "f"), reference)
        found = Changes(reference, cohort.hits["substitution"].to_numpy())
        genes = reference.genes["gene"].to_numpy()[found.gene]
        samples = cohort.samples["sample"].to_numpy()[cohort.hits["sample"]]
        named = zip(samples, genes, found.names().to_pylist(), strict=True)
        results.append({row for row in named if row[1] in shift and row[2].startswith("p.")})
        positions.append(table["pos"])
    assert results[0] == results[1]
    assert len(results[0]) > 4000
    assert (positions[0] != positions[1]).mean() > 0.95
