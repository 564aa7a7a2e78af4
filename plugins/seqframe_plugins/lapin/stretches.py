"""What takes the place of `look_ahead` for itemsets without max_gap.

The text then has a *stretch* for each event: its own items, and under a window those of the later
events in it, in their order. An element is placed in each stretch that holds all its items, and
ends at the last of them. So an item joins it from anywhere in the stretch, and the next element may
use the stretches of the events that can follow that end.

An element of one item keeps only its first end in a sequence. `JOINS_ANY` answers for the others.
To find them, `ranges[1, p] = again << 32 | begin`: the stretch of `p` starts at `begin`, and
`again` is the item's first position in a later one, or else lies past the sequence.
"""

from __future__ import annotations

from typing import NamedTuple

from seqframe.arrays import Array, Codes
from seqframe.jit import bare_kernel, lowest_bit
from seqframe_plugins.lapin.kernels import BIT, JOINS_ANY, SIX
from seqframe_plugins.shared.words import HALF, ONE, u64


class Source(NamedTuple):
    """The plain text of `Slots`, and what else the stretches' tables are made from."""

    text: Array
    positions: Array
    after: Codes
    larger: Array  # for each slot, the bitset of the items that sort after its own


@bare_kernel
def look_around(
    source: Source, sequence_starts: Codes, positions: Array, text: Array, ranges: Array,
    follows: Array, pairs: Codes, ahead: Array, joining: Array, window: Array, again: Array,
) -> None:  # fmt: skip
    """Write these sequences' stretches at `positions`, and fill in `ranges` and `follows`.

    It goes backwards. `pairs[slot, other]` counts the sequences in which the other can join the
    slot. The rest is scratch space. `ahead[n]` holds the items of a sequence's last `n` events.
    `again[slot]` is the slot's first position so far, and starts past the text. If that lies in the
    current sequence, `joining[slot]` holds what can join the slot from there on.
    """
    words = u64(len(window))
    for sequence in range(len(sequence_starts) - 1, 0, -1):
        high = u64(sequence_starts[sequence])
        beyond = u64(positions[high])
        for done in range(high - u64(sequence_starts[sequence - 1])):
            event = high - ONE - done
            begin, stop = u64(positions[event]), u64(positions[event + ONE])
            origin = u64(source.positions[event])
            for word in range(words):
                window[word] = 0
            for at in range(begin, stop):
                text[at] = slot = source.text[origin + at - begin]
                window[slot >> SIX] |= ONE << (slot & BIT)
                ranges[1, at] = again[slot] << HALF | begin
            for word in range(words):
                ahead[done + ONE, word] = ahead[done, word] | window[word]
            for at in range(begin, stop):
                while source.positions[event + ONE] <= origin + at - begin:
                    event += ONE
                slot, following = text[at], u64(source.after[event])
                ranges[0, at] = beyond << HALF | u64(positions[following])
                is_met, again[slot] = u64(again[slot] < beyond), min(again[slot], at)
                for word in range(words):
                    known = joining[slot, word] * is_met
                    fresh = window[word] & source.larger[slot, word] & ~known
                    joining[slot, word] = follows[JOINS_ANY * words + word, at] = known | fresh
                    follows[word, at] = ahead[high - following, word]
                    follows[words + word, at] = window[word]
                    while fresh:
                        pairs[slot, word << SIX | lowest_bit(fresh)] += 1
                        fresh &= fresh - ONE
