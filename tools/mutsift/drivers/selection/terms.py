"""Which features set the prior of each kind of change.

They were chosen by how well half of a cohort's patients predict the counts in the other half
(`benchmarks/selection.py`), and by nothing else.
"""

from dataclasses import dataclass

from mutsift.reference.codons import Impact


@dataclass(frozen=True)
class Terms:
    """Features, or products of two, each with its weight until a cohort says otherwise."""

    location: dict[str, float]
    log_scale: dict[str, float]
    # How far a cohort's weight is expected to lie from that.
    deviation: float = 0.2


# The usual weights are near the means of those fitted to pooled TCGA and to MSK-IMPACT.
TERMS = {
    # The expected count of a silent change already holds what the gene's other ones say.
    Impact.SILENT: Terms({"constant": -0.31}, {"constant": -1.0}),
    Impact.ALTERING: Terms(
        location={
            "constant": -0.12,
            "missense": 0.8,
            "truncating": 0.05,
            "recurrence": -0.15,
            "near": 0.01,
            "middle": 0.02,
            "far": 0.34,
            "codon_variety": 0.01,
            "codon_repeats": 0.62,
            "severity": 0.03,
            "selected*region": 0.49,
            "selected*codon_variety": 0.78,
            "selected*severity": 0.13,
            "disabled*region": 0.16,
            "disabled*codon_variety": 0.12,
            "disabled*severity": 0.17,
            "disabled*volume": 0.13,
            "disabled*proline": 0.57,
            "disabled_disorder": -0.12,
        },
        log_scale={
            "constant": -1.16,
            "recurrence": 0.12,
            "selected": 0.26,
            "disabled": 0.18,
            "focused": 0.2,
            "region": 0.21,
            "codon_variety": 0.16,
            "codon_repeats": 0.17,
            "selected*region": -0.16,
            "selected*codon_variety": -0.28,
        },
    ),
    Impact.TRUNCATING: Terms(
        location={
            "constant": -0.18,
            "truncating": 0.91,
            "missense": 0.37,
            "middle": 0.16,
            "far": 0.29,
            "splice": -0.03,
            "disabled*splice": 0.15,
            "disabled*tail": -0.42,
        },
        log_scale={"constant": -1.08, "truncating": 0.24, "splice": -0.03},
    ),
}

# Added for a missense change that has an effect, which takes over some of the work of `severity`.
EFFECT_TERMS = Terms(
    location={
        "selected": 0.0,
        "selected*effect": 0.2,
        "disabled*effect": 0.2,
        "selected*severity": 0.0,
        "selected*region": 0.0,
    },
    log_scale={"selected": 0.0},
)
