"""python -m benchmarks [SUITE...]"""

from __future__ import annotations

import inspect
import sys
from contextlib import closing
from datetime import datetime

import click

from benchmarks import peers
from benchmarks.bench import Bench
from benchmarks.report import Report, setting
from benchmarks.suites import SUITES, WITH_PEERS
from benchmarks.workloads import ABSENT, DATA, RESULTS, SCRATCH


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("suites", nargs=-1, type=click.Choice(list(SUITES)))
@click.option("--only", metavar="NAME", multiple=True, help="Only these rows. Takes wildcards.")
@click.option("--limit", metavar="SECONDS", type=float, help="One time limit for every run.")
@click.option("--held-out", is_flag=True, help="Add the workloads that are kept from tuning.")
def main(suites: tuple[str, ...], only: tuple[str, ...], limit: float, held_out: bool) -> None:
    """Run these suites, or all. The status is 1 if seqframe failed or gave a wrong answer."""
    names = suites or tuple(SUITES)
    if not DATA.is_dir() and names != ("startup",):
        raise click.ClickException(f"{ABSENT} Only the suite startup runs without it.")
    SCRATCH.mkdir(parents=True, exist_ok=True)
    report = Report(RESULTS / f"{datetime.now():%Y-%m-%d-%H%M%S}")
    report.say(f"# python -m benchmarks {' '.join(sys.argv[1:])}\n\n{setting()}")
    if WITH_PEERS.intersection(names):
        report.say(peers.set_up())
    bench = Bench(only, limit, held_out)
    with closing(bench.stopwatch):
        for name in names:
            report.suite(name, inspect.getdoc(SUITES[name]) or "", SUITES[name](bench))
    report.finish()
    click.echo(f"\nSaved in {report.folder}", err=True)
    sys.exit(bool(report.faults))


if __name__ == "__main__":
    main()
