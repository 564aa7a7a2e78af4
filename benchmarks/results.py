"""What a contender did, and how that stands against a target."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from statistics import geometric_mean
from typing import Any

import attrs

from benchmarks.workloads import Answer

_RELATIONS = {"≥": operator.ge, "≤": operator.le, "<": operator.lt}


@attrs.frozen
class Result:
    """`status` is ok, stopped, failed, wrong or time-out, for which `seconds` is the limit."""

    status: str
    seconds: float = math.nan
    megabytes: float = math.nan
    answer: Answer | None = None
    message: str = ""
    details: dict[str, Any] = attrs.Factory(dict)
    peer: bool = False

    @property
    def late(self) -> bool:
        return self.status == "time-out"

    @property
    def time(self) -> float:
        """The seconds that count in a ratio. A failure has none, and nor has our own time-out."""
        usable = self.status == "ok" or (self.peer and self.late)
        return self.seconds if usable else math.nan

    def checked(self, answer: Answer | None) -> Result:
        """Marked wrong if it finished with another answer, and noted if none is known."""
        if self.status != "ok":
            return self
        if answer is None or self.answer == answer:
            return attrs.evolve(self, message="" if answer or self.peer else "It is unchecked.")
        return attrs.evolve(self, status="wrong", message=f"It gave {self.answer}, not {answer}.")

    def __str__(self) -> str:
        if self.late:
            return f"> {figure(self.seconds)} s"
        took = [(self.seconds, "s"), (self.megabytes, "MB")]
        text = ", ".join(f"{figure(n)} {unit}" for n, unit in took if not math.isnan(n))
        return text if self.status == "ok" else f"{self.status} {text and f'({text})'}".strip()


@attrs.frozen
class Figure:
    """A number, perhaps with a target such as "≥ 4". `bound` is > or < after a time-out."""

    value: float
    target: str = ""
    bound: str = ""

    @property
    def met(self) -> bool:
        relation, number = self.target.split()
        return _RELATIONS[relation](self.value, float(number))

    def __str__(self) -> str:
        text = "none" if math.isnan(self.value) else f"{self.bound} {figure(self.value)}".strip()
        if not self.target:
            return text
        return f"{text} ({self.target}: {'met' if self.met else '**missed**'})"


def ratio(first: Result, second: Result, target: str = "") -> Figure:
    """The first's time over the second's."""
    return Figure(first.time / second.time, target, ">" * first.late)


def memory(result: Result, target: str) -> Figure:
    """The peak megabytes of a run that has to finish."""
    return Figure(result.megabytes if result.status == "ok" else math.nan, target)


def memory_share(ours: Result, peer: Result, target: str) -> Figure:
    """Our peak memory over a peer's, which after a time-out is its peak until then."""
    return Figure(memory(ours, "").value / peer.megabytes, target, "<" * peer.late)


def mean(figures: Iterable[Figure], target: str = "") -> Figure:
    """The geometric mean. It has no value if one of the figures has none."""
    figures = list(figures)
    value = geometric_mean(each.value for each in figures)
    return Figure(value, target, max(each.bound for each in figures))


def fastest(results: dict[str, Result]) -> str:
    """The name of the fastest with a right answer, or else of one that timed out."""
    order = {"ok": 0, "time-out": 1}
    return min(results, key=lambda n: (order.get(results[n].status, 2), results[n].seconds))


def figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"
