"""`Measure`: a named number for each pattern, from the sequences that hold it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import pairwise
from numbers import Real
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np

from seqframe.arrays import Array
from seqframe.authoring.holding import Columns, Holder, Holding
from seqframe.authoring.plain import Plain
from seqframe.batch import Candidates
from seqframe.database import ColumnKind, as_seen
from seqframe.engine.contracts import Breach
from seqframe.engine.records import Closure, Measured, Support
from seqframe.engine.run import Run
from seqframe.hookspecs import hookimpl

_OF_ONE = ("pattern", "count", "sequences")
_OF_BATCH = ("patterns", "counts", "holders")


class Measure(Plain):
    """Gives each pattern a number, by which answers are ranked and filtered.

    Define `value(pattern, count, sequences)` for one pattern, or `values(patterns, counts,
    holders)` for a batch in NumPy. Optional is `bound` or `bounds`, with the same arguments: the
    most that any pattern can be worth that has this one as a prefix.
    """

    measure: ClassVar[str | None] = None  # what the numbers are called; by default as the plugin
    # The sub-patterns whose bound holds for a pattern's value.
    closure: ClassVar[Closure] = Closure.PREFIX

    @property
    def columns(self) -> Mapping[str, ColumnKind]:
        """The columns that it reads, each with its kind."""
        return MappingProxyType({})

    @property
    def by_holders(self) -> bool:
        """Whether the value depends on the holders alone: it is shown no pattern and no count."""
        forms = [name for name in ("value", "values") if hasattr(self, name)]
        taken = {argument for name in forms for argument in self._takes(name)}
        return bool(forms) and taken <= {"sequences", "holders", "run", "state"}

    def column(self, run: Run, name: str) -> Array:
        """A declared column, with a value for each sequence or each row. Call it in `prepare`."""
        return self._columns(run).values(name)

    @hookimpl
    def measure_patterns(self, run: Run, candidates: Candidates, support: Support) -> Measured:
        holders = Holding(self._columns(run), candidates, support.counts)
        batch = candidates, as_seen(support.counts, run.counting.scale), holders
        values = self._ask(run, "value", *batch)
        is_bounded = hasattr(self, "bound") or hasattr(self, "bounds")
        bounds = self._ask(run, "bound", *batch) if is_bounded else None
        return Measured(values, bounds, self.closure or Closure.PREFIX)

    def _columns(self, run: Run) -> Columns:
        return run.memo((id(self), Columns), lambda: Columns(run, self.columns))

    def _method(self, run: Run, name: str, offered: tuple[str, ...]) -> Callable[..., Any]:
        return run.memo((id(self), name), lambda: self._bind(run, name, *offered))

    def _ask(self, run: Run, name: str, batch: Candidates, counts: Array, holders: Holding) -> Any:
        """The answers of the method `name`, or of its plural if that is defined."""
        if hasattr(self, f"{name}s"):
            answer = self._method(run, f"{name}s", _OF_BATCH)(batch, counts, holders)
            if answer is None:
                raise Breach(f"None from {name}s, which must return an array")
            return answer
        ask, lists = self._method(run, name, _OF_ONE), holders.lists
        everyone = run.memo((id(self), Holder), lambda: self._everyone(run))
        # Nothing is asked about a pattern with no holders, and nothing is ruled out by it.
        answers = np.full(len(batch), np.inf if name == "bound" else 0.0)
        rows = zip(batch, counts.tolist(), pairwise(lists.starts.tolist()), strict=True)
        for row, (pattern, count, (low, high)) in enumerate(rows):
            if low < high:
                sequences = everyone[lists.sequences[low:high]].tolist()
                answers[row] = _number(ask(pattern, count, sequences), name)
        return answers

    def _everyone(self, run: Run) -> Array:
        columns, sequences = self._columns(run), len(run.database)
        return np.fromiter((Holder(columns, n) for n in range(sequences)), object, sequences)


def _number(value: Any, method: str) -> float:
    if not isinstance(value, Real | np.bool_):
        raise Breach(f"{value!r} from {method}, not a number")
    return float(value)
