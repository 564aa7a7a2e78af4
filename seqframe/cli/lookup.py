"""What match, rules and contrast share: their arguments, their flags and their tables."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

import seqframe
from seqframe.cli.logs import LogOutput
from seqframe.cli.output import quiet_pipe
from seqframe.cli.paths import check_paths, files_among, files_read_for
from seqframe.cli.question import Command
from seqframe.cli.source import source_options, take_source
from seqframe.database.naming import is_wildcard
from seqframe.errors import OptionError, suggest
from seqframe.registry.options import OPTIONS
from seqframe.writing.files import whole
from seqframe.writing.formats import format_of

if TYPE_CHECKING:
    import polars as pl

_SETTINGS = ("min_gap", "max_gap", "max_span", "window", "step", "taxonomy")

EPILOG = """PATTERNS is a file that `seqframe mine -o` wrote, or patterns such as 'a -> (b + c)'.
A .seqframe or .parquet file carries its ties, timing, scheme and taxonomy. Flags replace them."""


def lookup_options(command: Command) -> Command:
    """Add PATTERNS and FILE, the flags that change a count, the input flags, -o and --to."""
    options = [
        click.argument("patterns", nargs=-1, required=True),
        click.argument("file"),
        click.option("--counting", metavar="NAME", help="A counting scheme."),
        *(
            click.option(
                f"--{key.replace('_', '-')}", metavar=OPTIONS[key].metavar, help=OPTIONS[key].help
            )
            for key in _SETTINGS
        ),
        click.option("--use", metavar="NAME[:KEY=VALUE,...]", multiple=True, help="Add a plugin."),
        click.option(
            "--without", metavar="NAME", multiple=True, help="Drop a saved part, as max-gap."
        ),
        click.option("--threads", metavar="N", help="Threads to use [default: every core]."),
        source_options,
        click.option("-o", "--output", metavar="FILE", help="Write all to this file."),
        click.option(
            "--to",
            metavar="FORMAT",
            help="table, csv, tsv, jsonl or parquet [default: by FILE's suffix].",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def top_option(text: str) -> Callable[[Command], Command]:
    return click.option("--top", type=click.IntRange(1), metavar="N", help=text)


def take_inputs(
    flags: dict[str, Any], outputs: list[str | None], *others: str
) -> tuple[seqframe.Patterns, seqframe.Database]:
    """Remove the arguments and input flags from `flags`, and read what they name.

    None of `outputs` may be one of those files, or of the `others` that the command reads.
    """
    from seqframe.toolbox.analysis.lookup import as_patterns
    from seqframe.writing.formats import names_result

    given, file = flags.pop("patterns"), flags.pop("file")
    saved = [each for each in given if names_result(each)]
    if saved and len(given) > 1:
        raise OptionError(f"Give {saved[0]} alone, or patterns as text, and then the data's file.")
    patterns = as_patterns(saved[0] if saved else given)
    recorded = files_among(patterns.config.get("parts"))
    check_paths(outputs, [*saved, file, *files_read_for(flags), *recorded, *others])
    database = seqframe.read(file, **{"ties": patterns.ties, **take_source(flags)})
    if saved and not patterns.config:
        click.echo(f"{saved[0]} records no timing or scheme, so only the flags apply.", err=True)
    if not saved and flags["taxonomy"] is None:
        held = set(map(str, database.names))
        for name in patterns.names:
            if str(name) not in held and not is_wildcard(name):
                click.echo(f"The data holds no item {name!r}.{suggest(name, held)}", err=True)
    return patterns, database


class TableOutput:
    """Where a table goes. Making one refuses an unknown format or an unwritable path."""

    def __init__(
        self,
        flags: dict[str, Any],
    ) -> None:
        self.path = flags.pop("output")
        format = format_of(self.path, flags.pop("to"))
        check_paths([self.path])
        self._data = (
            None if format == "table" else LogOutput.take({"output": self.path, "to": format})
        )

    def write(self, frame: pl.DataFrame, legend: str = "") -> None:
        from seqframe.toolbox.views.tables import flattened, write_aligned

        if self._data is not None:
            self._data.write(flattened(frame) if self._data.format in ("csv", "tsv") else frame)
            return
        with quiet_pipe(), whole(self.path) as file:
            write_aligned(frame, file)
        if legend and len(frame):
            click.echo(f"\n{legend}", err=True)
