"""`seqframe generate`, with a subcommand for each kind of data."""

from __future__ import annotations

from typing import Any

import attrs
import click

from seqframe.cli.flags import flag_for
from seqframe.cli.flags.output import TableOutput, output_options
from seqframe.toolbox.synthetic import KINDS, generate
from seqframe.writing.tables import DATA_FORMATS


def _subcommand(kind: str) -> click.Command:
    @output_options(DATA_FORMATS)
    @click.option("--seed", default=0, show_default=True, help="The same seed gives the same data.")
    def write(**flags: Any) -> None:
        output = TableOutput.take(flags, DATA_FORMATS)
        output.write(generate(kind, **flags), mark_utc=True)

    for field in reversed(attrs.fields(KINDS[kind])):
        flag, text = flag_for(field.name), field.metadata["help"]
        click.option(flag, default=field.default, show_default=True, help=text)(write)
    return click.command(kind, help=KINDS[kind].__doc__)(write)


command = click.Group(
    "generate", [_subcommand(kind) for kind in KINDS], help="Write seeded synthetic data."
)
