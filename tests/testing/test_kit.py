"""The conformance kit catches each false declaration, and every built-in passes it."""

import ast
import inspect
from datetime import datetime
from functools import wraps
from importlib.metadata import distribution

import attrs
import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import settings

import seqframe
from seqframe import Closure, cli, hookimpl
from seqframe.engine.part import Part
from seqframe.matching import Matcher
from seqframe.matching.matcher import flat
from seqframe.registry.resolving import resolve
from seqframe.testing import ConformanceError, ConformanceWarning, check, oracle
from seqframe.testing.definitions import Definition, items_of
from seqframe.testing.questions import Question
from seqframe.testing.reference import Reference


def by_oracle(scheme):
    return lambda timeline, pattern, timing: oracle.count_in(timeline, pattern, timing, scheme)


VALUES = {"a": 1, "b": 2, "c": 3, "d": 4}
LIMITS = ("max-gap", "max-span", "min-gap", "window")
# The options of each built-in that needs any.
OPTIONS = {
    **{name: {"limit": 2} for name in (*LIMITS, "max-length", "max-size", "min-length")},
    **{name: {"items": ["b"]} for name in ("ends-with", "excludes", "starts-with")},
    **{name: {"items": ["a", "b"]} for name in ("contains", "only")},
    "aggregate": {"values": VALUES, "bounds": ["sum<6"]},
    "matches": {"expression": "(a | b + .) .* c?"},
    "max-element-size": {"limit": 1},
    "min-size": {"limit": 3},
    "singletons": {"sets": [["a", "b"]]},
    "taxonomy": {"pairs": [("a", "b")]},
    "where": {"function": lambda pattern: len(pattern) != 2},
    "top-k": {"k": 3},
    "having": {"condition": "mean(price)>=5"},
    "by": {"name": "wracc"},
    "at-least": {"values": {"chi2": 1}},
}
REFERENCES = {"aggregate": lambda pattern, _: sum(map(VALUES.get, items_of(pattern))) < 6}
NAMES = distribution("seqframe").entry_points.select(group="seqframe").names
# Formats take no part in mining, and `partitions` needs a cluster. The kit's databases are too
# small for any pattern of a `summary` to gain.
UNCHECKED = ("from-", "to-", "partitions", "summary")
MINING = sorted(name for name in NAMES if not name.startswith(UNCHECKED))


@pytest.mark.filterwarnings("error::seqframe.testing.ConformanceWarning")
@pytest.mark.parametrize("name", MINING)
def test_built_in_conforms(name):
    # Only a few compositions give these something to do.
    rare = name in ("camls", "non-generator", "pruned-list", "singletons")
    questions = settings().max_examples // (1 if rare else 4)
    report = check(
        (name, OPTIONS.get(name, {})), reference=REFERENCES.get(name), questions=questions
    )
    assert report.answered >= 5


def built_in(name):
    return resolve((name, OPTIONS.get(name, {})))


@pytest.mark.parametrize(
    ("name", "impostor"),
    [
        ("max-gap", "max-span"),
        ("max-span", "max-gap"),
        ("min-gap", "window"),
        ("window", "min-gap"),
        ("cdist", "cdist-o"),
        ("cminwin", "cobj"),
        ("max-length", "max-size"),
        ("starts-with", "ends-with"),
        ("contains", "only"),
        ("closed", "maximal"),
    ],
)
def test_a_built_in_that_does_anothers_work_is_caught(name, impostor):
    with pytest.raises(ConformanceError):
        check(Part(name, built_in(impostor).plugin))


def without_the_last_pattern(result):
    return result[:-1]


def with_one_sequence_more(result):
    if result is None or result.sequences is None or result.candidates.size == 1:
        return result
    return attrs.evolve(result, sequences=result.sequences + 1)


def located_everywhere(result):
    if result is None or result.spans is not None:
        return result
    return attrs.evolve(result, sequences=np.maximum(result.sequences, 1))


@pytest.mark.parametrize(
    ("checked", "broken", "method", "spoil"),
    [
        ("packed", "packed-suffixes", "find_extensions", with_one_sequence_more),
        ("packed-suffixes", "packed-suffixes", "find_extensions", with_one_sequence_more),
        ("lapin", "bitsets", "find_extensions", with_one_sequence_more),
        ("spade", "id-lists", "locate_occurrences", located_everywhere),
        ("gsp", "apriori", "prune_candidates", lambda kept: None if kept is None else kept[::-1]),
        ("where", "where", "holds_for", np.logical_not),
        ("no-repeats", "no-repeats", "holds_for", np.ones_like),
        ("taxonomy", "taxonomy", "rewrite_database", lambda d: d.keep_items(np.arange(4) > 0)),
        ("top-k", "top-k", "condense_patterns", without_the_last_pattern),
    ],
)
def test_a_broken_built_in_is_caught(monkeypatch, checked, broken, method, spoil):
    kind = type(built_in(broken).plugin)
    sound = getattr(kind, method)
    monkeypatch.setattr(kind, method, wraps(sound)(lambda *given: spoil(sound(*given))))
    with pytest.raises(ConformanceError, match=r"loses|reports|makes the count|does not end"):
        check(built_in(checked), items="abcd")


