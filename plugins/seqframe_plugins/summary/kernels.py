"""The two loops of a summary that arrays cannot express."""

from __future__ import annotations

import math

from seqframe.arrays import Array, Codes, Counts, Mask
from seqframe.jit import bare_kernel

EXPLAINED = -1  # in place of the item of an entry that a pattern has used
_FARTHEST = 12  # events that `associate` looks at from one place,
_MOST_ENTRIES = 100  # or fewer, once they have held this many entries


@bare_kernel
def keep_disjoint(occurrences: Counts, taken: Mask, kept: Mask) -> None:
    """Keep each row that shares no entry with a kept row above it. `taken` stays all false."""
    rows, size = occurrences.shape
    for row in range(rows):
        free = True
        for column in range(size):
            free &= not taken[occurrences[row, column]]
        kept[row] = free
        if free:
            for column in range(size):
                taken[occurrences[row, column]] = True
    for row in range(rows):
        for column in range(size):
            taken[occurrences[row, column]] = False


@bare_kernel
def associate(
    origins: Codes,
    stops: Codes,
    direction: int,
    weights: Array,
    event_starts: Codes,
    items: Codes,
    surprise: Array,
    counts: Array,
    all_events: float,
    prices: Array,
    seen: Array,
    found: Codes,
    scores: Array,
) -> int:
    """List the items that are oddly common from each of `origins` up to its stop, and count them.

    Near events count most, as in the code for gaps. An item's score is the log-likelihood ratio,
    in bits, of its tally against its usual rate, less half its price. `seen` stays all zero.
    """
    exposure = 0.0
    met = 0
    for place in range(len(origins)):
        events = (stops[place] - origins[place]) * direction
        entries = 0
        distance = 0
        while distance < events and distance < _FARTHEST and entries < _MOST_ENTRIES:
            event = origins[place] + distance * direction
            distance += 1
            share = 2 * weights[place] / (distance * (distance + 1))
            exposure += share
            for entry in range(event_starts[event], event_starts[event + 1]):
                entries += 1
                item = items[entry]
                if item != EXPLAINED:
                    if seen[item] == 0:
                        found[met] = item
                        met += 1
                    seen[item] += share * surprise[entry]

    listed = 0
    for place in range(met):
        item = found[place]
        observed, expected = seen[item], exposure * counts[item] / all_events
        seen[item] = 0
        if observed > expected > 0:
            nats = observed * math.log(observed / expected) - observed + expected
            score = nats / math.log(2) - prices[item] / 2
            if score > 0:
                found[listed] = item
                scores[listed] = score
                listed += 1
    return listed
