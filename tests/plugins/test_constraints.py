import pickle

import attrs
import numpy as np
import polars as pl
import pytest
from support import listed

import seqframe
from seqframe import Constraint, InputError, OptionError, PluginError
from seqframe.testing.definitions import items_of
from seqframe_plugins.constraints.items import Contains

SHOP = [
    ["milk", ("bread", "jam"), "milk", "tea green", "jam"],
    [("bread", "milk"), "jam", "tea black", "milk"],
    ["milk", "bread", ("jam", "tea green"), "milk"],
]
PRICES = {"milk": 0.1, "bread": 0.2, "jam": 3, "tea green": 2, "tea black": 2.5}


def plain():
    return listed(seqframe.mine(SHOP, 1))


def assert_filters(accepts, **keywords):
    expected = [(pattern, count) for pattern, count in plain() if accepts(pattern)]
    assert 0 < len(expected) < len(plain())
    assert listed(seqframe.mine(SHOP, 1, **keywords)) == expected


def counted(**keywords):
    return seqframe.mine(SHOP, 1, **keywords).statistics.total.counted


@pytest.mark.parametrize("algorithm", ["gsp", "spade", "prefixspan", "camls"])
@pytest.mark.parametrize(
    "keywords",
    [
        {"max_length": 2},
        {"max_size": 2},
        {"max_element_size": 1},
        {"singletons": ["bread,jam"]},
        {"excludes": "jam"},
        {"only": ["milk", "jam"]},
        {"aggregate": "sum<4", "values": PRICES},
        {"aggregate": "max<3", "values": PRICES},
    ],
    ids=str,
)
def test_a_pushed_constraint_cuts_the_candidates_counted(algorithm, keywords):
    assert counted(algorithm=algorithm, **keywords) < counted(algorithm=algorithm)


@pytest.mark.parametrize("keywords", [{"starts_with": "bread"}, {"no_repeats": True}])
def test_a_prefix_constraint_cuts_the_candidates_of_prefixspan(keywords):
    assert counted(algorithm="prefixspan", **keywords) < counted(algorithm="prefixspan")


def test_patterns_at_the_limit_are_not_grown():
    assert max(seqframe.mine(SHOP, 1, max_size=2).statistics.levels) == 2
    assert max(seqframe.mine([list("abcd")], 1, max_length=2).statistics.levels) == 2


def test_wildcards_are_explicit():
    def has_tea(pattern):
        return any(item.startswith("tea") for item in items_of(pattern))

    assert_filters(has_tea, contains="glob:tea*")
    assert_filters(lambda pattern: not has_tea(pattern), excludes=["glob:tea*"])
    for name in ("tea*", "glob:coffee*"):
        with pytest.raises(OptionError, match="holds no item"):
            seqframe.mine(SHOP, 1, contains=name)


@pytest.mark.parametrize("key", ["contains", "excludes", "only", "starts_with", "ends_with"])
def test_an_unknown_item_is_an_error_with_near_matches(key):
    with pytest.raises(OptionError, match="Did you mean 'bread'"):
        seqframe.mine(SHOP, 99, **{key: "bred"})


def test_text_names_a_numeric_item():
    assert listed(seqframe.mine([[7, 8]], 1, only="7")) == [(((7,),), 1)]


def test_contains_takes_more_names_than_a_word_has_bits():
    data = [list(range(70)), list(range(69))]
    found = seqframe.mine(data, 1, contains=range(70), closed=True)
    assert [len(pattern.elements) for pattern in found] == [70]


def test_a_database_brings_its_own_singletons():
    database = seqframe.Database.from_sequences([[("a", "b", "c")]])
    database = attrs.evolve(database, singletons=(("a", "b", "absent"),))
    pairs = [p.elements[0] for p in seqframe.mine(database, 1, min_size=2)]
    assert pairs == [("a", "c"), ("b", "c")]
    assert len(seqframe.mine(database, 1, min_size=2, singletons=["b, c"])) == 1


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"max_length": 0}, "1 or more"),
        ({"min_size": "two"}, "must be int"),
        ({"singletons": ["milk", "jam"]}, "forbids nothing"),
        ({"aggregate": "total<3", "values": PRICES}, "is no bound"),
        ({"aggregate": "sum<3"}, "--values"),
        ({"values": PRICES}, "need a bound"),
        ({"aggregate": "sum<3", "values": {"Milk": 1}}, "no value for 'bread' or 4 other"),
        ({"aggregate": "sum<3", "values": {"milk": "free"}}, "Write a number"),
        ({"aggregate": "sum<3", "values": [("milk", 1), ("milk", 2)]}, "two different"),
        ({"where": "no_such_module:f"}, "No module named"),
        ({"where": 3}, "not a function"),
    ],
)
def test_bad_options_are_refused(keywords, message):
    with pytest.raises((OptionError, InputError), match=message):
        seqframe.mine(SHOP, 1, **keywords)


