"""The syntax of `matches`: a regular expression whose letters are a pattern's elements."""

from __future__ import annotations

import re
from typing import NamedTuple, NoReturn, TypeAlias

import attrs

from seqframe import Item, OptionError
from seqframe.database import is_wildcard
from seqframe.notation import read_name

MAX_DEPTH = 50  # of brackets
MAX_WILDCARDS = 8  # in one element, whose states are the subsets of its names
_SHOWN = 30  # characters on each side of an error's place

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_ARROW = r"->|→"
_WILDCARD = r'glob:(?:(?!->)[^\s()|+"→])+'
_WORD = r'(?:(?!->)[^\s<>()|+,*?{}"\\→])+'
_PHRASE = rf"{_WORD}(?: {_WORD})*"
_COUNTED = r"\{\s*(\d{1,9})\s*(?:(,)\s*(\d{1,9})?\s*)?\}"
_REPEATS = {"*": (0, None), "?": (0, 1)}
_ONE_OR_MORE = "+ joins the items of one element, so write {1,} for one or more"


class Name(NamedTuple):
    item: Item
    place: int  # in the expression, from 0


@attrs.frozen
class Element:
    """One item for each of `names`, and at least `others` more if that is not 0."""

    names: tuple[Name, ...]
    others: int


@attrs.frozen
class Series:
    parts: tuple[Node, ...]


@attrs.frozen
class Choice:
    parts: tuple[Node, ...]


@attrs.frozen
class Repeat:
    part: Node
    least: int
    most: int | None


Node: TypeAlias = Element | Series | Choice | Repeat


class _Token(NamedTuple):
    kind: str  # "name", "then", "repeat", "end", or else the mark itself
    text: str
    place: int


def parse(text: str) -> Node:
    """The tree of an expression. An error names its place."""
    parser = _Parser(text)
    tree = parser.choice(depth=0)
    if parser.next.kind != "end":
        parser.unexpected()
    return tree


def error_at(text: str, place: int, problem: str) -> OptionError:
    """An error that quotes the expression around a place."""
    near = text[max(0, place - _SHOWN) : place + _SHOWN]
    return OptionError(f"matches, at character {place + 1} ({near!r}): {problem}")


def has_arrows(text: str) -> bool:
    """Whether arrows separate the elements, so that a blank is part of a name."""
    return bool(re.search(_ARROW, re.sub(_QUOTED, "", text)))


def _tokens(text: str) -> list[_Token]:
    bare = _PHRASE if has_arrows(text) else _WORD
    name = rf"{_QUOTED}|{_WILDCARD}|{bare}"
    token = rf"(?P<then>{_ARROW})|(?P<name>{name})|(?P<repeat>[*?]|{_COUNTED})|\S"
    found = re.finditer(token, text, re.DOTALL)
    tokens = [_Token(each.lastgroup or each[0], each[0], each.start()) for each in found]
    return [*tokens, _Token("end", "", len(text))]


class _Parser:
    """Recursive descent, from the loosest binding to the tightest."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._left = _tokens(text)[::-1]

    @property
    def next(self) -> _Token:
        return self._left[-1]

    def choice(self, depth: int) -> Node:
        parts = [self._series(depth)]
        while self._take("|"):
            parts.append(self._series(depth))
        return Choice(tuple(parts))

    def unexpected(self) -> NoReturn:
        token = self.next
        if token.kind == "end":
            self._fail(token, "it ends where an item is due")
        if token.kind == "<":
            self._fail(token, "leave out < and >, and write items together as (a + b)")
        if token.kind == "{":
            self._fail(token, "write a number of repeats as {2}, {2,} or {2,5}")
        self._fail(token, f"{token.text} is out of place. If it is part of a name, quote the name")

    def _series(self, depth: int) -> Node:
        parts = [self._repeated(depth)]
        while self._take("then") or self.next.kind in ("name", "("):
            parts.append(self._repeated(depth))
        return Series(tuple(parts))

    def _repeated(self, depth: int) -> Node:
        part = self._group(depth) if self.next.kind == "(" else self._element()
        if self.next.kind == "+":
            self._fail(self.next, f"only names can be joined here. {_ONE_OR_MORE}")
        token = self._take("repeat")
        if token is None:
            return part
        if token.text in _REPEATS:
            return Repeat(part, *_REPEATS[token.text])
        [(least, comma, most)] = re.findall(_COUNTED, token.text)
        most = most if comma else least
        if most and int(most) < max(1, int(least)):
            self._fail(token, f"the upper limit of {token.text} is too low")
        return Repeat(part, int(least), int(most) if most else None)

    def _group(self, depth: int) -> Node:
        opening = self._left.pop()
        if depth == MAX_DEPTH:
            self._fail(opening, f"brackets may be nested {MAX_DEPTH} deep at most")
        inside = self.choice(depth + 1)
        if self.next.kind == "end":
            self._fail(opening, "this ( is never closed")
        if not self._take(")"):
            self.unexpected()
        return inside

    def _element(self) -> Element:
        tokens = [self._take("name") or self.unexpected()]
        while plus := self._take("+"):
            # `a+ b` looks like a repeat, and must not silently mean `a + b`.
            touches = plus.place == tokens[-1].place + len(tokens[-1].text)
            if self.next.kind != "name" or (touches and self.next.place > plus.place + 1):
                self._fail(plus, _ONE_OR_MORE)
            tokens.append(self._left.pop())
        names = tuple(self._name(token) for token in tokens if token.text != ".")
        if sum(is_wildcard(name.item) for name in names) > MAX_WILDCARDS:
            self._fail(tokens[0], f"an element may have {MAX_WILDCARDS} wildcards at most")
        return Element(names, others=len(tokens) - len(names))

    def _name(self, token: _Token) -> Name:
        try:
            return Name(read_name(token.text), token.place)
        except ValueError:
            self._fail(token, "in quotes, write a backslash as \\\\")

    def _take(self, kind: str) -> _Token | None:
        return self._left.pop() if self.next.kind == kind else None

    def _fail(self, token: _Token, problem: str) -> NoReturn:
        raise error_at(self._text, token.place, f"{problem}.")
