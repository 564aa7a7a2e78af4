"""BackScan for a whole family, in one pass over the sequences that hold its prefix.

A *family* is the siblings that differ only in their last item. The elements before their last one
are their *stem*. An *insertion* is an item and a slot for it. The first sequence that holds a
sibling lists the insertions that it allows, as bits, and the others strike them out. A sibling
that has any left is absorbed. A *place* is an index into the database's items.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from seqframe import CODE, JOIN
from seqframe.arrays import Array, Codes, Counts, Mask
from seqframe.jit import bare_kernel, inlined
from seqframe.simd import at_least_64

u64 = np.uint64
BITS = 2048  # insertions for one family, nearest its end first; fewer only prunes less


class Data(NamedTuple):
    items: Codes
    sequence_starts: Codes  # as places
    event_ends: Codes  # by place; empty if no event has two items


class Scratch(NamedTuple):
    heads: Counts  # where each element starts among the prefix's steps
    earliest: Counts  # the place from which on each element may lie in the present sequence
    places: Codes
    met: Codes  # for each of `places`, its item's number and its bit
    # The insertions. Bit 0 stands for all that have none.
    bits: Array  # by slot, counted from the last, and by item
    listed: Counts  # each bit's index in `bits`; the first entry says how many there are
    allowed: Array  # by bit: whether the present sequence allows it within the stem
    # The siblings, numbered from 1. Number 0 stands for any other item.
    numbers: Codes  # by last item
    words: Counts  # how many words of bits its first sequence listed; 0 until then
    before: Array  # by word and sibling: what is left to insert before its last element,
    beside: Array  # and into that element


@bare_kernel
def scan(
    data: Data, scratch: Scratch, prefixes: Codes, holder_starts: Counts, holders: Codes,
    prefix: Codes, step: Codes, families: Array, absorbed: Mask,
) -> int:  # fmt: skip
    """Test each family, which is a range of rows. Returns how many items that took."""
    size, read = prefixes.shape[1], 0
    for family in range(len(families)):
        first, siblings = families[family, 0], families[family, 1] - families[family, 0]
        row, joins = prefix[first], step[first] >= JOIN
        steps, length = prefixes[row], 0
        for at in range(size):
            scratch.heads[length] = at
            length += steps[at] < JOIN
        scratch.heads[length] = size
        length -= joins
        for sibling in range(siblings):
            scratch.numbers[step[first + sibling] & CODE] = sibling + 1
            scratch.words[sibling + 1] = 0

        for done, holder in enumerate(holders[holder_starts[row] : holder_starts[row + 1]]):
            start, end = data.sequence_starts[holder], data.sequence_starts[holder + 1]
            read += end - start
            after = _first_instance(data, scratch, steps, length, np.int64(start))
            if joins:
                found = _beside(data, steps[scratch.heads[length] :], after, end, scratch.places)
            else:
                found = _last_items(data, scratch, after, end)
            if found:
                listing = _meet(data, scratch, found)
                _allow_periods(data, scratch, steps, length, listing, scratch.places[found:])
                _strike(data, scratch, found, listing)
            if done & (done - 1) == 0 and not _any_hopeful(scratch, siblings):
                break

        for sibling in range(siblings):
            scratch.numbers[step[first + sibling] & CODE] = 0
            absorbed[first + sibling] = _any_left(scratch, sibling + 1)
        for index in scratch.listed[1 : scratch.listed[0] + 1]:
            scratch.bits[index] = 0
        scratch.listed[0] = 0
    return read


@inlined
def _event_end(data: Data, place: int) -> int:
    return data.event_ends[u64(place)] if len(data.event_ends) else place + 1


@bare_kernel
def _holds(items: Codes, low: int, high: int, element: Codes) -> bool:
    """Whether `items[low:high]`, which lie in one event, include the element."""
    matched = 0
    while low < high and matched < len(element):
        matched += items[u64(low)] == element[u64(matched)] & CODE
        low += 1
    return matched == len(element)


@inlined
def _find(data: Data, steps: Codes, low: int, high: int, place: int, way: int) -> int:
    """From a place on, forwards or backwards, where the element `steps[low:high]` first starts."""
    while True:
        while data.items[u64(place)] != steps[u64(low)]:
            place += way
        if high == low + 1 or _holds(data.items, place, _event_end(data, place), steps[low:high]):
            return place
        place += way


@inlined
def _first_instance(data: Data, scratch: Scratch, steps: Codes, length: int, place: int) -> int:
    """Match the stem as early as can be, and return the place after it."""
    for i in range(u64(length)):
        scratch.earliest[i] = place
        low, high = scratch.heads[i], scratch.heads[i + u64(1)]
        place = _event_end(data, _find(data, steps, low, high, place, 1))
    scratch.earliest[length] = place
    return place


@inlined
def _last_items(data: Data, scratch: Scratch, low: int, high: int) -> int:
    """List the places of the siblings' last items in a range, and return how many there are."""
    found = 0
    for place in range(low, high):
        scratch.places[u64(found)] = place
        found += scratch.numbers[u64(data.items[u64(place)])] > 0
    return found


