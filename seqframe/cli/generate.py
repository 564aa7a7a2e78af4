"""`seqframe generate`, with a subcommand for each kind of data."""

from __future__ import annotations

from typing import Any

import attrs
import click

from seqframe.cli.logs import LogOutput, log_options
from seqframe.toolbox.synthetic import KINDS, generate


def _subcommand(kind: str) -> click.Command:
    @log_options
    @click.option("--seed", default=0, show_default=True, help="The same seed gives the same data.")
    def write(**flags: Any) -> None:
        output = LogOutput.take(flags)
        output.write(generate(kind, **flags))

    for field in reversed(attrs.fields(KINDS[kind])):
        flag, text = f"--{field.name.replace('_', '-')}", field.metadata["help"]
        click.option(flag, default=field.default, show_default=True, help=text)(write)
    return click.command(kind, help=KINDS[kind].__doc__)(write)


command = click.Group(
    "generate", [_subcommand(kind) for kind in KINDS], help="Write seeded synthetic data."
)
