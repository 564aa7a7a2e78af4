"""Long labels made short, keeping the parts that tell them from each other."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence

_GAP = "…"
_WORDS = re.compile(r"[^\W_]{1,12}[\W_]{0,4}|[\W_]{1,4}")  # with what follows, in bounded pieces


def shortened(labels: Sequence[str], width: int) -> list[str]:
    """Each label within `width` characters. Labels that differ still do, if need be by a number."""
    distinct = list(dict.fromkeys(labels))
    if all(len(label) <= width for label in distinct):
        return list(labels)
    words = [_WORDS.findall(label) for label in distinct]
    short = {label: label for label in distinct if len(label) <= width}
    uses = Counter(short.keys())
    for label, own, forks in zip(distinct, words, _forks(words), strict=True):
        if label in short:
            continue
        text = _around(own, forks, width)
        uses[text] += 1
        if uses[text] > 1:
            number = f" #{len(short) + 1}"
            text = _around(own, forks, width - len(number)) + number
        short[label] = text
    return [short[label] for label in labels]


def _forks(labels: list[list[str]]) -> list[list[int]]:
    """For each label, the places of the words at which it parts from another, the last first."""
    nodes: dict[tuple[int, str], int] = {}  # a trie: a node and a word lead to a node
    paths = []
    for words in labels:
        path = [-1]
        for word in [*words, ""]:
            path.append(nodes.setdefault((path[-1], word), len(nodes)))
        paths.append(path[:-2])
    branches = Counter(parent for parent, _ in nodes)
    return [[n for n, node in enumerate(path) if branches[node] > 1][::-1] for path in paths]


def _around(words: list[str], forks: list[int], width: int) -> str:
    """The words at the forks and at both ends, and as many of their neighbours as fit."""
    kept: set[int] = set()
    wanted = [*forks[:width], len(words) - 1, 0]
    for place in wanted:  # The list grows, so the nearest neighbours come first.
        new = 0 <= place < len(words) and place not in kept
        if new and len(_joined(words, kept | {place})) <= width:
            kept.add(place)
            wanted += [place + 1, place - 1]
    return _joined(words, kept)


def _joined(words: list[str], kept: Iterable[int]) -> str:
    text, following = "", 0
    for place in sorted(kept):
        text += words[place] if place == following else _GAP + words[place]
        following = place + 1
    return text if following == len(words) else text + _GAP
