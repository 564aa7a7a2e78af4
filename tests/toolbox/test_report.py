"""The report in a headless browser, the notebook view and the plots."""

import io
import shutil

import attrs
import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure
from support import ROOT

import seqframe
from seqframe import Patterns
from seqframe.cli import main
from seqframe.notation import phrase

SHOP = ROOT / "examples" / "shop.csv"
MARKUP = ["</script><script>document.title='ran'</script>", "<img src=x>", "<!--", "$rows &amp;"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is absent")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a file. The page must raise nothing and ask for nothing else."""
    page, errors, requests = browser.new_page(), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))

    def visit(path):
        page.goto(path.as_uri())
        return page

    yield visit
    assert (errors, requests) == ([], [page.url])
    page.close()


def column(page, number):
    return page.locator(f"tbody td:nth-child({number})").all_text_contents()


def test_search_and_sort(visit, tmp_path):
    arguments = ["mine", str(SHOP), "--min-support", "2", "--report", str(tmp_path / "out.html")]
    printed = CliRunner().invoke(main, arguments).stdout.splitlines()
    page = visit(tmp_path / "out.html")
    assert len(column(page, 1)) == len(printed) - 1
    assert not page.locator("#notice").is_visible()
    for descending in True, False:
        page.get_by_role("button", name="items").click()
        sizes = [*map(int, column(page, 5))]
        assert sizes == sorted(sizes, reverse=descending) and sizes[0] != sizes[-1]
    page.fill("#search", "SLEEVE mouse")
    assert column(page, 1) == ["mouse → sleeve", "laptop + mouse → sleeve"]
    page.fill("#search", "phone->charger")
    assert column(page, 1) == ["phone → charger"]


def test_the_page_says_when_it_holds_only_the_first(visit, tmp_path):
    many = Patterns.from_elements([[n] for n in range(10_050)])
    seqframe.report([many[:6000], many[6000:]], tmp_path / "out.html")
    page = visit(tmp_path / "out.html")
    assert "only the first 10,000 of 10,050" in page.inner_text("#notice")
    page.click("#more")
    assert page.inner_text("#status") == "Showing 1,200 of 10,000."
    page.fill("#search", "9999")
    assert column(page, 1) == ["9999"]


def test_names_stay_text(visit, tmp_path):
    found = Patterns.from_elements([[name] for name in MARKUP])
    found = attrs.evolve(found, config={"parts": {"only": {"items": MARKUP}}})
    seqframe.report(found, tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    assert column(page, 1) == [*map(phrase, sorted(MARKUP))]
    assert (page.title(), page.locator("img").count()) == ("4 patterns · seqframe", 0)
    page.set_content(found._repr_html_())
    assert column(page, 3) == [*map(phrase, MARKUP)]


def measured(name):
    found = Patterns.from_elements(["a", "b", "c"])
    measures = {name: np.array([-np.inf, 10, 9.5])}
    return attrs.evolve(found, counts=np.array([1200.0625, 2, 3]), measures=measures).ranked(name)


def test_measures_are_columns_that_sort(visit, tmp_path):
    seqframe.report(measured(MARKUP[0]), tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    assert (column(page, 2), column(page, 4)) == (["2", "3", "1,200.0625"], ["10", "9.5", "-inf"])
    for name, order in ("count", "acb"), (MARKUP[0], "bca"), (MARKUP[0], "acb"):
        page.get_by_role("button", name=name).click()
        assert column(page, 1) == list(order)
    assert page.title() == "3 patterns · seqframe"


def test_plot_top_draws_the_measure_that_ranks():
    axes = seqframe.plot_top(measured("$\\bad$"), axes=Figure().add_subplot())
    assert [bar.get_width() for bar in axes.patches] == [10, 9.5, -10]
    assert axes.texts[-1].get_text() == r"1,200.0625, \$\bad\$ -inf"
    axes.figure.savefig(io.BytesIO())


def test_plot_top():
    found = seqframe.mine([["$\\bad$", "b"], ["$\\bad$"]], 1)
    axes = seqframe.plot_top(found, 2, axes=Figure().add_subplot())
    assert [bar.get_width() for bar in axes.patches] == [2, 1]
    axes.figure.savefig(io.BytesIO())  # would raise if the name were taken as a formula


@pytest.mark.parametrize("align", [False, True])
def test_plot_timelines(align):
    data = [["a", "x", "b"], ["b", "a"], ["x", "a", "b"]]
    axes = seqframe.plot_timelines("a -> b", data, align=align, axes=Figure().add_subplot())
    assert [label.get_text() for label in axes.get_yticklabels()] == ["0", "2"]
    times = np.array([line.get_xdata() for line in axes.lines[-2:]]).tolist()
    assert times == ([[0, 0], [2, 1]] if align else [[1, 2], [3, 3]])
    for pattern in "laptop -> sleeve", "absent":
        axes = seqframe.plot_timelines(pattern, SHOP, align=align, axes=Figure().add_subplot())
        axes.figure.savefig(io.BytesIO())
    assert "0 of the 0 sequences" in axes.get_title()
