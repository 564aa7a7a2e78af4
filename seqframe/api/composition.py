"""`Engine`: a composition of parts that can mine any database."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Unpack

import attrs

from seqframe.api.cluster import cluster_plugin, read_for_cluster
from seqframe.api.data import as_database, take_reading
from seqframe.api.plan import Plan, no_data
from seqframe.database import Database
from seqframe.database.clock import Duration
from seqframe.database.timing import Timing
from seqframe.engine import planning, roles
from seqframe.engine.budget import Budget, positive, to_seconds, to_threads
from seqframe.engine.loop import Sink
from seqframe.engine.part import Part
from seqframe.engine.run import Run
from seqframe.engine.threshold import MinSupport
from seqframe.errors import OptionError, Stopped
from seqframe.reading.keywords import SourceKeywords
from seqframe.registry import config, discovery, options
from seqframe.registry.keywords import listed, takes
from seqframe.registry.options import ConfigSource, PartSpec, RunKeywords
from seqframe.registry.resolving import resolve

if TYPE_CHECKING:
    from seqframe.reading.sources import Data
    from seqframe.results.patterns import Patterns

_FALLBACKS = planning.Fallbacks(options.DEFAULT_GENERATOR, options.DEFAULT_INDEXES, resolve)


class EngineKeywords(RunKeywords, SourceKeywords, total=False):
    """The keywords of one run, and those of `read` for its data."""


class Engine:
    """A composition of parts. It holds no state of a run, so threads may share it.

    Parameters
    ----------
    parts
        Names or instances, in any order. A generator or index replaces the algorithm's own.
    without
        The names of parts to leave out of the algorithm's recipe.
    min_support
        The threshold of the runs that give none.

    Examples
    --------
    >>> engine = seqframe.Engine(["prefixspan", "max-length:limit=1"])
    >>> len(engine.mine([["a", "b"]], 1))
    2
    """

    def __init__(
        self,
        parts: Iterable[PartSpec] = (),
        without: Iterable[str] = (),
        min_support: MinSupport = None,
    ) -> None:
        self.without = tuple(listed(without))
        self.min_support = min_support  # for runs that give none
        for name in self.without:
            if name not in discovery.installed():
                discovery.load(name)
        self.parts = complete([*map(resolve, [parts] if isinstance(parts, str) else parts)])
        for part in self.parts:
            if part.name in self.without:
                raise OptionError(f"{part.name} is asked for and also left out. Choose one.")

    @classmethod
    def from_config(
        cls,
        source: ConfigSource,
        use: Iterable[PartSpec] = (),
        without: Iterable[str] = (),
    ) -> Engine:
        """The engine that a configuration describes.

        Parameters
        ----------
        source
            A TOML file, or a result's `config`.
        use
            Parts that are added, or that replace those of the same name or role.
        without
            The names of parts to leave out.
        """
        given = [*map(resolve, use)]
        loaded = config.load(source, but=[*without, *(part.name for part in given)])
        parts = roles.not_replaced(map(resolve, loaded.parts), given)
        return cls([*parts, *given], [*loaded.without, *without], loaded.min_support)

    def __repr__(self) -> str:
        return f"Engine({[part.plugin for part in self.parts]})"

    @property
    def counting_parts(self) -> list[Part]:
        """The scheme and the other parts that change a count, for `counting_run`."""
        return [part for part in self.parts if part.hooks & roles.COUNTING_HOOKS]

    @property
    def columns(self) -> list[str]:
        """The columns that its parts need, which a table must be read with."""
        return columns_of(self.parts)

    def replacing(self, parts: Iterable[Any]) -> Engine:
        """An engine in which these parts replace those of the same name or role."""
        given = [*map(resolve, parts)]
        others = roles.not_replaced(self.parts, given)
        return Engine([*others, *given], self.without, self.min_support)

    def plan(
        self,
        data: Data,
        min_support: MinSupport = None,
        *,
        threads: int | None = None,
        max_patterns: int | None = None,
        time_limit: Duration | None = None,
    ) -> Plan:
        """Everything short of the search: the recipe is chosen and the run is started.

        Parameters
        ----------
        data, min_support, threads, max_patterns, time_limit
            As for `seqframe.mine`.
        """
        database = as_database(data, columns=self.columns)
        budget = Budget(positive(max_patterns, "max_patterns"), to_seconds(time_limit))
        threads = to_threads(threads)
        min_support = self.min_support if min_support is None else min_support
        run = Run(database, [*self.parts, *self._implied_by(database)], threads, budget)
        planning.plan_search(run, min_support, self.without, _FALLBACKS)
        return Plan(run, tuple(self.parts), self.without, min_support)

    def _implied_by(self, database: Database) -> list[Part]:
        """The parts that the data asks for, unless they are named already or left out."""
        settled = {*self.without, *(part.name for part in self.parts)}
        wanted = (name for name, field in options.IMPLIED.items() if getattr(database, field))
        return [resolve(name) for name in wanted if name not in settled]

    def explain(self, data: Data | None = None, min_support: MinSupport = None) -> str:
        """What answers each hook, and which rules were weakened or switched off, and why.

        Parameters
        ----------
        data, min_support
            As for `seqframe.explain`.
        """
        if data is not None:
            return str(self.plan(data, min_support))
        _, *lines = str(self.plan(no_data(), 1)).splitlines()
        return "\n".join(["no data is given, so what depends on it may differ in a run", *lines])

    @takes(EngineKeywords)
    def mine(
        self, data: Data, min_support: MinSupport = None, **keywords: Unpack[EngineKeywords]
    ) -> Patterns:
        """Every pattern that meets the threshold and the constraints, in canonical order.

        Parameters
        ----------
        data, min_support
            As for `seqframe.mine`.
        """
        return _collect(*self._start(data, min_support, **keywords))

    @takes(EngineKeywords)
    def stream(
        self, data: Data, min_support: MinSupport = None, **keywords: Unpack[EngineKeywords]
    ) -> Iterator[Patterns]:
        """The same patterns in batches, unordered. Only a condensed answer is ever held whole.

        If the run is stopped, the last batch before the error is `partial`.

        Parameters
        ----------
        data, min_support
            As for `seqframe.mine`.
        """
        from seqframe.engine.collector import Collector
        from seqframe.engine.streaming import batches

        plan, find = self._start(data, min_support, **keywords)

        def stream() -> Iterator[Patterns]:
            try:
                if plan.answering("condense_patterns"):
                    yield _collect(plan, find)
                else:
                    with plan.ending():
                        yield from batches(plan.run, find, **plan.details)
            except Stopped as stop:
                found, stop.partial = stop.partial, None
                yield Collector(plan.run, plan.details).partial() if found is None else found
                raise

        return stream()

    def _start(
        self,
        data: Any,
        min_support: MinSupport,
        client: Any = None,
        on_start: Callable[[Plan], None] | None = None,
        **limits: Any,
    ) -> tuple[Plan, Callable[[Sink], None]]:
        """The plan, and the function that carries it out."""
        reading = take_reading(limits)
        if client is None:
            database = as_database(data, columns=self.columns, options=reading)
            plan = self.plan(database, min_support, **limits)
            find: Callable[[Sink], None] = plan.search
        else:
            data = read_for_cluster(data, client, self.columns, reading)
            plan, find = cluster_plugin().plan(client, self, data, min_support, limits)
            plan = attrs.evolve(plan, named=tuple(self.parts))
        if not plan.run.threshold:
            raise OptionError(
                "min_support is missing. Give a count (20) or a share (5%), or use summarise, "
                "which lists the typical patterns and needs no threshold."
            )
        if on_start:
            on_start(plan)
        return plan, find


def complete(parts: Iterable[Part]) -> list[Part]:
    """The parts with the defaults and the measures they need. Two in one role are refused."""
    parts = list(parts)
    for role in roles.SOLE_ROLES:
        names = [part.name for part in roles.in_role(parts, role)]
        if len(names) > 1:
            raise OptionError(f"{' and '.join(names)} are each a {role}. Name only one.")
        if not names and role in options.DEFAULTS:
            parts.append(resolve(options.DEFAULTS[role]))
    for name in options.needed_measures(parts):
        if all(part.measure != name for part in parts):
            parts += [part for part in [resolve(name)] if part.measure]
    return parts


def columns_of(parts: Iterable[Part]) -> list[str]:
    """The columns that these parts declare that they need."""
    names = (name for part in parts for name in getattr(part.plugin, "columns", ()))
    return list(dict.fromkeys(names))


def counting_run(
    parts: Iterable[Part], database: Database, threads: int = 1, timing: Timing | None = None
) -> Run:
    """A run that only counts given patterns, of any items.

    Parameters
    ----------
    parts
        An engine's or a run's parts. Those that change no count are left out.
    database
        The data to count in.
    threads
        How many threads to use.
    timing
        Limits that replace the parts' own.

    Examples
    --------
    >>> database = seqframe.as_database([["a"], ["a", "b"]])
    >>> run = seqframe.counting_run(seqframe.Engine().parts, database)
    >>> items = seqframe.Batch.of_steps(database.names, [[0], [1]])
    >>> run.count(seqframe.Candidates.of(items)).counts.tolist()
    [2, 1]
    """
    counting = [part for part in parts if part.hooks & roles.COUNTING_HOOKS]
    run = Run(database, [*counting, resolve(options.DEFAULT_INDEXES[0])], threads)
    planning.plan_counting(run, timing)
    return run


def _collect(plan: Plan, find: Callable[[Sink], None]) -> Patterns:
    from seqframe.engine.collector import Collector, finished

    run, collector = plan.run, Collector(plan.run, plan.details)
    try:
        with plan.ending():
            find(collector.add)
            condensed = run.hooks.condense_patterns(run=run, patterns=collector.patterns())
            return finished(run, condensed)
    except Stopped as stop:
        stop.partial = collector.partial()
        del collector  # which the traceback would keep alive
        raise
