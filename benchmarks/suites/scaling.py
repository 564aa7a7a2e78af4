"""Huge answers, huge inputs and clusters."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import attrs

import seqframe
from benchmarks import commands, made, tasks
from benchmarks.bench import Bench
from benchmarks.report import Row
from benchmarks.results import Figure, Result, memory, ratio
from benchmarks.suites.mining import patience
from benchmarks.workloads import SCRATCH, Workload, listed
from seqframe.toolbox.comparison.stopwatch import Task

_CAP = 2_000_000_000
_CAPPED = [("auto", "parquet"), *((a, "csv") for a in ("prefixspan", "spade", "camls", "gsp"))]
_LONG_RUN = 600  # a count at which FIFA takes two threads over 10 s
_SEQUENCES = 20_000  # of 25 events, so that a hundred times as many make 50 million


def scale(bench: Bench) -> Iterator[Row]:
    """Huge answers and inputs. The cap is on the address space, as `ulimit -v` sets it.

    floor.py gives the answers on the growing click streams.
    """
    for huge in bench.groups("huge"):
        held = bench.mine(huge, 120)
        streamed = bench.command(huge.using(unordered=True), 120, ".parquet")
        yield _finished(f"{huge.name} in memory", held, "< 3000")
        yield _finished(f"{huge.name} streamed to Parquet", streamed, "< 1000")
    if bench.wants("long"):
        long = Workload("", made.repeated(5000), {"min_support": 1}, answer=(5000, 5000))
        yield _finished("one item 5,000 times", bench.mine(long))
    if bench.wants("alphabet"):
        wide = Workload("", made.pairs(10**6), {"min_support": 2}, answer=(1_500_000, 3_000_000))
        yield _finished("a million distinct items", bench.mine(wide))
    if bench.wants("growth"):
        results = {}
        for factor in (1, 10, 100):
            sequences = factor * _SEQUENCES
            clicks = Workload("", made.clicks(sequences), {"min_support": sequences // 20})
            clicks = clicks.expecting(bench.floor(clicks).answer)
            results[factor] = bench.mine(clicks)
        yield _finished("50 million events, from the file", bench.command(clicks, 120), "< 4000")
        for factor in (10, 100):
            yield {
                "sequences": factor * _SEQUENCES,
                f"at {_SEQUENCES:,}": results[1],
                "at this size": results[factor],
                "growth": ratio(results[factor], results[1], f"≤ {1.2 * factor:g}"),
            }
    for algorithm, format in _CAPPED if bench.wants("cap") else ():
        output = SCRATCH / f"capped.{format}"
        flags = ["--min-support=2", f"--algorithm={algorithm}", "-o", output]
        command = [commands.SEQFRAME, "mine", listed()["sign"].path, *flags]
        result = commands.run(command, bench.limit or 40, _CAP)
        commands.remove(output)
        clear = result.message.startswith("Status 1. Error: Stopped before running out of memory")
        yield {
            "SIGN at 2 in 2 GB": algorithm,
            "to": format,
            "run": attrs.evolve(result, status="stopped") if clear else result,
            "clear errors": Figure(clear, "≥ 1"),
        }


def cluster(bench: Bench) -> Iterator[Row]:
    """Dask on a loopback cluster of one-thread workers, beside local threads and Spark MLlib.

    The default algorithm is split by prefix, and GSP by sequence. Untrimmed workers run without
    Dask's default `MALLOC_TRIM_THRESHOLD_`.
    """
    for workload in bench.each(("sign", "fifa", "synthetic")):
        ours = _spread(bench, workload)
        local, two = ours["2 threads"], ours["2 workers"]
        untrimmed = bench.task(partial(_on_dask, 2, trim=False), workload)
        spark = bench.peer("spark", workload, patience(two, 4, least=8, most=30))
        yield {
            "workload": workload.name,
            **ours,
            "2 workers, untrimmed": untrimmed,
            "Spark local[2]": spark,
            "2 workers ÷ 2 threads": ratio(two, local, "≤ 1.5"),
            "untrimmed ÷ 2 threads": ratio(untrimmed, local),
            "Spark ÷ 2 workers": ratio(spark, two, "≥ 3"),
        }
    if bench.wants("long"):
        yield _long_run(bench, listed()["fifa"].asking(min_support=_LONG_RUN))
    for workload in bench.each(["fifa"]):
        workload = workload.asking(min_support=6000)
        gsp = workload.expecting(bench.floor(workload).answer).using(algorithm="gsp")
        yield {"GSP at 6,000": workload.name, **_spread(bench, gsp)}


def _long_run(bench: Bench, workload: Workload) -> Row:
    """The threads and the workers check each other."""
    local = bench.mine(workload)
    workload = workload.expecting(local.answer)
    two = bench.task(partial(_on_dask, 2), workload)
    untrimmed = bench.task(partial(_on_dask, 2, trim=False), workload)
    return {
        "a long run": workload.name,
        "2 threads": local.checked(two.answer),
        "2 workers": two,
        "2 workers, untrimmed": untrimmed,
        "2 workers ÷ 2 threads": ratio(two, local, "≤ 1.2"),
        "untrimmed ÷ 2 threads": ratio(untrimmed, local),
    }


def _spread(bench: Bench, workload: Workload) -> dict[str, Result]:
    return {
        "2 threads": bench.mine(workload),
        "1 worker": bench.task(partial(_on_dask, 1), workload),
        "2 workers": bench.task(partial(_on_dask, 2), workload),
    }


def _finished(name: str, result: Result, target: str = "") -> Row:
    return {"case": name, "run": result, "MB": memory(result, target)}


def _on_dask(workers: int, workload: Workload, trim: bool = True) -> Task:
    import dask
    from distributed import Client

    with suppress(ValueError):
        Client.current().close()  # that of the measurement before
    if not trim:
        os.environ.pop("MALLOC_TRIM_THRESHOLD_", None)  # which an earlier cluster has set
        dask.config.set({"distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None})
    client = Client(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    call = partial(seqframe.mine, tasks.database(workload), client=client, **workload.mine)
    with suppress(seqframe.Stopped):
        call(time_limit=10)  # the workers load their kernels

    def summarise(patterns: seqframe.Patterns) -> tasks.Summary:
        client.shutdown()
        return tasks.answer(patterns.counts)

    return Task(call, summarise)
