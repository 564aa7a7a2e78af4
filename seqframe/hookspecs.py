"""Every hook. An implementation takes only the arguments that it needs.

A part may declare, as class attributes:

    thread_safe = True    its hooks may run on several threads at once (else one call at a time)
    joins = ...           a generator's partners: None, "siblings" (the default) or "level"
    relies_on = ...       the `Closure` that a generator needs; otherwise patterns grow by prefix
    honours = {...}       the timing limits under which an index is exact (by default none), or
                          that a generator accepts (by default all)
    provides = ...        what an index finds: "sequences" (the default) or "spans"
    spares = {...}        timing limits: what fails only these, it keeps as a join partner
    monotone = True       if it lets a pattern be reported, it lets frequent super-patterns be too
    stable = True         a higher threshold only removes what is below it from a condenser's result
    truncates = True      a condenser returns the first patterns, and drops none for another's sake
    approximate = True    a generator may miss patterns, as a beam search does
    measure = "name"      what a measure's numbers are called (by default the plugin's name)
    by_holders = True     a measure depends only on which sequences hold the pattern
    recipe = [...]        the generator and index that suit a measure, for the default algorithm
    additive = True       a measure's values and bounds add up over sequences
    columns = {...}       the columns that it needs, each with its `ColumnKind`
"""

# mypy: disable-error-code="empty-body"

from __future__ import annotations

from collections.abc import Generator, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import pluggy

if TYPE_CHECKING:
    from pathlib import Path

    from seqframe.arrays import Counts, Mask
    from seqframe.batch import Candidates, Kept
    from seqframe.database import Condition, Database, Numbers
    from seqframe.database.timing import Timing
    from seqframe.engine.records import (
        Counting,
        Extensions,
        Holders,
        Measured,
        Occurrences,
        Outcome,
        Support,
        Tallied,
        Verdict,
    )
    from seqframe.engine.run import Run

hookspec = pluggy.HookspecMarker("seqframe")
hookimpl = pluggy.HookimplMarker("seqframe")

Proposals: TypeAlias = "Generator[Candidates | Extensions | Kept, Any, None]"

# Before the search, once each and in this order


@hookspec(firstresult=True)
def rewrite_database(run: Run, database: Database) -> Database:
    """Return the database to mine. Each implementation gets the one before's result."""


@hookspec
def limit_timing(run: Run) -> Timing:
    """Return timing limits. All hold together."""


@hookspec
def restrict_occurrences(run: Run) -> Iterable[Condition]:
    """Return conditions on the rows of an occurrence. Those of all parts hold together."""


@hookspec(firstresult=True)
def weigh_sequences(run: Run) -> Numbers:
    """Return each sequence's weight, by which its count and its baseline are multiplied."""


@hookspec(firstresult=True)
def declare_counting(run: Run) -> Counting:
    """Return the counting scheme's baseline, needs and guarantees."""


@hookspec(firstresult=True)
def choose_parts(run: Run) -> Sequence[Any]:
    """Return an algorithm's recipe: its generator, index and pruners, by name or as instances."""


@hookspec
def start_run(run: Run) -> None:
    """Check options against the data, exclude items, or note a rule that had to be weakened."""


@hookspec
def begin_search(run: Run) -> None:
    """Do what needs every part started, or is too costly for `explain`. Trial searches skip it."""


# The search, once for each batch


@hookspec(firstresult=True)
def generate_candidates(run: Run, kept: Kept) -> Proposals:
    """From these kept patterns (at first the empty one), which come next?

    `survivors = yield candidates` has a batch counted, and gives back its `Kept` patterns.
    `yield survivors`, or a part of them, makes a unit of work: this hook is called with it later.
    """


@hookspec(firstresult=True)
def find_extensions(run: Run, kept: Kept) -> Extensions | None:
    """Find and count, in one pass, the extensions by one item that enough sequences hold.

    A generator asks for this with `run.extensions(kept)`. None leaves it to the next index.
    """


@hookspec
def prune_candidates(run: Run, candidates: Candidates) -> Mask | None:
    """Return true for the candidates to count. All pruners must agree to keep one.

    Drop a candidate only if no wanted pattern needs it as a prefix or as a join partner.
    """


@hookspec(firstresult=True)
def locate_occurrences(run: Run, candidates: Candidates) -> Occurrences | None:
    """Return where each candidate occurs, or None to leave this batch to the next index."""


@hookspec(firstresult=True)
def tally_occurrences(run: Run, candidates: Candidates) -> Tallied | None:
    """Return how many occurrences of the kind `run.tallies` each candidate has.

    A scheme asks for this with `run.tally(candidates)`. None leaves it to the next index.
    """


@hookspec(firstresult=True)
def list_holders(run: Run, kept: Kept) -> Holders | None:
    """Return which sequences hold each pattern. An infrequent one may be given none.

    A part asks for this with `run.holders(patterns)`. None leaves it to the next index.
    """


@hookspec(firstresult=True)
def verify_holders(run: Run, kept: Kept, holders: Holders) -> Holders | None:
    """Return those of the listed holders in which an occurrence meets the run's conditions."""


@hookspec(firstresult=True)
def sum_weights(run: Run, candidates: Candidates, weights: Counts) -> Counts | None:
    """Return the total weight of the sequences that hold each candidate, or 0 if it is infrequent.

    A part asks for this with `run.sum_weights`. If no index answers, the holders are listed.
    """


@hookspec(firstresult=True)
def count_support(run: Run, candidates: Candidates, occurrences: Occurrences) -> Support:
    """Return each candidate's count, and a bound for the patterns that grow from it."""


@hookspec
def measure_patterns(run: Run, candidates: Candidates, support: Support) -> Measured:
    """Return a named number for each candidate that may be reported or grown, and its bound."""


@hookspec
def check_constraints(run: Run, candidates: Candidates, support: Support) -> Verdict | None:
    """Return whether to report, extend and keep each candidate. Verdicts are ANDed."""


@hookspec
def observe_outcome(run: Run, outcome: Outcome) -> None:
    """Learn from a counted batch."""


# After the search


@hookspec(firstresult=True)
def condense_patterns(run: Run, patterns: Any) -> Any:
    """Return a subset of the ordered `Patterns`. Each implementation gets the one before's."""


# Files, outside any run


@hookspec(firstresult=True)
def read_file(path: Path) -> Any:
    """Return a file's `Database`, or its rows as a table. The plugin is named `from-FORMAT`."""


@hookspec
def write_patterns(batches: Any, file: Any) -> None:
    """Write an iterable of `Patterns` to a binary file. The plugin is named `to-FORMAT`."""


@hookspec(firstresult=True)
def read_patterns(path: Path) -> Any:
    """Return the `Patterns` in a file that this `to-FORMAT` plugin wrote."""


HOOKS = tuple(name for name, spec in dict(globals()).items() if hasattr(spec, "seqframe_spec"))
CHAINED_HOOKS = ("rewrite_database", "condense_patterns")
INDEX_HOOKS = frozenset(
    {"find_extensions", "locate_occurrences", "tally_occurrences", "list_holders", "sum_weights"}
)
