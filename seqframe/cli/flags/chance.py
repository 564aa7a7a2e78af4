"""The flags of the commands that give a p-value."""

from __future__ import annotations

import click

from seqframe.cli.flags import group, time_limit_option

P_VALUE = "p_value: 0.05 or less is unlikely to be chance, even as the best of all that was tried."

chance_options = group(
    click.option(
        "--shuffles", type=int, default=99, metavar="N",
        help="Shuffles behind p_value; 0 leaves it out [default: 99].",
    ),
    click.option("--seed", type=int, default=0, metavar="N", help="Seeds the shuffles."),
    time_limit_option,
)  # fmt: skip
