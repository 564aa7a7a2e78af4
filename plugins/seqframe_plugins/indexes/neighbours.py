"""Projections under a short max_gap, where only the next few items can extend an end.

A word of the text is `reach << 12 | slot`: a step can go to the next `reach` positions. So an end
costs one read of one small array. The neighbours of all a prefix's ends are first copied side by
side, and are then counted and handed to the extensions in loops that have no branches.
"""

from __future__ import annotations

from collections.abc import Callable

import attrs
import numpy as np

from seqframe import Run
from seqframe.arrays import Array, Codes, Word
from seqframe.jit import bare_kernel, inlined, prefetch
from seqframe.reach import Reach
from seqframe.simd import spread_4
from seqframe_plugins.indexes.slots import PADDING, Slots

u64: Callable[..., Word] = np.uint64
ZERO, ONE, FOUR, HALF, LOW = u64(0), u64(1), u64(4), u64(32), u64(0xFFFFFFFF)
SLOT_BITS, SLOT = u64(12), u64(4095)


@attrs.frozen(eq=False)
class Neighbours:
    """One run's text."""

    slots: Slots
    text: Array
    widest: int  # the largest reach

    @staticmethod
    def of(run: Run, items: Array) -> Neighbours:
        slots = Slots.of(run, items)
        text = slots.text.copy()
        return Neighbours(slots, text, _mark_reach(text, slots.positions, Reach.of(run).gap_end))

    def expand(
        self, run: Run, starts: Codes, sizes: Codes, entries: Array
    ) -> tuple[list[Codes], Array]:
        """The frequent extensions of patterns whose entries lie at `starts`, and their entries.

        An extension is described by its prefix, step, sequences, start and size.
        """
        least, alphabet = run.min_sequences, len(self.slots.item_of)
        most = np.minimum(sizes * np.int64(self.widest), len(self.text))
        total = int(most.sum())
        columns = min(total // least, alphabet * len(sizes)) + 1
        run.check(4 * total + 20 * columns)
        found, children = np.empty((5, columns), np.int32), np.empty(total + 1, np.uint32)
        near, tables = (
            np.empty(most.max() + PADDING, np.uint64),
            np.zeros((5, alphabet + 1), np.uint64),
        )
        tables[0] = np.arange(alphabet + 1)
        size = _expand(
            self.text,
            self.slots.item_of,
            starts,
            sizes,
            entries,
            least,
            self.widest,
            found,
            children,
            near,
            *tables,
        )
        return [row[:size].copy() for row in found], children


@bare_kernel
def _mark_reach(text: Array, positions: Array, gap_end: Codes) -> Word:
    widest = ZERO
    for event in range(u64(len(gap_end))):
        at, following = positions[event], positions[event + ONE]
        reach = u64(positions[u64(gap_end[event])] - following) * u64(following > at)
        text[at] |= reach << SLOT_BITS
        widest = max(widest, reach)
    return np.int64(widest)


@bare_kernel
def _expand(
    text: Array, item_of: Codes, starts: Codes, sizes: Codes, entries: Array, least: int,
    widest: int, found: Array, children: Array, near: Array,
    every: Array, seen: Array, last: Array, cursor: Array, chosen: Array,
) -> Word:  # fmt: skip
    """`seen` holds a slot's ends in its high half and its sequences in the low."""
    size = written = ZERO
    spare = u64(len(children) - 1)  # takes the unwanted entries, which saves a branch
    for slot in range(len(cursor)):
        cursor[slot] = spare
    for prefix in range(len(starts)):
        count = _gather(text, entries, u64(starts[prefix]), u64(sizes[prefix]), u64(widest), near)
        for at in range(count):
            word = near[at]
            slot, sequence = word & SLOT, (word & LOW) >> SLOT_BITS
            opens = u64(last[slot] != sequence)
            seen[slot] += (ONE << HALF) + opens
            last[slot] = sequence
            near[at] = word & (~LOW | SLOT) | opens << u64(31)

        frequent = ZERO
        for word in near[:count] if count < u64(len(item_of)) else every[: len(item_of)]:
            slot = word & SLOT
            chosen[frequent] = slot << u64(52) | seen[slot] >> HALF << u64(20) | seen[slot] & LOW
            frequent += u64(seen[slot] & LOW >= u64(least))
            seen[slot] = last[slot] = 0
        if not frequent:
            continue

        _sort(chosen, frequent)
        for word in chosen[:frequent]:
            slot, ends = word >> u64(52), word >> u64(20) & LOW
            found[0, size], found[1, size] = prefix, item_of[slot]
            found[2, size], found[3, size], found[4, size] = word & u64(0xFFFFF), written, ends
            cursor[slot] = written
            size, written = size + ONE, written + ends
        for at in range(count):
            slot = near[at] & SLOT
            place = cursor[slot]
            children[place] = near[at] >> u64(31)
            cursor[slot] = place + u64(place != spare)
        for word in chosen[:frequent]:
            cursor[word >> u64(52)] = spare
    return np.int64(size)


@inlined
def _gather(
    text: Array, entries: Array, first: Word, size: Word, widest: Word, near: Array
) -> Word:
    """Copy what the ends reach, each position once, as `position << 32 | sequence << 12 | slot`."""
    count = sequence = done = ZERO
    for row in range(first, first + size):
        entry = entries[row]
        prefetch(text, u64(entries[min(row + u64(24), u64(len(entries) - 1))] >> ONE))
        sequence += u64(entry & ONE) << SLOT_BITS
        at = u64(entry >> ONE) + ONE
        stop = at + (text[at - ONE] >> SLOT_BITS)
        at, done = max(at, done), stop
        spread_4(near, count, text, at, SLOT, at << HALF | sequence)
        lane = FOUR
        while lane < widest:
            spread_4(near, count + lane, text, at + lane, SLOT, at + lane << HALF | sequence)
            lane += FOUR
        count += stop - at
    return count


@inlined
def _sort(words: Array, count: Word) -> None:
    for place in range(ONE, count):
        word = words[place]
        while place and words[place - ONE] > word:
            words[place] = words[place - ONE]
            place -= ONE
        words[place] = word
