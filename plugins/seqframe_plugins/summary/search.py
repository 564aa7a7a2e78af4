"""A greedy search for the pattern that gains most.

Each item is a *seed*, ranked by how odd its neighbours are. A *climb* starts from a seed, and adds
or drops one item at a time, anywhere in the pattern, for as long as the gain rises. Every wanted
pattern that gains on the way joins a pool. A round climbs from the next few seeds, and offers the
pool's best. Once that is added, only what shares an item with it has to be measured again.
"""

from __future__ import annotations

import heapq

import numpy as np

from seqframe import Run
from seqframe_plugins.summary.description import Description
from seqframe_plugins.summary.neighbours import Neighbours
from seqframe_plugins.summary.patterns import Pattern, contains, items_of, one_less
from seqframe_plugins.summary.screening import Asking, Screen, Standing

MAX_SIZE = 30  # items in a pattern
_SEEDS_A_ROUND = 10
_MOST_SEEDS_A_ROUND = 40  # while the pool is empty
_MOST_OFFERS_A_ROUND = 100  # while they are turned down
_MOST_ANECDOTES = 20  # in a row, after which nothing typical is likely to be left
_HOPE = 4  # about the most that a climb gains, over the scores of its seed's neighbours
_TRIED = 4  # larger patterns that are measured at each step of a climb
_RARE_VARIANT = 0.1  # of a pattern's uses; another order of its items needs this many to be listed
_BELONGS = 8  # the least score of an item that lowers a pattern's gain
_SETBACKS = 1  # steps in a row that a climb may take without a rise

Rank = tuple[Standing, float]


