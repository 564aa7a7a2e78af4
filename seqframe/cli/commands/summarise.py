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
from seqframe.toolbox.analysis.summarise import REFUSED

if TYPE_CHECKING:
    from seqframe.results.patterns import Patterns

_GAIN = "gain: how much a pattern explains that those above it do not, in bits."
_NOTHING = "No pattern is strong enough to list."
_NOTHING_ASKED_FOR = "No pattern that meets these options is strong enough to list."
_OTHERS = "To look for rare or weak ones, use `mine --top-k 1000`, then `significance`."
_FULL = "The list is full, and there may be more. Raise --top to see them."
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
        click.echo(_footer(summary, database, question, flags["top"]), err=True)
    for extra in summary.extras.values():
        click.echo(f"\n{extra}", err=True)


# The help leaves out the flags that a summary only refuses.
for _flag in command.params:
    if isinstance(_flag, click.Option):
        _flag.hidden = _flag.name in REFUSED


def _heading(database: seqframe.Database) -> str:
    sequences = amount(len(database), "sequence")
    heading = f"What is typical of {sequences} and {len(database.times):,} events"
    if tied := database.tied_rows:
        heading += f"\n{tied:,} rows that tie in time count as together (or use --ties order)"
    return heading


def _footer(
    summary: Patterns, database: seqframe.Database, question: dict[str, Any], top: int
) -> str:
    if not len(summary) and question:
        return f"{_NOTHING_ASKED_FOR}\n{_OTHERS}"
    if not len(summary):
        commonest = seqframe.describe(database).commonest()
        items = ", ".join(f"{item!r} ({events:,})" for item, events in commonest)
        return f"{_NOTHING} The commonest items, with their events: {items}\n{_OTHERS}"
    lines = [_GAIN]
    if len(summary) == top:
        lines.append(_FULL)
    if len(database) == 1 and summary.baseline == 1:
        lines.append(_ONE_SEQUENCE)
    return "\n".join(lines)
