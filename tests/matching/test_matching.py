"""The shared matcher against the oracle's list of every occurrence."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import databases, timings

from seqframe import JOIN, Batch, Database, Run, Timing
from seqframe.arrays import offsets
from seqframe.batch import encode
from seqframe.matching import Matcher, locate
from seqframe.testing import oracle

EVERY_ITEM = [(0, "abc")]
elements = st.sets(st.sampled_from("abc"), min_size=1).map(lambda items: tuple(sorted(items)))
patterns = st.lists(elements, min_size=1, max_size=3).map(tuple)
timelines = databases(widest=3, events=8)


def load(lines, timing):
    database = Database.from_timelines([[(t, list(held)) for t, held in line] for line in lines])
    return database, Timing(**{limit: Fraction(value) for limit, value in timing.items()})


def ragged(database, asked):
    steps = [encode(pattern, database) for pattern in asked]
    return offsets(np.array([len(s) for s in steps])), np.array([x for s in steps for x in s])


def every_occurrence(lines, pattern, timing):
    """For each sequence, the oracle's occurrences as event numbers."""
    before = 0
    for line in lines:
        found = oracle.occurrences(line, pattern, oracle.Timing(**timing))
        yield [tuple(before + event for event, _ in occurrence) for occurrence in found]
        before += len(line)


def earliest_ends(found):
    spans = sorted({(min(o), max(o)) for line in found for o in line}, reverse=True)
    return sorted(dict(spans).items())


def span_list(spans, row):
    own = slice(*spans.starts[row : row + 2])
    return list(zip(spans.first[own].tolist(), spans.last[own].tolist(), strict=True))


@given(timelines, st.lists(patterns, max_size=8), timings())
def test_every_answer_is_the_oracles(lines, asked, timing):
    lines = [*lines, EVERY_ITEM]
    matcher = Matcher(*load(lines, timing))
    flat = ragged(matcher.database, asked)
    counts, spans = matcher.sequence_counts(*flat), matcher.spans(*flat)
    starts, sequences = matcher.sequences(*flat)
    for row, pattern in enumerate(asked):
        found = list(every_occurrence(lines, pattern, timing))
        holding = [number for number, line in enumerate(found) if line]
        assert counts[row] == len(holding)
        assert sequences[starts[row] : starts[row + 1]].tolist() == holding
        assert span_list(spans, row) == earliest_ends(found)
        steps = encode(pattern, matcher.database)
        assert [list(matcher.occurrences(steps, s)) for s in range(len(lines))] == found
    for most in (1, 3):
        firsts = [
            [o for line in every_occurrence(lines, pattern, timing) for o in line[:most]]
            for pattern in asked
        ]
        listed, events = matcher.first_occurrences(*flat, most)
        assert listed.tolist() == list(map(len, firsts))
        assert events.tolist() == [event for own in firsts for o in own for event in o]


@given(timelines, patterns, timings(), st.sets(st.integers(0, 30)))
def test_any_superset_of_the_ends_changes_nothing(lines, pattern, timing, others):
    lines = [*lines, EVERY_ITEM]
    database, limits = load(lines, timing)
    found = list(every_occurrence(lines, pattern, timing))
    ends = sorted({o[-1] for line in found for o in line} | others)
    batch = Batch.of_steps(database.names, np.array([encode(pattern, database)]))
    run = Run(database, [], timing=limits)
    located = locate(run, batch, (np.array([0, len(ends)]), np.array(ends)))
    assert located.sequences.tolist() == [sum(map(bool, found))]
    assert span_list(located.spans, 0) == earliest_ends(found)


@pytest.mark.parametrize("threads", [1, 3])
def test_a_batch_too_big_for_one_call_keeps_its_order(threads):
    events = 300_000
    ticks = np.arange(events)
    database = Database.from_rows(ticks * 0, ticks, ticks % 2, ["a", "b"], 1)
    matcher = Matcher(database, Timing(max_span=Fraction(2)), threads)
    spans = matcher.spans([0, 2, 3, 6, 8], [0, 1, 1, 0, 0, 0, 1, 1])
    assert np.diff(spans.starts).tolist() == [events // 2, events // 2, 0, events // 2 - 1]
    assert np.array_equal(spans.first, np.r_[ticks[::2], ticks[1::2], ticks[1:-1:2]])
    assert np.array_equal(spans.last, np.r_[ticks[1::2], ticks[1::2], ticks[3::2]])
    listed, pairs = matcher.first_occurrences([0, 2], [0, 1], per_sequence=10**30)
    assert listed.tolist() == [events // 2]
    assert np.array_equal(pairs, ticks)


@pytest.mark.parametrize("timing", [{}, {"max_gap": 2}, {"window": 1, "min_gap": 1, "max_span": 6}])
def test_patterns_that_share_prefixes_are_matched_as_if_alone(timing):
    rng = np.random.default_rng(0)
    items = rng.choice(list("abc"), (300, 8, 2), p=[0.6, 0.399, 0.001]).tolist()
    matcher = Matcher(*load([list(enumerate(line)) for line in items], timing))
    choices = [("a",), ("b",), ("c",), ("a", "b")]
    asked = [[choices[c] for c in rng.integers(0, 4, rng.integers(1, 6))] for _ in range(600)]
    flat = ragged(matcher.database, asked)
    (starts, sequences), spans = matcher.sequences(*flat), matcher.spans(*flat)
    owners = np.split(matcher.database.sequence_of[spans.first], spans.starts[1:-1])
    assert [own.tolist() for own in np.split(sequences, starts[1:-1])] == [
        np.unique(own).tolist() for own in owners
    ]


def test_occurrences_come_lazily_and_patterns_may_be_long():
    matcher = Matcher(Database.from_sequences([["a"] * 6000]))
    assert next(matcher.occurrences([0] * 5000, 0)) == tuple(range(5000))
    assert matcher.sequence_counts([0, 5000, 11_001], [0] * 11_001).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("starts", "steps"),
    [
        ([0, 0], []),
        ([0, 2], [0]),
        ([0, 1], [1]),
        ([0, 1], [-1]),
        ([0, 1], [JOIN]),
        ([0, 2], [0, JOIN]),
    ],
)
def test_malformed_patterns_are_refused(starts, steps):
    with pytest.raises(ValueError, match="step"):
        Matcher(Database.from_sequences([["a"]])).spans(starts, steps)
