"""`check`: mine random questions with a part, compare with the reference, shrink what fails."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from random import Random
from typing import TYPE_CHECKING, Any

import attrs

from seqframe.api.data import as_database
from seqframe.database import Database, Item
from seqframe.engine.part import Part
from seqframe.errors import OptionError, SeqframeError
from seqframe.registry.options import PartSpec, needed_measures
from seqframe.testing import definitions, oracle
from seqframe.testing.activity import Activity
from seqframe.testing.definitions import Definition
from seqframe.testing.made_up import columns_for, with_options
from seqframe.testing.questions import ALGORITHMS, Question, draw
from seqframe.testing.reference import OF_ROWS, Reference, defines, ranks, role_of
from seqframe.testing.trial import Trial

if TYPE_CHECKING:
    from seqframe.reading.sources import Data

_PROBED_SHARE = _RANKED_SHARE = _FILTERED_SHARE = 0.5
# By hook: the keywords of the built-ins whose place a part with that hook takes.
_REPLACED = {
    "choose_parts": ["algorithm"],
    "count_support": ["counting"],
    "condense_patterns": ["closed", "maximal"],
    "rewrite_database": ["taxonomy"],
}
_RESTATING = {"limit_timing", "rewrite_database", "restrict_occurrences"}
_LISTING = {"choose_parts", "list_holders", "sum_weights"}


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
    part: PartSpec | list[PartSpec],
    *,
    reference: Callable[..., Any] | oracle.Timing | None = None,
    like: Data | None = None,
    items: Sequence[Item] | None = None,
    columns: Mapping[str, Sequence[Any]] | None = None,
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
        A name, `name:key=value` or an instance, or a list of parts that come together.
    reference
        An independent definition: `(timeline, pattern, timing) -> count` for a scheme, `(pattern,
        count) -> bool` for a constraint, `{pattern: count} -> subset` for a condenser,
        `(sequences, pattern, timing) -> value` for a measure, the same with `scheme` for weights
        or a condition, and an `oracle.Timing` for a timing limit. The kit has its own for the
        built-ins.
    like
        Data that lends the random data its ids, its kind of time and its items.
    items
        The items of the random data.
    columns
        The values to draw from, for any of the columns that the parts declare.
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
    parts = _resolved(part if isinstance(part, list) else [part])
    name, role = " with ".join(each.name for each in parts), str(role_of(parts[0]))
    part = _subject(parts)
    companions = tuple(each for each in parts if each is not part)
    made_up = columns_for(parts, columns or {})
    if reference is not None and not defines(part):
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

    random, activity = Random(seed), Activity(parts)
    as_rows = made_up or (reference is not None and role_of(part) in OF_ROWS)
    for number in range(questions):
        question = draw(random, sorted(set(items)), algorithms, schemes)
        question = attrs.evolve(question, like=like, columns=made_up if as_rows else None)
        question = _suited(question, part, parts, Random(f"{seed} {number}"))
        definition = _definition(part, question, reference)
        trial = Trial(Reference(part, question, definition, companions), activity)
        if trial.fails():
            trial = trial.shrunk()
            raise ConformanceError(str(trial)) from trial.cause
    if not activity.tally["answered"]:
        raise OptionError(
            f"{name} refused every question: {activity.refusals[0]} If its options name items, "
            "give the check those items; if it needs datetimes, give it data to be like."
        )
    idle = activity.warnings()
    for warning in idle:
        warnings.warn(warning, ConformanceWarning, stacklevel=2)
    return Report(
        name, role, **activity.tally, refused=len(activity.refusals), warnings=tuple(idle)
    )


def _resolved(specs: list[PartSpec]) -> list[Part]:
    """The parts, and the measures that they ask for."""
    parts = [with_options(spec) for spec in specs]
    present = {part.measure for part in parts}
    parts += [with_options(name) for name in needed_measures(parts) if name not in present]
    if not parts:
        raise OptionError("The list of parts is empty, so there is nothing to check.")
    for part in parts:
        if role_of(part) is None:
            raise OptionError(
                f"{part.name} has no hook that mining calls, so there is nothing to check."
            )
    return parts


def _subject(parts: list[Part]) -> Part:
    """The part that defines the answer, or else the first."""
    defining = [part for part in parts if defines(part) and not ranks(part)]
    if len(defining) > 1:
        names = " and ".join(part.name for part in defining)
        raise OptionError(f"{names} each define the answer. Check them one at a time.")
    return (defining or parts)[0]


def _suited(question: Question, subject: Part, parts: list[Part], random: Random) -> Question:
    """With room for these parts, cells for their columns, and what else puts them to work."""
    hooks = {hook for part in parts for hook in part.hooks}
    taken = {keyword for hook in hooks for keyword in _REPLACED.get(hook, ())}
    keywords = {key: value for key, value in question.keywords.items() if key not in taken}
    seed, ranked, least = random.getrandbits(32), False, None
    if subject.measure:
        ranked = random.random() < _RANKED_SHARE
        least = random.random() if random.random() < _FILTERED_SHARE else None
        if ranked and random.random() < 0.7:
            keywords["top_k"] = random.randint(1, 5)
    may_probe = bool(hooks & _LISTING) and subject.hooks.isdisjoint(_RESTATING)
    probed = may_probe and random.random() < _PROBED_SHARE
    return attrs.evolve(
        question, keywords=keywords, seed=seed, ranked=ranked, least=least, probed=probed
    )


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
