"""What the commands about given patterns share: their arguments and their flags."""

from __future__ import annotations

from typing import Any

import click

import seqframe
from seqframe.cli.flags import group, take_given, threads_option
from seqframe.cli.flags.output import output_options
from seqframe.cli.flags.question import keyword_option
from seqframe.cli.flags.source import source_options, take_source
from seqframe.cli.paths import check_paths, files_among, files_read_for
from seqframe.database.naming import is_wildcard
from seqframe.errors import OptionError, suggest
from seqframe.registry.options import CountingKeywords
from seqframe.writing.formats import names_result
from seqframe.writing.tables import TABLE_FORMATS

EPILOG = """PATTERNS is a file that `seqframe mine -o` wrote, or patterns such as 'a -> (b + c)'.
A .seqframe or .parquet file carries its ties, timing, scheme and taxonomy. Flags replace them."""


_HELP = {
    "counting": "A counting scheme.",
    "use": "Add a plugin.",
    "without": "Drop a saved part, as max-gap.",
}

lookup_options = group(
    click.argument("patterns", nargs=-1, required=True),
    click.argument("file"),
    *(keyword_option(keyword, _HELP.get(keyword)) for keyword in CountingKeywords.__annotations__),
    threads_option,
    source_options,
    output_options(TABLE_FORMATS),
)


def take_inputs(
    flags: dict[str, Any], outputs: list[str | None], *others: str
) -> tuple[seqframe.Patterns, seqframe.Database]:
    """Remove the arguments and input flags from `flags`, and read what they name.

    None of `outputs` may be one of those files, or of the `others` that the command reads.
    """
    from seqframe.toolbox.analysis.finding.lookup import RECORDS_NOTHING, as_patterns, read_for

    given, file = flags.pop("patterns"), flags.pop("file")
    flags |= take_given(flags, CountingKeywords.__annotations__)
    saved = [each for each in given if names_result(each)]
    if saved and len(given) > 1:
        raise OptionError(f"Give {saved[0]} alone, or patterns as text, and then the data's file.")
    patterns = as_patterns(saved[0] if saved else given)
    recorded = files_among(patterns.config.get("parts"))
    check_paths(outputs, [*saved, file, *files_read_for(flags), *recorded, *others])
    database = read_for(patterns, file, flags, take_source(flags))
    if saved and not patterns.config:
        click.echo(f"{saved[0]} {RECORDS_NOTHING}, so only the flags apply.", err=True)
    if not saved and not set(patterns.names) <= set(database.names):
        _mention_unknown(patterns, database, flags)
    return patterns, database


def _mention_unknown(
    patterns: seqframe.Patterns, database: seqframe.Database, flags: dict[str, Any]
) -> None:
    """Name the items that neither the data nor a taxonomy holds, as they may be mistyped."""
    from seqframe.toolbox.analysis.finding.lookup import Lookup

    counting = {key: flags[key] for key in CountingKeywords.__annotations__ if key in flags}
    held = set(map(str, Lookup.start(patterns[:0], database, counting).run.database.names))
    for name in patterns.names:
        if str(name) not in held and not is_wildcard(name):
            click.echo(f"The data holds no item {name!r}.{suggest(name, held)}", err=True)
