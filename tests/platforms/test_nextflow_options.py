"""The modules, their configuration and the schema keep in step with the executables."""

import json
import re

import click
import pytest
import yaml

from mutsift import __version__
from mutsift.cohort.inputs import INPUT_LIST
from mutsift.commands import options
from mutsift.commands.suite import COMMANDS
from mutsift.commands.suite import command as suite
from support import ROOT

EXECUTABLES = [name for name in COMMANDS if name not in ("run", "demo")]
WORKFLOW = (ROOT / "workflows/mutsift.nf").read_text()
CONFIG = (ROOT / "nextflow.config").read_text()
SETTINGS = dict(
    re.findall(
        r"^    withName: '?([\w|]+)'? \{(.*?)^    \}",
        (ROOT / "conf/modules.config").read_text(),
        re.M | re.S,
    )
)
SCHEMA = {
    name: rule
    for group in json.loads((ROOT / "nextflow_schema.json").read_text())["$defs"].values()
    for name, rule in group["properties"].items()
}

FIGURE = "--figure --figure-format"
# Options that have no parameter, and are given through ext.args.
THROUGH_ARGS = {
    "reference-builder": "--genes-out --download --cache --mirror",
    "cohort-builder": f"--annotated --skipped --sample-counts {FIGURE}",
    "profile-builder": f"--genome --sbs96 --sbs96-samples --mutagene {FIGURE} "
    "--id83 --id83-samples --dbs78 --dbs78-samples --indel-rates",
    "gene-score": f"--per-type --genes --effects {FIGURE}",
    "group-compare": f"--genes {FIGURE}",
    "effect-builder": "--score-column --esm --genes --genes-out",
    "patient-score": "",
    "mutability-calc": "--cds --site-totals --codon-totals --weights-out --correlations-out "
    + FIGURE,
    "bscore": "--per-type --genes --all-substitutions --recurrence --gene-roles --svg "
    f"--correlations-out {FIGURE}",
    "entropy-score": f"--per-type --label --write-models --candidates {FIGURE}",
    "gev-fit": "--values --patients",
    "score-eval": "--score --group --label-column --driver-label --passenger-label --missing "
    "--min-per-gene --resamples --summary",
    "driver-report": "",
}
# The options of `mutsift run` whose parameter has another name, or that have none.
RENAMED = {"--inputs": "input", "--output": "outdir", "--profile": "rate_profile"}
WITHOUT_PARAMETER = {"--label"}
EVERYWHERE = {"--quiet", "--version"}


def options_of(command):
    declared = (p for p in command.params if isinstance(p, click.Option))
    return {max(option.opts, key=len): option for option in declared}


def flags_of(name):
    return options_of(suite.get_command(None, name))


def module_of(executable):
    return ROOT / "modules/local/mutsift" / executable.replace("-", "")


def settings_of(executable):
    """The blocks of conf/modules.config that apply to a module, under any of its names."""
    process = f"MUTSIFT_{module_of(executable).name.upper()}"
    names = {process, *re.findall(rf"{process} as (\w+)", WORKFLOW)}
    return "".join(text for key, text in SETTINGS.items() if names & set(key.split("|")))


@pytest.mark.parametrize("executable", EXECUTABLES)
def test_each_flag_is_passed_or_left_to_ext_args(executable):
    script = (module_of(executable) / "main.nf").read_text().partition("script:")[2]
    passed = set(re.findall(r"--[a-z][\w-]*", script + settings_of(executable)))
    left, offered = set(THROUGH_ARGS[executable].split()), set(flags_of(executable)) - EVERYWHERE
    assert "--threads ${task.cpus}" in script
    assert passed & left == set()
    assert (passed | left) - offered == set(), "the executable has no such option"
    if executable != "cohort-builder":  # the others are given its file
        offered -= set(options_of(click.command()(options.cohort_options(lambda: None))))
    assert offered - passed - left == set(), "pass it, or add it to THROUGH_ARGS"


@pytest.mark.parametrize("executable", EXECUTABLES)
def test_the_schema_allows_what_the_options_allow(executable):
    flags = flags_of(executable)
    for flag, name in re.findall(r"'(--[\w-]+)': \[?params\.(\w+)", settings_of(executable)):
        option, rule = flags[flag], SCHEMA[name]
        kinds = {"boolean": "boolean", "integer range": "integer", "float range": "number"}
        assert rule["type"] == kinds.get(option.type.name, "string"), name
        for bound, key in (("min", "minimum"), ("max", "maximum")):
            assert rule.get(key) == getattr(option.type, bound, None), name
        choices = list(getattr(option.type, "choices", ()))
        if option.multiple and choices:
            assert "|".join(choices) in rule["pattern"], name
        else:
            assert rule.get("enum", []) == choices, name
        if stated := re.search(r"Default: (\w+)\.$", rule["description"]):
            assert stated[1] == str(option.default) or f"{stated[1]}]" in option.help, name


def test_each_option_of_mutsift_run_is_a_parameter():
    flags = set(flags_of("run")) - EVERYWHERE - WITHOUT_PARAMETER - {"--threads"}
    assert {RENAMED.get(flag, flag[2:].replace("-", "_")) for flag in flags} - set(SCHEMA) == set()


def test_the_schema_lists_the_parameters_and_each_is_used():
    block = re.search(r"^params \{(.*?)^\}", CONFIG, re.M | re.S)[1]
    defaults = {name: value.strip("'") for name, value in re.findall(r"(\w+) += (.*)", block)}
    assert defaults == {name: str(rule.get("default", "null")) for name, rule in SCHEMA.items()}

    sources = [ROOT / "main.nf", *ROOT.glob("conf/*"), *ROOT.glob("workflows/*")]
    text = CONFIG + "".join(source.read_text() for source in sources)
    staged = re.findall(r"\w+", " ".join(re.findall(r"given\(\[(.*?)\]\)", WORKFLOW)))
    assert {*re.findall(r"\bparams\.(\w+)", text), *staged} - {"each"} == set(SCHEMA)


@pytest.mark.parametrize("executable", EXECUTABLES)
def test_a_module_names_its_image_and_describes_its_channels(executable):
    text = (module_of(executable) / "main.nf").read_text()
    assert f"container 'mutsift-{executable}:{__version__}'" in text
    assert "params." not in text
    meta = yaml.safe_load((module_of(executable) / "meta.yml").read_text())
    assert list(meta["output"]) == re.findall(r"emit: (\w+)", text)
    inputs = re.search(r"input:(.*)output:", text, re.S)[1]
    channels = [entry if isinstance(entry, list) else [entry] for entry in meta["input"]]
    described = [name for channel in channels for item in channel for name in item]
    assert described == re.findall(r"\b(?:val|path)[( ](\w+)", inputs)


def test_the_sample_sheet_takes_the_headers_of_inputs():
    text = (ROOT / "workflows/samplesheet.nf").read_text()
    taken = {n: re.findall(r"\w+", words) for n, words in re.findall(r"(\w+): \[('.*')\],", text)}
    assert taken == {
        name: [header.lower().replace("_", "") for header in headers]
        for name, headers in INPUT_LIST.columns.items()
    }


def test_the_configuration_has_this_version():
    text = CONFIG + (ROOT / "conf/apptainer.config").read_text()
    assert re.findall(r"(?:version += '|mutsift:)([\w.]+)", text) == [__version__] * 2
