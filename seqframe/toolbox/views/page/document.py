"""A page as one file: the template, its styles and scripts, Plotly, and the content as JSON."""

from __future__ import annotations

import json
import math
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from seqframe.database import Item
from seqframe.notation import phrase, printable
from seqframe.registry import config
from seqframe.results.numbers import amount
from seqframe.results.patterns import Patterns, caveats
from seqframe.toolbox.views.labels import shortened
from seqframe.toolbox.views.page import introduction
from seqframe.toolbox.views.page.columns import column_for_script
from seqframe.toolbox.views.page.findings import Findings
from seqframe.toolbox.views.page.sheet import Sheet
from seqframe.writing.files import Target, whole

_SCRIPTS = ("content.js", "details.js", "table.js", "sankey.js", "flows.js", "start.js")
_WIDEST_LABEL = 42  # characters, which the picture puts on two lines


def write_page(
    sheet: Sheet, mined: Patterns, findings: Findings | None, title: str | None, path: Target
) -> None:
    """`mined` is the result that the rows come from. None of its own rows are needed."""
    from plotly.offline import get_plotlyjs  # type: ignore[import-untyped]

    rows = amount(sheet.total, sheet.noun)
    recorded = config.without_outside_values(mined.config, mined.parts)
    settings = findings.settings if findings else recorded
    facts = [*sheet.facts, *introduction.limits_in_words(settings)]
    if findings:
        facts.insert(0, introduction.data_in_words(findings.database))
        if not findings.limited:
            facts.append("Steps and real sequences are found with no timing limit.")
    if (findings.database.ties if findings else mined.ties) == "order":
        facts.append("Rows with one time follow each other.")
    page = Template(_asset("page.html")).substitute(
        title=escape(f"{printable(title)}: {rows}" if title else rows),
        summary=escape(" ".join(facts)),
        notice=escape(_notice(sheet, mined)),
        config=escape(introduction.configuration(recorded or settings)),
        content=_as_json(_content(sheet, findings)),
        style=_asset("page.css"),
        plotly=get_plotlyjs(),
        script="\n".join(map(_asset, _SCRIPTS)),
    )
    with whole(path) as file:
        file.write(page.encode())


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text(encoding="utf-8")


def _as_json(content: Any) -> str:
    """With no `<`, so that no name can end the script element that holds it."""
    return json.dumps(content, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def _notice(sheet: Sheet, mined: Patterns) -> str:
    notices = caveats(mined)
    if sheet.total > len(sheet.patterns):
        notices.append(
            f"This page holds only the first {len(sheet.patterns):,} of {sheet.total:,} "
            f"{sheet.noun}s, and searches and sorts only those. Write all of them with -o FILE."
        )
    return " ".join(notices)


def _content(sheet: Sheet, findings: Findings | None) -> dict[str, Any]:
    """What `content.js` reads. Each element is spelt once, and named by its number elsewhere."""
    numbers: dict[tuple[Item, ...], int] = {}

    def number_of(element: tuple[Item, ...]) -> int:
        return numbers.setdefault(element, len(numbers))

    patterns = [[*map(number_of, pattern)] for pattern in sheet.patterns]
    paths = findings.paths if findings else None
    if paths:
        blocks = [
            block | {"element": number_of(block["element"])} if "element" in block else block
            for block in paths["blocks"]
        ]
        paths = {**paths, "blocks": blocks}
    elements = [[*map(phrase, element)] for element in numbers]
    names = list(sheet.columns)
    widths = sheet.columns[sheet.thickness] if sheet.thickness else [1] * len(patterns)
    return {
        "noun": sheet.noun,
        "elements": elements,
        "labels": shortened([" + ".join(items) for items in elements], _WIDEST_LABEL),
        "patterns": patterns,
        "columns": [column_for_script(name, sheet.columns[name], names) for name in names],
        "thickness": sheet.thickness,
        "widths": [abs(width) if width and math.isfinite(width) else 0 for width in widths],
        "extends": sheet.extends,
        "details": findings.details if findings else None,
        "paths": paths,
    }
