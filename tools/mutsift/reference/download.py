"""Fetching a genome and its annotation from Ensembl: the only use of the network."""

import logging
import subprocess
import time
from pathlib import Path

import pooch

from mutsift.errors import InputError
from mutsift.runtime import settings

log = logging.getLogger(__name__)

ENSEMBL = "https://ftp.ensembl.org/pub"
# Releases are fixed, so that a build's name means the same reference next year.
_RELEASES = {
    "GRCh37": ("grch37/release-87", "Homo_sapiens", 87),
    "GRCh38": ("release-112", "Homo_sapiens", 112),
    "GRCm39": ("release-112", "Mus_musculus", 112),
}
_REMEDY = "Try again, name another server with --mirror, or give --genome and --annotation"
# Seconds before each further attempt.
PAUSES = (2, 10, 60)
_LASTING_STATUSES = (400, 401, 403, 404, 410)


class _PassingFault(InputError):
    """A failure that another attempt may not meet."""


def download_build(
    build: str, cache: Path | None = None, mirror: str | None = None
) -> tuple[Path, Path]:
    """The paths of a build's genome and annotation. Files in the cache are not fetched again."""
    folder, species, release = _RELEASES[build]
    root = f"{(mirror or ENSEMBL).rstrip('/')}/{folder}"
    cache = (cache or pooch.os_cache("mutsift")) / f"{build}.{release}"
    # The small file goes first, so that a wrong address costs no time.
    annotation = _fetch(f"{root}/gtf/{species.lower()}/{species}.{build}.{release}.gtf.gz", cache)
    genome = f"{root}/fasta/{species.lower()}/dna/{species}.{build}.dna.primary_assembly.fa.gz"
    return _fetch(genome, cache), annotation


def _fetch(url: str, cache: Path) -> Path:
    name = url.rpartition("/")[2]
    pooch.get_logger().setLevel(logging.WARNING)
    # pooch knows no BSD sums. It moves a file into the cache only if the downloader returns.
    return Path(pooch.retrieve(url, None, name, cache, downloader=_download_patiently))


def _download_patiently(url: str, target: str, _: object) -> None:
    for pause in (*PAUSES, None):
        try:
            _download_checked(url, target)
            return
        except _PassingFault as fault:
            if pause is None:
                raise InputError(f"{fault}, in {len(PAUSES) + 1} attempts", _REMEDY) from fault
            log.info(f"{fault}. Trying again in {pause} s.")
            time.sleep(pause)


def _download_checked(url: str, target: str) -> None:
    folder, _, name = url.rpartition("/")
    _download(f"{folder}/CHECKSUMS", target, show_progress=False)
    rows = [line.split() for line in Path(target).read_text(errors="replace").splitlines()]
    published = [row[:2] for row in rows if row[2:] == [name] and "".join(row[:2]).isdecimal()]
    if not published:
        raise InputError(f"there is no checksum for {name}", _REMEDY, path=f"{folder}/CHECKSUMS")
    log.info(f"Downloading {url}")
    _download(url, target, settings.show_progress)
    # Each step of a BSD sum needs the one before, which would take Python minutes on a genome.
    with Path(target).open("rb") as stream:
        found = subprocess.check_output(["sum"], stdin=stream).split()
    if list(map(int, found[:2])) != list(map(int, published[0])):
        raise _PassingFault("the download does not match its published checksum", path=url)


def _download(url: str, target: str, show_progress: bool) -> None:
    try:
        pooch.HTTPDownloader(show_progress, chunk_size=1 << 20)(url, target, None)
    except OSError as error:
        if error.errno:  # the disk, not the network
            raise
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"HTTP status {status}" if status else type(error).__name__
        # A malformed address is a ValueError as well.
        if status in _LASTING_STATUSES or isinstance(error, ValueError):
            raise InputError(f"the download failed ({cause})", _REMEDY, path=url) from error
        raise _PassingFault(f"the download failed ({cause})", path=url) from error
