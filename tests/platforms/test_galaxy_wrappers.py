"""The Galaxy wrappers offer what the executables take. `.ci/galaxy` runs them on a server."""

import copy
import re
from dataclasses import dataclass
from importlib.metadata import distribution
from xml.etree import ElementTree

import click
import pyarrow as pa
import pytest

from mutsift import __version__
from mutsift.background.profile import bundled_profiles
from mutsift.background.supplied_profile import EVERY_TCGA_TYPE
from support import ROOT, TEST_DATA, run

WRAPPERS = ROOT / "galaxy_wrappers"
EXECUTABLES = {e.name: e for e in distribution("mutsift").entry_points if e.name != "mutsift"}

LEFT_OUT = {
    "--version": "Galaxy asks for it itself",
    "--quiet": "Galaxy keeps the log with the job",
    "--download": "a job should not need the network",
    "--esm": "needs the network, torch and a GPU",
    "--cache": "goes with --download",
    "--mirror": "goes with --download",
    "--batch": "one job reads a whole collection",
}
SET_BY_THE_WRAPPER = ("--inputs", "--threads")


def _filled(text, tokens):
    while text and (name := next((name for name in tokens if name in text), None)):
        text = text.replace(name, tokens[name])
    return text


def _fill(element, tokens):
    for each in element.iter():
        each.text = _filled(each.text, tokens)
        each.attrib = {name: _filled(value, tokens) for name, value in each.attrib.items()}


def _replace(root, tag, substitute):
    """Put what `substitute` returns in the place of each `tag`, from the top down."""
    children = []
    for child in root:
        holder = ElementTree.Element("holder")
        holder[:] = substitute(child) if child.tag == tag else [child]
        _replace(holder if child.tag == tag else child, tag, substitute)
        children.extend(holder)
    root[:] = children


def read_wrapper(executable):
    """The tool's XML with its macros expanded, without its tests."""
    tool = ElementTree.parse(WRAPPERS / f"{executable.replace('-', '_')}.xml").getroot()
    own = tool.find("macros")
    files = [own, *(ElementTree.parse(WRAPPERS / e.text).getroot() for e in own.iter("import"))]
    macros = {xml.get("name"): xml for file in files for xml in file.findall("xml")}
    tool.remove(own)
    tool.remove(tool.find("tests"))

    def expand(call):
        macro = copy.deepcopy(macros[call.get("macro")])
        values = {k.removeprefix("token_"): v for k, v in macro.items() if k.startswith("token_")}
        _fill(macro, {f"@{name.upper()}@": v for name, v in (values | call.attrib).items()})
        named = {token.get("name"): list(token) for token in call.findall("token")}
        named[None] = [child for child in call if child.tag != "token"]
        _replace(macro, "yield", lambda place: named.get(place.get("name"), []))
        return list(macro)

    _replace(tool, "expand", expand)
    _fill(tool, {t.get("name"): t.text for file in files for t in file.findall("token")})
    return tool


def read_options(executable):
    params = EXECUTABLES[executable].load().params
    options = {max(p.opts, key=len): p for p in params if isinstance(p, click.Option)}
    return {flag: option for flag, option in options.items() if flag not in LEFT_OUT}


@dataclass(frozen=True)
class Field:
    """What an option and its field in the form must agree on."""

    kind: str
    default: object = None
    choices: frozenset = frozenset()
    bounds: tuple = (None, None)
    is_repeated: bool = False

    @classmethod
    def of_option(cls, option):
        default = option.to_info_dict()["default"]
        kind = option.type.types[0] if isinstance(option.type, click.Tuple) else option.type
        if option.is_flag:
            return cls("boolean", bool(default))
        if isinstance(kind, click.Choice):
            return cls("select", default, frozenset(kind.choices), is_repeated=option.multiple)
        if name := re.match("integer|float", kind.name):
            bounds = getattr(kind, "min", None), getattr(kind, "max", None)
            return cls(name[0], default, bounds=bounds, is_repeated=option.multiple)
        name = "data" if isinstance(kind, click.Path) else "text"
        return cls(name, default, is_repeated=option.multiple)

    @classmethod
    def of_param(cls, param, parent):
        kind = param.get("type")
        is_repeated = param.get("multiple") == "true" or (
            parent.tag == "repeat" and parent.get("max") != "1"
        )
        if kind == "boolean":
            return cls(kind, param.get("checked") == "true")
        if kind == "select":
            options = param.findall("option")
            chosen = [option for option in options if option.get("selected") == "true"]
            chosen = chosen or ([] if param.get("optional") == "true" else options)
            default = chosen[0].get("value") if chosen else None
            choices = frozenset(option.get("value") for option in options)
            return cls(kind, default, choices, is_repeated=is_repeated)
        if kind in ("integer", "float"):
            numbers = (param.get(name) for name in ("value", "min", "max"))
            default, *bounds = (float(number) if number else None for number in numbers)
            return cls(kind, default, bounds=tuple(bounds), is_repeated=is_repeated)
        return cls(kind, param.get("value"), is_repeated=is_repeated)


