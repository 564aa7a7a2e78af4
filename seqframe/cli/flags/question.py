"""The flags that state a question, shared by every command that composes an engine."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import click

import seqframe
from seqframe.cli.flags import Flags, flag_for, group, take_given
from seqframe.cli.flags.source import take_source
from seqframe.cli.paths import check_paths, files_read_for
from seqframe.registry.options import DEFAULTS, OPTIONS

# The metavar and help of the keywords that are not one plugin's option.
_COMPOSITION = {
    "min_support": ("COUNT|SHARE", "A count (20) or a share (5% or 0.05)."),
    "algorithm": ("NAME", f"An algorithm plugin [default: {DEFAULTS['algorithm']}]."),
    "counting": ("NAME", f"A scheme [default: {DEFAULTS['counting scheme']}]."),
    "use": ("NAME[:KEY=VALUE,...]", "Add a plugin, or swap it in."),
    "without": ("NAME", "Leave a part out of the algorithm's recipe."),
    "config": ("FILE", "A TOML file that names parts and their options."),
}
_REPEATED = ("use", "without")
_KEYWORDS = [*_COMPOSITION, *OPTIONS]


def keyword_option(keyword: str, text: str | None = None) -> Flags:
    """Add the flag for a keyword of `seqframe.mine`, perhaps with another help."""
    flag = flag_for(keyword)
    if keyword in _COMPOSITION:
        metavar, usual = _COMPOSITION[keyword]
        return click.option(
            flag, metavar=metavar, multiple=keyword in _REPEATED, help=text or usual
        )
    option = OPTIONS[keyword]
    return click.option(
        flag,
        metavar=option.metavar,
        multiple=option.kind == "repeated",
        is_flag=option.kind == "flag",
        help=text or option.help,
    )


question_options = group(*map(keyword_option, _KEYWORDS))


def take_question(flags: dict[str, Any]) -> dict[str, Any]:
    """Remove those flags from `flags`, and return the ones that were given as keywords."""
    return take_given(flags, _KEYWORDS)


def compose_for(
    question: dict[str, Any], flags: dict[str, Any], outputs: Iterable[str | None], *inputs: str
) -> tuple[seqframe.Engine, dict[str, Any]]:
    """The engine, and the keywords of `read` for its data, which are removed from `flags`.

    None of `outputs` may be one of the `inputs`, or a file that the question names.
    """
    from seqframe.api.data import keeping

    check_paths(outputs, [*inputs, *files_read_for(question)])
    engine = seqframe.compose(**question)
    return engine, keeping(engine.columns, take_source(flags))
