"""Kernels on the bitsets of what can follow each position of a text of `Slots`.

Steps come in one or two *kinds*: 0 starts an element and 1 joins one. From position `p`, a step of
kind `k` can go to the positions `ranges[k, p] = stop << 32 | begin`, and
`follows[k * words + slot // 64, p]` has bit `slot % 64` set if that slot is among them.

Where the text is that of `stretches.py`, `follows` has a third table, `JOINS_ANY`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from seqframe.arrays import Array, Codes, Counts, Word
from seqframe.batch import CODE, JOIN
from seqframe.jit import bare_kernel, inlined, lowest_bit, prefetch
from seqframe.simd import (
    add_bits,
    add_where,
    at_least_64,
    bit_counters,
    bit_sums,
    equal_32,
    having_16,
    store_counters,
)
from seqframe_plugins.shared.words import HALF, LOW, ONE, ZERO, u64

u32: Callable[..., Word] = np.uint32
SIX, BIT = u64(6), u64(63)  # A slot is bit `slot & BIT` of word `slot >> SIX`.
BYTE = u64(255)
JOINS_ANY = u64(2)  # what can join a position's item, there or later in its sequence
LEAST_BLOCK, BLOCKS = u64(16), u64(8)  # Weighing may give up after each block of a prefix's ends.


class Weighing(NamedTuple):
    """Weights in units of `1 << shift`, rounded up, so that any sum of them fits 32 bits."""

    units: Array  # by sequence
    sequence_of: Codes  # by position
    shift: int
    threshold: int  # the least weight of a frequent extension
    held: Counts  # for each prefix, at least the weight of its sequences
    sums: Array  # scratch space for one word's 64 sums


@bare_kernel
def look_ahead(
    text: Array, positions: Array, after: Codes, gap_end: Codes, low: int, high: int, kind: int,
    ranges: Array, follows: Array, held: Array, present: Array,
) -> None:  # fmt: skip
    """Fill in `ranges` and `follows` for the events `low:high`, with one sliding window."""
    begin = stop = u64(positions[low])
    for event in range(u64(low), u64(high)):
        for at in range(u64(positions[event]), u64(positions[event + ONE])):
            first = at + ONE if kind else u64(positions[u64(after[event])])
            end = max(first, u64(positions[event + ONE if kind else u64(gap_end[event])]))
            ranges[kind, at] = end << HALF | first
            while stop < end:
                held[text[stop]] += 1
                present[text[stop] >> SIX] |= ONE << (text[stop] & BIT)
                stop += ONE
            while begin < first:
                held[text[begin]] -= 1
                present[text[begin] >> SIX] ^= u64(held[text[begin]] == 0) << (text[begin] & BIT)
                begin += ONE
            for word in range(len(present)):
                follows[u64(kind * len(present) + word), at] = present[word]


@bare_kernel
def tally(
    follows: Array, item_of: Codes, slot_of: Codes, partners: Array, starts: Counts,
    entries: Array, active: Array, last: Codes, least: int, found: Array, inherited: Array,
    small: Array, totals: Array, weighing: Weighing | None, done: int,
) -> tuple[int, Word, Word]:  # fmt: skip
    """Fill `found` with the (prefix, step, sequences) seen in `least` sequences or more.

    It is a `fill` for `find_in_parts`. Only the words set in `active[prefix]` are read, and
    `inherited[prefix]` gets those that held a frequent item. With `weighing`, the extensions that
    are too light are left out, and a fourth row gets the others' weights, in its units. In
    stretches, only the bitset `partners[slot]` may join a prefix whose `last` step adds that slot.
    """
    words, size, tallied = u64((len(item_of) + 63) // 64), ZERO, ZERO
    tables = u64(len(follows)) // words if words else ZERO
    for prefix in range(done, len(starts) - 1):
        if size + u64(64 * len(follows)) > u64(found.shape[1]):
            return prefix, np.int64(size), np.int64(tallied)
        first, end, lowest, useful = u64(starts[prefix]), u64(starts[prefix + 1]), size, ZERO
        for kind in range(min(tables, JOINS_ANY) if end - first >= u64(least) else ZERO):
            pending, table = active[prefix], _table_of(kind, last[prefix], tables)
            while pending:
                word = lowest_bit(pending)
                pending &= pending - ONE
                bitsets, wanted = follows[table * words + word], ~ZERO
                if kind and len(partners):
                    wanted = partners[u64(slot_of[u64(last[prefix] & CODE)]), word]
                    if not wanted:
                        continue
                tallied += min(u64(64), u64(len(item_of)) - (word << SIX))
                if weighing is not None:
                    wanted &= _heavy(bitsets, entries, first, end, weighing, weighing.held[prefix])
                    if not wanted:
                        continue
                few = end - first <= BYTE
                if few:
                    _count_few(bitsets, entries, first, end, u64(least), small)
                else:
                    _count_many(bitsets, entries, first, end, u64(least), small, totals)
                frequent = wanted & at_least_64(small, ZERO, np.uint8(min(least, 255)))
                useful |= u64(frequent != 0) << word
                while frequent:
                    bit = lowest_bit(frequent)
                    frequent &= frequent - ONE
                    step, place = item_of[word << SIX | bit] + np.int64(kind) * JOIN, size
                    while place > lowest and found[1, place - ONE] > step:
                        for row in range(1, 3 if weighing is None else 4):
                            found[row, place] = found[row, place - ONE]
                        place -= ONE
                    found[0, size], found[1, place] = prefix, step
                    found[2, place] = small[bit] if few else totals[bit]
                    if weighing is not None:
                        found[3, place] = weighing.sums[bit]
                    size += ONE
        inherited[prefix] = useful
    return len(starts) - 1, np.int64(size), np.int64(tallied)


@inlined
def _table_of(kind: Word, last: int, tables: Word) -> Word:
    """The table of `follows` for the steps of one kind, after a pattern with this last step."""
    return JOINS_ANY if kind and tables > JOINS_ANY and last < JOIN else u64(kind)


@inlined
def _heavy(
    bitsets: Array, entries: Array, first: Word, end: Word, weighing: Weighing, held: int
) -> Word:
    """The bits whose sequences may reach the threshold. It gives up once none can."""
    sums, shift, threshold = bit_sums(), u64(weighing.shift), u64(weighing.threshold)
    block = max(LEAST_BLOCK, (end - first) // BLOCKS)
    rounding = (ONE << shift) - ONE
    seen, unread = ZERO, u64(held)
    while first < end:
        stop, units = min(first + block, end), u32(0)
        for row in range(first, stop):
            entry = u64(entries[row])
            units = weighing.units[u64(weighing.sequence_of[entry >> ONE])]
            seen &= (entry & ONE) - ONE
            add_where(sums, bitsets[entry >> ONE] & ~seen, units)
            seen |= bitsets[entry >> ONE]
            unread -= ((u64(units) << shift) - rounding * u64(units != 0)) * (entry & ONE)
        store_counters(sums, weighing.sums)
        first, best = stop, u32(0)
        for bit in range(64):
            best = max(best, weighing.sums[bit])
        # The last sequence that was read may have ends in the next block.
        to_come = unread + (u64(units) << shift) if first < end else ZERO
        if (u64(best) << shift) + to_come < threshold:
            return ZERO
    heavy = ZERO
    for bit in range(64):
        heavy |= u64(u64(weighing.sums[bit]) << shift >= threshold) << u64(bit)
    return heavy


@inlined
def _add(
    counters: Array, bitsets: Array, entries: Array, first: Word, end: Word, seen: Word
) -> Word:
    """Count these entries' bits, each once a sequence. `seen` carries over to the next call."""
    for row in range(first, end):
        entry = u64(entries[row])
        seen &= (entry & ONE) - ONE
        add_bits(counters, bitsets[entry >> ONE] & ~seen)
        seen |= bitsets[entry >> ONE]
    return seen


