"""A trace of the search, for following an algorithm by hand."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Literal, TypeAlias

import attrs

from seqframe import Database, Elements, InputError, Outcome, Run, Timing, hookimpl
from seqframe.batch import encode
from seqframe.database import as_seen

if TYPE_CHECKING:
    from seqframe.matching import Matcher

Detail: TypeAlias = Literal["none", "id-lists", "projections"]

MOST_ITEMS = 1_000  # over all events
MOST_CANDIDATES = 20_000
MOST_EVENTS = 16  # in one sequence, where occurrences are listed


@attrs.frozen
class Candidate:
    """One candidate and what became of it. It has no count if it was pruned."""

    elements: Elements
    count: float | None
    fate: str
    extended: bool = False


@attrs.define(slots=False)
class Record:
    """The batches of one run, in the order in which they were counted."""

    database: Database = attrs.field(repr=False)
    timing: Timing
    detail: Detail = "none"
    batches: list[list[Candidate]] = attrs.Factory(list)

    def __iter__(self) -> Iterator[Candidate]:
        return (candidate for batch in self.batches for candidate in batch)

    def __len__(self) -> int:
        return sum(map(len, self.batches))

    def __getitem__(self, pattern: str) -> Candidate:
        """The candidate that prints as this."""
        from seqframe.notation import parse

        return {candidate.elements: candidate for candidate in self}[parse(pattern)]

    def id_list(self, pattern: str | Elements) -> list[tuple[int, ...]]:
        """For each end of an occurrence, its sequence and its earliest events. All count from 1."""
        from seqframe.notation import parse

        _check_length(self.database)
        steps = encode(parse(pattern) if isinstance(pattern, str) else pattern, self.database)
        rows: dict[int, tuple[int, ...]] = {}
        for sequence, start in enumerate(self.database.sequence_starts[:-1].tolist()):
            for events in self._matcher.occurrences(steps, sequence):
                rows.setdefault(max(events), (sequence + 1, *(e - start + 1 for e in events)))
        return [rows[end] for end in sorted(rows)]

    def projected(self, pattern: str | Elements) -> list[Elements]:
        """Each sequence's suffix after the first occurrence. `_` stands for the last element."""
        from seqframe.notation import parse

        elements = parse(pattern) if isinstance(pattern, str) else pattern
        database, suffixes = self.database, []
        last = max(map(database.code, elements[-1]))
        ends = {row[0] - 1: max(row[1:]) for row in reversed(self.id_list(elements))}
        for sequence, end in sorted(ends.items()):
            events = [items for _, items in database.timeline(sequence)]
            rest = [name for name in events[end - 1] if database.code(name) > last]
            suffixes.append((*([("_", *rest)] if rest else []), *filter(None, events[end:])))
        return suffixes

    @cached_property
    def _matcher(self) -> Matcher:
        from seqframe.matching import Matcher

        return Matcher(self.database, self.timing)

    def __str__(self) -> str:
        return "\n".join(line for batch in self.batches for line in self._lines(batch))

    def _lines(self, batch: list[Candidate]) -> Iterator[str]:
        from seqframe.notation import show

        size = sum(map(len, batch[0].elements))
        yield f"size {size}: {len(batch)} candidate{'s' * (len(batch) != 1)}"
        names = [show(candidate.elements) for candidate in batch]
        width = max(map(len, names))
        for name, each in zip(names, batch, strict=True):
            yield f"  {name:<{width}}  {'-' if each.count is None else each.count:>3}  {each.fate}"
            if each.extended and self.detail == "id-lists":
                rows = self.id_list(each.elements)
                yield "      " + "  ".join(f"{sid}:{','.join(map(str, e))}" for sid, *e in rows)
            elif each.extended and self.detail == "projections":
                yield "      " + "  ".join(map(show, self.projected(each.elements)))


@attrs.frozen
class Trace:
    """List every candidate and its fate, on an input small enough to follow by hand."""

    detail: Detail = "none"  # what else to print for each pattern that is extended

    @hookimpl
    def start_run(self, run: Run) -> None:
        if len(run.database.items) > MOST_ITEMS:
            raise InputError(
                f"A trace takes at most {MOST_ITEMS:,} items over all events, and the data has "
                f"{len(run.database.items):,}. Trace a few sequences, or read the statistics."
            )
        if self.detail != "none":
            _check_length(run.database)
        run.extras["trace"] = Record(run.database, run.timing, self.detail)

    @hookimpl
    def observe_outcome(self, run: Run, outcome: Outcome) -> None:
        record = run.extras["trace"]
        if len(record) + len(outcome.generated) > MOST_CANDIDATES:
            raise InputError(
                f"The trace has passed {MOST_CANDIDATES:,} candidates, too many to follow by hand. "
                "Raise min_support, set max_length, or trace fewer sequences."
            )
        seen = as_seen(outcome.support.counts, run.counting.scale)
        batch, counted = [], iter(range(len(outcome.counted)))
        for row, elements in enumerate(outcome.generated):
            if pruners := [name for name, passed in outcome.survivors.items() if not passed[row]]:
                batch.append(Candidate(elements, None, f"pruned by {' and '.join(pruners)}"))
            else:
                at = next(counted)
                count, extended = seen.item(at), bool(outcome.extended[at])
                batch.append(Candidate(elements, count, _fate(run, outcome, at), extended))
        if batch:
            record.batches.append(batch)


def _fate(run: Run, outcome: Outcome, row: int) -> str:
    if outcome.support.bounds[row] < run.threshold:
        return "non-generator, kept as a join partner" if outcome.kept[row] else "infrequent"
    if not outcome.kept[row]:
        return "dropped by a constraint"
    if outcome.support.counts[row] < run.threshold:
        return "infrequent, but what grows from it may be frequent"
    fates = ["frequent"]
    fates += [] if outcome.reported[row] else ["not reported"]
    fates += [] if outcome.extended[row] else ["not extended"]
    return ", ".join(fates)


def _check_length(database: Database) -> None:
    starts = database.sequence_starts
    if (starts[1:] - starts[:-1]).max(initial=0) > MOST_EVENTS:
        raise InputError(
            f"A trace lists id-lists and projections for sequences of up to {MOST_EVENTS} events. "
            "Trace shorter sequences, or leave out the detail."
        )
