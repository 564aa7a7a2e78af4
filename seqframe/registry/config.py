"""Compositions as data: the TOML that names parts and their options."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from datetime import timedelta
from itertools import chain
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from seqframe.engine.part import Part
from seqframe.engine.threshold import MinSupport
from seqframe.errors import OptionError, suggest
from seqframe.registry import discovery
from seqframe.registry.keywords import listed
from seqframe.registry.options import ConfigSource
from seqframe.registry.resolving import option_fields

if TYPE_CHECKING:
    from seqframe.engine.run import Run

_KEYS = ("min_support", "without", "parts", "versions")
_UNWRITTEN = "unwritten"  # lists what a part held that no file can: it must be supplied again
_MOST_OUTSIDE_VALUES = 1000  # that a saved result holds for one option


@attrs.frozen
class Config:
    """A configuration that has been checked."""

    parts: list[tuple[str, dict[str, Any]]]
    without: list[str]
    min_support: MinSupport


def read(source: ConfigSource) -> Mapping[str, Any]:
    """A mapping as it is, or that of a TOML file. It is not checked."""
    if isinstance(source, Mapping):
        return source
    try:
        return tomllib.loads(Path(source).read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise OptionError(f"Cannot read the configuration {source}: {error}") from None


def load(source: ConfigSource, but: Container[str] = ()) -> Config:
    """Read a TOML file or its mapping, with all its parts `but` those of these names."""
    place = "The configuration" if isinstance(source, Mapping) else str(source)
    source = read(source)
    for key in source.keys() - _KEYS:
        raise OptionError(
            f"{place} has an unknown key {key!r}.{suggest(key, _KEYS)} "
            "Options belong under their part, as in [parts.max-gap] limit = 2."
        )
    tables, without = source.get("parts", {}), source.get("without", [])
    if not isinstance(tables, Mapping) or not isinstance(without, list | tuple):
        raise OptionError(
            f"{place} needs a [parts.NAME] table for each part, and a list in without."
        )
    parts = []
    for name, value in tables.items():
        if name in but:
            continue
        for options in value if isinstance(value, list) else [value]:
            if not isinstance(options, Mapping):
                raise OptionError(f"{place} gives {name} a bare value. Write [parts.{name}].")
            if _UNWRITTEN in options:
                raise OptionError(
                    f"{place} could not hold the {', '.join(options[_UNWRITTEN])} of {name}. "
                    f"Give {name} again: by its keywords, in use=[...] or with --use."
                )
            parts.append((name, dict(options)))
    return Config(parts, list(without), source.get("min_support"))


def with_grouping_of(source: ConfigSource, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords, where a lone `group` or `target` changes the configuration's own measures."""
    lacking = [key for key in ("group", "target") if keywords.get(key) is None]
    tables = read(source).get("parts")
    if len(lacking) != 1 or not isinstance(tables, Mapping):
        return dict(keywords)
    (key,) = lacking
    measures = [
        (name, {key: options[key]})
        for name, options in tables.items()
        if isinstance(options, Mapping) and key in options
    ]
    inherited = {key: measures[0][1][key]} if measures else {}
    return {**keywords, **inherited, "use": [*measures, *listed(keywords.get("use"))]}


def settled(parts: Iterable[Part], run: Run) -> tuple[Part, ...]:
    """The parts as a result keeps them.

    A plugin's method `settled(run)` gives a copy that holds what it read in place of a file's path.
    """
    return tuple(
        attrs.evolve(part, plugin=part.plugin.settled(run))
        if callable(getattr(part.plugin, "settled", None))
        else part
        for part in parts
    )


def record(
    parts: Sequence[Part], without: Iterable[str], min_support: MinSupport, *, shared: bool = False
) -> dict[str, Any]:
    """What reproduces a run, in values that TOML and JSON can hold.

    One that may be `shared` holds no absolute path: a path is relative to the working directory
    if it lies inside, and is otherwise unwritten.
    """
    tables: dict[str, list[dict[str, Any]]] = {}
    for part in parts:
        tables.setdefault(part.name, []).append(_options(part, shared))
    entries = [entry for name in tables for entry in discovery.installed().get(name, ())]
    threshold = {} if min_support is None else {"min_support": _threshold(min_support)}
    return {
        **threshold,
        "without": list(without),
        "parts": {name: each[0] if len(each) == 1 else each for name, each in tables.items()},
        "versions": dict(map(discovery.package_of, entries)),
    }


