"""Kernels on projected databases.

The *text* has one word per item, `event << 32 | item`, so it ascends, and ends with `END`. An
*entry* is one end of a pattern: `limit << 32 | position << 1 | opens`. `position` is that of the
pattern's last item in the text, `limit` is the first event that max_span or the sequence's end
rules out, and `opens` marks the pattern's first entry in a sequence. A kernel's last arguments are
scratch space: zeros, one for each item and one more.

Where a scheme's occurrences are tallied, `opens` marks the end of each of those instead. An entry
belongs to the last *group* that was opened. Minimal spans count like sequences: an item counts once
in each group. Disjoint occurrences queue: an item takes the oldest group that it has not yet had.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from seqframe.arrays import Array, Codes, Counts, Mask, Word
from seqframe.batch import CODE, JOIN
from seqframe.jit import bare_kernel, inlined, prefetch
from seqframe_plugins.shared.sorting import sort
from seqframe_plugins.shared.words import HALF, LOW, ONE, ZERO, u64

END = u64(2**64 - 1)


class Rules(NamedTuple):
    """The tables of `Reach` that a run needs. The others are empty."""

    after: Codes
    gap_end: Codes
    window_start: Codes
    window_end: Codes
    alphabet: int
    together: bool  # whether an element can hold several items
    first_only: bool  # whether the first end in each sequence or group is all that is needed
    hands_over: bool  # whether what two entries both reach is left to the later


class Groups(NamedTuple):
    """What it takes to tally occurrences."""

    queue: bool  # whether they are disjoint ones, and not minimal spans
    sequence_of: Codes  # by event; empty if an entry's limit tells its sequence
    holding: Array  # scratch space for each item's number of sequences


@inlined
def _position(entry: Word) -> Word:
    return (entry & LOW) >> ONE


@inlined
def _fetch_ahead(text: Array, entries: Array, row: Word) -> None:
    position = _position(entries[min(row + u64(8), u64(len(entries) - 1))])
    prefetch(text, position)
    prefetch(text, position + u64(8))


@inlined
def _stretch(
    text: Array, entries: Array, row: Word, end: Word, at: Word, rules: Rules, joining: int
) -> tuple[Word, Word]:
    """Where to read on for one entry, and the word to stop at.

    Of two entries that reach one word, the later started no earlier.
    """
    position = _position(entries[row])
    event, stop = text[position] >> HALF, entries[row] >> HALF
    hand_over = rules.hands_over and row + ONE < end
    following = text[_position(entries[row + ONE])] >> HALF if hand_over else event
    if joining and not len(rules.window_end):
        return position + ONE, (event + ONE) << HALF
    if joining:
        begin, stop = u64(rules.window_start[event]), u64(rules.window_end[event])
        if hand_over:
            stop = min(stop, u64(rules.window_start[following]))
        while position > at and text[position - ONE] >= begin << HALF:
            position -= ONE
        return max(at, position), stop << HALF
    at = max(at, position + ONE)
    if len(rules.gap_end):
        stop = min(stop, u64(rules.gap_end[event]))
    if len(rules.after):
        while text[at] < u64(rules.after[event]) << HALF:
            at += ONE
    if hand_over:
        stop = min(stop, u64(rules.after[following]) if len(rules.after) else following + ONE)
    return at, stop << HALF


@inlined
def _starts_afresh(text: Array, entries: Array, row: Word, first: Word) -> bool:
    """Whether an entry lies past the limits of all the pattern's earlier ones."""
    return row == first or text[_position(entries[row])] >= entries[row - ONE] & ~LOW


@inlined
def _taken(met: Word, oldest: Word, newest: Word) -> Word:
    """The group that an item takes from the queue, or `met`, its last one, if none is left."""
    return min(max(met + ONE, oldest), newest)


@bare_kernel
def spell_out(items: Codes, event_starts: Codes, text: Array) -> None:
    """A database's text, after one word that is never read."""
    text[0], text[-1] = 0, END
    for event in range(u64(len(event_starts) - 1)):
        for at in range(u64(event_starts[event]), u64(event_starts[event + ONE])):
            text[at + ONE] = event << HALF | u64(items[at])


