"""Sequences in flat arrays, with their clock and the timing limits."""

from seqframe.database.clock import MAX_TICK, Clock, Duration, exact
from seqframe.database.naming import is_wildcard, matching_names
from seqframe.database.sequences import NO_ITEM, Database, Item, Ties, Timeline, item_order

__all__ = [
    "MAX_TICK",
    "NO_ITEM",
    "Clock",
    "Database",
    "Duration",
    "Item",
    "Ties",
    "Timeline",
    "exact",
    "is_wildcard",
    "item_order",
    "matching_names",
]
