"""Every error that seqframe raises on purpose."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

__all__ = ["suggest"]  # The errors are offered by `seqframe` itself.


class SeqframeError(Exception):
    """The base of all errors. Its message names the cause, the place and the remedy."""


class InputError(SeqframeError, ValueError):
    """The data is missing, malformed, ambiguous or past a stated limit."""


class OptionError(SeqframeError, ValueError):
    """The question has no defined answer: an option is unknown, invalid or contradictory."""


class PluginError(SeqframeError):
    """A plugin cannot be loaded, raised, or broke a hook's contract."""


class Stopped(SeqframeError):
    """The run ended early. `partial` holds the `Patterns` found until then."""

    partial: Any = None


class Interrupted(Stopped, KeyboardInterrupt):
    """The run was stopped by Ctrl-C."""


def suggest(name: object, known: Iterable[object]) -> str:
    """A sentence that offers the known names nearest to a mistyped one, or nothing."""
    spellings = {str(each).casefold(): each for each in known}
    wanted = str(name).casefold()
    qualified = sorted(each for each in spellings if each.endswith(f":{wanted}"))  # as level:name
    near = qualified[:3] or get_close_matches(wanted, spellings)
    return f" Did you mean {' or '.join(repr(spellings[n]) for n in near)}?" if near else ""
