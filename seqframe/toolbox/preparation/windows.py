"""The windows before a target event, and control windows that lead to none."""

from __future__ import annotations

import logging
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from seqframe.arrays import Array, offsets
from seqframe.database.clock import Duration
from seqframe.errors import OptionError
from seqframe.reading.kept import kept_among
from seqframe.system import memory
from seqframe.toolbox.preparation.timeline import Log, describes_sequences

ROW_BYTES = 200  # while a window's row is built


def cut_windows(
    log: Log, targets: Sequence[Any], lookback: Duration, controls: int, seed: int
) -> Log:
    """A sequence for each window `[end - lookback, end)`, with its `group`: target or control."""
    length = math.floor(log.length(lookback, "lookback"))
    if not length:
        raise OptionError(f"lookback is {lookback}, which is less than any step between times.")
    rows = log.rows.drop_nulls("tick")
    owner, ticks = rows["sequence"].rle_id().to_numpy().astype(np.int64), rows["tick"].to_numpy()
    is_target = log.with_rows(rows).holds(targets)
    ends = pl.DataFrame({"owner": owner, "end": ticks}).filter(is_target)
    ends = ends.unique(maintain_order=True).with_columns(group=pl.lit("target"))
    starts = offsets(np.bincount(owner))
    if controls:
        first, last = ticks[starts[:-1]], ticks[starts[1:] - 1]
        drawn = _draw_controls(ends, first, last, length, controls * len(ends), seed)
        ends = pl.concat([ends, drawn.with_columns(group=pl.lit("control"))]).sort("owner", "end")

    whose, end = ends["owner"].to_numpy(), ends["end"].to_numpy()
    distinct = np.unique(ticks)  # ranks let one key hold both the sequence and the time
    keys = owner << 32 | np.searchsorted(distinct, ticks)
    low, high = (
        np.searchsorted(keys, whose << 32 | np.searchsorted(distinct, edge))
        for edge in (end - length, end)
    )
    if (total := int((high - low).sum())) * ROW_BYTES > memory.free():
        raise OptionError(f"The windows would hold {total:,} rows. Shorten the lookback.")
    name = pl.concat_str(
        rows["sequence"].gather(starts[whose]),
        pl.col("group").replace("target", "before"),
        log.times(ends["end"]).cast(pl.String).str.replace(r"\.0+(\+00:00)?$", ""),
        separator=" ",
    )
    spans = ends.with_columns(low=low, high=high).select(
        "group", first=pl.Series(starts[whose]), sequence=name, row=pl.int_ranges("low", "high")
    )
    spans = spans.explode("row", empty_as_null=True)
    held = rows.drop("sequence").select(pl.all().gather(spans["row"]))
    # An empty window has no row of its own, but still has what describes its whole sequence.
    whole = [name for name in kept_among(rows.columns) if describes_sequences(rows, name)]
    held = held.with_columns(rows[name].gather(spans["first"]) for name in whole)
    return log.with_rows(held.with_columns(spans["sequence"], spans["group"]))


def _draw_controls(
    targets: pl.DataFrame, first: Array, last: Array, length: int, count: int, seed: int
) -> pl.DataFrame:
    """Random tiles of the sequences' spans, with no target in them or within one length after.

    They end between the first target and the last. Outside that time, targets may not have been
    recorded, and whatever else differs there would pass for a sign of them.
    """
    ends = targets["end"].to_numpy()
    if ends.min() < ends.max():
        early_tiles = np.maximum(0, (ends.min() - first - 1) // length)
        first, last = first + early_tiles * length, np.minimum(last, ends.max())
    tiles = np.maximum(0, (last - first) // length)
    if tiles.sum(dtype=float) > 2**62:
        raise OptionError("The lookback is too short for these times. Lengthen it.")
    starts = offsets(tiles)
    owner = targets["owner"].to_numpy()
    tile, rest = np.divmod(ends - first[owner], length)
    near = np.stack([tile, tile - 1, np.where(rest == 0, tile - 2, tile)])
    barred = np.unique((starts[owner] + near)[(near >= 0) & (near < tiles[owner])])
    free = int(starts[-1]) - len(barred)
    if not free:
        raise OptionError(
            "No window of this length is clear of targets in the time in which they occur. "
            "Shorten the lookback."
        )
    if free < count:
        logging.getLogger("seqframe").warning("Only %d of %d control windows fit.", free, count)
    ranks = np.random.default_rng(seed).choice(free, min(count, free), replace=False)
    chosen = ranks + np.searchsorted(barred - np.arange(len(barred)), ranks, "right")
    owner = np.searchsorted(starts, chosen, "right") - 1
    return pl.DataFrame(
        {"owner": owner, "end": first[owner] + (chosen - starts[owner] + 1) * length}
    )
