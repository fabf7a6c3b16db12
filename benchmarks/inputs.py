"""Simulate the full-size inputs of the speed benchmark. Files that exist are kept.

python benchmarks/inputs.py FOLDER --rows 20000 --formats maf gzip vcf
"""

import argparse
import shutil
import struct
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
from xopen import xopen

from mutsift.io.outputs import Outputs
from mutsift.io.tsv import write_tsv
from mutsift.reference.changes import Changes
from mutsift.runtime import generator_for
from mutsift.simulation.annotation import write_gtf
from mutsift.simulation.cohort import (
    AGEING,
    CANCER_TYPES,
    CancerType,
    CohortSimulator,
    choose_drivers,
)
from mutsift.simulation.genome import HUMAN_SIZED, Genome, GenomePlan, simulate_genome
from mutsift.simulation.mutation_files import annotate, as_deletions, as_insertions, write_vcf
from wide_maf import HEADER, write_wide_rows

SEED = 1
ROWS_PER_PATIENT = 200
RECORDS_PER_VCF = 300
PATIENTS_PER_BATCH = 500
SAMPLE = "Tumor_Sample_Barcode"
# Twice the burden that is wanted: passengers are then thinned to an exact number of rows.
TYPES = [
    replace(
        kind, name=f"{kind.name}{copy}", burden=2 * kind.burden, hypermutators=0.02 * (copy == 1)
    )
    for kind in CANCER_TYPES
    for copy in (1, 2, 3)
]


