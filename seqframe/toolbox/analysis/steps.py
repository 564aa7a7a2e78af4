"""How many sequences get to each step of a pattern, and how long they wait for it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Unpack

import attrs
import numpy as np

from seqframe.arrays import Array, Codes, Counts, offsets, owners, pieces, totals
from seqframe.batch import JOIN
from seqframe.database import Database, as_seen
from seqframe.database.clock import Duration
from seqframe.matching.lists import MEDIAN, quantiles
from seqframe.registry.keywords import takes
from seqframe.registry.options import LookupKeywords
from seqframe.results.patterns import Patterns
from seqframe.system.forking import require_polars
from seqframe.toolbox.analysis.finding.lookup import GivenPatterns, Lookup, counted_as, inputs
from seqframe.toolbox.pace import Pace
from seqframe.toolbox.times import NO_LENGTH, mean_lengths

if TYPE_CHECKING:
    import polars as pl

    from seqframe.reading.sources import Data

_EVENTS_AT_ONCE = 1 << 21
_P90 = 10  # One in this many sequences waits longer.


@takes(LookupKeywords)
def steps(
    patterns: GivenPatterns,
    data: Data,
    *,
    time_limit: Duration | None = None,
    **keywords: Unpack[LookupKeywords],
) -> pl.DataFrame:
    """Where sequences drop out, and where the time goes: a row for each `pattern` and `step`.

    - `sequences` hold the pattern up to this element, whatever the counting scheme.
    - `share` is those over the sequences of the step before, or at step 1 over all.
    - `median_wait` and `p90_wait` are the time since the step before, in each sequence's earliest
      occurrence of the pattern up to here. They are durations if the times are datetimes.

    Parameters
    ----------
    patterns, data
        As for `count`.
    time_limit
        Stop with an error after this: seconds, or a duration such as "5m".

    Examples
    --------
    >>> table = seqframe.steps("a -> b", [["a", "x", "b"], ["a"]])
    >>> table.select("step", "sequences", "share", "median_wait").rows()
    [(1, 2, 1.0, None), (2, 1, 0.5, 2.0)]
    """
    import polars as pl

    from seqframe.results.frames import shares, spelt

    require_polars()
    pace = Pace.start(time_limit)
    patterns, database = inputs(patterns, data, keywords)
    found = Funnels.of(patterns, database, keywords, pace)
    owner = owners(found.starts)
    return pl.DataFrame(
        {
            "pattern": spelt(patterns).gather(owner),
            "step": np.arange(len(owner)) - found.starts[owner] + 1,
            "sequences": found.sequences,
            "share": shares(found.sequences, found.before),
            "median_wait": mean_lengths(found.median_wait, database.clock),
            "p90_wait": mean_lengths(found.p90_wait, database.clock),
        }
    )


@attrs.frozen(eq=False)
class Funnels:
    """A row for each element of each pattern. Pattern `p` has rows `starts[p]:starts[p + 1]`."""

    starts: Counts
    sequences: Array  # that get this far, or their weight
    before: Array  # the same of the step before, or of the whole data
    # Each is the mean of two columns of ticks. They have NO_LENGTH where no sequence waits.
    median_wait: Counts
    p90_wait: Counts

    @staticmethod
    def of(
        patterns: Patterns, database: Database, keywords: Mapping[str, Any], pace: Pace
    ) -> Funnels:
        """For what `inputs` gave. It needs no Polars."""
        prefixes, starts = _prefixes(patterns)
        lookup = Lookup.start(prefixes, database, keywords, pace)
        run = lookup.run
        weights, scale = run.sequence_weights

        # Patterns share prefixes, and each is matched once.
        _, firsts, copy_of = np.unique(lookup.tree.nodes, return_index=True, return_inverse=True)
        distinct = lookup.known[firsts]
        reached = np.zeros(len(distinct), np.int64)
        waited = np.zeros((len(distinct), 4), np.int64)
        for low, high in pace.through(_batches(lookup, distinct), "batches of steps"):
            reached[low:high], waited[low:high] = _measure(lookup, distinct[low:high], weights)

        waits = np.hsplit(lookup.spread(waited[copy_of], NO_LENGTH), 2)
        sequences = lookup.spread(reached[copy_of])
        before = np.roll(sequences, 1)
        before[starts[:-1]] = weights.sum()
        return Funnels(starts, as_seen(sequences, scale), as_seen(before, scale), *waits)


def _prefixes(patterns: Patterns) -> tuple[Patterns, Counts]:
    """Each pattern up to each of its elements, with its settings, and the offsets of its own."""
    starts, flat = patterns.flat()
    # This trie has a node for each step, in their order.
    chains = Patterns.from_steps(patterns.names, starts, flat, patterns.counts, None)
    ends_element = np.roll(flat < JOIN, -1)
    nodes = np.flatnonzero(ends_element).astype(np.int32)
    prefixes = attrs.evolve(chains, nodes=nodes, counts=np.zeros(len(nodes), np.int64))
    return counted_as(prefixes, patterns), offsets(ends_element)[starts]


def _batches(lookup: Lookup, prefixes: Patterns) -> list[tuple[int, int]]:
    """Runs of the prefixes whose earliest occurrences take modest time and memory."""
    starts, flat = prefixes.flat()
    rarest = lookup.matcher.rarest(starts, flat)
    return pieces(offsets((rarest + 1) * np.diff(starts)), _EVENTS_AT_ONCE)


def _measure(lookup: Lookup, prefixes: Patterns, weights: Counts) -> tuple[Counts, Array]:
    """Each prefix's weight of sequences, and the median and p90 of its last wait side by side."""
    database = lookup.run.database
    starts, flat = prefixes.flat()
    found, events = lookup.matcher.first_occurrences(starts, flat)
    owner = owners(offsets(found))
    bounds = offsets(np.diff(starts)[owner])
    # An element is reached at its latest event. Events ascend from one element to the next.
    latest = np.maximum.reduceat(events, bounds[:-1])
    weight = weights[database.sequence_of[latest]]
    reached = totals(offsets(found), weight)

    last_width = _last_widths(starts, flat)
    waiting = (last_width < np.diff(starts))[owner] & (weight > 0)
    cuts = np.column_stack([bounds[:-1], bounds[1:] - last_width[owner]])[waiting]
    previous = np.maximum.reduceat(events, cuts.ravel())[::2]
    waits = database.times[latest[waiting]] - database.times[previous]
    groups = offsets(np.bincount(owner[waiting], minlength=len(found)))
    waited = np.hstack([quantiles(groups, waits, weight[waiting], n) for n in (MEDIAN, _P90)])
    waited[np.diff(groups) == 0] = NO_LENGTH
    return reached, waited


def _last_widths(starts: Counts, flat: Codes) -> Counts:
    """How many items each pattern's last element has."""
    openings = np.flatnonzero(flat < JOIN)
    return starts[1:] - openings[openings.searchsorted(starts[1:]) - 1]
