"""No command writes over a file that it reads, or writes one file twice."""

import os
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import seqframe
from seqframe.cli import main

FILES = {
    "log.csv": "case,time,item\n1,1,/\n1,2,b\n2,1,/\n2,2,b\n",
    "t.csv": "child,parent\nb,letter\n",
    "v.csv": "item,value\n/,1\nb,2\n",
    "g.csv": "case,group\n1,x\n2,y\n",
    "own.py": "accept = bool\n",
    "c.toml": '[parts.taxonomy]\npairs = "t.csv"\n',
    "p.csv.partial": "child,parent\nb,letter\n",
    "folder/part.parquet": "never read",
}
MINE = "mine log.csv --min-support 1"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("folder").mkdir()
    for name, text in FILES.items():
        Path(name).write_text(text)
    os.link("t.csv", "linked.csv")
    os.link("folder/part.parquet", "linked.parquet")
    seqframe.write(seqframe.Patterns.from_elements(["b"]), "r.csv")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        f"{MINE} --taxonomy t.csv -o t.csv",
        f"{MINE} --taxonomy t.csv -o folder/../t.csv",
        f"{MINE} --taxonomy t.csv -o linked.csv",
        f"{MINE} --taxonomy t.csv -o T.CSV",
        f"{MINE} --taxonomy t.csv --save-config t.csv",
        f"{MINE} --taxonomy p.csv.partial -o p.csv",
        f"{MINE} --values v.csv --aggregate 'sum<9' --report v.csv",
        f"{MINE} --where own.py:accept --report own.py",
        f"{MINE} --where own:accept --save-config own.py",
        f"{MINE} --use taxonomy:pairs=t.csv -o t.csv",
        f"{MINE} --config c.toml -o t.csv",
        f"{MINE} --config c.toml --save-config c.toml",
        f"{MINE} -o new.csv --save-config new.csv",
        f"{MINE} -o new.csv --report NEW.csv",
        f"{MINE} -o new.csv --report new.csv.partial",
        "mine folder --min-support 1 -o folder/new.parquet",
        "mine folder --min-support 1 -o linked.parquet",
        "show r.csv --report r.csv",
        "show r.csv --config -o r.csv",
        "match r.csv log.csv --count -o r.csv",
        "match b log.csv --use taxonomy:pairs=t.csv -o t.csv",
        "rules r.csv log.csv --taxonomy t.csv -o linked.csv",
        "contrast b log.csv --groups g.csv -o g.csv",
        "compare log.csv --min-support 1 --with gsp --taxonomy t.csv -o t.csv",
        "compare log.csv --min-support 1 --with 'gsp --config c.toml' -o t.csv",
        "compare log.csv --min-support 1 --with gsp --sweep taxonomy=v.csv,t.csv -o t.csv",
    ],
)
def test_an_output_that_would_destroy_a_file_is_refused(line):
    before = contents()
    done = CliRunner().invoke(main, shlex.split(line))
    assert done.exit_code == 1
    assert "would be lost" in done.stderr or "input folder" in done.stderr
    assert contents() == before


def test_an_item_that_looks_like_a_folder_is_no_input():
    for line in f"{MINE} --use contains:items=/ -o r.seqframe", "show r.seqframe -o r.csv":
        assert CliRunner().invoke(main, shlex.split(line)).exit_code == 0
    assert len(seqframe.load("r.csv")) == 2
