"""`seqframe match`."""

from __future__ import annotations

from typing import Any

import click

import seqframe
from seqframe.cli.flags import time_limit_option, top_option
from seqframe.cli.flags.lookup import EPILOG, lookup_options, take_inputs
from seqframe.cli.flags.output import PatternOutput, TableOutput
from seqframe.cli.progress import showing_rounds


@click.command(epilog=EPILOG)
@click.option("--count", is_flag=True, help="Count the patterns, and list no occurrence.")
@click.option(
    "--per-sequence", type=int, default=1, metavar="N",
    help="List up to N occurrences in each sequence [default: the earliest].",
)  # fmt: skip
@top_option("Only the first N patterns.")
@time_limit_option
@lookup_options
def command(
    count: bool, per_sequence: int, top: int | None, time_limit: str | None, **flags: Any
) -> None:
    """List the sequences of FILE that hold PATTERNS and at which times, or count them."""
    if count:
        output = PatternOutput.take(flags)
        output.check()
        patterns, database = take_inputs(flags, output.paths)
        with showing_rounds():
            counted = seqframe.count(patterns[:top], database, time_limit=time_limit, **flags)
        output.write(counted)
    else:
        table = TableOutput.take(flags)
        patterns, database = take_inputs(flags, [table.path])
        with showing_rounds():
            matches = seqframe.match(
                patterns[:top], database, per_sequence=per_sequence, time_limit=time_limit, **flags
            )
        table.write(matches)
