"""`prepare`, the discretiser and their command."""

from datetime import UTC, datetime
from decimal import Decimal

import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from support import PUBLIC_DATA, needs_data

import seqframe
from seqframe import Discretiser, InputError, OptionError, prepare
from seqframe.cli import main

SALES = """customer;time;item;price
007;31.01.2024 23:30;b;2,50
007;31.01.2024 23:30;a;10
007;01.02.2024 00:30;=c;-1
7;05.02.2024 09:00;a;
"""
WIDE = pl.DataFrame({"time": [1, 2, 3, 4], "x": [1.0, None, 3.0, 2.0], "y": [5, None, 5, 4]})


@pytest.fixture
def sales(tmp_path):
    (tmp_path / "sales.csv").write_text(SALES)
    return tmp_path / "sales.csv"


def log_of(times, items="abcdefgh"):
    return pl.DataFrame({"case": "s", "time": times, "item": list(items)[: len(times)]})


def timelines(log):
    database = seqframe.read(log)
    return dict(zip(database.ids, database, strict=True))


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.mark.parametrize(
    ("conditions", "items"),
    [
        ("price > 2", ["b", "a"]),
        ("Price=2.5", ["b"]),
        ("price != ", ["b", "a", "=c"]),
        ("customer = 7", ["a"]),
        ("item = '=c'", ["=c"]),
        ("time >= 2024-02-01", ["=c", "a"]),
        ("time <= 2024-02-01", ["b", "a", "=c"]),
        ("time = 2024-01-31", ["b", "a"]),
        ("time > 2024-02-01", ["a"]),
        ("time > 2024-02-01 00:00", ["=c", "a"]),
        ("item = glob:[ab]", ["b", "a", "a"]),
        ("item != glob:=*", ["b", "a", "a"]),
        ("time = 2024-02-05 09:00", ["a"]),
        (["item ~ ^[ab]$", "customer !~ ^7"], ["b", "a"]),
    ],
)
def test_filters(sales, conditions, items):
    assert prepare(sales, filter=conditions)["item"].to_list() == items


def test_rows_that_are_filtered_out_may_be_faulty():
    frame = pl.DataFrame({"case": ["s", None], "time": ["1", "never"], "item": ["a", "b"]})
    assert prepare(frame, filter="item = a").rows() == [("s", 1, "a")]


@pytest.mark.parametrize(
    ("times", "options"),
    [
        ([2**60, 2**60 + 1], {"filter": f"time > {2**60}"}),
        (pl.Series([0.1, 0.2], dtype=pl.Float32), {"filter": "time > 0.1"}),
        (["09:00", "11:00"], {"filter": "time > 10:00", "time_format": "%H:%M"}),
        (
            ["2024-01-31T23:30+01:00", "2024-02-01T00:30+01:00"],
            {"filter": "time = 2024-02-01", "time_zone": "Europe/Rome"},
        ),
        (
            ["2024-01-31 00:00:00", "2024-01-31 00:00:00.000000001"],
            {"filter": "time > 2024-01-31 00:00"},
        ),
    ],
)
def test_filters_compare_exactly(times, options):
    assert prepare(log_of(times), **options)["item"].to_list() == ["b"]


