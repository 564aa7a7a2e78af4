"""`seqframe explain`."""

from __future__ import annotations

from typing import Any

import click

import seqframe
from seqframe.cli.flags.question import question_options, take_question
from seqframe.cli.flags.source import source_options, take_source


@click.command()
@click.argument("file", required=False)
@question_options
@source_options
def command(file: str | None, **flags: Any) -> None:
    """Show which plugin answers each hook, and which rules were weakened and why.

    With FILE, the choices that depend on the data are shown too.
    """
    click.echo(seqframe.explain(file, **take_question(flags), **take_source(flags)))