@inlined
def _count_few(
    bitsets: Array, entries: Array, first: Word, end: Word, least: Word, small: Array
) -> None:
    """Count up to 255 entries into `small`, but give up if no bit can reach `least` any more."""
    counters, lead = bit_counters(), u64(4) + (least >> u64(3))
    stop, seen = end - least + lead if least > u64(3) * lead else end, ZERO
    while True:
        seen = _add(counters, bitsets, entries, first, stop, seen)
        store_counters(counters, small)
        if stop == end or not at_least_64(small, ZERO, np.uint8(lead)):
            break
        first, stop = stop, end


@inlined
def _count_many(
    bitsets: Array, entries: Array, first: Word, end: Word, least: Word, small: Array,
    totals: Array,
) -> None:  # fmt: skip
    """Likewise into `totals`, leaving 255 in `small` where they reach `least`, and else 0."""
    seen, best = ZERO, np.uint32(0)
    for bit in range(64):
        totals[bit] = 0
    while first < end and u64(best) + end - first >= least:
        counters = bit_counters()
        seen = _add(counters, bitsets, entries, first, min(first + BYTE, end), seen)
        store_counters(counters, small)
        first += BYTE
        for bit in range(64):
            totals[bit] += small[bit]
            best = max(best, totals[bit])
    for bit in range(64):
        small[bit] = 255 * (totals[bit] >= least)


