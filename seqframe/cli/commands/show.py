"""`seqframe show`."""

from __future__ import annotations

from typing import Any

import click

import seqframe
from seqframe.cli.flags import top_option
from seqframe.cli.flags.output import PatternOutput, pattern_output_options, quiet_pipe
from seqframe.cli.paths import check_paths, files_among
from seqframe.errors import InputError, OptionError


@click.command()
@click.argument("result")
@click.option(
    "--contains", metavar="ITEM", multiple=True, help="Only the patterns that hold all of these."
)
@top_option("Only the top N patterns.")
@click.option("--config", is_flag=True, help="Give the TOML that reproduces it instead.")
@pattern_output_options
def command(
    result: str, contains: tuple[str, ...], top: int | None, config: bool, **flags: Any
) -> None:
    """Print or convert RESULT, a .seqframe, .csv, .jsonl or .parquet file of patterns."""
    from seqframe.results.patterns import PARTIAL
    from seqframe.results.selection import containing

    output = PatternOutput.take(flags)
    if config and (contains or top or output.format or output.report):
        raise OptionError(
            "--config gives only TOML. Leave out --contains, --top, --to and --report."
        )
    if not config:
        output.check()
    patterns = seqframe.load(result)
    check_paths(output.paths, [result, *files_among(patterns.config.get("parts"))])
    if patterns.partial and (config or not output.prints_table):  # A table ends by saying so.
        click.echo(PARTIAL, err=True)
    if config:
        _write_config(patterns, result, output.path)
    else:
        chosen = containing(patterns, *contains) if contains else patterns
        output.write(chosen[:top])


def _write_config(patterns: seqframe.Patterns, result: str, path: str | None) -> None:
    from seqframe.registry import config
    from seqframe.writing import files

    if not patterns.config:
        raise InputError(f"{result} records no configuration. A .seqframe or .parquet file does.")
    with quiet_pipe(), files.whole(path) as file:
        if patterns.ties == "order":
            file.write(b"# The data was read with --ties order.\n")
        file.write(config.dumps(patterns.config).encode())
