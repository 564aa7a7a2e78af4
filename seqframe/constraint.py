"""`Constraint`: a predicate on patterns, pushed into the search as deep as its class allows."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from inspect import signature
from typing import Any, Literal, TypeAlias, cast

import numpy as np

from seqframe.arrays import Array, Codes, Mask
from seqframe.batch import CODE, JOIN, Batch, Candidates, Elements
from seqframe.database import as_seen
from seqframe.engine.records import Support, Verdict
from seqframe.engine.run import Run
from seqframe.errors import PluginError, suggest
from seqframe.hookspecs import hookimpl

__all__ = ["PUSHED", "Constraint", "Kind", "elements_can_grow", "fold", "look_back"]

Kind: TypeAlias = Literal["anti-monotone", "prefix-anti-monotone", "monotone", "succinct"]

PUSHED: dict[Kind | None, str] = {
    "anti-monotone": "anti-monotone, so a candidate that fails is dropped uncounted",
    "prefix-anti-monotone": "prefix-anti-monotone, so a pattern that fails gets no more elements",
    "monotone": "monotone, so patterns are grown, but not reported until it holds",
    "succinct": "succinct, so the items that fail are removed before the search",
    None: "of no class that can be pushed, so it filters what is reported",
}


class Constraint:
    """Override `holds` or `holds_for`, and promise a `kind` to have the search pruned.

    anti-monotone           a pattern that fails makes every super-pattern fail
    prefix-anti-monotone    a pattern that fails still fails with more elements at its end
    monotone                a pattern that holds makes every super-pattern hold
    succinct                a pattern holds exactly if each of its items holds alone
    None                    any predicate

    `holds(pattern, count)` and `holds_for(run, batch, counts)` may take the count too. Then the
    constraint filters what is reported, whatever its kind. A count is the one that users see.
    """

    __slots__ = ()
    kind: Kind | None = None

    def holds(self, pattern: Elements) -> bool:
        """Whether to accept one pattern, such as `(("a",), ("b", "c"))`."""
        raise NotImplementedError("a Constraint must define holds or holds_for")

    def holds_for(self, run: Run, batch: Batch) -> Mask:
        """Which patterns of a batch to accept."""
        return np.array([bool(self.holds(pattern)) for pattern in batch], np.bool_)

    def accepts(self, run: Run, batch: Batch, counts: Array) -> Mask:
        """The bare predicate, in whichever of its forms it was written."""
        form = _form_with_counts(cast(type, type(self)))
        if form is None:
            return self.holds_for(run, batch)
        if type(self).holds_for is not Constraint.holds_for:
            return form(self, run, batch, counts)
        rows = zip(batch, counts.tolist(), strict=True)
        return np.array([bool(form(self, *row)) for row in rows], np.bool_)

    def may_grow(self, run: Run, batch: Batch, holds: Mask | bool) -> Mask | bool:
        """False where no extension of the pattern can hold. Override it to cut earlier."""
        if self._pushed_as != "prefix-anti-monotone" or np.all(holds):
            return True
        if not elements_can_grow(run):
            return holds
        # One more item in the last element may yet help, unless the elements before it fail.
        assert batch.prefixes is not None
        doubtful = np.logical_not(holds) & (batch.step < JOIN)
        if batch.size == 1 or not doubtful.any():
            return True
        asked = np.zeros(len(batch.prefixes), np.bool_)
        asked[batch.prefix[doubtful]] = True
        asked[asked] = self.holds_for(run, batch.prefixes[asked])
        return ~doubtful | asked[batch.prefix]

    def monotone(self, run: Run) -> bool:
        """Whether it accepts every frequent super-pattern of a pattern that it accepts."""
        return self._pushed_as in ("monotone", "succinct")

    @hookimpl
    def start_run(self, run: Run) -> None:
        if self.kind not in PUSHED:
            kinds = [kind for kind in PUSHED if kind]
            raise PluginError(
                f"{type(self).__name__} has the kind {self.kind!r}.{suggest(self.kind, kinds)} "
                f"The kinds are {', '.join(kinds)} and None."
            )
        run.note(self, PUSHED[self._pushed_as])
        if self._pushed_as == "succinct":
            codes = np.arange(len(run.database.names))
            items = Batch.root(run.database.names).followed_by(np.zeros_like(codes), codes)
            run.exclude(~np.asarray(self.holds_for(run, items), np.bool_))

    @hookimpl
    def prune_candidates(self, run: Run, candidates: Candidates) -> Mask | None:
        if self._pushed_as == "anti-monotone":
            return self.holds_for(run, candidates)
        if self._pushed_as == "prefix-anti-monotone" and run.joins is None:
            holds = self.holds_for(run, candidates)
            return holds | self.may_grow(run, candidates, holds)
        return None

    @hookimpl
    def check_constraints(
        self, run: Run, candidates: Candidates, support: Support
    ) -> Verdict | None:
        holds: Mask | bool = True
        if self._pushed_as not in ("anti-monotone", "succinct"):
            asked = support.bounds >= run.threshold  # the others are neither reported nor grown
            counts = as_seen(support.counts, run.counting.scale)
            if asked.all():
                holds = self.accepts(run, candidates, counts)
            elif asked.any():
                holds = ~asked
                holds[asked] = self.accepts(run, candidates[asked], counts[asked])
        grows = self.may_grow(run, candidates, holds)
        return None if holds is True and grows is True else Verdict(report=holds, extend=grows)

    @property
    def _pushed_as(self) -> Kind | None:
        return None if _form_with_counts(cast(type, type(self))) else self.kind


@cache
def _form_with_counts(constraint: Any) -> Any:
    """The class's predicate, if it takes one more argument than the base class's."""
    name = "holds" if constraint.holds_for is Constraint.holds_for else "holds_for"
    own, usual = getattr(constraint, name), getattr(Constraint, name)
    return own if len(signature(own).parameters) > len(signature(usual).parameters) else None


def elements_can_grow(run: Run) -> bool:
    """Whether an element of two items can occur at all."""
    return run.database.widest_event > 1 or run.timing.window > 0


def fold(run: Run, batch: Batch, grow: Callable[..., Array]) -> Array:
    """One value a pattern, from its prefix's value and its last step. See `Kept.derive`."""
    candidates = batch if isinstance(batch, Candidates) else Candidates.of(batch)
    return grow(run, candidates.prefix_state(run, grow), batch, {})


def look_back(batch: Batch, elements: int = 0) -> Iterator[tuple[Array, Codes]]:
    """Pairs (rows, codes) that list the other items of each pattern's last element.

    With `elements=1` they list the items of the element before it as well.
    """
    rows = np.arange(len(batch)) if elements else np.flatnonzero(batch.step >= JOIN)
    at: Array = rows
    passed = (batch.step[rows] < JOIN).astype(np.int8)
    while len(rows) and batch.size > 1:
        assert batch.prefixes is not None
        batch, at = batch.prefixes, batch.prefix[at]
        steps = batch.step[at]
        yield rows, steps & CODE
        passed += steps < JOIN
        more = np.flatnonzero(passed <= elements)
        rows, at, passed = rows[more], at[more], passed[more]
