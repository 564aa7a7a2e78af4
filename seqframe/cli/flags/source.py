"""The flags that say how to read a file, shared by every command that reads one."""

from __future__ import annotations

from typing import Any

import click

from seqframe.cli.flags import Flags, flag_for, group
from seqframe.errors import OptionError

# fmt: off
_FLAGS: dict[str, dict[str, Any]] = {
    "sequence": {"metavar": "COL", "help": "The column that says whose event a row is."},
    "time": {"metavar": "COL", "multiple": True, "help": "The time column. Repeat to join two."},
    "item": {"metavar": "COL", "multiple": True, "help": "The item column. Repeat to join two."},
    "keep": {"metavar": "COL", "multiple": True, "help": "A further column to keep. Repeat it."},
    "since": {"metavar": "TIME", "help": "Read only the events at this time or later."},
    "until": {"metavar": "TIME", "help": "Read only the events before this time."},
    "one_stream": {"is_flag": True, "help": "The whole table is one sequence."},
    "untimed": {"is_flag": True, "help": "Take each sequence's rows in the file's order."},
    "ties": {"metavar": "together|order", "help": "Whether rows with one time are one event."},
    "format": {"metavar": "FORMAT[:KEY=VALUE,...]", "help": "The input format, if in doubt."},
    "missing": {"metavar": "error|drop|name", "help": "For rows with no sequence, time or item."},
    "date_order": {"metavar": "dmy|mdy|ymd", "help": "What 01/02/03 means."},
    "time_format": {"metavar": "FORMAT", "help": "A strptime format, or 'number'."},
    "decimal": {"metavar": ".|,", "help": "The decimal mark, if in doubt."},
    "separator": {"metavar": "CHAR", "help": "What separates cells, or items in a line."},
    "encoding": {"metavar": "NAME", "help": "The text's encoding [default: utf-8]."},
    "sheet": {"metavar": "NAME", "help": "The sheet of a workbook."},
}
# fmt: on


def _option(keyword: str) -> Flags:
    flag = "--from" if keyword == "format" else flag_for(keyword)
    return click.option(flag, keyword, **_FLAGS[keyword])


source_options = group(*map(_option, _FLAGS))


def take_source(flags: dict[str, Any]) -> dict[str, Any]:
    """Remove those flags from `flags`, and return the ones that were given as keywords."""
    values = {keyword: flags.pop(keyword) for keyword in _FLAGS}
    given = {keyword: value for keyword, value in values.items() if value}
    for role in ("time", "item"):
        if len(given.get(role, ())) == 1:
            given[role] = given[role][0]
    for switch, role in ("one_stream", "sequence"), ("untimed", "time"):
        if given.pop(switch, False):
            if role in given:
                raise OptionError(f"Give --{role} or {flag_for(switch)}, not both.")
            given[role] = False
    return given
