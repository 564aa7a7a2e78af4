"""The encoding, and what a pattern gains under it.

This is minimum description length, after SQS (Tatti and Vreeken, 2012) and GoKrimp (Lam, Mörchen,
Fradkin and Calders, 2014). An *entry* is one item in one event. With no patterns, the data is
described item by item, by saying which n of the E events hold it:

    choice(n, E) = E log E - n log n - (E - n) log (E - n)        All logarithms are to base 2.

A pattern has u *uses*: occurrences that share no entry with each other or with an earlier
pattern's. They explain their entries, so an item that is k times in the pattern now takes

    choice(n - k u, E - k u)

where n and E already leave out that item's entries in earlier patterns. In return it pays for

    its spelling    log (all entries / the item's entries) + 2, for each of its items
    its starts      choice(u, E)
    each gap        log (g + 1)(g + 2), where g events that the timing allows are skipped
    each offset     the same under a window, for each item of an element of several, where g is
                    counted from the element's first event

So one bit of each gap says whether it is *direct*, with g = 0. Where that is cheaper, a pattern
with G gaps, z of them direct, pays log (G + 1) + choice(z, G) in place of those G bits.

Two more charges take back what chance explains. They fall on each entry of a use but the first, and
only where they are positive.

    crowding        log (w / the mean width of an event), where its event holds w entries besides
                    the element's earlier ones. A large basket holds anything.
    habit           log ((m - 2 √m) / (1 + s r)), where its sequence holds the item m times, the
                    last s events after the first, and a share r of all events hold it. A regular
                    customer buys it anyway.

The *gain* is what it saves less what it pays. Occurrences become uses cheapest first, up to the
number that gains most.

A sequence of weight 3 counts as three copies. An ancestor in a taxonomy is priced as an item of its
own. That is the price of a descendant less that of saying which, so its use explains their entries
too, and a descendant's use explains its ancestors'.
"""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

import numpy as np

from seqframe import Database, Run
from seqframe.arrays import Array, Counts, gather, pair_keys
from seqframe.reach import Reach
from seqframe_plugins.summary.kernels import EXPLAINED, keep_disjoint
from seqframe_plugins.summary.kinship import find_kin
from seqframe_plugins.summary.occurrences import Unexplained
from seqframe_plugins.summary.patterns import Pattern, by_element, items_of

_PUNCTUATION = 2  # bits after each item: another joins it, another follows it, or the pattern ends
_CLOSE = 3  # bits an item, up to which an occurrence is worth growing although it does not pay
_LUCK = 2  # standard deviations by which repeats may be chance, and no habit
_HANDFUL = 10  # An anecdote has fewer uses than this,
_OF_EVENTS = 0.001  # than this share of the events,
_OF_ITEM = 0.2  # and than this share of its rarest item's entries.
_BYTES_AN_ENTRY = 128  # at the peak, which is while the habits are found
_TINY = np.finfo(float).tiny


class Cover(NamedTuple):
    """What one pattern would explain. Each row holds the entries of one occurrence."""

    gain: float
    uses: Counts
    weight: float  # of the uses
    close: Counts  # the occurrences that may become uses of a longer pattern


