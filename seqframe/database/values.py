"""A database's columns as parts need them: checked, and by row or by sequence."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeAlias
from uuid import UUID

import numpy as np

from seqframe.arrays import Array, Codes
from seqframe.database.columns import BLANK, DIGITS, Column, Numbers
from seqframe.errors import InputError, suggest

if TYPE_CHECKING:
    from seqframe.database.sequences import Database

# A column's name, a value for each id, or one for each sequence in turn.
PerSequence: TypeAlias = str | Mapping[Any, Any] | Sequence[Any]

_LARGEST = 1e18
_UUID_BYTES = 16


def row_values(database: Database, name: str) -> Column:
    """A column, with a value for each row."""
    if name not in database.columns:
        kept = ", ".join(map(repr, database.columns)) or "none"
        raise InputError(
            f"The data has no column {name!r}.{suggest(name, database.columns)} It keeps {kept}. "
            f"Read a table with keep=[{name!r}] (--keep)."
        )
    return database.columns[name]


def row_numbers(database: Database, name: str, *, negative: bool = True) -> Numbers:
    """A column's number for each row. Each row that holds an item must have one."""
    column = row_values(database, name)
    assert database.rows is not None
    rows = database.rows.entry_rows
    if (place := _first_fault(column[rows], negative)) is not None:
        entry = int(database.rows.entry_starts.searchsorted(place, "right")) - 1
        event = int(database.event_of[entry])
        item, time = database.names[database.items[entry]], database.times[event]
        sequence = database.ids[database.sequence_of[event]]
        where = f"{item!r} at {database.clock.time(time)} in the sequence {sequence!r}"
        raise _no_number(name, column[rows[place : place + 1]], where, negative)
    return _as_numbers(column, DIGITS)


def sequence_values(
    database: Database, source: PerSequence, option: str, *, every_row: bool = False
) -> Column:
    """One value for each sequence, none of them blank. `option` names the source in errors.

    Process logs give a case's label on one event, so only `every_row` refuses blanks beside it.
    """
    if isinstance(source, str):
        column, option = _by_sequence(database, source, blanks=not every_row), source
    elif isinstance(source, Mapping):
        column = by_id(database.ids, source.items())
    elif len(source) == len(database):
        column = Column.of(source)
    else:
        raise InputError(f"{option} has {len(source):,} values for {len(database):,} sequences.")
    blank = np.flatnonzero(column.codes == BLANK)
    if len(blank):
        others = f" and {len(blank) - 1:,} more" if len(blank) > 1 else ""
        raise InputError(
            f"{option!r} has no value for the sequence {database.ids[blank[0]]!r}{others}. "
            "Give each sequence one, or filter it out."
        )
    return column


def sequence_numbers(
    database: Database, source: PerSequence, option: str, *, digits: int = DIGITS
) -> Numbers:
    """One number of 0 or more for each sequence."""
    column = sequence_values(database, source, option, every_row=True)
    if (place := _first_fault(column, negative=False)) is not None:
        name = source if isinstance(source, str) else option
        where = f"the sequence {database.ids[place]!r}"
        raise _no_number(name, column[np.array([place])], where, negative=False)
    return _as_numbers(column, digits)


def as_read(name: Any) -> str:
    """An id or a label as it would be in a file that was read: 7, 7.0 and " 7" are one."""
    if isinstance(name, bytes):
        name = _decoded(name)
    text = unicodedata.normalize("NFC", str(name).strip())
    return re.sub(r"^(-?[0-9]+)\.0+$", r"\1", text)


def _decoded(name: bytes) -> str:
    """Text, or else a UUID, or else hexadecimal digits."""
    with suppress(UnicodeDecodeError):
        if not re.search(rb"[\x00-\x08]", name):
            return name.decode()
    return str(UUID(bytes=name)) if len(name) == _UUID_BYTES else name.hex()


