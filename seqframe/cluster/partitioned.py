"""A database whose sequences lie on the workers, and never come together."""

from __future__ import annotations

import math
import os
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import attrs
import numpy as np

from seqframe.clock import MAX_TICK, Clock
from seqframe.cluster.tasks import capacity, gather
from seqframe.database import Database, Item, Timeline, item_order
from seqframe.errors import InputError, OptionError

_ORDER = "__seqframe_row__"
_SAMPLE = 1000


@attrs.frozen(eq=False)
class Partitioned:
    """`futures` are databases with common names and clock, which `outline` has too."""

    outline: Database
    futures: list[Any]


class _Outline(Database):
    """Stands in on the client: as many sequences, and one event with every item."""

    def timeline(self, sequence: int) -> Timeline:
        raise OptionError("A plugin reads the sequences, which are on the cluster. Use read().")


class _Summary(NamedTuple):
    names: tuple[Item, ...]
    clock: Clock
    sequences: int
    singletons: tuple[tuple[Item, ...], ...]


def is_partitioned(source: Any) -> bool:
    """Whether this is a Dask DataFrame or a folder."""
    if isinstance(source, str | os.PathLike):
        return Path(source).is_dir()
    return hasattr(source, "map_partitions")


def read_partitioned(source: Any, client: Any, **options: Any) -> Partitioned:
    """Read a Dask DataFrame or a folder of Parquet on the workers. It takes `read`'s keywords.

    A sequence's rows may lie in any parts.
    """
    capacity(client)
    with client.as_current():
        tables = _by_sequence(_frame(source), client, options).to_delayed()
        parts = client.map(_read, client.compute(tables), options=options, pure=False)
    summaries = gather(client.map(_summarise, parts))
    parts = [part for part, summary in zip(parts, summaries, strict=True) if summary.sequences]
    outline = _outline([summary for summary in summaries if summary.sequences])
    common = client.map(_recode, parts, like=_Common(outline.names, outline.clock), pure=False)
    return Partitioned(outline, common)


def _frame(source: Any) -> Any:
    if not isinstance(source, str | os.PathLike):
        return source
    import dask.dataframe

    from seqframe.reading import parquet_files

    files = [str(path.resolve()) for path in parquet_files(Path(source))]
    return dask.dataframe.read_parquet(files, dtype_backend="pyarrow", index=False)


def _by_sequence(frame: Any, client: Any, options: dict[str, Any]) -> Any:
    """The rows, numbered, with each sequence in one part."""
    from seqframe.reading.events import Events
    from seqframe.reading.sources import open_table

    sample = client.compute(frame.partitions[0].map_partitions(lambda rows: rows.head(_SAMPLE)))
    roles = Events.of(*open_table(sample.result(), None, options)).roles
    frame = frame.map_partitions(_number)
    if options.get("sequence") is False:
        return frame.repartition(npartitions=1)
    return frame.shuffle(list(roles["sequence"])) if roles.get("sequence") else frame


def _number(rows: Any, partition_info: Any = None) -> Any:
    part = partition_info["number"] if partition_info else 0
    return rows.assign(**{_ORDER: (part << 32) + np.arange(len(rows))})


def _read(rows: Any, options: dict[str, Any]) -> Database:
    from seqframe.reading import read

    if not len(rows):
        return Database.from_sequences([])
    return read(rows.sort_values(_ORDER).drop(columns=_ORDER), **options)


def _summarise(part: Database) -> _Summary:
    return _Summary(part.names, part.clock, len(part), part.singletons)


def _outline(summaries: list[_Summary]) -> Database:
    clocks = [summary.clock for summary in summaries] or [Clock()]
    if len({(clock.datetimes, clock.utc) for clock in clocks}) > 1:
        raise InputError("The parts hold different kinds of time. Give the column one type.")
    tick = Fraction(
        math.gcd(*(clock.tick.numerator for clock in clocks)),
        math.lcm(*(clock.tick.denominator for clock in clocks)),
    )
    names = sorted({name for summary in summaries for name in summary.names}, key=item_order)
    starts = np.ones(max(1, sum(summary.sequences for summary in summaries)) + 1, np.int32)
    starts[0] = 0
    return _Outline(
        tuple(names), np.arange(len(names), dtype=np.int32), np.array([0, len(names)]),
        np.zeros(1, np.int64), starts, attrs.evolve(clocks[0], tick=tick),
        singletons=_merged([each for summary in summaries for each in summary.singletons]),
    )  # fmt: skip


def _merged(sets: list[tuple[Item, ...]]) -> tuple[tuple[Item, ...], ...]:
    """A part knows only the members that it holds, so sets that overlap are one."""
    merged: list[set[Item]] = []
    for members in map(set, sets):
        touching = [each for each in merged if each & members]
        merged = [each for each in merged if each not in touching] + [members.union(*touching)]
    return tuple(tuple(sorted(each, key=item_order)) for each in merged)


@attrs.frozen
class _Common:
    names: tuple[Item, ...]
    clock: Clock


def _recode(part: Database, like: _Common) -> Database:
    scale = int(part.clock.tick / like.clock.tick)
    if int(np.abs(part.times).max(initial=0)) * scale > MAX_TICK:
        raise InputError("The parts' times need more than 2^62 ticks. Round or shift them.")
    code_of = {name: code for code, name in enumerate(like.names)}
    codes = np.array([code_of[name] for name in part.names], np.int32)
    return attrs.evolve(
        part, names=like.names, items=codes[part.items], times=part.times * scale, clock=like.clock
    )
