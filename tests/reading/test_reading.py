"""Each format, and how a file's reader is chosen."""

import gzip
import json
import subprocess
import sys
from datetime import UTC, datetime
from decimal import Decimal
from importlib.metadata import EntryPoint

import attrs
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner
from support import PUBLIC_DATA, ROOT, needs_data

import seqframe
from seqframe import InputError, OptionError, PluginError
from seqframe.cli import main
from seqframe.reading import read_events, read_table
from seqframe.registry import discovery
from seqframe_plugins.formats import read_spmf

SHOP = ROOT / "examples" / "shop.csv"
TIMELINES = [[(1, (2, 10)), (4, (3,))], [(2, (10,))]]
ROWS = {"case_id": [2, 1, 1, 1], "timestamp": [2, 4, 1, 1], "activity": [10, 3, 10, 2]}


def event(name, time):
    return f'<event><string key="concept:name" value="{name}"/>{time}</event>'


def stamp(value, kind="int"):
    return f'<{kind} key="time:timestamp" value="{value}"/>'


TEXTS = {
    "a.csv": pl.DataFrame(ROWS).write_csv(),
    "a.tsv": pl.DataFrame(ROWS).write_csv(separator="\t"),
    "table.txt": pl.DataFrame(ROWS).write_csv(separator="\t"),
    "a.jsonl": pl.DataFrame(ROWS).write_ndjson(),
    "spmf.txt": "# a note\n<1> 10 2 -1 <4> 3 -1 -2\n\n<2> 10 -2",
    "baskets.txt": "1 1 2 2 10\n1\t4  1 3\n\n2 2 1 10\n",
    "a.xes": f"<log><trace>{event(2, stamp(1))}{event(3, stamp(4))}{event(10, stamp(1))}</trace>"
    f"<trace>{event(10, stamp(2))}</trace></log>",
}


@pytest.fixture
def saved(tmp_path):
    def save(text, name="data.txt"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", TEXTS)
def test_every_text_format_gives_the_same_data(saved, name):
    text = TEXTS[name]
    windows = "\ufeff" + text.replace("\n", "\r\n")
    for data, suffix in (text, ""), (windows, ""), (gzip.compress(text.encode()), ".gz"):
        assert list(seqframe.read(saved(data, name + suffix), ties="together")) == TIMELINES


@pytest.mark.parametrize("name", TEXTS)
def test_a_truncated_archive_is_refused(saved, name):
    text = TEXTS[name] if name.endswith("xes") else (TEXTS[name] + "\n") * 20_000
    with pytest.raises(InputError, match="Cannot read"):
        seqframe.read(saved(gzip.compress(text.encode())[:-30], f"{name}.gz"))


def test_binary_formats_and_frames_give_the_same_data(tmp_path):
    frame = pl.DataFrame(ROWS)
    frame.write_parquet(tmp_path / "a[1].parquet")
    frame.write_excel(tmp_path / "a.xlsx")
    frame.write_parquet(tmp_path / "hive", partition_by="case_id")
    (tmp_path / "hive" / "_SUCCESS").touch()
    files = [tmp_path / name for name in ("a[1].parquet", "a.xlsx", "hive")]
    indexed = pd.DataFrame(ROWS).set_index("case_id")
    for source in (*files, frame, frame.lazy(), frame.to_arrow(), frame.to_pandas(), indexed):
        database = seqframe.read(source)
        assert (list(database), database.ids) == (TIMELINES, [1, 2])


def test_pandas_keeps_offsets_mixed_types_and_a_time_index():
    times = [datetime.fromisoformat(f"2024-01-01T10:00{zone}") for zone in ("+00:00", "+02:00")]
    frame = pd.DataFrame({"case": "x", "time": pd.Series(times, dtype=object), "item": [1, "b"]})
    assert seqframe.read(frame).timeline(0) == [(times[1], ("b",)), (times[0], ("1",))]
    indexed = pd.DataFrame({"case": 1, "item": ["a", "b"]}, pd.to_datetime(["2025", "2024"]))
    assert seqframe.read(indexed).timeline(0)[0] == (datetime(2024, 1, 1), ("b",))


def test_a_workbook_needs_a_sheet_only_if_several_hold_tables(tmp_path):
    import xlsxwriter

    def book(*sheets):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
            workbook.add_worksheet("notes").write(0, 0, "Read me")
            for name in sheets:
                pl.DataFrame(ROWS).write_excel(workbook, name, position="B3")
        return tmp_path / "a.xlsx"

    assert list(seqframe.read(book("one"))) == TIMELINES
    with pytest.raises(InputError, match=r"one, two\. Add --sheet"):
        seqframe.read(book("one", "two"))
    assert list(seqframe.read(book("one", "two"), sheet="two")) == TIMELINES


def test_sparks_nested_column(saved, caplog):
    cells = [[["b", "a"], [], ["c"]], None, [], [["a"]]]
    expected = [[(1, ("a", "b")), (2, ()), (3, ("c",))], [], [(1, ("a",))]]
    lines = "".join(json.dumps({"sequence": cell}) + "\n" for cell in cells)
    for source in pl.DataFrame({"sequence": cells}), saved(lines, "a.jsonl"):
        database = seqframe.read(source)
        assert (list(database), database.ids) == (expected, [0, 2, 3])
    assert "Skipped 1 rows" in caplog.text
    named = pl.DataFrame({"who": ["x"], "steps": [["a", "b"]]})
    assert list(seqframe.read(named, sequence="steps")) == [[(1, ("a",)), (2, ("b",))]]


def test_single_items_may_stand_beside_lists(saved):
    expected = [[(1, ("a",)), (2, ("7", "b"))]]
    for columns in {"sequence": [["a", ["b", 7]]]}, {"item": ["a", ["b", 7]]}:
        frame = pd.DataFrame(columns)
        assert list(seqframe.read(frame)) == expected
        lines = frame.to_json(orient="records", lines=True)
        assert list(seqframe.read(saved(lines, "a.json"))) == expected


def test_a_list_column_holds_an_events_items():
    frame = pl.DataFrame({"case": [1, 1], "time": [5, 7], "items": [["b", "a"], []]})
    assert list(seqframe.read(frame)) == [[(5, ("a", "b")), (7, ())]]


def test_spmf_names_empty_events_and_empty_sequences(saved):
    text = (
        "@CONVERTED_FROM_TEXT\n@ITEM=1=x = y\n1 1 -1 -1 2 -1 -2\n@ITEM=2=b\n@ITEM=-1=|\n-2\n3 -2\n"
    )
    expected = [[(1, ("x = y",)), (2, ()), (3, ("b",))], [], [(1, (3,))]]
    assert list(seqframe.read(saved(text))) == expected


@pytest.mark.parametrize("chunk", [4, 1 << 20])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1 -1 x -1 -2", "holds 'x'"),
        ("1 -1 - 2", "holds '-'"),
        ("1 -3 -2", "holds '-3'"),
        ("1(5) -1 -2", r"holds '1\(5\)'"),
        ("1 -1 2 -1", "does not end with -2"),
        ("1 -1 -2 2 -1 -2", "has -2 before its end"),
        ("9" * 30 + " -1 -2", "holds 9+, which is too large"),
    ],
)
def test_a_malformed_spmf_line_is_named(saved, monkeypatch, chunk, line, cause):
    monkeypatch.setattr(read_spmf, "CHUNK", chunk)
    with pytest.raises(InputError, match=f"line 4 {cause}"):
        seqframe.read(saved(f"% note\n1 -1 -2\n\n{line}\n2 -1 -2\n"))


