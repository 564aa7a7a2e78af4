"""Check what each hook returned, before it can reach a kernel or the answer."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import attrs
import numpy as np

from seqframe.arrays import Array, Codes, Counts, Mask, usable
from seqframe.batch import Candidates, Kept
from seqframe.database import MAX_TERM, Condition, Database, Numbers, Term
from seqframe.database.timing import Timing
from seqframe.engine.records import (
    Closure,
    Counting,
    Extensions,
    Holders,
    Measured,
    Occurrences,
    Spans,
    Support,
    Tallied,
    Verdict,
)

if TYPE_CHECKING:
    from seqframe.engine.run import Run

T = TypeVar("T")


class Breach(Exception):
    """A hook returned the wrong thing. The message completes "it returned ..."."""


def expect(result: Any, kind: type[T]) -> T:
    if not isinstance(result, kind):
        raise Breach(f"{type(result).__name__}, not {kind.__name__}")
    return result


def check(run: Run, hook: str, result: Any, rows: int) -> Any:
    """A hook's result for a batch of this many rows, in the form that kernels can trust."""
    if result is None and hook in _REQUIRED:
        raise Breach("nothing")
    if result is None or hook not in _CHECKS:
        return result
    return _CHECKS[hook](run, result, rows)


def proposal(run: Run, result: Any) -> Candidates | Extensions | Kept:
    """What a generator yielded."""
    if isinstance(result, Kept):
        return result
    candidates = expect(result.candidates if isinstance(result, Extensions) else result, Candidates)
    if len(candidates.names) != len(run.database.names) or not candidates.size:
        raise Breach("candidates that are empty patterns or belong to another database")
    return result


def _array(values: Any, rows: int, kinds: str, what: str) -> Array:
    array = np.asarray(values)
    if array.shape != (rows,) or (rows and array.dtype.kind not in kinds):
        raise Breach(f"{array.dtype} values of shape {array.shape}, not {rows} {what}")
    return array


def _mask(run: Run, result: Any, rows: int) -> Mask:
    return _array(result, rows, "b", "booleans, one for each candidate")


def _counts(values: Any, rows: int, what: str) -> Counts:
    counts = usable(_array(values, rows, "iu", f"whole numbers as {what}"), np.int64)
    if counts.min(initial=0) < 0:
        raise Breach(f"{what} below 0 or past 2^63")
    return counts


def _offsets(values: Any, rows: int) -> Counts:
    starts = _counts(values, rows + 1, "offsets")
    if starts[0] or (starts[1:] < starts[:-1]).any():
        raise Breach("offsets that do not ascend from 0")
    return starts


def _places(values: Any, rows: int, total: int, what: str) -> Codes:
    """Numbers of the database's sequences or events, of which it has `total`."""
    places = _array(values, rows, "iu", what)
    if rows and (places.min() < 0 or places.max() >= total):
        raise Breach(f"{what} that the database lacks")
    return usable(places, np.int32)


def _weakened(run: Run, closure: Closure) -> Closure:
    """Under max_gap, dropping an element from the middle may leave a gap that is too wide."""
    return closure if run.timing.max_gap is None else min(closure, Closure.CONTIGUOUS)


def _counting(run: Run, result: Any, rows: int) -> Counting:
    counting = expect(result, Counting)
    return attrs.evolve(counting, closure=_weakened(run, counting.closure))


def _conditions(run: Run, result: Any, rows: int) -> list[Condition]:
    database = run.database
    source_rows = 0 if database.rows is None else len(database.rows)
    longest = int(np.diff(database.event_starts[database.sequence_starts]).max(initial=1))
    checked = []
    for condition in result:
        terms = []
        for fold, values in expect(condition, Condition).terms:
            values = _array(values, source_rows, "iub", "whole numbers as values")
            largest = max(int(values.max(initial=0)), -int(values.min(initial=0)))
            if fold not in ("sum", "min", "max"):
                raise Breach(f"a term that folds by {fold!r}, and not by sum, min or max")
            if largest * (longest if fold == "sum" else 1) >= MAX_TERM:
                raise Breach("a term that could reach MAX_TERM")
            terms.append(Term(fold, usable(values, np.int64)))
        if not 1 <= len(terms) <= 2:
            raise Breach(f"a condition of {len(terms)} terms, and not of one or two")
        least = min(max(int(condition.least), -2 * MAX_TERM), 2 * MAX_TERM)
        checked.append(Condition(terms, least))
    return checked