def test_sums_are_exact():
    found = seqframe.mine(SHOP, 3, values=PRICES, aggregate="sum=0.3")
    assert [pattern.elements for pattern in found] == [(("bread",), ("milk",))]
    huge = {"a": 1e30, "b": 1e-30}
    assert len(seqframe.mine([["a", "b"]], 1, values=huge, aggregate="sum>1e30")) == 1


def test_a_sum_may_outgrow_64_bits():
    found = seqframe.mine([["a"] * 5], 1, values={"a": 2**61}, aggregate="sum>0")
    assert len(found) == 5


def test_an_excluded_item_needs_no_value():
    found = seqframe.mine(SHOP, 3, values={"milk": 1}, aggregate="sum>1", only="milk")
    assert listed(found) == [((("milk",), ("milk",)), 3)]


@pytest.mark.parametrize(
    ("bound", "sign", "kind"),
    [
        ("sum<4", 1, "anti-monotone"),
        ("sum>4", 1, "monotone"),
        ("sum>-4", -1, "anti-monotone"),
        ("sum<-4", -1, "monotone"),
        ("max<3", 1, "succinct"),
        ("min>1", 1, "succinct"),
        ("max>2", 1, "monotone"),
        ("count<3", 1, "anti-monotone"),
        ("mean<2", 1, "of no class"),
    ],
)
def test_an_aggregate_takes_its_class_from_direction_and_signs(bound, sign, kind):
    values = {item: sign * price for item, price in PRICES.items()}
    assert f"{bound} is {kind}" in seqframe.explain(SHOP, 1, values=values, aggregate=bound)


@pytest.mark.parametrize("header", ["item,value\n", "product,price\n", ""])
def test_values_come_from_a_file_or_a_frame(tmp_path, header):
    path = tmp_path / "prices.csv"
    path.write_text(header + "".join(f"{item},{price}\n" for item, price in PRICES.items()))
    frame = pl.DataFrame({"value": [*map(float, PRICES.values())], "item": list(PRICES), "x": 1})
    for values in (path, frame):
        assert_filters(
            lambda pattern: sum(map(PRICES.get, items_of(pattern))) < 3.05,
            values=values,
            aggregate="sum<3.05",
        )


def test_values_may_have_decimal_commas(tmp_path):
    path = tmp_path / "prices.csv"
    path.write_text("item;value\na;1,5\nb;2,25\nc;NA\n")
    assert len(seqframe.mine([["a", "b"]], 1, values=path, aggregate="sum=3.75")) == 1


def test_where_loads_a_function_by_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text("def short(pattern):\n    return len(pattern) < 3\n")
    assert_filters(lambda pattern: len(pattern) < 3, where="mine:short")
    pushed = "where:function=mine.py:short,kind=anti-monotone"
    assert counted(use=[pushed]) < counted(where="mine:short")


def test_a_constraint_may_take_the_count():
    class Each(Constraint):
        kind = "anti-monotone"

        def holds(self, pattern, count):
            return count >= 4 - len(items_of(pattern))

    class Whole(Constraint):
        def holds_for(self, run, batch, counts):
            return counts >= 4 - batch.size

    expected = [(pattern, n) for pattern, n in plain() if n >= 4 - len(items_of(pattern))]
    assert listed(seqframe.mine(SHOP, 1, use=[Each()])) == expected
    assert listed(seqframe.mine(SHOP, 1, use=[Whole()])) == expected


def test_an_unknown_kind_is_refused():
    class Odd(Constraint):
        kind = "antimonotone"

    with pytest.raises(PluginError, match="Did you mean 'anti-monotone'"):
        seqframe.mine(SHOP, 1, use=[Odd()])


def test_a_composition_survives_pickling_and_its_configuration():
    engine = seqframe.compose(
        use=[Contains(np.array(["milk"]))],
        singletons=[{"bread", "jam"}],
        aggregate="sum<6",
        values={**PRICES, "drink": 1},
        taxonomy=pl.DataFrame({"child": ["milk", "drink"], "parent": ["drink", None]}),
        closed=True,
        top_k=5,
    )
    found = engine.mine(SHOP, 2)
    assert len(found) == 5
    assert listed(pickle.loads(pickle.dumps(engine)).mine(SHOP, 2)) == listed(found)
    assert listed(seqframe.Engine.from_config(found.config).mine(SHOP)) == listed(found)


def test_a_constraint_sees_weighted_counts_as_the_result_shows_them():
    class Rare(seqframe.Constraint):
        def holds(self, pattern, count):
            return count < 1.5

    found = seqframe.mine([["a"], ["a", "b"]], "10%", weight=[0.5, 1], use=Rare())
    assert [(str(pattern), pattern.count) for pattern in found] == [("<b>", 1), ("<a b>", 1)]
