"""Gather reported batches into one trie, and put them in canonical order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from threading import Lock
from typing import Any, TypeAlias

import attrs
import numpy as np

from seqframe.arrays import Array, Codes, Counts, Mask, pair_keys
from seqframe.batch import Batch
from seqframe.database import as_seen
from seqframe.engine.run import Run
from seqframe.errors import PluginError, Stopped
from seqframe.results.patterns import Patterns
from seqframe.results.trie import flatten, scatter

Chunk: TypeAlias = tuple[Codes, Counts]  # the nodes and counts of ascending patterns of one size

MAX_NODES = 2**31 - 1
_FINISHING = 24  # bytes a node that `patterns` allocates
_PER_MEASURE = 24  # more bytes, for the values and for ordering by them
_DIRECT = 1 << 20  # counts below this are their own ranks


class Collector:
    """The engine's sink for a result that is held in memory, at 20 bytes a pattern."""

    def __init__(self, run: Run, details: dict[str, Any]) -> None:
        self._run = run
        self._details = details
        self._lock = Lock()
        self._pieces = [(np.empty(0, np.int32), np.empty(0, np.int32))]  # parents and steps
        self._blocks: defaultdict[int, list[Codes]] = defaultdict(list)  # every node, by size
        self._size = 0
        self._chunks: defaultdict[int, list[Chunk]] = defaultdict(list)
        self._measured: list[tuple[Codes, dict[str, Array]]] = []

    def add(
        self, batch: Batch, counts: Counts, reported: Mask | None, measures: Mapping[str, Array]
    ) -> None:
        """Take the reported rows of a batch: all of them if `reported` is None."""
        rows = slice(None) if reported is None else np.flatnonzero(reported)
        counts = counts[rows]
        self._run.budget.check_memory(self._run.statistics, 2 * _FINISHING * len(counts))
        nodes = self._store(batch, rows)
        with self._lock:
            self._run.budget.promised = self._size * (_FINISHING + _PER_MEASURE * len(measures))
            self._chunks[batch.size].append((nodes, counts))
            if measures:
                own = {name: values[rows] for name, values in measures.items()}
                self._measured.append((nodes, own))

    def _store(self, batch: Batch, rows: Array | slice) -> Codes:
        """Make nodes for these rows, and first for those of their prefixes that have none."""
        pending = [(batch, rows)]
        while True:
            batch, rows = pending[-1]
            prefixes, prefix = batch.prefixes, batch.prefix[rows]
            assert prefixes is not None
            if prefixes.nodes is None:
                prefixes.nodes = np.full(len(prefixes), -1, np.int32)
            parents = prefixes.nodes.take(prefix)
            if prefixes.size and parents.min() < 0:
                pending.append((prefixes, np.unique(prefix[parents < 0])))
                continue
            steps = batch.step[rows]
            with self._lock:
                if self._size + len(parents) > MAX_NODES:
                    raise Stopped(f"A result holds at most {MAX_NODES:,} patterns. Stream them.")
                nodes = np.arange(self._size, self._size + len(parents), dtype=np.int32)
                self._size += len(parents)
                self._pieces.append((parents, steps))
                self._blocks[batch.size].append(nodes)
            if isinstance(rows, slice):
                batch.nodes = nodes
            else:
                if batch.nodes is None:
                    batch.nodes = np.full(len(batch), -1, np.int32)
                batch.nodes[rows] = nodes
            pending.pop()
            if not pending:
                return nodes

    def patterns(self) -> Patterns:
        """All that was added: by count descending, then size, then the order of tuples."""
        run = self._run
        parent, step = map(np.concatenate, zip(*self._pieces, strict=True))
        self._pieces = [(parent, step)]
        levels = {size: _lined_up(parent, step, each, size) for size, each in self._chunks.items()}
        if mixed := [size for size, level in levels.items() if level is None]:
            ranks = _ranks(parent, step, [self._blocks[size + 1] for size in range(max(mixed))])
            levels.update({size: [_by_rank(self._chunks[size], ranks)] for size in mixed})
        chunks = [chunk for size in sorted(levels) for chunk in levels[size] or ()]
        nodes, counts = _by_count(chunks)
        names, baseline = run.database.names, run.counting.baseline
        measures = {name: self._values(name)[nodes] for name in run.measures}
        details = {**self._details, "measures": measures, "ordered": True}
        return Patterns(names, parent, step, nodes, counts, baseline, **details)

    def partial(self) -> Patterns:
        """What users get of a run that was stopped."""
        found = finished(self._run, self.patterns())
        return attrs.evolve(found[: self._run.budget.max_patterns], partial=True)

    def _values(self, name: str) -> Array:
        """A measure's value for each node that was reported."""
        by_node = np.empty(self._size)
        for nodes, measures in self._measured:
            by_node[nodes] = measures[name]
        return by_node


