"""From a run's parts to a sound plan: what a count means, and what answers each hook."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import reduce
from operator import and_
from typing import Any

import attrs

from seqframe.database.timing import LIMITS, Timing
from seqframe.engine.part import Part
from seqframe.engine.records import Closure
from seqframe.engine.roles import in_role, replaces
from seqframe.engine.run import Run
from seqframe.engine.threshold import MinSupport, to_count
from seqframe.engine.weights import Weights
from seqframe.errors import OptionError
from seqframe.hookspecs import HOOKS, INDEX_HOOKS

# The hooks that are asked before the recipe's parts are known. Connecting more slows a short run.
_FIRST_HOOKS = (
    "rewrite_database",
    "limit_timing",
    "restrict_occurrences",
    "weigh_sequences",
    "declare_counting",
    "choose_parts",
)


@attrs.frozen
class Fallbacks:
    """The parts that serve where the chosen ones cannot. The engine knows none by name."""

    generator: str  # sound in every run
    indexes: tuple[str, ...]  # asked last, so they answer whatever the others leave
    resolve: Callable[[Any], Part]  # makes a part from its name


def plan_search(
    run: Run, min_support: MinSupport, without: Collection[str], fallbacks: Fallbacks
) -> None:
    """Ask the hooks that precede the search, complete the run's parts, and start it."""
    _understand(run)
    run.threshold = to_count(min_support, run.counting)
    _add_recipe(run, without, fallbacks)
    _settle_generator(run, fallbacks)
    _settle_indexes(run)
    _name_measures(run)
    run.connect()
    _settle_tallying(run)
    run.start()


def plan_counting(run: Run, timing: Timing | None = None) -> None:
    """Start a run that only counts given patterns, of any items. `timing` replaces the parts'."""
    run.threshold = 1
    _understand(run, timing)
    run.connect().hooks.start_run(run=run)
    run.wanted = None


def _understand(run: Run, timing: Timing | None = None) -> None:
    """Settle what a count means: the data, the timing and the scheme."""
    hooks = run.connect(_FIRST_HOOKS).hooks
    run.database = hooks.rewrite_database(run=run, database=run.database)
    run.timing = timing or reduce(and_, hooks.limit_timing(run=run), Timing())
    run.timing.check()
    if weights := hooks.weigh_sequences(run=run):
        run.weights = Weights(*weights)
    run.declare_counting()


def _add_recipe(run: Run, without: Collection[str], fallbacks: Fallbacks) -> None:
    """Add the algorithm's parts, but for those that the user has replaced or left out."""
    named = list(run.parts)
    (algorithm,) = in_role(named, "algorithm")
    for part in map(fallbacks.resolve, run.hooks.choose_parts(run=run) or ()):
        rivals = [other.name for other in named if replaces(other, part)]
        if not rivals and part.name not in without:
            run.parts.append(part)
        elif rivals and part.name not in rivals:
            if part.is_approximate:
                raise OptionError(
                    f"{algorithm.name} is approximate, so {rivals[0]} cannot run in place of its "
                    f"{part.name}. Choose an exact algorithm."
                )
            run.note(algorithm.plugin, f"{rivals[0]} runs in place of its {part.name}")
    present = {part.name for part in run.parts}
    run.parts += [fallbacks.resolve(name) for name in fallbacks.indexes if name not in present]


def _settle_generator(run: Run, fallbacks: Fallbacks) -> None:
    """Derive what the generator may rely on. If that is too little, patterns grow by prefix."""
    generator = next(iter(in_role(run.parts, "generator")), None)
    if generator is None:
        raise OptionError("No part generates candidates. Use another generator in its place.")
    run.joins = getattr(generator.plugin, "joins", "siblings")
    _require_limits(run, generator)

    # Siblings that fail only a spared limit are kept, so joins are as sound as without that limit.
    spared = run.timing.limits & set().union(*filter(None, run.declared("spares", *HOOKS)))
    if spared and run.joins == "siblings":
        relaxed = run.side_run(timing=run.timing.without(spared))
        run.closure = Closure.ALL if relaxed.closure is Closure.ALL else run.closure

    if objection := generator.objection(run, "generate_candidates"):
        if generator.is_approximate:  # An exact search would answer another question.
            raise OptionError(
                f"{generator.name} cannot serve here, because {objection}. Choose another "
                "algorithm, counting scheme or timing."
            )
        fallback = fallbacks.resolve(fallbacks.generator)
        run.note(generator.plugin, f"switched off for {fallback.name}, because {objection}")
        run.parts.append(fallback)
        run.joins = fallback.plugin.joins


def _require_limits(run: Run, generator: Part) -> None:
    """Refuse the limits that a generator does not honour. On an index, `honours` is the index's."""
    if generator.answers & INDEX_HOOKS:
        return
    if unknown := run.timing.limits - set(getattr(generator.plugin, "honours", LIMITS)):
        raise OptionError(
            f"{generator.name} does not honour {' or '.join(sorted(unknown))}. Leave that out, or "
            "choose another algorithm."
        )


def _settle_indexes(run: Run) -> None:
    """Note the indexes that cannot serve, and whether one must locate what another finds."""
    hook = "locate_occurrences"
    indexes = in_role(run.parts, "index")
    for index in indexes:
        if objection := index.objection(run, hook):
            finds = "find_extensions" in index.answers
            finds = finds and not index.objection(run, "find_extensions")
            verdict = "only finds extensions" if finds else "switched off"
            run.note(index.plugin, f"{verdict}, because {objection}")
    first = indexes[0]
    only_locates = "find_extensions" not in first.answers and not first.objection(run, hook)
    wrapped = any(hook in part.hooks - part.answers for part in run.parts)
    run.relocates = only_locates or wrapped


def _settle_tallying(run: Run) -> None:
    """Spare the run its spans, if patterns grow by prefix and an index can count for the scheme."""
    kinds = run.declared("tallies", "count_support")
    is_offered = any("tally_occurrences" in part.answers for part in run.parts)
    is_plain = not (run.timing.window or run.conditions or run.weights or run.relocates)
    if is_offered and is_plain and run.joins is None and len(kinds) == 1 and kinds[0]:
        run.tallies = kinds[0]
        run.counting = attrs.evolve(run.counting, needs="sequences")


def _name_measures(run: Run) -> None:
    run.measures = tuple(part.measure for part in run.parts if part.measure)
    for name in run.measures:
        if run.measures.count(name) > 1 or name in ("pattern", "count", "support"):
            raise OptionError(
                f"Two columns of the answer would be named {name!r}. Use that measure once, or "
                "give one of them another `measure` name."
            )
