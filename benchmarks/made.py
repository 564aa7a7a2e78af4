"""Seeded and converted inputs. Each is written once, to the scratch folder."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import seqframe
from benchmarks import camls_study
from benchmarks.workloads import SCRATCH, Workload
from seqframe.writing.files import whole

Columns = dict[str, Any]


def _saved(suffix: str) -> Callable[[Callable[..., Columns]], Callable[..., Path]]:
    """Make a function of columns give the path of a file that holds them."""

    def decorate(make: Callable[..., Columns]) -> Callable[..., Path]:
        @wraps(make)
        def path_of(*arguments: Any) -> Path:
            name = "-".join([make.__name__, *(Path(str(each)).stem for each in arguments)])
            if not (path := SCRATCH / f"{name}.{suffix}").exists():
                with whole(path) as file:
                    getattr(pl.DataFrame(make(*arguments)), f"write_{suffix}")(file)
            return path

        return path_of

    return decorate


def _zipf(size: int, alphabet: int) -> np.ndarray:
    """Items from 1, each about as frequent as the inverse of its number."""
    return (alphabet ** np.random.default_rng(1).random(size, np.float32)).astype(np.int32)


@_saved("parquet")
def clicks(sequences: int) -> Columns:
    """Sequences of 25 single items."""
    sequence, time = np.divmod(np.arange(25 * sequences, dtype=np.int32), 25)
    return {"sequence": sequence, "time": time, "item": _zipf(len(time), 2000)}


@_saved("parquet")
def stream(events: int) -> Columns:
    """One long sequence, with an event every 1 to 9 ticks."""
    time = np.random.default_rng(2).integers(1, 10, events).cumsum()
    return {"sequence": np.zeros(events, np.int32), "time": time, "item": _zipf(events, 50)}


@_saved("parquet")
def repeated(times: int) -> Columns:
    return {"sequence": [0] * times, "time": np.arange(times), "item": [1] * times}


@_saved("parquet")
def pairs(alphabet: int) -> Columns:
    """Every item is in one pair, and each pair makes two sequences."""
    row = np.arange(2 * alphabet)
    return {"sequence": row // 2, "time": row % 2, "item": row % alphabet}


@_saved("csv")
def log(rows: int, times: str) -> Columns:
    """Interleaved sequences of about 20 named events, a second apart, as a server logs them."""
    time = pl.Series(1_700_000_000 + np.arange(rows))
    return {
        "sequence": np.random.default_rng(3).integers(0, rows // 20, rows),
        "time": pl.from_epoch(time).dt.strftime("%F %T") if times == "datetimes" else time,
        "item": "page" + pl.Series(_zipf(rows, 1000)).cast(str),
    }


@_saved("csv")
def values(source: Path) -> Columns:
    """A value from 1 to 9 for each item of a file."""
    names = seqframe.read(source).names
    return {"item": list(names), "value": np.arange(len(names)) % 9 + 1}


@_saved("parquet")
def valued(source: Path) -> Columns:
    """A file's events, with a value from 1 to 100 in each row."""
    log = seqframe.prepare(source)
    return {**log.to_dict(), "value": np.random.default_rng(4).integers(1, 101, len(log))}


@_saved("parquet")
def studied(name: str) -> Columns:
    """A data set of the CAMLS study."""
    return camls_study.event_log(name).to_dict()


def result(workload: Workload) -> Path:
    """A workload's saved result."""
    if not (path := SCRATCH / f"{workload.name}.seqframe").exists():
        seqframe.write(seqframe.mine(workload.path, **workload.mine), path)
    return path


def spmf(workload: Workload) -> Path:
    """A workload's data as every peer can read it: items from 1, no empty line and no CRLF."""
    if not (path := SCRATCH / f"{workload.path.stem}.txt").exists():
        data = seqframe.read(workload.path, **workload.read)
        event_ends, sequence_ends = data.event_starts[1:], data.sequence_starts[1:]
        tokens = np.insert(data.items + 1, event_ends, -1)
        tokens = np.insert(tokens, data.event_starts[sequence_ends] + sequence_ends, -2)
        with whole(path) as file:
            file.write((" ".join(map(str, tokens.tolist())) + " ").replace("-2 ", "-2\n").encode())
    return path