class Inputs:
    """The files of one folder. Cohorts are made in batches, so memory does not grow with them."""

    def __init__(self, folder: Path, plan: GenomePlan = HUMAN_SIZED) -> None:
        self.folder, self.plan = folder, plan

    @cached_property
    def genome(self) -> Genome:
        return simulate_genome(self.plan, SEED)

    @cached_property
    def simulator(self) -> CohortSimulator:
        return CohortSimulator(self.genome.reference(), gene_shape=4, site_shape=3, seed=SEED)

    @cached_property
    def drivers(self) -> pd.DataFrame:
        each = max(self.plan.genes // 200, 2)
        return choose_drivers(self.simulator.reference, 0, each, each, 0.12, seed=SEED)

    def make_shared(self) -> None:
        self._make("genome.fa", lambda stream: self.genome.write_fasta(stream))
        self._make("annotation.gtf", lambda stream: write_gtf(self.genome, stream))
        self._make("genome.2bit", lambda stream: write_two_bit(self.genome, stream))
        self._make_table("truth.tsv", self._truth)
        self._make("patient.vcf", self._write_further_patient)

    def make_cohort(self, rows: int, formats: list[str]) -> None:
        self._make_table(f"{rows}.samples.tsv", partial(self._sample_sheet, rows))
        if {"maf", "gzip"} & set(formats):
            self._make(f"{rows}.maf", partial(self._write_maf, rows))
        if "parquet" in formats:
            self._make(f"{rows}.narrow.maf", partial(self._write_narrow_maf, rows))
        if "gzip" in formats:
            self._make(f"{rows}.maf.gz", partial(self._write_gzip, rows))
        if "vcf" in formats:
            self._make_table(f"{rows}.vcfs.tsv", partial(self._write_cohort_vcfs, rows))

    def make_even_vcfs(self, files: int) -> None:
        """VCFs of about `RECORDS_PER_VCF` records each, of one cancer type."""

        def write() -> pd.DataFrame:
            kinds = [CancerType("one", AGEING, burden=RECORDS_PER_VCF, spread=0.01)]
            mutations = self.simulator.draw(files, kinds, seed=SEED).mutations
            calls = annotate(self.simulator.reference, mutations, generator_for(SEED, "reads"))
            return self._write_vcfs(f"{files}-files.vcfs", [calls])

        self._make_table(f"{files}-files.vcfs.tsv", write)

    def _make(self, name: str, write: Callable[[BinaryIO], None]) -> None:
        if not (self.folder / name).exists():
            with Outputs() as outputs, outputs.stage(self.folder / name).open("wb") as stream:
                write(stream)

    def _make_table(self, name: str, table: Callable[[], pd.DataFrame]) -> None:
        self._make(name, lambda stream: table().to_csv(stream, sep="\t", index=False))

    def _batches(self, rows: int, name: str = "TUMOUR") -> Iterator[pd.DataFrame]:
        """Mutations, `ROWS_PER_PATIENT` a patient on average."""
        batch_rows = PATIENTS_PER_BATCH * ROWS_PER_PATIENT
        for batch, done in enumerate(range(0, rows, batch_rows)):
            wanted = min(batch_rows, rows - done)
            patients = -(-wanted // ROWS_PER_PATIENT)
            random = generator_for(SEED, name, str(batch))
            drivers = self.drivers.assign(
                patients=random.binomial(patients, self.drivers.frequency)
            )
            prefix = f"SIMULATED-{name}-{batch:03d}-"
            drawn = self.simulator.draw(patients, TYPES, drivers, SEED, prefix).mutations
            kept = np.argsort(random.random(len(drawn)) - drawn["is_driver"].to_numpy())[:wanted]
            yield drawn.take(kept).sort_values(["sample", "chrom", "pos"], ignore_index=True)

    def _calls(self, rows: int, name: str = "TUMOUR") -> Iterator[pd.DataFrame]:
        random = generator_for(SEED, "reads")
        for mutations in self._batches(rows, name):
            yield annotate(self.simulator.reference, mutations, random)

    def _maf_rows(self, rows: int) -> Iterator[pd.DataFrame]:
        random = generator_for(SEED, "indels")
        for calls in self._calls(rows):
            fate = random.random(len(calls))
            parts = as_deletions(calls[fate < 0.03]), as_insertions(calls[fate > 0.985])
            yield pd.concat([calls[(fate >= 0.03) & (fate <= 0.985)], *parts]).sort_index()

    def _write_maf(self, rows: int, stream: BinaryIO) -> None:
        random = generator_for(SEED, "filler")
        stream.write(HEADER)
        for batch in self._maf_rows(rows):
            write_wide_rows(batch, random, stream)

    def _write_narrow_maf(self, rows: int, stream: BinaryIO) -> None:
        """The same calls in a seventh of the bytes, to build a cohort file from."""
        write_tsv(self._maf_rows(rows), stream)

    def _write_gzip(self, rows: int, stream: BinaryIO) -> None:
        with (
            (self.folder / f"{rows}.maf").open("rb") as plain,
            xopen(stream, "wb", compresslevel=2, threads=0, format="gz") as compressed,
        ):
            shutil.copyfileobj(plain, compressed, 1 << 20)

    def _sample_sheet(self, rows: int) -> pd.DataFrame:
        columns = ["sample", "cancer_type"]
        return pd.concat(batch[columns].drop_duplicates() for batch in self._batches(rows))

    def _write_cohort_vcfs(self, rows: int) -> pd.DataFrame:
        sheet = pd.read_csv(self.folder / f"{rows}.samples.tsv", sep="\t")
        return self._write_vcfs(f"{rows}.vcfs", self._calls(rows)).merge(sheet)

    def _write_vcfs(self, name: str, batches: Iterable[pd.DataFrame]) -> pd.DataFrame:
        """Write a VCF for each patient, and return the table for `--inputs`."""
        folder, listing = (self.folder / name).resolve(), []
        folder.mkdir(exist_ok=True)
        for calls in batches:
            for sample, of_sample in calls.groupby(SAMPLE):
                listing.append((path := folder / f"{sample}.vcf", sample))
                with path.open("wb") as stream:
                    write_vcf(of_sample, self.genome.contigs, stream)
        return pd.DataFrame(listing, columns=["path", "sample"])

    def _write_further_patient(self, stream: BinaryIO) -> None:
        write_vcf(next(self._calls(ROWS_PER_PATIENT, "QUERY")), self.genome.contigs, stream)

    def _truth(self) -> pd.DataFrame:
        """Every planted driver, and as many passengers of the first patients."""
        drivers = self.drivers["substitution"].to_numpy()
        seen = next(self._batches(100 * ROWS_PER_PATIENT))["substitution"].drop_duplicates()
        ids = np.union1d(drivers, seen[: len(drivers)])
        table = pa.table(Changes(self.simulator.reference, ids).columns()).to_pandas()
        return table.assign(label=np.where(np.isin(ids, drivers), "driver", "passenger"))


def write_two_bit(genome: Genome, stream: BinaryIO) -> None:
    """UCSC's packed format, with `chr` names: the only genome that MutaGene reads."""
    names = [f"chr{name}".encode() for name in genome.contigs.names]
    stream.write(struct.pack("<4I", 0x1A412743, 0, len(names), 0))
    offset = 16 + sum(len(name) + 5 for name in names)
    for name, length in zip(names, genome.contigs.lengths.tolist(), strict=True):
        stream.write(bytes([len(name)]) + name + struct.pack("<I", offset))
        offset += 16 + length // 4
    for contig in genome.contigs.names:
        codes = genome.sequence(contig).tobytes().translate(bytes.maketrans(b"TCAG", b"\0\1\2\3"))
        # The multiplication gathers the four 2-bit codes of a word in its top byte.
        packed = np.frombuffer(codes, "<u4") * np.uint32(0x40100401) >> 24
        stream.write(struct.pack("<4I", len(codes), 0, 0, 0) + packed.astype(np.uint8).tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--rows", type=int, nargs="*", default=[20_000, 200_000, 2_000_000])
    parser.add_argument("--formats", nargs="*", default=["maf", "gzip", "vcf"])
    parser.add_argument("--vcfs", type=int, default=0, help="also this many VCFs of even size")
    parser.add_argument("--genes", type=int, default=HUMAN_SIZED.genes)
    parser.add_argument("--tiny", action="store_true", help="48 genes and 1,000 rows, not kept")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        if options.tiny:
            options.folder, options.genes, options.rows = Path(scratch), 48, [1_000]
        inputs = Inputs(options.folder, replace(HUMAN_SIZED, genes=options.genes))
        inputs.make_shared()
        for rows in options.rows:
            inputs.make_cohort(rows, options.formats)
        if options.vcfs:
            inputs.make_even_vcfs(options.vcfs)


if __name__ == "__main__":
    main()
