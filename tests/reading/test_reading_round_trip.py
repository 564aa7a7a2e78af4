"""A random log, written in any format and spelling, reads back the same, here and on a cluster.

Only a spelling with two readings may be refused, and the option that is named must settle it.
"""

import csv
import gzip
import io
import json
import os
from collections import Counter
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from itertools import groupby
from random import Random
from urllib.parse import quote
from xml.sax.saxutils import quoteattr

import attrs
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import seqframe
from seqframe import SeqframeError

EXAMPLES = int(os.environ.get("SEQFRAME_EXAMPLES", 100))
IDS = [[3, 10, 2, 2**40], ["b", "NA", "a b", "é"], ["007", "7", "70", "x"]]
WORDS = ["tea", "Tea", "NA", "007", "café", "<&>"]
ITEMS = [[0, 2, 10, 31], WORDS, [*WORDS, "a, b;c|d", '12" pie', '"so', "[x]", "whole milk"]]
HEADERS = [
    ("case", "time", "item"),
    ("Case ID", "Timestamp", "ACTIVITY"),
    ("case:concept:name", "time:timestamp", "concept:name"),
    ("user_id", "event_time", "page"),
]
DATES = [
    "%Y-%m-%d %H:%M",
    "%Y-%m-%dT%H:%M:%S.%f",
    "%Y/%m/%d %H:%M:%S",
    "%d %b %Y %H:%M",
    "%b %d, %Y %I:%M %p",
    "%Y%m%d%H%M%S",
]
DATES_BY_ORDER = {"%d/%m/%Y %H:%M": "dmy", "%m/%d/%Y %H:%M": "mdy", "%d.%m.%Y %H:%M": "dmy"}
ZONES = [UTC, timezone(timedelta(hours=2)), timezone(-timedelta(hours=5, minutes=30))]
TIMES = {
    "integers": lambda random: random.randrange(-5, 3000),
    "decimals": lambda random: Decimal(random.randrange(-9, 16_000)) / 8,
    "datetimes": lambda random: datetime(2023, 12, 1) + timedelta(minutes=random.randrange(10**5)),
    "zoned": lambda random: TIMES["datetimes"](random).replace(tzinfo=UTC),
}
# The cells of a kept column, each with the value that it is read as.
VALUES = [
    {5: 5, -12: -12, 0: 0},
    {0.25: 0.25, 1234.5: 1234.5, 2.0: 2.0},
    {"007": "007", "07": "07", "é, é": "é, é"},
    {True: "true", False: "false"},
    {date(2024, 1, 31): "2024-01-31", date(2023, 2, 1): "2023-02-01"},
]


