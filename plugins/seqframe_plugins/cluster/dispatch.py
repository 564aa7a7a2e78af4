"""Choose how a run is split, and plan it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from seqframe import Database, Engine, OptionError, Plan, as_database
from seqframe_plugins.cluster import prefixes
from seqframe_plugins.cluster.partitioned import Partitioned, is_partitioned, read_partitioned
from seqframe_plugins.cluster.tasks import capacity, place

_BYTES_PER_ITEM = 100  # of a database with its indexes, on each thread that searches it


def plan_on(
    client: Any, engine: Engine, data: Any, min_support: Any, limits: dict[str, Any]
) -> tuple[Plan, Callable[..., None]]:
    """The plan, and the function that carries it out with a sink."""
    if is_partitioned(data):
        data = read_partitioned(data, client, {})
    if isinstance(data, Partitioned):
        database, parts = data.outline, data.futures
        if any(part.is_approximate for part in engine.parts):
            raise OptionError(
                "An approximate generator cannot search data that is in parts. Read the data "
                "whole, or choose an exact algorithm."
            )
        engine = engine.replacing(["level-growth"])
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
        parts = [
            place(client, database.take(rows), **where)
            for rows, where in zip(shares, threads, strict=True)
        ]

    summing = {"client": client, "databases": parts, "parts": engine.counting_parts}
    plan = engine.replacing([("partitions", summing)]).plan(database, min_support, **limits)
    plan.run.note(client, f"the sequences are split into {len(parts)} parts, because {why}")
    return plan, plan.search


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
