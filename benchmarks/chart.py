"""Draw the README's chart from a saved run of the suite `peers`."""

from __future__ import annotations

import json
from pathlib import Path

import click
import matplotlib

from benchmarks.results import Result, ratio
from benchmarks.workloads import HERE, RESULTS
from seqframe.toolbox.comparison.table import new_figure

_OURS, _THEIRS = "#1f6fb4", "#8a8a8a"


def draw(saved: Path, path: Path) -> None:
    """A line for each workload, from our time to that of the fastest peer."""
    rows = [row for row in map(json.loads, saved.read_text().splitlines()) if "workload" in row]
    figure = new_figure(path, figsize=(8, 1.3 + 0.28 * len(rows)))
    axes = figure.subplots()
    for place, row in enumerate(rows):
        ours, theirs = Result(**row["2 threads"]), Result(**row[row["fastest peer"]])
        gain = ratio(theirs, ours)
        axes.plot([ours.time, theirs.time], [place, place], color="#d5d5d5", lw=2)
        axes.plot(ours.time, place, "o", color=_OURS)
        axes.plot(theirs.time, place, ">" if gain.bound else "o", color=_THEIRS)
        peer = "no peer in time" if gain.bound else row["fastest peer"]
        text = f"{gain.bound} {gain.value:.1f}×  {peer}".strip()
        axes.text(1.02, place, text, transform=axes.get_yaxis_transform(), va="center")
    axes.plot([], "o", color=_OURS, label="seqframe, two threads")
    axes.plot([], "o", color=_THEIRS, label="the fastest installable peer with the right answer")
    axes.set_yticks(range(len(rows)), [row["workload"] for row in rows])
    axes.set(xscale="log", xlabel="seconds to mine loaded data", ylim=(len(rows) - 0.5, -0.5))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.tick_params(axis="y", length=0)
    axes.tick_params(axis="x", which="minor", labelbottom=False)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.grid(axis="x", alpha=0.25)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    with matplotlib.rc_context({"svg.hashsalt": "seqframe"}):
        figure.savefig(path)


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("run", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--output", type=Path, default=HERE.parent / "docs" / "speed.svg")
def main(run: Path | None, output: Path) -> None:
    """Draw the chart from the folder RUN, or from the latest run of `peers`."""
    saved = max(run.glob("peers.jsonl") if run else RESULTS.glob("*/peers.jsonl"), default=None)
    if saved is None:
        raise click.ClickException("No run of `peers` is saved. Run: python -m benchmarks peers")
    draw(saved, output)
    click.echo(f"Drew {output} from {saved}")


if __name__ == "__main__":
    main()
