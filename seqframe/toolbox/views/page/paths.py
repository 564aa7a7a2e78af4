"""How the sequences begin: the flows between their first events, position by position."""

from __future__ import annotations

from typing import Any

import numpy as np

from seqframe.arrays import Array, gather, totals
from seqframe.database import Database, Item

_POSITIONS = 7
_NAMED = 5  # the commonest events at each position have a block of their own,
_LEAST_SHARE = 0.02  # if this share of the sequences has them there
_LEAST_NAMED = 0.7  # the share of events in those blocks, below which the picture says nothing
_LONGEST_MEDIAN = 3 * _POSITIONS  # events; how longer sequences begin is not their main flow
_LEAST_GOING_ON = 0.1  # the share of sequences for which another position is drawn


def opening_paths(database: Database, weights: Array) -> dict[str, Any] | None:
    """Blocks and the links between them, or None if the sequences share no way to begin.

    A block has a `position`, and an `element` or the `kind` "other" or "end". A link is the
    numbers of two blocks, and the weight of the sequences that go from one to the other.
    """
    lengths = np.diff(database.sequence_starts)
    going = np.flatnonzero((lengths > 0) & (weights > 0))
    if len(going) < 2 or not 1 < np.median(lengths[going]) <= _LONGEST_MEDIAN:
        return None
    total = weights[going].sum()
    blocks: list[dict[str, Any]] = []
    links: list[tuple[int, int, float]] = []
    named = drawn = 0.0
    previous = None
    for position in range(_POSITIONS):
        on = lengths[going] > position
        events, weight = database.sequence_starts[going[on]] + position, weights[going[on]]
        if weight.sum() < _LEAST_GOING_ON * total:
            break
        elements, kinds = _commonest(database, events, weight, _LEAST_SHARE * total)
        named += weight[kinds < len(elements)].sum()
        drawn += weight.sum()
        current = np.full(len(going), len(blocks) + len(elements) + 1)
        current[on] = len(blocks) + kinds
        blocks += [{"position": position, "element": element} for element in elements]
        blocks += [{"position": position, "kind": kind} for kind in ("other", "end")]
        if previous is not None:
            links += _links(previous, current, weights[going])
        going, previous = going[on], current[on]
    return {"blocks": blocks, "links": links} if named >= _LEAST_NAMED * drawn else None


def _commonest(
    database: Database, events: Array, weights: Array, least: float
) -> tuple[list[tuple[Item, ...]], Array]:
    """The commonest sets of items among the events, and each event's place in them or past them."""
    # Each item has a random number, so that their sum stands for a set.
    numbers = np.random.default_rng(0).integers(1 << 62, size=len(database.names))
    entries, starts = gather(database.event_starts, events)
    keys = totals(starts, numbers[database.items[entries]])
    _, examples, inverse = np.unique(keys, return_index=True, return_inverse=True)
    sizes = np.bincount(inverse, weights)
    sizes[np.diff(starts)[examples] == 0] = 0
    best = np.argsort(-sizes, kind="stable")[:_NAMED]
    best = best[sizes[best] >= least]
    places = np.full(len(sizes), len(best))
    places[best] = np.arange(len(best))
    return [database.event(event) for event in events[examples[best]]], places[inverse]


def _links(sources: Array, targets: Array, weights: Array) -> list[tuple[int, int, float]]:
    pairs, inverse = np.unique(sources << 32 | targets, return_inverse=True)
    sizes = np.bincount(inverse, weights).tolist()
    return [
        (*divmod(pair, 1 << 32), size) for pair, size in zip(pairs.tolist(), sizes, strict=True)
    ]
