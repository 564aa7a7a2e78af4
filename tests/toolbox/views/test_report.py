"""The report and the notebook view, in a headless browser."""

import shutil

import attrs
import polars as pl
import pytest
from analysed import SHOP, measured, run

import seqframe
from seqframe import OptionError, Patterns
from seqframe.notation import phrase

MARKUP = ["</script><script>document.title='ran'</script>", "<img src=x>", "<!--", "$rows &amp;"]
KEEPS_TRACES = "Plotly = {newPlot: (div, data) => Object.assign(div, {data, on() {}}), purge() {}}"


@pytest.fixture(scope="module")
def tab():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is absent")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page()


@pytest.fixture
def plotly(monkeypatch):
    """Plotly takes seconds to load, so pages get a stand-in unless a test calls this fixture."""
    monkeypatch.setattr("plotly.offline.get_plotlyjs", lambda: KEEPS_TRACES)
    return monkeypatch.undo


@pytest.fixture
def visit(tab, plotly):
    """Opens a file. The page must raise nothing, and neither ask for more nor be refused it."""
    seen = {"pageerror": [], "console": [], "request": []}
    listeners = {event: lambda each, own=own: own.append(each) for event, own in seen.items()}
    for event, listener in listeners.items():
        tab.on(event, listener)

    def visit(path):
        tab.goto(path.as_uri())
        return tab

    yield visit
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert seen["pageerror"] == seen["console"] == []
    assert [request.url for request in seen["request"]] == [tab.url]


def column(page, number, table="#rows"):
    return page.locator(f"{table} td:nth-child({number})").all_text_contents()


def bands(page):
    """The picture's links as Plotly has them, without those that cannot be seen."""
    trace = page.evaluate("document.querySelector('#flows').data[0]")
    labels, links = trace["node"]["label"], trace["link"]
    ends = zip(links["source"], links["target"], links["value"], strict=True)
    return sorted((labels[one], labels[other], size) for one, other, size in ends if labels[other])


def point_at_first_band(page):
    box = page.locator(".sankey-link").first.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def test_search_and_sort(visit, tmp_path):
    arguments = ["mine", str(SHOP), "--min-support", "2", "--report", str(tmp_path / "out.html")]
    printed = run(*arguments).stdout.splitlines()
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
    assert column(page, 3, "tbody") == [*map(phrase, MARKUP)]


def test_names_stay_text_in_the_picture_and_the_details(visit, plotly, tmp_path):
    plotly()
    names = ["<b>x</b><br>&lt;", "<a href='x'>%{value}</a>"]
    log = pl.DataFrame({"sequence": MARKUP[:1] * 2, "time": [1, 2], "item": names})
    seqframe.report(seqframe.mine(log, 1), tmp_path / "out.html", log, title=MARKUP[1])
    page, spelt = visit(tmp_path / "out.html"), [*map(phrase, names)]
    assert page.inner_text("h1") == "<img src=x>: 3 patterns"
    assert page.locator(".node-label").all_text_contents() == [*spelt, ""]
    point_at_first_band(page)
    assert page.text_content(".hovertext").startswith(" → ".join(spelt))
    page.mouse.down()
    page.mouse.up()
    assert page.text_content(".timeline b") == MARKUP[0]
    assert page.locator("mark").all_text_contents() == spelt
    assert page.locator("a, img").count() == 0


def test_choosing_a_pattern_shows_its_steps_and_timelines(visit, tmp_path):
    run("mine", SHOP, "--min-support", 2, "--max-gap", "1d", "--report", tmp_path / "out.html")
    page = visit(tmp_path / "out.html")
    assert page.title().startswith("shop.csv: ")
    assert "within 1d" in page.inner_text("#summary") and page.is_visible("#real")
    page.get_by_role("button", name="laptop → sleeve").click()
    assert column(page, 2, "#steps") == ["4", "2"]
    assert column(page, 6, "#steps") == ["", "19 h 5 min"]
    assert sorted(page.locator(".timeline b").all_text_contents()) == ["2", "4"]
    assert page.locator("mark").all_text_contents() == ["laptop", "sleeve"] * 2


def test_the_picture_shows_how_sequences_begin_or_the_first_rows(visit, plotly, tmp_path):
    plotly()
    data = [["a", "b", "c"], ["a", "b"], ["a", ("b", "c"), "c"]]
    seqframe.report(seqframe.mine(data, 4, weight=[3, 2, 1]), tmp_path / "out.html", data)
    page = visit(tmp_path / "out.html")
    paths = [("a", "b", 5), ("a", "b + c", 1), ("b", "(end)", 2), ("b", "c", 3), ("b + c", "c", 1)]
    assert bands(page) == paths
    assert page.locator(".sankey-link").count() > len(paths)
    page.click("#view-rows")
    assert bands(page) == [("a", "b", 4), ("b", "c", 4)]
    page.fill("#search", "a -> c")
    assert bands(page) == [("a", "c", 4)]