@bare_kernel
def tally(
    text: Array, starts: Counts, entries: Array, rules: Rules, least: int, done: int, found: Array,
    read: Counts, groups: Groups | None, seen: Array, last: Array, touched: Array,
) -> tuple[int, Word, Word]:  # fmt: skip
    """Fill `found` with the (prefix, step, sequences, ends) seen in `least` sequences or more.

    It is a `fill` for `find_in_parts`. `read` starts as 0, and counts the words read for each
    prefix. `seen` holds an item's ends in its high half and its sequences in the low.

    With `groups`, it takes `least` ends, the third row counts groups, and a fifth gets sequences.
    """
    size, sequence, tallied = 0, ZERO, ZERO
    oldest = opening = ZERO  # the first group in the queue, and in the sequence
    for prefix in range(done, len(starts) - 1):
        if size + 2 * rules.alphabet > found.shape[1]:
            return prefix, size, np.int64(tallied)
        first, end = u64(starts[prefix]), u64(starts[prefix + 1])
        for joining in range(1 + rules.together if first < end else 0):
            frequent = at = words = ZERO
            before = sequence  # what `seen` holds for an item not met since then is stale
            lowest = (text[_position(entries[first])] & LOW) + ONE if joining else ZERO
            for row in range(first, end):
                _fetch_ahead(text, entries, row)
                sequence += entries[row] & ONE
                begin = max(at, _position(entries[row]))
                if groups is not None:
                    afresh = _starts_afresh(text, entries, row, first)
                    oldest = sequence if afresh or not groups.queue else oldest
                    if afresh and row > first and len(groups.sequence_of):
                        event = text[_position(entries[row])] >> HALF
                        limit = entries[row - ONE] >> HALF
                        afresh = groups.sequence_of[event] != groups.sequence_of[limit - ONE]
                    opening = sequence if afresh else opening
                at, stop = _stretch(text, entries, row, end, at, rules, joining)
                while text[at] < stop:
                    item = text[at] & LOW
                    met, last[item] = last[item], sequence
                    opens = u64(met != sequence)
                    known = u64(met > before)
                    tallied += known ^ ONE
                    seen[item] = now = seen[item] * known + (ONE << HALF) + opens
                    reached = (now & LOW) * opens
                    if groups is not None:
                        last[item], reached = _taken(met, oldest, sequence), now >> HALF
                        groups.holding[item] = groups.holding[item] * known + u64(met < opening)
                    if reached == u64(least) and item >= lowest:
                        touched[frequent] = item
                        frequent += ONE
                    at += ONE
                words += max(at, begin) - begin
            read[prefix] += words
            sort(touched, np.int64(frequent))
            for item in touched[:frequent]:
                found[0, size], found[1, size] = prefix, item + joining * JOIN
                found[2, size], found[3, size] = seen[item] & LOW, seen[item] >> HALF
                if groups is not None:
                    found[4, size] = groups.holding[item]
                size += 1
    return len(starts) - 1, size, np.int64(tallied)


@bare_kernel
def shrink(
    text: Array, starts: Counts, entries: Array, prefix: Codes, step: Codes, needed: Mask,
    copy: Array, moved: Array, wanted: Array,
) -> None:  # fmt: skip
    """Copy the suffixes of the `needed` prefixes, keeping only the items of their steps."""
    size, high, base = ZERO, 0, u64(starts[0])
    while high < len(prefix):
        low, parent = high, prefix[high]
        while high < len(prefix) and prefix[high] == parent:
            high += 1
        if not needed[parent]:
            continue
        for child in range(low, high):
            wanted[step[child] & CODE] = 1
        end = u64(starts[parent + 1])
        for row in range(u64(starts[parent]), end):
            entry = entries[row]
            _fetch_ahead(text, entries, row)
            at, stop = _position(entry), entry & ~LOW
            if row + ONE < end:
                stop = min(stop, text[_position(entries[row + ONE])])
            moved[row - base] = entry & (~LOW | ONE) | size << ONE
            copy[size] = text[at]
            size, at = size + ONE, at + ONE
            while text[at] < stop:
                copy[size] = text[at]
                size += u64(wanted[text[at] & LOW])
                at += ONE
        copy[size] = END
        size += ONE
        for child in range(low, high):
            wanted[step[child] & CODE] = 0


