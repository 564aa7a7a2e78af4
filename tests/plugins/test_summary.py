"""A summary's gains are those of its stated encoding, and it finds what was planted."""

import math
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import database_of, listed, tied_databases, timings

import seqframe
from seqframe import OptionError, Stopped
from seqframe.testing import oracle
from seqframe_plugins.summary.description import Description

NOISE = [f"n{number}" for number in range(30)]
CHAIN = (("a",), ("b",), ("c",), ("d",))
BASKET = (("x", "y"), ("z",))


def planted(*patterns, seed=0, sequences=80, widest=1):
    """Each pattern is in every other sequence, now and then with a gap."""
    chance = random.Random(seed)

    def noise():
        return tuple(chance.sample(NOISE, chance.randint(1, widest)))

    data = [[noise() for _ in range(10)] for _ in range(sequences)]
    for pattern in patterns:
        for sequence in chance.sample(data, sequences // 2):
            place = chance.randrange(10)
            for element in pattern:
                sequence.insert(place, element)
                place += 1 + (chance.random() < 0.1)
    return data


DATA = planted(CHAIN, BASKET)


def patterns_of(summary):
    return [pattern.elements for pattern in summary]


def choice(chosen, among):
    return sum(n * math.log2(among / n) for n in (chosen, among - chosen) if n > 0)


def length(timelines, patterns, window=0):
    """The bits of a whole description. Each pattern comes with its uses: (sequence, events)."""
    events = [items for timeline in timelines for _, items in timeline]
    counts = Counter(item for items in events for item in items)
    mean_width = counts.total() / len(events)

    def skipping(skipped):
        return math.log2((skipped + 1) * (skipped + 2))

    def habit(timeline, item):
        held = [event for event, (_, items) in enumerate(timeline) if item in items]
        expected = 1 + (held[-1] - held[0]) * counts[item] / len(events)
        return math.log2(max(1, (len(held) - 2 * math.sqrt(len(held))) / expected))

    bits, explained = 0, Counter()
    for pattern, uses in patterns:
        items = [item for element in pattern for item in element]
        bits += sum(math.log2(counts.total() / counts[item]) + 2 for item in items)
        bits += choice(len(uses), len(events))
        gaps = []
        for sequence, placed in uses:
            explained.update(items)
            timeline, rest = timelines[sequence], iter(placed)
            by_element = [[next(rest) for _ in element] for element in pattern]
            gaps += [min(b) - max(a) - 1 for a, b in pairwise(by_element)]
            for number, (element, own) in enumerate(zip(pattern, by_element, strict=True)):
                for earlier, (item, event) in enumerate(zip(element, own, strict=True)):
                    if window and len(element) > 1:
                        bits += skipping(event - min(own))
                    if number or earlier:
                        width = len(timeline[event][1]) - earlier
                        bits += math.log2(max(1, width / mean_width)) + habit(timeline, item)
        which_are_direct = math.log2(len(gaps) + 1) + choice(gaps.count(0), len(gaps))
        bits += min(len(gaps), which_are_direct) + sum(skipping(gap) - 1 for gap in gaps)
    return bits + sum(
        choice(n - explained[i], len(events) - explained[i]) for i, n in counts.items()
    )


def described(database, **keywords):
    return Description(seqframe.compose(algorithm="summary", **keywords).plan(database).run)


def coded(database, pattern):
    return tuple(tuple(map(database.code, element)) for element in pattern)


def places(database, entries):
    """An occurrence as its sequence and its events there."""
    events = database.event_of[entries]
    sequence = database.sequence_of[events[0]]
    return int(sequence), (events - database.sequence_starts[sequence]).tolist()


@pytest.mark.parametrize(("widest", "window"), [(1, 0), (3, 0), (3, 1)])
def test_a_gain_is_the_fall_in_the_length_of_the_whole_description(widest, window):
    patterns = [CHAIN, BASKET, (("a",), ("a",), ("z",))]
    data = planted(*patterns, widest=widest)
    data += [[*(("a",), ("a",), ("z",)) * 9], [("y",), ("x",), ("z",)]]  # a habit, and an offset
    database = seqframe.as_database(data)
    description, so_far = described(database, window=window), []
    for pattern in patterns:
        cover = description.cover(coded(database, pattern))
        before = length(list(database), so_far, window)
        so_far.append((pattern, [places(database, use) for use in cover.uses]))
        assert cover.gain == pytest.approx(before - length(list(database), so_far, window))
        assert len(set(cover.uses.ravel())) == cover.uses.size
        description.add(coded(database, pattern), cover.uses)


@pytest.mark.parametrize(
    ("first", "times", "is_listed"), [(0, 4, False), (0, 10, True), (500, 4, True)]
)
def test_a_handful_of_uses_is_listed_only_if_it_is_much_of_an_item(first, times, is_listed):
    noise = np.random.default_rng(0).integers(200, size=(1000, 10)).tolist()
    story = [first, 1, 2, 3, 4, 5]
    expected = [tuple((item,) for item in story)] if is_listed else []
    assert patterns_of(seqframe.summarise(noise + [story] * times)) == expected


def test_no_fragment_of_an_anecdote_is_listed():
    noise = np.random.default_rng(0).integers(200, size=(2000, 10)).tolist()
    assert not len(seqframe.summarise(noise + [[1, 2, 3, 4]] * 9 + [[1, 2]]))


def test_the_listed_gain_is_in_whole_bits():
    data = [["a", "b", *NOISE[number : number + 3]][::-1] for number in range(0, 30, 3)]
    timelines = list(seqframe.as_database(data))
    uses = [(sequence, [3, 4]) for sequence in range(10)]
    gain = length(timelines, []) - length(timelines, [((("b",), ("a",)), uses)])
    (found,) = seqframe.summarise(data)
    assert (str(found), found.measures) == ("<b a>", {"gain": math.ceil(gain)})


ELEMENTS = st.sets(st.sampled_from("abc"), min_size=1, max_size=2).map(sorted).map(tuple)


@given(tied_databases(widest=3), st.lists(ELEMENTS, min_size=1, max_size=3), timings())
def test_only_true_occurrences_are_used(timelines, pattern, timing):
    timelines = [*timelines, [(0, ["a", "b", "c"])]]
    database = database_of(timelines)
    found = described(database, **timing).unexplained.occurrences(coded(database, pattern))
    used = {(s, tuple(events)) for s, events in (places(database, row) for row in found)}
    true = {
        (sequence, tuple(event for event, _ in occurrence))
        for sequence, timeline in enumerate(timelines)
        for occurrence in oracle.occurrences(timeline, tuple(pattern), oracle.Timing(**timing))
    }
    assert used <= true
    if "max_gap" not in timing and "window" not in timing:  # Then the earliest is enough.
        assert {sequence for sequence, _ in used} == {sequence for sequence, _ in true}


@pytest.mark.parametrize("widest", [1, 4])
def test_it_finds_what_was_planted_and_nothing_in_noise(widest):
    assert patterns_of(seqframe.summarise(planted(CHAIN, BASKET, widest=widest))) == [CHAIN, BASKET]
    assert not len(seqframe.summarise(planted(widest=widest)))


def test_items_that_nearly_every_event_holds_are_no_pattern():
    chance = random.Random(0)
    data = [[[i for i in "abcd" if chance.random() < 0.9] for _ in range(20)] for _ in range(50)]
    assert not len(seqframe.summarise(data))


@pytest.mark.parametrize("data", [[], [[]], [["a"]], [["a"] * 50], [list("abcdefgh")]])
def test_data_without_repetition_has_an_empty_summary(data):
    assert not len(seqframe.summarise(data))


def test_occurrences_in_one_stream_each_pay():
    stream = [[event for sequence in DATA for event in sequence]]
    assert listed(seqframe.summarise(stream)) == [(CHAIN, 1), (BASKET, 1)]


@pytest.mark.parametrize(
    "question",
    [{}, {"max_gap": 1}, {"max_span": 2}, {"min_gap": 1}, {"window": 1}, {"counting": "cminwin"}],
)
def test_counts_are_the_oracles(question):
    summary = seqframe.summarise(DATA, **question)
    scheme = question.get("counting", "cobj")
    timing = oracle.Timing(**{key: value for key, value in question.items() if key != "counting"})
    assert len(summary)
    for pattern, count in listed(summary):
        timelines = seqframe.as_database(DATA)
        assert count == sum(oracle.count_in(t, pattern, timing, scheme) for t in timelines)


def test_a_window_gathers_items_that_come_in_either_order():
    data = planted((("p",), ("q",)), (("q",), ("p",)))
    assert patterns_of(seqframe.summarise(data, window=2)) == [(("p", "q"),)]


class NoB(seqframe.Constraint):
    def holds(self, pattern):
        return ("b",) not in pattern


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ({"contains": "c"}, ["<a b c d>"]),
        ({"contains": ["a", "b", "d"]}, ["<a b c d>"]),
        ({"ends_with": "c"}, ["<a b c>"]),
        ({"starts_with": "b"}, ["<b c d>"]),
        ({"excludes": ["b", "x"]}, ["<a c d>", "<y z>"]),
        ({"max_length": 1}, ["<(x y)>"]),
        ({"min_length": 3}, ["<a b c d>"]),  # and no basket padded with noise
        ({"matches": "a c? d"}, ["<a c d>"]),
        ({"use": NoB()}, ["<a c d>", "<(x y) z>"]),
        ({"at_least": {"gain": 450}}, ["<a b c d>"]),
        ({"min_support": 41}, []),
        ({"top": 1}, ["<a b c d>"]),
    ],
)
def test_it_finds_the_best_that_the_constraints_allow(question, expected):
    found = seqframe.summarise(DATA, **question)
    assert sorted(map(str, found)) == sorted(expected)


