"""Selecting rows by an item."""

import pytest
from analysed import run

import seqframe
from seqframe import OptionError
from seqframe.notation import parse
from seqframe.results.selection import containing

NAMES = ["BEEF", "ROAST BEEF", "BEEFY", 7, "7", 77, -1.5, 1e22, 'a "BEEF" (b)', "<\\", "é\n", "a-"]
DATA = [[NAMES[0], name, NAMES[1:3]] for name in NAMES]


@pytest.fixture(scope="module")
def found():
    return seqframe.mine(DATA, 1)


def holds(text, name):
    return any(name in element for element in parse(text))


def test_names_are_exact(found):
    groups = [number % 2 for number in range(len(DATA))]
    frames = [found.to_frame(), seqframe.contrast(found, DATA, groups)]
    frames += [seqframe.match(found, DATA), seqframe.steps(found, DATA)]
    for name in NAMES:
        assert list(containing(found, name)) == [p for p in found if holds(str(p), name)] != []
        for frame in frames:
            expected = frame.filter([holds(text, name) for text in frame["pattern"]])
            assert containing(frame, name).equals(expected)


def test_a_rule_holds_its_prefix_and_its_outcome(found):
    rules = seqframe.rules(found, DATA).select("prefix", "outcome")
    assert containing(rules, 7).rows() == [
        row for row in rules.rows() if holds(row[0], 7) or holds(row[1], 7)
    ]
    assert containing(rules, 7, column="outcome").rows() == [("<BEEF>", "<7>")]


def test_several_items_and_wildcards(found):
    expected = ["<77 BEEFY>", '<77 (BEEFY "ROAST BEEF")>']
    some = found[[not str(pattern).startswith("<BEEF ") for pattern in found]]
    assert [*map(str, containing(some, "77", "glob:*FY"))] == expected
    assert containing(some.to_frame(), "77", "glob:*FY")["pattern"].to_list() == expected
    assert len(containing(found[:0], 7)) == len(containing(found[:0].to_frame(), 7)) == 0


def test_mistakes_are_named(found):
    for rows in found, found.to_frame():
        with pytest.raises(OptionError, match=r"no item 'BEFE'.*BEEF"):
            containing(rows, "BEFE")
        with pytest.raises(OptionError, match="column"):
            containing(rows, "BEEF", column="count")


def test_show_selects_before_it_takes_the_top(found, tmp_path):
    seqframe.write(found, tmp_path / "out.seqframe")
    shown = run("show", tmp_path / "out.seqframe", "--contains", 77, "--top", 1, "--to", "spmf")
    assert shown.stdout == "77 -1 #SUP: 1\n"
