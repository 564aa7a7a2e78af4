"""`seqframe new-plugin`."""

from __future__ import annotations

import shlex

import click

from seqframe.toolbox.scaffold import KINDS, new_plugin


@click.command("new-plugin")
@click.argument("name")
@click.option("--kind", type=click.Choice(KINDS), default=KINDS[0], show_default=True)
@click.option("--directory", default=".", metavar="DIR", help="Where to put seqframe-NAME/.")
def command(name: str, kind: str, directory: str) -> None:
    """Write a plugin package that is ready to install."""
    folder = new_plugin(name, kind=kind, directory=directory)
    click.echo(folder)
    path = shlex.quote(str(folder.absolute()))
    click.echo(f"Next, where seqframe is installed:\n  pip install -e {path}", err=True)
    click.echo(f"  seqframe check {name}", err=True)
