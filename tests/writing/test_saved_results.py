"""A result remembers what it is, every stored version opens, and damage shows."""

import json
import shutil
from pathlib import Path

import attrs
import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DATA_FOLDER, ROOT, in_order, listed

import seqframe
from seqframe import InputError, OptionError, Patterns, Stopped
from seqframe.cli import main
from seqframe.toolbox.views import report

DATA = DATA_FOLDER
SHOP = ROOT / "examples" / "shop.csv"
SEQUENCES = [["a", ("b", "c")], ["a", ("b", "c"), 7], ["a", "d e"], ["d e", 7]]
STORED = ["<a>", "<7>", "<b>", "<c>", '<"d e">', "<a b>", "<a c>", "<(b c)>", "<a (b c)>"]
LOADABLE = ["csv", "jsonl", "parquet", "seqframe"]
DESCRIBED = ["parquet", "seqframe"]


def run(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)


def assert_stored(patterns):
    assert [*map(str, patterns)] == STORED
    assert (patterns.counts.tolist(), patterns.baseline) == ([3] + [2] * 8, 4)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("suffix", LOADABLE)
@pytest.mark.parametrize("name", ["result", "unordered"])
def test_version_1_results_open_in_order(name, suffix):
    loaded = seqframe.load(DATA / "version1" / f"{name}.{suffix}")
    assert_stored(loaded)
    assert not loaded.partial
    if suffix in DESCRIBED:
        assert (loaded.config["parts"]["max-gap"], loaded.ties) == ({"limit": 1}, "together")


def test_version_1_configurations_and_bins_open():
    saved = seqframe.load(DATA / "version1" / "taxonomy.seqframe")
    assert "<a letter>" in map(str, saved)
    assert list(seqframe.count(saved, SEQUENCES)) == list(saved)
    assert list(seqframe.mine(SEQUENCES, config=DATA / "version1" / "config.toml")) == list(saved)
    bins = seqframe.Discretiser.load(DATA / "version1" / "bins.json")
    readings = pl.DataFrame({"time": [1, 2], "AAPL": [10.4, 10.5]})
    assert bins.transform(readings)["item"].to_list() == ["AAPL=low", "AAPL=high"]


def test_a_recorded_path_still_applies_but_stays_out_of_the_report(tmp_path, caplog):
    (taxonomy := tmp_path / "kinds.csv").write_text("child,parent\nb,letter\n")
    config = {"parts": {"taxonomy": {"pairs": str(taxonomy), "levels": []}, "cobj": {}}}
    old = attrs.evolve(Patterns.from_elements(["letter"]), config=config)
    assert seqframe.count(old, SEQUENCES).counts.tolist() == [2]
    assert "only the path" in caplog.text
    seqframe.report(old, "page.html")
    assert str(tmp_path) not in Path("page.html").read_text("utf-8")


@pytest.mark.parametrize("suffix", DESCRIBED)
@pytest.mark.parametrize("name", ["result", "stopped"])
def test_version_2_opens(name, suffix):
    loaded = seqframe.load(DATA / "version2" / f"{name}.{suffix}")
    assert_stored(loaded)
    assert (loaded.ties, loaded.partial) == ("order", name == "stopped")
    assert loaded.config["parts"]["max-gap"] == {"limit": 1}


def test_a_partial_result_says_so_in_memory(caplog):
    with pytest.raises(Stopped) as stop:
        seqframe.mine(SHOP, 1, max_patterns=20)
    found = stop.value.partial
    for each in found, found[:5], found[found.counts > 1], seqframe.count(found, SHOP):
        assert each.partial and "partial" in repr(each) and "partial" in each._repr_html_()
    caplog.clear()
    seqframe.rules(found, SHOP)
    assert caplog.text.count("partial") == 1
    seqframe.write(found, "out.csv")
    assert "out.csv.partial" in caplog.text
    assert "partial" not in repr(seqframe.mine(SHOP, 3))