@attrs.frozen
class Claims(seqframe.Constraint):
    kind: str
    rule: object

    def holds(self, pattern):
        return self.rule(pattern)


class Hasty(seqframe.Pruner):
    def keeps(self, pattern):
        return len(pattern) < 3


class GapBlind(seqframe.Pruner):
    """Apriori, as if there were no max_gap."""

    def keeps(self, pattern, run):
        if len(pattern) < 3:
            return True
        steps = np.array(seqframe.batch.encode((pattern[0], pattern[-1]), run.database))
        held = Matcher.of(run).sequence_counts(np.array([0, len(steps)]), steps)
        return held[0] >= run.min_sequences


class Occurrences(seqframe.Scheme):
    def count(self, occurrences):
        return len(list(occurrences))


class LowBound(Occurrences):
    bound = Occurrences.count


class FalseClosure(seqframe.Scheme):
    closure = Closure.ALL

    def count(self, pattern):
        return 1 + ("a" in pattern[0])


class PrefixOnly(seqframe.Scheme):
    closure = Closure.CONTIGUOUS

    def count(self, pattern):
        return 1 + (pattern[0][0] == "a")


class FalseCap(Occurrences):
    per_sequence = 2


class FalseCobj(Occurrences):
    def declare_counting(self):
        return seqframe.Counting(baseline=None, counts_sequences=True)


class CountsTheAbsent(seqframe.Scheme):
    def count_support(self, occurrences):
        return seqframe.Support(occurrences.sequences + 1, occurrences.sequences + 1)


class NoItemsets(seqframe.Generator):
    def grow(self, pattern, items):
        return [(*pattern, (item,)) for item in items]


class FalseReliance(seqframe.Generator):
    relies_on = Closure.PREFIX

    def grow(self, pattern, items, kept):
        for item in items:
            if len(pattern[-1]) > 1 or (*pattern[:-1], (item,)) in kept:
                yield (*pattern, (item,))
            if item > pattern[-1][-1]:
                yield (*pattern[:-1], (*pattern[-1], item))


class FalseHonours:
    honours = frozenset({"max_span"})

    @hookimpl
    def locate_occurrences(self, run, candidates):
        return seqframe.Occurrences(Matcher(run.database).sequence_counts(*flat(candidates)))


class StopsEarly:
    @hookimpl
    def check_constraints(self, candidates):
        odd = candidates.size % 2 == 1
        return seqframe.Verdict(report=odd, extend=odd)


class FalseMonotone:
    monotone = True

    @hookimpl
    def check_constraints(self, candidates):
        return seqframe.Verdict(report=candidates.size != 3)


class FalseStable:
    stable = True

    @hookimpl
    def condense_patterns(self, patterns):
        return patterns[: len(patterns) // 2]


class Raises(seqframe.Pruner):
    def keeps(self, pattern):
        return 1 / (3 - len(pattern)) > 0


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (Claims("anti-monotone", lambda p: p[0] != ("b",)), "is not anti-monotone: it holds for"),
        (Claims("prefix-anti-monotone", lambda p: "a" in p[-1]), "is not prefix-anti-monotone"),
        (Claims("monotone", lambda p: len(p) != 3), "is not monotone"),
        (Claims("succinct", lambda p: len(p) < 3), "is not succinct"),
        (Claims("succinct", lambda p: "a" in items_of(p)), "is not succinct"),
        (StopsEarly(), "does not extend"),
        (FalseMonotone(), "is not monotone"),
        (FalseStable(), "is not stable"),
        (Hasty(), r"loses <\w \w \w> \(count 1\) by pruning"),
        (GapBlind(), r"by pruning(.|\n)*max_gap="),
        (LowBound(), "its bound is too low"),
        (FalseClosure(), "its closure is not ALL"),
        (PrefixOnly(), "its closure is not CONTIGUOUS"),
        (FalseCap(), "declares per_sequence=2, but counts 3"),
        (FalseCobj(), "declares counts_sequences"),
        (CountsTheAbsent(), "which does not occur"),
        (NoItemsets(), r"loses <\(\w \w\)>"),
        (FalseReliance(), "`relies_on`"),
        (FalseHonours(), r"`honours`(.|\n)*max_span="),
        (Raises(), "'Raises' raised in prune_candidates: ZeroDivisionError"),
    ],
    ids=lambda value: "" if isinstance(value, str) else type(value).__name__,
)
def test_a_false_declaration_is_caught(part, message):
    with pytest.raises(ConformanceError, match=message):
        check(part)


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("cdist", by_oracle("cdist-o")),
        ("max-length:limit=2", lambda p, _: len(p) < 2),
        ("closed", oracle.maximal),
        ("max-gap:limit=2", oracle.Timing(max_gap=3)),
    ],
)
def test_a_part_that_differs_from_its_reference_is_caught(name, reference):
    with pytest.raises(ConformanceError):
        check(name, reference=reference)


