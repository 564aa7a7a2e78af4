"""Columns, weights and measures on Dask, however the work is split."""

from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from support import in_order, listed, row_databases, timings

import seqframe
from seqframe import InputError, Measured, OptionError, hookimpl
from seqframe.cli import main
from seqframe.database import Numbers, row_numbers, sequence_numbers
from seqframe.testing import measures, oracle

distributed = pytest.importorskip("distributed")

BY_DATA = ["by sequence", "in parts"]
SPLITS = ["by prefix", *BY_DATA]
SCHEMES = st.just("cobj") | st.sampled_from(oracle.SCHEMES)
TIMINGS = st.just({}) | timings()
FEW = settings(max_examples=max(3, settings().max_examples // 25))
ROLES = {"sequence": "case", "time": "time", "item": "item"}


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 1, "threads_per_worker": 3, "dashboard_address": None}
    with (
        distributed.LocalCluster(processes=False, protocol="inproc", **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture(scope="module")
def mine(client, tmp_path_factory):
    """Mine a table on the cluster. In parts, its rows are dealt over two files."""

    def on_cluster(split, table, min_support=None, find=seqframe.mine, **keywords):
        data = table
        if split == "in parts":
            data = tmp_path_factory.mktemp("parts")
            for number in range(2):
                table.gather_every(2, number).write_parquet(data / f"{number}.parquet")
        elif split == "by sequence":
            keywords["algorithm"] = "gsp"
        return find(data, min_support, client=client, **ROLES, **keywords)

    return on_cluster


def table_of(sequences):
    rows = [{"case": case, **row} for case, own in enumerate(sequences) for row in own]
    return pl.DataFrame(rows, infer_schema_length=None)


def question(scheme, timing):
    timing = {"max_span": 4, **timing} if scheme == "cwin" else timing
    return {"counting": scheme, **timing}, oracle.Timing(**timing)


def weighted_counts(sequences, timing, scheme):
    """Each pattern's weighted count, and the sequences that have any weight."""
    exact = [[{**r, "weight": Fraction(str(r["weight"]))} for r in own] for own in sequences]
    rows = [own for own in exact if own[0]["weight"]]
    found = oracle.mine([*map(measures.timeline, rows)], 1, timing, scheme)
    return {p: measures.count(rows, p, timing, scheme, weight="weight") for p in found}, rows


def only_closed(counts, rows, timing):
    return oracle.closed(counts, oracle.holders([*map(measures.timeline, rows)], counts, timing))


def answer(patterns):
    values = {name: own.tolist() for name, own in patterns.measures.items()}
    return listed(patterns), values, patterns.baseline


@pytest.mark.parametrize("split", SPLITS)
@FEW
@given(
    row_databases(rows=4, weight=st.sampled_from([1, 3, 0, 0.1, 0.25, 7.001])),
    SCHEMES,
    TIMINGS,
    st.sampled_from([1, 2, 1.5]),
    st.sampled_from(["column", "mapping", "list"]),
    st.sampled_from([{}, {"closed": True}, {"top_k": 3}]),
)
def test_weights(mine, split, sequences, scheme, timing, least, form, condenser):
    keywords, limits = question(scheme, timing)
    counts, rows = weighted_counts(sequences, limits, scheme)
    expected = {pattern: count for pattern, count in counts.items() if count >= least}
    if "closed" in condenser:
        expected = only_closed(expected, rows, limits)
    values = [own[0]["weight"] for own in sequences]
    weight = {"column": "weight", "mapping": dict(enumerate(values)), "list": values}[form]
    found = mine(split, table_of(sequences), least, weight=weight, **keywords, **condenser)
    assert listed(found) == [(p, float(n)) for p, n in in_order(expected)][: condenser.get("top_k")]


@pytest.mark.parametrize("split", SPLITS)
@FEW
@given(
    row_databases(rows=3, sequences=6, group=st.sampled_from("xy"), weight=st.integers(1, 3)),
    st.sampled_from([("wracc", None), ("chi2", None), ("wracc", 0.05), ("chi2", 0.5)]),
    SCHEMES,
    TIMINGS,
    st.none() | st.integers(1, 4),
    st.booleans(),
)
def test_measures_of_groups(mine, split, sequences, measure, scheme, timing, top_k, closed):
    name, least = measure
    keywords, limits = question(scheme, timing)
    counts, rows = weighted_counts(sequences, limits, scheme)
    target = rows[0][0]["group"]
    targets = [own for own in rows if own[0]["group"] == target]

    def value(pattern):
        p, n = (measures.count(part, pattern, limits, weight="weight") for part in (targets, rows))
        sizes = (sum(own[0]["weight"] for own in part) for part in (targets, rows))
        return float(getattr(measures, name)(*map(int, (p, n, *sizes))))

    expected = {p: n for p, n in counts.items() if least is None or value(p) >= least}
    expected = only_closed(expected, rows, limits) if closed else expected
    ranked = sorted(in_order(expected), key=lambda row: -value(row[0]))[:top_k]
    keywords |= {"group": "group", "target": target, "weight": "weight", "by": name}
    keywords |= {"top_k": top_k, "closed": closed, "at_least": least and {name: least}}
    found = mine(split, table_of(sequences), None if top_k or least else 1, **keywords)
    assert listed(found) == ranked
    assert found.measures[name].tolist() == [value(pattern) for pattern, _ in ranked]


CONDITIONS = {
    "same": ({"same": "price"}, measures.same("price")),
    "lasting": ({"having": "max(price)<=1"}, measures.having("max", "price", lambda x: x <= 1)),
    "mean": ({"having": "mean(price)>=2"}, measures.having("mean", "price", lambda x: x >= 2)),
    "sum": ({"having": "sum(price)<=1"}, measures.having("sum", "price", lambda x: x <= 1)),
}


@pytest.mark.parametrize("split", SPLITS)
@FEW
@given(
    row_databases("ab", rows=4, price=st.integers(-1, 3), weight=st.integers(1, 3)),
    st.lists(st.sampled_from(list(CONDITIONS)), min_size=1, max_size=2),
    SCHEMES,
    TIMINGS,
    st.integers(1, 3),
)
def test_conditions(mine, split, sequences, names, scheme, timing, least):
    keywords, limits = question(scheme, timing)
    chosen = {next(iter(CONDITIONS[name][0])): CONDITIONS[name] for name in names}.values()
    tests = [test for _, test in chosen]
    for keyword, _ in chosen:
        keywords |= keyword
    every = oracle.mine([*map(measures.timeline, sequences)], 1, limits)
    counts = {p: measures.count(sequences, p, limits, scheme, tests, "weight") for p in every}
    found = mine(split, table_of(sequences), least, weight="weight", **keywords)
    assert listed(found) == in_order({p: n for p, n in counts.items() if n >= least})


def shop(**columns):
    """Six sequences of three rows. A column has a value for each sequence, or for each row."""
    cells = {"case": np.repeat(list("uvwxyz"), 3), "time": [1, 2, 3] * 6}
    cells["item"] = list("abcacbbcaabbcabaac")
    for name, values in columns.items():
        cells[name] = values if len(values) > 6 else [value for value in values for _ in range(3)]
    return pl.DataFrame(cells, strict=False)


@pytest.mark.parametrize("split", BY_DATA)
def test_every_part_rounds_as_the_whole_does(mine, split):
    weights = [0, 2, 1 / 3, 2e-7 / 3, 5, 1234.56789012]
    table = shop(weight=weights, group=list("xyxyxx"))
    keywords = {"group": "group", "target": "y", "by": "chi2", "max_length": 2}
    expected = seqframe.mine(table, "0.1%", weight="weight", **ROLES, **keywords)
    assert expected.baseline == 1241.90122
    for weight in "weight", weights:
        assert answer(mine(split, table, "0.1%", weight=weight, **keywords)) == answer(expected)


@pytest.mark.parametrize("split", SPLITS)
def test_a_stream_has_weights_and_measures(mine, split):
    table = shop(weight=[1.5, 2, 1, 0, 3, 1], group=list("xyxyxx"))
    keywords = {"weight": "weight", "group": "group", "target": "y", "at_least": {"wracc": 0.01}}
    expected = {
        p.elements: (p.count, p.measures) for p in seqframe.mine(table, **ROLES, **keywords)
    }
    batches = mine(split, table, find=seqframe.stream, **keywords)
    assert {p.elements: (p.count, p.measures) for b in batches for p in b} == expected != {}


@pytest.mark.parametrize(
    "keywords",
    [{"closed": True}, {"group": list("xyxyxx"), "target": "x", "by": "wracc", "top_k": 2}],
    ids=["closed", "wracc"],
)
def test_a_condition_that_lasts_in_some_parts_only(mine, keywords):
    """The one negative price is in neither the first row of its sequence nor the last."""
    table = shop(price=[3, -2, 2] + [2, 1, 0] * 5)
    expected = seqframe.mine(table, 1, having="sum(price)<=1", **ROLES, **keywords)
    found = mine("in parts", table, 1, having="sum(price)<=1", **keywords)
    assert answer(found) == answer(expected)


def test_weights_and_conditions_reach_minimal_and_a_taxonomy(mine):
    table = shop(weight=[0, 2, 1, 1.5, 3, 1], price=[3, -2, 2] + [2, 1, 0] * 5)
    keywords = {"weight": "weight", "having": "mean(price)>=1", "use": ["minimal"], "max_size": 2}
    keywords |= {"taxonomy": [("a", "x"), ("b", "x")], "excludes": ["c"]}
    expected = seqframe.mine(table, 2, **ROLES, **keywords)
    assert answer(mine("in parts", table, 2, **keywords)) == answer(expected)


class Spent:
    """What the holders spent, asked for in both ways."""

    measure = "spent"
    columns = {"spent": "sequence numbers"}  # noqa: RUF012

    @hookimpl
    def measure_patterns(self, run, candidates):
        spent = sequence_numbers(run.database, "spent", "spent").values
        summed = run.sum_weights(candidates, spent)
        assert summed.tolist() == run.holders(candidates).totals(spent).tolist()
        return Measured(summed, summed)


@pytest.mark.parametrize("split", BY_DATA)
def test_a_third_partys_measure_knows_the_holders(mine, split):
    found = mine(split, shop(spent=[1, 2, 4, 8, 16, 32]), use=[Spent()], at_least={"spent": 34})
    spent = {str(pattern): pattern.measures["spent"] for pattern in found}
    assert spent == {"<a>": 63, "<c>": 55, "<a c>": 35}


class Basket:
    """The total price of all the rows of the holders."""

    measure = "basket"
    columns = {"price": "row numbers"}  # noqa: RUF012

    @hookimpl
    def measure_patterns(self, run, candidates):
        prices = row_numbers(run.database, "price", negative=False)
        baskets = np.add.reduceat(prices.values, run.database.rows.sequence_starts[:-1])
        totals = run.sum_weights(candidates, baskets) / prices.scale
        return Measured(totals, totals)


class AdditiveBasket(Basket):
    additive = True


def test_an_additive_measure_is_exact_in_parts(mine):
    table = shop(price=(np.random.default_rng(0).integers(0, 99, 18) / 10).tolist())
    keywords = {"use": [AdditiveBasket(), "wracc"], "by": "basket", "top_k": 4}
    keywords |= {"group": list("xyxyxx"), "target": "x", "excludes": ["c"]}
    expected = seqframe.mine(table, **ROLES, **keywords)
    assert answer(mine("in parts", table, **keywords)) == answer(expected)
    assert list(expected.measures) == ["basket", "wracc"]


class Lengths:
    """It reads the events before the search, and declares nothing."""

    @hookimpl
    def start_run(self, run):
        run.memo(id(self), lambda: np.diff(run.database.sequence_starts))

    @hookimpl
    def measure_patterns(self, run, candidates):
        return Measured(run.sum_weights(candidates, run.memo(id(self), list)))


class WeighByItems:
    @hookimpl
    def weigh_sequences(self, run):
        database = run.database
        return Numbers(np.diff(database.event_starts[database.sequence_starts]).cumsum(), 1)


@pytest.mark.parametrize(
    "part", [Basket(), Lengths(), WeighByItems()], ids=lambda p: type(p).__name__
)
def test_a_part_that_needs_the_rows_is_right_or_refused(mine, part):
    table = shop(price=list(range(18)))
    expected = seqframe.mine(table, 3, use=[part], **ROLES)
    assert answer(mine("by sequence", table, 3, use=[part])) == answer(expected)
    with pytest.raises(OptionError, match=r"on the cluster\. Use read\(\)"):
        mine("in parts", table, 3, use=[part])


@pytest.mark.parametrize("keywords", [{"weight": "weight"}, {"group": "weight", "target": 1}])
def test_values_are_never_given_to_the_wrong_sequences(mine, keywords):
    class Backwards:
        @hookimpl
        def rewrite_database(self, database):
            return database[::-1]

    table = shop(weight=[1, 2, 3, 4, 5, 6])
    with pytest.raises(OptionError, match="reorders sequences"):
        mine("by sequence", table, 2, use=[Backwards()], **keywords)


FAULTS = {
    "no column": (shop(), {"weight": "weight"}, "no column 'weight'"),
    "blank": (shop(w=[1, None, 1, 1, None, 1]), {"weight": "w"}, "sequence 'v' and 1 more"),
    "negative": (shop(w=[1, 1, 1, 1, -2, -1]), {"weight": "w"}, "-2 for the sequence 'y'"),
    "two labels": (
        shop(g=list("xxxxxxxxxxxxyzxxyy")),
        {"group": "g", "target": "x"},
        "'x' and 'z' in the sequence 'y'",
    ),
    "no target": (shop(g=list("xxxxxy")), {"group": "g", "target": "z"}, "groups are x, y"),
    "short list": (shop(), {"weight": [1, 2]}, "2 values for 6 sequences"),
    "blank row": (shop(p=[1] * 7 + [None] * 11), {"having": "sum(p)>1"}, "'c' at 2 in .* 'w'"),
    "a row": (
        shop(price=[1] * 7 + [-1] * 11),
        {"use": [AdditiveBasket()]},
        "'c' at 2 in the sequence 'w'",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_an_error_is_that_of_one_machine(mine, fault):
    table, keywords, message = FAULTS[fault]
    with pytest.raises((InputError, OptionError), match=message) as local:
        seqframe.mine(table, 1, **ROLES, **keywords)
    for split in SPLITS:
        with pytest.raises(local.type, match=message) as remote:
            mine(split, table, 1, **keywords)
        assert fault == "no column" or str(remote.value) == str(local.value)


def test_a_dask_frame_keeps_columns(client):
    import dask.dataframe

    table = shop(weight=[1.5, 2, 1, 0, 3, 1], group=list("xyxyxx"))
    frame = dask.dataframe.from_pandas(table.to_pandas(), npartitions=4)
    keywords = {"weight": "weight", "group": "group", "target": "y", "max_length": 2}
    expected = answer(seqframe.mine(table, 2, **keywords))
    parts = seqframe.read_partitioned(frame, client, keep=["weight", "group"])
    for data in frame, parts:
        assert answer(seqframe.mine(data, 2, client=client, **keywords)) == expected
    with pytest.raises(InputError, match=r"no column 'price'.*keep="):
        seqframe.mine(parts, 2, client=client, weight="price")
    assert not len(seqframe.mine(frame[frame.time > 3], 1, client=client, weight="weight"))


def test_the_command_keeps_the_columns_that_it_names(client, tmp_path):
    shop(weight=[1.5, 2, 1, 0, 3, 1], group=list("xyxyxx")).write_parquet(tmp_path / "0.parquet")
    arguments = ["mine", str(tmp_path), "--weight", "weight", "--group", "group", "--target", "y"]
    arguments += ["--by", "wracc", "--top-k", "3", "--to", "jsonl"]
    local = CliRunner().invoke(main, arguments)
    remote = CliRunner().invoke(main, [*arguments, "--scheduler", client.scheduler.address])
    assert remote.exit_code == 0, remote.output
    assert remote.stdout == local.stdout != ""
