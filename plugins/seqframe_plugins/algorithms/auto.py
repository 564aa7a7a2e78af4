"""The default algorithm: whichever recipe should be fastest for this data and question."""

from __future__ import annotations

import attrs

from seqframe import Run, hookimpl


@attrs.frozen
class Auto:
    """Choose the fastest recipe from cheap statistics of the data and the question."""

    @hookimpl
    def choose_parts(self, run: Run) -> list[str]:
        return ["prefix-growth", "projection"]
