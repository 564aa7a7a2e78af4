"""One run: the question as it was understood, and the services that parts share."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from threading import Event, Lock
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import attrs
import numpy as np

from seqframe.arrays import Codes, Counts, Mask, usable
from seqframe.batch import Batch, Candidates, Kept
from seqframe.database import Condition, Database, Numbers
from seqframe.database.timing import Timing
from seqframe.engine.budget import Budget
from seqframe.engine.measuring import measure
from seqframe.engine.part import Part
from seqframe.engine.records import (
    Closure,
    Counting,
    Extensions,
    Holders,
    Occurrences,
    Support,
    Tallied,
)
from seqframe.engine.weights import Weights
from seqframe.engine.wiring import connect
from seqframe.engine.workers import Workers
from seqframe.errors import OptionError, Stopped, suggest
from seqframe.hookspecs import HOOKS
from seqframe.results.statistics import Statistics

if TYPE_CHECKING:
    from seqframe.results.patterns import Patterns

T = TypeVar("T")
R = TypeVar("R")


@attrs.define(eq=False, repr=False)
class Run:
    """Every hook's first argument. Plugins hold options only; a run's state lives here."""

    database: Database
    parts: list[Part]
    threads: int = 1
    budget: Budget = attrs.Factory(Budget)
    timing: Timing = attrs.Factory(Timing)
    conditions: tuple[Condition, ...] = ()  # on the rows of an occurrence
    counting: Counting = attrs.Factory(lambda: Counting(baseline=None))
    threshold: int = 0  # the least count to report; 0 while none is given. It never falls.
    closure: Closure = Closure.PREFIX  # what generators and pruners may rely on
    joins: Literal["siblings", "level"] | None = "siblings"  # the generator's declaration
    wanted: Mask | None = None  # the items not excluded
    relocates: bool = False  # whether extensions that were found must still be located
    tallies: str | None = None  # the kind of occurrences that an index counts for the scheme
    is_side_run: bool = False  # it counts another run's batches, whose notes do not hold in it
    weights: Weights | None = None  # of the sequences, if they have any
    measures: tuple[str, ...] = ()  # the names of the parts' measures
    minimums: Mapping[str, float] = attrs.Factory(dict)  # the least value to report, by measure
    ranked_by: str | None = None  # the measure that orders the answer, in place of the count
    hooks: Any = attrs.field(default=None, init=False)
    _weighs: bool = False  # whether the scheme leaves the weights to the engine
    _obeys: Literal["all", "lasting", "none"] = "all"  # which of the parts' conditions
    _whole: Database | None = None
    statistics: Statistics = attrs.Factory(Statistics)
    notes: list[tuple[Any, str]] = attrs.Factory(list)
    extras: dict[str, Any] = attrs.Factory(dict)  # becomes the result's `extras`
    workers: Workers = attrs.Factory(Workers)
    _aborted: Event = attrs.Factory(Event)
    _memos: dict[Hashable, Any] = attrs.Factory(dict)
    _making: dict[Hashable, Lock] = attrs.Factory(dict)

    @property
    def whole(self) -> Database:
        """The database with the excluded items still in it."""
        return self.database if self._whole is None else self._whole

    @property
    def conditions_last(self) -> bool:
        """Whether a pattern that has no occurrence can never grow into one that has."""
        return all(condition.lasting for condition in self.conditions)

    def relaxed(self, obeys: Literal["lasting", "none"]) -> Run:
        """A side run at this threshold, with only the lasting conditions or with none."""
        return self._beside(obeys=obeys)

    def _beside(self, **changes: Any) -> Run:
        """The one side run with these changes, at this run's present threshold."""
        other = self.memo(tuple(changes.items()), lambda: self.side_run(**changes))
        other.threshold = self.threshold
        return other

    @property
    def sequence_weights(self) -> Numbers:
        """How much each sequence counts: its weight, or 1 where there are none."""
        return self.weights or self.memo(
            Numbers, lambda: Numbers(np.ones(len(self.database), np.int64), 1)
        )

    @property
    def min_sequences(self) -> int:
        """How many sequences must hold a pattern for it to be frequent."""
        most = self.counting.per_sequence
        least = max(1, -(-self.threshold // most)) if most else 1
        return self.weights.fewest_sequences(least) if self.weights else least

    @property
    def idle_threads(self) -> int:
        """How many threads have no unit of work just now."""
        return max(0, self.threads - self.workers.tasks)

    @property
    def wanted_items(self) -> Codes:
        """The codes of the items that no part has excluded."""
        codes = np.arange(len(self.database.names), dtype=np.int32)
        return codes if self.wanted is None else codes[self.wanted]

    @property
    def monotone(self) -> bool:
        """Whether every frequent super-pattern of a reported pattern is reported too."""
        hooks = "prune_candidates", "check_constraints", "condense_patterns"
        claims = self.declared("monotone", *hooks)
        if not all(map(self.measures_holders, self.minimums)):
            return False
        return all(claim(self) if callable(claim) else claim for claim in claims)

    @property
    def approximate(self) -> bool:
        """Whether the generator may miss patterns, and find others in another search."""
        return any(part.is_approximate for part in self.parts)

    def measures_holders(self, name: str) -> bool:
        """Whether a measure depends only on which sequences hold the pattern."""
        plugins = (part.plugin for part in self.parts if part.measure == name)
        return all(getattr(plugin, "by_holders", False) for plugin in plugins)

    @property
    def stable(self) -> bool:
        """Whether a higher threshold only removes what is below it from the condensed answer."""
        return all(self.declared("stable", "condense_patterns"))

    @property
    def reports_are_final(self) -> bool:
        """Whether a reported pattern can leave the answer only by ranking too low."""
        return all(self.declared("truncates", "condense_patterns"))

    def raise_threshold(self, count: int) -> None:
        """Report nothing below this count from now on."""
        self.threshold = max(self.threshold, int(count))

    def raise_minimum(self, name: str, value: float) -> None:
        """Report nothing below this value of a measure from now on."""
        self._require_measure(name)
        least = max(self.minimums.get(name, -np.inf), float(value))
        self.minimums = {**self.minimums, name: least}  # Other threads are reading the old one.

    def rank_by(self, name: str) -> None:
        """In `start_run`: order the answer by this measure, descending."""
        self._require_measure(name)
        self.ranked_by = name

    def _require_measure(self, name: str) -> None:
        if name not in self.measures:
            known = ", ".join(self.measures) or "none"
            raise OptionError(
                f"There is no measure {name!r}.{suggest(name, self.measures)} This run has "
                f"{known}. Add its plugin with --use; `seqframe plugins` lists those installed."
            )

    def exclude(self, items: Mask) -> None:
        """In `start_run`: remove these items from the database, so that none is ever proposed."""
        self.wanted = ~items if self.wanted is None else self.wanted & ~items

    def note(self, part: object, text: str) -> None:
        """Tell `explain` what this part decided, weakened or switched off, and why."""
        self.notes.append((part, text))

    def memo(self, key: Hashable, make: Callable[[], T]) -> T:
        """Per-run state, made once. A plugin's own key is `id(self)`."""
        if key not in self._memos:
            with self._making.setdefault(key, Lock()):
                if key not in self._memos:
                    self._memos[key] = make()
        return self._memos[key]

    def extensions(self, kept: Kept) -> Extensions:
        """The extensions by one item that enough sequences may hold, as an index finds them."""
        found = self.hooks.find_extensions(run=self, kept=kept)
        if self.relocates or self.counting.needs == "spans":
            return attrs.evolve(found, sequences=None)
        return found

    def locate(self, candidates: Candidates) -> Occurrences:
        """Where a batch occurs."""
        return self.hooks.locate_occurrences(run=self, candidates=candidates)

    def tally(self, candidates: Candidates) -> Tallied | None:
        """A batch's occurrences of the kind `tallies`, if an index counts them."""
        if self.tallies is None:
            return None
        return self.hooks.tally_occurrences(run=self, candidates=candidates)

    def holders(self, patterns: Batch | Kept) -> Holders:
        """Which sequences hold each pattern. One that is not frequent may be given none."""
        kept = patterns if isinstance(patterns, Kept) else Kept.of(patterns)
        found = self.hooks.list_holders(run=self, kept=kept)
        if self.conditions:
            return self.hooks.verify_holders(run=self, kept=kept, holders=found)
        return found

    def sum_weights(self, candidates: Candidates, weights: Counts) -> Counts:
        """The total of each candidate's sequences' whole weights. It may be 0 if that is rare."""
        if weights.shape != (len(self.database),) or weights.dtype.kind not in "iub":
            raise ValueError(f"weights must be {len(self.database)} whole numbers, one a sequence")
        whole = usable(weights, np.int64)
        sums = self.hooks.sum_weights(run=self, candidates=candidates, weights=whole)
        return self.holders(candidates).totals(whole) if sums is None else sums

    def count(
        self,
        candidates: Candidates,
        timing: Timing | None = None,
        *,
        occurrences: Occurrences | None = None,
        sequences: Counts | None = None,
    ) -> Support:
        """Count a batch, under other timing if that is given. It is located first, if need be.

        Known `occurrences` spare that. So do the `sequences` of `Extensions`, without conditions.
        """
        if timing is not None and timing != self.timing:
            return self._beside(timing=timing).count(attrs.evolve(candidates, notes={}))
        if sequences is not None and not self.conditions and self.counting.needs == "sequences":
            occurrences = Occurrences(sequences)
        support = self._count(candidates, occurrences)
        if self.conditions_last:
            return support
        relaxed = self.relaxed("lasting").count(candidates, sequences=sequences)
        return Support(support.counts, np.maximum(relaxed.bounds, support.counts))

    def _count(self, candidates: Candidates, occurrences: Occurrences | None) -> Support:
        if self.weights is not None and self._weighs:
            return self.weights.weigh(self, candidates, occurrences)
        occurrences = occurrences or self.locate(candidates)
        return self.hooks.count_support(run=self, candidates=candidates, occurrences=occurrences)

    def measure(self, candidates: Candidates, support: Support) -> Support:
        """The support with every measure, of the candidates that may be reported or grown."""
        return measure(self, candidates, support)

    def trial(self, threshold: int, minimums: Mapping[str, float] | None = None) -> Patterns:
        """The run's answer at a higher threshold or minimums. Its work counts in the statistics."""
        from seqframe.engine.collector import Collector
        from seqframe.engine.loop import search

        trial = self.fork(threshold=threshold)
        try:
            trial.start()
            for name, least in (minimums or {}).items():
                trial.raise_minimum(name, least)
            collector = Collector(trial, {})
            search(trial, collector.add)
            return trial.hooks.condense_patterns(run=trial, patterns=collector.patterns())
        finally:
            self.statistics.add(trial.statistics, reported=False)
            trial.finish()

    def declared(self, attribute: str, *hooks: str, but: object = None) -> list[Any]:
        """A declaration, or None, from each part other than `but` that has one of these hooks."""
        plugins = (part.plugin for part in self.parts if not part.hooks.isdisjoint(hooks))
        return [getattr(plugin, attribute, None) for plugin in plugins if plugin is not but]

    def connect(self, hooks: Collection[str] = HOOKS) -> Run:
        """Make `hooks` from the parts."""
        self.hooks = connect(self.parts, self, hooks)
        return self

    def fork(self, **changes: Any) -> Run:
        """A side run with these fields changed and a state of its own. It stops when this does."""
        budget = attrs.evolve(self.budget, max_patterns=None)
        fresh = {"budget": budget, "statistics": Statistics(), "notes": [], "extras": {}}
        if "database" in changes:
            fresh["whole"] = None
        return attrs.evolve(self, **{**fresh, **changes}, memos={}, making={}).connect()

    def side_run(self, **changes: Any) -> Run:
        """A fork that counts this run's batches another way, as part of its work."""
        shared = {"statistics": self.statistics, "budget": self.budget}
        other = self.fork(**changes, **shared, is_side_run=True)
        other.declare_counting()
        return other

    def declare_counting(self) -> None:
        """Ask for the conditions and for what a count means, and weigh that if need be."""
        given = () if self._obeys == "none" else self.hooks.restrict_occurrences(run=self)
        conditions = (condition for listed in given for condition in listed)
        self.conditions = tuple(c for c in conditions if c.lasting or self._obeys == "all")
        counting = self.hooks.declare_counting(run=self)
        if counting is None:
            raise OptionError("A counting scheme must implement declare_counting too.")
        if self.conditions and not counting.obeys_conditions:
            raise OptionError(
                "This counting scheme does not declare that it obeys conditions on occurrences. "
                "Use another scheme, or leave the conditions out."
            )
        self._weighs = counting.scale is None
        if self.weights is not None and self._weighs:
            counting = self.weights.declare(self, counting)
        self.counting, self.closure = counting, counting.closure
        self.tallies = None  # Only the plan of a search sets it.

    def map(self, function: Callable[[T], R], tasks: Iterable[T]) -> list[R]:
        """Share one hook's work among the run's threads, with a `check` before each task."""
        todo = list(tasks)
        results: list[Any] = [None] * len(todo)

        def work(number: int) -> Iterable[int]:
            self.check()
            results[number] = function(todo[number])
            yield from ()

        last_first = reversed(range(len(todo)))
        threads = min(self.threads, len(todo))
        # Work that cannot be shared leaves the run's pool to any `map` within it.
        workers = self.workers if threads > 1 else Workers()
        workers.drain(last_first, work, threads)
        return results

    def check(self, size: int = 0) -> None:
        """Raise if the run must stop, or has no room for `size` more bytes.

        Call it between long kernel calls, and before a large allocation.
        """
        if self._aborted.is_set():
            raise Stopped("The run was stopped.")
        self.budget.check(self.statistics, int(size))

    def abort(self) -> None:
        """Make every thread's next `check` raise."""
        self._aborted.set()

    def start(self) -> None:
        """Let the parts start, then drop the items that they excluded."""
        self.hooks.start_run(run=self)
        if self.wanted is not None and not np.all(self.wanted):
            self._whole, self.database = self.database, self.database.keep_items(self.wanted)

    def finish(self) -> None:
        """Free the per-run state now, and not at the next garbage collection."""
        for state in self._memos.values():
            if isinstance(state, Run):
                state.finish()
        self._memos.clear()
        self.hooks = None
