"""`seqframe summarise`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import seqframe
from seqframe.cli.flags import threads_option, time_limit_option
from seqframe.cli.flags.output import PatternOutput, pattern_output_options
from seqframe.cli.flags.question import compose_for, question_options, take_question
from seqframe.cli.flags.source import source_options
from seqframe.cli.progress import showing_rounds
from seqframe.errors import Stopped
from seqframe.results.numbers import amount

if TYPE_CHECKING:
    from seqframe.results.patterns import Patterns

_GAIN = "gain: how much a pattern explains that those above it do not, in bits."
_NOTHING = "No pattern is strong enough to list. For weaker ones, use `mine`, then `significance`."
_ONE_SEQUENCE = "A count is of sequences, and there is one. --counting cminwin counts occurrences."


@click.command()
@click.argument("file")
@click.option(
    "--top",
    type=click.IntRange(1),
    default=20,
    metavar="N",
    help="At most this many [default: 20].",
)
@question_options
@source_options
@pattern_output_options
@threads_option
@time_limit_option
def command(file: str, **flags: Any) -> None:
    """List the patterns that best describe FILE. It needs no threshold.

    Each explains something that those above it do not, and the list ends when no pattern is
    strong enough.
    """
    output = PatternOutput.take(flags)
    output.check()
    question = take_question(flags)
    _, source = compose_for(question, flags, output.paths, file)
    database = seqframe.read(file, **source)
    click.echo(_heading(database), err=True)
    try:
        with showing_rounds():
            summary = seqframe.summarise(database, **question, **flags)
    except Stopped as stop:
        output.write_partial(stop.partial)
        raise
    output.write(summary, database)
    if output.prints_table or not len(summary):
        click.echo(_footer(summary, database), err=True)
    for extra in summary.extras.values():
        click.echo(f"\n{extra}", err=True)


def _heading(database: seqframe.Database) -> str:
    sequences = amount(len(database), "sequence")
    heading = f"What is typical of {sequences} and {len(database.times):,} events"
    if tied := database.tied_rows:
        heading += f"\n{tied:,} rows that tie in time count as together (or use --ties order)"
    return heading


def _footer(summary: Patterns, database: seqframe.Database) -> str:
    if not len(summary):
        commonest = seqframe.describe(database).commonest()
        items = ", ".join(f"{item!r} ({events:,})" for item, events in commonest)
        return f"{_NOTHING}\nThe commonest items, with their events: {items}"
    if len(database) == 1 and summary.baseline == 1:
        return f"{_GAIN}\n{_ONE_SEQUENCE}"
    return _GAIN
