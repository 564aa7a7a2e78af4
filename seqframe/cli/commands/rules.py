"""`seqframe rules`."""

from __future__ import annotations

from typing import Any

import click

import seqframe
from seqframe.cli.flags import top_option
from seqframe.cli.flags.lookup import EPILOG, lookup_options, take_inputs
from seqframe.cli.flags.output import TableOutput

_LEGEND = """\
confidence: of the sequences that hold the prefix, those that hold the rule.
end_confidence: of the events at which the prefix ends, those that the outcome follows.
lift, end_lift: each against the outcome's share of all sequences, and of all events.
These count sequences and events, whatever the counting scheme."""


@click.command(epilog=EPILOG)
@click.option("--outcome", metavar="ITEM", multiple=True, help="The outcome holds one of these.")
@click.option(
    "--min-confidence", default="0", metavar="SHARE",
    help="The least confidence per sequence, as 0.7 or 70%.",
)  # fmt: skip
@top_option("Only the N rules with the highest end_confidence.")
@lookup_options
def command(outcome: tuple[str, ...], top: int | None, **flags: Any) -> None:
    """Read PATTERNS as rules "prefix, then last element", and measure them in FILE."""
    table = TableOutput.take(flags)
    patterns, database = take_inputs(flags, [table.path])
    found = seqframe.rules(patterns, database, outcome=outcome or None, **flags)
    table.write(found[:top], _LEGEND)
