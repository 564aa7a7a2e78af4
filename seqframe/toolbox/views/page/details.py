"""What a page shows of a chosen pattern: its steps and waits, and a few real timelines."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from seqframe.arrays import Array, Codes, offsets
from seqframe.batch import Elements
from seqframe.database import Database, Item
from seqframe.database.clock import Clock
from seqframe.notation import phrase, printable
from seqframe.results.durations import in_words
from seqframe.results.numbers import in_brief
from seqframe.toolbox.analysis.finding.lookup import Lookup
from seqframe.toolbox.analysis.finding.matches import occurrences
from seqframe.toolbox.analysis.steps import Funnels
from seqframe.toolbox.pace import Pace
from seqframe.toolbox.times import NO_LENGTH

_MOST_PATTERNS = 200
_MOST_ITEMS, _FEWEST_ITEMS = 2000, 50  # in all those patterns together
_WORK = 200_000_000  # those items times the data's events
_EXAMPLES = {"typical": 0.5, "quick": 0.1, "slow": 0.9}  # by the rank of their durations
_IN_A_STREAM = 1000  # the occurrences to choose from where there are too few sequences
_WHOLE = 14  # a sequence of up to this many events is shown whole,
_CONTEXT = 2  # and a longer one with this many on each side of a matched event
_OTHER_ITEMS = 4  # that an event shows beside the matched ones


def within_reach(patterns: list[Elements], database: Database) -> list[Elements]:
    """The first patterns, as many as keep the work and the page small."""
    affordable = _WORK // max(1, len(database.times))
    room = min(max(affordable, _FEWEST_ITEMS), _MOST_ITEMS)
    first = patterns[:_MOST_PATTERNS]
    items = np.cumsum([sum(map(len, pattern)) for pattern in first])
    return first[: items.searchsorted(room, "right")]


def details_of(lookup: Lookup) -> list[dict[str, Any]]:
    """For each of the lookup's patterns."""
    database = lookup.database
    funnels = Funnels.of(lookup.patterns, database, lookup.keywords, Pace())
    details = [
        {"steps": [_step(funnels, row, database.clock) for row in range(*rows)], "timelines": []}
        for rows in pairwise(funnels.starts.tolist())
    ]
    for row, pattern, events in zip(lookup.rows, lookup.known, _listed(lookup), strict=True):
        names = [name for element in pattern.elements for name in element]
        details[row]["timelines"] = _timelines(database, events.reshape(-1, len(names)), names)
    return details


def _listed(lookup: Lookup) -> Iterator[Codes]:
    """For each known pattern, the events of the occurrences to choose from, laid end to end."""
    known = lookup.known
    if len(lookup.run.database) >= len(_EXAMPLES):
        for row in range(len(known)):
            yield lookup.matcher.first_occurrences(*known[row : row + 1].flat())[1]
    else:
        rows, events = occurrences(lookup, _IN_A_STREAM)
        sizes = np.bincount(rows, minlength=len(known)) * np.diff(known.flat()[0])
        yield from (events[low:high] for low, high in pairwise(offsets(sizes)))


def _step(funnels: Funnels, row: int, clock: Clock) -> dict[str, Any]:
    median, p90 = float(funnels.median_wait[row].mean()), float(funnels.p90_wait[row].mean())
    step = {"sequences": funnels.sequences[row].item(), "before": funnels.before[row].item()}
    if median != NO_LENGTH:
        step |= {"ticks": median, "median": _length(median, clock), "p90": _length(p90, clock)}
    return step


def _length(ticks: float, clock: Clock) -> str:
    amount = ticks * clock.tick.numerator / clock.tick.denominator
    return in_words(amount) if clock.datetimes else in_brief(amount)


def _timelines(database: Database, found: Codes, names: list[Item]) -> list[dict[str, Any]]:
    """A typical, a quick and a slow one of the occurrences, which are the rows of `found`."""
    if not len(found):
        return []
    found = found[np.unique(found.min(axis=1), return_index=True)[1]]
    durations = np.ptp(database.times[found], axis=1)
    order = np.argsort(durations, kind="stable")
    usual = durations[order[len(order) // 2]]
    timelines = {}
    for word, rank in _EXAMPLES.items():
        row = order[int(rank * len(order))]
        pace = "typical" if durations[row] == usual else word
        timelines[row] = {"pace": pace, **_timeline(database, found[row], names)}
    return list(timelines.values())


def _timeline(database: Database, occurrence: Codes, names: list[Item]) -> dict[str, Any]:
    """The events around an occurrence. A number among them stands for so many that are left out."""
    sequence, clock = int(database.sequence_of[occurrence[0]]), database.clock
    low, high = database.sequence_starts[sequence : sequence + 2].tolist()
    shown: Array = np.arange(low, min(high, low + _WHOLE))
    if high - low > _WHOLE:
        near = occurrence[:, None] + np.arange(-_CONTEXT, _CONTEXT + 1)
        shown = np.unique(near.clip(low, high - 1))
    start = int(database.times[occurrence].min())
    matched: dict[int, list[Item]] = {}
    for event, name in zip(occurrence.tolist(), names, strict=True):
        matched.setdefault(event, []).append(name)

    events: list[Any] = []
    for previous, event in pairwise([low - 1, *shown.tolist(), high]):
        if event - previous > 1:
            events.append(event - previous - 1)
        if event < high:
            since = int(database.times[event]) - start
            when = "+" * (since > 0) + _length(since, clock)
            events.append({"when": when, **_items(database.event(event), matched.get(event, []))})
    return {
        "sequence": printable(str(database.ids[sequence])),
        "start": str(clock.time(start)).removesuffix(" 00:00:00"),
        "takes": _length(int(np.ptp(database.times[occurrence])), clock),
        "events": events,
    }


def _items(held: tuple[Item, ...], matched: list[Item]) -> dict[str, Any]:
    others = [name for name in held if name not in matched]
    return {
        "matched": [*map(phrase, matched)],
        "others": [*map(phrase, others[:_OTHER_ITEMS])],
        "more": len(others[_OTHER_ITEMS:]),
    }