def test_rounding_keeps_the_order_when_the_clocks_go_back():
    log = log_of(["2024-10-27T02:40+02:00", "2024-10-27T02:10+01:00"])
    rounded = prepare(log, round="30m", time_zone="Europe/Rome")["time"].to_list()
    assert rounded == [datetime(2024, 10, 27, *at, tzinfo=UTC) for at in [(0, 30), (1, 0)]]
    assert prepare(log, period="1h", time_zone="Europe/Rome")["sequence"].n_unique() == 2
    with pytest.raises(OptionError, match="no time zone"):
        prepare(log, round="1d", time_zone="Rome")


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet", "jsonl"])
@pytest.mark.parametrize(
    ("flags", "events"),
    [
        ([], "b a a c"),
        (["--filter", "item != c"], "b a a"),
        (["--session-gap", 2], "b a a | c"),
        (["--period", 4], "b a a | c"),
        (["--before", "glob:[bc]", "--lookback", 9], " | b a a"),
        (["--number"], "b a a c"),
        (["--number-shared"], "b a a c"),
        (["--order-ties"], "b a a c"),
        (["--edges", 5], "b+x=low a+x=high a+x=low c+x=low"),
        (["--round", 2], "a+b c"),
    ],
)
def test_the_log_reads_back_with_the_same_ties(tmp_path, suffix, flags, events):
    source, log = tmp_path / "source.csv", tmp_path / f"log.{suffix}"
    log_of([5, 1, 1, 1], "cbaa").with_columns(x=pl.Series([1, 1, 9, 1])).write_csv(source)
    assert run("prepare", source, "--ties", "order", *flags, "-o", log).exit_code == 0
    found = [" ".join("+".join(items) for _, items in each) for each in seqframe.read(log)]
    assert " | ".join(found) == events


def test_an_xes_log_keeps_its_order(tmp_path):
    event = (
        '<event><int key="time:timestamp" value="1"/><id key="concept:name" value="{}"/></event>'
    )
    (tmp_path / "a.xes").write_text(
        f"<log><trace>{''.join(map(event.format, 'baa'))}</trace></log>"
    )
    assert list(seqframe.read(prepare(tmp_path / "a.xes"))) == [[(1, (item,)) for item in "baa"]]


def test_ordered_baskets_stay_whole_however_often_they_are_prepared():
    once = prepare(log_of([1, 1], [["c", "b"], ["a"]]), ties="order")
    assert timelines(prepare(once.reverse()))["s"] == [(1, ("b", "c")), (1, ("a",))]
    assert timelines(prepare(once, order_ties=True))["s"] == [(1, ("b", "c")), (2, ("a",))]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet", "jsonl"])
@pytest.mark.parametrize(
    "times",
    [
        ["1700000000.123456789", "1700000000.123456790"],
        ["2024-01-01 00:00:00.000000001Z", "2024-01-01 00:00:01Z"],
        ["2024-01-01 00:00:00", "2024-01-01 00:00:00.25"],
        ["1.125", "2.500"],
    ],
)
def test_written_times_are_exact(tmp_path, suffix, times):
    source, log = tmp_path / "source.csv", tmp_path / f"log.{suffix}"
    log_of(times).write_csv(source)
    assert run("prepare", source, "-o", log).exit_code == 0
    found, expected = seqframe.read(log), seqframe.read(source)
    assert (found.clock, list(found.times)) == (expected.clock, list(expected.times))


def test_a_session_ends_after_more_idle_time_than_the_gap():
    assert timelines(prepare(log_of([6, 1, 3]), session_gap=2)) == {
        "s #1": [(1, ("b",)), (3, ("c",))],
        "s #2": [(6, ("a",))],
    }


def test_periods_start_at_multiples():
    log = prepare(log_of([-1, 0, 9, 10]), period=10)
    assert log["sequence"].to_list() == ["s #1", "s #2", "s #2", "s #3"]


def test_rounding_goes_down_to_days_mondays_and_decimals(sales):
    days = [datetime(2024, 1, 31), datetime(2024, 2, 1), datetime(2024, 2, 5)]
    assert prepare(sales, round="1d")["time"].unique().sort().to_list() == days
    assert set(prepare(sales, round="1w")["time"]) == {datetime(2024, 1, 29), days[2]}
    assert prepare(log_of([0.1, 0.7]), round=0.3)["time"].to_list() == [0, Decimal("0.6")]
    zoned = log_of(["2024-02-01T00:30+01:00"])
    assert prepare(zoned, round="1d", time_zone="Europe/Rome")["time"].to_list() == [days[1]]


