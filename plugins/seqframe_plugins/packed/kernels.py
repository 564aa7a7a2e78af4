"""Kernels that count and project a text of `Slots` in one go, in loops that have no branches.

What a prefix's ends reach is first copied side by side, as words
`position << 38 | opens << 37 | sequence << 12 | slot`. Under max_gap, the text's spare four bits
say how many positions each one reaches. Without it, an entry's high half says where its sequence
stops, and the extensions get a text of their own, with only the frequent items.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from seqframe.arrays import Array, Codes, Counts, Word
from seqframe.jit import bare_kernel, inlined, prefetch, select
from seqframe.simd import spread_4
from seqframe_plugins.shared.slots import SLOT
from seqframe_plugins.shared.sorting import sort
from seqframe_plugins.shared.words import HALF, LOW, ONE, ZERO, u64

FOUR, EIGHT = u64(4), u64(8)
AHEAD = u64(24)  # entries, whose text is fetched early. Arrays of entries are padded for it.
SLOT_BITS = u64(12)
SEQUENCE, OPENS, POSITION = u64((2**25 - 1) << 12), u64(37), u64(38)


class Weighing(NamedTuple):
    """What it takes to leave out the extensions that are too light."""

    weights: Counts  # by sequence
    sequence_of: Codes  # by entry, or under max_gap by position
    threshold: int
    found: Counts  # gets each frequent extension's weight
    own: Counts  # scratch space: the weights of one prefix's sequences, from place 1 on
    sums: Counts  # scratch space: a zero for each slot
    kept: Counts  # scratch space: each slot's sum, once `sums` is cleared


@bare_kernel
def mark_reach(text: Array, positions: Array, gap_end: Codes) -> Word:
    """Write each position's reach into the text, and return the largest."""
    widest = ZERO
    for event in range(u64(len(gap_end))):
        at, following = positions[event], positions[event + ONE]
        reach = u64(positions[u64(gap_end[event])] - following) * u64(following > at)
        text[at] |= reach << SLOT_BITS
        widest = max(widest, reach)
    return np.int64(widest)


@bare_kernel
def measure(starts: Codes, sizes: Codes, entries: Array, lengths: Counts) -> None:
    """The total length of each pattern's suffixes, without max_gap."""
    for prefix in range(len(starts)):
        total = ZERO
        for entry in entries[starts[prefix] : starts[prefix] + sizes[prefix]]:
            total += (entry >> HALF) - ((entry & LOW) >> ONE)
        lengths[prefix] = total


@bare_kernel
def expand(
    text: Array, item_of: Codes, starts: Codes, sizes: Codes, entries: Array, least: int,
    widest: int, found: Array, children: Array, copy: Array, owners: Codes, child_owners: Codes,
    near: Array, weighing: Weighing | None,
    every: Array, seen: Array, last: Array, cursor: Array, chosen: Array,
) -> tuple[Word, Word]:  # fmt: skip
    """Fill `found` with each frequent extension's prefix, step, sequences, start and size.

    Their entries go to `children`. Without max_gap (`widest` is -1) their text goes to `copy`. The
    rest is scratch space; `seen` holds a slot's ends in its high half and its sequences in the low.
    Unless `owners` is empty, `child_owners` gets each of those entries' sequences.
    Returns how many extensions are frequent, and how many were met.
    """
    size, tallied, written, copied = ZERO, ZERO, ZERO, u64(len(copy) - 64)
    for prefix in range(len(starts)):
        first, ends = u64(starts[prefix]), u64(sizes[prefix])
        if widest < 0:
            count = _gather_suffixes(text, entries, first, ends, near)
        else:
            count = _gather_reach(text, entries, first, ends, u64(widest), near)
        if weighing is not None:
            _gather_weights(entries, first, ends, widest, weighing)

        for at in range(count):
            word = near[at]
            slot, sequence = word & SLOT, word & SEQUENCE
            opens = u64(last[slot] != sequence)
            seen[slot] += (ONE << HALF) + opens
            last[slot] = sequence
            near[at] = word | opens << OPENS
            if weighing is not None:
                weighing.sums[slot] += weighing.own[sequence >> SLOT_BITS] * np.int64(opens)

        frequent = ZERO
        for word in near[:count] if count < u64(len(item_of)) else every[: len(item_of)]:
            slot = word & SLOT
            enough = seen[slot] & LOW >= u64(least)
            if weighing is not None:
                enough &= weighing.sums[slot] >= weighing.threshold
                if enough:
                    weighing.kept[slot] = weighing.sums[slot]
                weighing.sums[slot] = 0
            if enough:
                chosen[frequent], cursor[slot] = slot, seen[slot]
                frequent += ONE
            tallied += u64(seen[slot] != ZERO)
            seen[slot] = last[slot] = 0
        if not frequent:
            continue

        sort(chosen, np.int64(frequent))
        before = written
        for slot in chosen[:frequent]:
            sequences = cursor[slot] & LOW
            ends = sequences if widest < 0 else cursor[slot] >> HALF
            found[0, size], found[1, size] = prefix, item_of[slot]
            found[2, size], found[3, size], found[4, size] = sequences, written, ends
            if weighing is not None:
                weighing.found[size] = weighing.kept[slot]
            cursor[slot], seen[slot] = written, ONE
            size, written = size + ONE, written + ends
        if widest < 0 or (written - before) * FOUR < count:
            count = _keep_wanted(near, count, seen)
        if widest < 0:
            own = owners[first:]
            copied = _hand_out_suffixes(
                near, count, cursor, children, copy, copied, own, child_owners
            )
        else:
            _hand_out_ends(near, count, seen, cursor, children)
        for slot in chosen[:frequent]:
            seen[slot] = ZERO
    return np.int64(size), np.int64(tallied)


