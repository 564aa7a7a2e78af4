"""Sequences that stand for several, such as a path with its number of visitors."""

from __future__ import annotations

from typing import Any

import attrs

from seqframe import Database, Run, hookimpl
from seqframe.database import ColumnKind, Numbers, sequence_numbers
from seqframe_plugins.shared.options import per_sequence

_DIGITS = 9  # of the largest weight


@attrs.frozen
class Weight:
    """Each sequence counts as much as its weight: a `column`'s name, or a number for each id."""

    column: Any = attrs.field(converter=per_sequence)
    thread_safe = True

    @property
    def columns(self) -> dict[str, ColumnKind]:
        return {self.column: "sequence numbers"} if isinstance(self.column, str) else {}

    @hookimpl
    def rewrite_database(self, database: Database) -> Database:
        """A sequence of weight 0 holds nothing."""
        weighty = self._of(database).values > 0
        if weighty.all():
            return database
        return database.keep_entries(weighty[database.sequence_of[database.event_of]])

    @hookimpl
    def weigh_sequences(self, run: Run) -> Numbers:
        return self._of(run.database)

    def settled(self, run: Run) -> Weight:
        """A result knows its weights by id, so that other data cannot get them by position."""
        ids = run.database.ids
        if not isinstance(self.column, tuple) or isinstance(ids, range):
            return self
        return Weight(dict(zip(ids, self.column, strict=True)))

    def _of(self, database: Database) -> Numbers:
        return sequence_numbers(database, self.column, "weight", digits=_DIGITS)
