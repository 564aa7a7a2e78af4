"""Seeded synthetic data. Each kind is an attrs class whose fields are its options."""

from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypedDict, Unpack

import attrs
import numpy as np

from seqframe.arrays import Array, offsets
from seqframe.errors import OptionError, suggest
from seqframe.registry.keywords import require_whole, takes
from seqframe.system import memory
from seqframe.system.forking import require_polars

if TYPE_CHECKING:
    import polars as pl

START = np.datetime64("2024-01-01", "us")
HOUR, MINUTE = np.timedelta64(1, "h"), np.timedelta64(1, "m")
ROWS_AT_ONCE = 1_000_000
CELL_BYTES = 24  # while a table is built


def _option(default: float, text: str, low: float = 1, high: float = 10**9) -> Any:
    def check(_: Any, field: "attrs.Attribute[Any]", value: Any) -> None:
        whole = isinstance(default, int)
        kinds = (int, np.integer) if whole else (int, float, np.number)
        if not isinstance(value, kinds) or not low <= value <= high:
            raise OptionError(
                f"{field.name} must be a {'whole ' * whole}number from {low:,} to {high:,}, "
                f"not {value!r}."
            )

    return attrs.field(default=default, validator=check, metadata={"help": text})


@attrs.frozen
class Baskets:
    """Customers' baskets, in the manner of IBM's Quest generator."""

    sequences: int = _option(1000, "Customers.")
    events: float = _option(10.0, "Mean baskets of a customer (C).")
    event_size: float = _option(2.5, "Mean items in a basket (T).")
    items: int = _option(1000, "Distinct items (N).")
    patterns: int = _option(100, "Planted patterns (Ns).")
    pattern_length: float = _option(4.0, "Mean elements of a planted pattern (S).")
    element_size: float = _option(1.25, "Mean items in its elements (I).")
    corruption: float = _option(0.25, "The chance that a planted item is left out.", 0, 0.95)

    @property
    def cells(self) -> float:
        planted = self.patterns * self.pattern_length * self.element_size
        return 2 * (self.sequences * self.events * self.event_size + planted)

    def table(self, random: np.random.Generator) -> "pl.DataFrame":
        import polars as pl

        def sizes(mean: float, count: int) -> Array:
            return 1 + random.poisson(mean - 1, count)

        lengths = sizes(self.pattern_length, self.patterns)
        pattern, element = _unfold(lengths)
        entry = _unfold(sizes(self.element_size, len(element)))[0]
        items = random.integers(1, self.items + 1, len(entry))
        starts = offsets(np.bincount(pattern[entry]))
        weights = random.exponential(size=self.patterns)
        weights /= weights.sum()
        yields = weights @ np.diff(starts) * (1 - self.corruption)

        def customers(first: int, count: int) -> "pl.DataFrame":
            """Each follows enough patterns, spread over their visits, to fill the baskets."""
            visits = sizes(self.events, count)
            follows = (visits * self.event_size / yields + random.random(count)).astype(np.int64)
            customer = _unfold(np.maximum(follows, 1))[0]
            chosen = random.choice(self.patterns, len(customer), p=weights)
            use, place = _unfold(np.diff(starts)[chosen])
            kept = (random.random(len(use)) >= self.corruption) | (
                np.diff(customer[use], prepend=-1) > 0
            )
            use, rows = use[kept], (starts[chosen][use] + place)[kept]
            jitter = random.random(lengths[chosen].sum())
            step = element[entry[rows]]
            share = (step + jitter[offsets(lengths[chosen])[use] + step]) / lengths[chosen][use]
            visit = (share * visits[customer[use]]).astype(np.int32) + 1
            frame = pl.DataFrame(
                {"customer": customer[use] + first + 1, "time": visit, "item": items[rows]}
            )
            return frame.cast(pl.Int32).unique().sort(pl.all())

        batch = max(1, int(ROWS_AT_ONCE / (self.events * self.event_size)))
        firsts = range(0, self.sequences, batch)
        return pl.concat(customers(n, min(batch, self.sequences - n)) for n in firsts)


