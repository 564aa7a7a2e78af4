import re

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, database_of, databases, in_order, listed, tied_databases, timings

import seqframe
from seqframe import OptionError
from seqframe.cli import main
from seqframe.testing import oracle

ALGORITHMS = ["gsp", "spade", "prefixspan", "camls", "lapin", "packed", "auto"]
# Each element of an expression, and the same for Python's `re` over text such as "a;bc;".
ELEMENTS = {
    "a": "a;",
    "b": "b;",
    '"c"': "c;",
    ".": "[abc]+;",
    "(glob:[ab])": "[ab];",
    "b + a": "ab;",
    "(b + .)": "(?:ab|bc|abc);",
    "(glob:[ab] + glob:[ac])": "(?:ab|ac|bc);",
    ". + .": "[abc]{2,};",
}


def expressions(then):
    def larger(smaller):
        pairs = st.tuples(smaller, smaller)
        repeats = st.sampled_from(["*", "?", "{2}", "{1,}", "{2,}", "{0,2}"])
        return (
            pairs.map(lambda p: (p[0][0] + then + p[1][0], p[0][1] + p[1][1]))
            | pairs.map(lambda p: (f"({p[0][0]} | {p[1][0]})", f"(?:{p[0][1]}|{p[1][1]})"))
            | st.builds(lambda p, r: (f"({p[0]}){r}", f"(?:{p[1]}){r}"), smaller, repeats)
        )

    return st.recursive(st.sampled_from(list(ELEMENTS.items())), larger, max_leaves=5)


def matching(answer, regex):
    def text(pattern):
        return "".join("".join(element) + ";" for element in pattern)

    return {pattern: n for pattern, n in answer.items() if re.fullmatch(regex, text(pattern))}


def found_in(data, expression):
    return [str(pattern) for pattern in seqframe.mine(data, 1, matches=expression)]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@settings(max_examples=settings().max_examples // 5)
@given(
    databases(events=4) | tied_databases(events=4),
    expressions(" -> ") | expressions(" "),
    st.sampled_from(oracle.SCHEMES),
    timings(),
    st.integers(1, 2),
)
def test_matches_as_the_oracle(algorithm, timelines, expression, scheme, timing, least):
    timelines = [*timelines, [(0, ["a", "b"]), (1, ["c"]), (2, ["a"])]]
    timing = {"max_span": 4, **timing} if scheme == "cwin" else timing
    full = oracle.mine(timelines, least, oracle.Timing(**timing), scheme)
    question = {"matches": expression[0], "algorithm": algorithm, "counting": scheme, **timing}
    found = seqframe.mine(database_of(timelines), least, **question, time_limit=60)
    assert listed(found) == in_order(matching(full, expression[1]))


EVERY_SHORT_PATTERN = [[("a", "b", "c")] * 3, ["a", "b"] * 3, list("cabcab")]


@settings(max_examples=settings().max_examples // 2)
@given(expressions(" "))
def test_the_automaton_accepts_what_re_does(expression):
    full = dict(listed(seqframe.mine(EVERY_SHORT_PATTERN, 1)))
    found = seqframe.mine(EVERY_SHORT_PATTERN, 1, matches=expression[0])
    assert listed(found) == in_order(matching(full, expression[1]))


@pytest.mark.parametrize("algorithm", ["auto", "prefixspan", "spade", "camls"])
def test_a_prefix_that_cannot_match_is_not_grown(algorithm):
    data = [list(range(60))] * 3
    found = seqframe.mine(data, 2, matches="5 . (50 | 51)", algorithm=algorithm, time_limit=60)
    assert len(found) == 44 + 45
    assert found.statistics.total.counted < 10_000


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_items_that_it_does_not_name_are_excluded(algorithm):
    data = [list(range(60))] * 3
    found = seqframe.mine(data, 2, matches="(1 | 2 | 3)* 9", algorithm=algorithm, time_limit=60)
    assert len(found) == 8
    assert found.statistics.total.counted < 200


def test_names_are_spelt_as_in_patterns():
    data = [["log in", 'say "hi"', "a.html", 7, "x*", "."]]
    assert found_in(data, "log in -> a.html") == ['<"log in" a.html>']
    assert found_in(data, r'"log in" "say \"hi\"" 7') == [r'<"log in" "say \"hi\"" 7>']
    assert found_in(data, '"glob:log *" → "x*" → "."') == ['<"log in" x* .>']
    assert found_in(data, "glob:a* 7") == ["<a.html 7>"]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("milk -> bred", "character 9 .* Did you mean 'bread'"),
        ("green tea", "character 1 .* double quotes"),
        ("milk bread -> milk", "a blank is part of a name"),
        ("milk glob:x*", "character 6 .* holds no item"),
        ("", "an item is due"),
        ("milk ->", "character 8 .* an item is due"),
        ("milk (bread", "character 6 .* never closed"),
        ("milk) bread", r"character 5 .* \) is out of place"),
        ("milk+", "character 5 .* for one or more"),
        ("milk+ bread", "for one or more"),
        ("(milk | bread)+", "for one or more"),
        ("milk**", "character 6"),
        ("milk{3,2}", "too low"),
        ("milk{x}", "number of repeats"),
        ("<milk bread>", "leave out <"),
        ('"milk', "character 1"),
        (r'"mi\lk"', "backslash"),
        ("(milk{999999}){999999}", "more than 500 elements"),
        ("(" * 999, "nested"),
    ],
    ids=lambda text: text[:20],
)
def test_an_error_names_its_place(expression, message):
    with pytest.raises(OptionError, match=message):
        seqframe.mine([["milk", "bread", "green tea"]], 9, matches=expression)


def test_states_are_made_only_when_a_pattern_reaches_them(monkeypatch):
    from seqframe_plugins.constraints import automaton

    data, exponential = [list("ab" * 6)], ".* a .{40}"
    assert found_in(data, exponential) == []
    monkeypatch.setattr(automaton, "MAX_STATES", 20)
    with pytest.raises(OptionError, match="more than 20 states"):
        found_in(data, exponential)


def test_the_flags():
    columns = ["--sequence", "customer", "--time", "time", "--item", "item"]
    words = ["mine", str(ROOT / "examples/shop.csv"), *columns, "--min-support", "2", "--to", "csv"]
    plain, matched, minimal = (
        set(CliRunner().invoke(main, [*words, *flags]).stdout.splitlines()[1:])
        for flags in ([], ["--matches", "laptop -> ."], ["--minimal"])
    )
    assert matched and all("<laptop " in row for row in matched)
    assert set() < minimal < plain
