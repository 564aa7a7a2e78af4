"""The first k patterns of the answer's order, found without a given threshold.

A pattern's *score* is the measure that the answer is ranked by, or else its count.
"""

from __future__ import annotations

from threading import Lock

import attrs
import numpy as np

from seqframe import (
    Batch,
    Candidates,
    Closure,
    OptionError,
    Outcome,
    Patterns,
    Run,
    Support,
    Verdict,
    hookimpl,
)
from seqframe.arrays import Array, Counts, Mask
from seqframe_plugins.shared.options import at_least_one

_GROWTH = 4  # about how many times more patterns each trial finds than the one before
_LEAST_SHARE = 2.0**-20  # of the best bound; trials of a measure end there


@attrs.frozen
class _Rank:
    score: float
    count: int
    size: int


class _Leaders:
    """The ranks of the best patterns so far. `cut` is that of the k-th."""

    def __init__(self, k: int) -> None:
        self.cut: _Rank | None = None
        self._k, self._due = k, k
        self._found: list[tuple[Array, Counts, Counts]] = []
        self._lock = Lock()

    def add(self, scores: Array, counts: Counts, size: int) -> None:
        with self._lock:
            self._found.append((scores, counts, np.full(len(counts), size)))
            self._due -= len(counts)
            if self._due > 0:
                return
            scores, counts, sizes = map(np.concatenate, zip(*self._found, strict=True))
            rows = np.flatnonzero(scores >= np.partition(scores, -self._k)[-self._k])
            best = rows[np.lexsort((sizes[rows], -counts[rows], -scores[rows]))[: self._k]]
            self.cut = _Rank(scores[best[-1]], counts[best[-1]], sizes[best[-1]])
            self._found, self._due = [(scores[best], counts[best], sizes[best])], self._k // 16


@attrs.frozen
class TopK:
    """Keep the first `k` patterns: the most frequent or the best by `by`, and then the smallest."""

    k: int = attrs.field(validator=at_least_one)
    thread_safe = True
    monotone = True  # it acts after the other condensers, and rejects nothing before them
    stable = True
    truncates = True

    @hookimpl(trylast=True)
    def start_run(self, run: Run) -> None:
        if not run.threshold and any(run.declared("needs_threshold", "condense_patterns")):
            raise OptionError(
                "top_k needs a threshold with a condenser whose result depends on it, such as "
                "maximal. Give --min-support, or use closed."
            )
        run.raise_threshold(1)
        if not _can_raise(run):
            run.note(self, "cannot raise the threshold, on which a condenser's result depends")
        elif run.approximate:
            run.note(self, "makes no trial searches, because the generator is approximate")
        elif not run.reports_are_final:
            run.note(self, "finds its threshold by trial searches from the top down")
        else:
            run.note(self, "seeds its threshold by trial searches, and raises it as it goes")

    @hookimpl
    def begin_search(self, run: Run) -> None:
        """Search at falling scores until one gives k patterns, and take the k-th score.

        A depth-first search from a low score would spend long among poor patterns.
        """
        if run.approximate or not _can_raise(run) or not len(run.wanted_items):
            return
        best = _best_bound(run)
        if best is None:
            return
        # A trial that cannot raise its own threshold lists all above it, so it must start high.
        cautious = not run.reports_are_final
        least, lowest = best if cautious else best / 2, _lowest_worth_trying(run, best)
        while least > lowest:
            scores = _trial(run, least)
            if len(scores) >= self.k:
                _raise(run, scores[self.k - 1])
                return
            # Fall by the ratio over which the answer last grew as much as it should grow now.
            growth = min(_GROWTH, 1.5 * self.k / max(len(scores), 1))
            above = best if cautious else 2 * least
            if len(scores):
                above = float(scores[int(len(scores) / growth)])
            slightly_less = 0.95 * least if run.ranked_by else least - 1
            least = max(least / 2, min(slightly_less, least**2 / above))

    @hookimpl
    def check_constraints(
        self, run: Run, candidates: Candidates, support: Support
    ) -> Verdict | None:
        """Cut ties: a pattern larger than the k-th must beat its score, or else its count."""
        leaders = self._leaders(run)
        if leaders is None or (cut := leaders.cut) is None or candidates.size < cut.size:
            return None
        scores, bounds, closure = _scores(run, support)
        promising = _beats(cut, bounds, support.bounds)
        if candidates.size == cut.size:
            return Verdict(extend=promising)
        reported = _beats(cut, scores, support.counts)
        keep = promising | reported if closure >= run.closure else True
        return Verdict(report=reported, extend=promising, keep=keep)

    @hookimpl
    def observe_outcome(self, run: Run, outcome: Outcome) -> None:
        leaders, reported = self._leaders(run), outcome.reported
        if leaders is not None and reported.any():
            scores = _scores(run, outcome.support)[0]
            leaders.add(scores[reported], outcome.support.counts[reported], outcome.counted.size)
            if leaders.cut is not None:
                _raise(run, leaders.cut.score)

    @hookimpl(trylast=True)
    def condense_patterns(self, run: Run, patterns: Patterns) -> Patterns:
        return patterns.ranked(run.ranked_by)[: self.k]

    def _leaders(self, run: Run) -> _Leaders | None:
        """None if a reported pattern may yet be dropped, and so proves nothing."""
        return run.memo(id(self), lambda: _Leaders(self.k) if run.reports_are_final else None)


