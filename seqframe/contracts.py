"""Check what each hook returned, before it can reach a kernel or the answer."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import attrs
import numpy as np

from seqframe.arrays import Array, Counts, Mask, usable
from seqframe.batch import Candidates, Kept
from seqframe.database import Database
from seqframe.records import Counting, Occurrences, Spans, Support, Verdict
from seqframe.timing import Timing

if TYPE_CHECKING:
    from seqframe.run import Run

T = TypeVar("T")


class Breach(Exception):
    """A hook returned the wrong thing. The message completes "it returned ..."."""


def expect(result: Any, kind: type[T]) -> T:
    if not isinstance(result, kind):
        raise Breach(f"{type(result).__name__}, not {kind.__name__}")
    return result


def proposal(run: Run, result: Any) -> Candidates | Kept:
    if isinstance(result, Kept):
        return result
    candidates = expect(result, Candidates)
    if len(candidates.names) != len(run.database.names) or not candidates.size:
        raise Breach("candidates that are empty patterns or belong to another database")
    return candidates


def _array(values: Any, rows: int, kinds: str, what: str) -> Array:
    array = np.asarray(values)
    if array.shape != (rows,) or (rows and array.dtype.kind not in kinds):
        raise Breach(f"{array.dtype} values of shape {array.shape}, not {rows} {what}")
    return array


def _mask(run: Run, result: Any, rows: int) -> Mask:
    return _array(result, rows, "b", "booleans, one for each candidate")


def _counts(values: Any, rows: int, what: str) -> Counts:
    counts = usable(_array(values, rows, "iu", f"whole numbers as {what}"), np.int64)
    if counts.min() < 0:
        raise Breach(f"{what} below 0 or past 2^63")
    return counts


def _spans(run: Run, result: Any, rows: int) -> Spans:
    spans = expect(result, Spans)
    starts = _counts(spans.starts, rows + 1, "span offsets")
    first, last = (_array(e, starts[-1], "iu", "events") for e in (spans.first, spans.last))
    if starts[0] or (starts[1:] < starts[:-1]).any():
        raise Breach("span offsets that do not ascend from 0")
    if len(first) and (
        first.min() < 0 or last.max() >= len(run.database.times) or (first > last).any()
    ):
        raise Breach("spans that run backwards or outside the database's events")
    return Spans(starts, usable(first, np.int32), usable(last, np.int32))


def _occurrences(run: Run, result: Any, rows: int) -> Occurrences:
    found = expect(result, Occurrences)
    spans = _spans(run, found.spans, rows) if run.counting.needs == "spans" else None
    return Occurrences(_counts(found.sequences, rows, "numbers of sequences"), spans)


def _support(run: Run, result: Any, rows: int) -> Support:
    support = expect(result, Support)
    counts = _counts(support.counts, rows, "counts")
    if support.bounds is support.counts:
        return Support(counts, counts)
    return Support(counts, np.maximum(counts, _counts(support.bounds, rows, "bounds")))


def _verdict(run: Run, result: Any, rows: int) -> Verdict:
    fields = attrs.asdict(expect(result, Verdict), recurse=False)
    return Verdict(
        **{
            key: bool(value) if isinstance(value, bool | np.bool_) else _mask(run, value, rows)
            for key, value in fields.items()
        }
    )


def _instance(kind: type) -> Callable[[Run, Any, int], Any]:
    return lambda run, result, rows: expect(result, kind)


CHECKS: dict[str, Callable[[Run, Any, int], Any]] = {
    "rewrite_database": _instance(Database),
    "limit_timing": _instance(Timing),
    "declare_counting": _instance(Counting),
    "prune_candidates": _mask,
    "locate_occurrences": _occurrences,
    "count_support": _support,
    "check_constraints": _verdict,
}
REQUIRED = {"rewrite_database", "declare_counting", "count_support", "condense_patterns"}
