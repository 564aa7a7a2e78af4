"""Every public name explains itself, its example runs, and the built-ins use no other."""

import ast
import doctest
import inspect
import re
import shutil
from importlib import import_module
from pathlib import Path

import attrs
import pytest

import seqframe
import seqframe.reading
import seqframe.testing
from seqframe.toolbox.synthetic import KINDS, GenerateKeywords

ROOT = Path(__file__).parents[1]
NAMED = {name: getattr(seqframe, name) for name in seqframe.__all__}
NAMED |= {"read_events": seqframe.reading.read_events, "check": seqframe.testing.check}
FUNCTIONS = {name: each for name, each in NAMED.items() if inspect.isfunction(each)}
CLASSES = {name: each for name, each in NAMED.items() if inspect.isclass(each)}
METHODS = {
    "Engine": seqframe.Engine,
    "Engine.mine": seqframe.Engine.mine,
    "Engine.stream": seqframe.Engine.stream,
    "Discretiser": seqframe.Discretiser,
    "Discretiser.fit": seqframe.Discretiser.fit,
    "Discretiser.transform": seqframe.Discretiser.transform,
}

# The modules that plugins may import, each with what its row of the docs offers.
SURFACE = dict(
    re.findall(
        r"(?m)^\| `(seqframe\.\w+)` \|.*\|(.*)\|$", (ROOT / "docs/plugins/hooks.md").read_text()
    )
)
PLUGINS = ROOT / "plugins"
ENGINES_OWN = {"hooks", "parts", "wanted"}  # members of a run
OF_NAMED_TUPLES = {"_asdict", "_fields", "_make", "_replace"}


def described(function):
    """The parameters that a docstring describes."""
    section = inspect.getdoc(function).partition("Parameters\n----------\n")[2].split("\n\n")[0]
    headings = re.findall(r"(?m)^(\S[^:\n]*).*\n    \S", section)
    return {name.strip(" *") for heading in headings for name in heading.split(",")}


@pytest.mark.parametrize("name", CLASSES)
def test_a_class_has_a_docstring_of_its_own(name):
    assert vars(CLASSES[name])["__doc__"]


@pytest.mark.parametrize("name", sorted({*FUNCTIONS, *METHODS}))
def test_every_parameter_is_named_typed_and_described(name):
    function = (FUNCTIONS | METHODS)[name]
    parameters = dict(inspect.signature(function).parameters)
    parameters.pop("self", None)
    assert described(function) == parameters.keys()
    for parameter in parameters.values():
        assert parameter.kind != parameter.VAR_KEYWORD
        assert inspect.isclass(function) or parameter.annotation is not parameter.empty


@pytest.mark.parametrize("name", sorted(FUNCTIONS))
def test_a_function_has_an_example(name):
    assert ">>> " in FUNCTIONS[name].__doc__


@pytest.mark.filterwarnings("ignore::seqframe.testing.ConformanceWarning")
@pytest.mark.parametrize(
    "name", [name for name, each in (FUNCTIONS | CLASSES).items() if ">>> " in (each.__doc__ or "")]
)
def test_the_example_runs(name, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    runner = doctest.DocTestRunner()
    for example in doctest.DocTestFinder().find(NAMED[name], globs={"seqframe": seqframe}):
        runner.run(example)
    assert runner.tries
    assert not runner.failures


def test_generate_names_the_options_of_every_kind():
    options = {field.name for kind in KINDS.values() for field in attrs.fields(kind)}
    assert GenerateKeywords.__annotations__.keys() == options


def test_the_reference_lists_every_name():
    listed = re.findall(r"(?m)^::: seqframe\.(\w+)$", (ROOT / "docs/reference.md").read_text())
    assert (FUNCTIONS | CLASSES).keys() - {"read_events", "check"} <= set(listed)


def is_offered(module, name):
    if module != "seqframe" and module not in SURFACE:
        return False
    offered = getattr(import_module(module), "__all__", None)
    if offered is None:
        return not name.startswith("_") and hasattr(import_module(module), name)
    return name in offered or f"{module}.{name}" in SURFACE


def undocumented(source):
    """What this code uses of seqframe beyond the surface for plugin authors."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and f"{node.module}.".startswith("seqframe."):
            names = [alias.name for alias in node.names]
            yield from (f"{node.module}.{n}" for n in names if not is_offered(node.module, n))
        elif isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
            yield from (n for n in names if n.startswith("seqframe.") and n not in SURFACE)
        elif isinstance(node, ast.Attribute) and node.attr not in OF_NAMED_TUPLES:
            owner = ast.unparse(node.value)
            is_private = re.match("_[a-z]", node.attr) and owner not in ("self", "cls", "super()")
            if is_private or (owner.endswith("run") and node.attr in ENGINES_OWN):
                yield ast.unparse(node)


def test_the_docs_offer_only_what_exists():
    assert len(SURFACE) > 1
    for module, row in SURFACE.items():
        assert [name for name in re.findall(r"`(\w+)`", row) if not is_offered(module, name)] == []


def test_plugins_use_only_the_documented_surface():
    paths = [*PLUGINS.glob("seqframe_plugins/**/*.py"), *PLUGINS.glob("*/seqframe_*/**/*.py")]
    assert paths
    uses = {
        f"{path.relative_to(PLUGINS).as_posix()}: {use}"
        for path in paths
        for use in undocumented(path.read_text())
    }
    assert sorted(uses) == []


@pytest.mark.parametrize(
    "source",
    [
        "from seqframe.engine.loop import search",
        "from seqframe import engine",
        "import seqframe.registry",
        "plan.run.hooks",
        "run._memos",
    ],
)
def test_an_undocumented_use_is_noticed(source):
    assert list(undocumented(source))