def test_the_counter_example_is_minimal_and_reproduces():
    with pytest.raises(ConformanceError) as caught:
        check(Hasty())
    data, call = (line.strip() for line in str(caught.value).splitlines()[-2:])
    assert call == "seqframe.mine(database, 1, use=[Hasty()])"
    database = eval(data.removeprefix("database = "))
    assert (len(database), len(database.items)) == (1, 3)
    assert len(eval(call)) < len(seqframe.mine(database, 1))


def test_a_condenser_is_judged_among_the_constraints():
    timelines = (((1, ("a",)), (2, ("b",)), (3, ("c",)), (4, ("d",))),)
    question = Question(tuple("abcd"), timelines, 0, {"max_length": 2})
    assert len(Reference(resolve("closed"), question, Definition()).answer()) == 6


class IdlePruner(seqframe.Pruner):
    def keeps(self):
        return True


class IdleIndex:
    honours = seqframe.LIMITS

    @hookimpl
    def locate_occurrences(self):
        return None


class IdleCondenser:
    @hookimpl
    def condense_patterns(self, patterns):
        return patterns


class IdleRewrite:
    @hookimpl
    def rewrite_database(self, database):
        return database


class CountsNothing(seqframe.Scheme):
    def count(self):
        return 0


@pytest.mark.parametrize(
    ("part", "keywords", "message"),
    [
        (IdlePruner(), {}, "IdlePruner never dropped a candidate"),
        (IdleIndex(), {}, "IdleIndex never answered a batch"),
        (IdleCondenser(), {}, "IdleCondenser never dropped a pattern"),
        (IdleRewrite(), {}, "IdleRewrite never changed an answer"),
        (CountsNothing(), {}, "CountsNothing gave only empty answers"),
        ("max-span:limit=99", {"schemes": ["cobj"]}, "max-span never changed an answer"),
        (("where", {"function": lambda pattern: False}), {}, "where gave only empty answers"),
        ("packed", {"schemes": ["cwin"]}, "packed-suffixes never answered a batch"),
        ("class-join", {"schemes": ["cdist-o"]}, "class-join never grew.*switched off"),
    ],
)
def test_a_part_that_never_acts_is_reported(part, keywords, message):
    with pytest.warns(ConformanceWarning, match=message):
        report = check(part, questions=8, **keywords)
    assert len(report.warnings) == 1


def test_a_part_that_orders_events_by_their_times_is_caught():
    class ByTime(seqframe.Pruner):
        def keeps(self, pattern, run):
            times = [{time for time, _ in events} for events in run.database]
            return len(pattern) <= max(map(len, times))

    with pytest.raises(ConformanceError, match="ties='order'"):
        check(ByTime())


def test_a_check_that_tested_nothing_does_not_pass():
    with pytest.raises(seqframe.OptionError, match=r"refused every question.*'laptop'"):
        check("contains:items=laptop", questions=5)
    with pytest.raises(seqframe.OptionError, match="nothing to check"):
        check("to-csv")
    assert check("contains:items=laptop", items=["laptop", "mouse"], questions=5).answered == 5


def test_the_random_data_can_be_like_the_authors():
    class Recent(seqframe.Scheme):
        def count(self, sequence, occurrences):
            return {"x": 2, "y": 3}[sequence.id] * max(each.end for each in occurrences).day

    data = seqframe.Database.from_timelines([[(datetime(2024, 1, 1), ["p", "q"])]] * 2)
    like = attrs.evolve(data, ids=["x", "y"])
    with pytest.raises(ConformanceError, match=r"KeyError.*\n.*like=DATA"):
        check(Recent())
    assert check(Recent(), like=like, questions=10).answered == 10
    assert check("max-gap:limit=1d", like=like, schemes=["cwin"], questions=20).answered
    with pytest.raises(ConformanceError, match=r"datetime\(1970(.|\n)*ids=\['x'"):
        check(Hasty(), like=like)


def test_many_items_do_not_swamp_the_oracle():
    assert check("max-length:limit=1", items=range(30), questions=3).answered == 3


def test_the_command_runs_the_same_check():
    def command(*words):
        return CliRunner().invoke(cli.main, ["check", "--questions", "9", *words])

    passed = command("max-length:limit=99", "--algorithm", "gsp")
    assert passed.exit_code == 0 and "passed" in passed.stdout
    assert passed.stderr.startswith("Warning: max-length never rejected")
    assert command("nonesuch").exit_code == 1


def test_the_oracle_owes_nothing_to_seqframe():
    nodes = ast.walk(ast.parse(inspect.getsource(oracle)))
    imports = [ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    assert imports and not [line for line in imports if "seqframe" in line or "from ." in line]