@attrs.define
class Log:
    """Rows of id, time and item, and what a writer has learnt about reading them back."""

    random: Random
    rows: list
    kind: str
    ties: str
    options: dict = attrs.Factory(dict)
    deciders: dict = attrs.Factory(dict)  # the options that settle an ambiguous spelling
    events: list | None = None  # rows of id, time and several items, if it was written so
    keeps_ids: bool = True
    kept: Counter = attrs.Factory(Counter)  # rows of id, time, item and the value in `extra`

    @classmethod
    def draw(cls, seed, ids=IDS, items=ITEMS, kinds=(*TIMES, "untimed")):
        random = Random(seed)
        ids, items, kind = random.choice(ids), random.choice(items), random.choice(kinds)
        times = [None if kind == "untimed" else TIMES[kind](random) for _ in range(5)]
        # The last id and the first item occur, so that a column of text is not all numbers.
        rows = [(ids[-1], times[0], items[0])]
        rows += [
            tuple(map(random.choice, (ids, times, items))) for _ in range(random.randrange(14))
        ]
        random.shuffle(rows)
        ties = random.choice(["together", "order"])
        return cls(random, rows, kind, ties, {"ties": ties})

    def maybe(self):
        return self.random.random() < 0.5

    def spelling(self, points_may_group=False):
        """A function that writes a time as text."""
        if self.kind == "zoned":
            return lambda time: self.zoned(time).replace(
                "+00:00", self.random.choice(["Z", "+00:00"])
            )
        if self.kind == "datetimes":
            format = self.random.choice([*DATES, *DATES_BY_ORDER])
            if format in DATES_BY_ORDER and all(time.day <= 12 for _, time, _ in self.rows):
                self.deciders["date_order"] = DATES_BY_ORDER[format]
            return lambda time: time.strftime(format)
        mark = self.random.choice(".,")
        other = "," if mark == "." else "." if points_may_group else ""
        group = self.random.choice(["", " ", other])

        def spell(time):
            text = f"{time:,}".translate({ord(","): group, ord("."): mark})
            if text[-4:-3] in (".", ","):
                self.deciders["decimal"] = mark
            return text

        return spell

    def zoned(self, time):
        return time.astimezone(self.random.choice(ZONES)).isoformat()

    def extra(self, rows):
        """A cell for each row, in a column that is to be kept."""
        values = {**self.random.choice(VALUES), None: None}
        cells = self.random.choices(list(values), k=len(rows))
        for (case, time, items), cell in zip(rows, cells, strict=True):
            held = items if isinstance(items, list) else [items]
            self.kept.update((case, time, item, values[cell]) for item in held)
        self.options["keep"] = "extra"
        return cells

    def table(self, spell=None, lists=False):
        """Named columns in any order. With `lists`, neighbouring rows may share one."""
        rows = self.grouped() if lists else self.rows
        ids, times, items = map(list, zip(*rows, strict=True))
        names = self.random.choice(HEADERS)
        columns = [(names[0], ids), (names[2], items)]
        if self.kind != "untimed":
            columns.append((names[1], list(map(spell, times)) if spell else times))
        if self.maybe():
            columns.append(
                ("note", self.random.choices(["", "so, so", 'a "b"', "x\ny"], k=len(ids)))
            )
        if self.kind != "untimed" and self.maybe():
            columns.append(("Extra", self.extra(rows)))
        self.random.shuffle(columns)
        return dict(columns)

    def frame(self):
        spell = self.spelling() if self.maybe() else None
        lists = self.kind != "untimed" and self.maybe()
        return pl.DataFrame(self.table(spell or self.exact, lists))

    def exact(self, time):
        return time.quantize(Decimal("0.001")) if self.kind == "decimals" else time

    def grouped(self):
        runs = groupby(self.rows, lambda row: (*row[:2], self.maybe()))
        self.events = [(case, time, [row[2] for row in run]) for (case, time, _), run in runs]
        return self.events

    def sequences(self):
        """Each id's events as they were written."""
        sequences = {}
        for case, time, items in self.events or [(c, t, [item]) for c, t, item in self.rows]:
            events = sequences.setdefault(case, [])
            events.append((len(events) + 1 if time is None else time, items))
        return dict(sorted(sequences.items()))

    def expected(self):
        timelines = {}
        for case, events in self.sequences().items():
            events = sorted(events, key=lambda event: event[0])
            if self.ties == "together":
                runs = groupby(events, lambda event: event[0])
                events = [(time, [item for _, held in run for item in held]) for time, run in runs]
            timelines[case] = [(time, tuple(sorted(set(items)))) for time, items in events]
        return timelines if self.keeps_ids else dict(enumerate(timelines.values()))

    def save(self, path, text):
        """As a text file with any line ends, mark and compression."""
        end = self.random.choice(["\n", "\r\n", "\r"])
        text = text if self.maybe() else text.removesuffix("\n")
        encoding = self.random.choice(["utf-8", "utf-8", "utf-8-sig", "cp1252", "utf-16"])
        if path.suffix == ".xes":
            encoding = encoding.replace("cp1252", "utf-8")
        elif not encoding.startswith("utf-8"):
            self.options["encoding"] = encoding
        data = text.replace("\n", end).encode(encoding)
        if self.maybe():
            path, data = path.with_name(f"{path.name}.gz"), gzip.compress(data)
        path.write_bytes(data)
        return path


def write_csv(log, folder):
    separator, text = log.random.choice(",;\t|"), io.StringIO()
    table = log.table(log.spelling(points_may_group=separator == ";"))
    quoting = log.random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n")
    writer.writerows(log.random.choice([[], [["Sales"], []], [["Log of 2024", "", ""]]]))
    writer.writerow(table)
    for row in zip(*table.values(), strict=True):
        writer.writerows(log.random.choice([[row], [row], [row, []], [[""] * 3, [*row, "", ""]]]))
    return log.save(folder / log.random.choice(["a.csv", "a.TSV"]), text.getvalue())


def write_jsonl(log, folder):
    spell = float if log.kind == "decimals" and log.maybe() else log.spelling()
    table, lines = log.table(spell, lists=log.kind != "untimed" and log.maybe()), []
    for row in zip(*table.values(), strict=True):
        pairs = log.random.sample(list(zip(table, row, strict=True)), len(row))
        lines.append(
            json.dumps(dict(pairs), default=str, ensure_ascii=log.maybe())
            + log.random.choice(["\n", "\n\n"])
        )
    return log.save(folder / "a.jsonl", "".join(lines))