def test_spmf_is_read_without_polars_or_numba(saved):
    code = "import seqframe, sys; seqframe.read(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, saved("1 -1 -2")], text=True)
    assert {"numpy", "polars", "numba"} & set(modules.split()) == {"numpy"}


def test_baskets_check_their_sizes(saved):
    path = saved("1 1 a b\n1 2 c\n")
    with pytest.raises(InputError, match=r"line 1 .* baskets:size=no"):
        seqframe.read(path, format="baskets")
    assert list(seqframe.read(path, format="baskets:size=no")) == [[(1, ("a", "b")), (2, ("c",))]]


def test_lines_are_read_only_on_request(saved):
    path = saved("ab c\n\nc\n")
    with pytest.raises(InputError, match=r"Cannot tell the format.*lines"):
        seqframe.read(path)
    assert list(seqframe.read(path, format="lines")) == [[(1, ("ab",)), (2, ("c",))], [(1, ("c",))]]
    assert seqframe.read(path, format="lines", separator="none").names == ("a", "b", "c")


def test_xes_takes_only_the_attributes_of_traces_and_events(saved):
    name = '<string key="concept:name" value="case"/>'
    nested = (
        '<string key="org:resource" value="Al"><string key="concept:name" value="no"/></string>'
    )
    time = stamp("2020-01-31T08:00:00.000+02:00", "date")
    path = saved(
        f'<log xmlns="http://www.xes-standard.org/"><global scope="event">{name}</global>'
        f"<trace>{event('a', time + nested)}{name}</trace>"
        f"<trace>{name}</trace></log>",
        "a.xes",
    )
    database = seqframe.read(path)
    assert list(database) == [[(datetime(2020, 1, 31, 6, tzinfo=UTC), ("a",))], []]
    assert database.ids == ["case", "case (trace 2)"]
    assert seqframe.read(path, item="org:resource").names == ("Al",)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "case,time,item\n", "holds no events"),
        ("a.jsonl", '{"item": 1}\n{"item": 2,}\n', "line 2 is not one whole JSON object"),
        ("a.xes", "<log>\n<trace></log>", "line 2"),
        ("a.xes", "<html/>", "not XES"),
        ("a.parquet", "text", "Cannot read"),
        ("a.xlsx", "text", "Cannot read"),
        ("a.bin", b"\x00\xff", "holds NUL characters"),
        ("a.bin", b"a\xff", "not utf-8 text"),
    ],
)
def test_a_broken_file_names_its_fault(saved, name, text, cause):
    with pytest.raises(InputError, match=cause):
        seqframe.read(saved(text, name))


