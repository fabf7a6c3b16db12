"""A run's summary: its findings, its warnings, and how they were made."""

import logging
import os
from pathlib import Path
from typing import Any, Self

from mutsift import __version__
from mutsift.io.outputs import SUMMARY_FORMAT


class Warnings(logging.Handler):
    """Keeps each of the library's warnings once, within a `with` block."""

    def __init__(self) -> None:
        super().__init__()
        self.messages: list[str] = []
        self.lists: dict[str, Any] = {}  # by message: see `errors.warn_of`

    def __enter__(self) -> Self:
        logging.getLogger("mutsift").addHandler(self)
        return self

    def __exit__(self, *_: object) -> None:
        logging.getLogger("mutsift").removeHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if record.levelno >= logging.WARNING:
            if message in self.messages:
                return
            self.messages.append(message)
            if listing := getattr(record, "listing", None):
                self.lists[message] = listing
        self.show(record)

    def show(self, record: logging.LogRecord) -> None:
        """What Python prints where logging is not set up, which a handler's presence would stop."""
        others = [*logging.getLogger("mutsift").handlers, *logging.getLogger().handlers]
        if others == [self] and record.levelno >= logging.WARNING and logging.lastResort:
            logging.lastResort.handle(record)


def summary_of(
    command: str, options: dict[str, Any], warnings: Warnings, *sections: dict[str, Any]
) -> dict[str, Any]:
    return {
        "summary_format": SUMMARY_FORMAT,
        "command": command,
        "version": __version__,
        **{key: value for section in sections for key, value in section.items()},
        "warnings": warnings.messages,
        "warning_lists": warnings.lists,
        "options": {name: _plain(value) for name, value in options.items()},
    }


def _plain(value: Any) -> Any:
    """An option's value for a summary, which travels: file names without their folders."""
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    if isinstance(value, Path):
        return value.name
    return Path(value).name if isinstance(value, str) and os.sep in value else value
