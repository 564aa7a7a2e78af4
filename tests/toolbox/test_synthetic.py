import polars as pl
import pytest
from click.testing import CliRunner

import seqframe
from seqframe import Discretiser, OptionError, generate
from seqframe.cli import main
from seqframe.toolbox.synthetic import KINDS


@pytest.mark.parametrize("kind", KINDS)
def test_the_seed_decides_the_data(kind, tmp_path):
    path = tmp_path / "a.parquet"
    assert CliRunner().invoke(main, ["generate", kind, "--seed=3", f"-o{path}"]).exit_code == 0
    assert pl.read_parquet(path).equals(generate(kind, seed=3))
    assert not generate(kind, seed=3).equals(generate(kind, seed=4))


@pytest.mark.parametrize(("events", "event_size"), [(10, 2.5), (20, 5)])
def test_baskets_have_the_shape_that_was_asked_for(events, event_size):
    database = seqframe.read(generate("baskets", events=events, event_size=event_size))
    assert len(database) == 1000
    assert len(database.times) / len(database) == pytest.approx(events, rel=0.1)
    assert len(database.items) / len(database.times) == pytest.approx(event_size, rel=0.1)


def test_baskets_hold_long_patterns_and_their_taxonomy_fits():
    baskets = generate("baskets", sequences=200)
    assert len(seqframe.mine(baskets, "5%", min_length=4))
    taxonomy = generate("taxonomy")
    assert set(baskets["item"].cast(str)) <= set(taxonomy["child"])
    assert taxonomy["parent"].n_unique() == 110


def test_the_planted_signs_precede_failures_and_not_controls():
    bins = Discretiser([30, 70])
    log = seqframe.prepare(
        generate("machines"), discretise=bins, before="failure", lookback="5h", controls=1
    )
    signs = (("sensor1=high",), ("sensor2=low",))
    for group, frequent in ("target", True), ("control", False):
        windows = log.filter(group=group)
        found = seqframe.mine(windows, "50%", max_size=2)
        assert (signs in [pattern.elements for pattern in found]) == frequent


def test_every_pathway_runs_from_registration_to_discharge():
    for timeline in seqframe.read(generate("pathways", sequences=50)):
        assert (timeline[0][1], timeline[-1][1]) == (("register",), ("discharge",))


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        ("basket", {}, "The kinds are"),
        ("baskets", {"sequence": 1}, "Did you mean 'sequences'"),
        ("baskets", {"sequences": 0}, "whole number from 1"),
        ("machines", {"sequences": 10**9, "readings": 10**9}, "Ask for less"),
    ],
)
def test_mistaken_options(kind, options, cause):
    with pytest.raises(OptionError, match=cause):
        generate(kind, **options)


def test_a_container_s_limit_refuses_what_the_machine_could_hold(monkeypatch):
    log = generate("pathways", sequences=50)
    monkeypatch.setattr("seqframe.system.memory.free", lambda: 1000)
    with pytest.raises(OptionError, match="Ask for less"):
        generate("pathways", sequences=50)
    with pytest.raises(OptionError, match="Shorten the lookback"):
        seqframe.prepare(log, before="discharge", lookback="1d")
