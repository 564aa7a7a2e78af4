"""What the matcher answers, and how a batch of patterns is shared among threads."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from seqframe.arrays import Array, Codes, Counts, offsets, pieces, usable
from seqframe.batch import CODE, JOIN, Batch
from seqframe.database import Database
from seqframe.database.timing import Timing
from seqframe.engine.budget import to_threads
from seqframe.engine.records import Holders, Occurrences, Spans
from seqframe.engine.run import Run
from seqframe.matching.cursors import NONE, new_cursors
from seqframe.matching.holders import walk
from seqframe.matching.lists import place_lists
from seqframe.matching.occurrences import list_occurrences, next_occurrence
from seqframe.matching.spans import search
from seqframe.matching.tables import Tables

Lists: TypeAlias = tuple[Counts, Codes]  # list `i` is `values[starts[i]:starts[i + 1]]`

TASK_WEIGHT = 1 << 20  # about how many cursor moves make one kernel call
WALK_WEIGHT = 1 << 23  # more, as each call matches its first prefixes afresh
BUFFER = 1 << 17  # events that one kernel call lists
_NO_ENDS: Lists = np.zeros(0, np.int64), np.zeros(0, np.int32)


def locate(run: Run, candidates: Batch, ends: Lists | None = None) -> Occurrences:
    """Where each candidate occurs, with spans if the run's scheme needs them.

    `ends` narrows the search: for each candidate, an ascending superset of the events at which
    its last step's item is placed in any occurrence.
    """
    matcher = Matcher.of(run)
    starts, steps = flat(candidates)
    with_spans = run.counting.needs == "spans"
    if run.conditions:
        holding = np.diff(run.holders(candidates).starts)
        return Occurrences(holding, matcher.spans(starts, steps) if with_spans else None)
    if ends is None and not with_spans:
        return Occurrences(matcher._walk(starts, steps, listing=False)[0])
    sequences, listed, rows = matcher._search(starts, steps, with_spans, ends)
    return Occurrences(sequences, Spans(offsets(listed), *rows) if with_spans else None)


def flat(batch: Batch) -> Lists:
    """A batch's patterns in the ragged form that a `Matcher` takes."""
    return np.arange(len(batch) + 1) * batch.size, batch.steps.ravel()


