"""Patterns from a file that has a row for each."""

from __future__ import annotations

import math
from array import array
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from seqframe.results.patterns import Patterns

COLUMNS = ("pattern", "count", "support")
_FLOAT_DIGITS = 17


def further_columns(columns: Iterable[str]) -> list[str]:
    """The columns that may hold measures: those that come after all of `COLUMNS`."""
    names = list(columns)
    if missing := [name for name in COLUMNS if name not in names]:
        raise KeyError(", ".join(sorted(missing)))
    return names[1 + max(map(names.index, COLUMNS)) :]


def patterns_from_rows(rows: Iterable[Sequence[Any]], measures: Sequence[str] = ()) -> Patterns:
    """From the values of `COLUMNS`, and then those of the `measures`.

    A column that holds anything but numbers is no measure, and is left out. The baseline is what
    the largest count is a share of, and `by` is the measure that explains the rows' order.
    """
    counts: list[float] = []
    figures = array("d")
    largest = 0, 0.0

    def patterns() -> Iterator[Any]:
        nonlocal largest
        for pattern, count, support, *further in rows:
            if not is_count(count):
                raise ValueError(f"its count is {count!r}")
            if len(further) != len(measures):
                raise ValueError(f"it has {len(further)} measures, not {len(measures)}")
            largest = max(largest, (count, support or 0.0))
            yield pattern
            counts.append(count)
            if further:
                figures.extend(map(_as_float, further))

    try:
        found = Patterns.from_elements(patterns())
    except ValueError as error:
        raise ValueError(f"in pattern {len(counts) + 1}, {error}") from None
    fractional = float in map(type, counts)
    columns = zip(measures, np.reshape(figures, (len(counts), len(measures))).T, strict=True)
    found = attrs.evolve(
        found,
        counts=np.array(counts, np.float64 if fractional else np.int64),
        baseline=_baseline(*largest, fractional),
        measures={name: values.copy() for name, values in columns if not np.isnan(values).any()},
    )
    return attrs.evolve(found, by=_ordering_measure(found))


def _as_float(cell: Any) -> float:
    try:
        return math.nan if isinstance(cell, bool) else float(cell)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _baseline(count: float, support: float, fractional: bool) -> float | None:
    """The roundest number of which the count is this share."""
    if support <= 0:
        return None
    quotient = count / support
    if not fractional:
        return round(quotient)
    rounded = (float(f"{quotient:.{digits}g}") for digits in range(1, _FLOAT_DIGITS))
    return next((each for each in rounded if each and count / each == support), quotient)


def _ordering_measure(found: Patterns) -> str | None:
    """The measure that puts the rows in their order, unless the counts alone do."""
    descending = [name for name, each in found.measures.items() if (each[1:] <= each[:-1]).all()]
    for by in [None, *descending] if descending else ():
        if np.array_equal(attrs.evolve(found, by=by).in_order().nodes, found.nodes):
            return by
    return None


def is_count(value: Any) -> bool:
    """Whether a result can hold this as a count."""
    return type(value) in (int, float) and 0 <= value < 2**63


def check_last_row(path: Path) -> None:
    """Refuse text that ends without a line break, since a row that is cut may still parse."""
    if not path.is_file() or path.suffix == ".gz":
        return
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2))
        ending = file.read().rstrip(b"\0")  # UTF-16 pads a line break
    if ending and not ending.endswith((b"\n", b"\r")):
        raise ValueError("it ends inside a row (if that row is whole, add a line break after it)")
