"""Find plugins by name in the entry-point group `seqframe`. Nothing loads until it is named."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from importlib.metadata import Distribution, EntryPoint, entry_points

from seqframe.errors import OptionError, PluginError, suggest

GROUP = "seqframe"


@cache
def installed() -> Mapping[str, list[EntryPoint]]:
    """Every installed plugin's name, with the entry points that claim it."""
    found: dict[str, list[EntryPoint]] = {}
    for entry in entry_points(group=GROUP):
        found.setdefault(entry.name, []).append(entry)
    return dict(sorted(found.items()))


def package_of(entry: EntryPoint) -> tuple[str, str]:
    """The name and version of the package that provides a plugin."""
    return _package(entry.dist) if entry.dist else (entry.module, "")


@cache
def _package(distribution: Distribution) -> tuple[str, str]:
    return distribution.name, distribution.version


def load(name: str) -> type:
    """The class of the plugin with this name."""
    entries = installed().get(name)
    if not entries:
        raise OptionError(
            f"No plugin is named {name!r}.{suggest(name, installed())} "
            "`seqframe plugins` lists them."
        )
    if len(entries) > 1:
        packages = " and ".join(sorted(package_of(entry)[0] for entry in entries))
        raise PluginError(f"{packages} both provide a plugin named {name!r}. Uninstall one.")
    try:
        return _loaded(entries[0])
    except (Exception, SystemExit) as error:
        raise PluginError(
            f"The plugin {name!r} of {package_of(entries[0])[0]} failed to load: {error!r}. "
            "Repair or reinstall that package."
        ) from error


@cache
def _loaded(entry: EntryPoint) -> type:
    return entry.load()


@cache
def installed_name(plugin: type) -> str | None:
    """The name under which a class is installed, if it is."""
    for name, entries in installed().items():
        for entry in entries:
            module_fits = f"{plugin.__module__}.".startswith(f"{entry.module}.")
            if module_fits and entry.attr == plugin.__qualname__:
                return name
    return None
