"""The sequence database, in four flat arrays."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from itertools import chain, count
from typing import Any, ClassVar, Literal, TypeAlias

import attrs
import numpy as np

from seqframe.arrays import Array, Codes, Counts, Mask, gather, offsets, owners, pair_keys, usable
from seqframe.database.clock import MAX_TICK, Clock
from seqframe.database.columns import Column, Rows, as_lists
from seqframe.errors import InputError, OptionError, suggest

Item: TypeAlias = int | float | str
Timeline: TypeAlias = list[tuple[Any, tuple[Item, ...]]]
Ties: TypeAlias = Literal["together", "order"]

MAX_ENTRIES = 1_000_000_000  # of sequences, of events, and of items over all events
MAX_ALPHABET = 100_000_000
NO_ITEM = -1
NO_EVENT = -2
_EMPTY = object()  # stands for the items of an empty event
_PLAIN = frozenset({int, str})
_AS_TABLE = (
    "Take the item out of each record, or give one DataFrame with a row for each event, as "
    "pm4py.convert_to_dataframe(log) makes."
)


def item_order(item: Item) -> tuple[bool, Item]:
    """The sort key of items: numbers first, then text by code point."""
    return isinstance(item, str), item


@attrs.frozen(eq=False, repr=False, slots=False)
class Database:
    """Sequences of events, each a time with a set of items.

    Sequence `s` holds events `sequence_starts[s]:sequence_starts[s + 1]`, in time order. Event `e`
    happens at `times[e]` ticks and holds `items[event_starts[e]:event_starts[e + 1]]`, ascending.
    An item's code is its place in `names`, which is sorted by `item_order`.

    Under `ties="together"` a sequence has one event for each time. Under `ties="order"` several
    events may have one time, and still follow each other.

    `columns` holds further values of the source's rows, and `rows` says which rows those are.
    """

    names: tuple[Item, ...]
    items: Codes
    event_starts: Codes
    times: Counts
    sequence_starts: Codes
    clock: Clock = attrs.Factory(Clock)
    ids: Sequence[Any] = attrs.field(default=None)  # each sequence's name, or else its number
    singletons: tuple[tuple[Item, ...], ...] = ()  # sets of which an element holds at most one
    ties: Ties = "together"
    tied_rows: int = 0  # rows of the source that were merged with another of the same time
    hints: tuple[str, ...] = ()  # what the reader noticed, and only the user can judge
    columns: Mapping[str, Column] = attrs.Factory(dict)
    rows: Rows | None = None  # given if there are columns
    is_stand_in: ClassVar[bool] = False  # for events that are elsewhere, as on a cluster

    def __attrs_post_init__(self) -> None:
        """Kernels check no bounds, so no inconsistent database may exist."""
        _check_size(len(self.names), len(self.items), len(self.times), len(self))
        if self.ties not in ("together", "order"):
            raise OptionError(f"ties must be 'together' or 'order', not {self.ties!r}.")
        if self.ids is None or (isinstance(self.ids, range) and self.ids.start == 0):
            object.__setattr__(self, "ids", range(len(self)))
        for field in ("items", "event_starts", "times", "sequence_starts"):
            dtype = np.int64 if field == "times" else np.int32
            object.__setattr__(self, field, usable(getattr(self, field), dtype))
        if len(self.times) and max(int(self.times.max()), -int(self.times.min())) > MAX_TICK:
            raise InputError("A time lies more than 2^62 ticks from zero. Round or shift them.")
        if not (
            len(self.event_starts) == len(self.times) + 1
            and _ascends_within(self.items, self.event_starts)
            and _ascends_within(self.times, self.sequence_starts, strictly=self.ties == "together")
            and self.items.min(initial=0) >= 0
            and self.items.max(initial=-1) < len(self.names)
            and len(self.ids) == len(self)
        ):
            raise InputError("The database's arrays do not fit together. Use Database.from_rows.")
        if self.columns and not self._columns_fit():
            raise InputError(
                "The database's columns no longer fit its items. Change those with keep_items, "
                "keep_entries, with_entries or take, which move the columns along."
            )

    def _columns_fit(self) -> bool:
        rows = self.rows
        return (
            rows is not None
            and len(rows.sequence_starts) == len(self) + 1
            and len(rows.entry_starts) == len(self.items) + 1
            and all(len(column) == len(rows) for column in self.columns.values())
        )

    @classmethod
    def from_rows(
        cls,
        sequence: Array,
        time: Array,
        item: Array,
        names: Sequence[Item],
        sequences: int,
        *,
        ties: Ties = "together",
        row: Array | None = None,
        columns: Mapping[str, Any] | None = None,
        **details: Any,
    ) -> Database:
        """From one row per item, in any order: its sequence's number, its tick, its code.

        A code is a place in `names`, which may be unsorted, or `NO_ITEM` for an event that may be
        empty. Where a row of the source held several items, `row` gives each item that row's
        number. Rows with one time are one event, or with `ties="order"` follow each other: by
        `row`, or else as given. `details` are `clock`, `ids`, `singletons` and `hints`.

        Each of the `columns` is a `Column` or a list, with a value for each item given here. The
        code `NO_EVENT` only carries the values of a sequence that may be empty.
        """
        _check_size(len(names), len(item), sequences)
        order = sorted(range(len(names)), key=lambda code: item_order(names[code]))
        recode = np.r_[np.argsort(order), NO_EVENT, NO_ITEM].astype(np.int32)
        item = recode[item]

        given = {name: _as_column(values, len(item)) for name, values in (columns or {}).items()}
        keys = (sequence, time) if row is None else (sequence, time, row)
        if not _is_sorted(*keys):
            rows = np.lexsort(keys[::-1])
            sequence, time, item = sequence[rows], time[rows], item[rows]
            row = None if row is None else row[rows]
            given = {name: column[rows] for name, column in given.items()}
        if given:
            row_starts = sequence.searchsorted(np.arange(sequences + 1)).astype(np.int64)
            timed = np.flatnonzero(item != NO_EVENT)
            sequence, time, item = sequence[timed], time[timed], item[timed]
            row = None if row is None else row[timed]
        row_item = item

        # Each of these masks compares an item with the one before it.
        same_time = (sequence[1:] == sequence[:-1]) & (time[1:] == time[:-1])
        same_row = np.zeros_like(same_time) if row is None else same_time & (row[1:] == row[:-1])
        same = same_time if ties == "together" else same_row
        details.setdefault("tied_rows", _rows_in_runs(same[~same_row] if same_row.any() else same))
        opens = np.r_[True, ~same][: len(item)]
        if (same & (item[1:] <= item[:-1])).any():
            events = np.cumsum(np.r_[False, ~same], dtype=np.int64)
            item = (np.sort(events << 32 | (item + 1)) & 0xFFFFFFFF).astype(np.int32) - 1
        real = item != NO_ITEM
        real[1:] &= ~same | (item[1:] != item[:-1])
        event_starts: Array = np.flatnonzero(np.r_[opens, True]).astype(np.int32)
        if not real.all():
            item, event_starts = item[real], offsets(real)[event_starts]
        starts: Array = sequence[opens].searchsorted(np.arange(sequences + 1, dtype=sequence.dtype))
        sorted_names = tuple(names[code] for code in order)
        if given:
            held = row_item != NO_ITEM
            row_keys = pair_keys((np.cumsum(opens) - 1)[held], row_item[held])
            entry = pair_keys(owners(event_starts), item).searchsorted(row_keys)
            details.update(columns=given, rows=Rows.of(row_starts, entry, timed[held], len(item)))
        return cls(sorted_names, item, event_starts, time[opens], starts, ties=ties, **details)

    @classmethod
    def from_timelines(
        cls, timelines: Iterable[Iterable[tuple[Any, Any]]], *, ties: Ties = "together"
    ) -> Database:
        """From sequences of (time, items) pairs, such as `[[(0, ["a"]), (5, ["b", "c"])]]`.

        Pairs with one time are one event, or with `ties="order"` follow each other as given.
        """
        lengths, events = _flatten(timelines)
        for event in events:
            if not isinstance(event, tuple | list) or len(event) != 2:
                raise InputError(f"A timeline holds {event!r}, not a pair (time, items).")
        clock, ticks = Clock.fit([time for time, _ in events])
        return cls._from_events(lengths, ticks, [held for _, held in events], clock, ties)

    @classmethod
    def from_sequences(cls, sequences: Iterable[Iterable[Any]]) -> Database:
        """From untimed sequences, such as `[["a", ("b", "c")], ["a", "c"]]`."""
        lengths, events = _flatten(sequences)
        ticks = np.arange(1, len(events) + 1) - np.repeat(offsets(lengths)[:-1], lengths)
        return cls._from_events(lengths, ticks, events, Clock(), "together")

    @classmethod
    def _from_events(
        cls, lengths: Array, ticks: Array, events: list[Any], clock: Clock, ties: Ties
    ) -> Database:
        """Each event is an item or a collection of items. Plain names need no Python loop."""
        sequence, names = np.repeat(np.arange(len(lengths)), lengths), events
        row = None
        if not _PLAIN.issuperset(map(type, events)):
            _refuse_records(events, sequence)
            sets = [(*held,) or (_EMPTY,) if _is_collection(held) else (held,) for held in events]
            widths, names = np.fromiter(map(len, sets), int), [*chain.from_iterable(sets)]
            row = np.repeat(np.arange(len(events)), widths)
            sequence, ticks = sequence[row], ticks[row]
            if not _PLAIN.issuperset(map(type, names)):
                names = [*map(_item, names, sequence.tolist())]
        distinct = [name for name in dict.fromkeys(names) if name is not _EMPTY]
        codes = {**dict(zip(distinct, count())), _EMPTY: NO_ITEM}
        item = np.fromiter(map(codes.__getitem__, names), np.int32, len(names))
        return cls.from_rows(
            sequence, ticks, item, distinct, len(lengths), ties=ties, row=row, clock=clock
        )

    def __len__(self) -> int:
        return len(self.sequence_starts) - 1

    @property
    def shape(self) -> tuple[int]:
        """With this and indexing, scikit-learn can split a database."""
        return (len(self),)

    def __getitem__(self, rows: Any) -> Any:
        """One timeline, or a database of the sequences that a slice, mask or array selects."""
        chosen = np.arange(len(self))[rows]
        return self.take(chosen) if chosen.ndim else self.timeline(int(chosen))

    def __iter__(self) -> Iterator[Timeline]:
        return map(self.timeline, range(len(self)))

    def __repr__(self) -> str:
        return (
            f"<Database of {len(self):,} sequences, {len(self.times):,} events "
            f"and {len(self.names):,} distinct items>"
        )

    def timeline(self, sequence: int) -> Timeline:
        """One sequence as readable (time, items) pairs."""
        events = range(*self.sequence_starts[sequence : sequence + 2])
        return [(self.clock.time(self.times[event]), self.event(event)) for event in events]

    def event(self, event: int) -> tuple[Item, ...]:
        """The names of one event's items."""
        codes = self.items[self.event_starts[event] : self.event_starts[event + 1]]
        return tuple(self.names[code] for code in codes.tolist())

    @cached_property
    def codes(self) -> Mapping[Item, int]:
        """Each item's code."""
        return {name: code for code, name in enumerate(self.names)}

    def code(self, name: Item) -> int:
        """The code of an item that a user named. The text "7" also names the number 7."""
        if name in self.codes:
            return self.codes[name]
        if str(name) in self._spelt:
            return self._spelt[str(name)]
        raise OptionError(f"The data holds no item {name!r}.{suggest(name, self.names)}")

    @cached_property
    def _spelt(self) -> Mapping[str, int]:
        return {str(name): code for code, name in enumerate(self.names)}

    @cached_property
    def sequence_of(self) -> Codes:
        """Each event's sequence."""
        return owners(self.sequence_starts)

    @cached_property
    def event_of(self) -> Codes:
        """The event of each entry of `items`."""
        return owners(self.event_starts)

    @cached_property
    def sequences_holding(self) -> Counts:
        """For each item, how many sequences hold it."""
        return self.sequences_holding_before(self.sequence_starts[1:])

    def sequences_holding_before(self, stops: Array) -> Counts:
        """For each item, how many sequences `s` hold it in an event before `stops[s]`."""
        from seqframe.database.kernels import count_holders

        lows, highs = self.event_starts[self.sequence_starts[:-1]], self.event_starts[stops]
        return count_holders(self.items, lows, highs, len(self.names))

    @cached_property
    def widest_event(self) -> int:
        """The most items in one event."""
        return int(np.diff(self.event_starts).max(initial=0))

    def keep_items(self, wanted: Mask) -> Database:
        """Without the other items' entries. Codes, events and times stay as they are."""
        return self.keep_entries(wanted[self.items])

    def keep_entries(self, kept: Mask) -> Database:
        """With only these entries of `items`. Codes, events and times stay as they are."""
        items, rows = self.items[kept], self.rows
        if rows is not None:
            rows = rows.moved(np.flatnonzero(kept), np.arange(len(items)), len(items))
        starts: Array = offsets(kept)[self.event_starts]
        return attrs.evolve(self, items=items, event_starts=starts, rows=rows)

    def with_entries(self, names: tuple[Item, ...], entries: Array, items: Array) -> Database:
        """With other items in the same events, such as the ancestors of these.

        Each of `items` is a code in the sorted `names`. It goes into the event of its place in
        `entries`, and takes that entry's rows along.
        """
        events, rows = self.event_of[entries], self.rows
        starts, codes = as_lists(events, items, len(self.times))
        if rows is not None:
            targets = pair_keys(owners(starts), codes).searchsorted(pair_keys(events, items))
            rows = rows.moved(entries, targets, len(codes))
        return attrs.evolve(self, names=names, items=codes, event_starts=starts, rows=rows)

    def take(self, sequences: Array) -> Database:
        """Only the sequences with these numbers, in this order. Codes stay as they are."""
        sequences = np.asarray(sequences, np.int64)
        events, sequence_starts = gather(self.sequence_starts, sequences)
        entries, event_starts = gather(self.event_starts, events)
        rows, columns = self.rows, self.columns
        if rows is not None:
            rows, old_rows = rows.take(sequences, entries, owners(event_starts[sequence_starts]))
            columns = {name: column[old_rows] for name, column in columns.items()}
        return attrs.evolve(
            self,
            items=self.items[entries],
            event_starts=usable(event_starts, np.int32),
            times=self.times[events],
            sequence_starts=usable(sequence_starts, np.int32),
            ids=[self.ids[number] for number in sequences.tolist()],
            columns=columns,
            rows=rows,
        )


