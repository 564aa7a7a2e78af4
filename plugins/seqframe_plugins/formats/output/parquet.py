"""Results as Parquet, with their header and a checksum in the file's metadata."""

from __future__ import annotations

import io
import json
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import attrs

from seqframe import Patterns, hookimpl, writing
from seqframe.notation import read_name
from seqframe_plugins.formats.output import parquet_checksum

HEADER_KEY = "seqframe"


@attrs.frozen
class ParquetFormat:
    """Parquet: pattern (a list of lists), count, support and any measures."""

    thread_safe = True
    suffixes = (".pq",)
    binary = True
    says_partial = True
    uses_polars = True

    @hookimpl
    def write_patterns(self, batches: Iterable[Patterns], file: IO[bytes]) -> None:
        from seqframe_plugins.formats.output.parquet_sink import reclaim_ctrl_c, sink_frames

        reclaim_ctrl_c()
        header = writing.Header()
        first, batches = writing.peek(header.passing(batches))

        def metadata() -> dict[str, str]:
            fields = {**header.fields(), "items_as_json": writing.item_type(first.names) is None}
            return {HEADER_KEY: json.dumps(fields)}

        frames = writing.nested_frames(batches)
        sink_frames(frames, writing.nested_schema(first), metadata, file)

    @hookimpl
    def read_patterns(self, path: Path) -> Patterns:
        import polars as pl

        content = path.read_bytes()
        if parquet_checksum.fails(content):
            raise ValueError("its checksum is wrong")
        try:
            note = pl.read_parquet_metadata(io.BytesIO(content)).get(HEADER_KEY)
            header = json.loads(note) if note else {}
            details = writing.read_header(header) if note else {}
            table = pl.read_parquet(content)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise ValueError(str(error).splitlines()[0]) from None
        measures = header.get("measures", []) if note else writing.further_columns(table.columns)
        places = {name: place for place, name in enumerate(table.columns)}
        rows = table[:, [places[name] for name in (*writing.COLUMNS, *measures)]].iter_rows()
        if header.get("items_as_json"):
            rows = _with_items_parsed(rows)
        if details.get("baseline"):
            rows = _agreeing(rows, details["baseline"])
        found = writing.patterns_from_rows(rows, measures)
        if header.get("fractional"):
            details["counts"] = found.counts.astype(float)  # even if there are none
        return attrs.evolve(found, **details)


def _with_items_parsed(rows: Iterable[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
    for pattern, *rest in rows:
        yield [map(read_name, items) for items in pattern], *rest


def _agreeing(rows: Iterable[tuple[Any, ...]], baseline: float) -> Iterator[tuple[Any, ...]]:
    """The same rows. Version 1 has no checksum, but a damaged count no longer fits its support."""
    for row in rows:
        count, support = row[1:3]
        if not math.isclose(count / baseline, support):
            raise ValueError("its count and its support disagree")
        yield row
