"""The rows of a result or a frame whose patterns hold an item."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from seqframe.batch import CODE
from seqframe.database import Item, item_order
from seqframe.database.naming import matching_names
from seqframe.errors import OptionError
from seqframe.notation import read_name
from seqframe.results.patterns import Patterns

if TYPE_CHECKING:
    import polars as pl

Rows = TypeVar("Rows", Patterns, "pl.DataFrame")

_COLUMNS = ("pattern", "prefix", "outcome")
_NAME = r'"(?:[^"\\]|\\.)*"|[^\s<>()"]+'  # as the bracket notation spells one


def containing(rows: Rows, *items: Item, column: str | None = None) -> Rows:
    """The rows whose pattern holds all these items, in their order.

    An item is named whole, so "BEEF" does not select "ROAST BEEF". "glob:*BEEF" selects both.

    Parameters
    ----------
    rows
        A result, or the frame of `to_frame`, `rules`, `contrast`, `significance`, `steps` or
        `match`.
    items
        The names, without any quotes that a pattern's text puts around them.
    column
        The one column of a frame to look in, such as a rule's "prefix" or "outcome".

    Examples
    --------
    >>> found = seqframe.mine([["BEEF", "ROAST BEEF"]], 1)
    >>> seqframe.containing(found.to_frame(), "BEEF")["pattern"].to_list()
    ['<BEEF>', '<BEEF "ROAST BEEF">']
    """
    if not isinstance(rows, Patterns):
        return _of_frame(rows, items, column)
    if column is not None:
        raise OptionError("column is for a frame, and patterns have only one. Leave it out.")
    return _of_patterns(rows, items)


def _of_patterns(patterns: Patterns, items: Sequence[Item]) -> Patterns:
    if not len(patterns):
        return patterns
    named = np.zeros((len(items), len(patterns.names)), np.bool_)
    for row, item in enumerate(items):
        named[row, matching_names(patterns.names, item, "The result")] = True
    holds = [
        np.logical_or.reduceat(named[:, steps & CODE], starts[:-1], axis=1).all(axis=0)
        for _, starts, steps in patterns.slices()
    ]
    return patterns[np.concatenate(holds)]


def _of_frame(frame: pl.DataFrame, items: Sequence[Item], column: str | None) -> pl.DataFrame:
    import polars as pl

    schema = frame.schema if isinstance(frame, pl.DataFrame) else {}
    wanted = _COLUMNS if column is None else [column]
    columns = [name for name in wanted if schema.get(name) == pl.String]
    if not columns:
        raise OptionError(
            f"There is no column {' or '.join(wanted)} of patterns as text. Give a result, or the "
            "Polars frame that to_frame() or an analysis returned."
        )
    if frame.is_empty():
        return frame
    words = frame.select(pl.concat_str(columns).str.extract_all(_NAME)).to_series()
    word_of = {read_name(word): word for word in words.explode().drop_nulls().unique()}
    names = sorted(word_of, key=item_order)
    holds = pl.repeat(True, len(frame), eager=True)
    for item in items:
        named = [word_of[names[place]] for place in matching_names(names, item, "The frame")]
        holds &= words.list.eval(pl.element().is_in(named)).list.any()
    return frame.filter(holds)
