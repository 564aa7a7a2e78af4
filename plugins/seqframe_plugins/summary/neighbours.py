"""The items worth adding to a pattern: those that are oddly common around its occurrences."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from seqframe import Run
from seqframe.arrays import Array, Codes, Counts, usable
from seqframe.reach import Reach
from seqframe_plugins.summary.description import Description
from seqframe_plugins.summary.kernels import associate
from seqframe_plugins.summary.patterns import Pattern, by_element, items_of

_PER_PLACE = 16  # the most items that are suggested for one place in a pattern
_FORWARDS, _BACKWARDS = 1, -1


class _Stretch(NamedTuple):
    """For each occurrence, the events in which to look for a new item."""

    element: int  # the number of the element that it would join or become
    joins: bool
    origins: Codes
    stops: Codes
    direction: int


class Neighbours:
    """Suggests patterns that are one item larger. Only a `Description` can say what they gain."""

    def __init__(self, run: Run, description: Description) -> None:
        self._run = run
        self._description = description
        items = len(run.database.names)
        self._seen, self._scores = np.zeros((2, items))
        self._found = np.empty(items, np.int32)
        reach = Reach.of(run)
        # Each of these has, for each event, the last one that is too early for it.
        events = np.arange(len(run.database.times))
        self._before = usable(reach.after.searchsorted(events, "right") - 1, np.int32)
        self._gap_start = usable(reach.gap_end.searchsorted(events, "right") - 1, np.int32)
        self._span_start = usable(reach.span_end.searchsorted(events, "right") - 1, np.int32)

    def of(self, pattern: Pattern, occurrences: Counts) -> dict[Pattern, float]:
        """Larger patterns, each with a score of how far from chance its new item is."""
        description = self._description
        events = self._run.database.event_of[occurrences.T]
        weights = description.weights[events[0]]
        larger: dict[Pattern, float] = {}
        for stretch in self._stretches(pattern, events):
            place = stretch.element
            joined = pattern[place] if stretch.joins else ()
            # A window may reach the pattern's other elements, whose entries are not free to join.
            barred = items_of(pattern) if joined and self._run.timing.window else joined
            for item, score in self._oddest(stretch, weights, barred):
                element = tuple(sorted((*joined, item)))
                grown = (*pattern[:place], element, *pattern[place + stretch.joins :])
                larger[grown] = max(score, larger.get(grown, 0))
        return larger

    def _stretches(self, pattern: Pattern, events: Codes) -> Iterator[_Stretch]:
        """Before the pattern, and in and after each of its elements."""
        run, reach = self._run, Reach.of(self._run)
        firsts = [own.min(axis=0) for own in by_element(pattern, events)]
        lasts = [own.max(axis=0) for own in by_element(pattern, events)]
        too_early = np.maximum(self._gap_start[lasts[0]], self._span_start[lasts[-1]])
        yield _Stretch(0, False, self._before[firsts[0]], too_early, _BACKWARDS)
        limits = [*firsts[1:], reach.span_end[firsts[0]]]
        for number, (first, last, limit) in enumerate(zip(firsts, lasts, limits, strict=True)):
            if run.timing.window or run.database.widest_event > 1:
                yield _Stretch(number, True, first, reach.window_end[first], _FORWARDS)
            if run.timing.window:
                yield _Stretch(number, True, first - 1, reach.window_start[last] - 1, _BACKWARDS)
            too_late = np.minimum(reach.gap_end[first], limit)
            yield _Stretch(number + 1, False, reach.after[last], too_late, _FORWARDS)

    def _oddest(
        self, stretch: _Stretch, weights: Array, barred: Collection[int]
    ) -> Iterator[tuple[int, float]]:
        """The best items in a stretch with their scores, but for those `barred` and their kin."""
        description = self._description
        listed = associate(
            stretch.origins, stretch.stops, stretch.direction, weights,
            self._run.database.event_starts, description.unexplained.items, description.surprise,
            description.left, description.events, description.prices,
            self._seen, self._found, self._scores,
        )  # fmt: skip
        items, scores = self._found[:listed], self._scores[:listed]
        if barred:
            kin = np.concatenate([description.kin.get(item, [item]) for item in barred])
            strangers = (items[:, None] != kin).all(axis=1)
            items, scores = items[strangers], scores[strangers]
        best = np.lexsort((items, -scores))[:_PER_PLACE]
        return zip(items[best].tolist(), scores[best].tolist(), strict=True)
