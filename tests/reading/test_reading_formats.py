"""No format ignores or reinterprets a part of a file: it is read rightly, or its fault is named."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest
import xlsxwriter
from click.testing import CliRunner

import seqframe
from seqframe import InputError, OptionError
from seqframe.cli import main
from seqframe.reading import read_events
from seqframe_plugins.formats import csv_rows, read_spmf


@pytest.fixture
def read(tmp_path):
    def read_text(name, text, **options):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return seqframe.read(tmp_path / name, **options)

    return read_text


def steps(database):
    """Each sequence as text: `a b+c`."""
    return [" ".join("+".join(map(str, items)) for _, items in line) for line in database]


@pytest.mark.parametrize("chunk", [8, 1 << 20])
@pytest.mark.parametrize("tail", [",,e", ", ,e", ",,,,,,,e", ',"",e', ',,"e"', ",e,"])
def test_a_filled_cell_past_the_header_is_refused(read, monkeypatch, chunk, tail):
    monkeypatch.setattr(csv_rows, "CHUNK", chunk)
    rows = "case,time,item\n" + "1,1,a\n" * 60
    with pytest.raises(InputError, match="line 62 has more cells than the header's 3"):
        read("a.csv", f"{rows}1,4,d{tail}\n1,5,f")
    assert steps(read("a.csv", f"{rows}1,4,d{tail.replace('e', '')}\n1,5,f")) == ["a d f"]


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize(
    "rows",
    [
        '1|1|a|"so he said\n1|2|b|x\n1|3|c|that is all"\n1|4|d|x\n',
        '1|1|a|"\n1|2|b|"\n1|3|c|x\n1|4|d|x\n',
        'u|1|a|"so\nu|2|b\n\nu|3|c|all"\nu|4|d\n',
        '1|1|a|"so\n1|2|b\n1|3|c"\n1|4|d\n',
        '1|1|"a|x\n1|2|b|x\n1|3|c"|x\n1|4|d|x\n',
        '1|1|"a|x\n1|2|b|x"\n1|3|c|x\n1|4|d|x\n',
        '1|1|a|"x\n1|2|b"|x\n1|3|c|x\n1|4|d|x\n',
    ],
)
def test_quotes_do_not_swallow_rows(read, separator, rows):
    text = f"case|time|item|note\n{rows}".replace("|", separator)
    with pytest.raises(InputError, match=r"line 2, a quote opens .* look like rows.*quotes=no"):
        read("a.csv", text)
    assert len(read("a.csv", text, quotes=False).times) == 4


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "note", ["two\nlines", "Dear Bo,\nyes, no, well, maybe\n\nAl", 'a ""b""\n12 Elm St, Town']
)
def test_a_quoted_cell_may_span_lines(read, end, note):
    text = f'case,time,item,note\n1,1,a,"{note}"\n1,2,b,x\n'.replace("\n", end)
    assert steps(read("a.csv", text)) == ["a b"]
    assert read("a.csv", text, item="note").names[0] == note.replace('""', '"')


def test_the_user_can_vouch_for_a_cell_that_looks_like_rows(read):
    text = 'case,time,item,note\n1,1,a,"see\n1,2,b,x"\n'
    assert steps(read("a.csv", text, format="csv:quotes=yes")) == ["a"]


def test_a_quote_within_a_cell_is_text(read):
    text = 'case,time,item\n1,1,12" pizza\n1,2,tea\n1,3,9" pie\n1,4, "a, b" \n'
    assert steps(read("a.csv", text)) == ['12" pizza tea 9" pie a, b']


def test_late_changes_of_line_end_or_encoding_are_noticed(read):
    rows = "case,time,item\n" + "1,1,a\n" * 20_000
    assert steps(read("a.csv", rows + "1,2,b\r1,3,c\r\n1,4,d")) == ["a b c d"]
    with pytest.raises(InputError, match="--encoding"):
        read("a.csv", (rows + "1,2,é\n").encode("cp1252"))


@pytest.mark.parametrize(
    "text",
    [
        "1,1,a\n1,2,b\ncase,time,item\n1,3,c\n",
        "1,1,a\ncase,time,item\n",
        "1,a\n2,b\ncase,item\n2,c\n",
        "who,at,what\nx,1,a\ncase,time,item\nx,2,b\n",
        "what,who,at\na,x,1\n\ncase,time,item\n1,2,b\n",
        "case,item,note\nx,a,n\nuser,page,date\nx,b,n\n",
    ],
)
def test_data_above_a_header_is_not_taken_for_titles(read, text):
    with pytest.raises(InputError, match=r"looks like the header, but row \d above .*skip_rows"):
        read("a.csv", text)


def test_a_title_may_be_as_wide_as_an_untimed_table(read):
    assert steps(read("a.csv", "Made:,today\n\ncase,item\n1,a\n1,b\n")) == ["a b"]


def test_titles_do_not_choose_the_separator(read):
    text = "Sales, 2024\nBy Al, Bo\nPage 1, of 1\ncase;time;item\n1;0,5;a\n"
    assert list(read("a.csv", text)) == [[(Decimal("0.5"), ("a",))]]


def event(name=None, hour=None, more=""):
    name = f'<string key="concept:name" value="{name}"/>' if name else ""
    time = f'<date key="time:timestamp" value="2020-01-01T0{hour}:00:00Z"/>' if hour else ""
    return f"<event>{name}{time}{more}</event>"


def trace(name, *events):
    return f'<trace><string key="concept:name" value="{name}"/>{"".join(events)}</trace>'


def log(*parts):
    return '<log xmlns="http://www.xes-standard.org/">' + "\n".join(parts) + "</log>"


def test_xes_keeps_the_order_of_ties_and_their_times(read):
    text = log(trace(1, event("c", 2), event("b", 1), event("a", 1), event("a", 1)))
    one, two = (datetime(2020, 1, 1, hour, tzinfo=UTC) for hour in (1, 2))
    assert list(read("a.xes", text)) == [
        [(one, ("b",)), (one, ("a",)), (one, ("a",)), (two, ("c",))]
    ]
    assert steps(read("a.xes", text, ties="together")) == ["a+b c"]


@pytest.mark.parametrize("name", ["NA", "null", "#N/A"])
def test_an_xes_string_is_always_a_name(read, name):
    database = read("a.xes", log(trace(1, event(7, 1)), trace(name, event(name, 1))))
    assert dict(zip(database.ids, steps(database), strict=True)) == {"1": "7", name: name}


def test_an_xes_log_without_times_is_in_the_files_order(read):
    index, cost = '<int key="variant-index" value="1"/>', '<float key="update cost" value="{}"/>'
    first = trace(1, index, event("b", more=cost.format(9)), event("a", more=cost.format(2)))
    assert list(read("a.xes", log(first, trace(2)))) == [[(1, ("b",)), (2, ("a",))], []]
    dated = event("a", more='<date key="due" value="2020-01-01T00:00:00Z"/>')
    with pytest.raises(InputError, match="--time COL"):
        read("a.xes", log(trace(1, dated)))


@pytest.mark.parametrize(
    ("keys", "item"), [("Step", "a"), ("Step 'Unit name'", "a+b"), ("Unit name", "b")]
)
def test_an_xes_classifier_stands_in_for_a_missing_activity(read, keys, item):
    more = '<string key="Step" value="a"/><string key="Unit name" value="b"/>'
    classifier = f'<classifier name="x" keys="{keys}"/>'
    assert read("a.xes", log(classifier, trace(1, event(None, 1, more)))).names == (item,)
    assert read("a.xes", log(classifier, trace(1, event("c", 1, more)))).names == ("c",)


def test_the_lifecycle_hint_gives_remedies_that_work(read, tmp_path, caplog):
    stage = '<string key="lifecycle:transition" value="{}"/>'.format
    start, complete = event("weld", 1, stage("start")), event("weld", 2, stage("complete"))
    assert read("a.xes", log(trace(1, complete))).hints == ()
    assert steps(read("a.xes", log(trace(1, start, complete)))) == ["weld weld"]
    path, condition = tmp_path / "a.xes", "lifecycle:transition = complete"
    for command in ["describe"], ["mine", "--min-support", "1"]:
        caplog.clear()
        output = CliRunner().invoke(main, [*command, str(path)]).output + caplog.text
        assert "--item concept:name --item lifecycle:transition" in output
        assert f'--filter "{condition}"' in output
    parted = seqframe.read(path, item=["concept:name", "lifecycle:transition"])
    assert steps(parted) == ["weld+start weld+complete"]
    assert steps(seqframe.read(seqframe.prepare(path, filter=condition))) == ["weld"]
    exported = "case:concept:name,concept:name,lifecycle:transition\n1,a,start\n1,a,complete\n"
    assert read("a.csv", exported).hints == seqframe.read(path).hints


def test_hints_are_logged_until_their_remedy_is_used(tmp_path, caplog):
    path = tmp_path / "a.csv"
    path.write_text("case,concept:name,lifecycle:transition\n1,a,start\n1,a,complete\n")
    for function in seqframe.read, read_events, seqframe.prepare:
        function(path, item=["concept:name", "lifecycle:transition"])
        assert not caplog.text
        function(path)
        assert caplog.text.count("To part them") == 1
        caplog.clear()
    seqframe.prepare(path, filter="lifecycle:transition = complete")
    assert not caplog.text


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        (trace(1, event("a", 1, event("b", 2))), "line 2, <event> is not directly in a <trace>"),
        (trace(1, f"<events>{event('a', 1)}</events>"), "<event> is not directly in"),
        (trace(1, trace(2, event("a", 1))), "<trace> is not directly in a <log>"),
        (trace(1, event("a", 1, '<string key="concept:name" value="b"/>')), "both 'a' and 'b'"),
        (trace(1, event("a", 1), event(None, 2)), "1 with no item"),
        (trace(1, event("a", 1), event("b")), "1 with no time"),
    ],
)
def test_an_xes_event_is_never_skipped_or_made_up(read, part, cause):
    defaults = '<global scope="event"><string key="concept:name" value="__INVALID__"/></global>'
    with pytest.raises(InputError, match=cause):
        read("a.xes", log(defaults, part))


def test_xes_may_have_prefixes_and_faults_in_unused_attributes(read):
    twice = '<int key="n" value="1"/><int key="n" value="2"/>'
    text = log(trace(1, event("a", 1, twice))).replace("<", "<x:").replace("<x:/", "</x:")
    assert steps(read("a.xes", text.replace("xmlns", "xmlns:x"))) == ["a"]


@pytest.fixture
def workbook(tmp_path):
    def read_rows(rows, adjust=lambda book, sheet: None, **options):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([("case", "time", "item", "note"), *rows]):
                sheet.write_row(number, 0, row)
            adjust(book, sheet)
        return seqframe.read(tmp_path / "a.xlsx", **options)

    return read_rows


def test_a_hidden_sheet_is_read_only_by_name_but_hidden_rows_always(workbook):
    def hide(book, sheet):
        sheet.set_row(1, options={"hidden": True})
        lists = book.add_worksheet("lists")
        lists.write_row(0, 0, ["case", "item"])
        lists.write_row(1, 0, [1, "z"])
        lists.hide()

    rows = [(1, 1, "a"), (1, 2, "b")]
    assert steps(workbook(rows, hide)) == ["a b"]
    assert steps(workbook(rows, hide, sheet="lists")) == ["z"]


@pytest.mark.parametrize(
    "times",
    [("1e-12", "2e-12"), ("0.1234567891", "0.1234567892"), ("1700000000.123456", "1700000000.5")],
)
def test_a_spreadsheets_numbers_keep_their_digits(workbook, times):
    database = workbook([(1, float(times[0]), "2.50"), (1, float(times[1]), 0.1 + 0.2)])
    assert list(database) == [[(Decimal(times[0]), ("2.50",)), (Decimal(times[1]), ("0.3",))]]


@pytest.mark.parametrize("long", [1234567890123456789, 1234567890123450])
def test_a_number_that_a_spreadsheet_rounded_is_refused_where_it_is_used(workbook, long):
    with pytest.raises(InputError, match=r"row 2, 'case' holds .* 15 digits"):
        workbook([(long, 1, "a")])
    assert workbook([(str(long), 1, "a", long), (), ("x", 1, "a")]).ids == [str(long), "x"]


def test_merged_cells_are_not_filled_in_silence(workbook):
    with pytest.raises(InputError, match=r"1 with no sequence.*row 3"):
        workbook([(1, 1, "a"), (None, 2, "b")], lambda _, sheet: sheet.merge_range("A2:A3", 1))


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [
        ('"item": "b", "item": "c"', "line 3, 'item' has two values"),
        ('"item": null, "item": "c"', "line 3, 'item' has two values"),
        ('"item": "c", "item": null', "line 3, 'item' has two values"),
        ('"item": {"name": "b"}', "line 3, 'item' holds an object"),
        ('"item": {}', "line 3, 'item' holds an object"),
        ('"item": ["b", {"name": "c"}]', "line 3, 'item' holds an object"),
        ('"item": "\\ud800"', "line 3, 'item' holds half a character"),
    ],
)
def test_json_that_is_no_item_is_refused_where_it_is_used(read, pairs, cause):
    text = f'{{"case": 1, "item": "a", "page": "x"}}\n\n{{"case": 1, "page": "y", {pairs}}}\n'
    with pytest.raises(InputError, match=cause):
        read("a.jsonl", text)
    assert steps(read("a.jsonl", text, item="page")) == ["x y"]


def test_json_numbers_keep_their_digits(read, tmp_path):
    line = '{{"case": {}, "time": {}, "item": {}}}\n'.format
    times = ["1700000000.123456789", "1700000000.123456790"]
    assert steps(read("a.jsonl", line(1, times[1], 1) + line(1, times[0], 2))) == ["2 1"]
    assert read_events(tmp_path / "a.jsonl")["time"].to_list() == list(map(Decimal, times[::-1]))
    for ids in [2**53, 2**53 + 1, 0.5], [10**40, 10**40 + 1, 1], ["true", 1, 2]:
        assert len(read("a.jsonl", "".join(line(case, 1, 1) for case in ids))) == 3


@pytest.mark.parametrize(("size", "format"), [("", "baskets:size=no"), ("3 ", None)])
def test_quotes_hold_a_baskets_item_together(read, size, format):
    database = read("a.txt", f'1 10 {size}"whole milk" tea "12"" pizza"\n', format=format)
    assert database.names == ('12" pizza', "tea", "whole milk")


@pytest.mark.parametrize("items", ['"whole milk', '"a"b c', r'"a\" b"'])
def test_a_stray_quote_in_baskets_is_refused(read, items):
    with pytest.raises(InputError, match=r"line 2, a quote is stray.*quotes=no"):
        read("a.baskets", f"1 1 a\n1 2 {items}\n", size=False)
    assert len(read("a.baskets", f"1 2 {items}\n", size=False, quotes=False).names) == 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.baskets", "1 5 2 3 2\n1 5 1 1\n1 2 1 4\n"),
        ("a.spmf", "<5> 3 2 -1 <5> 1 -1 <2> 4 -1 -2\n"),
        ("a.spmf", "<2> 4 -1 <5> 2 3 -1 <5> 1 -1 -2\n"),
    ],
)
def test_itemsets_with_one_time_merge_or_follow_each_other(read, name, text):
    assert list(read(name, text)) == [[(2, (4,)), (5, (1, 2, 3))]]
    assert list(read(name, text, ties="order")) == [[(2, (4,)), (5, (2, 3)), (5, (1,))]]


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("lines", "1 2\n"),
        ("spmf", "1 -1 2 -1 -2\n"),
        ("baskets", "1 1 1 1\n1 2 1 2\n"),
        ("jsonl", '{"item": 1}\n{"item": 2}\n'),
        ("csv", "item\n1\n2\n"),
    ],
)
def test_every_text_format_skips_rows_and_knows_its_encoding(read, format, text):
    preamble = "kinds of page:\n\nhome news sport\n"
    assert steps(read("a", preamble + text, format=f"{format}:skip_rows=3")) == ["1 2"]
    with pytest.raises((InputError, OptionError)):
        read("a", text, format=format, skip_rows=-1)
    with pytest.raises(InputError, match="--encoding"):
        read("a", text.encode("utf-16-le"), format=format)
    assert steps(read("a", text.encode("utf-16"), format=format, encoding="utf-16")) == ["1 2"]


def test_lines_with_a_separator_keep_quoted_items_and_places(read):
    database = read("a", 'a,"b, c",,d,,\n,,\n', format="lines", separator=",")
    assert list(database) == [[(1, ("a",)), (2, ("b, c",)), (3, ()), (4, ("d",))]]
    assert read("a", "a b\tc\n", format="lines", separator="tab").names == ("a b", "c")
    with pytest.raises(InputError, match="line 1, a quote is stray"):
        read("a", 'a,"b\n', format="lines", separator=",")


@pytest.mark.parametrize("chunk", [4, 1 << 20])
@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("1 -1 2 -1 -2", "1 -1 <x> 3 -1 -2", "holds '<x>'"),
        ("1 -1 2 -1 -2", "<1> 3 -1 -2", "has an itemset with a <time>"),
        ("<1> 1 -1 -2", "3 -1 -2", "has an itemset without a <time>"),
        ("<1> 1 -1 -2", "<1> <2> 3 -2", "has an itemset with more than one"),
        ("@ITEM=1=a", "@ITEM=1=b", "names item 1 'b', but it is 'a'"),
        ("1 -1 -2", "@ITEM=a", "is not @ITEM=number=name"),
    ],
)
def test_the_spmf_line_at_fault_is_blamed(read, monkeypatch, chunk, first, second, cause):
    monkeypatch.setattr(read_spmf, "CHUNK", chunk)
    with pytest.raises(InputError, match=f"line 2 {cause}"):
        read("a.spmf", f"{first}\n{second}\n")


def test_spmf_items_with_one_name_stay_apart(read):
    text = "@ITEM=1=tea\n@ITEM=2=tea\n@ITEM=3=milk\n1 -1 2 3 -1 -2\n"
    assert steps(read("a.spmf", text)) == ["tea (1) milk+tea (2)"]
