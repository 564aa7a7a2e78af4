"""`seqframe contrast`."""

from __future__ import annotations

import os
from typing import Any

import attrs
import click

import seqframe
from seqframe.cli.flags import group as together
from seqframe.cli.flags import take_given, top_option
from seqframe.cli.flags.chance import P_VALUE, chance_options
from seqframe.cli.flags.lookup import EPILOG, lookup_options, take_inputs
from seqframe.cli.flags.output import TableOutput, report_option
from seqframe.cli.flags.question import compose_for, keyword_option
from seqframe.cli.flags.source import take_source
from seqframe.cli.progress import showing_rounds
from seqframe.errors import OptionError
from seqframe.registry.options import OPTIONS, CountingKeywords

_LEGEND = "difference, ratio: the support in `group` against that in all other groups together."
_SEARCH_LEGEND = """\
inside, outside: the share of sequences that hold the pattern, in the group and in all the others.
Patterns that only restate these are left out."""

# The flags of `mine` that guide the search. A contrast does its own ranking.
_OTHERS = (*CountingKeywords.__annotations__, "group", "target", "top_k", "by", "at_least")
_DEBUGGING = ("non_generators", "trace")
_SEARCH = ["min_support", "algorithm", "config"]
_SEARCH += [keyword for keyword in OPTIONS if keyword not in (*_OTHERS, *_DEBUGGING)]


@click.command(epilog=EPILOG)
@click.option("--group", metavar="COL", help="The column of labels, in FILE or else in TABLE.")
@click.option("--groups", metavar="TABLE", help="Sequence ids and their labels, if not in FILE.")
@click.option("--groups-id", metavar="COL", help="The column of ids in TABLE, if in doubt.")
@click.option("--target", metavar="LABEL", help="Set this group against the others.")
@top_option("Only the N patterns with the largest difference.")
@chance_options
@lookup_options
@report_option
@together(*map(keyword_option, _SEARCH))
def command(groups: str | None, groups_id: str | None, top: int | None, **flags: Any) -> None:
    """Find what sets the groups of FILE's sequences apart, or compare PATTERNS between them."""
    from seqframe.reading import read_table
    from seqframe.toolbox.analysis.chance.replay import with_search_columns

    table = TableOutput.take(flags)
    question = take_given(flags, _SEARCH)
    if groups is None:
        if flags["group"] is None:
            raise OptionError("Name FILE's column of labels with --group, or give --groups TABLE.")
        flags["keep"] += (flags["group"],)
    file, source = flags["file"], take_source(dict(flags))
    tables = [] if groups is None else [groups]
    searches = not flags["patterns"]
    if searches:
        patterns, database = _take_data(flags, question, table.paths, tables)
    else:
        patterns, database = take_inputs(flags, table.paths, *tables)
        database = with_search_columns(patterns, file, database, flags, source, grouped=True)
    labels: Any = groups
    if groups and os.path.realpath(groups) == os.path.realpath(file):  # the log holds its labels
        labels, groups_id = read_table(file, **source), groups_id or source.get("sequence")
    given, ids = None if searches else patterns, groups_id if groups else None
    with showing_rounds():
        found = seqframe.contrast(given, database, labels, sequence=ids, **question, **flags)
    on_chance = f"\n{P_VALUE}" if flags["shuffles"] else ""
    if not searches:
        table.write(found[:top], _LEGEND + on_chance)
    else:
        from seqframe.toolbox.views.text.differences import difference_text

        table.write(found[:top], _SEARCH_LEGEND + on_chance, for_people=difference_text)
    table.write_report(found[:top], patterns, database, flags)


# Without patterns, the command searches.
next(each for each in command.params if each.name == "patterns").required = False


def _take_data(
    flags: dict[str, Any], question: dict[str, Any], outputs: list[str | None], others: list[str]
) -> tuple[seqframe.Patterns, seqframe.Database]:
    """As `take_inputs`, for a search. The patterns are none, and only carry its settings."""
    del flags["patterns"]
    file = flags.pop("file")
    counting = take_given(flags, CountingKeywords.__annotations__)
    flags |= counting
    engine, source = compose_for(question | counting, flags, outputs, file, *others)
    settings = attrs.evolve(seqframe.Patterns.from_elements([]), parts=tuple(engine.parts))
    return settings, seqframe.read(file, **source)
