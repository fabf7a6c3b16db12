"""How many of a cohort's protein changes keep their name on a reference built without a list.

benchmarks/transcript_names.py DATA [--models wgEncodeGencodeBasicV19.txt.gz]

The bundled transcripts were learnt from these cohorts. With --models they are also learnt again
without the patients that they are then tested on.
"""

import argparse
import sys
import tempfile
import zlib
from pathlib import Path
from unittest.mock import patch

import pandas as pd

from measure import markdown_table
from mutsift.reference import choice
from mutsift.reference.build import build_reference
from mutsift.reference.changes import Changes
from mutsift.reference.contigs import locus

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "scripts"))
from bundle_transcripts import customary, read_models, read_named_snvs  # noqa: E402


def build_with(table, genome, annotation):
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder) / "customary.tsv", sep="\t", index=False)
        with patch.object(choice, "CUSTOMARY", path):
            return build_reference(genome, annotation)


def agreement(reference, snvs):
    """The SNVs in the reference, the share that it names as the cohort does, and who misses."""
    contig, names = snvs["chrom"].factorize()
    loci = locus(reference.contigs.find(names)[contig], snvs["pos"].to_numpy())
    row, site = reference.intervals.locate(loci)
    flip = 3 * (reference.genes["strand"].to_numpy()[reference.gene_of(site)] < 0)
    changes = Changes(reference, site * 4 + (snvs["alt"].map("ACGT".find).to_numpy()[row] ^ flip))
    agrees = changes.names().to_numpy(zero_copy_only=False) == snvs["mutation"].to_numpy()[row]
    gene = reference.genes["gene"].to_numpy()[changes.gene]
    ours = pd.DataFrame({"row": row, "gene": gene, "agrees": agrees})
    rows = ours.groupby("row").agg({"agrees": "any", "gene": "first"})
    missed = rows["gene"][~rows["agrees"]].astype(str).value_counts().head(4)
    worst = ", ".join(f"{gene} {count}" for gene, count in missed.items())
    return f"{len(rows):,}", f"{rows['agrees'].mean():.2%}", worst


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=ROOT.parent / "shared" / "data")
    parser.add_argument("--models", type=Path, help="GENCODE 19 as a genePred table")
    parser.add_argument("--tiny", action="store_true", help="on the test data")
    options = parser.parse_args()
    if options.tiny:
        inputs = [ROOT / "test-data" / name for name in ("genome.fa", "annotation.gtf")]
        msk = tcga = read_named_snvs(next((ROOT / "test-data").glob("*.maf")))
    else:
        inputs = [
            options.data / "reference" / f"GRCh37.{end}" for end in ("partial.fa.gz", "gtf.gz")
        ]
        msk = read_named_snvs(options.data / "cohorts/msk-impact/MSK-IMPACT-2017.maf.gz")
        tcga = read_named_snvs(options.data / "cohorts/tcga")

    bundled = build_reference(*inputs)
    longest = build_with(pd.DataFrame(columns=["gene", "transcript", "length"]), *inputs)
    rows = [
        ["the longest", "MSK-IMPACT", *agreement(longest, msk)],
        ["the longest", "TCGA", *agreement(longest, tcga)],
        ["bundled", "MSK-IMPACT", *agreement(bundled, msk)],
        ["bundled", "TCGA", *agreement(bundled, tcga)],
    ]
    if options.models:
        models = read_models(options.models)
        is_held_out = msk["sample"].str[:9].map(lambda name: zlib.crc32(name.encode()) % 2 == 1)
        half = build_with(customary(*models, [msk[~is_held_out], tcga]), *inputs)
        alone = build_with(customary(*models, [tcga]), *inputs)
        rows += [
            ["half of MSK-IMPACT, and TCGA", "the other half", *agreement(half, msk[is_held_out])],
            ["TCGA alone", "MSK-IMPACT", *agreement(alone, msk)],
        ]
    print(markdown_table(["Transcripts", "Tested on", "SNVs", "Same name", "Most misses"], rows))


if __name__ == "__main__":
    main()
