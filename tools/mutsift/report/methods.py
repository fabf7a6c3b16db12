"""A methods paragraph for a paper, with the citations and options that belong to it."""

import shlex
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from mutsift import __version__
from mutsift.cohort.samples import POOLED
from mutsift.drivers.calls import DRIVER, POTENTIAL_DRIVER
from mutsift.errors import counted
from mutsift.report.findings import Group
from mutsift.report.results import Results
from mutsift.report.templates import words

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
_LEFT_OUT = {
    "sample_not_in_sheet": "that the sample sheet did not list",
    "normal_sample": "of normal tissue",
    "cell_line_or_xenograft": "from cell lines, xenografts or organoids",
    "no_matched_normal": "without a matched normal",
    "failed_filter": "whose calls all failed the caller's filters",
    "duplicate_sample": "that duplicated another patient's",
    "not_primary_sample": "beside a patient's primary",
    "hypermutated_sample": "above the limit of mutations",
}
_REMOVED = {
    "failed_filter": "calls that failed the caller's filters were removed ({:,})",
    "common_in_population": "variants that are common in the population were removed ({:,})",
    "excluded_site": "calls at listed sites were removed ({:,})",
}
_RULES = {
    "one_sample": "only each patient's primary sample was used",
    "min_vaf": "calls with a variant allele fraction below {} were removed",
    "max_population_af": "calls with a population frequency above {} were removed",
    "max_mutations": "samples with more than {:,} coding substitutions were left out",
}


class Methods(NamedTuple):
    paragraph: str
    citations: list[str]
    options: list[tuple[str, str]]


def methods(results: Results, groups: list[Group]) -> Methods:
    """Says only what the files show: without summaries, it names no version and no option."""
    filled = {name for name, table in results.tables.items() if len(table)}
    has_changes = "bscore" in results.tables
    parts = {
        "cohort": _cohort(results, groups),
        "bscore": _bscore(results) if has_changes else "",
        "genes": _genes(results) if "genes" in filled or results.has_probabilities else "",
        "calls": _calls(results) if has_changes else "",
        "comparison": _comparison(results) if "comparison" in filled else "",
        "entropy": _entropy(results) if "entropy" in filled else "",
        "extremes": _extremes(results) if filled & {"fit", "selection", "density"} else "",
    }
    cited = [name for name in CITATIONS if parts[name]]
    for number, name in enumerate(cited, start=1):
        parts[name] = parts[name].replace("[cite]", f"[{number}]")
    options = [(s["command"], _options(s.get("options", {}))) for s in results.summaries]
    paragraph = " ".join(filter(None, parts.values()))
    return Methods(paragraph, [CITATIONS[name] for name in cited], options)


def _listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def _cohort(results: Results, groups: list[Group]) -> str:
    versions = " and ".join(sorted({summary["version"] for summary in results.summaries}))
    tool = f"mutsift {versions}" if versions else f"mutsift (reported by version {__version__})"
    patients, samples = groups[0].counts["patients"], results.fact("samples")
    whose = f" of {counted(patients, 'patient')}" if patients else ""
    whose += f" ({samples:,} samples)" if samples and samples != patients else ""
    what, unscored = "single-base substitutions", ""
    if results.has_probabilities or "genes" in results.tables:
        what = "substitutions and indels"
    elif "bscore" in results.tables:
        unscored = "; indels and multi-base changes were not scored"
    sentences = [
        f"Somatic {what}{whose} were analysed with {tool}, {_territory(results)}",
        f"A change counted once per patient{unscored}",
        *_exclusions(results),
    ]
    if len(groups) > 1:
        fitted = counted(len(groups) - 1, "cancer type")
        sentences.append(f"The cohort was analysed as a whole and within {fitted}")
        if small := {*results.fact("cancer_types", {})} - {group.name for group in groups}:
            sentences[-1] += f"; {counted(len(small), 'smaller type')} counted only in the whole"
    return " ".join(f"{text[0].upper()}{text[1:]}." for text in sentences)


def _territory(results: Results) -> str:
    reference, panels = results.reference, results.fact("panels", {})
    build = f" of {reference.contigs.build}" if reference.contigs.build else ""
    known, sequenced = len(reference.genes), results.sequenced_genes()
    if not panels and (sequenced is None or len(sequenced) == known):
        return f"on one transcript for each of {counted(known, 'gene')}{build}"
    genes = "the genes" if sequenced is None else f"the {counted(len(sequenced), 'gene')}"
    sizes = [f"{name} ({counted(size, 'sample')})" for name, size in panels.items()]
    if rest := results.fact("samples", 0) - sum(panels.values()):
        sizes.append(f"whole exomes or genomes ({counted(rest, 'sample')})")
    assays = _listed(sizes) if 0 < len(sizes) <= MOST_VALUES else "the panels"
    return (
        f"on one transcript for each of {genes} that the reference{build} shares with {assays}; "
        "a patient counted only where they were sequenced"
    )