def form_fields(tool):
    for parent in tool.find("inputs").iter():
        for param in parent.findall("param[@argument]"):
            yield param.get("argument"), param, parent


def is_used(param, command):
    name = param.get("name") or param.get("argument")[2:].replace("-", "_")
    return re.search(rf"\$(\w+\.)*{name}\b", command)


def is_output(option):
    return isinstance(option.type, click.Path) and not option.type.exists


def test_each_executable_has_a_wrapper_and_no_other_is_there():
    roots = (ElementTree.parse(path).getroot() for path in WRAPPERS.glob("*.xml"))
    names = {root.get("name") for root in roots if root.tag == "tool"}
    assert names == {f"mutsift {executable}" for executable in EXECUTABLES}


def test_each_option_left_out_exists():
    flags = {flag for e in EXECUTABLES.values() for p in e.load().params for flag in p.opts}
    assert set(LEFT_OUT) <= flags


@pytest.mark.parametrize("executable", EXECUTABLES)
class TestWrapper:
    def test_has_the_package_version(self, executable):
        tool = read_wrapper(executable)
        assert tool.get("version").startswith(f"{__version__}+galaxy")
        assert tool.find("requirements/requirement").get("version") == __version__

    def test_can_pass_every_option_and_no_other(self, executable):
        tool = read_wrapper(executable)
        command = tool.findtext("command")
        switches = {p.get("truevalue") for _, p, _ in form_fields(tool) if is_used(p, command)}
        passed = {*re.findall(r"(?<!\S)--[\w-]+", command), *switches} - {None}
        assert passed == set(read_options(executable))

    def test_has_a_field_for_every_option_that_users_set(self, executable):
        tool, options = read_wrapper(executable), read_options(executable)
        fields = list(form_fields(tool))
        wanted = {flag for flag, option in options.items() if not is_output(option)}
        assert wanted - set(SET_BY_THE_WRAPPER) <= {flag for flag, _, _ in fields} <= set(options)
        assert [flag for flag, p, _ in fields if not is_used(p, tool.findtext("command"))] == []

    def test_agrees_on_types_choices_defaults_and_bounds(self, executable):
        options = read_options(executable)
        for flag, param, parent in form_fields(read_wrapper(executable)):
            if is_output(options[flag]):
                continue
            offered, taken = Field.of_param(param, parent), Field.of_option(options[flag])
            if flag == "--profile" and offered.kind == "select":
                assert offered.choices == {EVERY_TCGA_TYPE, *bundled_profiles()}
            elif param.find("options") is not None:  # the paths in a data table
                assert taken == Field("data"), flag
            elif offered.kind == "data" and "FILE" in (options[flag].metavar or ""):
                assert taken == Field("text", is_repeated=offered.is_repeated), flag
            else:
                assert offered == taken, flag


def test_the_built_reference_among_the_test_data_is_current(tmp_path):
    built = tmp_path / "toy.ref"
    sources = ("--genome", TEST_DATA / "genome.fa", "--annotation", TEST_DATA / "annotation.gtf")
    run("reference-builder", *sources, "-o", built)
    fresh, committed = (
        pa.ipc.open_file(path).read_all() for path in (built, WRAPPERS / "test-data" / "toy.ref")
    )
    assert committed.equals(fresh, check_metadata=True), (
        "run `reference-builder --genome test-data/genome.fa --annotation test-data/annotation.gtf"
        " -o galaxy_wrappers/test-data/toy.ref`"
    )