@bare_kernel
def project(
    text: Array, starts: Counts, entries: Array, rules: Rules, prefix: Codes, step: Codes,
    child_starts: Counts, span_end: Codes, children: Array, groups: Groups | None, cursor: Array,
    last: Array,
) -> None:  # fmt: skip
    """Fill in the entries of each (prefix, step). Given `span_end`, each end starts a span.

    `cursor` holds an item's room in its high half and its next place in the low.
    """
    spare = u64(len(children) - 1)  # takes the unwanted entries, which saves a branch
    high, sequence, oldest = 0, ZERO, ZERO
    while high < len(prefix):
        low, parent, joining = high, prefix[high], step[high] // JOIN
        while high < len(prefix) and prefix[high] == parent and step[high] // JOIN == joining:
            room = child_starts[high + 1] - child_starts[high]
            cursor[step[high] & CODE] = room << 32 | child_starts[high]
            high += 1
        at = ZERO
        end = u64(starts[parent + 1]) if child_starts[high] > child_starts[low] else at
        for row in range(u64(starts[parent]), end):
            _fetch_ahead(text, entries, row)
            sequence += entries[row] & ONE
            if groups is not None:
                afresh = _starts_afresh(text, entries, row, u64(starts[parent]))
                oldest = sequence if afresh or not groups.queue else oldest
            limit = entries[row] & ~LOW
            at, stop = _stretch(text, entries, row, end, at, rules, joining)
            while text[at] < stop:
                item = text[at] & LOW
                if len(span_end):
                    limit = u64(span_end[text[at] >> HALF]) << HALF
                opens = u64(last[item] != sequence)
                take = u64(cursor[item] > LOW) & (opens | u64(not rules.first_only))
                children[cursor[item] & LOW if take else spare] = limit | at << ONE | opens
                cursor[item] -= take * LOW
                last[item] = sequence if groups is None else _taken(last[item], oldest, sequence)
                at += ONE
        for child in range(low, high):
            cursor[step[child] & CODE] = 0


@bare_kernel
def sum_weights(
    text: Array, starts: Counts, entries: Array, rules: Rules, prefix: Codes, step: Codes,
    sequence_of: Codes, weights: Counts, sums: Counts, by_item: Array, last: Array,
) -> None:  # fmt: skip
    """Add up the weights of the sequences that hold each (prefix, step)."""
    high, sequence = 0, ZERO
    while high < len(prefix):
        low, parent, joining = high, prefix[high], step[high] // JOIN
        while high < len(prefix) and prefix[high] == parent and step[high] // JOIN == joining:
            by_item[step[high] & CODE] = 0
            high += 1
        at, end = ZERO, u64(starts[parent + 1])
        for row in range(u64(starts[parent]), end):
            _fetch_ahead(text, entries, row)
            sequence += entries[row] & ONE
            at, stop = _stretch(text, entries, row, end, at, rules, joining)
            weight = u64(weights[sequence_of[text[at] >> HALF]]) if text[at] < stop else ZERO
            while weight and text[at] < stop:
                item = text[at] & LOW
                by_item[item] += weight * u64(last[item] != sequence)
                last[item] = sequence
                at += ONE
        for child in range(low, high):
            sums[child] = by_item[step[child] & CODE]


@bare_kernel
def crowded(
    text: Array, starts: Counts, entries: Array, sequence_of: Codes, alone: Counts, sizes: Counts,
    ends: Codes,
) -> None:  # fmt: skip
    """Count each pattern's sequences of one group in `alone`, and list its ends in the others."""
    size = ZERO
    for pattern in range(len(alone)):
        before, head, groups, previous = size, size, ZERO, -1
        for row in range(u64(starts[pattern]), u64(starts[pattern + 1])):
            event = text[_position(entries[row])] >> HALF
            if sequence_of[event] != previous:
                alone[pattern] += groups == ONE
                head = size = head if groups == ONE else size
                groups, previous = ZERO, sequence_of[event]
            ends[size] = event
            size, groups = size + ONE, groups + (entries[row] & ONE)
        alone[pattern] += groups == ONE
        size = head if groups == ONE else size
        sizes[pattern] = size - before
