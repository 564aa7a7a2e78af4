"""A plugin instance in a composition: its name, its hooks, and where it cannot serve."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property, lru_cache
from inspect import ismethod, unwrap
from threading import RLock
from typing import TYPE_CHECKING, Any

import attrs

from seqframe import hookspecs
from seqframe.engine.contracts import Breach
from seqframe.engine.records import Closure
from seqframe.errors import PluginError, SeqframeError, suggest
from seqframe.hookspecs import HOOKS, INDEX_HOOKS

if TYPE_CHECKING:
    from seqframe.engine.run import Run


@attrs.frozen
class Marking:
    """What `hookimpl` says of one method."""

    hook: str
    wraps: bool  # it is a pluggy wrapper around the other implementations
    priority: int  # -1 for tryfirst, 1 for trylast


@lru_cache(256)
def markings(plugin: type) -> Mapping[str, Marking]:
    """The methods of a class that are marked with `hookimpl`, by name."""
    found = {}
    for name in dir(plugin):
        options = getattr(getattr(plugin, name, None), "seqframe_impl", None)
        if options is None:
            continue
        hook = options["specname"] or name
        wraps = options["wrapper"] or options["hookwrapper"]
        if hook in HOOKS or not options["optionalhook"]:
            found[name] = Marking(hook, wraps, options["trylast"] - options["tryfirst"])
    return found


def hooks_of(plugin: type) -> frozenset[str]:
    """The hooks that a class answers or wraps."""
    return frozenset(marking.hook for marking in markings(plugin).values())


def arguments_of(function: Callable[..., Any]) -> tuple[str, ...]:
    """The arguments that pluggy passes: the positional ones without a default."""
    return _arguments(getattr(function, "__func__", function))[ismethod(function) :]


@lru_cache(1024)
def _arguments(function: Callable[..., Any]) -> tuple[str, ...]:
    plain = unwrap(function)
    required = plain.__code__.co_argcount - len(plain.__defaults__ or ())
    return plain.__code__.co_varnames[:required]


OFFERED = {hook: arguments_of(getattr(hookspecs, hook)) for hook in HOOKS}


@attrs.frozen(eq=False)
class Part:
    """A plugin instance under the name by which users know it."""

    name: str
    plugin: Any
    lock: AbstractContextManager[Any] = attrs.field(repr=False)

    @lock.default
    def _lock(self) -> AbstractContextManager[Any]:
        return nullcontext() if getattr(self.plugin, "thread_safe", False) else RLock()

    def __attrs_post_init__(self) -> None:
        if not self.methods:
            raise PluginError(f"{self.name} is no plugin: mark a method with @seqframe.hookimpl.")
        for method, marking in self.methods.items():
            hook = marking.hook
            if hook not in HOOKS:
                raise PluginError(
                    f"The plugin {self.name!r} implements {hook}, which is not a hook."
                    f"{suggest(hook, HOOKS)}"
                )
            offered = OFFERED[hook]
            for name in arguments_of(getattr(self.plugin, method)):
                if name not in offered:
                    raise PluginError(
                        f"The plugin {self.name!r} takes {name!r} in {hook}, which offers only "
                        f"{', '.join(offered)}."
                    )

    def __reduce__(self) -> tuple[Any, ...]:
        return Part, (self.name, self.plugin)

    @cached_property
    def methods(self) -> Mapping[str, Marking]:
        """Its marked methods, by name."""
        kind: type = type(self.plugin)
        return markings(kind)

    @cached_property
    def hooks(self) -> frozenset[str]:
        """The hooks that it answers or wraps."""
        return frozenset(marking.hook for marking in self.methods.values())

    @cached_property
    def answers(self) -> frozenset[str]:
        """The hooks that it answers itself. These give it its role."""
        return frozenset(marking.hook for marking in self.methods.values() if not marking.wraps)

    @property
    def measure(self) -> str | None:
        """The name of its numbers, if it is a measure."""
        if "measure_patterns" not in self.answers:
            return None
        return getattr(self.plugin, "measure", None) or self.name

    @property
    def is_approximate(self) -> bool:
        """Whether it is a generator that may miss patterns."""
        generates = "generate_candidates" in self.hooks
        return generates and bool(getattr(self.plugin, "approximate", False))

    def objection(self, run: Run, hook: str) -> str | None:
        """Why its answer to this hook would be wrong in this run, if it would."""
        if hook not in self.answers:
            return None
        if hook == "generate_candidates":
            if run.closure < getattr(self.plugin, "relies_on", Closure.PREFIX):
                return "a sub-pattern that it relies on may be rarer than the pattern"
        elif hook in INDEX_HOOKS:
            unknown = run.timing.limits - set(getattr(self.plugin, "honours", ()))
            if unknown:
                return f"it does not honour {' or '.join(sorted(unknown))}"
            must_test = run.conditions and hook in ("locate_occurrences", "sum_weights")
            if must_test and "verify_holders" not in self.answers:
                return "it does not test conditions on occurrences"
            needs_spans = hook == "locate_occurrences" and run.counting.needs == "spans"
            if needs_spans and getattr(self.plugin, "provides", None) != "spans":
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
        if isinstance(error, Breach):
            raise PluginError(f"The plugin {name!r} returned from {hook} {error}.") from None
        problem = f"{type(error).__name__}: {error}{self._place(error)}"
        raise PluginError(f"The plugin {name!r} raised in {hook}: {problem}") from error

    def _place(self, error: Exception) -> str:
        """The last line of the plugin's own file that the error passed through."""
        module = sys.modules.get(type(self.part.plugin).__module__)
        for frame in reversed(traceback.extract_tb(error.__traceback__)):
            if frame.filename == getattr(module, "__file__", None):
                return f" ({frame.filename}, line {frame.lineno}, in {frame.name})"
        return ""
