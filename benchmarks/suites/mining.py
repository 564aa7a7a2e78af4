"""The default algorithm beside floor.py and the peers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import attrs

from benchmarks import made
from benchmarks.bench import Bench
from benchmarks.peers import whole
from benchmarks.report import Row
from benchmarks.results import Figure, Result, fastest, mean, memory_share, ratio

GROUPS = ("plain", "gap", "itemsets")
SLOW = 5  # seconds: the targets against SPMF apply where it needs this long

_FLOOR_MEANS = {"plain": "≤ 0.8", "gap": "≤ 0.6"}
# The peers that can express each group's question, the likeliest winner first.
_PEERS = {
    "plain": ("rusket", "pycspade", "effspm", "SPMF PrefixSpan", "seq2pat"),
    "gap": ("seq2pat", "pycspade", "SPMF CM-SPAM"),
    "itemsets": ("SPMF PrefixSpan", "pycspade", "SPMF CM-SPADE"),
}


def floor(bench: Bench) -> Iterator[Row]:
    """`seqframe.mine` on a loaded database, ordering included, beside floor.py.

    Two threads are judged on runs that take one thread over a second.
    """
    ratios = defaultdict(list)
    for workload in bench.groups(*_FLOOR_MEANS):
        for threads in (1, 2):
            base, ours = bench.floor(workload, threads), bench.mine(workload, threads=threads)
            prefixspan = bench.mine(workload, threads=threads, algorithm="prefixspan")
            alone = bench.mine(workload, threads=1)
            ratios[workload.group, threads].append(ratio(ours, base, "≤ 0.8"))
            yield {
                "workload": workload.name,
                "threads": threads,
                "floor.py": base,
                "default": ours,
                "prefixspan": prefixspan,
                "default ÷ floor": ratios[workload.group, threads][-1],
                "prefixspan ÷ floor": ratio(prefixspan, base),
                "gain by threads": _gain(alone, ours) if threads == 2 else None,
            }
    for (group, threads), figures in ratios.items():
        overall = mean(figures, _FLOOR_MEANS[group])
        yield {"group": group, "threads": threads, "default ÷ floor, geometric mean": overall}


def peers(bench: Bench) -> Iterator[Row]:
    """The default beside each peer that can express the question, on loaded data.

    A peer is stopped once it is slower than one before it that gave the right answer.
    """
    ratios: dict[int, list[Figure]] = {1: [], 2: []}
    for group in GROUPS:
        for workload in bench.groups(group):
            ours = {threads: bench.mine(workload, threads=threads) for threads in ratios}
            others = bench.race(_PEERS[group], workload, patience(ours[2], 50, most=30))
            best = fastest(others)
            for threads, target in ((1, ""), (2, "≥ 10")):
                ratios[threads].append(ratio(others[best], ours[threads], target))
            row = {"workload": workload.name, "1 thread": ours[1], "2 threads": ours[2], **others}
            row["fastest peer"] = best
            row["fastest ÷ 1 thread"], row["fastest ÷ 2 threads"] = ratios[1][-1], ratios[2][-1]
            yield row
    for threads, target in ((1, ""), (2, "≥ 40")):
        if ratios[threads]:
            overall = mean(ratios[threads], target)
            yield {"threads": threads, "fastest peer ÷ default, geometric mean": overall}


def command(bench: Bench) -> Iterator[Row]:
    """`seqframe mine` beside SPMF's jar, from start to written file.

    The targets apply where SPMF needs 5 s. After a time-out, its memory is its peak until then.
    """
    for workload in bench.groups(*GROUPS):
        bench.mine(workload)  # compiles the kernels
        ours = bench.command(attrs.evolve(workload, path=made.spmf(workload), read={}))
        name = next(peer for peer in _PEERS[workload.group] if peer.startswith("SPMF"))
        spmf = whole(bench.peer(name, workload, patience(ours, 4, least=10)))
        spmf_time = attrs.evolve(spmf, status="ok") if spmf.status == "wrong" else spmf
        judged = spmf_time.time >= SLOW
        yield {
            "workload": workload.name,
            "seqframe": ours,
            "peer": name,
            "SPMF": spmf,
            "SPMF ÷ seqframe": ratio(spmf_time, ours, "≥ 3" * judged),
            "share of its memory": memory_share(ours, spmf, "≤ 0.5" * judged),
        }


def patience(ours: Result, factor: float, least: float = SLOW + 1, most: float = 20) -> float:
    """A peer's time limit: long enough to show that it is `factor` times slower, within reason."""
    return min(most, max(least, factor * ours.time))


def _gain(alone: Result, together: Result) -> Figure:
    return ratio(alone, together, "≥ 1.7" * (alone.time > 1))
