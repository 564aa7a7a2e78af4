"""A database whose sequences lie on the workers, and never come together."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
import numpy as np

from seqframe import Database, InputError
from seqframe.arrays import Array, Codes
from seqframe.database import MAX_TICK, Clock, Column
from seqframe_plugins.cluster.outline import Outline, witness_rows, witnesses
from seqframe_plugins.cluster.tasks import capacity, gather, place

if TYPE_CHECKING:
    from seqframe.reading import Settled


@attrs.frozen(eq=False)
class Partitioned:
    """`futures` are databases with common names and clock, which `outline` has too.

    One after the other, they hold the sequences that `read` gives on one machine.
    """

    outline: Database
    futures: list[Any]
    sizes: list[int]  # how many sequences each holds


class _Summary(NamedTuple):
    clock: Clock
    tied_rows: int
    sequences: int
    witnesses: dict[str, Codes]


def read_partitioned(source: Any, client: Any, options: dict[str, Any]) -> Partitioned:
    """Read a Dask DataFrame or a folder of Parquet on the workers, with `read`'s keywords."""
    from seqframe.reading import log_hints, settle_parts
    from seqframe_plugins.cluster.spread import Spread

    threads, _ = capacity(client)
    parts, settled, rows = settle_parts(source, options, partial(Spread.of, client))
    databases = parts.to_databases(settled, rows, len(threads))
    databases = databases or [place(client, _empty(settled))]
    summaries = gather(client.map(_summarise, databases))
    (labels,) = gather([client.submit(_labels, databases[0])])
    outline = _outline(settled, summaries, labels)
    log_hints(outline)
    futures = client.map(_retime, databases, clock=outline.clock, pure=False)
    return Partitioned(outline, futures, [summary.sequences for summary in summaries])


def _empty(settled: Settled) -> Database:
    """The one part of a table that has no rows."""
    none = np.zeros(0, np.int64)
    return Database.from_rows(none, none, none, [], 0, columns=dict.fromkeys(settled.columns, ()))


def _summarise(part: Database) -> _Summary:
    columns = {name: witnesses(part, name) for name in part.columns}
    return _Summary(part.clock, part.tied_rows, len(part), columns)


def _labels(part: Database) -> dict[str, Array]:
    """The distinct values of each column, which all parts share."""
    return {name: column.labels for name, column in part.columns.items()}


def _outline(settled: Settled, summaries: list[_Summary], labels: dict[str, Array]) -> Database:
    clocks = [summary.clock for summary in summaries]
    tick = Fraction(
        math.gcd(*(clock.tick.numerator for clock in clocks)),
        math.lcm(*(clock.tick.denominator for clock in clocks)),
    )
    names = tuple(settled.names.to_list())
    sequences = len(settled.ids)
    events = min(1, sequences)
    columns = {
        name: Column(values, np.concatenate([summary.witnesses[name] for summary in summaries]))
        for name, values in labels.items()
    }
    return Outline(
        names=names,
        items=np.arange(len(names), dtype=np.int32),
        event_starts=np.array([0, len(names)])[: events + 1],
        times=np.zeros(events, np.int64),
        sequence_starts=np.minimum(np.arange(sequences + 1), events),
        ids=settled.ids.to_list(),
        clock=attrs.evolve(clocks[0], tick=tick),
        singletons=settled.singletons,
        ties=settled.ties,
        tied_rows=sum(summary.tied_rows for summary in summaries),
        hints=settled.hints,
        columns=columns,
        rows=witness_rows(sequences, len(names)) if columns else None,
    )


def _retime(part: Database, clock: Clock) -> Database:
    """The part with the finest tick that any part needs."""
    scale = int(part.clock.tick / clock.tick)
    if max(int(np.abs(part.times).max(initial=0)), 1) * scale > MAX_TICK:
        raise InputError(
            f"The times need more than 2^62 ticks of {float(clock.tick):g}. Round or shift them."
        )
    return attrs.evolve(part, times=part.times * scale, clock=clock)
