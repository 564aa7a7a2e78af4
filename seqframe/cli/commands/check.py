"""`seqframe check`."""

from __future__ import annotations

import warnings
from typing import Any

import click

from seqframe.cli.flags import take_given


@click.command("check")
@click.argument("names", metavar="NAME[:KEY=VALUE,...]...", nargs=-1, required=True)
@click.option("--like", metavar="FILE", help="Borrow this data's ids, items and kind of time.")
@click.option("--item", "items", multiple=True, help="An item of the random data [default: a-d].")
@click.option("--questions", type=click.IntRange(1), help="How many to ask [default: 200].")
@click.option("--seed", type=int, help="Another seed gives other questions [default: 0].")
@click.option("--algorithm", "algorithms", multiple=True, help="Compose only with this algorithm.")
@click.option("--counting", "schemes", multiple=True, help="Compose only with this scheme.")
def command(names: tuple[str, ...], **flags: Any) -> None:
    """Test plugins against the brute-force oracle, in composition with the built-ins."""
    from seqframe.testing import ConformanceWarning, check

    given = take_given(flags, list(flags))
    for name in names:
        with warnings.catch_warnings(action="ignore", category=ConformanceWarning):
            report = check(name, **given)
        click.echo(report)
        for warning in report.warnings:
            click.echo(f"Warning: {warning}", err=True)