def code_ranges(database: Database, name: str) -> Codes:
    """Three rows. Of each sequence's codes: the lowest, the lowest but for blanks, the highest."""
    codes = row_values(database, name).codes
    assert database.rows is not None
    starts = database.rows.sequence_starts
    filled = np.flatnonzero(np.diff(starts))
    ranges = np.full((3, len(database)), BLANK, np.int32)
    ranges[0, filled] = np.minimum.reduceat(codes, starts[filled])
    # Without its sign, BLANK is the highest of all.
    ranges[1, filled] = np.minimum.reduceat(codes.astype(np.uint32), starts[filled])
    ranges[2, filled] = np.maximum.reduceat(codes, starts[filled])
    return ranges


def _by_sequence(database: Database, name: str, blanks: bool) -> Column:
    """With `blanks`, it is enough that some of a sequence's rows have its value."""
    labels = row_values(database, name).labels
    lowest, lowest_filled, highest = code_ranges(database, name)
    lowest = lowest_filled if blanks else lowest
    for sequence in np.flatnonzero(lowest != highest)[:1]:
        both = Column(labels, np.array([lowest[sequence], highest[sequence]])).tolist()
        first, second = ("a blank" if value is None else repr(value) for value in both)
        raise InputError(
            f"{name!r} must have one value in each sequence, but has {first} and {second} in the "
            f"sequence {database.ids[sequence]!r}. Give all its rows the same, as `prepare "
            "--first-value` and `--last-value` do, or in Python give the values by id."
        )
    return Column(labels, highest)


def by_id(ids: Sequence[Any], pairs: Iterable[tuple[Any, Any]]) -> Column:
    """Each id's value, or a blank. Ids are compared as written, or else as they would be read."""
    pairs = list(pairs)
    given = Column.of(value for _, value in pairs)
    named = [(name, code) for (name, _), code in zip(pairs, given.codes.tolist(), strict=True)]
    loosely = _as_number if len(ids) and isinstance(ids[0], float) else as_read
    spellings: list[Callable[[Any], Any]] = [str, loosely]
    codes = np.full(len(ids), BLANK, np.int32)
    for spell in spellings:
        unjoined = np.flatnonzero(codes == BLANK)
        if not len(unjoined):
            break
        keys = [spell(ids[place]) for place in unjoined.tolist()]
        known = dict.fromkeys(keys, BLANK)
        for name, code in named:
            earlier = known.get(key := spell(name))
            if earlier == BLANK:
                known[key] = code
            elif earlier is not None and code not in (earlier, BLANK):
                first, second = given.labels[[earlier, code]].tolist()
                raise InputError(
                    f"The sequence {name!r} has two values, {first!r} and {second!r}. Give it one."
                )
        codes[unjoined] = [known[key] for key in keys]
    return Column(given.labels, codes)


def _as_number(name: Any) -> float | None:
    """Among ids that are numbers, 1.50 is 1.5. Among text, such as versions, it is another."""
    try:
        return float(as_read(name))
    except ValueError:
        return None


def _floats(column: Column) -> Array:
    """Each label as a number, or NaN if it is none."""
    if column.labels.dtype.kind in "iuf":
        return column.labels
    is_number = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?").fullmatch
    return np.array([float(text) if is_number(text) else np.nan for text in column.labels])


def _as_numbers(column: Column, digits: int) -> Numbers:
    """Labels that are no numbers belong to no row that counts."""
    labels = _floats(column)
    return Column(np.where(np.abs(labels) < _LARGEST, labels, 0), column.codes).numbers(digits)


def _first_fault(column: Column, negative: bool) -> int | None:
    labels = _floats(column)
    fine = np.append((np.abs(labels) < _LARGEST) & (negative | (labels >= 0)), False)
    faults = np.flatnonzero(~fine[column.codes])
    if column.labels.dtype == object:  # One word leaves a column of 1,5 as text, so name the word.
        is_word = np.array([*(not re.search(r"\d", text) for text in column.labels), True])
        faults = faults[np.argsort(~is_word[column.codes[faults]], kind="stable")]
    return int(faults[0]) if len(faults) else None


def _no_number(name: str, cell: Column, where: str, negative: bool) -> InputError:
    (value,) = cell.tolist()
    wanted = "a number" if negative else "a number of 0 or more"
    found = "blank" if value is None else repr(value)
    return InputError(f"{name!r} is {found} for {where}. Give it {wanted}, below 10^18.")
