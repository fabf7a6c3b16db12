"""What users are meant to read: the one exception, and the wording of messages."""

import logging
from collections.abc import Iterable


class InputError(ValueError):
    """Input that cannot be used: where it is, what is wrong and what to do about it."""

    def __init__(
        self, cause: str, remedy: str = "", *, path: object = None, line: int | None = None
    ) -> None:
        place = [str(path)] if path is not None else []
        if line is not None:
            place.append(f"line {line}")
        sentence = f"{', '.join(place)}: {cause}" if place else cause
        super().__init__(f"{sentence}. {remedy}." if remedy else sentence)


def counted(number: int, one: str, several: str = "") -> str:
    """A number with its noun, as in "1 sample" and "1,200 samples"."""
    return f"{number:,} {one if number == 1 else several or one + 's'}"


def some_of(names: Iterable[object], most: int = 5) -> str:
    """List names for a message, without flooding it."""
    listed = [str(name) for name in names]
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def warn_of(
    log: logging.Logger, gist: str, names: Iterable[object], advice: str = "", most: int = 5
) -> None:
    """A warning that lists names. The message shows some, and the summary keeps them all."""
    listed = [str(name) for name in names]
    listing = {"gist": gist, "names": listed, "advice": advice}
    log.warning(f"{gist}: {some_of(listed, most)}. {advice}".strip(), extra={"listing": listing})
