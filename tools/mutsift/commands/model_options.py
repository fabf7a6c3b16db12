"""The options that decide mutability, and the one that names a model that was fitted before."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mutsift.commands.framework import INPUT_FILE, OUTPUT_FILE, Job
from mutsift.commands.options import bundle, together
from mutsift.errors import InputError

if TYPE_CHECKING:
    from mutsift.background.mutability import Mutabilities, MutabilityModel
    from mutsift.cohort.cohort import Cohort
    from mutsift.drivers.model import Model
    from mutsift.reference.index import Reference

_MODEL_OPTIONS: dict[str, dict[str, Any]] = {
    "--profile": {
        "metavar": "FILE|NAME",
        "help": "Rates to use instead of the cohort's own: profile-builder's table, a MutaGene "
        "profile, a SigProfiler matrix, COSMIC signatures, or a bundled name (pan-cancer, a TCGA "
        "type such as BRCA, or tcga for each type's own).",
    },
    "--signature": {
        "metavar": "NAME[=SHARE],...",
        "help": "The column or group of --profile to use, or a mixture: SBS1=0.3,SBS5=0.7.",
    },
    "--profile-territory": {
        "type": click.Choice(["genome", "exome"], case_sensitive=False),
        "help": "Where the counts or fractions of --profile were taken.  [default: told from them]",
    },
    "--burden": {
        "type": click.FloatRange(min=0, min_open=True),
        "metavar": "PER_MB",
        "help": "Scale the rates to this many substitutions per Mb of exome and patient.  "
        "[default for a signature: the cohort's burden, else the pan-cancer one]",
    },
    "--gene-weight": {
        "type": click.Choice(["snp", "sites", "silent", "no-outlier"], case_sensitive=False),
        "help": "Multiply mutability by a weight for each gene: from nearby SNPs, mutated sites, "
        "silent mutations, or all mutations outside hotspots.",
    },
    "--snps": {"type": INPUT_FILE, "help": "Common SNPs (VCF or BED) for the snp weight."},
    "--snp-window": {
        "type": click.IntRange(0, 100_000_000),
        "metavar": "BASES",
        "help": "How far on either side of a gene SNPs are counted.  [default: 100000]",
    },
    "--covariates": {
        "type": INPUT_FILE,
        "help": "Table of genes and numbers, such as expression, to correlate the weights with.",
    },
}

weight_outputs = together(
    click.option("--weights-out", type=OUTPUT_FILE, help="Also write each gene's weight."),
    click.option(
        "--correlations-out",
        type=OUTPUT_FILE,
        help="Also write the weights' correlations with --covariates.",
    ),
)


class ModelInput:
    """The options of a command line that decide mutability."""

    def __init__(self, options: dict[str, Any]) -> None:
        self.covariates: Path | None = options.pop("covariates")
        self.options = {name: value for name, value in options.items() if value is not None}

    @property
    def has_weights(self) -> bool:
        return "gene_weight" in self.options or "snps" in self.options

    def read(self, reference: "Reference") -> "MutabilityModel":
        from mutsift.background.mutability import mutability_model

        return mutability_model(reference, **self.options)

    def report_weights(
        self,
        job: Job,
        reference: "Reference",
        mutabilities: "dict[str, Mutabilities]",
        weights_out: Path | None,
        correlations_out: Path | None,
    ) -> dict[str, Any]:
        """Write the tables asked for about each group's weights, and return a summary section."""
        from mutsift.background.gene_weights import describe_weights

        by_group = {group: each.weights for group, each in mutabilities.items()}
        tables, summary = describe_weights(reference, by_group, self.covariates)
        for name, path in (("weights", weights_out), ("correlations", correlations_out)):
            if path is not None and name in tables:
                job.outputs.write_table(path, tables[name])
        return summary


def _checked(options: dict[str, Any]) -> ModelInput:
    model, given = ModelInput(options), click.get_current_context().params
    if not model.has_weights and (model.covariates or given.get("weights_out")):
        raise click.UsageError("--covariates and --weights-out need a --gene-weight.")
    if given.get("correlations_out") and not model.covariates:
        raise click.UsageError("--correlations-out needs --covariates.")
    if "snp_window" in model.options and "snps" not in model.options:
        raise click.UsageError("--snp-window needs --snps.")
    return model


model_options = bundle("model", _MODEL_OPTIONS, _checked)

fitted_model_option = click.option(
    "--model",
    type=INPUT_FILE,
    help="This cohort's model, from bscore --save-model or mutsift run, so as not to fit it again.",
)


def open_fitted_model(path: Path | None, cohort: "Cohort", per_type: bool = True) -> "Model | None":
    if path is None:
        return None
    from mutsift.drivers.model_file import open_model

    model = open_model(path, None if per_type else [])
    if model.reference.checksum != cohort.reference.checksum:
        raise InputError("this model rests on another reference", "Use that one", path=path)
    seen = model.pooled.counts.seen["nucleotide"], cohort.carriers("nucleotide").changes
    if model.pooled.patients != len(cohort.patients) or len(seen[0]) != len(seen[1]):
        cause = "this model was fitted to other patients or mutations"
        remedy = "Give the same files and options as then, or leave out --model"
        raise InputError(cause, remedy, path=path)
    return model
