"""The images, alone and under Nextflow. `.ci/containers` builds them, and runs this file."""

import json
import os
import subprocess

import pytest

from mutsift import __version__
from mutsift.commands.suite import COMMANDS
from nextflow_runs import awkward_study, pipeline
from support import TEST_DATA, read_tsv

EXECUTABLES = [name for name in COMMANDS if name not in ("run", "demo")]
SUITE = f"localhost/mutsift:{__version__}"
CONFINED = "--user 12345:12345 --read-only --network none --pull never"


def image_of(executable):
    return f"localhost/mutsift-{executable}:{__version__}"


def podman(*arguments):
    result = subprocess.run(
        ["podman", *map(str, arguments)], capture_output=True, text=True, timeout=600
    )
    assert result.returncode == 0, result.stderr
    return result


def inside(image, script, *options):
    """Run as a user whom the image does not know, with no home and no writable /tmp."""
    confined = (*CONFINED.split(), "--read-only-tmpfs=false", *options)
    return podman("run", "--rm", *confined, image, "env", "-u", "HOME", "bash", "-ec", script)


@pytest.mark.parametrize("executable", EXECUTABLES)
def test_an_image_offers_its_executable_and_what_nextflow_needs(executable):
    script = f"{executable} --version; ps > /dev/null; sum < /dev/null > /dev/null; "
    result = inside(image_of(executable), script + f"type -p mutsift {' '.join(EXECUTABLES)} || :")
    assert result.stdout.split() == [__version__, f"/usr/local/bin/{executable}"]
    assert result.stderr == ""


def test_images_differ_only_in_their_last_layer_and_show_their_help():
    images = json.loads(podman("image", "inspect", SUITE, *map(image_of, EXECUTABLES)).stdout)
    assert len({tuple(image["RootFS"]["Layers"][:-1]) for image in images}) == 1
    assert {image["Config"]["User"] for image in images} == {"65534:65534"}
    shown = podman("run", "--rm", *CONFINED.split(), image_of("bscore")).stdout
    assert shown.startswith("Usage: bscore")


def test_a_confined_run_draws_without_compiling_or_listing_fonts(tmp_path, toy_reference):
    tmp_path.chmod(0o777)
    (tmp_path / "toy.ref").write_bytes(toy_reference.read_bytes())
    # The launcher's interpreter, made to tell when it compiles a module or lists the fonts.
    script = f"""/opt/mutsift/bin/python -I -c '
import logging, runpy, sys
logging.basicConfig()
logging.getLogger("matplotlib").setLevel("INFO")
sys.addaudithook(lambda event, on: event == "compile" and "/lib/" in str(on[1]) and print(on[1]))
sys.argv.pop(0)
runpy.run_path(sys.argv[0], run_name="__main__")
' /usr/local/bin/profile-builder {TEST_DATA}/cohort.maf --reference toy.ref --quiet \\
    -o profile.tsv --figure profile.png; ls -A /dev/shm"""
    mounts = ("-v", f"{tmp_path}:/job", "-v", f"{TEST_DATA}:{TEST_DATA}:ro", "-w", "/job")
    result = inside(SUITE, script, *mounts)
    assert result.stdout == ""
    assert "matplotlib" not in result.stderr.lower()
    assert len(read_tsv(tmp_path / "profile.tsv")) == 96
    assert (tmp_path / "profile.png").stat().st_uid == 12345


@pytest.fixture(scope="module")
def study(tmp_path_factory, toy_reference):
    return awkward_study(tmp_path_factory.mktemp("study"), toy_reference)


def test_the_pipeline_under_podman_equals_mutsift_run(tmp_path, study):
    """It builds its reference and takes the further steps, so that each image runs."""
    at = study.parameters.index("--reference")
    parameters = [*study.parameters[:at], *study.parameters[at + 2 :]]
    parameters += [
        "--genome",
        TEST_DATA / "genome.fa",
        "--annotation",
        TEST_DATA / "annotation.gtf",
    ]
    parameters += ["--truth", TEST_DATA / "truth.tsv", "--mutability_genes", "GENE01"]
    parameters += ["--patient", TEST_DATA / "vcf/V1.vcf"]
    parameters[parameters.index("--effects")] = "--effect_table"
    settings = "process.containerOptions = '--read-only --network none'"
    pipeline(tmp_path, "-profile", "podman", *parameters, settings=settings, installed=False)
    study.check(tmp_path)
    scripts = "".join(path.read_text() for path in tmp_path.glob("work/*/*/.command.run"))
    assert [name for name in EXECUTABLES if image_of(name) not in scripts] == []


def test_the_pipeline_under_apptainer_equals_mutsift_run(tmp_path, study):
    # As root in a sandbox, Apptainer starts only without privileges.
    settings = "apptainer.runOptions = '--no-privs'"
    image = ("-profile", "apptainer", "--sif", os.environ["MUTSIFT_SIF"])
    pipeline(tmp_path, *image, *study.parameters, settings=settings, installed=False)
    study.check(tmp_path)
