"""`seqframe steps`."""

from __future__ import annotations

from typing import Any

import click

import seqframe
from seqframe.cli.flags import time_limit_option, top_option
from seqframe.cli.flags.lookup import EPILOG, lookup_options, take_inputs
from seqframe.cli.flags.output import TableOutput, report_option
from seqframe.cli.progress import showing_rounds

_LEGEND = """\
sequences: those that get this far, with or without other events in between.
share: of those at the step before, or at step 1 of all.
median_wait, p90_wait: half, and nine in ten, get here from the step before
within this time."""


@click.command(epilog=EPILOG)
@top_option("Only the first N patterns [default: all, or 4 on a terminal].")
@time_limit_option
@lookup_options
@report_option
def command(top: int | None, **flags: Any) -> None:
    """Show how many of FILE's sequences get to each step of PATTERNS, and how long they wait."""
    from seqframe.toolbox.views.text.steps import funnel_text

    table = TableOutput.take(flags)
    patterns, database = take_inputs(flags, table.paths)
    with showing_rounds():
        found = seqframe.steps(patterns[:top], database, **flags)
    table.write(
        found,
        _LEGEND,
        for_people=lambda rows, terminal: funnel_text(rows, terminal and top is None),
    )
    table.write_report(found, patterns, database, flags)
