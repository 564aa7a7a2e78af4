"""One question put to the engine, compared with its reference, and shrunk if it fails."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import Any

import attrs

from seqframe.api.mining import mine
from seqframe.batch import Elements
from seqframe.engine.part import Part
from seqframe.engine.records import Outcome
from seqframe.engine.run import Run
from seqframe.errors import OptionError, PluginError
from seqframe.hookspecs import hookimpl
from seqframe.notation import show
from seqframe.results.patterns import Patterns
from seqframe.testing import oracle
from seqframe.testing.activity import Activity, answered_by
from seqframe.testing.declarations import Answer, Flaw, size
from seqframe.testing.probes import PROBES
from seqframe.testing.reference import Reference, role_of

MOST_CANDIDATES = 300_000  # far more than any question here has patterns
_HINTS = {
    "generator": ". Check its rule, and that `joins` and `relies_on` are true",
    "index": ". Check its matching, and that `honours` and `provides` are true",
    "measure": ". Check that its values and bounds hold at any threshold and minimum",
    "counting scheme": ". A count must depend on the pattern and the data alone",
}
_UNLIKE = "\nIf it expects your own ids, items or datetimes, pass like=DATA (--like FILE)."


@attrs.define
class Trial:
    """One question put to the engine. It takes part in the run, to see what is pruned."""

    reference: Reference
    tally: Counter[str] = attrs.Factory(Counter)
    dropped: set[Elements] = attrs.Factory(set)
    generated: int = 0
    run: Run | None = None
    spared: bool = False  # whether the part kept an infrequent pattern as a join partner
    problem: str = ""
    cause: BaseException | None = None
    refusal: OptionError | None = None

    @property
    def parts(self) -> list[Part]:
        """The part under test, and those that come with it."""
        return [self.reference.part, *self.reference.companions]

    @property
    def arguments(self) -> dict[str, Any]:
        """The keywords of `mine`, but for `use`."""
        return {**self.reference.question.arguments, **self.reference.ranking}

    @hookimpl(tryfirst=True)
    def start_run(self, run: Run) -> None:
        self.run = self.run or run

    @hookimpl
    def observe_outcome(self, run: Run, outcome: Outcome) -> None:
        self.generated += len(outcome.generated)
        if self.generated > MOST_CANDIDATES or outcome.generated.size > 100:
            raise PluginError("The search does not end: it grows patterns that do not occur.")
        for part in self.parts:
            if (passed := outcome.survivors.get(part.name)) is not None:
                self.dropped.update(outcome.generated[~passed])
        if getattr(self.reference.part.plugin, "spares", None):
            self.spared |= bool((outcome.kept & (outcome.support.bounds < run.threshold)).any())

    def fails(self, activities: Sequence[Activity] = ()) -> bool:
        try:
            self._compare(activities)
        except OptionError as error:
            self.tally, self.refusal = Counter(refused=1), error
        except Flaw as flaw:
            self.problem = f"{' with '.join(part.name for part in self.parts)} {flaw}."
        except PluginError as error:
            self.problem, self.cause = str(error), error.__cause__
        return bool(self.problem)

    def _compare(self, activities: Sequence[Activity]) -> None:
        part, question = self.reference.part, self.reference.question
        expected = self.reference.answer()
        use = [*self.parts, *(PROBES if question.probed else ()), self]
        found = mine(question.database, self.reference.threshold, use=use, **self.arguments)
        assert self.run is not None
        listed: list[Any] = [(pattern.elements, pattern.count) for pattern in found]
        if self.run.approximate:  # What it finds must be true, and it may miss the rest.
            uncut = self.reference.uncut
            expected = {pattern: uncut[pattern] for pattern, _ in listed if pattern in uncut}
        self._compare_values(found)
        if listed != self.reference.listed(expected):
            hint = _HINTS.get(role_of(part) or "", "")
            raise Flaw(self._difference(dict(listed), expected) + hint)
        if question.probed:
            self._compare_probes(found, expected)
        changed = bool(self.reference.rejected) or self.reference.restated or self.spared
        named = [each.name for each in found.parts]
        for activity in activities:
            activity.add(self.run, named, max(map(size, expected), default=0), changed)
        self.tally.update(
            answered=1,
            dropped=len(self.dropped),
            located=sum(answered_by(self.run.statistics, each.name) for each in self.parts),
            rejected=self.reference.rejected,
        )

    def _compare_values(self, found: Patterns) -> None:
        name, due = self.reference.part.measure, self.reference.values
        for pattern in found if name else ():
            value = pattern.measures[str(name)]
            if value != due.get(pattern.elements, value):
                raise Flaw(
                    f"gives {value} for {pattern} in this search, but {due[pattern.elements]} "
                    "outside it. A value must depend on the pattern and the data alone"
                )

    def _compare_probes(self, found: Patterns, expected: Answer) -> None:
        holders: Any = self.reference.holders(None, expected)
        for pattern, probe in product(found, PROBES):
            value, due = pattern.measures[probe.measure], probe.due(holders[pattern.elements])
            if value != due:
                raise Flaw(
                    f"makes {probe.measure} give {probe.says(value)} for {pattern}, "
                    f"not {probe.says(due)}"
                )

    def _difference(self, found: Answer, expected: Answer) -> str:
        wrong = {pattern for pattern, _ in found.items() ^ expected.items()}
        if not wrong:
            return "reports a pattern twice, or out of canonical order"
        pattern = min(wrong, key=lambda each: (each in found, size(each), each))
        if pattern not in expected:
            return f"reports {show(pattern)} (count {found[pattern]}), which is not in the answer"
        if pattern in found:
            return f"makes the count of {show(pattern)} {found[pattern]}, not {expected[pattern]}"
        causes = sorted(each for each in self.dropped if oracle.contains(pattern, each))  # type: ignore[arg-type]
        because = f" by pruning {' and '.join(map(show, causes))}" if causes else ""
        return f"loses {show(pattern)} (count {expected[pattern]}){because}"

    def shrunk(self) -> Trial:
        """A failing trial whose question cannot be made simpler in one step."""
        trial = self
        while True:
            old = trial.reference
            simpler = (
                Trial(Reference(old.part, question, old.definition, old.companions))
                for question in old.question.simpler()
            )
            failing = next((each for each in simpler if each.fails()), None)
            if failing is None:
                return trial
            trial = failing

    def __str__(self) -> str:
        question = self.reference.question
        database = question.database
        timelines = [[(time, list(items)) for time, items in events] for events in database]
        keywords = "".join(f", {key}={value!r}" for key, value in self.arguments.items())
        use = ", ".join(_shown(part.plugin) for part in self.parts)
        if question.probed:
            use += ", *seqframe.testing.probes.PROBES"
        ties = ", ties='order'" if question.ties == "order" else ""
        data = f"seqframe.Database.from_timelines({timelines}{ties})"
        if question.columns:
            data = f"seqframe.testing.database_of({question.rows})"
        code = [
            f"database = {data}",
            *([f"database = attrs.evolve(database, ids={database.ids})"] if question.like else []),
            f"seqframe.mine(database, {self.reference.threshold}{keywords}, use=[{use}])",
        ]
        hint = _UNLIKE if self.cause is not None and question.like is None else ""
        return "\n    ".join([f"{self.problem}{hint}\n", *code])


def _shown(plugin: object) -> str:
    return repr(plugin) if attrs.has(type(plugin)) else f"{type(plugin).__name__}()"
