"""Sequences in flat arrays, with their columns, their clock and the timing limits."""

from seqframe.database.clock import MAX_TICK, Clock, Duration, exact
from seqframe.database.columns import BLANK, Column, ColumnKind, Numbers, Rows, as_seen
from seqframe.database.conditions import MAX_TERM, Condition, Term
from seqframe.database.naming import is_wildcard, matching_names
from seqframe.database.sequences import (
    NO_EVENT,
    NO_ITEM,
    Database,
    Item,
    Ties,
    Timeline,
    item_order,
)
from seqframe.database.values import (
    PerSequence,
    as_read,
    code_ranges,
    row_numbers,
    row_values,
    sequence_numbers,
    sequence_values,
)

__all__ = [
    "BLANK",
    "MAX_TERM",
    "MAX_TICK",
    "NO_EVENT",
    "NO_ITEM",
    "Clock",
    "Column",
    "ColumnKind",
    "Condition",
    "Database",
    "Duration",
    "Item",
    "Numbers",
    "PerSequence",
    "Rows",
    "Term",
    "Ties",
    "Timeline",
    "as_read",
    "as_seen",
    "code_ranges",
    "exact",
    "is_wildcard",
    "item_order",
    "matching_names",
    "row_numbers",
    "row_values",
    "sequence_numbers",
    "sequence_values",
]