@pytest.mark.parametrize("suffix", LOADABLE)
@pytest.mark.parametrize("flags", [[], ["--unordered"], ["--unordered", "--closed"]])
def test_a_partial_file_says_so(suffix, flags):
    run("mine", SHOP, "--min-support", 1, "--max-patterns", 9, "-o", f"out.{suffix}", *flags)
    path = f"out.{suffix}.partial"
    if suffix in DESCRIBED:
        path = shutil.move(path, f"renamed.{suffix}")
    assert seqframe.load(path).partial
    shown = run("show", path, "--report", "page.html")
    for text in shown.output, Path("page.html").read_text("utf-8"):
        assert text.count("is partial") == 1
    assert "is partial" in run("show", path, "--to", "csv").stderr
    assert "pass as whole" in run("show", path, "-o", "whole.csv").stderr
    assert run("show", path, "-o", "part.csv.partial").exit_code == 0


def test_the_batches_of_a_stopped_stream_are_saved_as_partial():
    batches = []
    with pytest.raises(Stopped):
        for batch in seqframe.stream(SHOP, 1, max_patterns=20):
            batches.append(batch)
    seqframe.write(batches, "out.seqframe")
    loaded = seqframe.load("out.seqframe")
    assert (len(loaded), loaded.partial) == (20, True)


@pytest.mark.parametrize("suffix", DESCRIBED)
def test_a_stop_before_the_first_batch_is_partial(suffix):
    def batches():
        raise Stopped
        yield

    with pytest.raises(Stopped):
        seqframe.write(batches(), f"out.{suffix}")
    assert seqframe.load(shutil.move(f"out.{suffix}.partial", f"renamed.{suffix}")).partial


element = st.sets(st.sampled_from("abc"), min_size=1).map(sorted).map(tuple)


@settings(max_examples=50)
@given(st.dictionaries(st.lists(element, min_size=1, max_size=3).map(tuple), st.integers(1, 3)))
def test_any_patterns_can_be_put_in_order(counts):
    mixed = attrs.evolve(Patterns.from_elements(counts), counts=np.array([*counts.values()], int))
    ordered = mixed.in_order()
    for each in ordered, ordered[::-1], ordered[np.roll(np.arange(len(counts)), 1)]:
        assert listed(each.in_order()) == in_order(counts)


@pytest.mark.parametrize("suffix", LOADABLE)
def test_the_top_of_an_unordered_file(suffix):
    run("mine", SHOP, "--min-support", 1, "--unordered", "-o", f"out.{suffix}")
    top = run("mine", SHOP, "--min-support", 1, "--top-k", 3).stdout
    assert run("show", f"out.{suffix}", "--top", 3).stdout == top


def test_a_report_keeps_the_top_of_a_stream(monkeypatch):
    monkeypatch.setattr(report, "IN_A_REPORT", 12)
    found = seqframe.mine(SHOP, 1)
    batches = np.array_split(np.random.default_rng(0).permutation(len(found)), 9)
    seqframe.report(found, "ordered.html")
    seqframe.report((found[rows] for rows in batches), "shuffled.html")
    assert Path("shuffled.html").read_bytes() == Path("ordered.html").read_bytes()


@pytest.mark.parametrize("suffix", DESCRIBED)
def test_a_result_holds_its_taxonomy_and_values(tmp_path, suffix):
    Path("kinds.csv").write_text("b,letter\nc,letter\nz,letter\n")
    Path("prices.csv").write_text("item,value\n7,1\na,0.1\nb,2\nc,3\nd e,1\nletter,0.2\n")
    Path("own.py").write_text("accept = bool\n")
    found = seqframe.mine(
        SEQUENCES, 2, taxonomy="kinds.csv", values=tmp_path / "prices.csv", aggregate="sum<=0.3",
        where=f"{tmp_path / 'own.py'}:accept",
    )  # fmt: skip
    seqframe.write(found, path := f"out.{suffix}")
    Path("kinds.csv").write_text("child,parent\na,letter\n")
    Path("prices.csv").unlink()
    assert "<a letter>" in map(str, found)
    for each in found, seqframe.load(path):
        assert list(seqframe.count(each, SEQUENCES)) == list(found)
        assert seqframe.count(each[-1:], [["a", "z"]]).counts.tolist() == [1]
        assert list(seqframe.mine(SEQUENCES, config=each.config)) == list(found)
        assert tmp_path.name not in json.dumps(each.config)


