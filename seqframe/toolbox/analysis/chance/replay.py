"""The search that chose some patterns, ready to be run again on shuffled data or groups."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import attrs
import numpy as np

from seqframe.api.composition import Engine
from seqframe.api.data import keeping
from seqframe.api.plan import Plan
from seqframe.database import Database, sequence_values
from seqframe.engine.part import Part
from seqframe.engine.roles import COUNTING_HOOKS, in_role
from seqframe.errors import InputError, SeqframeError, Stopped
from seqframe.registry import config
from seqframe.registry.keywords import listed
from seqframe.registry.options import plugins_for
from seqframe.registry.resolving import option_fields
from seqframe.results.patterns import Pattern, Patterns
from seqframe.results.statistics import Statistics
from seqframe.toolbox.analysis.finding.lookup import Lookup, counting_keywords, read_for
from seqframe.toolbox.analysis.finding.union import united
from seqframe.toolbox.pace import Pace

# A shuffle's search may visit this many times the real search's patterns, or else the least.
_GROWTH = 10
_LEAST_ALLOWED = 500_000

_AS_TEXT = "Patterns that were chosen without this data can be given as text."
_OTHER_DATA = f"the patterns were mined from other data. Mine all of this data. {_AS_TEXT}"
_OTHER_GROUPS = "the patterns were chosen by other groups. Mine with these groups."

log = logging.getLogger("seqframe")


class Unreplayable(SeqframeError):
    """The search cannot be run again. The message is the reason and the remedy."""

    def report(self) -> None:
        """Tell the user."""
        log.warning("p_value is empty, because %s", self)


@attrs.define
class _Allowance(Pace):
    """One search's share of the pace. It ends a search that visits too many patterns."""

    most: float = np.inf

    def check(self, statistics: Statistics, size: int = 0) -> None:
        if statistics.total.frequent > self.most:
            raise Unreplayable(
                f"the search meets over {self.most:,} patterns in a shuffle, far more than in the "
                "data. Mine with a higher min_support, a max_length or top_k."
            )
        super().check(statistics, size)


@attrs.frozen
class Search:
    """A recorded search, which is known to find the given patterns in the real data."""

    engine: Engine
    found: Patterns  # all that it finds there, of which the given patterns may be a slice
    is_whole: bool  # they are no slice
    pace: Pace
    _label_columns: Mapping[str, Mapping[str, int]]

    @staticmethod
    def behind(
        given: Any, lookup: Lookup, pace: Pace, labels: Sequence[str] | None = None
    ) -> Search | None:
        """The search behind the lookup's patterns, or None if they were `given` as written down.

        The `labels` take the place of its own groups.

        Any of the patterns that a search finds in this data may be tested against its replays. So
        finding them again is all the proof needed that the data and the groups are the same.
        """
        patterns, database = lookup.patterns, lookup.database
        if not len(patterns) or _chosen_beforehand(given, patterns):
            return None
        try:
            engine = _engine(patterns, lookup.keywords, labels)
            as_mined = attrs.evolve(patterns, parts=tuple(engine.parts))
            recorded = Lookup.start(as_mined, database, {}, pace)
            counted = recorded.counted()
            # A threshold that suited less data may find far too much here, so this comes first.
            same_counts = np.array_equal(counted.counts, patterns.counts)
            if not same_counts or counted.baseline != patterns.baseline:
                raise Unreplayable(_OTHER_DATA)
            columns = {} if labels is None else _label_columns(engine, database, labels)
            found = mine(engine, database, pace)
        except (Stopped, Unreplayable):
            raise
        except SeqframeError as error:
            raise Unreplayable(f"their search cannot be run again. {error}") from None
        union, (places, _) = united([recorded.known, found])
        is_whole = bool(np.bincount(places, minlength=len(union)).all())
        search = Search(engine, found, is_whole, pace, columns)
        if len(union) > len(found):
            by_groups = labels is not None and search.uses_groups
            raise Unreplayable(_OTHER_GROUPS if by_groups else _OTHER_DATA)
        return search

    @property
    def uses_groups(self) -> bool:
        """Whether other labels may lead it to other patterns."""
        return bool(self._label_columns) or any(map(takes_groups, self.engine.parts))

    def on(self, database: Database, labels: Sequence[str] | None = None) -> Patterns:
        """What it finds in a shuffle of the data, or with other labels."""
        engine = self.engine
        if labels is not None:
            engine = _regrouped(engine, labels)
            for name, codes in self._label_columns.items():
                database = _with_column(database, name, [codes[label] for label in labels])
        assert self.found.statistics is not None
        most = max(_GROWTH * self.found.statistics.total.frequent, _LEAST_ALLOWED)
        return mine(engine, database, self.pace, most=most)


def mine(
    engine: Engine, database: Database, pace: Pace, threads: int = 1, most: float = np.inf
) -> Patterns:
    """An engine's answer, as one step of an analysis."""

    def keep_pace(plan: Plan) -> None:
        plan.run.budget = _Allowance(
            seconds=pace.seconds, began=pace.began, remedy=pace.remedy, progress=pace.progress,
            most=most,
        )  # fmt: skip

    try:
        return engine.mine(database, threads=threads, on_start=keep_pace)
    except Stopped as stop:
        stop.partial = None  # It is no part of the analysis's answer.
        raise


