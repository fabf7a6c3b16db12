"""The choices that decide which rows and samples count."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from mutsift.errors import InputError

# The customary bound of a polymorphism. Hotspots of clonal blood cells stay far below it.
MAX_POPULATION_AF = 0.01
# In patients. A smaller cancer type counts in the pool, and has no fit of its own.
MIN_TYPE_SIZE = 20
KEEPABLE = ("duplicates", "models", "unmatched", "snps")


@dataclass(frozen=True)
class Rules:
    """A cohort file remembers these, so that it gives the results of the files that it holds."""

    allow_filter: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()  # of KEEPABLE
    min_vaf: float | None = None
    max_population_af: float | None = None
    max_mutations: int | None = None
    one_sample: bool = False
    exome: bool = False
    min_type_size: int | None = None

    @property
    def least_type_size(self) -> int:
        return MIN_TYPE_SIZE if self.min_type_size is None else self.min_type_size

    @property
    def population_limit(self) -> float:
        return MAX_POPULATION_AF if self.max_population_af is None else self.max_population_af

    @classmethod
    def of(cls, choices: Mapping[str, Any]) -> Self:
        """Rules from options or JSON, with lists in one order."""
        tidy = dict(choices)
        for name in ("allow_filter", "keep"):
            given = tidy.get(name, ())
            words = (given if isinstance(given, str) else ",".join(given)).lower().split(",")
            tidy[name] = tuple(sorted({word.strip() for word in words} - {""}))
        if unknown := sorted(set(tidy["keep"]) - set(KEEPABLE)):
            raise InputError(f"--keep has no choice {unknown[0]}", f"Use {', '.join(KEEPABLE)}")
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
