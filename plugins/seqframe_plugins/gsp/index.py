"""GSP's index: the candidates go in a trie, and each sequence is walked through it once."""

from __future__ import annotations

import attrs
import numpy as np

from seqframe import JOIN, Candidates, Occurrences, Run, hookimpl
from seqframe.arrays import Array

_WORK = 1 << 27  # the most trie nodes that one kernel call can visit, unless one sequence does


@attrs.frozen
class CandidateTrie:
    """Count a whole batch in one pass over the sequences, with a trie of the candidates."""

    thread_safe = True
    honours = frozenset({"min_gap", "max_gap"})

    @hookimpl
    def locate_occurrences(self, run: Run, candidates: Candidates) -> Occurrences:
        from seqframe.reach import Reach
        from seqframe_plugins.gsp import kernels
        from seqframe_plugins.shared.timetable import timetable
        from seqframe_plugins.shared.vertical import unsigned

        database, reach, size = run.database, Reach.of(run), candidates.size
        table = run.memo(id(self), lambda: timetable(run, database))
        longest = run.memo((id(self), "longest"), lambda: _longest(table.starts, table.lines[-1]))
        tables = unsigned(
            database.sequence_starts, database.event_starts, database.items,
            reach.after, reach.gap_end,
        )  # fmt: skip

        assert candidates.prefixes is not None
        run.check(16 * len(candidates.prefixes) * size + 8 * len(candidates))
        prefix, leaves, prefixes = unsigned(
            candidates.prefix, candidates.step, candidates.prefixes.steps
        )
        step, children = kernels.build(prefixes, prefix, leaves)
        gapped = run.timing.max_gap is not None
        every_end = gapped or (database.widest_event > 1 and step.max() >= JOIN)
        ends = longest if every_end else 1

        chunk = max(1, min(_WORK // len(step), len(database) // (8 * run.threads)))
        if len(step) * len(database) < _WORK // 64:
            chunk = max(1, len(database))
        chunks = iter(range(0, len(database), chunk))

        def count(_: int) -> Array:
            run.check(4 * len(leaves) + 12 * len(children) + 4 * size * ends)
            counts = np.zeros(len(leaves), np.uint32)
            by_item = np.zeros((4, len(database.names)), np.uint32)
            stack = np.empty((len(children), 2), np.uint32)
            lists = np.empty((size, ends + 1), np.uint32)
            for first in chunks:
                run.check()
                stop = min(first + chunk, len(database))
                kernels.walk(
                    step, children, *table, *tables, gapped, first, stop,
                    *by_item, stack, lists, counts,
                )  # fmt: skip
            return counts

        workers = run.threads if chunk < len(database) else 1
        return Occurrences(np.sum(run.map(count, range(workers)), axis=0, dtype=np.int64))


def _longest(starts: Array, lines: int) -> int:
    """The most events that hold one item in one sequence."""
    return int(np.diff(starts[: lines + 1]).max(initial=1))
