import os

# As the executables do, before numpy loads: a threaded BLAS rounds its sums differently.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"

import pytest
from hypothesis import settings

from handmade import Workshop
from support import REAL_DATA, TEST_DATA, run

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def toy_reference(tmp_path_factory):
    """The path of the reference built from `test-data/`."""
    path = tmp_path_factory.mktemp("reference") / "toy.ref"
    genome, annotation = TEST_DATA / "genome.fa", TEST_DATA / "annotation.gtf"
    run("reference-builder", "--genome", genome, "--annotation", annotation, "-o", path)
    return path


def _real_reference(tmp_path_factory, build):
    if not REAL_DATA.is_dir():
        pytest.skip("the real data (../shared/data) is not beside this checkout")
    path = tmp_path_factory.mktemp("reference") / f"{build}.ref"
    folder = REAL_DATA / "reference"
    run(
        "reference-builder",
        *("--genome", folder / f"{build}.partial.fa.gz"),
        *("--annotation", folder / f"{build}.gtf.gz"),
        *("--transcripts", folder / f"{build}.transcripts.txt"),
        *("-o", path),
    )
    return path


@pytest.fixture(scope="session")
def grch37_reference(tmp_path_factory):
    """The path of the reference built from the real, partial GRCh37."""
    return _real_reference(tmp_path_factory, "GRCh37")


@pytest.fixture(scope="session")
def grch38_reference(tmp_path_factory):
    """The path of the reference built from the real, partial GRCh38."""
    return _real_reference(tmp_path_factory, "GRCh38")


@pytest.fixture
def shop(tmp_path, toy_reference):
    return Workshop(tmp_path, toy_reference)
