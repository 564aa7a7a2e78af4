"""What the timing process does. Each task is prepared untimed, and summarised by its answer."""

from __future__ import annotations

import json
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

import seqframe
from benchmarks.workloads import Workload
from seqframe.toolbox.comparison.stopwatch import Task

Summary = dict[str, Any]  # the `answer`, and details


def database(workload: Workload) -> seqframe.Database:
    return _read(workload.path, json.dumps(workload.read))


@cache
def _read(path: Path, keywords: str) -> seqframe.Database:
    """The keywords are JSON, because a list cannot be a cache's key."""
    return seqframe.read(path, **json.loads(keywords))


def answer(counts: np.ndarray, **details: Any) -> Summary:
    return {"answer": (len(counts), int(counts.sum())), **details}


def mine(workload: Workload) -> Task:
    """`seqframe.mine` on a loaded database, ordering included."""

    def summarise(patterns: seqframe.Patterns) -> Summary:
        statistics = patterns.statistics
        assert statistics is not None
        hooks: dict[str, float] = {}
        for (_, hook), work in statistics.plugins.items():
            hooks[hook] = hooks.get(hook, 0) + work.seconds
        totals = {name: float(values.sum()) for name, values in patterns.measures.items()}
        counted = statistics.total.counted
        return answer(patterns.counts, counted=counted, hooks=hooks, measures=totals)

    return Task(partial(seqframe.mine, database(workload), **workload.mine), summarise)


def floor(workload: Workload) -> Task:
    """floor.py on a loaded array."""
    from benchmarks.floor import mine as mine_bare  # Only this task needs its kernels.

    data, question = database(workload), workload.mine
    items = np.insert(data.items + 1, data.sequence_starts[1:], 0).astype(np.uint32)
    arguments = question["min_support"], question.get("max_gap", 0), question.get("threads", 2)
    return Task(partial(mine_bare, items, *arguments), answer)
