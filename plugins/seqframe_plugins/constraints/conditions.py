"""`same` and `having`: conditions on the values in the rows of an occurrence."""

from __future__ import annotations

import math
import re
from fractions import Fraction
from typing import Literal

import attrs
import numpy as np

from seqframe import Database, OptionError, Run, hookimpl
from seqframe.arrays import Codes, Counts
from seqframe.database import (
    BLANK,
    MAX_TERM,
    ColumnKind,
    Condition,
    Term,
    exact,
    row_numbers,
    row_values,
)

_HAVING = re.compile(
    r"\s*(sum|mean|min|max|range)\s*\(\s*(.+?)\s*\)\s*(<=|>=|<|>|==?)\s*([^\s()]+)\s*", re.I
)


def _texts(given: str | list[str]) -> tuple[str, ...]:
    texts = (given,) if isinstance(given, str) else tuple(given)
    if not texts or not all(isinstance(text, str) for text in texts):
        raise ValueError(f"it takes one text or several, not {given!r}.")
    return texts


@attrs.frozen
class Same:
    """An occurrence exists only if its rows share one value of the `column`, which is not blank."""

    column: tuple[str, ...] = attrs.field(converter=_texts)
    thread_safe = True

    @property
    def columns(self) -> dict[str, ColumnKind]:
        return dict.fromkeys(self.column, "row labels")

    @hookimpl
    def restrict_occurrences(self, run: Run) -> list[Condition]:
        return [_one_value(row_values(run.database, name).codes) for name in self.column]


def _one_value(labels: Codes) -> Condition:
    """The least code is as high as the greatest. A blank is too low in both terms."""
    codes = labels.astype(np.int64)
    negated = np.where(codes == BLANK, BLANK, -codes)
    return Condition([Term("min", codes), Term("min", negated)], least=0)


@attrs.frozen
class _Bound:
    """One comparison. With a `sign` of -1 it is an upper bound."""

    function: str
    column: str
    sign: int
    strict: bool
    number: Fraction

    def condition(self, database: Database) -> Condition:
        """In the form "at least", by negating both sides of an upper bound."""
        values, scale = row_numbers(database, self.column)
        values, limit = self.sign * values, self.sign * self.number * scale
        if self.function == "mean":
            self._check_size(database, values, limit.denominator, limit.numerator)
            excess = values * limit.denominator - limit.numerator
            return Condition([Term("sum", excess)], least=int(self.strict))
        least = math.floor(limit) + 1 if self.strict else math.ceil(limit)
        if self.function == "sum":
            self._check_size(database, values, 1, 0)
            return Condition([Term("sum", values)], least)
        # The greatest value, negated, is the least of the negated values.
        takes_least = (self.function == "min") == (self.sign > 0)
        fold: Literal["min", "max"] = "min" if takes_least else "max"
        if self.function == "range":
            return Condition([Term(fold, values), Term(fold, -values)], least)
        return Condition([Term(fold, values)], least)

    def _check_size(self, database: Database, values: Counts, factor: int, shift: int) -> None:
        largest = int(np.abs(values).max(initial=1)) * factor + abs(shift)
        longest = int(np.diff(database.event_starts[database.sequence_starts]).max(initial=1))
        if max(largest, factor) * max(longest, 1) >= MAX_TERM:
            raise OptionError(
                f"The {self.function} of {self.column!r} could overflow a 64-bit integer. "
                "Give smaller or rounder numbers."
            )


def _bounds(text: str) -> list[_Bound]:
    """One bound, or two for an equation."""
    found = _HAVING.fullmatch(text.replace("≤", "<=").replace("≥", ">="))
    try:
        number = exact(found[4] if found else "")
    except (ValueError, ZeroDivisionError):
        found = None
    if not found:
        raise ValueError(
            f"{text!r} is no condition. Write sum, mean, min, max or range, a column in brackets, "
            "then <, <=, =, >= or >, and a number, as in 'mean(price)>=5'."
        )
    function, column, relation = found[1].lower(), found[2], found[3]
    signs = {"<": [-1], ">": [1], "=": [1, -1]}[relation[0]]
    return [_Bound(function, column, sign, "=" not in relation, number) for sign in signs]


@attrs.frozen
class Having:
    """An occurrence exists only if its rows' values meet a `condition`, such as mean(price)>=5."""

    condition: tuple[str, ...] = attrs.field(converter=_texts)
    thread_safe = True

    def __attrs_post_init__(self) -> None:
        self._bounds()

    @property
    def columns(self) -> dict[str, ColumnKind]:
        return {bound.column: "row numbers" for bound in self._bounds()}

    @hookimpl
    def restrict_occurrences(self, run: Run) -> list[Condition]:
        return [bound.condition(run.database) for bound in self._bounds()]

    def _bounds(self) -> list[_Bound]:
        return [bound for text in self.condition for bound in _bounds(text)]
