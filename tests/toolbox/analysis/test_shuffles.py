"""Shuffles, and the pace of an analysis that has many rounds."""

import polars as pl
import pytest

import seqframe
from seqframe.toolbox.analysis.chance.shuffles import chance_of, shuffled
from seqframe.toolbox.pace import Pace


def test_a_shuffle_keeps_each_sequences_times_and_events_and_changes_their_order():
    timelines = [[(3 * n, ["abcdefgh"[n], *"xy"[: n % 3]]) for n in range(8)], [(1, ["z"])], []]
    database = seqframe.Database.from_timelines(timelines)
    dealt = shuffled(database, chance_of(0, 1))
    for before, after in zip(database, dealt, strict=True):
        assert [time for time, _ in before] == [time for time, _ in after]
        assert sorted(event for _, event in before) == sorted(event for _, event in after)
    assert list(dealt) != list(database)
    assert list(dealt) == list(shuffled(database, chance_of(0, 1)))
    assert list(dealt) != list(shuffled(database, chance_of(0, 2)))


def test_rows_follow_their_events():
    log = pl.DataFrame({"sequence": 1, "time": range(6), "item": [*"abcdef"], "price": range(6)})
    dealt = shuffled(seqframe.read(log, keep=["price"]), chance_of(0, 0))
    found = seqframe.mine(dealt, 1, having="min(price)>=4", max_length=1)
    assert {str(pattern) for pattern in found} == {"<e>", "<f>"}


def test_a_pace_stops_between_rounds_and_says_how_far_it_came():
    pace = Pace.start(60, "ask for fewer shuffles")
    rounds = pace.through(range(9), "shuffles")
    assert [next(rounds), next(rounds)] == [0, 1]
    pace.began -= 61
    with pytest.raises(seqframe.Stopped, match=r"2 of 9 shuffles done\. Raise time_limit, or ask"):
        next(rounds)
