"""The tables that a report shows, and the columns by which each is recognised."""

from mutsift.extremes.tables import COLUMNS as EXTREME_COLUMNS
from mutsift.io.layouts import Kind, Layout

_TEXT = (
    "group gene transcript mutation consequence call chrom ref alt channel class patient "
    "cancer_type amino_acid changes labels candidate level role bin model method parameter "
    "interval series status tail note prior_group prior_method subset score in_mean label "
    "flags isolated evidence reason location"
)
_KINDS_OF_CHANGE = "silent missense nonsense splice frameshift inframe multi_base"
_WHOLE = (
    "observed patients pos codon count site rank sites recurrent_sites resamples failed "
    f"drivers passengers mutated_patients distance genes carriers other_carriers other_patients "
    f"{_KINDS_OF_CHANGE}"
)
KINDS: dict[str, Kind] = dict.fromkeys(_TEXT.split(), "text")
KINDS |= dict.fromkeys(_WHOLE.split(), "integer")

_PLACE = "chrom pos ref alt"
_BOX = "p5 q1 median q3 p95"
_UNSCORED = f"gene mutation {_PLACE} observed patients"
_EXTREMES = ("groups", "fit", "intervals", "selection", "density", "qq", "frechet")
# The columns that a table must have, and those that it may have.
_SHOWN = {
    "genes": (
        "group gene transcript patients mutated_patients pvalue qvalue call role",
        f"{_KINDS_OF_CHANGE} dnds_missense dnds_missense_low dnds_missense_high dnds_truncating "
        "dnds_truncating_low dnds_truncating_high expected_drivers evidence probability",
    ),
    "bscore": (
        "group gene transcript mutation consequence mutability observed patients log10_bscore "
        "expected pvalue qvalue selection call",
        f"{_PLACE} selection_low selection_high driver_probability vaf flags isolated "
        "effect priority",
    ),
    "patients": ("group patient cancer_type gene mutation consequence call", ""),
    "unscored": (_UNSCORED, "group class codon reason location distance"),
    "comparison": (
        "group gene mutation carriers patients other_carriers other_patients odds_ratio "
        "odds_ratio_low odds_ratio_high pvalue qvalue call",
        "expected_passengers other_expected_passengers",
    ),
    "profile": ("group channel count sites rate", ""),
    "entropy": (
        "group gene codon amino_acid observed changes likeliness_z entropy_z labels candidate",
        "likeliness_qvalue entropy_qvalue",
    ),
    "recurrence": (f"group level role consequence bin {_BOX}", ""),
    "curves": ("subset score fpr sensitivity precision", ""),
    "metrics": ("subset score drivers passengers missing auroc aupr", ""),
    **{name: (" ".join(EXTREME_COLUMNS[name]), "") for name in _EXTREMES},
    # Version 0.1 did not count the genes.
    "groups": (" ".join(name for name in EXTREME_COLUMNS["groups"] if name != "genes"), "genes"),
}
# Our other tables. They may be named with the rest, as `results/*.tsv` does.
_NOT_SHOWN = (
    f"group level gene role consequence bin {_BOX}",
    "group level role consequence spearman",
    "group level role among kruskal_wallis_h",
    "group score first second pvalue",
    "group score set codons",
    "group channel rate source",
    "group gene raw_weight weight",
    "gene transcript mutation consequence mutability",
    "gene transcript codon mutability",
    "sample patient cancer_type gene mutation channel",
    "sample patient cancer_type snvs left_out",
    f"sample {_PLACE} vaf gene mutation consequence observed patients selection call role note",
    "file line reason sample",
    "subset gene score auroc in_mean",
    f"bin label {_BOX}",
    "gene mutation label frequency",
    "line label reason",
    "format call log10_bscore rule",
    *(" ".join(columns) for name, columns in EXTREME_COLUMNS.items() if name not in _EXTREMES),
)
# A ranked table that has lost a column must be refused, and not taken for another.
_INCOMPLETE = (
    "group gene mutation consequence mutability observed",
    "observed patients log10_bscore expected pvalue qvalue",
    f"{_UNSCORED} log10_bscore",
)


def _layout(name: str, required: str, optional: str = "") -> Layout:
    columns = f"{required} {optional}".split()
    kinds = {column: KINDS.get(column, "number") for column in columns}
    return Layout(name, {column: (column,) for column in columns}, tuple(required.split()), kinds)


SHOWN = {name: _layout(name, *columns) for name, columns in _SHOWN.items()}
# The most demanding first, since some tables have all the columns of another.
LAYOUTS = sorted(
    [
        *SHOWN.values(),
        *(_layout("bscore", columns) for columns in _INCOMPLETE),
        *(_layout("another table", columns) for columns in _NOT_SHOWN),
    ],
    key=lambda layout: -len(layout.required),
)