def test_a_path_outside_the_working_directory_is_not_recorded(tmp_path, monkeypatch):
    Path("own.py").write_text("accept = bool\n")
    monkeypatch.chdir(DATA)
    page = str(tmp_path / "own.py")  # an item that looks like a path
    found = seqframe.mine([[page]], 1, where=f"{page}:accept", contains=page)
    assert found.config["parts"]["where"] == {"unwritten": ["function"]}
    assert found.config["parts"]["contains"] == {"items": [page]}
    with pytest.raises(OptionError, match="function of where"):
        seqframe.Engine.from_config(found.config)


def test_a_saved_configuration_keeps_the_path(tmp_path):
    Path("kinds.csv").write_text("child,parent\nlaptop,device\n")
    run("mine", SHOP, "--min-support", 3, "--taxonomy", "kinds.csv", "--save-config", "run.toml")
    engine = seqframe.Engine.from_config("run.toml")
    assert engine.parts[0].plugin.pairs == str(tmp_path / "kinds.csv")


@pytest.mark.parametrize("suffix", DESCRIBED)
def test_a_result_remembers_its_ties(suffix):
    Path("log.csv").write_text("case,time,item\n1,1,b\n1,1,a\n2,1,b\n2,1,a\n")
    run("mine", "log.csv", "--min-support", 2, "--ties", "order", "-o", path := f"out.{suffix}")
    assert run("match", path, "log.csv", "--count").stdout == run("show", path).stdout
    assert "0.0%  b -> a" in run("match", path, "log.csv", "--count", "--ties", "together").stdout
    assert "--ties order" in run("show", path, "--config").stdout
    assert seqframe.count(path, "log.csv").counts.tolist() == [2, 2, 2]
    assert seqframe.count(path, "log.csv", ties="together").counts.tolist() == [2, 2, 0]
    assert seqframe.rules(path, "log.csv")["ends"].to_list() == [2]
    assert seqframe.contrast(path, "log.csv", ["x", "y"])["count_x"].to_list() == [1, 1, 1]


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_a_file_that_is_cut_inside_a_row_is_refused(suffix):
    whole = (DATA / "version1" / f"result.{suffix}").read_bytes()
    for size in range(whole.rindex(b"\n", 0, -1) + 2, len(whole)):
        Path(f"cut.{suffix}").write_bytes(whole[:size])
        with pytest.raises(InputError, match="ends inside a row"):
            seqframe.load(f"cut.{suffix}")


@pytest.mark.parametrize("suffix", DESCRIBED)
def test_a_flipped_bit_never_changes_a_result(suffix, capfd):
    good = seqframe.load(DATA / "version2" / f"stopped.{suffix}")
    whole = (DATA / "version2" / f"stopped.{suffix}").read_bytes()
    for place in range(len(whole)):
        damaged = bytearray(whole)
        damaged[place] ^= 1 << place % 8
        Path(f"bad.{suffix}").write_bytes(damaged)
        try:
            loaded = seqframe.load(f"bad.{suffix}")
        except InputError:
            continue
        assert (list(loaded), loaded.config, loaded.partial) == (list(good), good.config, True)
    assert "panic" not in capfd.readouterr().err


def test_a_streamed_file_shares_its_prefixes():
    data = [["a", ("b", "c"), *"defghijkl"], [*"lkj", ("a", "c")]]
    found = seqframe.mine(data, 1)
    seqframe.write(seqframe.stream(data, 1), "out.seqframe")
    assert Path("out.seqframe").stat().st_size < 25 * len(found)
    assert list(seqframe.load("out.seqframe")) == list(found)