class Search:
    """The state of one summary's search."""

    def __init__(self, run: Run, screen: Screen) -> None:
        self._description = Description(run)
        self._neighbours = Neighbours(run, self._description)
        self._screen = screen
        self._gains: dict[Pattern, float] = {}  # those that are up to date
        self._climbed: set[Pattern] = set()  # likewise
        self._pool: dict[Pattern, float] = {}  # with the gain that each had when last measured
        self._offered: set[Pattern] = set()
        self._accepted: dict[Pattern, float] = {}  # with the weight of their uses
        self._climbs = self._offers = 0  # in this round
        self._seeds: dict[int, Rank] = {}
        self._spent: dict[int, set[int]] = {}  # the other seeds, with the items that they led to
        self._unsown = set(np.flatnonzero(self._description.left > 1).tolist())  # not yet ranked

    def offer(self) -> Asking[tuple[Pattern, float] | None]:
        """The next pattern to list, with its gain.

        Anecdotes and restatements on the way are added unlisted, so that no part of one is offered.
        """
        anecdotes = 0
        while self._offers < _MOST_OFFERS_A_ROUND and anecdotes < _MOST_ANECDOTES:
            pattern = yield from self._best()
            if pattern is None:
                break
            self._offers += 1
            self._offered.add(pattern)
            gain = self._pool.pop(pattern)
            if self._is_padded(pattern, gain):
                continue
            if self._description.is_anecdote(pattern):
                anecdotes += 1
            elif not self._restates(pattern):
                return pattern, gain
            self.accept(pattern)
        return None

    def accept(self, pattern: Pattern) -> None:
        """Add a pattern to the description, and forget what that puts out of date."""
        description = self._description
        cover = description.cover(pattern)
        changed = set(description.add(pattern, cover.uses))
        self._accepted[pattern] = cover.weight
        self._climbs = self._offers = 0

        def stands(other: Pattern) -> bool:
            return all(map(changed.isdisjoint, other))

        self._gains = {other: gain for other, gain in self._gains.items() if stands(other)}
        self._climbed = set(filter(stands, self._climbed))
        led_there = {seed for seed, items in self._spent.items() if items & changed}
        self._unsown |= changed | led_there

    def _best(self) -> Asking[Pattern | None]:
        """Climb from the next seeds, and then from the pool's best until that is a summit."""
        for item in sorted(self._unsown):
            yield from self._sow(item)
        self._unsown.clear()
        while self._seeds and self._climbs < _MOST_SEEDS_A_ROUND:
            seed = max(self._seeds, key=self._seeds.__getitem__)
            if leader := self._leader():
                _, promise = self._seeds[seed]
                if self._climbs >= _SEEDS_A_ROUND or promise * _HOPE < self._pool[leader]:
                    break
            del self._seeds[seed]
            self._climbs += 1
            summit = yield from self._climb(((seed,),))
            self._spent[seed] = {seed, *items_of(summit)}
        while (leader := self._leader()) and leader not in self._climbed:
            yield from self._climb(leader)
        return leader

    def _sow(self, item: int) -> Asking[None]:
        """Rank an item as a seed. Those that make a wanted pair come first."""
        self._seeds.pop(item, None)
        self._spent.pop(item, None)
        pairs = yield from self._larger(((item,),))
        ranks = pairs.values()
        if not ranks:
            return
        standing, top = max(ranks)
        strong = [score for own, score in ranks if own is standing and score >= top / 2]
        self._seeds[item] = standing, sum(strong)

    def _leader(self) -> Pattern | None:
        """The pool's best. Gains seldom rise, so one that is out of date waits for its turn."""
        while self._pool:
            leader = max(self._pool, key=self._pool.__getitem__)
            if leader in self._gains:
                return leader
            self._measure(leader, Standing.WANTED)
        return None

    def _climb(self, pattern: Pattern) -> Asking[Pattern]:
        """Move to the best pattern nearby until none is better. Returns the best on the way."""
        summit, height = pattern, (Standing.DROPPED, -np.inf)
        if pattern in self._pool:
            height = Standing.WANTED, self._pool[pattern]
        setbacks = 0
        while pattern not in self._climbed and setbacks <= _SETBACKS:
            self._climbed.add(pattern)
            moves = yield from self._moves(pattern)
            if not moves:
                break
            # Until something gains, the oddest neighbour is the best guide, and that comes first.
            pattern = max(moves, key=lambda move: _appeal(*moves[move]))
            setbacks += 1
            if moves[pattern] > height or _is_on_the_way(moves[pattern], height):
                summit, height, setbacks = pattern, moves[pattern], 0
        return summit

    def _moves(self, pattern: Pattern) -> Asking[dict[Pattern, Rank]]:
        """The likeliest patterns with one item more and all with one less, with their gains."""
        larger = yield from self._larger(pattern)
        oddest = heapq.nlargest(_TRIED, larger, key=lambda other: larger[other][1])
        wanted = heapq.nlargest(_TRIED, larger, key=larger.__getitem__)
        standings = {other: larger[other][0] for other in [*oddest, *wanted]}
        if self._gains.get(pattern, 0) > 0:
            smaller = yield from self._screen.standings(one_less(pattern))
            standings |= {other: standing for other, standing in smaller.items() if standing}
        return {other: self._measure(other, standing) for other, standing in standings.items()}

    def _larger(self, pattern: Pattern) -> Asking[dict[Pattern, Rank]]:
        """The suggested patterns with one item more, each with its standing and its score."""
        if len(items_of(pattern)) >= MAX_SIZE:
            return {}
        close = self._description.cover(pattern).close
        scores = self._neighbours.of(pattern, close)
        standings = yield from self._screen.standings(scores)
        return {other: (standings[other], scores[other]) for other in scores if standings[other]}

    def _measure(self, pattern: Pattern, standing: Standing) -> Rank:
        """A pattern's standing and gain. It is in the pool if it is wanted and gains."""
        if pattern not in self._gains:
            self._pool.pop(pattern, None)
            self._gains[pattern] = self._description.cover(pattern).gain
        gain = self._gains[pattern]
        if pattern in self._offered or gain <= 0:
            return Standing.UNFINISHED, gain
        if standing is Standing.WANTED:
            self._pool[pattern] = gain
        return standing, gain

    def _is_padded(self, pattern: Pattern, gain: float) -> bool:
        """Whether a part gains more, and the rest is there only to meet a constraint."""
        cuts = range(1, len(pattern))
        parts = [*one_less(pattern), *(pattern[:n] for n in cuts), *(pattern[n:] for n in cuts)]
        for part in dict.fromkeys(parts):
            cover = self._description.cover(part)
            if cover.gain > gain:
                scores = self._neighbours.of(part, cover.close)
                towards = [score for larger, score in scores.items() if contains(pattern, larger)]
                if max(towards, default=0) < _BELONGS:
                    return True
        return False

    def _restates(self, pattern: Pattern) -> bool:
        """Whether it is a rarer part of an earlier pattern, or a far rarer order of its items.

        So are items that share events only because earlier patterns have taken all the others.
        """
        together = any(len(element) > 1 for element in pattern)
        if together and self._description.cover(pattern, repriced=False).gain <= 0:
            return True
        items = set(items_of(pattern))
        weight = self._description.cover(pattern).weight
        return any(
            weight < (usual if contains(earlier, pattern) else usual * _RARE_VARIANT)
            for earlier, usual in self._accepted.items()
            if items.issubset(items_of(earlier))
        )


def _appeal(standing: Standing, gain: float) -> Rank:
    return (standing, gain) if gain > 0 else (Standing.DROPPED, 0)


def _is_on_the_way(move: Rank, height: Rank) -> bool:
    """Whether a pattern that gains may yet grow into the first that is wanted."""
    return height[0] is not Standing.WANTED and move[1] > 0