@inlined
def _beside(data: Data, element: Codes, low: int, high: int, places: Codes) -> int:
    """Likewise for the other items of those events that hold the element."""
    found = 0
    while low < high:
        end, matched = _event_end(data, low), 0
        if _holds(data.items, low, end, element):
            for place in range(low, end):
                own = matched < len(element) and data.items[place] == element[matched] & CODE
                places[found] = place
                matched += own
                found += not own
        low = end
    return found


@inlined
def _bit(scratch: Scratch, index: int) -> np.uint64:
    """An insertion's bit. It is given one if it has none, while they last."""
    if not scratch.bits[u64(index)] and scratch.listed[0] + 1 < BITS:
        scratch.listed[0] += 1
        scratch.bits[index] = scratch.listed[0]
        scratch.listed[scratch.listed[0]] = index
    return u64(scratch.bits[u64(index)])


@inlined
def _meet(data: Data, scratch: Scratch, found: int) -> bool:
    """Look up the items at the places. True if this is the first sequence of any sibling."""
    first = False
    for entry in range(found):
        item = data.items[u64(scratch.places[entry])]
        number = scratch.numbers[u64(item)]
        first |= scratch.words[u64(number)] == 0
        scratch.met[0, entry], scratch.met[1, entry] = number, _bit(scratch, item)
    return first


@inlined
def _allow_periods(
    data: Data, scratch: Scratch, steps: Codes, length: int, listing: bool, places: Codes
) -> None:
    """Allow the items of the stem's semi-maximum periods, which do not delay its end.

    From the last element back, each moves as late as it can. Its period is what lies before it.
    The element before can move only if its first item is in that period.
    """
    alphabet, latest, moves = len(scratch.numbers), scratch.earliest[length], False
    for i in range(length - 1, -1, -1):
        into = (2 * (length - i) - 1) * alphabet
        if into == len(scratch.bits):
            break
        low, high, earliest = scratch.heads[i], scratch.heads[i + 1], scratch.earliest[i]
        if len(data.event_ends):
            for place in places[: _beside(data, steps[low:high], earliest, latest, places)]:
                scratch.allowed[_bit(scratch, into + data.items[u64(place)])] = 1
        if moves:
            latest = _find(data, steps, low, high, latest - 1, -1)
        else:
            latest = scratch.earliest[i + 1] - 1
        while latest > earliest and _event_end(data, latest - 1) > latest:
            latest -= 1
        period = data.items[u64(earliest) : u64(latest)]
        if listing:
            for item in period:
                _bit(scratch, into + alphabet + item)
        previous = steps[scratch.heads[max(i - 1, 0)]]
        moves = _allow(period, scratch.bits[into + alphabet :], scratch.allowed, previous)


@inlined
def _allow(period: Codes, bits: Array, allowed: Array, sought: int) -> bool:
    """Allow the items of a period in one slot. True if the sought item is among them."""
    seen = False
    for at in range(len(period)):
        item = period[at]
        seen |= item == sought
        allowed[u64(bits[u64(item)])] = 1
    return seen


@inlined
def _strike(data: Data, scratch: Scratch, found: int, listing: bool) -> None:
    """Go on past the stem, and leave each sibling only what is allowed where it is met.

    An earlier item of its event may join its last element. That element may yet grow and so move,
    and therefore every event that holds it strikes, and not only the first.
    """
    words, numbers, bits = scratch.listed[0] // 64 + 1, scratch.met[0], scratch.met[1]
    for number in numbers[: found if listing else 0]:
        if not scratch.words[number]:
            scratch.words[number] = words
            for word in range(words):
                scratch.before[word, number] = ~u64(word == 0)
                scratch.beside[word, number] = ~u64(word == 0) if len(data.event_ends) else u64(0)
    for word in range(words):
        before, beside, end = at_least_64(scratch.allowed, u64(64 * word), np.uint8(1)), u64(0), 0
        for entry in range(found):
            number, bit = u64(numbers[entry]), bits[entry]
            if not len(data.event_ends):
                before |= beside
            else:
                if scratch.places[entry] >= end:
                    before, beside = before | beside, u64(0)
                    end = data.event_ends[scratch.places[entry]]
                scratch.beside[word, number] &= beside
            scratch.before[word, number] &= before
            beside |= u64(bit >> 6 == word) << u64(bit & 63)
    for bit in range(64 * words):
        scratch.allowed[bit] = 0


@bare_kernel
def _any_left(scratch: Scratch, number: int) -> bool:
    left = u64(0)
    for word in range(scratch.words[number]):
        left |= scratch.before[word, number] | scratch.beside[word, number]
    return left != 0


@inlined
def _any_hopeful(scratch: Scratch, siblings: int) -> bool:
    number = 1
    while number <= siblings and scratch.words[number] and not _any_left(scratch, number):
        number += 1
    return number <= siblings
