"""Duplicate detection on 50,000 samples, and input past each stated limit under a memory cap.

python benchmarks/limits.py duplicates
python benchmarks/limits.py refusals [--cap MB]
python benchmarks/limits.py memory

The cap is Linux's limit on a process's data (`ulimit -d`).
"""

import argparse
import resource
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, repeat
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from measure import BIN, markdown_row, markdown_table, measure
from mutsift.arrays import stable_order
from mutsift.cohort.relatives import representatives

TEST_DATA = Path(__file__).resolve().parents[1] / "test-data"
GENOME, ANNOTATION = TEST_DATA / "genome.fa", TEST_DATA / "annotation.gtf"
# The median number of mutations in a sample, and the bases that they fall on.
ASSAYS = {"exome": (100, 34_000_000), "panel": (8, 1_000_000)}
HEADER = b"sample\tchrom\tpos\tref\talt\n"
MEGABYTE = 1 << 20


def find_planted(assay: str, samples: int = 50_000) -> None:
    """Half of the samples share a hotspot. A planted copy lacks a tenth of its original's calls."""
    (median, bases), planted = ASSAYS[assay], samples // 100
    random = np.random.default_rng(1)
    sizes = random.lognormal(np.log(median), 1, samples - planted).astype(int) + 1
    sample = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    loci = random.integers(1, bases, len(sample))
    firsts = np.cumsum(sizes) - sizes
    loci[firsts[::2]] = 0
    originals = random.choice(np.flatnonzero(sizes >= 10), planted, replace=False)
    copies = [loci[firsts[each] :][: sizes[each] - sizes[each] // 10] for each in originals]
    owners = np.repeat(np.arange(len(sizes), samples, dtype=np.int32), [len(c) for c in copies])
    sample, loci = np.concatenate([sample, owners]), np.concatenate([loci, *copies])
    order = stable_order(loci)
    sample, loci = sample[order], loci[order]
    del order

    started = time.process_time()
    chosen = representatives(sample, loci, samples)
    seconds = time.process_time() - started
    found = (chosen[len(sizes) :] == originals).sum()
    others = (chosen != np.arange(samples)).sum() - found
    print(f"{len(sample):,}", f"{found}/{planted}", others, f"{seconds:.2f}", end="")


def duplicates() -> None:
    runs = {assay: measure([sys.executable, __file__, assay]) for assay in ASSAYS}
    header = ["Assay", "Calls", "Found", "False", "CPU s", "Peak MB, with the simulation"]
    rows = ([assay, *run.stdout.split(), round(run.megabytes)] for assay, run in runs.items())
    print(markdown_table(header, rows))


def capped(command: list[object], content: Iterable[bytes], cap: int, folder: Path) -> list[object]:
    """Pipe `content` in. Returns the exit status, the seconds and all that was printed."""
    output = folder / "output"
    started = time.perf_counter()
    with (folder / "log").open("w+") as log:
        process = subprocess.Popen(
            [str(word) for word in (*command, "--quiet", "--threads", 2, "-o", output)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stderr=log,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap * MEGABYTE,) * 2),
        )
        assert process.stdin is not None
        with suppress(BrokenPipeError), process.stdin as stream:
            stream.writelines(content)
        status = process.wait()
        log.seek(0)
        printed = " ".join(log.read().split())[-200:]
    if status and any(folder.glob("*output*")):
        printed += " LEFT A FILE"
    for left in folder.glob("*output*"):
        left.unlink()
    return [status, f"{time.perf_counter() - started:.1f}", printed]


def rows(millions: int) -> Iterator[bytes]:
    return chain([HEADER], repeat(b"A\t1\t9\tA\tC\n" * 1_000_000, millions))


def cohort_builder(folder: Path) -> list[object]:
    reference = folder / "toy.ref"
    options = ["--genome", GENOME, "--annotation", ANNOTATION, "-o", reference]
    measure([BIN / "reference-builder", *options])
    return [BIN / "cohort-builder", "-", "--reference", reference]


def refusals(folder: Path, cap: int, most: int | None = None) -> None:
    cohort = cohort_builder(folder)
    reference = [BIN / "reference-builder", "--genome", GENOME, "--annotation", "-"]
    panels = [folder / f"panel{number}" for number in range(201)]
    for panel in panels:
        panel.write_text("GENE20\n")
    alike = (
        "".join(f"S{sample}\t1\t{pos}\tA\tC\n" for pos in range(2, 22, 2)).encode()
        for sample in range(20_000)
    )
    cds = b'1\t.\tCDS\t1\t%d\t.\t+\t0\tgene_id "G"; transcript_id "T";\n'
    vcf_header = repeat(b"##contig=<ID=a>\n" * 65_536)
    cases = {
        "An endless line": (cohort, chain([HEADER], repeat(b"A" * MEGABYTE))),
        "An endless VCF header": (cohort, chain([b"##fileformat=VCFv4.2\n"], vcf_header)),
        "201 panels": ([*cohort, *(f"--panel={panel}" for panel in panels)], rows(1)),
        "20,000 identical samples": (cohort, chain([HEADER], alike)),
        "201 million rows": (cohort, rows(201)),
        "A CDS of 900 million bases": (reference, [cds % 900_000_000]),
        "Position 1,000,000,000": (reference, [cds % 1_000_000_000]),
    }
    print(markdown_table(["Input", "Status", "Seconds", "Message"], []))
    for name, (command, content) in list(cases.items())[:most]:
        print(markdown_row([name, *capped(command, content, cap, folder)]), flush=True)


def memory(folder: Path) -> None:
    """Ten million rows under rising caps, so that memory runs out at different steps."""
    cohort = cohort_builder(folder)
    print(markdown_table(["Cap, MB", "Status", "Seconds", "Message"], []))
    for cap in (300, 450, 600, 900, 1_200, 2_400, 4_000):
        print(markdown_row([cap, *capped(cohort, rows(10), cap, folder)]), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "what",
        nargs="?",
        default="duplicates",
        choices=["duplicates", "refusals", "memory", *ASSAYS],
    )
    parser.add_argument("--cap", type=int, default=2_000, help="megabytes, for the refusals")
    parser.add_argument("--tiny", action="store_true", help="1,000 samples, and one refusal")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        if options.tiny:
            find_planted("panel", 1_000)
            print()
            refusals(Path(folder), options.cap, 1)
        elif options.what == "duplicates":
            duplicates()
        elif options.what == "refusals":
            refusals(Path(folder), options.cap)
        elif options.what == "memory":
            memory(Path(folder))
        else:
            find_planted(options.what)


if __name__ == "__main__":
    main()
