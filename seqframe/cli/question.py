"""The flags that state a question, shared by every command that composes an engine."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click

from seqframe.registry.options import DEFAULTS, OPTIONS

Command = TypeVar("Command", bound=Callable[..., Any])

_COMPOSITION = [
    ("--min-support", "COUNT|SHARE", False, "A count (20) or a share (5% or 0.05)."),
    ("--algorithm", "NAME", False, f"An algorithm plugin [default: {DEFAULTS['algorithm']}]."),
    ("--counting", "NAME", False, f"A scheme [default: {DEFAULTS['counting scheme']}]."),
    ("--use", "NAME[:KEY=VALUE,...]", True, "Add a plugin, or swap it in."),
    ("--without", "NAME", True, "Leave a part out of the algorithm's recipe."),
    ("--config", "FILE", False, "A TOML file that names parts and their options."),
]
KEYWORDS = [*(flag[2:].replace("-", "_") for flag, *_ in _COMPOSITION), *OPTIONS]


def question_options(command: Command) -> Command:
    """Add a flag for each keyword of `seqframe.mine` that changes the question or its engine."""
    for keyword, option in reversed(OPTIONS.items()):
        command = click.option(
            f"--{keyword.replace('_', '-')}",
            metavar=option.metavar,
            multiple=option.kind == "repeated",
            is_flag=option.kind == "flag",
            help=option.help,
        )(command)
    for flag, metavar, multiple, text in reversed(_COMPOSITION):
        command = click.option(flag, metavar=metavar, multiple=multiple, help=text)(command)
    return command


def take_question(flags: dict[str, Any]) -> dict[str, Any]:
    """Remove those flags from `flags`, and return the ones that were given as keywords."""
    values = {keyword: flags.pop(keyword) for keyword in KEYWORDS}
    return {key: value for key, value in values.items() if value not in (None, (), False)}
