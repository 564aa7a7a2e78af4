"""How users name items: exactly, or by a wildcard after `glob:`."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Sequence
from typing import Any

from seqframe.errors import OptionError, suggest

GLOB = "glob:"


def is_wildcard(name: object) -> bool:
    """Whether a name is written as a wildcard, such as `glob:error*`."""
    return isinstance(name, str) and name.startswith(GLOB)


def matching_names(names: Sequence[Any], wanted: Any, holder: str = "The data") -> list[int]:
    """The places of the names that `wanted` stands for. It is an error if there is none.

    An equal name comes first, then one that is spelt the same ("7" names 7), then a wildcard.
    """
    if wanted in names:
        return [names.index(wanted)]
    spelt = [str(name) for name in names]
    if str(wanted) in spelt:
        return [spelt.index(str(wanted))]
    if is_wildcard(wanted):
        matches = re.compile(fnmatch.translate(wanted.removeprefix(GLOB))).match
        if places := [place for place, text in enumerate(spelt) if matches(text)]:
            return places
    raise OptionError(f"{holder} holds no item {wanted!r}.{suggest(wanted, names)}")