def without_outside_values(config: dict[str, Any], parts: Iterable[Part]) -> dict[str, Any]:
    """For a file: long lists and mappings that stand in for a part's `columns` are unwritten."""

    def shortened(options: Any) -> Any:
        if isinstance(options, list):
            return [*map(shortened, options)]
        sizes = {key: len(each) for key, each in options.items() if isinstance(each, list | dict)}
        long = [key for key, size in sizes.items() if size > _MOST_OUTSIDE_VALUES]
        kept = {key: each for key, each in options.items() if key not in long}
        return {**kept, _UNWRITTEN: [*options.get(_UNWRITTEN, ()), *long]} if long else options

    tables = config.get("parts", {})
    takers = {part.name for part in parts if hasattr(part.plugin, "columns")} & tables.keys()
    changed = {name: shortened(tables[name]) for name in takers}
    return {**config, "parts": {**tables, **changed}} if changed else config


def supplied(config: Mapping[str, Any], option: str, value: Any) -> dict[str, Any]:
    """With this value in each part that lacks only this option, since no file could hold it."""
    tables = dict(config.get("parts", {}))
    for name, options in tables.items():
        if isinstance(options, Mapping) and options.get(_UNWRITTEN) == [option]:
            written = {key: each for key, each in options.items() if key != _UNWRITTEN}
            tables[name] = {**written, option: value}
    return {**config, "parts": tables}


def dumps(config: Mapping[str, Any]) -> str:
    """A configuration as TOML."""
    import tomli_w

    return tomli_w.dumps(config)


def _threshold(min_support: MinSupport) -> Any:
    """Any other number, such as a fraction, is kept as the text that gave the threshold."""
    return _plain(min_support) if isinstance(min_support, Integral | float) else str(min_support)


def _options(part: Part, shared: bool) -> dict[str, Any]:
    kind: type = type(part.plugin)
    unwritten = [] if discovery.installed_name(kind) else ["code"]
    options = {}
    for key, field in option_fields(kind).items():
        try:
            if (value := getattr(part.plugin, field.name)) is not None:
                options[key] = _shareable(value) if shared else _plain(value)
        except TypeError:
            unwritten.append(key)
    if "code" in unwritten:
        options["hooks"] = sorted(part.hooks)
    return {**options, _UNWRITTEN: unwritten} if unwritten else options


def file_named(value: Any) -> str | None:
    """The existing file or folder that an option's value names, as a path or as FILE.py:NAME."""
    if not isinstance(value, str | os.PathLike):
        return None
    path = os.path.expanduser(value)
    module = path.rpartition(":")[0].removesuffix(".py") + ".py"
    return next(filter(os.path.exists, [path, module]), None)


def _shareable(value: Any) -> Any:
    """Text in a list is left alone, since items such as a site's pages look like paths."""
    if isinstance(value, str) and os.path.isabs(value) and os.path.isfile(file_named(value) or ""):
        return _relative(value)
    return _plain(value, spell_path=_relative)


def _relative(path: str | os.PathLike[str]) -> str:
    full = Path(os.path.abspath(path))
    if not full.is_relative_to(Path.cwd()):
        raise TypeError(path)
    return full.relative_to(Path.cwd()).as_posix()


def _plain(value: Any, spell_path: Callable[[Any], str] = os.path.abspath) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, os.PathLike):
        return spell_path(value)
    if isinstance(value, timedelta):
        return f"{value // timedelta(microseconds=1)}us"
    if isinstance(value, set | frozenset):
        value = sorted(value, key=repr)
    if isinstance(value, list | tuple):
        if set(map(type, value)) <= {str, int, float}:  # There may be one for each sequence.
            return list(value)
        if set(map(type, value)) == {tuple} and set(map(type, chain(*value))) <= {str, int, float}:
            return [*map(list, value)]  # such as a taxonomy's pairs
        return [_plain(each, spell_path) for each in value]
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return {key: _plain(each, spell_path) for key, each in value.items()}
    raise TypeError(value)
