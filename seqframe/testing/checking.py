"""`check`: mine random questions with a part, compare with the reference, shrink what fails."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from random import Random
from typing import TYPE_CHECKING, Any

import attrs

from seqframe.api.data import as_database
from seqframe.api.mining import mine
from seqframe.batch import Elements
from seqframe.database import Database, Item
from seqframe.engine.part import Part
from seqframe.engine.records import Outcome
from seqframe.engine.run import Run
from seqframe.errors import OptionError, PluginError, SeqframeError
from seqframe.hookspecs import hookimpl
from seqframe.notation import show
from seqframe.registry.options import PartSpec
from seqframe.registry.resolving import resolve
from seqframe.testing import definitions, oracle
from seqframe.testing.activity import Activity, answered_by
from seqframe.testing.declarations import Answer, Flaw, in_order, size
from seqframe.testing.definitions import Definition
from seqframe.testing.questions import ALGORITHMS, Question, draw
from seqframe.testing.reference import Reference, role_of

if TYPE_CHECKING:
    from seqframe.reading.sources import Data

MOST_CANDIDATES = 300_000  # far more than any question here has patterns
_HINTS = {
    "generator": ". Check its rule, and that `joins` and `relies_on` are true",
    "index": ". Check its matching, and that `honours` and `provides` are true",
    "counting scheme": ". A count must depend on the pattern and the data alone",
}
_UNLIKE = "\nIf it expects your own ids, items or datetimes, pass like=DATA (--like FILE)."


class ConformanceError(SeqframeError, AssertionError):
    """A part gave a wrong answer or made a false declaration. The message reproduces it."""


class ConformanceWarning(UserWarning):
    """A part passed without being put to the test."""


@attrs.frozen
class Report:
    """What a part that passed was made to do."""

    name: str
    role: str
    answered: int = 0  # questions
    refused: int = 0  # questions that ended in an OptionError
    dropped: int = 0  # candidates that it pruned
    located: int = 0  # batches for which it was the index
    rejected: int = 0  # frequent patterns that it kept out of the answer
    warnings: tuple[str, ...] = ()

    def __str__(self) -> str:
        refused = f" ({self.refused} more were refused)" if self.refused else ""
        return f"{self.name} passed as {self.role} on {self.answered} questions{refused}."


def check(
    part: PartSpec,
    *,
    reference: Callable[..., Any] | oracle.Timing | None = None,
    like: Data | None = None,
    items: Sequence[Item] | None = None,
    questions: int = 200,
    seed: int = 0,
    algorithms: Sequence[PartSpec] = ALGORITHMS,
    schemes: Sequence[str] = oracle.SCHEMES,
) -> Report:
    """Test a part in composition with the built-ins, on random questions.

    A wrong answer raises `ConformanceError`, with a minimal counter-example.

    Parameters
    ----------
    part
        A name, `name:key=value` or an instance.
    reference
        An independent definition: `(timeline, pattern, timing) -> count` for a scheme, `(pattern,
        count) -> bool` for a constraint, `{pattern: count} -> subset` for a condenser, and an
        `oracle.Timing` for a timing limit. The kit has its own for the built-ins.
    like
        Data that lends the random data its ids, its kind of time and its items.
    items
        The items of the random data.
    questions
        How many questions to ask.
    seed
        The same seed asks the same questions.
    algorithms
        The algorithms to compose it with.
    schemes
        The counting schemes to compose it with.

    Examples
    --------
    >>> report = seqframe.testing.check("max-size:limit=1", questions=3, algorithms=["prefixspan"])
    >>> report.role
    'constraint'
    """
    __tracebackhide__ = True  # pytest shows the message, not this frame
    part = resolve(part)
    role = role_of(part)
    if role is None:
        raise OptionError(
            f"{part.name} has no hook that mining calls, so there is nothing to check."
        )
    if reference is not None and role not in ("counting scheme", "constraint", "condenser"):
        raise OptionError(f"{part.name} cannot change the answer, so the oracle is its reference.")
    if isinstance(reference, oracle.Timing) and "limit_timing" not in part.hooks:
        raise OptionError(f"{part.name} sets no timing limit, so its reference must be a function.")
    like = None if like is None else as_database(like)
    items = _common_items(like) if items is None else items
    if questions < 1 or not (items and algorithms and schemes) or set(schemes) - {*oracle.SCHEMES}:
        raise OptionError(
            "check needs at least one question, item, algorithm and scheme. "
            f"The schemes that it knows are {', '.join(oracle.SCHEMES)}."
        )
    if len({isinstance(item, str) for item in items}) > 1:
        raise OptionError("The items must be all text or all numbers.")

    random, tally, refusal = Random(seed), Counter[str](), None
    activity = Activity(part)
    for _ in range(questions):
        question = draw(random, sorted(set(items)), algorithms, schemes)
        question = _making_room(attrs.evolve(question, like=like), part)
        trial = _Trial(Reference(part, question, _definition(part, question, reference)))
        if trial.fails(activity):
            trial = trial.shrunk()
            raise ConformanceError(str(trial)) from trial.cause
        tally += trial.tally
        refusal = refusal or trial.refusal
    if not tally["answered"]:
        raise OptionError(
            f"{part.name} refused every question: {refusal} If its options name items, give the "
            "check those items; if it needs datetimes, give it data to be like."
        )
    idle = activity.warnings()
    for warning in idle:
        warnings.warn(warning, ConformanceWarning, stacklevel=2)
    return Report(part.name, role, **tally, warnings=tuple(idle))


def _definition(part: Part, question: Question, reference: Any) -> Definition:
    """The author's reference, over what the kit knows of a built-in."""
    known = Definition()
    with suppress(OptionError):  # The part will refuse the question for the same reason.
        known = definitions.of_built_in(part, question.items, question.database.clock)
    if isinstance(reference, oracle.Timing):
        return attrs.evolve(known, timing=reference)
    return attrs.evolve(known, function=reference or known.function)


