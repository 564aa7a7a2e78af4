"""Rules, against their definitions."""

from datetime import datetime, timedelta
from itertools import product
from statistics import median
from unittest.mock import patch

import numpy as np
import polars as pl
import pytest
from analysed import SHOP, logs, run
from hypothesis import given, settings
from hypothesis import strategies as st
from support import PUBLIC_DATA, database_of_rows, needs_data, row_databases, timings

import seqframe
from seqframe import Database, OptionError, Stopped
from seqframe.matching.lists import BUCKETS, MEDIAN, quantile
from seqframe.notation import show
from seqframe.testing import measures, oracle
from seqframe.toolbox.analysis.chance.shuffles import chance_of, shuffled
from seqframe.toolbox.analysis.rules import ends

PARTS = [("a",), ("b",), ("a", "b")]
PREFIXES = [(("z",),), *product(PARTS), *product(PARTS, PARTS), (("a",), ("b",), ("a",))]
RULES = [(*prefix, outcome) for prefix in PREFIXES for outcome in [*PARTS, ("z",)]]
CONDITIONS = [
    ({}, []),
    ({"same": "who"}, [measures.same("who")]),
    ({"having": "sum(price)>=4"}, [measures.having("sum", "price", lambda total: total >= 4)]),
]


def ratio(part, whole):
    return part / whole if whole and part is not None else None


def by_definition(rule, timelines, limits, meets=lambda number, occurrence: True):
    """Every column but order_lift. An occurrence has an (event, item) for each step."""
    prefix, outcome = rule[:-1], rule[-1:]
    before = sum(map(len, prefix))

    def found(pattern, meets=meets):
        return [
            (number, [event for event, _ in occurrence])
            for number, line in enumerate(timelines)
            for occurrence in oracle.occurrences(line, pattern, limits)
            if meets(number, occurrence)
        ]

    def holders(pattern):
        return len({number for number, _ in found(pattern)})

    def follows(number, event, events):
        gaps = [timelines[number][each][0] - timelines[number][event][0] for each in events]
        in_time = all(
            most is None or max(gaps) <= most for most in (limits.max_gap, limits.max_span)
        )
        return (
            min(events) > event and (not limits.min_gap or min(gaps) > limits.min_gap) and in_time
        )

    prefix_ends = {(number, max(events)) for number, events in found(prefix)}
    links = {(number, max(events[:before]), max(events)) for number, events in found(rule)}
    followed = prefix_ends & {(number, end) for number, end, _ in links}
    outcomes = {(number, max(events)) for number, events in found(outcome, lambda *_: True)}
    leads = {}
    for number, end, last in sorted(links, reverse=True):
        leads[number, last] = timelines[number][last][0] - timelines[number][end][0]
    before_outcome = {
        (number, event)
        for number, events in found(outcome)
        for event in range(len(timelines[number]))
        if follows(number, event, events)
    }
    confidence = ratio(holders(rule), holders(prefix))
    end_confidence = ratio(len(followed), len(prefix_ends))
    return {
        "prefix": show(prefix),
        "outcome": show(outcome),
        "sequences": holders(rule),
        "prefix_sequences": holders(prefix),
        "confidence": confidence,
        "lift": ratio(confidence, ratio(holders(outcome), len(timelines))),
        "ends": len(followed),
        "prefix_ends": len(prefix_ends),
        "end_confidence": end_confidence,
        "end_lift": ratio(end_confidence, ratio(len(before_outcome), sum(map(len, timelines)))),
        "outcomes": len(outcomes),
        "recall": ratio(len(leads), len(outcomes)),
        "lead_time": median(leads.values()) if leads else None,
    }


def assert_rows(frame, expected):
    rows = {(row["prefix"], row["outcome"]): row for row in frame.to_dicts()}
    assert len(frame) == len(expected)
    for row in expected:
        assert rows[row["prefix"], row["outcome"]] == pytest.approx(row)


