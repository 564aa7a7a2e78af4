"""Given patterns in some data, under the timing, scheme and taxonomy that they were mined with."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import attrs
import numpy as np

from seqframe.api.composition import columns_of, complete, counting_run
from seqframe.api.data import as_database
from seqframe.arrays import Array, Counts, offsets
from seqframe.batch import Batch, Candidates, Elements
from seqframe.database import Database
from seqframe.database.naming import is_wildcard
from seqframe.engine.budget import Budget, to_threads
from seqframe.engine.collector import finished
from seqframe.engine.part import Part, hooks_of
from seqframe.engine.records import Holders
from seqframe.engine.roles import COUNTING_HOOKS, sole_roles
from seqframe.engine.run import Run
from seqframe.errors import InputError, OptionError, suggest
from seqframe.matching import Matcher
from seqframe.matching.lists import place_lists
from seqframe.registry import config, discovery
from seqframe.registry.keywords import listed
from seqframe.registry.options import DEFAULTS, CountingKeywords, LookupKeywords, plugins_for
from seqframe.registry.resolving import resolve
from seqframe.results.patterns import PARTIAL, Pattern, Patterns
from seqframe.toolbox.analysis.finding.finder import Finder
from seqframe.toolbox.analysis.finding.retracing import Listener
from seqframe.toolbox.analysis.finding.tree import Tree
from seqframe.toolbox.analysis.finding.wildcards import expanded
from seqframe.toolbox.pace import Pace, Progress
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
    given: GivenPatterns,
    data: Data,
    keywords: Mapping[str, Any],
    reading: Mapping[str, Any] | None = None,
) -> tuple[Patterns, Database]:
    """The patterns without wildcards, and the data as it was read when they were mined."""
    patterns = _noting_a_bare_file(given)
    if patterns.partial:
        log.warning(PARTIAL)
    database = read_for(patterns, data, keywords, reading)
    if not patterns.config and any(map(is_wildcard, patterns.names)):
        with_ancestors = Lookup.start(patterns[:0], database, keywords).run.database
        patterns = attrs.evolve(expanded(patterns, with_ancestors.names), partial=patterns.partial)
    return patterns, database


def counting_keywords(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are given and that may change a count."""
    names = CountingKeywords.__annotations__
    return {name: keywords[name] for name in names if keywords.get(name) is not None}


