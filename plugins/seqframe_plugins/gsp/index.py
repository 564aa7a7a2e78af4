"""GSP's index: the candidates go in a trie, and each sequence is walked through it once."""

from __future__ import annotations

import attrs
import numpy as np

from seqframe import JOIN, Candidates, Occurrences, Run, hookimpl
from seqframe.arrays import Array, Codes, offsets

_WORK = 1 << 27  # One kernel call visits at most this many trie nodes, unless one sequence does.
_SMALL = 64  # A pass that is this many times shorter is not worth sharing among threads.
_CHUNKS_PER_THREAD = 8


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

        assert candidates.prefixes is not None
        if not len(candidates):
            return Occurrences(np.zeros(0, np.int64))
        database, size = run.database, candidates.size
        run.check(24 * len(candidates.prefixes) * size + 8 * len(candidates))
        trie = kernels.Trie(*_trie(candidates.prefixes.steps, candidates.prefix, candidates.step))

        table = run.memo(id(self), lambda: timetable(run, database))
        longest = run.memo((id(self), "longest"), lambda: _longest(table.starts, table.lines[-1]))
        reach, gapped = Reach.of(run), run.timing.max_gap is not None
        layout = unsigned(database.sequence_starts, database.event_starts, database.items)
        data = kernels.Events(gapped, *layout, *unsigned(reach.after, reach.gap_end))
        # Otherwise the earliest end of an occurrence is all that matters.
        every_end = gapped or (database.widest_event > 1 and trie.step.max() >= JOIN)
        ends = longest if every_end else 1

        chunk = _sequences_per_call(run, len(trie.step))
        chunks = iter(range(0, len(database), chunk))

        def count(_: int) -> Array:
            run.check(4 * len(candidates) + 12 * len(trie.children) + 4 * size * ends)
            counts = np.zeros(len(candidates), np.uint32)
            stack = np.empty((len(trie.children), 2), np.uint32)
            lists = np.empty((size, ends + 1), np.uint32)
            by_item = np.zeros((4, len(database.names)), np.uint32)
            scratch = kernels.Scratch(stack, lists, *by_item)
            for first in chunks:
                run.check()
                stop = min(first + chunk, len(database))
                kernels.walk(trie, table, data, first, stop, scratch, counts)
            return counts

        workers = run.threads if chunk < len(database) else 1
        counts = run.map(count, range(workers))
        return Occurrences(np.sum(counts, axis=0, dtype=np.int64))


def _trie(prefixes: Codes, prefix: Codes, leaves: Codes) -> tuple[Array, Array]:
    """The fields of `Trie`, for candidates that add the `leaves` to rows of a matrix of steps."""
    families = np.bincount(prefix)
    used = np.flatnonzero(families)
    steps = prefixes[used].T
    # A prefix has a node of its own at each depth from where it leaves the prefix before.
    own = np.zeros((len(steps) + 1, len(used)), np.bool_)
    own[:, 0] = True
    own[1:, 1:] = np.logical_or.accumulate(steps[:, 1:] != steps[:, :-1])
    node = np.cumsum(own).reshape(own.shape) - 1
    step = np.concatenate([[0], steps[own[1:]], leaves], dtype=np.int32)
    # A node's first child is its own prefix's next node. The leaves come after all of these.
    children = np.concatenate([node[1:][own[:-1]], own.sum() + offsets(families[used])])
    return step.view(np.uint32), children.astype(np.uint32)


def _sequences_per_call(run: Run, nodes: int) -> int:
    sequences = len(run.database)
    if nodes * sequences < _WORK // _SMALL:
        return max(1, sequences)
    return max(1, min(_WORK // nodes, sequences // (_CHUNKS_PER_THREAD * run.threads)))


def _longest(starts: Array, lines: int) -> int:
    """The most events that hold one item in one sequence."""
    return int(np.diff(starts[: lines + 1]).max(initial=1))