def finished(run: Run, patterns: Patterns) -> Patterns:
    """Patterns as users get them: in the order that they asked for, with counts on their scale."""
    if patterns.ordered:
        patterns = patterns.ranked(run.ranked_by)
    counts, baseline = (
        as_seen(n, run.counting.scale) for n in (patterns.counts, patterns.baseline)
    )
    return attrs.evolve(patterns, counts=counts, baseline=baseline, by=run.ranked_by)


def _lined_up(parent: Codes, step: Codes, chunks: list[Chunk], size: int) -> list[Chunk] | None:
    """Chunks of one size as one ascending series, unless they interleave."""
    if len(chunks) == 1:
        return chunks
    ends = np.array([(nodes[0], nodes[-1]) for nodes, _ in chunks], np.int32).ravel()
    ranges = flatten(parent, step, ends)[1].reshape(-1, 2, size).tolist()
    order = sorted(range(len(chunks)), key=ranges.__getitem__)
    if all(ranges[before][1] < ranges[after][0] for before, after in pairwise(order)):
        return [chunks[number] for number in order]
    return None


def _ranks(parent: Codes, step: Codes, levels: list[list[Codes]]) -> Codes:
    """Each node's place among the patterns of its size, from that of its parent."""
    ranks = np.zeros(len(parent) + 1, np.int32)
    for nodes in map(np.concatenate, levels):
        keys = pair_keys(ranks[parent[nodes]], step[nodes])
        order = np.argsort(keys, kind="stable")  # merges the ascending runs
        ranks[nodes[order]] = np.cumsum(np.diff(keys[order], prepend=-1) > 0)
    return ranks


def _by_rank(chunks: list[Chunk], ranks: Codes) -> Chunk:
    nodes, counts = map(np.concatenate, zip(*chunks, strict=True))
    order = np.argsort(ranks[nodes], kind="stable")
    if not np.diff(ranks[nodes[order]]).all():
        raise PluginError("The generator proposed a pattern twice in generate_candidates.")
    return nodes[order], counts[order]


def _by_count(chunks: list[Chunk]) -> Chunk:
    """A stable counting sort, largest count first."""
    largest = max((int(counts.max()) for _, counts in chunks), default=0)
    if largest < _DIRECT:
        values = np.arange(largest + 1)
    else:
        values = np.unique(np.concatenate([np.unique(counts) for _, counts in chunks]))
        chunks = [(nodes, np.searchsorted(values, counts)) for nodes, counts in chunks]
    tally, ordered = np.zeros(len(values), np.int64), np.empty(0, np.int32)
    for nodes, ranks in chunks:
        scatter(ranks, nodes, tally, ordered)
    ordered = np.empty(tally.sum(), np.int32)
    cursors = len(ordered) - np.cumsum(tally)
    for nodes, ranks in chunks:
        scatter(ranks, nodes, cursors, ordered)
    return ordered, np.repeat(values[::-1], tally[::-1])
