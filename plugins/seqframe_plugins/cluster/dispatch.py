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
from seqframe_plugins.cluster.outline import Seal
from seqframe_plugins.cluster.partitioned import Partitioned, is_partitioned, read_partitioned
from seqframe_plugins.cluster.partitions import Partitions
from seqframe_plugins.cluster.tasks import capacity, place

_BYTES_PER_ITEM = 100  # of a database with its indexes, on each thread that searches it


def plan_on(
    client: Any, engine: Engine, data: Any, min_support: Any, limits: dict[str, Any]
) -> tuple[Plan, Callable[..., None]]:
    """The plan, and the function that carries it out with a sink."""
    if is_partitioned(data):
        data = read_partitioned(data, client, {})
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
    parts, by_sequence, by_row = [], set(), set()
    for part in engine.parts:
        if part.measure and getattr(part.plugin, "additive", False):
            parts.append(attrs.evolve(part, plugin=Added(part, partitions)))
            continue
        parts.append(part)
        for name, kind in getattr(part.plugin, "columns", {}).items():
            if kind.startswith("sequence"):
                by_sequence.add(name)
            elif part not in partitions.parts:
                by_row.add(name)
    sealed = Engine([*parts, Seal(by_sequence - by_row)], engine.without, engine.min_support)
    return sealed.replacing(["level-growth"])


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
