"""Notation, the output formats, and reading them back."""

import csv
import io
import json
import zipfile

import attrs
import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DATA_FOLDER, listed

import seqframe
from seqframe import JOIN, InputError, OptionError, Patterns
from seqframe.cli import main
from seqframe.database import item_order
from seqframe.notation import ARROWS, BRACKETS, parse, show
from seqframe_plugins.formats.output.table import TableFormat

SAVED = DATA_FOLDER / "version1" / "result.seqframe"
SEQUENCES = [["a", ("b", "c")], ["a", ("b", "c"), 7], ["a", "d e"], ["d e", 7]]
LOADABLE = ["csv", "jsonl", "parquet", "seqframe"]
AWKWARD = [
    7, "7", -1.5, 1e22, 1e-7, 2**70, "007", "1e999", "-", "a-", "a -> b", "a  b", " a", "", "NA",
    "=1+1", '"', "\\", "(a", "a,b;c", "\x1b[2J", "\x7f\x9b", "a\nb", "\u202e", "é", "😀", "7 up",
]  # fmt: skip
names = st.one_of(
    st.sampled_from(AWKWARD),
    st.text('ae1-+>()<", .\\→\t', max_size=4),
    st.text(max_size=3),
    st.integers(),
    st.floats(allow_nan=False, allow_infinity=False),
)
elements = st.sets(names, min_size=1, max_size=3).map(lambda e: tuple(sorted(e, key=item_order)))
patterns = st.lists(elements, min_size=1, max_size=3).map(tuple)


def counted(given, baseline=97):
    found = Patterns.from_elements(given)
    return attrs.evolve(found, counts=np.arange(len(found), 0, -1), baseline=baseline)


@pytest.fixture(scope="module")
def result():
    return seqframe.mine(SEQUENCES, 2, max_gap=1)


@settings(max_examples=150)
@given(patterns)
def test_a_printed_pattern_parses_back(pattern):
    for style in BRACKETS, ARROWS:
        text = style.show(pattern)
        assert text.isprintable()
        assert repr(parse(text)) == repr(pattern)


@pytest.mark.parametrize(
    "text", ["<a (c b)>", "a->(b+c)", " a → b + c ", "a -> (b, c)", '<"a" -> (b c b)>']
)
def test_spellings_of_one_pattern(text):
    assert show(parse(text)) == "<a (b c)>"


@pytest.mark.parametrize("text", ["", "<>", "a ->", "<a (b>", "(a (b))", "a, b", '"a', '"\\x"'])
def test_text_that_is_no_pattern(text):
    with pytest.raises(InputError, match="is not a pattern"):
        parse(text)


@pytest.mark.parametrize(
    ("format", "header", "line"),
    [
        ("table", 1, "    2    50.0%  a -> (b + c)"),
        ("csv", 1, '"<a (b c)>",2,0.5'),
        ("jsonl", 0, '{"pattern": [["a"], ["b", "c"]], "count": 2, "support": 0.5}'),
        ("spmf", 0, "a -1 b c -1 #SUP: 2"),
    ],
)
def test_text_formats(result, capfd, format, header, line):
    seqframe.write(result, format=format)
    lines = capfd.readouterr().out.splitlines()
    assert (len(lines), lines[-1]) == (header + len(result), line)


def test_frames(result):
    assert result.to_frame().row(-1) == ("<a (b c)>", 2, 0.5)
    assert counted([[1, (2, 3)]], None).to_frame(nested=True).rows() == [([[1], [2, 3]], 1, None)]
    for nested in False, True:
        assert result[:0].to_frame(nested=nested).shape == (0, 3)


@pytest.mark.parametrize("suffix", LOADABLE)
@settings(max_examples=15)
@given(st.lists(patterns, max_size=4), st.sampled_from([None, 97]))
def test_output_reads_back_the_same(tmp_path_factory, suffix, given, baseline):
    written, path = counted(given, baseline), tmp_path_factory.getbasetemp() / f"out.{suffix}"
    seqframe.write(written, path)
    assert list(seqframe.load(path)) == list(written)


@pytest.mark.parametrize("suffix", LOADABLE)
def test_several_batches(tmp_path, suffix):
    given = [["x"] * 5000, *([n, (n + 1, "y"), *AWKWARD[n % 9 :: 9]] for n in range(600))]
    written, path = counted(given, 1000), tmp_path / f"out.{suffix}"
    seqframe.write(iter([written[:0], written[:400], written[400:]]), path)
    assert list(seqframe.load(path)) == list(written)


@pytest.mark.parametrize("suffix", LOADABLE)
def test_no_batch_at_all(tmp_path, suffix):
    seqframe.write([], tmp_path / f"out.{suffix}")
    assert len(seqframe.load(tmp_path / f"out.{suffix}")) == 0


