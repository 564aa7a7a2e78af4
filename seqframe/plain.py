"""Base classes for parts written in plain Python, one readable pattern at a time.

Like a hook, each plain method takes only the arguments that it needs, by name. To work on whole
batches in NumPy, define the hook itself in place of the plain method.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from numbers import Integral
from typing import Any, ClassVar, Literal

import attrs
import numpy as np

from seqframe.arrays import Mask
from seqframe.batch import Batch, Candidates, Elements, Kept, encode
from seqframe.contracts import Breach
from seqframe.database import Database, Item, Timeline
from seqframe.hookspecs import HOOKS, Proposals, hookimpl
from seqframe.records import Closure, Counting, Support
from seqframe.run import Run
from seqframe.threshold import MAX_COUNT

_CHECK_EVERY = 1024  # calls of a plain method between two checks of the run's limits


class _Plain:
    def __init_subclass__(cls) -> None:
        """A hook that replaces an inherited one stays a hook, even without the mark."""
        for name in vars(cls).keys() & HOOKS:
            if not hasattr(vars(cls)[name], "seqframe_impl"):
                hookimpl(vars(cls)[name])

    def prepare(self, run: Run) -> Any:
        """Work done once per run. The plain methods get the result as `state`."""

    def _takes(self, name: str) -> list[str]:
        return list(inspect.signature(getattr(self, name)).parameters)

    def _bind(self, run: Run, name: str, *offered: str) -> Callable[..., Any]:
        """The method `name` as a function of all that is `offered`, in that order."""
        if not hasattr(self, name):
            raise NotImplementedError(f"define the method {name}(self, {', '.join(offered)})")
        method, taken, known = getattr(self, name), self._takes(name), [*offered, "run", "state"]
        for unknown in set(taken) - set(known):
            raise TypeError(f"{name} may take {', '.join(known)}, but not {unknown}")
        state = run.memo((id(self), "state"), lambda: self.prepare(run))
        places, calls = [known.index(each) for each in taken], 0

        def call(*values: Any) -> Any:
            nonlocal calls
            if (calls := calls + 1) % _CHECK_EVERY == 0:
                run.check()
            values = (*values, run, state)
            return method(**{key: values[place] for key, place in zip(taken, places, strict=True)})

        return call


class Pruner(_Plain):
    """Drops candidates before they are counted, and never changes the answer.

    Define `keeps(pattern)`. It may be false only if no frequent pattern contains this one.
    """

    monotone = True  # it rejects nothing frequent, so condensers may still cut the search

    @hookimpl
    def prune_candidates(self, run: Run, candidates: Candidates) -> Mask | None:
        answers = list(map(self._bind(run, "keeps", "pattern"), candidates))
        for answer in answers:
            if not isinstance(answer, bool | np.bool_):
                raise Breach(f"{answer!r} from keeps, not True or False")
        return np.array(answers, np.bool_)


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
        self.id = number if database.ids is None else database.ids[number]

    @cached_property
    def events(self) -> Timeline:
        """Its (time, items) pairs, in time order."""
        return self._database.timeline(self._number)

    def __repr__(self) -> str:
        return f"<Sequence {self.id!r}>"


class Scheme(_Plain):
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
        )

    @hookimpl
    def count_support(self, run: Run, candidates: Candidates) -> Support:
        from seqframe.matching.matcher import Matcher, flat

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
        if seen % _CHECK_EVERY == 0:
            run.check()
        times = tuple(events[event - first][0] for event in found)
        yield Occurrence(times, min(times), max(times))


def _whole(value: Any, method: str) -> int:
    if not isinstance(value, Integral | np.bool_) or int(value) < 0:
        raise Breach(f"{value!r} from {method}, not a whole number of 0 or more (scale and round)")
    return int(value)


class Generator(_Plain):
    """Proposes candidates level by level, starting from the single items.

    Define `grow(pattern, items, kept)`, which yields patterns of one item more. `items` are those
    that a frequent pattern may hold, in order, and `kept` is the set of this level's patterns.
    """

    @property
    def relies_on(self) -> Closure:
        """The sub-patterns of a frequent pattern that `grow` expects to have been kept."""
        alone = hasattr(self, "grow") and "kept" not in self._takes("grow")
        return Closure.PREFIX if alone else Closure.ALL

    @property
    def joins(self) -> str | None:
        return None if self.relies_on == Closure.PREFIX else "level"

    @hookimpl
    def generate_candidates(self, run: Run, kept: Kept) -> Proposals:
        items = run.memo(Generator, lambda: _possible_items(run))
        grow = self._bind(run, "grow", "pattern", "items", "kept")
        size, level = kept.patterns.size + 1, frozenset(kept.patterns)
        growing = kept.extend
        if size == 1:
            grow = _single_items
        elif self.joins and growing.any():
            # A pattern that is not to be extended may still lead to the partner of one that is.
            growing = kept.bounds >= run.threshold
        proposed = set()
        for pattern in kept.patterns[growing]:
            run.check()
            grown = grow(pattern, items, level)
            if grown is None:
                raise Breach("None from grow, which must yield patterns")
            proposed |= {_steps(each, size, run.database) for each in grown}
        if proposed:
            yield (yield _candidates(kept, sorted(proposed)))


def _possible_items(run: Run) -> tuple[Item, ...]:
    held = run.database.sequences_holding >= run.min_sequences
    return tuple(run.database.names[code] for code in np.flatnonzero(held))


def _single_items(pattern: Elements, items: tuple[Item, ...], kept: Any) -> Iterator[Elements]:
    return (((item,),) for item in items)


def _steps(pattern: Any, size: int, database: Database) -> tuple[int, ...]:
    try:
        steps = encode(pattern, database)
    except (TypeError, ValueError) as error:
        raise Breach(f"{pattern!r} from grow, which is no pattern: {error}".rstrip(".")) from None
    if len(steps) != size:
        raise Breach(f"{pattern!r} from grow, but each must have {size} items, one more")
    return tuple(steps)


def _candidates(kept: Kept, rows: list[tuple[int, ...]]) -> Candidates:
    """Where possible as extensions of the kept patterns, which indexes count fastest."""
    places = {tuple(steps): place for place, steps in enumerate(kept.patterns.steps.tolist())}
    prefixes, steps = np.array([places.get(row[:-1], -1) for row in rows]), np.array(rows)
    if prefixes.min() < 0:
        return kept.propose(Batch.of_steps(kept.patterns.names, steps))
    return kept.extended(prefixes, steps[:, -1])
