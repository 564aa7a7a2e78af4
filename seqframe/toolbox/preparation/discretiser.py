"""The numeric columns of a wide table as items such as `AAPL=up`."""

from __future__ import annotations

import json
import numbers
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

import attrs
import numpy as np
import polars as pl

from seqframe.arrays import Array
from seqframe.errors import InputError, OptionError
from seqframe.reading import SET, open_text
from seqframe.reading.keywords import ReadKeywords
from seqframe.reading.layout import one_of
from seqframe.reading.logs import finished_log
from seqframe.reading.sources import Data, open_table
from seqframe.registry.keywords import takes
from seqframe.registry.options import PartSpec
from seqframe.toolbox.preparation.wide import Readings
from seqframe.writing import files

MAX_BINS = 10_000
CHANGE_DIGITS = 10  # beyond these, a difference of floats is noise
FILE_VERSION = 1
_LEVELS = {2: ("low", "high"), 3: ("low", "mid", "high")}
_MOVES = {2: ("down", "up"), 3: ("down", "flat", "up")}


def _names(given: Any) -> tuple[str, ...] | None:
    return given if given is None else tuple(map(str, [given] if isinstance(given, str) else given))


def _bins(given: Any) -> int | tuple[float, ...]:
    if isinstance(given, numbers.Integral) and 2 <= int(given) <= MAX_BINS:
        return int(given)
    try:
        edges = tuple(map(float, [] if isinstance(given, str) else given))
    except (TypeError, ValueError):
        edges = ()
    if not edges or not np.isfinite(edges).all() or list(edges) != sorted(edges):
        raise OptionError(
            f"bins is {given!r}, but must be a number from 2 to {MAX_BINS:,} or ascending edges."
        )
    return edges


