"""Seeded random questions against seqframe's brute-force oracle, and the refusals."""

import random
from fractions import Fraction

import numpy as np
import pytest

import seqframe
from seqframe.testing import check, measures, oracle

ALGORITHMS = ["auto", "prefixspan", "lapin", "packed", "gsp", "spade", "camls"]
LIMITS = {"min_gap": (0, 1), "max_gap": (2, 4), "max_span": (2, 6), "window": (0, 3)}
TAXONOMY = [("a", "x"), ("b", "x")]
CONSTRAINTS = [
    ({"max_size": 2}, lambda pattern: sum(map(len, pattern)) <= 2),
    ({"min_length": 2}, lambda pattern: len(pattern) >= 2),
    ({"contains": ["a"]}, lambda pattern: any("a" in element for element in pattern)),
    ({"excludes": ["a"]}, lambda pattern: all("a" not in element for element in pattern)),
    ({"ends_with": ["a"]}, lambda pattern: "a" in pattern[-1]),
]


def database_of(sequences, ties="together"):
    rows = [row for sequence in sequences for row in sequence]
    names = sorted({row["item"] for row in rows})
    amounts = [row["amount"] for row in rows]
    return seqframe.Database.from_rows(
        np.repeat(np.arange(len(sequences)), [len(sequence) for sequence in sequences]),
        np.array([row["time"] for row in rows]),
        np.array([names.index(row["item"]) for row in rows]),
        names,
        len(sequences),
        ties=ties,
        columns={"amount": [float(a) if isinstance(a, Fraction) else a for a in amounts]},
    )


def rows_of(*amounts):
    return [{"time": t, "item": "abc"[t % 3], "amount": a} for t, a in enumerate(amounts)]


def mine(sequences, min_support=None, **keywords):
    data = database_of(sequences) if isinstance(sequences, list) else sequences
    use = ["utility:column=amount"]
    found = seqframe.mine(data, min_support, use=use, time_limit=300, **keywords)
    return [(p.elements, p.count, p.measures["utility"]) for p in found]


def draw_sequences(draw, most_rows, alphabet, times):
    unit = draw.choice([1, Fraction(1, 10)])
    return [
        [
            {"time": draw.randrange(times), "item": item, "amount": draw.randrange(9) * unit}
            for item in draw.choices(alphabet, k=draw.randint(1, most_rows))
        ]
        for _ in range(draw.randint(1, 4))
    ]


def draw_timing(draw):
    return {name: draw.randint(*span) for name, span in LIMITS.items() if draw.random() < 0.35}


def with_ancestors(rows):
    return rows + [{**row, "item": "x"} for row in rows if row["item"] in "ab"]


def canonical(pattern, count):
    return -count, sum(map(len, pattern)), pattern


def ask_anything(seed, algorithm):
    draw = random.Random(seed)
    sequences = draw_sequences(draw, most_rows=5, alphabet="abc", times=6)
    sequences[0][:0] = rows_of(1, 2)[: draw.randint(1, 2)]
    scheme = draw.choice(["cobj"] * 5 + list(oracle.SCHEMES))
    timing = {"max_span": 4} if scheme == "cwin" else {}
    timing |= draw_timing(draw)
    limits = oracle.Timing(**timing)
    keywords = {"counting": scheme, "algorithm": algorithm, "threads": draw.randint(1, 3), **timing}

    taxonomy = []
    if draw.random() < 0.15 and any(row["item"] == "b" for row in sequences[0]):
        taxonomy = keywords["taxonomy"] = TAXONOMY
    rows = [*map(with_ancestors, sequences)] if taxonomy else sequences
    weights = [1] * len(rows)
    if draw.random() < 0.2:
        weights = draw.choices([1, 2, 5, Fraction(3, 2)], k=len(rows))
        keywords["weight"] = [*map(float, weights)]
    allowed = bool
    if draw.random() < 0.3:
        constraint, allowed = draw.choice(CONSTRAINTS)
        keywords |= constraint

    def weighted(function, pattern, *arguments):
        each = (function([own], pattern, limits, *arguments) for own in rows)
        return sum(weight * value for weight, value in zip(weights, each, strict=True))

    occurring = oracle.mine([*map(measures.timeline, sequences)], 1, limits, scheme, taxonomy)
    utilities = {p: weighted(measures.utility, p, "amount") for p in occurring}
    counts = {p: weighted(measures.count, p, scheme) for p in occurring}
    min_support = draw.choice([1, 1, 2])
    least = draw.choice(sorted(utilities.values())) if draw.random() < 0.7 else 0
    if least:
        keywords["at_least"] = {"utility": float(least)}
    counts = {
        p: n for p, n in counts.items() if n >= min_support and utilities[p] >= least and allowed(p)
    }
    if condenser := draw.choice([None, None, None, "closed", "maximal"]):
        holders = oracle.holders([*map(measures.timeline, rows)], counts, limits)
        counts, keywords[condenser] = getattr(oracle, condenser)(counts, holders), True
    order = sorted(counts, key=lambda p: canonical(p, counts[p]))
    if draw.random() < 0.6:
        keywords["by"] = "utility"
        order.sort(key=lambda p: -utilities[p])
    top_k = draw.choice([None, draw.randint(1, 6)])

    expected = [(p, float(counts[p]), float(utilities[p])) for p in order[:top_k]]
    assert mine(sequences, min_support, top_k=top_k, **keywords) == expected, (seed, keywords)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_any_question_has_the_oracles_answer(algorithm):
    for number in range(150 if algorithm == "auto" else 25):
        ask_anything(f"{algorithm} {number}", algorithm)


