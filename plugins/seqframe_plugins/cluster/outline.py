"""What the client knows of a database whose events lie on the workers."""

from __future__ import annotations

from collections.abc import Collection, Generator, Iterator, Mapping
from typing import Any, NoReturn

import attrs
import numpy as np

from seqframe import Database, OptionError, Run, hookimpl
from seqframe.arrays import Codes, Mask
from seqframe.database import Column, Condition, Rows, Term, Timeline, code_ranges
from seqframe_plugins.cluster.counter import Counter
from seqframe_plugins.cluster.partitions import Partitions

# These are true of the whole database, but for `widest_event`, which is an upper bound.
_KNOWN = {"names", "codes", "code", "ids", "clock", "ties", "tied_rows", "singletons", "hints"}
_KNOWN |= {"widest_event", "is_stand_in"}
_WITNESSES = 3


class Outline(Database):
    """Has the true ids, names and clock. One event with every item stands in for the events.

    Each sequence has three rows, which `witnesses` chooses.
    """

    is_stand_in = True

    def timeline(self, sequence: int) -> Timeline:
        _refuse("the sequences")

    def keep_entries(self, kept: Mask) -> Database:
        """Whatever is dropped from the first sequence, the others may still hold."""
        return self


def witnesses(part: Database, name: str) -> Codes:
    """Values from which `sequence_values` gives what it gives from all the rows, or its error."""
    return code_ranges(part, name).T.ravel()


def witness_rows(sequences: int, entries: int) -> Rows:
    """The rows of an outline. None of them holds an item."""
    starts = _WITNESSES * np.arange(sequences + 1)
    return Rows(starts, np.zeros(entries + 1, np.int64), np.zeros(0, np.int32))


@attrs.frozen(eq=False)
class Conditions:
    """Stands in for the conditions that the parts test. The client knows only which last."""

    partitions: Partitions

    @hookimpl(tryfirst=True)
    def restrict_occurrences(self, run: Run) -> list[Condition]:
        # The engine holds conditions against the outline itself. `Seal` closes it again.
        run.database = database = _Sealed.opened(run.database)
        each = self.partitions.ask(run, Counter.lasting, obeys="all")
        zeros = np.zeros(0 if database.rows is None else len(database.rows), np.int64)
        kinds = {lasts for flags in each for lasts in flags}
        return [Condition([Term("min" if lasts else "max", zeros)], least=0) for lasts in kinds]


@attrs.frozen
class Seal:
    """Refuses a plugin that would take an outline's stand-ins for the data.

    The parts that rewrite the database and choose the recipe still get the outline itself.
    """

    by_sequence: Collection[str]  # the columns that may be read

    @hookimpl(wrapper=True)
    def weigh_sequences(self, run: Run) -> Generator[None, Any, Any]:
        outline = run.database
        run.database = self._sealed(outline)
        try:
            return (yield)
        finally:
            run.database = outline

    @hookimpl(wrapper=True)
    def declare_counting(self, run: Run) -> Generator[None, Any, Any]:
        if run.is_side_run:
            run.database = self._sealed(run.database)
        return (yield)

    @hookimpl(wrapper=True)
    def start_run(self, run: Run) -> Generator[None, Any, Any]:
        run.database = self._sealed(run.database)
        return (yield)

    def _sealed(self, outline: Any) -> Any:
        return _Sealed(_Sealed.opened(outline), self.by_sequence)


class _Sealed:
    """Shows only what is true of the whole database."""

    def __init__(self, outline: Database, by_sequence: Collection[str]) -> None:
        self.outline = outline
        self._known = _KNOWN | {"rows"} if by_sequence else _KNOWN
        self.columns = _Columns(outline.columns, by_sequence)

    @staticmethod
    def opened(database: Any) -> Database:
        return database.outline if isinstance(database, _Sealed) else database

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._known:
            _refuse(f"the database's {name}")
        return getattr(self.outline, name)

    def __len__(self) -> int:
        return len(self.outline)

    def __getitem__(self, rows: Any) -> NoReturn:
        _refuse("the sequences")

    def keep_items(self, wanted: Mask) -> _Sealed:
        return self


@attrs.frozen(eq=False)
class _Columns(Mapping[str, Column]):
    _columns: Mapping[str, Column]
    _by_sequence: Collection[str]

    def __getitem__(self, name: str) -> Column:
        if name in self._columns and name not in self._by_sequence:
            raise OptionError(
                f"A plugin reads the column {name!r}, whose rows are on the cluster. Use read(). "
                f"Or, if it wants one value for each sequence, have it declare columns = "
                f"{{{name!r}: 'sequence labels'}}; or if it is a measure that adds up over "
                "sequences, additive = True."
            )
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)


def _refuse(what: str) -> NoReturn:
    raise OptionError(
        f"A plugin reads {what}, but the data is on the cluster. Use read(). "
        "Or, if it is a measure that adds up over sequences, have it declare additive = True."
    )
