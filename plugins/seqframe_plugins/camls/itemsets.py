"""Patterns that grow by whole itemsets.

The frequent itemsets are numbered, and a level of one length is a `Kept` whose "items" are those
numbers. The hooks need batches of one size, so its generators are also held by size, as steps.
"""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from typing import Self

import attrs
import numpy as np

from seqframe import Batch, Candidates, Kept, Run
from seqframe.arrays import Array, Codes, Counts, Mask, offsets


@attrs.frozen(eq=False, slots=False)
class Itemsets:
    """The frequent itemsets, numbered by size and then in ascending order."""

    by_size: list[Kept]

    @cached_property
    def starts(self) -> Counts:
        return offsets(np.array([len(kept) for kept in self.by_size]))

    @cached_property
    def names(self) -> tuple[int, ...]:
        return tuple(range(self.starts[-1]))

    @property
    def widest(self) -> int:
        return len(self.by_size)

    def range(self, width: int) -> tuple[int, int]:
        """The numbers of the itemsets of this many items."""
        return self.starts[width - 1], self.starts[width]

    def first_level(self) -> tuple[Kept, list[Generators]]:
        """The patterns of one element, and the generators among them."""
        one = np.ones(1, np.int64)
        joined = Joined(Kept(Batch.root(self.names), one, one, one > 0), self)
        for width, kept in enumerate(self.by_size, 1):
            joined.add_rows(kept, np.zeros(len(kept), np.int64), np.arange(*self.range(width)))
        return joined.next_level(None)


@attrs.define(eq=False, repr=False)
class Generators(Kept):
    """The generators of one length and size. They are `rows` of `level`, which holds all sizes."""

    itemsets: Itemsets = attrs.field(kw_only=True)
    level: Kept = attrs.field(kw_only=True)
    rows: Array = attrs.field(kw_only=True)

    def appended(self, run: Run, generator: Codes, itemset: Codes) -> Appended:
        """Candidates that add itemsets of one width to these rows. The pairs must ascend."""
        width = int(np.searchsorted(self.itemsets.starts, itemset[0], "right"))
        run.check(8 * len(itemset) * (self.patterns.size + width))
        # Walk back through the itemsets' prefixes, keeping each distinct (generator, prefix) once.
        links = []
        owner, row = generator, itemset - np.int32(self.itemsets.starts[width - 1])
        for size in reversed(range(1, width)):
            itemsets = self.itemsets.by_size[size].patterns
            step, row = itemsets.step[row], itemsets.prefix[row]
            new = np.ones(len(row), np.bool_)
            new[1:] = (row[1:] != row[:-1]) | (owner[1:] != owner[:-1])
            links.append((np.cumsum(new, dtype=np.int32) - 1, step))
            owner, row = owner[new], row[new]
        batch = self.patterns.followed_by(owner, self.itemsets.by_size[0].patterns.step[row])
        for prefix, step in reversed(links):
            batch = batch.followed_by(prefix, step)
        return Appended(
            batch.names, batch.prefixes, batch.prefix, batch.step, batch.size,
            source=self, generator=generator, itemset=itemset,
            notes={"generator": generator, "itemset": itemset},
        )  # fmt: skip


@attrs.define(eq=False, repr=False)
class Appended(Candidates):
    """Candidates that are each a row of `source` and one more itemset, under any timing."""

    source: Generators = attrs.field(kw_only=True)
    generator: Codes = attrs.field(kw_only=True)
    itemset: Codes = attrs.field(kw_only=True)

    def __getitem__(self, rows: slice | Mask) -> Self:
        chosen = Candidates.__getitem__(self, rows)
        chosen.generator, chosen.itemset = self.generator[rows], self.itemset[rows]
        return chosen


@attrs.define(eq=False)
class Joined:
    """Gathers what is kept of the candidates that a level's generators make."""

    generators: Kept
    itemsets: Itemsets
    _columns: list[tuple[Array, ...]] = attrs.Factory(list)
    _growing: defaultdict[int, list[tuple[Array, ...]]] = attrs.Factory(lambda: defaultdict(list))

    def add(self, group: Generators, survivors: Kept) -> None:
        notes = survivors.notes
        self.add_rows(survivors, group.rows[notes["generator"]], notes["itemset"])

    def add_rows(self, kept: Kept, generator: Array, itemset: Array) -> None:
        keys = generator.astype(np.int64) << 32 | itemset
        self._columns.append((keys, kept.counts, kept.bounds, kept.extend))
        if kept.extend.any():
            steps = kept.patterns[kept.extend].steps
            self._growing[kept.patterns.size].append((keys[kept.extend], steps))

    def next_level(self, run: Run | None) -> tuple[Kept, list[Generators]]:
        """All that was kept, and the generators among it by size."""
        if not self._growing:
            return self.generators[:0], []
        if run:
            steps_held = sum(s.nbytes for parts in self._growing.values() for _, s in parts)
            run.check(4 * steps_held + 80 * sum(len(keys) for keys, *_ in self._columns))
        columns = [np.concatenate(column) for column in zip(*self._columns, strict=True)]
        order = np.argsort(columns[0], kind="stable")
        keys, counts, bounds, extend = (column[order] for column in columns)
        patterns = self.generators.patterns.followed_by(keys >> 32, keys & 0xFFFFFFFF)
        level = Kept(patterns, counts, bounds, extend, source=self.generators)
        self.generators.source = None  # frees the occurrences of the level before

        generators, keys, groups = level.growing(), keys[extend], []
        names = self.itemsets.by_size[0].patterns.names
        for parts in self._growing.values():
            own_keys, steps = (np.concatenate(column) for column in zip(*parts, strict=True))
            order = np.lexsort(steps.T[::-1])
            rows = np.searchsorted(keys, own_keys[order])
            groups.append(
                Generators(
                    Batch.of_steps(names, steps[order]),
                    generators.counts[rows], generators.bounds[rows], generators.extend[rows],
                    itemsets=self.itemsets, level=generators, rows=rows,
                )
            )  # fmt: skip
        return level, groups
