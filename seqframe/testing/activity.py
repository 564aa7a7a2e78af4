"""Whether a part did anything in a run. One that never does has passed without being tested."""

from __future__ import annotations

from collections.abc import Collection

import attrs

from seqframe.engine.part import Part
from seqframe.engine.run import Run
from seqframe.hookspecs import INDEX_HOOKS
from seqframe.registry import options
from seqframe.results.statistics import Statistics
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
    """What the part under test, and each part of its recipe, has done over all questions."""

    part: Part
    _found: bool = False  # Some answer held a pattern.
    _acted: set[str] = attrs.Factory(set)
    _excuses: dict[str, str] = attrs.Factory(dict)  # These are what to say of each idle part.

    def add(self, run: Run, named: Collection[str], longest: int, changed: bool) -> None:
        """Include a finished run, whose answer's largest pattern has `longest` items.

        `named` are the parts that no recipe brought, and `changed` says whether the part under
        test changed the answer or what is kept.
        """
        self._found |= longest > 0
        role = role_of(self.part)
        if role == "algorithm":
            others = {*named, *options.DEFAULT_INDEXES}
            for part in run.parts:
                if part.name not in others and role_of(part) in _SEARCHING:
                    self._add_search(run, part, longest)
        elif role in _SEARCHING:
            self._add_search(run, self.part, longest)
        elif role in _NEVER:
            restates = self.part.hooks & {"limit_timing", "rewrite_database"}
            self._excuses[self.part.name] = "never changed an answer" if restates else _NEVER[role]
            if changed:
                self._acted.add(self.part.name)

    def _add_search(self, run: Run, part: Part, longest: int) -> None:
        """A generator or an index that leaves a note has stood back, wholly or in part."""
        role = str(role_of(part))
        notes = [text for plugin, text in run.notes if plugin is part.plugin]
        if role == "pruner":
            work = run.statistics.plugins.get((part.name, "prune_candidates"))
            acted = work is not None and work.dropped > 0
        elif role == "index":
            acted = not notes and longest > 1 and answered_by(run.statistics, part.name) > 0
        else:
            acted = not notes and longest > 1
        if acted:
            self._acted.add(part.name)
        if notes:
            self._excuses[part.name] = f"{_NEVER[role]} (it noted: {notes[0]})"
        self._excuses.setdefault(part.name, _NEVER[role])

    def warnings(self) -> list[str]:
        """A sentence for each part that was not put to the test."""
        if self._found:
            idle = {name: text for name, text in self._excuses.items() if name not in self._acted}
        else:
            idle = {self.part.name: "gave only empty answers"}
        return [
            f"{name} {text}, so it is untested. Try more questions, or other items or options."
            for name, text in idle.items()
        ]


def answered_by(statistics: Statistics, name: str) -> int:
    """The batches that an index did not leave to the next one."""
    total = 0
    for hook in INDEX_HOOKS:
        # Statistics list the indexes in the order in which they were first asked.
        asked = {key[0]: work.calls for key, work in statistics.plugins.items() if key[1] == hook}
        if name in asked:
            own, *later = list(asked.values())[list(asked).index(name) :]
            total += max(own - max(later, default=0), 0)
    return total
