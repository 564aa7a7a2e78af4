"""Patterns in arrays, as they pass through the hooks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeVar

import attrs
import numpy as np

from seqframe.arrays import Array, Codes, Counts, Mask, offsets, pieces, usable
from seqframe.database import Database, Item

if TYPE_CHECKING:
    from seqframe.engine.run import Run

__all__ = ["CODE", "JOIN", "UNIT_WEIGHT", "encode", "spell"]

Elements: TypeAlias = tuple[tuple[Item, ...], ...]  # a readable pattern: (("a",), ("b", "c"))
State = TypeVar("State")

# A step adds one item to a pattern. It is the item's code, plus JOIN if the item joins the last
# element and does not start a new one. So patterns sort by their steps as they do by their tuples.
JOIN = 1 << 30
CODE = JOIN - 1

UNIT_WEIGHT = 1 << 16  # about how many occurrences make one unit of work


def spell(steps: Iterable[int], names: Sequence[Item]) -> Elements:
    """One pattern's steps as tuples of names."""
    elements: list[list[Item]] = []
    for step in steps:
        if step < JOIN:
            elements.append([])
        elements[-1].append(names[step & CODE])
    return tuple(map(tuple, elements))


def encode(pattern: Iterable[Iterable[Item]], database: Database) -> list[int]:
    """The steps of one readable pattern."""
    steps = []
    for element in pattern:
        codes = [] if isinstance(element, str) else sorted(set(map(database.code, element)))
        if not codes:
            raise ValueError(f"an element must be a non-empty tuple of items, not {element!r}")
        steps += [codes[0], *(code + JOIN for code in codes[1:])]
    return steps


@attrs.define(eq=False, repr=False)
class Batch:
    """Distinct patterns of one size, in ascending order.

    Row `r` is row `prefix[r]` of the batch `prefixes`, followed by `step[r]`.
    """

    names: tuple[Item, ...]
    prefixes: Batch | None
    prefix: Codes
    step: Codes
    size: int
    nodes: Codes | None = None  # where the result holds each row; the collector's own
    _steps: Codes | None = None

    @staticmethod
    def root(names: tuple[Item, ...]) -> Batch:
        """The empty pattern."""
        zero = np.zeros(1, np.int32)
        return Batch(names, None, zero, zero, 0, steps=np.zeros((1, 0), np.int32))

    @staticmethod
    def of_steps(names: tuple[Item, ...], steps: Array) -> Batch:
        """The distinct rows of a matrix of steps, sorted."""
        return Batch.with_places(names, steps)[0]

    @staticmethod
    def with_places(names: tuple[Item, ...], steps: Array) -> tuple[Batch, Array]:
        """As `of_steps`, with the place in the batch of each row of the matrix."""
        batch, rows = Batch.root(names), np.zeros(len(steps), np.int64)
        for column in np.asarray(steps, np.int64).T:
            keys, rows = np.unique(rows << 32 | column, return_inverse=True)
            batch = batch.followed_by(keys >> 32, keys & 0xFFFFFFFF)
        return batch, rows

    def followed_by(self, prefix: Array, step: Array) -> Batch:
        """Rows `prefix` of this batch, each with one more step. The pairs must ascend."""
        prefix, step = usable(prefix, np.int32), usable(step, np.int32)
        if prefix.ndim != 1 or prefix.shape != step.shape:
            raise ValueError(f"{prefix.shape} prefixes do not match {step.shape} steps")
        if len(step):
            self._check_steps(prefix, step)
        return Batch(self.names, self, prefix, step, self.size + 1)

    def _check_steps(self, prefix: Codes, step: Codes) -> None:
        """Kernels check no bounds, so no malformed batch may exist."""
        later, earlier = prefix[1:], prefix[:-1]
        if ((later <= earlier) & ((later < earlier) | (step[1:] <= step[:-1]))).any():
            raise ValueError("(prefix, step) pairs must be distinct and in ascending order")
        if prefix[0] < 0 or prefix[-1] >= len(self):
            raise ValueError(f"a prefix is not one of the {len(self)} rows")
        if step.view(np.uint32).max() < len(self.names):
            return
        if step.min() < 0 or (step & CODE).max() >= len(self.names):
            raise ValueError(f"a step names none of the {len(self.names)} items")
        joins = step >= JOIN
        if not self.size or ((step <= (self.step | JOIN)[prefix]) & joins).any():
            raise ValueError("an item can join only an element whose items all come before it")

    def __len__(self) -> int:
        return len(self.step)

    def __iter__(self) -> Iterator[Elements]:
        return (spell(steps, self.names) for steps in self.steps.tolist())

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,} patterns of size {self.size}>"

    def __getitem__(self, rows: slice | Mask) -> Self:
        """Some of the rows, chosen by a mask or a slice."""
        prefix, step = self.prefix[rows], self.step[rows]
        nodes = None if self.nodes is None else self.nodes[rows]
        steps = None if self._steps is None else self._steps[rows]
        return type(self)(self.names, self.prefixes, prefix, step, self.size, nodes, steps)

    @property
    def steps(self) -> Codes:
        """Every step of every pattern: a matrix of `len(self)` rows and `size` columns."""
        if self._steps is None:
            steps = np.empty((len(self), self.size), np.int32)
            batch: Batch = self
            rows: Array | slice = slice(None)
            while batch._steps is None and batch.prefixes is not None:
                steps[:, batch.size - 1] = batch.step[rows]
                batch, rows = batch.prefixes, batch.prefix[rows]
            steps[:, : batch.size] = batch.steps[rows]
            self._steps = steps
        return self._steps

    @property
    def items(self) -> Codes:
        """The matrix of item codes."""
        return self.steps & CODE

    @property
    def joins(self) -> Mask:
        """The matrix that is true where an item is in one element with the item before it."""
        return self.steps >= JOIN

    @property
    def lengths(self) -> Counts:
        """Each pattern's number of elements."""
        return self.size - self.joins.sum(axis=1)


