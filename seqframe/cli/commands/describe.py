"""`seqframe describe`."""

from __future__ import annotations

from typing import Any

import click

from seqframe.cli.flags.source import source_options, take_source


@click.command()
@click.argument("file")
@source_options
def command(file: str, **flags: Any) -> None:
    """Show how FILE is read: its columns, sizes, times and ties."""
    from seqframe.reading import describe

    click.echo(describe(file, **take_source(flags)))
