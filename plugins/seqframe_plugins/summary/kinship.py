"""Which items can stand for one and the same row, as an item and its ancestor do."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from seqframe import Run
from seqframe.arrays import Array, gather, owners


def find_kin(run: Run) -> dict[int, Array]:
    """For each item of a taxonomy: itself, and the items with which it shares a descendant.

    A part that adds ancestors to the events says by its `clash` which pairs are in one line.
    """
    clashes = list(filter(None, run.declared("clash", "rewrite_database")))
    if not clashes:
        return {}
    database = run.database
    # Any one event of an item holds all its ancestors, and none of those is rarer than it.
    present, entries, counts = np.unique(database.items, return_index=True, return_counts=True)
    beside, starts = gather(database.event_starts, database.event_of[entries])
    items, others = present[owners(starts)], database.items[beside]
    related = np.logical_or.reduce([clash(run, items, others) for clash in clashes])
    above = related & (counts[present.searchsorted(others)] >= counts[owners(starts)])

    lines: defaultdict[int, set[int]] = defaultdict(set)
    for item, ancestor in zip(items[above].tolist(), others[above].tolist(), strict=True):
        lines[item] |= {item, ancestor}
    kin: defaultdict[int, set[int]] = defaultdict(set)
    for line in lines.values():
        for item in line:
            kin[item] |= line
    return {item: np.array(sorted(own)) for item, own in kin.items()}
