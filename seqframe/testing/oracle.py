"""What a result means, as code: enumerate every occurrence, then count. For tiny inputs only.

A database is a list of timelines, a timeline a list of (time, items) in order of its integer times
(which repeat only under ties="order"), and a pattern a tuple of sorted tuples of item names.
This module imports nothing of seqframe.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import inf

Timeline = Sequence[tuple[int, Sequence[str]]]
Pattern = tuple[tuple[str, ...], ...]
Occurrence = tuple[tuple[int, str], ...]  # (event, item) pairs
Taxonomy = Sequence[tuple[str, str]]  # (child, parent)
Result = Mapping[Pattern, int]
Holders = Mapping[Pattern, set[int]]  # the sequences that hold each pattern

SCHEMES = ("cobj", "cwin", "cminwin", "cdist-o", "cdist")


@dataclass(frozen=True)
class Timing:
    min_gap: float = 0
    max_gap: float = inf
    max_span: float = inf
    window: float = 0


NO_LIMITS = Timing()


def occurrences(timeline: Timeline, pattern: Pattern, timing: Timing) -> list[Occurrence]:
    """Every way to give each item of the pattern an event, in lexicographic order."""
    time = [t for t, _ in timeline]

    def place(rest: Pattern, start: int | None, low: int, high: int) -> Iterator[Occurrence]:
        if not rest:
            yield ()
            return
        choices = [
            [e for e, (_, items) in enumerate(timeline) if item in items] for item in rest[0]
        ]
        for events in product(*choices):
            first, last = min(events), max(events)
            origin = first if start is None else start
            together = time[last] - time[first] <= timing.window if timing.window else first == last
            if not together or time[last] - time[origin] > timing.max_span:
                continue
            if start is not None:
                apart = (
                    time[first] - time[high] > timing.min_gap if timing.min_gap else first > high
                )
                if not apart or time[last] - time[low] > timing.max_gap:
                    continue
            for tail in place(rest[1:], origin, first, last):
                yield (*zip(events, rest[0], strict=True), *tail)

    return list(place(pattern, None, 0, 0))


def window_starts(timeline: Timeline, timing: Timing) -> range:
    times = [t for t, _ in timeline]
    return range(min(times) - int(timing.max_span), max(times) + 1) if times else range(0)


def count_in(
    timeline: Timeline,
    pattern: Pattern,
    timing: Timing,
    scheme: str,
    accept: Callable[[Occurrence], bool] = bool,
) -> int:
    found = [*filter(accept, occurrences(timeline, pattern, timing))]
    spans = {(min(o)[0], max(o)[0]) for o in found}
    if scheme == "cobj":
        return int(bool(found))
    if scheme == "cwin":
        starts = window_starts(timeline, timing)
        times = [(timeline[a][0], timeline[b][0]) for a, b in spans]
        return sum(any(t <= a and b <= t + timing.max_span for a, b in times) for t in starts)
    if scheme == "cminwin":
        return sum(not any(s[0] <= o[0] and o[1] <= s[1] for o in spans - {s}) for s in spans)
    if scheme == "cdist-o":
        return len(found)
    if scheme == "cdist":
        used: set[tuple[int, str]] = set()
        taken = 0
        for occurrence in found:
            if used.isdisjoint(occurrence):
                used.update(occurrence)
                taken += 1
        return taken
    raise ValueError(f"unknown counting scheme {scheme!r}")


def baseline(database: Sequence[Timeline], timing: Timing, scheme: str) -> int | None:
    if scheme == "cobj":
        return len(database)
    if scheme in ("cdist", "cdist-o"):
        return sum(map(len, database))
    if timing.max_span == inf:
        return None
    return sum(len(window_starts(timeline, timing)) for timeline in database)


def ancestors(item: str, taxonomy: Taxonomy) -> set[str]:
    parents = {parent for child, parent in taxonomy if child == item}
    return parents.union(*(ancestors(parent, taxonomy) for parent in parents))


def with_ancestors(database: Sequence[Timeline], taxonomy: Taxonomy) -> list[Timeline]:
    return [
        [
            (t, sorted(set(items).union(*(ancestors(i, taxonomy) for i in items))))
            for t, items in line
        ]
        for line in database
    ]


def mine(
    database: Sequence[Timeline],
    min_count: int,
    timing: Timing = NO_LIMITS,
    scheme: str = "cobj",
    taxonomy: Taxonomy = (),
) -> dict[Pattern, int]:
    """Visit every pattern that occurs at all, so no pruning argument is relied on."""
    database = with_ancestors(database, taxonomy)
    alphabet = sorted({item for line in database for _, items in line for item in items})
    result: dict[Pattern, int] = {}
    stack: list[Pattern] = [((item,),) for item in alphabet]
    while stack:
        pattern = stack.pop()
        if any(ancestors(item, taxonomy) & set(pattern[-1]) for item in pattern[-1]):
            continue
        count = sum(count_in(line, pattern, timing, scheme) for line in database)
        if count == 0:
            continue
        if count >= min_count:
            result[pattern] = count
        stack += [(*pattern, (item,)) for item in alphabet]
        stack += [
            (*pattern[:-1], (*pattern[-1], item)) for item in alphabet if item > pattern[-1][-1]
        ]
    return result


def contains(outer: Pattern, inner: Pattern) -> bool:
    rest = iter(outer)
    return all(any(set(element) <= set(other) for other in rest) for element in inner)


def holders(
    database: Sequence[Timeline], patterns: Result, timing: Timing, taxonomy: Taxonomy = ()
) -> Holders:
    lines = list(enumerate(with_ancestors(database, taxonomy)))
    return {p: {n for n, line in lines if occurrences(line, p, timing)} for p in patterns}


def covers(outer: Pattern, inner: Pattern, held: Holders | None) -> bool:
    """`held` matters only under `max_gap` or a condition on occurrences."""
    return outer != inner and contains(outer, inner) and (not held or held[outer] <= held[inner])


def closed(result: Result, held: Holders | None = None) -> Result:
    return {
        p: n
        for p, n in result.items()
        if not any(m == n and covers(q, p, held) for q, m in result.items())
    }


def maximal(result: Result, held: Holders | None = None) -> Result:
    return {p: n for p, n in result.items() if not any(covers(q, p, held) for q in result)}


def minimal(result: Result, held: Holders) -> Result:
    """`result` is the answer before any constraint."""
    return {
        p: n
        for p, n in result.items()
        if not any(m == n and held[q] == held[p] and covers(p, q, held) for q, m in result.items())
    }
