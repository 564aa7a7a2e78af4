"""The sequences that hold patterns, with their columns, as a `Measure` sees them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from seqframe.arrays import Array, Counts, owners, totals
from seqframe.authoring.scheme import Sequence
from seqframe.batch import Candidates
from seqframe.database import (
    Column,
    ColumnKind,
    Numbers,
    as_seen,
    row_numbers,
    row_values,
    sequence_numbers,
    sequence_values,
)
from seqframe.engine.records import Holders
from seqframe.engine.run import Run
from seqframe.engine.threshold import MAX_COUNT


class Columns:
    """The columns that a measure declares, each converted once in a run."""

    def __init__(self, run: Run, kinds: Mapping[str, ColumnKind]) -> None:
        self.run, self._kinds = run, kinds

    def kind(self, name: str) -> ColumnKind:
        if name not in self._kinds:
            raise LookupError(f"declare {name!r}, as in columns = {{{name!r}: 'sequence numbers'}}")
        return self._kinds[name]

    def values(self, name: str) -> Array:
        """A value for each sequence or for each row, by the column's kind."""
        kind = self.kind(name)
        return self.run.memo((Columns, name, kind), lambda: self._read(name, kind))

    def by_sequence(self, name: str) -> Array:
        """A number for each sequence."""
        if self.kind(name) != "sequence numbers":
            raise TypeError(f"{name!r} holds {self.kind(name)}, but this needs sequence numbers")
        return self.values(name)

    def summands(self, name: str) -> Numbers | None:
        """Each sequence's number times its weight. None if a sum may overflow."""
        return self.run.memo((Numbers, name), lambda: self._summands(name))

    @cached_property
    def weights(self) -> Array:
        """How much each sequence counts, as users see it."""
        return as_seen(*self.run.sequence_weights)

    def _summands(self, name: str) -> Numbers | None:
        self.by_sequence(name)
        own, weights = sequence_numbers(self.run.whole, name, name), self.run.sequence_weights
        if own.values.astype(float) @ weights.values >= MAX_COUNT / 2:
            return None
        return Numbers(own.values * weights.values, own.scale * weights.scale)

    def _read(self, name: str, kind: ColumnKind) -> Array:
        database = self.run.whole
        match kind:
            case "sequence numbers":
                return as_seen(*sequence_numbers(database, name, name))
            case "row numbers":
                return as_seen(*row_numbers(database, name))
            case "sequence labels":
                return _labels(sequence_values(database, name, name))
            case "row labels":
                return _labels(row_values(database, name))
        raise ValueError(f"the column {name!r} has the kind {kind!r}, which is no ColumnKind")


def _labels(column: Column) -> Array:
    return np.array(column.tolist(), object)


class Holder(Sequence):
    """A sequence that holds a pattern, with its `weight` and its columns.

    `sequence[name]` is its one value, or for a column of rows a list of (time, item, value).
    """

    def __init__(self, columns: Columns, number: int) -> None:
        super().__init__(columns.run.whole, number)
        self._columns = columns
        self._cells: dict[str, Any] = {}
        self.weight = columns.weights.item(number)

    def __getitem__(self, name: str) -> Any:
        if name not in self._cells:
            values = self._columns.values(name)
            by_row = self._columns.kind(name).startswith("row")
            self._cells[name] = self._rows(values) if by_row else values.item(self._number)
        return self._cells[name]

    def _rows(self, values: Array) -> list[tuple[Any, Any, Any]]:
        database, rows = self._database, self._database.rows
        assert rows is not None
        first, stop = database.event_starts[database.sequence_starts[self._number :][:2]]
        starts = rows.entry_starts[first : stop + 1]
        found = []
        for entry, row in zip(first + owners(starts), rows.entry_rows[starts[0] :], strict=False):
            time = database.clock.time(database.times[database.event_of[entry]])
            found.append((time, database.names[database.items[entry]], values.item(row)))
        return found


class Holding:
    """The sequences that hold each pattern of a batch, reduced to one number a pattern.

    A reduction takes the name of a column of sequence numbers, or an array with a number for each
    sequence of the database. It gives 0 for a pattern that no sequence holds. Where sequences have
    weights, `size`, `sum` and `mean` count each sequence that often.
    """

    def __init__(self, columns: Columns, candidates: Candidates, counts: Counts) -> None:
        self._columns, self._run = columns, columns.run
        self._candidates, self._counts = candidates, counts
        self._sums: dict[str, Array] = {}

    @cached_property
    def lists(self) -> Holders:
        """The sequences' numbers, for a reduction of your own."""
        return self._run.holders(self._candidates)

    @cached_property
    def size(self) -> Array:
        """How many sequences hold each pattern."""
        weights = self._run.sequence_weights
        if self._run.counting.by_holders:
            return self._counts / weights.scale
        return self._exact_sum(weights)

    def sum(self, numbers: str | Array) -> Array:
        """The total over each pattern's sequences. That of a named column is exact."""
        if not isinstance(numbers, str):
            return self._listed_sum(self._each(numbers))
        if numbers not in self._sums:
            summands = self._columns.summands(numbers)
            exact = None if summands is None else self._exact_sum(summands)
            self._sums[numbers] = self._listed_sum(self._each(numbers)) if exact is None else exact
        return self._sums[numbers].copy()

    def mean(self, numbers: str | Array) -> Array:
        """The mean over each pattern's sequences."""
        sums, sizes = self.sum(numbers), self.size
        return np.divide(sums, sizes, out=np.zeros(len(sums)), where=sizes > 0)

    def max(self, numbers: str | Array) -> Array:
        """The greatest among each pattern's sequences."""
        return self._reduced(np.maximum, self._each(numbers))

    def min(self, numbers: str | Array) -> Array:
        """The least among each pattern's sequences."""
        return self._reduced(np.minimum, self._each(numbers))

    def _each(self, numbers: str | Array) -> Array:
        if isinstance(numbers, str):
            return self._columns.by_sequence(numbers)
        numbers, sequences = np.asarray(numbers), len(self._run.database)
        if numbers.shape != (sequences,):
            raise ValueError(f"give one number for each of {sequences} sequences")
        return numbers

    def _exact_sum(self, summands: Numbers) -> Array:
        return self._run.sum_weights(self._candidates, summands.values) / summands.scale

    def _listed_sum(self, numbers: Array) -> Array:
        held = numbers.take(self.lists.sequences).astype(float, copy=False)
        if self._run.weights is not None:
            held *= self._columns.weights.take(self.lists.sequences)
        return totals(self.lists.starts, held)

    def _reduced(self, operation: np.ufunc, numbers: Array) -> Array:
        starts = self.lists.starts
        filled = starts[1:] > starts[:-1]
        reduced = np.zeros(len(filled))
        reduced[filled] = operation.reduceat(
            numbers.take(self.lists.sequences), starts[:-1][filled]
        )
        return reduced