def test_one_long_stream_shows_several_occurrences(visit, tmp_path):
    data = [[*"ab", *"x" * 20, *"axb", *"x" * 20, *"axxb"]]
    found = seqframe.mine(data, 3, counting="cdist", max_gap=3, excludes="x")
    seqframe.report(found, tmp_path / "out.html", data)
    page = visit(tmp_path / "out.html")
    assert bands(page) == [("a", "b", 3)] and not page.is_visible("#views")
    page.get_by_role("button", name="a → b").click()
    assert page.locator(".matched small").all_text_contents() == ["0", "+2", "0", "+1", "0", "+3"]
    assert page.locator(".skipped").first.inner_text() == "… 20 more …"


def test_without_data_a_page_holds_no_sequence(visit, tmp_path):
    seqframe.write(seqframe.mine(SHOP, 2, max_length=1), tmp_path / "shop.seqframe")
    run("show", tmp_path / "shop.seqframe", "--report", tmp_path / "out.html")
    page = visit(tmp_path / "out.html")
    assert "without the data" in page.inner_text("#hint") and not page.is_visible("#real")
    assert column(page, 1, "#bars") == column(page, 1)[:10]


def test_a_frame_takes_its_settings_from_what_was_mined(visit, tmp_path):
    found = seqframe.mine(SHOP, 2, max_gap="1d")
    table = seqframe.rules(found, SHOP, outcome="sleeve")
    seqframe.report(table, tmp_path / "out.html", SHOP, mined=found)
    page = visit(tmp_path / "out.html")
    assert page.title() == "1 rule · seqframe"
    assert column(page, 2 + table.columns[2:].index("confidence")) == ["50.0%"]
    page.get_by_role("button", name="laptop → sleeve").click()
    assert column(page, 2, "#steps") == ["4", "2"]


def test_what_cannot_be_reported(tmp_path):
    found, path = seqframe.mine(SHOP, 2), tmp_path / "out.html"
    with pytest.raises(OptionError, match="holds them as text"):
        seqframe.report(found.to_frame(nested=True), path)
    with pytest.raises(OptionError, match="Give the database"):
        seqframe.report(found, path, max_gap="1d")
    with pytest.raises(OptionError, match="mined is for a frame"):
        seqframe.report(found, path, mined=found)
    rules = seqframe.rules("laptop -> sleeve", SHOP, max_gap="1d")
    with pytest.raises(OptionError, match="in 2 sequences, and the report finds it in 3"):
        seqframe.report(rules, path, SHOP)
    assert not path.exists()


@pytest.mark.parametrize(
    "command",
    [["steps"], ["rules"], ["significance"], ["contrast", "--group", "group"]],
    ids=" ".join,
)
def test_a_table_command_explains_each_column_and_keeps_its_input(visit, tmp_path, command):
    log = tmp_path / "shop.csv"
    pl.read_csv(SHOP).with_columns(group=pl.col("customer") % 2).write_csv(log)
    arguments = [*command, "laptop -> sleeve", log, "--max-gap", "1d", "--report"]
    assert "would be lost" in run(*arguments, log).stderr
    assert run(*arguments, tmp_path / "out.html").exit_code == 0
    page = visit(tmp_path / "out.html")
    meanings = page.locator("dd").all_text_contents()
    assert len(set(meanings)) == page.locator("#rows th").count() - 1
    assert not any("plugin" in meaning for meaning in meanings)
    page.get_by_role("button", name="laptop → sleeve").click()
    assert column(page, 2, "#steps") == ["4", "2"]


def test_a_contrast_that_searches_keeps_the_limits_of_its_configuration(visit, tmp_path):
    rows = [
        (case, time, item, events)
        for case, events in enumerate(["abx", "axb", "bax", "bxa"] * 20)
        for time, item in enumerate(events)
    ]
    log, config = tmp_path / "log.csv", tmp_path / "config.toml"
    pl.DataFrame(rows, ["sequence", "time", "item", "kind"], orient="row").write_csv(log)
    config.write_text("[parts.max-gap]\nlimit = 1\n")
    options = ["--group", "kind", "--target", "abx", "--config", config, "--max-span", 5]
    run("contrast", log, *options, "--report", tmp_path / "out.html")
    page = visit(tmp_path / "out.html")
    assert (column(page, 1)[0], page.inner_text("#legend")) == ("a → b", "group “abx”")
    page.click("#row-0")
    assert column(page, 2, "#steps") == ["80", "20"]


def test_a_summary_keeps_its_own_order(visit, tmp_path):
    data = [[*"abcdef"]] * 20 + [[*"xy"]] * 25 + [[name] for name in "xyz"] * 5
    summary = seqframe.summarise(data)
    assert summary.counts.tolist() == [20, 25]
    seqframe.report(summary, tmp_path / "out.html", data)
    page = visit(tmp_path / "out.html")
    assert column(page, 2) == ["20", "25"] and "is a summary" in page.inner_text("#summary")


def test_measures_are_columns_that_sort(visit, tmp_path):
    seqframe.report(measured(MARKUP[0]), tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    assert (column(page, 2), column(page, 4)) == (["2", "3", "1,200.0625"], ["10", "9.5", "-inf"])
    for name, order in ("count", "acb"), (MARKUP[0], "bca"), (MARKUP[0], "acb"):
        page.get_by_role("button", name=name).click()
        assert column(page, 1) == list(order)
    assert page.title() == "3 patterns · seqframe"
