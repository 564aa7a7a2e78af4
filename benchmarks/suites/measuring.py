"""Weights and measures: their own questions, and what they add to a plain run."""

from __future__ import annotations

import math
from collections.abc import Iterator

import attrs
import numpy as np

import seqframe
from benchmarks import peers, tasks, workloads
from benchmarks.bench import THREADS, Bench
from benchmarks.report import Row
from benchmarks.results import Figure, Result, ratio
from benchmarks.workloads import Question, Workload
from seqframe.registry import discovery
from seqframe.toolbox.comparison.stopwatch import Task

_PLAIN = ("sign", "fifa", "kosarak", "fifa-gap", "synthetic")
_AGAINST_USPAN = ("sign-utility", "sign-utility-high")
_USPAN_SPEED_UP = 40
_USPAN_MARGIN = 1.25  # USpan is stopped once it has shown the target with this much to spare.
_HEAVIEST = 10
_LOWERED = 0.97  # This share of the mean weighted threshold gives more patterns than the plain run.


@attrs.frozen(eq=False)
class Greatest:
    """A third party's measure: the greatest value among the sequences that hold a pattern."""

    values: np.ndarray

    @seqframe.hookimpl
    def measure_patterns(
        self, run: seqframe.Run, candidates: seqframe.Candidates
    ) -> seqframe.Measured:
        holders = run.holders(candidates)
        values = self.values[holders.sequences]
        return seqframe.Measured(np.maximum.reduceat(values, holders.starts[:-1]))


def measures(bench: Bench) -> Iterator[Row]:
    """The questions about groups and utility, then the time with weights or a measure.

    USpan runs only if the peers are installed already. Its recorded time is from another run, and
    shows only the scale. Weights are seeded, from 1 to 10, and their threshold gives as many
    patterns as the plain run has, but for ties. Repeating the sequences checks those answers.
    """
    for question in _questions(bench, "groups"):
        ours = _answered(bench, question)
        yield {
            "question": question.workload.name,
            "seqframe": ours,
            "seconds": Figure(ours.time, "< 1"),
        }
    for question in _questions(bench, "utility"):
        yield _beside_uspan(bench, question)
    for workload in bench.each(_PLAIN):
        yield _beside_plain(bench, workload)


def _questions(bench: Bench, group: str) -> list[Question]:
    return [each for each in workloads.questions(group) if bench.wants(each.workload.name)]


def _answered(bench: Bench, question: Question) -> Result:
    """Our result, checked by its number of patterns and the sum of the measure."""
    if question.measure not in discovery.installed():
        return Result("failed", message=f"Install the plugin {question.measure}.")
    result = bench.mine(question.workload)
    if result.status != "ok" or result.answer is None:
        return result
    found = result.answer[0], result.details["measures"][question.measure]
    return judged(result, found, question)


def judged(result: Result, found: tuple[int, float], question: Question) -> Result:
    """The result, marked wrong unless it found the question's number of patterns and total."""
    patterns, total = found
    right_sum = question.total is None or math.isclose(total, question.total, rel_tol=1e-9)
    if patterns == question.patterns and right_sum:
        return attrs.evolve(result, message="")
    message = f"It gave {found}, not {question.patterns, question.total}."
    return attrs.evolve(result, status="wrong", message=message)


def _beside_uspan(bench: Bench, question: Question) -> Row:
    ours, name = _answered(bench, question), question.workload.name
    targeted = name in _AGAINST_USPAN
    uspan, source = Result("ok", question.uspan_seconds, peer=True), "recorded"
    if targeted and ours.status == "ok" and peers.installed():
        limit = _USPAN_MARGIN * _USPAN_SPEED_UP * ours.seconds
        uspan, source = bench.peer("SPMF USpan", question.workload, limit), "measured"
        if uspan.status == "ok" and uspan.answer:
            uspan = judged(uspan, uspan.answer, question)
    known = not math.isnan(uspan.seconds) or source == "measured"
    return {
        "question": name,
        "seqframe": ours,
        "USpan": uspan if known else None,
        "USpan's time is": source if known else None,
        "USpan ÷ seqframe": ratio(uspan, ours, f"≥ {_USPAN_SPEED_UP}" if targeted else ""),
    }


def _beside_plain(bench: Bench, workload: Workload) -> Row:
    plain = bench.mine(workload)
    two_threads = workload.using(threads=THREADS)
    contenders = {
        "weights": (bench.task(_with_weights, _as_many_weighted(two_threads)), "≤ 2"),
        "WRAcc": (bench.task(_with_wracc, two_threads), "≤ 3"),
        "NumPy measure": (bench.task(_with_numpy_measure, two_threads), "≤ 5"),
    }
    row: Row = {"workload": workload.name, "plain": plain}
    for name, (result, target) in contenders.items():
        row[name] = result
        row[f"{name} ÷ plain"] = ratio(result, plain, target)
    return row


def _seeded(workload: Workload) -> np.ndarray:
    """A number from 1 to 10 for each sequence."""
    return np.random.default_rng(0).integers(1, _HEAVIEST + 1, len(tasks.database(workload)))


def _as_many_weighted(workload: Workload) -> Workload:
    """The question at the weighted count that as many patterns reach as it has without weights."""
    assert workload.answer is not None
    patterns, weights = workload.answer[0], _seeded(workload)
    repeated = tasks.database(workload).take(np.repeat(np.arange(len(weights)), weights))
    low_enough = int(_LOWERED * weights.mean() * workload.mine["min_support"])
    counts = seqframe.mine(repeated, **workload.mine | {"min_support": low_enough}).counts
    least = int(counts[patterns - 1])
    return workload.asking(min_support=least).expecting(
        tasks.answer(counts[counts >= least])["answer"]
    )


def _with_weights(workload: Workload) -> Task:
    return tasks.mine(workload.using(weight=_seeded(workload)))


def _with_wracc(workload: Workload) -> Task:
    return tasks.mine(workload.using(group=_seeded(workload) % 2, target=1))


def _with_numpy_measure(workload: Workload) -> Task:
    return tasks.mine(workload.using(use=[Greatest(_seeded(workload))]))