@attrs.frozen
class Discretiser:
    """Cuts numbers into bins. `fit` learns each column's edges, and `transform` applies them.

    Parameters
    ----------
    bins
        A number of bins, or the edges between them.
    columns
        The columns to bin, by default all that hold numbers.
    labels
        A name for each bin.
    method
        "quantile" for bins of equal frequency, or "width" for bins of equal width.
    change
        "absolute" or "relative" bins the step from a sequence's previous reading instead.
    edges
        Each column's edges, once they are fitted.

    Examples
    --------
    >>> import polars as pl
    >>> readings = pl.DataFrame({"machine": [1, 1], "time": [1, 2], "heat": [20, 90]})
    >>> seqframe.Discretiser(bins=[50]).transform(readings)["item"].to_list()
    ['heat=low', 'heat=high']
    """

    bins: int | tuple[float, ...] = attrs.field(default=3, converter=_bins)
    columns: Sequence[str] | None = attrs.field(default=None, converter=_names)  # or all numeric
    labels: Sequence[str] | None = attrs.field(default=None, converter=_names)
    method: str = one_of("quantile", "width")
    change: str | None = one_of(None, "absolute", "relative")
    edges: Mapping[str, Sequence[float]] | None = None  # by column, once fitted

    def __attrs_post_init__(self) -> None:
        if self.labels and not len(self.labels) == len(set(self.labels)) == self._count:
            raise OptionError(f"{self._count} bins need {self._count} different labels.")
        for name, edges in (self.edges or {}).items():
            if len(np.atleast_1d(_bins(list(edges)))) != self._count - 1:
                raise OptionError(f"{name} needs {self._count - 1} edges for {self._count} bins.")

    @takes(ReadKeywords)
    def fit(
        self, source: Data, *, format: PartSpec = None, **options: Unpack[ReadKeywords]
    ) -> Discretiser:
        """A copy that holds the edges of this table's columns.

        Parameters
        ----------
        source, format
            As for `read`.
        """
        return self.fit_readings(Readings.of(*open_table(source, format, options), self.columns))

    @takes(ReadKeywords)
    def transform(
        self, source: Data, *, format: PartSpec = None, **options: Unpack[ReadKeywords]
    ) -> pl.DataFrame:
        """The table's event log under the fitted edges, or else under its own.

        Parameters
        ----------
        source, format
            As for `read`.
        """
        readings = Readings.of(*open_table(source, format, options), self.wanted)
        return finished_log(self.to_log(readings))

    @property
    def wanted(self) -> Sequence[str] | None:
        """The columns that a table must have."""
        return list(self.edges) if self.edges else self.columns

    def fit_readings(self, readings: Readings) -> Discretiser:
        edges = {name: self._edges(self._values(readings, name)) for name in readings.numbers}
        if not any(edges.values()):
            raise InputError(f"{readings.name} has too few numbers to learn bins from.")
        return attrs.evolve(self, edges={name: each for name, each in edges.items() if each})

    def to_log(self, readings: Readings) -> pl.DataFrame:
        edges = self.edges or self.fit_readings(readings).edges or {}
        rows = readings.rows.with_row_index("row").with_columns(pl.lit(None, pl.String).alias(SET))
        parts = [rows.drop_nulls("item")]
        for name in edges:
            values = self._values(readings, name)
            known = np.flatnonzero(~np.isnan(values))
            # A value on an edge goes above it, but a repeated edge is a bin for just that value.
            below, upto = (
                np.searchsorted(edges[name], values[known], side) for side in ("left", "right")
            )
            items = pl.Series("item", [f"{name}={label}" for label in self._labels])
            binned = items.gather((below + upto + 1) // 2)
            parts.append(rows[known].with_columns(binned, pl.lit(name).alias(SET)))
        log = pl.concat(parts)
        silent = rows.join(log.select("row"), on="row", how="anti")
        return pl.concat([log, silent]).sort("row", maintain_order=True).drop("row")

    def save(self, path: str | Path) -> None:
        """Write the options and edges as JSON."""
        text = json.dumps({"version": FILE_VERSION, **attrs.asdict(self)}, indent=1)
        with files.whole(path) as file:
            file.write(f"{text}\n".encode())

    @classmethod
    def load(cls, path: str | Path) -> Discretiser:
        """The discretiser that `save` wrote to this file."""
        with open_text(Path(path)) as file:
            text = file.read()
        try:
            fields = json.loads(text)
            if fields.pop("version") == FILE_VERSION:
                return cls(**fields)
        except (ValueError, TypeError, KeyError, AttributeError):
            pass
        raise InputError(f"{path} holds no bins that this version saved. Save them again.")

    @property
    def _count(self) -> int:
        return self.bins if isinstance(self.bins, int) else len(self.bins) + 1

    @property
    def _labels(self) -> Sequence[Any]:
        around_zero = self.bins in (3, (0.0,)) or (
            isinstance(self.bins, tuple) and self.bins[0] <= 0 <= self.bins[-1]
        )
        usual = _MOVES if self.change and around_zero else _LEVELS
        return self.labels or usual.get(self._count) or range(1, self._count + 1)

    def _values(self, readings: Readings, name: str) -> Array:
        """What is binned, with NaN for nothing."""
        value = pl.col("value")
        if self.change:
            before = value.forward_fill().shift().over("sequence")
            value = value - before
            value = value / before.abs() if self.change == "relative" else value
            value = pl.when(pl.col("value") == before).then(0.0).otherwise(value)
            if isinstance(self.bins, tuple):  # so that 0.3 - 0.2 lies on the edge 0.1
                value = value.round_sig_figs(CHANGE_DIGITS)
        rows = readings.rows.select("sequence", value=readings.numbers[name])
        return rows.select(value).to_series().to_numpy()

    def _edges(self, values: Array) -> list[float]:
        if isinstance(self.bins, tuple):
            return list(self.bins)
        values = values[np.isfinite(values)]
        if not len(values):
            return []
        if self.change and self.bins == 3:  # down is a fall and up a rise, whatever the trend
            sizes = np.abs(values)
            flat = np.quantile(sizes, 1 / 3) if self.method == "quantile" else sizes.max() / 3
            return [-float(flat), float(flat)]
        low, high, shares = values.min(), values.max(), np.arange(1, self.bins) / self.bins
        edges = (
            np.quantile(values, shares)
            if self.method == "quantile"
            else low + (high - low) * shares
        )
        edges[edges == low] = np.nextafter(low, high)  # the least value stays in the lowest bin
        return edges.tolist()
