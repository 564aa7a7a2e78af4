"""`seqframe rules`."""

from __future__ import annotations

import sys
from typing import Any

import click

import seqframe
from seqframe.cli.flags import time_limit_option, top_option
from seqframe.cli.flags.lookup import EPILOG, lookup_options, take_inputs
from seqframe.cli.flags.output import TableOutput, report_option
from seqframe.cli.progress import showing_rounds

_BRIEF = """\
followed: of the times the earlier steps happened, how many led to the last.
recall: the share of all the last step's events that the rule warned of.
lead_time: how long before them the first warning came, as a median.
end_lift: how much likelier the last step is after the others than after any event."""
_FULL = """\
confidence: of the sequences that hold the prefix, those that hold the rule.
end_confidence: of the events at which the prefix ends, those that the outcome follows.
lift, end_lift: each against the outcome's share of all sequences, and of all events.
recall: of the events that hold the outcome, those at which the rule ends.
lead_time: the median time to those from the earliest end of the prefix."""
_ORDER = "\norder_lift: against the same events shuffled. Near 1, the order means nothing."
_NOTHING = (
    "No rule is left. A rule has two or more steps, and meets --outcome and --min-confidence."
)


@click.command(epilog=EPILOG)
@click.option("--outcome", metavar="ITEM", multiple=True, help="The outcome holds one of these.")
@click.option(
    "--min-confidence", default="0", metavar="SHARE",
    help="The least confidence per sequence, as 0.7 or 70%.",
)  # fmt: skip
@click.option(
    "--brief/--full", default=None,
    help="The best warnings first, in a short table, or the highest end_confidence first, with "
    "every column [default: brief on a terminal].",
)  # fmt: skip
@top_option("Only the first N rules.")
@click.option("--shuffles", default=4, metavar="N", help="For order_lift, or 0 [default: 4].")
@click.option("--seed", default=0, metavar="N", help="Which shuffles are drawn.")
@time_limit_option
@lookup_options
@report_option
def command(outcome: tuple[str, ...], brief: bool | None, top: int | None, **flags: Any) -> None:
    """Read PATTERNS as rules "prefix, then last element", and measure them in FILE."""
    from seqframe.toolbox.views.text.rules import best_warnings_first, rules_text

    table = TableOutput.take(flags)
    if brief is None:
        brief = table.format == "table" and table.path is None and sys.stdout.isatty()
    patterns, database = take_inputs(flags, table.paths)
    with showing_rounds():
        found = seqframe.rules(patterns, database, outcome=outcome or None, **flags)
    order = _ORDER if flags["shuffles"] else ""
    if brief:
        table.write(
            best_warnings_first(found)[:top],
            _BRIEF + order,
            for_people=lambda rules, terminal: rules_text(rules, terminal and top is None),
        )
    else:
        table.write(found[:top], _FULL + order)
    if not len(found):
        click.echo(_NOTHING, err=True)
    if table.report:
        table.write_report(best_warnings_first(found)[:top], patterns, database, flags)
