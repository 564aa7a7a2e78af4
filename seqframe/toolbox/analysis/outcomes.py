"""Rules: "prefix, then outcome", where the outcome is a pattern's last element."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack

import numpy as np
import polars as pl

from seqframe.arrays import Array, Counts, offsets
from seqframe.batch import CODE
from seqframe.database import Item
from seqframe.database.naming import matching_names
from seqframe.engine.records import Holders
from seqframe.engine.run import Run
from seqframe.engine.threshold import to_number
from seqframe.errors import OptionError
from seqframe.registry.keywords import takes
from seqframe.registry.options import LookupKeywords
from seqframe.results.frames import shares, spelt
from seqframe.results.patterns import Patterns
from seqframe.toolbox.analysis.ends import count_ends, last_elements, outcomes_of, prefixes_of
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
    prefix, last = prefixes_of(whole), outcomes_of(whole)
    lookup = Lookup.start(_joined(whole, prefix, last), database, keywords)
    run = lookup.run
    weights = run.weights.values if run.weights else np.ones(len(database), np.int64)
    by_event = weights[run.database.sequence_of]
    sequences, prefix_sequences, outcome_sequences = _holding(lookup).reshape(3, -1)
    ends, prefix_ends, chance = count_ends(lookup, len(whole), by_event)
    confidence, end_confidence = shares(sequences, prefix_sequences), shares(ends, prefix_ends)
    frame = pl.DataFrame(
        {
            "prefix": spelt(prefix),
            "outcome": spelt(last),
            "sequences": _unscaled(run, sequences),
            "prefix_sequences": _unscaled(run, prefix_sequences),
            "confidence": confidence,
            "lift": confidence * shares(np.full(len(whole), weights.sum()), outcome_sequences),
            "ends": _unscaled(run, ends),
            "prefix_ends": _unscaled(run, prefix_ends),
            "end_confidence": end_confidence,
            "end_lift": end_confidence * shares(np.full(len(whole), by_event.sum()), chance),
        }
    )
    return frame.filter(pl.col("confidence").fill_null(0) >= float(least)).sort(
        "end_confidence", "ends", descending=True, nulls_last=True, maintain_order=True
    )


def _with_outcome(patterns: Patterns, outcome: Item | Iterable[Item] | None) -> Patterns:
    starts, steps = patterns.flat()
    wanted = last_elements(starts, steps)
    longer = ~wanted[starts[:-1]]
    if outcome is not None:
        named = np.zeros(len(patterns.names), np.bool_)
        for name in [outcome] if isinstance(outcome, str | int | float) else outcome:
            named[matching_names(patterns.names, name, "The list of patterns")] = True
        wanted &= named[steps & CODE]
    return patterns[longer & np.logical_or.reduceat(wanted, starts[:-1])]


def _joined(first: Patterns, *others: Patterns) -> Patterns:
    """These patterns of one alphabet, one after the other, with the settings of the first."""
    starts, steps = zip(*(each.flat() for each in (first, *others)), strict=True)
    sizes = np.concatenate([np.diff(each) for each in starts])
    settings = {"config": first.config, "parts": first.parts}
    return Patterns.from_steps(
        first.names, offsets(sizes), np.concatenate(steps), 0 * sizes, None, **settings
    )


def _holding(lookup: Lookup) -> Counts:
    """The number of sequences that hold each pattern, or their total weight."""
    patterns, weights = lookup.known.flat(), lookup.run.weights
    if weights is None:
        return lookup.spread(lookup.matcher.sequence_counts(*patterns))
    return lookup.spread(Holders(*lookup.matcher.sequences(*patterns)).totals(weights.values))


def _unscaled(run: Run, totals: Counts) -> Array:
    """As users see them: whole, unless the weights are not."""
    return totals if run.weights is None or run.weights.scale == 1 else totals / run.weights.scale
