"""Rules: "prefix, then outcome", where the outcome is a pattern's last element."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack

import numpy as np
import polars as pl

from seqframe.arrays import Array, Codes, Counts, Mask, offsets
from seqframe.batch import CODE, JOIN
from seqframe.database import Duration, Item, as_seen
from seqframe.database.naming import matching_names
from seqframe.engine.run import Run
from seqframe.engine.threshold import to_number
from seqframe.errors import OptionError
from seqframe.registry.keywords import takes
from seqframe.registry.options import LookupKeywords
from seqframe.results.frames import shares, spelt
from seqframe.results.patterns import Patterns
from seqframe.system.forking import require_polars
from seqframe.toolbox.analysis.chance.shuffles import chance_of, check_shuffles, shuffled
from seqframe.toolbox.analysis.finding.lookup import GivenPatterns, inputs
from seqframe.toolbox.analysis.rules.elements import Rules, as_rules
from seqframe.toolbox.analysis.rules.ends import Tally, tally_rules
from seqframe.toolbox.pace import Pace, Progress
from seqframe.toolbox.times import NO_LENGTH, mean_lengths

if TYPE_CHECKING:
    from seqframe.reading.sources import Data


@takes(LookupKeywords)
def rules(
    patterns: GivenPatterns,
    data: Data,
    *,
    outcome: Item | Iterable[Item] | None = None,
    min_confidence: float | str = 0.0,
    shuffles: int = 4,
    seed: int = 0,
    time_limit: Duration | None = None,
    **keywords: Unpack[LookupKeywords],
) -> pl.DataFrame:
    """A rule for each pattern of two or more elements, the highest `end_confidence` first.

    - `confidence` is `sequences` that hold the rule, over `prefix_sequences` that hold its prefix.
    - `lift` is `confidence` over the share of all sequences that hold the outcome.
    - `end_confidence` is `ends` over `prefix_ends`: the events at which the prefix ends and the
      outcome follows within the timing limits, over all at which the prefix ends.
    - `end_lift` is `end_confidence` over the share of all events that the outcome follows.
    - `recall` is the share of `outcomes`, the events that hold the outcome, at which the rule ends.
    - `lead_time` is the median, over those, of the longest time since the prefix ended.
    - `order_lift` is `ends` over its mean when each sequence's events are shuffled.

    Parameters
    ----------
    patterns, data
        As for `count`.
    outcome
        The last element must hold one of these items.
    min_confidence
        The least `confidence`, as 0.7 or "70%".
    shuffles
        How many shuffles `order_lift` is taken from. With 0 it is left out.
    seed
        Which shuffles are drawn.
    time_limit
        Raise `Stopped` after this many seconds, or a duration as "5m".

    Examples
    --------
    >>> found = seqframe.rules("a -> b", [["a", "x", "b"], ["a", "c"]])
    >>> found["confidence", "recall", "lead_time"].row(0)
    (0.5, 1.0, 2.0)
    """
    least = to_number(min_confidence)
    if least is None or not 0 <= least <= 1:
        raise OptionError(f"min_confidence is {min_confidence!r}. Give a share, as 0.7 or 70%.")
    check_shuffles(shuffles, seed)
    require_polars()
    pace = Pace.start(time_limit, "give fewer patterns, an outcome or fewer shuffles")
    patterns, database = inputs(patterns, data, keywords)
    patterns = _with_outcome(patterns, outcome)
    given, lookup = as_rules(patterns, database, keywords, pace)
    run = lookup.run

    order = given.ascending()
    ascending = given.take(order)
    pace.progress.begin("rules", len(given))
    tally = tally_rules(run, ascending, pace.progress)
    frame = _measures(run, tally).with_columns(row=order)
    confident = (frame["confidence"].fill_null(0) >= float(least)).to_numpy()
    frame = frame.filter(confident)
    if shuffles:
        kept = ascending.take(np.flatnonzero(confident))
        by_chance = _mean_ends(run, kept, shuffles, seed, pace.progress)
        frame = frame.with_columns(order_lift=shares(tally.ends[confident], by_chance))

    keys = "end_confidence", "ends", "row"
    frame = frame.sort(keys, descending=[True, True, False], nulls_last=True)
    return _spelt_apart(patterns[frame["row"].to_numpy()]).hstack(frame.drop("row"))


def _measures(run: Run, tally: Tally) -> pl.DataFrame:
    weights, scale = run.sequence_weights
    all_sequences = np.full(len(tally.ends), weights.sum())
    all_events = np.full(len(tally.ends), weights @ np.diff(run.database.sequence_starts))
    confidence = shares(tally.sequences, tally.prefix_sequences)
    end_confidence = shares(tally.ends, tally.prefix_ends)
    leads = np.where(tally.recalled > 0, [tally.low_lead, tally.high_lead], NO_LENGTH).T
    return pl.DataFrame(
        {
            "sequences": as_seen(tally.sequences, scale),
            "prefix_sequences": as_seen(tally.prefix_sequences, scale),
            "confidence": confidence,
            "lift": confidence * shares(all_sequences, tally.outcome_sequences),
            "ends": as_seen(tally.ends, scale),
            "prefix_ends": as_seen(tally.prefix_ends, scale),
            "end_confidence": end_confidence,
            "end_lift": end_confidence * shares(all_events, tally.before_outcome),
            "outcomes": as_seen(tally.outcomes, scale),
            "recall": shares(tally.recalled, tally.outcomes),
            "lead_time": mean_lengths(leads, run.database.clock),
        }
    )


def _mean_ends(run: Run, given: Rules, shuffles: int, seed: int, progress: Progress) -> Array:
    """Each rule's `ends`, on average over the shuffles."""
    total = np.zeros(len(given))
    for shuffle in range(shuffles if len(given) else 0):
        progress.begin(f"rules in shuffle {shuffle + 1} of {shuffles}", len(given))
        other = run.fork(database=shuffled(run.database, chance_of(seed, shuffle)))
        total += tally_rules(other, given, progress, whole=False).ends
        other.finish()
    return total / shuffles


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


def _last_elements(starts: Counts, steps: Codes) -> Mask:
    """True for the steps of each pattern's last element."""
    element = np.cumsum(steps < JOIN)
    return element == np.repeat(element[starts[1:] - 1], np.diff(starts))


def _spelt_apart(patterns: Patterns) -> pl.DataFrame:
    """Each pattern's `prefix` and `outcome` as text."""
    starts, steps = patterns.flat()
    last = _last_elements(starts, steps)

    def text(kept: Mask) -> pl.Series:
        own = offsets(kept)[starts]
        return spelt(Patterns.from_steps(patterns.names, own, steps[kept], patterns.counts, None))

    return pl.DataFrame({"prefix": text(~last), "outcome": text(last)})
