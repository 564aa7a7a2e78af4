"""A result: patterns with their counts. They stay in arrays until someone iterates."""

from __future__ import annotations

import math
from array import array
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, overload

import attrs
import numpy as np

from seqframe.arrays import Array, Codes, Counts, offsets, usable
from seqframe.batch import CODE, JOIN, Elements, spell
from seqframe.database import Item, Ties, item_order
from seqframe.errors import InputError, OptionError, suggest
from seqframe.notation import ARROWS, parse, printable, show
from seqframe.results.alignment import aligned
from seqframe.results.numbers import amount, in_brief, in_full
from seqframe.results.statistics import Statistics

if TYPE_CHECKING:
    import polars as pl

_IN_REPR = 10
PARTIAL = "This result is partial: its run was stopped, so patterns are missing."
APPROXIMATE = "This result is approximate: its counts are true, but patterns may be missing."


@attrs.frozen(repr=False)
class Pattern:
    """One pattern, such as `(("a",), ("b", "c"))`: a, then b and c together."""

    elements: Elements
    count: int | float  # a float only if sequences have weights that are not whole
    support: float | None
    measures: Mapping[str, float] = attrs.field(factory=dict, hash=False)

    def __repr__(self) -> str:
        fields = f"elements={self.elements!r}, count={self.count!r}, support={self.support!r}"
        if self.measures:
            fields += f", measures={self.measures!r}"
        return f"Pattern({fields})"

    def __str__(self) -> str:
        return show(self.elements)


@attrs.frozen(eq=False, repr=False)
class Patterns:
    """Patterns with their counts.

    `mine` and `load` give canonical order: by count descending, then size, then that of tuples.
    If `by` names one of the `measures`, its values come before the counts.
    Pattern `r` is node `nodes[r]` of a trie, in which node `n` is node `parent[n]` (-1 for none)
    followed by `step[n]`.
    """

    names: tuple[Item, ...]
    parent: Codes
    step: Codes
    nodes: Codes
    counts: Array
    baseline: int | float | None
    statistics: Statistics | None = None
    config: dict[str, Any] = attrs.Factory(dict)  # the composition and versions that reproduce it
    extras: dict[str, Any] = attrs.Factory(dict)  # what parts added, such as a trace
    parts: tuple[Any, ...] = ()  # the engine's, which count the patterns again; never saved
    ties: Ties | None = None  # how the data was read, if that is known
    partial: bool = False  # the run was stopped, so patterns are missing
    ordered: bool = False  # the rows are known to be in canonical order
    measures: Mapping[str, Array] = attrs.Factory(dict)  # a float for each pattern, by name
    by: str | None = None  # the measure that orders them
    approximate: bool = False  # the generator may have missed patterns

    @classmethod
    def from_steps(
        cls,
        names: tuple[Item, ...],
        starts: Counts,
        steps: Array,
        counts: Array,
        baseline: float | None,
        **details: Any,
    ) -> Patterns:
        """The inverse of `flat`. The patterns stay in the order given."""
        parent = np.arange(-1, len(steps) - 1, dtype=np.int32)
        parent[starts[:-1]] = -1
        steps, nodes = usable(steps, np.int32), (starts[1:] - 1).astype(np.int32)
        counts = np.asarray(counts)
        fractional = counts.dtype.kind == "f" and (
            isinstance(baseline, float) or (counts % 1).any()
        )
        counts = np.asarray(counts, np.float64 if fractional else np.int64)
        return cls(names, parent, steps, nodes, counts, baseline, **details)

    @classmethod
    def from_elements(cls, patterns: Iterable[Any]) -> Patterns:
        """Patterns that are not counted yet: each is text, a `Pattern` or a list of elements."""
        codes: dict[Item, int] = {}
        items, widths, lengths = array("q"), array("q"), array("q")
        for pattern in patterns:
            elements = _elements(pattern)
            lengths.append(len(elements))
            widths.extend(map(len, elements))
            items.extend([codes.setdefault(n, len(codes)) for each in elements for n in each])
        names = tuple(sorted(codes, key=item_order))
        rank = np.argsort(np.array([codes[name] for name in names], np.int64))
        firsts = offsets(np.asarray(widths))
        steps = rank[np.asarray(items)] + JOIN
        steps[firsts[:-1]] -= JOIN
        starts = firsts[offsets(np.asarray(lengths))]
        return cls.from_steps(names, starts, sort_elements(steps), np.zeros(len(lengths)), None)

    def flat(self) -> tuple[Counts, Codes]:
        """`starts` and `steps`: pattern `r` is `steps[starts[r]:starts[r + 1]]`."""
        from seqframe.results.trie import flatten

        return flatten(self.parent, self.step, usable(self.nodes, np.int32))

    def slices(self) -> Iterator[tuple[Patterns, Counts, Codes]]:
        """Runs of rows of a bounded size in all, each with what its `flat` would give."""
        from seqframe.results.trie import walk

        low = 0
        for starts, steps in walk(self.parent, self.step, usable(self.nodes, np.int32)):
            yield self[low : low + len(starts) - 1], starts, steps
            low += len(starts) - 1

    def __len__(self) -> int:
        return len(self.nodes)

    @overload
    def __getitem__(self, rows: int) -> Pattern: ...
    @overload
    def __getitem__(self, rows: slice | Array) -> Patterns: ...
    def __getitem__(self, rows: int | slice | Array) -> Pattern | Patterns:
        """One pattern, or those that a slice, a mask or an array of rows selects."""
        if isinstance(rows, int | np.integer):
            return next(iter(self[np.array([rows])]))
        ordered = self.ordered and _keeps_order(rows)
        measures = {name: values[rows] for name, values in self.measures.items()}
        nodes, counts = self.nodes[rows], self.counts[rows]
        return attrs.evolve(self, nodes=nodes, counts=counts, measures=measures, ordered=ordered)

    def ranked(self, by: str | None) -> Patterns:
        """In descending order of a measure, and otherwise as they are. None changes nothing."""
        if by is None:
            return self
        if by not in self.measures:
            known = ", ".join(self.measures) or "none"
            raise OptionError(
                f"There is no measure {by!r}.{suggest(by, self.measures)} This result has {known}."
            )
        rows = np.argsort(-self.measures[by], kind="stable")
        return attrs.evolve(self[rows], by=by, ordered=self.ordered and self.by in (None, by))

    def in_order(self) -> Patterns:
        """The same patterns in canonical order, such as those of a stream's batch or of `count`."""
        if self.ordered:
            return self
        rows = _by_size_and_items(*self.flat())
        rows = rows[np.argsort(-self.counts[rows], kind="stable")]
        return attrs.evolve(self[rows].ranked(self.by), ordered=True)

    def __iter__(self) -> Iterator[Pattern]:
        for some, starts, flat in self.slices():
            steps, bounds = flat.tolist(), pairwise(starts.tolist())
            columns = [values.tolist() for values in (some.counts, *some.measures.values())]
            for (start, end), count, *own in zip(bounds, *columns, strict=True):
                measures = dict(zip(self.measures, own, strict=True)) if own else {}
                elements = spell(steps[start:end], self.names)
                yield Pattern(elements, count, self.share(count), measures)

    @property
    def fractional(self) -> bool:
        """Whether the counts are floats, as they are where weights are not whole."""
        return self.counts.dtype.kind == "f"

    def share(self, count: float) -> float | None:
        """The support that a count amounts to, if there is a baseline."""
        return count / self.baseline if self.baseline else None

    def to_frame(self, *, nested: bool = False) -> pl.DataFrame:
        """A Polars frame of pattern, count, support and each measure.

        A pattern is text such as `<a (b c)>`, or with `nested` a list of lists of items.
        """
        from seqframe.results.frames import to_frame

        return to_frame(self, nested)

    def __repr__(self) -> str:
        cells = (
            [[f"{'count':>7}", *map(printable, self.measures), "pattern"]] if self.measures else []
        )
        for each in self[:_IN_REPR]:
            measures = map(in_brief, each.measures.values())
            cells.append([f"{in_full(each.count):>7}", *measures, ARROWS.show(each.elements)])
        rows = aligned(cells, left=[1 + len(self.measures)]).splitlines()
        more = ["    ..."] if len(self) > _IN_REPR else []
        notice = " ".join(caveats(self))
        heading = f"{title(self)}. {notice}" if notice else title(self)
        return "\n".join([heading, *rows, *more])

    def _repr_html_(self) -> str:
        from seqframe.results.notebook import notebook_view

        return notebook_view(self)


