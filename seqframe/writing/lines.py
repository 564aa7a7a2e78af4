"""Patterns as lines of text, for the formats that give each a line."""

from __future__ import annotations

from collections.abc import Iterable
from typing import IO

from seqframe.notation import Style
from seqframe.results.patterns import Patterns
from seqframe.results.spelling import Around, lines


def write_lines(file: IO[bytes], batches: Iterable[Patterns], style: Style, around: Around) -> None:
    """Write each pattern in UTF-8, between the two texts that `around(count, support)` gives."""
    for chunk in lines(batches, style, around):
        file.write(chunk)