def _weights(run: Run, result: Any, rows: int) -> Numbers:
    weights = expect(result, Numbers)
    return Numbers(_counts(weights.values, len(run.database), "weights"), int(weights.scale))


def _sums(run: Run, result: Any, rows: int) -> Counts:
    return usable(_array(result, rows, "iu", "whole numbers as sums"), np.int64)


def _floats(values: Any, rows: int, what: str) -> Array:
    floats = _array(values, rows, "iufb", f"numbers as {what}").astype(np.float64, copy=False)
    if np.isnan(floats).any():
        raise Breach(f"{what} that are not a number (NaN)")
    return floats


def _measured(run: Run, result: Any, rows: int) -> Measured:
    measured = expect(result, Measured)
    values = _floats(measured.values, rows, "values")
    bounds = None if measured.bounds is None else _floats(measured.bounds, rows, "bounds")
    if not np.isfinite(values).all():
        raise Breach("values that are infinite")
    return Measured(values, bounds, _weakened(run, measured.closure), measured.name)


def _extensions(run: Run, result: Any, rows: int) -> Extensions:
    found = expect(result, Extensions)
    size = len(expect(found.candidates, Candidates))
    sequences = found.sequences
    if sequences is not None:
        sequences = _counts(sequences, size, "numbers of sequences")
    return Extensions(found.candidates, sequences, max(int(found.tallied), size), found.weigh)


def _holders(run: Run, result: Any, rows: int) -> Holders:
    holders = expect(result, Holders)
    starts = _offsets(holders.starts, rows)
    return Holders(starts, _places(holders.sequences, starts[-1], len(run.database), "sequences"))


def _spans(run: Run, result: Any, rows: int) -> Spans:
    spans = expect(result, Spans)
    starts = _offsets(spans.starts, rows)
    first, last = (_array(e, starts[-1], "iu", "events") for e in (spans.first, spans.last))
    if len(first) and (
        first.min() < 0 or last.max() >= len(run.database.times) or (first > last).any()
    ):
        raise Breach("spans that run backwards or outside the database's events")
    return Spans(starts, usable(first, np.int32), usable(last, np.int32))


def _occurrences(run: Run, result: Any, rows: int) -> Occurrences:
    found = expect(result, Occurrences)
    spans = _spans(run, found.spans, rows) if run.counting.needs == "spans" else None
    sequences = _counts(found.sequences, rows, "numbers of sequences")
    return attrs.evolve(found, sequences=sequences, spans=spans)


def _tallied(run: Run, result: Any, rows: int) -> Tallied:
    tallied = expect(result, Tallied)
    starts = _offsets(tallied.starts, rows)
    ends = _places(tallied.ends, starts[-1], len(run.database.times), "events")
    return Tallied(_counts(tallied.counts, rows, "counts"), starts, ends)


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


_CHECKS: dict[str, Callable[[Run, Any, int], Any]] = {
    "rewrite_database": _instance(Database),
    "limit_timing": _instance(Timing),
    "declare_counting": _counting,
    "find_extensions": _extensions,
    "tally_occurrences": _tallied,
    "list_holders": _holders,
    "verify_holders": _holders,
    "restrict_occurrences": _conditions,
    "weigh_sequences": _weights,
    "sum_weights": _sums,
    "measure_patterns": _measured,
    "prune_candidates": _mask,
    "locate_occurrences": _occurrences,
    "count_support": _support,
    "check_constraints": _verdict,
}
_REQUIRED = {
    "rewrite_database",
    "declare_counting",
    "count_support",
    "measure_patterns",
    "condense_patterns",
}
