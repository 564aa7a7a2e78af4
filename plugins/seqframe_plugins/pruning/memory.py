"""What a pruner has learnt: the patterns that were counted or pruned, and not kept."""

from __future__ import annotations

from functools import reduce
from operator import and_
from threading import Lock

import attrs
import numpy as np

from seqframe import Candidates, Outcome, Run
from seqframe.arrays import Array, Mask
from seqframe_plugins.pruning import memory_kernels as kernels

_FIRST_SLOTS = 1 << 10
MOST_SLOTS = 1 << 24  # A memory that would pass this many slots of 16 bytes starts afresh.
_ROWS_AT_ONCE = 1 << 16


@attrs.define(eq=False)
class _Trie:
    """Its nodes hold bitmaps of the dead next steps. See `memory_kernels`."""

    slots: Array = attrs.Factory(lambda: np.zeros((_FIRST_SLOTS, 2), np.int64))
    used: Array = attrs.Factory(lambda: np.zeros(1, np.int64))


@attrs.define(eq=False)
class Memory:
    """Dead patterns. One that it never saw, or has forgotten, is not held against a candidate."""

    ends: bool  # A sub-pattern may lack the first or the last element.
    inner: bool  # It may lack any other element.
    by_level: bool  # Sizes come one after another, and only the last is needed.
    _known: _Trie = attrs.Factory(_Trie)
    _learning: _Trie = attrs.Factory(lambda self: self._known, takes_self=True)
    _size: int = 0
    _passed: dict[int, Mask] = attrs.Factory(dict)  # Its answers, by batch, until the outcome.
    _lock: Lock = attrs.Factory(Lock)

    def passes(self, run: Run, candidates: Candidates) -> Mask:
        """True where no sub-pattern of one item less is dead or starts with a dead pattern."""
        steps, prefix, step = _arrays(run, candidates)
        passed = np.empty(len(candidates), np.bool_)

        def test(first: int) -> None:
            rows = slice(first, first + _ROWS_AT_ONCE)
            scratch = np.empty((2, candidates.size), np.int64)
            kernels.test(
                self._known.slots, steps, prefix[rows], step[rows], self.ends, self.inner,
                *scratch, passed[rows],
            )  # fmt: skip

        with self._lock:
            self._reach(candidates.size)
            run.map(test, range(0, len(candidates), _ROWS_AT_ONCE))
        self._passed[id(candidates)] = passed
        return passed

    def learn(self, run: Run, outcome: Outcome) -> None:
        """Remember the dead. What another pruner dropped may be frequent, so it stays unknown."""
        generated = outcome.generated
        passed = self._passed.pop(id(generated), None)
        if len(outcome.counted) == len(generated):
            dead = ~outcome.kept
        else:
            dead = np.zeros(len(generated), np.bool_) if passed is None else ~passed
            dead[reduce(and_, outcome.survivors.values())] = ~outcome.kept
        if not dead.any():
            return
        steps, prefix, step = _arrays(run, generated)
        with self._lock:
            self._reach(generated.size)
            trie, path, done = self._learning, np.empty(generated.size, np.int64), 0
            while done < len(dead):
                done = kernels.add(trie.slots, trie.used, steps, prefix, step, dead, path, done)
                if done < len(dead):
                    self._make_room(run, trie)

    def _reach(self, size: int) -> None:
        if self.by_level and size > self._size:
            self._known, self._learning, self._size = self._learning, _Trie(), size

    def _make_room(self, run: Run, trie: _Trie) -> None:
        if len(trie.slots) >= MOST_SLOTS and trie.used[0] and not self.by_level:
            trie.slots[:] = trie.used[:] = 0
            return
        run.check(2 * trie.slots.nbytes)
        larger = np.zeros((2 * len(trie.slots), 2), np.int64)
        kernels.move(trie.slots, larger)
        trie.slots = larger


def _arrays(run: Run, candidates: Candidates) -> tuple[Array, Array, Array]:
    """The matrix of the prefixes' steps, and each candidate's prefix and last step."""
    assert candidates.prefixes is not None
    run.check(4 * len(candidates.prefixes) * candidates.size)
    return candidates.prefixes.steps, candidates.prefix, candidates.step
