"""`seqframe check`."""

from __future__ import annotations

import warnings
from contextlib import suppress
from typing import Any

import click

from seqframe.cli.flags import named_values, take_given


@click.command("check")
@click.argument("names", metavar="NAME[:KEY=VALUE,...]...", nargs=-1, required=True)
@click.option("--with", "companions", metavar="NAME", multiple=True, help="A part that it needs.")
@click.option("--like", metavar="FILE", help="Borrow this data's ids, items and kind of time.")
@click.option("--item", "items", multiple=True, help="An item of the random data [default: a-d].")
@click.option("--column", "columns", metavar="NAME=A,B,...", multiple=True, help="Its values.")
@click.option("--questions", type=click.IntRange(1), help="How many to ask [default: 200].")
@click.option("--seed", type=int, help="Another seed gives other questions [default: 0].")
@click.option("--algorithm", "algorithms", multiple=True, help="Compose only with this algorithm.")
@click.option("--counting", "schemes", multiple=True, help="Compose only with this scheme.")
def command(
    names: tuple[str, ...], companions: tuple[str, ...], columns: tuple[str, ...], **flags: Any
) -> None:
    """Test plugins against the brute-force oracle, in composition with the built-ins."""
    from seqframe.testing import ConformanceWarning, check

    given = take_given(flags, list(flags))
    for name in names:
        with warnings.catch_warnings(action="ignore", category=ConformanceWarning):
            report = check([name, *companions], columns=dict(map(_column, columns)), **given)
        click.echo(report)
        for warning in report.warnings:
            click.echo(f"Warning: {warning}", err=True)


def _column(text: str) -> tuple[str, list[Any]]:
    name, values = named_values(text, "--column", "outcome=won,lost")
    for kind in int, float:
        with suppress(ValueError):
            return name, [kind(value) for value in values]
    return name, values