def _exclusions(results: Results) -> Iterator[str]:
    if left_out := results.fact("samples_left_out"):
        reasons = (
            f"{counted(len(names), 'sample')} {_LEFT_OUT.get(reason, f'({words(reason)})')}"
            for reason, names in left_out.items()
        )
        yield f"the analysis left out {_listed(reasons)}"
    skipped, rules = results.fact("skipped", {}), results.fact("rules", {})
    removed = [text.format(skipped[name]) for name, text in _REMOVED.items() if name in skipped]
    applied = [text.format(rules[name]) for name, text in _RULES.items() if rules.get(name)]
    if removed or applied:
        yield "; ".join([*removed, *applied])
    if hypermutated := results.fact("hypermutated"):
        yield f"the cohort retained {counted(len(hypermutated), 'hypermutated sample')}"


def _bscore(results: Results) -> str:
    unit = "protein change" if results.level == "codon" else "change"
    profile, weight = (results.option("bscore", name) for name in ("profile", "gene_weight"))
    weight = weight or (results.option("bscore", "snps") and "snp")
    source = "a 96-channel trinucleotide profile"
    if results.call_facts():
        source = f"the profile {profile}" if profile else "the cohort's 96-channel profile"
        if signature := results.option("bscore", "signature"):
            source += f" ({signature})"
        if burden := results.option("bscore", "burden"):
            source += f", scaled to {burden:g} substitutions per Mb"
    indels = (
        " Indels and multi-base changes were aligned within repeats, joined with neighbouring "
        "calls and named by the HGVS 3' rule; their rates were fitted by length and repeat context."
    )
    return (
        f"The mutability of substitutions was taken from {source}"
        f"{f', with the {weight} gene weight' if weight else ''}, and the recurrence of each "
        f"{'queried ' * results.is_query}{unit} was scored by the binomial B-score [cite]."
        + indels
        * results.has_probabilities
    )


def _has_silent(results: Results) -> bool:
    if genes := results.fact("genes", {}).get(POOLED):
        return genes.get("drivers_per_tumour") is not None
    return results.call_facts().get("non_silent_per_silent", True) is not None


def _genes(results: Results) -> str:
    rate = (
        "its own background rate, estimated from silent changes"
        if _has_silent(results)
        else "a background rate that, for lack of silent changes, came from the other genes"
    )
    return (
        f"Each gene was tested for an excess of missense, truncating and in-frame changes over "
        f"{rate}, and for clustering of missense changes. The evidence was joined in one p-value "
        f"and corrected by the method of Benjamini and Hochberg; genes with q < {DRIVER} were "
        "called driver genes."
    )


def _calls(results: Results) -> str:
    facts, has_silent = results.call_facts(), _has_silent(results)
    if results.uses_thresholds:
        limits = facts.get("thresholds", {}).get("log10_bscore", {}).values()
        values = " and ".join(f"{10**limit:.3g}" for limit in limits if limit is not None)
        return "Driver and potential driver changes were called by B-score thresholds" + (
            f" of {values}." if values else "."
        )
    if results.has_probabilities:
        effects = ", and on predicted protein effects" * ("effect" in results.tables["bscore"])
        method = (
            "A change's probability of being a driver was the probability that its gene is "
            "selected, times the posterior mean of 1 - 1/s, where s is its rate over the "
            "background's; the prior of s was fitted to the cohort and drew on the other changes "
            f"of the codon, region and gene{effects}. The q-value was the expected share of "
            "passengers among changes at least as probable"
            f"{', or the share that silent changes implied if that was larger' * has_silent}."
        )
        if "vaf" in results.tables["bscore"] and results.tables["bscore"]["vaf"].notna().any():
            method += (
                " Changes whose allele fractions strongly suggested an artefact or a germline "
                "variant were not called."
            )
        if "isolated" in results.tables["bscore"]:
            method += (
                " A missense or in-frame change that neither recurred nor lay in a cluster was at "
                "most a potential driver."
            )
    else:
        tests = f"{facts['tests']:,} " if "tests" in facts else ""
        method = (
            "Each count was tested against a negative binomial background fitted to the cohort, "
            f"and the false discovery rate was controlled over all {tests}possible changes"
            f"{', with silent changes as decoys' * has_silent}."
        )
    return (
        f"{method} Changes with q < {DRIVER} were called drivers, and those with "
        f"q < {POTENTIAL_DRIVER} potential drivers."
    )


def _comparison(results: Results) -> str:
    facts = results.fact("comparison", {})
    by = f" by {facts['by']}" if facts else ""
    fixed = f", holding {_listed(facts['adjusted_for'])} fixed" if facts.get("adjusted_for") else ""
    return (
        f"Each group of patients{by} was compared with the rest{fixed}, for every driver gene and "
        "recurrent driver change, by the Mantel-Haenszel odds ratio of carrying a driver, after "
        "subtracting the passengers expected from each patient's mutation burden and panel. "
        "P-values came from a saddlepoint approximation, with Benjamini-Hochberg correction."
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
        called = (
            "the driver genes" if results.has_probabilities else "the genes with a called driver"
        )
        where = f" in {'known drivers' if drivers else called}"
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
