"""What should worry the reader: the report's own checks, and the tools' warnings."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mutsift.errors import counted
from mutsift.report.findings import Group
from mutsift.report.results import LISTS, Results
from mutsift.report.templates import words

# Rows that any cohort has, and that no setting would bring back.
EXPECTED_SKIPS = ("outside_genes", "indel", "multi_base_change", "repeated_in_patient")
WORRYING_SKIPPED, WORRYING_OUTSIDE = 0.02, 0.6
# One silent call in a short list is chance.
WORRYING_SILENT_CALLS, WORRYING_SILENT_SHARE = 2, 0.1
USUAL_NON_SILENT_PER_SILENT = 2.6
_FOLDERS = re.compile(r"(?<![^\s(])(?:[~.]*/)(?:[^\s/]+/)*(?=[^\s/])")


class Worry(NamedTuple):
    """`names` are the samples, rows or files concerned, all of them."""

    text: str
    names: Sequence[str] = ()


def worries(results: Results, group: Group) -> list[Worry]:
    """The gravest first. Those about the input are the pool's."""
    notes = [
        results.fact(key, {}).get(group.name, {}).get("notes", []) for key in ("genes", "bscore")
    ]
    found = [*map(Worry, [*notes[0], *notes[1], *_silent_calls(results, group)])]
    if group.is_pooled:
        mixed, skipped = map(Worry, _mixed_cohorts(results)), map(Worry, _skipped_rows(results))
        found = [*mixed, *found, *_warnings(results), *skipped]
    # A report travels, and must not name the folders of the machine that made it.
    names = {_FOLDERS.sub("", text): [_FOLDERS.sub("", n) for n in own] for text, own in found}
    return [Worry(*each) for each in names.items()]


def _warnings(results: Results) -> Iterator[Worry]:
    for summary in results.summaries:
        for text in summary.get("warnings", []):
            if listing := summary.get(LISTS, {}).get(text):
                yield Worry(f"{listing['gist']}. {listing['advice']}".strip(), listing["names"])
            else:
                yield Worry(text)
    if not any(LISTS in summary for summary in results.summaries):
        if names := list(results.fact("hypermutated", {})):
            yield Worry(f"Hypermutated: {counted(len(names), 'sample')}.", names)
        for reason, names in results.fact("samples_left_out", {}).items():
            yield Worry(f"Left out ({words(reason)}): {counted(len(names), 'sample')}.", names)


def _silent_calls(results: Results, group: Group) -> list[str]:
    silent, drivers = (group.counts.get(name, 0) for name in ("silent_drivers", "drivers"))
    ratio = results.call_facts(group.name).get("non_silent_per_silent")
    false = silent * (ratio or USUAL_NON_SILENT_PER_SILENT)
    if silent < WORRYING_SILENT_CALLS or false < WORRYING_SILENT_SHARE * drivers:
        return []
    if not drivers:
        return [
            f"{silent:,} silent changes pass as drivers, as artefacts and germline variants do."
        ]
    share = f"about {false / drivers:.0%}" if false < drivers else "all"
    return [
        f"{silent:,} silent changes pass as drivers too. Few silent changes drive cancer, so "
        f"{share} of the {drivers:,} non-silent calls may be false."
    ]


def row_account(results: Results) -> list[tuple[str, int]]:
    """The rows that were skipped for each reason, the commonest first."""
    skipped = results.fact("skipped", {})
    return [(name, skipped[name]) for name in sorted(skipped, key=lambda n: (-skipped[n], n))]


def _skipped_rows(results: Results) -> list[str]:
    read, skipped = results.fact("rows_read"), row_account(results)
    if not read:
        return []
    found = []
    lost = [(name, count) for name, count in skipped if name not in EXPECTED_SKIPS]
    if (total := sum(count for _, count in lost)) > WORRYING_SKIPPED * read:
        reasons = ", ".join(f"{count:,} {words(name)}" for name, count in lost[:3])
        flags = results.fact("failed_filter_flags")
        commonest = f" The commonest FILTER flag is {max(flags, key=flags.get)}." if flags else ""
        found.append(f"{total / read:.0%} of the rows were set aside ({reasons}).{commonest}")
    if (outside := dict(skipped).get("outside_genes", 0)) > WORRYING_OUTSIDE * read:
        found.append(
            f"{outside / read:.0%} of the rows lie outside the reference's "
            f"{len(results.reference.genes):,} genes, as with whole genomes or a partial reference."
        )
    return found


def _mixed_cohorts(results: Results) -> list[str]:
    # cohort-builder may have read only a part, to be merged later.
    scored = (s for s in results.summaries if "samples" in s and s["command"] != "cohort-builder")
    sizes = {summary["patients"] for summary in scored}
    if results.cohort is not None:
        sizes.add(len(results.cohort.patients))
    if len(sizes) < 2:
        return []
    listed = " and ".join(f"{size:,}" for size in sorted(sizes))
    return [f"These results come from different cohorts, of {listed} patients."]
