"""Which files a command reads, and the refusal of an output that would destroy one."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from seqframe.errors import OptionError
from seqframe.registry.options import OPTIONS
from seqframe.writing import files

_FILE_METAVARS = ("FILE", "MODULE:NAME")


def check_paths(outputs: Iterable[str | None], inputs: Iterable[Any] = ()) -> None:
    """Refuse an output that cannot be written, or that would replace an input or another output."""
    taken = [os.path.expanduser(path) for path in inputs if isinstance(path, str | os.PathLike)]
    for path in outputs:
        files.check_writable(path)
        if path is None or files.is_stream(path):
            continue
        for other in taken:
            if files.is_same(path, other):
                named = "given twice" if path == other else f"taken for the same file as {other},"
                raise OptionError(f"{path} is {named} and would be lost. Choose another path.")
            if os.path.isdir(other) and _holds(other, path):
                raise OptionError(
                    f"{path} lies in the input folder {other}, where it would replace data or be "
                    "read as data. Choose a path outside."
                )
        taken.append(path)


def files_read_for(keywords: Mapping[str, Any]) -> list[str]:
    """The files that a question's keywords name, with those inside `use` and `config`."""
    from seqframe.registry import config
    from seqframe.registry import resolving as parts

    keys = [key for key, option in OPTIONS.items() if option.metavar in _FILE_METAVARS]
    values = [keywords.get(key) for key in (*keys, "config")]
    for spec in (*keywords.get("use", ()), keywords.get("algorithm"), keywords.get("counting")):
        if spec:
            values.append(parts.parse(spec)[1])
    if keywords.get("config"):
        values.append(config.read(keywords["config"]).get("parts"))
    return files_among(values)


def files_among(options: Any) -> list[str]:
    """The existing files and folders that options name. "/" and "." are taken for items."""
    from seqframe.registry.config import file_named

    paths = filter(None, map(file_named, _leaves(options)))
    return [path for path in paths if not Path.cwd().is_relative_to(os.path.realpath(path))]


def _leaves(value: Any) -> Iterator[Any]:
    """The values inside tables and lists. A list of lists is data, such as a taxonomy's pairs."""
    if isinstance(value, Mapping):
        for each in value.values():
            yield from _leaves(each)
    elif isinstance(value, list):
        for each in value:
            if not isinstance(each, list):
                yield from _leaves(each)
    else:
        yield value


def _holds(folder: str, path: str) -> bool:
    """Whether the path is below the folder, or is a file that the folder links to."""
    parents = [*Path(os.path.abspath(path)).parents, *Path(os.path.realpath(path)).parents]
    if any(files.is_same(parent, folder) for parent in parents):
        return True
    held = Path(folder).rglob("*")
    return os.path.exists(path) and any(files.is_same(path, each) for each in held)
