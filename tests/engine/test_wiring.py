"""Pluggy's own features, and what the engine derives from parts' declarations."""

import numpy as np
import pytest
from support import listed

import seqframe
from seqframe import Closure, Counting, PluginError, Support, hookimpl

DATA = [list("abc"), list("abc"), list("ac")]


def test_specname_gives_a_plugin_two_answers_to_one_hook():
    class Twice:
        @hookimpl(specname="prune_candidates")
        def short(self, candidates):
            return candidates.lengths < 3

        @hookimpl(specname="prune_candidates")
        def no_b(self, run, candidates):
            return (candidates.items != run.database.code("b")).all(axis=1)

        @hookimpl(optionalhook=True)
        def a_later_hook(self):
            raise AssertionError

    assert [str(p) for p in seqframe.mine(DATA, 2, use=[Twice()])] == ["<a>", "<c>", "<a c>"]


def test_two_pruners_of_one_name_both_act():
    without_a = ("where", {"function": lambda p: ("a",) not in p, "kind": "anti-monotone"})
    without_b = ("where", {"function": lambda p: ("b",) not in p, "kind": "anti-monotone"})
    assert [str(p) for p in seqframe.mine(DATA, 2, use=[without_a, without_b])] == ["<c>"]


def wrapping(hook, change, **style):
    def method(self):
        if style:
            outcome = yield
            outcome.force_result(change(outcome.get_result()))
            return None
        return change((yield))

    marked = hookimpl(**(style or {"wrapper": True}))(method)
    return type("Wrapper", (), {hook: marked})()


MINING_HOOKS = [
    "rewrite_database", "limit_timing", "declare_counting", "choose_parts", "start_run",
    "begin_search", "generate_candidates", "find_extensions", "prune_candidates",
    "locate_occurrences", "list_holders", "count_support", "check_constraints", "observe_outcome",
    "condense_patterns",
]  # fmt: skip


@pytest.mark.parametrize("style", [{}, {"hookwrapper": True}], ids=str)
@pytest.mark.parametrize("hook", MINING_HOOKS)
def test_a_wrapper_sees_every_hook_and_takes_no_role(hook, style):
    seen = []
    wrapper = wrapping(hook, lambda result: seen.append(result) or result, **style)
    question = {"max_gap": 1, "maximal": True, "max_length": 3}
    found = seqframe.mine(DATA + DATA, 2, use=[wrapper], **question)
    assert listed(found) == listed(seqframe.mine(DATA + DATA, 2, **question))
    assert seen


def test_a_wrapper_may_change_a_result():
    def mined(hook, change, **keywords):
        return seqframe.mine(DATA, 2, use=[wrapping(hook, change)], **keywords)

    doubled = mined("count_support", lambda old: Support(2 * old.counts, 2 * old.bounds))
    assert doubled.counts[0] == 6
    assert len(mined("condense_patterns", lambda patterns: patterns[:1], closed=True)) == 1
    assert not len(mined("prune_candidates", lambda masks: [~masks[0]], max_length=1))
    with pytest.raises(PluginError, match="'Wrapper' returned from count_support str"):
        mined("count_support", lambda old: "many")


class Sequences:
    """Counts sequences, and declares a closure that max_gap breaks."""

    @hookimpl
    def declare_counting(self):
        return Counting(baseline=None, closure=Closure.ALL, needs="sequences")

    @hookimpl
    def count_support(self, occurrences):
        return Support(occurrences.sequences, occurrences.sequences)


@pytest.mark.parametrize("algorithm", ["gsp", "spade", "camls"])
def test_the_core_weakens_a_closure_under_max_gap(algorithm):
    found = seqframe.mine([list("abc")], 1, max_gap=1, counting=Sequences(), algorithm=algorithm)
    assert "<a b c>" in map(str, found)


def test_explain_says_what_replaced_a_part_of_the_recipe():
    text = seqframe.explain(DATA, 2, use=["level-join"])
    assert "generate_candidates  level-join\n" in text
    assert "auto: level-join runs in place of its prefix-growth" in text


@pytest.mark.parametrize("index", ["projection", "bitsets", "packed-suffixes"])
def test_an_index_counts_what_it_finds_and_the_statistics_show_it(index):
    found = seqframe.mine([*DATA, list("ba")], 2, use=["prefix-growth", index])
    work, total = found.statistics.plugins, found.statistics.total
    assert work[index, "find_extensions"].candidates == total.counted > total.frequent == len(found)
    assert not any(hook == "locate_occurrences" for _, hook in work)


@pytest.mark.parametrize("index", ["bitsets", "packed-suffixes"])
def test_any_generator_can_use_the_fast_indexes(index):
    found = seqframe.mine(DATA, 2, algorithm="spade", use=[index])
    assert listed(found) == listed(seqframe.mine(DATA, 2))
    assert ("scan", "locate_occurrences") not in found.statistics.plugins


def test_an_index_that_finds_no_extensions_still_locates_them():
    found = seqframe.mine(DATA, 2, algorithm="prefixspan", use=["id-lists"])
    assert found.statistics.plugins["id-lists", "locate_occurrences"].candidates == len(found)


@pytest.mark.parametrize("index", ["projection", "bitsets", "packed-suffixes", "id-lists"])
@pytest.mark.parametrize("timing", [{}, {"max_gap": 2}, {"window": 1}], ids=str)
def test_a_part_can_ask_which_sequences_hold_a_pattern(index, timing):
    data, listing = np.random.default_rng(0).integers(0, 4, (12, 5)).tolist(), {}

    class Asks:
        @hookimpl
        def check_constraints(self, run, candidates):
            holders = run.holders(candidates)
            listing.update(
                zip(candidates, np.split(holders.sequences, holders.starts[1:-1]), strict=True)
            )

    found = seqframe.mine(data, 3, use=[index, Asks()], **timing)
    for pattern, column in zip(found, seqframe.matrix(found, data).toarray().T, strict=True):
        assert listing[pattern.elements].tolist() == np.flatnonzero(column).tolist()
