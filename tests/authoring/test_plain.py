"""Parts in plain Python: they compose, their defaults are safe, and their errors name them."""

from datetime import datetime, timedelta

import attrs
import pytest
from support import listed

import seqframe
from seqframe import Closure
from seqframe.testing import check, oracle

DATA = [["a", ("b", "c"), "a"], ["a", "c", "b"], ["b", "c"]]


class Occurrences(seqframe.Scheme):
    def count(self, occurrences):
        return sum(1 for _ in occurrences)


class Starts(seqframe.Scheme):
    def count(self, occurrences):
        return len({occurrence.times[0] for occurrence in occurrences})

    bound = count


class Capped(seqframe.Scheme):
    per_sequence = 2

    def count(self, occurrences):
        return min(2, len(list(occurrences)))


class BatchScheme(seqframe.Scheme):
    closure = Closure.ALL

    def count_support(self, occurrences):
        return seqframe.Support(3 * occurrences.sequences, 3 * occurrences.sequences)


def occurring(timeline, pattern, timing):
    return len(oracle.occurrences(timeline, pattern, timing))


def starting_times(timeline, pattern, timing):
    firsts = (each[0] for each in oracle.occurrences(timeline, pattern, timing))
    return len({timeline[event][0] for event, _ in firsts})


@pytest.mark.parametrize(
    ("scheme", "reference"),
    [
        (Occurrences(), occurring),
        (Starts(), starting_times),
        (Capped(), lambda *question: min(2, occurring(*question))),
        (BatchScheme(), lambda *question: 3 * bool(occurring(*question))),
    ],
)
def test_schemes_conform(scheme, reference):
    check(scheme, reference=reference, questions=12)


def test_closed_does_not_mistake_a_scheme_for_cobj_by_its_unit():
    class Quickly(seqframe.Scheme):
        unit, per_sequence, closure = "sequences", 1, Closure.ALL

        def count(self, occurrences):
            return any(each.end - each.start <= 2 for each in occurrences)

    database = seqframe.Database.from_timelines([[(0, "a"), (10, "b"), (11, "c"), (12, "d")]])
    full = dict(listed(seqframe.mine(database, 1, counting=Quickly())))
    found = seqframe.mine(database, 1, counting=Quickly(), closed=True)
    assert dict(listed(found)) == oracle.closed(full)


class EveryItem(seqframe.Generator):
    def grow(self, pattern, items):
        for item in items:
            yield (*pattern, (item,))
            if item not in pattern[-1]:
                yield (*pattern[:-1], (item, *pattern[-1]))  # unsorted, and so proposed twice


class Leftwards(seqframe.Generator):
    relies_on = Closure.CONTIGUOUS

    def grow(self, pattern, items):
        yield from (((item,), *pattern) for item in items)
        yield from (((item, *pattern[0]), *pattern[1:]) for item in items if item < pattern[0][0])


class SiblingJoin(seqframe.Generator):
    def grow(self, pattern, items, kept):
        *before, last = pattern
        prefix = (*before, last[:-1]) if len(last) > 1 else tuple(before)
        for item in items:
            if (*prefix, (item,)) in kept:
                yield (*pattern, (item,))
            if item > last[-1] and (*before, (*last[:-1], item)) in kept:
                yield (*before, (*last, item))


@pytest.mark.parametrize("generator", [EveryItem(), Leftwards(), SiblingJoin()])
def test_generators_conform(generator):
    check(generator, questions=25)


def test_explain_says_what_a_safe_default_costs():
    assert "switched off" not in seqframe.explain(DATA, 2, use=[SiblingJoin()])
    assert "switched off for prefix-growth" in seqframe.explain(
        DATA, 2, use=[SiblingJoin()], max_gap=1
    )
    assert "all that occurs is grown" in seqframe.explain(DATA, 2, counting=Occurrences())


def test_a_scheme_sees_ids_and_times_as_the_user_wrote_them():
    class Hours(seqframe.Scheme):
        def count(self, sequence, occurrences):
            longest = max(each.end - each.start for each in occurrences)
            return {"x": 100}[sequence.id] + longest // timedelta(hours=1)

        def baseline(self, sequence):
            return 100 * len(sequence.events)

    timeline = [(datetime(2024, 1, 1), "a"), (datetime(2024, 1, 2, 1), "b")]
    database = attrs.evolve(seqframe.Database.from_timelines([timeline]), ids=["x"])
    found = seqframe.mine(database, "60%", counting=Hours())
    assert (listed(found), found.baseline) == ([((("a",), ("b",)), 125)], 200)


def test_excluding_an_item_changes_no_weight():
    class Weighted(seqframe.Scheme):
        def count(self, sequence):
            return sum(len(items) for _, items in sequence.events)

    check(Weighted(), questions=12)
    assert seqframe.mine(DATA, 1, counting=Weighted(), excludes=["a"])[0].count == 9


def test_state_is_prepared_once_in_each_run():
    runs = []

    class Careful(seqframe.Pruner):
        def prepare(self, run):
            runs.append(run)
            return 1

        def keeps(self, pattern, state):
            return len(pattern) <= state

    engine = seqframe.Engine([Careful()])
    assert [len(engine.mine(DATA, 1)) for _ in range(2)] == [4, 4]
    assert len(runs) == 2


def test_a_time_limit_stops_an_endless_enumeration():
    with pytest.raises(seqframe.Stopped):
        seqframe.mine([["a"] * 200], 1, counting=Occurrences(), time_limit=0.2)


@pytest.mark.parametrize(
    ("base", "methods", "message"),
    [
        (seqframe.Pruner, {}, r"prune_candidates.*define the method keeps"),
        (seqframe.Pruner, {"keeps": lambda self: None}, r"prune_candidates None from keeps"),
        (seqframe.Pruner, {"keeps": lambda self: 1 / 0}, r"prune_candidates: ZeroDivisionError"),
        (seqframe.Pruner, {"keeps": lambda self, p: 1}, r"prune_candidates.*pattern.*but not p"),
        (seqframe.Pruner, {"prune_candidates": lambda self: [True]}, r"prune_candidates.*shape"),
        (seqframe.Scheme, {"count": lambda self: 0.5}, r"count_support 0.5 from count"),
        (seqframe.Scheme, {"count": lambda self: -1}, r"count_support -1 from count"),
        (seqframe.Scheme, {"count": lambda self: 2**62}, r"count_support a count past"),
        (seqframe.Scheme, {"baseline": lambda self: "1"}, r"declare_counting '1' from baseline"),
        (seqframe.Scheme, {"count_support": lambda self: 1}, r"count_support int, not Support"),
        (seqframe.Generator, {"grow": lambda self: None}, r"generate_candidates None from grow"),
        (seqframe.Generator, {"grow": lambda self: [("a", "b")]}, r"generate_cand.*no pattern"),
        (seqframe.Generator, {"grow": lambda self: [(("z",),)]}, r"generate_cand.*no item 'z'"),
        (seqframe.Generator, {"grow": lambda self, pattern: [pattern]}, r"generate_.*one more"),
        (seqframe.Generator, {"generate_candidates": lambda self: []}, r"generate_candidates list"),
        (seqframe.Constraint, {"holds": lambda self, pattern: 1 / 0}, r"\w+: ZeroDivisionError"),
    ],
)
def test_errors_name_the_plugin_and_the_hook(base, methods, message):
    with pytest.raises(
        seqframe.PluginError, match=rf"'Faulty' (raised in|returned from) {message}"
    ):
        seqframe.mine(DATA, 1, use=[type("Faulty", (base,), methods)()])
