"""`seqframe contrast`."""

from __future__ import annotations

from typing import Any

import click

import seqframe
from seqframe.cli.lookup import EPILOG, TableOutput, lookup_options, take_inputs

_LEGEND = "difference, ratio: the support in `group` against that in all other groups together."


@click.command(epilog=EPILOG)
@click.option("--groups", metavar="TABLE", required=True, help="Sequence ids, and their labels.")
@click.option(
    "--group", metavar="COL", help="The column of labels [default: 'group', or the only other]."
)
@click.option("--target", metavar="LABEL", help="Set this group against the others.")
@lookup_options
def command(groups: str, **flags: Any) -> None:
    """Compare the support of PATTERNS between groups of FILE's sequences."""
    table = TableOutput(flags, groups)
    patterns, database = take_inputs(flags)
    table.write(seqframe.contrast(patterns, database, groups, **flags), _LEGEND)
