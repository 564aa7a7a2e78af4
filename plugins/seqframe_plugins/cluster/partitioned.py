"""A database whose sequences lie on the workers, and never come together."""

from __future__ import annotations

import math
import os
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
import numpy as np

from seqframe import Database, InputError, OptionError
from seqframe.database import MAX_TICK, Clock, Timeline
from seqframe_plugins.cluster.tasks import capacity, gather

if TYPE_CHECKING:
    from seqframe.reading import Settled


@attrs.frozen(eq=False)
class Partitioned:
    """`futures` are databases with common names and clock, which `outline` has too.

    One after the other, they hold the sequences that `read` gives on one machine.
    """

    outline: Database
    futures: list[Any]


class _Outline(Database):
    """Stands in on the client: as many sequences, and one event with every item."""

    def timeline(self, sequence: int) -> Timeline:
        raise OptionError("A plugin reads the sequences, which are on the cluster. Use read().")


class _Summary(NamedTuple):
    clock: Clock
    tied_rows: int


def is_partitioned(source: Any) -> bool:
    """Whether this is a Dask DataFrame or a folder."""
    if isinstance(source, str | os.PathLike):
        return Path(source).expanduser().is_dir()
    return hasattr(source, "map_partitions")


def read_partitioned(source: Any, client: Any, options: dict[str, Any]) -> Partitioned:
    """Read a Dask DataFrame or a folder of Parquet on the workers, with `read`'s keywords."""
    from seqframe.reading import log_hints, settle_parts
    from seqframe_plugins.cluster.spread import Spread

    threads, _ = capacity(client)
    if not is_partitioned(source):
        given = source if isinstance(source, str | os.PathLike) else f"A {type(source).__name__}"
        raise InputError(f"{given} is neither a folder nor a Dask DataFrame. Use read() for it.")
    parts, settled, rows = settle_parts(source, options, partial(Spread.of, client))
    databases = parts.to_databases(settled, rows, len(threads))
    outline = _outline(settled, gather(client.map(_summarise, databases)))
    log_hints(outline)
    return Partitioned(outline, client.map(_retime, databases, clock=outline.clock, pure=False))


def _summarise(part: Database) -> _Summary:
    return _Summary(part.clock, part.tied_rows)


def _outline(settled: Settled, summaries: list[_Summary]) -> Database:
    clocks = [summary.clock for summary in summaries] or [Clock()]
    tick = Fraction(
        math.gcd(*(clock.tick.numerator for clock in clocks)),
        math.lcm(*(clock.tick.denominator for clock in clocks)),
    )
    names = tuple(settled.names.to_list())
    starts = np.ones(max(1, len(settled.ids)) + 1, np.int32)
    starts[0] = 0
    return _Outline(
        names=names,
        items=np.arange(len(names), dtype=np.int32),
        event_starts=np.array([0, len(names)]),
        times=np.zeros(1, np.int64),
        sequence_starts=starts,
        clock=attrs.evolve(clocks[0], tick=tick),
        singletons=settled.singletons,
        ties=settled.ties,
        tied_rows=sum(summary.tied_rows for summary in summaries),
        hints=settled.hints,
    )


def _retime(part: Database, clock: Clock) -> Database:
    """The part with the finest tick that any part needs."""
    scale = int(part.clock.tick / clock.tick)
    if max(int(np.abs(part.times).max(initial=0)), 1) * scale > MAX_TICK:
        raise InputError(
            f"The times need more than 2^62 ticks of {float(clock.tick):g}. Round or shift them."
        )
    return attrs.evolve(part, times=part.times * scale, clock=clock)
