"""Patterns as lines of text, for the formats that give each a line."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO

from seqframe.notation import Style
from seqframe.results.numbers import in_brief as in_brief
from seqframe.results.numbers import in_full as in_full
from seqframe.results.patterns import Patterns
from seqframe.results.spelling import Around, lines


def peek(batches: Iterable[Patterns]) -> tuple[Patterns, Iterator[Patterns]]:
    """The first batch, which shows what columns they all have, and all the batches."""
    rest = iter(batches)
    first = next(rest, Patterns.from_elements([]))
    return first, chain([first], rest)


def write_lines(file: IO[bytes], batches: Iterable[Patterns], style: Style, around: Around) -> None:
    """Write each pattern in UTF-8, between the two texts of `around(count, support, measures)`."""
    for chunk in lines(batches, style, around):
        file.write(chunk)  # `writelines` would pass by a subclass's own `write`.
