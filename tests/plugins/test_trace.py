"""Traces reproduce the worked examples of the sources."""

import pytest
from click.testing import CliRunner
from support import CASES, mine_case

import seqframe
from seqframe import Database, InputError, cli, hookimpl
from seqframe.notation import parse, show
from seqframe.testing.oracle import contains
from seqframe_plugins.shared.vertical import id_lists

FOUR = CASES["four-sequences"]


def traced(case, algorithm, **keywords):
    return mine_case(case, algorithm=algorithm, trace=True, threads=1, **keywords).extras["trace"]


def of_size(trace, size):
    return [each for each in trace if sum(map(len, each.elements)) == size]


def gsp_on(patterns, **timing):
    """GSP's trace when these patterns are the sequences, and all that occurs is frequent."""
    sequences = [list(parse(pattern)) for pattern in patterns]
    return seqframe.mine(sequences, 1, algorithm="gsp", trace=True, **timing).extras["trace"]


def test_gsp_makes_51_pairs():
    trace = traced(FOUR, "gsp")
    assert len(of_size(trace, 2)) == 51
    assert (trace["<g>"].count, trace["<g>"].fate) == (1, "infrequent")
    assert (trace["<a b>"].count, trace["<a b>"].fate) == (4, "frequent")


def test_gsp_joins_on_the_overlap():
    trace = gsp_on(["<(1 2) 3>", "<2 (3 4)>", "<2 3 5>"])
    assert {show(each.elements) for each in of_size(trace, 4)} == {"<(1 2) (3 4)>", "<(1 2) 3 5>"}


CONTIGUOUS = ["<1 (2 3) 4>", "<(2 3) 4 5>", "<1 2 4 5>", "<1 3 4 5>"]


def test_under_max_gap_gsp_checks_the_contiguous_subsequences_only():
    candidate = "<1 (2 3) 4 5>"
    trace = gsp_on(CONTIGUOUS, max_gap=1)
    assert trace[candidate].count == 0  # it was counted
    assert gsp_on(CONTIGUOUS)[candidate].fate == "pruned by apriori"  # for `<1 (2 3) 5>`
    for absent in CONTIGUOUS:
        trace = gsp_on([each for each in CONTIGUOUS if each != absent], max_gap=1)
        assert all(each.count is None for each in trace if each.elements == parse(candidate))


def test_spades_id_lists():
    trace = traced(FOUR, "spade")
    assert trace.id_list("<a b>") == [(1, 1, 2), (2, 1, 3), (3, 2, 5), (4, 3, 5)]
    assert trace.id_list("<a b a>") == [(1, 1, 2, 3), (2, 1, 3, 4)]


def test_the_index_holds_the_id_lists_that_the_trace_shows():
    held = {}

    class Reader:
        @hookimpl
        def observe_outcome(self, run, outcome):
            counted, database = outcome.counted, run.database
            lists = counted.prefix_state(run, id_lists)
            for pattern, low, high in zip(counted.prefixes, lists.low, lists.high, strict=True):
                events = lists.entries[low:high]
                sids = database.sequence_of[events]
                eids = events - database.sequence_starts[sids]
                held[pattern] = list(zip((sids + 1).tolist(), (eids + 1).tolist(), strict=True))

    trace = traced(FOUR, "spade", use=[Reader()])
    del held[()]
    assert parse("<a b a>") in held
    for pattern, pairs in held.items():
        assert pairs == [(row[0], row[-1]) for row in trace.id_list(pattern)]


def test_prefixspans_projection_and_extensions():
    trace = traced(FOUR, "prefixspan")
    assert list(map(show, trace.projected("<a>"))) == [
        "<(a b c) (a c) d (c f)>",
        "<(_ d) c (b c) (a e)>",
        "<(_ b) (d f) c b>",
        "<(_ f) c b c>",
    ]
    grown = {show(each.elements) for each in of_size(trace, 2) if each.elements[0][0] == "a"}
    assert grown == {"<a a>", "<a b>", "<(a b)>", "<a c>", "<a d>", "<a f>"}


def test_camls_flags_and_prunes():
    found = mine_case(CASES["camls"], algorithm="camls", trace=True, non_generators=True)
    trace, flagged = found.extras["trace"], found.extras["non-generators"]
    assert len(found) == 14
    assert set(map(show, flagged)) == {
        "<a b>", "<a d>", "<a (b d)>", "<c c>", "<c (c d)>", "<d c>", "<d d>", "<d (c d)>",
        "<(c d) c>", "<(c d) d>", "<(c d) (c d)>",
    }  # fmt: skip
    assert {each.elements for each in trace if "non-generator" in each.fate} == set(flagged)
    assert trace["<a a>"].fate == "infrequent"
    assert trace["<a (a c)>"].fate == "pruned by pruned-list"
    assert trace["<a c b>"].count == 2
    assert "11 non-generators" in str(flagged)


def test_the_pruned_list_drops_exactly_what_contains_a_listed_pattern():
    listed = []
    for each in traced(FOUR, "camls"):
        same = [other for other in listed if len(other) == len(each.elements)]
        assert (each.count is None) == any(contains(each.elements, other) for other in same)
        if each.fate == "infrequent":
            listed.append(each.elements)


def test_camls_pushes_intra_event_constraints_into_its_first_phase():
    database = Database.from_timelines(CASES["camls"]["database"])
    found = seqframe.mine(database, 2, algorithm="camls", singletons=[["c", "d"]], trace=True)
    both = [each for each in found.extras["trace"] if {"c", "d"} <= set(each.elements[-1])]
    assert both
    assert all(len(each.elements) == 1 and each.count is None for each in both)


@pytest.mark.parametrize(
    ("detail", "line"),
    [("none", "<a b> 2 frequent"), ("id-lists", "1:1,2 2:1,3"), ("projections", "<b c> <c b>")],
)
def test_the_command_prints_the_trace(detail, line, tmp_path):
    rows = ["sequence,time,item", "1,1,a", "1,2,b", "1,3,c", "2,1,a", "2,2,c", "2,3,b"]
    (tmp_path / "log.csv").write_text("\n".join(rows))
    arguments = ["mine", str(tmp_path / "log.csv"), "--min-support", "2"]
    result = CliRunner().invoke(cli.main, [*arguments, "--use", f"trace:detail={detail}"])
    assert line.split() in [each.split() for each in result.output.splitlines()]


def test_what_is_too_big_to_follow_is_refused():
    with pytest.raises(InputError, match="at most 1,000 items"):
        seqframe.mine([["a"]] * 1001, 2, trace=True)
    with pytest.raises(InputError, match="passed 20,000 candidates"):
        seqframe.mine([list(range(20))], 1, trace=True)
    with pytest.raises(InputError, match="up to 16 events"):
        seqframe.mine([["a"] * 17], 1, use=["trace:detail=id-lists"])


def test_a_trace_shows_weighted_counts_as_the_result_does():
    found = seqframe.mine([["a"], ["a", "b"]], "10%", weight=[0.5, 1], trace=True)
    assert found.extras["trace"]["<a>"].count == found[0].count == 1.5
