"""Choose how a run is split, and plan it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from seqframe.api.composition import Engine, as_database
from seqframe.api.plan import Plan
from seqframe.cluster import prefixes
from seqframe.cluster.partitioned import Partitioned, is_partitioned, read_partitioned
from seqframe.cluster.tasks import capacity, place
from seqframe.engine import roles
from seqframe.engine.loop import Sink, search
from seqframe.registry import options
from seqframe.registry.resolving import resolve

if TYPE_CHECKING:
    from seqframe.engine.threshold import MinSupport

_BYTES_PER_ITEM = 100  # of a database with its indexes, on each thread that searches it


def plan_on(
    client: Any, engine: Engine, data: Any, min_support: MinSupport, **limits: Any
) -> tuple[Plan, Callable[[Sink], None]]:
    """The plan, and the function that carries it out."""
    if is_partitioned(data):
        data = read_partitioned(data, client)
    if isinstance(data, Partitioned):
        database, futures = data.outline, data.futures
        swapped = [resolve(options.BLIND_GENERATOR)]
        why = "the data is in parts"
    else:
        database, swapped = as_database(data), []
        plan = engine.plan(database, min_support, **limits)
        threads, memory = capacity(client)
        if plan.run.joins == "level":
            why = "the generator needs whole levels"
        elif len(plan.answering("condense_patterns")) > 1:
            why = "one condenser depends on another's whole result"
        elif plan.run.extras:
            why = "a part records the search"
        elif _BYTES_PER_ITEM * len(database.items) > memory:
            why = "the database does not fit on a worker"
        else:
            plan.run.note(client, f"the search is split by prefix into {len(threads)} shares")
            return plan, partial(prefixes.search, client, plan, database, engine.without, threads)
        plan.run.finish()
        shares = np.array_split(np.arange(len(database)), len(threads))
        futures = [
            place(client, database.take(rows), **where)
            for rows, where in zip(shares, threads, strict=True)
        ]

    counting = [part for part in engine.parts if part.hooks & roles.COUNTING_HOOKS]
    summing = {"client": client, "databases": futures, "parts": counting}
    swapped.append(resolve((options.PARTITIONS, summing)))
    parts = roles.not_replaced(engine.parts, swapped)
    split = Engine([*parts, *swapped], engine.without, engine.min_support)
    plan = split.plan(database, min_support, **limits)
    plan.run.note(client, f"the sequences are split into {len(futures)} parts, because {why}")
    return attrs.evolve(plan, named=tuple(engine.parts)), partial(search, plan.run)
