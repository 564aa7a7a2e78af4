"""Given patterns in some data, under the timing, scheme and taxonomy that they were mined with."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import attrs
import numpy as np

from seqframe.api.composition import columns_of, complete, counting_run
from seqframe.api.data import as_database
from seqframe.arrays import Codes, Counts, Mask, offsets
from seqframe.batch import CODE, JOIN, Batch, Candidates, Elements
from seqframe.database import Database, Item
from seqframe.database.naming import is_wildcard
from seqframe.engine.budget import to_threads
from seqframe.engine.collector import finished
from seqframe.engine.part import Part, hooks_of
from seqframe.engine.roles import COUNTING_HOOKS, sole_roles
from seqframe.engine.run import Run
from seqframe.errors import InputError, OptionError, suggest
from seqframe.matching import Matcher
from seqframe.registry import config, discovery
from seqframe.registry.keywords import listed
from seqframe.registry.options import CountingKeywords, LookupKeywords, plugins_for
from seqframe.registry.resolving import resolve
from seqframe.results.patterns import PARTIAL, Pattern, Patterns, sort_elements
from seqframe.toolbox.analysis.wildcards import expanded
from seqframe.writing.formats import names_result
from seqframe.writing.loading import load

if TYPE_CHECKING:
    from seqframe.reading.sources import Data

# A result or its path, one pattern such as "a -> (b + c)", or several.
GivenPatterns: TypeAlias = (
    Patterns | Pattern | str | os.PathLike[str] | Iterable[Pattern | Elements | str]
)

RECORDS_NOTHING = "records no timing or scheme, and no conditions or weights"
_SPANS_AT_ONCE = 1 << 23

log = logging.getLogger("seqframe")


def as_patterns(given: Any) -> Patterns:
    """From `Patterns`, the path of a result, one pattern as text, or several patterns."""
    if isinstance(given, Patterns):
        return given
    if _is_path(given):
        return load(given)
    if isinstance(given, str | Pattern):
        return Patterns.from_elements([given])
    if not isinstance(given, Iterable):
        raise InputError(f"{given!r} is not a pattern, a list of patterns or a result.")
    return Patterns.from_elements(given)


def _is_path(given: Any) -> bool:
    return isinstance(given, os.PathLike) or (isinstance(given, str) and names_result(given))


def _noting_a_bare_file(given: GivenPatterns) -> Patterns:
    patterns = as_patterns(given)
    if _is_path(given) and not patterns.config:
        log.warning("%s %s, so only the keywords apply.", given, RECORDS_NOTHING)
    return patterns


def inputs(
    given: GivenPatterns, data: Data, keywords: Mapping[str, Any]
) -> tuple[Patterns, Database]:
    """The patterns without wildcards, and the data as it was read when they were mined."""
    patterns = _noting_a_bare_file(given)
    if patterns.partial:
        log.warning(PARTIAL)
    ties = keywords.get("ties")
    database = read_for(patterns, data, keywords, {} if ties is None else {"ties": ties})
    if not patterns.config and any(map(is_wildcard, patterns.names)):
        with_ancestors = Lookup.start(patterns[:0], database, keywords).run.database
        patterns = attrs.evolve(expanded(patterns, with_ancestors.names), partial=patterns.partial)
    return patterns, database


def unweighted(patterns: Patterns, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords without any weights, which change counts but not where a pattern occurs."""
    without = listed(keywords.get("without"))
    recorded = _recorded(patterns, without)
    weightings = [name for name, hooks in recorded.items() if "weigh_sequences" in hooks]
    return {**keywords, "weight": None, "without": [*without, *weightings]}


def read_for(
    patterns: Patterns, data: Data, keywords: Mapping[str, Any], reading: Mapping[str, Any]
) -> Database:
    """The data with the ties and the columns that it takes to count these patterns."""
    columns = []
    if not isinstance(data, Database):
        # An iterator can be used only once, and counting needs it.
        asked = {key: keywords.get(key) for key in CountingKeywords.__annotations__}
        asked = {key: value for key, value in asked.items() if not isinstance(value, Iterator)}
        columns = columns_of(_counting_parts(patterns, asked, quiet=True))
    return as_database(data, patterns.ties, columns=columns, options=reading)


