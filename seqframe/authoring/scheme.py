"""`Scheme`: count by what each sequence adds."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from numbers import Integral
from typing import Any, ClassVar, Literal

import attrs
import numpy as np

from seqframe.authoring.plain import CHECK_EVERY, Plain
from seqframe.batch import Candidates
from seqframe.database import Database, Timeline
from seqframe.engine.contracts import Breach
from seqframe.engine.records import Closure, Counting, Support
from seqframe.engine.run import Run
from seqframe.engine.threshold import MAX_COUNT
from seqframe.hookspecs import hookimpl


@attrs.frozen
class Occurrence:
    """One way to find a pattern in a sequence."""

    times: tuple[Any, ...]  # one for each of the pattern's items, in order
    start: Any  # the earliest of them
    end: Any  # the latest


class Sequence:
    """One sequence of the database."""

    def __init__(self, database: Database, number: int) -> None:
        self._database, self._number = database, number
        self.id = database.ids[number]

    @cached_property
    def events(self) -> Timeline:
        """Its (time, items) pairs, in time order."""
        return self._database.timeline(self._number)

    def __repr__(self) -> str:
        return f"<Sequence {self.id!r}>"


class Scheme(Plain):
    """Says what one sequence adds to a pattern's count.

    Define `count(pattern, sequence, occurrences)`, which is asked only about sequences that hold
    the pattern. Optional are `baseline(sequence)`, and `bound` with the arguments of `count`: the
    most that this sequence adds for any pattern that has this one as a prefix.
    """

    unit: ClassVar[str] = "occurrences"
    # The sub-patterns that count at least as much as a pattern (or whose `bound` is that high).
    closure: ClassVar[Closure | None] = None
    per_sequence: ClassVar[int | None] = None  # the most that one sequence adds
    needs: ClassVar[Literal["sequences", "spans"]] = "sequences"  # for a `count_support` of its own

    @hookimpl
    def declare_counting(self, run: Run) -> Counting:
        baseline = None
        if hasattr(self, "baseline"):
            share = self._bind(run, "baseline", "sequence")
            baseline = sum(_whole(share(sequence), "baseline") for sequence in _sequences(run))
        if hasattr(self, "count") and not (
            self.closure or self.per_sequence or hasattr(self, "bound")
        ):
            run.note(self, "has no closure, bound or per_sequence, so all that occurs is grown")
        return Counting(
            baseline=baseline,
            unit=self.unit,
            closure=self.closure or Closure.PREFIX,
            needs=self.needs,
            per_sequence=self.per_sequence,
            obeys_conditions=hasattr(self, "count"),
        )

    @hookimpl
    def count_support(self, run: Run, candidates: Candidates) -> Support:
        from seqframe.matching import Matcher, flat

        steps, everyone = candidates.steps, _sequences(run)
        offsets, numbers = Matcher.of(run).sequences(*flat(candidates))

        def totals(name: str) -> Iterator[int]:
            ask = self._bind(run, name, "pattern", "sequence", "occurrences")
            for row, pattern, (low, high) in zip(steps, candidates, pairwise(offsets), strict=True):
                yield sum(
                    _whole(ask(pattern, everyone[number], _occurrences(run, row, number)), name)
                    for number in numbers[low:high].tolist()
                )

        counts = bounds = list(totals("count"))
        if max(counts) > MAX_COUNT:
            raise Breach("a count past 2^63")
        if hasattr(self, "bound"):
            bounds = list(totals("bound"))
        elif not self.closure:
            bounds = [held * (self.per_sequence or MAX_COUNT) for held in np.diff(offsets).tolist()]
        return Support(np.array(counts), np.array([min(bound, MAX_COUNT) for bound in bounds]))


def _sequences(run: Run) -> list[Sequence]:
    """With their excluded items too, since a constraint never changes a count."""
    return run.memo(Sequence, lambda: [Sequence(run.whole, n) for n in range(len(run.whole))])


def _occurrences(run: Run, steps: Any, number: int) -> Iterator[Occurrence]:
    from seqframe.matching import Matcher

    events, first = _sequences(run)[number].events, int(run.database.sequence_starts[number])
    for seen, found in enumerate(Matcher.of(run).occurrences(steps, number), 1):
        if seen % CHECK_EVERY == 0:
            run.check()
        times = tuple(events[event - first][0] for event in found)
        yield Occurrence(times, min(times), max(times))


def _whole(value: Any, method: str) -> int:
    if not isinstance(value, Integral | np.bool_) or int(value) < 0:
        raise Breach(f"{value!r} from {method}, not a whole number of 0 or more (scale and round)")
    return int(value)
