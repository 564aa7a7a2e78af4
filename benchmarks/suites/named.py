"""The named algorithms, beside each other and beside others' versions of them."""

from __future__ import annotations

from collections.abc import Iterator

from benchmarks import camls_study, made, workloads
from benchmarks.bench import Bench
from benchmarks.report import Row
from benchmarks.results import Figure, fastest, memory, memory_share, ratio
from benchmarks.suites.mining import GROUPS, SLOW, patience
from benchmarks.workloads import Workload

# fmt: off
# Counts at which the fastest peer needs a little over 5 s.
_GSP = {"sign": 150, "leviathan": 480, "bible": 4200, "fifa": 6000, "bms1": 750, "kosarak": 1500}
_SPADE = {"sign": 37, "leviathan": 85, "bible": 600, "fifa": 2300, "bms1": 34, "kosarak": 84}
# Values at which the peer needs a few seconds, so that it finishes and the answers can be compared.
_CONDENSED = {
    ("closed", "BIDE+"):
        {"sign": 180, "leviathan": 400, "bible": 2000, "fifa": 5000, "bms1": 50, "kosarak": 300},
    ("maximal", "VMSP"):
        {"sign": 140, "leviathan": 300, "bible": 2000, "fifa": 5000, "bms1": 100, "kosarak": 700},
    ("top_k", "TKS"):
        {"sign": 8000, "leviathan": 700, "bible": 150, "fifa": 150, "bms1": 1200, "kosarak": 300},
}
# fmt: on


def algorithms(bench: Bench) -> Iterator[Row]:
    """`auto` beside the named algorithms. SPADE and CAMLS must finish in 2 GB.

    GSP is stopped once it cannot be the best.
    """
    for workload in bench.groups(*GROUPS):
        auto = bench.mine(workload)
        named = {
            name: bench.mine(workload, algorithm=name)
            for name in ("prefixspan", "lapin", "packed", "spade", "camls")
        }
        named["gsp"] = bench.mine(workload, patience(auto, 1, least=1), algorithm="gsp")
        yield {
            "workload": workload.name,
            "auto": auto,
            **named,
            "auto ÷ best": ratio(auto, named[fastest(named)], "≤ 1.3"),
            "camls ÷ spade": ratio(named["camls"], named["spade"], "≤ 2"),
            **{f"{name} MB": memory(named[name], "< 2000") for name in ("spade", "camls")},
        }


def study(bench: Bench) -> Iterator[Row]:
    """`auto` beside the algorithms of the CAMLS study, at its points. They must all agree.

    An algorithm is stopped once it cannot be the best.
    """
    for name in filter(bench.wants, camls_study.COUNTS):
        for question, keywords in camls_study.QUESTIONS.items():
            for count in camls_study.COUNTS[name][question]:
                workload = Workload(name, made.studied(name), {"min_support": count, **keywords})
                auto = bench.mine(workload)
                workload, limit = workload.expecting(auto.answer), patience(auto, 2, least=2)
                named = {
                    each: bench.mine(workload, limit, algorithm=each)
                    for each in camls_study.ALGORITHMS
                }
                best = named[fastest(named)]
                yield {
                    "point": f"{name}, {question}",
                    "count": count,
                    "auto": auto.checked(best.answer),
                    **named,
                    "auto ÷ best": ratio(auto, best, "≤ 1.3"),
                }


def gsp(bench: Bench) -> Iterator[Row]:
    """Our GSP beside SPMF's. floor.py gives the answers."""
    return _namesakes(bench, "gsp", _GSP, ["SPMF GSP"], 5)


def spade(bench: Bench) -> Iterator[Row]:
    """Our SPADE beside the fastest other one with a right answer. floor.py gives the answers."""
    return _namesakes(bench, "spade", _SPADE, ["pycspade", "SPMF CM-SPADE", "SPMF SPADE"], 3)


def _namesakes(
    bench: Bench, algorithm: str, counts: dict[str, int], peers: list[str], factor: int
) -> Iterator[Row]:
    for workload in bench.each(counts):
        workload = workload.asking(min_support=counts[workload.name])
        workload = workload.expecting(bench.floor(workload).answer)
        ours = bench.mine(workload, algorithm=algorithm)
        others = bench.race(peers, workload, patience(ours, 1.2 * factor, least=8))
        best = others[fastest(others)]
        yield {
            "workload": workload.name,
            "count": workload.mine["min_support"],
            algorithm: ours,
            **others,
            "peer's seconds": Figure(best.time, f"≥ {SLOW}", ">" * best.late),
            "peer ÷ ours": ratio(best, ours, f"≥ {factor}"),
            "share of its memory": memory_share(ours, best, "< 1"),
        }


def condensed(bench: Bench) -> Iterator[Row]:
    """`closed`, `maximal` and `top_k` beside SPMF's BIDE+, VMSP and TKS, which give the answers.

    First come the questions that those cannot finish, each against the time recorded for LCM.
    """
    for question in workloads.questions("condensed"):
        if bench.wants(question.workload.name):
            answer = question.patterns, int(question.total or 0)
            ours = bench.mine(question.workload.expecting(answer))
            yield {
                "question": question.workload.name,
                "patterns": question.patterns,
                "seqframe": ours,
                "seconds": Figure(ours.time, f"≤ {question.peer_seconds}"),
            }
    for (option, peer), values in _CONDENSED.items():
        for workload in bench.each(values):
            value = values[workload.name]
            asked = {"top_k": value} if option == "top_k" else {"min_support": value, option: True}
            workload = workload.asking(**{"min_support": None} | asked)
            spmf = bench.peer(f"SPMF {peer}", workload, 20)
            ours = bench.mine(workload.expecting(spmf.answer))
            yield {
                "workload": workload.name,
                "k" if option == "top_k" else "count": value,
                "patterns": ours.answer and ours.answer[0],
                option: ours,
                peer: spmf,
                "SPMF ÷ ours": ratio(spmf, ours, "≥ 3"),
            }
