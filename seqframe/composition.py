"""`Engine`: a composition of parts that can mine any database."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from time import perf_counter
from typing import TYPE_CHECKING, Any

from seqframe import discovery, planning, wiring
from seqframe.budget import Budget
from seqframe.clock import Clock, Duration
from seqframe.database import Database
from seqframe.engine import search
from seqframe.errors import Interrupted, OptionError, Stopped
from seqframe.parts import build, resolve
from seqframe.planning import Plan
from seqframe.threshold import MinSupport

if TYPE_CHECKING:
    from seqframe.patterns import Patterns


class Engine:
    """Parts, by name or as instances and in any order: `Engine(["camls", MyConstraint()])`.

    A generator or index that is named replaces the algorithm's own, and `without` removes parts
    from its recipe. An engine holds no state of a run, so threads may share it.
    """

    def __init__(self, parts: Iterable[Any] = (), without: Iterable[str] = ()) -> None:
        self.without = (without,) if isinstance(without, str) else tuple(without)
        for name in self.without:
            if name not in discovery.installed():
                discovery.load(name)
        specs = [parts] if isinstance(parts, str) else parts
        named = [build(*spec) if isinstance(spec, tuple) else resolve(spec) for spec in specs]
        self.parts = planning.complete(named)
        for part in self.parts:
            if part.name in self.without:
                raise OptionError(f"{part.name} is asked for and also left out. Choose one.")

    def __repr__(self) -> str:
        return f"Engine({[part.plugin for part in self.parts]})"

    def plan(
        self,
        database: Database,
        min_support: MinSupport = None,
        *,
        threads: int | None = None,
        max_patterns: int | None = None,
        time_limit: Duration | None = None,
    ) -> Plan:
        """Everything short of the search: the recipe is chosen and the run is started."""
        budget = Budget(_positive(max_patterns, "max_patterns"), _seconds(time_limit))
        threads = _positive(threads, "threads") or _cores()
        return planning.plan(self.parts, self.without, database, min_support, threads, budget)

    def explain(self, data: Any = None, min_support: MinSupport = None) -> str:
        """What answers each hook, and which rules were weakened or switched off, and why."""
        database = planning.no_data() if data is None else as_database(data)
        return str(self.plan(database, min_support))

    def mine(
        self,
        data: Any,
        min_support: MinSupport = None,
        *,
        on_start: Callable[[Plan], None] | None = None,
        **limits: Any,
    ) -> Patterns:
        """Every pattern that meets the threshold and the constraints, in canonical order.

        `limits` are `threads`, `max_patterns` and `time_limit`. `on_start` is given the plan,
        whose `run.statistics` another thread may watch.
        """
        from seqframe.collector import Collector

        database = as_database(data)
        began = perf_counter()
        plan = self.plan(database, min_support, **limits)
        run = plan.run
        if not run.threshold:
            raise OptionError("min_support is missing. Give a count (20) or a share (5%).")
        if on_start:
            on_start(plan)
        collector = Collector(run)
        try:
            search(run, collector.add)
            run.check()
            return wiring.chain(run.hooks.condense_patterns, run, collector.patterns())
        except (Stopped, KeyboardInterrupt) as error:
            stop = error if isinstance(error, Stopped) else Interrupted("Stopped by Ctrl-C.")
            stop.partial = collector.patterns()
            raise stop from None
        finally:
            run.statistics.seconds = perf_counter() - began
            run.finish()


def as_database(data: Any) -> Database:
    """A database from itself, nested lists, a path or a DataFrame."""
    if isinstance(data, Database):
        return data
    if isinstance(data, list | tuple):
        return Database.from_sequences(data)
    from seqframe.reading import read

    return read(data)


def _positive(value: Any, option: str) -> int | None:
    if value is not None and (
        isinstance(value, bool) or not str(value).isdigit() or not int(value)
    ):
        raise OptionError(f"{option} is {value!r}, but it must be a whole number of 1 or more.")
    return None if value is None else int(value)


def _seconds(time_limit: Duration | None) -> float | None:
    if time_limit is None:
        return None
    has_unit = not str(time_limit).replace(".", "").lstrip("-").isdigit()
    return float(Clock(datetimes=has_unit).ticks(time_limit, "time_limit"))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
