"""How much more memory this process may take."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")


def free() -> int:
    """Bytes until the first of: the machine's memory, a container's limit, or `ulimit`."""
    return min(_rooms())


def _rooms() -> Iterator[int]:
    import psutil

    yield psutil.virtual_memory().available
    if sys.platform != "linux":
        return
    import resource

    for limit, field in ((resource.RLIMIT_AS, "vms"), (resource.RLIMIT_DATA, "data")):
        cap = resource.getrlimit(limit)[0]
        if cap != resource.RLIM_INFINITY:
            yield cap - getattr(psutil.Process().memory_info(), field)
    for cap, statistics in _control_groups():
        used = dict(line.split() for line in statistics.read_text().splitlines())
        yield cap - int(used.get("anon") or used["total_rss"])  # file caches give way


@cache
def _control_groups() -> list[tuple[int, Path]]:
    """The memory limit and the statistics file of each limited group around this process."""
    groups = []
    listing = Path("/proc/self/cgroup")
    for line in listing.read_text().splitlines() if listing.exists() else ():
        _, controller, path = line.split(":", 2)
        name = {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controller)
        for group in (Path(path), *Path(path).parents) if name else ():
            limit = _CGROUPS / controller / group.relative_to("/") / str(name)
            text = limit.read_text().strip() if limit.exists() else ""
            if text.isdigit() and int(text) < 1 << 60:
                groups.append((int(text), limit.with_name("memory.stat")))
    return groups
