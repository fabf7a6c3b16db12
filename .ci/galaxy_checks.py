"""What `.ci/galaxy` checks beyond Galaxy's own tests."""

import json
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener
from xml.etree import ElementTree

import yaml

WRAPPERS = Path(__file__).resolve().parents[1] / "galaxy_wrappers"
TEST_DATA = WRAPPERS / "test-data"
BIN = Path(sys.executable).parent
TABLES = ("genes", "bscore", "patients", "recurrence", "unscored", "profile", "entropy")


def tool_tests(report: str) -> None:
    """Galaxy calls a run a success even if it skipped a test, or could not load a tool."""
    tools = (ElementTree.parse(path) for path in WRAPPERS.glob("*.xml"))
    written = sum(len(tool.findall("tests/test")) for tool in tools)
    results = json.loads(Path(report).read_text())["tests"]
    passed = sum(result["data"]["status"] == "success" for result in results)
    if passed != written:
        sys.exit(f"Only {passed} of {written} tool tests passed.")
    print(f"All {written} tool tests passed.")


def workflow_tables(url: str, key: str, scratch: str) -> None:
    """The tables of the workflow's test are those of `mutsift run`, byte for byte."""

    def get(path: str) -> bytes:
        request = Request(f"{url}/api/{path}", headers={"x-api-key": key})
        with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
            return response.read()

    latest = json.loads(get("invocations?sort_by=create_time&sort_desc=true"))[0]
    invocation = json.loads(get(f"invocations/{latest['id']}"))
    fits = json.loads(get(f"dataset_collections/{invocation['output_collections']['gev']['id']}"))
    datasets = {name: invocation["outputs"][name] for name in TABLES}
    datasets |= {f"gev/{each['element_identifier']}": each["object"] for each in fits["elements"]}

    results = _run_on_the_same_inputs(Path(scratch))
    expected = [*TABLES, *(f"gev/{path.stem}" for path in results.glob("gev/*.tsv"))]
    for name in expected:
        table = get(f"datasets/{datasets[name]['id']}/display?raw=true")
        if table != (results / f"{name}.tsv").read_bytes():
            sys.exit(f"The workflow's {name}.tsv differs from that of mutsift run.")
    print(f"The workflow's {len(expected)} tables are those of mutsift run.")


def _run_on_the_same_inputs(scratch: Path) -> Path:
    folder = WRAPPERS / "workflows"
    (test,) = yaml.safe_load((folder / "mutsift.gxwf-tests.yml").read_text())
    (scratch / "mutations").mkdir()
    for element in test["job"]["mutations"]["elements"]:
        (scratch / "mutations" / element["identifier"]).symlink_to(folder / element["path"])
    options = ["--by-file", "--drivers", folder / test["job"]["known drivers"]["path"]]
    options += ["--reference", TEST_DATA / "toy.ref", "--no-figures", "--quiet", "-o", "results"]
    subprocess.run([BIN / "mutsift", "run", "mutations", *options], cwd=scratch, check=True)
    return scratch / "results"


if __name__ == "__main__":
    {"tool-tests": tool_tests, "workflow-tables": workflow_tables}[sys.argv[1]](*sys.argv[2:])
