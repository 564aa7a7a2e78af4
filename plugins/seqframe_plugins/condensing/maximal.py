"""Maximal patterns: those that no other covers."""

from __future__ import annotations

import attrs

from seqframe_plugins.condensing.covering import Covering


@attrs.frozen
class Maximal(Covering):
    """Drop each pattern that a super-pattern covers."""

    needs_threshold = True
