"""Patterns from a file that has a row for each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from seqframe.results.patterns import Patterns

COLUMNS = ("pattern", "count", "support")


def patterns_from_rows(rows: Iterable[tuple[Any, ...]]) -> Patterns:
    """From the values of `COLUMNS`. The baseline is what the largest count is a share of."""
    counts: list[int] = []
    largest = 0, 0.0

    def patterns() -> Iterator[Any]:
        nonlocal largest
        for pattern, count, support in rows:
            if not is_count(count):
                raise ValueError(f"its count is {count!r}")
            largest = max(largest, (count, support or 0.0))
            yield pattern
            counts.append(count)

    try:
        found = Patterns.from_elements(patterns())
    except ValueError as error:
        raise ValueError(f"in pattern {len(counts) + 1}, {error}") from None
    baseline = round(largest[0] / largest[1]) if largest[1] > 0 else None
    return attrs.evolve(found, counts=np.array(counts, np.int64), baseline=baseline)


def is_count(value: Any) -> bool:
    """Whether a result can hold this as a count."""
    return type(value) is int and 0 <= value < 2**63


def check_last_row(path: Path) -> None:
    """Refuse text that ends without a line break, since a row that is cut may still parse."""
    if not path.is_file() or path.suffix == ".gz":
        return
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2))
        ending = file.read().rstrip(b"\0")  # UTF-16 pads a line break
    if ending and not ending.endswith((b"\n", b"\r")):
        raise ValueError("it ends inside a row (if that row is whole, add a line break after it)")
