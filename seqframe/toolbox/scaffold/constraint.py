import attrs

import seqframe


@attrs.frozen
class Template(seqframe.Constraint):
    """A pattern holds at most `limit` distinct items."""

    limit: int = 2  # fields are options: --use NAME:limit=3

    kind = "anti-monotone"  # no super-pattern of a failing pattern holds; None is always safe

    def holds(self, pattern: seqframe.Elements) -> bool:
        return len({item for element in pattern for item in element}) <= self.limit
