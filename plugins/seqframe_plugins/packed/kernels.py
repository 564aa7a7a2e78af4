"""Kernels that count and project a text of `Slots` in one go, in loops that have no branches.

What a prefix's ends reach is first copied side by side, as words
`position << 38 | opens << 37 | sequence << 12 | slot`. Under max_gap, the text's spare four bits
say how many positions each one reaches. Without it, an entry's high half says where its sequence
stops, and the extensions get a text of their own, with only the frequent items.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from seqframe.arrays import Array, Codes, Counts, Word
from seqframe.jit import bare_kernel, inlined, prefetch
from seqframe.simd import spread_4

u64: Callable[..., Word] = np.uint64
ZERO, ONE, FOUR, HALF, LOW = u64(0), u64(1), u64(4), u64(32), u64(0xFFFFFFFF)
SLOT_BITS, SLOT = u64(12), u64(4095)
SEQUENCE, OPENS, POSITION = u64((2**25 - 1) << 12), u64(37), u64(38)
FIELD_BITS, FIELD = u64(26), u64(2**26 - 1)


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
    spare = u64(len(children) - 1)  # takes the unwanted entries, which saves a branch
    for slot in range(len(cursor)):
        cursor[slot] = spare
    for prefix in range(len(starts)):
        count = _gather(text, entries, u64(starts[prefix]), u64(sizes[prefix]), widest, near)
        if weighing is not None:
            _gather_weights(entries, u64(starts[prefix]), u64(sizes[prefix]), widest, weighing)
        for at in range(count):
            slot, sequence = near[at] & SLOT, near[at] & SEQUENCE
            opens = u64(last[slot] != sequence)
            seen[slot] += (ONE << HALF) + opens
            last[slot] = sequence
            near[at] |= opens << OPENS
            if weighing is not None:
                weighing.sums[slot] += weighing.own[sequence >> SLOT_BITS] * np.int64(opens)

        frequent = ZERO
        for word in near[:count] if count < u64(len(item_of)) else every[: len(item_of)]:
            slot = word & SLOT
            chosen[frequent] = _pack(slot, seen[slot] >> HALF, seen[slot] & LOW)
            tallied += u64(seen[slot] != ZERO)
            enough = seen[slot] & LOW >= u64(least)
            if weighing is not None:
                enough &= weighing.sums[slot] >= weighing.threshold
                if enough:
                    weighing.kept[slot] = weighing.sums[slot]
                weighing.sums[slot] = 0
            frequent += u64(enough)
            seen[slot] = last[slot] = 0
        if not frequent:
            continue

        _sort(chosen, frequent)
        for word in chosen[:frequent]:
            slot = word >> FIELD_BITS >> FIELD_BITS
            ends = (word if widest < 0 else word >> FIELD_BITS) & FIELD
            found[0, size], found[1, size] = prefix, item_of[slot]
            found[2, size], found[3, size], found[4, size] = word & FIELD, written, ends
            if weighing is not None:
                weighing.found[size] = weighing.kept[slot]
            cursor[slot] = written
            size, written = size + ONE, written + ends
        if widest < 0:
            if len(owners):
                _hand_out_owners(near, count, cursor, spare, owners[starts[prefix] :], child_owners)
                for column in range(size - frequent, size):
                    slot = chosen[column + frequent - size] >> FIELD_BITS >> FIELD_BITS
                    cursor[slot] = found[3, column]
            copied = _hand_out_suffixes(near, count, cursor, spare, children, copy, copied)
        else:
            _hand_out_ends(near, count, cursor, spare, children)
        for word in chosen[:frequent]:
            cursor[word >> FIELD_BITS >> FIELD_BITS] = spare
    return np.int64(size), np.int64(tallied)


@inlined
def _pack(slot: Word, ends: Word, sequences: Word) -> Word:
    """One word that sorts by slot."""
    return (slot << FIELD_BITS | ends) << FIELD_BITS | sequences


@inlined
def _gather(text: Array, entries: Array, first: Word, size: Word, widest: int, near: Array) -> Word:
    """Copy what the ends reach, each position once. Returns how many that is."""
    count = sequence = done = ZERO
    for row in range(first, first + size):
        entry = u64(entries[row])
        prefetch(text, (entries[min(row + u64(24), u64(len(entries) - 1))] & LOW) >> ONE)
        sequence += (entry & ONE) << SLOT_BITS
        at = ((entry & LOW) >> ONE) + ONE
        if widest < 0:
            stop = entry >> HALF
            lanes = max(stop - at, u64(8))
        else:
            stop, lanes = at + (text[at - ONE] >> SLOT_BITS), u64(widest)
            at, done = max(at, done), stop
        lane = ZERO
        while lane < lanes:
            word = at + lane << POSITION | sequence
            spread_4(near, count + lane, text, at + lane, SLOT, word)
            lane += FOUR
        count += stop - at
    return count


@inlined
def _gather_weights(
    entries: Array, first: Word, size: Word, widest: int, weighing: Weighing
) -> None:
    """The weight of each sequence, by the number that `_gather` gives it."""
    sequence = ZERO
    for row in range(first, first + size):
        entry = u64(entries[row])
        sequence += entry & ONE
        owner = weighing.sequence_of[row if widest < 0 else entry >> ONE]
        weighing.own[sequence] = weighing.weights[u64(owner)]


@inlined
def _hand_out_ends(near: Array, count: Word, cursor: Array, spare: Word, children: Array) -> None:
    for at in range(count):
        slot = near[at] & SLOT
        place = cursor[slot]
        children[place] = near[at] >> OPENS
        cursor[slot] = place + u64(place != spare)


@inlined
def _hand_out_owners(
    near: Array, count: Word, cursor: Array, spare: Word, owners: Codes, child_owners: Codes
) -> None:
    """In the order of `_hand_out_suffixes`. Each of the prefix's entries is one sequence."""
    while count:
        count -= ONE
        word = near[count]
        place = cursor[word & SLOT]
        take = u64(place != spare) & word >> OPENS
        child_owners[place if take else spare] = owners[((word & SEQUENCE) >> SLOT_BITS) - ONE]
        cursor[word & SLOT] = place + take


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


@inlined
def _hand_out_suffixes(
    near: Array, count: Word, cursor: Array, spare: Word, children: Array, copy: Array, free: Word
) -> Word:
    """Backwards, so that a suffix's stop is known first. The copy grows downwards from `free`."""
    stop = following = ZERO
    while count:
        count -= ONE
        word = near[count]
        slot, sequence = word & SLOT, word & SEQUENCE
        stop, following = stop if sequence == following else free << HALF, sequence
        place = cursor[slot]
        wanted = u64(place != spare)
        take = wanted & word >> OPENS
        copy[free - ONE] = slot
        children[place if take else spare] = stop | free - ONE << ONE | ONE
        cursor[slot] = place + take
        free -= wanted
    return free


@inlined
def _sort(words: Array, count: Word) -> None:
    for place in range(ONE, count):
        word = words[place]
        while place and words[place - ONE] > word:
            words[place] = words[place - ONE]
            place -= ONE
        words[place] = word
