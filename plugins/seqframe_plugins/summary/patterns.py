"""Patterns as tuples of codes, which a search can change at any place."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from seqframe.arrays import Array

Element: TypeAlias = tuple[int, ...]  # ascending codes
Pattern: TypeAlias = tuple[Element, ...]


def items_of(pattern: Pattern) -> list[int]:
    return [item for element in pattern for item in element]


def by_element(pattern: Pattern, rows: Array) -> list[Array]:
    """Cut an array with a row for each of a pattern's items into one for each element."""
    pieces, start = [], 0
    for element in pattern:
        pieces.append(rows[start : start + len(element)])
        start += len(element)
    return pieces


def contains(whole: Pattern, part: Pattern) -> bool:
    ahead = iter(whole)
    return all(any(set(element).issubset(other) for other in ahead) for element in part)


def one_less(pattern: Pattern) -> Iterator[Pattern]:
    """The pattern without each of its items in turn, if two or more remain."""
    if len(items_of(pattern)) <= 2:
        return
    for place, element in enumerate(pattern):
        for item in element:
            rest = tuple(other for other in element if other != item)
            yield tuple(filter(None, (*pattern[:place], rest, *pattern[place + 1 :])))
