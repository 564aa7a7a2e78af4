"""The `.seqframe` format: a result's own arrays, in a ZIP file.

`header.json` holds the version, what the result says of itself, the items' names and the number of
batches. `B/FIELD` is one little-endian array of batch B's trie, and `B/measureN` holds its values
of the measure that is number N in the header.
"""

from __future__ import annotations

import json
import lzma
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import attrs
import numpy as np

from seqframe import CODE, JOIN, OptionError, Patterns, hookimpl, writing
from seqframe.arrays import Array

_HEADER = "header.json"
_WORTH_MERGING = 1 << 12  # nodes


@attrs.frozen
class SavedFormat:
    """A saved result with its configuration, for `seqframe.load`, show, match and rules."""

    thread_safe = True
    binary = True
    says_partial = True

    @hookimpl
    def write_patterns(self, batches: Iterable[Patterns], file: IO[bytes]) -> None:
        """After Ctrl-C the file holds the batches that are complete."""
        header = writing.Header()
        with zipfile.ZipFile(file, "w") as archive:
            try:
                for batch in header.passing(batches):
                    names = header.first.names
                    if batch.names is not names and batch.names != names:
                        raise OptionError(
                            "These batches are of different results. Save each apart."
                        )
                    _write_batch(archive, header.batches, batch)
            finally:
                fields = {**header.fields(), "names": header.first.names, "batches": header.batches}
                archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(fields))

    @hookimpl
    def read_patterns(self, path: Path) -> Patterns:
        try:
            with zipfile.ZipFile(path) as archive:
                return _read_archive(archive)
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
            raise ValueError(str(error)) from None


def _types(fractional: bool, measures: int) -> dict[str, str]:
    """The arrays of a batch, in order, with their types."""
    trie = dict.fromkeys(("parent", "step", "nodes"), "<i4")
    measured = {f"measure{number}": "<f8" for number in range(measures)}
    return {**trie, "counts": "<f8" if fractional else "<i8", **measured}


def _write_batch(archive: zipfile.ZipFile, number: int, batch: Patterns) -> None:
    arrays = [*_trie(batch), batch.counts, *batch.measures.values()]
    types = _types(batch.fractional, len(batch.measures))
    for (field, dtype), values in zip(types.items(), arrays, strict=True):
        stored = np.ascontiguousarray(values, dtype)
        with archive.open(f"{number}/{field}", "w", force_zip64=True) as member:
            member.write(stored.view(np.uint8).data)


def _trie(patterns: Patterns) -> tuple[Array, Array, Array]:
    """The arrays to store. A stream's batch spells each pattern in full, so it is merged."""
    parent, step, nodes = _pruned(patterns)
    if patterns.ordered or len(parent) < max(2 * len(nodes), _WORTH_MERGING):
        return parent, step, nodes
    from seqframe_plugins.formats.output.merging import merged

    return merged(parent, step, nodes)


def _pruned(patterns: Patterns) -> tuple[Array, Array, Array]:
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
    return parent, step, nodes


def _read_archive(archive: zipfile.ZipFile) -> Patterns:
    """The batches' tries become one, with the nodes of each after those of the one before."""
    header = json.loads(archive.read(_HEADER))
    details = writing.read_header(header)
    names = writing.read_names(header["names"])
    measures = header.get("measures", [])
    types = _types(header.get("fractional", False), len(measures))
    arrays = {field: [np.empty(0, dtype)] for field, dtype in types.items()}
    before = 0
    for number in range(header["batches"]):
        trie = {f: np.frombuffer(archive.read(f"{number}/{f}"), t) for f, t in types.items()}
        _check_trie(len(names), *trie.values())
        if before:
            trie["parent"] = np.where(trie["parent"] < 0, -1, trie["parent"] + before)
            trie["nodes"] = trie["nodes"] + before
        before += len(trie["parent"])
        if before >= 2**31:
            raise ValueError("it is too large to hold in memory")
        for field, values in trie.items():
            arrays[field].append(values)
    parent, step, nodes, counts, *columns = (np.concatenate(arrays.pop(field)) for field in types)
    details["measures"] = dict(zip(measures, columns, strict=True))
    return Patterns(names, parent, step, nodes, counts, **details)


def _check_trie(
    alphabet: int, parent: Array, step: Array, nodes: Array, counts: Array, *measures: Array
) -> None:
    """Kernels check no bounds, so no malformed trie may get past here."""
    joins = step >= JOIN
    if not (
        len(parent) == len(step)
        and len(nodes) == len(counts)
        and all(len(values) == len(nodes) and not np.isnan(values).any() for values in measures)
        and ((parent >= -1) & (parent < np.arange(len(parent), dtype=np.int32))).all()
        and ((step >= 0) & (step & CODE < alphabet)).all()
        and (parent[joins] >= 0).all()
        and (step[joins] > step[parent[joins]] | JOIN).all()
        and ((nodes >= 0) & (nodes < len(parent)) & (counts >= 0)).all()
    ):
        raise ValueError("its arrays do not fit together")