def _as_column(values: Any, rows: int) -> Column:
    column = values if isinstance(values, Column) else Column.of(values)
    if len(column) != rows:
        raise InputError(f"A column has {len(column):,} values for {rows:,} rows.")
    return column


def _check_size(alphabet: int, *sizes: int) -> None:
    if alphabet > MAX_ALPHABET or max(sizes) > MAX_ENTRIES:
        raise InputError(
            f"The data is past the limits of {MAX_ENTRIES:,} rows and {MAX_ALPHABET:,} distinct "
            "items. Filter it, or split its sequences over a cluster."
        )


def _is_sorted(*keys: Array) -> bool:
    """Whether the rows ascend by the first key, then by the second, and so on."""
    undecided: Any = True
    for key in keys:
        if (undecided & (key[1:] < key[:-1])).any():
            return False
        undecided = undecided & (key[1:] == key[:-1])
    return True


def _rows_in_runs(continues: Mask) -> int:
    """How many rows lie in runs of two or more, given which rows continue the one before."""
    links = np.count_nonzero(continues)
    runs = links - np.count_nonzero(continues[1:] & continues[:-1])
    return int(links + runs)


def _ascends_within(values: Array, starts: Array, strictly: bool = True) -> bool:
    """Whether `starts` cuts all of `values` into ascending lists."""
    if not len(starts) or starts[0] != 0 or starts[-1] != len(values):
        return False
    if (starts[1:] < starts[:-1]).any():
        return False
    fine = np.ones(len(values) + 1, np.bool_)
    ascends = np.greater if strictly else np.greater_equal
    ascends(values[1:], values[:-1], out=fine[1:-1])
    fine[starts] = True
    return bool(fine.all())


