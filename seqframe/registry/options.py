"""The keywords of `mine`, each with its type, its meaning and the plugin that it asks for.

`--help` reads this module, so a type that would need NumPy is written in quotes.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias, TypedDict

import attrs

from seqframe.engine.roles import sole_roles
from seqframe.errors import OptionError, suggest
from seqframe.registry.keywords import listed, meanings

if TYPE_CHECKING:
    from distributed import Client
    from narwhals.typing import IntoFrame

    from seqframe.api.plan import Plan
    from seqframe.batch import Elements
    from seqframe.database import Duration, Item, PerSequence, Ties
    from seqframe.engine.part import Part

# A plugin's name, "name:key=value", a pair (name, options), a class or an instance.
PartSpec: TypeAlias = str | tuple[str, Mapping[str, Any]] | object
ConfigSource: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]
Pairs: TypeAlias = "str | os.PathLike[str] | IntoFrame | Mapping[Any, Any] | Iterable[Any]"
Time: TypeAlias = "Duration | None"
Items: TypeAlias = "Item | Iterable[Item] | None"

# The part that fills each role when a composition names none.
DEFAULTS = {"algorithm": "auto", "counting scheme": "cobj"}
DEFAULT_INDEXES = ("scan", "projection")  # asked last, so they answer whatever the others leave
DEFAULT_GENERATOR = "prefix-growth"  # sound in every run, so it stands in where another is not
IMPLIED = {"singletons": "singletons"}  # a plugin joins the run if the database has this field set
CLUSTER = "partitions"  # connects to a cluster, reads data there, and plans the runs on it
_KEYWORD_ROLES = {"algorithm": {"algorithm", "generator"}, "counting": {"counting scheme"}}
SCHEME = "counting"  # in the table: the option belongs to whichever scheme is chosen
MEASURES = "measures"  # likewise: it belongs to each measure that has such a field
GROUP_MEASURE = "wracc"  # measures the groups if no other is named


@attrs.frozen
class Option:
    """A keyword that sets `field` of `plugin`. A flag with no field just names the plugin."""

    plugin: str
    field: str | None
    metavar: str | None
    help: str
    kind: Literal["value", "repeated", "flag"] = "value"

    def __str__(self) -> str:
        return self.help


def _limit(plugin: str, metavar: str, text: str) -> Option:
    return Option(plugin, "limit", metavar, text)


def _items(plugin: str, text: str) -> Option:
    return Option(plugin, "items", "ITEM", text, "repeated")


def _flag(plugin: str, text: str, field: str | None = None) -> Option:
    return Option(plugin, field, None, text, "flag")


class CountingKeywords(TypedDict, total=False):
    """What can change a count. The other keywords choose what is reported, or how fast."""

    counting: Annotated["PartSpec | None", "The counting scheme, by default cobj."]
    use: Annotated["PartSpec | Sequence[PartSpec] | None", "Plugins to add, or to swap in."]
    without: Annotated["str | Sequence[str] | None", "The names of parts to leave out."]
    min_gap: Annotated[Time, _limit("min-gap", "TIME", "Elements are more than this apart.")]
    max_gap: Annotated[Time, _limit("max-gap", "TIME", "Elements are at most this apart.")]
    max_span: Annotated[Time, _limit("max-span", "TIME", "A whole occurrence takes at most this.")]
    window: Annotated[Time, _limit("window", "TIME", "Items this close in time count as together.")]
    step: Annotated[
        Time, Option(SCHEME, "step", "TIME", "How far apart the windows of cwin and cminwin start.")
    ]
    taxonomy: Annotated[
        "Pairs | None",
        Option("taxonomy", "pairs", "FILE", "Child and parent pairs, or a column for each level."),
    ]
    hierarchy: Annotated[
        "Sequence[str] | None",
        Option(
            "taxonomy", "hierarchy", "COL", "The taxonomy's columns, from the items up.", "repeated"
        ),
    ]
    same: Annotated[
        "str | Sequence[str] | None",
        Option("same", "column", "COL", "An occurrence's rows share one value.", "repeated"),
    ]
    having: Annotated[
        "str | Sequence[str] | None",
        Option("having", "condition", "TEST", "Of its rows, as mean(price)>=5.", "repeated"),
    ]
    weight: Annotated[
        "PerSequence | None", Option("weight", "column", "COL", "How much each sequence counts.")
    ]


class QuestionKeywords(CountingKeywords, total=False):
    """The question and the parts that answer it. Each with an `Option` is a command's flag too."""

    algorithm: Annotated["PartSpec | None", "The algorithm, by default auto."]
    config: Annotated["ConfigSource | None", "A TOML file of parts, or a result's config."]
    levels: Annotated[
        "int | str | Iterable[int | str] | None",
        Option("taxonomy", "levels", "LEVEL", "A level's name or number; 0 is items.", "repeated"),
    ]
    interest: Annotated[
        float | None,
        Option("taxonomy", "interest", "R", "Keep counts R times what ancestors predict."),
    ]
    min_length: Annotated[int | None, _limit("min-length", "N", "At least this many elements.")]
    max_length: Annotated[int | None, _limit("max-length", "N", "At most this many elements.")]
    min_size: Annotated[int | None, _limit("min-size", "N", "At least this many items.")]
    max_size: Annotated[int | None, _limit("max-size", "N", "At most this many items.")]
    max_element_size: Annotated[
        int | None, _limit("max-element-size", "N", "At most this many together.")
    ]
    singletons: Annotated[
        "Iterable[str | Iterable[Item]] | None",
        Option("singletons", "sets", "SET", "Items never found together.", "repeated"),
    ]
    contains: Annotated[Items, _items("contains", "Patterns hold all of these.")]
    excludes: Annotated[Items, _items("excludes", "Patterns hold none of these.")]
    only: Annotated[Items, _items("only", "Patterns hold nothing but these.")]
    starts_with: Annotated[Items, _items("starts-with", "The first element holds one of these.")]
    ends_with: Annotated[Items, _items("ends-with", "The last element holds one of these.")]
    matches: Annotated[
        str | None, Option("matches", "expression", "REGEX", "Such as 'a -> (b | c)* -> d'.")
    ]
    no_repeats: Annotated[bool | None, _flag("no-repeats", "Adjacent elements share no item.")]
    values: Annotated[
        "Pairs | None", Option("aggregate", "values", "FILE", "Each item's value, for --aggregate.")
    ]
    aggregate: Annotated[
        "str | Iterable[str] | None",
        Option("aggregate", "bounds", "BOUND", "Such as 'sum<150'.", "repeated"),
    ]
    where: Annotated[
        "str | Callable[[Elements], object] | None",
        Option("where", "function", "MODULE:NAME", "A function that accepts a pattern."),
    ]
    minimal: Annotated[bool | None, _flag("minimal", "Drop what a sub-pattern matches in count.")]
    closed: Annotated[bool | None, _flag("closed", "Drop what a super-pattern matches in count.")]
    maximal: Annotated[bool | None, _flag("maximal", "Drop what has a super-pattern.")]
    top_k: Annotated[
        int | None, Option("top-k", "k", "K", "Only the first K patterns. Needs no --min-support.")
    ]
    by: Annotated[str | None, Option("by", "name", "MEASURE", "Order by this measure, descending.")]
    at_least: Annotated[
        Mapping[str, float] | None,
        Option("at-least", "values", "MEASURE=N", "A measure's least value to report.", "repeated"),
    ]
    group: Annotated[
        "PerSequence | None", Option(MEASURES, "group", "COL", "Each sequence's label, for wracc.")
    ]
    target: Annotated[
        "Item | None", Option(MEASURES, "target", "LABEL", "The label to set against the others.")
    ]
    non_generators: Annotated[
        bool | None, _flag("non-generator", "List the non-generators.", "show")
    ]
    trace: Annotated[bool | None, _flag("trace", "List every candidate and its fate.")]


