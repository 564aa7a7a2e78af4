"""Turn `name:key=value` and options from files into plugin instances, by their field types."""

from __future__ import annotations

import re
import types
import typing
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import attrs

from seqframe.engine.part import Part
from seqframe.errors import OptionError, SeqframeError, suggest
from seqframe.registry import discovery

_BEFORE_A_KEY = re.compile(r",(?=\s*[\w-]+=)")  # Any other comma belongs to a value.
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}


def resolve(spec: Any) -> Part:
    """A part from a name, `name:key=value,...`, (name, options), a class or an instance."""
    if isinstance(spec, Part):
        return spec
    if isinstance(spec, str):
        return build(*parse(spec))
    if isinstance(spec, tuple):
        return build(*spec)
    kind = spec if isinstance(spec, type) else type(spec)
    name = discovery.installed_name(kind) or kind.__name__
    return Part(name, _construct(name, kind, {}) if spec is kind else spec)


def parse(spec: str) -> tuple[str, dict[str, Any]]:
    """Split `name:key=value,key=value`. A repeated key makes a list."""
    name, _, rest = spec.partition(":")
    options: dict[str, list[str]] = {}
    for pair in _BEFORE_A_KEY.split(rest) if rest else ():
        key, equals, value = pair.partition("=")
        if not equals:
            raise OptionError(f"{spec!r} has an option without a value. Write {name}:key=value.")
        options.setdefault(key.strip(), []).append(value)
    return name.strip(), {key: v[0] if len(v) == 1 else v for key, v in options.items()}


def build(name: str, options: Mapping[str, Any]) -> Part:
    """The installed plugin of this name, with these options checked against its fields."""
    return Part(name, _construct(name, discovery.load(name), options))


def option_fields(kind: type) -> dict[str, attrs.Attribute[Any]]:
    """A plugin's options."""
    return {f.alias: f for f in attrs.fields(kind) if f.init} if attrs.has(kind) else {}


@lru_cache(256)
def _hints(kind: type) -> dict[str, Any]:
    try:
        return typing.get_type_hints(kind)
    except NameError:  # annotations that only a type checker can resolve
        return {}


def _construct(name: str, kind: type, options: Mapping[str, Any]) -> Any:
    fields = option_fields(kind)
    given = {key.replace("-", "_"): value for key, value in options.items()}
    for key in given.keys() - fields.keys():
        known = f"Its options are {', '.join(fields)}." if fields else "It takes none."
        raise OptionError(f"{name} has no option {key!r}.{suggest(key, fields)} {known}")
    for key, field in fields.items():
        if field.default is attrs.NOTHING and key not in given:
            raise OptionError(f"{name} needs the option {key}. Write {name}:{key}=VALUE.")
    for key, value in given.items():
        try:
            given[key] = _convert(value, _hints(kind).get(fields[key].name, Any))
        except (TypeError, ValueError):
            wanted = getattr(fields[key].type, "__name__", fields[key].type)
            raise OptionError(f"{name}'s option {key} must be {wanted}, not {value!r}.") from None
    try:
        return kind(**given)
    except SeqframeError:
        raise
    except Exception as error:
        problem = error.args[0] if error.args else repr(error)
        raise OptionError(f"{name} does not accept its options: {problem}") from error


def _convert(value: Any, hint: Any) -> Any:
    """The value as this type. Text is parsed; a type that files cannot hold is not checked."""
    origin, choices = get_origin(hint), get_args(hint)
    if origin in (types.UnionType, typing.Union):
        if type(value) in choices:
            return value
        for choice in choices:
            try:
                return _convert(value, choice)
            except (TypeError, ValueError):
                continue
        raise ValueError
    if origin is Literal:
        return choices[[str(choice) for choice in choices].index(str(value))]
    if origin in (tuple, list, set, frozenset, Sequence):
        values = value if isinstance(value, list | tuple | set | frozenset) else [value]
        container = tuple if origin is Sequence else origin
        return container(_convert(each, choices[0] if choices else Any) for each in values)
    if origin in (dict, Mapping) or hint in (dict, Mapping):
        if not isinstance(value, Mapping):
            value = dict(pair.rsplit("=", 1) for pair in _convert(value, list[str]))
        keys, values = choices or (Any, Any)
        return {_convert(key, keys): _convert(each, values) for key, each in value.items()}
    if hint is Path:
        return Path(value)
    if hint is bool and isinstance(value, str):
        value = _BOOLEANS.get(value.lower())
    elif hint in (int, float) and not isinstance(value, bool):
        converted = hint(value)
        value = converted if isinstance(value, str) or converted == value else value
    if hint in (bool, int, float, str, types.NoneType) and type(value) is not hint:
        raise TypeError
    return value
