"""The plugin: it proposes the search's patterns one at a time, and gives their gains."""

from __future__ import annotations

import math
from collections.abc import Generator

import attrs
import numpy as np

from seqframe import Candidates, Item, Kept, Measured, Outcome, Patterns, Run, Verdict, hookimpl
from seqframe_plugins.shared.options import at_least_one
from seqframe_plugins.summary.screening import Asking, Screen, batch_of, withhold

Elements = tuple[tuple[Item, ...], ...]


@attrs.define
class _Choices:
    gains: dict[Elements, float] = attrs.Factory(dict)  # of all proposed, in whole bits
    listed: list[Elements] = attrs.Factory(list)  # those that were reported, in that order


@attrs.frozen
class Summary:
    """Up to `top` patterns, each of which explains what the earlier ones do not."""

    top: int = attrs.field(default=20, validator=at_least_one)
    thread_safe = True
    approximate = True
    joins = None
    measure = "gain"

    @hookimpl
    def choose_parts(self, run: Run) -> list[str]:
        """`scan` is the quicker to count all that is screened, and `id-lists` to compile."""
        return ["scan" if self._must_screen(run) else "id-lists"]

    @hookimpl
    def start_run(self, run: Run) -> None:
        run.raise_threshold(1)

    @hookimpl
    def generate_candidates(self, run: Run, kept: Kept) -> Asking[None]:
        from seqframe_plugins.summary.search import Search

        if _is_empty(run):
            return
        search = Search(run, Screen(run, kept, is_needed=self._must_screen(run)))
        choices = self._choices(run)
        while len(choices.listed) < self.top:
            offer = yield from search.offer()
            if offer is None:
                return
            pattern, gain = offer
            batch, _ = batch_of(run, [pattern])
            (elements,) = batch
            choices.gains[elements] = math.ceil(gain)
            yield kept.propose(batch)
            if elements in choices.listed:
                search.accept(pattern)

    @hookimpl(wrapper=True)
    def check_constraints(
        self, candidates: Candidates
    ) -> Generator[None, list[Verdict], list[Verdict]]:
        verdicts = yield
        return withhold(candidates, verdicts)

    @hookimpl
    def measure_patterns(self, run: Run, candidates: Candidates) -> Measured:
        gains = self._choices(run).gains
        return Measured(np.array([gains.get(pattern, 0.0) for pattern in candidates]))

    @hookimpl
    def observe_outcome(self, run: Run, outcome: Outcome) -> None:
        self._choices(run).listed.extend(outcome.counted[outcome.reported])

    @hookimpl(trylast=True)
    def condense_patterns(self, run: Run, patterns: Patterns) -> Patterns:
        """The order chosen is the result's own, which files keep. A whole summary lacks nothing."""
        places = {pattern: place for place, pattern in enumerate(self._choices(run).listed)}
        rows = np.argsort([places[pattern.elements] for pattern in patterns])
        return attrs.evolve(patterns[rows], ordered=True, approximate=False)

    def _must_screen(self, run: Run) -> bool:
        judges = run.declared("kind", "prune_candidates", "check_constraints", but=self)
        return bool(judges) or run.threshold > 1

    def _choices(self, run: Run) -> _Choices:
        return run.memo(id(self), _Choices)


def _is_empty(run: Run) -> bool:
    """Whether no sequence of any weight holds an item."""
    database = run.database
    entries = np.diff(database.event_starts[database.sequence_starts])
    return not entries[run.sequence_weights.values > 0].any()
