"""What rules are measured by: the events at which a prefix, an outcome and the whole rule end."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from seqframe.arrays import Array, Codes, Counts, offsets, pieces, totals
from seqframe.engine.records import Spans
from seqframe.engine.run import Run
from seqframe.matching import ConditionalMatcher, Matcher, following
from seqframe.matching.lists import BUCKETS, MEDIAN, quantile
from seqframe.matching.placements import BYTES_EACH, Placements, latest_spans
from seqframe.reach import Reach, backwards
from seqframe.toolbox.analysis.rules.elements import Elements, Rules
from seqframe.toolbox.pace import Progress

PLACES_AT_ONCE = 1 << 21  # beyond those of all single items
_TASK = 1 << 24  # the most places that one kernel call visits,
_SMALL_TASK = 1 << 18  # and the fewest that are worth a thread
_TASKS_A_THREAD = 4


class Tally(NamedTuple):
    """A value for each rule. All but the leads are totals of the sequences' whole weights."""

    sequences: Counts
    prefix_sequences: Counts
    ends: Counts
    prefix_ends: Counts
    recalled: Counts  # the events at which the whole rule ends
    low_lead: Counts  # in ticks; the median is the mean of this and the next
    high_lead: Counts
    outcomes: Counts
    outcome_sequences: Counts
    before_outcome: Counts  # the events that the outcome follows


def tally_rules(run: Run, rules: Rules, progress: Progress, whole: bool = True) -> Tally:
    """Unless `whole`, only `ends` is filled. Ascending rules share the work on their prefixes."""
    tally = np.zeros((len(rules), len(Tally._fields)), np.int64)
    for low, some in _batches(run, rules):
        rows = tally[low : low + len(some)]
        spans = _spread(some.elements, latest_spans(run, *some.elements.flat()))
        fill = _under_conditions if run.conditions else _in_time
        fill(run, some, spans, progress, whole, rows)
        if whole:
            rows[:, following.COLUMNS :] = _as_outcomes(run, some.elements, spans)[some.outcomes]
    return Tally(*tally.T)


def _batches(run: Run, rules: Rules, low: int = 0) -> Iterator[tuple[int, Rules]]:
    """Runs of rules whose elements' places fit in memory together, each after its first row."""
    matcher, (starts, steps) = Matcher.of(run), rules.elements.flat()
    places = matcher.events_holding(steps) if run.timing.window else matcher.rarest(starts, steps)
    most = places.sum()
    if len(rules) > 1 and most > PLACES_AT_ONCE + len(run.database.items):
        half = len(rules) // 2
        yield from _batches(run, rules.take(np.arange(half)), low)
        yield from _batches(run, rules.take(np.arange(half, len(rules))), low + half)
    elif len(rules):
        run.check(BYTES_EACH * most)
        yield low, rules


def _spread(elements: Elements, spans: Spans) -> Spans:
    """The spans of the known elements, with none for each of the others."""
    return Spans(spans.starts[offsets(elements.known)], spans.first, spans.last)


def _in_time(
    run: Run, rules: Rules, spans: Spans, progress: Progress, whole: bool, tally: Counts
) -> None:
    """Fill the columns of `following`, under the timing limits alone."""
    placed = Placements.of(run, spans, run.sequence_weights.values)
    sizes = np.diff(placed.starts)[rules.numbers]
    levels, rows = np.diff(rules.starts), totals(rules.starts, sizes)
    widest = int(sizes.max())

    def task(piece: tuple[int, int]) -> None:
        low, high = piece
        stack = following.Stack.of(run, levels[low:high].max(), rows[low:high].max(), widest)
        starts = rules.starts[low : high + 1]
        following.follow(placed, stack, starts, rules.numbers, whole, tally[low:high])
        progress.done += high - low

    # Beside the prefixes that it shares, a rule visits the places of its last two elements.
    work = offsets(np.maximum(sizes[rules.starts[1:] - 1], sizes[rules.starts[1:] - 2]))
    share = int(work[-1]) // (_TASKS_A_THREAD * run.threads)
    run.map(task, pieces(work, min(max(share, _SMALL_TASK), _TASK)))


def _under_conditions(
    run: Run, rules: Rules, spans: Spans, progress: Progress, whole: bool, tally: Counts
) -> None:
    """As `_in_time`. The prefix and the whole rule must each meet the conditions by themselves."""
    work = offsets(totals(rules.starts, np.diff(spans.starts)[rules.numbers]))
    for low, high in pieces(work, _TASK):
        _tally_meetings(run, rules.take(np.arange(low, high)), whole, tally[low:high])
        progress.done += high - low


def _tally_meetings(run: Run, rules: Rules, whole: bool, tally: Counts) -> None:
    matcher, database = ConditionalMatcher.of(run), run.database
    weights = run.sequence_weights.values

    def weigh(events: Codes) -> tuple[int, int]:
        """The weight of these events, and that of their sequences."""
        sequences = database.sequence_of[events]
        return weights[sequences].sum(), weights[np.unique(sequences)].sum()

    prefixes = rules.prefixes()
    is_new = prefixes.differ_from_previous()
    distinct = prefixes.take(np.flatnonzero(is_new))
    found = iter(matcher.ends(*distinct.flat()))
    ends = [next(found) if known else np.zeros(0, np.int32) for known in distinct.known]
    prefix_of = np.cumsum(is_new) - 1
    weighed = np.array([weigh(each) for each in ends])[prefix_of]
    tally[:, following.PREFIX_ENDS], tally[:, following.PREFIX_SEQUENCES] = weighed.T

    known, flat = np.flatnonzero(rules.known), rules.flat()
    for row, inside in zip(known, matcher.ends(*flat, element=-2), strict=True):
        followed = np.intersect1d(ends[prefix_of[row]], inside, assume_unique=True)
        tally[row, following.ENDS] = weights[database.sequence_of[followed]].sum()
    if not whole:
        return
    buckets = np.empty(BUCKETS, np.int64)
    for row, pairs in zip(known, matcher.leading_ends(*flat), strict=True):
        last, earliest = pairs.T
        tally[row, [following.RECALLED, following.SEQUENCES]] = weigh(last)
        leads = database.times[last] - database.times[earliest]
        middles = quantile(leads, weights[database.sequence_of[last]], MEDIAN, buckets)
        tally[row, [following.LOW_LEAD, following.HIGH_LEAD]] = middles


def _as_outcomes(run: Run, elements: Elements, spans: Spans) -> Array:
    """A row for each element, with the last three columns of a `Tally`."""
    reach, sequence_of = Reach.of(run), run.database.sequence_of
    weights = run.sequence_weights.values
    outcomes = totals(spans.starts, weights[sequence_of[spans.last]])
    if run.conditions:
        spans = _spread(elements, Matcher.of(run).spans(*elements.flat()))

    def previous(values: Codes) -> Codes:
        """Each span's value at the one before, and -1 at an element's first."""
        shifted = np.insert(values, 0, -1)
        shifted[spans.starts] = -1
        return shifted[:-1]

    sequences = sequence_of[spans.last]
    weighed = weights[sequences]
    holding = totals(spans.starts, weighed * (sequences != previous(sequences)))
    # A span follows a range of events, and the ranges ascend.
    low = backwards(np.minimum(reach.gap_end, reach.span_end))[spans.last]
    high = backwards(reach.after)[spans.first]
    fresh = np.maximum(high - np.maximum(low, previous(high)), 0)
    return np.column_stack([outcomes, holding, totals(spans.starts, weighed * fresh)])