@bare_kernel
def project(
    text: Array, ranges: Array, follows: Array, words: int, slot_of: Codes, most: Counts,
    first_only: bool, starts: Counts, entries: Array, last: Codes | None, prefix: Codes,
    step: Codes, done: int, child_starts: Counts, children: Array, gathered: Array, holder: Codes,
) -> Word:  # fmt: skip
    """Append the entries of each (prefix, step) from `done` on, while `most[slot]` more fit.

    Returns how many are done. `gathered` caches, for the entries of the prefix `holder[row]`, the
    rows of `follows`, then those of `ranges`, then the entries' sequences. Each prefix's `last`
    step is given only in stretches.
    """
    size = u64(child_starts[done])
    for child in range(done, len(prefix)):
        slot, kind = u64(slot_of[u64(step[child] & CODE)]), u64(step[child] >= JOIN)
        if size + u64(most[slot]) > u64(len(children)):
            return child
        parent, bit = prefix[child], ONE << (slot & BIT)
        table = kind if last is None else _table_of(kind, last[parent], JOINS_ANY + ONE)
        range_kind = kind if last is None else ZERO
        row, range_row = table * u64(words) + (slot >> SIX), u64(len(follows)) + range_kind
        ends = entries[starts[parent] : starts[parent + 1]]
        bitsets, reach, owners = gathered[row], gathered[range_row], gathered[-1]
        if holder[row] != parent:
            holder[row] = parent
            for number in range(u64(len(ends))):
                # In stretches, a sequence's first end reaches all the elements that any does.
                wanted = ~ZERO if last is None else ZERO - (ends[number] & ONE | kind)
                bitsets[number] = follows[row, ends[number] >> ONE] & wanted
        if (last is not None or not first_only) and holder[range_row] != parent:
            holder[range_row], owner = parent, ZERO
            for number in range(u64(len(ends))):
                owner += ends[number] & ONE
                prefetch(text, (ends[number] >> ONE) + ONE)
                reach[number], owners[number] = ranges[range_kind, ends[number] >> ONE], owner
        block = at = owner = ZERO
        while block < u64(len(ends)):
            chosen = _having(bitsets, block, u64(len(ends)) - block, bit)
            while chosen:
                number = block + lowest_bit(chosen)
                chosen &= chosen - ONE
                if first_only and (last is None or not kind):  # the first end of a new element
                    begin = (ends[number] >> ONE) + ONE if last is None else reach[number] & LOW
                    children[size] = _next_holding(text, begin, slot, last is not None) << ONE | ONE
                    size += ONE
                elif last is None:  # every end within reach
                    at, stop = max(at, reach[number] & LOW), reach[number] >> HALF
                    while at < stop:
                        width = min(stop - at, HALF)
                        hits = equal_32(text, at, np.uint16(slot)) & ((ONE << width) - ONE)
                        while hits:
                            opens = u64(owners[number] != owner)
                            children[size] = (at + lowest_bit(hits)) << ONE | opens
                            size, owner, hits = size + ONE, owners[number], hits & (hits - ONE)
                        at += width
                else:  # an end in each stretch in which the item joins
                    at = u64(ends[number] >> ONE)
                    stop = reach[number] >> HALF if table == JOINS_ANY else at + ONE
                    while at < stop:
                        stretch = ranges[1, at]
                        if follows[u64(words) + (slot >> SIX), at] & bit:
                            at = max(at, _next_holding(text, stretch & LOW, slot, False))
                            children[size] = at << ONE | u64(owners[number] != owner)
                            size, owner = size + ONE, owners[number]
                        at = stretch >> HALF
            block += u64(64)
        child_starts[child + 1] = size
    return len(prefix)


