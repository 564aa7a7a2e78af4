"""`seqframe mine`."""

from __future__ import annotations

import os
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import click

import seqframe
from seqframe.cli.flags import threads_option, time_limit_option
from seqframe.cli.flags.output import PatternOutput, pattern_output_options
from seqframe.cli.flags.question import compose_for, question_options, take_question
from seqframe.cli.flags.source import source_options
from seqframe.cli.progress import showing_progress
from seqframe.errors import Stopped

if TYPE_CHECKING:
    from seqframe.api.plan import Plan


@click.command()
@click.argument("file")
@question_options
@source_options
@pattern_output_options
@click.option("--unordered", is_flag=True, help="Write patterns as they are found.")
@threads_option
@click.option("--max-patterns", metavar="N", help="Stop with an error past this many patterns.")
@time_limit_option
@click.option("--scheduler", metavar="ADDRESS", help="Mine on this Dask cluster.")
@click.option("--statistics", is_flag=True, help="Show the work done, by size and by plugin.")
@click.option("--save-config", metavar="FILE", help="Write the parts and threshold as TOML.")
def command(
    file: str,
    unordered: bool,
    scheduler: str | None,
    statistics: bool,
    save_config: str | None,
    **flags: Any,
) -> None:
    """Find the frequent patterns in FILE."""
    output = PatternOutput.take(flags)
    output.check()
    engine, source = compose_for(take_question(flags), flags, [*output.paths, save_config], file)
    plans: list[Plan] = []

    with ExitStack() as stack:

        def announce(plan: Plan) -> None:
            plans.append(plan)
            click.echo(plan.question(ordered=not unordered), err=True)
            if save_config:
                _save(plan, save_config)
            if output.path or not unordered:
                stack.enter_context(showing_progress(plan.run.statistics))

        data: Any
        database = None
        if scheduler:
            from seqframe.api.cluster import cluster_plugin

            flags["client"] = stack.enter_context(cluster_plugin().connect(scheduler))
        if scheduler and os.path.isdir(file):
            data = seqframe.read_partitioned(file, flags["client"], **source)
        else:
            data = database = seqframe.read(file, **source)
        try:
            find = engine.stream if unordered else engine.mine
            patterns = find(data, on_start=announce, **flags)
        except Stopped as stop:
            stack.close()
            output.write_partial(stop.partial)
            raise
        if not unordered:
            stack.close()
        output.write(patterns, database)

    run = plans[0].run
    for extra in [*run.extras.values(), *([run.statistics] if statistics else [])]:
        click.echo(f"\n{extra}", err=True)


def _save(plan: Plan, path: str) -> None:
    from seqframe.registry import config
    from seqframe.writing import files

    with files.whole(path) as file:
        file.write(config.dumps(plan.config).encode())