def title(patterns: Patterns) -> str:
    """How many patterns there are, and which measure orders them."""
    order = f" by {printable(patterns.by)}" if patterns.by and patterns.ordered else ""
    return amount(len(patterns), "pattern") + order


def caveats(patterns: Patterns) -> list[str]:
    """A sentence for each reason why patterns may be missing."""
    applies = {PARTIAL: patterns.partial, APPROXIMATE: patterns.approximate}
    return [sentence for sentence in applies if applies[sentence]]


def _keeps_order(rows: slice | Array) -> bool:
    if isinstance(rows, slice):
        return rows.step is None or rows.step > 0
    rows = np.asarray(rows)
    if rows.dtype == np.bool_:
        return True
    return bool(rows.min(initial=0) >= 0 and (rows[1:] >= rows[:-1]).all())


def _by_size_and_items(starts: Counts, steps: Codes) -> Counts:
    """The rows of flat patterns, by size and then by the order of tuples."""
    sizes = np.diff(starts)
    order = np.argsort(sizes, kind="stable")
    bounds = np.flatnonzero(np.diff(sizes[order], prepend=0, append=0))
    for low, high in pairwise(bounds.tolist()):
        rows = order[low:high]
        windows = np.lib.stride_tricks.sliding_window_view(steps, sizes[rows[0]])
        order[low:high] = rows[np.argsort(_row_keys(windows[starts[rows]]), kind="stable")]
    return order


def _row_keys(steps: Codes) -> Array:
    """A key for each row of a matrix of steps. The keys sort as the patterns do."""
    return steps.astype(">u4").view(f"S{4 * steps.shape[1]}").ravel()


def sort_elements(steps: Array) -> Codes:
    """Steps with the items of each element in ascending order, as they must be."""
    keys = np.sort(np.cumsum(steps < JOIN) << 32 | (steps & CODE))
    return ((keys & CODE) | (steps & JOIN)).astype(np.int32)


def is_name(name: Any) -> bool:
    """Whether this can be an item."""
    return type(name) in (str, int) or (type(name) is float and math.isfinite(name))


def _elements(pattern: Any) -> Sequence[Collection[Item]]:
    if isinstance(pattern, str | Pattern):
        return parse(pattern) if isinstance(pattern, str) else pattern.elements
    elements = []
    for element in pattern if isinstance(pattern, list | tuple) else ():
        several = isinstance(element, Iterable) and not isinstance(element, str | bytes | Mapping)
        names = element if several else [element]
        names = [name.item() if isinstance(name, np.generic) else name for name in names]
        elements.append(set(names) if all(map(is_name, names)) else set())
    if not elements or not all(elements):
        raise InputError(
            f"{pattern!r:.200} is not a pattern. Write 'a -> (b + c)' or ['a', ('b', 'c')]."
        )
    return elements
