import attrs

import seqframe


@attrs.frozen
class Template(seqframe.Scheme):
    """A sequence that holds the pattern counts as much as it has events."""

    unit = "events"
    closure = seqframe.Closure.ALL  # a sub-pattern counts at least as much; None is always safe

    def count(self, sequence: seqframe.Sequence) -> int:
        """Asked for each sequence that holds the pattern. May take `pattern` and `occurrences`."""
        return len(sequence.events)

    def baseline(self, sequence: seqframe.Sequence) -> int:
        return len(sequence.events)
