"""What a step to the side of plain mining costs, and what more cores could gain."""

from __future__ import annotations

import math
from collections.abc import Iterator
from time import perf_counter
from typing import Any
from unittest.mock import patch

import attrs
from numba.core.dispatcher import Dispatcher

from benchmarks import made, tasks
from benchmarks.bench import Bench
from benchmarks.report import Row
from benchmarks.results import Figure, Result, ratio
from benchmarks.suites.mining import GROUPS
from benchmarks.workloads import Workload
from seqframe.toolbox.comparison.stopwatch import Task

# Each workload's threshold. Only Kosarak's is the listed one; the others are higher.
_WINDOWS = {"kosarak": 140, "leviathan": 100, "bms1": 50, "fifa": 4000, "sign": 220, "quest": 2500}
_SPANS = {"quest": (600, 3), "bms1": (40, 10), "kosarak": (140, 10)}  # and `max_span`
_CONDITIONS = {"sign": 110, "bms1": 50, "kosarak": 200}
_LONG_RUN = 0.5  # seconds


def costs(bench: Bench) -> Iterator[Row]:
    """A window, the schemes that count occurrences, conditions and `minimal`, beside plain mining.

    SPADE checks the answers. The rows' values are seeded numbers from 1 to 100.
    """
    for workload in bench.each(_WINDOWS):
        workload = workload.asking(min_support=_WINDOWS[workload.name])
        plain, window = bench.checked(workload), bench.checked(workload.asking(window=1))
        cost = Figure(_per_pattern(window) / _per_pattern(plain), "≤ 2")
        yield {"workload": workload.name, "plain": plain, "window=1": window, "per pattern": cost}
    for workload in bench.each(_SPANS):
        count, span = _SPANS[workload.name]
        workload = workload.asking(min_support=count, max_span=span)
        schemes = {name: ({"counting": name}, "≤ 4") for name in ("cminwin", "cdist")}
        yield _beside(bench, workload, schemes)
    for workload in bench.each(_CONDITIONS):
        workload = workload.asking(min_support=_CONDITIONS[workload.name])
        workload = attrs.evolve(workload, path=made.valued(workload.path), read={"keep": "value"})
        texts = "mean(value)>=50", "range(value)<=50"
        yield _beside(bench, workload, {text: ({"having": text}, "") for text in texts})
    for workload in bench.each(("bible-gap", "fifa-gap")):
        yield _beside(bench, workload, {"minimal": ({"minimal": True, "min_length": 2}, "")})


def serial(bench: Bench) -> Iterator[Row]:
    """The share of a run on one thread that is spent outside kernels, where threads take turns."""
    for workload in bench.groups(*GROUPS):
        alone = bench.mine(workload, threads=1)
        if alone.time > _LONG_RUN:
            shares = bench.task(_outside_kernels, workload.using(threads=1)).details
            percent = Figure(100 * shares.get("outside", math.nan), "≤ 5")
            yield {"workload": workload.name, "one thread": alone, "% outside kernels": percent}


def _beside(bench: Bench, base: Workload, others: dict[str, tuple[dict[str, Any], str]]) -> Row:
    plain = bench.checked(base)
    row: Row = {"workload": base.name, "plain": plain}
    for name, (keywords, target) in others.items():
        row[name] = bench.checked(base.asking(**keywords))
        row[f"{name} ÷ plain"] = ratio(row[name], plain, target)
    return row


def _per_pattern(result: Result) -> float:
    return result.time / result.answer[0] if result.answer else math.nan


def _outside_kernels(workload: Workload) -> Task:
    mine, call = tasks.mine(workload).call, Dispatcher.__call__
    inside: list[float] = []

    def timed(kernel: Dispatcher, *arguments: Any, **keywords: Any) -> Any:
        began = perf_counter()
        result = call(kernel, *arguments, **keywords)
        inside.append(perf_counter() - began)
        return result

    def run() -> tasks.Summary:
        inside.clear()
        with patch.object(Dispatcher, "__call__", timed):
            began = perf_counter()
            patterns = mine()
            whole = perf_counter() - began
        return tasks.answer(patterns.counts, outside=1 - sum(inside) / whole)

    return Task(run, dict)