class Description:
    """The data as the patterns so far describe it."""

    def __init__(self, run: Run) -> None:
        database = run.database
        run.check(_BYTES_AN_ENTRY * len(database.items))
        self.unexplained = Unexplained(run)
        self.kin = find_kin(run)
        weights, scale = run.sequence_weights
        self.weights = (weights / scale)[database.sequence_of]  # of the events
        self._run = run
        self._taken = np.zeros(len(database.items), np.bool_)

        entry_weights = self.weights[database.event_of]
        self.unexplained.remove(np.flatnonzero(entry_weights == 0))
        self.events = float(self.weights.sum())
        self._counts = np.bincount(database.items, entry_weights, len(database.names))
        self.left = self._counts.copy()  # the weight of each item's unexplained entries

        self._widths = np.diff(run.whole.event_starts)
        entries = float((self._widths * self.weights).sum())
        self._mean_width = entries / self.events
        self._habits = _habits(database, self.left / self.events)
        crowding = np.maximum(self._widths / self._mean_width, 1)
        self.surprise = 1 / (crowding[database.event_of] * self._habits)  # of each entry, up to 1
        self.prices = _log(entries) - _log(self.left)

    def cover(self, pattern: Pattern, *, repriced: bool = True) -> Cover:
        """The uses by which a pattern gains most, if it is the next to be added.

        Unless `repriced`, each item keeps the n and E that it had before any pattern.
        """
        self._run.check()
        occurrences = self.unexplained.occurrences(pattern)
        bits, direct = self._placing(pattern, occurrences)
        meets = self.unexplained.meet_conditions(occurrences)
        order = np.lexsort((bits, ~meets))
        disjoint = np.empty(len(order), np.bool_)
        keep_disjoint(occurrences[order], self._taken, disjoint)
        order = order[disjoint]
        occurrences, bits, meets = occurrences[order], bits[order], meets[order]

        # Occurrences that cost the same are used all or none.
        ends = np.flatnonzero(np.diff(bits[meets], append=np.inf))
        weights = self.weights[self._run.database.event_of[occurrences[:, 0]]]
        uses, placing = weights.cumsum()[ends], (weights * bits).cumsum()[ends]
        direct_gaps = (weights * direct[order]).cumsum()[ends]
        placing -= _saved_on_gaps(direct_gaps, uses * (len(pattern) - 1))
        gains = self._gains(pattern, uses, placing, self.left if repriced else self._counts)
        gain = float(gains.max(initial=-np.inf))
        used = ends[gains.argmax()] + 1 if gain > 0 else 0
        close = bits <= _CLOSE * (occurrences.shape[1] - 1)
        close[:used] = True
        return Cover(gain, occurrences[:used], float(weights[:used].sum()), occurrences[close])

    def is_anecdote(self, pattern: Pattern) -> bool:
        """Whether its uses are a handful, and little of the data and of each of its items."""
        rarest = self._counts[items_of(pattern)].min()
        fewest = min(_HANDFUL, _OF_EVENTS * self.events, _OF_ITEM * rarest)
        return bool(self.cover(pattern).weight < fewest)

    def add(self, pattern: Pattern, uses: Counts) -> list[int]:
        """Let a pattern explain its uses. Returns the items that have lost entries."""
        database = self._run.database
        explained = [uses.ravel()]
        for item, column in zip(items_of(pattern), uses.T, strict=True):
            if item in self.kin:
                beside, _ = gather(database.event_starts, database.event_of[column])
                explained.append(beside[np.isin(database.items[beside], self.kin[item])])
        entries = np.unique(np.concatenate(explained))
        entries = entries[self.unexplained.items[entries] != EXPLAINED]
        weights = self.weights[database.event_of[entries]]
        lost = np.bincount(database.items[entries], weights, len(self.left))
        self.left -= lost
        self.unexplained.remove(entries)
        return np.flatnonzero(lost).tolist()

    def _gains(self, pattern: Pattern, uses: Array, placing: Array, counts: Array) -> Array:
        """The gain for each number of uses, given the bits that place them and each item's n."""
        repeats = Counter(items_of(pattern))
        items = list(repeats)
        left = counts[items, None]
        room = self.events - (self._counts[items, None] - left)
        explained = np.outer(list(repeats.values()), uses)
        saved = _choice(left, room) - _choice(left - explained, room - explained)
        spelling = (self.prices[items_of(pattern)] + _PUNCTUATION).sum()
        paid = spelling + _choice(uses, self.events) + placing
        return saved.sum(axis=0) - paid

    def _placing(self, pattern: Pattern, occurrences: Counts) -> tuple[Array, Array]:
        """For each occurrence, its bits, and how many of its gaps are direct."""
        run = self._run
        events = run.database.event_of[occurrences.T]
        bits = np.log2(self._habits[occurrences.T[1:]]).sum(axis=0)
        direct = np.zeros(len(occurrences))
        allowed = None
        for own in by_element(pattern, events):
            first = own.min(axis=0)
            if allowed is not None:
                bits += _skipping(first - allowed)
                direct += first == allowed
            if run.timing.window and len(own) > 1:
                bits += _skipping(own - first).sum(axis=0)
            allowed = Reach.of(run).after[own.max(axis=0)]
        if run.whole.widest_event > 1:
            earlier = np.array([place for element in pattern for place in range(len(element))])
            widths = self._widths[events[1:]] - earlier[1:, None]
            bits += np.log2(np.maximum(widths / self._mean_width, 1)).sum(axis=0)
        return bits.round(9), direct  # Equal costs must be equal in whatever order they were added.


def _habits(database: Database, rates: Array) -> Array:
    """For each entry, how much commoner than usual its item is in that sequence, or else 1."""
    keys = pair_keys(database.sequence_of[database.event_of], database.items)
    _, firsts, groups, repeats = np.unique(keys, True, True, True)
    lasts = np.zeros_like(firsts)
    np.maximum.at(lasts, groups, np.arange(len(keys)))
    stretch = database.event_of[lasts] - database.event_of[firsts]
    expected = 1 + stretch * rates[database.items[firsts]]
    sure = repeats - _LUCK * np.sqrt(repeats)
    return np.maximum(sure / expected, 1)[groups]


def _choice(chosen: Array, among: Array | float) -> Array:
    others = np.maximum(among - chosen, 0)
    chosen = np.maximum(chosen, 0)
    return among * _log(among) - chosen * _log(chosen) - others * _log(others)


def _saved_on_gaps(direct: Array, gaps: Array) -> Array:
    """The bits that are saved by stating how many gaps are direct, where that pays."""
    return np.maximum(gaps - _choice(direct, gaps) - np.log2(gaps + 1), 0)


def _skipping(events: Array) -> Array:
    return np.log2((events + 1.0) * (events + 2.0))


def _log(amount: Array | float) -> Array:
    return np.log2(np.maximum(amount, _TINY))
