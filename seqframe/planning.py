"""From parts, data and a threshold to a run that is ready to search, and the account of it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import reduce
from operator import and_
from typing import Any

import attrs

from seqframe import config, options, threshold
from seqframe.budget import Budget
from seqframe.clock import Clock, Duration
from seqframe.database import Database
from seqframe.errors import OptionError
from seqframe.hookspecs import HOOKS, INDEX_HOOKS
from seqframe.part import Part
from seqframe.parts import resolve
from seqframe.records import Closure
from seqframe.run import Run
from seqframe.timing import Timing

# A composition has one part in each of these roles. A user's own replaces the recipe's.
ROLES = {
    "choose_parts": "algorithm",
    "generate_candidates": "generator",
    "find_extensions": "index",
    "locate_occurrences": "index",
    "count_support": "counting scheme",
}
# The hooks that change a count. The others only choose which patterns are reported, or how fast.
COUNTING_HOOKS = frozenset(
    {"rewrite_database", "limit_timing", "declare_counting", "count_support"}
)
_CLOSURES = {
    Closure.ALL: "every sub-pattern bounds a pattern's count",
    Closure.CONTIGUOUS: "only contiguous sub-patterns bound a pattern's count",
    Closure.PREFIX: "only prefixes bound a pattern's count",
}


@attrs.frozen
class Plan:
    """A started run and all its parts. Printed, it says what answers each hook, and why."""

    run: Run
    parts: Sequence[Part]
    named: tuple[Part, ...]  # the engine's own parts, without the recipe's
    without: Collection[str]
    min_support: threshold.MinSupport

    @property
    def config(self) -> dict[str, Any]:
        """What repeats the run on this machine. It names the files that the parts read."""
        return config.record(self.named, self.without, self.min_support)

    @property
    def question(self) -> str:
        """The threshold as it was understood, and how many rows were merged for their times."""
        run = self.run
        line = threshold.describe(run.threshold, run.counting)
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
        }

    def answering(self, hook: str) -> list[str]:
        """The names of the parts that answer a hook, in the order in which they are asked."""
        parts = (part for part in self.parts if hook in part.hooks)
        return [part.name for part in parts if not part.objection(self.run, hook)]

    def __str__(self) -> str:
        lines = [self.question, _CLOSURES[self.run.closure], ""]
        for hook in HOOKS:
            if names := self.answering(hook):
                joiner = ", else " if hook in ROLES or hook in INDEX_HOOKS else ", "
                lines.append(f"{hook:<20} {joiner.join(names)}")
        known = {id(part.plugin): part.name for part in self.parts}
        notes = [f"{known.get(id(p), type(p).__name__)}: {text}" for p, text in self.run.notes]
        return "\n".join([*lines, "", *notes] if notes else lines)


def roles_of(part: Part) -> set[str]:
    """The roles that a part fills, of those that a composition has one part for."""
    return {role for hook, role in ROLES.items() if hook in part.answers}


def complete(parts: Sequence[Part]) -> list[Part]:
    """The parts with the default algorithm and scheme added. Two in one role are refused."""
    parts = list(parts)
    for hook, role in ROLES.items():
        names = [part.name for part in parts if role in roles_of(part)]
        if len(names) > 1:
            raise OptionError(f"{' and '.join(names)} are each a {role}. Name only one.")
        if not names and hook in options.DEFAULTS:
            parts.append(resolve(options.DEFAULTS[hook]))
    return parts


def replaced(part: Part, others: Sequence[Part]) -> bool:
    """Whether one of the others has this part's name or role."""
    return any(other.name == part.name or roles_of(other) & roles_of(part) for other in others)


def plan(
    parts: Sequence[Part],
    without: Collection[str],
    database: Database,
    min_support: threshold.MinSupport,
    threads: int = 1,
    budget: Budget | None = None,
) -> Plan:
    """Ask the hooks that precede the search, and start the run."""
    named, parts = tuple(parts), list(parts)
    if database.singletons and options.SINGLETONS not in {*without, *(p.name for p in parts)}:
        parts.append(resolve(options.SINGLETONS))
    run = _understand(Run(database, parts, threads, budget or Budget()))
    run.threshold = threshold.to_count(min_support, run.counting)

    _add_recipe(run, without)
    _settle_generator(run)
    _settle_indexes(run)
    run.connect().start()
    return Plan(run, parts, named, without, min_support)