def write_excel(log, folder):
    table = log.table(log.spelling() if log.kind == "zoned" or log.maybe() else None)
    top, left = log.random.choice([(0, 0), (2, 0), (3, 1)])
    with xlsxwriter.Workbook(folder / "a.xlsx", {"default_date_format": "dd/mm/yy hh:mm"}) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "Sales" if top else None)
        for number, (name, cells) in enumerate(table.items()):
            sheet.write_column(top, left + number, [name, *cells])
    return folder / "a.xlsx"


def write_xes(log, folder):
    kind = {"integers": "int", "decimals": "float"}.get(log.kind, "date")
    spell = {"zoned": log.zoned, "datetimes": datetime.isoformat}.get(log.kind, str)
    key = log.random.choice(["concept:name", "Step"])
    lines = ['<log xmlns="http://www.xes-standard.org/">', f'<classifier name="a" keys="{key}"/>']
    cells = {}
    if log.kind != "untimed":
        for row, cell in zip(log.rows, log.extra(log.rows), strict=True):
            cells.setdefault(row, []).append("" if cell is None else cell)
    for case, events in reversed(log.sequences().items()):
        lines.append(f'<trace><string key="concept:name" value="{case}"/><int key="n" value="1"/>')
        for time, (item,) in events:
            stamp = f'<{kind} key="time:timestamp" value="{spell(time)}"/>' * (
                log.kind != "untimed"
            )
            if log.kind != "untimed":
                stamp += f'<string key="Extra" value="{cells[case, time, item].pop()}"/>'
            lines.append(
                f'<event><string key="{key}" value={quoteattr(str(item))}/>{stamp}</event>'
            )
        lines.append("</trace>")
    return log.save(folder / "a.xes", "\n".join([*lines, "</log>"]))


def write_spmf(log, folder):
    log.grouped()
    log.keeps_ids = False
    numbers = {item: number for number, item in enumerate({row[2]: 0 for row in log.rows})}
    lines = [f"@ITEM={number}={item}" for item, number in numbers.items()]
    if all(isinstance(item, int) for item in numbers) and log.maybe():
        numbers, lines = {item: item for item in numbers}, ["# no names"]
    for events in log.sequences().values():
        tokens = []
        for time, items in events:
            tokens += [f"<{time}>"] * (log.kind != "untimed") + [*map(numbers.get, items), -1]
        lines.append(" ".join(map(str, [*tokens[: -1 if log.maybe() else None], -2])))
    return log.save(folder / log.random.choice(["a.spmf", "a.txt"]), "\n".join(lines) + "\n")


def write_baskets(log, folder):
    def quoted(field):
        text = str(field)
        return '"' + text.replace('"', '""') + '"' if " " in text or '"' in text else text

    log.options["size"] = log.maybe()
    spell, gap = log.spelling(), log.random.choice([" ", "\t", "  "])
    lines = [
        gap.join(map(quoted, [case, spell(time), *[len(items)] * log.options["size"], *items]))
        for case, time, items in log.grouped()
    ]
    return log.save(folder / "a.baskets", "\n".join(lines) + "\n")


def write_lines(log, folder):
    log.keeps_ids, text = False, io.StringIO()
    separator = log.random.choice(",;\t ")
    rows = [[item for _, (item,) in events] for events in log.sequences().values()]
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    log.options |= {"format": "lines", "skip_rows": 2}
    if separator in ",;" or any(" " in str(item) or '"' in str(item) for *_, item in log.rows):
        log.options["separator"] = separator
    return log.save(folder / "a.seq", f"% visits\n\n{text.getvalue()}")


def write_parquet(log, folder):
    log.frame().write_parquet(folder / "a.parquet")
    return folder / "a.parquet"


def write_folder(log, folder):
    for number, part in enumerate(log.frame().iter_slices(log.random.choice([1, 4]))):
        part.write_parquet(folder / f"part.{number}.parquet")
    (folder / "_SUCCESS").touch()
    return folder


def write_hive(log, folder):
    frame = log.frame()
    case = next(names[0] for names in HEADERS if names[0] in frame.columns)
    for (value,), part in frame.partition_by(case, as_dict=True, include_key=False).items():
        inner = folder / f"case={quote(str(value))}"
        inner.mkdir()
        part.write_parquet(inner / "0.parquet")
    return folder


