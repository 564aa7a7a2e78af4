"""Choose how a run is split, and plan it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import attrs
import numpy as np

from seqframe import Database, Engine, OptionError, Plan, as_database
from seqframe_plugins.cluster import prefixes
from seqframe_plugins.cluster.additive import Added
from seqframe_plugins.cluster.outline import Conditions, Seal
from seqframe_plugins.cluster.partitioned import Partitioned
from seqframe_plugins.cluster.partitions import Partitions
from seqframe_plugins.cluster.tasks import capacity, place

_BYTES_PER_ITEM = 100  # of a database with its indexes, on each thread that searches it


def plan_on(
    client: Any, engine: Engine, data: Any, min_support: Any, limits: dict[str, Any]
) -> tuple[Plan, Callable[..., None]]:
    """The plan, and the function that carries it out with a sink."""
    if isinstance(data, Partitioned):
        if any(part.is_approximate for part in engine.parts):
            raise OptionError(
                "An approximate generator cannot search data that is in parts. Read the data "
                "whole, or choose an exact algorithm."
            )
        database = data.outline
        partitions = Partitions(client, data.futures, data.sizes, engine.counting_parts)
        engine = _without_events(engine, partitions)
        why: str | None = "the data is in parts"
    else:
        database = as_database(data)
        plan = engine.plan(database, min_support, **limits)
        threads, memory = capacity(client)
        why = _why_not_by_prefix(plan, database, memory)
        if why is None:
            plan.run.note(client, f"the search is split by prefix into {len(threads)} shares")
            question = prefixes.Question(
                engine.parts, engine.without, plan.min_support, limits.get("max_patterns")
            )
            return plan, partial(prefixes.search, client, threads, plan.run, database, question)
        plan.run.finish()
        shares = np.array_split(np.arange(len(database)), len(threads))
        futures = [
            place(client, database.take(rows), **where)
            for rows, where in zip(shares, threads, strict=True)
        ]
        partitions = Partitions(client, futures, [*map(len, shares)], engine.counting_parts)

    plan = engine.replacing([partitions]).plan(database, min_support, **limits)
    count = len(partitions.databases)
    plan.run.note(client, f"the sequences are split into {count} parts, because {why}")
    return plan, plan.search


def _without_events(engine: Engine, partitions: Partitions) -> Engine:
    """The engine for a client that has only an outline of the data."""
    parts: list[Any] = []
    for part in engine.parts:
        if part.measure and getattr(part.plugin, "additive", False):
            parts.append(attrs.evolve(part, plugin=Added(part, partitions)))
        elif part.hooks != {"restrict_occurrences"}:
            parts.append(part)
    needs = [need for part in parts for need in getattr(part.plugin, "columns", {}).items()]
    by_row = {name for name, kind in needs if kind.startswith("row")}
    parts.append(Seal({name for name, _ in needs} - by_row))
    if any("restrict_occurrences" in part.hooks for part in engine.parts):
        parts.append(Conditions(partitions))
    return Engine(parts, engine.without, engine.min_support).replacing(["level-growth"])


def _why_not_by_prefix(plan: Plan, database: Database, memory: float) -> str | None:
    if plan.run.approximate:
        return "an approximate search would find other patterns in shares"
    if plan.run.joins == "level":
        return "the generator needs whole levels"
    if len(plan.answering("condense_patterns")) > 1:
        return "one condenser depends on another's whole result"
    if plan.run.extras:
        return "a part records the search"
    if _BYTES_PER_ITEM * len(database.items) > memory:
        return "the database does not fit on a worker"
    return None