def test_a_part_of_an_earlier_pattern_is_listed_only_if_it_is_the_commoner():
    part = CHAIN[:2]
    data = planted(CHAIN)
    assert patterns_of(seqframe.summarise(data + planted(part, seed=1, sequences=50))) == [CHAIN]
    longer = planted(tuple((item,) for item in "abcdefghij"))
    found = seqframe.summarise(longer + planted(part, seed=1, sequences=100))
    assert [str(pattern) for pattern in found] == ["<a b c d e f g h i j>", "<a b>"]


def test_whole_weights_give_the_summary_of_repeated_sequences():
    weights = [number % 3 for number in range(len(DATA))]
    repeated = [each for each, weight in zip(DATA, weights, strict=True) for _ in range(weight)]
    weighted = seqframe.summarise(DATA, 2, weight=weights)
    assert len(weighted) == 2
    assert list(weighted) == list(seqframe.summarise(repeated, 2))
    assert not len(seqframe.summarise(DATA, weight=[int(not n) for n in range(len(DATA))]))


def test_a_taxonomy_gives_each_pattern_once_at_the_level_where_it_holds():
    teas, cakes = NOISE[:4], NOISE[4:8]
    taxonomy = [(tea, "tea") for tea in teas] + [(cake, "cake") for cake in cakes]
    taxonomy += [(tea, "drink") for tea in teas] + [("a", "first"), ("b", "second")]
    taxonomy += [(item, "first") for item in NOISE[8:12]] + [(NOISE[12], "drink")]
    taxonomy += [(item, "second") for item in NOISE[13:17]]
    chance = random.Random(0)
    data = planted(CHAIN[:2], sequences=200)
    assert patterns_of(seqframe.summarise(data, taxonomy=taxonomy)) == [CHAIN[:2]]
    for sequence in data * 2:
        sequence += [chance.choice(teas), chance.choice(cakes), chance.choice(NOISE)]
    found = seqframe.summarise(data, taxonomy=taxonomy)
    assert sorted(map(str, found)) == ["<a b>", "<tea cake>"]


