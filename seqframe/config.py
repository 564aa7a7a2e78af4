"""Compositions as data: the TOML that names parts and their options."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from seqframe import discovery
from seqframe.errors import OptionError, suggest
from seqframe.parts import option_fields
from seqframe.threshold import MinSupport
from seqframe.wiring import Part

_KEYS = ("min_support", "without", "parts", "versions")
_UNWRITTEN = "unwritten"  # lists what a part held that no file can: it must be supplied again


@attrs.frozen
class Config:
    """A configuration that has been checked."""

    parts: list[tuple[str, dict[str, Any]]]
    without: list[str]
    min_support: MinSupport


def load(source: str | os.PathLike[str] | Mapping[str, Any], given: Iterable[Part] = ()) -> Config:
    """Read a TOML file or its mapping. The parts in `given` replace those of the same name."""
    place = "The configuration" if isinstance(source, Mapping) else str(source)
    if not isinstance(source, Mapping):
        try:
            source = tomllib.loads(Path(source).read_text("utf-8-sig"))
        except (OSError, ValueError) as error:
            raise OptionError(f"Cannot read the configuration {place}: {error}") from None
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
    replaced = {part.name for part in given}
    parts = []
    for name, value in tables.items():
        for options in () if name in replaced else value if isinstance(value, list) else [value]:
            if not isinstance(options, Mapping):
                raise OptionError(f"{place} gives {name} a bare value. Write [parts.{name}].")
            if _UNWRITTEN in options:
                raise OptionError(
                    f"{place} could not hold the {', '.join(options[_UNWRITTEN])} of {name}. "
                    f"Pass an instance of {name} again, in use=[...]."
                )
            parts.append((name, dict(options)))
    return Config(parts, list(without), source.get("min_support"))


def record(
    parts: Sequence[Part], without: Iterable[str], min_support: MinSupport
) -> dict[str, Any]:
    """What reproduces a run, in values that TOML and JSON can hold."""
    tables: dict[str, list[dict[str, Any]]] = {}
    for part in parts:
        tables.setdefault(part.name, []).append(_options(part))
    entries = [entry for name in tables for entry in discovery.installed().get(name, ())]
    return {
        **({} if min_support is None else {"min_support": _plain(min_support, str)}),
        "without": list(without),
        "parts": {name: each[0] if len(each) == 1 else each for name, each in tables.items()},
        "versions": dict(map(discovery.package_of, entries)),
    }


def dumps(config: Mapping[str, Any]) -> str:
    """A configuration as TOML."""
    import tomli_w

    return tomli_w.dumps(config)


def _options(part: Part) -> dict[str, Any]:
    kind: type = type(part.plugin)
    unwritten = [] if discovery.installed_name(kind) else ["code"]
    options = {}
    for key, field in option_fields(kind).items():
        try:
            if (value := getattr(part.plugin, field.name)) is not None:
                options[key] = _plain(value)
        except TypeError:
            unwritten.append(key)
    if "code" in unwritten:
        options["hooks"] = sorted(part.hooks)
    return {**options, _UNWRITTEN: unwritten} if unwritten else options


def _plain(value: Any, otherwise: Any = None) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, os.PathLike):
        return os.path.abspath(value)
    if isinstance(value, timedelta):
        return f"{value // timedelta(microseconds=1)}us"
    if isinstance(value, set | frozenset):
        value = sorted(value, key=repr)
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return {key: _plain(each) for key, each in value.items()}
    if otherwise is None:
        raise TypeError(value)
    return otherwise(value)
