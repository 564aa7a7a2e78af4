"""Utilities add up over the parts of a database on Dask."""

import random
from fractions import Fraction

import polars as pl
import pytest
from seqframe_utility.measure import Utility

import seqframe
from seqframe.testing import measures, oracle

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 1, "threads_per_worker": 3, "dashboard_address": None}
    with distributed.Client(processes=False, set_as_default=False, **options) as connected:
        yield connected


@pytest.mark.parametrize(("seed", "timing"), [(0, {}), (1, {"max_gap": 1}), (2, {"window": 1})])
def test_every_split_gives_the_oracles_answer(client, tmp_path, seed, timing):
    draw = random.Random(seed)
    sequences = [
        [
            {"time": draw.randrange(4), "item": draw.choice("abc"), "amount": draw.randrange(40)}
            for _ in range(4)
        ]
        for _ in range(5)
    ]
    limits = oracle.Timing(**timing)
    occurring = oracle.mine([*map(measures.timeline, sequences)], 1, limits)
    worth = {p: Fraction(measures.utility(sequences, p, limits, "amount"), 10) for p in occurring}
    least = sorted(worth.values())[-8]
    expected = {pattern: float(value) for pattern, value in worth.items() if value >= least}

    rows = [
        {"case": case, **row, "amount": row["amount"] / 10}
        for case, own in enumerate(sequences)
        for row in own
    ]
    table = pl.DataFrame(rows)
    table.write_parquet(tmp_path / "0.parquet")
    question = {"use": [Utility("amount")], "by": "utility", **timing}
    for data, algorithm in (table, "auto"), (table, "gsp"), (tmp_path, "auto"):
        how = {"client": client, "algorithm": algorithm}
        found = seqframe.mine(data, at_least={"utility": float(least)}, **question, **how)
        assert {p.elements: p.measures["utility"] for p in found} == expected
    assert list(seqframe.mine(tmp_path, top_k=3, client=client, **question)) == list(found[:3])