def _common_items(like: Database | None) -> list[Item]:
    if like is None:
        return ["a", "b", "c", "d"]
    names = [like.names[code] for code in (-like.sequences_holding).argsort(kind="stable")[:4]]
    return [name for name in names if isinstance(name, str) == isinstance(names[0], str)]


def _making_room(question: Question, part: Part) -> Question:
    """Without the built-ins whose place the part takes."""
    places = {
        "choose_parts": ["algorithm"],
        "count_support": ["counting"],
        "condense_patterns": ["closed", "maximal"],
        "rewrite_database": ["taxonomy"],
    }
    taken = {keyword for hook in part.hooks for keyword in places.get(hook, ())}
    keywords = {key: value for key, value in question.keywords.items() if key not in taken}
    return attrs.evolve(question, keywords=keywords)


@attrs.define
class _Trial:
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

    @hookimpl(tryfirst=True)
    def start_run(self, run: Run) -> None:
        self.run = self.run or run

    @hookimpl
    def observe_outcome(self, run: Run, outcome: Outcome) -> None:
        self.generated += len(outcome.generated)
        if self.generated > MOST_CANDIDATES or outcome.generated.size > 100:
            raise PluginError("The search does not end: it grows patterns that do not occur.")
        if (passed := outcome.survivors.get(self.reference.part.name)) is not None:
            self.dropped.update(outcome.generated[~passed])
        if getattr(self.reference.part.plugin, "spares", None):
            self.spared |= bool((outcome.kept & (outcome.support.bounds < run.threshold)).any())

    def fails(self, activity: Activity) -> bool:
        try:
            self._compare(activity)
        except OptionError as error:
            self.tally, self.refusal = Counter(refused=1), error
        except Flaw as flaw:
            self.problem = f"{self.reference.part.name} {flaw}."
        except PluginError as error:
            self.problem, self.cause = str(error), error.__cause__
        return bool(self.problem)

    def _compare(self, activity: Activity) -> None:
        part, question = self.reference.part, self.reference.question
        expected = self.reference.answer()
        found = mine(
            question.database, self.reference.threshold, use=[part, self], **question.arguments
        )
        listed = [(pattern.elements, int(pattern.count)) for pattern in found]
        if listed != in_order(expected):
            hint = _HINTS.get(role_of(part) or "", "")
            raise Flaw(self._difference(dict(listed), expected) + hint)
        assert self.run is not None
        changed = bool(self.reference.rejected) or self.reference.restated or self.spared
        named = [each.name for each in found.parts]
        activity.add(self.run, named, max(map(size, expected), default=0), changed)
        self.tally.update(
            answered=1,
            dropped=len(self.dropped),
            located=answered_by(self.run.statistics, part.name),
            rejected=self.reference.rejected,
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

    def shrunk(self) -> _Trial:
        """A failing trial whose question cannot be made simpler in one step."""
        trial = self
        while True:
            part, definition = trial.reference.part, trial.reference.definition
            simpler = (
                _Trial(Reference(part, q, definition)) for q in trial.reference.question.simpler()
            )
            failing = next((each for each in simpler if each.fails(Activity(part))), None)
            if failing is None:
                return trial
            trial = failing

    def __str__(self) -> str:
        plugin, question = self.reference.part.plugin, self.reference.question
        database = question.database
        timelines = [[(time, list(items)) for time, items in events] for events in database]
        keywords = "".join(f", {key}={value!r}" for key, value in question.arguments.items())
        shown = repr(plugin) if attrs.has(type(plugin)) else f"{type(plugin).__name__}()"
        ties = ", ties='order'" if question.ties == "order" else ""
        code = [
            f"database = seqframe.Database.from_timelines({timelines}{ties})",
            *([f"database = attrs.evolve(database, ids={database.ids})"] if question.like else []),
            f"seqframe.mine(database, {self.reference.threshold}{keywords}, use=[{shown}])",
        ]
        hint = _UNLIKE if self.cause is not None and question.like is None else ""
        return "\n    ".join([f"{self.problem}{hint}\n", *code])
