"""How much more memory this process may take."""

from __future__ import annotations

import sys
from collections.abc import Iterator

from seqframe.system import cgroups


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
    for cap, group in cgroups.memory_limits():
        used = cgroups.memory_used(group)
        yield cap - (psutil.Process().memory_info().rss if used is None else used)
