"""A run that is ready to search, and the account of it."""

from __future__ import annotations

import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from fractions import Fraction
from time import monotonic
from typing import Any

import attrs

from seqframe.database import Database
from seqframe.database.clock import Clock, Duration
from seqframe.engine import threshold
from seqframe.engine.loop import Sink, search
from seqframe.engine.part import Part
from seqframe.engine.records import Closure
from seqframe.engine.roles import sole_roles
from seqframe.engine.run import Run
from seqframe.errors import Interrupted, OptionError, Stopped
from seqframe.hookspecs import HOOKS, INDEX_HOOKS
from seqframe.notation import printable
from seqframe.registry import config
from seqframe.results.numbers import in_full

_CLOSURES = {
    Closure.ALL: "every sub-pattern bounds a pattern's count",
    Closure.CONTIGUOUS: "only contiguous sub-patterns bound a pattern's count",
    Closure.PREFIX: "only prefixes bound a pattern's count",
}


@attrs.frozen
class Plan:
    """A started run and all its parts. Printed, it says what answers each hook, and why."""

    run: Run
    named: tuple[Part, ...]  # the engine's own parts, without the recipe's
    without: Collection[str]
    min_support: threshold.MinSupport

    @property
    def config(self) -> dict[str, Any]:
        """What repeats the run on this machine. It names the files that the parts read."""
        return config.record(self.named, self.without, self.min_support)

    def question(self, *, ordered: bool = True) -> str:
        """The question as it was understood, and how many rows were merged for their times.

        A stream is not `ordered`, unless its answer is condensed.
        """
        run = self.run
        line = threshold.describe(run.threshold, run.counting)
        for name, least in run.minimums.items():
            line += f", {printable(name)} ≥ {in_full(least)}"
        if run.ranked_by is not None:
            ordered = ordered or bool(self.answering("condense_patterns"))
            order = "ordered by" if ordered else "written as found, not ordered by"
            line += f"; {order} {printable(run.ranked_by)}"
        if run.approximate:
            line += "; the search is approximate, so patterns may be missing"
        if tied := run.database.tied_rows:
            line += f"; {tied:,} rows that tie in time count as together (or use --ties order)"
        return line

    @property
    def details(self) -> dict[str, Any]:
        """What a result carries besides its patterns."""
        run = self.run
        parts = config.settled(self.named, run)
        return {
            "statistics": run.statistics,
            "extras": run.extras,
            "config": config.record(parts, self.without, self.min_support, shared=True),
            "parts": parts,
            "ties": run.database.ties,
            "approximate": run.approximate,
        }

    def search(self, sink: Sink) -> None:
        """Search here, and call the sink with each batch that has patterns to report."""
        self.run.hooks.begin_search(run=self.run)
        search(self.run, sink)

    @contextmanager
    def ending(self) -> Iterator[None]:
        """End the run on leaving, and turn Ctrl-C and a failed allocation into `Stopped`."""
        run = self.run
        try:
            yield
        except (Stopped, KeyboardInterrupt, MemoryError) as error:
            traceback.clear_frames(error.__traceback__)  # they hold the search's memory
            if isinstance(error, Stopped):
                raise
            if isinstance(error, MemoryError):
                raise run.budget.out_of_memory(run.statistics) from None
            found = run.statistics.total.reported
            raise Interrupted(f"Stopped by Ctrl-C, with {found:,} patterns found.") from None
        finally:
            run.statistics.seconds = monotonic() - run.budget.began
            run.finish()

    def answering(self, hook: str) -> list[str]:
        """The names of the parts that answer a hook, in the order in which they are asked."""
        parts = (part for part in self.run.parts if hook in part.hooks)
        return [part.name for part in parts if not part.objection(self.run, hook)]

    def __str__(self) -> str:
        lines = [self.question(), _CLOSURES[self.run.closure], ""]
        for hook in HOOKS:
            if names := self.answering(hook):
                joiner = ", else " if sole_roles([hook]) or hook in INDEX_HOOKS else ", "
                lines.append(f"{hook:<20} {joiner.join(names)}")
        known = {id(part.plugin): part.name for part in self.run.parts}
        notes = [f"{known.get(id(p), type(p).__name__)}: {text}" for p, text in self.run.notes]
        return "\n".join([*lines, "", *notes] if notes else lines)


@attrs.frozen
class _AnyClock(Clock):
    """Takes durations with a unit and without."""

    def ticks(self, duration: Duration, option: str) -> Fraction:
        try:
            return Clock().ticks(duration, option)
        except OptionError:
            return Clock(datetimes=True).ticks(duration, option)


class _AnyDatabase(Database):
    """Holds whichever item is asked for."""

    is_stand_in = True

    def code(self, name: object) -> int:
        return 0


def no_data() -> Database:
    """A stand-in on which a composition can be explained before there is any data."""
    one = attrs.asdict(Database.from_sequences([["item"]]), recurse=False)
    return _AnyDatabase(**{**one, "clock": _AnyClock()})
