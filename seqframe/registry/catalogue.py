"""`plugins`: what is installed, and the options of each."""

from __future__ import annotations

import inspect

import attrs

from seqframe.engine.part import hooks_of
from seqframe.engine.roles import role_of
from seqframe.errors import PluginError
from seqframe.hookspecs import HOOKS
from seqframe.registry import discovery
from seqframe.registry.resolving import option_fields


@attrs.frozen
class PluginInfo:
    """One installed plugin. A broken one has the kind "broken", and its error as `doc`."""

    name: str
    kind: str
    package: str
    doc: str
    hooks: tuple[str, ...] = ()
    options: tuple[str, ...] = ()  # each as `name: type = default`

    def __str__(self) -> str:
        heading = f"{self.name} ({self.kind}, from {self.package})"
        options = ["Options:", *(f"  {option}" for option in self.options)]
        hooks = f"Hooks: {', '.join(self.hooks)}"
        return "\n".join([heading, "", self.doc, "", hooks, *(options if self.options else ())])


def plugins(*names: str) -> list[PluginInfo]:
    """The installed plugins, each with its kind, hooks and options.

    Parameters
    ----------
    *names
        The plugins to describe, by default all.

    Examples
    --------
    >>> [plugin.kind for plugin in seqframe.plugins("gsp", "max-gap")]
    ['algorithm', 'constraint']
    """
    if names:
        return [*map(_describe, names)]
    found = []
    for name, entries in discovery.installed().items():
        try:
            found.append(_describe(name))
        except PluginError as error:
            found.append(
                PluginInfo(name, "broken", discovery.package_of(entries[0])[0], str(error))
            )
    return found


def _describe(name: str) -> PluginInfo:
    plugin = discovery.load(name)
    hooks = hooks_of(plugin)
    return PluginInfo(
        name,
        role_of(hooks) or "other",
        " ".join(discovery.package_of(discovery.installed()[name][0])),
        inspect.cleandoc(plugin.__doc__ or "No description."),
        tuple(hook for hook in HOOKS if hook in hooks),
        tuple(_option(key, field) for key, field in option_fields(plugin).items()),
    )


def _option(key: str, field: attrs.Attribute[object]) -> str:
    kind = field.type.__name__ if isinstance(field.type, type) else field.type or "Any"
    if field.default is attrs.NOTHING:
        return f"{key}: {kind} (required)"
    if hasattr(field.default, "factory"):
        return f"{key}: {kind}"
    return f"{key}: {kind} = {field.default!r}"