def test_numbering(sales):
    assert prepare(sales, number=True)["time"].to_list() == [1, 1, 2, 1]
    assert prepare(sales, number="shared")["time"].to_list() == [1, 1, 2, 3]
    ordered = timelines(prepare(sales, order_ties=True))
    assert ordered["007"] == [(1, ("b",)), (2, ("a",)), (3, ("=c",))]
    baskets = log_of([1, 1], [["c", "b"], ["a"]])
    assert timelines(prepare(baskets, order_ties=True))["s"] == [(1, ("b", "c")), (2, ("a",))]


def test_a_window_leaves_out_the_targets_own_time_and_may_be_empty():
    log = prepare(log_of([1, 2, 4, 5, 5, 20], "abcdXX"), before="X", lookback=3)
    assert timelines(log) == {"s before 5": [(2, ("b",)), (4, ("c",))], "s before 20": []}


@given(
    st.lists(st.tuples(st.sampled_from("st"), st.integers(0, 40), st.sampled_from("abX"))),
    st.integers(1, 6),
)
def test_windows_agree_with_their_definition(rows, length):
    rows = [*rows, ("s", 9, "X"), ("t", 20, "X"), ("u", 0, "a"), ("u", 30, "a")]
    targets = {(case, time) for case, time, item in rows if item == "X"}
    expected = {f"{case} before {end}": (case, end) for case, end in targets}
    first, *_, last = sorted(end for _, end in targets)
    for case in "stu":
        times = [time for owner, time, _ in rows if owner == case] or [0]
        for end in range(min(times) + length, max(times) + 1, length):
            near = any((case, time) in targets for time in range(end - length, end + length + 1))
            if first <= end <= last and not near:
                expected[f"{case} control {end}"] = case, end
    frame = pl.DataFrame(rows, ["case", "time", "item"], orient="row")
    found = timelines(prepare(frame, before="X", lookback=length, controls=1000))
    assert found.keys() == expected.keys()
    for name, (case, end) in expected.items():
        held = {(time, item) for time, items in found[name] for item in items}
        assert held == {(t, item) for c, t, item in rows if c == case and end - length <= t < end}


def test_controls_are_drawn_by_the_seed():
    def draw(seed):
        return prepare(log_of([0, 500, 999], "aXb"), before="X", lookback=5, controls=3, seed=seed)

    assert draw(1).unique("sequence")["group"].sort().to_list() == ["control"] * 3 + ["target"]
    assert draw(1).equals(draw(1)) and not draw(1).equals(draw(2))


def test_a_blank_gives_no_item_and_each_column_is_a_singleton_set():
    database = seqframe.read(prepare(WIDE, discretise=Discretiser([3])))
    assert database.timeline(0) == [
        (1, ("x=low", "y=high")),
        (2, ()),
        (3, ("x=high", "y=high")),
        (4, ("x=low", "y=high")),
    ]
    assert database.singletons == (("x=high", "x=low"), ("y=high",))
    found = seqframe.mine(database, 1, window=9, max_length=1)
    assert max(len(pattern.elements[0]) for pattern in found) == 2


def test_changes_are_taken_within_a_sequence_and_across_blanks():
    frame = pl.concat([WIDE.with_columns(machine=1), WIDE.head(1).with_columns(machine=2)])
    log = Discretiser([0, 0], change="absolute").transform(frame)
    assert timelines(log) == {
        1: [(1, ()), (2, ()), (3, ("x=up", "y=flat")), (4, ("x=down", "y=down"))],
        2: [(1, ())],
    }


def test_a_change_on_an_edge_goes_above_it():
    frame = pl.DataFrame({"time": [1, 2], "x": [0.2, 0.3]})
    assert Discretiser([-0.1, 0.1], change="absolute").transform(frame)["item"][1] == "x=up"


def test_a_steady_rise_is_never_called_down():
    frame = pl.DataFrame({"time": range(9), "x": [2.0 ** (n * n) for n in range(9)]})
    assert set(Discretiser(change="relative").transform(frame)["item"]) == {None, "x=flat", "x=up"}


