"""A folder of files as one table."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import polars as pl
from polars.io.plugins import register_io_source

from seqframe.errors import InputError
from seqframe.reading.items import as_items
from seqframe.reading.schemas import Schema, common_schema, conform
from seqframe.reading.table import Table, column, failures

# Writers and file managers leave these beside the data.
_NO_DATA = re.compile(r"[._].*|.*\.crc|.*_\$folder\$|thumbs\.db|desktop\.ini", re.IGNORECASE)
_PARTS_AT_ONCE = 32
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
# Only these logs say which of such a table's files are current.
_TABLE_LOGS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi"}


def read_folder(folder: Path, scan: Callable[[Path], pl.LazyFrame]) -> Table:
    """The table whose parts are a folder's files. A folder named `key=value` adds a column."""
    files = _data_files(folder)
    frames, schemas = [], []
    for file, keys in zip(files, _hive_columns(folder, files), strict=True):
        with failures(str(file)):
            frame = scan(file.absolute())
            stored = frame.collect_schema()
            frame = frame.with_columns(**{k: cell for k, cell in keys.items() if k not in stored})
            frames.append(frame)
            schemas.append(frame.collect_schema())
    common = common_schema(schemas)
    parts = tuple(
        conform(frame, schema, common, str(file))
        for frame, schema, file in zip(frames, schemas, files, strict=True)
    )
    return Table(_chained(parts, common), str(folder), first_row=1, from_file=True, parts=parts)


def _chained(parts: tuple[pl.LazyFrame, ...], schema: Schema) -> pl.LazyFrame:
    """The parts end to end. One `pl.concat` of thousands would take quadratic time."""
    if len(parts) <= _PARTS_AT_ONCE:
        return pl.concat(parts)

    def batches(
        names: list[str] | None, condition: pl.Expr | None, limit: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        for first in range(0, len(parts), _PARTS_AT_ONCE):
            frame = pl.concat(parts[first : first + _PARTS_AT_ONCE])
            frame = frame.select(map(column, names or schema))
            for rows in (frame if limit is None else frame.head(limit)).collect_batches():
                yield rows if condition is None else rows.filter(condition)
                limit = None if limit is None else limit - len(rows)
            if limit == 0:
                return

    return register_io_source(batches, schema=dict(schema))


def _data_files(folder: Path) -> list[Path]:
    """The data files in and below a folder, with `part.2` before `part.10`."""
    with failures(str(folder)):
        files = list(_walk(folder, set()))
    if not files:
        raise InputError(f"{folder} is a folder with no .parquet files. Name a file.")
    return files


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    if folder.resolve() in seen:
        raise InputError(f"{folder} is a link to a folder that is read already. Remove the link.")
    seen.add(folder.resolve())
    for name in sorted(os.listdir(folder), key=_numeric_order):
        path = folder / name
        if name in _TABLE_LOGS:
            raise InputError(
                f"{folder} is a {_TABLE_LOGS[name]} table, whose files may hold deleted rows. "
                "Export it as Parquet, or read it into a DataFrame."
            )
        is_folder = path.is_dir()
        is_partition = is_folder and "=" in name and not name.startswith(".")
        if _NO_DATA.fullmatch(name) and not is_partition:
            continue
        if is_folder:
            yield from _walk(path, seen)
        elif path.is_file():
            yield path
        else:
            raise InputError(f"{path} is a broken link, a pipe or a device. Remove it.")


def _numeric_order(name: str) -> tuple[list[Any], str]:
    pieces: list[Any] = re.split("([0-9]+)", name)
    pieces[1::2] = map(int, pieces[1::2])
    return pieces, name


def _hive_columns(folder: Path, files: list[Path]) -> list[dict[str, pl.Expr]]:
    """For each file, what its folders say. A key holds numbers only if that loses nothing."""
    written = [dict(_hive_pairs(file.parent.relative_to(folder))) for file in files]
    typed = {}
    for key in {key for pairs in written for key in pairs}:
        words = list({pairs.get(key, _HIVE_NULL) for pairs in written} - {_HIVE_NULL})
        values = pl.Series(as_items(words))
        typed[key] = dict(zip(words, values, strict=True)), values.dtype
    return [
        {key: pl.lit(typed[key][0].get(word), typed[key][1]) for key, word in pairs.items()}
        for pairs in written
    ]


def _hive_pairs(path: Path) -> Iterator[tuple[str, str]]:
    for name in path.parts:
        key, equals, value = name.partition("=")
        if key and equals:
            yield unquote(key), unquote(value)
