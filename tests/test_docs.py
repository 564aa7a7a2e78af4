"""Run every example of the docs, and want docs for every hook, plugin and command.

A page's blocks run in order, in one namespace and in a folder that holds a copy of examples/:

    # file: NAME    as any block's first line: the block is written to that file
    python          is executed
    sh              its `seqframe` commands are run, and `pip install -e` is imitated
    output          the block before it must have printed these lines
"""

import inspect
import os
import re
import shlex
import shutil
import subprocess
import sys
import types
from importlib.metadata import distribution
from pathlib import Path

import pytest
from click.testing import CliRunner
from installing import site

from seqframe import cli, hookspecs
from seqframe.engine.wiring import HOOKS

ROOT = Path(__file__).parents[1]
MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *MANUAL]
PAGES_ON_THE_SOURCE = ["CONTRIBUTING.md", "docs/architecture.md", "docs/algorithms/prefixspan.md"]
SOURCE_SUFFIXES = (".py", ".pyi", ".md", ".toml", ".yml")
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


def blocks(text):
    """Each block's first line number, language and content."""
    for block in BLOCK.finditer(text):
        content = re.sub(f"(?m)^{block[1]}", "", block[3])
        yield text.count("\n", 0, block.start()) + 2, block[2], content


def run_commands(script, install):
    printed = ""
    for line in script.replace("\\\n", " ").splitlines():
        line = line.removeprefix("python run ")
        if line.startswith("pip install -e "):
            if Path(folder := line.split()[3], "pyproject.toml").exists():
                install(folder)
        elif line.startswith("seqframe"):
            words = shlex.split(line, comments=True)
            if any(re.fullmatch(r"\||&&|;|\d?>>?.*|<", word) for word in words):
                path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
                done = subprocess.run(
                    ["bash", "-o", "pipefail", "-c", line],
                    capture_output=True, text=True, env={**os.environ, "PATH": path},
                )  # fmt: skip
                status, output = done.returncode, done.stderr + done.stdout
            else:
                result = CliRunner().invoke(cli.main, words[1:], catch_exceptions=False)
                status, output = result.exit_code, result.output
            assert status == 0, f"{line}\n{output}"
            printed += output
    return printed


def run_page(page, folder, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", folder / "examples")
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    module, printed = types.ModuleType("example"), ""
    monkeypatch.setitem(sys.modules, module.__name__, module)
    with site(folder / ".site") as install:
        for line, language, content in blocks(page.read_text()):
            if named := re.match(r"# file: (\S+)\n", content):
                Path(named[1]).parent.mkdir(parents=True, exist_ok=True)
                Path(named[1]).write_text(content[named.end() :])
            elif language == "python":
                exec(compile("\n" * (line - 1) + content, page, "exec"), vars(module))
                printed = capsys.readouterr().out
            elif language == "sh":
                printed = run_commands(content, install)
            elif language == "output":
                shown = [each.split() for each in printed.splitlines()]
                for each in content.splitlines():
                    assert not each or each.split() in shown, f"{page}:{line} got:\n{printed}"


@pytest.mark.filterwarnings("error::seqframe.testing.ConformanceWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_examples_run(page, tmp_path, monkeypatch, capsys):
    run_page(page, tmp_path, monkeypatch, capsys)


@pytest.mark.parametrize(
    "text",
    [
        "```python\nassert 1 == 2\n```",
        "```sh\nseqframe no-such-command\n```",
        "```sh\nseqframe no-such-command | cat\n```",
        "```python\nprint(1)\n```\n```output\n2\n```",
    ],
)
def test_a_wrong_example_fails(text, tmp_path, monkeypatch, capsys):
    (tmp_path / "page.md").write_text(text)
    with pytest.raises(AssertionError):
        run_page(tmp_path / "page.md", tmp_path, monkeypatch, capsys)


def test_every_hook_has_a_section_with_its_arguments():
    sections = re.findall(r"(?m)^### `(\w+\(.*\))`$", (ROOT / "docs/plugins/hooks.md").read_text())
    arguments = {hook: inspect.signature(getattr(hookspecs, hook)).parameters for hook in HOOKS}
    assert sections == [f"{hook}({', '.join(names)})" for hook, names in arguments.items()]


def test_every_plugin_and_command_is_documented():
    text = "\n".join(page.read_text() for page in MANUAL)
    plugins = distribution("seqframe").entry_points.select(group="seqframe").names
    assert plugins
    assert [name for name in sorted(plugins) if not re.search(f"`{name}[`:]", text)] == []
    assert [name for name in cli.COMMANDS if f"seqframe {name}" not in text] == []


def missing_paths(text):
    """The paths in backticks that are in neither the checkout nor one of its two packages."""
    folders = [ROOT, ROOT / "seqframe", ROOT / "plugins" / "seqframe_plugins"]
    words = re.findall(r"`([\w./-]+)`", text)
    paths = [word for word in words if "/" in word or word.endswith(SOURCE_SUFFIXES)]
    assert paths
    return [path for path in paths if not any((folder / path).exists() for folder in folders)]


@pytest.mark.parametrize("page", PAGES_ON_THE_SOURCE)
def test_every_source_path_exists(page):
    assert missing_paths((ROOT / page).read_text()) == []


def test_a_wrong_path_is_found():
    assert missing_paths("`engine/loop.py`, `loop.py`, `gone/`, `run.memo`") == ["loop.py", "gone/"]


@pytest.mark.parametrize("package", ["seqframe", "plugins/seqframe_plugins"])
def test_the_architecture_names_every_module_and_folder(package):
    text = (ROOT / "docs/architecture.md").read_text()
    modules = [path.name for path in (ROOT / package).glob("[!_]*.py")]
    folders = [f"{path.parent.name}/" for path in (ROOT / package).glob("*/__init__.py")]
    assert modules and folders
    assert [name for name in modules + folders if f"`{name}`" not in text] == []


def test_the_site_builds_with_no_broken_link_or_unlisted_page(tmp_path):
    build = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    done = subprocess.run(build, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
