"""Results as SPMF writes them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import IO

import attrs

from seqframe import InputError, Item, Patterns, hookimpl, writing
from seqframe.notation import Style, literal, word


@attrs.frozen
class SpmfFormat:
    """SPMF's output: `1 2 -1 3 -1 #SUP: 2`."""

    thread_safe = True

    @hookimpl
    def write_patterns(self, batches: Iterable[Patterns], file: IO[bytes]) -> None:
        closed = "", " -1"
        style = Style(_spmf_name, " ", " ", around_one=closed, around_several=closed)
        writing.write_lines(file, batches, style, lambda count, _: ("", f" #SUP: {count}\n"))


def _spmf_name(name: Item) -> str:
    if name == -1:
        raise InputError("SPMF ends an element with -1, which is an item here. Use another format.")
    return literal(name) if str(name).startswith("#") else word(name)