@settings(max_examples=settings().max_examples // 2)
@given(logs(alphabet="ab", events=7, sequences=3), timings(), st.randoms(use_true_random=True))
def test_every_column_under_timing_limits(log, timing, chance):
    (timelines, database), limits = log, oracle.Timing(**timing)
    some = chance.sample(RULES, 25)
    expected = [by_definition(rule, timelines, limits) for rule in some]
    assert_rows(seqframe.rules(some, database, shuffles=0, **timing), expected)


@settings(max_examples=settings().max_examples // 2)
@given(
    row_databases(
        "ab", rows=6, weight=st.integers(0, 2), who=st.sampled_from("xxy"), price=st.integers(-1, 4)
    ),
    st.sampled_from(CONDITIONS),
    st.just({}) | timings(),
)
def test_every_column_under_conditions_and_weights(sequences, condition, timing):
    keywords, tests = condition
    repeated = [rows for rows in sequences for _ in range(rows[0]["weight"])]

    def meets(number, occurrence):
        ways = product(*measures.rows_at(repeated[number], occurrence))
        return any(all(test(way) for test in tests) for way in ways)

    timelines, limits = [*map(measures.timeline, repeated)], oracle.Timing(**timing)
    expected = [by_definition(rule, timelines, limits, meets) for rule in RULES[:32]]
    database = database_of_rows(sequences)
    found = seqframe.rules(RULES[:32], database, weight="weight", shuffles=0, **keywords, **timing)
    assert_rows(found, expected)


@pytest.fixture(scope="module")
def skewed():
    """Long enough for a prefix to leap to a rare outcome, with times of many digits."""
    chance, timelines = np.random.default_rng(0), []
    for _ in range(6):
        times = np.cumsum(chance.integers(1, 1000, 25)).tolist()
        items = chance.choice(["a", "ab", "b", "z"], 25, p=[0.75, 0.1, 0.1, 0.05])
        timelines.append([(time, tuple(held)) for time, held in zip(times, items, strict=True)])
    return timelines


@pytest.mark.parametrize("timing", [{"max_gap": 1500}, {"max_span": 2000, "min_gap": 100}])
def test_longer_sequences_in_small_batches_on_threads(skewed, timing):
    database, some = Database.from_timelines(skewed), RULES[:24]
    expected = [by_definition(rule, skewed, oracle.Timing(**timing)) for rule in some]
    at_once = seqframe.rules(some, database, threads=1, **timing)
    assert_rows(at_once.drop("order_lift"), expected)
    with patch.multiple(ends, PLACES_AT_ONCE=-20, _TASK=200):
        assert seqframe.rules(some, database, threads=2, **timing).equals(at_once)


@given(st.lists(st.tuples(st.integers(0, 600) | st.integers(0, 2**63 - 1), st.integers(0, 3))))
def test_the_middles_of_weighted_values(pairs):
    repeated = sorted(value for value, weight in pairs for _ in range(weight)) or [0]
    values, weights = np.array(pairs, np.int64).reshape(-1, 2).T.copy()
    found = quantile(values, weights, MEDIAN, np.empty(BUCKETS, np.int64))
    assert found == (repeated[(len(repeated) - 1) // 2], repeated[len(repeated) // 2])


@pytest.mark.parametrize("keywords", [{}, {"max_gap": 2}, {"window": 1}, {"same": "who"}])
def test_order_lift_is_ends_over_their_mean_in_the_shuffles(keywords):
    chance = np.random.default_rng(1)
    rows = {"case": chance.integers(8, size=60), "time": chance.integers(9, size=60)}
    rows |= {"item": chance.choice(["a", "b"], 60), "who": chance.integers(2, size=60)}
    table = pl.DataFrame(rows).with_columns(weight=pl.col("case") % 3)
    database = seqframe.read(table, keep=["who", "weight"])

    def measured(data, **more):
        found = seqframe.rules(RULES, data, weight="weight", **keywords, **more)
        return found.sort("prefix", "outcome")

    others = [shuffled(database, chance_of(5, shuffle)) for shuffle in range(3)]
    means = sum(measured(other, shuffles=0)["ends"] for other in others) / 3
    found = measured(database, shuffles=3, seed=5)
    assert found["order_lift"].to_list() == pytest.approx([*map(ratio, found["ends"], means)])
    confident = measured(database, shuffles=3, seed=5, min_confidence=0.5)
    assert confident.equals(found.filter(pl.col("confidence") >= 0.5))


def test_order_lift_is_near_one_for_what_the_same_people_buy():
    chance = np.random.default_rng(2)
    owners = [[*chance.permutation(["food", "litter", *"vwxyz"]), "bill"] for _ in range(500)]
    data = owners + [[*"vwxyz"]] * 1500
    ordered, together = seqframe.rules(["food -> bill", "food -> litter"], data).to_dicts()
    assert together["end_lift"] > 3 and together["order_lift"] == pytest.approx(1, abs=0.15)
    assert ordered["order_lift"] == pytest.approx(2, abs=0.3)


def test_weights_that_are_not_whole():
    rows = {"case": [1, 1, 2, 2, 3], "time": [0, 1, 0, 5, 0], "item": list("ababb")}
    table = pl.DataFrame({**rows, "weight": [0.25, 0.25, 0.5, 0.5, 0.75]})
    rule = seqframe.rules("a -> b", table, weight="weight")
    assert rule["ends", "outcomes", "recall", "lead_time"].rows() == [(0.75, 1.5, 0.5, 5)]


def test_a_taxonomy_gives_the_rules_of_data_that_holds_the_ancestors():
    data = [["tea", "bun", "milk", "bun"], ["milk", "bun"], ["bun", "tea"]]
    parents = {"tea": "drink", "milk": "drink"}
    widened = [[{item, parents.get(item, item)} for item in line] for line in data]
    given = ["drink -> bun", "bun -> drink", "drink -> bun -> milk"]
    assert seqframe.rules(given, data, taxonomy=parents).equals(seqframe.rules(given, widened))


def test_one_rule_under_a_window():
    rule = seqframe.rules("laptop -> sleeve", SHOP, window="1h")
    assert rule["sequences", "ends", "prefix_ends"].rows() == [(3, 3, 4)]


def test_a_rule_by_hand():
    data = [["a", "b", "a", "x", "a"], ["a", "x", "b"], ["x", "b"], ["x"]]
    found = seqframe.mine(data, 1, max_gap=1)
    rule = seqframe.rules(found, data, outcome="b", min_confidence=0.5, shuffles=0).row(0)
    by_sequence, by_end = (2, 4, 1 / 2, (1 / 2) / (3 / 4)), (2, 4, 1 / 2, (1 / 2) / (3 / 11))
    assert rule == pytest.approx(("<x>", "<b>", *by_sequence, *by_end, 3, 2 / 3, 1))
    assert seqframe.rules(found, data, min_confidence=0.6)["confidence"].min() > 0.6
    assert seqframe.rules(found[:1], data).schema == seqframe.rules(found, data).schema
    assert seqframe.rules(found[:1], data).is_empty()
    assert seqframe.rules("a -> b", [[]])["ends", "recall"].rows() == [(0, None)]
    with pytest.raises(OptionError, match="no item 'B'"):
        seqframe.rules(found, data, outcome="B")
    with pytest.raises(OptionError, match="shuffles is -1"):
        seqframe.rules(found, data, shuffles=-1)
    with pytest.raises(Stopped, match=r"time_limit.* rules done.*fewer shuffles"):
        seqframe.rules(found, data, time_limit="1ns")


@pytest.mark.parametrize(
    ("times", "lead"),
    [
        ([0.1, 0.3, 0.1, 0.4], 0.25),
        ([datetime(2024, 1, day) for day in (1, 2, 1, 3)], timedelta(hours=36)),
        (np.array([0, 2001, 0, 3999], "M8[ns]"), timedelta(microseconds=3)),
    ],
)
def test_lead_time_is_in_the_unit_of_the_times(times, lead):
    table = pl.DataFrame({"case": [1, 1, 2, 2], "time": times, "item": list("abab")})
    assert seqframe.rules(["a -> b", "b -> a"], table)["lead_time"].to_list() == [lead, None]


@needs_data
def test_what_warns_of_a_failure_on_machine_events():
    path = PUBLIC_DATA / "logs/machine_events.csv"
    database = seqframe.read(path, sequence="machine", time="time", item="event")
    given = ["(error2 + error3) -> failure comp2", "error1 -> failure comp1"]
    sure, doubtful = seqframe.rules(given, database, max_gap="48h").to_dicts()
    assert (sure["ends"], sure["prefix_ends"], sure["outcomes"]) == (256, 256, 259)
    assert (sure["recall"], sure["lead_time"]) == (256 / 259, timedelta(days=1))
    columns = "sequences", "prefix_sequences", "ends", "prefix_ends"
    assert [doubtful[name] for name in columns] == [85, 100, 193, 1010]


@pytest.fixture
def alarms(tmp_path):
    """`hum` comes a day before a failure in 9 of 10 cases. `bang` does in its only one."""
    rows = [(0, "2024-01-01", "bang"), (10, "2024-03-01", "hum"), (10, "2024-03-03", "fail")]
    rows += [(case, "2024-01-01", "hum") for case in range(10)]
    rows += [(case, "2024-01-02", item) for case in range(9) for item in ("fail", "fix")]
    pl.DataFrame(rows, ["case", "time", "item"], orient="row").write_csv(tmp_path / "alarms.csv")
    return tmp_path / "alarms.csv"


def test_the_brief_table_puts_the_best_warning_first(alarms):
    given = "rules", "bang -> fail", "hum -> (fail + fix)", "hum -> fail", "fix -> hum", alarms
    assert run(*given).stdout.splitlines()[1].startswith("bang ")
    brief = run(*given, "--brief", "--shuffles", 0)
    assert [" ".join(line.split()) for line in brief.stdout.splitlines()] == [
        "followed recall lead_time end_lift rule",
        "10 of 11 100.0% 1 d 1.9 hum -> fail",
        "1 of 1 10.0% 1 d 2.1 bang -> fail",
        "0 of 9 0.0% - - fix -> hum",
        "9 of 11 100.0% 1 d 1.9 hum -> (fail + fix)",
    ]
    assert "lead_time: " in brief.stderr and "order_lift" not in brief.stderr


def test_rules_are_judged_on_a_later_period_and_lead_time_survives_files(alarms, tmp_path):
    saved = tmp_path / "early.seqframe"
    run("mine", alarms, "--until", "2024-03-01", "--min-support", 2, "-o", saved)
    seconds = 2 * 86400
    formats = {"csv": seconds, "jsonl": seconds, "parquet": timedelta(seconds=seconds)}
    readers = pl.read_csv, pl.read_ndjson, pl.read_parquet
    for (suffix, lead), read in zip(formats.items(), readers, strict=True):
        path = tmp_path / f"rules.{suffix}"
        run("rules", saved, alarms, "--since", "2024-03-01", "-o", path)
        rows = read(path)["outcome", "ends", "prefix_ends", "lead_time"].rows()
        assert rows == [("<fail>", 1, 1, lead), ("<fix>", 0, 1, None), ("<(fail fix)>", 0, 1, None)]
