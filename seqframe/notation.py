"""Patterns as text that parses back, whatever their items' names hold.

The papers' notation is `<a (b c) d>`. For people it is `a -> (b + c) -> d`.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

import attrs

from seqframe.errors import InputError

if TYPE_CHECKING:
    from seqframe.batch import Elements
    from seqframe.database import Item

__all__ = [
    "ARROWS",
    "BRACKETS",
    "LEGEND",
    "Style",
    "literal",
    "parse",
    "printable",
    "read_name",
    "show",
    "word",
]

_WORD = r'(?:(?!->)[^\s<>()+,"\\→])+'
_WORDS = rf"{_WORD}(?: {_WORD})*"
_NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?"
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_is_word, _are_words, _is_number = (re.compile(p).fullmatch for p in (_WORD, _WORDS, _NUMBER))


def printable(text: str) -> str:
    """Text with each control or invisible character as its JSON escape."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)


def literal(name: Item) -> str:
    """A name as JSON."""
    return printable(json.dumps(name, ensure_ascii=False)) if isinstance(name, str) else str(name)


def word(name: Item) -> str:
    """A name, in quotes unless it is a number or one plain word."""
    return _bare(name, _is_word)


def phrase(name: Item) -> str:
    """A name, in quotes unless it is a number or plain words."""
    return _bare(name, _are_words)


def _bare(name: Item, is_plain: Callable[[str], object]) -> str:
    if isinstance(name, str) and is_plain(name) and name.isprintable() and not _is_number(name):
        return name
    return literal(name)


@attrs.frozen
class Style:
    """How patterns are spelt: each name, the separators, and what goes around the parts."""

    name: Callable[[Item], str]
    then: str
    together: str
    around_pattern: tuple[str, str] = ("", "")
    around_one: tuple[str, str] = ("", "")  # an element of one item
    around_several: tuple[str, str] = ("(", ")")

    def show(self, elements: Elements) -> str:
        spelt = (
            self.together.join(map(self.name, element)).join(
                self.around_one if len(element) == 1 else self.around_several
            )
            for element in elements
        )
        return self.then.join(spelt).join(self.around_pattern)


BRACKETS = Style(word, " ", " ", ("<", ">"))
ARROWS = Style(phrase, " -> ", " + ")
LEGEND = "a -> b is a, then b; (a + b) is both together"


def show(elements: Elements) -> str:
    """A pattern in the papers' notation: `<a (b c) d>`."""
    return BRACKETS.show(elements)


def _tokens(bare: str) -> re.Pattern[str]:
    name = rf"{_QUOTED}|{_NUMBER}(?=\s*(?:$|[)+,→]|->))|{_NUMBER}(?<=e\+\d\d)\d?|{bare}"
    return re.compile(rf"(?P<then>->|→)|(?P<name>{name})|(?P<mark>\S)", re.DOTALL)


# Each notation's tokens, and its grammar with "n" for a name and "t" for an arrow.
_BRACKETS = _tokens(_WORD), re.compile(r"(?:n|\(n(?:[+,]?n)*\))(?:t?(?:n|\(n(?:[+,]?n)*\)))*")
_ELEMENT = r"(?:n(?:\+n)*|\(n(?:[+,]n)*\))"
_ARROWS = _tokens(_WORDS), re.compile(rf"{_ELEMENT}(?:t{_ELEMENT})*")


def parse(text: str) -> Elements:
    """The pattern that either notation spells, with each element's items sorted."""
    from seqframe.database import item_order

    body = text.strip()
    bracketed = body.startswith("<") and body.endswith(">")
    tokens, grammar = _BRACKETS if bracketed else _ARROWS
    found = tokens.findall(body[1:-1] if bracketed else body)
    shape = "".join("t" if then else "n" if name else mark for then, name, mark in found)
    elements: list[set[Item]] = []
    try:
        if not grammar.fullmatch(shape):
            raise ValueError
        inside = False
        for (_, name, mark), before in zip(found, f"t{shape}", strict=False):
            if mark == "(" or (name and not inside and before != "+"):
                elements.append(set())
            inside = mark == "(" or (inside and mark != ")")
            if name:
                elements[-1].add(read_name(name))
    except ValueError:
        raise InputError(
            f"{text[:200]!r} is not a pattern. Write 'a -> (b + c)' or '<a (b c)>', "
            'and put a name that holds any of <>()+," in double quotes.'
        ) from None
    return tuple(tuple(sorted(element, key=item_order)) for element in elements)


@lru_cache(1 << 16)
def read_name(text: str) -> Item:
    """The inverse of `word`, `phrase` and `literal`."""
    if not text.startswith('"') and not _is_number(text):
        return text
    name = json.loads(text, strict=False)
    return text if name in (math.inf, -math.inf) else name
