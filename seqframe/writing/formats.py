"""Find the plugin of a format, by its name or by a file's suffix."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from seqframe.errors import OptionError, PluginError, suggest
from seqframe.registry import discovery
from seqframe.writing.files import PARTIAL_SUFFIX, Target, is_partial, is_stream

if TYPE_CHECKING:
    from seqframe.engine.part import Part

ON_A_TERMINAL = 30  # the rows that a table shows there

_PREFIX = "to-"
_WRITTEN_BY_DEFAULT = "table"
_LOADED_BY_DEFAULT = "seqframe"


def installed_formats() -> list[str]:
    """The formats' names. The built-in ones come first, so that no other takes their suffixes."""
    plugins = discovery.installed()
    names = [name for name in plugins if name.startswith(_PREFIX)]
    names.sort(key=lambda name: discovery.package_of(plugins[name][0])[0] != "seqframe")
    return [name.removeprefix(_PREFIX) for name in names]


def suffix_of(path: Target) -> str:
    """The suffix that names a file's format, in lower case and without its dot."""
    name = str(path or "").removesuffix(PARTIAL_SUFFIX)
    return Path(name).suffix.removeprefix(".").lower()


def format_of(path: Target, format: str | None = None) -> str:
    """The format that is asked for, or else the one that the path's suffix names."""
    if format:
        return format.partition(":")[0].lower()
    suffix = suffix_of(path)
    if not suffix:
        return _WRITTEN_BY_DEFAULT
    for name in installed_formats():
        if suffix == name or f".{suffix}" in getattr(_plugin_class(name), "suffixes", ()):
            return name
    return suffix


def writer_for(path: Target, format: str | None = None) -> Part:
    """The plugin that writes this file. It may be given options: `NAME:key=value`."""
    from seqframe.registry.resolving import resolve

    name, known = format_of(path, format), installed_formats()
    if name in known:
        _, colon, options = (format or "").partition(":")
        return resolve(_PREFIX + name + colon + options)
    if format is None and is_stream(path):
        return resolve(_PREFIX + _WRITTEN_BY_DEFAULT)
    problem = f"There is no format {name!r}" if format else f"{path}'s suffix names no format"
    raise OptionError(
        f"{problem}.{suggest(name, known)} Give --to (format=) one of {', '.join(known)}."
    )


def loader_for(path: Target, format: str | None = None) -> Part:
    """The plugin that loads this file. A saved result may have any name."""
    return writer_for(path, format if can_load(format_of(path, format)) else _LOADED_BY_DEFAULT)


def can_load(format: str) -> bool:
    """Whether `load` reads this format."""
    from seqframe.engine.part import hooks_of

    plugin = _plugin_class(format)
    return plugin is not None and "read_patterns" in hooks_of(plugin)


def names_result(text: str) -> bool:
    """Whether this ends as the name of a file that `load` reads."""
    return can_load(format_of(text))


def declares(part: Part, attribute: str) -> bool:
    """Whether a format says that it is `binary`, `says_partial` or `uses_polars`."""
    return getattr(part.plugin, attribute, False)


def hides_partial(path: Target, format: str | None = None) -> bool:
    """Whether a partial result in this file would pass as whole."""
    if is_stream(path) or is_partial(path):
        return False
    return not declares(writer_for(path, format), "says_partial")


def _plugin_class(format: str) -> type | None:
    """None if it is absent or broken, so that it does not get in the way of the others."""
    try:
        return discovery.load(_PREFIX + format)
    except (OptionError, PluginError):
        return None
