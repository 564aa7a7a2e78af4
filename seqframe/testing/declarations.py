"""Test what a part declares on every pattern that occurs, whether or not a search relies on it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

from seqframe.batch import Elements
from seqframe.engine.records import Closure, Counting
from seqframe.notation import show

Answer: TypeAlias = Mapping[Elements, int]
Values: TypeAlias = Mapping[Elements, float]


class Flaw(Exception):
    """The part is wrong on one question. The message follows the part's name."""


def size(pattern: Elements) -> int:
    return sum(map(len, pattern))


def in_order(answer: Answer) -> list[tuple[Elements, int]]:
    return sorted(answer.items(), key=lambda row: (-row[1], size(row[0]), row[0]))


def parents(pattern: Elements, closure: Closure) -> Iterator[Elements]:
    """The sub-patterns of one item less that the closure covers."""
    last = len(pattern) - 1
    for place, element in enumerate(pattern) if size(pattern) > 1 else ():
        for item in element:
            if (
                (place == last and item == element[-1])
                or (closure == Closure.CONTIGUOUS and (place in (0, last) or len(element) > 1))
                or closure == Closure.ALL
            ):
                rest = tuple(other for other in element if other != item)
                yield pattern[:place] + ((rest,) if rest else ()) + pattern[place + 1 :]


def witnesses(answer: Values, closure: Closure) -> dict[Elements, Elements]:
    """For each proper sub-pattern that the closure covers, the most frequent pattern above it."""
    found: dict[Elements, Elements] = {}
    for pattern in sorted(answer, key=lambda each: (-answer[each], size(each))):
        todo = [pattern]
        while todo:
            new = [parent for parent in parents(todo.pop(), closure) if parent not in found]
            found.update(dict.fromkeys(new, pattern))
            todo += new
    return found


def check_bounds(counts: Values, bounds: Values, closure: Closure, verb: str = "counts") -> None:
    for relied_on in sorted({Closure.PREFIX, closure}):
        for part, whole in witnesses(counts, relied_on).items():
            if part in bounds and bounds[part] < counts[whole]:
                claim = "its bound is too low"
                if relied_on > Closure.PREFIX:
                    claim = f"its closure is not {closure.name}"
                raise Flaw(
                    f"bounds {show(part)} by {bounds[part]}, but {verb} {counts[whole]} for "
                    f"{show(whole)}, so {claim}"
                )


def check_by_holders(values: Values, holders: Mapping[Any, set[int]]) -> None:
    """Whether the patterns that the same sequences hold have one value."""
    firsts: dict[frozenset[int], Elements] = {}
    for pattern, value in values.items():
        first = firsts.setdefault(frozenset(holders[pattern]), pattern)
        if values[first] != value:
            raise Flaw(
                f"declares by_holders, but gives {values[first]} for {show(first)} and {value} "
                f"for {show(pattern)}, which the same sequences hold"
            )


def check_per_sequence(counts: Answer, sequences: Answer, counting: Counting) -> None:
    most = counting.per_sequence
    for pattern, count in counts.items():
        held = sequences.get(pattern, 0)
        if count and not held:
            raise Flaw(f"counts {count} for {show(pattern)}, which does not occur")
        if counting.counts_sequences and count != held:
            raise Flaw(f"declares counts_sequences, but counts {count} for {show(pattern)}")
        if most and count > most * held:
            raise Flaw(
                f"declares per_sequence={most}, but counts {count} for {show(pattern)} "
                f"in {held} sequence(s)"
            )


def check_kind(kind: str | None, holds: Mapping[Elements, bool]) -> None:
    """Whether a constraint's predicate belongs to the class that it declares."""
    if kind is None:
        return
    rises = kind == "monotone"
    premises = {pattern: 1 for pattern, held in holds.items() if held != rises}
    pairs = witnesses(premises, Closure.ALL)
    if kind == "prefix-anti-monotone":  # a promise about whole elements
        pairs = {pattern[:-1]: pattern for pattern in premises}
    for part, whole in pairs.items():
        if holds.get(part) == rises:
            passes, fails = (part, whole) if rises else (whole, part)
            raise Flaw(f"is not {kind}: it holds for {show(passes)}, but not for {show(fails)}")
    for pattern, held in holds.items() if kind == "succinct" else ():
        if not held and all(holds.get(((item,),)) for element in pattern for item in element):
            raise Flaw(
                f"is not succinct: it holds for each item of {show(pattern)}, but not for it"
            )


def check_stable(answer: Answer, condense: Callable[[Answer], Answer]) -> None:
    """Whether a higher threshold only removes what is below it from a condenser's result."""
    least = min(answer.values(), default=0)

    def above(patterns: Answer) -> Answer:
        return {pattern: count for pattern, count in patterns.items() if count > least}

    for pattern in sorted(condense(above(answer)).keys() ^ above(condense(answer)).keys()):
        raise Flaw(f"is not stable: a threshold above {least} changes the fate of {show(pattern)}")
