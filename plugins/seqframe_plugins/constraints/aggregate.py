"""Bounds on the sum, count, minimum, maximum and mean of the values of a pattern's items.

Every bound is rewritten as "the items' weights add up to at most a limit", in whole numbers. So
the arithmetic is exact, and the weights' signs give the bound's class.
"""

from __future__ import annotations

import math
from collections.abc import Hashable
from fractions import Fraction
from functools import cache
from typing import Any

import attrs
import numpy as np

from seqframe import CODE, Batch, Candidates, Constraint, InputError, Run, Verdict, hookimpl
from seqframe.arrays import Array, Mask
from seqframe.constraint import PUSHED, Kind, fold
from seqframe.database import exact
from seqframe.errors import suggest
from seqframe_plugins.constraints.bounds import Bound, as_number, parse_bounds
from seqframe_plugins.constraints.naming import several
from seqframe_plugins.constraints.two_columns import TwoColumns

_VALUES = TwoColumns("values", "item", "value")
_SUBJECT = "(?P<function>sum|count|min|max|mean)(?:imum)?"
_NO_BOUND = (
    "is no bound. Write sum, count, min, max or mean, then <, <=, =, >= or >, then a number, "
    "as in 'sum<150'."
)
_INT64_MAX = 2**63 - 1


@attrs.frozen(eq=False)
class _Total(Constraint):
    """The weights of a pattern's items add up to at most `limit`."""

    weights: Array
    limit: int
    kind: Kind | None
    heaviest: int  # the largest weight, without its sign

    def holds_for(self, run: Run, batch: Batch) -> Mask:
        return fold(run, batch, self._totals) <= self.limit

    def _totals(self, run: Run, before: Array | None, batch: Batch, notes: object) -> Array:
        if before is None:
            return np.zeros(1, self.weights.dtype)
        totals = before.take(batch.prefix)
        if batch.size * self.heaviest > _INT64_MAX:
            totals = totals.astype(object)  # Python's integers cannot overflow.
        return totals + self.weights.take(batch.step & CODE)


def _total(bound: Bound, values: Array, unit: int, known: Mask) -> _Total:
    """`values` are whole multiples of 1 / `unit`."""
    sign, strict = -bound.sign, int(bound.strict)
    if bound.function == "count":
        values = np.full(len(values), unit, object)
    values, number = sign * values, sign * int(bound.number * unit)
    if bound.function in ("sum", "count"):
        weights, limit = values, number - strict
    elif bound.function == "mean":
        weights, limit = values - number, -strict
    elif (bound.function == "max") == (sign > 0):  # every item must be within the bound
        weights, limit = (values > number - strict).astype(int), 0
    else:  # one item must be
        weights, limit = -(values <= number - strict).astype(int), -1
    weights = np.where(known | (bound.function == "count"), weights, 0)
    low, high = int(weights.min(initial=0)), int(weights.max(initial=0))
    kind: Kind | None = None
    if low == 0:
        kind = "anti-monotone" if limit > 0 else "succinct"
    elif high == 0:
        kind = "monotone"
    heaviest = max(-low, high)
    fits = heaviest + abs(limit) <= _INT64_MAX
    return _Total(weights.astype(np.int64 if fits else object), limit, kind, heaviest)


