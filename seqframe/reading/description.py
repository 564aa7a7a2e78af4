"""`describe`: what was read, to check before mining."""

from __future__ import annotations

from datetime import datetime
from decimal import Decimal
from typing import Unpack

import attrs
import numpy as np

from seqframe.database import BLANK, Column, Database, Item
from seqframe.reading.hints import lookalike_hints
from seqframe.reading.items import lookalikes
from seqframe.reading.keywords import ReadKeywords
from seqframe.reading.sources import Data, open_source
from seqframe.registry.keywords import takes
from seqframe.registry.options import PartSpec

_TIES = {
    "together": "together: rows with one time are one event (or add --ties order)",
    "order": "order: rows with one time follow each other (or add --ties together)",
}


@attrs.frozen(repr=False)
class Description:
    """A database in figures. Print it, or use its fields."""

    database: Database
    columns: dict[str, list[str]]  # of each role; empty if the source is no table
    rows: int  # that hold an item, repeats included
    dropped: int
    tied: int  # rows that share their sequence and time with another

    @property
    def tied_share(self) -> float:
        return self.tied / max(self.rows, 1)

    def commonest(self, count: int = 5) -> list[tuple[Item, int]]:
        """The items that occur most often, with their numbers of events."""
        counts = np.bincount(self.database.items, minlength=len(self.database.names))
        order = np.argsort(-counts, kind="stable")[:count]
        return [(self.database.names[code], int(counts[code])) for code in order]

    def lookalikes(self) -> list[list[Item]]:
        """Groups of distinct items that differ only in case, spacing or a last full stop."""
        return lookalikes(self.database.names)

    def __repr__(self) -> str:
        database = self.database
        absent = {"sequence": "none: one stream", "time": "none: the order of the rows"}
        lines = {
            f"{role} column": ", ".join(map(repr, self.columns[role])) or absent[role]
            for role in ("sequence", "time", "item")
            if self.columns
        }
        lines["rows"] = f"{self.rows:,}"
        if self.dropped:
            lines["rows"] += f", and {self.dropped:,} dropped"
        lines["tied in time"] = f"{self.tied:,} rows ({self.tied_share:.1%})"
        lines["ties"] = _TIES[database.ties]
        lines["sequences"] = f"{len(database):,}"
        lines["events"] = f"{len(database.times):,}"
        lines["distinct items"] = f"{len(database.names):,}"
        if len(database.times):
            lengths = np.diff(database.sequence_starts)
            first = database.clock.time(int(database.times.min()))
            last = database.clock.time(int(database.times.max()))
            lines["events per sequence"] = (
                f"{lengths.min():,} to {lengths.max():,}, median {np.median(lengths):,g}"
            )
            lines["items per event"] = f"at most {database.widest_event:,}"
            lines["times"] = f"{_spell(first)} to {_spell(last)}"
            lines["commonest"] = ", ".join(f"{item!r} ({n:,})" for item, n in self.commonest())
        if database.columns:
            kinds = (f"{name!r} ({_kind(column)})" for name, column in database.columns.items())
            lines["kept columns"] = ", ".join(kinds)
        if database.singletons:
            lines["singleton sets"] = f"{len(database.singletons):,}"
        figures = [f"{name:<21}{value}" for name, value in lines.items()]
        hints = dict.fromkeys([*database.hints, *lookalike_hints(database.names)])
        return "\n".join([*figures, *hints])


@takes(ReadKeywords)
def describe(
    source: Data, *, format: PartSpec = None, **options: Unpack[ReadKeywords]
) -> Description:
    """What `read` makes of a source, in figures to check before mining.

    Parameters
    ----------
    source, format
        As for `read`.

    Examples
    --------
    >>> seqframe.describe([["tea", "cake"], ["tea"]]).commonest()
    [('tea', 2), ('cake', 1)]
    """
    data, layout = open_source(source, format, options)
    if isinstance(data, Database):
        return Description(data, {}, len(data.items), 0, _tied_items(data))
    from seqframe.reading.events import Events

    events = Events.of(data, layout)
    rows = events.to_frame().drop_nulls("item").select("sequence", "time")
    tied = int(rows.is_duplicated().sum())
    roles, dropped = events.settled.roles, events.settled.dropped
    return Description(events.to_database(), roles, len(rows), dropped, tied)


def _tied_items(database: Database) -> int:
    """How many items share their sequence and time with another."""
    times, sequences = database.times, database.sequence_of
    continues = (times[1:] == times[:-1]) & (sequences[1:] == sequences[:-1])
    bounds = np.r_[0, np.flatnonzero(~continues) + 1, len(times)]
    sizes = np.diff(database.event_starts[bounds])
    return int(sizes[sizes > 1].sum())


def _kind(column: Column) -> str:
    kind = "numbers" if column.labels.dtype.kind in "iuf" else "text"
    blanks = np.count_nonzero(column.codes == BLANK)
    return f"{kind}, {blanks:,} blank" if blanks else kind


def _spell(time: int | Decimal | datetime) -> str:
    return str(time).replace("+00:00", " UTC")
