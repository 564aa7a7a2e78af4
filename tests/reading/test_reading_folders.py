"""A folder is one table, of which no file, key or value is lost."""

import gzip
from datetime import UTC, date, datetime
from decimal import Decimal

import polars as pl
import pytest

import seqframe
from seqframe import InputError


@pytest.fixture
def save(tmp_path):
    def save_part(name, **columns):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        pl.DataFrame(columns).write_parquet(path)
        return path

    return save_part


def items(database):
    return [item for timeline in database for _, event in timeline for item in event]


def test_every_file_is_read_whatever_its_name(tmp_path, save):
    names = ["000000_0", "a.parquet", "b.parquet.gz", "c.parquet.gz", "d.parq", "e/_k=1/f"]
    for name in names:
        save(name, item=[name])
    packed = tmp_path / "c.parquet.gz"
    packed.write_bytes(gzip.compress(packed.read_bytes()))
    for name in "_SUCCESS", ".a.parquet.crc", "a.crc", "Thumbs.db", "_temporary/0", ".hidden/x":
        save(name, item=["no data"])
    assert items(seqframe.read(tmp_path, sequence=False, time=False)) == names
    assert items(seqframe.read(tmp_path / "b.parquet.gz")) == ["b.parquet.gz"]


def test_what_is_no_part_is_refused(tmp_path, save):
    with pytest.raises(InputError, match=r"no \.parquet files"):
        seqframe.read(tmp_path)
    save("a.parquet", item=["a"])
    (tmp_path / "b.csv").write_text("item\nb\n")
    with pytest.raises(InputError, match=r"b\.csv: it is not Parquet"):
        seqframe.read(tmp_path)
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(InputError, match="Delta Lake"):
        seqframe.read(tmp_path)


def test_a_linked_folder_is_read_once(tmp_path, save):
    save("elsewhere/b.parquet", item=["b"])
    data = save("data/a.parquet", item=["a"]).parent
    (data / "link").symlink_to(tmp_path / "elsewhere")
    assert items(seqframe.read(data)) == ["a", "b"]
    (data / "loop").symlink_to(data)
    with pytest.raises(InputError, match="read already"):
        seqframe.read(data)


@pytest.mark.parametrize("name", ["part.{}.parquet", "batch {}/data.parquet"])
def test_parts_come_in_numeric_order(tmp_path, save, name):
    for number in range(12):
        save(name.format(number), item=[number])
    assert items(seqframe.read(tmp_path)) == list(range(12))


@pytest.mark.parametrize(
    ("keys", "ids"),
    [
        (["007", "7"], ["007", "7"]),
        (["10", "9"], [9, 10]),
        (["1.10", "1.1"], ["1.1", "1.10"]),
        (["true", "True"], ["True", "true"]),
        (["a%2Fb", "a+b"], ["a+b", "a/b"]),
    ],
)
def test_hive_keys_stay_apart(tmp_path, save, keys, ids):
    for number, key in enumerate(keys):
        save(f"{number}/case={key}/0.parquet", item=["a"])
    assert seqframe.read(tmp_path).ids == ids


def test_many_parts_are_read_like_a_few(tmp_path, save):
    for number in range(70):
        save(f"case={number}/0", item=[number] * 20, note="x")
    database = seqframe.read(tmp_path)
    assert (database.ids, items(database)[::20]) == (list(range(70)), list(range(70)))
    save("case=70/0", item=[date(2024, 1, 1)])
    with pytest.raises(InputError, match="The column 'item' holds Date"):
        seqframe.read(tmp_path)


def test_hive_keys_may_be_dates_or_missing(tmp_path, save):
    save("date=2024-01-31/case=1/0", item=["a"])
    save("date=2024-01-30/case=__HIVE_DEFAULT_PARTITION__/0", item=["b"])
    with pytest.raises(InputError, match="1 with no sequence"):
        seqframe.read(tmp_path)
    assert list(seqframe.read(tmp_path, missing="drop")) == [[(datetime(2024, 1, 31), ("a",))]]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (pl.Series([1], dtype=pl.Int8), [300], [1, 300]),
        (pl.Series([0.1], dtype=pl.Float32), [0.2], [0.1, 0.2]),
        ([7], ["007"], ["7", "007"]),
        ([1], [Decimal("0.5")], [1, 0.5]),
        (pl.Series(["a"], dtype=pl.Categorical), ["b"], ["a", "b"]),
        ([1], [["a", "b"], []], ["1", "a", "b"]),
        ([[], [2, 1], []], [[0.5]], [1, 2, 0.5]),
    ],
)
def test_parts_may_differ_in_their_types(tmp_path, save, first, second, expected):
    save("0", item=first, unused=True)
    save("1", unused=date(2024, 1, 1), item=second, added="x")
    assert items(seqframe.read(tmp_path, sequence=False, time=False)) == expected


@pytest.mark.parametrize(
    ("role", "first", "second"),
    [
        ("case", 2**53 + 1, 0.5),
        ("time", datetime(2024, 1, 1), datetime(2024, 1, 1, tzinfo=UTC)),
        ("time", datetime(2024, 1, 1), 5),
    ],
)
def test_types_that_would_change_a_value_are_refused(tmp_path, save, role, first, second):
    for name, value in enumerate([first, second]):
        save(str(name), **{"case": [1], "time": [1], "item": ["a"], role: [value]})
    with pytest.raises(InputError, match=rf"^The column '{role}' holds .* one type\.$"):
        seqframe.read(tmp_path)


def test_a_column_that_one_part_lacks_is_missing_there(tmp_path, save):
    save("0", case=[1], item=["a"])
    save("1", case=[1], item=["b"], time=[1])
    with pytest.raises(InputError, match="1 with no time"):
        seqframe.read(tmp_path)
