"""A third party's format writes and loads as the built-in ones do."""

import doctest
import importlib.metadata

import attrs
import pytest
from click.testing import CliRunner

import seqframe
from seqframe import PluginError, notation, writing
from seqframe.cli import main
from seqframe.registry import discovery
from seqframe.writing import loading, output

FOUND = seqframe.mine([["a", "b"], ["a"]], 1)


class Tabs:
    suffixes = (".tab", ".txt")

    @seqframe.hookimpl
    def write_patterns(self, batches, file):
        writing.write_lines(file, batches, notation.BRACKETS, lambda n, *_: (f"{n}\t", "\n"))

    @seqframe.hookimpl
    def read_patterns(self, path):
        cells = (line.split("\t") for line in path.read_text().splitlines())
        return writing.patterns_from_rows((text, int(n), int(n) / 2) for n, text in cells)


class Careless(Tabs):
    suffixes = ()
    says_partial = True

    @seqframe.hookimpl
    def read_patterns(self):
        return []


@pytest.fixture(autouse=True)
def installed(monkeypatch, tmp_path):
    plugins = dict(discovery.installed())
    for name, target in {
        "to-broken": "Absent",
        "to-careless": "Careless",
        "to-tabs": "Tabs",
    }.items():
        plugins[name] = [importlib.metadata.EntryPoint(name, f"{__name__}:{target}", "seqframe")]
    monkeypatch.setattr(discovery, "installed", lambda: dict(sorted(plugins.items())))
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("path", ["found.tabs", "found.TAB"])
def test_it_loads_again(path):
    seqframe.write(FOUND, path)
    assert list(seqframe.load(path)) == list(FOUND)
    assert list(seqframe.count(path, [["a"]]).counts) == [1, 0, 0]
    assert "a -> b" in CliRunner().invoke(main, ["show", path]).stdout


def test_it_takes_no_built_in_suffix(tmp_path):
    seqframe.write(FOUND, "found.txt")
    assert (tmp_path / "found.txt").read_text().startswith("count  support  pattern")


def test_damage_is_the_file_s_fault_and_a_wrong_type_the_plugin_s(tmp_path):
    (tmp_path / "found.tab").write_text("many\t<a>\n")
    with pytest.raises(seqframe.InputError, match=r"damaged.*\.tabs"):
        seqframe.load("found.tab")
    with pytest.raises(PluginError, match="'to-careless' returned from read_patterns list"):
        seqframe.load("found.tab", "careless")


@pytest.mark.parametrize(("format", "warned"), [("tabs", True), ("careless", False)])
def test_it_declares_whether_it_says_partial(caplog, format, warned):
    seqframe.write(attrs.evolve(FOUND, partial=True), f"found.{format}")
    assert ("cannot say" in caplog.text) == warned


@pytest.mark.parametrize("module", [output, loading])
def test_the_docstrings_examples_run(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed
