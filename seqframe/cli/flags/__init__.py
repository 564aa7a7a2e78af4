"""Flags that commands share.

Each module has a decorator that adds a group of flags, and a `take` that removes their values from
the command's `**flags`. What is left there can be passed on as keywords.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import click

from seqframe.errors import OptionError

Flags: TypeAlias = Callable[[Any], Any]  # a decorator that adds flags to a command

threads_option = click.option(
    "--threads", metavar="N", help="Threads to use [default: every core]."
)
time_limit_option = click.option(
    "--time-limit", metavar="TIME", help="Stop with an error after this: 90 or 5m."
)


def top_option(text: str) -> Flags:
    """Add --top, with this help."""
    return click.option("--top", type=click.IntRange(1), metavar="N", help=text)


def group(*members: Flags) -> Flags:
    """One decorator for all of these, which `--help` lists in this order."""

    def add(command: Any) -> Any:
        for member in reversed(members):
            command = member(command)
        return command

    return add


def flag_for(keyword: str) -> str:
    """`--max-gap` for `max_gap`."""
    return "--" + keyword.replace("_", "-")


def named_values(text: str, flag: str, example: str) -> tuple[str, list[str]]:
    """The parts of a flag's NAME=A,B,..."""
    name, _, listed = text.partition("=")
    values = [value.strip() for value in listed.split(",")]
    if not all(values):
        raise OptionError(f"{flag} is {text!r}. Write it as in {flag} {example}.")
    return name, values


def take_given(flags: dict[str, Any], keywords: Iterable[str]) -> dict[str, Any]:
    """Remove these from `flags`, and return the ones that the user gave."""
    values = {keyword: flags.pop(keyword) for keyword in keywords}
    return {
        key: value
        for key, value in values.items()
        if value not in (None, ()) and value is not False
    }
