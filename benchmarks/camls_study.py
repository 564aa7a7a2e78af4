"""CAMLS beside SPADE and PrefixSpan on long sequences. docs/camls-study.md gives the method."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click
import polars as pl

import seqframe
from benchmarks.report import setting
from benchmarks.workloads import ABSENT, DATA, RESULTS
from seqframe.toolbox.comparison import Comparison
from seqframe.toolbox.comparison.table import add_legend, new_figure

PRICES = DATA / "logs" / "stock_prices.csv"
STOCKS = ["AAPL", "AMD", "BAC", "BBY", "GE", "JPM", "PFE", "T", "WMT", "XOM"]  # have no blanks
ALGORITHMS = ["camls", "spade", "prefixspan"]
BINS = 10
QUESTIONS: dict[str, dict[str, Any]] = {
    "unconstrained": {"without": ["singletons"]},
    "constrained": {"max_gap": 3, "max_element_size": 2},  # and the bins' singleton sets
}
# For each question, the counts that give about 2,000, 20,000 and 200,000 patterns.
COUNTS = {
    "Syn-3": {"unconstrained": [233, 205, 160], "constrained": [81, 53, 21]},
    "Syn-6": {"unconstrained": [266, 232, 193], "constrained": [173, 72, 46]},
    "R-20": {"unconstrained": [212, 136, 110], "constrained": [135, 60, 43]},
    "R-40": {"unconstrained": [159, 142, 129], "constrained": [111, 57, 43]},
}


def machines(features: int) -> pl.DataFrame:
    """300 machines, each with 40 hourly readings of each sensor."""
    table = seqframe.generate("machines", seed=1, sequences=300, readings=40, features=features)
    return seqframe.prepare(table, discretise=seqframe.Discretiser(BINS), number=True)


def stocks(days: int) -> pl.DataFrame:
    """The daily changes of ten stocks, cut into stretches of so many trading days."""
    if not PRICES.exists():
        raise click.ClickException(f"{ABSENT} Only Syn-3 and Syn-6 run without it.")
    changes = seqframe.Discretiser(BINS, columns=STOCKS, change="relative")
    log = seqframe.prepare(PRICES, discretise=changes, number=True)
    return seqframe.prepare(log, period=days)


def event_log(name: str) -> pl.DataFrame:
    kind, size = name.split("-")
    return {"Syn": machines, "R": stocks}[kind](int(size))


def draw(comparisons: dict[tuple[str, str], Comparison], field: str, path: Path) -> None:
    """A row of panels for each question, and a column for each data set."""
    columns = len(comparisons) // len(QUESTIONS)
    figure = new_figure(path, figsize=(1 + 3.2 * columns, 7))
    panels = figure.subplots(len(QUESTIONS), columns, sharey=True, squeeze=False)
    for axes, (title, comparison) in zip(panels.T.flat, comparisons.items(), strict=True):
        comparison.draw(axes, field)
        axes.set_title(", ".join(title), size="medium", weight="bold")
    add_legend(figure)
    figure.savefig(path)


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("names", nargs=-1, type=click.Choice(list(COUNTS)))
@click.option("--repeats", default=1, show_default=True, help="Timed runs at each point.")
@click.option("--limit", default=5.0, show_default=True, help="Seconds for one run.")
@click.option("-o", "--output", type=Path, default=RESULTS / "camls-study", help="A folder.")
def main(names: tuple[str, ...], repeats: int, limit: float, output: Path) -> None:
    """Sweep the support on these data sets, or all. Write study.csv and two plots."""
    data = {name: seqframe.read(event_log(name)) for name in names or COUNTS}
    output.mkdir(parents=True, exist_ok=True)
    click.echo(setting())
    rows: list[dict[str, Any]] = []
    comparisons = {}
    for name, sequences in data.items():
        for question, keywords in QUESTIONS.items():
            sweep = {"min_support": COUNTS[name][question]}
            comparison = comparisons[name, question] = seqframe.compare(
                sequences, ALGORITHMS, sweep, repeats=repeats, time_limit=limit, **keywords
            )
            click.echo(f"\n{name}, {question}, {len(sequences)} sequences\n{comparison}")
            rows += [{"data": name, "question": question, **row} for row in comparison.records()]
            pl.DataFrame(rows, infer_schema_length=None).write_csv(output / "study.csv")
    for field in ("seconds", "counted"):
        draw(comparisons, field, output / f"{field}.svg")
    if any(each.disagreement for each in comparisons.values()):
        raise click.ClickException("The algorithms' answers differ. See study.csv.")


if __name__ == "__main__":
    main()
