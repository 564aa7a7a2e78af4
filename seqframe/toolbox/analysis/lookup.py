"""Given patterns in some data, under the timing, scheme and taxonomy that they were mined with."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable
from typing import Any

import attrs
import numpy as np

from seqframe.api.composition import as_database, complete, counting_run
from seqframe.arrays import Codes, Counts, Mask, offsets
from seqframe.batch import CODE, JOIN, Batch, Candidates
from seqframe.database import Database, Item, Ties
from seqframe.database.naming import is_wildcard
from seqframe.engine.budget import to_threads
from seqframe.engine.part import Part, hooks_of
from seqframe.engine.roles import COUNTING_HOOKS, sole_roles
from seqframe.engine.run import Run
from seqframe.errors import InputError, OptionError, suggest
from seqframe.matching import Matcher
from seqframe.registry import config, discovery
from seqframe.registry.options import plugins_for
from seqframe.registry.resolving import resolve
from seqframe.results.patterns import PARTIAL, Pattern, Patterns, row_keys, sort_elements
from seqframe.toolbox.analysis.wildcards import expanded
from seqframe.writing.formats import names_result
from seqframe.writing.loading import load

# What changes a count. Every other part only chooses which patterns are reported, or how fast.
KEYWORDS = ("counting", "min_gap", "max_gap", "max_span", "window", "step", "taxonomy")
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


def inputs(
    given: Any, data: Any, ties: Ties | None, keywords: dict[str, Any]
) -> tuple[Patterns, Database]:
    """The patterns without wildcards, and the data as it was read when they were mined."""
    patterns = as_patterns(given)
    if patterns.partial:
        log.warning(PARTIAL)
    if _is_path(given) and not patterns.config:
        log.warning("%s records no timing or scheme, so only the keywords apply.", given)
    if ties is not None:
        from seqframe.reading import read

        data = read(data, ties=ties)
    database = as_database(data, patterns.ties)
    if not patterns.config and any(map(is_wildcard, patterns.names)):
        with_ancestors = Lookup.start(patterns[:0], database, **keywords).run.database
        patterns = attrs.evolve(expanded(patterns, with_ancestors.names), partial=patterns.partial)
    return patterns, database


@attrs.frozen(eq=False)
class Lookup:
    """A started run on the data, and the patterns to look for in it."""

    patterns: Patterns
    run: Run
    parts: tuple[Part, ...]
    known: Patterns  # in the data's codes: those of `patterns` whose items it all has
    rows: Counts  # their rows in `patterns`

    @staticmethod
    def of(given: Any, data: Any, ties: Ties | None = None, **keywords: Any) -> Lookup:
        """`ties` and `keywords` replace the settings that the patterns carry."""
        return Lookup.start(*inputs(given, data, ties, keywords), **keywords)

    @staticmethod
    def start(
        patterns: Patterns, database: Database, threads: int | None = None, **keywords: Any
    ) -> Lookup:
        """As `of`, for what `inputs` gave."""
        parts = _counting_parts(patterns, **keywords)
        threads = to_threads(threads)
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
        return attrs.evolve(
            self.patterns, counts=self.spread(counts), baseline=self.run.counting.baseline,
            statistics=None, config=config.record(parts, (), None, shared=True), extras={},
            parts=parts, ties=self.run.database.ties, ordered=False,
        )  # fmt: skip

    @property
    def at_once(self) -> int:
        """How many patterns' spans fit in a modest amount of memory."""
        commonest = np.diff(self.matcher.item_events[0]).max(initial=1)
        return max(1, _SPANS_AT_ONCE // int(commonest))

    def _count(self, steps: Codes) -> Counts:
        _, distinct, places = np.unique(row_keys(steps), return_index=True, return_inverse=True)
        candidates = Candidates.of(Batch.of_steps(self.known.names, steps[distinct]))
        return self.run.count(candidates).counts[places]


def _recoding(names: tuple[Item, ...], database: Database) -> Codes:
    """Each name's code in the database, or -1. As in options, "7" also names the number 7."""
    codes = [database.codes.get(name, -1) for name in names]
    if -1 in codes:
        taken = set(codes)
        spelt = {str(name): code for code, name in enumerate(database.names) if code not in taken}
        codes = [c if c >= 0 else spelt.pop(str(n), -1) for n, c in zip(names, codes, strict=True)]
    return np.array(codes, np.int32)


def _counting_parts(
    patterns: Patterns, use: Any = (), without: Iterable[str] = (), **keywords: Any
) -> tuple[Part, ...]:
    for keyword in keywords.keys() - KEYWORDS:
        raise OptionError(
            f"{keyword!r} is no option for counting given patterns.{suggest(keyword, KEYWORDS)} "
            f"They are {', '.join(KEYWORDS)}, ties, use, without and threads."
        )
    without = [without] if isinstance(without, str) else list(without)
    for name in without:
        if name not in patterns.config.get("parts", {}):
            discovery.load(name)
    recorded = _recorded(patterns, without)
    counting = keywords.pop("counting", None)
    if counting is None and keywords.get("step") is not None:
        counting = next((n for n, hooks in recorded.items() if "count_support" in hooks), None)
    given = [*map(resolve, plugins_for({**keywords, "counting": counting, "use": use}))]
    roles = sole_roles({hook for part in given for hook in part.answers})
    names = {n for n, hooks in recorded.items() if not sole_roles(hooks) & roles} - {
        p.name for p in given
    }
    kept = [part for part in patterns.parts if part.name in names]
    if not patterns.parts:
        tables = {name: patterns.config["parts"][name] for name in recorded if name in names}
        kept = [*map(resolve, config.load({"parts": tables}).parts)]
        for options in tables.values():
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
            listed = (options[0] if isinstance(options, list) else options).get("hooks")
            hooks[name] = frozenset(listed or hooks_of(discovery.load(name)))
    return {
        name: own for name, own in hooks.items() if own & COUNTING_HOOKS and name not in without
    }