def test_only_occurrences_that_meet_the_conditions_gain():
    rows = [
        (number, time, item, 1 if item in "abcd" else time % 7)
        for number, sequence in enumerate(DATA)
        for time, items in enumerate(sequence)
        for item in items
    ]
    frame = pl.DataFrame(rows, ["sequence", "time", "item", "clerk"], orient="row")
    found = seqframe.summarise(frame, same="clerk")
    assert listed(found) == [(CHAIN, 40), ((("x", "y"),), 40)]


def test_its_config_and_any_threads_give_the_same_summary():
    summary = seqframe.summarise(DATA, 2, max_gap=2, threads=1)
    assert list(seqframe.mine(DATA, config=summary.config, threads=2)) == list(summary)
    assert "missing" not in repr(summary)


def test_a_file_keeps_the_order_chosen(tmp_path):
    summary = seqframe.summarise(DATA + planted(BASKET, seed=1, sequences=10))
    assert summary.counts[0] < summary.counts[1]
    for name in "summary.seqframe", "summary.parquet":
        seqframe.write(summary, tmp_path / name)
        assert list(seqframe.load(tmp_path / name)) == list(summary)


class RunsOutOfTime:
    @seqframe.hookimpl
    def observe_outcome(self, run):
        if run.statistics.total.reported == 1:
            run.budget.seconds = 0


def test_a_stopped_summary_carries_its_first_patterns():
    data = planted(CHAIN, BASKET, (("p",), ("q",))) + planted(BASKET, seed=1, sequences=10)
    with pytest.raises(Stopped, match="2 of 20 patterns done") as stop:
        seqframe.summarise(data, use=RunsOutOfTime())
    assert stop.value.partial.partial
    assert list(stop.value.partial) == list(seqframe.summarise(data, 2))


@pytest.mark.parametrize(
    "question", [{"closed": True}, {"top_k": 3}, {"algorithm": "gsp"}, {"top": 0}]
)
def test_what_makes_no_sense_is_refused_by_name(question):
    with pytest.raises(OptionError, match=next(iter(question))):
        seqframe.summarise(DATA, **question)


def test_a_direct_pair_of_common_items_is_found():
    visits = np.random.default_rng(1).integers(8, size=(400, 6))
    visits[::3, 1:3] = 5, 2
    assert [pattern.elements for pattern in seqframe.summarise(visits.tolist())] == [((5,), (2,))]
