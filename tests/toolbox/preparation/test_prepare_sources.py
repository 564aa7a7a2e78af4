"""`prepare` on paths, lists, columns of periods and databases."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from support import databases

import seqframe
from seqframe import Database, InputError, SeqframeError, prepare
from seqframe.cli import main

PATHS = "path,visitors\nad > mail > shop,5\nad > shop,2\nmail,1\n"
LISTS = 'id,steps\n1,"[1, 2, 3]"\n2,"[1, 3]"\n'
STATES = "id,jan,feb,mar\n1,school,job,job\n2,school,school,job\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, name="data.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def spelt(log):
    events = ([f"{t}:{'+'.join(map(str, items))}" for t, items in s] for s in seqframe.read(log))
    return " | ".join(map(" ".join, events))


@pytest.mark.parametrize(
    ("text", "flag", "log"),
    [
        (PATHS, "--path path", "1:ad 2:mail 3:shop | 1:ad 2:shop | 1:mail"),
        (LISTS, "--path steps", "1:1 2:2 3:3 | 1:1 2:3"),
        (STATES, "--states jan..mar", "1:school 2:job 3:job | 1:school 2:school 3:job"),
        ("user,page\nann,a>b\nbo,c\n", "--path page", "1:a 2:b | 1:c"),
        ('id,pages\nann,"a,b"\nbo,c\n', "--path pages", "1:a 2:b | 1:c"),
        ("n,w1,w2\nx,1,1\ny,1,2\nz,2,2\n", "--states w1..w2", "1:1 2:1 | 1:1 2:2 | 1:2 2:2"),
    ],
)
def test_mining_names_the_flag_that_gives_the_log(saved, tmp_path, text, flag, log):
    refusal = run("mine", saved(text), "--min-support", 1)
    assert refusal.exit_code and f"`seqframe prepare` with {flag}." in refusal.stderr
    assert run("prepare", saved(text), *flag.split(), "-o", tmp_path / "log.csv").exit_code == 0
    assert spelt(tmp_path / "log.csv") == log


def test_a_log_of_items_with_arrows_is_read_without_doubt(saved):
    assert not seqframe.read(saved("user,time,item\n1,1,Home > Pots\n1,2,Home > Pans\n")).hints
    assert "--path item" in seqframe.read(saved("user,time,item\n1,1,a > b\n2,1,a > c\n")).hints[0]


def test_a_row_for_each_id_is_pointed_out_where_it_may_be_meant(saved):
    assert "--path page" in seqframe.read(saved('user,page\nann,"a,b"\nbo,c\n')).hints[0]
    assert "--states jan..mar" in seqframe.read(saved(STATES), sequence="id", item="jan").hints[0]


def test_the_other_columns_are_kept_and_filters_see_old_and_new_ones(saved):
    log = prepare(saved(PATHS), path="path")
    assert seqframe.mine(log, 7, weight="visitors").counts.tolist() == [7, 7, 7]
    log = prepare(saved(PATHS), path="path", filter=["path ~ ^ad", "item != mail"])
    assert spelt(log) == "1:ad 3:shop | 1:ad 2:shop"
    frame = pl.DataFrame({"id": [7], "time": ["noon"], "outcome": ["won"], "sequence": ["a > b"]})
    log = prepare(frame, path="sequence", outcome="b", sequence="id")
    assert log.drop("seqframe:empty").rows(named=True) == [
        {"sequence": 7, "time": 1, "item": "a", "outcome": "b", "TIME": "noon", "OUTCOME": "won"}
    ]


@pytest.mark.parametrize(
    ("cell", "log"),
    [
        *((f"a b{mark}c", "1:a b 2:c") for mark in [">", " > ", "->", " → ", " => ", ", ", "|"]),
        ("a, b -> c → d", "1:a, b 2:c 3:d"),
        ("a >  > c >", "1:a 3:c"),
        ("[ad] > [shop]", "1:[ad] 2:[shop]"),
        ("(direct) > (none)", "1:(direct) 2:(none)"),
        ('["a, b", "caf\\u00e9 \\"x\\"", null, "c > d"]', '1:a, b 2:café "x" 4:c > d'),
        ("['a]', \"it's\", 'b\\'c']", "1:a] 2:it's 3:b'c"),
        ("['a' 'b'\n 'c']", "1:a 2:b 3:c"),
        ("[np.str_('a'), np.int64(2)]", "1:a 2:2"),
        ("[ 1 20]", "1:1 2:20"),
        ("[home page, pay]", "1:home page 2:pay"),
        ("[['a', 'b'], [], 'c']", "1:a+b 3:c"),
        ("[('a', 'b'), ('(c)',)]", "1:a+b 2:(c)"),
        ("{a} > {b}", "1:{a} 2:{b}"),
        ("('a', 'b')", "1:a 2:b"),
        ('{a,"b c"}', "1:a 2:b c"),
        (["b", None, "a"], "1:b 3:a"),
        ([[2, 1], [3]], "1:1+2 2:3"),
    ],
)
def test_a_path_as_people_write_it(cell, log):
    assert (
        spelt(prepare(pl.DataFrame({"path": [cell, None, cell]}), path="path")) == f"{log} | {log}"
    )


def test_a_row_without_steps_is_an_empty_sequence(saved):
    log = prepare(saved("id,steps,n\n\n3,[],4\n5,,2\n7,[a],1\n,,\n"), path="steps")
    assert (spelt(log), log["sequence"].to_list()) == (" |  | 1:a", [3, 5, 7])


@pytest.mark.parametrize("label", ["Total", ""])
def test_a_row_of_totals_is_no_sequence(saved, label):
    with pytest.raises(InputError, match="row 5, 'visitors' is the total"):
        prepare(saved(f"{PATHS}{label},8\n"), path="path")
    assert prepare(saved(f"{PATHS}{label},9\n"), path="path")["sequence"].max() == 4


def test_a_lone_column_of_paths_may_hold_the_separator_of_cells(saved):
    path = saved("path\na;b\nc;d\n")
    with pytest.raises(InputError, match="--separator tab"):
        prepare(path, path="path")
    assert spelt(prepare(path, path="path", separator="tab")) == "1:a 2:b | 1:c 2:d"


def test_real_lists_are_pointed_to_the_option_that_reads_them():
    frame = pl.DataFrame({"id": [1], "steps": [["a", "b"]], "costs": [[3, 4]]})
    with pytest.raises(InputError, match="--path steps"):
        seqframe.read(frame.drop("costs"))
    with pytest.raises(SeqframeError, match="--sequence steps"):
        prepare(frame, path="steps", keep="costs")
    assert prepare(frame, sequence="steps", time=False, keep="costs")["costs"].to_list() == [3, 4]


def test_a_separator_may_be_named():
    frame = pl.DataFrame({"path": ["age>5 > a-b  c"]})
    assert spelt(prepare(frame, path="path", path_separator=" > ")) == "1:age>5 2:a-b  c"
    assert spelt(prepare(frame, path="path", path_separator=" ")) == "1:age>5 2:> 3:a-b 4:c"


def test_times_may_be_listed_beside_the_steps():
    frame = pl.DataFrame({"path": ["b > a > c"], "at": ["5, 5, 9"]})
    assert spelt(prepare(frame, path="path", time="at")) == "5:b 5:a 9:c"


@pytest.mark.parametrize(
    ("cells", "options", "cause"),
    [
        (["a > b", "age>5 > b"], {}, "row 1, a > in .* --path-separator"),
        (["Home > Pots -> Cart"], {}, "belong to a name"),
        (["<{a,b},{c}>"], {}, "between < and >"),
        (['{"page": "a"}'], {}, "no whole list"),
        ([" "], {}, "no events in 'path'"),
        (["a,b;c"], {}, "both ',' and ';'"),
        (["a-b"], {}, "no list, arrow or comma"),
        (["['a']", "['a', 'b"], {}, "row 1, .* no whole list"),
        (["[1 2 ... 9]"], {}, "no whole list"),
        (['[{"page": "a"}]'], {}, "no whole list"),
        (["a > b", "c"], {"sequence": "user"}, "Leave out --sequence"),
        (["a > b"], {"time": "user"}, "one time for each step"),
        (["a > b"], {"item": "user"}, "Leave out item"),
        (["a > b"], {"states": "user"}, "not both"),
    ],
)
def test_doubtful_paths_are_refused(cells, options, cause):
    with pytest.raises(SeqframeError, match=cause):
        prepare(pl.DataFrame({"user": 1, "path": cells}), path="path", **options)


def test_a_blank_period_keeps_the_others_in_their_places(saved):
    path = saved("sex,q1,q2,q3\nf,1,,2.0\nm,NA,1.0,\nf,,,\n")
    for states in "Q1..Q3", "glob:q*", ["q1", "q2..q3"]:
        log = prepare(path, states=states)
        assert (spelt(log), log["item"].dtype) == ("1:1 3:2 | 2:1 | ", pl.Int64)
        assert log["sex"].to_list() == ["f", "f", "m", "f"]
    assert spelt(prepare(path, states="q3..q1", filter="q1 = 1")) == "1:2 3:1"
    frame = pd.DataFrame({2023: [1, 2], 2024: [np.nan, 1]})
    assert spelt(prepare(frame, states=[2023, 2024])) == "1:1 | 1:2 2:1"


@settings(max_examples=10)
@given(databases())
def test_a_database_reads_back_as_it_was(timelines):
    for ties in "together", "order":
        database = Database.from_timelines(timelines, ties=ties)
        found = seqframe.read(prepare(database))
        assert (list(found), found.ties) == (list(database), ties)


@pytest.mark.parametrize("time", [0.25, datetime(2024, 1, 31, tzinfo=UTC)])
def test_a_database_keeps_its_clock(time):
    database = Database.from_timelines([[(time, ["a"])], []])
    assert list(seqframe.read(prepare(database))) == list(database)


def test_a_database_keeps_its_columns_and_singletons():
    wide = pl.DataFrame({"case": [1, 1, 2], "time": [1, 2, 1], "x": [1, 9, None], "n": [5, 5, 3]})
    database = seqframe.read(prepare(wide, discretise=True, keep="n"), keep=["n", "time"])
    found = seqframe.read(prepare(database), keep=["n", "TIME"])
    assert (list(found), found.singletons) == (list(database), database.singletons)
    assert found.columns["n"].tolist() == [5, 5, 3]
    assert found.columns["TIME"].tolist() == [1, 2, 1]


@pytest.mark.parametrize(
    ("name", "text", "flags"),
    [
        ("a.spmf", "1[4] -1 1[5] -1 2[6] -1 3[7] -1 -2\n", ["--filter", "utility < 7"]),
        ("a.baskets", "s 1 1 1\ns 2 1 1\ns 3 1 2\n", []),
        ("a.txt", "1;1;2\n", ["--from", "lines", "--separator", ";"]),
    ],
)
def test_formats_without_columns(saved, tmp_path, name, text, flags):
    result = run("prepare", saved(text, name), *flags, "--merge-runs", "-o", tmp_path / "log.csv")
    assert (result.exit_code, spelt(tmp_path / "log.csv")) == (0, "1:1 3:2")


def test_what_a_log_would_merge_is_refused():
    with pytest.raises(InputError, match=r"Two items .* spelt '7'"):
        prepare([[7, "7"]])
    with pytest.raises(InputError, match="Two sequences"):
        prepare(seqframe.read([["a"]])[[0, 0]])
