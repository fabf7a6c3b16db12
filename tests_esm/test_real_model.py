"""`effect-builder --esm` with the smallest real model. Needs mutsift[esm] and the hub (30 MB)."""

from pathlib import Path

import numpy as np
import pytest
import torch
from Bio.Seq import translate
from click.testing import CliRunner
from transformers import AutoModel, AutoModelForMaskedLM, AutoTokenizer

from mutsift.commands.effect_builder import command
from mutsift.effects.storage import read_effects
from mutsift.reference.changes import Changes
from mutsift.reference.codons import MISSENSE
from mutsift.reference.storage import open_reference

MODEL = "facebook/esm2_t6_8M_UR50D"
REFERENCE = Path(__file__).resolve().parents[1] / "tests/stored/1/reference.ref"


def build(model, gene, output):
    arguments = ["--esm", model, "--genes", gene, "--reference", REFERENCE, "-o", output]
    return CliRunner().invoke(command, [*map(str, arguments), "--threads", "1"])


@pytest.mark.parametrize("from_folder", [False, True])
def test_effects_are_the_models_standardised_log_ratios(tmp_path, from_folder):
    reference = open_reference(REFERENCE)
    gene = reference.genes["codons"].argmin()
    sites = np.arange(*reference.coding_bounds[gene : gene + 2])
    protein = translate("".join("ACGT"[base] for base in reference.base_at(sites)), to_stop=True)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    network = AutoModelForMaskedLM.from_pretrained(MODEL)
    with torch.no_grad():
        log_p = network(**tokenizer(protein, return_tensors="pt")).logits[0].log_softmax(-1).numpy()
    changes = Changes.possible_at(reference, sites, "codon")
    changes = changes.take(changes.consequence == MISSENSE)
    token = tokenizer.get_vocab()
    ratio = np.array(
        [
            log_p[int(name[3:-1]), token[name[2]]] - log_p[int(name[3:-1]), token[name[-1]]]
            for name in changes.names().to_pylist()
        ]
    )
    if from_folder:
        network.save_pretrained(tmp_path / "model")
        tokenizer.save_pretrained(tmp_path / "model")

    output = tmp_path / "out" / "effects"
    result = build(
        tmp_path / "model" if from_folder else MODEL, reference.genes["gene"][gene], output
    )
    assert result.exit_code == 0, result.output
    assert list(output.parent.iterdir()) == [output]
    effect = read_effects(output, reference).of(changes)
    np.testing.assert_allclose(effect, (ratio - ratio.mean()) / ratio.std(), atol=0.03)


def test_a_folder_that_cannot_predict_residues_is_refused(tmp_path):
    (model := tmp_path / "model").mkdir()
    assert "cannot be loaded" in build(model, "GENE01", tmp_path / "effects").output
    AutoModel.from_pretrained(MODEL).save_pretrained(model)
    AutoTokenizer.from_pretrained(MODEL).save_pretrained(model)
    result = build(model, "GENE01", tmp_path / "effects")
    assert (result.exit_code, list(tmp_path.iterdir())) == (1, [model])
    assert "lacks the weights" in result.output
