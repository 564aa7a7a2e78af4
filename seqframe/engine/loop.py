"""The one search loop. It knows hooks and batches, and no algorithm, scheme or constraint."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from operator import and_, or_
from time import perf_counter
from typing import TypeAlias

import numpy as np

from seqframe.arrays import Array, Counts, Mask
from seqframe.batch import Batch, Candidates, Kept
from seqframe.engine.measuring import verdicts_on_measures
from seqframe.engine.records import Extensions, Outcome, Support
from seqframe.engine.run import Run

# Receives a batch, its counts, which of its rows to report (None for all), and its measures.
Sink: TypeAlias = Callable[[Batch, Counts, Mask | None, Mapping[str, Array]], None]


def search(run: Run, sink: Sink) -> None:
    """Grow patterns from the empty one, depth first over units of work, on the run's threads."""

    def grow(unit: Kept) -> Iterator[Kept]:
        proposals = run.hooks.generate_candidates(run=run, kept=unit)
        survivors = None
        while True:
            run.check()
            try:
                proposal = proposals.send(survivors)
            except StopIteration:
                return
            survivors = None
            if not isinstance(proposal, Kept):
                survivors = settle(run, proposal, sink)
            elif len(proposal):
                yield proposal

    everywhere, unbounded = np.array([[len(run.database)], [np.iinfo(np.int64).max]], np.int64)
    root = Kept(Batch.root(run.database.names), everywhere, unbounded, np.array([True]))
    run.workers.drain([root], grow, run.threads, on_error=run.abort)
    run.check()


def settle(run: Run, proposal: Candidates | Extensions, sink: Sink) -> Kept:
    """Prune, count and check one batch, report what qualifies, and return what is kept."""
    began = perf_counter()
    hooks = run.hooks
    if isinstance(proposal, Extensions):
        generated, sequences, tallied = proposal.candidates, proposal.sequences, proposal.tallied
    else:
        generated, sequences, tallied = proposal, None, 0

    passes = _passes(run, generated)
    passed = reduce(and_, passes.values()) if passes else None
    counted = generated
    if passed is not None and not passed.all():
        counted = generated[passed]
        sequences = None if sequences is None else sequences[passed]

    if len(counted):
        support = run.count(counted, sequences=sequences)
        if run.measures:
            support = run.measure(counted, support)
        verdicts = hooks.check_constraints(run=run, candidates=counted, support=support)
        verdicts += verdicts_on_measures(run, support)
    else:
        support, verdicts = Support(np.zeros(0, np.int64), np.zeros(0, np.int64)), []

    threshold = run.threshold
    frequent = support.counts >= threshold
    promising = frequent if support.bounds is support.counts else support.bounds >= threshold
    kept = reduce(or_, (v.spare for v in verdicts if v.spare is not False), promising)
    kept = _all(kept, [v.keep for v in verdicts])
    extended = _all(promising, [kept, *(v.extend for v in verdicts)])
    reported = _all(frequent, [kept, *(v.report for v in verdicts)])

    outcome = Outcome(generated, passes, counted, support, reported, extended, kept)
    hooks.observe_outcome(run=run, outcome=outcome)

    patterns = Batch(counted.names, counted.prefixes, counted.prefix, counted.step, counted.size)
    values = {name: measured.values for name, measured in support.measures.items()}
    survivors = Kept(
        patterns, support.counts, support.bounds, extended, counted.notes, counted.source, values
    )
    if not kept.all():
        survivors, reported = survivors[kept], reported[kept]
    if counted.source is not None:
        counted.source.source = None  # frees the states of the generation before
    often, found = int(np.count_nonzero(frequent)), int(np.count_nonzero(reported))
    if found:
        rows = None if found == len(survivors) else reported
        sink(survivors.patterns, survivors.counts, rows, survivors.measures)
    run.statistics.add_batch(outcome, tallied, often, found, perf_counter() - began)
    return survivors


def _passes(run: Run, candidates: Candidates) -> dict[str, Mask]:
    """Which candidates each pruner lets pass. Pruners of one name share a mask."""
    passes: dict[str, Mask] = {}
    for mask in run.hooks.prune_candidates(run=run, candidates=candidates) if candidates else ():
        passes[mask.pruner] = passes.get(mask.pruner, True) & np.asarray(mask)
    return passes


def _all(first: Mask, others: list[Mask | bool]) -> Mask:
    return reduce(and_, (mask for mask in others if mask is not True and mask is not first), first)
