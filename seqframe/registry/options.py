"""The one table that maps `mine`'s keywords and the command's flags to plugins, with defaults."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

import attrs

from seqframe.engine.roles import sole_roles
from seqframe.errors import OptionError, suggest

# The part that fills each role when a composition names none.
DEFAULTS = {"algorithm": "auto", "counting scheme": "cobj"}
DEFAULT_INDEXES = ("scan", "projection")  # asked last, so they answer whatever the others leave
DEFAULT_GENERATOR = "prefix-growth"  # sound in every run, so it stands in where another is not
IMPLIED = {"singletons": "singletons"}  # a plugin joins the run if the database has this field set
PARTITIONS = "partitions"  # counts when the sequences are split over a cluster
BLIND_GENERATOR = "level-growth"  # proposes candidates when the client has no sequences
_KEYWORD_ROLES = {"algorithm": {"algorithm", "generator"}, "counting": {"counting scheme"}}
SCHEME = "counting"  # in the table: the option belongs to whichever scheme is chosen


@attrs.frozen
class Option:
    """A keyword that sets `field` of `plugin`. A flag with no field just names the plugin."""

    plugin: str
    field: str | None
    metavar: str | None
    help: str
    kind: Literal["value", "repeated", "flag"] = "value"


def _items(plugin: str, text: str) -> Option:
    return Option(plugin, "items", "ITEM", text, "repeated")


# fmt: off
OPTIONS = {
    "min_gap": Option("min-gap", "limit", "TIME", "Elements are more than this apart."),
    "max_gap": Option("max-gap", "limit", "TIME", "Elements are at most this apart."),
    "max_span": Option("max-span", "limit", "TIME", "A whole occurrence takes at most this."),
    "window": Option("window", "limit", "TIME", "Items this close in time count as together."),
    "step": Option(SCHEME, "step", "TIME", "How far apart the windows of cwin and cminwin start."),
    "taxonomy": Option("taxonomy", "pairs", "FILE", "Child and parent pairs."),
    "levels": Option("taxonomy", "levels", "N", "A taxonomy level to use; 0 is items.", "repeated"),
    "interest": Option("taxonomy", "interest", "R", "Keep counts R times what ancestors predict."),
    "min_length": Option("min-length", "limit", "N", "At least this many elements."),
    "max_length": Option("max-length", "limit", "N", "At most this many elements."),
    "min_size": Option("min-size", "limit", "N", "At least this many items."),
    "max_size": Option("max-size", "limit", "N", "At most this many items."),
    "max_element_size": Option("max-element-size", "limit", "N", "At most this many together."),
    "singletons": Option("singletons", "sets", "SET", "Items never found together.", "repeated"),
    "contains": _items("contains", "Patterns hold all of these."),
    "excludes": _items("excludes", "Patterns hold none of these."),
    "only": _items("only", "Patterns hold nothing but these."),
    "starts_with": _items("starts-with", "The first element holds one of these."),
    "ends_with": _items("ends-with", "The last element holds one of these."),
    "no_repeats": Option("no-repeats", None, None, "Adjacent elements share no item.", "flag"),
    "values": Option("aggregate", "values", "FILE", "Each item's value, for --aggregate."),
    "aggregate": Option("aggregate", "bounds", "BOUND", "Such as 'sum<150'.", "repeated"),
    "where": Option("where", "function", "MODULE:NAME", "A function that accepts a pattern."),
    "closed": Option("closed", None, None, "Drop what a super-pattern matches in count.", "flag"),
    "maximal": Option("maximal", None, None, "Drop what has a super-pattern.", "flag"),
    "top_k": Option("top-k", "k", "K", "Only the first K patterns. Needs no --min-support."),
    "non_generators": Option("non-generator", "show", None, "List the non-generators.", "flag"),
    "trace": Option("trace", None, None, "List every candidate and its fate.", "flag"),
}
# fmt: on


def plugins_for(
    algorithm: Any, counting: Any, keywords: Mapping[str, Any]
) -> list[Any | tuple[str, dict[str, Any]]]:
    """The parts that these keywords ask for, as instances, names or (name, options)."""
    asked: dict[str, dict[str, Any]] = {}
    for keyword, value in keywords.items():
        if keyword not in OPTIONS:
            known = [*OPTIONS, "min_support", "algorithm", "counting", "threads", "use", "without"]
            raise OptionError(f"There is no option {keyword!r}.{suggest(keyword, known)}")
        option = OPTIONS[keyword]
        if value is None or (option.kind == "flag" and not value):
            continue
        fields = asked.setdefault(option.plugin, {})
        if option.field:
            fields[option.field] = value
    if SCHEME in asked:
        if not isinstance(counting, str | None):
            raise OptionError("The counting scheme is an instance, so give its options to it.")
        counting = counting or DEFAULTS["counting scheme"], asked.pop(SCHEME)
    chosen = [_in_role("algorithm", algorithm), _in_role("counting", counting)]
    return [*(part for part in chosen if part is not None), *asked.items()]


def _in_role(keyword: str, given: Any) -> Any:
    """The part for `algorithm` or `counting`. Another kind would silently do something else."""
    if given is None:
        return None
    from seqframe.registry.resolving import resolve

    part = resolve(given)
    roles = sole_roles(part.answers)
    if roles.isdisjoint(_KEYWORD_ROLES[keyword]):
        fitting = next((other for other, own in _KEYWORD_ROLES.items() if roles & own), "use")
        raise OptionError(f"{part.name} is no choice for {keyword}. Give it with --{fitting}.")
    return part
