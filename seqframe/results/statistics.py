"""What a run did, by pattern size and by plugin."""

from __future__ import annotations

from collections import defaultdict
from threading import Lock
from typing import TYPE_CHECKING, Any

import attrs

from seqframe.results.alignment import aligned

if TYPE_CHECKING:
    from seqframe.engine.records import Outcome


@attrs.define
class Level:
    """The candidates of one size. `seconds` adds up all threads, from pruning on.

    An extension that an index counted while finding it is `generated` and `counted`, even if it
    was too rare to be proposed or was then pruned.
    """

    generated: int = 0
    pruned: int = 0
    counted: int = 0
    frequent: int = 0
    reported: int = 0
    seconds: float = 0.0


@attrs.define
class Work:
    """One plugin's answers to one hook. `seconds` adds up all threads."""

    calls: int = 0
    candidates: int = 0
    dropped: int = 0
    seconds: float = 0.0


class Statistics:
    """`levels` by size, `plugins` by (name, hook), and the whole run's `seconds`."""

    def __init__(self) -> None:
        self.levels: defaultdict[int, Level] = defaultdict(Level)
        self.plugins: defaultdict[tuple[str, str], Work] = defaultdict(Work)
        self.total = Level()
        self.seconds = 0.0
        self._lock = Lock()

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if key != "_lock"}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, _lock=Lock())

    def add_batch(
        self, outcome: Outcome, tallied: int, frequent: int, reported: int, seconds: float
    ) -> None:
        """Include one batch, of which an index had `tallied` this many beforehand."""
        generated = tallied or len(outcome.generated)
        counted = tallied or len(outcome.counted)
        if not generated:
            return
        with self._lock:
            for level in self.levels[outcome.generated.size], self.total:
                level.generated += generated
                level.pruned += len(outcome.generated) - len(outcome.counted)
                level.counted += counted
                level.frequent += frequent
                level.reported += reported
                level.seconds += seconds

    def add_call(self, name: str, hook: str, candidates: int, dropped: int, seconds: float) -> None:
        with self._lock:
            work = self.plugins[name, hook]
            work.calls += 1
            work.candidates += candidates
            work.dropped += dropped
            work.seconds += seconds

    def add(self, other: Statistics, *, reported: bool = True) -> None:
        """Include the work of another search, and unless told otherwise what it `reported`."""
        with self._lock:
            pairs: list[tuple[Any, Any]] = [(self.total, other.total)]
            pairs += [(self.levels[size], level) for size, level in other.levels.items()]
            pairs += [(self.plugins[key], work) for key, work in other.plugins.items()]
            for own, added in pairs:
                for field, value in attrs.asdict(added).items():
                    if reported or field != "reported":
                        setattr(own, field, getattr(own, field) + value)

    def __str__(self) -> str:
        levels = [(size, *attrs.astuple(level)) for size, level in sorted(self.levels.items())]
        plugins = [(*key, *attrs.astuple(work)) for key, work in self.plugins.items()]
        return "\n\n".join(
            [
                _table(
                    ["size", *attrs.fields_dict(Level)],
                    [*levels, ("all", *attrs.astuple(self.total))],
                ),
                _table(["plugin", "hook", *attrs.fields_dict(Work)], plugins),
            ]
        )


def _table(header: list[str], rows: list[tuple[object, ...]]) -> str:
    formats = {int: ",", float: ".3f"}
    cells = [[format(value, formats.get(type(value), "")) for value in row] for row in rows]
    return aligned([header, *cells])
