"""Results as SPMF writes them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import IO

import attrs

from seqframe import InputError, Item, Patterns, hookimpl, writing
from seqframe.notation import Style, literal, word

_TAGS = {"utility": "UTIL"}  # where SPMF's is not the name in capitals


@attrs.frozen
class SpmfFormat:
    """SPMF's output: `1 2 -1 3 -1 #SUP: 2`, and `#UTIL: 45` or the like for each measure."""

    thread_safe = True

    @hookimpl
    def write_patterns(self, batches: Iterable[Patterns], file: IO[bytes]) -> None:
        closed = "", " -1"
        style = Style(_spmf_name, " ", " ", around_one=closed, around_several=closed)
        first, batches = writing.peek(batches)
        tags = [_TAGS.get(name) or word(name.upper()) for name in first.measures]

        def around(count: float, _: float | None, measures: Mapping[str, float]) -> tuple[str, str]:
            tail = f" #SUP: {writing.in_full(count)}"
            for tag, value in zip(tags, measures.values(), strict=True):
                tail += f" #{tag}: {writing.in_full(value)}"
            return "", f"{tail}\n"

        writing.write_lines(file, batches, style, around)


def _spmf_name(name: Item) -> str:
    if name == -1:
        raise InputError("SPMF ends an element with -1, which is an item here. Use another format.")
    return literal(name) if str(name).startswith("#") else word(name)
