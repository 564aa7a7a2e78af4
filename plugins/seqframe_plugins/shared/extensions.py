"""What the indexes that find extensions share."""

from __future__ import annotations

import numpy as np

from seqframe import Holders
from seqframe.arrays import Array, Codes, Counts, offsets
from seqframe_plugins.shared.joining import pair_keys

_PAST_ALL_KEYS = 2**62


def places_of(prefix: Array, step: Array, known_prefix: Array, known_step: Array) -> Array:
    """Each (prefix, step) pair's place among the ascending known pairs, or -1 if it has none."""
    known = np.append(pair_keys(known_prefix, known_step), _PAST_ALL_KEYS)
    asked = pair_keys(prefix, step)
    places = np.searchsorted(known, asked)
    places[known[places] != asked] = -1
    return places


def holders_of_ends(starts: Counts, opens: Array, ends: Array, sequence_of: Codes) -> Holders:
    """From each pattern's `ends`, of which `opens` marks the first in each sequence."""
    if opens.all():
        return Holders(starts, sequence_of.take(ends))
    return Holders(offsets(opens)[starts], sequence_of.take(ends[opens.astype(np.bool_)]))
