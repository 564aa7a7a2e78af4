"""What the test modules share: the cases, random questions and the oracle's answers."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

import seqframe
from seqframe.testing import oracle

ROOT = Path(__file__).parents[1]
DATA_FOLDER = ROOT / "tests" / "data"
# The public files that benchmarks/README.md lists.
PUBLIC_DATA = Path(os.environ.get("SEQFRAME_DATA") or ROOT.parent / "shared" / "data").resolve()
needs_data = pytest.mark.skipif(not PUBLIC_DATA.is_dir(), reason="SEQFRAME_DATA names no folder")

with Path(__file__).with_name("cases.jsonl").open() as lines:
    CASES = {case["name"]: case for case in map(json.loads, lines)}


def in_order(answer):
    """A {pattern: count} mapping as a list in canonical order."""
    return sorted(answer.items(), key=lambda row: (-row[1], sum(map(len, row[0])), row[0]))


def listed(patterns):
    return [(pattern.elements, pattern.count) for pattern in patterns]


def mine_case(case, **keywords):
    """Assert that a line of cases.jsonl gets its answer, and return the result."""
    found = seqframe.mine(
        seqframe.Database.from_timelines(case["database"]),
        case["min_count"],
        counting=case["counting"],
        taxonomy=case["taxonomy"] or None,
        **case["timing"],
        **keywords,
    )
    expected = {tuple(map(tuple, pattern)): count for pattern, count in case["patterns"]}
    assert listed(found) == in_order(expected), case["name"]
    assert found.baseline == case["baseline"], case["name"]
    return found


def database_of(timelines):
    """With the order of events that share a time kept, if any do."""
    tied = any(len({time for time, _ in line}) < len(line) for line in timelines)
    return seqframe.Database.from_timelines(timelines, ties="order" if tied else "together")


def assert_as_oracle(timelines, min_count, timing, counting="cobj", **keywords):
    database = database_of(timelines)
    found = seqframe.mine(database, min_count, counting=counting, **timing, **keywords)
    expected = oracle.mine(timelines, min_count, oracle.Timing(**timing), counting)
    assert listed(found) == in_order(expected)
    return found


def databases(alphabet="abc", widest=2, events=5, sequences=4):
    event = st.lists(st.sampled_from(alphabet), max_size=widest, unique=True)
    timeline = st.dictionaries(st.integers(0, 9), event, max_size=events)
    return st.lists(timeline.map(lambda times: sorted(times.items())), max_size=sequences)


def tied_databases(alphabet="abc", widest=2, events=5, sequences=4):
    """Timelines in which times often repeat."""
    items = st.lists(st.sampled_from(alphabet), max_size=widest, unique=True)
    timeline = st.lists(st.tuples(st.integers(0, 4), items), max_size=events)
    in_time_order = timeline.map(lambda events: sorted(events, key=lambda event: event[0]))
    return st.lists(in_time_order, max_size=sequences)


def timings(limits=("min_gap", "max_gap", "max_span", "window")):
    ranges = {"min_gap": (0, 2), "max_gap": (0, 5), "max_span": (0, 8), "window": (0, 2)}
    drawn = st.fixed_dictionaries({}, optional={k: st.integers(*ranges[k]) for k in limits})
    return drawn.filter(
        lambda t: (
            not t.get("min_gap") or t["min_gap"] < min(t.get("max_gap", 9), t.get("max_span", 9))
        )
    )


def row_databases(alphabet="abc", rows=6, sequences=4, **columns):
    """Sequences of rows. `columns` are strategies; those named weight and group go by sequence."""
    whole = {name: columns.pop(name) for name in ("weight", "group") if name in columns}
    cells = {"time": st.integers(0, 5), "item": st.sampled_from(alphabet), **columns}
    own = st.lists(st.fixed_dictionaries(cells), min_size=1, max_size=rows)
    both = st.tuples(own, st.fixed_dictionaries(whole))
    sequence = both.map(lambda pair: [{**row, **pair[1]} for row in pair[0]])
    return st.lists(sequence, min_size=1, max_size=sequences)


def database_of_rows(sequences):
    rows = [row for sequence in sequences for row in sequence]
    names = list(dict.fromkeys(row["item"] for row in rows))
    return seqframe.Database.from_rows(
        np.repeat(np.arange(len(sequences)), [len(sequence) for sequence in sequences]),
        np.array([row["time"] for row in rows]),
        np.array([names.index(row["item"]) for row in rows]),
        names,
        len(sequences),
        columns={name: [row[name] for row in rows] for name in rows[0].keys() - {"time", "item"}},
    )
