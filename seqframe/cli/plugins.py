"""`seqframe plugins`."""

from __future__ import annotations

import click

import seqframe


@click.command()
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """List the installed plugins, or describe NAME and its options."""
    if name:
        click.echo(seqframe.plugins(name)[0])
        return
    found = sorted(seqframe.plugins(), key=lambda plugin: plugin.kind)
    width = max(len(plugin.name) for plugin in found)
    for plugin in found:
        click.echo(f"{plugin.kind:<15}  {plugin.name:<{width}}  {plugin.doc.splitlines()[0]}")
