"""The kit catches a faulty measure, index, weighting or pair, and makes up what they need."""

import attrs
import numpy as np
import pytest
from click.testing import CliRunner

import seqframe
from seqframe import Closure, cli, hookimpl
from seqframe.engine.part import Part
from seqframe.matching import Matcher, flat
from seqframe.registry.resolving import resolve
from seqframe.testing import ConformanceError, ConformanceWarning, check, measures


class Size(seqframe.Measure):
    def values(self, patterns):
        return np.full(len(patterns), patterns.size)


class LowBound(Size):
    bounds = Size.values


class FalseClosure(seqframe.Measure):
    closure = Closure.ALL

    def value(self, pattern):
        return pattern[0][0] == "a"

    bound = value


class FalseByHolders(Size):
    by_holders = True


class ByBatch(seqframe.Measure):
    def values(self, patterns):
        return np.arange(len(patterns))


class ByThreads(seqframe.Measure):
    def value(self, run):
        return run.threads


class ByAlgorithm(seqframe.Measure):
    def value(self, run):
        return run.joins == "level"


class HastyBound(Size):
    """Its bound is sound until there is a minimum."""

    def bounds(self, patterns, run):
        return np.full(len(patterns), 0 if run.minimums else 99)


class HastyTopK(Size):
    def bounds(self, patterns, run):
        return np.full(
            len(patterns), 0 if run.declared("truncates", "condense_patterns") == [True] else 99
        )


class MeanAsBound(seqframe.Measure):
    columns = {"spend": "sequence numbers"}  # noqa: RUF012

    def values(self, holders):
        return holders.mean("spend")

    bounds = values


class Index:
    honours = seqframe.LIMITS

    @hookimpl
    def locate_occurrences(self, run, candidates):
        return seqframe.Occurrences(Matcher.of(run).sequence_counts(*flat(candidates)))


class NextHolders(Index):
    @hookimpl
    def list_holders(self, run, kept):
        starts, sequences = Matcher.of(run).sequences(*flat(kept.patterns))
        return seqframe.Holders(starts, (sequences + 1) % len(run.database))


class NarrowSums(Index):
    @hookimpl
    def sum_weights(self, run, candidates, weights):
        return run.holders(candidates).totals(weights.astype(np.int32))


class WeighsByThreads:
    @hookimpl
    def weigh_sequences(self, run):
        return seqframe.database.Numbers(np.full(len(run.database), run.threads), 1)


class Noting:
    """A generator that leaves a note for its index."""

    joins = None

    @hookimpl
    def generate_candidates(self, run, kept):
        found = run.extensions(kept.growing()).candidates
        survivors = yield attrs.evolve(found, notes={"noted": np.ones(len(found), int)})
        yield survivors


class Misreads(Index):
    @hookimpl
    def locate_occurrences(self, run, candidates):
        sequences = Index.locate_occurrences(self, run, candidates).sequences
        return seqframe.Occurrences(sequences * (1 + candidates.notes.get("noted", 0)))


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (LowBound(), "its bound is too low"),
        (FalseClosure(), "its closure is not"),
        (FalseByHolders(), "declares by_holders"),
        (ByBatch(), "in a batch of .* alone"),
        (ByThreads(), "in this search, but 1.0 outside it"),
        (ByAlgorithm(), r"in this search(.|\n)*algorithm="),
        (HastyBound(), r"(loses|reports)(.|\n)*(at_least|top_k)="),
        (HastyTopK(), r"(loses|reports)(.|\n)*top_k="),
        (NextHolders(), "makes list_holders give"),
        (NarrowSums(), "makes sum_weights give"),
        (WeighsByThreads(), "makes the count"),
        ([Noting(), Misreads()], r"Noting with Misreads (.|\n)*use=\[Noting\(\), Misreads\(\)\]"),
        ([Size(), NarrowSums()], "makes sum_weights give"),
    ],
    ids=lambda value: "" if isinstance(value, str) else type(value).__name__,
)
def test_a_faulty_part_is_caught(part, message):
    with pytest.raises(ConformanceError, match=message):
        check(part)


def test_a_pair_is_tested_together_and_each_must_act():
    assert check(Misreads(), questions=10).located
    assert check([Noting(), Index()], questions=10).located
    with pytest.warns(ConformanceWarning, match="Index never answered"):
        check([Size(), Index()], questions=5, schemes=["cminwin"])


def test_a_value_or_count_that_differs_from_its_reference_is_caught():
    with pytest.raises(ConformanceError, match=r"gives 2\.0 for <\(.*the reference gives 1"):
        check(Size(), reference=lambda sequences, pattern, timing: len(pattern))
    with pytest.raises(ConformanceError, match="the reference gives"):
        check("weight", reference=measures.count)
    with pytest.raises(ConformanceError, match="the reference gives"):
        check("same", reference=measures.count)
    with pytest.raises(ConformanceError, match="the reference gives"):
        check(Part("wracc", resolve("chi2:group=g,target=won").plugin))


def test_a_counter_example_has_its_columns():
    with pytest.raises(ConformanceError) as caught:
        check(MeanAsBound(), columns={"spend": [10, 30]})
    data, call = (line.strip() for line in str(caught.value).splitlines()[-2:])
    database = eval(data.removeprefix("database = "))
    assert database.columns["spend"].labels.tolist() == [10, 30]
    assert sorted(set(eval(call).measures["MeanAsBound"])) in ([20, 30], [10, 20, 30])


@pytest.mark.parametrize(
    ("parts", "keywords", "message"),
    [
        ([], {}, "nothing to check"),
        ([Size(), "closed"], {}, "each define the answer"),
        (Size(), {"columns": {"spend": [1]}}, "parts declare none"),
        (type("Odd", (Size,), {"columns": {"spend": "numbers"}}), {}, "The kinds are"),
    ],
)
def test_a_check_without_meaning_is_refused(parts, keywords, message):
    with pytest.raises(seqframe.OptionError, match=message):
        check(parts, **keywords)


def test_the_command_takes_companions_and_columns():
    def command(*words):
        return CliRunner().invoke(cli.main, ["check", "--questions", "5", *words])

    assert "wracc with scan passed as measure" in command("wracc", "--with", "scan").stdout
    assert "passed as weighting" in command("weight", "--column", "column=1,2.5").stdout
    assert "'column' is -1" in command("weight", "--column", "column=-1").stderr
    assert "outcome=won,lost" in command("weight", "--column", "column").stderr
