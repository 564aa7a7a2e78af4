import attrs
import numpy as np

import seqframe


@attrs.frozen
class Template:
    """Of the patterns that have the same items, keep the most frequent."""

    @seqframe.hookimpl
    def condense_patterns(self, patterns: seqframe.Patterns) -> seqframe.Patterns:
        """Return a subset of the whole answer, which comes with the most frequent first."""
        firsts: dict[frozenset, int] = {}
        for row, pattern in enumerate(patterns):
            items = frozenset(item for element in pattern.elements for item in element)
            firsts.setdefault(items, row)
        return patterns[np.array(list(firsts.values()), int)]
