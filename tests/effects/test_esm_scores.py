"""Windows, scores and resuming, with a stand-in for the network. `tests_esm/` runs a real one."""

import sys

import numpy as np
import pytest

from mutsift.effects import esm
from mutsift.errors import InputError
from mutsift.reference.changes import Changes
from mutsift.reference.codons import AMINO_ACIDS, MISSENSE, STOP
from mutsift.reference.storage import open_reference
from support import ROOT

LOGITS = np.random.default_rng(1).normal(size=(len(AMINO_ACIDS), len(AMINO_ACIDS)))


@pytest.fixture(scope="module")
def reference():
    return open_reference(ROOT / "tests/stored/1/reference.ref")


@pytest.mark.parametrize("length", [1, 1022, 1023, 1788, 1789, 5000])
def test_each_residue_is_seen_in_its_place_and_mostly_away_from_a_cut(length):
    def place_and_margin(residues):
        assert len(residues) == min(length, esm.WINDOW)
        logits = np.zeros((len(residues), len(AMINO_ACIDS)))
        logits[:, 0] = residues
        logits[:20, 1] += residues[0] > 0
        logits[-20:, 1] += residues[-1] < length - 1
        return logits

    place, near_a_cut = esm.logits_in_windows(np.arange(length), place_and_margin).T[:2]
    np.testing.assert_allclose(place, np.arange(length))
    assert near_a_cut.max() < (0.5 if length == 1023 else 0.1)


def test_a_stopped_run_goes_on_and_gives_log_ratios(reference, tmp_path, monkeypatch):
    seen = []

    def predict(residues):
        seen.append(residues)
        if len(seen) == 3:
            raise KeyboardInterrupt
        return LOGITS[residues]

    monkeypatch.setattr(esm, "load_predictor", lambda _: predict)
    genes, checkpoint = np.argsort(reference.genes["codons"].to_numpy())[:4], tmp_path / "kept"
    with pytest.raises(KeyboardInterrupt):
        esm.effects_from_esm("model", reference, genes, checkpoint)
    effects = esm.effects_from_esm("model", reference, genes, checkpoint)
    assert len(seen) == 5
    assert STOP not in np.concatenate(seen)
    for gene in genes:
        changes = Changes.possible_at(reference, reference.sites_of(np.array([gene])), "codon")
        changes = changes.take(changes.consequence == MISSENSE)
        old, new = changes.old_amino_acid, changes.new_amino_acid
        ratio = LOGITS[old, old] - LOGITS[old, new]
        np.testing.assert_allclose(
            effects.of(changes), (ratio - ratio.mean()) / ratio.std(), atol=0.03
        )

    esm.effects_from_esm("another model", reference, genes, checkpoint)
    assert len(seen) == 9


def test_without_the_extra_the_message_names_it(reference, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=r"mutsift\[esm\]"):
        esm.effects_from_esm("model", reference, np.arange(2), tmp_path / "kept")
    assert not list(tmp_path.iterdir())
