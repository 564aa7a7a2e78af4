"""Whether p-values keep their promise, whether they find what is there, and what they cost."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from time import perf_counter
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

import seqframe
from benchmarks.bench import THREADS, Bench
from benchmarks.report import Row
from benchmarks.results import Figure
from benchmarks.workloads import DATA
from seqframe import Database

if TYPE_CHECKING:
    import polars as pl

Test: TypeAlias = Callable[[Database, list[str], int], "pl.DataFrame"]  # data, labels and a seed

_DATA_SETS = 200
_MOST_ALARMS = 17  # An exact test at 5% raises more in about one of a hundred runs of 200.
_PLANTED_SETS = 20
_SEQUENCES, _ITEMS, _LONGEST = 300, 20, 10
_LEVEL = 0.05
_PATTERNS = 10_000
_REPEATS = 3


def _order(**question: object) -> Test:
    def test(data: Database, labels: list[str], seed: int) -> pl.DataFrame:
        found = seqframe.mine(data, **question)  # type: ignore[arg-type]
        return seqframe.significance(found, data, seed=seed, threads=1)

    return test


def _groups(**question: object) -> Test:
    def test(data: Database, labels: list[str], seed: int) -> pl.DataFrame:
        grouping = {"group": labels, "target": "x"} if "by" in question else {}
        found = seqframe.mine(data, **question, **grouping) if question else None  # type: ignore[arg-type]
        return seqframe.contrast(found, data, labels, seed=seed, threads=1)

    return test


_TESTS = {
    "significance-threshold": _order(min_support=10),
    "significance-top-k": _order(top_k=20, min_length=3),
    "contrast-threshold": _groups(min_support=10),
    "contrast-top-k": _groups(top_k=20, by="wracc"),
    "contrast-search": _groups(),
}


def chance(bench: Bench) -> Iterator[Row]:
    """False alarms on noise, planted pairs that are found, and the time on Groceries.

    A data set has 300 sequences of 2 to 10 of 20 items, by Zipf's law, in three groups. An alarm
    is any p_value of 0.05 or less. The planted pair is of two new items, in an eighth of the
    sequences. Times are with the default shuffles, and the best of three.
    """
    for name, test in _TESTS.items():
        if bench.wants(name):
            tables = (test(*_noise(seed), seed) for seed in range(_DATA_SETS))
            alarms = sum((table["p_value"] <= _LEVEL).any() for table in tables)
            figure = Figure(alarms, f"≤ {_MOST_ALARMS}")
            yield {"test": name, "data sets": _DATA_SETS, "with a false alarm": figure}
    if bench.wants("planted"):
        found = Figure(sum(map(_finds_planted, range(_PLANTED_SETS))), f"≥ {_PLANTED_SETS}")
        yield {"test": "planted", "data sets": _PLANTED_SETS, "found": found}
    if bench.wants("groceries"):
        yield from _groceries()


def _noise(seed: int, planted: bool = False) -> tuple[Database, list[str]]:
    random = np.random.default_rng(seed)
    shares = 1 / np.arange(1, _ITEMS + 1)
    lengths = random.integers(2, _LONGEST + 1, _SEQUENCES)
    data = [random.choice(_ITEMS, length, p=shares / shares.sum()).tolist() for length in lengths]
    for sequence in data[::8] if planted else ():
        place = random.integers(len(sequence) + 1)
        sequence[place:place] = _ITEMS, _ITEMS + 1
    return Database.from_sequences(data), random.choice(list("xyz"), _SEQUENCES).tolist()


def _finds_planted(seed: int) -> bool:
    table = _TESTS["significance-threshold"](*_noise(seed, planted=True), seed)
    return table.filter(pattern=f"<{_ITEMS} {_ITEMS + 1}>")["p_value"].item() <= _LEVEL


def _groceries() -> Iterator[Row]:
    data = seqframe.read(DATA / "logs" / "Groceries_dataset.csv")
    labels = np.random.default_rng(0).integers(2, size=len(data))
    first = seqframe.mine(data, top_k=_PATTERNS)
    frequent = seqframe.mine(data, int(first.counts[-1]))
    for name, found in ("threshold", frequent), ("top_k", first):
        yield {
            "groceries by": name,
            "patterns": len(found),
            "significance, s": _seconds(seqframe.significance, found, data),
            "contrast, s": _seconds(seqframe.contrast, found, data, labels),
        }


def _seconds(analyse: Callable[..., object], *arguments: object) -> Figure:
    times = []
    for _ in range(_REPEATS):
        began = perf_counter()
        analyse(*arguments, threads=THREADS)
        times.append(perf_counter() - began)
    return Figure(min(times), "< 10")
