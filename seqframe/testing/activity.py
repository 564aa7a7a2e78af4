"""Whether a part did anything in a run. One that never does has passed without being tested."""

from __future__ import annotations

from collections import Counter

import attrs

from seqframe.engine.part import Part
from seqframe.engine.run import Run
from seqframe.errors import OptionError
from seqframe.hookspecs import INDEX_HOOKS
from seqframe.registry import options
from seqframe.results.patterns import Patterns
from seqframe.results.statistics import Statistics
from seqframe.testing.declarations import size
from seqframe.testing.reference import role_of

_SEARCHING = ("generator", "index", "pruner")
_NEVER = {
    "generator": "never grew a pattern by its own rule",
    "index": "never answered a batch",
    "pruner": "never dropped a candidate",
    "constraint": "never rejected a pattern",
    "condenser": "never dropped a pattern",
    "measure": "never ranked or filtered an answer",
    "weighting": "never changed a count",
    "condition": "never changed a count",
}


@attrs.define
class Activity:
    """What the parts under test, and those of their recipe, have done over all questions."""

    parts: list[Part]
    tally: Counter[str] = attrs.Factory(Counter)  # by field of the report
    refusals: list[OptionError] = attrs.Factory(list)
    _found: bool = False  # Some answer held a pattern.
    _acted: set[str] = attrs.Factory(set)
    _excuses: dict[str, str] = attrs.Factory(dict)  # These are what to say of each idle part.

    def add(self, run: Run, found: Patterns, changed: bool) -> None:
        """Include a finished run. `changed` says whether a part that defines the answer acted."""
        self._found |= len(found) > 0
        located = sum(_answered_by(run.statistics, part.name) for part in self.parts)
        self.tally.update(answered=1, located=located)
        for part in self._watched(run, found):
            role = str(role_of(part))
            searches = role in _SEARCHING
            notes = [text for plugin, text in run.notes if searches and plugin is part.plugin]
            if _searched(run, part, found, notes) if searches else changed:
                self._acted.add(part.name)
            if notes:
                self._excuses[part.name] = f"{_NEVER[role]} (it noted: {notes[0]})"
            restates = part.hooks & {"limit_timing", "rewrite_database"}
            never = "never changed an answer" if restates else _NEVER[role]
            self._excuses.setdefault(part.name, never)

    def _watched(self, run: Run, found: Patterns) -> list[Part]:
        """The parts that must act. An algorithm does so through its recipe."""
        watched = [part for part in self.parts if role_of(part) in _NEVER]
        if "algorithm" in map(role_of, self.parts):
            others = {*(part.name for part in found.parts), *options.DEFAULT_INDEXES}
            watched += [p for p in run.parts if p.name not in others and role_of(p) in _SEARCHING]
        return watched

    def warnings(self) -> list[str]:
        """A sentence for each part that was not put to the test."""
        if self._found:
            idle = {name: text for name, text in self._excuses.items() if name not in self._acted}
        else:
            idle = {part.name: "gave only empty answers" for part in self.parts}
        return [
            f"{name} {text}, so it is untested. Try more questions, or other items or options."
            for name, text in idle.items()
        ]


def _searched(run: Run, part: Part, found: Patterns, notes: list[str]) -> bool:
    """A generator or an index that leaves a note has stood back, wholly or in part."""
    if role_of(part) == "pruner":
        work = run.statistics.plugins.get((part.name, "prune_candidates"))
        return work is not None and work.dropped > 0
    grew = not notes and any(size(pattern.elements) > 1 for pattern in found)
    return grew and (role_of(part) == "generator" or _answered_by(run.statistics, part.name) > 0)


def _answered_by(statistics: Statistics, name: str) -> int:
    """The batches that an index did not leave to the next one."""
    total = 0
    for hook in INDEX_HOOKS:
        # Statistics list the indexes in the order in which they were first asked.
        asked = {key[0]: work.calls for key, work in statistics.plugins.items() if key[1] == hook}
        if name in asked:
            own, *later = list(asked.values())[list(asked).index(name) :]
            total += max(own - max(later, default=0), 0)
    return total
