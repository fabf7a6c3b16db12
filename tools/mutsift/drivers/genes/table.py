"""genes.tsv: a row for each gene that a group has a mutation in, strongest first."""

import numpy as np
import pyarrow as pa

from mutsift.arrays import Array
from mutsift.drivers.calls import CALLS, POTENTIAL_DRIVER
from mutsift.drivers.genes.fit import EVIDENCE, ROLES, GeneTests
from mutsift.drivers.genes.overall import ratio_with_bounds
from mutsift.drivers.genes.tally import Class
from mutsift.reference.changes import labelled

# A line of evidence is named if it is this probable, or else the most probable.
CLEAR_EVIDENCE = 0.9


def gene_table(group: str, tests: GeneTests, genes: Array | None = None) -> pa.Table:
    """`genes` are rows of the reference to list instead, with or without a mutation."""
    counts = tests.background.counts
    rows = np.flatnonzero(tests.carriers.any(axis=1)) if genes is None else genes
    rows = rows[np.lexsort((-tests.log_evidence[rows], tests.pvalue[rows]))]
    names, coverage = counts.reference.genes, counts.coverage
    patients = np.zeros(len(rows), np.int64)
    for territory, size in zip(coverage.territories, coverage.sizes, strict=True):
        patients += size * territory.counts.codon_changes[rows].any(axis=1)
    silent, missense, truncating, frameshift, inframe = tests.carriers[rows].T
    expected = tests.expected[rows].astype(float)
    columns = {
        "group": labelled(np.zeros(len(rows), np.int8), [group]),
        **{name: labelled(rows, names[name]) for name in ("gene", "transcript")},
        "patients": patients,
        "mutated_patients": tests.mutated_patients[rows],
        "silent": silent,
        "missense": missense,
        "nonsense": truncating - tests.splice[rows],
        "splice": tests.splice[rows],
        "frameshift": frameshift,
        "inframe": inframe,
        **{f"expected_{each.name.lower()}": expected[:, each] for each in list(Class)[1:]},
    }
    for each in (Class.MISSENSE, Class.TRUNCATING):
        count, shape = tests.trusted[rows, each].astype(float), tests.background.gene_shape[rows]
        labels = (f"dnds_{each.name.lower()}{bound}" for bound in ("", "_low", "_high"))
        columns |= zip(labels, ratio_with_bounds(count, expected[:, each], shape), strict=True)
    return pa.table(
        columns
        | {
            "expected_drivers": tests.drivers[rows].sum(axis=1),
            "evidence": _evidence(tests, rows),
            "probability": tests.probability[rows],
            "pvalue": tests.pvalue[rows],
            "qvalue": tests.qvalue[rows],
            "call": labelled(tests.call[rows], CALLS),
            "role": labelled(tests.role[rows], ROLES),
        }
    )


def _evidence(tests: GeneTests, rows: Array) -> pa.Array:
    shows = tests.shows[rows]
    is_named = shows >= np.minimum(shows.max(axis=1, keepdims=True), CLEAR_EVIDENCE)
    is_named &= tests.qvalue[rows, None] < POTENTIAL_DRIVER
    texts = [
        ",".join(name for bit, name in enumerate(EVIDENCE) if code >> bit & 1)
        for code in range(1 << len(EVIDENCE))
    ]
    return labelled((is_named << np.arange(len(EVIDENCE))).sum(axis=1), texts)
