"""Third parties' packages: what installing one does, `new-plugin`, and the two shipped here."""

import ast
import runpy
import tomllib

import pytest
from click.testing import CliRunner
from installing import site
from support import CASES, ROOT, listed, mine_case

import seqframe
from seqframe import cli
from seqframe.testing import check
from seqframe.toolbox.scaffold import KINDS

SPAM = ROOT / "plugins/seqframe-spam"
UTILITY = ROOT / "plugins/seqframe-utility"
DATA = [["a", ("b", "c"), "a"], ["a", "c", "b"], ["b", "c"]]
DROP_ALL = """
import seqframe
class Part(seqframe.Pruner):
    def keeps(self):
        return False
"""


@pytest.fixture
def install(tmp_path):
    with site(tmp_path / "site") as install:
        yield install


def package(folder, name, source):
    folder.mkdir()
    (folder / f"{folder.name}.py").write_text(source)
    (folder / "pyproject.toml").write_text(
        f'[project]\nname = "{folder.name}"\nversion = "1.0"\n'
        f'entry-points.seqframe.{name} = "{folder.name}:Part"\n'
    )
    return folder


def command(*words):
    return CliRunner().invoke(cli.main, list(map(str, words)), catch_exceptions=False)


def test_installing_changes_nothing_until_the_plugin_is_named(tmp_path, install):
    before = listed(seqframe.mine(DATA, 2)), seqframe.explain(DATA, 2)
    install(package(tmp_path / "dropper", "drop-all", DROP_ALL))
    assert (listed(seqframe.mine(DATA, 2)), seqframe.explain(DATA, 2)) == before
    assert before[0] and not listed(seqframe.mine(DATA, 2, use=["drop-all"]))


@pytest.mark.parametrize("source", ["import no_such_module", "def (", "raise SystemExit(3)", ""])
def test_a_broken_plugin_harms_only_those_who_name_it(tmp_path, install, source):
    before = listed(seqframe.mine(DATA, 2))
    install(package(tmp_path / "wreck", "broken", source))
    assert listed(seqframe.mine(DATA, 2)) == before
    listing = command("plugins")
    assert listing.exit_code == 0 and "broken" in listing.output and "gsp" in listing.output
    with pytest.raises(seqframe.PluginError, match=r"'broken' of wreck failed to load"):
        seqframe.mine(DATA, 2, use=["broken"])


def test_a_name_clash_names_both_packages(tmp_path, install):
    install(package(tmp_path / "first", "twin", DROP_ALL))
    install(package(tmp_path / "second", "twin", DROP_ALL))
    assert len(seqframe.mine(DATA, 2))
    with pytest.raises(seqframe.PluginError, match=r"first and second both provide"):
        seqframe.mine(DATA, 2, use=["twin"])


@pytest.mark.filterwarnings("error::seqframe.testing.ConformanceWarning")
@pytest.mark.parametrize("kind", KINDS)
def test_a_new_plugin_passes_its_own_test(kind, tmp_path, install, monkeypatch):
    monkeypatch.setitem(check.__kwdefaults__, "questions", 20)  # .ci/packaging asks them all
    assert command("new-plugin", "my-part", "--kind", kind, "--directory", tmp_path).exit_code == 0
    folder = tmp_path / "seqframe-my-part"
    install(folder)
    runpy.run_path(folder / "tests/test_seqframe_my_part.py")["test_conforms"]()


@pytest.mark.parametrize(
    "name", ["../up", "My Part", 'a"b', "7up", "a-", "a\n", "", "gsp", "plugins"]
)
def test_new_plugin_refuses_a_bad_or_taken_name(name, tmp_path):
    with pytest.raises(seqframe.OptionError, match="name"):
        seqframe.new_plugin(name, directory=tmp_path / "here")
    assert not list(tmp_path.iterdir())


def test_new_plugin_never_overwrites(tmp_path):
    readme = seqframe.new_plugin("mine", directory=tmp_path) / "README.md"
    readme.write_text("edited")
    result = command("new-plugin", "mine", "--directory", tmp_path)
    assert result.exit_code == 1 and "File exists" in result.output
    assert readme.read_text() == "edited"


def test_a_new_plugin_may_be_named_like_a_keyword(tmp_path, install):
    install(seqframe.new_plugin("none", directory=tmp_path))
    assert len(seqframe.mine(DATA, 1, use=["none:limit=1"])) == 4


def test_no_package_makes_pip_look_for_seqframe(tmp_path):
    for folder in SPAM, UTILITY, seqframe.new_plugin("mine", directory=tmp_path):
        project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        assert not [each for each in project["dependencies"] if "seqframe" in each]


def test_spam_uses_only_public_names():
    public = {"seqframe", "seqframe.arrays", "seqframe.jit", "seqframe.reach", "seqframe_spam"}
    nodes = [
        n for path in SPAM.glob("seqframe_spam/*.py") for n in ast.walk(ast.parse(path.read_text()))
    ]
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    modules = {node.module for node in imports if not node.module.startswith("seqframe_spam.")}
    assert {module for module in modules if module.startswith("seqframe")} == public
    names = [alias.name for node in imports for alias in node.names]
    names += [node.attr for node in nodes if isinstance(node, ast.Attribute)]
    assert not [name for name in names if name.startswith("_")]


def test_spam_answers_the_worked_cases(install):
    install(SPAM)
    for case in list(CASES.values())[:31]:
        mine_case(case, algorithm="cm-spam")