@inlined
def _gather_suffixes(text: Array, entries: Array, first: Word, size: Word, near: Array) -> Word:
    """Copy what follows each end, eight items at a time. Returns how many that is."""
    count = sequence = ZERO
    for row in range(first, first + size):
        prefetch(text, (entries[row + AHEAD] & LOW) >> ONE)
        entry = u64(entries[row])
        sequence += ONE << SLOT_BITS
        at, stop = ((entry & LOW) >> ONE) + ONE, entry >> HALF
        into = count
        count += stop - at
        while True:
            spread_4(near, into, text, at, SLOT, sequence)
            spread_4(near, into + FOUR, text, at + FOUR, SLOT, sequence)
            into, at = into + EIGHT, at + EIGHT
            if at >= stop:
                break
    return count


@inlined
def _gather_reach(
    text: Array, entries: Array, first: Word, size: Word, widest: Word, near: Array
) -> Word:
    """Copy what the ends reach under max_gap, each position once. Returns how many that is."""
    count = sequence = done = ZERO
    for row in range(first, first + size):
        prefetch(text, u64(entries[row + AHEAD]) >> ONE)
        entry = u64(entries[row])
        sequence += (entry & ONE) << SLOT_BITS
        end = entry >> ONE
        at = max(end + ONE, done)
        done = end + ONE + (text[end] >> SLOT_BITS)
        word = at << POSITION | sequence
        spread_4(near, count, text, at, SLOT, word)
        lane = FOUR
        while lane < widest:
            spread_4(near, count + lane, text, at + lane, SLOT, word + (lane << POSITION))
            lane += FOUR
        count += done - at
    return count


@inlined
def _gather_weights(
    entries: Array, first: Word, size: Word, widest: int, weighing: Weighing
) -> None:
    """The weight of each sequence, by the number that it has in `near`."""
    sequence = ZERO
    for row in range(first, first + size):
        entry = u64(entries[row])
        sequence += entry & ONE
        owner = weighing.sequence_of[row if widest < 0 else entry >> ONE]
        weighing.own[sequence] = weighing.weights[u64(owner)]


@inlined
def _keep_wanted(near: Array, count: Word, wanted: Array) -> Word:
    """Drop the words whose slot has no 1 in `wanted`. In sparse data that is most of them."""
    kept = ZERO
    for at in range(count):
        word = near[at]
        near[kept] = word
        kept += wanted[word & SLOT]
    return kept


@inlined
def _hand_out_ends(near: Array, count: Word, wanted: Array, cursor: Array, children: Array) -> None:
    spare = u64(len(children) - 1)  # takes the unwanted words, which saves a branch
    for at in range(count):
        word = near[at]
        slot = word & SLOT
        place = cursor[slot]
        cursor[slot] = place + ONE
        children[select(wanted[slot] != ZERO, place, spare)] = word >> OPENS


@inlined
def _hand_out_suffixes(
    near: Array, count: Word, cursor: Array, children: Array, copy: Array, free: Word,
    owners: Codes, child_owners: Codes,
) -> Word:  # fmt: skip
    """Backwards, so that a suffix's stop is known first. The copy grows downwards from `free`."""
    spare = u64(len(children) - 1)  # takes what a sequence repeats, which saves a branch
    stop = following = ZERO
    while count:
        count -= ONE
        word = near[count]
        slot, sequence, opens = word & SLOT, word & SEQUENCE, word >> OPENS & ONE
        taken = cursor[slot]
        cursor[slot] = taken + opens
        stop = select(sequence == following, stop, free << HALF)
        following = sequence
        free -= ONE
        copy[free] = slot
        place = select(opens != ZERO, taken, spare)
        children[place] = stop | free << ONE | ONE
        if len(child_owners):  # Each of the prefix's entries is one sequence.
            child_owners[place] = owners[(sequence >> SLOT_BITS) - ONE]
    return free


@bare_kernel
def sum_weights(
    starts: Codes, sizes: Codes, entries: Array, sequence_of: Codes, by_entry: bool,
    weights: Counts, sums: Counts,
) -> None:  # fmt: skip
    """Add up the weights of each pattern's sequences, which go by entry or else by position."""
    for row in range(len(starts)):
        total: Any = 0
        for at in range(u64(starts[row]), u64(starts[row] + sizes[row])):
            entry = u64(entries[at])
            sequence = sequence_of[at if by_entry else entry >> ONE]
            total += weights[u64(sequence)] * np.int64(entry & ONE)
        sums[row] = total


@bare_kernel
def list_holders(
    starts: Codes, sizes: Codes, entries: Array, sequence_of: Codes, by_entry: bool,
    offsets: Counts, sequences: Codes,
) -> None:  # fmt: skip
    """Likewise list them, ascending. Without max_gap a pattern's entries may run either way."""
    size = ZERO
    for row in range(len(starts)):
        first, stop = u64(starts[row]), u64(starts[row] + sizes[row])
        backwards = by_entry and first < stop and sequence_of[first] > sequence_of[stop - ONE]
        for at in range(first, stop):
            entry = u64(entries[at])
            own = first + stop - ONE - at if backwards else at
            sequences[size] = sequence_of[own if by_entry else entry >> ONE]
            size += entry & ONE
        offsets[row + 1] = size
