from collections.abc import Iterator

import attrs

import seqframe
from seqframe import Elements


@attrs.frozen
class Template(seqframe.Generator):
    """Extend a pattern by an item if its suffix was kept with that item."""

    relies_on = seqframe.Closure.CONTIGUOUS  # where that fails, patterns grow by prefix instead

    def grow(self, pattern: Elements, items: tuple, kept: set[Elements]) -> Iterator[Elements]:
        """Yield patterns of one item more. `kept` holds the patterns of this one's size."""
        later = items[items.index(pattern[-1][-1]) + 1 :]
        longer = [(*pattern, (item,)) for item in items]
        wider = [(*pattern[:-1], (*pattern[-1], item)) for item in later]
        for first, *rest in longer + wider:
            suffix = (first[1:], *rest) if len(first) > 1 else tuple(rest)
            if suffix in kept:
                yield (first, *rest)