def test_mistaken_arguments_name_the_remedy(saved, tmp_path):
    spmf = saved("1 -1 -2")
    with pytest.raises(InputError, match=r"no file .* Did you mean 'data.txt'"):
        seqframe.read(tmp_path / "date.txt")
    with pytest.raises(InputError, match=r"data\.txt: it is not Parquet"):
        seqframe.read(tmp_path)
    with pytest.raises(InputError, match="Cannot read a dict"):
        seqframe.read({"a": [1]})
    for options, cause in [
        ({"format": "smpf"}, "Did you mean 'spmf'"),
        ({"item": "x"}, "for tables"),
        ({"sheet": "x"}, "no option 'sheet'"),
        ({"encoding": "x"}, "no encoding"),
        ({"missing": "skip"}, "'error' or 'drop'"),
    ]:
        with pytest.raises(OptionError, match=cause):
            seqframe.read(spmf, **options)


@attrs.frozen
class Greedy:
    name: str = "x"
    suffixes = (".csv",)

    @seqframe.hookimpl
    def read_file(self, path):
        return {"x": pd.DataFrame({"item": [path.name]}), "none": None}[self.name]


def test_another_packages_format_acts_only_when_named(monkeypatch):
    entries = {
        name: [EntryPoint(name, value, "seqframe")]
        for name, value in [("from-greedy", f"{__name__}:Greedy"), ("from-broken", "absent:X")]
    }
    monkeypatch.setattr(discovery, "installed", lambda ours=discovery.installed(): ours | entries)  # noqa: B008
    seqframe.reading.sources._built_in.cache_clear()
    assert len(seqframe.read(SHOP)) == 6
    assert seqframe.read(SHOP, format="greedy").names == ("shop.csv",)
    assert seqframe.read(SHOP, format=Greedy()).names == ("shop.csv",)
    for format, cause in [
        ("broken", "failed to load"),
        ("greedy:name=y", "'from-greedy' raised in read_file"),
        ("greedy:name=none", "no Database and no table"),
    ]:
        with pytest.raises(PluginError, match=cause):
            seqframe.read(SHOP, format=format)


def test_read_table_types_text_as_read_does(saved):
    table = read_table(saved("Prices\n\nitem;code;value\n 7 ;007;2.50\n;;\n8;1;3\n", "a.csv"))
    assert table.to_dict(as_series=False) == {
        "item": [7, 8],
        "code": ["007", "1"],
        "value": ["2.50", "3"],
    }


def test_read_events_is_the_step_before_the_database(saved):
    path = saved("case;time;item\nb;0,5; x\na;2;y\n", "a.csv")
    events = read_events(path)
    assert events.rows() == [("b", Decimal("0.5"), "x"), ("a", 2, "y")]
    assert list(seqframe.read(events)) == list(seqframe.read(path))


def test_describe_shows_columns_ties_and_lookalikes(saved):
    path = saved("who,t,what\n1,1,a\n1,1,A\n1,2,b\n2,1,b\n,3,c\n", "a.csv")
    flags = "--sequence who --time t --item what --missing drop"
    output = CliRunner().invoke(main, ["describe", str(path), *flags.split()]).stdout
    for text in "'who'", "4, and 1 dropped", "2 rows (50.0%)", "'A' and 'a'":
        assert text in output
    flags = "--one-stream --untimed --item what"
    assert (
        "0 rows (0.0%)" in CliRunner().invoke(main, ["describe", str(path), *flags.split()]).stdout
    )


@needs_data
@pytest.mark.parametrize(
    ("name", "sequences", "rows"),
    [
        ("cspade/zaki.txt", 4, 27),
        ("spmf/SIGN.txt", 730, 37_958),
        ("logs/sepsis.csv", 1050, 15_214),
        ("logs/helpdesk.csv", 4580, 21_348),
        ("logs/roadtraffic100traces.xes", 100, 390),
        ("logs/Groceries_dataset.csv", 3898, 38_765),
    ],
)
def test_public_files_need_no_options(name, sequences, rows):
    description = seqframe.describe(PUBLIC_DATA / name)
    assert (len(description.database), description.rows) == (sequences, rows)


@needs_data
def test_public_baskets_equal_their_spmf_conversion():
    baskets, spmf = (seqframe.read(PUBLIC_DATA / n) for n in ("cspade/test.txt", "spmf/QUEST.txt"))
    assert baskets.names == spmf.names
    for field in "items", "event_starts", "sequence_starts":
        assert (getattr(baskets, field) == getattr(spmf, field)).all()


@needs_data
def test_the_user_decides_about_retail_rows_without_a_customer():
    path = PUBLIC_DATA / "logs/online_retail.csv.gz"
    with pytest.raises(InputError, match=r"135,080 with no sequence \(CustomerID\)"):
        seqframe.read(path, item="StockCode")
    assert len(seqframe.read(path, item="StockCode", missing="drop")) == 4372
