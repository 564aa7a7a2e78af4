"""Rules: "prefix, then outcome", where the outcome is a pattern's last element."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Unpack

import attrs
import numpy as np
import polars as pl

from seqframe.arrays import Array, Codes, Counts, Mask, offsets
from seqframe.batch import CODE, JOIN
from seqframe.database import Database, Item
from seqframe.database.naming import matching_names
from seqframe.engine.threshold import to_number
from seqframe.errors import OptionError
from seqframe.matching import Matcher
from seqframe.reach import Reach
from seqframe.registry.keywords import takes
from seqframe.registry.options import LookupKeywords
from seqframe.results.frames import shares, spelt
from seqframe.results.patterns import Patterns
from seqframe.toolbox.analysis.lookup import GivenPatterns, Lookup, inputs

if TYPE_CHECKING:
    from seqframe.reading.sources import Data


@takes(LookupKeywords)
def rules(
    patterns: GivenPatterns,
    data: Data,
    *,
    outcome: Item | Iterable[Item] | None = None,
    min_confidence: float | str = 0.0,
    **keywords: Unpack[LookupKeywords],
) -> pl.DataFrame:
    """A rule for each pattern of two or more elements, the highest `end_confidence` first.

    - `confidence` is `sequences` that hold the rule, over `prefix_sequences` that hold its prefix.
    - `lift` is `confidence` over the share of all sequences that hold the outcome.
    - `end_confidence` is `ends` over `prefix_ends`: the events at which the prefix ends and the
      outcome follows within the timing limits, over all at which the prefix ends.
    - `end_lift` is `end_confidence` over the share of all events that the outcome follows.

    Parameters
    ----------
    patterns, data
        As for `count`.
    outcome
        The last element must hold one of these items.
    min_confidence
        The least `confidence`, as 0.7 or "70%".

    Examples
    --------
    >>> seqframe.rules("a -> b", [["a", "b"], ["a", "c"]])["confidence"].to_list()
    [0.5]
    """
    least = to_number(min_confidence)
    if least is None or not 0 <= least <= 1:
        raise OptionError(f"min_confidence is {min_confidence!r}. Give a share, as 0.7 or 70%.")
    patterns, database = inputs(patterns, data, keywords)
    whole = _with_outcome(patterns, outcome)
    prefix, last = _prefixes(whole), _outcomes(whole)
    lookup = Lookup.start(_joined(whole, prefix, last), database, keywords)
    holding = lookup.spread(lookup.matcher.sequence_counts(*lookup.known.flat()))
    sequences, prefix_sequences, outcome_sequences = holding.reshape(3, -1)
    ends, prefix_ends, chance = _count_ends(lookup, len(whole))
    confidence, end_confidence = shares(sequences, prefix_sequences), shares(ends, prefix_ends)
    frame = pl.DataFrame(
        {
            "prefix": spelt(prefix),
            "outcome": spelt(last),
            "sequences": sequences,
            "prefix_sequences": prefix_sequences,
            "confidence": confidence,
            "lift": confidence * shares(np.full(len(whole), len(database)), outcome_sequences),
            "ends": ends,
            "prefix_ends": prefix_ends,
            "end_confidence": end_confidence,
            "end_lift": end_confidence * shares(np.full(len(whole), len(database.times)), chance),
        }
    )
    return frame.filter(pl.col("confidence").fill_null(0) >= float(least)).sort(
        "end_confidence", "ends", descending=True, nulls_last=True, maintain_order=True
    )


def _last_elements(starts: Counts, steps: Codes) -> Mask:
    """True for the steps of each pattern's last element."""
    element = np.cumsum(steps < JOIN)
    return element == np.repeat(element[starts[1:] - 1], np.diff(starts))


def _with_outcome(patterns: Patterns, outcome: Item | Iterable[Item] | None) -> Patterns:
    starts, steps = patterns.flat()
    wanted = _last_elements(starts, steps)
    longer = ~wanted[starts[:-1]]
    if outcome is not None:
        named = np.zeros(len(patterns.names), np.bool_)
        for name in [outcome] if isinstance(outcome, str | int | float) else outcome:
            named[matching_names(patterns.names, name, "The list of patterns")] = True
        wanted &= named[steps & CODE]
    return patterns[longer & np.logical_or.reduceat(wanted, starts[:-1])]


