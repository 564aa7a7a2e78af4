"""Where single elements lie: what `following` joins into patterns."""

from __future__ import annotations

from typing import NamedTuple

import attrs
import numpy as np

from seqframe.arrays import Array, Codes, Counts, gather, offsets
from seqframe.database import Database
from seqframe.engine.records import Spans
from seqframe.engine.run import Run
from seqframe.matching.matcher import Matcher
from seqframe.reach import Reach

BYTES_EACH = 128  # of memory for a placement, while they are built
_SLOTS = 4  # the most that a directory has for each placement


class Placements(NamedTuple):
    """Element `i` has the places `starts[i]:starts[i + 1]`, one for each event at which it ends.

    They ascend, and the last is a stop that lies after all events. Slot `bases[i] + (e >>
    shifts[i])` of the `directory` gives a place just short of those that end from event `e` on.
    """

    starts: Counts
    opens: Codes  # the element's first event
    closes: Codes  # its last
    after: Codes  # this and the next two are the tables of `Reach`, at each place
    gap_end: Codes
    span_end: Codes
    sequences: Codes
    times: Counts  # of `closes`
    weights: Counts
    directory: Codes
    bases: Counts
    shifts: Counts

    @staticmethod
    def of(run: Run, spans: Spans, weights: Counts) -> Placements:
        """From what `latest_spans` gave, and each sequence's weight."""
        database, reach = run.database, Reach.of(run)
        events = len(database.times)
        opens = np.insert(spans.first, spans.starts[1:], events)
        closes = np.insert(spans.last, spans.starts[1:], events)
        sizes = np.diff(spans.starts) + 1

        def at(table: Array, places: Codes) -> Array:
            return table.take(places, mode="clip") if events else np.zeros_like(places, table.dtype)

        shifts = np.ceil(np.log2(1 + events / (_SLOTS * sizes))).astype(np.int64)
        bases = offsets((events >> shifts) + 1)
        slots = np.repeat(bases[:-1], sizes) + (closes >> np.repeat(shifts, sizes))
        sequences = at(database.sequence_of, closes)
        return Placements(
            starts=offsets(sizes),
            opens=opens,
            closes=closes,
            after=at(reach.after, closes),
            gap_end=at(reach.gap_end, opens),
            span_end=at(reach.span_end, opens),
            sequences=sequences,
            times=at(database.times, closes),
            weights=at(weights, sequences),
            directory=np.cumsum(np.bincount(slots + 1), dtype=np.int32),
            bases=bases,
            shifts=shifts,
        )


def latest_spans(run: Run, starts: Counts, steps: Codes) -> Spans:
    """Each event at which each of these elements ends, with its latest start, under no condition.

    The matcher lists where occurrences start, and the limits read the same in both directions. So
    in the mirrored data it lists where they end.
    """
    matcher = Matcher.of(run)
    if len(steps) == len(starts) - 1:  # Single items lie where their lists say.
        item_starts, events = matcher.item_events
        places, listed = gather(item_starts, steps)
        held = events[places]
        return Spans(listed, held, held)
    if not run.timing.window:
        return Matcher.spans(matcher, starts, steps)  # The base class ignores the conditions.
    mirror = run.memo(_mirrored, lambda: run.fork(database=_mirrored(run.database), conditions=()))
    spans = Matcher.of(mirror).spans(starts, steps)
    backwards = np.repeat(spans.starts[:-1] + spans.starts[1:] - 1, np.diff(spans.starts))
    backwards -= np.arange(len(backwards))
    last_event = len(run.database.times) - 1
    return Spans(
        spans.starts, last_event - spans.last[backwards], last_event - spans.first[backwards]
    )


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