def unweighted(patterns: Patterns, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords without any weights, which change counts but not where a pattern occurs."""
    without = listed(keywords.get("without"))
    recorded = _recorded(patterns, without)
    weightings = [name for name, hooks in recorded.items() if "weigh_sequences" in hooks]
    return {**keywords, "weight": None, "without": [*without, *weightings]}


def read_for(
    patterns: Patterns,
    data: Data,
    keywords: Mapping[str, Any],
    reading: Mapping[str, Any] | None = None,
) -> Database:
    """The data with the ties and the columns that it takes to count these patterns."""
    if reading is None:
        reading = {} if keywords.get("ties") is None else {"ties": keywords["ties"]}
    columns = []
    if not isinstance(data, Database):
        # An iterator can be used only once, and counting needs it.
        given = counting_keywords(keywords).items()
        asked = {key: value for key, value in given if not isinstance(value, Iterator)}
        columns = columns_of(_counting_parts(patterns, asked, quiet=True))
    return as_database(data, patterns.ties, columns=columns, options=reading)


def counted_as(patterns: Patterns, result: Patterns) -> Patterns:
    """The patterns with the timing, scheme and other settings that the result carries."""
    return attrs.evolve(patterns, config=result.config, parts=result.parts)


@attrs.frozen(eq=False, slots=False)
class Lookup:
    """A started run on the data, and the patterns to look for in it."""

    patterns: Patterns
    database: Database  # as it was read; the run's may have more items, such as ancestors
    keywords: Mapping[str, Any]
    run: Run
    parts: tuple[Part, ...]
    tree: Tree
    progress: Progress = attrs.Factory(Progress)  # of one pass over the known patterns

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
    def start(
        patterns: Patterns,
        database: Database,
        keywords: Mapping[str, Any],
        budget: Budget | None = None,
    ) -> Lookup:
        """As `of`, for what `inputs` gave."""
        parts = _counting_parts(patterns, keywords)
        run = counting_run(parts, database, to_threads(keywords.get("threads")))
        run.budget = budget or run.budget
        return Lookup(patterns, database, keywords, run, parts, _tree(patterns, run.database))

    def like(
        self, patterns: Patterns, database: Database | None = None, threads: int = 1
    ) -> Lookup:
        """The same question of other patterns, and perhaps other data, within the same budget."""
        database = self.database if database is None else database
        alike = counted_as(patterns, self.patterns)
        keywords = {**self.keywords, "threads": threads}
        return Lookup.start(alike, database, keywords, self.run.budget)

    def on(self, database: Database) -> Lookup:
        """The same question of other data, such as a shuffle, within the same budget."""
        run = counting_run(self.parts, database, self.run.threads)
        run.budget = self.run.budget
        same_items = run.database.names == self.tree.names
        tree = self.tree if same_items else _tree(self.patterns, run.database)
        return Lookup(self.patterns, database, self.keywords, run, self.parts, tree)

    def paced(self, pace: Pace) -> Lookup:
        """For an analysis of one pass, whose progress is the patterns that are done."""
        self.run.budget = pace
        pace.progress.begin("patterns", len(self.rows))
        return attrs.evolve(self, progress=pace.progress)

    @property
    def rows(self) -> Counts:
        """The rows of those of `patterns` whose items the data all has."""
        return self.tree.rows

    @cached_property
    def known(self) -> Patterns:
        """Those patterns, in the data's codes."""
        return attrs.evolve(self.tree.patterns, counts=self.patterns.counts[self.rows])

    @property
    def matcher(self) -> Matcher:
        return Matcher.of(self.run)

    def spread(self, values: Array, fill: int = 0) -> Array:
        """A row for each known pattern as one for each pattern, with `fill` for the others."""
        spread = np.full((len(self.patterns), *values.shape[1:]), fill, values.dtype)
        spread[self.rows] = values
        return spread

    def visit_holders(self, visit: Listener) -> None:
        """Call `visit(rows, holders)` with each row of `known` once, in slices of a bounded size.

        The slices come in any order, and on several threads at a time.
        """
        self._finder.find(visit=visit)

    def holders(self) -> Holders:
        """The sequences that hold each known pattern, all at once."""
        sizes, slices = np.zeros(len(self.rows), np.int64), []

        def keep(rows: Array, holders: Holders) -> None:
            sizes[rows] = np.diff(holders.starts)
            slices.append((rows, holders))
            self.run.check(holders.sequences.nbytes)

        self.visit_holders(keep)
        starts = offsets(sizes)
        self.run.check(4 * starts[-1])
        sequences = np.empty(starts[-1], np.int32)

        def place(piece: tuple[Array, Holders]) -> None:
            rows, holders = piece
            place_lists(holders.starts, holders.sequences, starts[rows], sequences)

        self.run.map(place, slices)
        return Holders(starts, sequences)

    @property
    def _finder(self) -> Finder:
        return Finder(self.run, self.tree, self.known.counts, self.patterns.baseline, self.progress)

    def counted(self) -> Patterns:
        """The patterns with the counts that the scheme gives."""
        counters = [part.name for part in self.parts if "count_support" in part.hooks]
        is_plain = counters == [DEFAULTS["counting scheme"]]
        counts = self._finder.find(self.run.weights) if is_plain else self._counts_of_scheme()
        parts = config.settled(self.parts, self.run)
        counted = attrs.evolve(
            self.patterns, counts=self.spread(counts), baseline=self.run.counting.baseline,
            statistics=None, config=config.record(parts, (), None, shared=True), extras={},
            parts=parts, ties=self.run.database.ties, ordered=False, measures={},
        )  # fmt: skip
        return finished(self.run, counted)

    def _counts_of_scheme(self) -> Counts:
        """Its hooks take patterns of one size."""
        starts, steps = self.known.flat()
        sizes, counts = np.diff(starts), np.zeros(len(self.known), np.int64)
        commonest = np.diff(self.matcher.item_events[0]).max(initial=1)
        at_once = max(1, _SPANS_AT_ONCE // int(commonest))
        for size in np.unique(sizes).tolist():
            rows = np.flatnonzero(sizes == size)
            for low in range(0, len(rows), at_once):
                some = rows[low : low + at_once]
                matrix = steps[starts[some, None] + np.arange(size)]
                batch, places = Batch.with_places(self.known.names, matrix)
                self.run.check()
                counts[some] = self.run.count(Candidates.of(batch)).counts[places]
                self.progress.done += len(some)
        return counts


def _tree(patterns: Patterns, database: Database) -> Tree:
    """In the database's codes. As in options, "7" also names the number 7."""
    unknown = len(database.names)
    codes = [database.codes.get(name, unknown) for name in patterns.names]
    if unknown in codes:
        taken = set(codes)
        spelt = {str(name): code for code, name in enumerate(database.names) if code not in taken}
        for place, name in enumerate(patterns.names):
            if codes[place] == unknown:
                codes[place] = spelt.pop(str(name), unknown)
    return Tree.of(patterns, database.names, np.array(codes, np.int32))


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
    asked = counting_keywords(keywords)
    if "step" in asked and "counting" not in asked:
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