class ThreadKeywords(TypedDict, total=False):
    """What any search or count may use."""

    threads: Annotated[int | None, "How many threads to use, by default one for each core."]


class RunKeywords(ThreadKeywords, total=False):
    """How a search is carried out, and when it gives up. None changes a complete answer."""

    max_patterns: Annotated[int | None, "Raise `Stopped` past this many patterns."]
    time_limit: Annotated[Time, "Raise `Stopped` after this many seconds, or a duration as '5m'."]
    client: Annotated["Client | None", "A Dask client, whose cluster then does the work."]
    on_start: Annotated[
        "Callable[[Plan], None] | None",
        "Gets the plan before the search, so that a thread can watch its `run.statistics`.",
    ]


class MineKeywords(QuestionKeywords, RunKeywords, total=False):
    """The keywords of `mine` and `stream`."""


class LookupKeywords(CountingKeywords, ThreadKeywords, total=False):
    """The keywords that count given patterns. Each replaces the setting that a result carries."""

    ties: Annotated[
        "Ties | None", "How to read rows with one time, by default as when the patterns were mined."
    ]


OPTIONS = {
    keyword: meaning
    for keyword, meaning in meanings(QuestionKeywords).items()
    if isinstance(meaning, Option)
}


def plugins_for(keywords: Mapping[str, Any]) -> list[PartSpec]:
    """The parts that a question's keywords ask for."""
    from seqframe.registry.resolving import resolve

    asked: dict[str, dict[str, Any]] = {}
    for keyword, value in keywords.items():
        if keyword not in QuestionKeywords.__annotations__:
            known = ["min_support", *MineKeywords.__annotations__]
            raise OptionError(f"There is no option {keyword!r}.{suggest(keyword, known)}")
        option = OPTIONS.get(keyword)
        if option is None or value is None or (option.kind == "flag" and not value):
            continue
        fields = asked.setdefault(option.plugin, {})
        if option.field:
            fields[option.field] = value
    counting = keywords.get("counting")
    if SCHEME in asked:
        if not isinstance(counting, str | None):
            raise OptionError("The counting scheme is an instance, so give its options to it.")
        counting = counting or DEFAULTS["counting scheme"], asked.pop(SCHEME)
    chosen = {"algorithm": keywords.get("algorithm"), "counting": counting}
    in_roles = [_in_role(keyword, part) for keyword, part in chosen.items() if part is not None]
    used = listed(keywords.get("use"))
    if grouping := asked.pop(MEASURES, None):
        named = [resolve(spec) for spec in asked.items() if spec[0] in ("by", "at-least")]
        used = _with_grouping(used, needed_measures(named), grouping)
    return [*in_roles, *asked.items(), *used]


