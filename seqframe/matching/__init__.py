"""The one matcher: where given patterns occur, exactly, under any timing.

`matcher` answers questions with the kernels of `spans`, `holders` and `occurrences`. These move
`cursors` over `tables`, and a plugin's kernels may do the same. Under conditions on occurrences,
`conditional` answers with the kernels of `meetings`, which search by `meeting` over `terms`.
"""

from seqframe.matching.conditional import ConditionalMatcher
from seqframe.matching.cursors import (
    AT,
    NEVER,
    NONE,
    STOP,
    directory_slot,
    fetch_ahead,
    find_place,
    first_event,
    gallop,
    least_occurrence,
    new_cursors,
    open_cursors,
    open_guide,
    sequence_end,
    take_places,
)
from seqframe.matching.matcher import Matcher, flat, locate
from seqframe.matching.tables import Tables

__all__ = [
    "AT",
    "NEVER",
    "NONE",
    "STOP",
    "ConditionalMatcher",
    "Matcher",
    "Tables",
    "directory_slot",
    "fetch_ahead",
    "find_place",
    "first_event",
    "flat",
    "gallop",
    "least_occurrence",
    "locate",
    "new_cursors",
    "open_cursors",
    "open_guide",
    "sequence_end",
    "take_places",
]