@attrs.define(eq=False, repr=False)
class Candidates(Batch):
    """Patterns proposed for counting. `Kept.extended` and `Kept.propose` make them.

    `notes` are arrays, one value a row, that a part leaves for itself. They follow the rows to the
    survivors, and to the function that `Kept.derive` is given.
    """

    source: Kept | None = None
    notes: Mapping[str, Array] = attrs.Factory(dict)

    @staticmethod
    def of(batch: Batch, **details: Any) -> Candidates:
        """Any batch, ready for `Run.count`."""
        return Candidates(
            batch.names, batch.prefixes, batch.prefix, batch.step, batch.size, **details
        )

    def __getitem__(self, rows: slice | Mask) -> Self:
        chosen = Batch.__getitem__(self, rows)
        chosen.source = self.source
        chosen.notes = {key: note[rows] for key, note in self.notes.items()}
        return chosen

    def prefix_state(self, run: Run, grow: Callable[..., State]) -> State:
        """What `Kept.derive` would give for the rows of `self.prefixes`."""
        assert self.prefixes is not None
        return _derive(run, grow, self.prefixes, self.source, {})


@attrs.define(eq=False, repr=False)
class Kept:
    """Counted patterns that are still of use: a generator's unit of work."""

    patterns: Batch
    counts: Counts
    bounds: Counts
    extend: Mask  # the others serve only as join partners
    notes: Mapping[str, Array] = attrs.Factory(dict)
    source: Kept | None = None  # what they grew from, until they have grown themselves
    measures: Mapping[str, Array] = attrs.Factory(dict)  # each measure's values
    _states: dict[Any, Any] = attrs.Factory(dict)

    @staticmethod
    def of(batch: Batch) -> Kept:
        """Any batch as uncounted patterns, so that state can be derived for it."""
        zeros, extend = np.zeros(len(batch), np.int64), np.ones(len(batch), np.bool_)
        if isinstance(batch, Candidates):
            return Kept(batch, zeros, zeros, extend, batch.notes, batch.source)
        return Kept(batch, zeros, zeros, extend)

    def __len__(self) -> int:
        return len(self.extend)

    def __getitem__(self, rows: slice | Mask) -> Kept:
        """Some of the rows. Only a slice takes the derived states along."""
        sliced = isinstance(rows, slice)
        return Kept(
            self.patterns[rows],
            self.counts[rows],
            self.bounds[rows],
            self.extend[rows],
            {key: note[rows] for key, note in self.notes.items()},
            self.source,
            {name: values[rows] for name, values in self.measures.items()},
            {key: state[rows] for key, state in self._states.items() if sliced},
        )

    def growing(self) -> Kept:
        """Only the patterns to extend, for a generator that joins none."""
        return self if self.extend.all() else self[self.extend]

    def extended(self, prefix: Array, step: Array, **notes: Array) -> Candidates:
        """Candidates that add `step` to rows `prefix`. The pairs must ascend."""
        return self.propose(self.patterns.followed_by(prefix, step), **notes)

    def propose(self, batch: Batch, **notes: Array) -> Candidates:
        """Any batch as candidates. Indexes are fastest if it descends from `self.patterns`."""
        for key, note in notes.items():
            if len(note) != len(batch):
                raise ValueError(f"the note {key!r} has {len(note)} values for {len(batch)} rows")
        return Candidates.of(batch, source=self, notes=notes)

    def split(self, starts: Array | None = None, *, siblings: bool = False) -> Iterator[Kept]:
        """Units of about equal work, as weighed by the counts or by the offsets `starts`.

        With `siblings`, patterns of one prefix stay together.
        """
        if starts is None:
            starts = offsets(np.minimum(self.bounds, UNIT_WEIGHT))
        rows = np.arange(len(self) + 1) if siblings else None
        if rows is not None:
            rows = rows[np.diff(self.patterns.prefix, prepend=-1, append=-1) != 0]
            starts = starts[rows]
        for low, high in pieces(starts, UNIT_WEIGHT) if len(self) else ():
            first, last = (low, high) if rows is None else (rows[low], rows[high])
            yield self if last - first == len(self) else self[first:last]

    def derive(self, run: Run, grow: Callable[..., State]) -> State:
        """Per-pattern state, such as a projection, computed once from the prefixes' state.

        `grow(run, state, batch, notes)` turns the state of `batch.prefixes` into that of `batch`.
        For the empty pattern it gets `state=None`. A state must support `state[low:high]`.
        """
        key = grow, run
        if key not in self._states:
            notes = {} if run.is_side_run else self.notes
            self._states[key] = _derive(run, grow, self.patterns, self.source, notes)
        return self._states[key]


def _derive(
    run: Run,
    grow: Callable[..., State],
    target: Batch,
    source: Kept | None,
    notes: Mapping[str, Array],
) -> State:
    start = source.patterns if source is not None else None
    chain = _chain(target, start)
    if source is not None and (not chain or chain[-1].size):
        state = source.derive(run, grow)
    else:
        state = run.memo(grow, lambda: grow(run, None, Batch.root(target.names), {}))
        # The ancestors may hold far more rows than the target needs.
        chain = _chain(Batch.of_steps(target.names, target.steps), None)[:-1]
    for batch in reversed(chain):
        state = grow(run, state, batch, notes if batch is target else {})
    return state


def _chain(batch: Batch | None, start: Batch | None) -> list[Batch]:
    """The batch and its ancestors, back to just after `start` or else to the empty pattern."""
    chain = []
    while batch is not None and batch is not start:
        chain.append(batch)
        batch = batch.prefixes
    return chain
