"""`seqframe compare`."""

from __future__ import annotations

import shlex
import sys
import warnings
from typing import TYPE_CHECKING, Any

import click

from seqframe.cli.flags import named_values, take_given, threads_option
from seqframe.cli.flags.output import quiet_pipe
from seqframe.cli.flags.question import question_options, take_question
from seqframe.cli.flags.source import source_options, take_source
from seqframe.cli.paths import check_paths, files_among, files_read_for
from seqframe.errors import Interrupted, OptionError, SeqframeError
from seqframe.writing import files

if TYPE_CHECKING:
    from seqframe.toolbox.comparison import Row


@click.command()
@click.argument("file")
@click.option(
    "--with",
    "compositions",
    metavar="'[ALGORITHM] [FLAGS]'",
    multiple=True,
    required=True,
    help="A composition, such as gsp or 'spade --use pruned-list'. Repeat it for each.",
)
@click.option("--sweep", metavar="OPTION=A,B,...", help="A flag's name, or PLUGIN.OPTION.")
@click.option("--repeats", default=3, show_default=True, help="Timed runs for each row.")
@click.option("--time-limit", default="60", show_default=True, metavar="TIME", help="For one run.")
@click.option("-o", "--output", metavar="FILE", help="Write the table as CSV.")
@click.option("--plot", metavar="FILE", help="Draw time, memory and candidates (.svg, .png, .pdf).")
@threads_option
@source_options
@question_options
def command(
    file: str,
    compositions: tuple[str, ...],
    sweep: str | None,
    output: str | None,
    plot: str | None,
    **flags: Any,
) -> None:
    """Time several compositions over a sweep of an option, and check that their answers agree."""
    from seqframe.toolbox.comparison import compare
    from seqframe.toolbox.comparison.table import new_figure

    parsed = [_composition(text) for text in compositions]
    values = _sweep(sweep)
    source = take_source(flags)
    shared = _keywords(flags)
    inputs = [file, *_files_read([shared, *parsed], values or {})]
    check_paths([output, files.partial_of(output), plot], inputs)
    if plot:
        new_figure(plot)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The answers differ")
            comparison = compare(
                file, parsed, values, on_row=_announce, **shared, **source, **flags
            )
    except Interrupted as stop:
        partial = files.partial_of(output)
        stop.partial.to_csv(partial or output)
        if partial:
            click.echo(f"The rows until then are in {partial}.", err=True)
        raise
    with quiet_pipe():
        if output is not None or not sys.stdout.isatty():
            comparison.to_csv(output)
        if sys.stdout.isatty() and output != "-":
            click.echo(comparison)
    if plot:
        comparison.plot(plot)
    failures = [
        f"{row.composition} failed. {row.message}" for row in comparison if row.status == "failed"
    ]
    if comparison.disagreement or failures:
        raise SeqframeError(comparison.disagreement or failures[0])


@click.command(add_help_option=False)
@click.argument("name", required=False)
@threads_option
@question_options
def _composition_flags(name: str | None, **flags: Any) -> dict[str, Any]:
    return ({"algorithm": name} if name else {}) | _keywords(flags)


def _composition(text: str) -> dict[str, Any]:
    try:
        return _composition_flags.main(shlex.split(text), standalone_mode=False)
    except (ValueError, click.UsageError) as error:
        raise OptionError(f"--with {text!r} is not an algorithm and flags: {error}") from None


def _keywords(flags: dict[str, Any]) -> dict[str, Any]:
    return take_question(flags) | take_given(flags, ["threads"])


def _sweep(text: str | None) -> dict[str, list[Any]] | None:
    if text is None:
        return None
    option, values = named_values(text, "--sweep", "min-support=10%,5%,2%")
    switches = {"true": True, "false": False}
    return {option.lstrip("-").strip(): [switches.get(value.lower(), value) for value in values]}


def _files_read(questions: list[dict[str, Any]], sweep: dict[str, list[Any]]) -> list[str]:
    configs = [{"config": path} for path in sweep.get("config", ())]
    paths = files_among(sweep)
    for keywords in (*questions, *configs):
        paths += files_read_for(keywords)
    return paths


def _announce(row: Row) -> None:
    outcome = row.message or f"{row.patterns:,} patterns in {row.seconds:.3f} s"
    click.echo(f"{row.composition} at {row.value}: {outcome}", err=True)
