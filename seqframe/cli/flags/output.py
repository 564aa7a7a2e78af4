"""The flags that say where a command's patterns or table go."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import attrs
import click

import seqframe
from seqframe.cli.flags import Flags, group
from seqframe.cli.paths import check_paths
from seqframe.errors import Interrupted, OptionError, Stopped
from seqframe.registry.options import LookupKeywords
from seqframe.writing import files, formats, tables

if TYPE_CHECKING:
    import polars as pl

    from seqframe.database import Database
    from seqframe.results.patterns import Patterns


def output_options(choices: Sequence[str]) -> Flags:
    """Add -o, and --to with these formats in its help. The first is the default."""
    text = f"{', '.join(choices)} [default: by FILE's suffix, or {choices[0]}]."
    return group(
        click.option("-o", "--output", metavar="FILE", help="Write all to this file."),
        click.option("--to", metavar="FORMAT", help=text),
    )


report_option = click.option(
    "--report", metavar="FILE", help="Also write a page to send. It may show real sequences."
)
pattern_output_options = group(
    output_options(("table", "csv", "jsonl", "spmf", "parquet", "seqframe")), report_option
)


@contextmanager
def quiet_pipe() -> Iterator[None]:
    """Carry on without a word if the reader has had enough, as `head` does."""
    try:
        yield
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit


def _refuse_terminal(path: str | None, format: str | None) -> None:
    """Refuse to send a binary format to the screen."""
    if path is None and sys.stdout.isatty():
        raise OptionError(f"{format} is not text for a terminal. Add -o FILE.")


def _report_title() -> str | None:
    """The name, without its folder, of the file that the running command reads."""
    given = click.get_current_context().params
    return PurePath(given.get("file") or given.get("result") or "").name or None


@attrs.frozen
class PatternOutput:
    """Where patterns go: a file or standard output, and perhaps a report."""

    path: str | None = None
    format: str | None = None
    report: str | None = None

    @classmethod
    def take(cls, flags: dict[str, Any]) -> PatternOutput:
        """Remove -o, --to and any --report from `flags`."""
        return cls(flags.pop("output"), flags.pop("to"), flags.pop("report", None))

    @property
    def paths(self) -> list[str | None]:
        """Every file that may be written."""
        return [self.path, files.partial_of(self.path), self.report]

    @property
    def prints_table(self) -> bool:
        """Whether a table for people goes to standard output."""
        return self.path in (None, "-") and formats.format_of(None, self.format) == "table"

    def check(self) -> None:
        """Refuse, before any work, an unknown format or an unwritable path."""
        check_paths(self.paths)
        writer = formats.writer_for(self.path, self.format)
        if formats.declares(writer, "binary"):
            _refuse_terminal(self.path, self.format)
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

            page = Report(database, _report_title())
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


@attrs.frozen
class TableOutput:
    """Where a table goes: a file or standard output, and perhaps a report."""

    path: str | None
    format: str
    report: str | None = None

    @classmethod
    def take(
        cls, flags: dict[str, Any], choices: Sequence[str] = tables.TABLE_FORMATS
    ) -> TableOutput:
        """Remove -o, --to and any --report from `flags`, and refuse what could not be written."""
        path = flags.pop("output")
        format = tables.table_format(path, flags.pop("to"), choices)
        if format == "parquet":
            _refuse_terminal(path, format)
        output = cls(path, format, flags.pop("report", None))
        check_paths(output.paths)
        return output

    @property
    def paths(self) -> list[str | None]:
        """Every file that may be written."""
        return [self.path, self.report]

    def write(
        self,
        table: pl.DataFrame,
        legend: str = "",
        *,
        mark_utc: bool = False,
        for_people: tables.Layout | None = None,
    ) -> None:
        """Write the table. If it is for people, the legend goes to standard error."""
        with quiet_pipe():
            tables.write_table(
                table, self.path, self.format, mark_utc=mark_utc, for_people=for_people
            )
        if legend and len(table) and self.format == "table":
            click.echo(f"\n{legend}", err=True)

    def write_report(
        self, table: pl.DataFrame, mined: Patterns, data: Database, flags: Mapping[str, Any]
    ) -> None:
        """Write the page, if one is asked for. Of the `flags`, those that change a count apply."""
        if self.report is None:
            return
        keywords = {key: flags[key] for key in LookupKeywords.__annotations__ if key in flags}
        seqframe.report(table, self.report, data, mined=mined, title=_report_title(), **keywords)