@pytest.mark.parametrize("algorithm", ["auto", "prefixspan"])
def test_the_best_of_many_occurrences_counts(algorithm):
    """Few items in longer sequences, so that many ends compete under each limit."""
    for seed in range(60):
        draw = random.Random(seed)
        sequences = draw_sequences(draw, most_rows=14, alphabet="ab", times=10)
        timing = draw_timing(draw)
        limits, keywords = oracle.Timing(**timing), {"algorithm": algorithm, "max_size": 4}
        every = mine(sequences, 1, **keywords, **timing)
        for pattern, _, utility in every:
            assert utility == float(measures.utility(sequences, pattern, limits, "amount")), seed
        least = draw.choice(every)[2]
        found = mine(sequences, at_least={"utility": least}, **keywords, **timing)
        assert found == [row for row in every if row[2] >= least], seed


@pytest.mark.parametrize("timing", [{"max_gap": 3}, {"max_span": 5}, {"max_gap": 4, "window": 1}])
def test_sequences_too_long_to_copy(timing):
    draw = random.Random(0)
    rows = [{"time": t, "item": draw.choice("abcdef"), "amount": t % 17} for t in range(700)]
    every = mine([rows, rows[:90]], 1, max_size=3, algorithm="prefixspan", **timing)
    found = mine([rows, rows[:90]], at_least={"utility": 70}, max_size=3, **timing)
    assert found and found == [row for row in every if row[2] >= 70]


def test_events_of_one_time_may_follow_each_other():
    for seed in range(30):
        draw = random.Random(seed)
        rows = draw_sequences(draw, most_rows=8, alphabet="ab", times=5)[0]
        rows.sort(key=lambda row: row["time"])
        timeline, timing = [(row["time"], [row["item"]]) for row in rows], draw_timing(draw)
        limits = oracle.Timing(**timing)
        utilities = {}
        for pattern in oracle.mine([timeline], 1, limits):
            occurrences = oracle.occurrences(timeline, pattern, limits)
            totals = (sum(rows[event]["amount"] for event, _ in each) for each in occurrences)
            utilities[pattern] = float(max(totals))
        least = draw.choice(sorted(utilities.values()))
        found = mine(database_of([rows], ties="order"), at_least={"utility": least}, **timing)
        expected = {pattern: utility for pattern, utility in utilities.items() if utility >= least}
        assert {pattern: utility for pattern, _, utility in found} == expected, seed


def test_conforms():
    assert not check("utility", questions=40).warnings


def test_an_spmf_file_brings_its_utilities(tmp_path):
    path = tmp_path / "shop.txt"
    path.write_text("1[4] 2[1] -1 3[5] -1 -2 SUtility:10\n1[2] -1 3[1] -1 3[6] -1 -2 SUtility:9\n")
    (best,) = seqframe.mine(path, by="utility", top_k=1, time_limit=300)
    assert (best.elements, best.measures) == (((1,), (3,)), {"utility": 17})


def test_decimals_add_exactly():
    assert mine([rows_of(0.1, 0.7)], at_least={"utility": 0.8}) == [((("a",), ("b",)), 1, 0.8)]


@pytest.mark.parametrize("algorithm", ["auto", "prefixspan", "spade"])
def test_bounds_spare_the_search(algorithm):
    """The cheap sequence holds 2^30 patterns, and none is counted beyond a single item."""
    cheap = [{"time": time, "item": f"i{time}", "amount": 1} for time in range(30)]
    data = database_of([cheap, rows_of(50, 50)])
    question = {"use": ["utility:column=amount"], "at_least": {"utility": 100}, "time_limit": 300}
    found = seqframe.mine(data, algorithm=algorithm, **question)
    assert [str(pattern) for pattern in found] == ["<a b>"]
    assert found.statistics.total.counted <= (3 if algorithm == "auto" else 40)


@pytest.mark.parametrize(
    ("amounts", "message"),
    [
        ((1, -2), "'amount' is -2 for 'b' at 1 in the sequence 0"),
        ((1, None), "'amount' is blank for 'b' at 1 in the sequence 0"),
        ((1, "n/a"), "'amount' is 'n/a' for 'b' at 1 in the sequence 0"),
        ((9 * 10**17,) * 6, "too many digits"),
    ],
)
def test_a_bad_amount_is_refused(amounts, message):
    with pytest.raises(seqframe.InputError, match=message):
        mine([rows_of(*amounts)], 5)


def test_an_excluded_item_needs_no_amount():
    assert mine([rows_of(3, None)], 1, excludes=["b"]) == [((("a",),), 1, 3)]


def test_a_missing_column_is_named():
    with pytest.raises(seqframe.InputError, match="no column 'utility'"):
        seqframe.mine([["a"]], by="utility", top_k=1)


@pytest.mark.parametrize("condition", [{"same": "amount"}, {"having": "sum(amount)>1"}])
def test_conditions_on_occurrences_are_refused(condition):
    with pytest.raises(seqframe.OptionError, match="utility cannot obey conditions"):
        mine([rows_of(1, 2)], 1, **condition)
