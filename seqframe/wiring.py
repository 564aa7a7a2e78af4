"""Register parts with pluggy, each hook wrapped so that it is timed, checked and blamed."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from inspect import ismethod, unwrap
from threading import RLock
from time import perf_counter
from types import GeneratorType, SimpleNamespace
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
import pluggy

from seqframe import contracts, hookspecs
from seqframe.batch import Candidates
from seqframe.errors import PluginError, SeqframeError, suggest

if TYPE_CHECKING:
    from seqframe.run import Run

HOOKS = tuple(name for name, spec in vars(hookspecs).items() if hasattr(spec, "seqframe_spec"))


@attrs.frozen(eq=False)
class Part:
    """A plugin instance under the name by which users know it."""

    name: str
    plugin: Any
    lock: AbstractContextManager[Any] = attrs.field(repr=False)
    hooks: frozenset[str] = attrs.field(repr=False)

    @lock.default
    def _lock(self) -> AbstractContextManager[Any]:
        return nullcontext() if getattr(self.plugin, "thread_safe", False) else RLock()

    @hooks.default
    def _hooks(self) -> frozenset[str]:
        kind: type = type(self.plugin)
        hooks = hooks_of(kind)
        if not hooks:
            raise PluginError(f"{self.name} is no plugin: mark a method with @seqframe.hookimpl.")
        for hook in hooks - set(HOOKS):
            raise PluginError(
                f"The plugin {self.name!r} implements {hook}, which is not a hook."
                f"{suggest(hook, HOOKS)}"
            )
        for hook in hooks:
            offered = _arguments(getattr(hookspecs, hook))
            for name in set(_arguments(getattr(self.plugin, hook))) - set(offered):
                raise PluginError(
                    f"The plugin {self.name!r} takes {name!r} in {hook}, which offers only "
                    f"{', '.join(offered)}."
                )
        return hooks

    def __reduce__(self) -> tuple[Any, ...]:
        return Part, (self.name, self.plugin)

    def objection(self, run: Run) -> str | None:
        """Why this index cannot answer the run's question exactly, if it cannot."""
        unknown = run.timing.limits - set(getattr(self.plugin, "honours", ()))
        if unknown:
            return f"it does not honour {' or '.join(sorted(unknown))}"
        if run.counting.needs == "spans" and getattr(self.plugin, "provides", None) != "spans":
            return "the counting scheme needs spans, which it does not find"
        return None

    def blamed(self, hook: str) -> AbstractContextManager[None]:
        """Hold the lock, and turn what goes wrong into an error that names this part and hook."""
        return _Blame(self, hook)


@attrs.frozen
class _Blame:
    part: Part
    hook: str

    def __enter__(self) -> None:
        self.part.lock.__enter__()

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self.part.lock.__exit__(None, None, None)
        if not isinstance(error, Exception) or isinstance(error, SeqframeError | MemoryError):
            return
        name, hook = self.part.name, self.hook
        if isinstance(error, contracts.Breach):
            raise PluginError(f"The plugin {name!r} returned from {hook} {error}.") from None
        frames = traceback.extract_tb(error.__traceback__)
        source = getattr(sys.modules.get(type(self.part.plugin).__module__), "__file__", None)
        own = [
            f" ({f.filename}, line {f.lineno}, in {f.name})" for f in frames if f.filename == source
        ]
        raise PluginError(
            f"The plugin {name!r} raised in {hook}: {type(error).__name__}: {error}"
            f"{own[-1] if own else ''}"
        ) from error


@lru_cache(256)
def hooks_of(plugin: type) -> frozenset[str]:
    """The names of the methods that a class marks with `hookimpl`."""
    return frozenset(n for n in dir(plugin) if hasattr(getattr(plugin, n, None), "seqframe_impl"))


def connect(parts: Sequence[Part], run: Run | None = None) -> pluggy.HookRelay:
    """The hooks of these parts, which are asked in order. With a run, every call is guarded."""
    manager = pluggy.PluginManager("seqframe")
    manager.add_hookspecs(_SPECS)  # type: ignore[arg-type]
    for number, part in reversed(list(enumerate(parts))):
        methods = {hook: getattr(part.plugin, hook) for hook in part.hooks}
        if run is not None:
            if "locate_occurrences" in methods and part.objection(run):
                del methods["locate_occurrences"]
            methods = {hook: _guard(run, part, hook, method) for hook, method in methods.items()}
        manager.register(_Holder(**methods), f"{part.name}#{number}")
    return manager.hook


def chain(hook: pluggy.HookCaller, run: Run, value: Any) -> Any:
    """Pass a value through each guarded implementation of a hook in turn."""
    for implementation in reversed(hook.get_hookimpls()):
        value = implementation.function(run, value)
    return value


class _Holder(SimpleNamespace):
    """Shows pluggy the hooks alone. It is slow to scan more, and rejects plugins that are equal."""

    __eq__, __hash__ = object.__eq__, object.__hash__  # type: ignore[assignment]

    def __dir__(self) -> list[str]:
        return list(vars(self))


_SPECS = _Holder(**{hook: getattr(hookspecs, hook) for hook in HOOKS})


def _guard(run: Run, part: Part, hook: str, method: Callable[..., Any]) -> Callable[..., Any]:
    """The method with its hook's full signature, so that the guard always sees the batch."""
    check = contracts.CHECKS.get(hook)
    offered = _arguments(getattr(hookspecs, hook))
    taken = [offered.index(name) for name in _arguments(method)]
    blame = part.blamed(hook)
    batched = "candidates" in offered

    def guarded(*arguments: Any) -> Any:
        began, dropped = perf_counter(), 0
        rows = len(arguments[1]) if batched else 0
        with blame:
            result = method(*(arguments[place] for place in taken))
            if result is None and hook in contracts.REQUIRED:
                raise contracts.Breach("nothing")
            if result is not None and check:
                result = check(run, result, rows)
        if result is not None and hook == "prune_candidates":
            dropped, result = rows - int(np.count_nonzero(result)), (part.name, result)
        run.statistics.add_call(part.name, hook, rows, dropped, perf_counter() - began)
        return result

    def guarded_generator(*arguments: Any) -> Generator[Any, Any, None]:
        with blame:
            proposals = method(*(arguments[place] for place in taken))
            contracts.expect(proposals, GeneratorType)
        reply = None
        while True:
            began = perf_counter()
            with blame:
                try:
                    proposal = contracts.proposal(run, proposals.send(reply))
                except StopIteration:
                    return
            rows = len(proposal) if isinstance(proposal, Candidates) else 0
            run.statistics.add_call(part.name, hook, rows, 0, perf_counter() - began)
            reply = yield proposal

    guard = guarded_generator if hook == "generate_candidates" else guarded
    vars(guard).update(vars(method), __wrapped__=getattr(hookspecs, hook))
    return guard


def _arguments(function: Callable[..., Any]) -> list[str]:
    """The arguments that pluggy passes: the positional ones without a default."""
    plain = unwrap(function)
    required = plain.__code__.co_argcount - len(plain.__defaults__ or ())
    return list(plain.__code__.co_varnames[ismethod(function) : required])
