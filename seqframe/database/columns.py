"""Further columns of the source's rows, such as a price, a resource or a label."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, TypeAlias

import attrs
import numpy as np

from seqframe.arrays import Array, Codes, Counts, Mask, gather, offsets, owners, pair_keys

BLANK = -1
DIGITS = 12  # of the largest number in a column, so that sums of millions fit 64 bits

# What a part needs of a column: it declares `columns = {name: kind}`.
ColumnKind: TypeAlias = Literal["row numbers", "row labels", "sequence numbers", "sequence labels"]


class Numbers(NamedTuple):
    """Numbers that add up exactly: number `i` is `values[i] / scale`."""

    values: Counts
    scale: int


def as_seen(whole: Any, scale: int | None) -> Any:
    """A whole number over `scale`, or an array of them, as users see it: whole if that is 1."""
    return whole if whole is None or scale in (None, 1) else whole / scale


@attrs.frozen(eq=False)
class Column:
    """Value `i` is `labels[codes[i]]`, unless its code is `BLANK`.

    The `labels` are distinct and ascend. They are all integers, all floats or all text.
    """

    labels: Array
    codes: Codes

    @staticmethod
    def of(values: Iterable[Any]) -> Column:
        """From numbers or text, where None, NaN and "" are blank. Beside text, 7 is "7"."""
        if isinstance(values, list | tuple) and set(map(type, values)) in ({int}, {float}):
            values = np.array(values)
        if isinstance(values, np.ndarray) and values.dtype.kind in "iuf":
            present: Mask = ~np.isnan(values)
            filled = values[present]
        else:
            cells = [cell.item() if isinstance(cell, np.generic) else cell for cell in values]
            present = np.array([cell is not None and cell == cell != "" for cell in cells], bool)
            known = [cell for cell, is_there in zip(cells, present, strict=True) if is_there]
            numeric = all(type(cell) in (int, float) for cell in known)
            filled = np.array(known) if numeric else np.array([*map(str, known)], object)
        labels, places = np.unique(filled, return_inverse=True)
        codes = np.full(len(present), BLANK, np.int32)
        codes[present] = places
        return Column(labels, codes)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Array) -> Column:
        """Some of the values. The labels stay as they are."""
        return Column(self.labels, self.codes[rows])

    def tolist(self) -> list[Any]:
        """The values, with None for a blank."""
        labels = [*self.labels.tolist(), None]
        return [labels[code] for code in self.codes.tolist()]

    def numbers(self, digits: int = DIGITS) -> Numbers:
        """The numbers as they were written, to `digits` digits of the largest. A blank is 0.

        Whole numbers are never rounded.
        """
        largest = float(np.abs(self.labels).max(initial=0))
        most_places = digits - 1 - math.floor(math.log10(largest)) if largest else 0
        for places in range(max(most_places, 0) + 1):
            scaled = np.rint(self.labels * 10.0**places) if places else np.round(self.labels)
            if np.array_equal(scaled / 10.0**places, self.labels):
                break
        whole = np.append(scaled.astype(np.int64), 0)
        return Numbers(whole[self.codes], 10**places)


def as_lists(owner: Array, member: Array, lists: int) -> tuple[Array, Codes]:
    """From pairs in any order, the offsets of each owner's distinct members, and those in order."""
    keys = np.sort(pair_keys(owner, member))
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return offsets(np.bincount(keys >> 32, minlength=lists)), (keys & 0xFFFFFFFF).astype(np.int32)


@attrs.frozen(eq=False)
class Rows:
    """Where the source's rows went. A column has a value for each of them.

    Sequence `s` has the rows `sequence_starts[s]:sequence_starts[s + 1]`. Entry `i` of the
    database's `items` stands for the rows `entry_rows[entry_starts[i]:entry_starts[i + 1]]`: more
    than one if rows repeat an item within an event, or if it is the ancestor of several items.
    """

    sequence_starts: Counts
    entry_starts: Counts
    entry_rows: Codes

    @staticmethod
    def of(sequence_starts: Counts, entry: Array, row: Array, entries: int) -> Rows:
        """From pairs of an entry and one of its rows, in any order."""
        return Rows(sequence_starts, *as_lists(entry, row, entries))

    def __len__(self) -> int:
        return int(self.sequence_starts[-1])

    def moved(self, source: Array, target: Array, entries: int) -> Rows:
        """For new entries: each `target` entry gets the rows of its `source` entry."""
        places, starts = gather(self.entry_starts, source)
        entry = target[owners(starts)]
        return Rows.of(self.sequence_starts, entry, self.entry_rows[places], entries)

    def take(self, sequences: Array, entries: Array, entry_sequence: Array) -> tuple[Rows, Array]:
        """Only those of these sequences and of their entries, and the old number of each row.

        `entry_sequence` is each entry's place in `sequences`.
        """
        old_rows, sequence_starts = gather(self.sequence_starts, sequences)
        places, entry_starts = gather(self.entry_starts, entries)
        shifts = sequence_starts[:-1] - self.sequence_starts[:-1][sequences]
        entry_rows = self.entry_rows[places] + shifts[entry_sequence[owners(entry_starts)]]
        return Rows(sequence_starts, entry_starts, entry_rows.astype(np.int32)), old_rows