@pytest.mark.parametrize(
    ("options", "values", "labels"),
    [
        ({}, [1, 2, 3, 4, 5, 60], "low low mid mid high high"),
        ({"method": "width"}, [1, 2, 3, 4, 30, 60], "low low low low mid high"),
        ({"bins": 2}, [0, 0, 0, 1], "low low low high"),
        ({"bins": 4}, [1, 2, 3, 4], "1 2 3 4"),
        ({"bins": [1], "labels": ["off", "on"]}, ["0,5", "NA", "1,5"], "off on"),
    ],
)
def test_bins(options, values, labels):
    log = Discretiser(**options).transform(pl.DataFrame({"x": values}), time=False)
    assert log["item"].drop_nulls().to_list() == [f"x={label}" for label in labels.split()]


def test_fitted_bins_apply_to_new_data(tmp_path):
    fitted = Discretiser(2, columns="x").fit(WIDE, sequence=False)
    fitted.save(tmp_path / "bins.json")
    assert Discretiser.load(tmp_path / "bins.json") == fitted
    new = pl.DataFrame({"time": [1, 2], "x": [10, 20]})
    assert fitted.transform(new)["item"].to_list() == ["x=high", "x=high"]
    with pytest.raises(InputError, match="no column 'x'"):
        fitted.transform(new.rename({"x": "z"}))


def test_a_wide_table_in_doubt_is_refused():
    with pytest.raises(InputError, match="--sequence"):
        prepare(pl.DataFrame({"unit": [1, 2], "time": 1, "x": 1.0}), discretise=True)
    with pytest.raises(InputError, match="row 2, 'oops' is not a number"):
        prepare(pl.DataFrame({"time": [1, 2, 3], "x": ["1", "2", "oops"]}), discretise=True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"before": "a"}, "before needs lookback"),
        ({"before": "A", "lookback": "1d"}, "Did you mean 'a'"),
        ({"before": "a", "lookback": "9w", "controls": 1}, "No window"),
        ({"session_gap": 30}, "needs a unit"),
        ({"round": "0s"}, "above 0"),
        ({"round": "1d", "order_ties": True}, "Use number"),
        ({"round": "1d", "time_zone": "UTC"}, "these have none"),
        ({"filter": "item != glob:z*"}, "no item 'glob:z"),
        ({"filter": "time > 2024-01-01T00:00Z"}, "has none"),
        ({"filter": "price"}, "is not a column, one of"),
        ({"filter": "item ~ ("}, "no regular expression"),
    ],
)
def test_mistaken_options(sales, options, cause):
    with pytest.raises(OptionError, match=cause):
        prepare(sales, **options)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet", "jsonl"])
def test_the_commands_file_reads_back_as_the_log(tmp_path, suffix):
    wide, log, bins = tmp_path / "wide.csv", tmp_path / f"log.{suffix}", tmp_path / "bins.json"
    machines = seqframe.generate("machines", sequences=9, readings=9).rename({"sensor1": "=1"})
    machines.write_csv(wide)
    options = {"before": "failure", "lookback": "1h", "controls": 1}
    expected = seqframe.read(prepare(machines, discretise=Discretiser(2), **options))
    assert [] in list(expected)
    cut = [f"--{key}={value}" for key, value in options.items()]
    for flags in ["--bins", 2, "--save-bins", bins], ["--load-bins", bins]:
        assert run("prepare", wide, *flags, *cut, "-o", log).exit_code == 0
        found = seqframe.read(log)
        assert (list(found), found.singletons) == (list(expected), expected.singletons)


def test_the_command_writes_no_formula_and_spares_its_input(sales):
    assert '"\t=c"' in run("prepare", sales).stdout
    assert "would be lost" in run("prepare", sales, "-o", sales).stderr
    assert sales.read_text() == SALES


