"""The frame of the indexes that hold only the frequent items, in narrow tables."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import partial

import numpy as np

from seqframe import Candidates, Extensions, Kept, Occurrences, Run, hookimpl
from seqframe.arrays import Array, Mask
from seqframe_plugins.shared.extensions import Found

MAX_ITEMS = 4096


def frequent_items(run: Run) -> Array:
    """The codes of the items that enough sequences hold."""
    return np.flatnonzero(_frequent(run))


def tabled(run: Run) -> Mask:
    """Which items the tables hold: those that were frequent when the search began."""
    return run.memo(tabled, lambda: _frequent(run))


def _frequent(run: Run) -> Mask:
    database = run.database
    frequent = database.sequences_holding >= run.min_sequences
    if run.weights is not None and run.counting.sums_weights:
        from seqframe_plugins.shared.weighing import item_weights

        # Items may be excluded between two calls, which gives the run another database.
        weigh = partial(item_weights, run, run.weights.values)
        frequent &= run.memo((item_weights, database), weigh) >= run.threshold
    return frequent


class TableIndex(ABC):
    """It answers for single items itself, and leaves to the next index what its tables lack."""

    __slots__ = ()
    thread_safe = True
    honours = frozenset({"min_gap", "max_gap"})

    def obstacle(self, run: Run) -> str | None:
        """Why the tables cannot serve this run, if they cannot."""
        if unknown := sorted(run.timing.limits - self.honours):
            return f"its tables do not hold {' or '.join(unknown)}"
        if run.tallies:
            return "its tables count only sequences"
        if len(frequent_items(run)) > MAX_ITEMS:
            return f"more than {MAX_ITEMS:,} items are frequent"
        return None

    @abstractmethod
    def frequent_extensions(self, run: Run, kept: Kept) -> Found:
        """The frequent extensions of patterns of one item or more."""

    @abstractmethod
    def every_extension(self, run: Run, candidates: Candidates) -> Found:
        """All the extensions of the candidates' prefixes, however rare."""

    @abstractmethod
    def work(self, run: Run, prefixes: Kept) -> Array:
        """Project the prefixes in one pass, and return the offsets of their work."""

    @hookimpl(trylast=True)
    def start_run(self, run: Run) -> None:
        if run.timing.limits <= self.honours and (reason := self.obstacle(run)):
            run.note(self, f"leaves the work to the next index, because {reason}")

    @hookimpl
    def find_extensions(self, run: Run, kept: Kept) -> Extensions | None:
        if not self.serves(run):
            return None
        if kept.patterns.size:
            found = self.frequent_extensions(run, kept)
        else:
            items, holding = np.flatnonzero(tabled(run)), run.database.sequences_holding
            tallied = int(np.count_nonzero(holding))
            found = Found(np.zeros_like(items), items, holding[items], {}, tallied)
        candidates = kept.extended(found.prefix, found.step, **found.notes)
        return Extensions(candidates, found.sequences, found.tallied, partial(self.work, run))

    @hookimpl
    def locate_occurrences(self, run: Run, candidates: Candidates) -> Occurrences | None:
        if candidates.size == 1:
            return Occurrences(run.database.sequences_holding[candidates.step])
        if not self.serves(run) or not tabled(run)[candidates.items].all():
            return None
        found = self.every_extension(run, candidates)
        (sequences,) = found.look_up(candidates.prefix, candidates.step, found.sequences)
        return Occurrences(sequences)

    def serves(self, run: Run) -> bool:
        """Decided once, when the search has begun and the threshold is known."""
        return run.memo(id(self), lambda: self.obstacle(run) is None)
