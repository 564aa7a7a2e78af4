"""Saved results, and reading output back.

A saved result is a ZIP file. `header.json` holds the version, what the result says of itself, the
items' names and the number of batches. `B/FIELD` is one little-endian array of batch B's trie.
"""

from __future__ import annotations

import io
import json
import lzma
import math
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import attrs
import numpy as np

from seqframe.arrays import Array
from seqframe.batch import CODE, JOIN
from seqframe.database import item_order
from seqframe.errors import InputError, OptionError
from seqframe.notation import parse, read_name
from seqframe.results.patterns import Patterns, is_name
from seqframe.system.forking import require_polars
from seqframe.writing import checksum
from seqframe.writing.files import is_partial
from seqframe.writing.output import format_of

VERSION = 2
PARQUET_KEY = "seqframe"
_HEADER = "header.json"
_FIELDS = {"parent": "<i4", "step": "<i4", "nodes": "<i4", "counts": "<i8"}
# What a result says of itself since version 2: fields of `Patterns`, with the values they may have.
_FACTS = {"ties": (None, "together", "order"), "partial": (False, True), "ordered": (False, True)}


class Header:
    """What a file says of its patterns as a whole. It is known once the last batch has passed."""

    def __init__(self) -> None:
        self.first = Patterns.from_elements([])
        self.batches = 0
        self._filled = 0  # the batches that have rows
        self._ordered = True
        self._partial = False
        self._finished = False

    def passing(self, batches: Iterable[Patterns]) -> Iterator[Patterns]:
        """The same batches. Each counts as written when the next is asked for."""
        for batch in batches:
            if not self.batches:
                self.first = batch
            if len(batch):
                self._filled += 1
                self._ordered &= batch.ordered
            self._partial |= batch.partial
            yield batch
            self.batches += 1
        self._finished = True

    @property
    def partial(self) -> bool:
        return self._partial or not self._finished

    def fields(self) -> dict[str, Any]:
        baseline = self.first.baseline
        return {
            "version": VERSION,
            "baseline": None if baseline is None else int(baseline),
            "config": self.first.config,
            "ties": self.first.ties,
            "partial": self.partial,
            "ordered": self._ordered and self._filled <= 1,
        }


def save(batches: Iterable[Patterns], file: IO[bytes]) -> None:
    """Write the batches of one result. After Ctrl-C the file holds those that are complete."""
    header = Header()
    with zipfile.ZipFile(file, "w") as archive:
        try:
            for batch in header.passing(batches):
                names = header.first.names
                if batch.names is not names and batch.names != names:
                    raise OptionError("These batches are of different results. Save each apart.")
                for field, values in _pruned(batch).items():
                    with archive.open(f"{header.batches}/{field}", "w", force_zip64=True) as member:
                        member.write(
                            np.ascontiguousarray(values, _FIELDS[field]).view(np.uint8).data
                        )
        finally:
            fields = {**header.fields(), "names": header.first.names, "batches": header.batches}
            archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(fields))


def _pruned(patterns: Patterns) -> dict[str, Array]:
    """The trie's arrays. A small selection leaves behind the nodes that it does not use."""
    parent, step, nodes = patterns.parent, patterns.step, patterns.nodes
    if 2 * len(nodes) < len(parent):
        used, front = np.zeros(len(parent) + 1, np.bool_), nodes
        used[-1] = True
        while len(front := front[~used[front]]):
            used[front] = True
            front = parent[front]
        number, used = np.r_[np.cumsum(used[:-1]) - 1, -1], used[:-1]
        parent, step, nodes = number[parent[used]], step[used], number[nodes]
    return {"parent": parent, "step": step, "nodes": nodes, "counts": patterns.counts}


def names_result(text: str) -> bool:
    """Whether this ends as the name of a file that `load` reads."""
    return format_of(text) in ("seqframe", "csv", "jsonl", "parquet")


