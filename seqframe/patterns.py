"""A result: patterns with their counts. They stay in arrays until someone iterates."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, overload

import attrs
import numpy as np

from seqframe.arrays import Array, Codes, Counts
from seqframe.batch import Elements, spell
from seqframe.database import Item
from seqframe.statistics import Statistics

_ROWS_AT_ONCE = 1 << 14


@attrs.frozen
class Pattern:
    """One pattern, such as `(("a",), ("b", "c"))`: a, then b and c together."""

    elements: Elements
    count: int
    support: float | None


@attrs.frozen(eq=False, repr=False)
class Patterns:
    """Patterns in canonical order: by count descending, then size, then the order of tuples.

    Pattern `r` is node `nodes[r]` of a trie, in which node `n` is node `parent[n]` (-1 for none)
    followed by `step[n]`.
    """

    names: tuple[Item, ...]
    parent: Codes
    step: Codes
    nodes: Codes
    counts: Counts
    baseline: int | None
    statistics: Statistics | None = None
    config: dict[str, Any] = attrs.Factory(dict)  # the composition and versions that reproduce it
    extras: dict[str, Any] = attrs.Factory(dict)  # what parts added, such as a trace

    @classmethod
    def from_steps(
        cls,
        names: tuple[Item, ...],
        starts: Counts,
        steps: Array,
        counts: Array,
        baseline: int | None,
        **details: Any,
    ) -> Patterns:
        """The inverse of `flat`. The patterns stay in the order given."""
        parent = np.arange(-1, len(steps) - 1, dtype=np.int32)
        parent[starts[:-1]] = -1
        steps, nodes = np.require(steps, np.int32, "CW"), (starts[1:] - 1).astype(np.int32)
        return cls(names, parent, steps, nodes, np.asarray(counts, np.int64), baseline, **details)

    def flat(self) -> tuple[Counts, Codes]:
        """`starts` and `steps`: pattern `r` is `steps[starts[r]:starts[r + 1]]`."""
        from seqframe.trie import flatten

        return flatten(self.parent, self.step, np.require(self.nodes, np.int32, "CW"))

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
        return attrs.evolve(self, nodes=self.nodes[rows], counts=self.counts[rows])

    def __iter__(self) -> Iterator[Pattern]:
        for low in range(0, len(self), _ROWS_AT_ONCE):
            some = self[low : low + _ROWS_AT_ONCE]
            starts, steps = (array.tolist() for array in some.flat())
            for (start, end), count in zip(pairwise(starts), some.counts.tolist(), strict=True):
                support = count / self.baseline if self.baseline else None
                yield Pattern(spell(steps[start:end], self.names), count, support)

    def __repr__(self) -> str:
        return f"<{len(self):,} patterns>"
