"""Data in which order means nothing: who does what, and how often, stays as it is."""

from __future__ import annotations

import attrs
import numpy as np

from seqframe.arrays import gather, usable
from seqframe.database import Database
from seqframe.registry.keywords import require_whole

REAL = 0  # the number of the data as it is; a test's shuffles count from 1
MAX_SHUFFLES = 100_000


def check_shuffles(shuffles: int, seed: int) -> None:
    """Refuse these options unless they are whole numbers."""
    require_whole("shuffles", shuffles, most=MAX_SHUFFLES)
    require_whole("seed", seed)


def chance_of(seed: int, shuffle: int) -> np.random.Generator:
    """The random numbers of one shuffle. They do not depend on which thread draws them, or when."""
    return np.random.default_rng([seed, shuffle])


def shuffled(database: Database, chance: np.random.Generator) -> Database:
    """With each sequence's events dealt out again over its own times. Rows follow their events."""
    # A sequence's number leads each key, so the sort keeps its events within it.
    keys = chance.integers(1 << 32, size=len(database.times))
    keys |= database.sequence_of.astype(np.int64) << 32
    entries, event_starts = gather(database.event_starts, np.argsort(keys, kind="stable"))
    rows = database.rows
    if rows is not None:
        rows = rows.moved(entries, np.arange(len(entries)), len(entries))
    return attrs.evolve(
        database,
        items=database.items[entries],
        event_starts=usable(event_starts, np.int32),
        rows=rows,
    )
