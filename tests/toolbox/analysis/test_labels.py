"""Labels find their sequences, however a table spells the ids."""

from decimal import Decimal
from uuid import UUID

import polars as pl
import pytest

import seqframe
from seqframe import InputError


def log(ids):
    return pl.DataFrame({"sequence": ids, "time": 1, "item": ["x", "y"]})


def group_of_x(ids, groups, **keywords):
    return seqframe.contrast("x", log(ids), groups, **keywords)["group"].item()


@pytest.mark.parametrize(
    "ids",
    [
        [b"a", b"b"],
        [b"\xff", b"\xfe"],
        [UUID(int=1).bytes, UUID(int=2).bytes],
        [Decimal("1.50"), Decimal("2.00")],
        ["1.10", "1.1"],
    ],
)
def test_the_data_s_own_ids_are_keys(ids):
    assert group_of_x(ids, dict(zip(ids, "AB", strict=True))) == "A"
    found = seqframe.mine(log(ids), 1, weight=dict(zip(ids, [3, 2], strict=True)))
    assert [(str(each), each.count) for each in found] == [("<x>", 3), ("<y>", 2)]


def test_zeros_at_the_end_matter_only_in_text(tmp_path):
    (path := tmp_path / "groups.csv").write_text("id,group\n2.00,B\n1.50,A\n")
    assert group_of_x([Decimal("1.50"), Decimal("2.00")], path) == "A"
    with pytest.raises(InputError, match="no group"):
        group_of_x(["1.5", "2.00"], path)


def test_two_spellings_of_an_id_must_agree():
    with pytest.raises(InputError, match="two values, 'A' and 'C'"):
        group_of_x([1, 2], {" 1": "A", "1.0": "C", "2": "B"})
    with pytest.raises(InputError, match="two values, 5 and 6"):
        seqframe.mine(log([1, 2]), 1, weight={" 1": 5, "1.0": 6, "2": 1})


def test_na_is_a_label_unless_it_shows_itself_as_a_blank(tmp_path):
    def group(rows):
        (path := tmp_path / "groups.csv").write_text(f"id,group\n{rows}")
        return group_of_x(["NA", "b"], path)

    assert group("NA,NA\nb,EU\n") == "NA"
    assert group("NA,NA\nNA,ill\nb,well\nb,NA\n") == "ill"
    for rows in "NA,NA\nb,well\nb,NA\n", "NA,NA\nb,true\n":
        with pytest.raises(InputError, match="no group, such as 'NA'"):
            group(rows)
