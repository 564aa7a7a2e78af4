"""What the indexes that find extensions share."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from seqframe import Holders, Run
from seqframe.arrays import Array, Codes, Counts, Mask, offsets, pair_keys

_PAST_ALL_KEYS = 2**62


class Found(NamedTuple):
    """Some patterns' extensions, in ascending order."""

    prefix: Array
    step: Array
    sequences: Array
    notes: dict[str, Array]
    tallied: int  # the extensions that were counted, frequent or not

    def only(self, chosen: Mask) -> Found:
        """Some of the extensions."""
        rows = np.flatnonzero(chosen)
        notes = {key: note[rows] for key, note in self.notes.items()}
        return Found(self.prefix[rows], self.step[rows], self.sequences[rows], notes, self.tallied)

    def look_up(self, prefix: Codes, step: Codes, *columns: Array) -> list[Array]:
        """Each column's value for each (prefix, step), or 0 for one that was not found."""
        known = np.append(pair_keys(self.prefix, self.step), _PAST_ALL_KEYS)
        asked = pair_keys(prefix, step)
        places = np.searchsorted(known, asked)
        places[known[places] != asked] = -1
        return [np.append(column, np.int32(0))[places] for column in columns]


def find_in_parts(
    run: Run, prefixes: int, room: Array, fill: Callable[[int], tuple[int, int, int]]
) -> tuple[list[Array], int]:
    """The rows that a kernel writes for all the prefixes, and how many extensions it counted.

    `fill(done)` goes on from that prefix until `room` is full. It returns how many prefixes are
    then done, how many columns it wrote, and how many extensions it counted.
    """
    parts = []
    done, size, tallied = fill(0)
    while done < prefixes:
        parts.append(room[:, :size].copy())
        run.check(2 * sum(part.nbytes for part in parts))
        done, size, counted = fill(done)
        tallied += counted
    return [np.concatenate(row) for row in zip(*parts, room[:, :size], strict=True)], tallied


def holders_of_ends(starts: Counts, opens: Array, ends: Array, sequence_of: Codes) -> Holders:
    """From each pattern's `ends`, of which `opens` marks the first in each sequence."""
    if opens.all():
        return Holders(starts, sequence_of.take(ends))
    return Holders(offsets(opens)[starts], sequence_of.take(ends[opens.astype(np.bool_)]))
