import random

import pytest

import seqframe
from seqframe.testing import check


def listed(patterns):
    return [(pattern.elements, pattern.count) for pattern in patterns]


@pytest.mark.parametrize("name", ["spam", "cm-spam", "spam-steps", "bitmaps", "cmap"])
def test_conforms(name):
    assert not check(name).warnings


def test_items_outside_the_table_are_kept():
    assert check("cmap:items=2").dropped


@pytest.mark.parametrize("timing", [{}, {"min_gap": 30}, {"max_gap": 3}, {"max_gap": 70}])
def test_sequences_that_straddle_words(timing):
    """The kit's sequences are short. These cross, start and end at word boundaries."""
    draw = random.Random(0)
    sequences = [
        [draw.sample(range(30), draw.randint(0, 2)) for _ in range(length)]
        for length in (64, 0, 128, 1, 63, 65, 200, 7, 7, 130)
    ]
    question = {"min_support": 4, "max_size": 3, **timing}
    found = seqframe.mine(sequences, algorithm="cm-spam", **question)
    assert found.statistics.plugins["bitmaps", "locate_occurrences"].calls > 2
    assert ("scan", "locate_occurrences") not in found.statistics.plugins
    assert listed(found) == listed(seqframe.mine(sequences, algorithm="prefixspan", **question))


def test_steps_come_from_what_succeeded_for_the_prefix():
    found = seqframe.mine([["a", "b", "c"], ["a", "b"], ["c", "a"]], 2, algorithm="spam")
    generated = {size: level.generated for size, level in found.statistics.levels.items()}
    assert generated == {1: 3, 2: 9, 3: 1}  # of size 3, only <a b b>


@pytest.mark.parametrize("algorithm", ["gsp", "spade", "camls", "spam"])
def test_cmap_spares_other_algorithms_work(algorithm):
    sequences = [["a", "b", "c"], ["a", "b"], ["c", "a"]]
    plain = seqframe.mine(sequences, 2, algorithm=algorithm)
    pruned = seqframe.mine(sequences, 2, algorithm=algorithm, use=["cmap"])
    assert listed(pruned) == listed(plain)
    assert pruned.statistics.total.counted < plain.statistics.total.counted
