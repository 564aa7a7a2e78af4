"""Register parts with pluggy, each hook guarded so that it is timed, checked and blamed."""

from __future__ import annotations

from collections.abc import Callable, Collection, Generator, Sequence
from time import perf_counter
from types import GeneratorType, SimpleNamespace
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
import pluggy

from seqframe import hookspecs
from seqframe.batch import Kept
from seqframe.engine import contracts
from seqframe.engine.part import OFFERED, Marking, Part, arguments_of
from seqframe.engine.records import Extensions
from seqframe.hookspecs import CHAINED_HOOKS, HOOKS, hookimpl

if TYPE_CHECKING:
    from seqframe.engine.run import Run


class Passed(np.ndarray):
    """A pruner's mask, which knows whose it is."""

    pruner: str | None = None


def connect(
    parts: Sequence[Part], run: Run | None = None, hooks: Collection[str] = HOOKS
) -> SimpleNamespace:
    """The hooks of these parts, which are asked in order. With a run, every call is guarded."""
    implemented = {hook for part in parts for hook in part.hooks if hook in hooks}
    specs = _Holder(**{hook: getattr(hookspecs, hook) for hook in implemented})
    manager = pluggy.PluginManager("seqframe")
    manager.add_hookspecs(specs)  # type: ignore[arg-type]
    links: dict[str, list[tuple[int, Callable[..., Any]]]] = {
        hook: [] for hook in CHAINED_HOOKS if hook in implemented
    }
    holders = []
    for part in parts:
        methods = {}
        for name, marking in part.methods.items():
            if marking.hook not in hooks:
                continue
            method = getattr(part.plugin, name)
            if run is None:
                methods[name] = method
            elif marking.hook in CHAINED_HOOKS and not marking.wraps:
                guarded = _Guard(run, part, marking, method).function()
                links[marking.hook].append((marking.priority, guarded))
            elif marking.wraps or not part.objection(run, marking.hook):
                methods[name] = _Guard(run, part, marking, method).function()
        if methods:
            holders.append(_Holder(**methods))
    if links:
        holders.append(_Holder(**{hook: _chain(hook, links[hook]) for hook in links}))
    for holder in reversed(holders):  # pluggy asks the last registered first
        manager.register(holder)
    return SimpleNamespace(**_UNANSWERED | vars(manager.hook))


def _unanswered(hook: str) -> Callable[..., Any]:
    """What a hook gives if no part implements it. Pluggy takes long to set up and to call."""
    if hook in CHAINED_HOOKS:
        return lambda **arguments: arguments[OFFERED[hook][1]]
    if getattr(hookspecs, hook).seqframe_spec["firstresult"]:
        return lambda **arguments: None
    return lambda **arguments: []


_UNANSWERED = {hook: _unanswered(hook) for hook in HOOKS}


def _chain(hook: str, links: list[tuple[int, Callable[..., Any]]]) -> Callable[..., Any]:
    """One implementation that passes a value through these in turn, since pluggy cannot."""
    functions = [function for _, function in sorted(links, key=lambda link: link[0])]

    @hookimpl
    def chained(run: Run, value: Any) -> Any:
        for function in functions:
            value = function(run, value)
        return value

    vars(chained)["__wrapped__"] = getattr(hookspecs, hook)
    return chained


class _Holder(SimpleNamespace):
    """Shows pluggy the hooks alone. It is slow to scan more, and rejects plugins that are equal."""

    __eq__, __hash__ = object.__eq__, object.__hash__  # type: ignore[assignment]

    def __dir__(self) -> list[str]:
        return list(vars(self))


class _Guard:
    """One method of one part in one run."""

    def __init__(self, run: Run, part: Part, marking: Marking, method: Callable[..., Any]) -> None:
        self.run, self.name, self.hook, self.method = run, part.name, marking.hook, method
        self.wraps, self.measure = marking.wraps, part.measure
        self.blame = part.blamed(self.hook)
        self.spec = getattr(hookspecs, self.hook)
        offered = OFFERED[self.hook]
        self.taken = [offered.index(name) for name in arguments_of(method)]
        self.batched = "candidates" in offered or "kept" in offered

    def function(self) -> Callable[..., Any]:
        """What pluggy calls. It has the hook's full signature, so that it always sees the batch."""

        def answer(*arguments: Any) -> Any:
            began = perf_counter()
            rows = len(arguments[1]) if self.batched else 0
            with self.blame:
                result = self._checked(self._call(arguments), rows)
            if self.hook != "generate_candidates":
                self._record(result, rows, began)
            return result

        def wrap(*arguments: Any) -> Generator[None, Any, Any]:
            rows = len(arguments[1]) if self.batched else 0
            with self.blame:
                result = yield from self._call(arguments)
                if result is None or self.spec.seqframe_spec["firstresult"]:
                    return result if result is None else self._checked(result, rows)
                return [self._checked(each, rows) for each in result if each is not None]

        function: Any = wrap if self.wraps else answer
        vars(function).update(vars(self.method), __wrapped__=self.spec)
        return function

    def _call(self, arguments: tuple[Any, ...]) -> Any:
        return self.method(*[arguments[place] for place in self.taken])

    def _checked(self, result: Any, rows: int) -> Any:
        if self.hook == "generate_candidates":
            return self._proposals(contracts.expect(result, GeneratorType))
        checked = contracts.check(self.run, self.hook, result, rows)
        if self.hook == "prune_candidates" and checked is not None:
            checked = checked.view(Passed)
            checked.pruner = getattr(result, "pruner", None) or self.name
        if self.hook == "measure_patterns" and not self.wraps:
            checked = attrs.evolve(checked, name=self.measure)
        return checked

    def _record(self, result: Any, rows: int, began: float) -> None:
        dropped = 0
        if isinstance(result, Passed):
            dropped = rows - int(np.count_nonzero(result))
        elif self.hook == "find_extensions":
            rows = result.tallied if result else 0
            dropped = rows - len(result.candidates) if result else 0
        self.run.statistics.add_call(self.name, self.hook, rows, dropped, perf_counter() - began)

    def _proposals(self, proposals: Generator[Any, Any, None]) -> Generator[Any, Any, None]:
        """A generator's proposals, each guarded as one call."""
        reply = None
        while True:
            began = perf_counter()
            with self.blame:
                try:
                    proposal = contracts.proposal(self.run, proposals.send(reply))
                except StopIteration:
                    return
            if isinstance(proposal, Extensions):
                rows = proposal.tallied
            else:
                rows = 0 if isinstance(proposal, Kept) else len(proposal)
            if not self.wraps:
                self._record(proposal, rows, began)
            reply = yield proposal
