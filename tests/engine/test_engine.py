"""The core, with hand-made parts."""

import subprocess
import sys
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CASES, assert_as_oracle, databases, in_order, listed, mine_case

import seqframe
from seqframe import Database, InputError, OptionError, PluginError, hookimpl
from seqframe.registry import config
from seqframe.registry import resolving as parts
from seqframe.testing import oracle

DATA = [["a", ("b", "c")], ["a", "c"]]


def test_nested_lists():
    patterns = seqframe.mine(DATA, min_support=2)
    assert listed(patterns) == [((("a",),), 2), ((("c",),), 2), ((("a",), ("c",)), 2)]
    assert (patterns.baseline, patterns[0].support) == (2, 1.0)


def test_numbers_sort_numerically_and_before_text():
    found = seqframe.mine([[("b", 10, 9, "B", 2.5)]], 1, max_size=1)
    assert [p.elements[0][0] for p in found] == [2.5, 9, 10, "B", "b"]


@pytest.mark.parametrize("data", [[], [[]], [[()]]])
def test_nothing_to_find(data):
    assert len(seqframe.mine(data, "50%")) == 0


@pytest.mark.parametrize(
    ("given", "count"),
    [(0.07, 7), ("7%", 7), ("0.07", 7), (1, 1), ("1", 1), (1.0, 100), ("0.1%", 1)],
)
def test_shares_round_up_exactly(given, count):
    assert seqframe.Engine().plan([["a"]] * 100, given).run.threshold == count


@pytest.mark.parametrize("given", [0, -1, 0.0, 2.0, "150%", "many", True, float("nan"), None])
def test_a_threshold_without_meaning_is_refused(given):
    with pytest.raises(OptionError, match="min_support"):
        seqframe.mine(DATA, given)


@pytest.mark.parametrize(
    ("first", "second", "gap", "less"),
    [
        (0.1, 0.3, 0.2, 0.19),
        (Decimal("0.1"), Decimal("0.3"), "0.2", "0.199999"),
        (date(2024, 1, 1), date(2024, 1, 3), "2d", "47h59m"),
        (np.datetime64(0, "ns"), np.datetime64(5, "ns"), "5ns", "4ns"),
        (
            datetime(2024, 1, 1, 12, tzinfo=timezone(timedelta(hours=2))),
            datetime(2024, 1, 1, 12, tzinfo=timezone(timedelta(hours=1))),
            timedelta(hours=1),
            "59m",
        ),
    ],
)
def test_times_are_exact(first, second, gap, less):
    database = Database.from_timelines([[(second, ["b"]), (first, ["a"])]])
    assert listed(seqframe.mine(database, 1, max_gap=gap))[2:] == [((("a",), ("b",)), 1)]
    assert len(seqframe.mine(database, 1, max_gap=less)) == 2


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"max_gap": "2d"}, "without a unit"),
        ({"max_gap": -1}, "negative"),
        ({"max_gap": "1month"}, "months"),
        ({"min_gap": 3, "max_gap": 3}, "contradict"),
        ({"max_gapp": 1}, "Did you mean 'max_gap'"),
        ({"algorithm": "gps"}, "Did you mean 'gsp'"),
        ({"use": ["max-gap:limt=1"]}, "Did you mean 'limit'"),
        ({"use": ["max-gap"]}, "needs the option limit"),
        ({"use": ["top-k:k=few"]}, "must be int"),
        ({"use": ["gsp", "spade"]}, "Name only one"),
        ({"algorithm": "gsp", "without": ["level-join"]}, "No part generates"),
        ({"threads": 0}, "threads"),
        ({"algorithm": "cdist"}, "Give it with --counting"),
        ({"counting": "closed"}, "Give it with --use"),
    ],
)
def test_a_bad_option_is_named(keywords, message):
    with pytest.raises(OptionError, match=message):
        seqframe.mine(DATA, 1, **keywords)


@pytest.mark.parametrize(
    "timelines",
    [
        ["abc"],
        [[("a",)]],
        [[(1, [None])]],
        [[("noon", ["a"])]],
        [[(2**62, ["a"])]],
        [[(1, [["a"]])]],
    ],
)
def test_malformed_timelines_are_refused(timelines):
    with pytest.raises(InputError):
        Database.from_timelines(timelines)


@pytest.mark.parametrize(
    "broken",
    [{"items": [0, 1, 2, 0, 3]}, {"event_starts": [0, 1, 3, 4, 9]}, {"times": [2, 1, 1, 2]}],
)
def test_an_inconsistent_database_cannot_be_made(broken):
    with pytest.raises(InputError, match="do not fit"):
        attrs.evolve(Database.from_sequences(DATA), **broken)


def test_too_many_rows_are_refused_at_once():
    rows = np.broadcast_to(0, 10**9 + 1)
    with pytest.raises(InputError, match="past the limits"):
        Database.from_rows(rows, rows, rows, ["a"], 1)


@given(databases(widest=3), st.randoms())
def test_rows_may_come_in_any_order_and_repeat(timelines, random):
    rows = [[(t, [i]) for t, items in line for i in items] * 2 for line in timelines]
    for line in rows:
        random.shuffle(line)
    expected = [[(t, tuple(sorted(items))) for t, items in line if items] for line in timelines]
    assert list(Database.from_timelines(rows)) == expected


class Scattering:
    """Counts a level in interleaved batches that descend from nothing."""

    joins = None

    @hookimpl
    def generate_candidates(self, run, kept):
        steps = run.extensions(kept).candidates.steps
        for part in steps[1::2], steps[::2]:
            yield (yield kept.propose(seqframe.Batch.of_steps(run.database.names, part)))


