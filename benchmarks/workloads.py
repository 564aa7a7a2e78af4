"""Questions to time, with their right answers."""

from __future__ import annotations

import json
import math
import os
from pathlib import Path
from typing import Any, TypeAlias

import attrs

HERE = Path(__file__).resolve().parent
DATA = Path(os.environ.get("SEQFRAME_DATA") or HERE / "data").resolve()
RESULTS = HERE / "results"
SCRATCH = RESULTS / "scratch"
ABSENT = f"{DATA} is absent. Set SEQFRAME_DATA to the data folder that {HERE / 'README.md'} lists."

Answer: TypeAlias = tuple[int, int]  # the number of patterns, and the sum of their counts


@attrs.frozen
class Workload:
    """A file, the keywords of `read` and `mine`, and the answer if it is known."""

    name: str
    path: Path
    mine: dict[str, Any]
    read: dict[str, Any] = attrs.Factory(dict)
    answer: Answer | None = None
    group: str = ""

    def using(self, **keywords: Any) -> Workload:
        """The same question, with keywords that must not change its answer."""
        return attrs.evolve(self, mine=self.mine | keywords)

    def asking(self, **keywords: Any) -> Workload:
        """Another question about the same data."""
        return self.using(**keywords).expecting(None)

    def expecting(self, answer: Answer | None) -> Workload:
        return attrs.evolve(self, answer=answer)


@attrs.frozen
class Question:
    """A workload whose answer is its number of patterns and, if known, their measure's total."""

    workload: Workload
    measure: str
    patterns: int
    total: float | None
    uspan_seconds: float  # recorded, or NaN
    peer_seconds: float = math.nan  # likewise


def questions(group: str) -> list[Question]:
    """The questions of one group."""
    lines = map(json.loads, (HERE / "questions.jsonl").read_text().splitlines())
    return [
        Question(
            Workload(line["name"], DATA / line["file"], line["mine"], line["read"], group=group),
            line.get("measure", "count"),
            line["patterns"],
            line.get("sum"),
            line.get("uspan_seconds", math.nan),
            line.get("peer_seconds", math.nan),
        )
        for line in lines
        if line["group"] == group
    ]


def listed() -> dict[str, Workload]:
    return _load(HERE / "workloads.jsonl")


def held_out() -> dict[str, Workload]:
    """Workloads to run only once the tuning is over."""
    return _load(HERE / "held_out.jsonl")


def _load(path: Path) -> dict[str, Workload]:
    workloads = {}
    for line in map(json.loads, path.read_text().splitlines()):
        mine = {k: str(DATA / v) if k == "taxonomy" else v for k, v in line["mine"].items()}
        answer = line["patterns"], line["count_sum"]
        workloads[line["name"]] = Workload(
            line["name"], DATA / line["file"], mine, line["read"], answer, line["group"]
        )
    return workloads


def flags(keywords: dict[str, Any]) -> list[str]:
    """Keywords of `read` and `mine` as the command's flags."""
    return [
        f"--{key.replace('_', '-')}" + ("" if each is True else f"={each}")
        for key, value in keywords.items()
        if value is not None
        for each in (value if isinstance(value, list) else [value])
    ]
