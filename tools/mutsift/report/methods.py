"""A methods paragraph for a paper, with the citations and options that belong to it."""

import shlex
from typing import Any, NamedTuple

from mutsift import __version__
from mutsift.drivers.calls import DRIVER, POTENTIAL_DRIVER
from mutsift.report.findings import Group
from mutsift.report.results import Results

CITATIONS = {
    "bscore": "Brown et al. (2019). Finding driver mutations in "
    "cancer: elucidating the role of background mutational processes. PLoS Computational Biology. "
    "doi:10.1371/journal.pcbi.1006981",
    "entropy": "Mattiuz et al. (2018). Mutational likeliness and "
    "entropy help to identify driver mutations and their functional role in cancer. bioRxiv. "
    "doi:10.1101/354324",
    "extremes": "Tokutomi et al. (2021). Extreme value theory as a framework for understanding "
    "mutation frequency distribution in cancer genomes. PLoS ONE. "
    "doi:10.1371/journal.pone.0243595",
}
MOST_VALUES = 5
_COHORT_RULES = {
    "one_sample": "only each patient's primary sample was used",
    "min_vaf": "calls with a variant allele fraction below {} were removed",
    "max_population_af": "calls with a population frequency above {} were removed",
    "max_mutations": "samples with more than {:,} coding substitutions were left out",
}


class Methods(NamedTuple):
    paragraph: str
    citations: list[str]
    options: list[tuple[str, str]]


def methods(results: Results, pooled: Group) -> Methods:
    """Says only what the files show: without summaries, it names no version and no option."""
    filled = {name for name, table in results.tables.items() if len(table)}
    parts = {
        "bscore": _calls(results) if "bscore" in results.tables else "",
        "entropy": _entropy(results) if "entropy" in filled else "",
        "extremes": _extremes(results) if filled & {"fit", "selection", "density"} else "",
    }
    cited = [name for name, text in parts.items() if text]
    sentences = [parts[name].replace("[cite]", f"[{at}]") for at, name in enumerate(cited, start=1)]
    options = [(s["command"], _options(s.get("options", {}))) for s in results.summaries]
    paragraph = " ".join([_cohort(results, pooled), *sentences])
    return Methods(paragraph, [CITATIONS[name] for name in cited], options)


def _cohort(results: Results, pooled: Group) -> str:
    versions = " and ".join(sorted({summary["version"] for summary in results.summaries}))
    tool = f"mutsift {versions}" if versions else f"mutsift (reported by version {__version__})"
    reference, patients = results.reference, pooled.counts["patients"]
    whose = f" of {patients:,} patient{'s' * (patients != 1)}" if patients else ""
    build = f" of {reference.contigs.build}" if reference.contigs.build else ""
    rules = results.fact("rules", {})
    applied = "; ".join(text.format(rules[n]) for n, text in _COHORT_RULES.items() if rules.get(n))
    return (
        f"Somatic single-base substitutions{whose} were analysed with {tool}, on one transcript "
        f"for each of {len(reference.genes):,} genes{build}. A change counted once per patient; "
        "indels and multi-base changes were not scored."
        + (f" {applied[0].upper()}{applied[1:]}." if applied else "")
    )


def _calls(results: Results) -> str:
    unit = "protein change" if results.level == "codon" else "substitution"
    profile, weight = (results.option("bscore", name) for name in ("profile", "gene_weight"))
    weight = weight or (results.option("bscore", "snps") and "snp")
    source = "a 96-channel trinucleotide profile"
    if results.call_facts():
        source = f"the profile {profile}" if profile else "the cohort's 96-channel profile"
        if signature := results.option("bscore", "signature"):
            source += f" ({signature})"
        if burden := results.option("bscore", "burden"):
            source += f", scaled to {burden:g} substitutions per Mb"
    text = (
        f"The mutability of each {'queried ' * results.is_query}{unit} was taken from {source}"
        f"{f', with the {weight} gene weight' if weight else ''}, and its recurrence was ranked by "
        "the binomial B-score [cite]. "
    )
    facts = results.call_facts()
    if results.uses_thresholds:
        limits = facts.get("thresholds", {}).get("log10_bscore", {}).values()
        values = " and ".join(f"{10**limit:.3g}" for limit in limits if limit is not None)
        return f"{text}Drivers and potential drivers were called by B-score thresholds" + (
            f" of {values}." if values else "."
        )
    tests = f"{facts['tests']:,} " if "tests" in facts else ""
    has_decoys = facts.get("non_silent_per_silent", True) is not None
    return (
        f"{text}Each count was tested against a negative binomial background fitted to the cohort, "
        f"and the false discovery rate was controlled over all {tests}possible changes"
        f"{', with silent changes as decoys' * has_decoys}. Changes with q < {DRIVER} were called "
        f"drivers, and those with q < {POTENTIAL_DRIVER} potential drivers."
    )


def _entropy(results: Results) -> str:
    background = results.fact("entropy", {}).get("background")
    return (
        "At codons with at least 3 non-silent mutations, the likeliness and the entropy of the "
        "amino acid changes were expressed as Z-scores under "
        f"{f'the {background}' if background else 'a'} background model [cite]."
    )


def _extremes(results: Results) -> str:
    drivers, resamples, seed = (results.option("gev", n) for n in ("drivers", "resamples", "seed"))
    where = ""
    if results.fact("gev") and not results.option("gev", "values"):
        where = " in known drivers" if drivers else " in the genes with a called driver"
    if results.option("gev", "clonal"):
        where += ", counting only clonal calls (VAF ≥ 0.25),"
    text = (
        f"The frequencies of recurrent sites{where} were fitted with the generalised extreme value "
        "distribution [cite] and the generalised Pareto distribution, whose shape is the "
        "tail index."
    )
    if resamples and len(results.tables.get("intervals", ())):
        text += f" Intervals come from {resamples:,} bootstrap resamples (seed {seed})."
    return text


def _options(chosen: dict[str, Any]) -> str:
    """Those that have a value, as on a command line."""
    words = [_values(chosen.get("mutations") or chosen.get("scores") or [])]
    for name, value in chosen.items():
        if name in ("mutations", "scores") or value is None or value is False or value == []:
            continue
        is_repeated = isinstance(value, list) and not name.startswith("prior_")
        for each in value if is_repeated and len(value) <= MOST_VALUES else [value]:
            words.append(f"--{name.replace('_', '-')} {'' if each is True else _values(each)}")
    return " ".join(word.strip() for word in words if word)


def _values(value: Any) -> str:
    if not isinstance(value, list):
        return shlex.quote(str(value))
    rest = f" (and {len(value) - MOST_VALUES:,} more)" if len(value) > MOST_VALUES else ""
    return " ".join(map(_values, value[:MOST_VALUES])) + rest
