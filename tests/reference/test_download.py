"""Downloads, from a local server laid out like Ensembl's."""

import gzip
from http.server import SimpleHTTPRequestHandler

import pytest

from ensembl_mirror import PATHS, serve_build
from mutsift.errors import InputError
from mutsift.reference import download
from mutsift.reference.download import download_build
from support import TEST_DATA, run

GENOME, ANNOTATION = PATHS["GRCm39"]


@pytest.fixture(autouse=True)
def local_and_impatient(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "PAUSES", (0, 0, 0))


@pytest.fixture
def mirror(tmp_path):
    files = ((TEST_DATA / name).read_bytes() for name in ("genome.fa", "annotation.gtf"))
    with serve_build(tmp_path, "GRCm39", *(gzip.compress(data, 1) for data in files)) as address:
        yield address


def test_a_download_builds_the_same_reference_and_is_kept(tmp_path, mirror, toy_reference):
    options = ("--download", "GRCm39", "--mirror", mirror, "--cache", tmp_path / "cache")
    run("reference-builder", *options, "-o", tmp_path / "ref")
    assert (tmp_path / "ref").read_bytes() == toy_reference.read_bytes()
    (tmp_path / "pub").rename(tmp_path / "gone")
    genome, _ = download_build("GRCm39", tmp_path / "cache", mirror)
    assert genome.read_bytes() == (tmp_path / "gone" / GENOME).read_bytes()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(b"x" + path.read_bytes()[1:]), "does not match"),
        (lambda path: path.unlink(), "HTTP status 404"),
        (lambda path: path.with_name("CHECKSUMS").write_text("<html>"), "no checksum"),
    ],
)
def test_a_bad_download_stays_out_of_the_cache(tmp_path, mirror, damage, message):
    damage(tmp_path / "pub" / GENOME)
    with pytest.raises(InputError, match=message):
        download_build("GRCm39", tmp_path / "cache", mirror)
    kept = [path.name for path in (tmp_path / "cache").glob("*/*")]
    assert kept == [ANNOTATION.rpartition("/")[2]]


def test_passing_faults_are_waited_out(tmp_path):
    faults = ["busy", "cut", "garbled"]

    class Unreliable(SimpleHTTPRequestHandler):
        def do_GET(self):
            if not (self.path.endswith("fa.gz") and faults):
                return super().do_GET()
            if (fault := faults.pop(0)) == "busy":
                return self.send_error(503)
            self.send_response(200)
            self.send_header("Content-Length", "6")
            self.end_headers()
            return self.wfile.write(b"gen" if fault == "cut" else b"gemone")

    with serve_build(tmp_path, "GRCm39", b"genome", b"genes", Unreliable) as address:
        genome, _ = download_build("GRCm39", tmp_path / "cache", address)
        assert (genome.read_bytes(), faults) == (b"genome", [])
        faults += ["busy"] * 5
        with pytest.raises(InputError, match=r"HTTP status 503\), in 4 attempts"):
            download_build("GRCm39", tmp_path / "other", address)
