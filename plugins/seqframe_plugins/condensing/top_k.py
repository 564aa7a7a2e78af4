"""The first k patterns of the canonical order, found without a given threshold."""

from __future__ import annotations

from threading import Lock

import attrs
import numpy as np

from seqframe import Batch, Candidates, Closure, Outcome, Patterns, Run, Support, Verdict, hookimpl
from seqframe.arrays import Counts
from seqframe_plugins.shared.options import at_least_one

_GROWTH = 4  # about how many times more patterns each trial finds than the one before


class _Leaders:
    """The counts and sizes of the best patterns so far. `cut` is that of the k-th."""

    def __init__(self, k: int) -> None:
        self.cut: tuple[int, int] | None = None
        self._k, self._due = k, k
        self._found: list[tuple[Counts, Counts]] = []
        self._lock = Lock()

    def add(self, counts: Counts, size: int) -> None:
        with self._lock:
            self._found.append((counts, np.full(len(counts), size)))
            self._due -= len(counts)
            if self._due <= 0:
                counts, sizes = map(np.concatenate, zip(*self._found, strict=True))
                least = np.partition(counts, -self._k)[-self._k]
                ranks = np.where(counts > least, 0, np.where(counts == least, sizes, 2**62))
                best = np.argpartition(ranks, self._k - 1)[: self._k]
                self.cut = int(least), int(sizes[best[-1]])
                self._found, self._due = [(counts[best], sizes[best])], self._k // 16


@attrs.frozen
class TopK:
    """Keep the first `k` patterns: the most frequent, and among equals the smallest."""

    k: int = attrs.field(validator=at_least_one)
    thread_safe = True
    monotone = True  # it acts after the other condensers, and rejects nothing before them
    stable = True
    truncates = True

    @hookimpl
    def start_run(self, run: Run) -> None:
        run.raise_threshold(1)
        if not run.stable:
            run.note(self, "cannot raise the threshold, on which a condenser's result depends")
        elif not run.reports_are_final:
            run.note(self, "finds its threshold by trial searches from the top down")
        else:
            run.note(self, "seeds its threshold by trial searches, and raises it as it goes")

    @hookimpl
    def begin_search(self, run: Run) -> None:
        """Search at falling thresholds until one gives k patterns, and take the k-th count.

        A depth-first search from a low threshold would spend long among rare patterns.
        """
        items = run.wanted_items
        if not run.stable or not len(items):
            return
        singles = Batch.root(run.database.names).followed_by(np.zeros_like(items), items)
        threshold = int(run.count(Candidates.of(singles)).counts.max()) // 2
        while threshold > run.threshold:
            counts = run.trial(threshold).counts
            if len(counts) >= self.k:
                run.raise_threshold(counts[self.k - 1])
                return
            # Fall by the ratio over which the answer last grew as much as it should grow now.
            growth = min(_GROWTH, 1.5 * self.k / max(len(counts), 1))
            above = int(counts[int(len(counts) / growth)]) if len(counts) else 2 * threshold
            threshold = max(threshold // 2, min(threshold - 1, threshold**2 // above))

    @hookimpl
    def check_constraints(
        self, run: Run, candidates: Candidates, support: Support
    ) -> Verdict | None:
        """Cut ties: a pattern larger than the k-th must beat its count."""
        leaders = self._leaders(run)
        if leaders is None or (cut := leaders.cut) is None or candidates.size < cut[1]:
            return None
        promising = support.bounds > cut[0]
        if candidates.size == cut[1]:
            return Verdict(extend=promising)
        # A generator of whole levels grows whatever is kept, and its partners are contiguous.
        enough = Closure.CONTIGUOUS if run.joins == "level" else Closure.ALL
        keep = promising if run.counting.closure >= enough else True
        return Verdict(report=support.counts > cut[0], extend=promising, keep=keep)

    @hookimpl
    def observe_outcome(self, run: Run, outcome: Outcome) -> None:
        leaders = self._leaders(run)
        if leaders is not None and outcome.reported.any():
            leaders.add(outcome.support.counts[outcome.reported], outcome.counted.size)
            if leaders.cut is not None:
                run.raise_threshold(leaders.cut[0])

    @hookimpl(trylast=True)
    def condense_patterns(self, patterns: Patterns) -> Patterns:
        return patterns[: self.k]

    def _leaders(self, run: Run) -> _Leaders | None:
        """None if a reported pattern may yet be dropped, and so proves nothing."""
        return run.memo(id(self), lambda: _Leaders(self.k) if run.reports_are_final else None)
