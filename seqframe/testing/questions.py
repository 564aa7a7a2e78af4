"""Tiny random questions, each in a random composition of built-ins, and their simplifications."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import cycle, islice, pairwise
from random import Random
from typing import Any, TypeAlias

import attrs

from seqframe.database import Database, Item, Ties
from seqframe.database.clock import Clock
from seqframe.testing.made_up import MadeUp, database_of, rows_of
from seqframe.testing.measures import Rows

Events: TypeAlias = tuple[tuple[int, tuple[Item, ...]], ...]

ALGORITHMS = ("auto", "prefixspan", "gsp", "spade", "camls", "lapin", "packed")
LIMITS = {"min_gap": (1, 2), "max_gap": (1, 4), "max_span": (2, 7), "window": (1, 2)}
MOST_ENTRIES = 7  # in one sequence, whose every sub-pattern the oracle visits

# The fastest tables serve only single items with no limit but max_gap, so some questions are such.
PLAIN_SHARE, SINGLE_ITEMS_SHARE, TIED_SHARE = 0.25, 0.1, 0.25
EVENT_SIZES = (0, 1, 1, 1, 1, 1, 1, 2, 2, 3)
GAPS = (1, 1, 1, 2, 3)

# A constraint of each class, by keyword, with its value given the question's items.
CONSTRAINTS: dict[str, Callable[[Sequence[Item]], Any]] = {
    "max_length": lambda _: 2,
    "min_length": lambda _: 2,
    "starts_with": lambda items: [items[0]],
    "excludes": lambda items: [items[-1]],
    "no_repeats": lambda _: True,
}
CONDENSERS = {"closed": True, "maximal": True, "top_k": 4}


@attrs.frozen
class Question:
    """Data, and the keywords of `mine` that compose the built-ins around the part under test."""

    items: tuple[Item, ...]
    timelines: tuple[Events, ...]
    rank: int  # the threshold is this one of the distinct counts, so it suits any scheme's scale
    keywords: Mapping[str, Any]
    like: Database | None = None  # lends its ids, and its kind of time, in which a tick is a day
    columns: Mapping[str, MadeUp] | None = None  # with these, even with none, the data is rows
    seed: int = 0  # of the columns' cells
    probed: bool = False  # whether the indexes are asked for holders and sums too
    ranked: bool = False  # whether the measure under test orders the answer
    least: float | None = None  # its minimum is this quantile of its values

    @property
    def all_timelines(self) -> list[Events]:
        """With more sequences for the items that these lack, since options may name any."""
        timelines = list(self.timelines)
        if self.columns is not None:
            timelines = [*filter(None, map(_as_rows_allow, timelines))]
        held = {item for events in timelines for _, items in events for item in items}
        lacking = [(10 * n, (item,)) for n, item in enumerate(self.items) if item not in held]
        return [*timelines, *(tuple(lacking[n : n + 4]) for n in range(0, len(lacking), 4))]

    @property
    def rows(self) -> list[Rows]:
        """The sequences as rows, with the columns."""
        timelines: Any = self.all_timelines
        return rows_of(timelines, self.columns or {}, self.seed)

    @property
    def ties(self) -> Ties:
        """Where a time repeats, its events keep their order."""
        pairs = (pair for events in self.all_timelines for pair in pairwise(events))
        return "order" if any(one[0] == other[0] for one, other in pairs) else "together"

    @property
    def database(self) -> Database:
        database, like = Database.from_timelines(self.all_timelines, ties=self.ties), self.like
        if self.columns:
            database = database_of(self.rows)
        if like is not None and not isinstance(like.ids, range):
            database = attrs.evolve(database, ids=list(islice(cycle(like.ids), len(database))))
        if like is not None and like.clock.datetimes:
            clock = Clock(Fraction(24 * 60 * 60), datetimes=True, utc=like.clock.utc)
            database = attrs.evolve(database, clock=clock)
        return database

    @property
    def arguments(self) -> dict[str, Any]:
        """The keywords, with the units that datetimes need."""
        arguments = dict(self.keywords)
        if self.like is not None and self.like.clock.datetimes:
            arguments.update({key: f"{arguments[key]}d" for key in LIMITS if key in arguments})
            if arguments.get("counting") == "cwin":
                arguments["step"] = "1d"
        return arguments

    def simpler(self) -> Iterator[Question]:
        """The questions that are one step simpler, the largest steps first."""
        for key in self.keywords:
            yield attrs.evolve(self, keywords={k: v for k, v in self.keywords.items() if k != key})
        for field, plain in ("probed", False), ("ranked", False), ("least", None):
            if getattr(self, field) is not plain:
                changes: dict[str, Any] = {field: plain}
                yield attrs.evolve(self, **changes)
        for timelines in _without_one(self.timelines, depth=4):
            yield attrs.evolve(self, timelines=timelines)
        for item in self.items if len(self.items) > 1 else ():
            rest = tuple(other for other in self.items if other != item)
            timelines = tuple(
                tuple((time, tuple(i for i in items if i != item)) for time, items in events)
                for events in self.timelines
            )
            yield attrs.evolve(self, items=rest, timelines=timelines)
        for rank in range(self.rank):
            yield attrs.evolve(self, rank=rank)
        evenly = tuple(tuple(enumerate((i for _, i in events), 1)) for events in self.timelines)
        if evenly != self.timelines:
            yield attrs.evolve(self, timelines=evenly)


def _as_rows_allow(events: Events) -> Events:
    """One event for each time, and none that is empty."""
    return tuple({time: items for time, items in events if items}.items())


def _without_one(parts: tuple[Any, ...], depth: int) -> Iterator[tuple[Any, ...]]:
    """Without one sequence (at depth 4), event (3) or item (1). Depth 2 is a (time, items) pair."""
    for place in range(len(parts)) if depth != 2 else ():
        yield parts[:place] + parts[place + 1 :]
    for place, part in enumerate(parts):
        for less in _without_one(part, depth - 1) if depth > 1 and isinstance(part, tuple) else ():
            yield (*parts[:place], less, *parts[place + 1 :])


def draw(
    random: Random, items: Sequence[Item], algorithms: Sequence[Any], schemes: Sequence[Any]
) -> Question:
    """One question. Half are counted by the first scheme."""
    used = random.sample(items, random.randint(min(2, len(items)), min(4, len(items))))
    plain = random.random() < PLAIN_SHARE
    single = plain or random.random() < SINGLE_ITEMS_SHARE
    sizes = [size for size in EVENT_SIZES if size <= 1 or not single]
    gaps = (0, 0, 0, *GAPS) if random.random() < TIED_SHARE else GAPS
    timelines = tuple(_timeline(random, used, sizes, gaps) for _ in range(random.randint(2, 4)))
    keywords = {
        "algorithm": random.choice(algorithms),
        "counting": random.choice(schemes) if random.random() < 0.5 else schemes[0],
        "threads": random.choice((1, 2)),
    }
    chances = dict.fromkeys(LIMITS, random.choice((0, 0.3, 0.5, 0.5)))
    if plain:
        chances = {"max_gap": 0.5}
    for limit, (low, high) in LIMITS.items():
        drawn = random.random() < chances.get(limit, 0)
        if drawn or (limit == "max_span" and keywords["counting"] == "cwin"):
            keywords[limit] = keywords.get("min_gap", 0) + random.randint(low, high)
    if random.random() < 0.3:
        keyword = random.choice(list(CONSTRAINTS))
        keywords[keyword] = CONSTRAINTS[keyword](used)
    if random.random() < 0.15:
        keyword = random.choice(list(CONDENSERS))
        keywords[keyword] = CONDENSERS[keyword]
    if random.random() < 0.1 and len(used) > 2 and "window" not in keywords:
        keywords["taxonomy"] = [(used[0], used[1])]
    return Question(tuple(items), timelines, random.choice((0, 1, 1, 1, 2, 3)), keywords)


def _timeline(
    random: Random, items: Sequence[Item], sizes: Sequence[int], gaps: Sequence[int]
) -> Events:
    events, time, room = [], 0, MOST_ENTRIES
    for _ in range(random.choice((0, 2, 3, 4, 4, 5, 5, 6))):
        time += random.choice(gaps)
        size = min(random.choice(sizes), len(items), room)
        events.append((time, tuple(sorted(random.sample(items, size)))))
        room -= size
    return tuple(events)
