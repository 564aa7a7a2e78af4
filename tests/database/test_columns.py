"""Columns stay with their rows, and are checked when a part asks for them."""

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import database_of_rows, row_databases

import seqframe
from seqframe import Database, InputError
from seqframe.database import (
    NO_EVENT,
    NO_ITEM,
    Column,
    row_numbers,
    sequence_numbers,
    sequence_values,
)


def cells(database, name):
    """The column's sorted values for each (id, time, item)."""
    values, rows = database.columns[name].tolist(), database.rows
    return {
        (
            database.ids[database.sequence_of[event]],
            database.times[event],
            database.names[item],
        ): sorted(
            values[row]
            for row in rows.entry_rows[rows.entry_starts[entry] : rows.entry_starts[entry + 1]]
        )
        for entry, (event, item) in enumerate(zip(database.event_of, database.items, strict=True))
    }


@given(row_databases(price=st.integers(0, 9)), st.data())
def test_values_follow_their_rows(sequences, data):
    database = database_of_rows(sequences)
    chosen = data.draw(st.lists(st.integers(0, len(sequences) - 1), unique=True))
    expected = {}
    for number in chosen:
        for row in sorted(sequences[number], key=lambda row: row["price"]):
            for item in {"a": "aX", "b": "X", "c": "c"}[row["item"]]:
                expected.setdefault((number, row["time"], item), []).append(row["price"])
    excludes = ["b"] if "b" in database.names else None
    engine = seqframe.compose(taxonomy={"a": "X", "b": "X"}, excludes=excludes)
    assert cells(engine.plan(database, 1).run.database.take(chosen), "price") == expected


def test_sequences_without_items_keep_their_values():
    rows = np.array([[0, 1, 2], [1, 1, 0], [0, NO_ITEM, NO_EVENT]])
    database = Database.from_rows(*rows, ["a"], 3, columns={"label": ["x", "y", "z"]})
    assert list(database) == [[(1, ("a",))], [(1, ())], []]
    assert sequence_values(database, "label", "group").tolist() == ["x", "y", "z"]
    assert list(database.ids) == [0, 1, 2]


@pytest.mark.parametrize(
    ("values", "digits", "expected"),
    [
        ([0.1, 0.25, 3], 12, ([10, 25, 300], 100)),
        ([10**15 + 1, 2], 9, ([10**15 + 1, 2], 1)),
        ([1 / 3, 20.0], 9, ([3333333, 200000000], 10**7)),
        ([1e-20, None], 9, ([1, 0], 10**20)),
    ],
)
def test_numbers_are_exact_or_rounded_once(values, digits, expected):
    numbers = Column.of(values).numbers(digits)
    assert (numbers.values.tolist(), numbers.scale) == expected


def with_values(*values):
    rows = [{"time": time, "item": "a", "v": value} for time, value in enumerate(values)]
    return attrs.evolve(database_of_rows([rows[:1], rows[1:]]), ids=["ann", "bo"])


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: row_numbers(with_values(1, 2), "w"), "no column 'w'.*keep="),
        (lambda: row_numbers(with_values(1, 2, None), "v"), "blank for 'a' at 2 in .* 'bo'"),
        (lambda: row_numbers(with_values(1, "two"), "v"), "'two' for 'a' at 1"),
        (lambda: row_numbers(with_values("1,5", "two"), "v"), "'two' for 'a' at 1"),
        (lambda: row_numbers(with_values(1, -2), "v", negative=False), "-2 .* 0 or more"),
        (lambda: sequence_numbers(with_values(-1, 2), "v", "weight"), "-1 for the sequence 'ann'"),
        (lambda: sequence_numbers(with_values(1, None), "v", "weight"), "no value .* 'bo'"),
        (lambda: sequence_values(with_values("x", "x", "y"), "v", "group"), "'x' and 'y' .* 'bo'"),
        (lambda: sequence_values(with_values(1, 2), {"bo": 1}, "group"), "no value .* 'ann'"),
        (lambda: sequence_values(with_values(1, 2), [1], "group"), "1 values for 2 sequences"),
    ],
)
def test_a_bad_value_is_named_with_its_place(ask, message):
    with pytest.raises(InputError, match=message):
        ask()
