"""A taxonomy from a table with a column for each level."""

import polars as pl
import pytest
from click.testing import CliRunner
from support import in_order, listed

import seqframe
from seqframe import SeqframeError
from seqframe.cli import main
from seqframe.testing import oracle

PRODUCTS = pl.DataFrame(
    [
        ("Milk", "Milk", "Dairy"),
        ("Skim", "Milk", "Dairy"),
        ("Kefir", "Other", "Dairy"),
        ("Bun", "Other", "Bakery"),
        ("Rye", "Bread", "Bakery"),
    ],
    ["product", "kind", "aisle"],
    orient="row",
)
PAIRS = [
    ("Milk", "kind:Milk"),
    ("Skim", "kind:Milk"),
    ("Kefir", "kind:Dairy/Other"),
    ("Bun", "kind:Bakery/Other"),
    ("Rye", "kind:Bread"),
    ("kind:Milk", "aisle:Dairy"),
    ("kind:Dairy/Other", "aisle:Dairy"),
    ("kind:Bakery/Other", "aisle:Bakery"),
    ("kind:Bread", "aisle:Bakery"),
]
DATA = [["Milk", "Bun"], ["Skim", ("Bun", "Kefir")], ["Kefir", "Rye"]]
PRICED = PRODUCTS.with_columns(price=pl.Series([1.5, 1.5, 2, 2, 2]))
LEVELS = ["product", "kind", "aisle"]


def mined(taxonomy, **keywords):
    return listed(seqframe.mine(DATA, 2, taxonomy=taxonomy, **keywords))


def test_names_that_recur_stay_apart_in_any_order_of_columns(tmp_path):
    expected = in_order(oracle.mine(list(seqframe.read(DATA)), 2, oracle.Timing(), "cobj", PAIRS))
    for columns in LEVELS, LEVELS[::-1], ["product", "aisle", "kind"]:
        PRODUCTS[columns].write_csv(tmp_path / "products.csv")
        assert mined(PRODUCTS[columns]) == mined(tmp_path / "products.csv") == expected
    assert mined(PRICED, hierarchy=["Product", "kind", "aisle"]) == expected


def test_levels_and_constraints_name_the_columns():
    assert mined(PRODUCTS, levels="Kind") == mined(PAIRS, levels=1) != mined(PAIRS)
    assert mined(PRODUCTS, levels=["product", 2]) == mined(PAIRS, levels=[0, 2])
    assert mined(PRODUCTS, only="glob:aisle:*") == mined(PAIRS, levels=2)
    found = mined(PRODUCTS, matches="kind:Milk -> kind:Bakery/Other")
    assert found == [((("kind:Milk",), ("kind:Bakery/Other",)), 2)]


def test_a_blank_level_is_passed_over():
    ragged = PRODUCTS.with_columns(kind=pl.when(aisle="Dairy").then("kind"))
    assert mined(ragged, levels="aisle", hierarchy=LEVELS) == mined(PAIRS, levels=2)


def test_a_saved_result_and_its_configuration_need_no_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PRICED.write_csv("products.csv")
    seqframe.prepare(DATA).write_csv("log.csv")
    (tmp_path / "own.toml").write_text(
        f'[parts.taxonomy]\npairs = "products.csv"\nhierarchy = {LEVELS}\nlevels = ["kind"]'
    )
    expected = mined(PAIRS, levels=1)
    assert listed(seqframe.mine(DATA, 2, config="own.toml")) == expected
    flags = ["--taxonomy=products.csv", *(f"--hierarchy={name}" for name in LEVELS)]
    command = ["mine", "log.csv", "--min-support=2", *flags, "--levels=kind", "-o", "a.seqframe"]
    assert CliRunner().invoke(main, command).exit_code == 0
    (tmp_path / "products.csv").unlink()
    saved = seqframe.load("a.seqframe")
    assert listed(saved) == listed(seqframe.mine(DATA, config=saved.config)) == expected
    assert seqframe.count(saved, DATA * 2).counts.tolist() == [2 * n for _, n in expected]


@pytest.mark.parametrize(
    ("table", "keywords", "cause"),
    [
        (PRICED, {}, "'price' holds no names.* --hierarchy"),
        (PRODUCTS.with_columns(fresh=pl.Series([*"ynnyn"])), {}, "lie in more than one 'fresh'"),
        (PRODUCTS.with_columns(note=pl.when(product="Bun").then("kind")), {}, "mostly blank"),
        (PRODUCTS.rename({"aisle": "Dairy"}), {}, "header were missing"),
        (PRODUCTS, {"hierarchy": LEVELS[::-1]}, "in the taxonomy's column 'product'"),
        (PRODUCTS, {"hierarchy": "product"}, "two or more"),
        (PRODUCTS, {"hierarchy": ["product", "isle"]}, "Did you mean 'aisle'"),
        (PRODUCTS, {"levels": "isle"}, "Choose from 'product', 'kind', 'aisle'"),
        (PAIRS, {"levels": "kind"}, "Choose from 0 to 2, or name"),
    ],
)
def test_doubtful_tables_are_refused(table, keywords, cause):
    with pytest.raises(SeqframeError, match=cause):
        mined(table, **keywords)