@attrs.frozen
class Taxonomy:
    """Categories and departments for the items of `baskets`, as child and parent."""

    items: int = _option(1000, "Distinct items (N).")
    fanout: int = _option(10, "Children of a category or a department.", 2)

    @property
    def cells(self) -> float:
        return 6 * self.items

    def table(self, random: np.random.Generator) -> "pl.DataFrame":
        import polars as pl

        def level(count: int, child: str, parent: str) -> "pl.DataFrame":
            numbers = {"c": np.arange(count) + 1, "p": random.permutation(count) // self.fanout + 1}
            return pl.DataFrame(numbers).select(
                child=pl.format(child + "{}", "c"), parent=pl.format(parent + "{}", "p")
            )

        categories = -(-self.items // self.fanout)
        return pl.concat(
            [level(self.items, "", "category "), level(categories, "category ", "department ")]
        )


@attrs.frozen
class Machines:
    """Hourly sensor readings. Before most failures, sensor1 rises and then sensor2 falls."""

    sequences: int = _option(50, "Machines.")
    readings: int = _option(200, "Hours for which each is watched.")
    features: int = _option(4, "Sensors (m).", 1, 10_000)
    failures: float = _option(2.0, "Mean failures of a machine.", 0)

    @property
    def cells(self) -> float:
        return self.sequences * self.readings * (self.features + 3)

    def table(self, random: np.random.Generator) -> "pl.DataFrame":
        import polars as pl

        shape = self.readings, self.sequences
        values = random.normal(size=(*shape, self.features))
        for now in range(1, self.readings):  # each sensor drifts around its mean
            values[now] = 0.5 * values[now - 1] + 0.75**0.5 * values[now]
        fails = random.random(shape) < self.failures / self.readings
        hour, machine = np.nonzero(fails & (random.random(shape) < 0.9))
        for sensor, hours_before, shift in [(0, 4, 4), (1, 2, -4)][: self.features]:
            seen = hour >= hours_before
            values[hour[seen] - hours_before, machine[seen], sensor] += shift
        machine, hour = _unfold(np.full(self.sequences, self.readings))
        sensors = {
            f"sensor{n + 1}": (50 + 10 * values[:, :, n].T.ravel()).round(2)
            for n in range(self.features)
        }
        frame = pl.DataFrame({"machine": machine + 1, "time": START + hour * HOUR, **sensors})
        return frame.with_columns(event=pl.when(pl.Series(fails.T.ravel())).then(pl.lit("failure")))


@attrs.frozen
class Pathways:
    """Patients' ways through an emergency ward, as a process log."""

    sequences: int = _option(500, "Cases.")

    # Each activity's mean wait in minutes, and the chances of what follows it.
    STEPS: ClassVar[Any] = (
        ("register", 1, {"triage": 1.0}),
        ("triage", 15, {"blood test": 0.6, "x-ray": 0.25, "discharge": 0.15}),
        ("blood test", 40, {"antibiotics": 0.5, "x-ray": 0.2, "discharge": 0.3}),
        ("x-ray", 60, {"surgery": 0.3, "blood test": 0.1, "discharge": 0.6}),
        ("antibiotics", 30, {"admit": 0.7, "discharge": 0.3}),
        ("surgery", 300, {"admit": 1.0}),
        ("admit", 120, {"blood test": 0.2, "discharge": 0.8}),
        ("discharge", 600, {}),
    )

    @property
    def cells(self) -> float:
        return 20 * self.sequences

    def table(self, random: np.random.Generator) -> "pl.DataFrame":
        import polars as pl

        names, waits, follows = zip(*self.STEPS, strict=True)
        chances = np.cumsum([[after.get(name, 0) for name in names] for after in follows], axis=1)
        case, step = np.arange(self.sequences) + 1, np.zeros(self.sequences, np.int64)
        minute, parts = random.integers(0, 365 * 24 * 60, self.sequences), []
        while len(case):
            time, activity = START + minute * MINUTE, pl.Series(names)[step]
            parts.append(pl.DataFrame({"case_id": case, "timestamp": time, "activity": activity}))
            step = (chances[step] <= random.random((len(case), 1))).sum(axis=1)
            going = step < len(names)
            case, step = case[going], step[going]
            minute = minute[going] + random.geometric(1 / np.array(waits)[step])
        return pl.concat(parts).sort("case_id", "timestamp")


KINDS: dict[str, Any] = {
    "baskets": Baskets,
    "taxonomy": Taxonomy,
    "machines": Machines,
    "pathways": Pathways,
}


def _meaning(option: str) -> str:
    """What an option means to each kind that has it."""
    sentences = []
    for kind, recipe in KINDS.items():
        if field := attrs.fields_dict(recipe).get(option):
            sentences.append(f"For {kind} (default {field.default}): {field.metadata['help']}")
    return " ".join(sentences)


class GenerateKeywords(TypedDict, total=False):
    """The options of all the kinds."""

    sequences: Annotated[int | None, _meaning("sequences")]
    events: Annotated[float | None, _meaning("events")]
    event_size: Annotated[float | None, _meaning("event_size")]
    items: Annotated[int | None, _meaning("items")]
    patterns: Annotated[int | None, _meaning("patterns")]
    pattern_length: Annotated[float | None, _meaning("pattern_length")]
    element_size: Annotated[float | None, _meaning("element_size")]
    corruption: Annotated[float | None, _meaning("corruption")]
    fanout: Annotated[int | None, _meaning("fanout")]
    readings: Annotated[int | None, _meaning("readings")]
    features: Annotated[int | None, _meaning("features")]
    failures: Annotated[float | None, _meaning("failures")]


@takes(GenerateKeywords)
def generate(kind: str, *, seed: int = 0, **options: Unpack[GenerateKeywords]) -> "pl.DataFrame":
    """A table of synthetic data.

    Parameters
    ----------
    kind
        "baskets", their "taxonomy", "machines" or "pathways".
    seed
        The same seed gives the same table.

    Examples
    --------
    >>> seqframe.generate("pathways", sequences=10).columns
    ['case_id', 'timestamp', 'activity']
    """
    if kind not in KINDS:
        raise OptionError(f"There is no kind {kind!r}. The kinds are {', '.join(KINDS)}.")
    known = attrs.fields_dict(KINDS[kind])
    for key in options.keys() - known.keys():
        raise OptionError(
            f"{kind} has no option {key!r}.{suggest(key, known)} It has {', '.join(known)}."
        )
    require_whole("seed", seed)
    recipe = KINDS[kind](**{key: value for key, value in options.items() if value is not None})
    if (needed := recipe.cells * CELL_BYTES) > memory.free():
        raise OptionError(f"That much data needs about {needed / 1e9:,.0f} GB. Ask for less.")
    require_polars()
    return recipe.table(np.random.default_rng(seed))


def _unfold(sizes: Array) -> tuple[Array, Array]:
    """For lists of these sizes, each entry's list and its place in it."""
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) - offsets(sizes)[owner]
