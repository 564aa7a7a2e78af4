import json

import pytest
from click.testing import CliRunner
from support import PUBLIC_DATA, ROOT, needs_data

import seqframe
from seqframe.cli import main

SHOP = str(ROOT / "examples" / "shop.csv")


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_data_goes_to_stdout_and_the_question_to_stderr():
    done = run("mine", SHOP, "--min-support", "50%", "--max-gap", "3d", "--to", "jsonl")
    assert done.stderr.startswith("count ≥ 3 of 6 sequences (50%)")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert {"pattern": [["laptop"], ["sleeve"]], "count": 3, "support": 0.5} in lines
    assert len(lines) == len(seqframe.mine(SHOP, 3, max_gap="3d"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.csv", "--min-support", "2"], "no file absent.csv"),
        ([SHOP], "min_support is missing"),
        ([SHOP, "--min-support", "2", "--item", "product"], "product"),
        ([SHOP, "--min-support", "2", "--max-gapp", "1"], "--max-gap"),
        ([SHOP, "--min-support", "2", "--use", "aprori"], "Did you mean 'apriori'"),
        ([SHOP, "--min-support", "2", "--max-gap", "2"], "needs a unit: 2d"),
        ([SHOP, "--min-support", "2", "--min-gap", "2d", "--max-gap", "1d"], "contradict"),
        ([SHOP, "--min-support", "2", "-o", "absent/out.csv"], "absent"),
        ([SHOP, "--config", "absent.toml"], "absent.toml"),
    ],
)
def test_errors_are_short_and_name_the_cause(arguments, cause):
    done = run("mine", *arguments)
    assert done.exit_code and not done.stdout
    assert cause in done.stderr
    assert len(done.stderr.splitlines()) <= 2


def test_items_that_look_alike_are_pointed_out(tmp_path, caplog):
    path = tmp_path / "log.csv"
    path.write_text("case,time,item\n1,1,laptop\n2,1,LAPTOP\n")
    run("mine", str(path), "--min-support", "1")
    assert caplog.text.count("'LAPTOP' and 'laptop' look alike") == 1


def test_a_saved_configuration_repeats_the_run(tmp_path):
    path = str(tmp_path / "run.toml")
    flags = ["--min-support", "2", "--algorithm", "spade", "--max-span", "9d", "--closed"]
    first = run("mine", SHOP, *flags, "--save-config", path, "--statistics")
    assert "class-join" in first.stderr
    assert run("mine", SHOP, "--config", path).stdout == first.stdout != ""


def test_explain_and_plugins():
    assert "auto: chose" in run("explain", SHOP, "--min-support", "2").stdout
    explained = run("explain", "--algorithm", "gsp", "--use", "id-lists", "--max-gap", "2d").stdout
    assert "id-lists, else scan" in explained and "contiguous" in explained
    assert "k: int (required)" in run("plugins", "top-k").stdout


def tuned_workloads():
    path = ROOT / "benchmarks" / "workloads.jsonl"
    lines = path.read_text().splitlines()
    rows = [row for row in map(json.loads, lines) if row["group"] in ("plain", "gap", "itemsets")]
    return [pytest.param(row, id=row["name"]) for row in rows]


@needs_data
@pytest.mark.parametrize("workload", tuned_workloads())
def test_workloads(workload):
    database = seqframe.read(PUBLIC_DATA / workload["file"])
    for threads in 1, 2:
        found = seqframe.mine(database, **workload["mine"], threads=threads)
        assert (len(found), found.counts.sum()) == (workload["patterns"], workload["count_sum"])
