"""One question put to the engine, compared with its reference, and shrunk if it fails."""

from __future__ import annotations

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
from seqframe.testing.activity import Activity
from seqframe.testing.declarations import Answer, Flaw, size
from seqframe.testing.probe import WEIGHTS, Probe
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
    activity: Activity
    dropped: set[Elements] = attrs.Factory(set)
    generated: int = 0
    run: Run | None = None
    spared: bool = False  # whether the part kept an infrequent pattern as a join partner
    problem: str = ""
    cause: BaseException | None = None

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

    def fails(self) -> bool:
        try:
            self._compare()
        except OptionError as error:
            self.activity.refusals.append(error)
        except Flaw as flaw:
            self.problem = f"{' with '.join(part.name for part in self.parts)} {flaw}."
        except PluginError as error:
            self.problem, self.cause = str(error), error.__cause__
        return bool(self.problem)

    def _compare(self) -> None:
        part, question = self.reference.part, self.reference.question
        expected = self.reference.answer()
        use = [*self.parts, *([Probe()] if question.probed else []), self]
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
            self._compare_probe(found, expected)
        changed = bool(self.reference.rejected) or self.reference.restated or self.spared
        self.activity.add(self.run, found, changed)
        self.activity.tally.update(dropped=len(self.dropped), rejected=self.reference.rejected)

    def _compare_values(self, found: Patterns) -> None:
        name, due = self.reference.part.measure, self.reference.values
        for pattern in found if name else ():
            value = pattern.measures[str(name)]
            if value != due.get(pattern.elements, value):
                raise Flaw(
                    f"gives {value} for {pattern} in this search, but {due[pattern.elements]} "
                    "outside it. A value must depend on the pattern and the data alone"
                )

    def _compare_probe(self, found: Patterns, expected: Answer) -> None:
        for pattern, holders in self.reference.holders(None, expected).items():
            weight = sum(WEIGHTS[number % len(WEIGHTS)] for number in holders)
            for hook, due in ("list_holders", sorted(holders)), ("sum_weights", weight):
                if (said := found.extras[hook][pattern]) != due:
                    raise Flaw(f"makes {hook} give {said} for {show(pattern)}, not {due}")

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
        old = self.reference
        for question in old.question.simpler():
            reference = Reference(old.part, question, old.definition, old.companions)
            if (trial := Trial(reference, self.activity)).fails():
                return trial.shrunk()
        return self

    def __str__(self) -> str:
        question = self.reference.question
        database = question.database
        timelines = [[(time, list(items)) for time, items in events] for events in database]
        keywords = "".join(f", {key}={value!r}" for key, value in self.arguments.items())
        use = ", ".join(_shown(part.plugin) for part in self.parts)
        if question.probed:
            use += ", seqframe.testing.Probe()"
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