class Matcher:
    """Matches patterns in one database. Pattern `p` is `steps[starts[p]:starts[p + 1]]`."""

    def __init__(
        self, database: Database, timing: Timing | None = None, threads: int | None = None
    ) -> None:
        self.database = database
        threads = to_threads(threads)
        self._run = Run(database, [], threads, timing=timing or Timing())

    @staticmethod
    def of(run: Run) -> Matcher:
        """The run's matcher, which uses its threads and heeds its limits."""

        def make() -> Matcher:
            from seqframe.matching.conditional import ConditionalMatcher

            matcher = (ConditionalMatcher if run.conditions else Matcher)(run.database)
            matcher._run = run
            return matcher

        return run.memo(Matcher, make)

    @property
    def item_events(self) -> Lists:
        """Each item's events, ascending."""
        starts, events, *_ = Tables.of(self._run)
        return starts, events[: starts[-1]]

    def events_holding(self, steps: Codes) -> Counts:
        """How many events hold each step's item."""
        item_starts, items = self.item_events[0], steps & CODE
        return item_starts[items + 1] - item_starts[items]

    def rarest(self, starts: Counts, steps: Codes) -> Counts:
        """How many events hold each pattern's rarest item."""
        return np.minimum.reduceat(self.events_holding(steps), starts[:-1])

    def sequence_counts(self, starts: Array, steps: Array) -> Counts:
        """How many sequences hold each pattern."""
        ranks, ascending = _sorted(*self.checked(starts, steps))
        return self._walk(*ascending, listing=False)[0][ranks]

    def sequences(self, starts: Array, steps: Array) -> Lists:
        """The numbers of the sequences that hold each pattern, ascending."""
        ranks, ascending = _sorted(*self.checked(starts, steps))
        counts, (numbers,) = self._walk(*ascending, listing=True)
        self._run.check(numbers.nbytes)
        return _taken(offsets(counts), numbers, ranks)

    def spans(self, starts: Array, steps: Array) -> Spans:
        """Every event at which an occurrence of each pattern starts, and its earliest end."""
        _, listed, rows = self._search(*self.checked(starts, steps), listing=True)
        return Spans(offsets(listed), *rows)

    def occurrences(self, steps: Sequence[int] | Array, sequence: int) -> Iterator[tuple[int, ...]]:
        """One pattern's occurrences in a sequence, in lexicographic order: an event per step."""
        pattern = self._checked_one(steps, sequence)
        tables = Tables.of(self._run)
        cursors = new_cursors(len(pattern))
        low, high = self.database.sequence_starts[sequence : sequence + 2]
        places = np.full(len(pattern), NONE)
        while next_occurrence(tables, cursors, pattern, low, high, places):
            yield tuple(tables.events[places].tolist())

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
        """How many occurrences of each pattern are listed, and their events, laid end to end.

        They are the first `per_sequence` that `occurrences` gives for each sequence in turn.
        `disjoint` skips those that share an item of an event with an earlier one. `minimal` gives
        instead the first in each span that contains no other. Known `holders` are not found again.
        """
        if per_sequence < 1:
            raise ValueError(f"per_sequence is {per_sequence}, but it must be 1 or more")
        starts, steps = self.checked(starts, steps)
        holders = self._holders(starts, steps, holders)
        sizes, most = np.diff(starts), min(per_sequence, 2**62)
        found = np.zeros(len(sizes), np.int64)

        def task(piece: tuple[int, int]) -> list[Codes]:
            low, high = piece
            longest = int(sizes[low:high].max())
            cursors = new_cursors(longest)
            state = np.array([0, 0, holders.starts[low], 0], np.int64)
            places, out = np.zeros(longest, np.int64), np.empty(BUFFER + longest, np.int32)
            taken = np.zeros(len(self.database.items) * disjoint, np.int32)
            parts, size = [], 0
            while state[0] < high - low:
                used = list_occurrences(
                    Tables.of(self._run), cursors, starts[low : high + 1], steps,
                    holders.starts[low : high + 1], holders.sequences,
                    self.database.sequence_starts, most, minimal, taken,
                    state, places, found[low:high], out,
                )  # fmt: skip
                parts.append(out[:used].copy())
                size += parts[-1].nbytes
                self._run.check(size)
            return parts

        work = pieces(offsets(np.diff(holders.starts) * sizes), BUFFER)
        parts = [part for listed in self._run.map(task, work) for part in listed]
        self._run.check(sum(part.nbytes for part in parts))
        return found, np.concatenate([np.zeros(0, np.int32), *parts])

    def checked(self, starts: Array, steps: Array) -> Lists:
        """The patterns in the types that kernels take. Kernels check no bounds, so this does."""
        starts, steps = (usable(starts, np.int64), usable(steps, np.int32))
        if starts[0] or starts[-1] != len(steps) or (starts[1:] <= starts[:-1]).any():
            raise ValueError("`starts` must cut `steps` into patterns, none of them empty")
        if (steps < 0).any() or (steps & CODE >= len(self.database.names)).any():
            raise ValueError(f"a step names none of the {len(self.database.names)} items")
        misplaced = (steps[1:] >= JOIN) & (steps[1:] <= steps[:-1] | JOIN)
        if misplaced.any() or (steps[starts[:-1]] >= JOIN).any():
            raise ValueError("a step can join only an element whose items all come before it")
        return starts, steps

    def _holders(self, starts: Counts, steps: Codes, known: Holders | None) -> Holders:
        """Those that are `known`, or else all that hold each pattern under no condition."""
        if known is None:
            return Holders(*Matcher.sequences(self, starts, steps))
        if not _are_lists(known.starts, known.sequences, len(starts) - 1):
            raise ValueError("`holders` must hold one list of sequences for each pattern")
        listed = known.sequences[known.starts[0] : known.starts[-1]]
        if len(listed) and not 0 <= listed.min() <= listed.max() < len(self.database):
            raise ValueError(f"`holders` names none of the {len(self.database)} sequences")
        return known

    def _checked_one(self, steps: Sequence[int] | Array, sequence: int) -> Codes:
        if not 0 <= sequence < len(self.database):
            raise IndexError(f"there is no sequence {sequence} among {len(self.database)}")
        return self.checked(np.array([0, len(steps)]), np.asarray(steps))[1]

    def _search(
        self, starts: Counts, steps: Codes, listing: bool, ends: Lists | None = None
    ) -> tuple[Counts, Counts, Codes]:
        """Each pattern's number of sequences and, if `listing`, of spans, and those in two rows."""
        sizes = np.diff(starts)
        sequences, listed = np.zeros((2, len(sizes)), np.int64)
        if ends is None:
            end_starts, end_events = _NO_ENDS
            rarest = self.rarest(starts, steps)
        else:
            end_starts = usable(ends[0], np.int64)
            end_events, rarest = usable(ends[1], np.int32), np.diff(end_starts)
            if not _are_lists(end_starts, end_events, len(sizes)):
                raise ValueError("`ends` must hold one list of events for each candidate")

        def call(low: int, high: int, out: Codes) -> int:
            return search(
                Tables.of(self._run), new_cursors(sizes[low:high].max()), starts[low : high + 1],
                steps, end_starts[low : high + 1], end_events,
                sequences[low:high], listed[low:high], out,
            )  # fmt: skip

        rows = self._share(call, offsets((rarest + 1) * sizes), TASK_WEIGHT, listed, 2 * listing)
        return sequences, listed, rows

    def _walk(self, starts: Counts, steps: Codes, listing: bool) -> tuple[Counts, Codes]:
        """Each ascending pattern's number of sequences and, if `listing`, those in one row."""
        sequences = np.zeros(len(starts) - 1, np.int64)
        visits, sizes = self.rarest(starts, steps), np.diff(starts)
        if not self._run.timing.limits & {"max_gap", "max_span"} and (steps < JOIN).all():
            visits = np.minimum(visits, len(self.database))  # a sequence's first try decides
        # A sequence is on the stack once for each prefix that it holds.
        room = min(len(self.database.items), len(self.database) * int(sizes.max(initial=0)))

        def call(low: int, high: int, out: Codes) -> int:
            self._run.check(16 * room)
            stack = np.empty((room, 4), np.int32)
            return walk(
                Tables.of(self._run), new_cursors(sizes[low:high].max()), starts[low : high + 1],
                steps, stack, self.database.sequence_of, sequences[low:high], out,
            )  # fmt: skip

        rows = self._share(call, offsets(visits + sizes), WALK_WEIGHT, sequences, int(listing))
        return sequences, rows

    def _share(
        self,
        call: Callable[[int, int, Codes], int],
        work: Counts,
        budget: int,
        listed: Counts,
        height: int,
    ) -> Codes:
        """Call a kernel on pieces of the offsets `work`, and join the `height` rows it `listed`."""

        def task(piece: tuple[int, int]) -> list[Codes]:
            low, high = piece
            room = min(int(work[high] - work[low]), 2 * budget)
            parts = []
            while low < high:
                self._run.check(4 * height * room)
                out = np.empty((height, room), np.int32)
                done = call(low, high, out)
                parts.append(out[:, : listed[low : low + done].sum()].copy())
                low += done
                room = max(room, min(8 * room, len(self.database.times)))  # no pattern lists more
            return parts

        parts = [part for found in self._run.map(task, pieces(work, budget)) for part in found]
        if len(parts) == 1:
            return parts[0]
        self._run.check(sum(part.nbytes for part in parts))
        return np.hstack([np.zeros((height, 0), np.int32), *parts])


def _are_lists(starts: Counts, values: Codes, count: int) -> bool:
    """Whether `starts` cuts this many lists out of the values."""
    inside = starts[0] >= 0 and starts[-1] <= len(values)
    return len(starts) == count + 1 and inside and not (starts[1:] < starts[:-1]).any()


def _sorted(starts: Counts, steps: Codes) -> tuple[Counts, Lists]:
    """Each pattern's place in ascending order, and the patterns in that order."""
    text = steps.astype(">i4").tobytes()
    keys = [text[low:high] for low, high in pairwise((4 * starts).tolist())]
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64)
    return np.argsort(order), _taken(starts, steps, order)


def _taken(starts: Counts, values: Codes, order: Counts) -> Lists:
    """The lists in another order."""
    new_starts, taken = offsets(np.diff(starts)[order]), np.empty(len(values), np.int32)
    places = np.empty_like(order)
    places[order] = new_starts[:-1]
    place_lists(starts, values, places, taken)
    return new_starts, taken
