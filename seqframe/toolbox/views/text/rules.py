"""Rules in brief: the best warnings first, with the columns that say how good they are."""

from __future__ import annotations

from collections.abc import Iterator

import polars as pl

from seqframe.notation import ARROWS, parse
from seqframe.results.alignment import aligned
from seqframe.results.numbers import with_commas
from seqframe.toolbox.views.cells import as_text

_ON_A_TERMINAL = 15  # rules
_Z = 1.96  # standard deviations, for an interval of 95%


def best_warnings_first(rules: pl.DataFrame) -> pl.DataFrame:
    """By the harmonic mean of `end_confidence` and `recall`, each as low as it may well be.

    Outcomes of several items come last, since each restates the rules for its items.
    """
    right = _at_least(pl.col("end_confidence"), pl.col("prefix_ends"))
    recalled = _at_least(pl.col("recall"), pl.col("outcomes"))
    merit = pl.when(pl.col("ends") > 0).then(2 / (1 / right + 1 / recalled))
    single = ~pl.col("outcome").str.starts_with("<(")
    return rules.sort(single, merit, descending=True, nulls_last=True, maintain_order=True)


def _at_least(share: pl.Expr, trials: pl.Expr) -> pl.Expr:
    """The lower end of Wilson's interval, which puts 9 of 10 above 1 of 1."""
    spread = _Z * (share * (1 - share) / trials + (_Z / trials / 2) ** 2).sqrt()
    return (share + _Z**2 / trials / 2 - spread) / (1 + _Z**2 / trials)


def rules_text(rules: pl.DataFrame, only_first: bool) -> Iterator[str]:
    """Aligned columns: if `only_first`, for only the first rules."""
    shown = rules.head(_ON_A_TERMINAL) if only_first else rules
    lift = [name for name in ("end_lift", "order_lift") if name in rules.columns]
    cells = [["followed", "recall", "lead_time", *lift, "rule"]]
    for row in shown.iter_rows(named=True):
        followed = f"{with_commas(row['ends'])} of {with_commas(row['prefix_ends'])}"
        recall = as_text(row["recall"], ".1%")
        lifts = [as_text(row[name], ".1f") for name in lift]
        rule = ARROWS.show((*parse(row["prefix"]), *parse(row["outcome"])))
        cells.append([followed, recall, as_text(row["lead_time"]), *lifts, rule])
    yield aligned(cells, left=[len(cells[0]) - 1]) + "\n"
    if len(shown) < len(rules):
        yield f"\nThe best {len(shown)} of {len(rules):,} rules; -o FILE or a pipe gets all.\n"
