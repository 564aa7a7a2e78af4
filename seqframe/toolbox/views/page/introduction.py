"""What a page says of its data and its settings."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from seqframe.database import Database
from seqframe.notation import printable
from seqframe.registry import config
from seqframe.results.numbers import amount

_CONFIG_LINES = 200
_LIMITS = {
    "min-gap": "A step comes more than {} after the one before.",
    "max-gap": "A step comes within {} of the one before.",
    "max-span": "A whole pattern takes at most {}.",
    "window": "Items within {} of each other count as together.",
}


def data_in_words(database: Database) -> str:
    """Its size and, if its times are dates, its period."""
    text = f"The data has {amount(len(database), 'sequence')} and {len(database.times):,} events"
    if database.clock.datetimes and len(database.times):
        first, last = map(database.clock.time, (database.times.min(), database.times.max()))
        text += f", from {first:%Y-%m-%d} to {last:%Y-%m-%d}"
    return f"{text}."


def limits_in_words(recorded: dict[str, Any]) -> Iterator[str]:
    """A sentence for each timing limit of a configuration."""
    parts = recorded.get("parts", {})
    for name, sentence in _LIMITS.items():
        if isinstance(parts.get(name), dict) and (limit := parts[name].get("limit")):
            yield sentence.format(printable(str(limit)))


def configuration(recorded: dict[str, Any]) -> str:
    """As TOML of a bounded length."""
    lines = [printable(line) for line in config.dumps(_without_folders(recorded)).splitlines()]
    if len(lines) > _CONFIG_LINES:
        lines[_CONFIG_LINES:] = [f"# and {len(lines) - _CONFIG_LINES:,} more lines"]
    return "\n".join(lines) or "Not recorded."


def _without_folders(value: Any) -> Any:
    """With only the names of the files whose full paths a version 1 result recorded."""
    if isinstance(value, dict):
        return {key: _without_folders(each) for key, each in value.items()}
    if isinstance(value, str) and os.path.isabs(value) and PurePath(value).suffix:
        return PurePath(value).name
    return value
