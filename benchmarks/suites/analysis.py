"""What follows mining, as multiples of the time that the mining took."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

import attrs
import numpy as np
import polars as pl

import seqframe
from benchmarks import tasks
from benchmarks.bench import THREADS, Bench
from benchmarks.report import Row
from benchmarks.results import ratio
from benchmarks.workloads import Workload
from seqframe.toolbox.comparison.stopwatch import Task

# The thresholds that differ from the listed ones. FIFA's gives about 9,700 patterns.
_WORKLOADS = {
    "fifa": 2700,
    "kosarak": None,
    "bms1": None,
    "bible-gap": None,
    "quest": None,
    "groceries": None,
    "sepsis-gap": None,
}
_MOST_MATCHES = 5_000_000  # rows; a frame of many more takes gigabytes


def analysis(bench: Bench) -> Iterator[Row]:
    """Each analysis of the patterns just mined, on the same data, beside the mining.

    Each must give back the mined counts: as counts, as a matrix's column sums, as numbers of
    matches, as the sums over two groups, and as the rules' sequences.
    Only the last shuffles the data, as often as it does by default.
    """
    contenders: dict[str, tuple[Callable[[Workload], Task], str]] = {
        "count": (_count, "≤ 2"),
        "matrix": (_matrix, "≤ 5"),
        "match": (_match, ""),
        "contrast": (_contrast, "≤ 3"),
        "rules": (partial(_rules, shuffles=0), "≤ 5"),
        "rules with shuffles": (_rules, "≤ 25"),
    }
    for workload in bench.each(_WORKLOADS):
        if threshold := _WORKLOADS[workload.name]:
            workload = workload.asking(min_support=threshold)
            workload = workload.expecting(bench.mine(workload, algorithm="prefixspan").answer)
        mined = bench.mine(workload)
        patterns, holders = mined.answer or (None, 0)
        row: Row = {"workload": workload.name, "patterns": patterns, "mine": mined}
        for name, (prepare, target) in contenders.items():
            if name == "match" and holders > _MOST_MATCHES:
                row[name] = row[f"{name} ÷ mine"] = None
                continue
            row[name] = result = bench.task(prepare, workload)
            row[f"{name} ÷ mine"] = ratio(result, mined, target)
        yield row


@attrs.frozen
class _Mined:
    database: seqframe.Database
    patterns: seqframe.Patterns

    @staticmethod
    def of(workload: Workload) -> _Mined:
        database = tasks.database(workload)
        return _Mined(database, seqframe.mine(database, **workload.mine))

    def task(self, analyse: Callable[..., object], counts_in: Callable[..., np.ndarray]) -> Task:
        """Its answer is that of the patterns to which `counts_in` gives their mined counts."""

        def summarise(result: object) -> tasks.Summary:
            counts = counts_in(result)
            return tasks.answer(counts[counts == self.patterns.counts])

        return Task(partial(analyse, self.patterns, self.database, threads=THREADS), summarise)

    def by_text(self, texts: list[str], counts: np.ndarray) -> np.ndarray:
        """The counts in the order of the patterns. A pattern that is not named gets 0."""
        found = dict(zip(texts, counts.tolist(), strict=True))
        return np.array([found.get(text, 0) for text in self.patterns.to_frame()["pattern"]])


def _count(workload: Workload) -> Task:
    return _Mined.of(workload).task(seqframe.count, lambda counted: counted.counts)


def _matrix(workload: Workload) -> Task:
    return _Mined.of(workload).task(seqframe.matrix, lambda matrix: matrix.sum(axis=0))


def _match(workload: Workload) -> Task:
    mined = _Mined.of(workload)

    def counts_in(frame: pl.DataFrame) -> np.ndarray:
        tally = frame["pattern"].value_counts()
        return mined.by_text(tally["pattern"].to_list(), tally["count"].to_numpy())

    return mined.task(seqframe.match, counts_in)


def _contrast(workload: Workload) -> Task:
    mined = _Mined.of(workload)
    groups = np.random.default_rng(0).choice(["a", "b"], len(mined.database)).tolist()

    def counts_in(frame: pl.DataFrame) -> np.ndarray:
        both = frame["count_a"] + frame["count_b"]
        return mined.by_text(frame["pattern"].to_list(), both.to_numpy())

    return mined.task(partial(seqframe.contrast, groups=groups, shuffles=0), counts_in)


def _rules(workload: Workload, **keywords: int) -> Task:
    mined = _Mined.of(workload)
    starts, steps = mined.patterns.flat()
    has_no_rule = np.add.reduceat(steps < seqframe.JOIN, starts[:-1], dtype=np.int64) == 1

    def counts_in(frame: pl.DataFrame) -> np.ndarray:
        texts = frame["prefix"].str.head(-1) + " " + frame["outcome"].str.tail(-1)
        counts = mined.by_text(texts.to_list(), frame["sequences"].to_numpy())
        return np.where(has_no_rule, mined.patterns.counts, counts)

    return mined.task(partial(seqframe.rules, **keywords), counts_in)
