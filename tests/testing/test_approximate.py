"""Generators that may miss patterns, or that cannot honour a limit."""

import attrs
import polars as pl
import pytest
from support import listed

import seqframe
from seqframe import Closure, OptionError, hookimpl
from seqframe.testing import ConformanceError, check

DATA = [list("abc"), list("abc"), list("bca")]


class First:
    """Grows only the first pattern of each size."""

    approximate = True
    joins = None

    @hookimpl
    def generate_candidates(self, run, kept):
        if not kept.patterns.size:
            self.searches.append(run)
        survivors = yield run.extensions(kept)
        yield survivors.growing()[:1]

    def __init__(self):
        self.searches = []


class Undeclared(First):
    approximate = False


class Miscounts(First):
    @hookimpl
    def generate_candidates(self, run, kept):
        found = run.extensions(kept)
        if found.sequences is not None:
            found = attrs.evolve(found, sequences=found.sequences + 1)
        yield found


class Recipe:
    @hookimpl
    def choose_parts(self):
        return [First()]


def test_check_wants_its_patterns_true_but_not_complete():
    assert check(First(), questions=20).answered
    assert check(Recipe(), questions=20).answered
    with pytest.raises(ConformanceError, match="loses"):
        check(Undeclared())
    with pytest.raises(ConformanceError, match=r"makes the count|not in the answer"):
        check(Miscounts())


@pytest.mark.parametrize("suffix", ["seqframe", "parquet"])
def test_the_result_and_the_plan_say_so(suffix, tmp_path):
    found, exact = seqframe.mine(DATA, 2, algorithm=First()), seqframe.mine(DATA, 2)
    assert set(listed(found)) < set(listed(exact))
    for patterns in found, exact:
        seqframe.write(patterns, tmp_path / f"saved.{suffix}")
        loaded = seqframe.load(tmp_path / f"saved.{suffix}")
        for text in repr(patterns[:2]), patterns._repr_html_(), repr(loaded):
            assert ("is approximate" in text) == (patterns is found)
    assert "is approximate" in seqframe.explain(DATA, 2, algorithm=First())
    assert "approximate" not in seqframe.explain(DATA, 2)


def test_top_k_searches_once():
    approximate, exact = First(), Undeclared()
    for generator in approximate, exact:
        seqframe.mine(DATA * 9, top_k=3, algorithm=generator)
    assert len(approximate.searches) == 1 < len(exact.searches)


@pytest.mark.parametrize(
    ("declared", "keywords", "message"),
    [
        ({}, {"closed": True}, "closed needs every frequent pattern"),
        ({}, {"maximal": True}, "maximal needs every frequent pattern"),
        ({"relies_on": Closure.ALL}, {"max_gap": 1}, "Own cannot serve here"),
        ({"honours": {"max_gap"}}, {"max_gap": 1, "window": 1}, "Own does not honour window"),
        ({"honours": (), "approximate": False}, {"max_gap": 1}, "Own does not honour max_gap"),
    ],
)
def test_what_a_generator_cannot_answer_is_refused(declared, keywords, message):
    generator = type("Own", (First,), declared)()
    assert len(seqframe.mine(DATA, 2, algorithm=generator))
    with pytest.raises(OptionError, match=message):
        seqframe.mine(DATA, 2, algorithm=generator, **keywords)


def test_no_other_generator_takes_its_place():
    with pytest.raises(OptionError, match="Recipe is approximate, so prefix-growth cannot"):
        seqframe.mine(DATA, 2, algorithm=Recipe(), use=["prefix-growth"])


def test_a_cluster_runs_the_same_search_or_refuses(tmp_path):
    distributed = pytest.importorskip("distributed")
    table = pl.DataFrame({"sequence": [1, 1], "time": [1, 2], "item": ["a", "b"]})
    table.write_parquet(tmp_path / "part.parquet")
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    with distributed.Client(processes=False, n_workers=2, **options) as client:
        found = seqframe.mine(DATA, 2, algorithm=First(), client=client)
        parts = seqframe.read_partitioned(tmp_path, client)
        with pytest.raises(OptionError, match="cannot search data that is in parts"):
            seqframe.mine(parts, 1, algorithm=First(), client=client)
    assert found.approximate
    assert listed(found) == listed(seqframe.mine(DATA, 2, algorithm=First()))
