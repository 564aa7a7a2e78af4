"""The events at which a rule's prefix ends, and those of them that its outcome follows."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from seqframe.arrays import Array, Codes, Counts, Mask, offsets, owners, totals
from seqframe.batch import JOIN
from seqframe.database import Database
from seqframe.engine.records import Spans
from seqframe.engine.run import Run
from seqframe.matching import ConditionalMatcher, Matcher
from seqframe.reach import Reach
from seqframe.results.patterns import Patterns
from seqframe.toolbox.analysis.lookup import Lookup

_ABSENT = -1  # the row of a pattern with an item that the data lacks


def last_elements(starts: Counts, steps: Codes) -> Mask:
    """True for the steps of each pattern's last element."""
    element = np.cumsum(steps < JOIN)
    return element == np.repeat(element[starts[1:] - 1], np.diff(starts))


def prefixes_of(patterns: Patterns) -> Patterns:
    """Each pattern without its last element. Each must have another."""
    starts, steps = patterns.flat()
    return _with_steps(patterns, starts, steps, ~last_elements(starts, steps))


def outcomes_of(patterns: Patterns) -> Patterns:
    """Each pattern's last element."""
    starts, steps = patterns.flat()
    return _with_steps(patterns, starts, steps, last_elements(starts, steps))


def _with_steps(patterns: Patterns, starts: Counts, steps: Codes, kept: Mask) -> Patterns:
    return Patterns.from_steps(
        patterns.names, offsets(kept)[starts], steps[kept], patterns.counts, None
    )


def count_ends(lookup: Lookup, size: int, weights: Counts) -> Counts:
    """For each rule: its prefix's ends that the outcome follows, all of them, and all such events.

    The lookup has the `size` rules, their prefixes and their outcomes. Events have `weights`.
    """
    run = lookup.run
    events, reach = len(run.database.times), Reach.of(run)
    place = np.full(3 * size, _ABSENT)
    place[lookup.rows] = np.arange(len(lookup.rows))
    wholes, prefixes, outcomes = place.reshape(3, -1)

    counts, at_once = np.zeros((3, size), np.int64), lookup.at_once
    for rows in _by_outcome(lookup.known, outcomes):
        done = np.full(events, events)  # after each event, where the outcome is first complete
        if outcomes[rows[0]] != _ABSENT:
            spans = lookup.matcher.spans(*lookup.known[outcomes[rows[:1]]].flat())
            done = np.r_[spans.last, events][np.searchsorted(spans.first, reach.after)]
        counts[2, rows] = weights[done < np.minimum(reach.gap_end, reach.span_end)].sum()
        rows = rows[prefixes[rows] != _ABSENT]
        for low in range(0, len(rows), at_once):
            some = rows[low : low + at_once]
            prefix = lookup.known[prefixes[some]]
            if run.conditions:
                whole = lookup.known[wholes[some][wholes[some] != _ABSENT]]
                starts, ends, followed = _ends_that_meet(run, prefix, whole)
            else:
                starts, ends, followed = _ends_in_time(run, prefix, done)
            counts[0, some] = totals(starts, weights[ends] * followed)
            counts[1, some] = totals(starts, weights[ends])
    return counts


def _by_outcome(known: Patterns, outcomes: Array) -> list[Array]:
    """The rules of each outcome. Those whose outcome the data lacks go together."""
    alike: dict[Any, list[int]] = {}
    readable = (pattern.elements for pattern in known[outcomes[outcomes != _ABSENT]])
    for row, present in enumerate(outcomes != _ABSENT):
        alike.setdefault(next(readable) if present else None, []).append(row)
    return [np.array(rows, np.int64) for rows in alike.values()]


def _ends_in_time(run: Run, prefixes: Patterns, done: Array) -> tuple[Counts, Array, Mask]:
    """The offsets of each prefix's ends, those events, and whether the outcome follows each.

    The matcher lists where occurrences start, and the limits read the same in both directions. So
    in the mirrored data it lists where they end, each with its latest start. Starting late leaves
    the outcome the most room, so that one occurrence decides for each end.
    """
    events, reach = len(run.database.times), Reach.of(run)
    mirror = run.memo(_mirrored, lambda: Matcher(_mirrored(run.database), run.timing, run.threads))

    def keys(spans: Spans) -> Array:
        return owners(spans.starts).astype(np.int64) * events + spans.first

    spans = mirror.spans(*_reversed(*prefixes.flat()))
    ends, first = events - 1 - spans.first, events - 1 - spans.last
    opening = ends  # of the prefix's last element
    if run.timing.window:
        last = mirror.spans(*_reversed(*outcomes_of(prefixes).flat()))
        opening = events - 1 - last.last[np.searchsorted(keys(last), keys(spans))]
    followed = done[ends] < np.minimum(reach.gap_end[opening], reach.span_end[first])
    return spans.starts, ends, followed


def _ends_that_meet(run: Run, prefixes: Patterns, wholes: Patterns) -> tuple[Counts, Array, Mask]:
    """As `_ends_in_time`, but one occurrence of the whole rule must meet the conditions too.

    There are no `wholes` if the data lacks an item of their outcome.
    """
    matcher = ConditionalMatcher.of(run)
    ends = matcher.ends(*prefixes.flat())
    inside = matcher.ends(*wholes.flat(), element=-2) or [each[:0] for each in ends]
    followed = np.concatenate(list(map(np.isin, ends, inside)))
    return offsets(np.array([len(each) for each in ends])), np.concatenate(ends), followed


def _mirrored(database: Database) -> Database:
    """The data with time running backwards, so that event `e` of `n` becomes event `n - 1 - e`."""
    events = len(database.times)
    order = np.argsort(-database.event_of, kind="stable")
    return attrs.evolve(
        database,
        items=database.items[order],
        event_starts=len(order) - database.event_starts[::-1],
        times=-database.times[::-1],
        sequence_starts=events - database.sequence_starts[::-1],
        ids=database.ids[::-1],
        columns={},
        rows=None,
    )


def _reversed(starts: Counts, steps: Codes) -> tuple[Counts, Codes]:
    """Each pattern with its elements in reverse order."""
    return starts, steps[np.lexsort((-np.cumsum(steps < JOIN, dtype=np.int64), owners(starts)))]
