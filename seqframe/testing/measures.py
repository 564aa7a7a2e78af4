"""What weights, conditions and measures mean, as code. For tiny inputs only.

A sequence is a list of rows: dicts with a time, an item and columns.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import Any

from seqframe.testing.oracle import (
    NO_LIMITS,
    Occurrence,
    Pattern,
    Timeline,
    Timing,
    count_in,
    occurrences,
)

Rows = Sequence[Mapping[str, Any]]
Condition = Callable[[Rows], bool]

AGGREGATES: dict[str, Callable[[list[Any]], Any]] = {
    "count": len,
    "sum": sum,
    "min": min,
    "max": max,
    "mean": lambda values: Fraction(sum(values)) / len(values),
    "range": lambda values: max(values) - min(values),
}


def timeline(rows: Rows) -> Timeline:
    times = sorted({row["time"] for row in rows})
    return [(t, sorted({row["item"] for row in rows if row["time"] == t})) for t in times]


def rows_at(rows: Rows, occurrence: Occurrence) -> list[Rows]:
    times = sorted({row["time"] for row in rows})
    places = [(times[event], item) for event, item in occurrence]
    return [[row for row in rows if (row["time"], row["item"]) == place] for place in places]


def same(column: str) -> Condition:
    return lambda picked: all(row[column] == picked[0][column] is not None for row in picked)


def having(aggregate: str, column: str, test: Callable[[Any], bool]) -> Condition:
    return lambda picked: test(AGGREGATES[aggregate]([row[column] for row in picked]))


def count(
    database: Sequence[Rows],
    pattern: Pattern,
    timing: Timing = NO_LIMITS,
    scheme: str = "cobj",
    conditions: Sequence[Condition] = (),
    weight: str | None = None,
) -> Any:
    def in_one(rows: Rows) -> int:
        def accept(occurrence: Occurrence) -> bool:
            ways = product(*rows_at(rows, occurrence))
            return any(all(holds(picked) for holds in conditions) for picked in ways)

        return count_in(timeline(rows), pattern, timing, scheme, accept)

    return sum(in_one(rows) * (rows[0][weight] if weight else 1) for rows in database)


def utility(database: Sequence[Rows], pattern: Pattern, timing: Timing, column: str) -> Any:
    def totals(rows: Rows) -> list[Any]:
        found = occurrences(timeline(rows), pattern, timing)
        return [sum(row[column] for tied in rows_at(rows, o) for row in tied) for o in found]

    return sum(max(totals(rows), default=0) for rows in database)


def wracc(p: int, n: int, targets: int, total: int) -> Fraction:
    return Fraction(p * total - n * targets, total**2)


def chi2(p: int, n: int, targets: int, total: int) -> Fraction:
    spread = n * (total - n) * targets * (total - targets)
    return Fraction(total * (p * total - n * targets) ** 2, spread or 1)