def _add_recipe(run: Run, without: Collection[str]) -> None:
    """Add the algorithm's parts, but for those that the user has replaced or left out."""
    named = list(run.parts)
    algorithm = next(part for part in named if "algorithm" in roles_of(part))
    for part in map(resolve, run.hooks.choose_parts(run=run) or ()):
        rivals = [other.name for other in named if replaced(part, [other])]
        if not rivals and part.name not in without:
            run.parts.append(part)
        elif rivals and part.name not in rivals:
            run.note(algorithm.plugin, f"{rivals[0]} runs in place of its {part.name}")
    present = {part.name for part in run.parts}
    run.parts += [resolve(name) for name in options.DEFAULT_INDEXES if name not in present]


def _settle_generator(run: Run) -> None:
    """Derive what the generator may rely on. If that is too little, patterns grow by prefix."""
    generator = next((part for part in run.parts if "generator" in roles_of(part)), None)
    if generator is None:
        raise OptionError("No part generates candidates. Use another generator in its place.")
    run.joins = getattr(generator.plugin, "joins", "siblings")

    # Siblings that fail only a spared limit are kept, so joins are as sound as without that limit.
    spared = run.timing.limits & set().union(*filter(None, run.declared("spares", *HOOKS)))
    if spared and run.joins == "siblings":
        relaxed = run.fork(timing=run.timing.without(spared))
        if relaxed.hooks.declare_counting(run=relaxed).closure is Closure.ALL:
            run.closure = Closure.ALL

    if objection := generator.objection(run, "generate_candidates"):
        fallback = resolve(options.DEFAULT_GENERATOR)
        run.note(generator.plugin, f"switched off for {fallback.name}, because {objection}")
        run.parts.append(fallback)
        run.joins = fallback.plugin.joins


def _settle_indexes(run: Run) -> None:
    """Note the indexes that cannot serve, and whether one must locate what another finds."""
    hook = "locate_occurrences"
    indexes = [part for part in run.parts if "index" in roles_of(part)]
    for index in indexes:
        if objection := index.objection(run, hook):
            finds = "find_extensions" in index.answers
            finds = finds and not index.objection(run, "find_extensions")
            verdict = "only finds extensions" if finds else "switched off"
            run.note(index.plugin, f"{verdict}, because {objection}")
    first = indexes[0]
    only_locates = "find_extensions" not in first.answers and not first.objection(run, hook)
    wrapped = any(hook in part.hooks - part.answers for part in run.parts)
    run.relocates = only_locates or wrapped


def counting_run(
    parts: Sequence[Part], database: Database, threads: int = 1, timing: Timing | None = None
) -> Run:
    """A run that only counts given patterns, of any items. `timing` replaces the parts' own."""
    counting = [part for part in parts if part.hooks & COUNTING_HOOKS]
    run = Run(database, [*counting, resolve(options.DEFAULT_INDEXES[0])], threads, threshold=1)
    _understand(run, timing).connect().hooks.start_run(run=run)
    run.wanted = None
    return run


def _understand(run: Run, timing: Timing | None = None) -> Run:
    """Settle what a count means: the data, the timing and the scheme."""
    hooks = run.connect().hooks
    run.database = hooks.rewrite_database(run=run, database=run.database)
    run.timing = timing or reduce(and_, hooks.limit_timing(run=run), Timing())
    run.timing.check()
    run.counting = hooks.declare_counting(run=run)
    if run.counting is None:
        raise OptionError("A counting scheme must implement declare_counting too.")
    run.closure = run.counting.closure
    return run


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

    def code(self, name: object) -> int:
        return 0


def no_data() -> Database:
    """A stand-in on which a composition can be explained before there is any data."""
    one = attrs.asdict(Database.from_sequences([["item"]]), recurse=False)
    return _AnyDatabase(**{**one, "clock": _AnyClock()})
