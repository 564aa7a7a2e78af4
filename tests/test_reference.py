"""Every public name explains itself, and its example runs."""

import doctest
import inspect
import re
import shutil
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
UNFINISHED = {"read_partitioned"}


def described(function):
    """The parameters that a docstring describes."""
    section = inspect.getdoc(function).partition("Parameters\n----------\n")[2].split("\n\n")[0]
    headings = re.findall(r"(?m)^(\S[^:\n]*).*\n    \S", section)
    return {name.strip(" *") for heading in headings for name in heading.split(",")}


@pytest.mark.parametrize("name", CLASSES)
def test_a_class_has_a_docstring_of_its_own(name):
    assert vars(CLASSES[name])["__doc__"]


@pytest.mark.parametrize("name", sorted({*FUNCTIONS, *METHODS} - UNFINISHED))
def test_every_parameter_is_named_typed_and_described(name):
    function = (FUNCTIONS | METHODS)[name]
    parameters = dict(inspect.signature(function).parameters)
    parameters.pop("self", None)
    assert described(function) == parameters.keys()
    for parameter in parameters.values():
        assert parameter.kind != parameter.VAR_KEYWORD
        assert inspect.isclass(function) or parameter.annotation is not parameter.empty


@pytest.mark.parametrize("name", sorted(FUNCTIONS.keys() - UNFINISHED))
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
