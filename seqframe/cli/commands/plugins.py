"""`seqframe plugins`."""

from __future__ import annotations

import click

import seqframe
from seqframe.results.alignment import aligned


@click.command()
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """List the installed plugins, or describe NAME and its options."""
    if name:
        click.echo(seqframe.plugins(name)[0])
        return
    found = sorted(seqframe.plugins(), key=lambda plugin: plugin.kind)
    rows = [(plugin.kind, plugin.name, plugin.doc.splitlines()[0]) for plugin in found]
    click.echo(aligned(rows, left=(0, 1, 2)))
