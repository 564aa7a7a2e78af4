"""Counting schemes, timing limits, constraints and third parties' plugins."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

import seqframe
from benchmarks import made
from benchmarks.bench import Bench
from benchmarks.report import Row
from benchmarks.results import Figure, Result, ratio
from benchmarks.workloads import DATA, Workload, flags

_ALGORITHMS = ("gsp", "spade", "prefixspan", "camls")
_SCHEMES = ("cobj", "cwin", "cminwin", "cdist-o", "cdist")
_PRICES = str(DATA / "logs" / "foodmart_prices.csv")

# The plain questions that features are added to: dense, sparse, with itemsets, and with times.
_BASES: dict[str, dict[str, Any]] = {
    "sign": {"min_support": 73},
    "kosarak": {},
    "quest": {"min_support": 600},
    "foodmart-taxonomy": {"min_support": 4, "taxonomy": None},
}
_FEATURES: list[tuple[str, dict[str, Any]]] = [
    ("sign", {"min_gap": 2}),
    ("sign", {"max_gap": 10}),
    ("sign", {"max_span": 20}),
    ("sign", {"window": 1, "max_span": 10}),
    ("sign", {"max_length": 3}),
    ("sign", {"min_length": 4}),
    ("sign", {"closed": True}),
    ("sign", {"maximal": True}),
    ("sign", {"top_k": 1000}),
    ("kosarak", {"max_span": 10}),
    ("kosarak", {"window": 1}),
    ("kosarak", {"excludes": [6]}),
    ("kosarak", {"only": [1, 3, 6, 11]}),
    ("kosarak", {"starts_with": [11]}),
    ("kosarak", {"ends_with": [3]}),
    ("kosarak", {"contains": [1]}),
    ("kosarak", {"algorithm": "camls"}),
    ("quest", {"max_element_size": 1}),
    ("quest", {"no_repeats": True}),
    ("quest", {"max_gap": 2}),
    ("quest", {"max_span": 3, "counting": "cwin", "min_support": 1000}),
    ("quest", {"max_span": 3, "counting": "cdist"}),
    ("quest", {"algorithm": "gsp"}),
    ("foodmart-taxonomy", {"values": _PRICES, "aggregate": "sum<3"}),
    ("foodmart-taxonomy", {"values": _PRICES, "aggregate": "mean>2"}),
]


@attrs.frozen
class KeepAll:
    """A third party's pruner that drops nothing."""

    @seqframe.hookimpl
    def prune_candidates(self, candidates: seqframe.Candidates) -> np.ndarray:
        return np.ones(len(candidates), np.bool_)


def schemes(bench: Bench) -> Iterator[Row]:
    """The event logs under each algorithm, then each scheme on one very long sequence.

    Counting is compared with locating by the run's statistics. Growth is taken as linear if ten
    times the events cost at most twelve times the time. SPADE checks these answers.
    """
    for workload in bench.groups("logs"):
        default = bench.mine(workload)
        named = {name: bench.mine(workload, 20, algorithm=name) for name in _ALGORITHMS}
        yield {
            "workload": workload.name,
            "default": default,
            **named,
            "right answers": Figure(sum(each.status == "ok" for each in named.values()), "≥ 4"),
            "default's seconds": Figure(default.time, "< 1"),
            "counting ÷ locating": _counting(default) if "counting" in workload.mine else None,
        }
    wanted = [scheme for scheme in _SCHEMES if bench.wants(scheme)]
    short = {scheme: bench.checked(_stream(scheme, 100_000)) for scheme in wanted}
    for scheme in wanted:
        long = bench.checked(_stream(scheme, 1_000_000))
        yield {
            "scheme": scheme,
            "patterns": long.answer and long.answer[0],
            "100,000 events": short[scheme],
            "1,000,000 events": long,
            "growth": ratio(long, short[scheme], "≤ 12"),
            "counting ÷ locating": _counting(long),
        }


def features(bench: Bench) -> Iterator[Row]:
    """Each feature through Python and through the command, beside the plain question.

    SPADE checks the answers. The candidates counted include the rare extensions that an index
    tallied.
    """
    for base in bench.each(_BASES):
        base = base.asking(**_BASES[base.name])
        plain = bench.checked(base)
        for feature in (feature for name, feature in _FEATURES if name == base.name):
            python = bench.checked(base.asking(**feature))
            counted = [each.details.get("counted", math.nan) for each in (python, plain)]
            yield {
                "workload": base.name,
                "flags": " ".join(flags(feature)).replace(f"{DATA}/", ""),
                "patterns": python.answer and python.answer[0],
                "plain": plain,
                "Python": python,
                "command": bench.command(base.using(**feature).expecting(python.answer)),
                "Python ÷ plain": ratio(python, plain),
                "candidates counted ÷ plain": Figure(counted[0] / counted[1]),
            }


def overheads(bench: Bench) -> Iterator[Row]:
    """The time with a part that changes nothing, over the time without it."""
    for workload in bench.groups("plain"):
        plain = bench.mine(workload)
        idle: dict[str, tuple[dict[str, Any], str]] = {
            "a third party's pruner": ({"use": [KeepAll()]}, "< 1.1"),
            "max_length": ({"max_length": 1000}, "< 1.2"),
            "min_size": ({"min_size": 1}, "< 1.2"),
            "aggregate": ({"values": made.values(workload.path), "aggregate": "sum<9999"}, "< 1.2"),
        }
        row: Row = {"workload": workload.name, "plain": plain}
        for name, (keywords, target) in idle.items():
            row[name] = bench.mine(workload, **keywords)
            row[f"{name} ÷ plain"] = ratio(row[name], plain, target)
        yield row


def _stream(scheme: str, events: int) -> Workload:
    """Under `cobj` every pattern that occurs is frequent, so the length is capped."""
    share = {"cobj": 0, "cwin": 0.04, "cdist-o": 0.01}.get(scheme, 0.005)
    question = {"counting": scheme, "max_span": 15, "min_support": int(share * events) or 1}
    return Workload(scheme, made.stream(events), question | ({} if share else {"max_length": 2}))


def _counting(result: Result) -> Figure:
    """The scheme's time over the indexes'."""
    hooks = result.details.get("hooks")
    if not hooks:
        return Figure(math.nan, "≤ 3")
    locating = hooks.get("find_extensions", 0) + hooks.get("locate_occurrences", 0)
    return Figure(hooks["count_support"] / locating, "≤ 3")
