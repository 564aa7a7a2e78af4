"""Closed patterns: the answer without what a super-pattern says as well."""

from __future__ import annotations

import attrs

from seqframe_plugins.condensing.covering import Covering


@attrs.frozen
class Closed(Covering):
    """Drop each pattern that a super-pattern of equal count covers."""

    equal_counts = True
    by_holders = True
    stable = True
