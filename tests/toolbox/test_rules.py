"""Rules, against their definitions."""

import pytest
from analysed import SHOP, logs
from hypothesis import given, settings
from support import PUBLIC_DATA, needs_data, timings

import seqframe
from seqframe import OptionError
from seqframe.notation import show
from seqframe.testing import oracle


@settings(max_examples=40)
@given(logs(alphabet="ab", events=7, sequences=3), timings())
def test_rules(log, timing):
    (timelines, database), limits = log, oracle.Timing(**timing)
    parts = [("a",), ("b",), ("a", "b")]
    prefixes = [(("z",),), *((p,) for p in parts), *((p, q) for p in parts for q in parts)]
    given = [(*prefix, outcome) for prefix in prefixes for outcome in [*parts, ("z",)]]

    def ends(pattern, prefix):
        last = slice(sum(map(len, prefix[:-1])), sum(map(len, prefix)))
        found = [oracle.occurrences(line, pattern, limits) for line in timelines]
        return {(n, max(each[last])[0]) for n, line in enumerate(found) for each in line}

    expected = {}
    for pattern in given:
        both = ends(pattern, pattern[:-1]), ends(pattern[:-1], pattern[:-1])
        sequences = (len({number for number, _ in each}) for each in both)
        expected[show(pattern[:-1]), show(pattern[-1:])] = (*sequences, *map(len, both))
    columns = "prefix", "outcome", "sequences", "prefix_sequences", "ends", "prefix_ends"
    rows = seqframe.rules(given, database, **timing).select(columns).rows()
    assert {row[:2]: row[2:] for row in rows} == expected


def test_one_rule_under_a_window():
    rule = seqframe.rules("laptop -> sleeve", SHOP, window="1h")
    assert rule["sequences", "ends", "prefix_ends"].rows() == [(3, 3, 4)]


def test_a_rule_by_hand():
    data = [["a", "b", "a", "x", "a"], ["a", "x", "b"], ["x", "b"], ["x"]]
    found = seqframe.mine(data, 1, max_gap=1)
    rule = seqframe.rules(found, data, outcome="b", min_confidence=0.5).row(0)
    assert rule == pytest.approx(
        ("<x>", "<b>", 2, 4, 1 / 2, (1 / 2) / (3 / 4), 2, 4, 1 / 2, (1 / 2) / (3 / 11))
    )
    assert seqframe.rules(found, data, min_confidence=0.6)["confidence"].min() > 0.6
    assert seqframe.rules(found[:1], data).is_empty()
    with pytest.raises(OptionError, match="no item 'B'"):
        seqframe.rules(found, data, outcome="B")


@needs_data
def test_the_two_confidences_on_machine_events():
    path = PUBLIC_DATA / "logs/machine_events.csv"
    database = seqframe.read(path, sequence="machine", time="time", item="event")
    rule = seqframe.rules("error1 -> failure comp1", database, max_gap="2d")
    assert rule["sequences", "prefix_sequences", "ends", "prefix_ends"].row(0) == (
        85,
        100,
        193,
        1010,
    )