def write_frame(log, _):
    frame = log.frame()
    return log.random.choice([frame, frame.lazy(), frame.to_arrow(), frame.to_pandas()])


def write_nested_lists(log, _):
    log.grouped()
    log.keeps_ids = False
    return [[items for _, items in events] for events in log.sequences().values()]


def write_nested_column(log, folder):
    frame = pl.DataFrame({"sequence": write_nested_lists(log, folder)})
    for number, part in enumerate(frame.iter_slices(2)):
        part.write_parquet(folder / f"{number}.parquet")
    return folder


def write_dask_frame(log, _):
    dask = pytest.importorskip("dask.dataframe")
    table = log.table(log.spelling() if log.kind == "decimals" or log.maybe() else None)
    return dask.from_pandas(pd.DataFrame(table), npartitions=3)


LIMITS = {
    write_spmf: {"kinds": ["integers", "untimed"]},
    write_baskets: {"kinds": list(TIMES)},
    write_lines: {"kinds": ["untimed"]},
    write_nested_lists: {"kinds": ["untimed"]},
    write_nested_column: {"kinds": ["untimed"]},
}
FILES = [write_csv, write_jsonl, write_excel, write_xes, write_spmf, write_baskets, write_lines]
FOLDERS = [write_folder, write_hive, write_nested_column]


def check(write, read, examples, tmp_path):
    for seed in range(examples):
        log = Log.draw(f"{write.__name__} {seed}", **LIMITS.get(write, {}))
        folder = tmp_path / str(seed)
        folder.mkdir()
        source = write(log, folder)
        try:
            try:
                found = read(source, **log.options)
            except SeqframeError as error:
                if not any(f"--{key}".replace("_", "-") in str(error) for key in log.deciders):
                    raise
                found = read(source, **log.options, **log.deciders)
            pairs = [pair for part in found for pair in timelines(part).items()]
            assert len(pairs) == len(dict(pairs)), "a sequence lies in two parts"
            assert dict(pairs) == log.expected()
            assert Counter(row for part in found for row in kept_rows(part)) == log.kept
        except Exception as error:
            error.add_note(f"Seed {seed} gave {source} for {log}.")
            raise


def kept_rows(database):
    for column in database.columns.values():
        values, starts = column[database.rows.entry_rows].tolist(), database.rows.entry_starts
        for entry, event in enumerate(database.event_of):
            case = database.ids[database.sequence_of[event]]
            time, item = database.clock.time(database.times[event]), database.items[entry]
            for value in values[starts[entry] : starts[entry + 1]]:
                yield case, time, database.names[item], value


def timelines(database):
    ids = range(len(database)) if database.ids is None else database.ids
    return dict(zip(ids, database, strict=True))


@pytest.mark.parametrize(
    "write", [*FILES, *FOLDERS, write_parquet, write_frame, write_nested_lists]
)
def test_a_log_reads_back(write, tmp_path):
    def read(source, **options):
        return [seqframe.read(source, **options)]

    check(write, read, EXAMPLES if write is write_csv else EXAMPLES // 4, tmp_path)


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.Client(processes=False, set_as_default=False, **options) as connected:
        yield connected


@pytest.mark.parametrize("write", [*FOLDERS, write_dask_frame])
def test_a_log_reads_back_on_a_cluster(write, client, tmp_path):
    def read(source, **options):
        return client.gather(seqframe.read_partitioned(source, client, **options).futures)

    check(write, read, EXAMPLES // 20, tmp_path)


def test_a_kept_column_has_one_type_in_all_parts(client, tmp_path):
    for number, cell in enumerate([7, "x"]):
        rows = pl.DataFrame({"case": [number], "time": 1, "item": "a", "extra": cell})
        rows.write_parquet(tmp_path / f"{number}.parquet")
    parts = client.gather(seqframe.read_partitioned(tmp_path, client, keep="extra").futures)
    assert [part.columns["extra"].tolist() for part in parts] == [["7"], ["x"]]


def test_mining_on_a_cluster_takes_the_keywords_of_read(client, tmp_path):
    rows = pl.DataFrame({"case": [1, 2], "time": 1, "got": "a"})
    rows.write_parquet(tmp_path / "0.parquet")
    for source in tmp_path, rows:
        found = seqframe.mine(source, 2, item="got", client=client)
        assert found.counts.tolist() == [2]
    parts = seqframe.read_partitioned(tmp_path, client, item="got")
    with pytest.raises(SeqframeError, match="read already, so give item to read_partitioned"):
        seqframe.mine(parts, 1, item="got", client=client)
