import os
import time

import attrs
import numpy as np
import pytest
from click.testing import CliRunner
from support import CASES, listed, mine_case

import seqframe
from seqframe.cli import main

distributed = pytest.importorskip("distributed")

SCHEMES = ["cobj", "cwin", "cminwin", "cdist-o", "cdist"]
ALGORITHMS = ["auto", "prefixspan", "gsp", "spade", "camls"]


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        distributed.LocalCluster(host="127.0.0.1", **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture(scope="module")
def log():
    return seqframe.generate("baskets", seed=1, sequences=60, items=12, events=4, event_size=2)


@pytest.fixture(scope="module")
def folder(log, tmp_path_factory):
    """Every sequence is scattered over the files."""
    path = tmp_path_factory.mktemp("parts")
    for number, part in enumerate(log.sample(fraction=1, shuffle=True, seed=0).iter_slices(150)):
        part.write_parquet(path / f"{number}.parquet")
    return path


@pytest.fixture(scope="module")
def parts(folder, client):
    return seqframe.read_partitioned(folder, client)


def how(data, client, **keywords):
    plans = []
    seqframe.mine(data, 10, client=client, on_start=plans.append, **keywords)
    return str(plans[0])


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_and_scheme_gives_the_local_answer(client, algorithm):
    for name in ["camls", "books-taxonomy", *(f"p-q-{scheme}" for scheme in SCHEMES)]:
        mine_case(CASES[name], algorithm=algorithm, client=client)


@pytest.mark.parametrize("counting", SCHEMES)
def test_data_in_parts_gives_the_local_answer(client, log, parts, counting):
    question = {"counting": counting, "max_span": 2, "max_gap": 1, "min_support": 8}
    found, expected = (
        seqframe.mine(parts, client=client, **question),
        seqframe.mine(log, **question),
    )
    assert listed(found) == listed(expected)
    assert (found.baseline, found.config) == (expected.baseline, expected.config)
    assert max(len(pattern.elements) for pattern in found) > 1


@pytest.mark.parametrize(
    "question",
    [
        {"closed": True},
        {"maximal": True},
        {"top_k": 40},
        {"top_k": 40, "closed": True},
        {"starts_with": "FIRST", "min_length": 2},
        {"algorithm": "camls", "max_gap": 1},
    ],
    ids=str,
)
def test_any_composition_in_both_modes(client, log, parts, question):
    first = seqframe.mine(log, top_k=1)[0].elements[0][0]
    question = {key: first if value == "FIRST" else value for key, value in question.items()}
    expected = listed(seqframe.mine(log, 6, **question))
    assert expected
    for data in log, parts:
        assert listed(seqframe.mine(data, 6, client=client, **question)) == expected


def test_the_split_is_chosen_and_explained(client, log, folder):
    assert "split by prefix" in how(log, client)
    assert "needs whole levels" in how(log, client, algorithm="gsp")
    assert "the data is in parts" in how(folder, client)


def test_a_dask_frame_without_times_keeps_its_row_order(client, log):
    import dask.dataframe

    rows = log.drop("time").sample(fraction=1, shuffle=True, seed=0)
    frame = dask.dataframe.from_pandas(rows.to_pandas(), npartitions=3)
    data = seqframe.read_partitioned(frame, client, time=False)
    expected = seqframe.mine(seqframe.read(rows, time=False), 20)
    assert listed(seqframe.mine(data, 20, client=client)) == listed(expected)


@pytest.mark.parametrize("algorithm", ["auto", "gsp"])
def test_a_killed_worker_loses_nothing(client, log, algorithm, tmp_path):
    marker, home = tmp_path / "killed", os.getpid()

    @attrs.frozen
    class Fatal(seqframe.discovery.load("cobj")):
        @seqframe.hookimpl
        def count_support(self, candidates, occurrences):
            if candidates.size == 3 and os.getpid() != home and not marker.exists():
                marker.touch()
                os._exit(1)
            return super().count_support(occurrences)

    found = seqframe.mine(log, 6, algorithm=algorithm, counting=Fatal(), client=client)
    assert marker.exists()
    assert listed(found) == listed(seqframe.mine(log, 6))
    client.wait_for_workers(2)


def test_limits_stop_the_workers_too(client):
    endless = [np.arange(60).tolist()] * 2
    with pytest.raises(seqframe.Stopped, match="max_patterns") as stop:
        seqframe.mine(endless, 2, client=client, max_patterns=1000)
    assert len(stop.value.partial) == 1000

    class Slow:
        @seqframe.hookimpl
        def prune_candidates(self):
            time.sleep(0.05)

    with pytest.raises(seqframe.Stopped, match="time_limit"):
        seqframe.mine(endless, 2, client=client, time_limit=0.3, use=[Slow()], max_length=9)
    assert len(seqframe.mine([[1, 2]], 1, client=client)) == 3


def test_the_command(client, log, folder):
    arguments = ["mine", str(folder), "--min-support", "8", "--to", "jsonl"]
    local = CliRunner().invoke(main, arguments)
    remote = CliRunner().invoke(main, [*arguments, "--scheduler", client.scheduler.address])
    assert remote.exit_code == 0, remote.output
    assert remote.stdout == local.stdout != ""
