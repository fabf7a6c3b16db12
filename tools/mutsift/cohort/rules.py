"""The choices that decide which rows and samples count."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from mutsift.errors import InputError

# The customary bound of a polymorphism. Hotspots of clonal blood cells stay far below it.
MAX_POPULATION_AF = 0.01


@dataclass(frozen=True)
class Rules:
    """A cohort file remembers these, so that it gives the results of the files that it holds."""

    allow_filter: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()  # of "duplicates", "models", "unmatched" and "snps"
    min_vaf: float | None = None
    max_population_af: float | None = None
    max_mutations: int | None = None
    one_sample: bool = False
    exome: bool = False

    @property
    def population_limit(self) -> float:
        return MAX_POPULATION_AF if self.max_population_af is None else self.max_population_af

    @classmethod
    def of(cls, choices: Mapping[str, Any]) -> Self:
        """Rules from options or JSON, with lists in one order."""
        tidy = dict(choices)
        for name in ("allow_filter", "keep"):
            words = (
                word.strip().lower() for item in tidy.get(name, ()) for word in item.split(",")
            )
            tidy[name] = tuple(sorted(set(words) - {""}))
        return cls(**tidy)

    def over(self, stored: Mapping[str, Self]) -> Self:
        """These rules where they were set, else those of the named cohort files."""
        settled, unset = asdict(self), asdict(type(self)())
        for name in settled:
            by_value = {getattr(rules, name): file for file, rules in stored.items()}
            if settled[name] != unset[name] or not by_value:
                continue
            if len(by_value) > 1:
                first, second, *_ = by_value.values()
                option = f"--{name.replace('_', '-')}"
                cause = f"{first} and {second} were built with different {option}"
                raise InputError(cause, f"Give {option} here, to hold for all of them")
            (settled[name],) = by_value
        return type(self)(**settled)
