"""`same` and `having`: conditions on the values in the rows of an occurrence."""

from __future__ import annotations

import math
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
    row_numbers,
    row_values,
)
from seqframe_plugins.constraints.bounds import Bound, parse_bounds

_SUBJECT = r"(?P<function>sum|mean|min|max|range)\s*\(\s*(?P<column>.+?)\s*\)"
_NO_CONDITION = (
    "is no condition. Write sum, mean, min, max or range, a column in brackets, then "
    "<, <=, =, >= or >, and a number, as in 'mean(price)>=5'."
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


def _condition(bound: Bound, database: Database) -> Condition:
    """In the form "at least", by negating both sides of an upper bound."""
    values, scale = row_numbers(database, bound.column)
    values, limit = bound.sign * values, bound.sign * bound.number * scale
    if bound.function == "mean":
        _check_size(bound, database, values, limit.denominator, limit.numerator)
        excess = values * limit.denominator - limit.numerator
        return Condition([Term("sum", excess)], least=int(bound.strict))
    least = math.floor(limit) + 1 if bound.strict else math.ceil(limit)
    if bound.function == "sum":
        _check_size(bound, database, values, 1, 0)
        return Condition([Term("sum", values)], least)
    # The greatest value, negated, is the least of the negated values.
    takes_least = (bound.function == "min") == (bound.sign > 0)
    fold: Literal["min", "max"] = "min" if takes_least else "max"
    if bound.function == "range":
        return Condition([Term(fold, values), Term(fold, -values)], least)
    return Condition([Term(fold, values)], least)


def _check_size(bound: Bound, database: Database, values: Counts, factor: int, shift: int) -> None:
    largest = int(np.abs(values).max(initial=1)) * factor + abs(shift)
    longest = int(np.diff(database.event_starts[database.sequence_starts]).max(initial=1))
    if max(largest, factor) * max(longest, 1) >= MAX_TERM:
        raise OptionError(
            f"The {bound.function} of {bound.column!r} could overflow a 64-bit integer. "
            "Give smaller or rounder numbers."
        )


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
        return [_condition(bound, run.database) for bound in self._bounds()]

    def _bounds(self) -> list[Bound]:
        return [
            bound
            for text in self.condition
            for bound in parse_bounds(text, _SUBJECT, _NO_CONDITION)
        ]
