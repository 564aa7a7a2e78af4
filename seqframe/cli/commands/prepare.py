"""`seqframe prepare`."""

from __future__ import annotations

from typing import Any

import click
from click import option

from seqframe.cli.flags import take_given
from seqframe.cli.flags.output import TableOutput, output_options
from seqframe.cli.flags.source import source_options, take_source
from seqframe.cli.paths import check_paths
from seqframe.errors import OptionError
from seqframe.results.numbers import amount
from seqframe.writing.tables import DATA_FORMATS


@click.command()
@click.argument("file")
@option("--path", metavar="COL", help="Each cell is a sequence, as a > b or a list.")
@option("--path-separator", metavar="TEXT", help="What parts its steps, if in doubt.")
@option("--states", metavar="COL..COL", multiple=True, help="The columns, one for each period.")
@option("--filter", metavar="CONDITION", multiple=True, help="Such as 'Quantity > 0'.")
@option("--discretise", is_flag=True, help="Turn numeric columns into items such as AAPL=up.")
@option("--column", "columns", metavar="COL", multiple=True, help="Discretise only these.")
@option("--bins", metavar="N", type=int, help="How many bins [default: 3].")
@option("--edges", metavar="X,Y,...", help="The bins' edges, in place of --bins.")
@option("--labels", metavar="A,B,...", help="The bins' names.")
@option("--method", metavar="quantile|width", help="Bins of equal frequency, or of equal width.")
@option("--change", metavar="absolute|relative", help="Bin the step from the previous reading.")
@option("--save-bins", metavar="FILE", help="Keep the bins for other data.")
@option("--load-bins", metavar="FILE", help="Discretise with saved bins.")
@option("--session-gap", metavar="TIME", help="Start a sequence after more idle time than this.")
@option("--period", metavar="TIME", help="Start a sequence at each multiple of this.")
@option("--before", metavar="ITEM", multiple=True, help="Cut the windows before this item.")
@option("--lookback", metavar="TIME", help="The length of those windows.")
@option("--controls", default=0, metavar="N", help="Add N control windows for each.")
@option("--seed", default=0, metavar="N", help="Which control windows are drawn.")
@option("--first-value", metavar="COL", multiple=True, help="Keep each sequence's first of these.")
@option("--last-value", metavar="COL", multiple=True, help="Keep each sequence's last of these.")
@option("--outcome", metavar="ITEM", multiple=True, help="Label by this item, and cut it off.")
@option("--outcome-as", metavar="LABEL", help="One label for all those items.")
@option("--round", metavar="TIME", help="Round times down, such as to 1d.")
@option(
    "--time-zone", metavar="NAME", help="Where the days of --filter, --period and --round begin."
)
@option("--merge-runs", is_flag=True, help="Drop each event that repeats the one before.")
@option("--first-events", metavar="N", type=int, help="Keep each sequence's first N events.")
@option("--first-span", metavar="TIME", help="Keep each sequence's start, such as 2d.")
@option("--ongoing", is_flag=True, help="Keep only the sequences that go on past that cut.")
@option("--number", is_flag=True, help="Number each sequence's times 1, 2, 3.")
@option("--number-shared", is_flag=True, help="Number the times of all sequences together.")
@option("--order-ties", is_flag=True, help="Number the rows, so that ties follow each other.")
@source_options
@output_options(DATA_FORMATS)
def command(file: str, **flags: Any) -> None:
    """Turn FILE into an event log. The steps run in the order of their flags here."""
    from seqframe.toolbox.preparation import prepare

    check_paths([flags["output"], flags["save_bins"]], [file, flags["load_bins"]])
    output = TableOutput.take(flags, DATA_FORMATS)
    source = take_source(flags)
    flags["discretise"] = _take_discretiser(flags)
    if flags.pop("number_shared"):
        flags["number"] = "shared"
    log = prepare(file, **flags, **source)
    output.write(log, mark_utc=True)
    sequences = amount(log["sequence"].n_unique(), "sequence")
    click.echo(f"{amount(len(log), 'row')} in {sequences}", err=True)


def _take_discretiser(flags: dict[str, Any]) -> Any:
    from seqframe.toolbox.preparation import Discretiser

    given = take_given(flags, ["columns", "bins", "edges", "labels", "method", "change"])
    if saved := flags.pop("load_bins"):
        if given:
            raise OptionError("--load-bins settles the columns and bins, so give no other.")
        return Discretiser.load(saved)
    if "edges" in given:
        if "bins" in given:
            raise OptionError("Give --bins or --edges, not both.")
        given["bins"] = given.pop("edges").split(",")
    if "labels" in given:
        given["labels"] = [label.strip() for label in given["labels"].split(",")]
    return Discretiser(**given) if given or flags["discretise"] else None