def listed_once(given: Any) -> Any:
    """Given patterns in a form that can be gone through twice."""
    return list(given) if isinstance(given, Iterator) else given


def _chosen_beforehand(given: Any, patterns: Patterns) -> bool:
    """Whether these were written down, and not mined. `patterns` is what `inputs` made of them."""
    if isinstance(given, Pattern):
        given = [given]
    if isinstance(given, list | tuple | set | frozenset):
        return not any(isinstance(each, Pattern) and each.count for each in given)
    return not patterns.config and not patterns.counts.any()


def with_search_columns(
    patterns: Patterns,
    data: Any,
    database: Database,
    keywords: Mapping[str, Any],
    reading: Mapping[str, Any],
    grouped: bool = False,
) -> Database:
    """The database, read again if the search needs more of the data's columns than counting does.

    Data that lacks one can still be counted, and `Search.behind` then says what is missing. A
    search that will be `grouped` by other labels needs none for its own.
    """
    if isinstance(data, Database | list | tuple):
        return database
    try:
        columns = _engine(patterns, keywords, () if grouped else None).columns
    except SeqframeError:
        return database
    if not database.columns.keys() >= set(columns):
        with suppress(InputError):
            return read_for(patterns, data, keywords, keeping(columns, reading))
    return database


def _engine(
    patterns: Patterns, keywords: Mapping[str, Any], labels: Sequence[str] | None = None
) -> Engine:
    if patterns.partial:
        raise Unreplayable("the result is partial. Mine it to the end.")
    engine = _rebuilt(patterns, keywords, labels) if patterns.config else None
    if engine is None or not patterns.measures.keys() <= {part.measure for part in engine.parts}:
        raise Unreplayable(
            "these patterns do not record the search that chose them. Give what `mine` returned, "
            f"a slice of it, or its .seqframe or .parquet file. {_AS_TEXT}"
        )
    return engine if labels is None else _regrouped(engine, labels)


def _rebuilt(
    patterns: Patterns, keywords: Mapping[str, Any], labels: Sequence[str] | None
) -> Engine | None:
    """None if only counting is recorded. The keywords may supply what a file could not hold."""
    recorded = patterns.config
    if patterns.parts:
        engine = Engine(patterns.parts, recorded.get("without", ()), recorded.get("min_support"))
    else:
        if labels is not None:
            recorded = config.supplied(recorded, "group", labels)
        try:
            engine = Engine.from_config(recorded)
        except SeqframeError:
            asked = plugins_for(counting_keywords(keywords))
            engine = Engine.from_config(recorded, asked, listed(keywords.get("without")))
    (algorithm,) = in_role(engine.parts, "algorithm")
    return engine if algorithm.name in recorded.get("parts", ()) else None


def takes_groups(part: Part) -> bool:
    """Whether the keyword `group` would go to this part."""
    kind: type = type(part.plugin)
    return "group" in option_fields(kind)


def _regrouped(engine: Engine, labels: Sequence[str]) -> Engine:
    """With these labels in the parts that take groups, less the measures that are only shown."""
    needed = {name for part in engine.parts for name in getattr(part.plugin, "needs_measures", ())}
    parts = []
    for part in engine.parts:
        has_labels = takes_groups(part) or "sequence labels" in _columns(part).values()
        if has_labels and part.measure is not None and part.measure not in needed:
            continue
        if takes_groups(part):
            parts.append(Part(part.name, attrs.evolve(part.plugin, group=labels)))
        else:
            parts.append(part)
    return Engine(parts, engine.without, engine.min_support)


def _columns(part: Part) -> Mapping[str, str]:
    return getattr(part.plugin, "columns", {})


def _label_columns(
    engine: Engine, database: Database, labels: Sequence[str]
) -> dict[str, dict[str, int]]:
    """The columns through which parts see the groups, each with its code for each label."""
    found = {}
    for part in engine.parts:
        if part.hooks & COUNTING_HOOKS:
            continue
        for name, kind in _columns(part).items():
            if kind not in ("sequence labels", "sequence numbers"):
                continue
            codes = sequence_values(database, name, name).codes.tolist()
            by_label = dict(zip(labels, codes, strict=True))
            if [by_label[label] for label in labels] == codes:
                found[name] = by_label
            elif kind == "sequence labels":
                raise Unreplayable(_OTHER_GROUPS)
    return found


def _with_column(database: Database, name: str, codes: Sequence[int]) -> Database:
    """With these codes, one for each sequence, in the column."""
    assert database.rows is not None
    by_row = np.repeat(np.array(codes, np.int32), np.diff(database.rows.sequence_starts))
    column = attrs.evolve(database.columns[name], codes=by_row)
    return attrs.evolve(database, columns={**database.columns, name: column})
