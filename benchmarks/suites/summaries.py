"""`summarise` on planted patterns, beside SPMF's GoKrimp, and on real logs."""

from __future__ import annotations

from collections.abc import Iterator
from time import perf_counter
from typing import Any

import seqframe
from benchmarks import commands, peers
from benchmarks.bench import Bench
from benchmarks.planted import Elements, planted
from benchmarks.report import Row
from benchmarks.results import Figure, Result, ratio
from benchmarks.workloads import DATA, SCRATCH

_SEEDS = 101, 102, 103
_PATIENCE = 300  # seconds for GoKrimp
_LOGS = DATA / "logs"
_READING: dict[str, dict[str, Any]] = {
    "sepsis.csv": {},
    "helpdesk.csv": {},
    "roadtraffic100traces.xes": {},
    "machine_events.csv": {"sequence": "machine"},
    "Groceries_dataset.csv": {
        "sequence": "Member_number",
        "time": "Date",
        "item": "itemDescription",
    },
    "online_retail.csv.gz": {
        "sequence": "CustomerID",
        "time": "InvoiceDate",
        "item": "Description",
        "missing": "drop",
    },
    "foodmart_sales.csv": {},
}


def summaries(bench: Bench) -> Iterator[Row]:
    """`summarise` on Zipf noise with ten planted patterns or none, and on the logs.

    Its times leave out reading. GoKrimp takes no itemsets, and its time is that of its command.
    """
    seqframe.summarise(planted(0)[0], 1)  # loads the kernels
    for name, patterns, widest in ("planted", 10, 1), ("noise", 0, 1), ("itemsets", 10, 4):
        for seed in _SEEDS if bench.wants(name) else ():
            sequences, hidden = planted(seed, patterns, widest)
            ours, summary = _summarise(seqframe.as_database(sequences))
            found = {pattern.elements for pattern in summary}
            rival, theirs = _gokrimp(sequences, bench) if name == "planted" else (None, set(hidden))
            row = {
                "data": f"{name}, seed {seed}",
                "summarise": ours,
                "recovered": Figure(len(found & {*hidden}), f"≥ {len(theirs & {*hidden})}"),
                "others": Figure(len(found - {*hidden}), f"≤ {min(1, patterns)}"),
            }
            if rival:
                row |= {"GoKrimp": rival, "GoKrimp ÷ ours": ratio(rival, ours, "≥ 5")}
            yield row
    for name, database, question in _logs(bench):
        ours, summary = _summarise(database, **question)
        yield {"log": name, "patterns": len(summary), "seconds": Figure(ours.seconds, "< 10")}


def _logs(bench: Bench) -> Iterator[tuple[str, seqframe.Database, dict[str, Any]]]:
    for name, reading in _READING.items():
        if bench.wants(name):
            yield name, seqframe.read(_LOGS / name, **reading), {}
    if bench.wants("foodmart_taxonomy.csv"):
        sales = seqframe.read(_LOGS / "foodmart_sales.csv")
        yield "foodmart_taxonomy.csv", sales, {"taxonomy": _LOGS / "foodmart_taxonomy.csv"}
    if bench.wants("stock_prices.csv"):
        bins = seqframe.Discretiser(change="relative")
        moves = seqframe.prepare(_LOGS / "stock_prices.csv", discretise=bins)
        yield "stock_prices.csv", seqframe.read(moves), {}


def _summarise(database: seqframe.Database, **question: Any) -> tuple[Result, seqframe.Patterns]:
    began = perf_counter()
    summary = seqframe.summarise(database, **question)
    return Result("ok", perf_counter() - began), summary


def _gokrimp(sequences: list[list[tuple[int, ...]]], bench: Bench) -> tuple[Result, set[Elements]]:
    source, output = SCRATCH / "planted.spmf", SCRATCH / "gokrimp.txt"
    lines = ("".join(f"{item} -1 " for (item,) in sequence) + "-2\n" for sequence in sequences)
    source.write_text("".join(lines))
    output.write_text("")
    command = ["java", "-jar", peers.spmf_jar(), "run", "GoKrimp", source, output, ""]
    result = commands.run(command, bench.limit or _PATIENCE)
    listed = (line.partition("#")[0].split() for line in output.read_text().splitlines())
    return result, {tuple((int(item),) for item in items) for items in listed}
