"""The flags that say where a result goes, shared by the commands that give patterns."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import attrs
import click

import seqframe
from seqframe.cli.paths import check_paths as check_paths
from seqframe.cli.question import Command
from seqframe.errors import Interrupted, OptionError, Stopped
from seqframe.writing import files, formats

if TYPE_CHECKING:
    from seqframe.database import Database
    from seqframe.results.patterns import Patterns


def output_options(command: Command) -> Command:
    """Add -o, --to and --report."""
    listed = "table, csv, jsonl, spmf, parquet or seqframe [default: by FILE's suffix]."
    for option in (
        click.option("--report", metavar="FILE", help="Also write a page to search and sort."),
        click.option("--to", metavar="FORMAT", help=listed),
        click.option("-o", "--output", metavar="FILE", help="Write all to this file."),
    ):
        command = option(command)
    return command


def take_output(flags: dict[str, Any]) -> Output:
    """Remove those flags from `flags`."""
    return Output(flags.pop("output"), flags.pop("to"), flags.pop("report"))


@contextmanager
def quiet_pipe() -> Iterator[None]:
    """Carry on without a word if the reader has had enough, as `head` does."""
    try:
        yield
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit


def refuse_terminal(path: str | None, format: str | None) -> None:
    """Refuse to send a binary format to the screen."""
    if path is None and sys.stdout.isatty():
        raise OptionError(f"{format} is not text for a terminal. Add -o FILE.")


@attrs.frozen
class Output:
    """Where patterns go: a file or standard output, and perhaps a report."""

    path: str | None = None
    format: str | None = None
    report: str | None = None

    @property
    def paths(self) -> list[str | None]:
        """Every file that may be written."""
        return [self.path, files.partial_of(self.path), self.report]

    def check(self, *inputs: Any) -> None:
        """Refuse, before any work, an unknown format, an unwritable path or one of `inputs`."""
        check_paths(self.paths, inputs)
        writer = formats.writer_for(self.path, self.format)
        if formats.declares(writer, "binary"):
            refuse_terminal(self.path, self.format)
        if formats.declares(writer, "uses_polars"):
            # Polars aborts if it cannot start its threads, so they start before memory is short.
            sample = seqframe.Patterns.from_elements([[[1]]])
            seqframe.write(sample, os.devnull, self.format or formats.format_of(self.path))

    def write(
        self, patterns: Patterns | Iterable[Patterns], database: Database | None = None
    ) -> None:
        """Write a result or its batches. Batches that stop early are kept in `FILE.partial`."""
        if getattr(patterns, "partial", False) and formats.hides_partial(self.path, self.format):
            raise OptionError(
                f"The result is partial, and in {self.path} it would pass as whole. "
                f"Write it to {self.path}.partial, or to a .seqframe or .parquet file."
            )
        page, passing = None, patterns
        if self.report is not None:
            from seqframe.toolbox.views.report import Report

            page = Report(database)
            passing = noted = page.passing(patterns)
        try:
            with quiet_pipe():
                seqframe.write(passing, self.path, self.format)
        except (Stopped, KeyboardInterrupt) as stop:
            if partial := files.partial_of(self.path):
                click.echo(f"The patterns until then are in {partial}.", err=True)
            if isinstance(stop, Stopped):
                raise
            raise Interrupted("Stopped by Ctrl-C.") from None
        if page is not None:
            page.finish(noted, self.report)

    def write_partial(self, patterns: Patterns | None) -> None:
        """Keep a stopped run's patterns in `FILE.partial`, or else send them to the stream."""
        if patterns is None:
            return
        partial = files.partial_of(self.path)
        with quiet_pipe():
            seqframe.write(patterns, partial or self.path, self.format)
        if partial:
            click.echo(f"The {len(patterns):,} patterns until then are in {partial}.", err=True)
