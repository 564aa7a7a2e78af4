"""The command line.

To add a command, write `commands/NAME.py` with a Click command called `command`, and give it a line
in `COMMANDS`. `flags` has the groups of flags that commands share. A command is imported only when
it is run, which keeps `--help` quick.
"""

from __future__ import annotations

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from seqframe.errors import SeqframeError

_STOPPED_BY_CTRL_C = 130  # the status that shells give it

_QUESTIONS = {
    "summarise": "List the patterns that best describe a file. It needs no threshold.",
    "significance": "Test whether patterns are commoner than in shuffled data.",
    "contrast": "Find the patterns that set groups apart.",
    "rules": "Show what warns of an event, how surely and how early.",
    "steps": "Show where sequences drop out of a pattern, and how long each step takes.",
}
COMMANDS = {
    **_QUESTIONS,
    "mine": "Find the frequent patterns in a file.",
    "describe": "Show how a file is read.",
    "prepare": "Filter, cut and discretise a table into an event log.",
    "show": "Print or convert a saved result.",
    "match": "Find where patterns occur, or count them in other data.",
    "plugins": "List the installed plugins, or describe one.",
    "explain": "Show which plugin answers each hook, and why.",
    "compare": "Time several compositions over a sweep of an option.",
    "check": "Test a plugin against the brute-force oracle.",
    "new-plugin": "Write a plugin package that is ready to install.",
    "generate": "Write seeded synthetic data.",
}


class _Commands(click.Group):
    def main(self, *arguments: Any, **keywords: Any) -> Any:
        # Python's last garbage collection would take a fifth of a short command's time.
        atexit.register(gc.freeze)
        # A character that the output's encoding lacks is escaped, as on standard error.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().main(*arguments, **keywords)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = cmd_name.replace("-", "_")
        return import_module(f"seqframe.cli.commands.{module}").command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands that answer a question"):
            formatter.write_dl(list(_QUESTIONS.items()))
        with formatter.section("Other commands"):
            formatter.write_dl([line for line in COMMANDS.items() if line[0] not in _QUESTIONS])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            _fail(error.format_message(), error.exit_code)
        except SeqframeError as error:
            _fail(str(error), _STOPPED_BY_CTRL_C if isinstance(error, KeyboardInterrupt) else 1)
        return None


def _fail(message: str, status: int) -> None:
    click.echo(f"Error: {message}", err=True)
    sys.exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="seqframe")
def main() -> None:
    """Mine sequential patterns."""
