"""`seqframe show`."""

from __future__ import annotations

from typing import Any

import click

import seqframe
from seqframe.cli.output import output_options, quiet_pipe, take_output
from seqframe.errors import InputError


@click.command()
@click.argument("result")
@click.option("--top", type=click.IntRange(1), metavar="N", help="Only the first N patterns.")
@click.option("--config", is_flag=True, help="Give the TOML that reproduces it instead.")
@output_options
def command(result: str, top: int | None, config: bool, **flags: Any) -> None:
    """Print or convert RESULT, a .seqframe, .csv, .jsonl or .parquet file of patterns."""
    output = take_output(flags)
    if config:
        _write_config(result, output.path)
    else:
        output.check(result)
        output.write(seqframe.load(result)[:top])


def _write_config(result: str, path: str | None) -> None:
    from seqframe import config, files
    from seqframe.cli.output import check_paths

    check_paths([path], [result])
    recorded = seqframe.load(result).config
    if not recorded:
        raise InputError(f"{result} records no configuration. A .seqframe or .parquet file does.")
    with quiet_pipe(), files.whole(path) as file:
        file.write(config.dumps(recorded).encode())
