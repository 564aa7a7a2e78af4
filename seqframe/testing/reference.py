"""The answer that a composition must give, worked out with no search and no pruning.

A part that must not change the answer is held to the oracle. A part that defines the answer (a
scheme, a constraint, a condenser, a measure) is asked directly about every pattern that the oracle
finds, and is held to that, and to its `Definition` as far as there is one.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from math import inf, isclose
from typing import Any

import attrs
import numpy as np

from seqframe.api.mining import compose
from seqframe.arrays import Counts, offsets
from seqframe.batch import Batch, Candidates, Elements, encode
from seqframe.constraint import Constraint
from seqframe.database import as_seen
from seqframe.database.clock import Clock
from seqframe.engine import roles, wiring
from seqframe.engine.part import Part
from seqframe.engine.records import Closure, Support
from seqframe.engine.run import Run
from seqframe.hookspecs import INDEX_HOOKS
from seqframe.notation import show
from seqframe.results.patterns import Patterns
from seqframe.testing import declarations, oracle
from seqframe.testing.declarations import Answer, Flaw, Values, in_order, size
from seqframe.testing.definitions import MEANINGS, Definition
from seqframe.testing.measures import Rows
from seqframe.testing.probe import holder_lists
from seqframe.testing.questions import CONSTRAINTS, LIMITS, Question

OF_ROWS = ("measure", "weighting", "condition")  # the roles whose references are given rows
_mine: Callable[..., Any] = lru_cache(4096)(oracle.mine)  # parts are asked the same questions


def role_of(part: Part) -> str | None:
    """What kind of part this is, or None if it takes no part in mining."""
    role = "constraint" if isinstance(part.plugin, Constraint) else roles.role_of(part.hooks)
    if part.measure and role in ("algorithm", "generator", "index"):
        return "measure"
    if "restrict_occurrences" in part.answers:
        return "condition"
    if role is None and part.answers & INDEX_HOOKS:
        return "index"
    return None if role in ("reader", "writer") else role


def ranks(part: Part) -> bool:
    """Whether it orders or filters the answer by another part's measure."""
    return bool(getattr(part.plugin, "needs_measures", None))


def defines(part: Part) -> bool:
    """Whether the right answer depends on what this part says."""
    return role_of(part) in (*OF_ROWS, "counting scheme", "constraint", "condenser")


