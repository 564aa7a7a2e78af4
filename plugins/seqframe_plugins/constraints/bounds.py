"""Comparisons with a number, such as `sum<150` and `mean(price)>=5`."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import Any, NamedTuple

from seqframe.database import exact

_COMPARISON = r"\s*(?P<relation><=|>=|<|>|==?)\s*(?P<number>[^\s()]+)\s*"


class Bound(NamedTuple):
    """One comparison."""

    function: str
    column: str
    sign: int  # 1 for a lower bound, and -1 for an upper one
    strict: bool
    number: Fraction
    text: str


def parse_bounds(text: str, subject: str, problem: str) -> list[Bound]:
    """One bound, or two for an equation. `subject` matches a `function`, and perhaps a `column`."""
    plain = str(text).replace("≤", "<=").replace("≥", ">=")
    found = re.fullmatch(rf"\s*{subject}{_COMPARISON}", plain, re.IGNORECASE)
    if not found or (number := as_number(found["number"])) is None:
        raise ValueError(f"{text!r} {problem}")
    function, column = found["function"].lower(), found.groupdict().get("column", "")
    relations = ["<=", ">="] if found["relation"].startswith("=") else [found["relation"]]
    return [
        Bound(
            function,
            column,
            sign=1 if ">" in relation else -1,
            strict="=" not in relation,
            number=number,
            text=f"{function}{relation}{found['number']}",
        )
        for relation in relations
    ]


def as_number(written: Any) -> Fraction | None:
    """The exact number, or None if this is none."""
    try:
        return exact(written)
    except (ValueError, ZeroDivisionError):
        return None
