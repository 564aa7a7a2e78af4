"""What comes before and after mining: starting, reading, matching and writing."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator, Sequence
from functools import cache, partial
from tempfile import TemporaryDirectory

import attrs
import polars as pl

import seqframe
from benchmarks import commands, made, tasks
from benchmarks.bench import Bench
from benchmarks.commands import SEQFRAME
from benchmarks.report import Row
from benchmarks.results import Figure, Result, ratio
from benchmarks.workloads import HERE, SCRATCH, Workload, listed
from seqframe.toolbox.comparison.stopwatch import Task

_ROWS = 10_000_000
_SHOP = HERE.parent / "examples" / "shop.csv"
_CUSTOMERS = HERE.parent / "examples" / "customers.csv"
_EXAMPLE = [SEQFRAME, "mine", _SHOP, "--min-support", "50%", "--max-gap", "14d"]
_SUMMARISE = [SEQFRAME, "summarise", _CUSTOMERS]
_MINE = "mine visits.csv --min-support 20"
_FEATURES = {
    "window": f"{_MINE} --window 1d",
    "closed": f"{_MINE} --closed",
    "minimal": f"{_MINE} --minimal",
    "top-k": "mine visits.csv --top-k 20",
    "cwin": "mine visits.csv --min-support 200 --counting cwin --max-span 7d --step 1d",
    "cdist": f"{_MINE} --counting cdist --max-span 7d",
    "cdist-o": f"{_MINE} --counting cdist-o --max-span 7d",
    "gsp": f"{_MINE} --algorithm gsp",
    "spade": f"{_MINE} --algorithm spade",
    "camls": f"{_MINE} --algorithm camls",
    "weight": f"{_MINE} --weight visitors",
    "same": f"{_MINE} --same device",
    "report": f"{_MINE} --report visits.html",
    "match": "match visits.seqframe visits.csv",
    "rules": "rules visits.seqframe visits.csv",
    "contrast": "contrast visits.csv --group plan",
    "significance": "significance visits.seqframe visits.csv",
    "steps": "steps visits.seqframe visits.csv",
}


def io(bench: Bench) -> Iterator[Row]:
    """Reading beside Polars, then writing and matching mined patterns.

    The command is `seqframe describe`, `show` or `match`, from start to exit.
    """
    for times in filter(bench.wants, ("integers", "datetimes")):
        log = Workload(times, made.log(_ROWS, times), {})
        polars = attrs.evolve(bench.task(_read_and_sort, log), message="")
        ours = bench.task(_read, log.expecting(polars.answer))
        yield {
            "10 million CSV rows": times,
            "Polars reads and sorts": polars,
            "seqframe.read": ours,
            "command": commands.run([SEQFRAME, "describe", log.path], 60),
            "read ÷ Polars": ratio(ours, polars, "≤ 2"),
        }
    million = listed()["sign"].asking(min_support=36, top_k=1_000_000)
    for format in filter(bench.wants, ("csv", "jsonl", "parquet", "spmf")):
        expected = bench.mine(million).answer
        written = bench.task(partial(_write, format), million.expecting(expected))
        output = SCRATCH / f"shown.{format}"
        shown = commands.run([SEQFRAME, "show", made.result(million), "-o", output], 60)
        yield {
            "a million patterns": format,
            "seqframe.write": written,
            "command": commands.with_answer(shown, output).checked(expected),
            "seconds": Figure(written.time, "< 2"),
        }
    some = listed()["bible"].asking(top_k=10_000)
    for name, target in (("matrix", "< 2"), ("count", "")):
        if bench.wants(name):
            expected, output = bench.mine(some).answer, SCRATCH / "counted.csv"
            result = bench.task(partial(_match, name), some.expecting(expected))
            counted = None
            if name == "count":
                command = [SEQFRAME, "match", "--count", made.result(some), some.path, "-o", output]
                counted = commands.with_answer(commands.run(command, 60), output).checked(expected)
            yield {
                "10,000 patterns in 36,369 sequences": name,
                "Python": result,
                "command": counted,
                "seconds": Figure(result.time, target),
            }


def startup(bench: Bench) -> Iterator[Row]:
    """Commands from start to exit. A first run has an empty kernel cache.

    pip compiles Python's bytecode as it installs. uv leaves that to the first run.
    """
    for name, command, target in (
        ("import", [sys.executable, "-c", "import seqframe"], "< 0.3"),
        ("help", [SEQFRAME, "--help"], "< 0.3"),
        ("example", _EXAMPLE, "< 0.7"),
        ("summarise", _SUMMARISE, "< 0.7"),
    ):
        if bench.wants(name):
            runs = [commands.run(command, 60) for _ in range(5)]
            best = min(runs, key=lambda run: run.time if run.status == "ok" else math.inf)
            yield _timed(name, best, target)
    for name, command in ("first-example", _EXAMPLE), ("first-summarise", _SUMMARISE):
        if bench.wants(name):
            yield _timed(name, _first_run(command), "< 4")
    if bench.wants("first-example-uv"):
        yield _timed("first-example-uv", _first_run(_EXAMPLE, "PYTHONPYCACHEPREFIX"), "< 10")
    for name, words in _FEATURES.items():
        if bench.wants(f"first-{name}"):
            _write_visits()
            command = [SEQFRAME, *words.split(), "--sequence", "customer", "--item", "event"]
            yield _timed(f"first-{name}", _first_run(command), "< 6")


def _first_run(command: Sequence[object], *caches: str) -> Result:
    """A run with no kernels, and with an empty folder in each of these variables too."""
    with TemporaryDirectory() as empty:
        variables = dict.fromkeys(["NUMBA_CACHE_DIR", *caches], empty)
        return commands.run(command, 60, variables=variables)


@cache
def _write_visits() -> None:
    """The example's customers with three more columns, and their frequent patterns."""
    visits = pl.read_csv(_CUSTOMERS).with_columns(
        visitors=pl.col("customer") % 3 + 1,
        plan=pl.col("customer") % 2,
        device=pl.int_range(pl.len()) % 2,
    )
    visits.write_csv(SCRATCH / "visits.csv")
    seqframe.write(seqframe.mine(_CUSTOMERS, "20%"), SCRATCH / "visits.seqframe")


def _timed(name: str, result: Result, target: str) -> Row:
    return {"command": name, "took": result, "seconds": Figure(result.time, target)}


def _read_and_sort(log: Workload) -> Task:
    return Task(
        lambda: pl.read_csv(log.path, try_parse_dates=True).sort("sequence", "time"),
        lambda table: {"answer": (table["sequence"].n_unique(), len(table))},
    )


def _read(log: Workload) -> Task:
    return Task(partial(seqframe.read, log.path), lambda db: {"answer": (len(db), len(db.times))})


def _write(format: str, workload: Workload) -> Task:
    patterns, path = tasks.mine(workload).call(), SCRATCH / f"written.{format}"
    return Task(
        partial(seqframe.write, patterns, path), lambda _: {"answer": commands.written(path)}
    )


def _match(name: str, workload: Workload) -> Task:
    return Task(
        partial(getattr(seqframe, name), tasks.mine(workload).call(), tasks.database(workload)),
        lambda found: tasks.answer(found.sum(axis=0) if name == "matrix" else found.counts),
    )
