"""`seqframe significance`."""

from __future__ import annotations

from typing import Any

import click

import seqframe
from seqframe.cli.flags import top_option
from seqframe.cli.flags.chance import P_VALUE, chance_options
from seqframe.cli.flags.lookup import EPILOG, lookup_options, take_inputs
from seqframe.cli.flags.output import TableOutput, report_option
from seqframe.cli.flags.source import take_source
from seqframe.cli.progress import showing_rounds

_LEGEND = f"""\
expected: the mean count once each sequence's events are shuffled. ratio: count over expected.
{P_VALUE}"""


@click.command(epilog=EPILOG)
@top_option("Only the N patterns that are least likely to be chance.")
@chance_options
@lookup_options
@report_option
def command(top: int | None, **flags: Any) -> None:
    """Test whether PATTERNS are commoner in FILE than if its order meant nothing."""
    from seqframe.toolbox.analysis.chance.replay import with_search_columns

    table = TableOutput.take(flags)
    file, source = flags["file"], take_source(dict(flags))
    patterns, database = take_inputs(flags, table.paths)
    database = with_search_columns(patterns, file, database, flags, source)
    with showing_rounds():
        found = seqframe.significance(patterns, database, **flags)
    table.write(found[:top], _LEGEND if flags["shuffles"] else "")
    table.write_report(found[:top], patterns, database, flags)
