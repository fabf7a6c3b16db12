"""`mutsift`: every executable as a subcommand."""

from importlib import import_module

import click

from mutsift.commands.framework import HELP_SETTINGS, version_option

COMMANDS = (
    "run",
    "demo",
    "reference-builder",
    "cohort-builder",
    "profile-builder",
    "mutability-calc",
    "gene-score",
    "bscore",
    "patient-score",
    "effect-builder",
    "group-compare",
    "entropy-score",
    "gev-fit",
    "score-eval",
    "driver-report",
)


class Suite(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return import_module(f"mutsift.commands.{cmd_name.replace('-', '_')}").command


@click.group(cls=Suite, context_settings=HELP_SETTINGS)
@version_option
def command() -> None:
    """Find the driver genes and mutations of a cancer cohort.

    Build a reference once with `reference-builder`, then give `run` your mutations.
    """
