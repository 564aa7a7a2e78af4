"""`seqframe match`."""

from __future__ import annotations

from typing import Any

import click

import seqframe
from seqframe.cli.flags import top_option
from seqframe.cli.flags.lookup import EPILOG, lookup_options, take_inputs
from seqframe.cli.flags.output import PatternOutput, TableOutput


@click.command(epilog=EPILOG)
@click.option("--count", is_flag=True, help="Count the patterns, and list no occurrence.")
@click.option(
    "--per-sequence", type=int, default=1, metavar="N",
    help="List up to N occurrences in each sequence [default: the earliest].",
)  # fmt: skip
@top_option("Only the first N patterns.")
@lookup_options
def command(count: bool, per_sequence: int, top: int | None, **flags: Any) -> None:
    """List the sequences of FILE that hold PATTERNS and at which times, or count them."""
    if count:
        output = PatternOutput.take(flags)
        output.check()
        patterns, database = take_inputs(flags, output.paths)
        output.write(seqframe.count(patterns[:top], database, **flags))
    else:
        table = TableOutput.take(flags)
        patterns, database = take_inputs(flags, [table.path])
        table.write(seqframe.match(patterns[:top], database, per_sequence=per_sequence, **flags))