def needed_measures(parts: "Iterable[Part]") -> list[str]:
    """The measures that these parts ask for and that are installed under their own names."""
    from seqframe.registry import discovery

    names = (name for part in parts for name in getattr(part.plugin, "needs_measures", ()))
    return [name for name in dict.fromkeys(names) if name in discovery.installed()]


def _with_grouping(used: list[PartSpec], needed: list[str], grouping: dict[str, Any]) -> list[Any]:
    """The parts to use, with the group and the target given to each measure that takes them."""
    from seqframe.registry import discovery
    from seqframe.registry.resolving import option_fields, parse

    def takes_groups(name: str) -> bool:
        return grouping.keys() <= option_fields(discovery.load(name)).keys()

    specs = [parse(spec) if isinstance(spec, str) else spec for spec in used]
    takers = {spec[0]: spec[1] for spec in specs if type(spec) is tuple and takes_groups(spec[0])}
    others = [spec for spec in specs if type(spec) is not tuple or spec[0] not in takers]
    for name in filter(takes_groups, needed):
        takers.setdefault(name, {})
    takers = takers or {GROUP_MEASURE: {}}
    return [*others, *((name, {**grouping, **own}) for name, own in takers.items())]


def _in_role(keyword: str, given: PartSpec) -> "Part":
    """The part for `algorithm` or `counting`. Another kind would silently do something else."""
    from seqframe.registry.resolving import resolve

    part = resolve(given)
    roles = sole_roles(part.answers)
    if roles.isdisjoint(_KEYWORD_ROLES[keyword]):
        fitting = next((other for other, own in _KEYWORD_ROLES.items() if roles & own), "use")
        raise OptionError(f"{part.name} is no choice for {keyword}. Give it with --{fitting}.")
    return part