@attrs.define
class Reference:
    """One part on one question. Working out the answer tests the part's declarations too."""

    part: Part
    question: Question
    definition: Definition
    companions: tuple[Part, ...] = ()  # they come with the part, and run beside it
    threshold: int = 1
    uncut: Answer = attrs.Factory(dict)  # the answer before `top_k`
    values: Values = attrs.Factory(dict)  # of the measure under test
    ranking: dict[str, Any] = attrs.Factory(dict)  # the keywords that rank and filter by it
    ranked: bool = False  # whether it orders the answer
    rejected: int = 0  # the frequent patterns that the part keeps out of the answer
    restated: bool = False  # whether it changes a count, or the order

    def answer(self) -> Answer:
        role, plain = role_of(self.part), self._oracle(None)
        if not defines(self.part):
            return self._condensed(None, self._frequent(plain))
        run = self._start()
        if role == "counting scheme":
            counts = self._own_counts(run)
        elif role in ("weighting", "condition"):
            counts = self._recounted(run, plain)
        else:
            counts = self._oracle(run)
        self.restated = counts != plain
        answer = self._frequent(counts)
        if role in ("constraint", "condenser"):
            return self._own_answer(run, counts, answer)
        if role == "measure":
            self.values = self._own_values(run, counts)
            answer = self._reaching(answer)
        return self._condensed(run, answer)

    def listed(self, answer: Answer) -> list[tuple[Elements, int]]:
        """An answer in the order that is due."""
        rows = in_order(answer)
        return sorted(rows, key=lambda row: -self.values[row[0]]) if self.ranked else rows

    @property
    def _scheme(self) -> str:
        return self.question.keywords.get("counting", "cobj")

    @property
    def _taxonomy(self) -> oracle.Taxonomy:
        return tuple(self.question.keywords.get("taxonomy", ()))

    def _start(self, *, ranking: bool = False) -> Run:
        """A run of the part with what its answer may depend on, which is never searched."""
        defining = {*LIMITS, "counting", "step", "taxonomy"}
        if role_of(self.part) == "condenser":  # what it may cut depends on the constraints
            defining |= CONSTRAINTS.keys()
        keywords = {k: v for k, v in self.question.arguments.items() if k in defining}
        parts = [self.part, *(part for part in self.companions if ranking or not ranks(part))]
        index = [] if roles.in_role(parts, "index") else ["scan"]
        engine = compose(use=[*parts, *index], **keywords)
        return engine.plan(self.question.database, self.threshold, threads=1).run

    def _data(self, run: Run | None) -> tuple[Any, oracle.Timing]:
        """The timelines and the limits, as the part has rewritten or set them."""
        timelines: Any = self.question.all_timelines
        limits = {k: v for k, v in self.question.keywords.items() if k in LIMITS}
        if run is not None and self.definition.taxonomy is not None:
            lines = oracle.with_ancestors(timelines, self.definition.taxonomy)
            timelines = [[(time, tuple(items)) for time, items in line] for line in lines]
        elif run is not None and "rewrite_database" in self.part.hooks:
            timelines = attrs.evolve(run.whole, clock=Clock())
        if run is not None and self.definition.timing is not None:
            defaults = vars(oracle.NO_LIMITS)
            limits |= {k: v for k, v in vars(self.definition.timing).items() if v != defaults[k]}
        elif run is not None and "limit_timing" in self.part.hooks:
            limits = {k: getattr(run.timing, k) for k in run.timing.limits}
        return tuple(map(tuple, timelines)), oracle.Timing(**limits)

    def _oracle(self, run: Run | None) -> Answer:
        """The count of every pattern that occurs. Without a run, the part has no say in that."""
        timelines, timing = self._data(run)
        is_refused = self._scheme == "cwin" and timing.max_span == inf  # by the engine
        return _mine(timelines, 1, timing, "cobj" if is_refused else self._scheme, self._taxonomy)

    def _frequent(self, counts: Answer) -> Answer:
        """Choose the threshold, and apply it with the built-in constraints."""
        levels = sorted({*counts.values()} - {0}) or [1]
        self.threshold = max(1, int(levels[min(self.question.rank, len(levels) - 1)]))
        asked = [(MEANINGS[k], v) for k, v in self.question.keywords.items() if k in CONSTRAINTS]
        return {
            pattern: count
            for pattern, count in counts.items()
            if count >= self.threshold and all(holds(pattern, value) for holds, value in asked)
        }

    def holders(self, run: Run | None, answer: Any) -> oracle.Holders:
        """The sequences that hold each pattern. Without a run, the part has no say in that."""
        if run is not None and role_of(self.part) == "condition":
            return _each(run, answer, lambda batch: map(set, holder_lists(run, batch)))
        timelines, timing = self._data(run)
        return oracle.holders(timelines, answer, timing, self._taxonomy)

    def _condensed(self, run: Run | None, answer: Any) -> Answer:
        keywords = self.question.keywords
        for keyword, condense in ("closed", oracle.closed), ("maximal", oracle.maximal):
            if keyword in keywords:
                answer = condense(answer, self.holders(run, answer))
        self.uncut = answer
        return dict(self.listed(answer)[: keywords.get("top_k")])

    def _rows(self) -> list[Rows]:
        """The data as rows. An ancestor has a copy of each of its descendants' rows."""

        def with_ancestors(row: Any) -> list[Any]:
            above = oracle.ancestors(row["item"], self._taxonomy)
            return [row, *({**row, "item": item} for item in above)]

        return [[new for row in rows for new in with_ancestors(row)] for rows in self.question.rows]

    def _match_definition(self, run: Run, own: Values, verb: str, *more: Any) -> None:
        if self.definition.function is None:
            return
        sequences, timing = self._rows(), self._data(run)[1]
        for pattern, value in own.items():
            due = self.definition.function(sequences, pattern, timing, *more)
            if not isclose(value, due, rel_tol=1e-9, abs_tol=1e-12):
                raise Flaw(f"{verb} {value} for {show(pattern)}, but the reference gives {due}")

    def _recounted(self, run: Run, plain: Answer) -> Answer:
        """The counts of what occurs, where weights or a condition change them."""
        counts = _each(
            run, plain, lambda batch: as_seen(run.count(batch).counts, run.counting.scale).tolist()
        )
        self._match_definition(run, counts, "counts", self._scheme)
        return counts

    def _own_values(self, run: Run, counts: Answer) -> Values:
        """A measure's value for every pattern that occurs."""
        name, closure = str(self.part.measure), Closure.ALL
        values: dict[Elements, float] = {}
        bounds: dict[Elements, float] = {}
        for batch in _batches(run, counts):
            measured = run.measure(batch, run.count(batch)).measures[name]
            values.update(zip(batch, measured.values.tolist(), strict=True))
            if measured.bounds is not None:
                bounds.update(zip(batch, measured.bounds.tolist(), strict=True))
                closure = min(closure, measured.closure)
            last = batch[-1:]
            (pattern,), (alone,) = last, run.measure(last, run.count(last)).measures[name].values
            if alone != values[pattern]:
                raise Flaw(
                    f"gives {values[pattern]} for {show(pattern)} in a batch of {len(batch)}, but "
                    f"{alone} alone. A value must depend on the pattern and the data alone"
                )
        self._match_definition(run, values, "gives")
        declarations.check_bounds(values, bounds, closure, "gives")
        if getattr(self.part.plugin, "by_holders", False):
            declarations.check_by_holders(values, self.holders(run, counts))
        return values

    def _reaching(self, frequent: Answer) -> Answer:
        """Choose how the measure ranks and filters, unless a companion does, and filter by it."""
        name, least = str(self.part.measure), -inf
        if any(map(ranks, self.companions)):
            run = self._start(ranking=True)
            self.ranked, least = run.ranked_by == name, run.minimums.get(name, -inf)
        else:
            self.ranked = self.question.ranked
            self.ranking = {"by": name} if self.ranked else {}
            levels = sorted({self.values[pattern] for pattern in frequent})
            if levels and self.question.least is not None:
                least = levels[int(self.question.least * len(levels))]
                self.ranking["at_least"] = {name: least}
        answer = {p: count for p, count in frequent.items() if self.values[p] >= least}
        self.rejected = len(frequent) - len(answer)
        self.restated = self.listed(answer) != in_order(answer)
        return answer

    def _own_counts(self, run: Run) -> Answer:
        """A scheme's count of every pattern that occurs."""
        sequences, closure = self._oracle(run), run.counting.closure
        absent = [(*pattern, pattern[0][:1]) for pattern in sequences]
        asked = {*sequences, *absent, *declarations.witnesses(sequences, closure)}
        counts = _each(run, asked, lambda batch: run.count(batch).counts.tolist())
        bounds = _each(run, asked, lambda batch: run.count(batch).bounds.tolist())
        declarations.check_per_sequence(counts, sequences, run.counting)
        counts = {pattern: counts[pattern] for pattern in sequences}
        if self.definition.function is not None:
            timing = self._data(run)[1]
            lines, ids = [*attrs.evolve(run.whole, clock=Clock())], run.whole.ids
            by_id = "id" in inspect.signature(self.definition.function).parameters
            extras = [{"id": ids[n]} if by_id else {} for n in range(len(lines))]
            for pattern, count in counts.items():
                due = sum(
                    self.definition.function(line, pattern, timing, **extra)
                    for line, extra in zip(lines, extras, strict=True)
                )
                if count != due:
                    raise Flaw(f"counts {count} for {show(pattern)}, but the reference gives {due}")
        declarations.check_bounds(counts, bounds, closure)
        return counts

    def _own_answer(self, run: Run, counts: Answer, frequent: Answer) -> Answer:
        run.raise_threshold(self.threshold)
        report, extend, keep = self._verdicts(run, frequent)
        if isinstance(self.part.plugin, Constraint):
            report = self._predicate(run, counts)
        answer: Any = {pattern: count for pattern, count in frequent.items() if report[pattern]}
        if "condense_patterns" in self.part.hooks:
            answer = self._own_subset(run, answer)
        elif getattr(self.part.plugin, "monotone", None) is True:
            declarations.check_kind("monotone", {pattern: report[pattern] for pattern in frequent})
        if self.definition.function is not None:
            answer = self._as_defined(run, self.definition.function, counts, frequent)
        self.rejected = len(frequent) - len(answer)
        answer = self._condensed(run, answer)
        for verdict, allowed, closure in (
            ("keep", keep, Closure.ALL),
            ("extend", extend, Closure.PREFIX),
        ):
            for part, whole in declarations.witnesses(answer, closure).items():
                if part in frequent and not allowed[part]:
                    raise Flaw(f"does not {verdict} {show(part)}, but wants {show(whole)}")
        return answer

    def _as_defined(self, run: Run, function: Any, counts: Answer, frequent: Answer) -> Answer:
        """A condenser's definition sees the answer, and a constraint's one pattern or all."""
        takes_holders = "held" in inspect.signature(function).parameters
        if role_of(self.part) == "condenser":
            extras = {"held": self.holders(run, frequent)} if takes_holders else {}
            return function(dict(frequent), **extras)
        if takes_holders:
            kept = function(counts, held=self.holders(run, counts))
            return {pattern: count for pattern, count in frequent.items() if pattern in kept}
        return {pattern: count for pattern, count in frequent.items() if function(pattern, count)}

    def _own_subset(self, run: Run, answer: Answer) -> Answer:
        hook = wiring.connect([self.part], run).condense_patterns

        def condense(patterns: Answer) -> Answer:
            return {p.elements: p.count for p in hook(run=run, patterns=_patterns(run, patterns))}

        if getattr(self.part.plugin, "stable", None) is True:
            declarations.check_stable(answer, condense)
        return condense(answer)

    def _verdicts(self, run: Run, counts: Answer) -> list[dict[Elements, bool]]:
        """Whether the part would report, extend and keep each pattern, if it were proposed."""
        hooks = wiring.connect([self.part], run)
        verdicts: list[dict[Elements, bool]] = [{}, {}, {}]
        for batch in _batches(run, counts):
            report, extend, keep = masks = np.ones((3, len(batch)), np.bool_)
            support = Support(_counts_of(batch, counts), np.full(len(batch), max(counts.values())))
            for verdict in hooks.check_constraints(run=run, candidates=batch, support=support):
                report &= verdict.report & verdict.keep
                extend &= verdict.extend
                keep &= verdict.keep
            if run.wanted is not None:
                report &= run.wanted[batch.items].all(axis=1)
            for fates, mask in zip(verdicts, masks.tolist(), strict=True):
                fates.update(zip(batch, mask, strict=True))
        return verdicts

    def _predicate(self, run: Run, counts: Answer) -> dict[Elements, bool]:
        """A `Constraint`'s bare predicate, whatever its kind lets the engine skip."""
        accepts = self.part.plugin.accepts
        with self.part.blamed("check_constraints"):
            holds = _each(
                run, counts, lambda batch: map(bool, accepts(run, batch, _counts_of(batch, counts)))
            )
        declarations.check_kind(self.part.plugin.kind, holds)
        return holds


def _each(
    run: Run, patterns: Iterable[Elements], ask: Callable[[Candidates], Iterable[Any]]
) -> dict[Any, Any]:
    """What `ask` says of each pattern, when it is given them in batches."""
    batches = _batches(run, patterns)
    return {
        pattern: said for batch in batches for pattern, said in zip(batch, ask(batch), strict=True)
    }


def _counts_of(batch: Batch, counts: Answer) -> Counts:
    return np.array([counts[pattern] for pattern in batch], np.int64)


def _batches(run: Run, patterns: Iterable[Elements]) -> Iterator[Candidates]:
    for _, group in groupby(sorted(patterns, key=size), key=size):
        steps = np.array([encode(pattern, run.database) for pattern in group])
        yield Candidates.of(Batch.of_steps(run.database.names, steps))


def _patterns(run: Run, answer: Answer) -> Patterns:
    rows = [encode(pattern, run.database) for pattern, _ in in_order(answer)]
    starts = offsets(np.array([len(row) for row in rows], np.int64))
    steps = np.array([step for row in rows for step in row], np.int32)
    counts = np.array(sorted(answer.values(), reverse=True), np.int64)
    return Patterns.from_steps(run.database.names, starts, steps, counts, run.counting.baseline)
