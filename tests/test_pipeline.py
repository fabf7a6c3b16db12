"""`mutsift.run`, and the rest of the API as a notebook meets it."""

import subprocess
import sys
from collections import Counter

import pandas as pd
import pytest

import mutsift
from mutsift.background.fit import fit_background
from mutsift.background.profile import build_profile
from support import TEST_DATA, read_tsv

MAF, SHEET = TEST_DATA / "cohort.maf", TEST_DATA / "samples.tsv"
QUICK = mutsift.FitSettings(resamples=200)
GROUPS = ["all", "colon", "lung", "skin"]


@pytest.fixture(scope="module")
def reference(toy_reference):
    return mutsift.open_reference(toy_reference)


@pytest.fixture(scope="module")
def analysis(reference):
    frames = [pd.read_csv(path, sep="\t", comment="#") for path in (MAF, SHEET)]
    return mutsift.run(frames[0], reference, samples=frames[1], settings=QUICK)


def count_calls(monkeypatch, function):
    """The groups that a function is called for, under whichever name it was imported."""
    groups = Counter()

    def counting(cohort, *arguments, **options):
        groups[cohort.name] += 1
        return function(cohort, *arguments, **options)

    for name, module in list(sys.modules.items()):
        if name.startswith("mutsift.") and getattr(module, function.__name__, None) is function:
            monkeypatch.setattr(module, function.__name__, counting)
    return groups


@pytest.mark.parametrize("option", ["profile", "level", "thresholds"])
def test_each_group_is_fitted_once(analysis, monkeypatch, option):
    cohort = analysis.cohort
    options = {
        "profile": {"mutability": mutsift.mutability_model(cohort.reference, profile="LUAD")},
        "level": {"level": "nucleotide"},
        "thresholds": {"thresholds": "published"},
    }
    analysis.report()
    profiles, backgrounds = (count_calls(monkeypatch, f) for f in (build_profile, fit_background))
    mutsift.run(cohort, settings=QUICK, **options[option]).report()
    assert profiles == backgrounds == dict.fromkeys(GROUPS, 1)


def test_data_frames_give_the_tables_of_their_files(analysis, toy_reference, tmp_path):
    mutsift.run(MAF, toy_reference, tmp_path, samples=SHEET, settings=QUICK)
    for name in ("genes", "bscore", "patients"):
        ours, written = analysis.tables[name], read_tsv(tmp_path / f"{name}.tsv")
        assert ours["gene"].tolist() == written["gene"].tolist()
        assert ours["qvalue"].tolist() == written["qvalue"].tolist()
    assert list(mutsift.open_model(tmp_path / "model.mutsift").groups) == GROUPS


def test_reprs_are_short(analysis):
    cohort, model = analysis.cohort, analysis.model
    query = mutsift.read_query(TEST_DATA / "query.tsv", cohort)
    objects = [analysis, cohort, cohort.reference, model, model.pooled, analysis.scores, query]
    objects += [analysis.extremes, analysis.report(), mutsift.build_profiles(cohort)]
    objects += [mutsift.score_entropy(cohort), mutsift.score_patient(MAF, model)]
    objects += [mutsift.score_genes(cohort), mutsift.analyse_recurrence(cohort)]
    assert {type(each).__name__: len(repr(each)) for each in objects if len(repr(each)) > 300} == {}


def test_every_documented_name_works_after_a_plain_import():
    script = """
import mutsift
mutsift.runtime.settings.threads = 1
assert all(callable(getattr(mutsift, name)) for name in mutsift.__all__)
from mutsift.analysis.recurrence import recurrence_boxes
"""
    subprocess.run([sys.executable, "-c", script], check=True)
