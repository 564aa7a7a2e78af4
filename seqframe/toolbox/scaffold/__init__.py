"""Write a new plugin package. The modules beside this one are its templates, one for each kind."""

from __future__ import annotations

import keyword
import re
from importlib.resources import files
from importlib.util import find_spec
from os import PathLike
from pathlib import Path

from seqframe.errors import OptionError
from seqframe.registry import discovery

KINDS = ("constraint", "pruner", "scheme", "generator", "measure", "condenser")

_PYPROJECT = """\
[project]
name = "seqframe-{name}"
version = "0.1.0"
description = "A {kind} plugin for seqframe"
requires-python = ">=3.11"
# Install seqframe first. It is not on PyPI, so naming it here could fetch someone else's package.
dependencies = ["attrs", "numpy"]

[project.entry-points.seqframe]
{name} = "{module}:{plugin}"

[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[tool.hatch.build.targets.wheel]
packages = ["{module}"]
"""
_README = """\
# seqframe-{name}

A {kind} plugin for seqframe. With seqframe installed, from this folder:

```sh
pip install -e . pytest
pytest
seqframe mine FILE --min-support 2 --use {name}
```
"""
_TEST = """\
from seqframe.testing import check


def test_conforms():
    check("{name}")
"""


def new_plugin(name: str, *, kind: str = KINDS[0], directory: str | PathLike[str] = ".") -> Path:
    """Write the package `seqframe-NAME` into a new folder of that name, and return the folder.

    Parameters
    ----------
    name
        The plugin's name, in lower-case words joined by hyphens.
    kind
        "constraint", "pruner", "scheme", "generator", "measure" or "condenser".
    directory
        Where to make the folder.

    Examples
    --------
    >>> seqframe.new_plugin("my-pruner", kind="pruner").name
    'seqframe-my-pruner'
    """
    if kind not in KINDS:
        raise OptionError(f"kind is {kind!r}, but it must be one of {', '.join(KINDS)}.")
    if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", name):
        raise OptionError(
            f"{name!r} cannot name a plugin. Start with a letter, and use lower-case letters, "
            "digits and single hyphens, as in my-pruner."
        )
    module, plugin = f"seqframe_{name.replace('-', '_')}", name.title().replace("-", "")
    if name in discovery.installed() or find_spec(module):
        raise OptionError(
            f"A plugin {name} or a module {module} is installed. Choose another name."
        )
    plugin += kind.title() if keyword.iskeyword(plugin) else ""
    words = {"name": name, "kind": kind, "module": module, "plugin": plugin}
    source = files(__name__).joinpath(f"{kind}.py").read_text("utf-8")
    contents = {
        "pyproject.toml": _PYPROJECT.format(**words),
        "README.md": _README.format(**words),
        f"{module}/__init__.py": source.replace("class Template", f"class {plugin}"),
        f"{module}/py.typed": "",
        f"tests/test_{module}.py": _TEST.format(**words),
    }
    folder = Path(directory, f"seqframe-{name}")
    try:
        folder.mkdir(parents=True)
        for path, text in contents.items():
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_text(text, "utf-8")
    except OSError as error:
        raise OptionError(
            f"Cannot create {folder}: {error.strerror}. Choose another name or directory."
        ) from error
    return folder