@bare_kernel
def sum_weights(
    follows: Array, slot_of: Codes, sequence_of: Codes, weights: Counts, starts: Counts,
    entries: Array, last: Codes, words: int, prefix: Codes, step: Codes, sums: Counts,
    gathered: Array, holder: Codes,
) -> None:  # fmt: skip
    """Add up the weights of the sequences that hold each (prefix, step).

    `gathered` caches, for the ends of the prefix `holder[row]` that have any weight, the rows of
    `follows` with each bit once a sequence, and then those ends' entries and their weights.
    """
    tables = u64(len(follows) // words)
    ends, own_weights, count = gathered[-2], gathered[-1], ZERO
    for child in range(len(prefix)):
        parent, slot = prefix[child], slot_of[u64(step[child] & CODE)]
        row = _table_of(u64(step[child] >= JOIN), last[parent], tables) * u64(words)
        row += u64(slot) >> SIX
        if slot < 0 or row >= u64(len(follows)):
            continue
        if holder[-1] != parent:
            holder[-1], count = parent, ZERO
            for at in range(u64(starts[parent]), u64(starts[parent + 1])):
                weight = weights[u64(sequence_of[entries[at] >> ONE])]
                ends[count], own_weights[count] = entries[at], weight
                count += u64(weight != 0)
        bitsets = gathered[row]
        if holder[row] != parent:
            holder[row], seen = parent, ZERO
            for at in range(count):
                seen &= (ends[at] & ONE) - ONE
                bitsets[at] = follows[row, ends[at] >> ONE] & ~seen
                seen |= bitsets[at]
        bit, total = ONE << (u64(slot) & BIT), ZERO
        for at in range(count):
            total += own_weights[at] if bitsets[at] & bit else ZERO
        sums[child] = total


@inlined
def _having(bitsets: Array, block: Word, count: Word, bit: Word) -> Word:
    """Which of the `count` bitsets from `block` on, but at most 64, have this bit."""
    chosen = having_16(bitsets, block, bit)
    if count > u64(16):
        for lane in range(16, 64, 16):
            chosen |= having_16(bitsets, block + u64(lane), bit) << u64(lane)
    return chosen & (~ZERO >> u64(64) - min(count, u64(64)))


@inlined
def _next_holding(text: Array, at: Word, slot: Word, far: bool) -> Word:
    """The first position from `at` on that holds the slot. There must be one.

    Stretches put the next element `far` away, so the search for it takes steps twice as long.
    """
    hits = _holding(text, at, slot, far)
    while not hits:
        at += HALF << u64(far)
        hits = _holding(text, at, slot, far)
    return at + lowest_bit(hits)


@inlined
def _holding(text: Array, at: Word, slot: Word, far: bool) -> Word:
    """Which of the 32 positions from `at` on, or if `far` of the 64, hold the slot."""
    further = equal_32(text, at + HALF, np.uint16(slot)) if far else ZERO
    return equal_32(text, at, np.uint16(slot)) | further << HALF
