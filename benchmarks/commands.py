"""Time whole commands, from start to exit."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs

from benchmarks.results import Result
from benchmarks.workloads import HERE, SCRATCH, Answer

SEQFRAME = Path(sys.executable).with_name("seqframe")
LOG = SCRATCH / "log.txt"  # the last command's output and messages


def run(
    command: Sequence[object], limit: float, cap: int = 0, variables: dict[str, str] | None = None
) -> Result:
    """Run a command in the scratch folder, for `limit` seconds and in `cap` bytes of addresses."""
    launch = [sys.executable, "-IS", HERE / "launch.py", limit, cap, LOG, *command]
    reply = subprocess.check_output(
        [*map(str, launch)], cwd=SCRATCH, env=os.environ | (variables or {})
    )
    code, seconds, memory = map(float, reply.split())
    if code == -signal.SIGALRM or (code and seconds >= limit):
        return Result("time-out", limit, memory / 1e6)
    last = LOG.read_text(errors="replace").strip().rpartition("\n")[2][:300]
    message = f"Status {code:.0f}. {last}".strip() if code else ""
    return Result("failed" if code else "ok", seconds, memory / 1e6, message=message)


def with_answer(result: Result, output: Path, best: int | None = None) -> Result:
    """With the answer that the command wrote, or its `best` patterns. The file is removed."""
    if result.status == "ok":
        result = attrs.evolve(result, answer=written(output, best))
    remove(output)
    return result


def remove(output: Path) -> None:
    """Remove a command's output, with its drafts and partial results."""
    for leftover in output.parent.glob(f"{output.name}*"):
        leftover.unlink()


def written(path: Path, best: int | None = None) -> Answer:
    """The answer in a file of patterns."""
    import polars as pl

    if path.suffix == ".spmf":
        number = pl.first().str.extract(r"#(?:SUP|UTIL): (\d+)")  # USpan gives only utilities.
        counts = pl.scan_lines(path).select(count=number.cast(int))
    else:
        scan: dict[str, Any] = {
            ".csv": pl.scan_csv,
            ".jsonl": pl.scan_ndjson,
            ".parquet": pl.scan_parquet,
        }
        counts = scan[path.suffix](path).select("count")
    column = counts.drop_nulls().collect(engine="streaming").to_series()
    column = column.top_k(best) if best else column
    return len(column), int(column.sum())