@pytest.mark.parametrize(
    "flags",
    [
        ["--discretise", "--save-bins", "in.csv"],
        ["--discretise", "--save-bins", "new.csv", "-o", "./new.csv"],
        ["--load-bins", "bins.json", "--to", "csv", "-o", "bins.json"],
        ["-o", "link.csv"],
    ],
)
def test_no_path_is_written_over_another(tmp_path, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    WIDE.write_csv("in.csv")
    (tmp_path / "link.csv").symlink_to("in.csv")
    Discretiser().fit(WIDE).save("bins.json")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "would be lost" in run("prepare", "in.csv", *flags).stderr
    with pytest.raises(OptionError, match="would be lost"):
        prepare("in.csv", discretise=True, save_bins="link.csv")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@needs_data
def test_controls_come_from_the_time_of_the_targets():
    path = PUBLIC_DATA / "logs/machine_events.csv"
    log = prepare(path, before="glob:failure*", lookback="2d", controls=3).unique("sequence")
    ends = log.select("group", end=pl.col("sequence").str.tail(19))
    targets, controls = (ends.filter(group=group)["end"] for group in ("target", "control"))
    assert len(controls) == 3 * len(targets)
    assert targets.min() <= controls.min() and controls.max() <= targets.max()


@needs_data
def test_stock_prices_need_no_column_options():
    path = PUBLIC_DATA / "logs/stock_prices.csv"
    database = seqframe.read(prepare(path, discretise=Discretiser(change="relative"), number=True))
    prices = pl.read_csv(path, infer_schema=False).drop("date")
    assert (len(database), len(database.times), len(database.singletons)) == (1, len(prices), 20)
    assert len(database.items) == sum(column.count() - 1 for column in prices)
    assert "AAPL=up" in database.event(1)


PRICED = pl.DataFrame(
    {
        "case": [1, 1, 1, 2],
        "time": [50, 2, 1, 9],
        "item": list("cbac"),
        "price": [3.5, 2.0, 1.0, None],
        "ward": ["x", "x", "x", "y"],
    }
)


@pytest.mark.parametrize(
    "steps",
    [{}, {"session_gap": 9}, {"period": 10}, {"round": 10}, {"number": True}, {"order_ties": True}],
)
def test_kept_columns_pass_through_a_step(steps):
    log = seqframe.prepare(PRICED, keep="Price", filter="item != b", **steps)
    assert log.select("item", "Price").rows() == [("a", 1.0), ("c", 3.5), ("c", None)]


def test_a_kept_column_is_discretised_only_by_name():
    rows = PRICED.with_columns(heat=pl.col("time") * 2).drop("item")
    log = seqframe.prepare(rows, discretise=seqframe.Discretiser([50]), keep="price")
    assert log["item"].to_list() == ["heat=low", "heat=low", "heat=high", "heat=low"]
    assert log["price"].to_list() == [1.0, 2.0, 3.5, None]
    bins = seqframe.Discretiser([3], "price")
    assert bins.transform(rows, keep="price").row(0, named=True)["item"] == "price=low"


def test_an_empty_window_keeps_what_describes_its_sequence():
    log = seqframe.prepare(PRICED, before="c", lookback=48, keep=["price", "ward"])
    assert log.select("item", "price", "ward").rows() == [("b", 2.0, "x"), (None, None, "y")]


def test_a_kept_column_takes_no_role_in_the_written_log(tmp_path):
    PRICED.write_csv(tmp_path / "a.csv")
    flags = ["--session-gap", "9", "--keep", "case", "--keep", "price", "-o", f"{tmp_path}/b.csv"]
    assert CliRunner().invoke(main, ["prepare", f"{tmp_path}/a.csv", *flags]).exit_code == 0
    database = seqframe.read(tmp_path / "b.csv", keep=["case", "price"])
    assert database.ids == ["1 #1", "1 #2", "2 #1"]
    assert database.columns["price"].tolist() == [1.0, 2.0, 3.5, None]


def test_a_kept_column_never_replaces_one_of_the_log():
    with pytest.raises(seqframe.OptionError, match=r"column 'time' of its own.*--keep TIME"):
        seqframe.prepare(PRICED, round=10, keep="time")
    assert seqframe.prepare(PRICED, round=10, keep="TIME")["TIME"].to_list() == [1, 2, 50, 9]
