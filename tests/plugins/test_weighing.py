"""The indexes drop light extensions. That must change no answer, on more data than the oracle's."""

import numpy as np
import polars as pl
import pytest

import seqframe

ALGORITHMS = ["lapin", "packed", "prefixspan"]
SEQUENCES = 400


def table(widest, heaviest):
    """Uneven weights, over more than one word of items."""
    random = np.random.default_rng(widest)
    chances = 1 / np.arange(1, 101)
    sequence = np.sort(random.integers(0, SEQUENCES, 8 * SEQUENCES))
    weights = 1 + (heaviest * random.random(SEQUENCES) ** 6).astype(np.int64)
    columns = {
        "sequence": sequence,
        "time": np.arange(len(sequence)) // widest,
        "item": random.choice(100, len(sequence), p=chances / chances.sum()),
        "weight": weights[sequence],
        "desk": random.integers(0, 2, len(sequence)),
    }
    return seqframe.read(pl.DataFrame(columns), keep=["weight", "desk"])


@pytest.mark.parametrize("question", [{}, {"max_gap": 3}, {"same": "desk"}], ids=str)
@pytest.mark.parametrize("heaviest", [50, 10**12])
@pytest.mark.parametrize("widest", [1, 2])
def test_the_indexes_agree_with_a_join(widest, heaviest, question):
    data, question = table(widest, heaviest), {"weight": "weight", **question}
    expected = list(seqframe.mine(data, "2.5%", algorithm="spade", **question))
    least = expected[-1].count  # An error in rounding would lose the last pattern.
    assert len(expected) > 100
    for algorithm in ALGORITHMS:
        assert list(seqframe.mine(data, least, algorithm=algorithm, **question)) == expected


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_light_extension_is_never_proposed(algorithm):
    proposed = []

    class Witness:
        @seqframe.hookimpl
        def observe_outcome(self, outcome):
            proposed.extend(outcome.generated)

    data, weights = [list("ab"), list("ba"), list("bac")], [9, 1, 1]
    found = seqframe.mine(data, 9, weight=weights, algorithm=algorithm, use=[Witness()])
    assert sorted(proposed) == sorted(pattern.elements for pattern in found)