def test_patterns_longer_than_a_slice(capfd):
    starts = np.array([0, 1, 140_001, 280_001])
    long = Patterns.from_steps(("x",), starts, np.zeros(starts[-1]), np.array([3, 2, 1]), None)
    seqframe.write(long, format="spmf")
    expected = [f"{'x -1 ' * size}#SUP: {3 - row}" for row, size in enumerate(np.diff(starts))]
    assert capfd.readouterr().out.splitlines() == expected


def test_other_programs_read_the_output(tmp_path):
    written = counted([[name] for name in AWKWARD])
    for suffix in "csv", "jsonl":
        seqframe.write(written, tmp_path / f"out.{suffix}")
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8") as file:
        assert [row[0] for row in csv.reader(file)][1:] == [show([[name]]) for name in AWKWARD]
    lines = (tmp_path / "out.jsonl").read_text("utf-8").splitlines()
    assert [json.loads(line)["pattern"] for line in lines] == [[[name]] for name in AWKWARD]
    seqframe.write(counted([[1, (2, 3)]]), tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet")["pattern"].to_list() == [[[1], [2, 3]]]


def test_spmf_refuses_its_separator_as_an_item():
    with pytest.raises(InputError, match="-1"):
        seqframe.write(counted([[-1]]), format="spmf")


def test_a_terminal_gets_the_first_30_and_the_total():
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    many = counted([[f"\x1b[{n}m"] for n in range(45)])
    TableFormat().write_patterns([many[:20], many[20:]], screen := Terminal())
    lines = screen.getvalue().decode().splitlines()
    assert len(lines) == 33 and lines[-1].startswith("The first 30 of 45 patterns")
    assert all(line.isprintable() for line in lines)


def test_unknown_formats(result, tmp_path):
    with pytest.raises(OptionError, match="Did you mean 'jsonl'"):
        seqframe.write(result, tmp_path / "out.json")
    with pytest.raises(OptionError, match="no format 'xml'"):
        seqframe.write(result, format="xml")


@pytest.mark.parametrize("suffix", ["seqframe", "parquet"])
def test_a_saved_result_carries_its_configuration(result, tmp_path, suffix):
    seqframe.write(result, tmp_path / f"out.{suffix}")
    loaded = seqframe.load(tmp_path / f"out.{suffix}")
    assert (loaded.config, loaded.baseline) == (result.config, 4)
    assert listed(seqframe.Engine.from_config(loaded.config).mine(SEQUENCES)) == listed(result)


def test_version_1_opens():
    loaded = seqframe.load(SAVED)
    assert (len(loaded), loaded.baseline) == (9, 4)
    assert listed(loaded)[-1] == ((("a",), ("b", "c")), 2)
    assert seqframe.count(loaded[-1:], [["a", "x", ("b", "c")]]).counts.tolist() == [0]  # max_gap


def altered(path, member, change):
    with zipfile.ZipFile(SAVED) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(
                name, change(source.read(name)) if name == member else source.read(name)
            )
    return path


def test_a_newer_version_is_refused(tmp_path):
    newer = altered(tmp_path / "new.seqframe", "header.json", lambda _: '{"version": 3}')
    with pytest.raises(InputError, match=r"version 3.*Upgrade"):
        seqframe.load(newer)


@pytest.mark.parametrize(
    ("member", "first"),
    [("parent", 0), ("parent", -2), ("step", 99), ("step", -1), ("step", JOIN), ("nodes", 999)],
)
def test_malformed_arrays_never_reach_a_kernel(tmp_path, member, first):
    path = altered(tmp_path / "bad", f"0/{member}", lambda old: np.int32(first).tobytes() + old[4:])
    with pytest.raises(InputError, match="do not fit together"):
        seqframe.load(path)


@pytest.mark.parametrize("suffix", LOADABLE)
def test_a_damaged_file_loads_or_is_refused(result, tmp_path, suffix):
    seqframe.write(result, path := tmp_path / f"out.{suffix}")
    good, random, refused = path.read_bytes(), np.random.default_rng(0), 0
    for place in random.integers(len(good), size=30).tolist():
        rest = random.bytes(1) + good[place + 1 :] if place % 3 else b""
        path.write_bytes(good[:place] + rest)
        try:
            list(seqframe.load(path))
        except InputError:
            refused += 1
    assert refused


def test_show_prints_and_converts(tmp_path):
    def show(*arguments):
        return CliRunner().invoke(main, ["show", *map(str, arguments)])

    assert show(SAVED, "--top", 1, "--to", "spmf").stdout == "a -1 #SUP: 3\n"
    assert "[parts.max-gap]" in show(SAVED, "--config").stdout
    assert show(SAVED, "-o", tmp_path / "out.csv").exit_code == 0
    assert show(tmp_path / "out.csv").stdout == show(SAVED).stdout
    assert "would be lost" in show(tmp_path / "out.csv", "-o", tmp_path / "out.csv").stderr
    assert "no such file" in show(tmp_path / "absent.seqframe").stderr
