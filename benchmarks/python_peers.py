"""Time a peer's mining call, in the peers' environment: PEER FILE MIN_COUNT MAX_GAP LIMIT.

Each function loads the data, and returns the call to time and a reader of its result's counts.
The one-item patterns that some peers omit are added for them, outside the timing.
"""

import json
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

Sequences = Iterable[list[list[int]]]  # read as they are used, to keep them out of the peak
Prepared = tuple[Callable[[], Any], Callable[[Any], Iterable[int]]]


def rusket(sequences: Sequences, count: int, gap: int) -> Prepared:
    import pandas  # noqa: F401  (rusket would import it while it is timed)
    from rusket import PrefixSpan

    return PrefixSpan(_flat(sequences), count).mine, lambda found: found["support"].tolist()


def effspm(sequences: Sequences, count: int, gap: int) -> Prepared:
    from effspm import BTMiner  # the fastest of its miners

    flat = _flat(sequences)
    share = (count - 0.5) / len(flat)
    return (
        lambda: BTMiner(flat, share),
        lambda found: (
            [0] * (len(found["patterns"]) + len(_single_counts(flat, count)))
        ),  # no counts
    )


def seq2pat(sequences: Sequences, count: int, gap: int) -> Prepared:
    from sequential.seq2pat import Attribute, Seq2Pat

    flat = _flat(sequences)
    miner = Seq2Pat(flat, max_span=None)
    if gap:
        miner.add_constraint(1 <= Attribute([list(range(len(each))) for each in flat]).gap() <= gap)
    return (
        lambda: miner.get_patterns(count),
        lambda found: [pattern[-1] for pattern in found] + _single_counts(flat, count),
    )


def pycspade(sequences: Sequences, count: int, gap: int) -> Prepared:
    from pycspade.helpers import spade

    with open("baskets.txt", "w") as file:
        for number, sequence in enumerate(sequences, 1):
            for at, event in enumerate(sequence, 1):
                print(number, at, len(event), *event, file=file)
    share = (count - 0.5) / number
    return (
        lambda: spade("baskets.txt", support=share, maxgap=gap or None, parse=False)["seqstrm"],
        lambda text: [int(part.split(None, 1)[0]) for part in text.split(" -- ")[1:]],
    )


def spark(sequences: Sequences, count: int, gap: int) -> Prepared:
    from pyspark.ml.fpm import PrefixSpan
    from pyspark.sql import SparkSession

    settings = {"driver.host": "127.0.0.1", "driver.memory": "4g", "ui.enabled": "false"}
    builder = SparkSession.builder.config(map={f"spark.{k}": v for k, v in settings.items()})
    with open("sequences.jsonl", "w") as file:
        file.writelines(json.dumps({"sequence": each}) + "\n" for each in sequences)
    reader = builder.master("local[2]").getOrCreate().read
    table = reader.json("sequences.jsonl", "sequence array<array<int>>").repartition(2).cache()

    def mine(share: float) -> list[Any]:
        found = PrefixSpan(minSupport=share, maxPatternLength=10_000)
        return found.findFrequentSequentialPatterns(table).groupBy("freq").count().collect()

    share = (count - 0.5) / table.count()
    mine(1.0)  # warms the JVM
    return (
        lambda: mine(share),
        lambda rows: [count for count, patterns in rows for _ in range(patterns)],
    )


def _read(path: str) -> Sequences:
    with open(path) as file:
        for line in file:
            yield [[*map(int, part.split())] for part in line.split("-1")[:-1]]


def _flat(sequences: Sequences) -> list[list[int]]:
    return [[item for (item,) in sequence] for sequence in sequences]


def _single_counts(flat: list[list[int]], least: int) -> list[int]:
    counts = Counter(item for sequence in flat for item in set(sequence))
    return [count for count in counts.values() if count >= least]


def main(peer: str, path: str, count: str, gap: str, limit: str) -> None:
    call, counts_of = globals()[peer](_read(path), int(count), int(gap))
    seconds: list[float] = []
    while len(seconds) < 5 and sum(seconds) < 1:
        found = None
        signal.setitimer(signal.ITIMER_REAL, float(limit))  # its signal ends the process
        began = time.perf_counter()
        found = call()
        seconds.append(time.perf_counter() - began)
    signal.setitimer(signal.ITIMER_REAL, 0)
    counts = list(counts_of(found))
    print("\nRESULT", min(seconds), len(counts), sum(counts))


if __name__ == "__main__":
    main(*sys.argv[1:])
