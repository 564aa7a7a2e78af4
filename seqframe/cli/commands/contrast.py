"""`seqframe contrast`."""

from __future__ import annotations

import os
from typing import Any

import click

import seqframe
from seqframe.cli.flags import top_option
from seqframe.cli.flags.lookup import EPILOG, lookup_options, take_inputs
from seqframe.cli.flags.output import TableOutput
from seqframe.cli.flags.source import take_source

_LEGEND = "difference, ratio: the support in `group` against that in all other groups together."


@click.command(epilog=EPILOG)
@click.option("--groups", metavar="TABLE", required=True, help="Sequence ids, and their labels.")
@click.option(
    "--group", metavar="COL", help="The column of labels [default: 'group', or the only other]."
)
@click.option("--groups-id", metavar="COL", help="The column of ids in TABLE, if in doubt.")
@click.option("--target", metavar="LABEL", help="Set this group against the others.")
@top_option("Only the N patterns with the largest difference.")
@lookup_options
def command(groups: str, groups_id: str | None, top: int | None, **flags: Any) -> None:
    """Compare the support of PATTERNS between groups of FILE's sequences."""
    from seqframe.reading import read_table

    table = TableOutput.take(flags)
    file, source = flags["file"], take_source(dict(flags))
    patterns, database = take_inputs(flags, [table.path], groups)
    labels: Any = groups
    if os.path.realpath(groups) == os.path.realpath(file):  # the log holds its own labels
        labels, groups_id = read_table(file, **source), groups_id or source.get("sequence")
    found = seqframe.contrast(patterns, database, labels, sequence=groups_id, **flags)
    table.write(found[:top], _LEGEND)
