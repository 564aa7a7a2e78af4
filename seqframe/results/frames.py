"""Patterns as Polars frames."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import attrs
import numpy as np
import polars as pl

from seqframe.arrays import Array
from seqframe.batch import CODE, JOIN
from seqframe.database import Item
from seqframe.notation import BRACKETS, Style, literal
from seqframe.results.patterns import Patterns
from seqframe.results.spelling import lines
from seqframe.system.forking import require_polars


def to_frame(patterns: Patterns, nested: bool) -> pl.DataFrame:
    require_polars()
    if nested:
        return pl.concat([nested_schema(patterns).to_frame(), *nested_frames([patterns])])
    return _frame(spelt(patterns), patterns)


def spelt(patterns: Patterns, style: Style = BRACKETS) -> pl.Series:
    """Each pattern as text."""
    require_polars()
    bare = attrs.evolve(patterns, measures={})
    chunks = [str(chunk[:-1], "utf-8") for chunk in lines([bare], style, lambda *_: ("", "\n"))]
    return pl.Series("pattern", chunks, pl.String).str.split("\n").explode()


def item_type(names: tuple[Item, ...]) -> type[pl.DataType] | None:
    """The type of a column that holds these names as they are, if there is one."""
    kinds = set(map(type, names))
    if kinds == {int}:
        return pl.Int64 if all(-(2**63) <= int(name) < 2**63 for name in names) else None
    return pl.Float64 if kinds == {float} else pl.String if kinds <= {str} else None


def nested_schema(patterns: Patterns) -> pl.Schema:
    """The columns of the frames that `nested_frames` makes of these patterns."""
    pattern = pl.List(pl.List(item_type(patterns.names) or pl.String))
    count = pl.Float64() if patterns.fractional else pl.Int64()
    floats = dict.fromkeys(["support", *patterns.measures], pl.Float64())
    return pl.Schema({"pattern": pattern, "count": count, **floats})


def nested_frames(batches: Iterable[Patterns]) -> Iterator[pl.DataFrame]:
    """Frames of bounded size, with lists of lists. Items of mixed types are each their JSON."""
    names, items = None, pl.Series()
    for batch in batches:
        if batch.names is not names:
            names, kind = batch.names, item_type(batch.names)
            items = pl.Series(names if kind else list(map(literal, names)), dtype=kind or pl.String)
        for some, starts, steps in batch.slices():
            opens = steps < JOIN
            held = items.gather((steps & CODE).view(np.uint32))
            if opens.all():
                elements = held.reshape((-1, 1)).arr.to_list()
            else:
                elements = lists(held, np.cumsum(opens))
            owners = np.repeat(np.arange(len(some)), np.diff(starts))[opens]
            yield _frame(lists(elements, owners), some)


def lists(values: pl.Series, owners: Array) -> pl.Series:
    """A list of values for each owner. The owners ascend."""
    rows = pl.DataFrame({"owner": pl.Series(owners).set_sorted(), "value": values})
    return rows.group_by("owner", maintain_order=True).agg("value")["value"]


def _frame(column: pl.Series, patterns: Patterns) -> pl.DataFrame:
    support = shares(patterns.counts, patterns.baseline or 0)
    columns = {"pattern": column, "count": patterns.counts, "support": support}
    return pl.DataFrame({**columns, **patterns.measures})


def shares(part: Array, whole: Array | float) -> pl.Series:
    """`part / whole`, which is null where `whole` is 0."""
    undefined = np.full(len(part), np.nan)
    return pl.Series(np.divide(part, whole, out=undefined, where=whole != 0), nan_to_null=True)
