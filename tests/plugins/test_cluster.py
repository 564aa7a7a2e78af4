import os
import time
from datetime import datetime
from decimal import Decimal

import attrs
import numpy as np
import pandas as pd
import polars as pl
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


@pytest.mark.parametrize("condenser", ["closed", "maximal"])
def test_condensing_under_max_gap_with_data_in_parts(client, log, parts, condenser):
    question = {"min_support": 3, "max_gap": 1}
    expected = listed(seqframe.mine(log, use=[condenser], **question))
    assert 0 < len(expected) < len(seqframe.mine(log, **question))
    assert listed(seqframe.mine(parts, client=client, use=[condenser], **question)) == expected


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
    class Fatal(seqframe.registry.discovery.load("cobj")):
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


def summary(databases, outline):
    return {
        "ids": [each for database in databases for each in database.ids],
        "timelines": [timeline for database in databases for timeline in database],
        **{
            field: getattr(outline, field)
            for field in ("names", "clock", "singletons", "ties", "tied_rows", "hints")
        },
    }


def read_both_ways(source, client, **options):
    """What one machine reads, or its error, after checking that the cluster agrees."""
    try:
        local = seqframe.read(source, **options)
    except seqframe.InputError as error:
        with pytest.raises(seqframe.InputError) as remote:
            seqframe.read_partitioned(source, client, **options)
        assert str(remote.value) == str(error)
        return str(error)
    spread = seqframe.read_partitioned(source, client, **options)
    assert summary(client.gather(spread.futures), spread.outline) == summary([local], local)
    return summary([local], local)


def rows(case, time, item, **others):
    columns = {"case": case, "time": time, "item": item, **others}
    return {name: cells for name, cells in columns.items() if cells is not None}


def timed(*parts):
    """A sequence of one item, with these times in each part."""
    return [rows(1, list(times), "a") for times in parts]


def at(*times):
    return {"timelines": [[(time, ("a",)) for time in times]]}


FEBRUARY = [datetime(2024, 2, day) for day in (1, 13)]
PARTS = {
    "padded text": (
        [rows(["x", "y "], [1, 1], ["tea ", "e\u0301"]), rows([" x", "y"], [2, 2], ["tea", "é"])],
        {},
        {"ids": ["x", "y"], "names": ("tea", "é")},
    ),
    "NA among names": ([rows(["NA"], 1, "a"), rows(["EU"], 1, "a")], {}, {"ids": ["EU", "NA"]}),
    "NA among numbers": ([rows(["1"], 1, "a"), rows(["2", "NA"], 1, "a")], {}, "row 3. Fill"),
    "dropped rows": (
        [rows([None, 1], [1, 2], ["lost", "a"]), rows([2], [None], ["lost"])],
        {"missing": "drop"},
        {"ids": [1], "names": ("a",)},
    ),
    "no sequence column": ([{"item": ["b"]}, {"item": ["a"]}], {}, {"ids": [1]}),
    "lists of items": (
        [rows([1], None, [["b", "a"]]), rows([1, 2], None, [["c"], []])],
        {},
        {"timelines": [[(1, ("a", "b")), (2, ("c",))], [(1, ())]]},
    ),
    "a list for each id": ([rows([1], None, [["a"]]), rows([2], None, [["b", "a"]])], {}, "may be"),
    "Spark's column": (
        [{"sequence": [[["a"], ["b", "c"]], None]}, {"sequence": [[], [["a"]]]}],
        {},
        {"ids": [0, 2, 3]},
    ),
    "one id for two lists": (
        [{"id": [1], "sequence": [["a"]]}, {"id": [1], "sequence": [["b"]]}],
        {"sequence": "id"},
        "Two rows",
    ),
    "one part settles the dates": (timed(["01/02/2024"], ["13/02/2024"]), {}, at(*FEBRUARY)),
    "a late row settles the dates": (
        timed(["01/02/2024"] * 1100, ["01/02/2024", "13/02/2024", "01/02/2024"]),
        {},
        at(*FEBRUARY),
    ),
    "the parts' dates disagree": (timed(["13/02/2024"], ["02/13/2024"]), {}, "other way round"),
    "no part settles the dates": (timed(["01/01/2024"], ["01/02/2024"]), {}, "row 2, '01/02"),
    "one part settles the decimals": (
        timed(["1,250"], ["0,5"]),
        {},
        at(Decimal("0.5"), Decimal("1.25")),
    ),
    "numbers like dates": (timed([20240229], [5, 6]), {}, at(5, 6, 20240229)),
    "a new year": (timed(["Dec 30"], ["Jan 02"]), {"time_format": "%b %d"}, "December and January"),
    "finer ticks": (
        [rows([1], [1.0], "a"), rows([2], [0.25], "a")],
        {},
        {"timelines": [[(1, ("a",))], [(Decimal("0.25"), ("a",))]]},
    ),
    "ties in order": (
        [rows(1, [1], ["b"]), rows(1, [1, 1], ["a", "b"])],
        {"ties": "order"},
        {"timelines": [[(1, ("b",)), (1, ("a",)), (1, ("b",))]]},
    ),
    "ties together": ([rows(1, [1], ["A"]), rows(1, [1], ["a"])], {}, {"tied_rows": 2}),
    "sets": (
        [rows([n], 1, [item], **{"seqframe:set": "x"}) for n, item in enumerate("ab")],
        {},
        {"singletons": (("a", "b"),)},
    ),
    "types differ": (
        [rows([], [], []), rows([7], [1], [1]), rows(["x"], [2], [2.5], note="new")],
        {},
        {"ids": ["7", "x"], "names": (1.0, 2.5)},
    ),
}


@pytest.mark.parametrize("name", PARTS)
def test_a_folder_is_read_as_on_one_machine(client, tmp_path, name):
    parts, options, expected = PARTS[name]
    for number, part in enumerate(parts):
        pl.DataFrame(part).write_parquet(tmp_path / f"part.{number}.parquet")
    found = read_both_ways(tmp_path, client, **options)
    if isinstance(expected, str):
        assert expected in found
    else:
        assert {key: found[key] for key in expected} == expected


@pytest.mark.parametrize(
    "name",
    [
        "padded text",
        "dropped rows",
        "no sequence column",
        "lists of items",
        "Spark's column",
        "one part settles the dates",
    ],
)
def test_a_dask_frame_is_read_as_on_one_machine(client, name):
    import dask.dataframe

    parts, options, _ = PARTS[name]
    whole = pd.concat(map(pd.DataFrame, parts), ignore_index=True)
    with dask.config.set({"dataframe.convert-string": False}):
        frame = dask.dataframe.from_pandas(whole, chunksize=1)
        found = read_both_ways(frame, client, **options)
    database = seqframe.read(whole, **options)
    assert found == summary([database], database)


def test_hive_folders_are_read_as_on_one_machine(client, tmp_path):
    for key in "007", "7":
        (tmp_path / f"case={key}").mkdir()
        pl.DataFrame({"item": ["a"]}).write_parquet(tmp_path / f"case={key}" / "000000_0")
    assert read_both_ways(tmp_path, client)["ids"] == ["007", "7"]
