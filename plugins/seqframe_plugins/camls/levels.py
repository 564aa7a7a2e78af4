"""The k-sequences of the sequence-wise phase, in the two forms that they are needed in.

The frequent itemsets are numbered. For joining and counting, a k-sequence is k such numbers. The
other hooks need batches of one size, so the generators are also held in groups, item by item.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from seqframe import Batch, Candidates, Kept, Run
from seqframe.arrays import Array, Codes, Counts, offsets, pair_keys
from seqframe_plugins.shared.joining import unpair_keys

# These notes say that a candidate is this row of `Levels.generators`, followed by this itemset.
GENERATOR, ITEMSET = "generator", "itemset"

_STEP_BYTES = 16  # Sorting a matrix of steps takes four copies of it.
_SEQUENCE_BYTES = 80


@attrs.frozen(eq=False, slots=False)
class Itemsets:
    """The frequent itemsets, numbered by their width in items and then in ascending order."""

    by_width: list[Kept]

    @cached_property
    def starts(self) -> Counts:
        return offsets(np.array([len(kept) for kept in self.by_width]))

    @cached_property
    def names(self) -> tuple[int, ...]:
        return tuple(range(self.starts[-1]))

    def of_width(self, width: int) -> Codes:
        return np.arange(self.starts[width - 1], self.starts[width], dtype=np.int32)

    def appended(self, patterns: Batch, rows: Codes, numbers: Codes) -> Batch:
        """These rows, each followed by an itemset. The pairs must ascend, and be of one width."""
        width = int(np.searchsorted(self.starts, numbers[0], "right"))
        places = numbers - np.int32(self.starts[width - 1])
        # Take off one item at a time from the end, and keep each distinct remainder once.
        links = []
        for kept in reversed(self.by_width[1:width]):
            step, places = kept.patterns.step[places], kept.patterns.prefix[places]
            distinct = np.ones(len(rows), np.bool_)
            distinct[1:] = (places[1:] != places[:-1]) | (rows[1:] != rows[:-1])
            links.append((np.cumsum(distinct, dtype=np.int32) - 1, step))
            rows, places = rows[distinct], places[distinct]
        batch = patterns.followed_by(rows, self.by_width[0].patterns.step[places])
        for prefix, step in reversed(links):
            batch = batch.followed_by(prefix, step)
        return batch


class Group(NamedTuple):
    """The generators of one size, item by item. They are these `rows` of `Levels.generators`."""

    kept: Kept
    rows: Codes


@attrs.define(eq=False)
class Levels:
    """The k-sequences of the current length, and the (k + 1)-sequences that are found so far."""

    itemsets: Itemsets
    sequences: Kept  # The k-sequences, with the non-generators, as numbers of itemsets.
    generators: Kept
    _groups: list[Group] = attrs.Factory(list)
    _found: list[tuple[Array, ...]] = attrs.Factory(list)
    # For each size, the keys and the steps of the generators that are found.
    _growing: defaultdict[int, list[tuple[Array, Array]]] = attrs.Factory(lambda: defaultdict(list))

    @staticmethod
    def begin(run: Run, itemsets: Itemsets) -> Levels:
        """Start at the empty sequence, with each itemset found as a 1-sequence."""
        empty = Kept.of(Batch.root(itemsets.names))
        levels = run.memo(Levels, lambda: Levels(itemsets, empty, empty))
        for width, kept in enumerate(itemsets.by_width, 1):
            notes = {GENERATOR: np.zeros(len(kept), np.int32), ITEMSET: itemsets.of_width(width)}
            levels.add(attrs.evolve(kept, notes=notes))
        return levels

    @staticmethod
    def of(run: Run) -> Levels:
        """The levels that the notes of this run's candidates refer to."""
        return run.memo(Levels, _not_begun)

    def smallest_first(self) -> list[tuple[Group, int]]:
        """Each group with each width of itemset, by the size of the candidates that they make."""
        widths = range(1, len(self.itemsets.by_width) + 1)
        pairs = [(group, width) for group in self._groups for width in widths]
        return sorted(pairs, key=lambda pair: pair[0].kept.patterns.size + pair[1])

    def candidates(self, run: Run, group: Group, rows: Codes, itemsets: Codes) -> Candidates:
        """These rows of a group, each followed by an itemset."""
        run.check(8 * len(rows) * (group.kept.patterns.size + len(self.itemsets.by_width)))
        batch = self.itemsets.appended(group.kept.patterns, rows, itemsets)
        return group.kept.propose(batch, **{GENERATOR: group.rows[rows], ITEMSET: itemsets})

    def add(self, survivors: Kept) -> None:
        """Hold what is kept of some candidates for the next level."""
        keys = pair_keys(survivors.notes[GENERATOR], survivors.notes[ITEMSET])
        extend = survivors.extend
        self._found.append((keys, survivors.counts, survivors.bounds, extend))
        if extend.any():
            steps = survivors.patterns[extend].steps
            self._growing[survivors.patterns.size].append((keys[extend], steps))

    def advance(self, run: Run) -> bool:
        """Make what was found the current level, and return whether it has any generator."""
        if not self._growing:
            return False
        steps = sum(steps.size for parts in self._growing.values() for _, steps in parts)
        run.check(_STEP_BYTES * steps + _SEQUENCE_BYTES * sum(len(part[0]) for part in self._found))
        columns = _concatenated(self._found)
        order = np.argsort(columns[0], kind="stable")
        keys, counts, bounds, extend = (column[order] for column in columns)

        parents = self.generators
        parents.source = None  # This frees the occurrences of the level before.
        patterns = parents.patterns.followed_by(*unpair_keys(keys))
        self.sequences = Kept(
            patterns=patterns, counts=counts, bounds=bounds, extend=extend, source=parents
        )
        self.generators = self.sequences.growing()
        keys = keys[extend]
        self._groups = [self._group(keys, parts) for parts in self._growing.values()]
        self._found.clear()
        self._growing.clear()
        return True

    def _group(self, generator_keys: Array, parts: list[tuple[Array, Array]]) -> Group:
        keys, steps = _concatenated(parts)
        order = np.lexsort(steps.T[::-1])
        rows = np.searchsorted(generator_keys, keys[order]).astype(np.int32)
        kept = Kept(
            patterns=Batch.of_steps(self.itemsets.by_width[0].patterns.names, steps[order]),
            counts=self.generators.counts[rows],
            bounds=self.generators.bounds[rows],
            extend=self.generators.extend[rows],
        )
        return Group(kept, rows)


def _concatenated(parts: Sequence[tuple[Array, ...]]) -> list[Array]:
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


def _not_begun() -> Levels:
    raise LookupError("the candidates' notes refer to a sequence-wise phase of another run")