@attrs.frozen(eq=False)
class Lookup:
    """A started run on the data, and the patterns to look for in it."""

    patterns: Patterns
    run: Run
    parts: tuple[Part, ...]
    known: Patterns  # in the data's codes: those of `patterns` whose items it all has
    rows: Counts  # their rows in `patterns`

    @staticmethod
    def of(given: GivenPatterns, data: Data, keywords: Mapping[str, Any]) -> Lookup:
        """`keywords` are `LookupKeywords`."""
        return Lookup.start(*inputs(given, data, keywords), keywords)

    @staticmethod
    def of_places(given: GivenPatterns, data: Data, keywords: Mapping[str, Any]) -> Lookup:
        """As `of`, for where the patterns occur. A sequence of weight 0 holds them too."""
        patterns = _noting_a_bare_file(given)
        return Lookup.of(patterns, data, unweighted(patterns, keywords))

    @staticmethod
    def start(patterns: Patterns, database: Database, keywords: Mapping[str, Any]) -> Lookup:
        """As `of`, for what `inputs` gave."""
        parts = _counting_parts(patterns, keywords)
        threads = to_threads(keywords.get("threads"))
        run = counting_run(parts, database, threads)
        starts, steps = patterns.flat()
        codes = _recoding(patterns.names, run.database)[steps & CODE]
        present: Mask = np.logical_and.reduceat(codes >= 0, starts[:-1])
        sizes = np.diff(starts)
        steps = sort_elements((codes | (steps & JOIN))[np.repeat(present, sizes)])
        known = Patterns.from_steps(
            run.database.names, offsets(sizes[present]), steps, patterns.counts[present], None
        )
        return Lookup(patterns, run, parts, known, np.flatnonzero(present))

    @property
    def matcher(self) -> Matcher:
        return Matcher.of(self.run)

    def spread(self, values: Counts) -> Counts:
        """One value for each known pattern as one for each pattern, with 0 for the others."""
        spread = np.zeros(len(self.patterns), np.int64)
        spread[self.rows] = values
        return spread

    def counted(self) -> Patterns:
        """The patterns with the counts that the scheme's own hooks give."""
        starts, steps = self.known.flat()
        sizes, counts = np.diff(starts), np.zeros(len(self.known), np.int64)
        at_once = self.at_once if self.run.counting.needs == "spans" else len(sizes)
        for size in np.unique(sizes).tolist():
            rows = np.flatnonzero(sizes == size)
            for low in range(0, len(rows), at_once):
                some = rows[low : low + at_once]
                counts[some] = self._count(steps[starts[some, None] + np.arange(size)])
        parts = config.settled(self.parts, self.run)
        counted = attrs.evolve(
            self.patterns, counts=self.spread(counts), baseline=self.run.counting.baseline,
            statistics=None, config=config.record(parts, (), None, shared=True), extras={},
            parts=parts, ties=self.run.database.ties, ordered=False, measures={},
        )  # fmt: skip
        return finished(self.run, counted)

    @property
    def at_once(self) -> int:
        """How many patterns' spans fit in a modest amount of memory."""
        commonest = np.diff(self.matcher.item_events[0]).max(initial=1)
        return max(1, _SPANS_AT_ONCE // int(commonest))

    def _count(self, steps: Codes) -> Counts:
        batch, places = Batch.with_places(self.known.names, steps)
        return self.run.count(Candidates.of(batch)).counts[places]


def _recoding(names: tuple[Item, ...], database: Database) -> Codes:
    """Each name's code in the database, or -1. As in options, "7" also names the number 7."""
    codes = [database.codes.get(name, -1) for name in names]
    if -1 in codes:
        taken = set(codes)
        spelt = {str(name): code for code, name in enumerate(database.names) if code not in taken}
        for place, name in enumerate(names):
            if codes[place] < 0:
                codes[place] = spelt.pop(str(name), -1)
    return np.array(codes, np.int32)


def _counting_parts(
    patterns: Patterns, keywords: Mapping[str, Any], quiet: bool = False
) -> tuple[Part, ...]:
    """The parts that the keywords ask for, and those of the result that none of them replaces."""
    known = LookupKeywords.__annotations__
    for keyword in keywords.keys() - known.keys():
        raise OptionError(
            f"{keyword!r} is no option for counting given patterns.{suggest(keyword, known)} "
            f"They are {', '.join(known)}."
        )
    without = listed(keywords.get("without"))
    for name in without:
        if name not in patterns.config.get("parts", {}):
            discovery.load(name)
    recorded = _recorded(patterns, without)
    asked = {key: keywords.get(key) for key in CountingKeywords.__annotations__}
    if asked["counting"] is None and asked["step"] is not None:
        schemes = (name for name, hooks in recorded.items() if "count_support" in hooks)
        asked["counting"] = next(schemes, None)
    given = [resolve(spec) for spec in plugins_for(asked)]

    filled = sole_roles({hook for part in given for hook in part.answers})
    names = {name for name, hooks in recorded.items() if filled.isdisjoint(sole_roles(hooks))}
    names -= {part.name for part in given}
    kept = [part for part in patterns.parts if part.name in names]
    if not patterns.parts:
        tables = {name: patterns.config["parts"][name] for name in recorded if name in names}
        kept = [resolve(spec) for spec in config.load({"parts": tables}).parts]
        for options in () if quiet else tables.values():
            _mention_files(options)
    return tuple(part for part in complete([*kept, *given]) if part.hooks & COUNTING_HOOKS)


def _mention_files(options: Any) -> None:
    """Version 1 saved a taxonomy's path, and a plugin may hold none of its file's content."""
    values = options.values() if isinstance(options, dict) else ()
    for path in filter(None, map(config.file_named, values)):
        log.warning(
            "The result holds only the path %s. If that file has changed, so do the counts.", path
        )


def _recorded(patterns: Patterns, without: list[str]) -> dict[str, frozenset[str]]:
    """The hooks of a result's parts that change a count. None is built: it may need lost files."""
    hooks = {part.name: part.hooks for part in patterns.parts}
    for name, options in patterns.config.get("parts", {}).items():
        if name not in hooks and name not in without:
            written = listed(options)[0].get("hooks")
            hooks[name] = frozenset(written or hooks_of(discovery.load(name)))
    return {
        name: own for name, own in hooks.items() if own & COUNTING_HOOKS and name not in without
    }