@given(databases(), st.integers(1, 2))
def test_the_order_does_not_depend_on_the_batches(timelines, threads):
    assert_as_oracle(timelines, 1, {}, use=[Scattering()], threads=threads)


@pytest.mark.parametrize(
    ("prefix", "step"),
    [
        ([0], [3]),
        ([1], [0]),
        ([0], [-1]),
        ([0, 0], [1, 1]),
        ([0, 0], [1, 0]),
        ([0], [seqframe.JOIN]),
    ],
)
def test_malformed_candidates_never_reach_a_kernel(prefix, step):
    class Careless:
        @hookimpl
        def generate_candidates(self, kept):
            yield kept.extended(prefix, step)

    with pytest.raises(PluginError, match=r"Careless.*generate_candidates"):
        seqframe.mine(DATA, 1, use=[Careless()])


def test_spans_outside_the_data_never_reach_a_kernel():
    class Careless:
        provides = "spans"

        @hookimpl
        def locate_occurrences(self, candidates):
            ones = np.ones(len(candidates), int)
            spans = seqframe.Spans(np.arange(len(candidates) + 1), ones, 99 * ones)
            return seqframe.Occurrences(ones, spans)

    with pytest.raises(PluginError, match=r"Careless.*locate_occurrences.*outside"):
        seqframe.mine(DATA, 1, counting="cdist", use=[Careless()])


def test_an_index_is_switched_off_where_it_is_not_exact():
    class Untimed:
        @hookimpl
        def locate_occurrences(self):
            raise AssertionError

    mine_case(CASES["camls"], use=[Untimed()])
    assert "Untimed: switched off, because it does not honour max_gap" in seqframe.explain(
        use=[Untimed()], max_gap="2d"
    )


def test_equal_and_unhashable_parts_all_run():
    @attrs.define
    class Tally:
        seen: list = attrs.field(factory=list, eq=False)

        @hookimpl
        def observe_outcome(self, outcome):
            self.seen.append(len(outcome.counted))

    tallies = [Tally(), Tally()]
    statistics = seqframe.Engine([*tallies, "cobj", "gsp"]).mine(DATA, 1).statistics
    assert sum(tallies[0].seen) == sum(tallies[1].seen) == statistics.total.counted > 0
    assert statistics.levels[2].generated == 12
    assert statistics.plugins["level-join", "generate_candidates"].candidates == (
        statistics.total.generated
    )


def test_options_are_converted_by_their_types(monkeypatch):
    @attrs.frozen
    class Weighted(seqframe.Pruner):
        weights: dict[str, int]

        def keeps(self, pattern):
            return self.weights[pattern[0][0]] > 0

    monkeypatch.setattr("seqframe.registry.discovery.load", lambda name: Weighted)
    plugin = parts.resolve("weighted:weights=a=5,weights=b=2").plugin
    assert plugin.weights == {"a": 5, "b": 2}
    with pytest.raises(OptionError, match="weights must be dict"):
        parts.resolve("weighted:weights=hello")
    monkeypatch.undo()
    with pytest.raises(PluginError, match=r"KeyError: 'c' \(.*test_engine.py, line \d+, in keeps"):
        seqframe.mine(DATA, 1, use=[plugin])


def test_a_result_gives_back_its_configuration(tmp_path):
    database = Database.from_timelines(CASES["camls"]["database"])
    first = seqframe.mine(
        database, "50%", algorithm="camls", without=["pruned-list"], max_gap=5, excludes="d"
    )
    path = tmp_path / "run.toml"
    path.write_text(config.dumps(first.config))
    again = seqframe.Engine.from_config(path).mine(database)
    assert listed(again) == listed(first) != []
    assert again.config == first.config
    assert "seqframe" in first.config["versions"]
    wider = seqframe.mine(database, config=path, max_gap=20, algorithm="gsp")
    assert listed(wider) == listed(seqframe.mine(database, 2, excludes="d"))


def test_a_configuration_never_drops_what_it_could_not_hold():
    first = seqframe.mine(DATA, 1, where=lambda pattern: len(pattern) > 1)
    with pytest.raises(OptionError, match="could not hold the function of where"):
        seqframe.Engine.from_config(first.config)
    left_out = seqframe.mine(DATA, config=first.config, without="where")
    assert listed(left_out) == listed(seqframe.mine(DATA, 1))


def test_a_configuration_keeps_a_narrow_float_as_it_was_read():
    data = [["a"], *[["b"]] * 9]
    first = seqframe.mine(data, np.float32(0.1))
    assert len(seqframe.mine(data, config=first.config)) == len(first) == 2


def test_streamed_batches_hold_the_whole_answer(monkeypatch):
    monkeypatch.setattr("seqframe.engine.streaming._STEPS", 8)
    timelines = CASES["four-sequences"]["database"]
    batches = list(seqframe.stream(Database.from_timelines(timelines), 2, min_length=2))
    rows = [row for batch in batches for row in listed(batch)]
    expected = {p: n for p, n in oracle.mine(timelines, 2).items() if len(p) > 1}
    assert len(batches) > 3
    assert sorted(rows) == sorted(in_order(expected))


def test_help_and_the_list_of_plugins_import_nothing_heavy():
    script = (
        "import sys; from seqframe.cli import main\n"
        "main(['--help'], standalone_mode=False); assert 'numpy' not in sys.modules\n"
        "main(['plugins'], standalone_mode=False)\n"
        "assert not {'numba', 'polars', 'distributed'} & sys.modules.keys()"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "prefix-growth" in done.stdout
    assert "broken" not in done.stdout