def _flatten(sequences: Iterable[Any]) -> tuple[Array, list[Any]]:
    """Each sequence's number of events, and all the events."""
    events: list[Any] = []
    ends = [0]
    if _has_named_fields(type(sequences)):
        raise InputError(f"The sequences are a {type(sequences).__name__}, not a list. {_AS_TABLE}")
    for number, sequence in enumerate(sequences):
        if type(sequence) not in (list, tuple, np.ndarray):
            _check_sequence(sequence, number)
        events.extend(sequence)
        ends.append(len(events))
    return np.diff(ends), events


def _check_sequence(sequence: Any, number: int) -> None:
    if _has_named_fields(type(sequence)):
        raise InputError(
            f"Sequence {number} is a {type(sequence).__name__} with named fields, not a list of "
            f"events. {_AS_TABLE}"
        )
    if not _is_collection(sequence) or isinstance(sequence, Set):
        raise InputError(
            f"Sequence {number} is {sequence!r}, not a list of events. "
            'Write sequences as in [["a", ("b", "c")], ["a", "c"]].'
        )


def _refuse_records(events: list[Any], sequence: Array) -> None:
    """Going through a record would give its keys or all its fields as items."""
    if any(map(_has_named_fields, set(map(type, events)))):
        first = next(n for n, event in enumerate(events) if _has_named_fields(type(event)))
        raise InputError(
            f"Sequence {sequence[first]} holds a {type(events[first]).__name__} with named fields, "
            f"not an item or a collection of items. {_AS_TABLE}"
        )


def _has_named_fields(kind: type) -> bool:
    """Whether this is a mapping, a named tuple or a DataFrame."""
    return issubclass(kind, Mapping) or hasattr(kind, "_fields") or hasattr(kind, "columns")


def _is_collection(value: Any) -> bool:
    return hasattr(value, "__iter__") and not isinstance(value, (str, bytes))


def _item(name: Any, sequence: int) -> Any:
    if name is _EMPTY:
        return name
    if isinstance(name, str):
        return str(name)
    if isinstance(name, numbers.Integral) and not isinstance(name, bool):
        return int(name)
    if isinstance(name, float | np.floating) and np.isfinite(name):
        return float(name)
    raise InputError(f"Sequence {sequence} holds {name!r}. An item must be text or a number.")