def load(path: str | os.PathLike[str], format: str | None = None) -> Patterns:
    """The patterns in a saved result, or in CSV, JSON Lines or Parquet output.

    They come in canonical order. A saved result and Parquet carry the configuration and the ties
    that they were mined with. `partial` is true if the file says so or its name ends in `.partial`.
    """
    name = format_of(path, format)
    reader = {"csv": _load_csv, "jsonl": _load_jsonl, "parquet": _load_parquet}.get(name)
    try:
        found = (reader or _load_saved)(Path(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {str(error.strerror or error).lower()}.") from None
    except _Newer as newer:
        raise InputError(
            f"{path} is in format version {newer}, and this seqframe reads up to {VERSION}. "
            "Upgrade seqframe."
        ) from None
    except (
        ValueError, TypeError, LookupError, ArithmeticError, AttributeError, EOFError,
        RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError,
    ) as error:  # fmt: skip
        problem = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(
            f"{path} is damaged or holds no patterns: {problem}. "
            "Give a .seqframe, .csv, .jsonl or .parquet file that `seqframe mine -o` wrote."
        ) from None
    return attrs.evolve(found, partial=found.partial or is_partial(path)).in_order()


class _Newer(Exception):
    pass


def _details(header: Any) -> dict[str, Any]:
    if header["version"] > VERSION:
        raise _Newer(header["version"])
    baseline, config = header["baseline"], header["config"]
    parts = config.get("parts", {}).values()
    tables = [
        each for part in parts for each in (part if isinstance(part, list) and part else [part])
    ]
    if not (baseline is None or _is_count(baseline)) or any(type(t) is not dict for t in tables):
        raise ValueError("its header is malformed")
    details = {"baseline": baseline, "config": config}
    if header["version"] == 1:  # every run merged its ties
        return {**details, "ties": "together" if config else None}
    for key, choices in _FACTS.items():
        if header[key] not in choices:
            raise ValueError(f"its header gives {key} as {header[key]!r}")
        details[key] = header[key]
    return details


def _is_count(value: Any) -> bool:
    return type(value) is int and 0 <= value < 2**63


def _load_saved(path: Path) -> Patterns:
    with zipfile.ZipFile(path) as archive:
        header = json.loads(archive.read(_HEADER))
        details, names = _details(header), tuple(header["names"])
        if not all(map(is_name, names)) or list(names) != sorted(set(names), key=item_order):
            raise ValueError("its items' names are malformed")
        arrays = {field: [np.empty(0, dtype)] for field, dtype in _FIELDS.items()}
        before = 0
        for number in range(header["batches"]):
            trie = {f: np.frombuffer(archive.read(f"{number}/{f}"), t) for f, t in _FIELDS.items()}
            _check_trie(len(names), **trie)
            if before:
                trie["parent"] = np.where(trie["parent"] < 0, -1, trie["parent"] + before)
                trie["nodes"] = trie["nodes"] + before
            before += len(trie["parent"])
            if before >= 2**31:
                raise ValueError("it is too large to hold in memory")
            for field, values in trie.items():
                arrays[field].append(values)
    parent, step, nodes, counts = (np.concatenate(arrays.pop(field)) for field in _FIELDS)
    return Patterns(names, parent, step, nodes, counts, **details)


def _check_trie(alphabet: int, parent: Array, step: Array, nodes: Array, counts: Array) -> None:
    """Kernels check no bounds, so no malformed trie may get past here."""
    joins = step >= JOIN
    if not (
        len(parent) == len(step)
        and len(nodes) == len(counts)
        and ((parent >= -1) & (parent < np.arange(len(parent), dtype=np.int32))).all()
        and ((step >= 0) & (step & CODE < alphabet)).all()
        and (parent[joins] >= 0).all()
        and (step[joins] > step[parent[joins]] | JOIN).all()
        and ((nodes >= 0) & (nodes < len(parent)) & (counts >= 0)).all()
    ):
        raise ValueError("its arrays do not fit together")


def _check_last_row(path: Path) -> None:
    """Every row is written with a line break, and a row that is cut short may still parse."""
    if not path.is_file() or path.suffix == ".gz":
        return
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2))
        ending = file.read().rstrip(b"\0")  # UTF-16 pads a line break
    if ending and not ending.endswith((b"\n", b"\r")):
        raise ValueError("it ends inside a row (if that row is whole, add a line break after it)")


def _load_csv(path: Path) -> Patterns:
    from seqframe.reading import read_table

    _check_last_row(path)
    table = read_table(path, format="csv")
    if missing := {"pattern", "count", "support"} - set(table.columns):
        raise KeyError(", ".join(sorted(missing)))
    rows = table.select("pattern", "count", "support").iter_rows()
    return _from_rows((parse(str(text)), int(n), float(share or 0)) for text, n, share in rows)


def _load_jsonl(path: Path) -> Patterns:
    _check_last_row(path)
    with path.open("rb") as file:
        rows = map(json.loads, filter(bytes.strip, file))
        return _from_rows((row["pattern"], row["count"], row.get("support")) for row in rows)


def _load_parquet(path: Path) -> Patterns:
    import polars as pl

    require_polars()
    content = path.read_bytes()
    if checksum.fails(content):
        raise ValueError("its checksum is wrong")
    try:
        note = pl.read_parquet_metadata(io.BytesIO(content)).get(PARQUET_KEY)
        header = json.loads(note) if note else {}
        details = _details(header) if note else {}
        rows = pl.read_parquet(content, columns=["pattern", "count", "support"]).iter_rows()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise ValueError(str(error).splitlines()[0]) from None
    if header.get("items_as_json"):
        rows = (([map(read_name, items) for items in pattern], *rest) for pattern, *rest in rows)
    if details.get("baseline"):
        rows = _agreeing(rows, details["baseline"])
    return attrs.evolve(_from_rows(rows), **details)


def _agreeing(rows: Iterable[tuple[Any, ...]], baseline: int) -> Iterator[tuple[Any, ...]]:
    """The same rows. Version 1 has no checksum, but a damaged count no longer fits its support."""
    for pattern, count, support in rows:
        if not math.isclose(count / baseline, support):
            raise ValueError("its count and its support disagree")
        yield pattern, count, support


def _from_rows(rows: Iterable[tuple[Any, ...]]) -> Patterns:
    """From (pattern, count, support). The baseline is what the largest count is a share of."""
    counts: list[int] = []
    largest = 0, 0.0

    def patterns() -> Iterator[Any]:
        nonlocal largest
        for pattern, count, support in rows:
            if not _is_count(count):
                raise ValueError(f"its count is {count!r}")
            largest = max(largest, (count, support or 0.0))
            yield pattern
            counts.append(count)

    try:
        found = Patterns.from_elements(patterns())
    except ValueError as error:
        raise ValueError(f"in pattern {len(counts) + 1}, {error}") from None
    baseline = round(largest[0] / largest[1]) if largest[1] > 0 else None
    return attrs.evolve(found, counts=np.array(counts, np.int64), baseline=baseline)
