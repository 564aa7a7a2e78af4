"""The matcher of a run with conditions: it searches the sequences that the timing limits leave."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, TypeAlias, TypeVar

import numpy as np

from seqframe.arrays import Array, Codes, Counts, offsets, pieces
from seqframe.batch import JOIN, spell
from seqframe.engine.records import Holders, Spans
from seqframe.engine.run import Run
from seqframe.errors import OptionError
from seqframe.matching import meetings
from seqframe.matching.matcher import BUFFER, TASK_WEIGHT, Lists, Matcher
from seqframe.matching.tables import Tables
from seqframe.matching.terms import EFFORT, Scratch, Terms
from seqframe.notation import show

T = TypeVar("T")
Regions: TypeAlias = tuple[Codes, Codes]  # each one's first event, and the first after it

MAX_EFFORT = 1 << 29  # tries for one pattern, beside `_PER_ENTRY` for each entry of the data
_PER_ENTRY = 256
_PAUSE = 1 << 23  # tries between two checks of the run's limits
_ALL = 2**62


class ConditionalMatcher(Matcher):
    """As `Matcher`, for the occurrences that meet the run's conditions."""

    @staticmethod
    def of(run: Run) -> ConditionalMatcher:
        """The matcher of a run that has conditions."""
        matcher = Matcher.of(run)
        assert isinstance(matcher, ConditionalMatcher)
        return matcher

    def verified(self, starts: Counts, steps: Codes, holders: Holders, least: int = 0) -> Holders:
        """Each pattern's holders in which an occurrence meets the conditions, if `least` do."""
        run, sizes = self._run, np.diff(starts)
        meets = np.zeros(len(holders.sequences), np.bool_)

        def task(piece: tuple[int, int]) -> None:
            low, high = piece
            scratch = Scratch.of(run, sizes[low:high].max())
            while low < high:
                low += meetings.verify(
                    *self._prepared(scratch), starts[low : high + 1], steps,
                    holders.starts[low : high + 1], holders.sequences,
                    self.database.sequence_starts, least, scratch.tally[EFFORT] - _PAUSE, meets,
                )  # fmt: skip
                self._check(scratch, steps[starts[low - 1] : starts[low]])

        run.map(task, pieces(offsets(np.diff(holders.starts) * sizes), TASK_WEIGHT // 4))
        return Holders(offsets(meets)[holders.starts], holders.sequences[meets])

    def sequence_counts(self, starts: Array, steps: Array) -> Counts:
        return np.diff(self.sequences(starts, steps)[0])

    def sequences(self, starts: Array, steps: Array) -> Lists:
        starts, steps = self.checked(starts, steps)
        found = self.verified(starts, steps, Holders(*super().sequences(starts, steps)))
        return found.starts, found.sequences

    def spans(self, starts: Array, steps: Array) -> Spans:
        """Every start, with the earliest end of an occurrence that starts there or later."""
        found = self._each(self._spans, starts, steps)
        first, last = np.hstack([np.zeros((2, 0), np.int32), *found])
        return Spans(offsets(np.array([each.shape[1] for each in found], np.int64)), first, last)

    def ends(self, starts: Array, steps: Array, element: int = -1) -> list[Codes]:
        """For each pattern, the events at which this element of an occurrence ends."""
        return [rows[:, 0] for rows in self._each(partial(self._edges, element), starts, steps)]

    def leading_ends(self, starts: Array, steps: Array) -> list[Codes]:
        """For each rule, a row for each end: that event, and the earliest end of its prefix."""
        return self._each(partial(self._edges, -1, early=-2), starts, steps)

    def occurrence_counts(self, starts: Array, steps: Array, disjoint: bool = False) -> Counts:
        """How many occurrences each pattern has, or how many that share nothing with an earlier."""

        def of_one(scratch: Scratch, pattern: Codes, regions: Regions) -> int:
            nowhere = np.empty((0, len(pattern)), np.int32)
            return self._call(meetings.list_meetings, scratch, pattern, regions, _ALL, nowhere)

        return np.array(self._each(of_one, starts, steps, disjoint), np.int64)

    def occurrences(self, steps: Sequence[int] | Array, sequence: int) -> Iterator[tuple[int, ...]]:
        pattern = self._checked_one(steps, sequence)
        scratch = Scratch.of(self._run, len(pattern))
        regions = self._regions(np.array([sequence]))
        done, wanted = 0, 16
        while True:
            rows = self._listed(scratch, pattern, regions, wanted)
            yield from map(tuple, rows[done:].tolist())
            if len(rows) < wanted:
                return
            done, wanted = wanted, 4 * wanted

    def first_occurrences(
        self,
        starts: Array,
        steps: Array,
        per_sequence: int = 1,
        holders: Holders | None = None,
        *,
        disjoint: bool = False,
        minimal: bool = False,
    ) -> tuple[Counts, Codes]:
        def of_one(scratch: Scratch, pattern: Codes, regions: Regions) -> Codes:
            if not minimal:
                return self._listed(scratch, pattern, regions, min(per_sequence, _ALL))
            first, last = self._spans(scratch, pattern, regions)
            innermost = np.diff(last, append=-1) != 0
            first, last = first[innermost], last[innermost]
            sequences = self.database.sequence_of[first]
            wanted = np.arange(len(first)) - sequences.searchsorted(sequences) < per_sequence
            return self._listed(scratch, pattern, (first[wanted], last[wanted] + 1), 1)

        found = self._each(of_one, starts, steps, disjoint, holders)
        events = np.concatenate([np.zeros(0, np.int32), *(rows.ravel() for rows in found)])
        return np.array([len(rows) for rows in found], np.int64), events

    def _each(
        self,
        function: Callable[[Scratch, Codes, Regions], T],
        starts: Array,
        steps: Array,
        disjoint: bool = False,
        known: Holders | None = None,
    ) -> list[T]:
        """Call a function for each pattern, with the sequences that may hold it."""
        starts, steps = self.checked(starts, steps)
        known = self._holders(starts, steps, known)
        listed, holders = known.starts, known.sequences
        sizes = np.diff(starts)

        def task(piece: tuple[int, int]) -> list[T]:
            scratch = Scratch.of(self._run, sizes[slice(*piece)].max(), disjoint)
            found = []
            for row in range(*piece):
                regions = self._regions(holders[listed[row] : listed[row + 1]])
                found.append(function(scratch, steps[starts[row] : starts[row + 1]], regions))
            return found

        work = pieces(offsets(self.rarest(starts, steps) * sizes), TASK_WEIGHT // 4)
        return [each for found in self._run.map(task, work) for each in found]

    def _regions(self, sequences: Array) -> Regions:
        starts = self.database.sequence_starts
        return starts[sequences], starts[sequences + 1]

    def _spans(self, scratch: Scratch, pattern: Codes, regions: Regions) -> Codes:
        """Two rows: the starts, and the earliest end from each on."""
        first, last = self._edges(0, scratch, pattern, regions, opening=True, early=-1).T
        return np.stack([first, np.minimum.accumulate(last[::-1])[::-1]])

    def _edges(
        self,
        element: int,
        scratch: Scratch,
        pattern: Codes,
        regions: Regions,
        opening: bool = False,
        early: int | None = None,
    ) -> Codes:
        """A row for each event at which an element opens, or else closes, in ascending order.

        The second column is the earliest end that the `early` element can then have.
        """
        low, high = self._pinned(pattern, element)
        hurried = (0, 0) if early is None else self._pinned(pattern, early)
        out = np.empty((self.events_holding(pattern[low:high]).sum(), 2), np.int32)
        arguments = low, high, opening, *hurried, out
        edges = out[: self._call(meetings.list_edges, scratch, pattern, regions, *arguments)].copy()
        if high - low > 1:  # Each of the steps listed its own, and they may share events.
            edges = edges[np.lexsort((edges[:, 1], edges[:, 0]))]
            edges = edges[np.diff(edges[:, 0], prepend=-1) != 0]
        return edges

    def _pinned(self, pattern: Codes, element: int) -> tuple[int, int]:
        """The range of an element's steps. With no window they share an event, so one is enough."""
        openers = np.flatnonzero(pattern < JOIN).tolist()
        low, high = list(pairwise([*openers, len(pattern)]))[element]
        return low, high if self._run.timing.window else low + 1

    def _listed(self, scratch: Scratch, pattern: Codes, regions: Regions, most: int) -> Codes:
        """A row for each of each region's first occurrences."""
        room = min(most * len(regions[0]), BUFFER // len(pattern))
        while True:
            self._run.check(4 * room * len(pattern))
            out = np.empty((room, len(pattern)), np.int32)
            rows = self._call(meetings.list_meetings, scratch, pattern, regions, most, out)
            if rows <= room:
                return out[:rows].copy()
            room = rows

    def _call(
        self, kernel: Any, scratch: Scratch, pattern: Codes, regions: Regions, *arguments: Any
    ) -> int:
        result: int = kernel(*self._prepared(scratch), pattern, *regions, *arguments)
        self._check(scratch, pattern)
        return result

    def _prepared(self, scratch: Scratch) -> tuple[Any, ...]:
        """A kernel's first arguments. Numba types a plain tuple faster than a named one."""
        scratch.tally[EFFORT] = MAX_EFFORT + _PER_ENTRY * len(self.database.items)
        return Tables.of(self._run), tuple(Terms.of(self._run)), tuple(scratch)

    def _check(self, scratch: Scratch, pattern: Codes) -> None:
        self._run.check()
        if scratch.tally[EFFORT] <= 0:
            raise OptionError(
                f"{show(spell(pattern.tolist(), self.database.names))} has too many occurrences to "
                "test against the conditions. Set max_span, max_gap or max_length."
            )
