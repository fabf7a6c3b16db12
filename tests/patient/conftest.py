import pytest

import mutsift
from support import TEST_DATA


@pytest.fixture(scope="package")
def cohort(toy_reference):
    reference = mutsift.open_reference(toy_reference)
    return mutsift.read_cohort(
        TEST_DATA / "cohort.maf", reference, samples=TEST_DATA / "samples.tsv"
    )


@pytest.fixture(scope="package")
def fitted(cohort):
    return mutsift.fit_model(cohort)


@pytest.fixture(scope="package")
def model_path(fitted, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.mutsift"
    with path.open("wb") as stream:
        mutsift.write_model(fitted, stream)
    return path


@pytest.fixture(scope="package")
def model(model_path):
    return mutsift.open_model(model_path)


@pytest.fixture(scope="package")
def ranked(cohort, fitted):
    table = mutsift.score_mutations(cohort, model=fitted).table
    return table.astype(dict.fromkeys(["group", "gene", "mutation", "consequence", "call"], str))
