"""`Measure`, in plain Python and in NumPy."""

import attrs
import numpy as np
import pytest

import seqframe
from seqframe.testing import check, database_of, measures

SPEND = {"spend": "sequence numbers"}


def sequence(items, **columns):
    return [{"time": time, "item": item, **columns} for time, item in enumerate(items)]


DATA = database_of(
    [
        sequence("ab", spend=0.1, times=2, kind="x"),
        sequence("ba", spend=0.2, times=3, kind="y"),
        sequence("c", spend=4, times=1, kind="x"),
    ]
)


def values(measure, data=DATA, **keywords):
    found = seqframe.mine(data, 1, use=[measure], **keywords)
    return {str(pattern): pattern.measures[type(measure).__name__] for pattern in found}


class Plain(seqframe.Measure):
    columns = SPEND

    def value(self, sequences):
        return sum(each["spend"] * each.weight for each in sequences)

    bound = value


@attrs.frozen
class Reduced(seqframe.Measure):
    reduction: str
    named: bool = True
    columns = SPEND
    closure = seqframe.Closure.ALL

    def values(self, holders, run):
        numbers = "spend" if self.named else self.column(run, "spend")
        return getattr(holders, self.reduction)(numbers)

    def bounds(self, holders):
        return holders.sum("spend") if self.reduction == "sum" else holders.max("spend")


def of_spends(reduce):
    def reference(sequences, pattern, timing):
        held = [rows for rows in sequences if measures.count([rows], pattern, timing)]
        return reduce([rows[0]["spend"] for rows in held])

    return reference


@pytest.mark.filterwarnings("error::seqframe.testing.ConformanceWarning")
@pytest.mark.parametrize(
    ("measure", "reduce"),
    [
        (Plain(), sum),
        (Reduced("sum"), sum),
        (Reduced("sum", named=False), sum),
        (Reduced("mean"), np.mean),
        (Reduced("max"), max),
        (Reduced("min"), min),
    ],
)
def test_each_form_gives_its_reference(measure, reduce):
    assert check(measure, reference=of_spends(reduce), questions=12).answered == 12


def test_weights_count_a_sequence_that_often():
    for measure in Plain(), Reduced("sum"), Reduced("sum", named=False):
        assert values(measure, weight="times")["<a>"] == pytest.approx(0.8)
    assert values(Reduced("mean"), weight="times", counting="cdist")["<a>"] == pytest.approx(0.16)


def test_a_named_column_adds_up_exactly_and_never_overflows():
    assert values(Reduced("sum"))["<a>"] == 0.3
    huge = database_of([sequence("a", spend=9 * 10**17)] * 20)
    assert values(Reduced("sum"), huge) == {"<a>": 1.8e19}


@pytest.mark.parametrize("reduction", ["sum", "mean", "max", "min"])
def test_a_pattern_with_no_holders_gets_0(reduction):
    run = seqframe.compose(use=[Reduced(reduction)]).plan(DATA, 1).run
    batch = seqframe.Candidates.of(seqframe.Batch.of_steps(DATA.names, [[0, 0], [0, 1], [2, 2]]))
    support = seqframe.Support(np.array([0, 1, 0]), np.ones(3, np.int64))
    assert run.measure(batch, support).measures["Reduced"].values.tolist() == [0, 0.1, 0]


def test_a_sequence_shows_its_id_labels_and_rows():
    seen = {}

    class Looks(seqframe.Measure):
        columns = {"kind": "sequence labels", "price": "row numbers"}  # noqa: RUF012

        def value(self, pattern, count, sequences):
            seen[pattern] = count, [(each.id, each["kind"], each["price"]) for each in sequences]
            return 0

    rows = sequence("bc", kind="y", price=2)
    data = database_of([sequence("a", kind="x", price=1), [*rows, {**rows[0], "price": -3}]])
    values(Looks(), data)
    assert seen[("c",),] == (1, [(1, "y", [(0, "b", 2), (0, "b", -3), (1, "c", 2)])])
    assert not Looks().by_holders and Plain().by_holders and Reduced("sum").by_holders


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({}, "define the method value"),
        ({"value": lambda self: None}, "None from value, not a number"),
        ({"value": lambda self, sequences: sequences[0]["spend"]}, "declare 'spend'"),
        ({"values": lambda self, holders: holders.sum([1])}, "each of 3 sequences"),
        ({"values": lambda self, counts: counts, "bounds": lambda self: None}, "None from bounds"),
        (
            {"columns": {"kind": "row labels"}, "values": lambda _, holders: holders.sum("kind")},
            "needs sequence numbers",
        ),
    ],
)
def test_a_mistake_is_named(methods, message):
    with pytest.raises(seqframe.PluginError, match=message):
        values(type("Mistaken", (seqframe.Measure,), methods)())