@attrs.frozen
class Aggregate:
    """The items' `values` meet these `bounds`, such as 'sum<150' or 'mean>=2'."""

    bounds: tuple[str, ...] = attrs.field(default=(), converter=several)
    values: Any = attrs.field(default=None, converter=_VALUES.as_option)  # type: ignore[misc]
    thread_safe = True

    def __attrs_post_init__(self) -> None:
        if not self.bounds:
            raise ValueError("the values need a bound. Give one, as in --aggregate 'sum<150'.")
        if self._needs_values and self.values is None:
            raise ValueError("the bounds need each item's value. Give them with --values FILE.")

    @property
    def _parsed(self) -> list[Bound]:
        return [bound for text in self.bounds for bound in parse_bounds(text, _SUBJECT, _NO_BOUND)]

    @property
    def _needs_values(self) -> bool:
        return any(bound.function != "count" for bound in self._parsed)

    def monotone(self, run: Run) -> bool:
        return all(total.monotone(run) for total in self._totals(run))

    @hookimpl
    def start_run(self, run: Run) -> None:
        for bound, total in zip(self._parsed, self._totals(run), strict=True):
            run.note(self, f"{bound.text} is {PUSHED[total.kind]}")
            if total.kind in ("anti-monotone", "succinct"):
                run.exclude(total.weights > total.limit)

    @hookimpl(tryfirst=True)  # before another part's trial searches
    def begin_search(self, run: Run) -> None:
        """Every item that no constraint has excluded needs a value."""
        table, names = self._table(run), run.database.names
        wanted = [names[code] for code in run.wanted_items.tolist()]
        lacking = [name for name in wanted if str(name) not in table]
        if lacking and self._needs_values:
            others = f" or {len(lacking) - 1:,} other items" if lacking[1:] else ""
            spare = table.keys() - set(map(str, names))
            raise InputError(
                f"There is no value for {lacking[0]!r}{others}.{suggest(lacking[0], spare)} "
                "Give each item a value, or exclude those that have none."
            )

    @hookimpl
    def prune_candidates(self, run: Run, candidates: Candidates) -> Mask | None:
        return self._all_hold(run, candidates, "anti-monotone")

    @hookimpl
    def check_constraints(self, run: Run, candidates: Candidates) -> Verdict | None:
        holds = self._all_hold(run, candidates, "monotone", None)
        return None if holds is None else Verdict(report=holds)

    def settled(self, run: Run) -> Aggregate:
        """A copy that holds the values as this run read them."""
        if self.values is None:
            return self
        pairs = [(item, _written(value)) for item, value in self._table(run).items()]
        return attrs.evolve(self, values=pairs)

    def _all_hold(self, run: Run, batch: Batch, *kinds: Kind | None) -> Mask | None:
        masks = [each.holds_for(run, batch) for each in self._totals(run) if each.kind in kinds]
        return np.logical_and.reduce(masks) if masks else None

    def _totals(self, run: Run) -> list[_Total]:
        def make() -> list[_Total]:
            table, names = self._table(run), run.database.names
            numbers = [*table.values(), *(bound.number for bound in self._parsed)]
            unit = math.lcm(*{number.denominator for number in numbers})
            given = [table.get(str(name)) for name in names]
            known = np.array([value is not None for value in given], np.bool_)
            whole = [v.numerator * (unit // v.denominator) if v else 0 for v in given]
            values = np.array(whole, object)
            return [_total(bound, values, unit, known) for bound in self._parsed]

        return run.memo(id(self), make)

    def _table(self, run: Run) -> dict[str, Fraction]:
        return run.memo((id(self), "table"), lambda: _read(self.values))


def _read(source: Any) -> dict[str, Fraction]:
    """Each item's exact value, by its name as text."""
    rows, place, header = _VALUES.read(source or ())
    if header and as_number(header[1].replace(",", "")) is not None:
        rows.insert(0, (header[0], header[1]))
    if isinstance(source, str):
        rows = _as_numbers(rows, place)
    table: dict[str, Fraction] = {}
    number = cache(as_number)
    for item, cell in rows:
        if not isinstance(cell, Hashable) or (value := number(cell)) is None:
            raise InputError(f"{place} gives {item!r} the value {cell!r}. Write a number, as 2.5.")
        if (known := table.setdefault(str(item), value)) is not value and known != value:
            raise InputError(f"{place} gives {item!r} two different values. Give it one.")
    return table


def _as_numbers(rows: list[tuple[Any, Any]], place: str) -> list[tuple[Any, Any]]:
    """A file's rows, whichever decimal mark it has, without those whose value is missing."""
    import polars as pl

    from seqframe.reading import parse_numbers

    cells = pl.Series([str(cell) for _, cell in rows], dtype=pl.String)
    numbers = parse_numbers(cells, place=lambda row: f"{place}, at {rows[row][0]!r}")
    return [(item, n) for (item, _), n in zip(rows, numbers, strict=True) if n is not None]


def _written(value: Fraction) -> int | float | str:
    """The plainest form in which a configuration holds a value exactly."""
    if abs(value) > _INT64_MAX:
        return str(value)
    if value.denominator == 1:
        return value.numerator
    return float(value) if exact(float(value)) == value else str(value)
