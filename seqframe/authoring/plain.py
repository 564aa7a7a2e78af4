"""What the base classes share: calling a plain method with the arguments that it names."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from seqframe.engine.run import Run
from seqframe.hookspecs import HOOKS, hookimpl

CHECK_EVERY = 1024  # calls of a plain method between two checks of the run's limits


class Plain:
    """A part whose plain methods are called once for each pattern."""

    def __init_subclass__(cls) -> None:
        """A hook that replaces an inherited one stays a hook, even without the mark."""
        for name in vars(cls).keys() & HOOKS:
            if not hasattr(vars(cls)[name], "seqframe_impl"):
                hookimpl(vars(cls)[name])

    def prepare(self, run: Run) -> Any:
        """Work done once per run. The plain methods get the result as `state`."""

    def _takes(self, name: str) -> list[str]:
        return list(inspect.signature(getattr(self, name)).parameters)

    def _bind(self, run: Run, name: str, *offered: str) -> Callable[..., Any]:
        """The method `name` as a function of all that is `offered`, in that order."""
        if not hasattr(self, name):
            raise NotImplementedError(f"define the method {name}(self, {', '.join(offered)})")
        method, taken, known = getattr(self, name), self._takes(name), [*offered, "run", "state"]
        for unknown in set(taken) - set(known):
            raise TypeError(f"{name} may take {', '.join(known)}, but not {unknown}")
        state = run.memo((id(self), "state"), lambda: self.prepare(run))
        places, calls = [known.index(each) for each in taken], 0

        def call(*values: Any) -> Any:
            nonlocal calls
            calls += 1
            if calls % CHECK_EVERY == 0:
                run.check()
            values = (*values, run, state)
            return method(**{key: values[place] for key, place in zip(taken, places, strict=True)})

        return call