def _can_raise(run: Run) -> bool:
    """Whether leaving out the patterns of low scores changes nothing for the others."""
    if run.ranked_by is None or run.reports_are_final:
        return run.stable
    hook = "condense_patterns"
    pairs = zip(run.declared("truncates", hook), run.declared("by_holders", hook), strict=True)
    drops_only_twins = all(truncates or by_holders for truncates, by_holders in pairs)
    return drops_only_twins and run.counting.by_holders and run.measures_holders(run.ranked_by)


def _scores(run: Run, support: Support) -> tuple[Array, Array, Closure]:
    """The scores, their bounds, and the sub-patterns whose bounds hold for a pattern."""
    if run.ranked_by is None:
        return support.counts, support.bounds, run.counting.closure
    measured = support.measures[run.ranked_by]
    bounds = np.full(len(measured.values), np.inf) if measured.bounds is None else measured.bounds
    return measured.values, bounds, min(measured.closure, run.counting.closure)


def _beats(cut: _Rank, scores: Array, counts: Counts) -> Mask:
    return (scores > cut.score) | ((scores == cut.score) & (counts > cut.count))


def _raise(run: Run, score: float) -> None:
    if run.ranked_by is None:
        run.raise_threshold(int(score))
    else:
        run.raise_minimum(run.ranked_by, score)


def _best_bound(run: Run) -> float | None:
    """Where to start from: the best count or bound of a single item. None if there is no bound."""
    items = run.wanted_items
    singles = Candidates.of(Batch.root(run.database.names).followed_by(np.zeros_like(items), items))
    support = run.count(singles)
    if run.ranked_by is None:
        return float(support.counts.max())
    bounds = run.measure(singles, support).measures[run.ranked_by].bounds
    if bounds is None or not np.isfinite(bounds).any():
        return None
    return float(bounds[np.isfinite(bounds)].max())


def _lowest_worth_trying(run: Run, best: float) -> float:
    if run.ranked_by is None:
        return run.threshold + 1
    return max(run.minimums.get(run.ranked_by, 0), abs(best) * _LEAST_SHARE)


def _trial(run: Run, least: float) -> Array:
    """The descending scores of the answer, if only this score or more were reported."""
    if run.ranked_by is None:
        return run.trial(int(least)).counts
    return run.trial(run.threshold, {run.ranked_by: least}).measures[run.ranked_by]