def _prefixes(patterns: Patterns) -> Patterns:
    """Each pattern without its last element. Each must have another."""
    starts, steps = patterns.flat()
    return _with_steps(patterns, starts, steps, ~_last_elements(starts, steps))


def _outcomes(patterns: Patterns) -> Patterns:
    """Each pattern's last element."""
    starts, steps = patterns.flat()
    return _with_steps(patterns, starts, steps, _last_elements(starts, steps))


def _with_steps(patterns: Patterns, starts: Counts, steps: Codes, kept: Mask) -> Patterns:
    return Patterns.from_steps(
        patterns.names, offsets(kept)[starts], steps[kept], patterns.counts, None
    )


def _joined(first: Patterns, *others: Patterns) -> Patterns:
    """These patterns of one alphabet, one after the other, with the settings of the first."""
    starts, steps = zip(*(each.flat() for each in (first, *others)), strict=True)
    sizes = np.concatenate([np.diff(each) for each in starts])
    settings = {"config": first.config, "parts": first.parts}
    return Patterns.from_steps(
        first.names, offsets(sizes), np.concatenate(steps), 0 * sizes, None, **settings
    )


def _count_ends(lookup: Lookup, size: int) -> Counts:
    """For each rule: its prefix's ends that the outcome follows, all of them, and all such events.

    The matcher lists where occurrences start, and the limits read the same in both directions. So
    in the mirrored data it lists where they end, each with its latest start. Starting late leaves
    the outcome the most room, so that one occurrence decides for each end.
    """
    run = lookup.run
    events, reach = len(run.database.times), Reach.of(run)
    mirror = Matcher(_mirrored(run.database), run.timing, run.threads)
    place = np.full(3 * size, -1)
    place[lookup.rows] = np.arange(len(lookup.rows))
    _, prefixes, outcomes = place.reshape(3, -1)

    def endings(patterns: Patterns) -> tuple[Array, Array, Array]:
        starts, steps = patterns.flat()
        spans = mirror.spans(*_reversed(starts, steps))
        owners = np.repeat(np.arange(len(patterns)), np.diff(spans.starts))
        return owners, events - 1 - spans.first, events - 1 - spans.last

    counts, at_once = np.zeros((3, size), np.int64), lookup.at_once
    alike: dict[Any, list[int]] = {}  # the rules of each outcome; None if the data lacks an item
    readable = (pattern.elements for pattern in lookup.known[outcomes[outcomes >= 0]])
    for row, known in enumerate(outcomes >= 0):
        alike.setdefault(next(readable) if known else None, []).append(row)
    for elements, listed in alike.items():
        rows = np.array(listed, np.int64)
        done = np.full(events, events)  # after each event, where the outcome is first complete
        if elements is not None:
            spans = lookup.matcher.spans(*lookup.known[outcomes[rows[:1]]].flat())
            done = np.r_[spans.last, events][np.searchsorted(spans.first, reach.after)]
        counts[2, rows] = np.count_nonzero(done < np.minimum(reach.gap_end, reach.span_end))
        rows = rows[prefixes[rows] >= 0]
        for low in range(0, len(rows), at_once):
            some = rows[low : low + at_once]
            prefix = lookup.known[prefixes[some]]
            owners, end, first = endings(prefix)
            opening = end  # of the prefix's last element
            if run.timing.window:
                others, ends, openings = endings(_outcomes(prefix))
                opening = openings[np.searchsorted(others * events - ends, owners * events - end)]
            followed = done[end] < np.minimum(reach.gap_end[opening], reach.span_end[first])
            counts[0, some] = np.bincount(owners[followed], minlength=len(some))
            counts[1, some] = np.bincount(owners, minlength=len(some))
    return counts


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
    owners = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    return starts, steps[np.lexsort((-np.cumsum(steps < JOIN, dtype=np.int64), owners))]
