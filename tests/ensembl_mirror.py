"""A local server laid out like Ensembl's."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

PATHS = {
    "GRCm39": (
        "release-112/fasta/mus_musculus/dna/Mus_musculus.GRCm39.dna.primary_assembly.fa.gz",
        "release-112/gtf/mus_musculus/Mus_musculus.GRCm39.112.gtf.gz",
    ),
    "GRCh37": (
        "grch37/release-87/fasta/homo_sapiens/dna/Homo_sapiens.GRCh37.dna.primary_assembly.fa.gz",
        "grch37/release-87/gtf/homo_sapiens/Homo_sapiens.GRCh37.87.gtf.gz",
    ),
}


def bsd_sum(data):
    total = 0
    for byte in data:
        total = ((total >> 1 | total << 15) + byte) & 0xFFFF
    return f"{total:05} {-(-len(data) // 1024):5}"


@contextmanager
def serve_build(folder, build, genome, annotation, handler=SimpleHTTPRequestHandler):
    """Serve these gzipped bytes from `folder/pub`, and give the mirror's address."""
    for name, data in zip(PATHS[build], (genome, annotation), strict=True):
        path = folder / "pub" / name
        path.parent.mkdir(parents=True)
        path.write_bytes(data)
        path.with_name("CHECKSUMS").write_text(f"00001     5 README\n{bsd_sum(data)} {path.name}\n")
    handler = partial(handler, directory=folder)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/pub/"
        finally:
            server.shutdown()
