from fractions import Fraction

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import PUBLIC_DATA, databases, in_order, listed, needs_data

import seqframe
from seqframe import InputError, OptionError
from seqframe.testing import oracle

DATA = [["cola", ("tea", "bun")], ["tea", "bun"], ["cola", "cola"]]
PAIRS = [("cola", "soda"), ("soda", "drink"), ("tea", "drink"), ("tea", "hot"), ("bun", "hot")]


def mined(taxonomy, **keywords):
    return listed(seqframe.mine(DATA, 2, taxonomy=taxonomy, **keywords))


def test_a_mapping_and_a_frame_give_what_pairs_do():
    mapping = {"cola": "soda", "soda": "drink", "tea": ["drink", "hot"], "bun": "hot", "hot": None}
    frame = pl.DataFrame(PAIRS, ["Child", "Parent"], orient="row").select("Parent", "Child")
    assert ((("drink",), ("hot",)), 2) in mined(PAIRS)
    assert mined(mapping) == mined(frame) == mined(iter(PAIRS)) == mined(PAIRS)


@pytest.mark.parametrize("header", ["child;parent\n", "product;category\n", ""])
def test_a_file_needs_no_particular_header(tmp_path, header):
    path = tmp_path / "taxonomy.csv"
    path.write_text(header + "".join(f"{child}; {parent}\n" for child, parent in PAIRS))
    assert mined(path) == mined(PAIRS)


def test_numeric_items_match_their_text():
    found = seqframe.mine([[1], [2]], 2, taxonomy=[("1", "low"), (2, "low")])
    assert listed(found) == [((("low",),), 2)]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"taxonomy": [*PAIRS, ("drink", "cola")]}, "'cola' → 'soda'"),
        ({"taxonomy": [("tea", "tea")]}, "cycle: 'tea' → 'tea'"),
        ({"taxonomy": [("a", "b", "c")]}, "not a pair"),
        ({"taxonomy": pl.DataFrame({"a": [1], "b": [2], "c": [3]})}, "child and parent"),
        ({"taxonomy": PAIRS, "levels": 3}, "Choose from 0 to 2"),
        ({"taxonomy": PAIRS, "interest": -1}, "0 or more"),
        ({"levels": 1}, "--taxonomy"),
    ],
)
def test_bad_taxonomies_are_refused(keywords, message):
    with pytest.raises((InputError, OptionError), match=message):
        seqframe.mine(DATA, 2, **keywords)


def test_levels_count_up_from_the_items():
    assert mined(PAIRS, levels=0) == mined(None)
    assert mined(PAIRS, levels=[1, 2]) == mined(PAIRS, only=["soda", "hot", "drink"])


def test_excluding_a_child_leaves_its_parents_count():
    assert ((("soda",),), 2) in mined(PAIRS, excludes="cola")


def test_a_deep_taxonomy():
    chain = [(level, level + 1) for level in range(1500)]
    found = seqframe.mine([[0], [700]], 2, taxonomy=chain, levels=[699, 700, 1500])
    assert listed(found) == [(((700,),), 2), (((1500,),), 2)]


@given(
    timelines=databases(events=3).filter(any),
    scheme=st.sampled_from(["cobj", "cdist-o"]),
    ratio=st.sampled_from([1, 1.1, 2]),
    levels=st.sampled_from([None, [0, 2]]),
    algorithm=st.sampled_from(["auto", "gsp", "spade", "camls"]),
)
def test_interest_drops_what_a_generalisation_predicts(timelines, scheme, ratio, levels, algorithm):
    pairs = [("a", "X"), ("b", "X"), ("X", "top")]
    parents = {"a": "top", "b": "top"} if levels else dict(pairs)
    counts = oracle.mine(timelines, 1, oracle.Timing(), scheme, pairs)

    def predictions(pattern):
        for place, element in enumerate(pattern):
            for item in set(element) & set(parents):
                wider = tuple(sorted(set(element) - {item} | {parents[item]}))
                general = (*pattern[:place], wider, *pattern[place + 1 :])
                if general in counts and pattern != ((item,),):
                    yield Fraction(counts[general] * counts[(item,),], counts[(parents[item],),])

    expected = {
        pattern: count
        for pattern, count in counts.items()
        if count >= 2 and not (levels and any("X" in element for element in pattern))
        if all(count >= Fraction(str(ratio)) * predicted for predicted in predictions(pattern))
    }
    database = seqframe.Database.from_timelines(timelines)
    keywords = {"taxonomy": pairs, "levels": levels, "interest": ratio, "algorithm": algorithm}
    assert listed(seqframe.mine(database, 2, counting=scheme, **keywords)) == in_order(expected)


def test_interest_counts_an_excluded_parent():
    plain = mined(PAIRS, interest=1.2)
    assert len(plain) < len(mined(PAIRS))
    without = [row for row in plain if not any("hot" in element for element in row[0])]
    assert mined(PAIRS, interest=1.2, excludes="hot") == without


@needs_data
def test_foodmart():
    logs = PUBLIC_DATA / "logs"
    sales = seqframe.read(
        logs / "foodmart_sales.csv", sequence="customer", time="date", item="product"
    )
    found = seqframe.mine(sales, 1000, taxonomy=logs / "foodmart_taxonomy.csv")
    assert (len(found), found.counts.sum()) == (3710, 4717058)


def test_a_first_row_counts_even_if_the_data_lacks_its_child(tmp_path):
    (path := tmp_path / "taxonomy.csv").write_text("milk,drink\ntea,drink\n")
    found = seqframe.mine(DATA, 2, taxonomy=path, only="drink")
    assert seqframe.count(found, [["milk"]]).counts.tolist() == [1]


@pytest.mark.parametrize(
    ("text", "said"),
    [("kind,product\ndrink,tea\n", "No item has"), ("bun,hot\nTea,hot\n", "spells it 'Tea'")],
)
def test_a_file_that_misses_the_items_is_pointed_out(tmp_path, caplog, text, said):
    (path := tmp_path / "taxonomy.csv").write_text(text)
    mined(path)
    assert said in caplog.text
